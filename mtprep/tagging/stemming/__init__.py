"""Joint word segmentation and stemming, after Yadanar Oo and Khin Mar Soe."""

from typing import Literal

StemFormat = Literal["notation", "stems", "roots", "factored"]
