"""ALT's treebank: a tree on each line, with phrases in capitals and tokens in lower case."""

import re

from mtprep.corpus.annotated.sentence import Annotated, normalize_long_tokens
from mtprep.errors import MtprepError
from mtprep.tokens import LongToken

TREE = re.compile(r"\s*\([A-Za-z-]* *\([A-Za-z].*\)\s*")

_WORD = r"[()]|(?:[^\s()]|\([^\s()]*+\))++"
_LEXEME = re.compile(rf"\(([^\s()]++)\s++({_WORD})\)|\(([^\s()]*+)|(\))|\S+")
_PARENTHESES = {"-LRB-": "(", "-RRB-": ")", "-lrb-": "(", "-rrb-": ")"}


def parse_treebank(line: str) -> Annotated:
    """Parse the tree in `line`.

    The leaves are the short tokens, and the highest lower-case nodes are the long tokens.
    """
    words, tags, long_tokens = [], [], []
    open_labels: list[str] = []
    start = 0
    token_depth = None  # The depth of the open long token.
    for lexeme in _LEXEME.finditer(line):
        tag, word, label, closing = lexeme.groups()
        if word:
            words.append(_PARENTHESES.get(word, word))
            tags.append(tag)
        elif label is not None:
            if token_depth is None and label.islower():
                token_depth = len(open_labels)
            open_labels.append(label)
        elif closing and open_labels:
            tag = open_labels.pop()
            token_depth = None if token_depth == len(open_labels) else token_depth
        else:
            raise MtprepError(f"unexpected '{lexeme[0][:60]}' in the tree")
        if token_depth is None and len(words) > start:
            long_tokens.append(LongToken(len(words) - start, tag))
            start = len(words)
    if open_labels:
        raise MtprepError(f"the line ends inside the node '{open_labels[-1][:60]}'")
    return Annotated(tuple(words), tuple(tags), normalize_long_tokens(long_tokens, tags))
