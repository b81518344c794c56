import numpy as np
import pytest
from matplotlib.path import Path as Polygon
from pane_pixels import box_of, shown
from pytest import approx

from medreview.imaging.colours import Overlay
from medreview.imaging.contours import contours_of
from medreview.imaging.grid import Grid
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure
from medreview.imaging.windowing import Window

RED = 0xFF0000


def drawn(section, scale, receded=False, **look):
    """The mask's outline in red, on a white picture."""
    size = (*section.shape[::-1], 1)
    image = Image(np.ones((1, 1, *section.shape), np.uint8), Grid.unplaced(size), size, window=Window(1, 0))
    structure = Structure.cropped("", 1, section[None], np.zeros(3, int))
    return shown(image, scale=scale, overlays=[Overlay(structure, RED, receded)], **look).astype(int)


def is_red(picture):
    return picture[..., 0] - picture[..., 1] > 127


def disc(radius, side):
    rows, columns = np.indices((side, side)) + 0.5 - side / 2
    return np.hypot(rows, columns) <= radius


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_the_line_is_two_pixels_wide_with_a_dark_pixel_on_each_side(ratio):
    row = drawn(disc(20, 50), 8, pixel_ratio=ratio)[200, :200] / 255
    assert (row[:, 0] - row[:, 1]).sum() == approx(2 * ratio, abs=0.1)
    assert (1 - row[:, 0]).sum() == approx(2 * ratio * 0.85, abs=0.5)


def test_a_receded_line_is_fainter():
    rows = [drawn(disc(20, 50), 8, receded)[200, :200] for receded in (True, False)]
    faint, bold = ((row[:, 0] - row[:, 1]).sum() for row in rows)
    assert 0 < faint < bold / 2


def test_a_disc_of_voxels_is_drawn_as_its_circle_with_no_stairs_and_no_gap():
    rows, columns = np.nonzero(is_red(drawn(disc(20.3, 50), 30)))
    points = (columns + 0.5 + 1j * (rows + 0.5)) / 30 - (25 + 25j)
    assert np.abs(np.abs(points) - 20.3).max() < 0.25  # The voxels' own corners stray by up to 0.7.
    assert np.diff(np.sort(np.angle(points))).max() * 20.3 * 30 < 1.5


@pytest.mark.parametrize("scale", [0.5, 1, 40])
def test_one_voxel_shows_at_its_size(scale):
    section = np.zeros((20, 20), bool)
    section[7, 12] = True
    assert box_of(is_red(drawn(section, scale))) == approx(np.multiply((12, 7, 13, 8), scale), abs=2)


@pytest.mark.parametrize("seed", range(6))
def test_smoothing_leaves_every_voxel_on_its_own_side(seed):
    random = np.random.default_rng(seed)
    section = disc(12, 30) ^ (random.random((30, 30)) < 0.1 * seed)
    contours = contours_of([(section, np.array([0, 0]))])
    centres = np.argwhere(np.ones_like(section))[:, ::-1] + 0.5
    inside, unvisited = np.zeros(len(centres), bool), set(range(len(contours.points)))
    share = np.linspace(0, 1, 8)[:, None]
    while unvisited:
        loop = [min(unvisited)]
        while contours.following[loop[-1]] != loop[0]:
            loop.append(contours.following[loop[-1]])
        unvisited -= set(loop)
        control = contours.points[loop]
        start, end = (control + np.roll(control, 1)) / 2, (control + np.roll(control, -1)) / 2
        curve = ((1 - share) ** 2 * start + 2 * share * (1 - share) * control + share**2 * end).T.ravel()
        inside ^= Polygon(np.column_stack([curve.real, curve.imag])).contains_points(centres)
    assert np.array_equal(inside.reshape(section.shape), section)
