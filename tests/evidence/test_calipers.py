"""Figures are laid out in millimetres on a tilted plane, so their sizes are known by arithmetic."""

import numpy as np
import pytest
from pytest import approx

from medreview.evidence.calipers import (
    Caliper,
    ImageIdentity,
    Shape,
    handles_of,
    read_caliper,
    with_handle_moved,
)
from medreview.imaging.grid import Grid
from medreview.imaging.image import Image

SPACING = np.array([0.5, 2.0, 3.0])
TILT = np.array([[2, -2, 1], [1, 2, 2], [-2, -1, 2]]) / 3  # A rotation with no axis along L, P or S.
OBLIQUE = Grid((200, 60, 40), np.array([10.0, -20, 30]), TILT * SPACING)
VOLUME = Image(np.zeros((1, 40, 60, 200), np.int16), OBLIQUE, OBLIQUE.size, True, True, True)
PICTURE = Image(np.zeros((1, 1, 100, 100), np.uint8), Grid.unplaced((100, 100, 1)), (100, 100))


def drawn(shape, millimetres, axis=2, spacing=SPACING):
    voxels = np.insert(np.divide(millimetres, np.delete(spacing, axis)), axis, 0.5, axis=1)
    return Caliper(shape, ImageIdentity("a", "", ""), axis, 0, voxels)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize(
    ("shape", "millimetres", "text", "answer"),
    [
        (Shape.RULER, [(10, 10), (40, 50)], "50.0 mm", "50.0 mm"),
        (Shape.ANGLE, [(30, 10), (10, 10), (40, 40)], "45.0°", "45.0 degrees"),
        (Shape.ANGLE, [(50, 10), (30, 10), (20, 10 + 10 * 3**0.5)], "120.0°", "120.0 degrees"),
        (Shape.RATIO, [(0, 0), (5, 12), (10, 10), (17, 34)], "13.0 / 25.0 mm = 0.52", "0.52"),
        (Shape.AREA, [(10, 10), (40, 10), (10, 50)], "600.0 mm²", "600.0 mm²"),
        (Shape.AREA, [(0, 0), (0, 20), (10, 20), (10, 10), (30, 10), (30, 0)], "400.0 mm²", "400.0 mm²"),
        (Shape.AREA, [(0, 0), (20, 30), (0, 30), (20, 0)], "300.0 mm²", "300.0 mm²"),  # A bow tie.
    ],
)
def test_in_each_plane_of_an_oblique_scan_with_unlike_sides(axis, shape, millimetres, text, answer):
    reading = read_caliper(drawn(shape, millimetres, axis), VOLUME)
    assert (reading.text, reading.as_answer("How large?")) == (text, answer)


def test_on_a_sheared_slice():
    grid = Grid((50, 50, 2), np.zeros(3), np.array([[1.0, 1, 0], [0, 2, 0], [0, 0, 1]]))
    image = Image(np.zeros((1, 2, 50, 50)), grid, grid.size, calibrated=True)
    square = [(10, 0), (0, 0), (0, 10), (10, 10)]
    assert read_caliper(drawn(Shape.AREA, square, spacing=(1, 1, 1)), image).text == "200.0 mm²"
    angle = read_caliper(drawn(Shape.ANGLE, square[:3], spacing=(1, 1, 1)), image)
    assert float(angle.value) == approx(np.degrees(np.arctan(2)), abs=0.05)


def test_without_a_scale_they_are_in_pixels():
    corners = [(0, 0), (30, 0), (30, 40), (0, 80)]
    texts = [
        read_caliper(drawn(Shape(each), corners, spacing=(1, 1, 1)), PICTURE).text
        for each in ("area", "ratio")
    ]
    assert texts == ["1800.0 px²", "30.0 / 50.0 px = 0.60"]


def test_a_handle_of_a_free_outline_pulls_its_neighbours_along():
    turns = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    circle = drawn(Shape.AREA, np.c_[np.cos(turns), np.sin(turns)] * 20 + 30)
    assert float(read_caliper(circle, VOLUME).value) == approx(np.pi * 400, rel=0.001)
    assert handles_of(circle)[:2] == [0, 10]
    moved = with_handle_moved(circle, 0, TILT[:, 0] * 8, OBLIQUE)
    millimetres = (moved - circle.points)[:, 0] * SPACING[0]
    assert millimetres[[110, 115, 0, 5, 10, 60]] == approx([0, 4, 8, 4, 0, 0], abs=1e-9)


@pytest.mark.parametrize("handle", range(4))
def test_a_short_axis_stays_square_to_the_long_one(handle):
    axes = drawn(Shape.AXES, [(10, 30), (60, 30), (35, 20), (35, 40)])
    ends = with_handle_moved(axes, handle, TILT @ (4, 7, 0), OBLIQUE) * SPACING
    assert ends[handle] == approx(axes.points[handle] * SPACING + (4, 7, 0))
    assert (ends[1] - ends[0]) @ (ends[3] - ends[2]) == approx(0, abs=1e-9)


@pytest.mark.parametrize("shape", [Shape.AREA, Shape.ANGLE])
@pytest.mark.parametrize("count", [1, 2])
def test_one_that_is_just_begun_has_no_value(shape, count):
    assert read_caliper(drawn(shape, [(10, 10), (20, 30)][:count]), VOLUME).value == ""
