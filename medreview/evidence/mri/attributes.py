"""MM-NeuroOnco's size, shape, spread and location of a lesion, on the slice where it is largest."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import pi

import numpy as np

from medreview.evidence.rules import Rules
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane
from medreview.imaging.structure import Structure, crop

# Cells of the picture, row by row. They say nothing of the patient's sides.
CELLS = (
    *("upper left", "upper centre", "upper right"),
    *("centre left", "centre", "centre right"),
    *("lower left", "lower centre", "lower right"),
)
# (x, y), clockwise from the right.
_NEIGHBOURS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))


@dataclass(frozen=True)
class LesionSlice:
    mask: Array  # Booleans, [row, column], as a pane shows the slice.
    pixel: tuple[float, float]  # A pixel's width and height.
    box: tuple[int, ...]  # On the image's own axes. In a volume it is one slice thick.


def fullest_slice(structures: Sequence[Structure], image: Image) -> LesionSlice | None:
    """Of all the structures together. In a volume: the axial slice with most, and of equals the highest."""
    if not structures:
        return None
    whole = np.zeros(image.grid.size, bool, order="F")  # [i, j, k]
    for each in structures:
        whole[tuple(map(slice, each.low, each.high))] |= each.voxels.T
    plane = Plane(image)
    areas = whole.sum(axis=tuple(plane.in_plane))
    fullest = np.flatnonzero(areas == areas.max())
    index = int(fullest[-1 if plane.upwards > 0 else 0])
    section = np.take(whole, [index], plane.axis)
    found = crop(section.T)
    assert found is not None
    low = found[0] + index * np.eye(3, dtype=int)[plane.axis]
    corners = np.array([low, low + found[1].shape[::-1]])[:, : 3 if image.is_volume else 2]

    across = int(np.abs(plane.matrix[0] / np.linalg.norm(plane.matrix, axis=0)).argmax())
    mask = section.squeeze(plane.axis).transpose(1 - across, across)
    right, down = np.sign([plane.matrix[0, across], plane.matrix[1, 1 - across]]).astype(int)
    width, height = image.grid.spacing[plane.in_plane][[across, 1 - across]]
    return LesionSlice(mask[::down, ::right], (float(width), float(height)), tuple(corners.ravel().tolist()))


@dataclass(frozen=True)
class LesionMeasures:
    share: float  # Of the slice's area.
    parts: tuple[int, ...]  # Pixels in each, the largest first.
    circularity: float  # Of the largest.
    elongation: float
    centroid: tuple[float, float]  # As shares of the picture's width and height, from its upper left.

    @property
    def dominance(self) -> float:
        return self.parts[0] / sum(self.parts)


def measure_lesion(lesion: LesionSlice) -> LesionMeasures:
    import SimpleITK as sitk  # The window imports this module, and would start later for it.

    mask = lesion.mask
    labels = sitk.GetArrayFromImage(sitk.ConnectedComponent(sitk.GetImageFromArray(mask.astype("u1")), True))
    sizes = np.bincount(labels[mask])[1:]
    contour = outer_contour(labels == sizes.argmax() + 1) * lesion.pixel
    area, length = float(sizes.max() * np.prod(lesion.pixel)), closed_length(contour)
    down, across = (np.argwhere(mask).mean(axis=0) + 0.5) / mask.shape
    return LesionMeasures(
        share=int(sizes.sum()) / mask.size,
        parts=tuple(sorted(sizes.tolist(), reverse=True)),
        circularity=4 * pi * area / length**2 if length else 0.0,
        elongation=elongation(contour),
        centroid=(float(across), float(down)),
    )


def attributes_of(measures: LesionMeasures, rules: Rules) -> dict[str, str]:
    """Each attribute's class. A lesion of a few pixels has no shape."""
    size, shape = rules["size"], rules["shape"]
    column, row = (min(int(3 * share), 2) for share in measures.centroid)
    is_dominant = measures.dominance >= rules["spread"]["dominant_from"]
    is_round = (
        measures.circularity >= shape["round_from"] and measures.elongation <= shape["round_elongation_up_to"]
    )
    tests = {
        "size": {
            "small": measures.share < size["small_below"],
            "medium": measures.share < size["medium_below"],
            "large": True,
        },
        "shape": {
            "irregular": measures.circularity < shape["irregular_below"],
            "round": is_round,
            "lobulated": True,
        },
        "spread": {"solitary": len(measures.parts) == 1, "satellites": is_dominant, "scattered": True},
    }
    if measures.parts[0] < shape["fewest_pixels"]:
        del tests["shape"]
    classes = {name: next(each for each, holds in test.items() if holds) for name, test in tests.items()}
    return classes | {"location": CELLS[3 * row + column]}


def grounds_for(attribute: str, measures: LesionMeasures) -> str:
    """The measurement behind an attribute's class, as a clause."""
    across, down = measures.centroid
    count = len(measures.parts)
    stretch = f" and an elongation of {measures.elongation:.2f}" if np.isfinite(measures.elongation) else ""
    outline = "its outline" if count == 1 else "the outline of its largest part"
    parts = f"it has {count} separate parts, and the largest holds {measures.dominance:.1%} of its area"
    return {
        "size": f"it covers {measures.share:.2%} of the image",
        "shape": f"{outline} has a circularity of {measures.circularity:.2f}{stretch}",
        "spread": "it is one connected region" if count == 1 else parts,
        "location": f"its centroid lies {across:.0%} of the way across and {down:.0%} of the way down",
    }[attribute]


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
