"""A table, bars with intervals, or a heat map. Its headings stay in view while the cells scroll."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QModelIndex, QRect, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from medreview.scoring.figure import CellGrid
from medreview.ui.models.grid_cells import CellPainter, Cells, ColumnHeadings, breakable, briefly
from medreview.ui.widgets.basic import label

OpenSamples = Callable[[str, Sequence[int], str | None], object]  # Gets a title, sample numbers and a run.
_Align = Qt.AlignmentFlag
_WIDEST, _TALLEST_HEADING, _MOST_LINES = 300, 130, 18  # It fits a laptop's screen, headings and all.
# Pixels beside a cell's text: the least, and the most that is added where there is room.
_ROOM = {"table": (20, 60), "heat": (12, 60), "bars": (84, 420)}


class GridView(QTableView):
    def __init__(self, grid: CellGrid, open_samples: OpenSamples) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.figure, self._open, self._cells = grid, open_samples, Cells(grid, self)
        self.setProperty("role", "figure")
        self.setAccessibleName(grid.title)
        self._headings = ColumnHeadings(Qt.Orientation.Horizontal, self)
        self.setHorizontalHeader(self._headings)
        self.setModel(self._cells)
        self._text_widths = [
            self._widest(text for row in grid.cells for text in (row[at].text, row[at].interval))
            for at in range(len(grid.columns))
        ]
        self.setItemDelegate(CellPainter(self._cells, self._text_widths))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        for header in (self._headings, self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
            header.setMinimumSectionSize(10)
        across = _Align.AlignHCenter if grid.style == "heat" else _Align.AlignLeft
        self._headings.setDefaultAlignment(
            across | _Align.AlignBottom | _Align(Qt.TextFlag.TextWordWrap.value)
        )
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        has_intervals = grid.style == "table" and any(cell.interval for row in grid.cells for cell in row)
        self.verticalHeader().setDefaultSectionSize(
            self.fontMetrics().height() * (2 if has_intervals else 1) + 12
        )
        corner = f"{grid.row_heading}, in %" if grid.style == "heat" else grid.row_heading
        self.verticalHeader().setFixedWidth(self._widest([corner, *grid.rows]) + 20)
        self._corner = label(role="quiet")
        self._corner.setParent(self)
        self._corner.setAlignment(_Align.AlignBottom)
        self.clicked.connect(self._open_cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open_cell(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        grid = self.figure
        line, left = self.verticalHeader().defaultSectionSize(), self.verticalHeader().width()
        room = self.width() - left - 18
        widths = self._column_widths(room)
        spare = min(max(room - sum(widths), 0) // max(len(widths), 1), _ROOM[grid.style][1])
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width + spare)
        heading = min(max(map(self._heading_height, range(len(widths))), default=0), _TALLEST_HEADING) + 6
        self._headings.setFixedHeight(heading)
        self._corner.setText(f"{grid.row_heading}, in %" if self._cells.in_percent else grid.row_heading)
        self._corner.setGeometry(4, 0, left - 6, heading - 2)
        tallest = _MOST_LINES * (self.fontMetrics().height() + 12)
        rows = min(
            len(grid.rows), tallest // line - heading // line + 0.5
        )  # Half a row shows there are more.
        height = int(heading + rows * line + 2)
        if sum(widths) > room:
            height += self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(height)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        opens = self._cells.cell(self.indexAt(event.position().toPoint())).samples
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)

    def _column_widths(self, room: int) -> list[int]:
        """A heat map is read as a whole, so it drops its counts and turns its headings before it scrolls."""
        grid, cells = self.figure, self._cells
        words = [self._widest(breakable(name).replace("\u200b", " ").split()) + 14 for name in grid.columns]
        widths = [
            max(text + _ROOM[grid.style][0], word)
            for text, word in zip(self._text_widths, words, strict=True)
        ]
        if grid.style == "table" or not widths:
            return widths
        cells.is_brief = grid.style == "heat" and max(widths) * len(widths) > room
        self._headings.is_turned = cells.is_brief and max(words) * len(words) > room
        if cells.is_brief:
            text = self._widest(briefly(cell, cells.in_percent) for row in grid.cells for cell in row) + 2
            widths = [text if self._headings.is_turned else max(text, *words)] * len(widths)
        return [max(widths)] * len(widths)

    def _heading_height(self, column: int) -> int:
        name = self.figure.columns[column]
        if self._headings.is_turned:
            return self._widest([name])
        space = QRect(0, 0, self.columnWidth(column) - 12, 1000)
        return self.fontMetrics().boundingRect(space, Qt.TextFlag.TextWordWrap, breakable(name)).height()

    def _widest(self, texts: Iterable[str]) -> int:
        longest = sorted(set(texts), key=len)[-6:]
        return min(max(map(self.fontMetrics().horizontalAdvance, longest), default=0), _WIDEST)

    def _open_cell(self, index: QModelIndex) -> None:
        cell = self._cells.cell(index)
        if cell.samples:
            title = f"{self.figure.title}: {self._cells.name(index)}".removesuffix(f" · {self.figure.title}")
            self._open(title, cell.samples, cell.run)
