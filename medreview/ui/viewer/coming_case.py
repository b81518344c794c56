"""Renders the coming case's first pictures while the reader thinks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QSize, QTimer

from medreview.store.samples import StoredSample
from medreview.ui.viewer.pane_grid import PaneGrid
from medreview.ui.viewer.state import ViewerState
from medreview.viewing.case_view import CaseView
from medreview.viewing.image_cache import ImageCache
from medreview.viewing.pane_content import content_of
from medreview.viewing.panes import Viewing


class ComingCase(QObject):
    """It only guesses. Where the case opens otherwise, its panes render as they always do."""

    def __init__(self, state: ViewerState, grid: PaneGrid, cache: ImageCache) -> None:
        super().__init__(grid)
        self._state, self._grid, self._cache = state, grid, cache
        self._viewing: Viewing | None = None
        self._steps: list[Callable[[], object]] = []
        self._pause = QTimer(self, interval=1)  # One pane at a time, so that no key waits for them all.
        self._pause.timeout.connect(self._take_step)

    def expect(self, stored: StoredSample | None) -> None:
        self.stop()
        if stored is None:
            for pane in self._grid.panes:
                pane.picture.forget_coming()
        else:
            self._viewing = Viewing(stored, stored.sample, CaseView(stored.case))
            self.collect_images()

    def collect_images(self) -> None:
        viewing = self._viewing
        if viewing is None or not viewing.collect(self._cache) or viewing.is_loading:
            return
        hanging, ratio = self._grid.hanging_of(viewing), self._grid.devicePixelRatioF()
        display = replace(self._state.display, overlays=True, slab_mm=0)  # As each case opens.
        flat = [(spec, spec.plane) for spec in hanging.rects if spec.plane]
        self._steps = []
        for pane, (spec, plane) in zip(self._grid.panes, flat, strict=False):
            content, rect = content_of(viewing, spec.image, plane, display), hanging.rects[spec]
            if content:
                size, is_small = QSize(rect.width, rect.height), spec in hanging.small
                self._steps.append(partial(pane.picture.prepare, content, size, ratio, is_small))
        self._pause.start()

    def stop(self) -> None:
        self._viewing, self._steps = None, []

    def _take_step(self) -> None:
        if self._steps:
            self._steps.pop(0)()
        else:
            self._pause.stop()
