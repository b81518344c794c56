"""Lists to choose from, number and path boxes, buttons and tables, for forms on any page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFormLayout,
    QHeaderView,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from medreview.ui.widgets.basic import plain_tip, push_button, row, tool_button


def side_by_side(left: QLayout, right: QLayout, shares: tuple[int, int] = (1, 1)) -> QLayout:
    columns = row(left, right, spacing=36)
    for place, share in enumerate(shares):
        columns.setStretch(place, share)
    return columns


class _Scrolling(QScrollArea):
    def sizeHint(self) -> QSize:
        """All of its content, where Qt would stop at 24 lines."""
        content = self.widget()
        assert content
        return content.sizeHint() + QSize(self.verticalScrollBar().sizeHint().width(), 0)


def scrolling(layout: QLayout) -> QScrollArea:
    """For what a small screen may have no room for."""
    area, content = _Scrolling(widgetResizable=True), QWidget()
    content.setLayout(layout)
    area.setWidget(content)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def fit_on_screen(dialog: QDialog, width: int = 0, height: int = 0) -> None:
    """That size, or the size of its content, but no more than the window that it covers."""
    parent = dialog.parentWidget()
    assert parent
    wanted = dialog.sizeHint()
    room = parent.window().size() - QSize(16, 16)
    dialog.resize(QSize(width or wanted.width(), height or wanted.height()).boundedTo(room))


def form_of(rows: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    form = QFormLayout()
    for name, field in rows.items():
        form.addRow(name, field)
    return form


def path_field(line: QLineEdit, choose: Callable[[], Path | None]) -> QWidget:
    """The box with a button that fills it in. `choose` opens the file dialog."""

    def fill_in() -> None:
        if path := choose():
            line.setText(str(path))
            line.editingFinished.emit()

    field = QWidget()
    field.setLayout(row(line, tool_button("Choose…", fill_in, role="link")))
    return field


def path_in(line: QLineEdit) -> Path | None:
    text = line.text().strip().strip('"')  # As Windows copies a path.
    return Path(text).expanduser() if text else None


def dialog_buttons(dialog: QDialog, action: str) -> tuple[QPushButton, QPushButton]:
    """Cancel, and the button that accepts. Enter presses the second, unless another button has the focus."""
    cancel, accept = push_button("Cancel", dialog.reject), push_button(action, dialog.accept, "primary")
    accept.setDefault(True)
    return cancel, accept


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
        self._is_editable, triggers = editable, QTableWidget.EditTrigger
        self.setEditTriggers(triggers.AllEditTriggers if editable else triggers.NoEditTriggers)

    def fill(self, rows: Iterable[Sequence[object]]) -> None:
        rows = list(rows)
        self.setRowCount(len(rows))
        for at, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                item = QTableWidgetItem(str(cell))
                if not self._is_editable:
                    item.setToolTip(plain_tip(str(cell)))
                self.setItem(at, place, item)
        height = self.verticalHeader().defaultSectionSize() * min(max(len(rows), 1), 12)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + height + 4)

    def texts(self) -> list[list[str]]:
        cells = (
            (self.item(at, place) for place in range(self.columnCount())) for at in range(self.rowCount())
        )
        return [[item.text().strip() if item else "" for item in each] for each in cells]
