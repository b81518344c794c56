import nibabel
import numpy as np
import phantom
import PIL.Image
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFileDialog
from small_projects import phantom_record, picture_records, write_picture, write_project
from window_driver import LEFT, MIDDLE, RIGHT, at, pixels_of, wait_until

from medreview.ui.viewer.pane_text import value_text

WRITERS = {
    "nifti": lambda folder: phantom.write_nifti(
        folder / "a.nii.gz", order=(1, 2, 0), flips=(True, True, False)
    ),
    "nrrd": lambda folder: phantom.write_itk(folder / "a.nrrd"),
    "mha": lambda folder: phantom.write_itk(folder / "a.mha"),
    "dicom": lambda folder: phantom.write_dicom_series(folder / "Müller 肺 (1)"),
}


@pytest.fixture
def ct(open_window, tmp_path):
    return open_window(write_project(tmp_path, [phantom_record(tmp_path)]))


def cube_on_screen(pane):
    """The middle and the size of the solid white patch, in pixels."""
    white = (pixels_of(pane) == 255).all(axis=-1)
    solid = white[4:, 4:] & white[:-4, 4:] & white[4:, :-4] & white[:-4, :-4] & white[2:-2, 2:-2]
    rows, columns = np.nonzero(solid)
    return np.array([np.median(columns), np.median(rows)]) + 2.5


def expected_on_screen(pane, right, down):
    """By arithmetic: the phantom is fitted to the pane, and these LPS axes run right and down."""
    extent = np.multiply(phantom.SIZE, phantom.SPACING)
    middle = phantom.ORIGIN_LPS + (np.array(phantom.SIZE) - 1) / 2 * phantom.SPACING
    axes, size = np.array([right, down]), np.array([pane.width(), pane.height()])
    return size / 2 + axes @ (phantom.CUBE_CENTRE_LPS - middle) * (size / (np.abs(axes) @ extent)).min()


@pytest.mark.parametrize("kind", WRITERS)
def test_the_cube_is_left_anterior_and_superior_in_every_pane(open_window, tmp_path, kind):
    record = phantom_record(tmp_path)
    record["images"][0]["path"] = WRITERS[kind](tmp_path).name
    app = open_window(write_project(tmp_path, [record]))
    app.press("H")
    conventions = [
        ((1, 0, 0), (0, 1, 0), "RALP"),
        ((1, 0, 0), (0, 0, -1), "RSLI"),
        ((0, 1, 0), (0, 0, -1), "ASPI"),
    ]
    for pane, (right, down, letters) in zip(app.panes, conventions, strict=True):
        assert cube_on_screen(pane) == pytest.approx(expected_on_screen(pane, right, down), abs=1.5)
        assert "".join(pane.content.plane.edge_letters) == letters


def test_the_mask_outlines_the_cube_until_overlays_are_hidden(ct):
    colour = ct.viewing.views[0].overlays[0].colour
    rgb = [colour >> 16, (colour >> 8) & 255, colour & 255]
    rows, columns = np.nonzero((pixels_of(ct.panes[0]) == rgb).all(axis=-1))
    middle = [(columns.min() + columns.max() + 1) / 2, (rows.min() + rows.max() + 1) / 2]
    assert middle == pytest.approx(expected_on_screen(ct.panes[0], (1, 0, 0), (0, 1, 0)), abs=1.5)
    ct.press("H")
    assert not (pixels_of(ct.panes[0]) == rgb).all(axis=-1).any()


def test_presets_invert_drag_and_the_value_under_the_pointer(ct):
    pane = ct.panes[0]
    x, y = pane.width() // 2 - 30, pane.height() // 2 + 30
    for key, width, level in (
        ("2", 1500, -600),
        ("3", 150, 90),
        ("4", 2500, 480),
        ("5", 80, 40),
        ("1", 400, 40),
    ):
        ct.press(key)
        assert pixels_of(pane)[y, x, 0] == pytest.approx(
            255 * ((phantom.TISSUE - level) / width + 0.5), abs=1
        )
    ct.drag(pane, (x, y), (x, y + 60))
    darker = pixels_of(pane)[y, x, 0]
    assert darker < 110
    ct.press("Shift+I")
    assert pixels_of(pane)[y, x, 0] == pytest.approx(255 - darker, abs=1)
    ct.press("0")
    assert pixels_of(pane)[y, x, 0] == pytest.approx(127.5, abs=1)
    ct.hover(pane, cube_on_screen(pane))
    assert value_text(pane.snapshot()) == "1000 HU"


def test_a_click_moves_the_other_planes_and_keys_step_one_slice(ct):
    axial, coronal, _ = ct.panes
    start = axial.content.frame.cursor.copy()
    ct.press("Up")
    assert axial.content.frame.cursor - start == pytest.approx([0, 0, 2.5], abs=1e-4)
    ct.press("Down")
    ct.click(axial, (axial.width() / 2, axial.height() * 0.8))
    assert not (pixels_of(coronal)[40:-40, 40:-40] == 255).all(axis=-1)[:, 30:-30].any()
    ct.click(axial, cube_on_screen(axial))
    assert cube_on_screen(coronal) == pytest.approx(expected_on_screen(coronal, (1, 0, 0), (0, 0, -1)), abs=3)


def test_a_slab_shows_what_lies_in_the_next_slices(ct):
    pane = ct.panes[0]
    x, y = cube_on_screen(pane).astype(int)
    ct.press("H", "Down", "Down", "Down")
    assert pixels_of(pane)[y, x, 0] < 140
    ct.press("Shift+P")
    assert pixels_of(pane)[y, x, 0] == 255


def test_double_click_enlarges_and_restores(ct):
    ct.click(ct.panes[1], double=True)
    (pane,), grid = ct.panes, ct.viewer.grid
    assert (pane.spec.plane, pane.geometry().united(grid.slice_bar.geometry())) == ("coronal", grid.rect())
    ct.click(ct.panes[0], double=True)
    assert len(ct.panes) == 3


def test_calipers_measure_in_millimetres_and_hu_and_go_into_the_sample(open_window, tmp_path):
    phantom.write_nifti(tmp_path / "plain.nii.gz")
    record = phantom_record(tmp_path, question="How long, in mm?")
    record["images"][0]["path"] = "plain.nii.gz"
    app = open_window(write_project(tmp_path, [record]))
    pane = app.panes[0]
    app.press("L")
    app.drag(pane, at(pane, 5, 10), at(pane, 35, 30))
    app.press("Ctrl+M")
    assert app.review.edited.answer == f"{np.hypot(30 * 0.7, 20 * 0.9):.1f}"
    app.press("Shift+L")
    app.drag(pane, at(pane, 5, 20), at(pane, 35, 20))
    app.drag(pane, at(pane, 20, 15), at(pane, 24, 25))  # Askew: it is held at a right angle.
    app.press("Ctrl+Shift+M", "Shift+R")
    app.drag(pane, at(pane, 22, 7), at(pane, 30, 13))  # Half in the cube, half in tissue.
    app.press("Ctrl+Shift+M")
    axes, ellipse = app.review.edited.trace
    assert axes.text == "Measured: 21.0 × 9.0 mm."
    count = ellipse.tool["result"]["pixels"]
    assert ellipse.tool["result"]["mean"] == (phantom.BRIGHT + phantom.TISSUE) / 2
    assert ellipse.tool["result"]["sd"] == pytest.approx(480 * np.sqrt(count / (count - 1)), abs=0.05)


def test_a_picture_is_measured_in_pixels_and_has_no_letters(open_window, tmp_path):
    app = open_window(write_project(tmp_path, picture_records(tmp_path, 1)))
    pane = app.panes[0]
    assert not (pixels_of(pane)[pane.height() // 2 - 15 : pane.height() // 2 + 15, :30] > 200).any()
    app.press("L")
    app.drag(pane, at(pane, 10, 10), at(pane, 40, 50))
    assert app.viewer.strip.notice.text().strip() == "Ruler: 50.0 px"


def test_a_step_shows_its_evidence(open_window, tmp_path):
    phantom.write_nifti(tmp_path / "plain.nii.gz")
    regions = [{"id": "low", "box": [2, 2, 2, 6, 6, 5]}, {"id": "cube", "box": phantom.CUBE_BOX}]
    record = {"question": "?", "images": [{"path": "plain.nii.gz"}], "regions": regions}
    app = open_window(write_project(tmp_path, [record | {"trace": [{"text": "Here.", "region": "cube"}]}]))
    assert app.panes[0].content.slice_index == 3
    app.click(app.panel.trace.steps.shown[0])
    assert [pane.content.slice_index for pane in app.panes] == [23, 10, 31]


def test_in_3d_from_the_front_the_cube_is_upper_right(ct):
    pane = ct.viewer.grid.volume_pane
    ct.window.services.actions["layout.equal"].trigger()

    def cube_place():
        wait_until(lambda: pane.is_settled)
        if pane.picture is None:
            pytest.skip(pane.problem)
        pixels = pixels_of(pane)[30:, 90:]
        rows, columns = np.nonzero(np.ptp(pixels, axis=-1) > 50)  # Only the mask has colour.
        return (columns.mean() + 90) / pane.width() - 0.5, (rows.mean() + 30) / pane.height() - 0.5

    x, y = cube_place()
    assert x > 0.04 and y < -0.1
    pane.view_menu.actions()[1].trigger()  # From the back.
    assert cube_place() == pytest.approx((-x, y), abs=0.02)
    pane.view_menu.actions()[0].trigger()
    ct.mouse(pane, QEvent.Type.MouseButtonPress, (10, 100), LEFT, LEFT)
    ct.mouse(pane, QEvent.Type.MouseMove, (10 + 120 * np.pi / 2, 100), held=LEFT)
    ct.mouse(pane, QEvent.Type.MouseButtonRelease, (10 + 120 * np.pi / 2, 100), LEFT)
    assert cube_place()[0] > x  # A quarter turn to the right brings the front to the right.


def test_without_opengl_the_3d_pane_says_so_and_the_rest_works(open_window, tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "no-driver.json"))
    app = open_window(write_project(tmp_path, [phantom_record(tmp_path)]))
    wait_until(lambda: app.viewer.is_settled)
    if app.viewer.grid.volume_pane.picture is not None:
        pytest.skip("OpenGL cannot be taken away on this system.")
    assert "OpenGL" in app.viewer.grid.volume_pane.problem
    app.press("Y")
    assert len(app.log()) == 1


def test_linked_stacks_move_by_millimetres(open_window, tmp_path):
    images = []
    for name, steps, shape in (("fine", (1, 1, 1), (40, 40, 60)), ("coarse", (1, 1, 5), (40, 40, 12))):
        nibabel.Nifti1Image(np.zeros(shape, np.int16), np.diag([*steps, 1])).to_filename(
            tmp_path / f"{name}.nii"
        )
        images.append({"path": f"{name}.nii"})
    app = open_window(write_project(tmp_path, [{"question": "?", "images": images}]))

    def slices():
        views = app.viewing.views
        planes = ((views[0], "axial"), (views[1], "axial"), (views[1], "coronal"))
        return np.array([view.plane(name).slice_at(view.cursor) for view, name in planes])

    before = slices()
    app.wheel(app.panes[0], 10)
    assert (slices() - before).tolist() == [10, 2, 0]
    app.press("Ctrl+L")
    app.wheel(app.panes[1], -3)  # A manual offset, which linking again keeps.
    app.press("Ctrl+L")
    app.wheel(app.panes[0], 5)
    assert (slices() - before).tolist() == [15, 0, 0]


def test_serial_pictures_are_in_time_order_and_zoom_and_pan_together(open_window, tmp_path):
    late = write_picture(tmp_path / "late.png", 200, (400, 320)) | {"time": "2024-03-15", "view": "AP"}
    early = write_picture(tmp_path / "early.png", 90) | {"time": "2024-03-01", "view": "PA"}
    app = open_window(write_project(tmp_path, [{"question": "?", "images": [late, early]}]))
    left, right = app.panes
    assert left.x() < right.x()
    assert [left.content.title, right.content.title] == [
        "2 · 2024-03-01 · PA",
        "1 · 2024-03-15 (+14 days) · AP",
    ]
    assert "views differ" in app.viewer.strip.notice.text()
    app.drag(left, (100, 300), (100, 150), RIGHT)
    app.drag(left, (100, 300), (140, 320), MIDDLE)
    assert left.content.viewport.zoom == pytest.approx(2)
    assert at(right, 60, 100) == pytest.approx(at(left, 30, 50))
    app.window.services.actions["link.pan"].trigger()
    app.drag(left, (100, 300), (110, 300), keys=Qt.KeyboardModifier.ShiftModifier)
    assert at(left, 30, 50) - at(right, 60, 100) == pytest.approx([10, 0])
    app.press("W")
    assert pixels_of(app.panes[0])[300, 250, 0] == 200
    app.click(app.viewer.strip.timeline.visit_buttons[1])
    assert [pane.spec.image for pane in app.panes] == [1]


def test_alignment_flicker_subtraction_and_ghost(open_window, tmp_path):
    blobs = np.random.default_rng(1).integers(0, 200, (12, 12), np.uint8)
    scene = np.array(PIL.Image.fromarray(blobs).resize((400, 400), PIL.Image.Resampling.BICUBIC))
    later = scene[30:330, 52:352].copy()  # What was at (x, y) is now at (x − 12, y + 10).
    later[200:230, 200:230] = 255
    PIL.Image.fromarray(scene[40:340, 40:340]).save(tmp_path / "a.png")
    PIL.Image.fromarray(later).save(tmp_path / "b.png")
    images = [{"path": "a.png", "day": 0}, {"path": "b.png", "day": 5}]
    record = {"question": "?", "images": images, "regions": [{"image": 0, "box": [100, 100, 140, 150]}]}
    app = open_window(write_project(tmp_path, [record]))
    earlier, latest = app.panes
    app.press("J")
    wait_until(lambda: app.viewer.is_settled)
    (ghost,) = latest.content.boxes
    assert ghost.is_ghost
    assert ghost.corners[[0, 2], :2].ravel() == pytest.approx([88, 110, 128, 160], abs=2)
    x, y = at(earlier, 215, 215).astype(int)
    app.press("F")
    wait_until(lambda: pixels_of(earlier)[y, x, 0] == 255)
    assert "day 5" in earlier.content.title
    wait_until(lambda: pixels_of(earlier)[y, x, 0] < 230)
    app.press("Shift+S")
    difference = pixels_of(earlier)[..., 0]
    assert difference[y, x] > 200
    assert difference[y - 20, x - 150] == pytest.approx(128, abs=25)
    app.press("J")
    assert latest.content.boxes == []
    assert app.review.edited == app.review.current.sample


def test_several_series_offer_a_choice(open_window, tmp_path):
    folder = phantom.write_dicom_series(tmp_path / "exam")
    scout = phantom.dicom_slice(
        np.ones((8, 6), np.uint16), (0, 0, 0), SeriesInstanceUID="1.2.3", SeriesNumber=9
    )
    phantom.save_dicom(scout, folder / "scout.dcm")
    app = open_window(write_project(tmp_path, [{"question": "?", "images": [{"path": "exam"}]}]))
    assert "2 series" in app.panes[0].content.notes[0]
    menu = app.viewer.toolbar.series_menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if "9" in action.text()).trigger()
    app.settle()
    assert [pane.content.image.grid.size for pane in app.panes] == [(6, 8, 1)]


def test_cine_plays_and_a_picture_is_saved(ct, tmp_path, monkeypatch):
    seen = set()
    ct.press("C")
    wait_until(lambda: seen.add(ct.panes[0].content.slice_index) or len(seen) == 5)
    ct.press("C")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "shot"), ""))
    ct.press("Ctrl+P")
    saved = np.array(PIL.Image.open(tmp_path / "shot.png").convert("RGB"))
    pane = ct.panes[0]
    assert (saved[: pane.height(), : pane.width()] == pixels_of(pane)).all()
