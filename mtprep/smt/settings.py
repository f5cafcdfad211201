"""Settings for training, tuning and search. `--help` imports this module, so it avoids numpy."""

from dataclasses import dataclass

from mtprep.errors import validate_choice, validate_range
from mtprep.languages import LANGUAGES

MAX_PHRASE_LENGTH = 20
MAX_DISTORTION = 62
MAX_POP_LIMIT = 20_000
MAX_N_BEST = 10_000
MAX_WORDS = 2000

MOSES_REORDERING = "wbe-msd-bidirectional-fe"
NO_REORDERING = "none"
REORDERINGS = ("hier-mslr-bidirectional-fe", MOSES_REORDERING, NO_REORDERING)
TUNERS = ("mira", "mert")
DIGIT_SCRIPTS = ("target", "latin", "myanmar", "source")


@dataclass(frozen=True, kw_only=True)
class TableSettings:
    """Settings for phrase extraction and scoring.

    max_phrase_length: the maximum number of words on each side of a phrase pair.
    smoothing: apply Kneser-Ney smoothing to phrase probabilities, and smooth a pair's orientation
        counts with those of its two phrases.
    reordering: the lexicalised reordering model, one of REORDERINGS.
    """

    max_phrase_length: int = 9
    smoothing: bool = True
    reordering: str = REORDERINGS[0]

    def __post_init__(self) -> None:
        validate_range("max_phrase_length", self.max_phrase_length, 1, MAX_PHRASE_LENGTH)
        validate_choice("reordering", self.reordering, REORDERINGS)


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """Limits on the decoder's search.

    distortion_limit: the maximum jump between source phrases, in words.
    pop_limit: the number of hypotheses that are scored for each stack.
    table_limit: the maximum number of translation options for a source phrase, or 0 for all.
    """

    distortion_limit: int = 12
    pop_limit: int = 1000
    table_limit: int = 20

    def __post_init__(self) -> None:
        validate_range("distortion_limit", self.distortion_limit, 0, MAX_DISTORTION)
        validate_range("pop_limit", self.pop_limit, 1, MAX_POP_LIMIT)
        validate_range("table_limit", self.table_limit, 0, 1_000_000)


@dataclass(frozen=True, kw_only=True)
class TuningSettings:
    """Settings for tuning the feature weights.

    method: the optimiser, one of TUNERS.
    rounds: the maximum number of weight updates.
    n_best: the size of each dev sentence's n-best list.
    pop_limit: replaces `SearchSettings.pop_limit` during tuning.
    """

    method: str = TUNERS[0]
    rounds: int = 10
    n_best: int = 100
    pop_limit: int = 400

    def __post_init__(self) -> None:
        validate_choice("method", self.method, TUNERS)
        validate_range("rounds", self.rounds, 0, 100)
        validate_range("n_best", self.n_best, 1, MAX_N_BEST)
        validate_range("pop_limit", self.pop_limit, 1, MAX_POP_LIMIT)


@dataclass(frozen=True, kw_only=True)
class TextSettings:
    """Settings for converting raw text to a system's tokens.

    source_language, target_language: language codes.
    case, spacing: the values that `prepare` used for the training corpus.
    related_words: translate an unknown English word through a known inflection of it, or through
        its hyphen-separated components.
    """

    source_language: str = "en"
    target_language: str = "my"
    case: str = "lower"
    spacing: str = "boundary"
    related_words: bool = False

    def __post_init__(self) -> None:
        validate_choice("source_language", self.source_language, LANGUAGES)
        validate_choice("target_language", self.target_language, LANGUAGES)
