"""What a Parquet file would unpack to, found without unpacking it. A few bytes can stand for gigabytes."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from medreview.domain.errors import MedReviewError

_ALWAYS_ALLOWED = 256 * 1024**2
_TIMES_ITS_SIZE = 1000
_BYTES_TO_A_VALUE = 8
_QUICK_TO_READ = 32 * 1024**2  # A larger column holds pictures, and would hold the preview up.


def check_unpacked_size(path: Path, metadata: Any) -> None:
    limit = max(_ALWAYS_ALLOWED, _TIMES_ITS_SIZE * path.stat().st_size)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    columns = [[group.column(index) for group in groups] for index in range(metadata.num_columns)]
    size = sum(
        chunk.total_uncompressed_size + _BYTES_TO_A_VALUE * chunk.num_values
        for chunks in columns
        for chunk in chunks
    )
    for chunks in columns:
        if size <= limit and _may_repeat_past(limit // len(columns), chunks):
            size += _with_repeats(path, chunks[0].path_in_schema)
    if size > limit:
        raise MedReviewError(
            f"{path} unpacks to more than 256 MB and {_TIMES_ITS_SIZE:,} times its own size, which is the "
            "limit. If it is a real file of questions, save it as JSON Lines."
        )


def _may_repeat_past(limit: int, chunks: list[Any]) -> bool:
    """A dictionary holds a text once, however many rows have it."""
    if sum(chunk.total_compressed_size for chunk in chunks) > _QUICK_TO_READ:
        return False
    texts = (chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY")
    return sum(chunk.total_uncompressed_size * chunk.num_values for chunk in texts) > limit


def _with_repeats(path: Path, column: str) -> int:
    with pq.ParquetFile(path, read_dictionary=[column]) as file:
        groups = (file.read_row_group(index, columns=[column]) for index in range(file.num_row_groups))
        return sum(_bytes_in(array) for group in groups for each in group.columns for array in each.chunks)


def _bytes_in(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_bytes_in, array.flatten()))
    if pa.types.is_nested(array.type):
        return _bytes_in(array.values)
    return int(array.nbytes)
