"""Conversion of the translation units of TMX, XLIFF and PO files to pairs."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mtprep.corpus.parallel import Row, clean_text
from mtprep.corpus.parallel.headers import parse_language
from mtprep.documents import TranslationUnit
from mtprep.documents.access_keys import match_access_key
from mtprep.documents.tmx import TmxUnit
from mtprep.errors import MtprepError
from mtprep.languages import LANGUAGES
from mtprep.text import MYANMAR
from mtprep.text.scripts import has_myanmar_letter, is_plausible_english

_PRIMARY_SUBTAG = re.compile(r"(?i)[a-z]{2,3}(?![a-z])")
_TRANSLATED_ACCESS_KEY = re.compile(rf" ?\([_&]\w\)|(?<![A-Za-z])[_&](?=[{MYANMAR}])")


@lru_cache(1024)
def parse_language_tag(tag: str) -> str | None:
    """Parse the primary subtag of `tag`, so that shn-Mymr-MM and ms-MY are not Burmese."""
    return parse_language(re.split("[-_]", tag)[0])


@lru_cache(1024)
def _find_other_language(tags: tuple[str, ...]) -> str | None:
    """Return the first of `tags` that is well formed, and is neither English nor Burmese."""
    return next((t for t in tags if _PRIMARY_SUBTAG.match(t) and not parse_language_tag(t)), None)


def convert_tmx_units(units: Iterable[TmxUnit]) -> Iterator[Row]:
    """Yield the first English and the first Myanmar segment of each of `units`."""
    language_tags: set[str] = set()
    for line, segments in units:
        language_tags.update(segments)
        texts = {parse_language_tag(tag): text for tag, text in reversed(segments.items())}
        yield Row(line, texts.get("en", ""), texts.get("my", ""))
    if not set(LANGUAGES) <= set(map(parse_language_tag, language_tags)):
        language_list = ", ".join(sorted(language_tags)[:20]) or "none"
        raise MtprepError(f"needs TMX segments in en and my. Its languages are: {language_list}")


def _is_myanmar(text: str) -> bool:
    return has_myanmar_letter(text) and not is_plausible_english(text)


def _remove_access_keys(english: str, myanmar: str) -> tuple[str, str]:
    """Remove the access key markers of a label. An identifier, which both sides have, is kept."""
    label = match_access_key(english)
    if not label or not has_myanmar_letter(myanmar) or label["word"] in myanmar:
        return english, myanmar
    return english.replace(label["marker"], ""), _TRANSLATED_ACCESS_KEY.sub("", myanmar)


def convert_bilingual_units(units: Iterable[TranslationUnit], file_name: str) -> Iterator[Row]:
    """Yield a pair for each of `units`, in either direction. A draft has an empty target.

    Excluded units and those in other languages are skipped, and counted in a log message that
    names `file_name`.
    """
    counts: Counter[str] = Counter()
    has_myanmar = False
    for unit in units:
        if other_language := _find_other_language(unit.languages):
            counts[f"skipped for the language {other_language[:20]!r}"] += 1
            continue
        if unit.is_excluded:
            counts["skipped as obsolete or not translatable"] += 1
            continue
        source, target = clean_text(unit.source), "" if unit.is_draft else clean_text(unit.target)
        if not target:
            is_fuzzy = unit.is_draft and unit.target and unit.target != unit.source
            counts["fuzzy, and read as untranslated" if is_fuzzy else "untranslated"] += 1
        if not source.isascii() and _is_myanmar(source) and not _is_myanmar(target):
            source, target = target, source
        has_myanmar = has_myanmar or (bool(source) and has_myanmar_letter(target))
        yield Row(unit.line, *_remove_access_keys(source, target))
    summary = "; ".join(f"{count:,} {status}" for status, count in counts.most_common(10))
    if not has_myanmar:
        details = f" (units: {summary})" if summary else ""
        raise MtprepError(f"has no unit that is translated between English and Myanmar{details}")
    if summary:
        logging.getLogger(__name__).warning("%s: units without a pair: %s", file_name, summary)
