"""Lays out the open sample's panes, feeds them, and tells the review when its images are on screen."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Step
from medreview.imaging.grid import Array
from medreview.review.loop import Images, Review
from medreview.ui.viewer.coming_question import ComingQuestion
from medreview.ui.viewer.compare_commands import CompareCommands
from medreview.ui.viewer.edit_bar import EditBar
from medreview.ui.viewer.gestures import TOOLS
from medreview.ui.viewer.image_strip import ImageStrip
from medreview.ui.viewer.mask_commands import MaskCommands
from medreview.ui.viewer.pane_grid import PaneGrid
from medreview.ui.viewer.state import StandIn, ViewerState
from medreview.ui.viewer.toolbar import Toolbar
from medreview.ui.viewer.tools import Tools
from medreview.ui.viewer.view_commands import ViewCommands
from medreview.ui.widgets.basic import column
from medreview.ui.widgets.services import Services
from medreview.viewing.case_view import CaseView
from medreview.viewing.image_cache import ImageCache, ImageRequest
from medreview.viewing.panes import Viewing
from medreview.viewing.reported_findings import Reported, reported_in

_TOOLBAR_AFTER_MS = 15


class Viewer(QWidget):
    changed = Signal()
    refreshed = Signal()  # Also after each scroll or drag.
    images_painted = Signal()
    resized = Signal()
    sentence_chosen = Signal(int, str)  # An image, and a sentence of its report.
    mask_edited = Signal(object, list)  # After each step: the `MaskSession`, and the changed masks' names.
    edit_wanted = Signal(
        int, str
    )  # An image and its mask, when "Edit mask" is chosen with none being checked.

    def __init__(self, services: Services, cache: ImageCache) -> None:
        super().__init__()
        self.services, self._cache = services, cache
        self.state = state = ViewerState(self, services.jobs)
        self.display, self.region_selected, self.region_drawn = (
            state.display,
            state.region_selected,
            state.region_drawn,
        )
        self.select_region, self.show_edits = state.select_region, state.show_edits
        self.reported = Reported()
        self._soon: Sequence[ImageRequest] = ()
        self._announced = False
        self._toolbar_soon = QTimer(self, singleShot=True, interval=_TOOLBAR_AFTER_MS)
        self._toolbar_soon.timeout.connect(self._update_toolbar)
        actions = services.actions
        self.tools, self.view_commands = Tools(state, actions), ViewCommands(state, services)
        self.compare = CompareCommands(state, actions, services.jobs, self)
        self.toolbar, self.strip = Toolbar(state, actions), ImageStrip(state, actions)
        self.masks, self.edit_bar = MaskCommands(state, services), EditBar(state, actions)
        self.grid = PaneGrid(state, services.main_thread)
        self.coming_question = ComingQuestion(state, self.grid, cache)
        self._layout = layout = column(self.toolbar, self.edit_bar, self.grid, self.strip, spacing=0)
        self.setLayout(layout)
        layout.setStretchFactor(self.grid, 1)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for commands in (self.tools, self.view_commands, self.compare, self.masks):
            actions.bind(commands.handlers())
        actions.bind({"picture": self._save_picture})
        state.layout_changed.connect(self.rearrange)
        state.content_changed.connect(lambda: self.refresh(large_first=True))
        state.focus_wanted.connect(self.setFocus)
        state.remarked.connect(self.strip.show_notice)
        self.grid.all_painted.connect(self._all_panes_painted)
        state.editor.edited.connect(self.mask_edited)
        self.masks.edit_wanted.connect(self.edit_wanted)
        self.edit_bar.size_chosen.connect(self.masks.resize)
        self.edit_bar.undo_wanted.connect(self.masks.undo)
        self.edit_bar.redo_wanted.connect(self.masks.redo)
        self.toolbar.slab_chosen.connect(self.view_commands.set_slab)
        self.toolbar.series_chosen.connect(self.choose_series)
        self.strip.trajectories.sentence_chosen.connect(self.sentence_chosen)

    @property
    def review(self) -> Review | None:
        return self.state.review

    @property
    def viewing(self) -> Viewing | None:
        return self.state.viewing

    @property
    def is_settled(self) -> bool:
        if self.viewing and any(view.lacks_masks for view in self.viewing.views):
            return False
        if self.state.editor.doing or self._toolbar_soon.isActive():
            return False
        painted = self.viewing is None or self._announced
        return painted and self.grid.is_settled and not self.compare.is_aligning

    @property
    def is_editing(self) -> bool:
        return self.state.editor.session is not None

    def set_review(self, review: Review | None) -> None:
        self.state.review, self.state.viewing, self.state.tool = review, None, None
        self.coming_question.expect(None)
        self.open_sample()

    def open_sample(self) -> None:
        self.show_instead(None)

    def show_instead(self, stand_in: StandIn | None) -> None:
        """With None, the open sample. Within a case the view stays put."""
        self.state.stand_in = stand_in
        review, before = self.review, self.viewing
        viewing = self.state.viewing = self._next_viewing()
        self.coming_question.stop()
        self.state.measuring.open_sample(review)
        is_open = review is not None and not review.is_blind and stand_in is None
        self.reported = reported_in(viewing.original) if viewing and is_open else Reported()
        self.strip.trajectories.courses = self.reported.courses
        self.display.overlays = True  # Hidden, they would change what this question seems to show.
        self._toolbar_soon.stop()
        if viewing and before and viewing.case is before.case:
            viewing.follow(before)
            if viewing.comparison is not before.comparison:
                self.view_commands.stop_cine()
                self.compare.suspend()
            elif not self.is_editing:  # On the same images it seldom changes, so the question goes first.
                self._toolbar_soon.start()
        else:
            self.masks.stop()
            self.state.editor.forget()
            self.view_commands.reset()
            self.compare.reset()
            self.grid.clear()
        self._load()

    def add_below_images(self, widget: QWidget) -> None:
        self._layout.insertWidget(self._layout.indexOf(self.strip), widget)

    def show_afresh(self) -> None:
        """The panes are about something else, so no decision counts until they have been painted again."""
        if self.viewing and self.review:
            self._announced = False
            self.review.images_are(Images.LOADING, self.viewing.number)
            self._show_arrivals()

    def choose_series(self, index: int, series: str) -> None:
        if self.viewing and self.review:
            self.viewing.choose_series(index, series)
            self.compare.reset()
            self.grid.clear()
            self.review.images_are(Images.LOADING, self.viewing.number)
            self._load()

    def prefetch(self, requests: Sequence[ImageRequest]) -> None:
        self._soon = requests
        self._cache.want([view.request for view in self.viewing.views] if self.viewing else [], requests)

    def collect_images(self) -> None:
        if self.viewing and self.viewing.collect(self._cache):
            self._show_arrivals()
        self.coming_question.collect_images()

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

    def show_point(self, index: int, lps: Array) -> None:
        if self.viewing:
            self.viewing.reveal(index)
            self.viewing.show_point(index, lps)
            self.rearrange()

    def edit_mask(self, index: int, name: str) -> bool:
        """That image's checked mask, as it is shown. Says whether it can be edited."""
        self.grid.abandon_gestures()
        return self.masks.start(index, name)

    def stop_editing(self) -> None:
        if self.is_editing:
            self.grid.abandon_gestures()
            self.masks.stop()
            self.rearrange()

    def cancel(self) -> bool:
        """Backs out of one thing, and says whether there was any."""
        if any(pane.gesture for pane in self.grid.panes):
            self.grid.abandon_gestures()
            self.refresh()
        elif self.state.editor.cancel():
            self.rearrange()
        elif self.tools.cancel() or self.compare.cancel():
            return True
        elif self.is_editing:
            self.stop_editing()
        elif self.viewing and self.viewing.selected_region is not None:
            self.select_region(None)
        else:
            return False
        return True

    def undo(self) -> bool:
        """Takes back a point, or a change to a measurement or a mask, if the reader did that last."""
        if self.state.editor.stroking:
            return self.cancel()
        if self.is_editing and self.state.tool not in TOOLS:
            return self.compare.take_back_point() or self.masks.undo()
        return self.compare.take_back_point() or self.tools.undo() or self.masks.undo()

    def redo(self) -> bool:
        if self.state.editor.stroking:
            return True
        if self.is_editing and self.state.tool not in TOOLS:
            return self.masks.redo()
        return self.tools.redo() or self.masks.redo()

    def rearrange(self) -> None:
        """After a change to which panes there are, or to what can be done with them."""
        session = self.state.editor.session
        self.masks.follow_views()
        if self.state.editor.session is not session:
            self.grid.abandon_gestures()
        self.grid.arrange()
        if not self._toolbar_soon.isActive():
            self._update_toolbar()
        for part in (self.tools, self.edit_bar, self.strip):
            part.update_controls()
        self._show_notice()
        self.refresh()
        self.changed.emit()

    def refresh(self, large_first: bool = False) -> None:
        """After a change to what the panes show."""
        self.grid.refresh(large_first)
        self.refreshed.emit()

    def stop(self) -> None:
        self.compare.stop()
        self.state.editor.close()
        self.grid.volume_pane.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def _next_viewing(self) -> Viewing | None:
        review, before = self.review, self.viewing
        if not (review and review.current and review.edited):
            return None
        stored, edited = review.current, review.edited
        if stand_in := self.state.stand_in:
            stored, edited = stand_in.stored, stand_in.edited
        key = review.current.case
        guess = self.coming_question.guess_at(edited, key)
        requests = guess.requests if guess else ()
        if before and before.case.may_show(key, review.is_blind):
            before.leave()
            viewing = Viewing(stored, edited, before.case, requests)
        elif guess and before and before.case.key != key and not stand_in:
            viewing = guess  # A new case takes nothing over, so it opens just as it was foreseen.
        else:
            viewing = Viewing(stored, edited, CaseView(key), requests)
        viewing.case.has_shown_answers = not review.is_blind
        return viewing

    def _load(self) -> None:
        self._announced = False
        self.grid.abandon_gestures()
        if self.viewing:
            self.viewing.collect(self._cache)
        # With all at hand, the loaders hear of this question after its paint, when the page looks ahead.
        if self.viewing is None or any(view.is_loading or view.lacks_masks for view in self.viewing.views):
            self.prefetch(self._soon)
        self._show_arrivals()

    def _show_arrivals(self) -> None:
        if self.viewing and not self.viewing.is_loading:
            self.compare.resume(self.viewing)
        self.rearrange()
        if self.viewing and self.viewing.bring_evidence_into_sight():  # It needs the panes' sizes.
            self.rearrange()
        self.grid.await_paint()

    def _update_toolbar(self) -> None:
        for part in (self.view_commands, self.compare, self.masks, self.toolbar):
            part.update_controls()

    def _show_notice(self) -> None:
        doing = self.compare.step or self.masks.status or self.tools.status or self.compare.remaining_error
        warning = self.compare.warning or (self.viewing.notice if self.viewing else "")
        if warning and not doing:
            self.strip.show_notice(warning, is_warning=True)
        else:
            self.strip.show_notice(doing or self.tools.reminder)

    def _save_picture(self) -> None:
        picture = self.grid.grab()
        suggested = str(Path.home() / "images.png")
        name, _ = QFileDialog.getSaveFileName(self, "Save a picture", suggested, "PNG (*.png)")
        if name and not picture.save(name if name.lower().endswith(".png") else f"{name}.png"):
            raise MedReviewError(f"The picture could not be saved as {name}. Is the disk full, or read-only?")

    def _all_panes_painted(self) -> None:
        viewing = self.viewing
        if viewing and not self._announced and not viewing.is_loading:
            self._announced = True
            self.services.main_thread.post(lambda: self._announce(viewing))  # Never from inside a paint.

    def _announce(self, viewing: Viewing) -> None:
        if self.review and viewing is self.viewing and self._announced and not viewing.is_loading:
            self.review.images_are(Images.BROKEN if viewing.is_broken else Images.SHOWN, viewing.number)
            self.images_painted.emit()
