"""Parquet with one fixed schema, so that Hugging Face `datasets` loads any export alike."""

from medreview.formats.layouts.native import PARQUET_RECORD, PARQUET_TEXT_COLUMNS, parquet_row
from medreview.formats.writers.curated_set import CuratedSet


def write(curated: CuratedSet) -> None:
    import pyarrow as pa  # Slow to load, and no other format needs it.

    from medreview.formats.files.parquet import write_table

    text = pa.string()
    region = {"image": pa.int32(), "box": pa.list_(pa.float64()), "label": text, "role": text}
    columns = dict.fromkeys(PARQUET_TEXT_COLUMNS, text) | {
        "options": pa.list_(pa.struct({"letter": text, "text": text})),
        "images": pa.list_(text),
        "trace": pa.list_(text),
        "regions": pa.list_(pa.struct(region)),
        PARQUET_RECORD: text,  # The whole sample as JSON, for all that the other columns leave out.
    }
    rows = (parquet_row(curated.labelled(each)) for each in curated.exported())
    write_table(curated.staging / "test.parquet", pa.schema(columns), rows)
