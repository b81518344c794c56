"""A structure is one label of a mask, on its image's grid, cropped to its box."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from medreview.imaging.grid import Array, Grid, box_corners

_SUBREGION = re.compile(r"edema|necro|enhancing", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Structure:
    name: str
    label: int
    low: Array  # (i, j, k) of the crop's first voxel.
    voxels: Array  # Booleans, [k, j, i].
    anchor: Array  # Voxel coordinates of a point inside it, near its centre.
    # The viewer's cache fills these in.
    mask: str = ""  # The sample's name for the mask that it is of.
    lesions: "tuple[Lesion, ...]" = ()  # Of a lesion mask, the largest first.
    has_specks: bool = False  # Pieces too small to count as lesions.
    colour: int | None = None  # 0xRRGGBB, where its file gives one.
    # Where it is drawn on some frames only: each, with its outline there. `voxels` are then their union.
    by_frame: "tuple[tuple[int, Structure], ...]" = ()

    @classmethod
    def cropped(cls, name: str, label: int, voxels: Array, low: Array) -> "Structure | None":
        if (found := crop(voxels)) is None:
            return None
        offset, part = found
        part = np.ascontiguousarray(part, bool)
        return cls(name, label, low + offset, part, low + offset + _anchor(part))

    @property
    def high(self) -> Array:
        return self.low + self.voxels.shape[::-1]

    @property
    def voxels_per_slice(self) -> Array:
        return _per_slice(self.voxels)

    def on_frame(self, frame: int) -> "Structure | None":
        return dict(self.by_frame).get(frame) if self.by_frame else self

    def section(self, axis: int, index: int) -> Array | None:
        """Its voxels in the image's slice across that axis, if it has any there."""
        depth = index - self.low[axis]
        if not 0 <= depth < self.voxels.shape[2 - axis]:
            return None
        section = self.voxels[(slice(None),) * (2 - axis) + (depth,)]
        return section if section.any() else None

    def volume_cm3(self, grid: Grid) -> float:
        return float((self.voxels_per_slice * grid.voxel_volumes()[self.low[2] : self.high[2]]).sum() / 1000)

    def values_in(self, volume: Array) -> Array:
        return self.box_in(volume)[self.voxels]

    def voxels_shared_with(self, other: "Structure") -> int:
        low, high = np.maximum(self.low, other.low), np.minimum(self.high, other.high)
        if (high <= low).any():
            return 0
        own, others = (
            each.voxels[tuple(map(slice, low - each.low, high - each.low))[::-1]] for each in (self, other)
        )
        return int(np.count_nonzero(own & others))

    def box_in(self, volume: Array) -> Array:
        (i0, j0, k0), (i1, j1, k1) = self.low, self.high
        return volume[k0:k1, j0:j1, i0:i1]


@dataclass(frozen=True, eq=False)
class Lesion(Structure):
    """One connected piece of a lesion mask, whose name it bears."""

    number: int = field(kw_only=True)  # From 1.

    @property
    def is_subregion(self) -> bool:
        """One tumour may have many patches of edema, necrosis or enhancement."""
        return _SUBREGION.search(self.name) is not None

    @property
    def title(self) -> str:
        return f"{'Part' if self.is_subregion else 'Lesion'} {self.number}"


def crop(voxels: Array) -> tuple[Array, Array] | None:
    """The (i, j, k) at which the non-zero part starts, and that part."""
    slices = np.flatnonzero(_any(voxels, (1, 2)))
    if slices.size == 0:
        return None
    slab = voxels[slices[0] : slices[-1] + 1]
    shadow = _any(slab, 0)
    rows, columns = np.flatnonzero(shadow.any(axis=1)), np.flatnonzero(shadow.any(axis=0))
    part = slab[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return np.array([columns[0], rows[0], slices[0]]), part


def joined(structures: Iterable[Structure | None]) -> Structure | None:
    """Their union, under the first one's name and label."""
    parts = [each for each in structures if each]
    if len(parts) < 2:
        return next(iter(parts), None)
    low = np.min([part.low for part in parts], axis=0)
    voxels = np.zeros((np.max([part.high for part in parts], axis=0) - low)[::-1], bool)
    for part in parts:
        (i0, j0, k0), (i1, j1, k1) = part.low - low, part.high - low
        voxels[k0:k1, j0:j1, i0:i1] |= part.voxels
    return Structure.cropped(parts[0].name, parts[0].label, voxels, low)


def placed(structure: Structure, source: Grid, target: Grid) -> Structure | None:
    """The structure on another grid: each voxel there whose centre lies inside it."""
    reach = target.to_voxel(source.to_lps(box_corners(structure.low, structure.high)))
    low = np.clip(np.floor(reach.min(axis=0)).astype(int), 0, target.size)
    high = np.clip(np.ceil(reach.max(axis=0)).astype(int), 0, target.size)
    if (high <= low).any():
        return None
    columns, rows = np.arange(high[0] - low[0])[None], np.arange(high[1] - low[1])[:, None]
    steps = np.linalg.solve(source.axes, target.axes[:, :2])
    bordered = np.pad(structure.voxels, 1)  # Whatever falls outside is clipped to this border.
    voxels = np.zeros(tuple((high - low)[::-1]), bool)
    for k, plane in enumerate(voxels, start=low[2]):
        first = np.linalg.solve(source.axes, target.to_lps(np.r_[low[:2], k] + 0.5) - source.corner)
        index = []
        for axis in (2, 1, 0):
            # Between parallel grids most steps are 0. Leaving those out keeps an index to one row or column.
            moves = (
                step * n for step, n in zip(steps[axis], (columns, rows), strict=True) if abs(step) > 1e-9
            )
            along = sum(moves, start=np.full((1, 1), first[axis]))
            along = source.slice_from_even(along) if axis == 2 else along
            # The nudge sends every centre that falls exactly on an edge the same way.
            whole = np.floor(along + 1e-4).astype(int) - structure.low[axis] + 1
            index.append(whole.clip(0, bordered.shape[2 - axis] - 1))
        plane[:] = bordered[tuple(index)]
    return Structure.cropped(structure.name, structure.label, voxels, low)


def _any(voxels: Array, axis: int | tuple[int, int]) -> Array:
    """On whole numbers, an OR of the bits is several times quicker than `any`."""
    if voxels.dtype.kind in "iu":
        return np.bitwise_or.reduce(voxels, axis) != 0
    return np.asarray(voxels.any(axis))


def _per_slice(voxels: Array) -> Array:
    return np.array([np.count_nonzero(plane) for plane in voxels])


def _anchor(voxels: Array) -> Array:
    """A centroid can fall between two lesions. This is the middle of the fullest row of the fullest slice."""
    k = _middle_of_fullest(_per_slice(voxels))
    j = _middle_of_fullest(np.count_nonzero(voxels[k], axis=1))
    filled = np.flatnonzero(voxels[k, j])
    longest = max(np.split(filled, np.flatnonzero(np.diff(filled) > 1) + 1), key=len)
    return np.array([longest[len(longest) // 2], j, k]) + 0.5


def _middle_of_fullest(counts: Array) -> int:
    fullest = np.flatnonzero(counts == counts.max())
    return int(fullest[len(fullest) // 2])
