"""What a reader measures by hand on a slice: a length, a long and a short axis, or an ellipse."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from medreview.imaging.grid import Array
from medreview.imaging.image import Image


class Shape(StrEnum):
    RULER = "ruler"
    AXES = "long and short axis"
    ELLIPSE = "ellipse"


@dataclass(frozen=True, eq=False)
class Caliper:
    shape: Shape
    image: int
    axis: int  # It lies in a slice across this voxel axis.
    frame: int
    points: Array  # LPS: the ends of each line, or opposite corners of the ellipse's box.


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


def read_caliper(caliper: Caliper, image: Image) -> Measurement:
    arguments = {"points_lps_mm" if image.located else "points": caliper.points.round(2).tolist()}
    if caliper.shape is Shape.ELLIPSE:
        values = ellipse_values(caliper, image)
        if values.size == 0:
            return Measurement("", "", "no pixels", {})
        unit = "HU" if image.in_hounsfield_units else ""
        mean, deviation = float(values.mean()), float(values.std(ddof=1)) if values.size > 1 else 0.0
        result: dict[str, Any] = {"mean": round(mean, 1), "sd": round(deviation, 1), "pixels": values.size}
        value, text = f"{mean:.1f}", f"mean {mean:.1f} {unit}".strip() + f", SD {deviation:.1f}"
    else:
        voxels = image.grid.to_voxel(caliper.points)
        unit = "mm" if _is_calibrated(image, voxels) else "px"
        ends = caliper.points if unit == "mm" else voxels
        lengths = sorted(np.linalg.norm(ends[1::2] - ends[::2], axis=1).round(1).tolist(), reverse=True)
        result = {f"lengths_{unit}": lengths}
        value = " × ".join(f"{length:.1f}" for length in lengths)
        text = f"{value} {unit}"
    return Measurement(
        value, unit, text, {"name": caliper.shape.value, "arguments": arguments, "result": result}
    )


def ellipse_values(caliper: Caliper, image: Image) -> Array:
    """The values of the voxels whose centres lie inside."""
    grid = image.grid
    corners = grid.to_voxel(caliper.points)
    low, high = grid.nearest_index(corners.min(axis=0)), grid.nearest_index(corners.max(axis=0))
    indices = np.stack(np.meshgrid(*map(np.arange, low, high + 1), indexing="ij"), axis=-1).reshape(-1, 3)
    even = np.delete(grid.to_even(corners), caliper.axis, axis=1)
    radii = np.maximum(np.abs(even[1] - even[0]) / 2, 1e-9)
    offsets = (np.delete(grid.to_even(indices + 0.5), caliper.axis, axis=1) - even.mean(axis=0)) / radii
    i, j, k = indices[(offsets**2).sum(axis=1) <= 1].T
    values = image.pixels[caliper.frame][k, j, i].astype(float)
    return values[np.isfinite(values)]


def perpendicular_end(long_axis: Array, start: Array, pointer: Array) -> Array:
    """The end nearest to the pointer of a line from `start` at right angles to the long axis."""
    along = long_axis[1] - long_axis[0]
    return pointer - along * ((pointer - start) @ along) / (along @ along)


def _is_calibrated(image: Image, voxels: Array) -> bool:
    if (box := image.calibrated_box) is None:
        return image.calibrated
    return bool(((voxels[:, :2] >= box[:2]) & (voxels[:, :2] <= box[2:])).all())
