"""Resolving and loading `--model`: a system directory, a run directory or a moses.ini."""

import json
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

from mtprep.corpus import TRUECASER_FILE
from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.files.manifest import SCORES_FILE
from mtprep.files.reading import read_file_text
from mtprep.nmt.system import NEURAL_FILE
from mtprep.smt.moses.exporting import INI_FILE
from mtprep.smt.moses.importing import list_moses_files, read_moses
from mtprep.smt.settings import DIGIT_SCRIPTS
from mtprep.smt.system import SYSTEM_FILE, read_system
from mtprep.translation.base import RERANKER_FILE, BaseTranslator
from mtprep.translation.phrase_based import Translator
from mtprep.translation.sentence_translator import SentenceTranslator
from mtprep.translation.spans.glossary import GlossarySource

_MANIFEST_FILES = (SYSTEM_FILE, NEURAL_FILE, RERANKER_FILE)
_MODEL_SUFFIXES = (".bin", ".json", ".lm", ".model", ".safetensors", ".table", ".tagger")


def _find_best_system(run_directory: Path, phrase_based_only: bool) -> Path:
    """Return the system with the highest dev BLEU in the run `run_directory`."""
    try:
        scores = json.loads(read_file_text(run_directory / SCORES_FILE))
        dev_bleus = {
            f"smt-{entry['name']}": entry["runs"][0]["dev_bleu"]
            for entry in scores.get("phrase_based", [])
        }
        if not phrase_based_only:
            dev_bleus |= {
                f"nmt-{entry['name']}": entry["dev_bleu"] for entry in scores.get("neural", [])
            }
            dev_bleus |= {
                f"rerank-{entry['name']}": entry["curve"][-1]
                for entry in scores.get("reranked", [])
            }
        return run_directory / max(dev_bleus, key=lambda name: dev_bleus[name] or 0)
    except (AttributeError, ValueError, LookupError, TypeError) as error:
        system_type = "phrase-based" if phrase_based_only else "translation"
        raise MtprepError(f"is a run with no {system_type} system", run_directory) from error


def find_model(path: StrPath, phrase_based_only: bool = False) -> Path:
    """Resolve `path` to a system directory or a moses.ini.

    `path` may also be a manifest, a directory with a moses.ini, or a finished run. A run resolves
    to its best system on dev; with `phrase_based_only`, to its best phrase-based one.
    """
    model_path = Path(path)
    if model_path.name in _MANIFEST_FILES:
        return model_path.parent
    if not model_path.is_dir() or any((model_path / name).exists() for name in _MANIFEST_FILES):
        return model_path
    if (model_path / INI_FILE).exists():
        return model_path / INI_FILE
    if (model_path / SCORES_FILE).exists():
        return _find_best_system(model_path, phrase_based_only)
    raise MtprepError(
        f"has no {', '.join(_MANIFEST_FILES)} or {INI_FILE}, and is not a finished run", path
    )


def list_model_files(path: StrPath) -> list[Path]:
    """Return the model files of the system at `path`, without other files in its directory."""
    model_path = find_model(path)
    if not model_path.is_dir():
        return list_moses_files(model_path)
    files = sorted(filter(Path.is_file, model_path.rglob("*")))
    return [file for file in files if file.suffix in _MODEL_SUFFIXES or file.name == TRUECASER_FILE]


def _find_and_log_model(path: StrPath, phrase_based_only: bool) -> Path:
    model_path = find_model(path, phrase_based_only)
    if model_path.is_dir() and model_path.parent == Path(path):
        logging.getLogger(__name__).info("Using %s, the run's best system on dev.", model_path)
    return model_path


def load_phrase_based_translator(path: StrPath, **limits: int) -> Translator:
    """Load the phrase-based system at `path`. `limits` override its search settings."""
    model_path = _find_and_log_model(path, phrase_based_only=True)
    if model_path.is_dir() and not (model_path / SYSTEM_FILE).exists():
        raise MtprepError("is not a phrase-based system", model_path)
    system = read_system(model_path) if model_path.is_dir() else read_moses(model_path)
    search = replace(system.search, **limits)
    return Translator(replace(system, search=search), model_path if model_path.is_dir() else None)


def _load_sentence_translator(
    model_path: Path, beam: int | None, limits: dict[str, int]
) -> SentenceTranslator:
    if (model_path / NEURAL_FILE).exists():
        if limits:
            raise MtprepError(f"is a neural system, which has no {min(limits)}", model_path)
        from mtprep.translation.neural import NeuralTranslator

        return NeuralTranslator(model_path, beam)
    if beam is not None:
        raise MtprepError(
            "is a phrase-based system, which has no beam. Set pop_limit instead", model_path
        )
    return load_phrase_based_translator(model_path, **limits)


def load_translator(
    path: StrPath,
    *,
    distortion_limit: int | None = None,
    pop_limit: int | None = None,
    beam: int | None = None,
    glossary: GlossarySource | None = None,
    digits: str = DIGIT_SCRIPTS[0],
    transliterate: bool = True,
) -> BaseTranslator:
    """Load the system at `path`: a system directory, a finished run or a moses.ini.

    distortion_limit, pop_limit: override the search settings of a phrase-based system.
    beam: overrides the beam size of a neural system.
    glossary: required terms: a file with an English and a Myanmar column, or such a mapping. A term
        with no equivalent, or None, stays untranslated.
    digits: the script of numbers: that of the "target" or "source", or "latin" or "myanmar".
    transliterate: whether names in raw text, and unknown Myanmar words, are written in the target's
        script. If false, they are left to the system, which may copy them.
    """
    model_path = _find_and_log_model(path, phrase_based_only=False)
    overrides = {"distortion_limit": distortion_limit, "pop_limit": pop_limit}
    limits = {name: limit for name, limit in overrides.items() if limit is not None}
    if (model_path / RERANKER_FILE).exists():
        from mtprep.translation.reranker import Reranker

        return Reranker(
            model_path,
            partial(
                load_translator,
                distortion_limit=distortion_limit,
                pop_limit=pop_limit,
                beam=beam,
                glossary=glossary,
                digits=digits,
                transliterate=transliterate,
            ),
        )
    translator = _load_sentence_translator(model_path, beam, limits)
    translator.configure_spans(glossary, digits, transliterate)
    return translator
