"""ITK-SNAP's label image holds one label in a voxel, so overlaps are hidden going out and restored after."""

import re
from pathlib import Path

import numpy as np

from medreview.imaging.colours import colour_of, is_lesion
from medreview.imaging.editors.scan_masks import ScanMasks, voxel_count
from medreview.imaging.grid import Array, Grid
from medreview.imaging.structure import Structure, joined

_DESCRIPTION = re.compile(r'^\s*(\d+)(?:\s+[\d.]+){6}\s+"(.*)"', re.MULTILINE)


def label_image(masks: ScanMasks, grid: Grid) -> Array:
    """Numbered in their order, from 1. Where masks overlap, the smallest shows."""
    labels = np.zeros(grid.size[::-1], np.uint8 if len(masks) < 256 else np.uint16)
    for label, structure in sorted(enumerate(masks.values(), 1), key=lambda each: -voxel_count(each[1])):
        if structure:
            structure.box_in(labels)[structure.voxels] = label
    return labels


def descriptions(masks: ScanMasks) -> str:
    lines = ["# ITK-SnAP Label Description File", '0 0 0 0 0 0 0 "Clear Label"']
    for label, (name, structure) in enumerate(masks.items(), 1):
        red, green, blue = colour_of(name, structure.colour if structure else None).to_bytes(3)
        lines.append(f'{label} {red} {green} {blue} 1 1 1 "{name}"')
    return "\n".join([*lines, ""])


def described_names(path: Path) -> dict[int, str]:
    rows = _DESCRIPTION.findall(path.read_text(encoding="utf-8", errors="replace"))
    return {int(label): name for label, name in rows if int(label)}


def with_overlaps(edited: ScanMasks, written: ScanMasks, grid: Grid) -> dict[str, Structure | None]:
    """The whole masks that an edited label image stands for.

    Erasing takes a voxel from the mask that showed there. Painting takes it from every other mask, but for
    those that the painted one lies within: a tumour that grows takes nothing from its liver.
    """
    before = label_image(written, grid)
    after = label_image({name: edited.get(name) for name in written}, grid)
    slices = [k for k in range(len(before)) if not np.array_equal(before[k], after[k])]
    k, j, i = np.nonzero(before[slices] != after[slices])
    k = np.array(slices, int)[k]
    old, new, points = before[k, j, i], after[k, j, i], np.c_[i, j, k]
    names = list(written)
    painted = [int(label) for label in np.unique(new) if label]
    whole = {}
    for label, name in enumerate(names, 1):
        rivals = [each for each in painted if each != label and not _lies_in(names[each - 1], name, written)]
        lost = ((old == label) & (new == 0)) | np.isin(new, rivals)
        whole[name] = joined([_without(written[name], points[lost]), _of_points(name, points[new == label])])
    return whole


def _lies_in(inner: str, outer: str, masks: ScanMasks) -> bool:
    part, whole = masks[inner], masks[outer]
    if part is None or whole is None:  # A first lesion goes into its organ.
        return is_lesion(inner) and not is_lesion(outer)
    return voxel_count(part) <= voxel_count(whole) and part.voxels_shared_with(whole) > voxel_count(part) / 2


def _without(structure: Structure | None, points: Array) -> Structure | None:
    if structure is None or not len(points):
        return structure
    inside = points[((points >= structure.low) & (points < structure.high)).all(axis=1)] - structure.low
    voxels = structure.voxels.copy()
    voxels[tuple(inside.T[::-1])] = False
    return Structure.cropped(structure.name, structure.label, voxels, structure.low)


def _of_points(name: str, points: Array) -> Structure | None:
    if not len(points):
        return None
    low = points.min(axis=0)
    voxels = np.zeros((points.max(axis=0) - low + 1)[::-1], bool)
    voxels[tuple((points - low).T[::-1])] = True
    return Structure.cropped(name, 1, voxels, low)
