"""The bilingual model: tokens, a translation lexicon, and a classifier of their evidence."""
