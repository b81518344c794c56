"""Shows old beside new for all that a fix would change. Some can be unticked before it is applied."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QHeaderView, QTableView, QWidget

from medreview.audit.fixes.proposing import Proposal
from medreview.audit.fixes.report import answer_text, old_and_new
from medreview.domain.fix import FixKind
from medreview.domain.wording import counted
from medreview.store.samples import StoredSample
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import STRETCH, column, label, plain_tip, row, show_text
from medreview.ui.widgets.forms import dialog_buttons

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_HEADINGS = ("Sample", "Question", "As it is", "After the fix", "Why")
_ID, _QUESTION, _OLD, _NEW, _WHY = range(5)
_NO_PARENT = QModelIndex()


class _Rows(QAbstractTableModel):
    """A row is read when it comes into view, since there may be half a million."""

    def __init__(self, proposal: Proposal, sample: Callable[[int], StoredSample]) -> None:
        super().__init__()
        self._proposal, self._sample = proposal, sample
        self._cells = lru_cache(256)(self._read)
        self.unticked: set[int] = set()

    def rowCount(self, parent: _Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._proposal.numbers)

    def columnCount(self, parent: _Index = _NO_PARENT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        is_heading = role == _Role.DisplayRole and orientation is Qt.Orientation.Horizontal
        return _HEADINGS[section] if is_heading else None

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        number, place = self._proposal.numbers[index.row()], index.column()
        is_ticked = number not in self.unticked
        if role == _Role.DisplayRole:
            return self._cells(number)[place] if is_ticked or place != _NEW else "Stays as it is"
        if role == _Role.ToolTipRole:
            return plain_tip(self._cells(number)[place])
        if role == _Role.CheckStateRole and place == _ID:
            return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
        if role == _Role.ForegroundRole and place == _NEW and is_ticked:
            return QColor(theme.REMOVED if self._proposal.kind is FixKind.DROP else theme.ADDED)
        return None

    def toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            self._untick(self.unticked ^ {self._proposal.numbers[index.row()]})

    def tick_all(self, is_ticked: bool) -> None:
        self._untick(set() if is_ticked else set(self._proposal.numbers))

    def _untick(self, numbers: set[int]) -> None:
        self.unticked = numbers
        self.dataChanged.emit(self.index(0, _ID), self.index(self.rowCount() - 1, _NEW))

    def _read(self, number: int) -> tuple[str, ...]:
        if change := self._proposal.changes.get(number):
            why = self._proposal.reasons.get(change.old.uid, "")
            return change.old.sample.id, change.old.sample.question, *old_and_new(change), why
        sample = self._sample(number).sample
        return sample.id, sample.question, answer_text(sample), "Dropped", ""


class _Table(QTableView):
    """Space ticks the row, as a click on it does."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.clicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class FixPreview(QDialog):
    def __init__(self, parent: QWidget, proposal: Proposal, sample: Callable[[int], StoredSample]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preview the fix")
        self._proposal, self._verb = proposal, proposal.kind.capitalize()
        self.rows, self.table = _Rows(proposal, sample), _Table()
        self._set_up_table()
        self.all = QCheckBox("All")
        self.all.clicked.connect(self.rows.tick_all)
        self.consequences = label("", "secondary", wrap=True)
        cancel, self.apply_button = dialog_buttons(self, self._verb)
        title = f"{self._verb} {counted(len(proposal.numbers), 'sample')} {proposal.subject}"
        purpose = "Untick any that should stay as they are. A fix is not a read, and can be undone later."
        self.setLayout(
            column(
                label(title, "title", wrap=True),
                label(purpose, "quiet", wrap=True),
                self.table,
                self.consequences,
                row(self.all, STRETCH, cancel, self.apply_button, spacing=8),
                grow=self.table,
                margin=16,
                spacing=10,
            )
        )
        self.resize(parent.window().size() * 0.85)
        self.rows.dataChanged.connect(self._count)
        self._count()

    def chosen(self) -> Proposal:
        return self._proposal.without(self.rows.unticked)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit_rows_in_view()

    def _set_up_table(self) -> None:
        table = self.table
        table.setModel(self.rows)
        table.setProperty("role", "rows")
        table.setShowGrid(False)
        table.setTabKeyNavigation(False)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(theme.scaled(44))
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(_ID, QHeaderView.ResizeMode.Interactive)
        table.setColumnWidth(_ID, theme.scaled(150))
        table.setColumnHidden(_QUESTION, self._proposal.kind is FixKind.REWORD)
        table.setColumnHidden(_WHY, not self._proposal.reasons)
        table.clicked.connect(self.rows.toggle)
        table.verticalScrollBar().valueChanged.connect(self._fit_rows_in_view)
        header.sectionResized.connect(self._fit_rows_in_view)

    def _fit_rows_in_view(self) -> None:
        """So that no change is cut short. Fitting every row would read every sample."""
        first = max(self.table.rowAt(0), 0)
        for at in range(first, min(first + 40, self.rows.rowCount())):
            self.table.setRowHeight(at, max(self.table.sizeHintForRow(at) + 8, theme.scaled(36)))

    def _count(self) -> None:
        chosen = self.chosen()
        self.apply_button.setText(f"{self._verb} {counted(len(chosen.numbers), 'sample')}")
        self.apply_button.setEnabled(bool(chosen.numbers))
        self.all.setChecked(not self.rows.unticked)
        show_text(self.consequences, " ".join(chosen.consequences()))
