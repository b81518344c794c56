"""Every run's result on every sample, and the cells that figures are made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from medreview.domain.run import Run
from medreview.scoring.figure import Cell, CellGrid
from medreview.scoring.results import NOT_RIGHT, ReplyStatus, Result, ScoredSample
from medreview.scoring.task_labels import merged_names
from medreview.stats.agreement import Floats
from medreview.stats.intervals import mean_by_patient, wilson
from medreview.stats.sampling import grouped_by

Places = NDArray[np.intp]  # Indexes into the board's items.
Flags = NDArray[np.bool_]

MOST_ROWS = 60
LEAST_QUESTIONS = 10  # With fewer, one reply moves a task's accuracy by over ten points.
NOT_GIVEN = "not given"
NOTHING = Cell("–")
WILSON = "Each percentage comes with its 95% confidence interval (Wilson’s method)."
RESAMPLED = "A mean’s 95% confidence interval comes from resampling the patients."
_CODES = {status: code for code, status in enumerate(ReplyStatus)}


class Sheet:
    """One run's results, in the order of the items."""

    def __init__(self, run: Run, results: Sequence[Result], is_prose: Flags) -> None:
        self.run, self.name, self.results = run, run.name, results
        self._codes = np.array([_CODES[result.status] for result in results], np.int8)
        self.counted = self.having(ReplyStatus.RIGHT, *NOT_RIGHT)
        # Until prose is graded, its few word-for-word or empty replies must not be taken for all of it.
        if self.having(ReplyStatus.UNGRADED).any():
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


class Board:
    def __init__(
        self,
        items: Sequence[ScoredSample],
        results: Sequence[tuple[Run, Sequence[Result]]],
        task_names: Mapping[str, str] | None = None,
    ) -> None:
        """`task_names` are those that the user gave to the samples' labels."""
        self.items = items
        self._tasks = merged_names((item.sample.task or "" for item in items), task_names or {})
        self.numbers = np.array([item.number for item in self.items], np.int64)
        self.everything = np.arange(len(self.items))
        is_prose = np.array([item.is_prose for item in self.items], bool)
        self.sheets = [Sheet(run, own, is_prose) for run, own in results]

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
        return self.groups(self.task_of)

    def task_of(self, item: ScoredSample) -> str:
        return self._tasks[item.sample.task or ""] or NOT_GIVEN

    @cached_property
    def scans(self) -> Places:
        """A number for each item's first image, or -1."""
        seen: dict[object, int] = {None: -1}
        keys = (
            (item.dataset.name, item.sample.images[0].path) if item.sample.images else None
            for item in self.items
        )
        return np.array([seen.setdefault(key, len(seen)) for key in keys], np.intp)

    def where(self, holds: Callable[[ScoredSample], object]) -> Places:
        return np.flatnonzero([bool(holds(item)) for item in self.items])

    def groups(
        self, key: Callable[[ScoredSample], str | None], among: Places | None = None
    ) -> dict[str, Places]:
        places = self.everything if among is None else among
        found = grouped_by(places.tolist(), lambda place: key(self.items[place]) or "")
        return {name: np.array(found[name], np.intp) for name in sorted(found, key=str.casefold) if name}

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
        share = wilson(count, total)
        text = f"{share.value:.1%} ({count:,}/{total:,})"
        return Cell(text, share.value, share.low, share.high, samples, sheet.name)

    def mean(self, sheet: Sheet, places: Places, values: Floats | Sequence[float]) -> Cell:
        if not len(places):
            return NOTHING
        values = np.asarray(values, float)
        mean = mean_by_patient(values, self.patients[places])
        text = f"{mean.value:.1%} (n = {len(places):,})"
        samples = self._opened(places[np.argsort(values, kind="stable")])
        return Cell(text, mean.value, mean.low, mean.high, samples, sheet.name)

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
        note = note or "Correct replies in each row, as a share of those that were scored."
        return CellGrid(title, style, list(groups), names, cells, heading, f"{note} {WILSON}")

    def table(
        self,
        title: str,
        row_of: Callable[[Sheet], Mapping[str, Cell]],
        note: str,
        sheets: Iterable[Sheet] | None = None,
    ) -> list[CellGrid]:
        """One row for each run. No table where no run has anything to show."""
        rows = {sheet.name: row_of(sheet) for sheet in (self.sheets if sheets is None else sheets)}
        rows = {name: row for name, row in rows.items() if any(cell.samples for cell in row.values())}
        columns = list(dict.fromkeys(name for row in rows.values() for name in row))
        cells = [[row.get(name, NOTHING) for name in columns] for row in rows.values()]
        return [CellGrid(title, "table", list(rows), columns, cells, "Run", note)] if rows else []

    def _opened(self, places: Places | Sequence[int]) -> list[int]:
        return self.numbers[np.asarray(places, np.intp)].tolist()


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
    common = {name: places for name, places in groups.items() if name not in rare}
    return common | {f"{len(rare)} others": others}
