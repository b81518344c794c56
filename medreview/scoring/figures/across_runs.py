"""What shows only across many runs: accuracy against size and shortcuts, and regions that go together."""

import math
from collections.abc import Callable
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from medreview.scoring.board import LEAST_QUESTIONS, MOST_ROWS, NOTHING, Board, Places, Sheet
from medreview.scoring.figure import Cell, CellGrid, Figure, RunPlot, RunPoint
from medreview.scoring.figures.cube import shortcuts, task_pairs
from medreview.scoring.figures.overview import headline
from medreview.scoring.runs.sizes import size_of

_LEAST_RUNS = 4  # For a correlation to have an interval.
_Z = NormalDist().inv_cdf(0.975)
_POINTS = "Each point is a run, and its line is the 95% confidence interval of its accuracy."


def figures(board: Board) -> list[Figure]:
    if len(board.sheets) < 2:
        return []
    pairs = task_pairs(board)

    def points(x_of: Callable[[Sheet], float | None]) -> list[RunPoint]:
        xs = [(sheet, x_of(sheet)) for sheet in board.sheets if sheet.counted.any()]
        return [RunPoint(sheet.name, x, headline(board, sheet)) for sheet, x in xs if x is not None]

    plots = [
        RunPlot(
            "Accuracy against model size",
            "Parameters, in billions",
            points(lambda sheet: size_of(sheet.run)),
            is_log=True,
            note="The size is the one that you gave the run, or else the one in its name, such as 7B.",
        ),
        RunPlot(
            "Accuracy against shortcut probability",
            "Shortcut probability, %",
            points(lambda sheet: shortcuts(board, sheet, pairs)[1].value),
            is_log=False,
            note="That is how often a wrong basic answer on an image still comes with a right diagnosis.",
        ),
    ]
    return [
        *(_described(plot, len(board.sheets)) for plot in plots if len(plot.points) > 1),
        *_regions(board),
    ]


def correlation(xs: list[float], ys: list[float]) -> tuple[float, str] | None:
    """Pearson's r, and that with Fisher's 95% interval as text."""
    if len(xs) < _LEAST_RUNS or len(set(xs)) < 2 or len(set(ys)) < 2:
        return None
    r = float(np.corrcoef(xs, ys)[0, 1])
    centre, reach = math.atanh(np.clip(r, -0.999999, 0.999999)), _Z / math.sqrt(len(xs) - 3)
    return r, f"{r:.2f} ({math.tanh(centre - reach):.2f} to {math.tanh(centre + reach):.2f})"


def _described(plot: RunPlot, runs: int) -> RunPlot:
    sentences = [_POINTS, plot.note]
    if len(plot.points) < runs:
        sentences.append(f"It is known for {len(plot.points)} of the {runs} runs.")
    xs = [math.log(point.x) if plot.is_log else point.x for point in plot.points]
    if found := correlation(xs, [point.accuracy.value or 0 for point in plot.points]):
        scale = " with the logarithm of the size" if plot.is_log else ""
        sentences.append(f"Pearson’s r{scale} is {found[1]}.")
    return replace(plot, note=" ".join(sentences))


def _regions(board: Board) -> list[CellGrid]:
    regions = board.groups(lambda item: item.sample.anatomy)
    regions = {name: places for name, places in regions.items() if len(places) >= LEAST_QUESTIONS}
    if not 1 < len(regions) <= MOST_ROWS // 2:
        return []

    def accuracies(places: Places) -> dict[str, float]:
        enough = [sheet for sheet in board.sheets if sheet.counted[places].sum() >= LEAST_QUESTIONS]
        return {sheet.name: sheet.accuracy(places) or 0 for sheet in enough}

    scores = {name: accuracies(places) for name, places in regions.items()}

    def cell(one: str, other: str) -> Cell:
        runs = [run for run in scores[one] if run in scores[other]]
        found = correlation([scores[one][run] for run in runs], [scores[other][run] for run in runs])
        if one == other or found is None:
            return NOTHING
        samples = board.numbers[np.concatenate([regions[one], regions[other]])].tolist()
        return Cell(found[1], found[0], samples=samples)

    cells = [[cell(one, other) for other in regions] for one in regions]
    if all(each is NOTHING for row in cells for each in row):
        return []
    note = (
        "Is a run that is good on one region good on the other too? This is Pearson’s r between the runs’ "
        f"accuracies on the two, with its 95% confidence interval. A run needs {LEAST_QUESTIONS} scored "
        "questions on each. Runs of one model are alike, which makes the interval look narrower than it is."
    )
    return [CellGrid("How regions correlate", "heat", list(regions), list(regions), cells, "Anatomy", note)]
