"""Zawgyi, the font encoding that uses Myanmar's code points for other letters, in another order."""

from typing import Literal

# How to read a text: True converts all of it, False converts none, and None detects Zawgyi.
# The strings are for text that a `ZawgyiConverter` has examined, and has "converted" in part or
# left "unchanged". Detection is then repeated only on the normalised text.
type ZawgyiMode = bool | Literal["converted", "unchanged"] | None
