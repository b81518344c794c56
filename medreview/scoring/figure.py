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


Figure = CellGrid | Scatter


@dataclass(frozen=True)
class Topic:
    """Figures that belong together: a tab of the Models page, a section of the report."""

    title: str
    figures: Sequence[Figure]
    key: str  # Begins the names of its CSV files.
