"""The individual stages of building a phrase-based system, each with files as input and output."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mtprep.errors import MtprepError, add_error_location
from mtprep.factors import strip_factors, unescape
from mtprep.files import StrPath, get_display_name
from mtprep.files.directories import stage_new_directory
from mtprep.files.reading import read_parallel_lines
from mtprep.files.writing import validate_no_input_overwrite
from mtprep.kernels.ragged import Array
from mtprep.pipeline.scores.documents import Document
from mtprep.pipeline.scores.settings import ScoreSettings
from mtprep.pipeline.scores.units import select_unit
from mtprep.smt.alignment import aligner
from mtprep.smt.alignment.links import read_links, write_links
from mtprep.smt.encoded_text import read_corpus
from mtprep.smt.features import Feature
from mtprep.smt.moses.exporting import INI_FILE, PHRASE_TABLE_FILE, write_moses, write_tables
from mtprep.smt.phrase_table.estimation import estimate_table
from mtprep.smt.settings import TableSettings, TuningSettings
from mtprep.smt.system import SYSTEM_FILE, write_system
from mtprep.smt.tuning.tuner import DevSet, TuningResult, run_tuning
from mtprep.text.forms.filters import create_raw_filter
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.outputs import validate_output
from mtprep.translation.base import BaseTranslator
from mtprep.translation.phrase_based import Translator
from mtprep.translation.preprocessing import SOURCE_TAGGER_FILE
from mtprep.translation.sentence_translator import list_sentences
from mtprep.translation.spans.combination import combine_lists
from mtprep.translation.spans.restoration import join_tokens


def align(
    source: StrPath,
    target: StrPath,
    output: StrPath = "-",
    *,
    seed: int = 0,
    jobs: int | None = None,
    force: bool = False,
) -> None:
    """Write the grow-diag-final-and alignment of the tokenised files `source` and `target`.

    seed: the random seed of the aligner.
    jobs: the number of cores to use.
    force: let `output` replace a file that does not hold alignments.
    """
    validate_no_input_overwrite([output], [source, target])
    validate_output(output, [ContentType.ALIGNMENTS], force)
    write_links(output, aligner.align_corpus(*read_corpus(source, target), seed=seed, jobs=jobs)[0])


def extract_phrases(
    source: StrPath,
    target: StrPath,
    links: StrPath,
    output: StrPath,
    settings: TableSettings | None = None,
) -> None:
    """Write a phrase table and a reordering table into the new directory `output`.

    `source` and `target` are tokenised files, and `links` is their word alignment.
    """
    with stage_new_directory(output, PHRASE_TABLE_FILE) as directory:
        sources, targets = read_corpus(source, target)
        alignments = [read_links(links, sources.lines, targets.lines)]
        table = estimate_table(
            sources.strip_factors(), targets, alignments, settings or TableSettings()
        )
        write_tables(table, directory)


def _map_cached(
    convert: Callable[[list[str]], list[str]], lines: Sequence[str], cache: dict[str, str]
) -> list[str]:
    uncached = list(set(lines).difference(cache))
    cache.update(zip(uncached, convert(uncached), strict=True))
    return [cache[line] for line in lines]


def _create_dev_decoder(
    translator: Translator,
    lines: list[str],
    unit: str,
    split_units: Callable[[list[str]], list[str]],
    settings: TuningSettings,
    jobs: int | None,
) -> Callable[[Sequence[Feature]], tuple[Array, list[str], Array]]:
    """Return `DevSet.translate` for the raw `lines`. It runs the same steps as `translate`."""
    plans = translator.create_plans(lines, "text", jobs)
    if not (sentences := list_sentences(plans)):
        raise MtprepError("has no words to translate")
    batch = translator.look_up_sentences(sentences, "text")
    search = replace(translator.system.search, pop_limit=settings.pop_limit)
    ignores_spaces = translator.text.target_language == "my" and unit != "none"
    # Detokenising and splitting are slow, and many translations recur across rounds.
    texts_by_tokens: dict[str, str] = {}
    units_by_text: dict[str, str] = {}

    def join_lines(token_lines: Sequence[str], language: str) -> list[str]:
        if ignores_spaces:
            return [unescape(strip_factors(line)) for line in token_lines]
        return _map_cached(partial(join_tokens, language=language), token_lines, texts_by_tokens)

    def translate_dev(features: Sequence[Feature]) -> tuple[Array, list[str], Array]:
        count = settings.n_best
        lists = translator.decode_sentences(batch, features, search, count, jobs, join_lines)
        starts, texts, _, values = combine_lists(plans, lists, count, is_tokenized=False)
        return starts, _map_cached(split_units, texts, units_by_text), values

    return translate_dev


def tune_weights(
    translator: Translator,
    source: StrPath,
    reference: StrPath,
    *,
    unit: str = ScoreSettings.unit,
    settings: TuningSettings | None = None,
    seed: int = 0,
    zawgyi: bool | None = None,
    jobs: int | None = None,
) -> TuningResult:
    """Return the weights of `translator` that maximise dev BLEU, as `score` measures it in `unit`.

    source, reference: the dev set, as files of raw text.
    seed: the random seed of the optimiser.
    zawgyi: whether the Myanmar text is Zawgyi, or None to detect it.
    jobs: the number of cores to use.
    """
    settings, system = settings or TuningSettings(), translator.system
    pairs = list(read_parallel_lines(source, reference))
    source_name, reference_name = get_display_name(source), get_display_name(reference)
    source_lines = translator.read_source([pair[0] for pair in pairs], "text", zawgyi, source_name)
    reference_filter = create_raw_filter(reference_name, system.text.target_language)
    reference_lines = reference_filter.apply_to_lines([pair[1] for pair in pairs])
    references = Document(reference_name, reference_lines).convert_to_unicode(zawgyi)
    split_units = select_unit(ScoreSettings(unit=unit, seed=seed).unit, [references]).tokenize_lines
    with add_error_location(source_name):
        translate = _create_dev_decoder(translator, source_lines, unit, split_units, settings, jobs)
    dev = DevSet(translate, split_units(references.lines))
    return run_tuning(dev, system.features, settings, seed, jobs)


def write_translator(
    translator: Translator, directory: Path, features: Sequence[Feature] = ()
) -> None:
    """Write the system of `translator` and its preprocessor into the empty `directory`.

    `features`, if not empty, replace the system's feature weights.
    """
    system = translator.system
    write_system(replace(system, features=list(features or system.features)), directory)
    translator.preprocessor.save(directory, SOURCE_TAGGER_FILE, [system.text.source_language])


def _require_phrase_based(translator: BaseTranslator) -> Translator:
    if not isinstance(translator, Translator):
        raise MtprepError(
            f"translator must be a phrase-based system, got {type(translator).__name__}"
        )
    return translator


def save_translator(translator: BaseTranslator, output: StrPath) -> None:
    """Write the phrase-based `translator` into the new directory `output`, in binary format."""
    translator = _require_phrase_based(translator)
    with stage_new_directory(output, SYSTEM_FILE) as directory:
        write_translator(translator, directory)


def tune_translator(
    translator: BaseTranslator,
    source: StrPath,
    reference: StrPath,
    output: StrPath,
    *,
    unit: str = ScoreSettings.unit,
    settings: TuningSettings | None = None,
    seed: int = 0,
    zawgyi: bool | None = None,
    jobs: int | None = None,
) -> list[float]:
    """Write a tuned copy of the phrase-based `translator` into the new directory `output`.

    Return the dev BLEU of each round. The other parameters are those of `tune_weights`.
    """
    translator = _require_phrase_based(translator)
    with stage_new_directory(output, SYSTEM_FILE) as directory:
        tuned = tune_weights(
            translator,
            source,
            reference,
            unit=unit,
            settings=settings,
            seed=seed,
            zawgyi=zawgyi,
            jobs=jobs,
        )
        write_translator(translator, directory, tuned.features)
    return tuned.bleu_by_round


def export_moses(
    translator: BaseTranslator,
    output: StrPath,
    *,
    drop_order_model: bool = False,
    jobs: int | None = None,
) -> None:
    """Write the phrase-based `translator` in Moses format into the new directory `output`.

    drop_order_model: omit a word order model, which Moses cannot run, instead of raising an error.
    jobs: the number of cores to use.
    """
    translator = _require_phrase_based(translator)
    if translator.system.order_model is not None and not drop_order_model:
        raise MtprepError(
            "Moses has no word order model. Train with order_model = false, or export without it "
            "(--drop-order-model) and tune again"
        )
    with stage_new_directory(output, INI_FILE) as directory:
        write_moses(translator.system, directory, jobs)
