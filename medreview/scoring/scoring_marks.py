"""Fetches replies with their marks and grades, and has each one marked."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.ExifTags import Base

from medreview.domain.errors import MedReviewError
from medreview.domain.run import AnswerKind, Run
from medreview.imaging.readers import read_plain
from medreview.scoring.board import Floats, Limits
from medreview.scoring.marking import Marker
from medreview.scoring.results import Item, Result
from medreview.scoring.sources import by_sample, replies_of
from medreview.stats.box_overlap import overlap
from medreview.stats.intervals import Resampled, wilson
from medreview.store.dataset import Dataset
from medreview.store.project import Project

_PNG_METADATA = re.compile(rb"eXIf|profile type exif|XML:com.adobe")
_READ_AFRESH = (AnswerKind.BOXES, AnswerKind.TEXT)
# Resampling is as slow as there are distinct sums, so those of many patients are rounded to a step.
_MANY, _STEP = 200, 0.05


class CurationIntervals:
    """The intervals of the agreement figures, for scores."""

    def of_share(self, count: int, total: int) -> Limits:
        estimate = wilson(count, total)
        return estimate.low, estimate.high

    def of_mean(self, values: Floats, patients: NDArray[np.int64]) -> Limits:
        _, patient_of, counts = np.unique(patients, return_inverse=True, return_counts=True)
        sums = np.bincount(patient_of, values).astype(float)
        if len(counts) > _MANY:
            sums = (sums / _STEP).round() * _STEP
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


class Replies:
    """One run's. They never change, so each is read once, however often the figures are made."""

    def __init__(self, project: Project, run: Run) -> None:
        self.run = run
        self.by_uid = {reply.sample_uid: reply for reply in replies_of(project, run)}
        self._unmarked: dict[str, Result] = {}  # Against the original answers.

    @classmethod
    def of(cls, project: Project, run: Run) -> "Replies":
        known = _FETCHED.setdefault(project, {})
        if run.id < 0:  # A reader may have answered more since.
            return cls(project, run)
        if run.id not in known or known[run.id].run != run:
            known[run.id] = cls(project, run)
        return known[run.id]

    def results(self, project: Project, items: Sequence[Item], sizes: ImageSizes) -> dict[int, Result]:
        """By sample number."""
        marks, grades = (
            by_sample(project.runs.marks(self.run.id)),
            by_sample(project.runs.grades(self.run.id)),
        )
        marker, found = Marker(self.run, sizes, overlap), {}
        for item in items:
            if (reply := self.by_uid.get(uid := item.uid)) is None:
                continue
            # A box depends on its image's file, and a text on the user's synonyms.
            if item.correction or uid in marks or uid in grades or item.kind in _READ_AFRESH:
                result = marker.result(item, reply, marks.get(uid, ()), grades.get(uid, ()))
            else:
                result = self._unmarked[uid] = self._unmarked.get(uid) or marker.result(item, reply)
            found[item.number] = result
        return found


_FETCHED: WeakKeyDictionary[Project, dict[int, Replies]] = WeakKeyDictionary()
