"""The one slice of a brain lesion that MM-NeuroOnco's attributes are measured on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane
from medreview.imaging.structure import Structure, crop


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
