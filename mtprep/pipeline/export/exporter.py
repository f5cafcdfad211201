"""Exporting a prepared corpus to another toolkit, and restoring its translations to text."""

import logging
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from mtprep.corpus.prepared import PreparedCorpus, read_corpus_manifest
from mtprep.corpus.splits import is_test_split
from mtprep.errors import MtprepError, validate_choice
from mtprep.files import Block, StrPath, join_lines, split_lines
from mtprep.files.directories import stage_new_directory
from mtprep.files.manifest import write_manifest
from mtprep.languages import LANGUAGES, OTHER_LANGUAGE
from mtprep.nmt.exports.base import Format, Vocabularies
from mtprep.nmt.exports.huggingface import HuggingFace
from mtprep.nmt.exports.marian import Marian
from mtprep.nmt.exports.opennmt import OpenNmt
from mtprep.nmt.exports.sockeye import Sockeye
from mtprep.nmt.subwords.model import Subwords, learn_subwords, load_subwords
from mtprep.nmt.subwords.pieces import join_pieces
from mtprep.nmt.subwords.reading import PieceFilter
from mtprep.nmt.subwords.settings import SubwordSettings
from mtprep.nmt.subwords.storage import CONTROL_PIECES
from mtprep.pipeline.export.batches import read_batches
from mtprep.text.forms.detection import STRUCTURED_FORMS, Form
from mtprep.text.forms.filters import BlockFilter
from mtprep.text.joining import detokenize_translations
from mtprep.text.streaming.driver import convert_files
from mtprep.text.streaming.outputs import FORCE_HINT

MANIFEST_FILE, SUBWORDS_FILE = "export.json", "subwords.model"
FORMAT, FORMAT_VERSION = "mtprep export", 1

_FORMATS: dict[str, type[Format]] = {
    "marian": Marian,
    "sockeye": Sockeye,
    "opennmt": OpenNmt,
    "huggingface": HuggingFace,
}
_DATA_FILE = re.compile(
    r"(?:train|dev|(?:test|reference)(?:-[\w-]+)?)(?:\.pos|\.stem|\.lemma)?\.(?:en|my)|vocab\..*"
)
_DEFAULT_SUBWORDS = SubwordSettings()


def _select_factors(
    requested_factors: str | Sequence[str], corpus: PreparedCorpus, language: str
) -> list[str]:
    """Validate the `requested_factors` of `language`, and return them in the order of `corpus`."""
    names = [requested_factors] if isinstance(requested_factors, str) else requested_factors
    available_names = corpus.get_factor_names(language)[1:]
    for name in names:
        if language == "en" and not available_names:
            message = "has no English factors. Prepare it with --english-factors"
            raise MtprepError(message, corpus.directory)
        if language == "my" and name == "stem" and name not in available_names:
            raise MtprepError("has no stems. Prepare it with --stem", corpus.directory)
        label = "each English factor" if language == "en" else "each factor"
        validate_choice(label, name, available_names)
    return [name for name in available_names if name in names]


def _get_subwords(
    subwords: SubwordSettings | Subwords | StrPath, corpus: PreparedCorpus
) -> Subwords:
    if isinstance(subwords, SubwordSettings):
        batches = read_batches(corpus, "train")
        lines = [line for batch in batches for side in batch.words.values() for line in side]
        return learn_subwords(lines, replace(subwords, input="words"))
    model = subwords if isinstance(subwords, Subwords) else load_subwords(subwords)
    if model.input == "syllables":
        raise MtprepError("these subwords would span words. Train them with --input words")
    return model


def _append_text(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as stream:
        stream.write(text.encode())


def _write_splits(
    directory: Path, corpus: PreparedCorpus, export_format: Format, subwords: Subwords | None
) -> Vocabularies:
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for split in corpus.splits:
        is_empty = True
        for batch in read_batches(corpus, split, export_format.factors, subwords):
            is_empty = False
            for name, lines in export_format.format_batch(split, batch).items():
                _append_text(directory / name, join_lines(lines))
            # Tags are a closed set, and Marian drops a token whose tag is not in its vocabulary.
            for language, factors in batch.factors.items():
                for name, rows in {"word": batch.tokens[language], **factors}.items():
                    if split == "train" or name == "pos":
                        counts[language, name].update(chain.from_iterable(rows))
        if is_empty:
            raise MtprepError(f"has no {split} pairs", corpus.directory)
    vocabularies = {
        key: [token for token, _ in token_counts.most_common()]
        for key, token_counts in counts.items()
    }
    tokens = {language: vocabularies[language, "word"] for language in LANGUAGES}
    if subwords is not None:
        tokens["en"] = tokens["my"] = list(subwords.pieces[len(CONTROL_PIECES) :])
    factor_values = {
        language: {name: vocabularies[language, name] for name in names}
        for language, names in export_format.factors.items()
    }
    return Vocabularies(tokens, factor_values, subwords is not None)


def export_corpus(
    corpus: StrPath,
    output: StrPath,
    toolkit: str,
    *,
    source_language: str | None = None,
    factors: str | Sequence[str] = ("pos",),
    english_factors: str | Sequence[str] | None = None,
    subwords: SubwordSettings | Subwords | StrPath | None = _DEFAULT_SUBWORDS,
) -> None:
    """Export the prepared `corpus` to the new directory `output`, with an initial config.

    toolkit: "marian", "sockeye", "opennmt" or "huggingface".
    source_language: "en" or "my". By default it is the corpus's.
    factors: any of "pos" and "stem", for the Myanmar side.
    english_factors: any of "pos" and "lemma". By default it is "pos" if the corpus has English
        factors.
    subwords: settings to train a joint subword model, a model or its path, or None for words.
    """
    validate_choice("toolkit", toolkit, _FORMATS)
    prepared = PreparedCorpus(corpus)
    source = source_language or prepared.source_language
    validate_choice("source_language", source, LANGUAGES)
    target = OTHER_LANGUAGE[source]
    if english_factors is None:
        english_factors = prepared.get_factor_names("en")[1:2]
    selected_factors = {
        "my": _select_factors(factors, prepared, "my"),
        "en": _select_factors(english_factors, prepared, "en"),
    }
    has_subwords = subwords is not None
    export_format = _FORMATS[toolkit](
        source, target, prepared.splits, selected_factors, has_subwords
    )
    export_format.validate_options()
    with stage_new_directory(output, MANIFEST_FILE) as directory:
        model = None if subwords is None else _get_subwords(subwords, prepared)
        if model is not None:
            model.save(directory / SUBWORDS_FILE)
        for name, text in export_format.build_config_files(
            _write_splits(directory, prepared, export_format, model)
        ).items():
            _append_text(directory / name, text)
        for split in filter(is_test_split, prepared.splits):
            reference = prepared.get_text_path(split, target)
            if not reference.is_file():
                raise MtprepError("is missing. Run `mtprep prepare` again", reference)
            shutil.copyfile(
                reference, directory / f"reference{split.removeprefix('test')}.{target}"
            )
        manifest = {
            "toolkit": toolkit,
            "source_language": source,
            "target_language": target,
            "factors": selected_factors["my"],
            "english_factors": selected_factors["en"],
            "subwords": has_subwords,
        }
        write_manifest(directory / MANIFEST_FILE, FORMAT, FORMAT_VERSION, manifest)
    logging.getLogger(__name__).info("To train, run this in %s: %s", output, export_format.command)


def restore_translations(
    export: StrPath, path: StrPath, output: StrPath, *, force: bool = False
) -> None:
    """Convert the translations in `path` to plain text in `output`.

    export: the export directory that the toolkit was trained on.
    force: whether to overwrite a data file of the export, or a file of another content type.
    """
    manifest_path = Path(export, MANIFEST_FILE)
    manifest = read_corpus_manifest(manifest_path, FORMAT, FORMAT_VERSION, "export")
    if (toolkit := str(manifest.get("toolkit"))) not in _FORMATS:
        message = f"is damaged: unknown toolkit {toolkit[:60]!r}. Run `mtprep export` again"
        raise MtprepError(message, manifest_path)
    read_output, target = _FORMATS[toolkit].read_output, OTHER_LANGUAGE[manifest["source_language"]]
    join_tokens = join_pieces if manifest.get("subwords") else " ".join

    def restore_block(block: Block, *_: object) -> bytes:
        lines = [
            " ".join(join_tokens(read_output(line)).split()) for line in split_lines(block.text)
        ]
        return join_lines(detokenize_translations(lines, target)).encode()

    is_in_export = Path(output).is_file() and Path(output).resolve().parent.samefile(export)
    if is_in_export and _DATA_FILE.fullmatch(Path(output).resolve().name) and not force:
        raise MtprepError(f"is part of {export}. {FORCE_HINT}", output)
    word_filter = partial(BlockFilter, rejected_forms=(*STRUCTURED_FORMS, Form.SUBWORDS))
    create_filter = PieceFilter if manifest.get("subwords") else word_filter
    convert_files(restore_block, path, output, 1, False, create_filter=create_filter, force=force)
