"""The choice of a benchmark's own protocol, to be shown beside our scores."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from medreview.scoring.protocols.registry import PROTOCOLS, ProtocolChoice
from medreview.ui.widgets.basic import STRETCH, column, label, plain_tip, row, tool_button
from medreview.ui.widgets.field_boxes import narrow_box
from medreview.ui.widgets.file_dialogs import ask_file
from medreview.ui.widgets.forms import offer


class ProtocolBox(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._graphs: Path | None = None
        self.box = narrow_box(letters=6)
        self.box.setAccessibleName("Also score by")
        named = {name: f"{each.benchmark}’s protocol" for name, each in PROTOCOLS.items()}
        offer(self.box, {"": "No other protocol"} | named)
        self.box.activated.connect(self._tell)
        self.graphs = tool_button("", self._choose_graphs, role="link")
        self.setLayout(column(label("Also score by", "title"), self.box, row(self.graphs, STRETCH)))
        self._show_graphs()

    @property
    def choice(self) -> ProtocolChoice | None:
        name = self.box.currentData()
        return ProtocolChoice(name, self._graphs if self._takes_graphs else None) if name else None

    def clear(self) -> None:
        self._graphs = None
        self.box.setCurrentIndex(0)
        self._show_graphs()

    @property
    def _takes_graphs(self) -> bool:
        name = self.box.currentData()
        return bool(name) and PROTOCOLS[name].takes_graphs

    def _choose_graphs(self) -> None:
        if self._graphs:
            self._graphs = None
            self._tell()
        elif path := ask_file(self, "RadGraph’s output", Path.home(), "RadGraph output (*.json *.jsonl)"):
            self._graphs = path
            self._tell()

    def _tell(self) -> None:
        self._show_graphs()
        self.changed.emit()

    def _show_graphs(self) -> None:
        about = "F1-RadGraph needs RadGraph’s output for the replies and their references."
        self.graphs.setText("Remove the RadGraph file" if self._graphs else "Add a RadGraph file…")
        self.graphs.setToolTip(plain_tip(str(self._graphs or about)))
        self.graphs.setVisible(self._takes_graphs)
