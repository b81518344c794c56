"""What the sections of the sample panel have in common."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from medreview.domain.sample import Sample
from medreview.ui.viewer.viewer import Viewer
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
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.viewer = viewer

    def lay_out(self, heading: str, buttons: list[QWidget], *content: QWidget) -> None:
        self.heading = label(heading, "heading")
        self.setLayout(column(row(self.heading, STRETCH, *buttons, spacing=0), *content, spacing=2))

    def edit(self, change: Callable[[Sample], Sample], typing_in: object = None) -> None:
        if self.viewer.review:
            self.viewer.review.edit(change, typing_in)

    def show_sample(self, sample: Sample, original: Sample) -> None:
        raise NotImplementedError
