"""Reading a prepared corpus for an export, in batches of words or pieces with their factors."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path

from mtprep.corpus.prepared import PreparedCorpus
from mtprep.corpus.splits import is_test_split
from mtprep.errors import MtprepError
from mtprep.factors import SEPARATOR
from mtprep.files.reading import read_parallel_lines
from mtprep.languages import LANGUAGES
from mtprep.nmt.exports.base import Batch
from mtprep.nmt.subwords.model import Subwords
from mtprep.nmt.subwords.pieces import compute_word_indices

_BATCH_SIZE = 2000

# By factor name, the values for the tokens of one line.
_Line = dict[str, tuple[str, ...]]


def _split_factors(line: str, factor_names: Sequence[str], path: Path, line_number: int) -> _Line:
    """Return the values of each factor in `factor_names`, for the tokens of `line`."""
    tokens = [token.split(SEPARATOR) for token in line.split()]
    # Unescaped, these could collide with a toolkit's special symbols.
    has_bracket = "<" in line
    for token in tokens:
        if (
            len(token) != len(factor_names)
            or "" in token
            or (has_bracket and "<" in "".join(token))
        ):
            expected_form = SEPARATOR.join(factor_names)
            message = f"the token {SEPARATOR.join(token)!r} is not an escaped {expected_form}"
            raise MtprepError(message, path, line_number)
    values = list(zip(*tokens, strict=True)) or [()] * len(factor_names)
    return dict(zip(factor_names, values, strict=True))


def _read_pairs(
    corpus: PreparedCorpus, split: str, factors: Mapping[str, Sequence[str]]
) -> Iterator[dict[str, _Line]]:
    """Yield each pair of `split` by language, with at least the words and `factors`."""
    paths = {language: corpus.get_factored_path(split, language) for language in LANGUAGES}
    names = {language: corpus.get_factor_names(language) for language in LANGUAGES}
    if not factors["en"]:
        paths["en"], names["en"] = corpus.get_tokens_path(split, "en"), ("word",)
    for line_number, lines in enumerate(read_parallel_lines(*paths.values()), 1):
        pair = {
            language: _split_factors(line, names[language], paths[language], line_number)
            for language, line in zip(LANGUAGES, lines, strict=True)
        }
        # Trainers reject an empty side. Test must stay aligned with its references.
        if is_test_split(split) or all(line["word"] for line in pair.values()):
            yield pair


def _copy_values_to_pieces(
    rows: Sequence[Sequence[str]], word_indices: Sequence[Sequence[int]]
) -> list[list[str]]:
    return [
        [row[index] for index in indices] for row, indices in zip(rows, word_indices, strict=True)
    ]


def read_batches(
    corpus: PreparedCorpus,
    split: str,
    factors: Mapping[str, Sequence[str]] | None = None,
    subwords: Subwords | None = None,
) -> Iterator[Batch]:
    """Yield `split` of `corpus` in batches, with the `factors` of each language.

    With `subwords`, the tokens are pieces, and each has the factors of its word.
    """
    factors = factors or dict.fromkeys(LANGUAGES, ())
    for pairs in batched(_read_pairs(corpus, split, factors), _BATCH_SIZE):
        words, tokens, streams = {}, {}, {}
        for language in LANGUAGES:
            rows: dict[str, Sequence[Sequence[str]]] = {
                name: [pair[language][name] for pair in pairs]
                for name in ("word", *factors[language])
            }
            tokens[language] = rows.pop("word")
            words[language] = list(map(" ".join, tokens[language]))
            if subwords is not None:
                tokens[language] = subwords.encode_normalized_lines(words[language], True)
                if rows:
                    indices = list(map(compute_word_indices, tokens[language]))
                    rows = {name: _copy_values_to_pieces(rows[name], indices) for name in rows}
            streams[language] = rows
        yield Batch(words, tokens, streams)
