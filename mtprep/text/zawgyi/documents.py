"""Converting whole documents, with context across lines, and counting the converted lines."""

import logging
from collections.abc import Sequence
from operator import ne

from mtprep.files import join_lines, split_lines
from mtprep.text.characters import encode_code_points
from mtprep.text.zawgyi import ZawgyiMode
from mtprep.text.zawgyi.conversion import convert_spans
from mtprep.text.zawgyi.detection import SpanDetector

logger = logging.getLogger(__name__)


class ZawgyiConverter:
    """Converts the Zawgyi in the successive blocks of one document.

    `name` is its name in log messages. `zawgyi=True` or False forces the encoding.
    """

    def __init__(self, name: str, zawgyi: bool | None = None) -> None:
        self._name, self._detector = name, SpanDetector(zawgyi)
        self.converted_line_count = 0
        # The `zawgyi` argument with which to read this converter's latest output.
        self.output_mode: ZawgyiMode = "converted" if zawgyi is None else False

    def convert_text(self, text: str) -> str:
        """Return `text`, which is complete lines, with its Zawgyi converted to Unicode."""
        spans = self._detector.find_spans(encode_code_points(text))
        if self.output_mode:
            self.output_mode = "converted" if spans else "unchanged"
        if not spans:
            return text
        converted = convert_spans(text, spans)
        self.converted_line_count += sum(map(ne, text.split("\n"), converted.split("\n")))
        return converted

    def convert_lines(self, lines: Sequence[str]) -> list[str]:
        """Convert a list of `lines`. A line feed inside one of them becomes a space."""
        text = join_lines(line.replace("\n", " ") for line in lines)
        return split_lines(self.convert_text(text))

    def log_conversions(self) -> None:
        """Log the number of converted lines, if there are any."""
        if count := self.converted_line_count:
            lines = "1 line" if count == 1 else f"{count:,} lines"
            logger.warning("%s: converted %s from Zawgyi to Unicode", self._name, lines)


def convert_zawgyi_lines(name: str, lines: Sequence[str], zawgyi: bool | None = None) -> list[str]:
    """Convert the Zawgyi in `lines`, the whole document `name`, and log the line count.

    `zawgyi` is as for `ZawgyiConverter`.
    """
    converter = ZawgyiConverter(name, zawgyi)
    converted = converter.convert_lines(lines)
    converter.log_conversions()
    return converted
