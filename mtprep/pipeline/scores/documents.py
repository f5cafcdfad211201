"""The texts that are scored: system outputs and references."""

from collections.abc import Sequence
from typing import NamedTuple

from mtprep.errors import MtprepError
from mtprep.files import STANDARD_STREAM, StrPath, get_display_name
from mtprep.files.reading import read_parallel_lines
from mtprep.text.zawgyi.documents import ZawgyiConverter, convert_zawgyi_lines


class Document(NamedTuple):
    """One sentence per item of `lines`. `name` identifies the document in messages and tables."""

    name: str
    lines: Sequence[str]

    def convert_to_unicode(self, zawgyi: bool | None = None, *, is_logged: bool = True) -> Document:
        """Return a copy with Zawgyi lines converted to Unicode.

        zawgyi: True to convert every line, False for none, and None to detect the encoding.
        is_logged: whether to log how many lines were converted.
        """
        if not is_logged:
            return Document(self.name, ZawgyiConverter(self.name, zawgyi).convert_lines(self.lines))
        return Document(self.name, convert_zawgyi_lines(self.name, self.lines, zawgyi))


def read_documents(paths: Sequence[StrPath]) -> list[Document]:
    """Read one document from each of `paths`, which must have equal line counts."""
    if (stdin_count := paths.count(STANDARD_STREAM)) > 1:
        raise MtprepError(f"only one of the files can be standard input, got {stdin_count}")
    rows = list(read_parallel_lines(*paths))
    return [
        Document(get_display_name(path), [row[index] for row in rows])
        for index, path in enumerate(paths)
    ]
