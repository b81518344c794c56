"""Whether evidence can be seen in a pane, and the zoom and pan that show it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane, ScreenMap, Viewport

_EDGE = 0.06  # The share of a pane, at each side, in which a thing is too easily missed.
_NARROWEST_FIELD_MM = 200  # A 3 cm lesion is then a seventh of the pane, with its organ around it.
_ROOM_AROUND_EVIDENCE = 4
_ROOM_AROUND_BODY = 1.07
_AIR_HU = -500


@dataclass(frozen=True, eq=False)
class Landmark:
    """A box or a mask, in voxel coordinates."""

    low: Array
    high: Array
    anchor: Array
    voxels: Array | None = None  # A mask's, [k, j, i].

    def is_in_sight(self, screen: ScreenMap, slice_index: int) -> bool:
        axis = screen.plane.axis
        if not (self.low[axis] < slice_index + 1 and slice_index < self.high[axis]):
            return False
        if self.voxels is None:
            return shows(screen, self.anchor)
        (i0, j0, k0), (i1, j1, k1) = (
            (_well_inside(screen, slice_index) - self.low).clip(0).astype(int).tolist()
        )
        return bool(self.voxels[k0:k1, j0:j1, i0:i1].any())


@lru_cache(maxsize=8)
def _well_inside(screen: ScreenMap, slice_index: int) -> Array:
    """The corners of the box of voxels that a pane shows clear of its edges."""
    shares = [(x, y) for x in (_EDGE, 1 - _EDGE) for y in (_EDGE, 1 - _EDGE)]
    seen = np.array([screen.to_voxel(screen.size * share, slice_index) for share in shares])
    return np.array([np.floor(seen.min(axis=0)), np.ceil(seen.max(axis=0))])


def together(evidence: Sequence[Landmark]) -> Landmark | None:
    if not evidence:
        return None
    low = np.min([each.low for each in evidence], axis=0)
    return Landmark(low, np.max([each.high for each in evidence], axis=0), evidence[0].anchor)


def shows(screen: ScreenMap, voxel: Array) -> bool:
    """At an edge of the pane, a point counts only if the image ends there too."""
    point = screen.to_screen(voxel)
    if all(_EDGE <= share <= 1 - _EDGE for share in (point / screen.size).tolist()):
        return True
    corners = screen.to_screen(box_corners((0, 0, 0), screen.plane.grid.size))
    first = np.where(corners.min(axis=0) >= -1, -1, _EDGE * screen.size)
    last = np.where(corners.max(axis=0) <= screen.size + 1, screen.size + 1, (1 - _EDGE) * screen.size)
    return bool(((first <= point) & (point <= last)).all())


def offset_of(plane: Plane, voxel: Array) -> Array:
    """Millimetres right of and below the image's centre: the pan that puts this point in a pane's middle."""
    return plane.grid.to_even(voxel)[..., plane.in_plane] @ plane.matrix.T - plane.centre


def around(plane: Plane, zoom: float, voxel: Array, within: Array | None = None) -> Viewport:
    """As near to centred on the point as leaves no more black than need be around the corners `within`."""
    if within is None:
        within = box_corners((0, 0, 0), plane.grid.size)
    offsets = offset_of(plane, within)
    middle = (offsets.min(axis=0) + offsets.max(axis=0)) / 2
    # Whatever its shape, a pane shows at least the image's extent over the zoom.
    play = ((np.ptp(offsets, axis=0) - plane.extent / zoom) / 2).clip(0)
    x, y = offset_of(plane, voxel).clip(middle - play, middle + play)
    return Viewport(zoom, (float(x), float(y)))


def opening_zoom(plane: Plane, body: Array, evidence: Array | None) -> float:
    """The body fills the pane; or, for small evidence, a part of it does. Both are given by their corners."""
    field = np.ptp(offset_of(plane, body), axis=0) * _ROOM_AROUND_BODY
    if evidence is not None:
        needed = np.ptp(offset_of(plane, evidence), axis=0).max() * _ROOM_AROUND_EVIDENCE
        field = np.minimum(field, max(needed, _NARROWEST_FIELD_MM))
    return float((plane.extent / field).min())


def body_corners(image: Image) -> Array:
    """The box around all that is not air, from a coarse sample of the scan."""
    size = np.array(image.grid.size)
    steps = np.maximum(size // (48, 48, 12), 1)
    coarse = image.pixels[0, :: steps[2], :: steps[1], :: steps[0]]
    if image.is_colour or image.inverted or image.window is None:
        return box_corners((0, 0, 0), size)
    background = _AIR_HU if image.in_hounsfield_units else image.window.level - 0.4 * image.window.width
    solid = coarse > background
    tissue = solid[:, 1:] & solid[:, :-1]  # A table or a blanket is thinner than two rows of the sample.
    if not tissue.any():
        return box_corners((0, 0, 0), size)
    filled = [np.flatnonzero(tissue.any(axis=others)) for others in ((0, 1), (0, 2), (1, 2))]
    low = np.array([each[0] - 0.5 for each in filled]) * steps
    high = np.array([each[-1] + 1 for each in filled]) * steps + (0, steps[1], 0)
    return box_corners(low.clip(0), np.minimum(high, size))
