"""The formats that a test set is written in. Adding one takes a module with `write`, and a row here."""

from collections.abc import Callable
from typing import NamedTuple

from medreview.formats.writers import coco, native, parquet, sharegpt, source, vlmevalkit
from medreview.formats.writers.curated_set import CuratedSet


class ExportFormat(NamedTuple):
    label: str
    write: Callable[[CuratedSet], None]


EXPORT_FORMATS = {
    "medreview": ExportFormat("MedReview samples (JSON Lines and CSV)", native.write),
    "source": ExportFormat("The layout that each dataset came in", source.write),
    "vlmevalkit": ExportFormat("VLMEvalKit TSV, with the images inside", vlmevalkit.write),
    "sharegpt": ExportFormat("ShareGPT conversations, for fine-tuning", sharegpt.write),
    "coco": ExportFormat("COCO boxes", coco.write),
    "parquet": ExportFormat("Parquet, for Hugging Face datasets", parquet.write),
}
