"""How a lesion lies against its neighbours: the gap to an organ, and its hold on a vessel."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from medreview.evidence.ct.part import Part
from medreview.imaging.grid import Array

_VESSEL_MARGIN_MM = 15  # Enough of the vessel beyond the lesion to show its course and calibre.


def gaps_mm(lesion: Part, others: Sequence[Part], reach_mm: float) -> list[float]:
    """From surface to surface: 0 where they touch, and infinite beyond the reach."""
    import SimpleITK as sitk

    low, high = _surroundings(lesion, reach_mm)
    nearby = [other.within(low, high) for other in others]
    if not any(voxels.any() for voxels in nearby):
        return [inf] * len(others)
    grown = sitk.GetImageFromArray(_grown(lesion.within(low, high)).view(np.uint8))
    grown.SetSpacing(lesion.image.grid.spacing.tolist())
    distances = sitk.GetArrayFromImage(sitk.SignedMaurerDistanceMap(grown, False, False, True))
    gaps = [max(float(distances[voxels].min(initial=inf)), 0.0) for voxels in nearby]
    return [gap if gap <= reach_mm else inf for gap in gaps]


@dataclass(frozen=True)
class Contact:
    degrees: float = 0.0  # Of the vessel's circumference, on its worst cross-section.
    lumen: float = 1.0  # The smallest cross-section at the lesion, as a share of the usual one nearby.


def vessel_contact(lesion: Part, vessel: Part) -> Contact:
    """Cross-sections are the scan's planes that lie most nearly across the vessel."""
    low, high = _surroundings(lesion, _VESSEL_MARGIN_MM)
    tumour, lumen = lesion.within(low, high), vessel.within(low, high)
    touching = _grown(tumour) & lumen
    if not touching.any():
        return Contact()
    spacing = lesion.image.grid.spacing[::-1]
    points = np.argwhere(lumen) * spacing
    points -= points.mean(axis=0)
    axis = int(np.abs(np.linalg.eigh(points.T @ points)[1][:, -1]).argmax())
    tumour, lumen, touching = (np.moveaxis(each, axis, 0) for each in (tumour, lumen, touching))
    areas, touched = lumen.sum(axis=(1, 2)), np.flatnonzero(touching.any(axis=(1, 2)))
    degrees = max(_degrees(tumour[index], lumen[index], np.delete(spacing, axis)) for index in touched)
    # A mask tapers where it ends, which is no narrowing.
    filled = np.flatnonzero(areas)
    held = areas[max(touched[0], filled[0] + 2) : max(min(touched[-1] + 1, filled[-1] - 1), 0)]
    free = areas[np.setdiff1d(filled, touched)]
    usual = np.median(free) if free.size else areas.max()
    return Contact(degrees, min(float(held.min(initial=areas.max()) / usual), 1.0))


def _degrees(tumour: Array, lumen: Array, spacing: Array) -> float:
    """Each voxel of the rim round the lumen stands for the arc halfway to its neighbours."""
    rim = _grown(lumen) & ~lumen
    if not rim.any():
        return 0.0
    offsets = (np.argwhere(rim) - np.argwhere(lumen).mean(axis=0)) * spacing
    angles = np.degrees(np.arctan2(*offsets.T))
    order = angles.argsort()
    steps = np.diff(angles[order], append=angles.min() + 360)
    return max(float(((steps + np.roll(steps, 1)) / 2) @ tumour[rim][order]), 1.0)


def _surroundings(part: Part, millimetres: float) -> tuple[Array, Array]:
    grid = part.image.grid
    margin = np.ceil(millimetres / grid.spacing).astype(int) + 1
    return np.maximum(part.low - margin, 0), np.minimum(part.high + margin, grid.size)


def _grown(voxels: Array) -> Array:
    """By one voxel, corners included."""
    grown = voxels.copy()
    for axis in range(grown.ndim):
        lines = np.moveaxis(grown, axis, 0)
        before = lines.copy(order="K")
        lines[1:] |= before[:-1]
        lines[:-1] |= before[1:]
    return grown
