"""Rows of one height that can be clicked. They are painted, because there may be hundreds."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from medreview.ui.review.key_buttons import draw_plate
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import plain_tip
from medreview.ui.widgets.icons import icon

Row = TypeVar("Row")
STATUS_WIDTH = 86


class PaintedRows(QWidget, Generic[Row]):
    chosen = Signal(int)
    row_height = 36
    inset = 0

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self._hovered: int | None = None
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(0)

    @property
    def line(self) -> int:
        return theme.scaled(self.row_height)

    def show_rows(self, rows: Sequence[Row]) -> None:
        if rows != self.rows:
            self.rows, self._hovered = rows, None
            self.setFixedHeight(len(rows) * self.line)
            self.update()

    def draw(self, painter: QPainter, area: QRect, row: Row) -> None:
        raise NotImplementedError

    def tip(self, row: Row) -> str:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        first, last = event.rect().top() // self.line, event.rect().bottom() // self.line
        with QPainter(self) as painter:
            for index, row in enumerate(self.rows[first : last + 1], first):
                area = QRect(0, index * self.line, self.width(), self.line)
                self.paint_row(painter, area, row, index == self._hovered)

    def paint_row(self, painter: QPainter, area: QRect, row: Row, is_hovered: bool) -> None:
        if is_hovered:
            draw_plate(painter, area, theme.CARD, theme.CARD, 6)
        self.draw(painter, area.adjusted(self.inset, 0, -self.inset, 0), row)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._index_at(event.position().y()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position().y())
        if index is not None and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """After the first click, another row may lie under the pointer."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            index = self._index_at(event.y())
            tip = "" if index is None else self.tip(self.rows[index])
            QToolTip.showText(event.globalPos(), plain_tip(tip), self)
            return True
        if event.type() == QEvent.Type.FontChange:
            self.setFixedHeight(len(self.rows) * self.line)
        return super().event(event)

    def _index_at(self, y: float) -> int | None:
        index = int(y // self.line)
        return index if 0 <= index < len(self.rows) else None

    def _hover(self, index: int | None) -> None:
        if index != self._hovered:
            self._hovered = index
            self.update()


def draw_words(painter: QPainter, area: QRect, text: str, font: QFont, colour: str) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    shortened = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shortened)


def draw_status(painter: QPainter, row: QRect, words: str, sign: str, colour: str) -> None:
    """At the row's right end."""
    side, width = theme.scaled(16), theme.scaled(STATUS_WIDTH)
    area = QRect(row.right() - width, row.top(), width, row.height())
    icon(sign, colour).paint(painter, QRect(area.left(), area.top(), side, area.height()))
    draw_words(painter, area.adjusted(side + 3, 0, 0, 0), words, theme.font(12), colour)
