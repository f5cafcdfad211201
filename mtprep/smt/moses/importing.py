"""Import of a text-format Moses model as a system."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mtprep.errors import MtprepError, add_error_location, validate_range
from mtprep.lm.loading import load_ngrams
from mtprep.smt.decoding.target_lm import TargetLanguageModel
from mtprep.smt.features import FEATURE_DEFAULTS, Feature
from mtprep.smt.moses.ini import FeatureLine, MosesConfig, count_factors, read_ini
from mtprep.smt.moses.tables import add_reordering_table, read_phrase_table
from mtprep.smt.phrase_table.reordering import parse_reordering
from mtprep.smt.phrase_table.table import PhraseTable
from mtprep.smt.settings import MAX_DISTORTION, SearchSettings, TextSettings
from mtprep.smt.system import System
from mtprep.text.scripts import has_myanmar_letter

_FALSE_VALUES = ("false", "no", "0")
# A side of the table is Myanmar if more than this fraction of its words have a Myanmar letter.
_MYANMAR_FRACTION_THRESHOLD = 0.5
# The source is cased if more than this fraction of its words are capitalised.
_CAPITALIZED_FRACTION_THRESHOLD = 0.01


@contextmanager
def _translate_parse_errors(path: Path, line_number: int | None) -> Iterator[None]:
    """Raise a missing argument or an invalid number as an MtprepError at `path`, `line_number`."""
    try:
        with add_error_location(path, line_number):
            yield
    except KeyError as error:
        raise MtprepError(f"needs {error.args[0]}=", path, line_number) from error
    except ValueError as error:
        raise MtprepError(f"expected a number: {error}", path, line_number) from error


def _resolve_model_path(ini_path: Path, line: FeatureLine) -> Path:
    """Return the file that `line` names. As in Moses, .gz is appended if it does not exist."""
    with _translate_parse_errors(ini_path, line.line_number):
        model_path = ini_path.parent / line.arguments["path"]
        for file in (model_path, Path(f"{model_path}.gz")):
            if file.is_file():
                return file
        raise MtprepError(f"there is no file {model_path}. Only text tables can be read")


def list_moses_files(path: Path) -> list[Path]:
    """Return the moses.ini file `path` and the model files that it names."""
    lines = read_ini(path).features
    return [path, *(_resolve_model_path(path, line) for line in lines if "path" in line.arguments)]


def _count_weights(line: FeatureLine) -> int:
    if line.feature_type == "reordering":
        return parse_reordering(line.arguments["type"]).score_count
    if line.feature_type != "table":
        return 1
    weight_count = int(line.arguments["num-features"])
    validate_range("num-features", weight_count, 1)
    return weight_count


def _parse_weights(path: Path, config: MosesConfig) -> dict[str, tuple[float, ...]]:
    weights_by_name = {}
    for line_number, words in config.sections.get("weight", []):
        name, _, values = " ".join(words).partition("=")
        with _translate_parse_errors(path, line_number):
            if name.strip() not in (line.name for line in config.features):
                raise MtprepError(f"no feature is named {name}. Sparse features are not supported")
            weights_by_name[name.strip()] = tuple(map(float, values.split()))
    return weights_by_name


def _parse_features(path: Path, config: MosesConfig) -> list[Feature]:
    """Return the features of `config` in the decoder's order. Missing core ones get weight 0."""
    weights_by_name = _parse_weights(path, config)
    features = []
    for feature_type, (default_name, _) in FEATURE_DEFAULTS.items():
        lines = [line for line in config.features if line.feature_type == feature_type]
        for line in lines:
            weights = weights_by_name.get(line.name, (1.0,) if feature_type == "unknown" else ())
            with _translate_parse_errors(path, line.line_number):
                if len(weights) != (expected_count := _count_weights(line)):
                    raise MtprepError(
                        f"{line.name} needs {expected_count} number(s) under [weight], "
                        f"got {len(weights)}"
                    )
            tuneable = line.arguments.get("tuneable", str(feature_type != "unknown"))
            is_tuned = tuneable.lower() not in _FALSE_VALUES
            features.append(Feature(line.name, feature_type, weights, is_tuned))
        if not lines and feature_type not in ("reordering", "order", "lm"):
            features.append(Feature(f"{default_name}0", feature_type, (0.0,), False))
    return features


def _parse_search_settings(
    path: Path, config: MosesConfig, table_line: FeatureLine
) -> SearchSettings:
    limits = {"distortion-limit": -1, "cube-pruning-pop-limit": SearchSettings.pop_limit}
    for name in limits:
        for line_number, words in config.sections.get(name, []):
            with _translate_parse_errors(path, line_number):
                limits[name] = int(" ".join(words))
    distortion_limit, pop_limit = limits.values()
    if not 0 <= distortion_limit <= MAX_DISTORTION:  # In Moses, a negative limit means unlimited.
        distortion_limit = MAX_DISTORTION
    with _translate_parse_errors(path, table_line.line_number):
        table_limit = int(table_line.arguments.get("table-limit", SearchSettings.table_limit))
    with _translate_parse_errors(path, None):
        return SearchSettings(
            distortion_limit=distortion_limit, pop_limit=pop_limit, table_limit=table_limit
        )


def _detect_language(words: list[str]) -> str:
    myanmar_count = sum(map(has_myanmar_letter, words))
    return "my" if myanmar_count > _MYANMAR_FRACTION_THRESHOLD * len(words) else "en"


def _infer_text_settings(table: PhraseTable) -> TextSettings:
    capitalized_count = sum(word[0].isupper() for word in table.source_words)
    is_cased = capitalized_count > _CAPITALIZED_FRACTION_THRESHOLD * len(table.source_words)
    return TextSettings(
        source_language=_detect_language(table.source_words),
        target_language=_detect_language(table.target_tokens),
        case="keep" if is_cased else "lower",
    )


def read_moses(path: Path) -> System:
    """Load the model of the moses.ini file `path`. The paths in it are relative to that file."""
    config = read_ini(path)
    features = _parse_features(path, config)
    [table_line] = (line for line in config.features if line.feature_type == "table")
    search = _parse_search_settings(path, config, table_line)
    paths_by_line = {
        line.line_number: _resolve_model_path(path, line)
        for line in config.features
        if line.feature_type in ("table", "reordering", "lm")
    }
    factor_count = count_factors(table_line.arguments.get("output-factor", "0"))
    table_path = paths_by_line[table_line.line_number]
    table = read_phrase_table(table_path, _count_weights(table_line), factor_count)
    models = []
    for line_number, feature_type, _, arguments in config.features:
        with _translate_parse_errors(path, line_number):
            if feature_type == "lm":
                model = load_ngrams(paths_by_line[line_number])
                models.append(TargetLanguageModel(model, int(arguments.get("factor", 0))))
            elif feature_type == "reordering":
                factor_count = count_factors(arguments.get("output-factor", "0"))
                table = add_reordering_table(
                    table, paths_by_line[line_number], arguments["type"], factor_count
                )
    with _translate_parse_errors(path, None):
        text = _infer_text_settings(table)
        return System(
            table=table, language_models=models, features=features, search=search, text=text
        )
