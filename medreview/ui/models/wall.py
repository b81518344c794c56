"""The samples behind a figure, as a wall of thumbnails with their questions and replies."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from medreview.domain.wording import counted
from medreview.scoring.inspection import ReplyInspection
from medreview.ui.models.wall_tile import Tile, paint_tile, tile_height, tile_of
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import ElidedLabel, column, divider, label, plain_tip, push_button, row
from medreview.viewing.thumbnails import Thumbnails

_Index = QModelIndex | QPersistentModelIndex
_LEAST_WIDTH = 250
_HOW_TO_OPEN = "Click one to open it in the viewer."
_PURPOSE = f"{_HOW_TO_OPEN} Once its replies have been in view here, your verdict on a sample is no vote."


class _Tiles(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.inspection: ReplyInspection | None = None
        self.numbers: Sequence[int] = ()
        self.run: str | None = None
        self.seen: set[int] = set()  # Their replies may show, since the project says that they were seen.
        self._made: dict[int, Tile] = {}

    def fill(self, inspection: ReplyInspection | None, numbers: Sequence[int]) -> None:
        self.beginResetModel()
        self.inspection, self.numbers, self._made = inspection, numbers, {}
        self.endResetModel()

    def tile(self, place: int) -> Tile:
        assert self.inspection
        if place not in self._made:
            self._made[place] = tile_of(self.inspection, self.numbers[place], self.run)
        return self._made[place]

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.numbers)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self.tile(index.row()).question
        if role == Qt.ItemDataRole.ToolTipRole and self.numbers[index.row()] in self.seen:
            return plain_tip(self.tile(index.row()).in_full)
        return None


class _TilePainter(QStyledItemDelegate):
    def __init__(self, tiles: _Tiles, thumbnails: Thumbnails) -> None:
        super().__init__(tiles)
        self._tiles, self._thumbnails = tiles, thumbnails
        self.size = QSize()

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return self.size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        is_current = bool(option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus))
        with_replies = self._tiles.numbers[index.row()] in self._tiles.seen
        area = option.rect.adjusted(6, 6, -6, -6)
        paint_tile(painter, area, self._tiles.tile(index.row()), self._thumbnails, is_current, with_replies)


class Wall(QWidget):
    closed = Signal()
    sample_chosen = Signal(int)
    replies_seen = Signal()

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._thumbnails, self.tiles, self.title = thumbnails, _Tiles(self), ""
        self._painter = _TilePainter(self.tiles, thumbnails)
        self.list = QListView(uniformItemSizes=True, isWrapping=True)
        self.list.setMouseTracking(True)
        self.list.setAccessibleName("Samples")
        self.list.setModel(self.tiles)
        self.list.setItemDelegate(self._painter)
        self.list.setFlow(QListView.Flow.LeftToRight)
        self.list.setFrameShape(QListView.Shape.NoFrame)
        self.list.setStyleSheet("QListView { border: 0; background: transparent }")
        self.list.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.clicked.connect(self._choose)
        # What is only scrolled past is neither drawn nor counted as seen.
        self._at_rest = QTimer(self, singleShot=True, interval=60)
        self._at_rest.timeout.connect(self._look)
        self.list.verticalScrollBar().valueChanged.connect(lambda: self._at_rest.start())
        self.back = push_button("Back to the figures (Esc)", self.closed.emit)
        self.heading, self.count = ElidedLabel("title"), label(role="quiet")
        top = row(self.back, self.heading, self.count, grow=self.heading, margin=12, spacing=16)
        self._purpose = label(role="quiet", wrap=True)
        tiles, foot = column(self.list, margin=6), row(self._purpose, margin=8)
        self.setLayout(column(top, divider(), tiles, divider(), foot, grow=tiles, spacing=0))

    def show_samples(
        self, inspection: ReplyInspection, title: str, numbers: Sequence[int], run: str | None
    ) -> None:
        self.title, self.tiles.run, self.tiles.seen = title, run, set()
        self.heading.setText(title)
        self._purpose.setText(_HOW_TO_OPEN if inspection.is_alone_in_the_demo else _PURPOSE)
        self._fill(inspection, numbers)
        self.list.setCurrentIndex(self.tiles.index(0))
        self.list.scrollToTop()

    def renew(self) -> None:
        """After marks or a new scoring, which may have left some of its samples out."""
        if inspection := self.tiles.inspection:
            place, current = self.list.verticalScrollBar().value(), self.list.currentIndex().row()
            self._fill(inspection, [each for each in self.tiles.numbers if each in inspection.analysis.items])
            self.list.setCurrentIndex(self.tiles.index(current))
            self.list.verticalScrollBar().setValue(place)

    def clear(self) -> None:
        self.tiles.fill(None, ())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Escape or (is_enter and self.back.hasFocus()):
            self.closed.emit()
        elif is_enter:
            self._choose(self.list.currentIndex())
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()
        self.list.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self._at_rest.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _fill(self, inspection: ReplyInspection, numbers: Sequence[int]) -> None:
        self.tiles.fill(inspection, numbers)
        self.count.setText(counted(len(numbers), "sample"))
        self._lay_out()

    def _lay_out(self) -> None:
        room = self.width() - 14 - self.list.verticalScrollBar().sizeHint().width() - 4
        across = max(room // theme.scaled(_LEAST_WIDTH), 1)
        runs = len(self.tiles.inspection.analysis.runs) if self.tiles.inspection else 1
        self._painter.size = QSize(room // across, tile_height(runs) + 12)
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setSingleStep(40)
        self._at_rest.start()

    def _in_view(self) -> range:
        size, top = self._painter.size, self.list.verticalScrollBar().value()
        across = max(self.list.viewport().width() // size.width(), 1)
        first, last = top // size.height(), (top + self.list.viewport().height()) // size.height()
        return range(first * across, min((last + 1) * across, len(self.tiles.numbers)))

    def _look(self) -> None:
        if self.tiles.inspection is None or not self.isVisible():
            return
        places = self._in_view()
        self._thumbnails.want([each for place in places if (each := self.tiles.tile(place).picture)])
        if new := {self.tiles.numbers[place] for place in places} - self.tiles.seen:
            self.replies_seen.emit()
            self.tiles.inspection.note_seen(new, partial(self._reveal, self.tiles.seen, new))

    def _reveal(self, seen: set[int], new: set[int]) -> None:
        seen |= new
        self.list.viewport().update()

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.sample_chosen.emit(self.tiles.numbers[index.row()])
