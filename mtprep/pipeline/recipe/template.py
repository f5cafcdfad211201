"""The recipe template of `mtprep init`."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from mtprep.corpus.parallel import ParallelPaths
from mtprep.corpus.parallel.pairs import PairReader, read_rows
from mtprep.errors import MtprepError
from mtprep.files import STANDARD_STREAM, StrPath
from mtprep.files.writing import atomic_write, validate_no_input_overwrite
from mtprep.languages import OTHER_LANGUAGE
from mtprep.text.streaming.outputs import FORCE_HINT

_HELD_OUT_DIVISOR = 20  # Dev and test each get 1/20 of the pairs.
_MAX_HELD_OUT_SIZE = 1000

_RECIPE_TEMPLATE = """\
# Run this with: mtprep run RECIPE -o DIRECTORY
# Paths are relative to this file. docs/recipes.md lists every key.

[data]
train = {train}
# If you have your own dev and test sets, name them like this, and remove the two sizes below.
# dev = {{ source = "dev.{source}", target = "dev.{target}" }}
# test = {{ source = "test.{source}", target = "test.{target}" }}
# For several corpora or test sets, replace train or test with one table for each:
# train.news = {{ source = "news.{source}", target = "news.{target}" }}
# train.web = {{ file = "web.tsv", spacing = "ignore" }}

[prepare]
dev_size = {size}  # Pairs to tune on, drawn from the training text.
test_size = {size}  # Pairs to score.
{case}
# spacing = "ignore"  # If the Myanmar has spaces inside words.

[lm.word]
factor = "word"
language = "{target}"
{pos_model}
# A language model of raw text in the target language, which gets its own weight.
# [lm.monolingual]
# factor = "word"
# language = "{target}"
# monolingual = ["news.txt"]

# A phrase-based system, which is the best kind for up to some tens of thousands of pairs.
[smt.phrase-based]
order_model = true

# With the neural extra, remove the marks below for a Transformer, and for the phrase-based
# system reranked by it.
# [nmt.neural]
# language = "{target}"
#
# [rerank.reranked]
# system = "phrase-based"
# scorers = ["neural"]
# n_best = 100
"""
_POS_MODEL_TABLES = {
    "my": '\n[lm.pos]\nfactor = "pos"\norder = 9\n',
    "en": """
# With the english extra, uncomment this table for a language model of English POS tags.
# [lm.pos]
# factor = "pos"
# language = "en"
# order = 9
""",
}
_CASE_LINES = {
    "my": '# case = "keep"  # By default, English is put in lower case.',
    "en": 'case = "truecase"',
}


def _format_toml_path(path: StrPath, output: StrPath) -> str:
    """Return `path` as a TOML string, relative to the recipe file `output`.

    A recipe on standard output may be saved anywhere, so its paths are absolute.
    """
    absolute_path = Path(path).resolve()
    if not absolute_path.is_file():
        raise MtprepError("is not a regular file, so a recipe could not read it again", path)
    recipe_directory = None if output == STANDARD_STREAM else Path(output).parent.resolve()
    name = (
        os.path.relpath(absolute_path, recipe_directory)
        if recipe_directory
        else os.fspath(absolute_path)
    )
    # These prefixes have a special meaning in a recipe.
    return json.dumps(
        f"./{name}" if name.startswith(("~", "public:")) else name, ensure_ascii=False
    )


def write_recipe(
    paths: Sequence[StrPath], output: StrPath = STANDARD_STREAM, force: bool = False
) -> None:
    """Write a commented recipe for the training data `paths` to the file `output`.

    paths: one table, a source file and a target file, or nothing for placeholder names.
    force: replace `output` if it exists.
    """
    validate_no_input_overwrite([output], paths)
    if output != STANDARD_STREAM and Path(output).is_file() and not force:
        raise MtprepError(f"is there already. {FORCE_HINT}", output)
    names = [_format_toml_path(path, output) for path in paths] or ['"train.en"', '"train.my"']
    source, size = "en", _MAX_HELD_OUT_SIZE
    if paths:
        training_paths: ParallelPaths = (paths[0], paths[1]) if len(paths) == 2 else paths[0]
        reader = PairReader(training_paths, read_rows(training_paths, None))
        source = reader.find_source_language()
        pair_count = sum(len(pairs.lines) for pairs in reader.read_batches(source, zawgyi=False))
        size = max(1, min(pair_count // _HELD_OUT_DIVISOR, _MAX_HELD_OUT_SIZE))
    target = OTHER_LANGUAGE[source]
    recipe = _RECIPE_TEMPLATE.format(
        train=names[0] if len(names) == 1 else "{{ source = {}, target = {} }}".format(*names),
        source=source,
        target=target,
        size=size,
        case=_CASE_LINES[target],
        pos_model=_POS_MODEL_TABLES[target],
    )
    with atomic_write(output) as stream:
        stream.write(recipe.encode())
