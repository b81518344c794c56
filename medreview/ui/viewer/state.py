"""What the viewer's parts share: the open sample, how it is shown, and the tool in hand."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from medreview.domain.sample import Sample
from medreview.review.loop import Review
from medreview.runtime.jobs import JobRunner
from medreview.store.samples import StoredSample
from medreview.ui.viewer.mask_editor import MaskEditor
from medreview.ui.viewer.measuring import Measuring
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.layouts import CaseKind, Layout
from medreview.viewing.pane_content import Display
from medreview.viewing.panes import Viewing


@dataclass
class StandIn:
    """Images and boxes that show in the place of the open sample's, as a finding's do."""

    stored: StoredSample
    edited: Sample
    take: Callable[[Sample], object]  # Is given it with the boxes that the reader has drawn or moved.


class ViewerState(QObject):
    """A part changes it and emits one of its signals. No part knows of another, or of the viewer."""

    layout_changed = Signal()  # Which panes there are, or what can be done with them.
    content_changed = Signal()  # Only what the panes show, which is quicker to follow.
    region_selected = Signal()
    region_drawn = Signal(int)
    focus_wanted = Signal()
    remarked = Signal(str, bool)  # A word under the images until the next change, and whether it warns.

    def __init__(self, parent: QObject, jobs: JobRunner) -> None:
        super().__init__(parent)
        self.review: Review | None = None
        self.viewing: Viewing | None = None
        self.stand_in: StandIn | None = None
        self.display = Display()
        self.layouts: dict[CaseKind, Layout] = {}  # Those that the reader has chosen.
        self.tool: str | None = None  # The id of its action.
        self.measuring = Measuring()
        self.editor = MaskEditor(self, jobs)
        self.editor.changed.connect(self.layout_changed)
        self.editor.remarked.connect(self.remarked)

    @property
    def edited(self) -> Sample | None:
        if self.stand_in:
            return self.stand_in.edited
        return self.review.edited if self.review else None

    def edit(self, change: Callable[[Sample], Sample]) -> None:
        if self.stand_in:
            self.stand_in.take(change(self.stand_in.edited))
        elif self.review:
            self.review.edit(change)

    def choose_tool(self, tool: str | None) -> None:
        self.tool = tool
        if tool is not None:
            self.display.overlays = True
        self.layout_changed.emit()

    def activate(self, pane: PaneSpec) -> None:
        """Makes it the pane that keys and menus act on."""
        if self.viewing and pane != self.viewing.active:
            self.viewing.active = pane
            self.layout_changed.emit()

    def bring_to_front(self, pane: PaneSpec) -> None:
        if self.viewing:
            self.viewing.bring_to_front(pane)
            self.layout_changed.emit()

    def toggle_enlarged(self, pane: PaneSpec) -> None:
        if self.viewing:
            self.viewing.toggle_enlarged(pane)
            self.layout_changed.emit()

    def select_region(self, index: int | None, jump: bool = False) -> None:
        """Gives that box its handles, and with `jump` goes to its slice."""
        viewing = self.viewing
        if viewing is None:
            return
        self.focus_wanted.emit()
        viewing.selected_region, viewing.highlighted_region = index, None
        self.measuring.select(None)
        if jump and index is not None:
            self.display.overlays = True
            viewing.show_region(index)
        self.layout_changed.emit()
        self.region_selected.emit()

    def select_caliper(self, caliper_id: str | None) -> None:
        """In the place of any box, so that it is clear what Delete would delete."""
        if self.viewing and self.viewing.selected_region is not None:
            self.select_region(None)
        self.measuring.select(caliper_id)
        self.layout_changed.emit()

    def show_edits(self) -> None:
        """Shows the sample as the review now has it."""
        viewing, edited = self.viewing, self.edited
        if viewing and edited:
            if len(edited.regions) != len(viewing.sample.regions):
                viewing.selected_region = viewing.highlighted_region = None
            viewing.sample = edited
            self.content_changed.emit()
