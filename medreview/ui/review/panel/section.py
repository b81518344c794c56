"""What the sections of the sample panel have in common."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from medreview.review.visible import Visible
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import STRETCH, column, label, row

Row = TypeVar("Row", bound=QWidget)


class Rows(QWidget, Generic[Row]):
    """Rows are kept from one sample to the next, because making widgets costs more than filling them."""

    def __init__(self, make: Callable[[int], Row]) -> None:
        super().__init__()
        self._make = make
        self._all: list[Row] = []
        self.shown: list[Row] = []
        self._layout = column(spacing=1)
        self.setLayout(self._layout)

    def resized(self, count: int) -> list[Row]:
        while len(self._all) < count:
            self._all.append(self._make(len(self._all)))
            self._layout.addWidget(self._all[-1])
        for index in range(min(count, len(self.shown)), max(count, len(self.shown))):
            self._all[index].setVisible(index < count)
        self.shown = self._all[:count]
        return self.shown


class Section(QWidget):
    """It needs to know nothing of blinding: what the reader may not see is never given to it."""

    scroll_wanted = Signal(QWidget)  # To that part of it.

    def __init__(self, tools: PanelTools) -> None:
        super().__init__()
        self.tools, self.commands, self.viewer = tools, tools.commands, tools.viewer
        self.visible: Visible | None = None  # The panel keeps it current.

    def lay_out(self, heading: str, buttons: list[QWidget], *content: QWidget) -> None:
        self.heading = label(heading, "title")
        self.setLayout(column(row(self.heading, STRETCH, *buttons, spacing=0), *content, spacing=2))

    def handlers(self) -> dict[str, Handler]:
        """By action id. They are disabled while no sample is open."""
        return {}

    def show_sample(self, visible: Visible) -> None:
        """Called when a sample opens, and after each change to it."""
        raise NotImplementedError

    def refresh(self) -> None:
        if self.visible:
            self.show_sample(self.visible)
