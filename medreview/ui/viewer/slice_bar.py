"""The scrollbar beside the large pane. It marks the slices that have a lesion or a box."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QWheelEvent
from PySide6.QtWidgets import QWidget

from medreview.ui.viewer.pane import Pane
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets import theme
from medreview.viewing.pane_content import PaneContent
from medreview.viewing.slice_marks import SliceMark, slice_marks

WIDTH = 20
_END = 10  # Free above and below the track.
_TRACK = 12
_LANES = 3
_SHORTEST_MARK = 3


class _Track(NamedTuple):
    width: int
    height: int
    slices: int
    runs_up: bool

    def y_of(self, slice_coordinate: float) -> float:
        share = slice_coordinate / self.slices
        return _END + (1 - share if self.runs_up else share) * (self.height - 2 * _END)


class SliceBar(QWidget):
    """Up is the way that the wheel and the arrow key call up: towards the head, or a cine's first frame."""

    def __init__(self, state: ViewerState, parent: QWidget) -> None:
        super().__init__(parent)
        self._state = state
        self.pane: Pane | None = None
        self.marks: list[SliceMark] = []
        self._shown: object = None
        self.setAccessibleName("Slices")
        self.setToolTip("Drag to go through the slices. The coloured lines are lesions and boxes.")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()

    @property
    def _content(self) -> PaneContent | None:
        return self.pane.content if self.pane else None

    def refresh(self) -> None:
        viewing, content = self._state.viewing, self._content
        self.marks = []
        if viewing and content and self.pane and self._state.display.overlays:
            self.marks = slice_marks(viewing, self.pane.spec.image, content, self._state.display.boxes)
        shown = content and (content.plane, _row(content), _count(content), self.marks)
        if shown != self._shown:
            self._shown = shown
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            content = self._content
            if content is None:
                painter.fillRect(self.rect(), QColor(theme.PANEL))
                return
            track = self._track(content)
            painter.drawPixmap(0, 0, _picture(track, tuple(self.marks), self.devicePixelRatioF()))
            middle = round(track.y_of(_index(content) + 0.5))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.PANEL), 1))
            painter.setBrush(QColor(theme.TEXT))
            painter.drawRoundedRect(QRectF(1.5, middle - 3.5, track.width - 3, 7), 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._state.focus_wanted.emit()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        viewing, content = self._state.viewing, self._content
        if viewing is None or content is None or not event.buttons() & Qt.MouseButton.LeftButton:
            return
        count = _count(content)
        share = (event.position().y() - _END) / max(self.height() - 2 * _END, 1)
        down = min(max(int(share * count), 0), count - 1) - _row(content)
        if down:
            viewing.scroll(content.frame, content.plane_name, -down if content.image.is_volume else down)
            self._state.content_changed.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.pane:
            self.pane.scroll_by_wheel(event.angleDelta().y())

    def _track(self, content: PaneContent) -> _Track:
        return _Track(self.width(), self.height(), _count(content), _runs_up(content))


@lru_cache(maxsize=4)
def _picture(track: _Track, marks: tuple[SliceMark, ...], ratio: float) -> QPixmap:
    """All but the handle. Marks on the same slices lie side by side, as far as there are lanes."""
    picture = QPixmap(QSize(track.width, track.height) * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(QColor(theme.PANEL))
    left, ends = (track.width - _TRACK) // 2, [0.0] * _LANES
    spans = [(sorted((track.y_of(mark.low), track.y_of(mark.high))), mark.colour) for mark in marks]
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.BUTTON))
        painter.drawRoundedRect(QRectF(left, _END, _TRACK, track.height - 2 * _END), 3, 3)
        for (top, bottom), colour in sorted(spans, key=lambda span: span[0]):
            lane = next((lane for lane, end in enumerate(ends) if end < top), ends.index(min(ends)))
            length = max(bottom - top, _SHORTEST_MARK)
            ends[lane] = max(ends[lane], top + length)
            painter.setBrush(QColor(theme.BOX if colour is None else f"#{colour:06x}"))
            painter.drawRoundedRect(QRectF(left + 0.5 + 4 * lane, top, 3, length), 1.5, 1.5)
    return picture


def _count(content: PaneContent) -> int:
    return content.plane.slices if content.image.is_volume else content.image.frames


def _index(content: PaneContent) -> int:
    return content.slice_index if content.image.is_volume else content.look.frame


def _runs_up(content: PaneContent) -> bool:
    return content.image.is_volume and content.plane.upwards > 0


def _row(content: PaneContent) -> int:
    """The slice on screen, counted from the bar's top."""
    return _count(content) - 1 - _index(content) if _runs_up(content) else _index(content)
