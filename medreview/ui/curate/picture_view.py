"""One picture, fitted to its room, with the text that was flagged and the areas that are blacked out."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from medreview.domain.pictures import Area
from medreview.imaging.grid import Array
from medreview.ui.widgets import theme

_SHORTEST_DRAG = 4  # In the screen's pixels. Anything less is a click.


class PictureView(QWidget):
    area_chosen = Signal(object)  # One that was drawn, or a flagged one that was clicked.

    def __init__(self, takes_areas: bool = False) -> None:
        super().__init__()
        self._takes_areas = takes_areas
        self._image, self._message = QImage(), ""
        self._flagged: Sequence[Area] = ()
        self._black: Sequence[Area] = ()
        self._drag: tuple[QPointF, QPointF] | None = None
        self.setMinimumSize(160, 160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        if takes_areas:
            self.setCursor(Qt.CursorShape.CrossCursor)

    def show_pixels(self, rgb: Array) -> None:
        height, width, _ = rgb.shape
        self._image = QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        self.update()

    def show_message(self, text: str) -> None:
        """In place of the picture."""
        self._image, self._message, self._drag = QImage(), text, None
        self.update()

    def show_areas(self, flagged: Sequence[Area], black: Sequence[Area]) -> None:
        self._flagged, self._black = flagged, black
        self.update()

    def cancel_drag(self) -> bool:
        """Whether there was one."""
        was_dragging, self._drag = self._drag is not None, None
        self.update()
        return was_dragging

    def place_of(self, area: Area) -> QRectF:
        size = QSizeF(self._image.size()).scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        x, y = (self.width() - size.width()) / 2, (self.height() - size.height()) / 2
        left, top, right, bottom = area
        return QRectF(
            QPointF(x + left * size.width(), y + top * size.height()),
            QPointF(x + right * size.width(), y + bottom * size.height()),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if self._image.isNull():
                painter.setPen(QColor(theme.SECONDARY))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._message
                )
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.place_of((0, 0, 1, 1)), self._image)
            painter.setPen(QPen(QColor(theme.ACCENT), 1, Qt.PenStyle.DashLine))
            for area in self._black:
                painter.fillRect(self.place_of(area), Qt.GlobalColor.black)
                painter.drawRect(self.place_of(area))
            if self._drag:
                painter.drawRect(QRectF(*self._drag).normalized())
            painter.setPen(QPen(QColor(theme.WARNING), 2))
            for area in self._flagged:
                painter.drawRect(self.place_of(area))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._takes_areas and event.button() == Qt.MouseButton.LeftButton and not self._image.isNull():
            self._drag = event.position(), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag and event.button() == Qt.MouseButton.LeftButton:
            area = self._area_between(self._drag[0], event.position())
            self.cancel_drag()
            if area:
                self.area_chosen.emit(area)

    def _area_between(self, start: QPointF, end: QPointF) -> Area | None:
        whole = self.place_of((0, 0, 1, 1))
        drawn = QRectF(start, end).normalized().intersected(whole).translated(-whole.topLeft())
        if min(drawn.width(), drawn.height()) < _SHORTEST_DRAG:
            return next((area for area in self._flagged if self.place_of(area).contains(end)), None)
        width, height = whole.width(), whole.height()
        return drawn.left() / width, drawn.top() / height, drawn.right() / width, drawn.bottom() / height
