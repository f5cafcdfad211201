"""Filters for untranslated, foreign, garbled and nearly repeated text. None is bilingual."""
