"""MedRCube: anatomy by modality by task, shortcuts, and what needs no image."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from medreview.scoring.board import MOST_ROWS, NOTHING, Board, Places, Sheet
from medreview.scoring.figure import Cell, CellGrid, Figure
from medreview.scoring.figures.comparison import DIFFERENCE, lead
from medreview.scoring.results import ScoredSample

_HIGH = {"disease diagnosis", "abnormity diagnosis", "abnormality diagnosis", "severity grading"}
_UNPAIRED = {"report generation", "view identification", ""}
_MOST_CUBES = 4  # With more runs, each axis alone says more than a wall of maps.
_SHORTCUTS = (
    "Does a model reach the diagnosis while failing a basic question on the same image, such as which organ "
    "it shows? Each diagnosis or grading question is paired with each basic one. The luck rate is how often "
    "a right diagnosis comes with a wrong basic answer, and rationality is the rest. The shortcut "
    "probability is how often a wrong basic answer still comes with a right diagnosis."
)


def task_pairs(board: Board) -> Places:
    """Rows of a low and a high task on one image."""
    tasks = [_task(item) for item in board.items]
    lows = defaultdict(list)
    for place, (task, scan) in enumerate(zip(tasks, board.scans.tolist(), strict=True)):
        if scan >= 0 and task not in _HIGH and task not in _UNPAIRED:
            lows[scan].append(place)
    highs = (place for place, task in enumerate(tasks) if task in _HIGH)
    pairs = [(low, high) for high in highs for low in lows[board.scans[high]]]
    return np.array(pairs, np.intp).reshape(-1, 2)


def shortcuts(board: Board, sheet: Sheet, pairs: Places) -> tuple[Cell, Cell]:
    """The luck rate and the shortcut probability."""
    pairs = pairs[sheet.counted[pairs].all(axis=1)]
    low, high = sheet.right[pairs].T

    def share(among: Places) -> Cell:
        is_lucky = ~sheet.right[among[:, 0]] & sheet.right[among[:, 1]]
        cell = board.share(sheet, among[:, 1], is_lucky)
        opened = board.numbers[among[np.argsort(~is_lucky, kind="stable")]].ravel().tolist()
        # Pairs share samples, so an interval that takes them as independent would be too narrow.
        return replace(cell, low=None, high=None, samples=list(dict.fromkeys(opened)))

    return share(pairs[high]), share(pairs[~low])


def figures(board: Board) -> list[Figure]:
    pairs = task_pairs(board)

    def rates(sheet: Sheet) -> dict[str, Cell]:
        luck, shortcut = shortcuts(board, sheet, pairs)
        rationality = NOTHING
        if luck.value is not None:
            rationality = replace(luck, text=f"{1 - luck.value:.1%}", value=1 - luck.value)
        return {"Luck rate": luck, "Shortcut probability": shortcut, "Rationality": rationality}

    axes = {
        "Anatomy": board.groups(lambda item: item.sample.anatomy),
        "Modality": board.groups(lambda item: item.sample.modality),
        "Task": board.groups(lambda item: item.sample.task and board.task_of(item)),
    }
    axes = {name: groups for name, groups in axes.items() if len(groups) > 1}
    found: list[Figure] = [*board.table("Shortcuts", rates, _SHORTCUTS), *_gaps(board)]
    found += [board.accuracy_by(f"By {name.lower()}", name, axes[name]) for name in axes if name != "Task"]
    if len(board.sheets) > _MOST_CUBES:
        return found
    for sheet in board.sheets:
        for across, down in combinations(axes, 2):
            title = f"{sheet.name}: {down.lower()} by {across.lower()}"
            if len(pairs) or len(board.items) >= len(axes[down]) * len(axes[across]):  # Else mostly empty.
                found += _map(board, sheet, title, down, axes[down], axes[across])
        if len(axes) == 3 and len(pairs):
            sites = board.groups(lambda item: f"{item.sample.anatomy or '?'} · {item.sample.modality or '?'}")
            title = f"{sheet.name}: anatomy and modality by task"
            maps = _map(board, sheet, title, "Anatomy · modality", sites, axes["Task"])
            found += [replace(grid, keys={title: f"{sheet.name}: the whole cube"}) for grid in maps]
    return found


def _map(
    board: Board, sheet: Sheet, title: str, heading: str, rows: dict[str, Places], columns: dict[str, Places]
) -> list[CellGrid]:
    if len(rows) > MOST_ROWS or len(columns) > MOST_ROWS // 4:
        return []
    cells = [
        [board.accuracy(sheet, np.intersect1d(row, each, assume_unique=True)) for each in columns.values()]
        for row in rows.values()
    ]
    note = "Accuracy on the questions that belong to both the row and the column. A dash means none does."
    return [CellGrid(title, "heat", list(rows), list(columns), cells, heading, note)]


def _gaps(board: Board) -> list[CellGrid]:
    blind = [sheet for sheet in board.sheets if sheet.run.is_text_only]
    seeing = [sheet for sheet in board.sheets if sheet not in blind]
    cells = [[lead(board, sheet, other) for other in blind] for sheet in seeing]
    if all(cell is NOTHING for row in cells for cell in row):
        return []
    rows, columns = ([sheet.name for sheet in each] for each in (seeing, blind))
    note = (
        "How many percentage points each run is ahead of a run that saw no images. A small gap suggests "
        f"that the text alone gives the answers away. {DIFFERENCE}"
    )
    return [CellGrid("The gap to a text-only run", "table", rows, columns, cells, "Run", note)]


def _task(item: ScoredSample) -> str:
    return (item.sample.task or "").replace("_", " ").lower()
