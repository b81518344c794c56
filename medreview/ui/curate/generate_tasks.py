"""The tasks of a generation, to tick."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from medreview.ui.widgets.basic import STRETCH, column, label, row, tool_button

_MOST_ROWS = 8
_MEANINGS = {
    "PC": "Progress classification (PC)",
    "PD": "Progress description (PD)",
    "PRG": "Progress report (PRG)",
    "DRG": "Differential region grounding (DRG)",
    "DRD": "Differential region description (DRD)",
    "": "No task",
}


class TaskList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._tasks: Sequence[str] = ()
        self.list = QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setAccessibleName("Tasks")
        self._count = label(role="quiet")
        self.all_button = tool_button("All", lambda: self._tick_all(Qt.CheckState.Checked), role="link")
        self.none_button = tool_button("None", lambda: self._tick_all(Qt.CheckState.Unchecked), role="link")
        self.setLayout(column(self.list, row(self._count, STRETCH, self.all_button, self.none_button)))
        self.list.itemChanged.connect(self._show_count)

    def offer(self, tasks: Sequence[str]) -> None:
        """The ticks stay while the tasks are the same."""
        if tasks == self._tasks:
            return
        self._tasks = tasks
        self.list.clear()
        for task in tasks:
            item = QListWidgetItem(_MEANINGS.get(task, task[:1].upper() + task[1:]))
            item.setCheckState(Qt.CheckState.Checked)
            self.list.addItem(item)
        rows = min(len(tasks), _MOST_ROWS)
        self.list.setFixedHeight(rows * self.list.sizeHintForRow(0) + 2 * self.list.frameWidth() + 2)
        self._show_count()

    @property
    def ticked(self) -> list[str]:
        states = (self.list.item(at).checkState() for at in range(self.list.count()))
        return [
            task for task, state in zip(self._tasks, states, strict=True) if state == Qt.CheckState.Checked
        ]

    def _tick_all(self, state: Qt.CheckState) -> None:
        for at in range(self.list.count()):
            self.list.item(at).setCheckState(state)

    def _show_count(self) -> None:
        self._count.setText(f"{len(self.ticked)} of {len(self._tasks)} chosen")
