"""RT structure sets (PS3.3 C.8.8.6). A voxel belongs to a region if its centre lies within the contours."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pydicom

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import ImageError, check_size
from medreview.imaging.polygons import filled
from medreview.imaging.readers.dicom_segments import contour_numbers, regions_of
from medreview.imaging.structure import Structure, joined, placed

_OFF_CENTRE = 0.25  # Of a slice. Contours are stored with few decimals.
_THICKEST_MM = 10.0  # A wider gap is one between two parts, not between two slices.
_SAME_PLANE_MM = 0.1


def read_regions(dataset: pydicom.Dataset, target: Grid) -> tuple[list[Structure], list[str]]:
    """Unnamed, and with warnings."""
    regions = {segment.label: _outlines(contours) for segment, contours in regions_of(dataset)}
    every = [outline for outlines in regions.values() for outline in outlines]
    if not every:
        return [], []
    normal = _normal(every)
    thickness = _usual_gap([float(outline.mean(axis=0) @ normal) for outline in every])
    axis = _axis_drawn_across(every, target, thickness)
    warnings = []
    if axis is None:
        warnings.append("it was drawn on other slices than the image's, and was resampled.")
        thickness = thickness or float(np.abs(normal @ target.axes).max())
    structures, strays = [], 0
    for label, outlines in regions.items():
        if axis is None:
            parts = _resampled(label, outlines, normal, thickness, target)
        else:
            parts = _on_own_slices(label, outlines, axis, target)
        if whole := joined(parts):
            structures.append(whole)
        strays += sum(not target.contains(outline.mean(axis=0)) for outline in outlines)
    if strays and not structures:
        warnings = ["it lies outside the image."]
    elif strays > 0.2 * len(every):
        warnings.append("part of it lies outside the image.")
    elif strays:  # As a treatment couch may. That does not make it another scan's.
        warnings.append(f"{strays} of its {len(every)} contours reach beyond the image's edge.")
    return structures, warnings


def _outlines(contours: list[pydicom.Dataset]) -> list[Array]:
    """In LPS. One that is stored twice would cancel itself."""
    outlines = [np.reshape(contour_numbers(each), (-1, 3)) for each in contours]
    if not all((np.abs(each) < 1e6).all() for each in outlines):
        raise ImageError("its contours have impossible positions")
    return list({each.tobytes(): each for each in outlines if len(each)}.values())


def _normal(outlines: list[Array]) -> Array:
    """The direction in which the contours are flat."""
    spread = np.concatenate([each - each.mean(axis=0) for each in outlines])
    return np.linalg.eigh(spread.T @ spread).eigenvectors[:, 0]


def _usual_gap(depths: list[float]) -> float:
    """Between the slices that were drawn on. 0 where there are too few to tell."""
    gaps = np.diff(np.sort(depths))
    gaps = gaps[(gaps > _SAME_PLANE_MM) & (gaps <= _THICKEST_MM + _SAME_PLANE_MM)]
    if not gaps.size:
        return 0.0
    usual, count = Counter(gaps.round(1)).most_common(1)[0]
    return float(gaps[np.abs(gaps - usual) <= _SAME_PLANE_MM].max()) if count > 1 else 0.0


def _axis_drawn_across(outlines: list[Array], target: Grid, thickness: float) -> int | None:
    """None unless the contours were drawn on the image's own slices."""
    in_voxels = [target.to_voxel(each) for each in outlines]
    for axis in (2, 1, 0):
        slices = [np.floor(each[0, axis]) for each in in_voxels]
        offsets = (np.abs(each[:, axis] - at - 0.5).max() for each, at in zip(in_voxels, slices, strict=True))
        skips_slices = thickness > 0 and 1 not in np.diff(np.unique(slices))
        if max(offsets) < _OFF_CENTRE and not skips_slices:
            return axis
    return None


def _on_own_slices(label: int, outlines: list[Array], axis: int, target: Grid) -> Iterator[Structure | None]:
    by_slice: dict[int, list[Array]] = {}
    for outline in map(target.to_voxel, outlines):
        by_slice.setdefault(int(np.floor(outline[0, axis])), []).append(np.delete(outline, axis, axis=1))
    size = np.delete(target.size, axis)
    for index, flat in by_slice.items():
        low, high = _bounds(flat).clip(0, size)
        if 0 <= index < target.size[axis] and (high > low).all():
            plane = filled([each - low for each in flat], *(high - low))
            yield Structure.cropped("", label, np.expand_dims(plane, 2 - axis), np.insert(low, axis, index))


def _resampled(
    label: int, outlines: list[Array], normal: Array, thickness: float, target: Grid
) -> Iterator[Structure | None]:
    """Each plane of contours stands for a slab, whose pixels are a third as wide as the image's."""
    first = target.axes[:, np.abs(normal @ target.axes / target.spacing).argmin()]
    across = np.cross(normal, first) / np.linalg.norm(np.cross(normal, first))
    pixel = target.spacing.min() / 3
    axes = np.c_[np.cross(across, normal) * pixel, across * pixel, normal * thickness]
    in_steps = sorted((np.linalg.solve(axes, (each - target.corner).T).T for each in outlines), key=_depth)
    planes: list[list[Array]] = []
    for outline in in_steps:
        if not planes or (_depth(outline) - _depth(planes[-1][0])) * thickness > _SAME_PLANE_MM:
            planes.append([])
        planes[-1].append(outline)
    for plane in planes:
        flat = [each[:, :2] for each in plane]
        low, high = _bounds(flat)
        width, height = high - low
        check_size((width, height))
        slab = Grid((width, height, 1), target.corner + axes @ np.r_[low, _depth(plane[0]) - 0.5], axes)
        inside = filled([each - low for each in flat], width, height)
        if part := Structure.cropped("", label, inside[None], np.zeros(3, int)):
            yield placed(part, slab, target)


def _depth(outline: Array) -> float:
    return float(outline[:, 2].mean())


def _bounds(flat: list[Array]) -> Array:
    points = np.concatenate(flat)
    return np.floor([points.min(axis=0), points.max(axis=0) + 1]).astype(int)
