"""Every run's result on every sample, and the cells that figures are made of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from medreview.domain.run import Run
from medreview.scoring.figures.figure import Cell, CellGrid
from medreview.scoring.results import NOT_RIGHT, Item, ReplyStatus, Result

Places = NDArray[np.intp]  # Indexes into the board's items.
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Limits = tuple[float | None, float | None]

MOST_ROWS = 60
NOTHING = Cell("–")
WILSON = "Intervals are Wilson’s, at 95%."
RESAMPLED = "A mean’s 95% interval comes from resampling patients, and a share’s is Wilson’s."
_CODES = {status: code for code, status in enumerate(ReplyStatus)}


class Intervals(Protocol):
    def of_share(self, count: int, total: int) -> Limits: ...

    def of_mean(self, values: Floats, patients: NDArray[np.int64]) -> Limits: ...


class Sheet:
    """One run's results, in the order of the items."""

    def __init__(self, run: Run, results: Sequence[Result], is_prose: Flags) -> None:
        self.run, self.name, self.results = run, run.name, results
        self._codes = np.array([_CODES[result.status] for result in results], np.int8)
        self.counted = self.having(ReplyStatus.RIGHT, *NOT_RIGHT)
        if self.having(
            ReplyStatus.UNGRADED
        ).any():  # The few that need no grade would stand for all the prose.
            prose = np.flatnonzero(is_prose & self.counted)
            self.counted[[place for place in prose.tolist() if not results[place].decided_by]] = False
        self.right = self.having(ReplyStatus.RIGHT) & self.counted

    def having(self, *statuses: ReplyStatus) -> Flags:
        return np.isin(self._codes, [_CODES[status] for status in statuses])

    def accuracy(self, places: Places | slice = slice(None)) -> float | None:
        total = int(self.counted[places].sum())
        return int(self.right[places].sum()) / total if total else None

    def answered(self, places: Places) -> Places:
        """Those that it was asked, as they stand now."""
        return places[self._is_asked[places]]

    @cached_property
    def reviewed(self) -> list[tuple[int, Result]]:
        return [(place, result) for place, result in enumerate(self.results) if result.marks or result.grades]

    @cached_property
    def _is_asked(self) -> Flags:
        return ~self.having(ReplyStatus.STALE, ReplyStatus.NOT_ASKED)


@dataclass
class Board:
    items: Sequence[Item]
    results: Sequence[tuple[Run, Sequence[Result]]]
    intervals: Intervals

    def __post_init__(self) -> None:
        self.numbers = np.array([item.number for item in self.items], np.int64)
        self.everything = np.arange(len(self.items))
        is_prose = np.array([item.is_prose for item in self.items], bool)
        self.sheets = [Sheet(run, results, is_prose) for run, results in self.results]

    @cached_property
    def patients(self) -> NDArray[np.int64]:
        """Where no patient is known the scan stands in, and where there is no scan, the sample."""
        seen: dict[object, int] = {}
        keys = (
            item.sample.patient or (scan if scan >= 0 else -item.number)
            for item, scan in zip(self.items, self.scans.tolist(), strict=True)
        )
        return np.array([seen.setdefault(key, len(seen)) for key in keys], np.int64)

    @cached_property
    def tasks(self) -> dict[str, Places]:
        return self.groups(lambda item: item.sample.task or "not given")

    @cached_property
    def scans(self) -> Places:
        """A number for each item's first image, or -1."""
        seen: dict[object, int] = {None: -1}
        keys = (
            (item.dataset, item.sample.images[0].path) if item.sample.images else None for item in self.items
        )
        return np.array([seen.setdefault(key, len(seen)) for key in keys], np.intp)

    def where(self, holds: Callable[[Item], object]) -> Places:
        return np.flatnonzero([bool(holds(item)) for item in self.items])

    def groups(self, key: Callable[[Item], str | None], among: Places | None = None) -> dict[str, Places]:
        found = defaultdict(list)
        for place in (self.everything if among is None else among).tolist():
            if name := key(self.items[place]):
                found[name].append(place)
        return {name: np.array(found[name], np.intp) for name in sorted(found, key=str.casefold)}

    def accuracy(self, sheet: Sheet, places: Places) -> Cell:
        places = places[sheet.counted[places]]
        return self.share(sheet, places, sheet.right[places])

    def share(self, sheet: Sheet, places: Places, hits: Flags | Sequence[bool], bad: bool = False) -> Cell:
        """With `bad`, the hits are the failures."""
        if not len(places):
            return NOTHING
        hits = np.asarray(hits, bool)
        count, total = int(hits.sum()), len(places)
        samples = self._opened(places[np.argsort(hits != bad, kind="stable")])
        limits = self.intervals.of_share(count, total)
        return Cell(f"{count / total:.1%} ({count:,}/{total:,})", count / total, *limits, samples, sheet.name)

    def mean(self, sheet: Sheet, places: Places, values: Floats | Sequence[float]) -> Cell:
        if not len(places):
            return NOTHING
        values = np.asarray(values, float)
        mean, samples = float(values.mean()), self._opened(places[np.argsort(values, kind="stable")])
        limits = self.intervals.of_mean(values, self.patients[places])
        return Cell(f"{mean:.1%} (n = {len(places):,})", mean, *limits, samples, sheet.name)

    def count(self, sheet: Sheet, places: Places | Sequence[int]) -> Cell:
        return Cell(f"{len(places):,}", len(places), samples=self._opened(places), run=sheet.name)

    def figure(self, sheet: Sheet, text: str, value: float | None, places: Places) -> Cell:
        """Any other figure about these samples."""
        samples = self._opened(places[np.argsort(sheet.right[places], kind="stable")])
        return Cell(text, value, samples=samples, run=sheet.name)

    def accuracy_by(self, title: str, heading: str, groups: Mapping[str, Places], note: str = "") -> CellGrid:
        """One row for each group, one column for each run."""
        groups = _at_most(groups)
        cells = [[self.accuracy(sheet, places) for sheet in self.sheets] for places in groups.values()]
        names = [sheet.name for sheet in self.sheets]
        style: Literal["bars", "heat"] = "bars" if len(groups) * len(names) <= 16 else "heat"
        return CellGrid(title, style, list(groups), names, cells, heading, f"{note} {WILSON}".strip())

    def table(
        self,
        title: str,
        row_of: Callable[[Sheet], Mapping[str, Cell]],
        note: str = "",
        sheets: Iterable[Sheet] | None = None,
    ) -> list[CellGrid]:
        """One row for each run. No table where no run has anything to show."""
        rows = {sheet.name: row_of(sheet) for sheet in (self.sheets if sheets is None else sheets)}
        rows = {name: row for name, row in rows.items() if any(cell.samples for cell in row.values())}
        columns = list(dict.fromkeys(name for row in rows.values() for name in row))
        cells = [[row.get(name, NOTHING) for name in columns] for row in rows.values()]
        return [CellGrid(title, "table", list(rows), columns, cells, "Run", note)] if rows else []

    def _opened(self, places: Places | Sequence[int]) -> list[int]:
        numbers: list[int] = self.numbers[np.asarray(places, np.intp)].tolist()
        return numbers


def as_counts(grid: CellGrid, style: Literal["bars", "heat"]) -> CellGrid:
    largest = max((cell.value or 0 for row in grid.cells for cell in row), default=0)
    return replace(grid, style=style, maximum=max(largest, 1))


def transposed(grid: CellGrid, heading: str) -> CellGrid:
    cells = [list(column) for column in zip(*grid.cells, strict=True)]
    return replace(grid, rows=grid.columns, columns=grid.rows, cells=cells, row_heading=heading)


def _at_most(groups: Mapping[str, Places]) -> Mapping[str, Places]:
    if len(groups) <= MOST_ROWS:
        return groups
    rare = set(sorted(groups, key=lambda name: -len(groups[name]))[MOST_ROWS - 1 :])
    others = np.concatenate([places for name, places in groups.items() if name in rare])
    return {name: places for name, places in groups.items() if name not in rare} | {
        f"{len(rare)} others": others
    }
