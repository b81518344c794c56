"""Places the panes, in whichever rows and columns show the images largest."""

from math import ceil

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from medreview.ui.viewer.pane import Pane
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.volume_pane import VolumePane
from medreview.ui.widgets import theme
from medreview.ui.widgets.main_thread import MainThread
from medreview.viewing.panes import PaneSpec

_GAP = 2
Cell = tuple[int, int]  # Row, column.


def cells_for(groups: list[int], width: int, height: int) -> list[Cell]:
    """`groups` counts each visit's panes. Visits with several views get a column each, oldest first."""
    if len(groups) > 1 and max(groups) > 1:
        return [(row, column) for column, count in enumerate(groups) for row in range(count)]
    count = sum(groups)

    def side(columns: int) -> float:
        # Visits are easier to compare in one row, which is worth some size.
        bonus = 1.0
        if columns == len(groups) > 1:
            bonus = 1.35
        elif columns == count:
            bonus = 1.15
        return bonus * min(width / columns, height / ceil(count / columns))

    columns = max(range(count, 0, -1), key=side, default=1)
    return [divmod(index, columns) for index in range(count)]


class PaneGrid(QWidget):
    all_painted = Signal()

    def __init__(self, state: ViewerState, main_thread: MainThread) -> None:
        super().__init__()
        self._state = state
        self._pool: list[Pane] = []
        self.panes: list[Pane] = []
        self.volume_pane = VolumePane(state, main_thread, self)
        self._groups: list[list[PaneSpec]] = []
        self.setMinimumSize(320, 240)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def clear(self) -> None:
        """Nothing of the sample before may stay up, not even for one frame."""
        for pane in self.panes:
            pane.clear()
        self.volume_pane.clear()
        self.update()

    def await_paint(self) -> None:
        """What the panes have painted so far does not count for a verdict."""
        for pane in self.panes:
            pane.is_painted = False
        self.update()

    def abandon_gestures(self) -> None:
        for pane in self.panes:
            pane.abandon_gesture()

    def arrange(self) -> None:
        viewing = self._state.viewing
        before, self._groups = self._groups, viewing.panes() if viewing else []
        if self._groups != before:
            self.abandon_gestures()
        specs = [spec for group in self._groups for spec in group]
        flat = [spec for spec in specs if spec.plane is not None]
        if viewing and specs and viewing.active not in specs:
            viewing.active = next((spec for spec in specs if spec.image == viewing.active.image), specs[0])
        while len(self._pool) < len(flat):
            pane = Pane(self._state, self)
            pane.painted.connect(self.pane_painted)
            self._pool.append(pane)
        for pane in self.panes[len(flat) :]:
            pane.clear()
            pane.hide()
        self.panes = self._pool[: len(flat)]
        for pane, spec in zip(self.panes, flat, strict=True):
            pane.spec, pane.is_first, pane.is_only = spec, spec is flat[0], len(flat) == 1
        self.volume_pane.spec = next((spec for spec in specs if spec.plane is None), None)
        self._place()
        self.volume_pane.setVisible(self.volume_pane.spec is not None)
        for pane in self.panes:
            pane.show()

    def refresh(self) -> None:
        for pane in self.panes:
            pane.refresh()
        self.volume_pane.refresh()

    def pane_painted(self) -> None:
        if all(pane.is_painted for pane in self.panes):
            self.all_painted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor("#15181d" if self._groups else "black"))
            if not self._groups and self._state.review:
                painter.setPen(QColor(theme.QUIET))
                text = "No sample matches. Change the filter, or import questions."
                if self._state.viewing:
                    text = "This sample has no image."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
        if not self.panes:
            self.pane_painted()

    def _place(self) -> None:
        widgets: list[QWidget] = list(self.panes)
        if self.volume_pane.spec:
            widgets.append(self.volume_pane)
        cells = cells_for([len(group) for group in self._groups], self.width(), self.height())
        if len(widgets) == 4 and self.volume_pane.spec:
            cells = [divmod(index, 2) for index in range(4)]
        rows, columns = (max((cell[axis] for cell in cells), default=0) + 1 for axis in (0, 1))
        width, height = (self.width() + _GAP) // columns, (self.height() + _GAP) // rows
        for widget, (row, column) in zip(widgets, cells, strict=True):
            widget.setGeometry(QRect(column * width, row * height, width - _GAP, height - _GAP))
        if viewing := self._state.viewing:
            viewing.pane_sizes = {
                pane.spec: (max(pane.width(), 1), max(pane.height(), 1)) for pane in self.panes
            }
