"""The options of `prepare`. `--help` imports this module, so it has no heavy imports."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, cast, get_args

from mtprep.corpus.splits import sort_splits
from mtprep.errors import MtprepError, validate_choice, validate_float_range, validate_range
from mtprep.factors import FACTOR_NAMES
from mtprep.languages import LANGUAGES
from mtprep.tagging import FileSpacing, Spacing

MAX_HELD_OUT_SIZE = 50_000
CHOICES = {
    "spacing": get_args(FileSpacing),
    "case": ("lower", "truecase", "keep"),
    "source_language": ("auto", *LANGUAGES),
}
_BOOLEAN_FIELDS = (
    "stem",
    "english_factors",
    "drop_duplicates",
    "drop_wrong_script",
    "drop_overlap",
    "drop_untranslated",
    "drop_garbled",
    "drop_wrong_language",
    "drop_near_overlap",
    "drop_near_duplicates",
    "drop_shifted",
    "drop_misaligned",
    "drop_truncated",
)


@dataclass(frozen=True, kw_only=True)
class PrepareSettings:
    """All the options that affect the output of `prepare`.

    model: the tagger's file, or None for the default model.
    stem: whether Myanmar tokens get a third factor, word|POS|stem.
    english_factors: whether to also write English as word|POS|lemma. Requires the english extra.
    spacing: "boundary" if Myanmar spaces are word boundaries, "ignore" if they are noise, or
        "segmented" if the text is already split into words. "auto" is "ignore" for each input that
        is spaced by syllable, and "boundary" for the others.
    case: English casing: "lower", "truecase" or "keep".
    source_language: "en" or "my", or "auto" to detect it from the text.
    zawgyi: whether all the Myanmar is Zawgyi, or none is. By default it is detected.
    columns: a table's English and Myanmar columns, by header or by 1-based number.
    dev_size, test_size: the number of pairs to sample from the training text.
    seed: the random seed of that sample.
    max_tokens: the maximum token count on either side of a training pair.
    max_ratio: the maximum ratio between the token counts of the two sides.
    drop_duplicates, drop_wrong_script, drop_overlap: whether each of these filters is enabled.
    drop_untranslated, drop_wrong_language: the same. Both also require drop_wrong_script.
    drop_near_overlap, drop_near_duplicates: the same. Each also requires its exact filter.
    drop_garbled: whether to drop mojibake, and shuffled or random characters.
    drop_shifted, drop_misaligned, drop_truncated: whether each adequacy filter is enabled.
    """

    model: str | None = None
    stem: bool = False
    english_factors: bool = False
    spacing: str = "auto"
    case: str = "lower"
    source_language: str = "auto"
    zawgyi: bool | None = None
    columns: tuple[str | int, str | int] | None = None
    dev_size: int = 0
    test_size: int = 0
    seed: int = 0
    max_tokens: int = 200
    max_ratio: float = 9.0
    drop_duplicates: bool = True
    drop_wrong_script: bool = True
    drop_overlap: bool = True
    drop_untranslated: bool = True
    drop_garbled: bool = True
    drop_wrong_language: bool = True
    drop_near_overlap: bool = True
    drop_near_duplicates: bool = True
    drop_shifted: bool = True
    drop_misaligned: bool = True
    drop_truncated: bool = True

    def __post_init__(self) -> None:
        self._validate_field("model", isinstance(self.model, str | None), "a path, as a string")
        for name, choices in CHOICES.items():
            validate_choice(name, getattr(self, name), choices)
        # The range validators accept subclasses such as bool, so the exact types are checked here.
        self._validate_field("max_tokens", type(self.max_tokens) is int, "an integer")
        validate_range("max_tokens", self.max_tokens, 1)
        self._validate_field("max_ratio", type(self.max_ratio) in (int, float), "an int or a float")
        validate_float_range("max_ratio", self.max_ratio, 1)
        for name in _BOOLEAN_FIELDS:
            self._validate_field(name, isinstance(getattr(self, name), bool), "true or false")
        self._validate_field("zawgyi", isinstance(self.zawgyi, bool | None), "true or false")
        is_pair = (
            isinstance(self.columns, tuple) and len(set(self.columns)) == len(self.columns) == 2
        )
        self._validate_field("columns", is_pair or self.columns is None, "two different columns")
        validate_range("dev_size", self.dev_size, 0, MAX_HELD_OUT_SIZE)
        validate_range("test_size", self.test_size, 0, MAX_HELD_OUT_SIZE)
        validate_range("seed", self.seed, 0, 2**63)
        if self.held_out_sizes and not self.drop_overlap:
            raise MtprepError(
                "drop_overlap must be true (no --keep-overlap) if dev_size or test_size is set, "
                "because sampled splits must not overlap"
            )

    @property
    def held_out_sizes(self) -> dict[str, int]:
        """The sizes of the splits to sample. Test is first, so that it is independent of dev."""
        sizes = {"test": self.test_size, "dev": self.dev_size}
        return {name: size for name, size in sizes.items() if size}

    @property
    def has_adequacy_filters(self) -> bool:
        """Whether any enabled filter needs the adequacy scores."""
        return self.drop_shifted or self.drop_misaligned or self.drop_truncated

    def list_output_splits(self, input_splits: Iterable[str]) -> list[str]:
        """Return the names of the splits that are in `input_splits` or are sampled."""
        return sort_splits([*input_splits, *self.held_out_sizes])

    @property
    def tagger_spacing(self) -> Spacing:
        """The spacing to tag with. For "auto", syllable spaces are removed before tagging."""
        return "boundary" if self.spacing == "auto" else cast(Spacing, self.spacing)

    def build_step_settings(self) -> dict[str, Any]:
        """Return the settings for run.json, which stores "auto" as a flag beside `spacing`.

        `english_factors` is omitted, because its step records the English tagger instead.
        """
        spacing = {"spacing": self.tagger_spacing, "detect_spacing": self.spacing == "auto"}
        settings = asdict(self) | spacing
        del settings["english_factors"]
        return settings

    @property
    def factors(self) -> tuple[str, ...]:
        return FACTOR_NAMES if self.stem else FACTOR_NAMES[:2]

    def _validate_field(self, name: str, is_valid: bool, expected: str) -> None:
        if not is_valid:
            raise MtprepError(f"{name} must be {expected}, got {getattr(self, name)!r}")
