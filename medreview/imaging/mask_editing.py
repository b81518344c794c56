"""A mask that can be changed, with undo. It works on a copy: the structures that it is given never change."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.structure import Structure, crop


class Patch(NamedTuple):
    """Some voxels of a grid."""

    low: Array  # (i, j, k) of the crop's first voxel.
    voxels: Array  # Booleans, [k, j, i].

    @classmethod
    def of(cls, structure: Structure) -> "Patch":
        return cls(structure.low, structure.voxels)

    @property
    def high(self) -> Array:
        return self.low + self.voxels.shape[::-1]

    def box_in(self, volume: Array) -> Array:
        return volume[box_of(self.low, self.high)]


def box_of(low: Array, high: Array) -> tuple[slice, ...]:
    """From (i, j, k) corners to an index of a [k, j, i] array."""
    return tuple(slice(low[axis], high[axis]) for axis in (2, 1, 0))


@dataclass(frozen=True)
class _Flip:
    """The voxels that a change turned over. Turning them over again undoes it."""

    low: Array
    shape: tuple[int, ...]
    bits: Array

    def apply(self, volume: Array) -> None:
        flipped = np.unpackbits(self.bits, count=int(np.prod(self.shape))).view(bool).reshape(self.shape)
        box = Patch(self.low, flipped).box_in(volume)
        box ^= flipped


class EditableMask:
    """Changes add up to one step, until `finish` or `abandon`."""

    def __init__(self, name: str, grid: Grid, structure: Structure | None = None) -> None:
        self.name, self.grid = name, grid
        self._label = structure.label if structure else 1
        # The system gives memory only to the pages that are written, so the whole grid costs little.
        self._voxels = np.zeros(grid.size[::-1], bool)
        # A box round all that it has ever held.
        self._low, self._high = np.array(grid.size), np.zeros(3, int)
        self._step: list[_Flip] = []
        self._undo: list[list[_Flip]] = []
        self._redo: list[list[_Flip]] = []
        if structure:
            structure.box_in(self._voxels)[:] = structure.voxels
            self._take_in(Patch.of(structure))

    def add(self, patch: Patch) -> None:
        self._flip(Patch(patch.low, patch.voxels & ~patch.box_in(self._voxels)))

    def remove(self, patch: Patch) -> None:
        self._flip(Patch(patch.low, patch.voxels & patch.box_in(self._voxels)))

    def holds(self, voxel: Array) -> bool:
        i, j, k = self.grid.nearest_index(voxel)
        return bool(self._voxels[k, j, i])

    def finish(self) -> bool:
        """Says whether anything changed. Only then is there a step to undo."""
        step, self._step = self._step, []
        if step:
            self._undo.append(step)
            self._redo.clear()
        return bool(step)

    def abandon(self) -> None:
        step, self._step = self._step, []
        for flip in step:
            flip.apply(self._voxels)

    def undo(self) -> bool:
        return self._move_step(self._undo, self._redo)

    def redo(self) -> bool:
        return self._move_step(self._redo, self._undo)

    def structure(self) -> Structure | None:
        """A copy, which later changes leave alone. None for an empty mask."""
        return self._copy_of(self._low, self._high)

    def in_slice(self, axis: int, index: int) -> Structure | None:
        """A copy of one slice alone, which is quick enough for each move of the mouse."""
        low, high = self._low.copy(), self._high.copy()
        low[axis], high[axis] = index, index + 1
        return self._copy_of(low, high)

    def _copy_of(self, low: Array, high: Array) -> Structure | None:
        found = crop(self._voxels[box_of(low, high)])
        if found is None:
            return None
        offset, voxels = found
        return Structure.cropped(self.name, self._label, voxels.copy(), low + offset)

    def _flip(self, patch: Patch) -> None:
        found = crop(patch.voxels)
        if found is None:
            return
        offset, voxels = found
        flip = _Flip(patch.low + offset, voxels.shape, np.packbits(voxels))
        flip.apply(self._voxels)
        self._step.append(flip)
        self._take_in(Patch(flip.low, voxels))

    def _take_in(self, patch: Patch) -> None:
        self._low, self._high = np.minimum(self._low, patch.low), np.maximum(self._high, patch.high)

    def _move_step(self, source: list[list[_Flip]], target: list[list[_Flip]]) -> bool:
        self.abandon()
        if not source:
            return False
        target.append(source.pop())
        for flip in target[-1]:
            flip.apply(self._voxels)
        return True
