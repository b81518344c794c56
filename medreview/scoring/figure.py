"""Tables and charts as plain data. The window, the report and the CSV files all draw these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # A share of 1, unless its figure says otherwise.
    low: float | None = None
    high: float | None = None
    samples: Sequence[int] = ()  # The numbers that a click opens, failures first.
    run: str | None = None  # The run that it is about.

    @property
    def interval(self) -> str:
        """In per cent or percentage points. Empty if it has none."""
        if self.low is None or self.high is None:
            return ""
        return f"{100 * self.low:.1f} to {100 * self.high:.1f}"


@dataclass(frozen=True)
class CellGrid:
    title: str
    style: Literal["table", "bars", "heat"]  # Bars are grouped by row, one for each column.
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[Cell]]  # By row, then column.
    row_heading: str = ""
    note: str = ""
    maximum: float = 1.0  # The value of a full bar, or of the hottest cell.
    keys: Mapping[str, str] = field(default_factory=dict)  # For captions that JSON and CSV name otherwise.

    @property
    def minimum(self) -> float:
        """Where its bars start. A difference may be below zero."""
        return min(
            [0.0, *(value or 0 for row in self.cells for cell in row for value in (cell.value, cell.low))]
        )

    def key_of(self, caption: str) -> str:
        """Programs rely on it, so it stays when the caption is reworded."""
        return self.keys.get(caption, caption)


@dataclass(frozen=True)
class ScatterPoint:
    x: float
    y: float
    sample: int
    run: str


@dataclass(frozen=True)
class Scatter:
    """Predicted against true values, with the line on which they are equal."""

    title: str
    x_label: str
    y_label: str
    points: Sequence[ScatterPoint]
    note: str = ""


@dataclass(frozen=True)
class RunPoint:
    run: str
    x: float
    accuracy: Cell


@dataclass(frozen=True)
class RunPlot:
    """Each run's accuracy against something else that is known of it."""

    title: str
    x_label: str
    points: Sequence[RunPoint]
    is_log: bool  # Otherwise x is a share of 1, and is shown in per cent.
    note: str = ""

    def x_text(self, x: float) -> str:
        return f"{x:g}" if self.is_log else f"{100 * x:.3g}"

    def as_grid(self) -> CellGrid:
        rows, columns = [point.run for point in self.points], [self.x_label, "Accuracy"]
        cells = [[Cell(self.x_text(point.x), point.x), point.accuracy] for point in self.points]
        keys = {self.x_label: self.x_label.removesuffix(", %")}
        return CellGrid(self.title, "table", rows, columns, cells, "Run", self.note, keys=keys)


Figure = CellGrid | Scatter | RunPlot


@dataclass(frozen=True)
class Topic:
    """Figures that belong together: a tab of the Models page, a section of the report."""

    title: str
    figures: Sequence[Figure]
    key: str  # Begins the names of its CSV files.
