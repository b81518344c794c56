"""Aligning by hand, drawing on an aligned prior, and subtracting sequences, on known transforms."""

import nibabel
import numpy as np
import phantom
import PIL.Image
import pytest
from PySide6.QtCore import QEvent
from pytest import approx
from small_projects import write_project
from window_driver import LEFT, at, pixels_of, wait_until

LANDMARKS = np.array([(40, 40), (160, 50), (100, 150)])


def on_prior(points):
    return np.multiply(points, 2) + np.array([30, -20])


@pytest.fixture
def films(open_window, tmp_path):
    """Unrelated noise, which no automatic fit can match."""
    for name, side in (("a", 450), ("b", 200)):
        noise = np.random.default_rng(side).integers(0, 200, (side, side), np.uint8)
        PIL.Image.fromarray(noise).save(tmp_path / f"{name}.png")
    images = [{"path": "a.png", "day": 0}, {"path": "b.png", "day": 5}]
    return open_window(write_project(tmp_path, [{"question": "?", "images": images}]))


def pane_of(app, index):
    return next(pane for pane in app.panes if pane.spec.image == index)


def click(app, index, voxel):
    pane = pane_of(app, index)
    point = at(pane, *voxel)
    app.mouse(pane, QEvent.Type.MouseButtonPress, point, LEFT, LEFT)
    app.mouse(pane, QEvent.Type.MouseButtonRelease, point, LEFT)


def match(app, on_earlier, on_later):
    for earlier, later in zip(on_earlier, on_later, strict=True):
        click(app, 0, earlier)
        click(app, 1, later)


def press_and_wait(app, *keys):
    app.press(*keys)
    wait_until(lambda: app.viewer.is_settled)


def drag(app, start, end):
    pane = pane_of(app, 0)
    app.drag(pane, at(pane, *start), at(pane, *end))


def notice(app):
    return app.viewer.strip.notice.text()


def test_a_poor_fit_is_mended_by_points_and_what_is_drawn_lands_on_the_prior(films):
    press_and_wait(films, "J")
    assert "is poor. Press Shift+J" in notice(films)
    films.press("Shift+J")
    assert "Point 1 of 3: on day 0" in notice(films)
    click(films, 1, (10, 10))  # Not the image that was asked for.
    click(films, 0, (300, 300))
    assert "Point 1 of 3: click the same landmark on day 5" in notice(films)
    films.press("Ctrl+Z")
    match(films, on_prior(LANDMARKS), LANDMARKS)
    assert "0.0 px apart" in notice(films)
    press_and_wait(films, "Shift+J")
    assert "by hand: 3 pairs of points, 0.0 px" in notice(films)

    films.press("L")
    drag(films, (20, 20), (50, 60))
    ((index, ruler),) = films.measured
    assert (index, ruler.points[:, :2]) == (0, approx(on_prior([(20, 20), (50, 60)])))
    assert "100.0 px" in notice(films)
    films.press("D")
    drag(films, (100, 100), (140, 150))
    films.press("Return")
    (region,) = films.review.edited.regions
    assert (region.image_index, region.box) == (0, (230, 180, 310, 280))
    drag(films, (140, 150), (150, 155))
    assert films.review.edited.regions[0].box == (230, 180, 330, 290)
    films.press("Shift+S")
    drag(films, (20, 100), (60, 150))
    assert len(films.review.edited.regions) == 1 and "subtraction off" in notice(films)


def test_mirrored_points_align_nothing_and_esc_leaves(films):
    films.press("Shift+J")
    match(films, on_prior(LANDMARKS * (-1, 1) + (200, 0)), LANDMARKS)
    assert "would mirror" in notice(films)
    press_and_wait(films, "Shift+J")
    assert films.viewing.comparison.results == {}
    films.press("Esc")
    assert films.viewing.comparison.matching is None and "mirror" not in notice(films)


def test_volumes_are_matched_across_slices_and_a_box_keeps_to_the_prior_s_own_axes(open_window, tmp_path):
    """The prior is stored with i reversed, and was scanned 4 slices higher."""
    phantom.write_nifti(tmp_path / "now.nii.gz")
    prior = nibabel.load(phantom.write_nifti(tmp_path / "then.nii.gz", flips=(True, False, False)))
    nibabel.Nifti1Image(np.roll(prior.dataobj, 4, axis=2), prior.affine).to_filename(tmp_path / "then.nii.gz")
    images = [{"path": "then.nii.gz", "day": 0}, {"path": "now.nii.gz", "day": 5}]
    app = open_window(write_project(tmp_path, [{"question": "?", "images": images}]))
    app.press("Shift+J")
    for i, j, k in ((5, 5, 10), (35, 8, 14), (20, 45, 12)):
        for index, voxel, wanted in ((0, (40 - i, j), k + 4), (1, (i, j), k)):
            app.wheel(pane_of(app, index), wanted - pane_of(app, index).content.slice_index)
            click(app, index, voxel)
    assert "0.0 mm apart" in notice(app)
    press_and_wait(app, "Shift+J")
    assert pane_of(app, 0).content.slice_index == 12
    app.press("D")
    drag(app, (10, 20), (16, 30))
    app.press("Return")
    assert app.review.edited.regions[0].box == (24, 20, 16, 30, 30, 17)
    drag(app, (16, 30), (18, 33))
    assert app.review.edited.regions[0].box == (22, 20, 16, 30, 33, 17)
    app.press("L")
    drag(app, (20, 5), (30, 5))
    ((index, ruler),) = app.measured
    assert (index, ruler.points) == (0, approx(np.array([(20, 5, 16.5), (10, 5, 16.5)])))


def test_one_sequence_minus_another_says_which_and_shows_the_enhancement(open_window, tmp_path):
    enhanced = phantom.voxels()
    enhanced[10:20, 30:40, 10:20] += 150
    nibabel.Nifti1Image(enhanced.T, phantom.ras_affine()).to_filename(tmp_path / "venous.nii.gz")
    for name in ("plain", "late"):
        phantom.write_nifti(tmp_path / f"{name}.nii.gz", flips=(True, False, False))
    images = [{"path": f"{name}.nii.gz", "phase": name} for name in ("venous", "late", "plain")]
    app = open_window(write_project(tmp_path, [{"question": "?", "images": images}]))
    app.press("Shift+S")
    menu = app.viewer.compare.sequence_menu
    assert [each.text() for each in menu.actions()] == [
        "venous (1) minus late (2)",
        "venous (1) minus plain (3)",
    ]
    app.click(menu, menu.actionGeometry(menu.actions()[1]).center().toTuple())
    wait_until(lambda: app.viewer.is_settled)
    pane = pane_of(app, 0)
    assert pane.content.title == "venous (1) minus plain (3): white is more"
    greys = [pixels_of(pane)[*at(pane, *voxel).astype(int)[::-1], 0] for voxel in ((15, 35), (28, 20))]
    assert greys == approx([255 * (150 + 300) / 600, 255 / 2], abs=1.5)
    app.window.activateWindow()
    wait_until(app.window.isActiveWindow)
    app.press("Shift+S")
    assert "minus" not in pane.content.title
