"""The JSON Lines record of a dropped pair."""

import re

from mtprep.files import format_json_line

# A spreadsheet that splits the line at commas or semicolons would evaluate a cell that starts with
# one of these characters as a formula.
_FORMULA = re.compile(r'[,;][ "\\]*[=+@-]')


def _escape_last_character(match: re.Match[str]) -> str:
    return f"{match[0][:-1]}\\u{ord(match[0][-1]):04x}"


def format_dropped_record(
    location: dict[str, object], reason: str, source: str, target: str, score: float | None = None
) -> bytes:
    """Return a JSON line with the keys of `location`, `reason`, any `score`, `source` and `target`.

    Spreadsheet formula characters are escaped, and `json.loads` restores the text exactly.
    """
    record = {**location, "reason": reason, "score": score, "source": source, "target": target}
    if score is None:
        del record["score"]
    return _FORMULA.sub(_escape_last_character, format_json_line(record)).encode()
