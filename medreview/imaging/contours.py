"""Smooth closed curves round the slices of masks. Points are complex numbers: column + row * 1j.

A curve passes between each voxel of its mask and each neighbour outside it, so smoothing removes the
voxels' stairs and changes nothing of what lies inside.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medreview.imaging.grid import Array

_MOST_SLIDE = 0.45  # Of a voxel. At a half, a point would reach a voxel's centre.
_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Contours:
    """The control points of closed quadratic splines, in no order."""

    points: Array
    following: Array  # For each point, the index of the next on its curve.
    preceding: Array
    owners: Array  # For each point, the index of its section.


def contours_of(sections: Sequence[tuple[Array, Array]]) -> Contours:
    """Each section comes with its first voxel's (column, row). One pass serves all, as that is quicker."""
    middles, following, count = [], [], 0
    for section, (column, row) in sections:
        points, order = _march(section)
        middles.append(points + complex(column, row))
        following.append(order + count)
        count += len(points)
    after = np.concatenate(following)
    before = np.empty_like(after)
    before[after] = np.arange(count)
    points = _without_stairs(np.concatenate(middles), after, before)
    # A spline cuts its control points' corners, which would shrink a single voxel by a quarter.
    points += (2 * points - points[after] - points[before]) / 8
    owners = np.repeat(np.arange(len(middles)), [len(each) for each in middles])
    return Contours(points, after, before, owners)


def _march(section: Array) -> tuple[Array, Array]:
    """Marching squares: the middle of each voxel face on the mask's edge, and the index of the next."""
    padded = np.zeros(np.add(section.shape, 2), np.uint8)
    padded[1:-1, 1:-1] = section
    pairs = padded[:, :-1] + 2 * padded[:, 1:]
    cases = pairs[:-1] + 4 * pairs[1:]
    crossed = np.flatnonzero(cases - np.uint8(1) < 14)  # Neither empty (0, which wraps round) nor full (15).
    rows, columns = np.divmod(crossed, cases.shape[1])
    centres, cases = (columns + 1j * rows)[:, None], cases.ravel()[crossed]
    saddles = (cases == 6) | (cases == 9)
    steps = [centres + _STEPS[cases, 0], centres[saddles] + _STEPS[cases[saddles], 1]]
    starts, ends = np.concatenate(steps).T
    # Each point ends one step and starts another, so sorting both lists pairs them.
    following = np.empty(len(starts), np.intp)
    following[_order(ends)] = _order(starts)
    return starts, following


def _order(points: Array) -> Array:
    return np.argsort(points.imag * 2**24 + points.real)


def _without_stairs(middles: Array, after: Array, before: Array) -> Array:
    """Each point slides towards a blurred copy of its curve, but only between its two voxels' centres."""
    neighbours = {1: (after, before)}
    for reach in (2, 4, 8):
        ahead, behind = neighbours[reach // 2]
        neighbours[reach] = ahead[ahead], behind[behind]

    def blurred(points: Array) -> Array:
        for reach in (1, 2, 2, 2):
            ahead, behind = neighbours[reach]
            points = (points[ahead] + points[behind] + 2 * points) * 0.25
        return points

    # Where a curve soon turns back, round a speck or a thin tip, blurring would eat the mask.
    ahead, behind = neighbours[8]
    freedom = _MOST_SLIDE * np.minimum(np.abs(middles[ahead] - middles[behind]) / 8, 1)
    rails = np.where(middles.real == np.floor(middles.real), 1, 1j)
    slides, points = np.zeros(len(middles)), middles
    for _ in range(_ROUNDS):
        goal = blurred(points)
        goal += blurred(points - goal)  # This gives back what blurring shrinks.
        along = goal[after] - goal[before]
        across = 1j * along.conj() / (np.abs(along) + 1e-9)
        gap, lean = ((goal - points) * across).real, (rails * across).real
        slides = np.clip(slides + gap * lean / (lean**2 + 0.05), -freedom, freedom)
        points = middles + slides * rails
    return points


def _steps() -> Array:
    """For each of a cell's 16 cases: [step, (start, end)]. Voxels that touch by a corner are joined."""
    corners, sides = (1, 2, 8, 4), (-0.5j, 0.5, 0.5j, -0.5)  # Clockwise. Each side follows its corner.
    table = np.zeros((16, 2, 2), complex)
    for case in range(1, 15):
        inside = [bool(case & corner) for corner in corners] * 2
        exits = [side for side in range(4) if inside[side] and not inside[side + 1]]
        for step, side in enumerate(exits):
            entry = inside.index(True, side + 1) - 1
            table[case, step] = sides[side], sides[entry % 4]
    return table


_STEPS = _steps()
