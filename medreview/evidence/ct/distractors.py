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
    numbers = numbers_to_offer(value, unit, slices, random)
    if unit in ("count", "slice"):
        return [str(each) for each in numbers]
    decimals = 2 if unit == "ratio" or (unit in ("cm³", "%") and min(numbers) < 1) else 1
    return [f"{each:z.{decimals}f}{_SUFFIXES.get(unit, f' {unit}')}" for each in numbers]


def numbers_to_offer(
    value: float, unit: str, slices: int, random: Random, count: int = OPTIONS
) -> list[float]:
    """The answer comes first."""
    if unit == "count":  # The same few for any answer among them.
        start = int(value) // count * count
        return [start + (int(value) + step) % count for step in range(count)]
    if unit == "slice":  # Evenly round the scan.
        return [(int(value) - 1 + step * slices // count) % slices + 1 for step in range(count)]
    low, high = _LIMITS.get(unit, (0, inf))
    rungs = list(accumulate((random.uniform(0.8, 1.2) for _ in range(count - 1)), initial=0.0))
    ladders = [[_stepped(value, unit, rung - own) for rung in rungs] for own in rungs]
    possible = [ladder for ladder in ladders if all(low <= each <= high or each == value for each in ladder)]
    return sorted(random.choice(possible or ladders), key=lambda each: each != value)


def _stepped(value: float, unit: str, steps: float) -> float:
    """A step is well beyond what the audit, or a careful reader, would call the same."""
    if unit.startswith("HU"):
        return value + steps * max(7, 0.12 * abs(value))
    least = {"mm": 3.0, "cm³": 0.1}.get(unit, 0.05)
    return value * 1.3**steps if value > 10 * least else value + steps * max(least, 0.25 * value)
