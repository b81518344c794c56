"""Renders the coming question's pictures while the reader thinks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QSize, QTimer

from medreview.domain.sample import Sample
from medreview.store.samples import StoredSample
from medreview.ui.viewer.pane_grid import PaneGrid
from medreview.ui.viewer.state import ViewerState
from medreview.viewing.image_cache import ImageCache
from medreview.viewing.pane_content import content_of
from medreview.viewing.panes import Viewing

_AT_REST_MS = 200  # While the reader scrolls or drags, each guess would be outdated at once.


class ComingQuestion(QObject):
    """It only guesses. Where the question opens otherwise, its panes render as they always do."""

    def __init__(self, state: ViewerState, grid: PaneGrid, cache: ImageCache) -> None:
        super().__init__(grid)
        self._state, self._grid, self._cache = state, grid, cache
        self._stored: StoredSample | None = None
        self._viewing: Viewing | None = None
        self._steps: list[Callable[[], object]] = []
        self._pause = QTimer(self, interval=1)  # One pane at a time, so that no key waits for them all.
        self._pause.timeout.connect(self._take_step)
        self._at_rest = QTimer(self, singleShot=True, interval=_AT_REST_MS)
        self._at_rest.timeout.connect(self._guess)
        state.content_changed.connect(self._guess_later)
        state.layout_changed.connect(self._guess_later)

    def expect(self, stored: StoredSample | None) -> None:
        self.stop()
        self._stored = stored
        if stored is None:
            for pane in self._grid.panes:
                pane.picture.forget_coming()
        self._guess()

    def guess_at(self, sample: Sample, case: str) -> Viewing | None:
        """If it was made of that very sample, which has then been neither corrected nor blinded.

        A hidden repeat is the same sample in another case.
        """
        guess = self._viewing
        is_right = guess and guess.sample is sample and guess.case.key == case and not guess.is_broken
        return guess if is_right else None

    def collect_images(self) -> None:
        if self._viewing and self._viewing.collect(self._cache):
            self._guess()  # Afresh, since where a case opens depends on the masks that have come.

    def stop(self) -> None:
        self._stored, self._viewing, self._steps = None, None, []

    def _guess_later(self) -> None:
        self._viewing, self._steps = None, []
        self._at_rest.start()

    def _guess(self) -> None:
        if self._stored and self._state.viewing:
            self._viewing = self._state.viewing.foresee(self._stored)
            self._viewing.collect(self._cache)
            self._plan(self._viewing)

    def _plan(self, viewing: Viewing) -> None:
        self._steps = []
        if viewing.is_loading or self._state.viewing is None:
            return
        hanging = self._grid.hanging_of(viewing)
        viewing.hang_at(hanging.rects, hanging.small)
        if viewing.bring_evidence_into_sight():
            hanging = self._grid.hanging_of(viewing)
        display = replace(self._state.display, overlays=True)
        if viewing.case.key != self._state.viewing.case.key:
            display.slab_mm = 0
        flat = [(spec, spec.plane) for spec in hanging.rects if spec.plane]
        for pane, (spec, plane) in zip(self._grid.panes, flat, strict=False):
            content, rect = content_of(viewing, spec.image, plane, display), hanging.rects[spec]
            if content:
                size, ratio = QSize(rect.width, rect.height), pane.devicePixelRatioF()
                self._steps.append(partial(pane.picture.prepare, content, size, ratio, spec in hanging.small))
        self._pause.start()

    def _take_step(self) -> None:
        if self._steps:
            self._steps.pop(0)()
        else:
            self._pause.stop()
