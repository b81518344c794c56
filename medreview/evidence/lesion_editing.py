"""Which voxels to take or add, to remove, split, join or reclassify a lesion. They are counted as ever."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.evidence.ct.names import KINDS, target_of
from medreview.evidence.lesions import pieces_of
from medreview.imaging.grid import Array, Grid
from medreview.imaging.mask_editing import EditableMask, Patch, box_of
from medreview.imaging.mask_shapes import swept, through_slices
from medreview.imaging.structure import Structure

_GAP = 0.71  # Voxels to each side of a split. Over 1/√2, the halves do not even touch by a corner.
_ROUNDS = 4


def lesion_at(structure: Structure, grid: Grid, voxel: Array) -> Patch:
    return Patch.of(_piece_at(pieces_of(structure, grid), grid, voxel))


def gap_along(structure: Structure, grid: Grid, line: Array, axis: int) -> Patch:
    """Parts the lesion that a line on one slice crosses most. It goes on straight, and through all slices."""
    pieces, drawn = pieces_of(structure, grid), _band(grid, line, axis)
    crossed = [np.count_nonzero(_shared(piece, drawn)) for piece in pieces]
    if not any(crossed):
        raise MedReviewError("Draw the line across the lesion that you want to split.")
    piece = pieces[int(np.argmax(crossed))]
    chord = line[-1] - line[0]
    onwards = chord / max(np.linalg.norm(chord), 1e-9) * np.linalg.norm(piece.high - piece.low)
    band = _band(grid, np.vstack([line[0] - onwards, line, line[-1] + onwards]), axis)
    gap = _shared(piece, through_slices(band, axis, piece.low[axis], piece.high[axis]))
    rest = Structure.cropped("", 1, piece.voxels & ~gap, piece.low)
    if rest is None or len(pieces_of(rest, grid)) < 2:
        raise MedReviewError("That line does not split the lesion. Draw it from one side to the other.")
    return Patch(piece.low, gap)


def bridge_between(structure: Structure, grid: Grid, first: Array, second: Array, radius: float) -> Patch:
    """Between the lesions at two points, where they come close."""
    pieces = pieces_of(structure, grid)
    one, other = (_piece_at(pieces, grid, voxel) for voxel in (first, second))
    if one is other:
        raise MedReviewError("Those are already one lesion. They may meet on another slice.")
    ones, others = (grid.to_lps(np.argwhere(each.voxels)[:, ::-1] + each.low + 0.5) for each in (one, other))
    start, end = grid.to_lps([first, second])
    for _ in range(_ROUNDS):
        start = ones[((ones - end) ** 2).sum(axis=1).argmin()]
        end = others[((others - start) ** 2).sum(axis=1).argmin()]
    return swept(grid, grid.to_voxel(start), grid.to_voxel(end), radius)


def other_kind(name: str) -> str | None:
    """Of a tumour mask "cyst", and of a cyst mask "tumor"."""
    kind = target_of(name).kind
    if kind == "cyst":
        return "tumor"
    return "cyst" if kind in KINDS["tumor"] else None


def mask_of_other_kind(name: str, names: Iterable[str]) -> str | None:
    """Of the same organ and side."""
    kind = other_kind(name)
    if kind is None:
        return None
    wanted = replace(target_of(name), kind=kind)
    return next((each for each in names if target_of(each) == wanted), None)


def _piece_at(pieces: list[Structure], grid: Grid, voxel: Array) -> Structure:
    index = grid.nearest_index(voxel)
    for piece in pieces:
        if ((piece.low <= index) & (index < piece.high)).all():
            i, j, k = index - piece.low
            if piece.voxels[k, j, i]:
                return piece
    raise MedReviewError("Click inside an outline of the mask that you are editing.")


def _band(grid: Grid, line: Array, axis: int) -> Patch:
    by_voxels = Grid.unplaced(grid.size)
    band = EditableMask("", by_voxels)
    for start, end in pairwise(line):
        band.add(swept(by_voxels, start, end, _GAP, axis))
    drawn = band.structure()
    if drawn is None:
        raise MedReviewError("Draw the line across the lesion that you want to split.")
    return Patch.of(drawn)


def _shared(piece: Structure, patch: Patch) -> Array:
    """The piece's voxels that the patch covers, in the piece's own box."""
    low = np.maximum(piece.low, patch.low)
    high = np.maximum(np.minimum(piece.high, patch.high), low)
    covered = np.zeros_like(piece.voxels)
    covered[box_of(low - piece.low, high - piece.low)] = patch.voxels[
        box_of(low - patch.low, high - patch.low)
    ]
    return covered & piece.voxels
