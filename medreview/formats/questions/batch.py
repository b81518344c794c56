"""Some of a file's questions, converted but not yet checked. It is plain data, to pass between processes."""

from dataclasses import dataclass
from pathlib import Path

from medreview.domain.file_problems import plain_problem
from medreview.formats.conversion.layout import Layout
from medreview.formats.files.source import BadRecord
from medreview.store.dataset import Dataset

# The record's position, its place in the file and what the id gains.
# Then, as JSON: the sample's images, the rest of the sample, and the record.
Converted = tuple[int, int, str, bytes, bytes, bytes]


@dataclass(frozen=True)
class ConvertedBatch:
    file: Path
    unit: str  # What a place counts: lines or rows.
    layout: Layout
    image_folders: list[str]  # Where to look, from the dataset's image root.
    questions: list[Converted | BadRecord]
    embedded: dict[str, bytes]
    is_last: bool
    # As far as the file has been read:
    dataset: Dataset
    notes: tuple[str, ...]
    share_read: float


def problem_with(error: Exception, suffix: str) -> str:
    """The suffix is what the id gains when its record holds several questions."""
    if suffix:
        return f"question {suffix[1:]}: {plain_problem(error)}"
    return plain_problem(error)
