"""POS tags and lemmas for mtprep's English tokens. This is the only module that imports spaCy.

spaCy's model was trained on Penn Treebank tokens, which differ from Moses's: `did n't` is `didn 't`
here. Each sentence is converted to the model's tokens, and the results are mapped back.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain, islice
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from mtprep.errors import MtprepError
from mtprep.extras import require_extra

if TYPE_CHECKING:
    from spacy.language import Language

MODEL_NAME = "en_core_web_sm"
# A longer sentence is tagged in overlapping windows, which bounds the memory of a batch.
WINDOW_SIZE = 200
# The model's four convolutional layers each read one word on either side.
_CONTEXT_SIZE = 8
_BATCH_SIZE = 32
_MAX_WORD_LENGTH = 100
_UNUSED_COMPONENTS = ("parser", "senter", "ner")
_PIPELINE_LOCK = Lock()

_CLITICS = frozenset(("'s", "'m", "'d", "'ll", "'re", "'ve"))
# The verb of each token before 't that is not the verb followed by "n".
_IRREGULAR_NEGATED_VERBS = {"can": "can", "won": "will", "shan": "shall", "ain": "is"}
_FUSED_WORDS = {
    "cannot": ("can", "not"),
    "gonna": ("going", "to"),
    "gotta": ("got", "to"),
    "wanna": ("want", "to"),
}
# Moses does not split off a quote that ends a line, or a full stop before lower case.
_FINAL_PUNCTUATION = re.compile(r"'?[A-Za-z]+'|(?:'[a-z]+|[a-z]{4,})\.")
# Other words, such as numbers and URLs, are their own lemmas.
_INFLECTABLE_WORD = re.compile(r"(?:[^\W\d_]|['-])+")


class Annotation(NamedTuple):
    """The Penn Treebank `tag` and the `lemma` of a token. Neither is empty or has white space."""

    tag: str
    lemma: str


class _ModelInput(NamedTuple):
    """A sentence as the model's `words`, and the index in `words` of each original token."""

    words: list[str]
    word_indices: list[int]


def require_spacy(feature: str) -> None:
    """Raise MtprepError, naming `feature`, unless spaCy and its English model are installed."""
    require_extra(feature, ("spacy",), "english")
    if find_spec(MODEL_NAME) is None:
        raise MtprepError(
            f"{feature} needs spaCy's model {MODEL_NAME}. "
            f"Install it: run python -m spacy download {MODEL_NAME}"
        )


def get_model_version() -> str:
    """Return the name and version of the installed model, without importing spaCy."""
    return f"{MODEL_NAME} {version(MODEL_NAME)}"


@cache
def load_pipeline() -> Language:
    """Return spaCy's English pipeline, with only the components for tags and lemmas."""
    require_spacy("tagging English")
    import spacy
    from thinc.backends import use_ops

    with use_ops("numpy", use_blis=False):  # numpy's BLAS is faster than spaCy's default, BLIS.
        return spacy.load(MODEL_NAME, exclude=_UNUSED_COMPONENTS)


def _append_word(words: list[str], word: str) -> int:
    """Add the Moses `word` to the Penn Treebank `words`, and return its index there."""
    lowercase, index = word.lower(), len(words)
    if lowercase == "'t" and words and words[-1][1:].endswith(("n", "N")):
        words[-1] = _IRREGULAR_NEGATED_VERBS.get(words[-1].lower(), words[-1][:-1])
        words.append("n't")
    elif lowercase in _CLITICS:
        words.append(lowercase)
    elif word[0] == "'" and word[1:].isalpha():
        if words:  # O 'Neil and o 'clock
            words[-1] = (words[-1] + word)[:_MAX_WORD_LENGTH]
        else:  # Moses does not split off a quote that starts a line.
            words += ("'", word[1:])
        return len(words) - 1
    else:
        words += _FUSED_WORDS.get(lowercase, (word,))
    return index


def _convert_tokens(tokens: Sequence[str]) -> _ModelInput:
    """Convert the unescaped Moses `tokens` of a sentence to Penn Treebank words."""
    words: list[str] = []
    word_indices = []
    for token in tokens:
        word = token[:_MAX_WORD_LENGTH]
        has_punctuation = _FINAL_PUNCTUATION.fullmatch(word)
        word_indices.append(_append_word(words, word[:-1] if has_punctuation else word))
        if has_punctuation:
            words.append(word[-1])
    return _ModelInput(words, word_indices)


def _annotate_words(sentences: Sequence[list[str]]) -> list[Annotation]:
    """Return the model's annotation of each word of `sentences`, in order."""
    pipeline = load_pipeline()
    from spacy.tokens import Doc
    from threadpoolctl import threadpool_limits

    def generate_windows() -> Iterator[tuple[Doc, slice]]:
        for words in sentences:
            for start in range(0, len(words), WINDOW_SIZE):
                offset = min(start, _CONTEXT_SIZE)
                window = words[start - offset : start + WINDOW_SIZE + _CONTEXT_SIZE]
                yield Doc(pipeline.vocab, words=window), slice(offset, offset + WINDOW_SIZE)

    windows = pipeline.pipe(generate_windows(), as_tuples=True, batch_size=_BATCH_SIZE)
    tokens = chain.from_iterable(document[center] for document, center in windows)
    # spaCy's vocabulary is not thread-safe. Callers parallelise with processes, not BLAS threads.
    with _PIPELINE_LOCK, threadpool_limits(1, "blas"):
        return [Annotation(token.tag_, token.lemma_) for token in tokens]


def annotate_sentences(sentences: Sequence[Sequence[str]]) -> Iterator[list[Annotation]]:
    """Yield one annotation per token for each of `sentences`, which are cased, unescaped tokens."""
    inputs = list(map(_convert_tokens, sentences))
    remaining_annotations = iter(_annotate_words([words for words, _ in inputs]))
    for tokens, (words, word_indices) in zip(sentences, inputs, strict=True):
        word_annotations = list(islice(remaining_annotations, len(words)))
        annotations = []
        for token, index in zip(tokens, word_indices, strict=True):
            word, (tag, lemma) = words[index], word_annotations[index]
            is_joined = "'" in word[1:] and word != "n't"
            is_inflectable = len(token) <= _MAX_WORD_LENGTH and _INFLECTABLE_WORD.fullmatch(word)
            has_lemma = is_inflectable and not is_joined and lemma.split() == [lemma]
            annotations.append(Annotation(tag, lemma if has_lemma else token))
        yield annotations
