"""Points are moved by SimpleITK's transforms, and the fit must find those moves."""

import numpy as np
import pytest
import SimpleITK as sitk
from pytest import approx

from medreview.imaging.alignment import transformed
from medreview.imaging.grid import Grid
from medreview.imaging.image import Image
from medreview.imaging.point_fitting import UnfitPoints, fit_points

VOLUME = Image(np.zeros((1, 2, 2, 2)), Grid.unplaced((200, 200, 50), (1, 1, 3)), (), True, True, True)
FILM = Image(np.zeros((1, 1, 2, 2)), Grid.unplaced((400, 400, 1)), ())
LARGE_FILM = Image(np.zeros((1, 1, 2, 2)), Grid.unplaced((1000, 800, 1)), ())
IN_SPACE = np.array([(40.0, 50, 20), (160, 60, 40), (100, 150, 30), (90, 100, 120)])
ON_FILM = np.array([(100.0, 100, 0), (300, 100, 0), (300, 300, 0), (100, 300, 0)])


@pytest.mark.parametrize("count", [3, 4])
def test_a_volume_s_turn_and_shift(count):
    truth = sitk.Euler3DTransform((100, 100, 70), *np.radians([12, -7, 20]), (30, -15, 44))
    moved = np.array([truth.TransformPoint(point) for point in IN_SPACE])
    fit = fit_points(VOLUME, VOLUME, moved[:count], IN_SPACE[:count])
    assert transformed(fit.later_to_earlier, (5, 190, 140)) == approx(truth.TransformPoint((5, 190, 140)))
    assert (fit.remaining, fit.is_poor) == ("0.0 mm", False)


def test_a_picture_s_zoom_turn_and_shift():
    truth = sitk.Similarity2DTransform(2.1, np.radians(-9), (25, 40))
    moved = np.array([(*truth.TransformPoint(point[:2]), 0) for point in ON_FILM])
    fit = fit_points(LARGE_FILM, FILM, moved[:3], ON_FILM[:3])
    assert transformed(fit.later_to_earlier, ON_FILM[3]) == approx(moved[3])


@pytest.mark.parametrize(("stretch", "is_poor"), [(0.02, False), (0.2, True)])
def test_what_a_stretch_leaves_is_told(stretch, is_poor):
    """One side grows as the other shrinks, which no turn or zoom of a square can follow."""
    stretched = (ON_FILM - (200, 200, 0)) * (1 + stretch, 1 - stretch, 1) + (200, 200, 0)
    fit = fit_points(FILM, FILM, stretched, ON_FILM)
    assert fit.errors == approx([np.hypot(100, 100) * stretch] * 4)
    assert (fit.unit, fit.is_poor) == ("px", is_poor)


@pytest.mark.parametrize(("image", "points"), [(FILM, ON_FILM), (VOLUME, IN_SPACE)])
@pytest.mark.parametrize("count", [3, 4])
def test_left_for_right_is_refused(image, points, count):
    mirrored = points * (-1, 1, 1) + (image.grid.size[0], 0, 0)
    with pytest.raises(UnfitPoints, match="mirror"):
        fit_points(image, image, mirrored[:count], points[:count])


@pytest.mark.parametrize("image", [FILM, VOLUME])
@pytest.mark.parametrize("step", [0, 50])
def test_points_on_a_line_or_a_spot_are_refused(image, step):
    points = np.array([(20 + step * n, 30 + step * n, 0.0) for n in range(3)])
    with pytest.raises(UnfitPoints, match="one line"):
        fit_points(image, image, points, points)
