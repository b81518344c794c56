"""Parquet. Bytes in it are taken out as embedded images, and put back on export."""

import base64
import math
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from medreview.domain.errors import MedReviewError
from medreview.formats.files.parquet_size import check_unpacked_size
from medreview.formats.files.source import Fields, Records, SourceFile
from medreview.store.dataset import FileShape

_ROWS_READ_AT_ONCE = 64
_ROWS_IN_A_GROUP = 500


def read(source: SourceFile) -> Records:
    source.unit = "row"
    try:
        with pq.ParquetFile(source.path) as file:
            check_unpacked_size(source.path, file.metadata)
            source.shape["schema"] = base64.b64encode(file.schema_arrow.serialize()).decode()
            rows = (row for batch in file.iter_batches(_ROWS_READ_AT_ONCE) for row in batch.to_pylist())
            total = file.metadata.num_rows
            for number, row in enumerate(rows, 1):
                source.share_read = number / total
                yield number, _as_json(row, source)
    except (pa.ArrowException, OSError, ValueError) as error:
        problem = "It may be cut short or damaged: fetch it again"
        raise MedReviewError(f"{source.path} cannot be read as Parquet. {problem}.") from error


def write(path: Path, shape: FileShape, records: Iterable[Fields], count: int) -> None:
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(shape["schema"])))
    for name in shape.get("columns", ()):
        if name not in schema.names:
            schema = schema.append(pa.field(name, pa.string()))
    write_table(path, schema, records)


def write_table(path: Path, schema: Any, records: Iterable[Fields]) -> None:
    remaining = iter(records)
    with pq.ParquetWriter(path, schema) as writer:
        while rows := list(islice(remaining, _ROWS_IN_A_GROUP)):
            writer.write_table(pa.table([_column(column, rows) for column in schema], schema=schema))


def _column(column: Any, rows: list[Fields]) -> Any:
    values = [row.get(column.name) for row in rows]
    problem = f"A value does not fit the Parquet column {column.name!r}"
    try:
        if pa.types.is_temporal(column.type) or pa.types.is_decimal(column.type):
            return pa.array(values, pa.string()).cast(column.type)
        inner = {name for value in values if isinstance(value, dict) for name in value}
        if pa.types.is_struct(column.type) and (new := inner - set(column.type.names)):
            # Arrow would drop it without a word.
            raise MedReviewError(f"{problem}: it has no place for {min(new)!r}. Export in another format.")
        return pa.array(values, column.type)
    except (pa.ArrowException, TypeError) as error:
        raise MedReviewError(f"{problem}. Export in another format.") from error


def _as_json(value: Any, source: SourceFile) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _as_json(item, source) for key, item in value.items()}
    if isinstance(value, list):
        if value and isinstance(value[0], tuple):  # A map.
            return _as_json({str(key): item for key, item in value}, source)
        return [_as_json(item, source) for item in value]
    return {"embedded": source.embedded.add(value)} if isinstance(value, bytes) else str(value)
