"""Recognising the form of a text: raw, tokenised, tagged, subword pieces, a table, and so on.

Every command that reads sentences uses `FormChecker`, with the forms that it cannot handle.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from itertools import islice

from mtprep.errors import MtprepError
from mtprep.files import Block, StrPath, get_display_name
from mtprep.files.reading import read_blocks
from mtprep.text import MYANMAR
from mtprep.text.forms.entities import decode_entities
from mtprep.text.forms.inline_tags import remove_tags


class Form(Enum):
    """A property of a text. The value is the error message of a command that rejects it."""

    IDS = "has an id before each sentence. Remove the ids, for example with `cut -f2`"
    TABLE = (
        "is a table (TSV, CSV or ||| fields), not one sentence a line. "
        "Extract one column, for example with `cut -f2`"
    )
    RECORDS = "is JSON or XML, not one sentence a line. Extract the text"
    SUBWORDS = (
        "holds subword pieces (▁, @@, ## or ￭). "
        "Join them first; `mtprep subword decode` joins ▁ pieces"
    )
    TAGGED = (
        "holds word|POS tokens, or words with other annotations. "
        "Remove the tags, for example with `mtprep convert --to words`"
    )
    UNSEGMENTED = "holds Myanmar that is not split into words. Run `mtprep segment` on it first"
    TOKENIZED = "holds tokenised English. Run `mtprep english detokenize --keep-case` on it first"
    UNTOKENIZED = "holds English that is not tokenised. Run `mtprep english tokenize` on it first"
    ENGLISH = "is in English, but Myanmar is expected"
    MYANMAR = "is in Myanmar, but English is expected"


STRUCTURED_FORMS = (Form.IDS, Form.TABLE, Form.RECORDS)
REJECTED_AS_RAW_TEXT = (*STRUCTURED_FORMS, Form.SUBWORDS, Form.TAGGED)
REJECTED_AS_TOKENS = (*STRUCTURED_FORMS, Form.UNSEGMENTED)
# By the expected language.
WRONG_LANGUAGE_FORMS = {"en": Form.MYANMAR, "my": Form.ENGLISH}

# An ASCII word with a digit, and a tab. The ids of ALT are also recognised before a space.
ID_PREFIX = re.compile(
    r"[\ufeff ]*+(SNT\.[0-9.]++(?= )|(?=[!-~]*?[0-9])[!-~]++(?= *+(?:\t|$))) *+\t?"
)

_MAX_SAMPLE_LINES = 400
_MAX_SAMPLE_LINE_LENGTH = 1000
# After the start of a file, a form must fill most of so many consecutive lines.
_SECTION_LINES = 40
_MAX_PHRASE_FRACTION = 0.25
_MIN_PHRASE_COUNT = 4

_NOT_MYANMAR = f"[^{MYANMAR}]"
# A tab after a list item's label, or in text that has white space even inside syllables.
_TABS_AS_SPACES = re.compile(r"^\s*(?:\(?\w{1,3}[.)။]|[-*•]) *\t|\s[\u102b-\u1036\u1038-\u103e]")
_CELL_CONTENT = re.compile(r"[A-Za-z]{2}|[^\WA-Za-z]")
_JSON_OR_XML = re.compile(r'\s*(?:\[? *\{ *"|"[^"]*" *: |\[ *"[^"]*" *,|</?(?:\?xml|seg|tuv?)\b)')
# One cell of Latin text and one of Myanmar, with no space after the delimiter.
_CSV_ROW = re.compile(
    rf'(?={_NOT_MYANMAR}*?[A-Za-z0-9]){_NOT_MYANMAR}*[,;]"?+[{MYANMAR}]'
    rf'|.*[{MYANMAR}]"?+[,;]"?+[A-Za-z]{_NOT_MYANMAR}*+$'
)
_SUBWORD_MARKERS = re.compile(r"(?<!\S)▁(?![▁-█])|[^\s@]@@(?:\|\S++)?(?: |$)|\w ##\w|￭ | ￭")
_FACTORED_TOKEN = re.compile(r"[^|]+(?:\|[^|]+)+")
_SLASHED_TOKEN = re.compile(rf".*[{MYANMAR}][/_][A-Za-z][!-~]*")
# A root of `mtprep stem` with an affix, or the phrase alignment of a decoder's trace.
_ANNOTATION = re.compile(rf"[{MYANMAR}]\]\+[{MYANMAR}]|\^\[[{MYANMAR}]| \|\d+-\d+\|")
# An id that is followed by a space, as in Kaldi's files. A name such as COVID-19 would repeat.
_SPACED_ID = re.compile(r"[A-Za-z][\w.:-]*[_.:-]\d+ ", re.ASCII)
_MIN_SPACED_IDS = 5

_MYANMAR_TOKEN = re.compile(rf"(?<![^\s|/])[^\s|/{MYANMAR}]*+[{MYANMAR}]\S*+")
_SYLLABLE_ONSET = re.compile("(?<!\u1039)[\u1000-\u102a](?!\u1037?[\u1039\u103a])")
_PARTICLE = "(?:[၊။၏၍၌]|သည်|တယ်|မယ်|မည်|ဘူး|ပြီ|ပြီး|ပါ|လား|လဲ|ကို|မှာ|တွင်|နှင့်|နဲ့|များ|တွေ|သော|တဲ့|ဖို့|ရန်)"
_SENTENCE_END = ("။", "တယ်", "မယ်", "ဘူး")
_INNER_PARTICLE, _FINAL_PARTICLE = re.compile(_PARTICLE), re.compile(f"{_PARTICLE}$")
_SPACED_STOP = re.compile(r" [.?!](?: [^\w\s]+| &\w+;)*\s*$")
_ATTACHED_STOP = re.compile(r"(?:[a-z]{3}\.|[A-Za-z][?!])[\"'”’)]*\s*$")


def _has_columns(line: str) -> bool:
    filled_count = sum(bool(_CELL_CONTENT.search(cell)) for cell in line.split("\t"))
    return filled_count > 1 and not _TABS_AS_SPACES.search(line)


def _is_tagged(line: str) -> bool:
    tokens = line.split()
    slashed_count = sum(bool(_SLASHED_TOKEN.fullmatch(token)) for token in tokens)
    return (
        all(map(_FACTORED_TOKEN.fullmatch, tokens))
        or 2 * slashed_count > len(tokens) > 2
        or bool(_ANNOTATION.search(line) or remove_tags(line)[1])
    )


def classify_line(line: str) -> Form | None:
    """Return the structured, subword or tagged form that `line` has by itself, if any."""
    if _JSON_OR_XML.match(line):
        return Form.RECORDS
    has_columns = "\t" in line and _has_columns(line)
    if (has_columns or "SNT." in line) and (prefix := ID_PREFIX.match(line)):
        return Form.TABLE if "\t" in line[prefix.end() :].strip() else Form.IDS
    if has_columns or " ||| " in line:
        return Form.TABLE
    has_marker = "▁" in line or "@@" in line or "##" in line or "￭" in line
    if has_marker and _SUBWORD_MARKERS.search(line):
        return Form.SUBWORDS
    if any(map(line.__contains__, "|/_￨[")) and _is_tagged(line):
        return Form.TAGGED
    if ("," in line or ";" in line) and _CSV_ROW.match(decode_entities(line)):
        return Form.TABLE
    return None


def _is_unsegmented(lines: Sequence[str]) -> bool:
    """Whether many of the distinct Myanmar tokens, by their syllables, are whole phrases.

    Such a token has seven syllables with a particle among them, or three that end in one. Where
    the punctuation is split off, a tokeniser has been run, and only the first kind counts: the
    long tokens of NOVA end in particles. Long names and compounds have none.
    """
    tokens = _MYANMAR_TOKEN.findall("\n".join(lines))
    stop_count = sum(token.endswith("။") for token in tokens)
    has_split_stops = 2 * tokens.count("။") > stop_count
    lengths = {token: len(_SYLLABLE_ONSET.findall(token)) for token in set(tokens)}
    phrases = [
        token
        for token, length in lengths.items()
        if (length >= 7 and _INNER_PARTICLE.search(token))
        or (length >= 3 and not has_split_stops and _FINAL_PARTICLE.search(token))
    ]
    if len(phrases) < _MIN_PHRASE_COUNT:  # A few words, such as "please", look like phrases.
        phrases = [t for t in phrases if t.endswith("။" if t != tokens[-1] else _SENTENCE_END)]
    phrase_length = sum(lengths[token] for token in phrases)
    return phrase_length > _MAX_PHRASE_FRACTION * sum(lengths.values())


def _find_english_form(lines: Sequence[str]) -> Form | None:
    spaced, attached = (
        sum(map(bool, map(pattern.search, lines))) for pattern in (_SPACED_STOP, _ATTACHED_STOP)
    )
    if spaced > 4 * attached:
        return Form.TOKENIZED
    return Form.UNTOKENIZED if attached > 4 * spaced and 4 * attached > len(lines) else None


def _shorten_line(line: str) -> str:
    """Return the start of a long line, in whole tokens if it has several."""
    if len(line) <= _MAX_SAMPLE_LINE_LENGTH:
        return line
    return line[:_MAX_SAMPLE_LINE_LENGTH].rsplit(" ", 1)[0]


def detect_forms(lines: Sequence[str], candidates: Collection[Form] = Form) -> Iterator[Form]:
    """Yield those of `candidates` that a text has, most specific first, from its first lines."""
    sample = list(islice(filter(str.strip, map(_shorten_line, lines)), _MAX_SAMPLE_LINES))
    counts = Counter(map(classify_line, sample))
    spaced_ids = {match[0] for match in map(_SPACED_ID.match, sample) if match}
    if len(spaced_ids) >= _MIN_SPACED_IDS:
        counts[Form.IDS] = max(counts[Form.IDS], len(spaced_ids))
    # In some rows of a table, the first column may look like an id.
    majority_form, minority_form = sorted(
        (Form.TABLE, Form.IDS), key=counts.__getitem__, reverse=True
    )
    counts[majority_form] += counts.pop(minority_form, 0)
    # With @@ and ##, only the lines that have a rare word show the pieces.
    forms = [
        form
        for form in REJECTED_AS_RAW_TEXT
        if (10 if form is Form.SUBWORDS else 2) * counts[form] > len(sample)
    ]
    yield from (form for form in forms if form in candidates)
    is_processed = Form.TAGGED in forms or Form.SUBWORDS in forms
    if Form.UNSEGMENTED in candidates and not is_processed and _is_unsegmented(sample):
        yield Form.UNSEGMENTED
    if {Form.ENGLISH, Form.MYANMAR, Form.TOKENIZED, Form.UNTOKENIZED}.isdisjoint(candidates):
        return
    from mtprep.text.scripts import detect_language

    language = detect_language(sample)
    if language == "my":
        language_forms: list[Form | None] = [Form.MYANMAR]
    else:
        language_forms = [Form.ENGLISH if language else None, _find_english_form(sample)]
    yield from (form for form in language_forms if form and form in candidates)


def _get_last_lines(text: str, count: int) -> list[str]:
    start = len(text) - 1
    for _ in range(count):
        if (start := text.rfind("\n", 0, start)) < 0:
            break
    return text[start + 1 : -1].split("\n")


def _is_tab_separated_tokens(line: str) -> bool:
    return not line or ("\t" in line and " " not in line)


def _is_inconclusive(line: str, form: Form) -> bool:
    """Whether a text of one line may have `form` by accident, through a tab, comma or pipe."""
    if form is Form.TABLE:
        is_bilingual = not line.isascii() and re.search("[A-Za-z]", line)
        return " ||| " not in line and not ("\t" in line and is_bilingual)
    return form is Form.TAGGED and " " not in line


class FormChecker:
    """Rejects some forms in the successive blocks of one file.

    The first lines are checked, and then the last lines of each block, because files are often
    concatenated. `name` is the file's name in errors.
    """

    def __init__(self, name: str | None, rejected_forms: Collection[Form]) -> None:
        self._name, self._rejected_forms = name, rejected_forms
        self._has_started = False
        self._rejects_only_line_forms = set(rejected_forms) <= set(REJECTED_AS_RAW_TEXT)

    def _find_rejected_form(self, lines: Sequence[str]) -> Form | None:
        forms = detect_forms(lines, self._rejected_forms)
        if Form.TAGGED not in self._rejected_forms and all(map(_is_tab_separated_tokens, lines)):
            forms = (form for form in forms if form is not Form.TABLE)
        return next(forms, None)

    def check(self, block: Block) -> Block:
        """Return `block`, or raise MtprepError, naming the form, if it has a rejected one."""
        text = block.text
        if not self._has_started:
            self._has_started = not text.isspace()
            initial_lines = text.strip().split("\n", _MAX_SAMPLE_LINES)[:_MAX_SAMPLE_LINES]
            form = self._find_rejected_form(initial_lines)
            if form and not (len(initial_lines) == 1 and _is_inconclusive(initial_lines[0], form)):
                raise MtprepError(form.value, self._name)
        # One line is tried first, because this runs on every block of a large file.
        [last_line] = _get_last_lines(text, 1)
        if self._rejects_only_line_forms and not classify_line(_shorten_line(last_line)):
            return block
        if not self._find_rejected_form([last_line]):
            return block
        section = _get_last_lines(text, _SECTION_LINES)
        is_long = 2 * sum(map(bool, section)) > _SECTION_LINES
        if is_long and (form := self._find_rejected_form(section)):
            line_number = block.first_line + text.count("\n") - 1
            message = f"the section that includes this line {form.value}"
            raise MtprepError(message, self._name, line_number)
        return block


def read_token_blocks(path: StrPath) -> Iterator[Block]:
    """`read_blocks` for a file of tokens. Raises MtprepError if it is a table or unsegmented."""
    return map(FormChecker(get_display_name(path), REJECTED_AS_TOKENS).check, read_blocks(path))
