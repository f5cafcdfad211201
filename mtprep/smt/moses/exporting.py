"""Export of a system as a Moses model directory."""

from collections.abc import Iterator
from pathlib import Path

from mtprep.files import join_lines
from mtprep.files.writing import atomic_write
from mtprep.smt.features import FEATURE_DEFAULTS
from mtprep.smt.moses.tables import write_phrase_table, write_reordering_table
from mtprep.smt.phrase_table.table import PhraseTable
from mtprep.smt.system import System

INI_FILE = "moses.ini"
PHRASE_TABLE_FILE = "phrase-table.gz"

# For the other feature types, Moses's class name is the name prefix in FEATURE_DEFAULTS.
_MOSES_CLASSES = {"lm": "KENLM", "table": "PhraseDictionaryMemory"}


def _format_factor_arguments(factor_count: int) -> str:
    return f"input-factor=0 output-factor={','.join(map(str, range(max(factor_count, 1))))}"


def write_tables(table: PhraseTable, directory: Path) -> list[str]:
    """Write `table` into `directory` as a phrase table and reordering tables.

    Return the moses.ini arguments of each reordering table.
    """
    write_phrase_table(directory / PHRASE_TABLE_FILE, table)
    arguments = []
    for index, name in enumerate(table.reordering_models):
        file_name = f"reordering-table{index or ''}.gz"
        factor_count = write_reordering_table(directory / file_name, table, index)
        factor_arguments = _format_factor_arguments(factor_count)
        reordering_type = f"{name.removesuffix('-allff')}-allff"
        arguments.append(f"type={reordering_type} {factor_arguments} path={file_name}")
    return arguments


def _write_language_models(system: System, directory: Path, jobs: int | None) -> Iterator[str]:
    """Write each language model of `system` as an ARPA file, and yield its moses.ini arguments."""
    for index, (model, factor) in enumerate(system.language_models):
        model.save(directory / f"lm{index}.arpa.gz", jobs)
        yield f"factor={factor} order={model.order} path=lm{index}.arpa.gz"


def write_moses(system: System, directory: Path, jobs: int | None) -> None:
    """Write `system` into `directory` as a moses.ini and its files, with `jobs` threads.

    A word order model is omitted, since Moses has no such feature.
    """
    factor_arguments = _format_factor_arguments(system.table.factor_count)
    table_arguments = f"{factor_arguments} table-limit={system.search.table_limit}"
    arguments = {
        "reordering": iter(write_tables(system.table, directory)),
        "lm": _write_language_models(system, directory, jobs),
        "table": iter([f"{table_arguments} path={PHRASE_TABLE_FILE}"]),
    }
    feature_lines, weight_lines = [], []
    for name, feature_type, weights, is_tuned in system.features:
        if feature_type == "order":
            continue
        moses_class = _MOSES_CLASSES.get(feature_type, FEATURE_DEFAULTS[feature_type][0])
        fields = [moses_class, f"name={name}"]
        if feature_type in ("reordering", "table"):
            fields.append(f"num-features={len(weights)}")
        if feature_type in arguments:
            fields.append(next(arguments[feature_type]))
        is_tuned_by_default = feature_type != "unknown"
        if is_tuned != is_tuned_by_default:
            fields.append(f"tuneable={str(is_tuned).lower()}")
        feature_lines.append(" ".join(fields))
        weight_lines.append(f"{name}= {' '.join(map(repr, weights))}")
    sections = {
        "input-factors": ["0"],
        "mapping": ["0 T 0"],
        "distortion-limit": [str(system.search.distortion_limit)],
        "search-algorithm": ["1"],
        "cube-pruning-pop-limit": [str(system.search.pop_limit)],
        "stack": [str(system.search.pop_limit)],
        "feature": feature_lines,
        "weight": weight_lines,
    }
    text = "\n".join(join_lines([f"[{name}]", *lines]) for name, lines in sections.items())
    with atomic_write(directory / INI_FILE) as stream:
        stream.write(f"# Paths are relative, so run Moses from this directory.\n\n{text}".encode())
