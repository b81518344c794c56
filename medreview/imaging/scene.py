"""What the 3D pane shows, as plain data that can be sent to the process that renders it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from medreview.imaging.colours import Overlay, is_lesion
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.windowing import Window

_VOLUME_SIDE = 192
_ORGAN_SIDE, _DETAILED_SIDE = 56, 144
_LEAST_FIELD_MM = 80
_VESSEL = re.compile(r"vein|vena|vessel|arter|aort|duct", re.IGNORECASE)
_ORGAN_OPACITY = 0.22

# Rows: the LPS directions of screen right, screen up, and towards the viewer.
VIEWS = {
    "Front": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "Back": ((-1, 0, 0), (0, 0, 1), (0, 1, 0)),
    "Left": ((0, 1, 0), (0, 0, 1), (1, 0, 0)),
    "Right": ((0, -1, 0), (0, 0, 1), (-1, 0, 0)),
    "Head": ((-1, 0, 0), (0, -1, 0), (0, 0, 1)),
    "Feet": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
}

# Rows of (value, red, green, blue, opacity per mm). CT values are HU; the others are shares of the window.
Transfer = tuple[tuple[float, float, float, float, float], ...]
CT_PRESETS: dict[str, Transfer] = {
    "Faint bone": ((170, 0.7, 0.65, 0.6, 0), (400, 0.9, 0.87, 0.8, 0.03), (1100, 1, 1, 1, 0.2)),
    "Bone": ((150, 0.6, 0.25, 0.2, 0), (300, 0.9, 0.75, 0.6, 0.3), (900, 1, 1, 0.95, 0.9)),
    "Vessels": ((100, 0.5, 0.05, 0.05, 0), (220, 0.9, 0.25, 0.2, 0.2), (600, 1, 0.95, 0.85, 0.7)),
    "Lungs": (
        (-950, 0.3, 0.5, 0.9, 0),
        (-700, 0.5, 0.75, 1, 0.02),
        (-450, 1, 0.8, 0.8, 0.03),
        (-350, 1, 0.8, 0.8, 0),
    ),
    "Skin": ((-500, 0.8, 0.6, 0.5, 0), (-150, 0.9, 0.72, 0.6, 0.8), (1000, 1, 1, 1, 0.9)),
}
MR_PRESETS: dict[str, Transfer] = {
    "Faint tissue": ((0.15, 0.6, 0.6, 0.6, 0), (0.5, 0.8, 0.8, 0.8, 0.006), (1, 1, 1, 1, 0.012)),
    "Tissue": ((0.15, 0.45, 0.35, 0.33, 0), (0.45, 0.85, 0.72, 0.68, 0.3), (1, 1, 1, 1, 0.7)),
    "Brightest": ((0.6, 0.8, 0.4, 0.2, 0), (1, 1, 1, 0.9, 0.5)),
}
MASKS_ONLY = "Masks only"


@dataclass(frozen=True, eq=False)
class Block:
    values: Array  # [k, j, i], evenly spaced.
    index_to_lps: Array  # 4 × 4


@dataclass(frozen=True, eq=False)
class Scene:
    volume: Block | None  # 8 bits, spanning `window`.
    window: Window
    in_hounsfield_units: bool
    surfaces: dict[str, tuple[Block, int]]  # By name: the mask and its colour.
    corners: Array  # Of what the camera takes in.


@dataclass(frozen=True, eq=False)
class Shot:
    width: int
    height: int
    axes: Array
    zoom: float
    preset: str
    coarse: bool = False
    opacities: dict[str, float] = field(default_factory=dict)  # Of the surfaces that are shown.
    lines: Sequence[tuple[Array, int]] = ()  # Pairs of LPS points, and their colour.


def presets_for(image: Image, names: Sequence[str]) -> list[str]:
    """For these masks. The first is the default: an organ shows where they lie, or else the scan does."""
    faint, *solid = CT_PRESETS if image.in_hounsfield_units else MR_PRESETS
    if not names:
        return [*solid, faint]
    if len(names) == 1 or all(map(is_lesion, names)):
        return [faint, *solid, MASKS_ONLY]
    return [MASKS_ONLY, faint, *solid]


def opacities_of(overlays: Sequence[Overlay]) -> dict[str, float]:
    """Organs are translucent where there is a lesion or a vessel to be seen inside them."""
    names = [each.structure.name for each in overlays]
    organ = _ORGAN_OPACITY if any(map(_lies_in_organs, names)) else 1.0
    return {name: 1.0 if _lies_in_organs(name) else organ for name in names}


def scene_of(image: Image, frame: int, overlays: Sequence[Overlay], with_volume: bool) -> Scene:
    assert image.window is not None
    window = Window.spanning(-1024, 1526) if image.in_hounsfield_units else image.window
    surfaces = {}
    for overlay in overlays:
        structure = overlay.structure
        side = _DETAILED_SIDE if _lies_in_organs(structure.name) else _ORGAN_SIDE
        surfaces[structure.name] = _block(image, structure.voxels, structure.low, side), overlay.colour
    if with_volume or not overlays:
        corners = image.grid.to_lps(box_corners((0, 0, 0), image.grid.size))
        return Scene(_volume(image, frame, window), window, image.in_hounsfield_units, surfaces, corners)
    boxes = [box_corners(each.structure.low, each.structure.high) for each in overlays]
    points = image.grid.to_lps(np.concatenate(boxes))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = np.maximum(np.ptp(points, axis=0), _LEAST_FIELD_MM) * 0.55
    return Scene(
        None, window, image.in_hounsfield_units, surfaces, box_corners(middle - reach, middle + reach)
    )


def rotated(axes: Array, across: float, down: float) -> Array:
    """The view after the patient is turned by these angles, in radians, as a drag would turn them."""
    right, up, out = axes
    right, out = right * np.cos(across) + out * np.sin(across), out * np.cos(across) - right * np.sin(across)
    up, out = up * np.cos(down) - out * np.sin(down), out * np.cos(down) + up * np.sin(down)
    return np.array([right, up, out])


def box_edges(corners: Array) -> Array:
    """The ends of the twelve edges between the corners that `box_corners` gives."""
    return corners[
        [end for start in range(8) for bit in (1, 2, 4) if not start & bit for end in (start, start | bit)]
    ]


def _lies_in_organs(name: str) -> bool:
    if "edema" in name.casefold():  # It surrounds its tumour, as an organ does.
        return False
    return is_lesion(name) or _VESSEL.search(name) is not None


def _volume(image: Image, frame: int, window: Window) -> Block:
    pixels = image.pixels[frame][..., 1] if image.is_colour else image.pixels[frame]
    block = _block(image, pixels, np.zeros(3, int), _VOLUME_SIDE)
    levels = (np.nan_to_num(block.values.astype(np.float32)) - window.level) * (255 / window.width) + 128
    return Block(levels.clip(0, 255).astype(np.uint8), block.index_to_lps)


def _block(image: Image, values: Array, low: Array, side: int) -> Block:
    """A coarser copy with near-cubic voxels, at most `side` across, and even slices."""
    grid = image.grid
    start, end = grid.to_even([low, low + values.shape[::-1]])
    lengths = (end - start) * grid.spacing
    counts = np.clip(np.rint(lengths / lengths.max() * side), 2, np.maximum(values.shape[::-1], 2)).astype(
        int
    )
    if grid.slice_stops is not None:
        counts[2] = max(counts[2], min(side, 4 * len(values)))
    steps = (end - start) / counts
    for axis in (2, 1, 0):
        centres = np.tile(start, (counts[axis], 1))
        centres[:, axis] += (np.arange(counts[axis]) + 0.5) * steps[axis]
        picks = (grid.from_even(centres)[:, axis] - low[axis]).astype(int)
        values = values.take(picks, axis=2 - axis, mode="clip")
    index_to_lps = np.eye(4)
    index_to_lps[:3, :3], index_to_lps[:3, 3] = (
        grid.axes * steps,
        grid.corner + grid.axes @ (start + steps / 2),
    )
    return Block(values, index_to_lps)
