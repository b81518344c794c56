"""The list of masks and lesions, as rows of a swatch, a name and figures in columns."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QScrollArea, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import plain_tip

_HEIGHT, _SWATCH_ROOM, _PADDING = 26, 26, 6
_COLUMNS = (100, 82, 68)  # Axes, volume and mean.
_NARROWEST_NAME = 64
_Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class MaskRow:
    name: str
    figures: tuple[str, ...] = ("", "", "")
    colour: int | None = None  # A mask's. A lesion and the headings have no swatch.
    is_shown: bool = True
    is_chosen: bool = False
    is_heading: bool = False
    tip: str = ""


class MaskRows(QListWidget):
    """As tall as its rows, since what holds it scrolls."""

    switched = Signal(int)  # A row's swatch was clicked.
    chosen = Signal(int)  # The rest of it was.

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[MaskRow] = []
        self._pressed: int | None = None
        self.setObjectName("masks")
        self.setItemDelegate(_RowPainter(self))
        self.setUniformItemSizes(True)
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_rows(self, rows: list[MaskRow]) -> None:
        self.setFixedHeight(len(rows) * theme.scaled(_HEIGHT))
        if rows == self.rows:
            return
        if [row.name for row in rows] != [row.name for row in self.rows]:
            self._pressed = None  # A click that began on another row must not end on this one.
        self.rows = rows
        while self.count() > len(rows):
            self.takeItem(len(rows))
        self.addItems([""] * (len(rows) - self.count()))
        for index, row in enumerate(rows):
            self.item(index).setText(" · ".join(filter(None, (row.name, *row.figures))))
            self.item(index).setToolTip(plain_tip(row.tip))
        self.viewport().update()

    def scroll_to(self, index: int) -> None:
        holder = self.parentWidget()
        while holder and not isinstance(holder, QScrollArea):
            holder = holder.parentWidget()
        if not isinstance(holder, QScrollArea):
            return
        content = holder.widget()
        if content:
            middle = self.mapTo(content, QPoint(0, round((index + 0.5) * theme.scaled(_HEIGHT))))
            holder.ensureVisible(0, middle.y(), 0, theme.scaled(_HEIGHT))

    def row_at(self, point: QPoint) -> int | None:
        index = self.indexAt(point).row()
        return index if index >= 0 and not self.rows[index].is_heading else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = self.row_at(event.position().toPoint()) if is_left else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging selects nothing."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index, self._pressed = self._pressed, None
        if index is None or index != self.row_at(event.position().toPoint()):
            return
        if self.rows[index].colour is not None and event.position().x() < theme.scaled(_SWATCH_ROOM):
            self.switched.emit(index)
        else:
            self.chosen.emit(index)


class _RowPainter(QStyledItemDelegate):
    def __init__(self, rows: MaskRows) -> None:
        super().__init__(rows)
        self._list = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(0, theme.scaled(_HEIGHT))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        row, area = self._list.rows[index.row()], option.rect
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_hovered = option.state & QStyle.StateFlag.State_MouseOver and not row.is_heading
        if row.is_chosen or is_hovered:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.BLUE.fill if row.is_chosen else theme.CARD))
            painter.drawRoundedRect(area, 6, 6)
        if row.colour is not None:
            _draw_swatch(painter, area, QColor(row.colour), row.is_shown)
        room = area.adjusted(theme.scaled(_SWATCH_ROOM), 0, -_PADDING, 0)
        _draw_name(painter, _draw_figures(painter, room, row), row)
        painter.restore()


def _draw_swatch(painter: QPainter, area: QRect, colour: QColor, is_filled: bool) -> None:
    side = theme.scaled(9)
    painter.setPen(QPen(colour, 1.2))
    painter.setBrush(colour if is_filled else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(
        QRectF(area.left() + _PADDING + 0.5, area.center().y() - side / 2 + 1, side, side), 2, 2
    )


def _draw_figures(painter: QPainter, room: QRect, row: MaskRow) -> QRect:
    """From the right, each in its column. Returns the room that is left for the name."""
    font = theme.font(12 if row.is_heading else 13, tabular=True)
    painter.setFont(font)
    painter.setPen(QColor(theme.QUIET if row.is_heading or not row.is_shown else theme.SECONDARY))
    # In a narrow panel the columns close up.
    squeeze = min((room.width() - theme.scaled(_NARROWEST_NAME)) / theme.scaled(sum(_COLUMNS)), 1)
    right = name_ends = room.right()
    for text, width in zip(row.figures[::-1], _COLUMNS[::-1], strict=True):
        if text:
            cell = QRect(room.left(), room.top(), right - room.left(), room.height())
            painter.drawText(cell, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
            name_ends = right - QFontMetrics(font).horizontalAdvance(text) - _PADDING
        right -= round(theme.scaled(width) * squeeze)
    return QRect(room.left(), room.top(), name_ends - room.left(), room.height())


def _draw_name(painter: QPainter, room: QRect, row: MaskRow) -> None:
    is_strong = row.is_shown and (row.colour is not None or row.is_chosen)
    font = theme.font(12) if row.is_heading else theme.font(13, 600 if is_strong else 400)
    painter.setFont(font)
    painter.setPen(QColor(theme.TEXT if row.is_shown and not row.is_heading else theme.QUIET))
    name = QFontMetrics(font).elidedText(row.name, Qt.TextElideMode.ElideMiddle, room.width())
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, name)
