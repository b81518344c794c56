"""Puts the panes and the slice scrollbar where the layout says."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from medreview.ui.viewer import slice_bar
from medreview.ui.viewer.contact_sheet import ContactSheet
from medreview.ui.viewer.pane import Pane
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.volume_pane import VolumePane
from medreview.ui.widgets import theme
from medreview.ui.widgets.main_thread import MainThread
from medreview.viewing.hanging import Hanging, hang, kind_of, layout_of
from medreview.viewing.layouts import CaseKind
from medreview.viewing.panes import Viewing

_SHEET_SHARE, _WIDEST_SHEET = 0.26, 300
_SOON_MS = 8


class PaneGrid(QWidget):
    all_painted = Signal()

    def __init__(self, state: ViewerState, main_thread: MainThread) -> None:
        super().__init__()
        self._state = state
        self._pool: list[Pane] = []
        self.panes: list[Pane] = []
        self.volume_pane = VolumePane(state, main_thread, self)
        self.slice_bar = slice_bar.SliceBar(state, self)
        self.contact_sheet = ContactSheet(state)
        self.contact_sheet.setParent(self)
        self.contact_sheet.hide()
        self._hanging = Hanging()
        self._soon = QTimer(self, singleShot=True, interval=_SOON_MS)
        self._soon.timeout.connect(self._refresh_the_rest)
        self.setMinimumSize(240, 80)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def is_settled(self) -> bool:
        return not self._soon.isActive() and self.volume_pane.is_settled

    def clear(self) -> None:
        """Nothing of the case before may stay up, not even for one frame."""
        for pane in self.panes:
            pane.clear()
        self.volume_pane.clear()
        self.update()

    def await_paint(self) -> None:
        """What the panes have painted so far does not count for a verdict."""
        for pane in self.panes:
            pane.is_painted = False
        if not self.panes:
            self.update()

    def abandon_gestures(self) -> None:
        for pane in self.panes:
            pane.abandon_gesture()

    def arrange(self) -> None:
        viewing, before = self._state.viewing, self._hanging
        self._hanging, sheet_width = Hanging(), self._sheet_width(viewing)
        if viewing:
            self._hanging = self.hanging_of(viewing)
            viewing.hang_at(self._hanging.rects, self._hanging.small)
        if self._hanging != before:
            self.abandon_gestures()
            self.update()
        self._place_panes()
        self._place_bar()
        self.contact_sheet.setGeometry(self.width() - sheet_width, 0, sheet_width, self.height())
        self.contact_sheet.setVisible(sheet_width > 0)
        shown = {pane.spec.image for pane in self.panes}
        self.contact_sheet.show_images(viewing.views if viewing and sheet_width else [], shown)

    def hanging_of(self, viewing: Viewing) -> Hanging:
        layout, width = layout_of(viewing, self._state.layouts), self.width() - self._sheet_width(viewing)
        return hang(viewing, layout, width, self.height(), slice_bar.WIDTH)

    def refresh(self, large_first: bool = False) -> None:
        """While the reader scrolls or drags, the pane that they look at need not wait for the rest."""
        active = self._state.viewing.active if self._state.viewing else None
        for pane in self.panes:
            if large_first and pane.is_small and pane.spec != active:
                pane.mark_outdated()
            else:
                pane.refresh()
        if not large_first:
            self._refresh_the_rest()
        elif not self._soon.isActive():
            self._soon.start()

    def pane_painted(self) -> None:
        if all(pane.is_painted for pane in self.panes):
            self.all_painted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        has_panes = bool(self._hanging.rects)
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(theme.DIVIDER if has_panes else "black"))
            if not has_panes and self._state.review:
                painter.setPen(QColor(theme.QUIET))
                text = "No sample matches. Change the filter, or import questions."
                if self._state.viewing:
                    text = "This sample has no image."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
        if not self.panes:
            self.pane_painted()

    def _refresh_the_rest(self) -> None:
        self._soon.stop()
        for pane in self.panes:
            pane.catch_up()
        self.volume_pane.refresh()
        self.slice_bar.refresh()

    def _sheet_width(self, viewing: Viewing | None) -> int:
        if viewing is None or viewing.enlarged or kind_of(viewing) is not CaseKind.MANY:
            return 0
        if layout_of(viewing, self._state.layouts).shows_rest:
            return 0
        return min(round(self.width() * _SHEET_SHARE), _WIDEST_SHEET)

    def _place_panes(self) -> None:
        rects, small = self._hanging.rects, self._hanging.small
        flat = [spec for spec in rects if spec.plane is not None]
        while len(self._pool) < len(flat):
            pane = Pane(self._state, self)
            pane.painted.connect(self.pane_painted)
            self._pool.append(pane)
        for pane in self.panes[len(flat) :]:
            pane.clear()
            pane.picture.forget_coming()
            pane.hide()
        self.panes = self._pool[: len(flat)]
        large = [spec for spec in flat if spec not in small]
        for pane, spec in zip(self.panes, flat, strict=True):
            pane.spec, pane.is_small = spec, spec in small
            pane.is_first, pane.is_only = [spec] == large[:1], [spec] == large
            pane.setGeometry(*rects[spec])
            pane.show()
        self.volume_pane.spec = next((spec for spec in rects if spec.plane is None), None)
        if self.volume_pane.spec:
            self.volume_pane.setGeometry(*rects[self.volume_pane.spec])
        self.volume_pane.setVisible(self.volume_pane.spec is not None)

    def _place_bar(self) -> None:
        """It serves the active pane, if that is a large one with slices."""
        viewing, bar = self._state.viewing, self.slice_bar
        bar.pane = None
        if viewing and self._hanging.bar:
            serving = [
                pane for pane in self.panes if not pane.is_small and viewing.views[pane.spec.image].scrolls
            ]
            bar.pane = next((pane for pane in serving if pane.spec == viewing.active), serving[0])
            bar.setGeometry(*self._hanging.bar)
        bar.setVisible(bar.pane is not None)
