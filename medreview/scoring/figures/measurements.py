"""Predicted against true numbers."""

import numpy as np

from medreview.scoring.board import NOTHING, RESAMPLED, Board, Places, Sheet
from medreview.scoring.figure import Cell, CellGrid, Figure, Scatter, ScatterPoint
from medreview.scoring.results import BANDS, relative_error

_MOST_PLOTS = 16
_NOTE = (
    "Relative accuracy is 100% less the error, and never below 0: a reply of 8 cm for a true 10 cm scores "
    "80%, and is within 20%. A reply with no number scores 0. A chosen option counts as its number. "
    + RESAMPLED
)


def figures(board: Board) -> list[Figure]:
    numeric = board.where(lambda item: item.true_number is not None)
    if not len(numeric):
        return []
    errors = {sheet.name: _errors(board, sheet, numeric) for sheet in board.sheets}

    def bands(sheet: Sheet) -> dict[str, Cell]:
        places = sheet.answered(numeric)
        error = errors[sheet.name][places]
        within = {f"Within {band:.0%}": board.share(sheet, places, error <= band) for band in BANDS}
        return {"Relative accuracy": board.mean(sheet, places, np.maximum(0, 1 - error))} | within

    def relative(sheet: Sheet, places: Places) -> Cell:
        places = sheet.answered(places)
        if not len(places):
            return NOTHING
        mean = float(np.maximum(0, 1 - errors[sheet.name][places]).mean())
        return board.figure(sheet, f"{mean:.1%} (n = {len(places):,})", mean, places)

    found: list[Figure] = [*board.table("Relative accuracy and tolerance", bands, _NOTE)]
    tasks = board.groups(board.task_of, numeric)
    tasks = dict(sorted(tasks.items(), key=lambda task: -len(task[1]))[:_MOST_PLOTS])
    if len(tasks) > 1:
        cells = [[relative(sheet, places) for sheet in board.sheets] for places in tasks.values()]
        title, note = "Relative accuracy by task", "The mean relative accuracy of the replies in each task."
        found.append(CellGrid(title, "heat", list(tasks), list(errors), cells, "Task", note))
    plots = [_plot(board, f"Predicted against true: {task}", places) for task, places in tasks.items()]
    if len(numeric) < 3 * len(tasks):  # A plot for each would hold a point or two.
        plots = [_plot(board, "Predicted against true", numeric)]
    return [*found, *(plot for plot in plots if plot.points)]


def _errors(board: Board, sheet: Sheet, numeric: Places) -> np.ndarray:
    errors = np.full(len(board.items), np.inf)
    for place in numeric.tolist():
        if (said := sheet.results[place].number) is not None:
            errors[place] = relative_error(said, board.items[place].true_number or 0)
    return errors


def _plot(board: Board, title: str, places: Places) -> Scatter:
    points = [
        ScatterPoint(board.items[place].true_number or 0, said, board.items[place].number, sheet.name)
        for sheet in board.sheets
        for place in places.tolist()
        if (said := sheet.results[place].number) is not None
    ]
    note = "Each dot is one reply, in the unit of its question. A dot on the diagonal is exactly right."
    return Scatter(title, "True", "Predicted", points, note)
