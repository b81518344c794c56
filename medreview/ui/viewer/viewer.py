"""Lays out the open sample's panes, feeds them, and tells the review when its images are on screen."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from medreview.domain.sample import Step
from medreview.imaging.grid import Array
from medreview.review.loop import Images, Review
from medreview.ui.viewer.compare_commands import CompareCommands
from medreview.ui.viewer.image_strip import ImageStrip
from medreview.ui.viewer.pane_grid import PaneGrid
from medreview.ui.viewer.toolbar import Toolbar
from medreview.ui.viewer.tools import Tools
from medreview.ui.viewer.view_commands import ViewCommands
from medreview.ui.widgets.basic import column
from medreview.ui.widgets.services import Services
from medreview.viewing.image_cache import ImageCache, ImageRequest
from medreview.viewing.pane_content import Display
from medreview.viewing.panes import PaneSpec, Viewing
from medreview.viewing.reported_findings import Reported, reported_in


class Viewer(QWidget):
    changed = Signal()
    images_painted = Signal()
    region_selected = Signal()
    region_drawn = Signal(int)
    sentence_chosen = Signal(int, str)  # An image, and a sentence of its report.

    def __init__(self, services: Services, cache: ImageCache) -> None:
        super().__init__()
        self.services, self._cache = services, cache
        self.review: Review | None = None
        self.viewing: Viewing | None = None
        self.display = Display()
        self.reported = Reported()
        self._soon: Sequence[ImageRequest] = ()
        self._announced = False
        self.tools, self.view_commands, self.compare = Tools(self), ViewCommands(self), CompareCommands(self)
        self.toolbar, self.grid, self.strip = Toolbar(self), PaneGrid(self), ImageStrip(self)
        self.setLayout(layout := column(self.toolbar, self.grid, self.strip, spacing=0))
        layout.setStretch(1, 1)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for commands in (self.tools, self.view_commands, self.compare):
            services.actions.bind(commands.handlers())

    @property
    def is_settled(self) -> bool:
        painted = self.viewing is None or self._announced
        return painted and self.grid.volume_pane.is_settled and not self.compare.is_aligning

    def set_review(self, review: Review | None) -> None:
        self.review = review
        self.open_sample()

    def open_sample(self) -> None:
        review = self.review
        self.viewing = (
            Viewing(review.current, review.edited) if review and review.current and review.edited else None
        )
        is_open = review is not None and not review.is_blind
        self.reported = reported_in(self.viewing.original) if self.viewing and is_open else Reported()
        for commands in (self.tools, self.view_commands, self.compare):
            commands.reset()
        self._load()

    def choose_series(self, index: int, series: str) -> None:
        if self.viewing and self.review:
            self.viewing.choose_series(index, series)
            self.compare.reset()
            self.review.images_are(Images.LOADING, self.viewing.number)
            self._load()

    def prefetch(self, requests: Sequence[ImageRequest]) -> None:
        self._soon = requests
        self._cache.want([view.request for view in self.viewing.views] if self.viewing else [], requests)

    def collect_images(self) -> None:
        if self.viewing and self.viewing.collect(self._cache):
            self.rearrange()
            if self.grid.panes:  # The last image to arrive may be one that no pane shows.
                self.grid.pane_painted()

    def show_edits(self) -> None:
        if (viewing := self.viewing) and self.review and (sample := self.review.edited):
            if len(sample.regions) != len(viewing.sample.regions):
                viewing.selected_region = viewing.highlighted_region = None
            viewing.sample = sample
            self.refresh()

    def show_step(self, step: Step) -> None:
        if (viewing := self.viewing) is None:
            return
        self.select_region(None)
        viewing.highlighted_region = viewing.sample.region_index(step.region)
        if viewing.highlighted_region is not None:
            self.display.overlays = True
            viewing.show_region(viewing.highlighted_region)
        elif step.image is not None:
            viewing.reveal(step.image)
        self.rearrange()

    def select_region(self, index: int | None, jump: bool = False) -> None:
        if (viewing := self.viewing) is None:
            return
        self.setFocus()
        viewing.selected_region, viewing.highlighted_region = index, None
        if jump and index is not None:
            self.display.overlays = True
            viewing.show_region(index)
        self.rearrange()
        self.region_selected.emit()

    def show_point(self, index: int, lps: Array) -> None:
        if self.viewing:
            self.viewing.reveal(index)
            self.viewing.show_point(index, lps)
            self.rearrange()

    def activate(self, pane: PaneSpec) -> None:
        if self.viewing and pane != self.viewing.active:
            self.viewing.active = pane
            self.rearrange()

    def cancel(self) -> bool:
        """Backs out of one thing, and says whether there was any."""
        if self.tools.current:
            self.tools.choose(None)
        elif self.viewing and self.viewing.selected_region is not None:
            self.select_region(None)
        else:
            return False
        return True

    def rearrange(self) -> None:
        """After a change to which panes there are, or to what can be done with them."""
        self.grid.arrange()
        for part in (self.tools, self.view_commands, self.compare, self.toolbar, self.strip):
            part.update_controls()
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        """After a change to what the panes show."""
        self.grid.refresh()

    def all_panes_painted(self) -> None:
        if (viewing := self.viewing) and not self._announced and not viewing.is_loading:
            self._announced = True
            self.services.main_thread.post(lambda: self._announce(viewing))  # Never from inside a paint.

    def stop(self) -> None:
        self.compare.stop()
        self.grid.volume_pane.stop()

    def _load(self) -> None:
        self._announced = False
        self.grid.clear()
        self.prefetch(self._soon)
        if self.viewing:
            self.viewing.collect(self._cache)
        self.rearrange()

    def _announce(self, viewing: Viewing) -> None:
        if self.review and viewing is self.viewing and not viewing.is_loading:
            self.review.images_are(Images.BROKEN if viewing.is_broken else Images.SHOWN, viewing.number)
            self.images_painted.emit()
