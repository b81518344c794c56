"""Where a plot's points, ticks and labels lie."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from medreview.scoring.figure import RunPlot, Scatter

Rectangle = tuple[float, float, float, float]  # x, y, width and height.
_GAP = 6  # Pixels between a point and its label.


@dataclass(frozen=True)
class Plot:
    """In a square of 100 by 100, with y downwards."""

    ticks: list[tuple[float, str]]  # Along x. Both axes have the same range.
    points: dict[str, list[tuple[float, float]]]  # By run. Those that coincide are drawn once.
    beyond: int  # Predictions so far off that they are drawn at the edge.


def plot_of(scatter: Scatter) -> Plot:
    true, said = [point.x for point in scatter.points], [point.y for point in scatter.points]
    reach = max(max(true) - min(true), *map(abs, true)) or 1.0
    low = min(0, *true, max(min(said), min(true) - reach))
    high = max(0, *true, min(max(said), max(true) + reach))
    rough = (high - low or 1.0) / 6
    power = 10 ** math.floor(math.log10(rough))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
    first = math.floor(low / step)
    steps = max(1, math.ceil(high / step) - first)

    def at(value: float) -> float:
        return round(min(max((value / step - first) / steps, 0), 1) * 200) / 2

    points: dict[str, set[tuple[float, float]]] = {}
    for point in scatter.points:
        points.setdefault(point.run, set()).add((at(point.x), 100 - at(point.y)))
    return Plot(
        [(100 * tick / steps, f"{(first + tick) * step:,g}") for tick in range(steps + 1)],
        {run: sorted(own) for run, own in points.items()},
        sum(not first * step <= value <= (first + steps) * step for value in said),
    )


def label_places(
    points: Sequence[tuple[float, float]], sizes: Sequence[tuple[float, float]], area: Rectangle
) -> list[tuple[float, float] | None]:
    """For each point's label, its corner of least x and y. None where it would cover a point or a label."""
    taken: list[Rectangle] = [(x - _GAP / 2, y - _GAP / 2, _GAP, _GAP) for x, y in points]
    places: list[tuple[float, float] | None] = []
    for (x, y), (width, height) in zip(points, sizes, strict=True):
        spots = [
            (left, y + (shift - 0.5) * height, width, height)
            for shift in (0, 0.4, -0.4)
            for left in (x + _GAP, x - _GAP - width)
        ]
        free = [
            spot for spot in spots if _lies_in(spot, area) and not any(_meet(spot, each) for each in taken)
        ]
        places.append(free[0][:2] if free else None)
        taken += free[:1]
    return places


def x_axis(plot: RunPlot) -> tuple[float, float, list[float]]:
    """Its two ends, and its ticks."""
    least, most = min(point.x for point in plot.points), max(point.x for point in plot.points)
    if not plot.is_log:
        return -0.05, 1.05, [0, 0.2, 0.4, 0.6, 0.8, 1]
    low, high = least / 2, most * 2
    steps = (1, 2, 5) if high < 1000 * low else (1,)
    ticks = [step * 10.0**power for power in range(-6, 9) for step in steps]
    return low, high, [tick for tick in ticks if low <= tick <= high]


def accuracy_axis(plot: RunPlot) -> tuple[int, int]:
    """Its ends, in whole tens of per cent."""
    cells = [point.accuracy for point in plot.points]
    low = math.floor(10 * min(cell.low or 0 for cell in cells))
    return 10 * low, 10 * max(math.ceil(10 * max(cell.high or 1 for cell in cells)), low + 1)


def _lies_in(inner: Rectangle, outer: Rectangle) -> bool:
    return all(outer[at] <= inner[at] <= outer[at] + outer[at + 2] - inner[at + 2] for at in (0, 1))


def _meet(one: Rectangle, other: Rectangle) -> bool:
    return all(one[at] < other[at] + other[at + 2] and other[at] < one[at] + one[at + 2] for at in (0, 1))
