"""Streaming the records of a Parquet file, with pyarrow from the parquet extra."""

import os
from collections.abc import Collection, Iterator
from typing import IO, Any

from mtprep.documents import validate_compression_ratio
from mtprep.errors import MtprepError
from mtprep.extras import require_extra

_MIN_BATCH_ROWS, _MAX_BATCH_ROWS = 16, 1024
_MAX_BATCH_BYTES = 1 << 31


def read_parquet_records(
    file: IO[bytes], keys: Collection[str] | None = None
) -> Iterator[dict[str, Any]]:
    """Yield each row of `file` as a dictionary, in which structs and maps are dictionaries too.

    keys: dotted paths, such as "translation.en". Only their top-level columns are read.
    """
    require_extra("reading Parquet", ("pyarrow",), "parquet")
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        names = [
            name
            for name in table.schema_arrow.names
            if keys is None or any(f"{key}.".startswith(f"{name}.") for key in keys)
        ]
        # The metadata of column chunks is not read: if it is corrupt, pyarrow aborts the process.
        sizes = [table.metadata.row_group(i).total_byte_size for i in range(table.num_row_groups)]
        validate_compression_ratio(sum(sizes), file.seek(0, os.SEEK_END))
        for index, size in enumerate(sizes):
            # With dictionary encoding, every row may repeat a value that fills the row group.
            row_count = min(_MAX_BATCH_ROWS, max(_MIN_BATCH_ROWS, _MAX_BATCH_BYTES // max(size, 1)))
            for batch in table.iter_batches(row_count, [index], names, use_threads=False):
                yield from batch.to_pylist(maps_as_pydicts="strict")
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        reason = " ".join(str(error).split())[:200]
        raise MtprepError(f"is not a valid Parquet file: {reason}") from error
