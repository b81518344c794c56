"""The columns of a table of replies, each of which may be ticked as a model's run."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from medreview.ui.widgets.basic import STRETCH, column, label, row, tool_button

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ColumnList(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.list, self._count = QListWidget(), label(role="quiet")
        self.list.setAccessibleName("Columns")
        self.list.itemChanged.connect(self._tell)
        self._names: Sequence[str] = ()
        none = tool_button("None", lambda: self._tick(()), "Tick no column", "link")
        self.setLayout(column(row(self._count, STRETCH, none), self.list))

    @property
    def ticked(self) -> list[str]:
        return [name for at, name in enumerate(self._names) if self.list.item(at).checkState() == _TICKED]

    def offer(self, names: Sequence[str], likely: Sequence[str]) -> None:
        """What the user ticked stays."""
        if names == self._names:
            return
        ticked = self.ticked if self._names else likely
        self.list.clear()
        self._names = names
        for name in names:
            self.list.addItem(QListWidgetItem(name))
        self._tick(ticked)

    def _tick(self, names: Sequence[str]) -> None:
        self.list.blockSignals(True)
        for at, name in enumerate(self._names):
            self.list.item(at).setCheckState(_TICKED if name in names else _UNTICKED)
        self.list.blockSignals(False)
        self._tell()

    def _tell(self) -> None:
        self._count.setText(f"{len(self.ticked)} of {len(self._names)} columns ticked")
        self.changed.emit()
