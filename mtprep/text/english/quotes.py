"""Deciding whether each straight quote in English tokens opens, closes, or is a suffix.

Alternating the first two roles fails after an inch mark, a possessive or an unmatched quote.
A Viterbi search instead finds the roles of lowest cost, with two states: in a quotation or not.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from operator import itemgetter

REPORTING_VERB = (
    r"\b(?:said|says|asked|asks|replied|answered|cried|shouted|whispered|exclaimed|added|wrote)\b"
)
# Matches the start of a clause such as "she asked" or "said Tom", which follows a quotation.
REPORTING_CLAUSE = rf"(?i:the\ )?(?:\w++\ )?{REPORTING_VERB}"

_REPORTING_CLAUSE = re.compile(REPORTING_CLAUSE)
_QUOTES = "\"'`"
# Moses does not split an apostrophe from the first or last token of a line.
_UNSPLIT_QUOTE = re.compile(r"(?<=^')(?=[^ '])|(?<=[^ '])(?='$)")
_MEASUREMENT = re.compile(r"(?:\d{1,3}[-x])?(?:\d{1,3}(?:\.\d+)?|[¼½¾])")
_POSSESSOR = re.compile(
    r"(?!(?:[aiu]s|[hw]as|t?his|its|yes|says|means|reads|shows|does|press)$)\w+(?:s|[^\Wau]in)",
    re.IGNORECASE,
)
# Words that rarely follow a possessive.
_FUNCTION_WORD = re.compile(r"an?|the|to|in|on|at|of|for|with|by|from|as|is|was|that|but|he|she")
_CLITICS = frozenset(["s", "t", "d", "m", "re", "ve", "ll"])
_ELIDED_WORD = re.compile(r"\d0s|em|til|tis|twas", re.IGNORECASE)
_CLOSING_PUNCTUATION = frozenset(["", *".,;:!?)]}"])
_OPENING_PUNCTUATION = frozenset(["", *"([{"])

_SUFFIX_COST = 2
_AMBIGUOUS_OPENING_COST = 5  # More than two suffixes, as in: a 13" or 15" screen.
_UNCLOSED_COST = 6
_UNOPENED_COST = 7
_MISPLACED_COST = 20


class _Role(Enum):
    OPENING = auto()
    CLOSING = auto()
    SUFFIX = auto()  # An inch mark or a possessive.
    PREFIX = auto()  # An elision: '90s.
    INFIX = auto()  # The apostrophe of a clitic, or the foot mark of 5'10".


# The last role and the path before it. A linked list keeps the search linear.
type _Path = tuple[_Role, _Path] | None


def _compute_role_costs(tokens: Sequence[str], index: int) -> dict[_Role, int]:
    """Return the cost of each possible role of the quote `tokens[index]`."""
    quote, previous = tokens[index], tokens[index - 1] if index else ""
    lookahead = tokens[index + 1 : index + 4]
    following, second_following, *_ = *lookahead, "", ""
    is_after_number = bool(_MEASUREMENT.fullmatch(previous))
    is_single_token_quoted = second_following == quote
    if quote == "'" and not is_single_token_quoted:
        is_height = is_after_number and following.isdigit() and second_following == '"'
        if is_height or (previous and following in _CLITICS):
            return {_Role.INFIX: 0}
        if _ELIDED_WORD.fullmatch(following):
            return {_Role.PREFIX: 0}
    is_before_punctuation = following in _CLOSING_PUNCTUATION
    opening_cost = _AMBIGUOUS_OPENING_COST if is_single_token_quoted else _MISPLACED_COST
    costs = {
        _Role.OPENING: opening_cost * is_before_punctuation,
        _Role.CLOSING: _MISPLACED_COST * (previous in _OPENING_PUNCTUATION),
    }
    if previous in (",", "?", "!") and _REPORTING_CLAUSE.match(" ".join(lookahead)):
        costs[_Role.OPENING] += _UNOPENED_COST - _UNCLOSED_COST + 1
    if is_after_number or (quote == "'" and _POSSESSOR.fullmatch(previous)):
        is_before_noun = not (is_before_punctuation or _FUNCTION_WORD.fullmatch(following))
        costs[_Role.SUFFIX] = _SUFFIX_COST * (1 if is_after_number or is_before_noun else 2)
        if not (is_single_token_quoted and following.isalpha()):
            costs[_Role.OPENING] += _AMBIGUOUS_OPENING_COST + (not is_before_noun)
    return costs


def _generate_transitions(
    costs: dict[_Role, int], is_open: bool
) -> Iterator[tuple[int, _Role, bool]]:
    """Yield the total cost of each role in the state `is_open`, the role, and the next state."""
    for role, cost in costs.items():
        if role is _Role.OPENING:
            yield cost + _UNCLOSED_COST * is_open, role, True
        elif role is _Role.CLOSING:
            yield cost + _UNOPENED_COST * (not is_open), role, False
        else:
            yield cost, role, is_open


def _assign_roles(tokens: Sequence[str], quote: str) -> Iterator[tuple[int, _Role]]:
    """Yield the index and the role of each occurrence of `quote` in `tokens`, last first."""
    indices = [index for index, token in enumerate(tokens) if token == quote]
    states: dict[bool, tuple[int, _Path]] = {False: (0, None)}
    for index in indices:
        costs = _compute_role_costs(tokens, index)
        previous_states, states = states, {}
        for is_open, (path_cost, path) in previous_states.items():
            for cost, role, next_state in _generate_transitions(costs, is_open):
                if next_state not in states or path_cost + cost < states[next_state][0]:
                    states[next_state] = path_cost + cost, (role, path)
    final_paths = [
        (cost + _UNCLOSED_COST * is_open, path) for is_open, (cost, path) in states.items()
    ]
    _, path = min(final_paths, key=itemgetter(0))
    while path:
        role, path = path
        yield indices.pop(), role


def mark_quote_attachments(line: str) -> str:
    """Separate the unescaped tokens of `line` by a tab where a quote attaches, else by a space."""
    tokens = line.split()
    quotes = [quote for quote in _QUOTES if quote in line]
    if not quotes:
        return " ".join(tokens)
    tokens = _UNSPLIT_QUOTE.sub(" ", " ".join(tokens)).split()
    separators = [" "] * (len(tokens) + 1)  # `separators[index]` precedes `tokens[index]`.
    for quote in filter(tokens.__contains__, quotes):
        for index, role in _assign_roles(tokens, quote):
            if role not in (_Role.OPENING, _Role.PREFIX):
                separators[index] = "\t"
            if role not in (_Role.CLOSING, _Role.SUFFIX):
                separators[index + 1] = "\t"
    return "".join(map(str.__add__, separators, tokens)).lstrip()
