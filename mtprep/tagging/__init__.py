"""The joint word segmenter and POS tagger."""

from typing import Literal

from mtprep.corpus.annotated.notations import WRITABLE_NOTATIONS

# What a space in the input means. See `Tagger`.
Spacing = Literal["boundary", "ignore", "segmented"]
# For a file, "auto" is "ignore" if it is spaced by syllable, and otherwise "boundary".
FileSpacing = Literal["auto", Spacing]
# The form in which evaluation passes the gold text to a tagger.
EvaluationInput = Literal["raw", "unspaced", "words"]

# The ALT format is two files, so only `convert` writes it.
FORMATS = tuple(name for name in WRITABLE_NOTATIONS if name != "alt")
