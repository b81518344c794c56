"""What a reader measures by hand on a slice: lengths and their ratio, an angle, an area, or an ellipse."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image

_AREA_STRIPS = 256
_MOST_HANDLES = 12


class Shape(StrEnum):
    """The values are stored in projects, and name the tool in a trace step."""

    RULER = "ruler"  # Its two ends.
    AXES = "long and short axis"  # The ends of one line, then of the other.
    RATIO = "ratio"  # Likewise. The first is divided by the second.
    ANGLE = "angle"  # One arm's end, the vertex, and the other arm's end.
    AREA = "area"  # The outline's corners.
    ELLIPSE = "ellipse"  # Opposite corners of its box.


class ImageIdentity(NamedTuple):
    path: str  # As the sample gives it.
    series: str
    fingerprint: str  # Another file may come to lie at that path.


@dataclass(frozen=True, eq=False)
class Caliper:
    shape: Shape
    image: ImageIdentity
    axis: int  # It was drawn in a slice across this voxel axis.
    frame: int
    points: Array  # In its own image's voxel coordinates.
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Measurement:
    value: str  # The number that an answer would give.
    unit: str
    text: str  # In full.
    tool: dict[str, Any]  # As a trace step records it.

    def as_answer(self, question: str) -> str:
        """Bare if the question names the unit, so that "in cm" is never answered with a bare 34 of mm."""
        named = re.search(rf"(?<!\w){re.escape(self.unit)}(?!\w)", question)
        return self.value if named or not self.unit else f"{self.value} {self.unit}"


class _Reading(NamedTuple):
    value: str
    unit: str
    text: str
    result: dict[str, Any]


_NOTHING = _Reading("", "", "", {})


def read_caliper(caliper: Caliper, image: Image) -> Measurement:
    """Of one that is still being drawn, as much as can be said."""
    value, unit, text, result = _READERS[caliper.shape](caliper, image)
    points = image.grid.to_lps(caliper.points).round(2).tolist()
    arguments = {"points_lps_mm" if image.located else "points": points}
    return Measurement(
        value, unit, text, {"name": caliper.shape.value, "arguments": arguments, "result": result}
    )


def with_caveat(text: str, caveat: str) -> str:
    return f"{text} ({caveat})" if caveat else text


def _read_lengths(caliper: Caliper, image: Image) -> _Reading:
    ends, unit = _in_units(caliper, image)
    lengths = sorted(_lengths(ends).round(1).tolist(), reverse=True)
    value = " × ".join(f"{length:.1f}" for length in lengths)
    return _Reading(
        value, unit, with_caveat(f"{value} {unit}", image.length_caveat), {f"lengths_{unit}": lengths}
    )


def _read_ratio(caliper: Caliper, image: Image) -> _Reading:
    if len(caliper.points) < 4:
        return _read_lengths(caliper, image)
    ends, unit = _in_units(caliper, image)
    first, second = _lengths(ends).tolist()
    if second == 0:
        return _NOTHING
    ratio = first / second
    result = {"ratio": round(ratio, 2), f"lengths_{unit}": [round(first, 1), round(second, 1)]}
    return _Reading(f"{ratio:.2f}", "", f"{first:.1f} / {second:.1f} {unit} = {ratio:.2f}", result)


def _read_angle(caliper: Caliper, image: Image) -> _Reading:
    if len(caliper.points) < 3:
        return _NOTHING
    start, vertex, end = image.grid.to_lps(caliper.points)
    first, second = start - vertex, end - vertex
    if not (first.any() and second.any()):
        return _NOTHING
    degrees = float(np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second)), first @ second)))
    return _Reading(f"{degrees:.1f}", "degrees", f"{degrees:.1f}°", {"degrees": round(degrees, 1)})


def _read_area(caliper: Caliper, image: Image) -> _Reading:
    if len(caliper.points) < 3:
        return _NOTHING
    corners, unit = _in_units(caliper, image)
    # Into the outline's own plane, which on an aligned volume is not one of its slices.
    offsets = corners - corners.mean(axis=0)
    directions = np.linalg.svd(offsets, full_matrices=False).Vh[:2]
    area = enclosed_area(offsets @ directions.T)
    text = with_caveat(f"{area:.1f} {unit}²", image.length_caveat)
    return _Reading(f"{area:.1f}", f"{unit}²", text, {f"area_{unit}2": round(area, 1)})


def _read_ellipse(caliper: Caliper, image: Image) -> _Reading:
    values = ellipse_values(caliper, image)
    if values.size == 0:
        return _Reading("", "", "no pixels", {})
    if image.suv_factor:
        mean, most = float(values.mean()) * image.suv_factor, float(values.max()) * image.suv_factor
        suv = {"suv_mean": round(mean, 2), "suv_max": round(most, 2), "pixels": values.size}
        return _Reading(f"{mean:.2f}", "SUV", f"SUV mean {mean:.2f}, max {most:.2f}", suv)
    unit = image.value_unit
    mean, deviation = float(values.mean()), float(values.std(ddof=1)) if values.size > 1 else 0.0
    result = {"mean": round(mean, 1), "sd": round(deviation, 1), "pixels": values.size}
    return _Reading(f"{mean:.1f}", unit, f"mean {mean:.1f} {unit}".strip() + f", SD {deviation:.1f}", result)


_READERS = {
    Shape.RULER: _read_lengths,
    Shape.AXES: _read_lengths,
    Shape.RATIO: _read_ratio,
    Shape.ANGLE: _read_angle,
    Shape.AREA: _read_area,
    Shape.ELLIPSE: _read_ellipse,
}


def enclosed_area(corners: Array) -> float:
    """Strip by strip. The shoelace formula would let the loops of a crossed outline cancel each other."""
    (x, y), (next_x, next_y) = corners.T, np.roll(corners, -1, axis=0).T
    borders = np.union1d(y, np.linspace(y.min(), y.max(), _AREA_STRIPS))
    middles = (borders[1:, None] + borders[:-1, None]) / 2
    crosses = (y < middles) != (next_y < middles)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = np.where(crosses, x + (middles - y) / (next_y - y) * (next_x - x), np.nan)
    # From left to right, the crossings go in and out by turns.
    widths = np.nansum(np.diff(np.sort(crossings, axis=1), axis=1)[:, ::2], axis=1)
    return float(widths @ np.diff(borders))


def ellipse_values(caliper: Caliper, image: Image) -> Array:
    """The values of the voxels whose centres lie inside, on the slice of its middle."""
    grid, corners = image.grid, caliper.points.copy()
    corners[:, caliper.axis] = corners[:, caliper.axis].mean()
    low, high = grid.nearest_index(corners.min(axis=0)), grid.nearest_index(corners.max(axis=0))
    indices = np.stack(np.meshgrid(*map(np.arange, low, high + 1), indexing="ij"), axis=-1).reshape(-1, 3)
    even = np.delete(grid.to_even(corners), caliper.axis, axis=1)
    radii = np.maximum(np.abs(even[1] - even[0]) / 2, 1e-9)
    offsets = (np.delete(grid.to_even(indices + 0.5), caliper.axis, axis=1) - even.mean(axis=0)) / radii
    i, j, k = indices[(offsets**2).sum(axis=1) <= 1].T
    values = image.pixels[caliper.frame][k, j, i].astype(float)
    return values[np.isfinite(values)]


def lines_of(caliper: Caliper, grid: Grid) -> list[Array]:
    """What is drawn of it: chains of points, in voxel coordinates."""
    points = caliper.points
    if caliper.shape is Shape.ELLIPSE:
        even = grid.to_even(points)
        turns = np.linspace(0, 2 * np.pi, 65)
        circle = np.insert(np.c_[np.cos(turns), np.sin(turns)], caliper.axis, 0, axis=1)
        return [grid.from_even(even.mean(axis=0) + circle * (even[1] - even[0]) / 2)]
    if caliper.shape is Shape.AREA:
        return [np.vstack([points, points[0]])]
    if caliper.shape is Shape.ANGLE:
        return [points]
    return list(points.reshape(-1, 2, 3))


def handles_of(caliper: Caliper) -> list[int]:
    """The numbers of the points that can be dragged. A free outline has too many for all."""
    count = len(caliper.points)
    handles: list[int] = np.linspace(0, count, min(count, _MOST_HANDLES), endpoint=False).astype(int).tolist()
    return handles


def with_handle_moved(caliper: Caliper, handle: int, shift_lps: Array, grid: Grid) -> Array:
    """Its new points. Those between two handles follow in part, and a short axis stays square."""
    handles, count = handles_of(caliper), len(caliper.points)
    shares = np.interp(np.arange(count), handles, np.equal(handles, handle), period=count)
    points = grid.to_voxel(grid.to_lps(caliper.points) + shares[:, None] * shift_lps)
    if caliper.shape is Shape.AXES:
        return squared(points, 3 if handle == 3 else 2, grid)
    return points


def squared(ends: Array, held: int, grid: Grid) -> Array:
    """Two lines, the second turned to a right angle with the first. Its end number `held` stays put."""
    lps, free = grid.to_lps(ends), 5 - held
    along = lps[1] - lps[0]
    if along.any():
        lps[free] -= along * ((lps[free] - lps[held]) @ along) / (along @ along)
    return grid.to_voxel(lps)


def _lengths(ends: Array) -> Array:
    return np.linalg.norm(ends[1::2] - ends[::2], axis=1)


def _in_units(caliper: Caliper, image: Image) -> tuple[Array, str]:
    if _is_calibrated(image, caliper.points):
        return image.grid.to_lps(caliper.points), "mm"
    return caliper.points, "px"


def _is_calibrated(image: Image, voxels: Array) -> bool:
    if (box := image.calibrated_box) is None:
        return image.calibrated
    return bool(((voxels[:, :2] >= box[:2]) & (voxels[:, :2] <= box[2:])).all())
