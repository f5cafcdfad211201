"""Per-line counts of character categories, which select the lines that need slower checks."""

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import leaf_kernel
from mtprep.text import characters as classes
from mtprep.text.characters import CLASSES, Characters

(
    IGNORED,
    ASCII_LETTER,
    BURMESE,
    NON_BURMESE_MYANMAR,  # The letters and marks of Shan, Mon, Karen, Pa'O and others.
    OTHER_SCRIPT,
    QUESTION_MARK,
    OTHER_NON_ASCII,
) = range(7)
_CATEGORY_COUNT = 7


def _build_category_table() -> NDArray[np.uint8]:
    categories = np.full(len(CLASSES), OTHER_NON_ASCII, np.uint8)
    categories[np.isin(CLASSES, [classes.LETTER, classes.COMBINING])] = OTHER_SCRIPT
    categories[np.r_[:0x370, 0x1E00:0x1F00, 0xFE00:0xFE10]] = OTHER_NON_ASCII  # Latin, selectors.
    categories[CLASSES >= classes.MYANMAR_LETTER] = NON_BURMESE_MYANMAR
    categories[np.r_[0x1000:0x1040, 0x104C:0x1050]] = BURMESE
    categories[np.r_[0x1022, 0x1028, 0x1033:0x1036]] = NON_BURMESE_MYANMAR
    categories[np.r_[:0x80, 0x1040:0x104C, 0xA0, 0x200B:0x2027]] = IGNORED
    categories[np.r_[ord("A") : ord("Z") + 1, ord("a") : ord("z") + 1]] = ASCII_LETTER
    categories[ord("?")] = QUESTION_MARK
    return categories


_CATEGORIES = _build_category_table()


@leaf_kernel
def _fill_counts(
    text: Characters, categories: NDArray[np.uint8], counts: NDArray[np.int32]
) -> None:
    line_index = 0
    for code in text:
        counts[categories[min(code, len(categories) - 1)], line_index] += 1
        line_index += code == ord("\n")


def count_characters(text: Characters, line_count: int) -> NDArray[np.int32]:
    """Return int32 [category, line_count] for `text`, which ends with a line feed."""
    counts = np.zeros((_CATEGORY_COUNT, line_count), np.int32)
    _fill_counts(text, _CATEGORIES, counts)
    return counts
