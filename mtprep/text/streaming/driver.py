"""Streaming text files through a function, on threads or on a cluster."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from mtprep.concurrency.cluster import map_on_cluster
from mtprep.concurrency.threads import map_ordered, map_pull_based, resolve_job_count
from mtprep.errors import MtprepError
from mtprep.files import STANDARD_STREAM, Block, StrPath, ensure_path_list, get_display_name
from mtprep.files.reading import CONVERSION_BLOCK_BYTES, is_interactive, read_blocks
from mtprep.files.writing import validate_no_input_overwrite
from mtprep.text.forms.filters import BlockFilter, RawTextFilter
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.outputs import write_output
from mtprep.text.zawgyi import ZawgyiMode
from mtprep.text.zawgyi.documents import ZawgyiConverter

# Tasks batch blocks to amortise the dispatch cost. The blocks, and so the output, are unchanged.
_THREAD_TASK_BLOCKS, _CLUSTER_TASK_BLOCKS = 4, 16


class InputFile(NamedTuple):
    """The file that a block comes from: its index among the inputs, and its name in messages.

    `is_syllable_spaced` is the block's class, if `convert_files` has `create_spacing_classifier`.
    """

    file_index: int
    name: str
    is_syllable_spaced: bool = False


# The arguments are a block of Unicode text, the `zawgyi` mode to normalise it with, and its file.
type Convert = Callable[[Block, ZawgyiMode, InputFile], bytes]
type CreateFilter = Callable[[str], BlockFilter]
type CreateClassifier = Callable[[str], Callable[[str], bool]]
type ReadInput = Callable[[StrPath, int], Iterator[Block]]
type _Task = tuple[InputFile, list[tuple[Block, ZawgyiMode]]]


def resolve_shard_outputs(paths: Sequence[StrPath], output: StrPath) -> list[StrPath] | None:
    """If `output` is a directory, return an output path in it for each of `paths`; else None."""
    if not (os.fspath(output).endswith(("/", os.sep)) or Path(output).is_dir()):
        return None
    if STANDARD_STREAM in paths:
        raise MtprepError("is a directory, expected a file path for standard input", output)
    name_counts = Counter(Path(path).name for path in paths)
    if duplicate_names := [name for name, count in name_counts.items() if count > 1]:
        message = f"two inputs are named {duplicate_names[0]}, so their outputs would have one path"
        raise MtprepError(message, output)
    return [Path(output, name) for name in name_counts]


def _read_tasks(
    paths: Sequence[StrPath],
    zawgyi: bool | None,
    create_filter: CreateFilter,
    create_spacing_classifier: CreateClassifier | None,
    read_input: ReadInput,
    block_count: int,
) -> Iterator[_Task]:
    """Yield tasks of up to `block_count` blocks, and at least one for each of `paths`.

    Zawgyi and spacing are detected separately in each file.
    """
    for index, path in enumerate(paths):
        file, blocks = InputFile(index, get_display_name(path)), list[tuple[Block, ZawgyiMode]]()
        block_filter, converter = create_filter(file.name), ZawgyiConverter(file.name, zawgyi)
        classify_spacing = (
            create_spacing_classifier(file.name) if create_spacing_classifier else None
        )
        for block in map(block_filter.apply, read_input(path, CONVERSION_BLOCK_BYTES)):
            text = converter.convert_text(block.text)
            if classify_spacing and classify_spacing(text) != file.is_syllable_spaced:
                yield file, blocks
                file, blocks = file._replace(is_syllable_spaced=not file.is_syllable_spaced), []
            blocks.append((block._replace(text=text), converter.output_mode))
            if len(blocks) == block_count:
                yield file, blocks
                blocks = []
        yield file, blocks
        block_filter.report()
        converter.log_conversions()


def _run_task(convert: Convert, task: _Task) -> tuple[int, bytes]:
    file, blocks = task
    return file.file_index, b"".join([convert(block, zawgyi, file) for block, zawgyi in blocks])


def convert_files(
    convert: Convert,
    inputs: StrPath | Iterable[StrPath],
    output: StrPath,
    jobs: int | None,
    zawgyi: bool | None,
    scheduler: str | None = None,
    *,
    is_slow: bool = False,
    create_filter: CreateFilter = RawTextFilter,
    create_spacing_classifier: CreateClassifier | None = None,
    read_input: ReadInput = read_blocks,
    force: bool = False,
    replaceable: Collection[ContentType] = (),
) -> None:
    """Apply `convert` to each block of `inputs`, and write the results to `output`.

    The results are concatenated, or if `output` is a directory, written under the name of each
    input. Blocks run on `jobs` threads, or on the Dask cluster at `scheduler`. `zawgyi` is as for
    `normalize`. With `is_slow`, a thread takes one block at a time, because an interrupt waits for
    the running tasks. `create_filter` creates the filter of each input from its name, and
    `create_spacing_classifier` a function that says if its next block is spaced by syllable.
    `read_input` replaces `read_blocks`. `force` and `replaceable` are as for `write_output`.
    """
    paths = ensure_path_list(inputs)
    outputs = resolve_shard_outputs(paths, output)
    validate_no_input_overwrite(outputs or [output], paths)
    run_task = partial(_run_task, convert)
    read_tasks = partial(
        _read_tasks, paths, zawgyi, create_filter, create_spacing_classifier, read_input
    )
    if scheduler is not None:
        results = map_on_cluster(run_task, read_tasks(_CLUSTER_TASK_BLOCKS), scheduler)
    elif resolve_job_count(jobs) == 1 or any(map(is_interactive, paths)):
        results = map(run_task, read_tasks(1))
    else:
        # A worker that waits on a pipe could not be interrupted.
        has_only_regular_files = STANDARD_STREAM not in paths and all(map(os.path.isfile, paths))
        map_on_threads = map_pull_based if has_only_regular_files else map_ordered
        results = map_on_threads(run_task, read_tasks(1 if is_slow else _THREAD_TASK_BLOCKS), jobs)
    if outputs is None:
        write_output(map(itemgetter(1), results), output, force, replaceable)
        return
    for index, file_results in groupby(results, itemgetter(0)):
        chunks = map(itemgetter(1), file_results)
        write_output(chunks, outputs[index], force, replaceable, remove_stale=index == 0)
