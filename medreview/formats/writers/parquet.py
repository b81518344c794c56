"""Parquet with one fixed schema, so that Hugging Face `datasets` loads any export alike."""

import pyarrow as pa

from medreview.formats.files.parquet import write_table
from medreview.formats.layouts.native import PARQUET_RECORD, PARQUET_TEXT_COLUMNS, parquet_row
from medreview.formats.writers.curated_set import CuratedSet

_TEXT = pa.string()
_REGION = {"image": pa.int32(), "box": pa.list_(pa.float64()), "label": _TEXT, "role": _TEXT}
_SCHEMA = pa.schema(
    dict.fromkeys(PARQUET_TEXT_COLUMNS, _TEXT)
    | {
        "options": pa.list_(pa.struct({"letter": _TEXT, "text": _TEXT})),
        "images": pa.list_(_TEXT),
        "trace": pa.list_(_TEXT),
        "regions": pa.list_(pa.struct(_REGION)),
        PARQUET_RECORD: _TEXT,  # The whole sample as JSON, for all that the other columns leave out.
    }
)


def write(curated: CuratedSet) -> None:
    rows = (parquet_row(curated.rebased(each)) for each in curated.exported())
    write_table(curated.staging / "test.parquet", _SCHEMA, rows)
