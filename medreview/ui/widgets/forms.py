"""Lists to choose from, number boxes and tables, for forms on any page."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QLayout, QSpinBox, QTableWidget, QTableWidgetItem

from medreview.ui.widgets.basic import plain_tip, row

_READ_ONLY = QTableWidget.EditTrigger.NoEditTriggers


def side_by_side(left: QLayout, right: QLayout, shares: tuple[int, int] = (1, 1)) -> QLayout:
    columns = row(left, right, spacing=36)
    for place, share in enumerate(shares):
        columns.setStretch(place, share)
    return columns


def choice(labels: dict[str, str]) -> QComboBox:
    box = QComboBox()
    offer(box, labels)
    return box


def offer(box: QComboBox, labels: dict[str, str]) -> None:
    """Keeps the choice, if it is still there."""
    chosen = box.currentData()
    box.clear()
    for value, text in labels.items():
        box.addItem(text, value)
    box.setCurrentIndex(max(box.findData(chosen), 0))


def number(maximum: int, value: int = 0, zero_means: str = "", suffix: str = "") -> QSpinBox:
    box = QSpinBox(maximum=maximum, value=value, suffix=suffix)
    box.setSpecialValueText(zero_means)
    return box


class Table(QTableWidget):
    """As tall as its rows, up to a dozen. Its cells are plain text."""

    def __init__(self, *headings: str, editable: bool = False) -> None:
        super().__init__(0, len(headings))
        self.setHorizontalHeaderLabels(headings)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().hide()
        self.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers if editable else _READ_ONLY)

    def fill(self, rows: Iterable[Sequence[object]]) -> None:
        rows = list(rows)
        self.setRowCount(len(rows))
        for at, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                self.setItem(at, place, item := QTableWidgetItem(str(cell)))
                item.setToolTip(plain_tip(str(cell)) if self.editTriggers() == _READ_ONLY else "")
        height = self.verticalHeader().defaultSectionSize() * min(max(len(rows), 1), 12)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + height + 4)

    def texts(self) -> list[list[str]]:
        cells = (
            (self.item(at, place) for place in range(self.columnCount())) for at in range(self.rowCount())
        )
        return [[item.text().strip() if item else "" for item in each] for each in cells]
