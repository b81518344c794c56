"""The outline of one connected part of a picture: its length, and the ellipse that fits it."""

import numpy as np

from medreview.imaging.grid import Array

# (x, y), clockwise from the right.
_NEIGHBOURS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))


def outer_contour(part: Array) -> Array:
    """The (x, y) of its border pixels in order, by Moore's tracing. A thin arm is walked both ways."""
    filled = np.pad(part, 1)
    y, x = divmod(int(filled.argmax()), filled.shape[1])
    points: list[tuple[int, int]] = []
    first_move, heading = None, 7
    while True:
        turns = ((heading + 6 + turn) % 8 for turn in range(8))
        found = next((way for way in turns if filled[y + _NEIGHBOURS[way][1], x + _NEIGHBOURS[way][0]]), None)
        if found is None or (x, y, found) == first_move:
            return np.array(points or [(x, y)]) - 1
        first_move, heading = first_move or (x, y, found), found
        points.append((x, y))
        x, y = x + _NEIGHBOURS[found][0], y + _NEIGHBOURS[found][1]


def closed_length(points: Array) -> float:
    return float(np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).sum())


def elongation(points: Array) -> float:
    """The long axis over the short one, of the ellipse that fits by least squares."""
    x, y = (points - points.mean(axis=0)).T
    terms = np.column_stack([x * x, y * y, x * y, x, y])
    a, b, c, *_ = np.linalg.lstsq(terms, np.ones(len(x)), rcond=None)[0]
    low, high = np.linalg.eigvalsh([[a, c / 2], [c / 2, b]])
    return float(np.sqrt(high / low)) if low > 1e-12 else float("inf")
