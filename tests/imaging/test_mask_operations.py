from itertools import product
from math import pi

import numpy as np
import pytest

from medreview.domain.errors import MedReviewError
from medreview.evidence.lesion_editing import bridge_between, gap_along, lesion_at, mask_of_other_kind
from medreview.evidence.lesions import pieces_of
from medreview.imaging.grid import Grid
from medreview.imaging.image import Image
from medreview.imaging.mask_drafting import Drawn, between_slices, box_to_search, outline_from_box
from medreview.imaging.mask_editing import EditableMask, Patch, box_of
from medreview.imaging.mask_shapes import lassoed, swept, through_slices, within_values
from medreview.imaging.structure import Structure

SIZE = (60, 50, 30)
PLAIN = Grid.unplaced(SIZE)
TURN = np.array([[0.8, -0.6, 0], [0.48, 0.64, -0.6], [0.36, 0.48, 0.8]])
GRIDS = {
    "anisotropic": Grid.unplaced(SIZE, (0.5, 0.9, 2)),
    "oblique": Grid(SIZE, np.array([5.0, -7, 3]), TURN @ np.diag([0.5, 0.9, 2])),
    "sheared": Grid(SIZE, np.zeros(3), np.array([[0.5, 0, 0], [0, 0.9, 0.8], [0, 0, 1.5]])),
    "uneven": Grid(SIZE, np.zeros(3), np.eye(3), np.r_[np.arange(15) * 0.5, 8 + np.arange(15) * 1.5] + 0.5),
}
CENTRES = np.stack(np.meshgrid(*(np.arange(n) + 0.5 for n in SIZE[::-1]), indexing="ij")[::-1], axis=-1)


def whole(part):
    voxels = np.zeros(SIZE[::-1], bool)
    if part is not None:
        part.box_in(voxels)[:] = part.voxels
    return voxels


def block(low, high):
    return Patch(np.array(low), np.ones(np.subtract(high, low)[::-1], bool))


def mask_of(*patches, grid=PLAIN):
    mask = EditableMask("liver_tumor", grid)
    for patch in patches:
        mask.add(patch)
    mask.finish()
    return mask


def count(mask):
    return int(whole(mask.structure()).sum())


def point(*voxel):
    return np.array(voxel, float)


@pytest.mark.parametrize(("name", "axis"), list(product(GRIDS, (0, 1, 2, None))))
def test_a_stroke_covers_what_lies_within_its_radius_in_the_patient(name, axis):
    grid, start, end = GRIDS[name], point(20.5, 18.5, 12.5), point(37.3, 29.1, 17.2)
    if axis is not None:
        end[axis] = start[axis]
    lps, (first, last) = grid.to_lps(CENTRES), grid.to_lps([start, end])
    share = np.clip((lps - first) @ (last - first) / ((last - first) ** 2).sum(), 0, 1)
    expected = np.linalg.norm(lps - first - share[..., None] * (last - first), axis=-1) <= 4.03
    if axis is not None:
        expected &= CENTRES[..., axis] == start[axis]
    assert np.array_equal(whole(swept(grid, start, end, 4.03, axis)), expected)


def test_a_dab_has_a_circles_area():
    centre = point(30, 25, 4.5)
    dab = swept(GRIDS["oblique"], centre, centre, 12, 2)
    assert dab.voxels.sum() * 0.5 * 0.9 == pytest.approx(pi * 12**2, rel=0.02)


def test_a_brush_finer_than_the_voxels_leaves_no_gap():
    grid = Grid.unplaced(SIZE, (3, 3, 5))
    line = mask_of(swept(grid, point(2.1, 7.5, 1.9), point(57.9, 7.5, 28.1), 0.5, 1)).structure()
    assert len(pieces_of(line, grid)) == 1
    assert (line.low.tolist(), line.high.tolist()) == ([2, 7, 1], [58, 8, 29])


@pytest.mark.parametrize("outside", [(-30, -30, 3.5), (200, 10, 3.5)])
def test_drawing_beyond_the_image_changes_nothing(outside):
    at = point(*outside)
    mask = mask_of()
    mask.add(swept(PLAIN, at, at + point(1, 1, 0), 3, 2))
    mask.add(lassoed(PLAIN, at + np.array([(0, 0, 0), (9, 0, 0), (0, 9, 0)]), 2))
    assert not mask.finish()


def test_a_brush_keeps_to_its_range():
    pixels = np.broadcast_to(np.arange(60) * 10, (1, *SIZE[::-1]))
    kept = within_values(block((0, 0, 0), (60, 2, 1)), Image(pixels, PLAIN, SIZE), 0, 100, 140)
    assert np.array_equal(whole(kept), whole(block((10, 0, 0), (15, 2, 1))))


@pytest.mark.parametrize(("axis", "laps"), list(product(range(3), (1, 2))))
def test_a_lasso_holds_what_it_goes_round(axis, laps):
    corners = np.insert([(2.0, 3), (12, 3), (12, 7), (6, 7), (6, 13), (2, 13)] * laps, axis, 5.5, axis=1)
    inside = lassoed(PLAIN, corners, axis)
    assert inside.voxels.sum() == 10 * 4 + 4 * 6
    assert whole(inside)[tuple(np.insert([11, 3], axis, 5)[::-1])]
    assert whole(through_slices(inside, axis, 0, SIZE[axis])).sum() == 64 * SIZE[axis]


def test_steps_are_undone_and_redone_and_their_source_never_changes():
    source = Structure.cropped("cube", 3, np.ones((4, 4, 4), bool), np.array([10, 10, 10]))
    mask = EditableMask("cube", PLAIN, source)
    mask.remove(block((10, 10, 10), (12, 14, 14)))
    mask.add(block((11, 10, 10), (12, 14, 14)))
    assert mask.finish()
    trimmed = mask.structure()
    mask.remove(block((0, 0, 0), SIZE))
    assert mask.finish() and mask.structure() is None
    assert trimmed.voxels.sum() == 48 and source.voxels.all()
    assert [mask.undo() and count(mask) for _ in range(3)] == [48, 64, False]
    assert mask.redo() and count(mask) == 48
    mask.add(block((0, 0, 0), (2, 2, 2)))
    mask.abandon()
    assert count(mask) == 48
    mask.add(block((0, 0, 0), (1, 1, 1)))
    assert mask.finish() and not mask.redo()


@pytest.mark.parametrize("axis", range(3))
def test_between_two_discs_lies_a_cone(axis):
    centres = [np.insert([15.0, 15], axis, depth + 0.5) for depth in (4, 12)]
    discs = [swept(PLAIN, at, at, radius, axis) for at, radius in zip(centres, (4, 12), strict=True)]
    (filled,) = between_slices([Drawn(axis, each, True) for each in discs], PLAIN)
    areas = np.moveaxis(whole(filled.patch), 2 - axis, 0).sum(axis=(1, 2))
    assert np.flatnonzero(areas).tolist() == list(range(5, 12))
    assert np.sqrt(areas[5:12] / pi) == pytest.approx(range(5, 12), abs=0.35)


def test_erasing_is_carried_between_slices_too():
    strokes = [Drawn(2, block((5, 5, k), (9, 15, k + 1)), False) for k in (3, 7)]
    (filled,) = between_slices(strokes, PLAIN)
    assert not filled.adds
    assert np.array_equal(whole(filled.patch), whole(block((5, 5, 4), (9, 15, 7))))


@pytest.mark.parametrize("size", [SIZE, (60, 50, 1)])
def test_a_rough_box_finds_a_lesions_edge(size):
    grid = Grid.unplaced(size, (1, 1, 2))
    middle = point(30, 25, size[2] // 2 + 0.5)
    ball = np.linalg.norm(grid.to_lps(CENTRES[: size[2]]) - grid.to_lps(middle), axis=-1) <= 11
    values = np.where(ball, 40, 110) + np.random.default_rng(0).normal(0, 10, ball.shape)
    centre, radii, low, high = box_to_search(grid, middle - point(15, 12, 0), middle + point(13, 15, 0), 2)
    found = whole(outline_from_box(values[box_of(low, high)], low, centre, radii, grid.spacing))[: size[2]]
    assert 2 * (found & ball).sum() / (found.sum() + ball.sum()) > 0.9


def test_a_lesion_is_picked_with_all_its_slices_and_no_other():
    mask = mask_of(block((2, 2, 2), (6, 6, 9)), block((20, 2, 2), (30, 6, 9)))
    assert lesion_at(mask.structure(), PLAIN, point(3.2, 3.9, 4.5)).voxels.sum() == 4 * 4 * 7
    with pytest.raises(MedReviewError, match="inside an outline"):
        lesion_at(mask.structure(), PLAIN, point(10, 3, 4.5))


def test_a_split_parts_only_the_lesion_that_the_line_crosses():
    mask = mask_of(block((10, 10, 5), (31, 20, 9)), block((10, 30, 5), (31, 35, 9)))
    mask.remove(gap_along(mask.structure(), PLAIN, np.array([(20.5, 12, 6.5), (20.5, 17, 6.5)]), 2))
    assert [each.voxels.sum() for each in pieces_of(mask.structure(), PLAIN)] == [21 * 5 * 4, 400, 400]


def test_a_slanting_split_leaves_no_corners_touching():
    mask = mask_of(block((10, 10, 5), (30, 30, 9)))
    mask.remove(gap_along(mask.structure(), PLAIN, np.array([(9, 9.4, 6.5), (31, 31.4, 6.5)]), 2))
    assert len(pieces_of(mask.structure(), PLAIN)) == 2


def test_joining_bridges_the_shortest_gap():
    mask = mask_of(block((5, 5, 2), (9, 9, 5)), block((5, 5, 11), (9, 9, 15)))
    mask.add(bridge_between(mask.structure(), PLAIN, point(6.5, 6.5, 2.5), point(6.5, 6.5, 14.5), 0.5))
    assert count(mask) == 48 + 64 + 6
    with pytest.raises(MedReviewError, match="already one"):
        bridge_between(mask.structure(), PLAIN, point(6.5, 6.5, 2.5), point(6.5, 6.5, 14.5), 0.5)


def test_a_lesion_is_reclassified_only_within_its_organ_and_side():
    names = ["liver_cyst", "kidney_cyst_right", "left renal cysts", "kidney_tumor_left"]
    assert mask_of_other_kind("kidney_tumor_left", names) == "left renal cysts"
    assert mask_of_other_kind("left renal cysts", names) == "kidney_tumor_left"
    assert mask_of_other_kind("kidney_cyst_right", names) is None
    assert mask_of_other_kind("liver", names) is None
