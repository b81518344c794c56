"""One reader's measurements, held in memory and kept in step with the project file."""

from collections import defaultdict
from collections.abc import Callable, Container
from functools import partial

import numpy as np

from medreview.evidence.calipers import Caliper, ImageIdentity, Shape
from medreview.store.measurements import StoredMeasurement
from medreview.store.project import Project
from medreview.store.samples import StoredSample

_Place = tuple[str, str]  # The uid of the one sample that shows them, or "" for all; and their image's path.


class KeptMeasurements:
    """They belong to their image, so every question on it shows them.

    But a hidden repeat starts afresh, and a blinded question shows none that was made with an answer in view.
    """

    def __init__(
        self, project: Project, reader_id: str, repeats: Container[int], on_change: Callable[[], object]
    ) -> None:
        self._project, self._reader_id, self._on_change = project, reader_id, on_change
        self._calipers: dict[_Place, dict[str, Caliper]] = defaultdict(dict)
        self._repeats = repeats
        self._saw_answer: dict[str, bool] = {}  # By id.
        self.unwritten: dict[str, StoredMeasurement | None] = {}  # By id. None was deleted.
        for stored in project.measurements.of(reader_id):
            if stored.shape in list(Shape):  # A newer version may know more.
                self._calipers[stored.only_on, stored.path][stored.id] = _caliper(stored)
                self._saw_answer[stored.id] = stored.saw_answer

    def on(self, sample: StoredSample, path: str, is_blind: bool) -> list[Caliper]:
        calipers = self._calipers.get((self._only_on(sample), path), {}).values()
        return [caliper for caliper in calipers if not (is_blind and self._saw_answer[caliper.id])]

    def keep(self, sample: StoredSample, caliper: Caliper, is_blind: bool) -> None:
        """In the place of the one with its id, if there is one."""
        only_on, image = self._only_on(sample), caliper.image
        self._calipers[only_on, image.path][caliper.id] = caliper
        self._saw_answer[caliper.id] = not is_blind
        self.unwritten[caliper.id] = StoredMeasurement(
            caliper.id,
            self._reader_id,
            only_on,
            *image,
            caliper.shape.value,
            caliper.axis,
            caliper.frame,
            caliper.points.tolist(),
            saw_answer=not is_blind,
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
        return sample.uid if sample.number in self._repeats else ""


def _caliper(stored: StoredMeasurement) -> Caliper:
    image = ImageIdentity(stored.path, stored.series, stored.fingerprint)
    return Caliper(Shape(stored.shape), image, stored.axis, stored.frame, np.array(stored.points), stored.id)
