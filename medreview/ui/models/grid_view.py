"""A table, bars with intervals, or a heat map. Its headings stay in view while the cells scroll."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QLineF, QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from medreview.scoring.figures import Cell, Grid
from medreview.ui import theme
from medreview.ui.widgets import plain_tip

OpenSamples = Callable[[str, Sequence[int], str | None], object]  # Gets a title, sample numbers and a run.
_Index = QModelIndex | QPersistentModelIndex
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_MOST_ROWS, _WIDEST = 19, 330
_ROOM = {"table": (14, 60), "heat": (12, 60), "bars": (84, 420)}  # Beside a cell's text: least and most.
_BAR = "#35679f"


class _Cells(QAbstractTableModel):
    def __init__(self, grid: Grid, parent: QTableView) -> None:
        super().__init__(parent)
        self.grid = grid

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.grid.rows)

    def columnCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.grid.columns)

    def cell(self, index: _Index) -> Cell:
        return self.grid.cells[index.row()][index.column()] if index.isValid() else Cell("")

    def name(self, index: _Index) -> str:
        return " · ".join(filter(None, (self.grid.rows[index.row()], self.grid.columns[index.column()])))

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.ToolTipRole:
            cell = self.cell(index)
            lines = [self.name(index), cell.text]
            if cell.low is not None and cell.high is not None:
                lines.append(f"95% interval: {cell.low:.3g} to {cell.high:.3g}")
            if count := len(cell.samples):
                lines.append(f"Click to open {count:,} sample{'s' * (count > 1)}")
            return plain_tip("\n".join(lines))
        return self.cell(index).text if role == _Role.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        across = orientation == Qt.Orientation.Horizontal
        name = (self.grid.columns if across else self.grid.rows)[section]
        return plain_tip(name) if role == _Role.ToolTipRole else _breakable(name) if across else name


class _CellPainter(QStyledItemDelegate):
    def __init__(self, cells: _Cells, text_widths: Sequence[int]) -> None:
        super().__init__(cells)
        self._cells, self._text_widths = cells, text_widths
        values = (value for row in cells.grid.cells for cell in row for value in (cell.value, cell.low))
        self._lowest = min([0.0, *filter(None, values)])  # A difference may be below zero.

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        cell, style = self._cells.cell(index), self._cells.grid.style
        area = QRectF(option.rect).adjusted(1, 1, -1, -1)
        painter.save()
        if style == "heat" and cell.value is not None:
            shade = QColor(theme.ACCENT)
            shade.setAlphaF(0.05 + 0.62 * self._share(cell.value))
            painter.fillRect(area, shade)
        elif style != "heat" and index.row() % 2 == 0:
            painter.fillRect(option.rect, QColor("#1e232a"))
        if cell.samples and option.state & (
            QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus
        ):
            painter.setPen(QColor(theme.ACCENT))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        words = area.adjusted(4, 0, -4, 0)
        if style == "bars" and cell.value is not None:
            self._draw_bar(painter, cell, words.adjusted(self._text_widths[index.column()] + 8, 4, -4, -4))
        painter.setPen(QColor(theme.TEXT if cell.samples or cell.value is not None else theme.QUIET))
        text = option.fontMetrics.elidedText(cell.text, Qt.TextElideMode.ElideRight, int(words.width()) + 2)
        painter.drawText(words, _Align.AlignCenter if style == "heat" else _Align.AlignVCenter, text)
        painter.restore()

    def _share(self, value: float) -> float:
        return min(max((value - self._lowest) / (self._cells.grid.maximum - self._lowest or 1), 0), 1)

    def _draw_bar(self, painter: QPainter, cell: Cell, track: QRectF) -> None:
        def x(value: float) -> float:
            return track.left() + track.width() * self._share(value)

        painter.fillRect(track, QColor("#272d36"))
        left, right = sorted((x(0), x(cell.value or 0)))
        painter.fillRect(QRectF(left, track.top(), right - left, track.height()), QColor(_BAR))
        if cell.low is not None and cell.high is not None:
            low, high, middle = x(cell.low), x(cell.high), track.center().y()
            painter.setPen(QPen(QColor("#c4cad2"), 1))
            painter.drawLine(QLineF(low, middle, high, middle))
            painter.drawLines([QLineF(end, middle - 3, end, middle + 3) for end in (low, high)])


class GridView(QTableView):
    def __init__(self, grid: Grid, open_samples: OpenSamples) -> None:
        super().__init__(
            showGrid=False, tabKeyNavigation=False, mouseTracking=True, cornerButtonEnabled=False
        )
        self.figure, self._open, self._cells = grid, open_samples, _Cells(grid, self)
        self.setProperty("role", "figure")
        self.setAccessibleName(grid.title)
        self.setModel(self._cells)
        self._text_widths = [
            self._widest([row[at].text for row in grid.cells]) for at in range(len(grid.columns))
        ]
        self.setItemDelegate(_CellPainter(self._cells, self._text_widths))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
        across = _Align.AlignHCenter if grid.style == "heat" else _Align.AlignLeft
        self.horizontalHeader().setDefaultAlignment(
            across | _Align.AlignBottom | _Align(Qt.TextFlag.TextWordWrap.value)
        )
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.verticalHeader().setFixedWidth(self._widest(grid.rows) + 24)
        self.clicked.connect(self._open_cell)
        self.activated.connect(lambda index: self.hasFocus() and self._open_cell(index))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        grid, metrics = self.figure, self.fontMetrics()
        room = self.width() - self.verticalHeader().width() - 18
        least, most = _ROOM[grid.style]
        words = [self._widest(_breakable(name).replace("\u200b", " ").split()) + 14 for name in grid.columns]
        widths = [max(text + least, word) for text, word in zip(self._text_widths, words, strict=True)]
        if grid.style != "table":  # Bars are compared by their length.
            widths = [max(widths, default=0)] * len(widths)
        spare = min(max(room - sum(widths), 0) // max(len(widths), 1), most)
        heading = 0
        for at, (width, name) in enumerate(zip(widths, grid.columns, strict=True)):
            self.setColumnWidth(at, width + spare)
            space = QRect(0, 0, width + spare - 12, 1000)
            heading = max(
                heading, metrics.boundingRect(space, Qt.TextFlag.TextWordWrap, _breakable(name)).height()
            )
        self.horizontalHeader().setFixedHeight(heading := min(heading, 5 * metrics.height()) + 6)
        bar = self.horizontalScrollBar().sizeHint().height() * (sum(widths) > room)
        rows = min(len(grid.rows), _MOST_ROWS + 0.5)  # Half a row shows that there are more.
        self.setFixedHeight(int(heading + rows * self.verticalHeader().defaultSectionSize() + bar + 2))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        opens = self._cells.cell(self.indexAt(event.position().toPoint())).samples
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)

    def _widest(self, texts: Sequence[str]) -> int:
        longest = sorted(texts, key=len)[-4:]
        return min(max(map(self.fontMetrics().horizontalAdvance, longest), default=0), _WIDEST)

    def _open_cell(self, index: QModelIndex) -> None:
        if (cell := self._cells.cell(index)).samples:
            self._open(f"{self.figure.title}: {self._cells.name(index)}", cell.samples, cell.run)


def _breakable(name: str) -> str:
    """Runs are often named after files, with no space at which to wrap."""
    return re.sub(r"[_/-]", "\\g<0>\u200b", name)
