"""The patient's side on which a box or a structure lies. The midline comes from the body, not from x = 0.

A picture with no orientation is taken as radiologists hang it, with the patient's left on its right.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from medreview.domain.boxes import corners_in_3d
from medreview.domain.sample import Box
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure

Side = Literal["left", "right"]

_PROBES = 96  # Along each axis.
_AIR_HU = -500
_MOSTLY = 0.8
_DOUBT = 0.03  # Of the body's width: the midline is known no better.


@dataclass(frozen=True)
class Midline:
    x: float  # In LPS, so larger is further to the patient's left.
    body_width: float

    def side_of(self, xs: Array) -> Side | None:
        """None for what straddles the midline, or lies too near it to tell."""
        if abs(xs.mean() - self.x) < _DOUBT * self.body_width:
            return None
        on_left = (xs > self.x).mean()
        if on_left >= _MOSTLY:
            return "left"
        return "right" if on_left <= 1 - _MOSTLY else None


def midline_of(image: Image) -> Midline | None:
    """None where left and right cannot be told: a sagittal slice, or a volume with no orientation."""
    if not (image.oriented if image.is_volume else abs(image.grid.normal(2)[0]) < 0.5):
        return None
    steps = np.maximum(np.array(image.grid.size) // _PROBES, 1)
    values = image.pixels[0, :: steps[2], :: steps[1], :: steps[0]].astype(np.float32)
    values = np.nan_to_num(values.mean(axis=-1) if image.is_colour else values)
    if image.inverted:
        values = -values
    low, high = np.percentile(values, (1, 99))
    body = values > (_AIR_HU if image.in_hounsfield_units else low + 0.1 * (high - low))
    voxels = np.argwhere(body if body.any() else ~body)[:, ::-1] * steps + 0.5
    # From the body's outline, which a white lung or a large tumour does not move.
    right, left = np.percentile(image.grid.to_lps(voxels)[:, 0], (2, 98))
    return Midline(float(left + right) / 2, float(left - right))


def side_of_box(box: Box, image: Image, midline: Midline | None) -> Side | None:
    if midline is None or (len(box) == 4 and image.is_volume):
        return None
    xs = image.grid.to_lps(box_corners(*corners_in_3d(box)))[:, 0]
    return midline.side_of(np.linspace(xs.min(), xs.max(), 101))


def side_of_structure(structure: Structure, image: Image, midline: Midline | None) -> Side | None:
    if midline is None:
        return None
    filled = np.flatnonzero(structure.voxels)
    k, j, i = np.unravel_index(filled[:: len(filled) // 20_000 + 1], structure.voxels.shape)
    return midline.side_of(image.grid.to_lps(np.column_stack([i, j, k]) + structure.low + 0.5)[:, 0])
