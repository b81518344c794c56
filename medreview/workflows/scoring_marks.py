"""Fetches replies with their marks and grades, and has each one marked."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.ExifTags import Base

from medreview.curation.box_overlap import overlap
from medreview.curation.intervals import Resampled, wilson
from medreview.domain.errors import MedReviewError
from medreview.domain.run import Reply, Run
from medreview.imaging.readers import read_plain
from medreview.scoring.board import Floats, Limits
from medreview.scoring.marking import Marker
from medreview.scoring.results import NOT_ASKED, Item, Result
from medreview.store.dataset import Dataset
from medreview.store.project import Project
from medreview.workflows.scoring_sources import by_sample, replies_of

_PNG_METADATA = re.compile(rb"eXIf|profile type exif|XML:com.adobe")
_FINEST = 200  # Steps to a patient's sum. Resampling is as slow as there are distinct sums.


class CurationIntervals:
    """The intervals of the agreement figures, for scores."""

    def of_share(self, count: int, total: int) -> Limits:
        estimate = wilson(count, total)
        return estimate.low, estimate.high

    def of_mean(self, values: Floats, patients: NDArray[np.int64]) -> Limits:
        _, patient_of, counts = np.unique(patients, return_inverse=True, return_counts=True)
        sums = np.bincount(patient_of, values)
        if len(counts) > _FINEST:
            sums = (sums * _FINEST / 10).round() * 10 / _FINEST
        resampled = Resampled(np.column_stack([sums, counts]), np.arange(len(counts)))
        estimate = resampled.estimate(lambda total: total[..., 0] / total[..., 1])
        if estimate.value is None or estimate.low is None or estimate.high in (None, estimate.low):
            return None, None
        rounding = float(values.mean()) - estimate.value
        return max(0.0, estimate.low + rounding), min(1.0, (estimate.high or 0) + rounding)


class ImageSizes:
    def __init__(self) -> None:
        self.datasets: dict[int, Dataset] = {}  # By sample number.
        self._sizes: dict[tuple[str, str, str | None], tuple[int, int] | None] = {}

    def __call__(self, item: Item) -> tuple[int, int] | None:
        if not item.sample.images:
            return None
        image = item.sample.images[item.box_image]
        key = item.dataset, image.path, image.series
        if key not in self._sizes:
            self._sizes[key] = _size_of(Path(self.datasets[item.number].locate(image.path)), image.series)
        return self._sizes[key]


def _size_of(path: Path, series: str | None) -> tuple[int, int] | None:
    """Upright. A JPEG or PNG is not decoded for it."""
    with (
        suppress(OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError),
        PIL.Image.open(path, formats=("JPEG", "PNG")) as picture,
    ):
        may_turn = picture.format != "PNG" or _PNG_METADATA.search(path.read_bytes())
        is_turned = may_turn and picture.getexif().get(Base.Orientation) in (5, 6, 7, 8)
        return picture.size[::-1] if is_turned else picture.size
    with suppress(MedReviewError):
        width, height, _ = read_plain(path, series).grid.size
        return int(width), int(height)
    return None


@dataclass
class Replies:
    """Of all the runs of one name."""

    run: Run
    by_uid: dict[str, tuple[Marker, Reply]]

    @classmethod
    def fetch(cls, project: Project, runs: Sequence[Run], sizes: ImageSizes) -> "Replies":
        markers = [Marker(run, sizes, overlap) for run in runs]
        replies = {
            each.sample_uid: (marker, each) for marker in markers for each in replies_of(project, marker.run)
        }
        return cls(runs[0], replies)

    def results(self, project: Project, items: Sequence[Item]) -> list[Result]:
        found = [self.by_uid.get(item.uid) for item in items]
        run_ids = {each[0].run.id for each in found if each}
        marks = by_sample(mark for run_id in run_ids for mark in project.runs.marks(run_id))
        grades = by_sample(grade for run_id in run_ids for grade in project.runs.grades(run_id))
        return [
            each[0].result(item, each[1], marks.get(item.uid, ()), grades.get(item.uid, ()))
            if each
            else NOT_ASKED
            for item, each in zip(items, found, strict=True)
        ]
