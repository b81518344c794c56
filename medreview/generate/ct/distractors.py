"""Wrong numbers that do not give the right one away.

The options are a ladder with uneven steps, all to one precision, and the answer is on any rung alike.
"""

from itertools import accumulate
from math import inf
from random import Random

OPTIONS = 4
_LIMITS = {"%": (0, 100), "HU": (-inf, inf)}
_SUFFIXES = {"ratio": "", "%": "%", "HU difference": " HU"}


def numeric_options(value: float, unit: str, slices: int, random: Random) -> list[str]:
    """The answer comes first."""
    if unit == "count":  # The same four for any answer among them.
        start = int(value) // OPTIONS * OPTIONS
        return [str(start + (int(value) + step) % OPTIONS) for step in range(OPTIONS)]
    if unit == "slice":  # Evenly round the scan.
        return [str((int(value) - 1 + step * slices // OPTIONS) % slices + 1) for step in range(OPTIONS)]
    low, high = _LIMITS.get(unit, (0, inf))
    rungs = list(accumulate((random.uniform(0.8, 1.2) for _ in range(OPTIONS - 1)), initial=0.0))
    ladders = ([_stepped(value, unit, rung - own) for rung in rungs] for own in rungs)
    possible = [ladder for ladder in ladders if all(low <= each <= high or each == value for each in ladder)]
    ladder = random.choice(possible)
    decimals = 2 if unit == "ratio" or (unit in ("cm³", "%") and min(ladder) < 1) else 1
    ladder.sort(key=lambda each: each != value)
    return [f"{each:z.{decimals}f}{_SUFFIXES.get(unit, f' {unit}')}" for each in ladder]


def _stepped(value: float, unit: str, steps: float) -> float:
    """A step is well beyond what the audit, or a careful reader, would call the same."""
    if unit.startswith("HU"):
        return value + steps * max(7, 0.12 * abs(value))
    least = {"mm": 3.0, "cm³": 0.1}.get(unit, 0.05)
    return value * 1.3**steps if value > 10 * least else value + steps * max(least, 0.25 * value)
