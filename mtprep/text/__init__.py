"""Normalisation, sentences, syllables and English tokenisation."""

# The code points of the Unicode blocks Myanmar, Myanmar Extended-B and Myanmar Extended-A.
MYANMAR_BLOCKS = range(0x1000, 0x10A0), range(0xA9E0, 0xAA00), range(0xAA60, 0xAA80)
MAIN_BLOCK = MYANMAR_BLOCKS[0]

# The same blocks, as ranges for a character class of a regular expression.
_PATTERN_RANGES = [f"{chr(block[0])}-{chr(block[-1])}" for block in MYANMAR_BLOCKS]
MYANMAR = "".join(_PATTERN_RANGES)
MAIN_RANGE, EXTENDED_RANGES = _PATTERN_RANGES[0], "".join(_PATTERN_RANGES[1:])
