"""Where a scatter's points and ticks lie, in a square of 100 by 100 with y downwards."""

import math
from dataclasses import dataclass

from medreview.scoring.figure import Scatter


@dataclass(frozen=True)
class Plot:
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
