"""Reranking a system's n-best lists with language models, neural models and tuned weights."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from mtprep.errors import MtprepError, add_error_location
from mtprep.factors import FACTOR_NAMES
from mtprep.files.manifest import read_manifest, write_manifest
from mtprep.kernels.ragged import Array, Ragged, compute_offsets
from mtprep.lm.model import read_binary_model
from mtprep.smt.features import MAX_WEIGHT
from mtprep.smt.settings import MAX_N_BEST
from mtprep.text.english.spacy_pipeline import require_spacy
from mtprep.text.joining import detokenize_lines
from mtprep.translation.base import (
    RERANKER_FILE,
    BaseTranslator,
    Style,
    Translation,
)
from mtprep.translation.neural import FEATURE_NAMES, NeuralTranslator
from mtprep.translation.preprocessing import MYANMAR_TAGGER_FILE, Preprocessor
from mtprep.translation.spans.markup import strip_moses_markup
from mtprep.translation.spans.restoration import join_tokens

FORMAT = "mtprep reranked system"
FORMAT_VERSION = 1
BASE_DIRECTORY = "base"

_TRANSLATION_BATCH_SIZE = 20_000


@dataclass(frozen=True, kw_only=True)
class RerankerManifest:
    """The content of reranker.json. The field names are its stored keys.

    n_best: the number of hypotheses to rerank per sentence.
    lm_factors: the index of the factor that each of lm0.lm, lm1.lm and so on scores.
    scorers: the number of neural systems, in the directories scorer0, scorer1 and so on.
    weights: the weights of each feature, by name.
    """

    n_best: Annotated[int, Field(ge=1, le=MAX_N_BEST)]
    lm_factors: list[Annotated[int, Field(ge=0, le=1)]]
    scorers: Annotated[int, Field(ge=0)]
    weights: dict[str, list[Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT)]]]

    def save(self, directory: Path) -> None:
        """Write reranker.json into `directory`."""
        write_manifest(directory / RERANKER_FILE, FORMAT, FORMAT_VERSION, asdict(self))


class NBestLists(NamedTuple):
    """The concatenated n-best lists of several sentences.

    starts: int64 [sentence_count + 1], the offset of each list.
    texts: the translations.
    values: by feature name, float64 [translation_count, value_count].
    """

    starts: Array
    texts: list[str]
    values: dict[str, Array]

    def stack_features(self) -> Array:
        """Return the values of all features, as float64 [translation_count, weight_count]."""
        return np.hstack(list(self.values.values()))

    def rank_translations(self, weights: Array) -> tuple[Array, Array]:
        """Return the row indices with each list sorted best first, and the score of each row.

        weights: float64 [weight_count]. Both results have shape [translation_count].
        """
        scores = self.stack_features() @ weights
        return np.lexsort((-scores, Ragged(scores, self.starts).row_indices)), scores


class Reranker(BaseTranslator):
    """Translates with the reranked system in `directory`, whose base system `load_base` loads.

    Translations are retokenised for each model, so the models need no common vocabulary.
    """

    def __init__(self, directory: Path, load_base: Callable[[Path], BaseTranslator]) -> None:
        self.directory = directory
        self.settings = read_manifest(
            directory / RERANKER_FILE, FORMAT, FORMAT_VERSION, RerankerManifest
        )
        self.base = load_base(directory / BASE_DIRECTORY)
        self.text = self.base.text
        self._has_english_tags = self.text.target_language == "en" and any(self.settings.lm_factors)
        if self._has_english_tags:
            require_spacy(f"the English POS language model of {directory}")
        self._preprocessor = Preprocessor.load(directory, self.text, MYANMAR_TAGGER_FILE)
        self._lms = [
            (read_binary_model(directory / f"lm{index}.lm"), FACTOR_NAMES[factor])
            for index, factor in enumerate(self.settings.lm_factors)
        ]
        self._scorers = [
            NeuralTranslator(directory / f"scorer{index}") for index in range(self.settings.scorers)
        ]

    def generate_n_best_lists(
        self, lines: list[str], jobs: int | None, style: Style = "text"
    ) -> NBestLists:
        """Return the base system's n-best lists for `lines` in `style`, with features.

        The base score is one feature, since a few hundred dev lists cannot tune all its components.
        """
        base_lists = list(self.base.search_n_best(lines, self.settings.n_best, style, jobs))
        entries = [entry for row in base_lists for entry in row]
        texts = outputs = [entry.text for entry in entries]
        if style != "text":
            texts = join_tokens(outputs, self.text.target_language)
            lines = detokenize_lines(
                list(map(strip_moses_markup, lines)), self.text.source_language
            )
        if self._has_english_tags:
            tokens = self._preprocessor.tag_english_lines(texts)
        else:
            tokens = self._preprocessor.tokenize_lines(
                texts, self.text.target_language, is_translation=True
            )
        values: dict[str, Any] = {"Base0": [entry.score for entry in entries]}
        if isinstance(self.base, NeuralTranslator):
            values[FEATURE_NAMES[0]] = [entry.features[FEATURE_NAMES[0]] for entry in entries]
        values["Words0"] = [len(line.split()) for line in tokens]
        for index, (model, factor) in enumerate(self._lms):
            values[f"LM{index}"] = np.log(10) * np.array(model.score_many(tokens, factor))
        sources = [line for line, row in zip(lines, base_lists, strict=True) for _ in row]
        for index, scorer in enumerate(self._scorers):
            values[f"Scorer{index}"] = scorer.score_pairs(sources, texts, jobs)
        columns = {
            name: np.reshape(column, (len(texts), -1)) * 1.0 for name, column in values.items()
        }
        starts = compute_offsets(np.array([len(row) for row in base_lists]))
        if style == "factors" and self._has_english_tags:
            outputs = tokens
        return NBestLists(starts, outputs, columns)

    def _get_weight_vector(self, lists: NBestLists) -> Array:
        weights = self.settings.weights
        actual = [(name, len(values)) for name, values in weights.items()]
        expected = [(name, values.shape[1]) for name, values in lists.values.items()]
        if actual != expected:
            raise MtprepError(
                f"weights has the features and sizes {actual}, expected {expected}",
                self.directory / RERANKER_FILE,
            )
        return np.concatenate(list(weights.values()))

    def search_n_best(
        self, lines: list[str], count: int, style: Style, jobs: int | None
    ) -> Iterator[list[Translation]]:
        batch_size = _TRANSLATION_BATCH_SIZE // self.settings.n_best
        for start in range(0, len(lines), batch_size):
            with add_error_location(None, start + 1):
                lists = self.generate_n_best_lists(lines[start : start + batch_size], jobs, style)
            order, scores = lists.rank_translations(self._get_weight_vector(lists))
            for rows in np.split(order, lists.starts[1:-1]):
                yield [
                    Translation(
                        lists.texts[row],
                        float(scores[row]),
                        {
                            name: tuple(column[row].tolist())
                            for name, column in lists.values.items()
                        },
                    )
                    for row in rows[:count]
                ]
