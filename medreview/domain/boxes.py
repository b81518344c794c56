"""Boxes in an image's own pixel coordinates, in two or three dimensions.

An edit lands on a whole pixel, and leaves every number that it does not touch exactly as it was.
"""

from collections.abc import Mapping, Sequence

from medreview.domain.sample import Box


def corners(box: Box) -> tuple[Box, Box]:
    half = len(box) // 2
    return box[:half], box[half:]


def corners_in_3d(box: Box) -> tuple[Box, Box]:
    """A box on a picture fills its one slice."""
    low, high = corners(box)
    return (*low, 0)[:3], (*high, 1)[:3]


def between(start: Sequence[float], end: Sequence[float], size: Sequence[int]) -> Box | None:
    """The ordered box between two opposite corners, clipped to the image; None if it is empty."""
    spans = [
        sorted(_clamp(round(value), 0, limit) for value in (first, second))
        for first, second, limit in zip(start, end, size, strict=True)
    ]
    if any(low == high for low, high in spans):
        return None
    return (*(low for low, _ in spans), *(high for _, high in spans))


def moved(box: Box, shifts: Mapping[int, float], size: Sequence[int]) -> Box:
    """Shifts along the given axes. The box stops at the image's border and keeps its size."""
    numbers, half = list(box), len(box) // 2
    for axis, shift in shifts.items():
        step = _clamp(round(shift), min(0, -box[axis]), max(0, size[axis] - box[axis + half]))
        numbers[axis] += step
        numbers[axis + half] += step
    return tuple(numbers)


def resized(box: Box, shifts: Mapping[int, float], size: Sequence[int]) -> Box:
    """Shifts the edges at the given positions in the box. One dragged across its opposite swaps with it."""
    numbers, half = list(box), len(box) // 2
    for position, shift in shifts.items():
        axis = position % half
        opposite = box[(position + half) % len(box)]
        edge = _clamp(round(box[position] + shift), 0, size[axis])
        if shift and edge != opposite:
            numbers[axis], numbers[axis + half] = sorted((edge, opposite))
    return tuple(numbers)


def _clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))
