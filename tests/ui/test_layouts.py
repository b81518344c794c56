"""Layouts, paging, the slice scrollbar, the corner text and the toolbar."""

from itertools import combinations

import phantom
import pydicom
import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QToolButton
from small_projects import phantom_record, write_picture, write_project
from window_driver import RIGHT, at, pixels_of, wait_until

from medreview.imaging.windowing import Window
from medreview.ui.viewer import pane_text
from medreview.ui.viewer.window_dialog import WindowDialog
from medreview.ui.widgets import theme


@pytest.fixture
def ct(open_window, tmp_path):
    record = phantom_record(tmp_path, regions=[{"box": [2, 2, 3, 6, 6, 6]}])
    record["images"][0]["masks"] = {"tumor": "cube.nii.gz"}
    return open_window(write_project(tmp_path, [record]))


@pytest.fixture
def films(open_window, tmp_path):
    images = [write_picture(tmp_path / f"{n}.png", 50 + 50 * n, (300, 300)) | {"day": n} for n in range(3)]
    records = [{"question": f"{n}?", "answer": "a", "images": images} for n in range(2)]
    return open_window(write_project(tmp_path, records), size=(1440, 810))


def choose(app, layout):
    menu = app.viewer.toolbar.layout_menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == layout).trigger()
    app.settle()


def greys(app, small=None):
    panes = [pane for pane in app.panes if small in (None, pane.is_small)]
    return [pixels_of(pane)[pane.height() // 2, pane.width() // 2, 0] for pane in panes]


def written(app, pane):
    picture = QImage(pane.size(), QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        return dict(pane_text.draw(painter, pane.snapshot(), app.viewing))


def test_a_volume_opens_in_one_large_pane_and_another_layout_is_remembered(ct, open_window):
    axial, coronal, sagittal = ct.panes
    assert axial.width() > 2 * coronal.width() and axial.height() == ct.viewer.grid.height()
    assert axial.x() < coronal.x() == sagittal.x() == ct.viewer.grid.volume_pane.x()
    ct.press("Shift+O")
    assert [pane.spec.plane for pane in ct.panes if not pane.is_small] == ["coronal"]
    choose(ct, "All the same size")
    ct.close()
    assert len({pane.size().toTuple() for pane in open_window(ct.path).panes}) == 1


def test_three_films_fill_the_viewer_and_a_click_makes_one_large(films):
    grid = films.viewer.grid
    sides = [min(pane.width(), pane.height()) for pane in films.panes]
    assert sum(side**2 for side in sides) > 0.75 * grid.width() * grid.height()
    assert 150 in greys(films, small=False)
    films.click(films.panes[0])
    films.press("Y")
    assert 50 in greys(films, small=False)
    choose(films, "Two large, the rest small")
    assert greys(films, small=False) == [50, 150]  # An earlier visit is compared with the latest.


def test_a_double_click_on_a_small_film_enlarges_that_one(films):
    films.click(films.panes[0], double=True)
    assert greys(films) == [50]


def test_one_key_pages_through_the_visits_and_back(films):
    seen = []
    for _ in range(4):
        films.press("Shift+Z")
        seen.append(greys(films))
    assert seen == [[50], [100], [150], [50, 100, 150]]


def test_a_case_of_fifty_has_one_large_image_beside_thumbnails(open_window, tmp_path):
    images = [write_picture(tmp_path / f"{n}.png", 5 * n) | {"caption": f"Figure {n}"} for n in range(50)]
    record = {"question": "?", "images": images, "regions": [{"image": 40, "box": [5, 5, 20, 20]}]}
    app = open_window(write_project(tmp_path, [record]))
    sheet = app.viewer.grid.contact_sheet
    assert greys(app) == [200]
    wait_until(lambda: len(sheet.thumbnails) == 50)
    x, y = sheet.cell_rect(38).center().toTuple()
    assert pixels_of(sheet.viewport())[y, x, 0] == 190
    app.click(sheet.viewport(), (x, y))
    assert [pane.content.title for pane in app.panes] == ["39 · Figure 38"]
    app.press("Shift+Z", "Shift+Z", "Up")
    assert greys(app) == [195]
    choose(app, "All the same size")
    assert [pixels_of(pane)[pane.height() // 2, pane.width() // 2, 0] for pane in app.panes] == [
        5 * n for n in range(50)
    ]


def test_the_scrollbar_marks_lesions_and_boxes_and_has_the_head_at_its_top(ct):
    bar, pane = ct.viewer.grid.slice_bar, ct.panes[0]
    ct.drag(bar, (10, 100), (10, -50))
    top = ct.viewing.views[0].cursor[2]
    assert top == pytest.approx(phantom.ORIGIN_LPS[2] + 29 * 2.5)
    track = bar.height() - 20

    def colours_at(slice_from_the_feet):
        y = round(10 + track * (1 - (slice_from_the_feet + 0.5) / 30))
        return y, {"#{:02x}{:02x}{:02x}".format(*pixel) for pixel in pixels_of(bar)[y]}

    lesion = f"#{ct.viewing.views[0].overlays[0].colour:06x}"
    assert [k for k in range(29) if lesion in colours_at(k)[1]] == [22, 23, 24]
    ct.click(bar, (10, colours_at(23)[0]))
    assert ct.viewing.views[0].cursor[2] == pytest.approx(phantom.CUBE_CENTRE_LPS[2])
    boxed = [k for k in range(30) if theme.BOX in colours_at(k)[1]]
    assert len(boxed) == 4
    for k in boxed:
        ct.click(bar, (10, colours_at(k)[0]))
        assert len(pane.content.boxes) == 1


def test_the_planes_share_their_zoom_and_keep_the_crosshair_in_sight(ct):
    axial = ct.panes[0]
    ct.drag(axial, (300, 400), (300, 100), RIGHT)
    assert [pane.content.viewport.zoom for pane in ct.panes] == pytest.approx([4] * 3)
    ct.click(axial, (axial.width() - 60, 60))
    ct.wheel(axial, 20)
    view = ct.viewing.views[0]
    for pane in ct.panes:
        assert pane.rect().contains(*at(pane, *view.image.grid.to_voxel(view.cursor)).astype(int))


def test_the_corners_give_slice_thickness_window_and_a_true_scale(open_window, tmp_path):
    folder = phantom.write_dicom_series(tmp_path / "exam")
    for path in folder.iterdir():
        dataset = pydicom.dcmread(path)
        dataset.SliceThickness = 5
        dataset.save_as(path)
    picture = {"question": "?", "images": [write_picture(tmp_path / "a.png")]}
    app = open_window(write_project(tmp_path, [{"question": "?", "images": [{"path": "exam"}]}, picture]))
    app.press("3")
    pane = app.panes[0]
    words = written(app, pane)
    assert {"Axial", "Slice 16 of 30", "5 mm thick, 2.5 mm apart", "Liver window", "W 150 L 90"} <= set(words)
    assert words["R"].x() < words["A"].x() < words["L"].x() and words["A"].y() < words["P"].y()
    ((place, millimetres),) = [(words[each], mm) for each, mm in (("5 mm", 5), ("1 cm", 10)) if each in words]
    line = pixels_of(pane)[place.bottom() - 2, place.left() : place.right() + 1, 0] > 200
    assert line.sum() == pytest.approx(
        min(pane.width() / (40 * 0.7), pane.height() / (50 * 0.9)) * millimetres, abs=1
    )
    app.press("Right")
    assert list(written(app, app.panes[0])) == ["W 255 L 128"]


@pytest.mark.parametrize("size", [(1366, 768), (720, 480)])
def test_no_words_overlap_or_leave_their_pane_and_the_toolbar_fits(open_window, tmp_path, size):
    image = phantom_record(tmp_path)["images"][0] | {"simulated": True, "phase": "late arterial phase"}
    images = [image | {"time": f"2024-0{month}-01"} for month in (1, 4, 9)]
    app = open_window(write_project(tmp_path, [{"question": "?", "images": images}]), size=size)
    for keys in ((), ("Shift+T",)):
        app.press(*keys)
        for pane in app.panes:
            words = written(app, pane)
            assert set(pane.content.plane.edge_letters) <= set(words)
            assert all(pane.rect().contains(place) for place in words.values())
            assert not any(a.intersects(b) for a, b in combinations(words.values(), 2))
    toolbar = app.viewer.toolbar
    shown = [button for button in toolbar.findChildren(QToolButton) if button.isVisible()]
    assert all(toolbar.rect().contains(each.geometry()) for each in shown)
    assert all(each.width() >= each.sizeHint().width() for each in shown)
    toolbar.more_menu.aboutToShow.emit()
    reachable = [each.defaultAction() for each in shown] + toolbar.more_menu.actions()
    assert all(button.defaultAction() in reachable for button in toolbar.tool_buttons.values())
    assert toolbar.tool_buttons["tool.ruler"].toolTip().endswith("(L)")


def test_a_window_is_typed(ct):
    ct.press("Ctrl+W")
    wait_until(lambda: isinstance(QApplication.activeWindow(), WindowDialog))
    dialog = QApplication.activeWindow()
    ct.type("0 40")
    ct.press("Return")
    assert dialog.problem.isVisible()
    dialog.line.selectAll()
    ct.type("340 -10")
    ct.press("Return")
    assert ct.panes[0].content.look.window == Window(340, -10)
    assert ct.log() == []


@pytest.mark.parametrize(
    ("text", "window"),
    [
        ("1500/−600", Window(1500, -600)),
        ("W 80 L 40", Window(80, 40)),
        ("w0.5l.25", Window(0.5, 0.25)),
        ("400, 40", Window(400, 40)),
        *((text, None) for text in ("", "400", "-5 5", "1e999 0", "nan 0", "1 2 3", "0,5 0,2")),
    ],
)
def test_ways_to_type_a_window(text, window):
    assert Window.typed(text) == window
