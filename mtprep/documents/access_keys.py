"""Finding the access key marker in the label of a button or a menu item."""

import re

# A short label with one access key, as in "_Open" or "E&xit", but not "R&D", "&amp;" or "{a_b}".
_LABEL_WITH_ACCESS_KEY = re.compile(
    r"[^_&]*?(?!&(?:amp|[gl]t|nbsp|quot)\b)(?<![^\s(-])"
    r"(?P<word>[A-Za-z]*+(?P<marker>(?<![A-Z])[_&]|[_&](?=[a-z]))[A-Za-z]++)"
    r"(?![;=\d]|\.\w|\)[sd])[^_&]*+"
)
_MAX_LABEL_LENGTH = 60


def match_access_key(text: str) -> re.Match[str] | None:
    """Match `text` if it is a label with an access key. The groups are "word" and "marker"."""
    if len(text) > _MAX_LABEL_LENGTH or not ("_" in text or "&" in text):
        return None
    return _LABEL_WITH_ACCESS_KEY.fullmatch(text)
