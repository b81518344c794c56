"""One reader's measurements, held in memory and kept in step with the project file."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from medreview.evidence.calipers import Caliper, ImageIdentity, Shape
from medreview.store.measurements import StoredMeasurement
from medreview.store.project import Project
from medreview.store.samples import StoredSample

_Place = tuple[str, str]  # The uid of the one sample that shows them, or "" for all; and their image's path.


class KeptMeasurements:
    """They belong to their image, so every question on it shows them. A hidden repeat starts afresh."""

    def __init__(self, project: Project, reader_id: str, on_change: Callable[[], object]) -> None:
        self._project, self._reader_id, self._on_change = project, reader_id, on_change
        self._calipers: dict[_Place, dict[str, Caliper]] = defaultdict(dict)
        self._asked_before: dict[int, bool] = {}
        self.unwritten: dict[str, StoredMeasurement | None] = {}  # By id. None was deleted.
        for stored in project.measurements.of(reader_id):
            if stored.shape in list(Shape):  # A newer version may know more.
                self._calipers[stored.only_on, stored.path][stored.id] = _caliper(stored)
        self._measured_paths = {path for _, path in self._calipers}

    def on(self, sample: StoredSample, path: str) -> list[Caliper]:
        if path not in self._measured_paths:
            return []
        return list(self._calipers[self._only_on(sample), path].values())

    def keep(self, sample: StoredSample, caliper: Caliper) -> None:
        """In the place of the one with its id, if there is one."""
        only_on, image = self._only_on(sample), caliper.image
        self._calipers[only_on, image.path][caliper.id] = caliper
        self._measured_paths.add(image.path)
        self.unwritten[caliper.id] = StoredMeasurement(
            caliper.id,
            self._reader_id,
            only_on,
            *image,
            caliper.shape.value,
            caliper.axis,
            caliper.frame,
            caliper.points.tolist(),
        )
        self._on_change()

    def delete(self, sample: StoredSample, caliper: Caliper) -> None:
        self._calipers[self._only_on(sample), caliper.image.path].pop(caliper.id, None)
        self.unwritten[caliper.id] = None
        self._on_change()

    def start_writing(self) -> tuple[Callable[[], None], Callable[[], None]]:
        """What the writer thread is to run, and what to call if that fails."""
        changes, self.unwritten = self.unwritten, {}

        def put_back() -> None:
            self.unwritten = changes | self.unwritten

        return partial(self._write, changes), put_back

    def _write(self, changes: dict[str, StoredMeasurement | None]) -> None:
        if changes:
            self._project.measurements.replace(list(changes), [each for each in changes.values() if each])

    def _only_on(self, sample: StoredSample) -> str:
        if self._project.packet and sample.number not in self._asked_before:
            self._compare_questions_of_case(sample.number)
        return sample.uid if self._asked_before.get(sample.number) else ""

    def _compare_questions_of_case(self, number: int) -> None:
        """A packet does not know its repeats, but each is a question that came earlier in it."""
        samples = self._project.samples
        cases, seen = samples.cases(), set()
        for stored in samples.each(np.flatnonzero(cases == cases[number]).tolist()):
            asked = (stored.sample.question, *(image.path for image in stored.sample.images))
            self._asked_before[stored.number] = asked in seen
            seen.add(asked)


def _caliper(stored: StoredMeasurement) -> Caliper:
    image = ImageIdentity(stored.path, stored.series, stored.fingerprint)
    return Caliper(Shape(stored.shape), image, stored.axis, stored.frame, np.array(stored.points), stored.id)
