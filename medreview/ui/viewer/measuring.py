"""The open sample's measurements: those kept, the chosen one, the one being drawn, and their undo."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from medreview.evidence.calipers import Caliper, Measurement, Shape, read_caliper
from medreview.imaging.image import Image
from medreview.review.loop import Review
from medreview.viewing.image_view import ImageView
from medreview.viewing.placement import Placement, identity_of


class _CaliperChange(NamedTuple):
    removed: Sequence[Caliper]
    added: Sequence[Caliper]
    made_at: object  # The review's edits and form. Ctrl+Z takes back whatever came later first.


class Measuring:
    def __init__(self) -> None:
        self._review: Review | None = None
        self.selected: str | None = None  # A caliper's id.
        self.last_selected: str | None = None  # It stays in use after Esc or a click elsewhere.
        self.unfinished: Caliper | None = None  # It waits for another drag or click.
        self.dragged: Caliper | None = None  # Under the mouse. It shows in place of the one with its id.
        self._undo: list[_CaliperChange] = []
        self._redo: list[_CaliperChange] = []
        self._readings: WeakKeyDictionary[Caliper, Measurement] = WeakKeyDictionary()

    def open_sample(self, review: Review | None) -> None:
        self._review = review
        self.selected = self.last_selected = self.unfinished = self.dragged = None
        self._undo, self._redo = [], []

    def select(self, caliper_id: str | None) -> None:
        self.selected, self.last_selected = caliper_id, caliper_id or self.last_selected

    def kept_on(self, view: ImageView) -> list[Caliper]:
        review = self._review
        if review is None or review.current is None or view.image is None:
            return []
        at_its_path = review.work.measurements.on(review.current, view.ref.path, review.is_blind)
        return [caliper for caliper in at_its_path if caliper.image == identity_of(view)]

    def shown_in(self, placement: Placement) -> list[Caliper]:
        by_id = {
            caliper.id: caliper
            for caliper in (*self.kept_on(placement.view), self.unfinished, self.dragged)
            if caliper
        }
        return list(filter(placement.shows, by_id.values()))

    def reading_of(self, caliper: Caliper, image: Image) -> Measurement:
        """Worked out once, since every paint asks."""
        if caliper not in self._readings:
            self._readings[caliper] = read_caliper(caliper, image)
        return self._readings[caliper]

    def change(self, removed: Sequence[Caliper] = (), added: Sequence[Caliper] = ()) -> None:
        self._undo.append(_CaliperChange(removed, added, self._moment))
        self._redo.clear()
        self._apply(removed, added)

    def undo(self) -> bool:
        """False if the last thing that the reader did was not to a measurement."""
        if self.unfinished:
            is_clicked = self.unfinished.shape in (Shape.ANGLE, Shape.AREA)
            points = self.unfinished.points[: -1 if is_clicked else -2]
            self.unfinished = replace(self.unfinished, points=points) if len(points) else None
            return True
        if not self._undo or self._undo[-1].made_at != self._moment:
            return False
        last = self._undo.pop()
        self._redo.append(last)
        self._apply(last.added, last.removed)
        return True

    def redo(self) -> bool:
        if not self._redo or self._redo[-1].made_at != self._moment:
            return False
        last = self._redo.pop()
        self._undo.append(last)
        self._apply(last.removed, last.added)
        return True

    @property
    def _moment(self) -> object:
        review = self._review
        if review is None or review.current is None:
            return None
        return review.edited, review.form, review.work.standing(review.current.number)

    def _apply(self, removed: Sequence[Caliper], added: Sequence[Caliper]) -> None:
        review = self._review
        if review is None or review.current is None:
            return
        staying = {caliper.id for caliper in added}
        for caliper in removed:
            if caliper.id not in staying:
                review.work.measurements.delete(review.current, caliper)
        for caliper in added:
            review.work.measurements.keep(review.current, caliper, review.is_blind)
        self.select(added[-1].id if added else None)
        self.unfinished = self.dragged = None
