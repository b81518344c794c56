import threading

import nibabel
import numpy as np
import phantom
import pytest
from PySide6.QtWidgets import QApplication
from small_projects import phantom_record, write_project
from window_driver import pixels_of, wait_until

from medreview.viewing import image_cache

# Voxels of 1 × 1 × 2 mm: [i, j, k].
LARGE, SMALL, LIVER, SPLEEN = (
    np.s_[10:31, 10:21, 2:7],
    np.s_[40:45, 40:44, 14:17],
    np.s_[5:50, 5:50, 1:18],
    np.s_[52:58, 30:50, 10:13],
)


def write_scan(folder, name="ct"):
    def write(file, fill, *parts):
        voxels = np.full((60, 60, 20), fill, np.int16)
        for part, value in parts:
            voxels[part] = value
        nibabel.Nifti1Image(voxels, np.diag([-1, -1, 2, 1])).to_filename(folder / f"{name}_{file}.nii")
        return f"{name}_{file}.nii"

    masks = {
        "liver": write("liver", 0, (LIVER, 1)),
        "spleen": write("spleen", 0, (SPLEEN, 1)),
        "liver_tumor": write("tumor", 0, (LARGE, 1), (SMALL, 1)),
    }
    return {"path": write("pixels", -1000, (LIVER, 100), (LARGE, 30), (SMALL, 60)), "masks": masks}


def question(text, image):
    return {"id": text, "question": text, "answer": "yes", "images": [image]}


def open_list(app):
    section = app.panel.structures
    if not section.is_open:
        app.click(section.heading)
    wait_until(lambda: app.viewer.is_settled and section.is_settled)
    return section.table


def click_row(app, table, index, x=100):
    app.click(table.viewport(), (x, table.visualItemRect(table.item(index)).center().y()))


@pytest.fixture
def tumors(open_window, tmp_path):
    return open_window(write_project(tmp_path, [question("Is there a liver tumor?", write_scan(tmp_path))]))


@pytest.fixture
def slow_spleen(monkeypatch):
    """The first scan's spleen is read only once this is set."""
    gate, read = threading.Event(), image_cache._read

    def held_back(process, task):
        if (task.piece[2] or "").endswith("ct_spleen.nii"):
            assert gate.wait(60)
        return read(process, task)

    monkeypatch.setattr(image_cache, "_read", held_back)
    yield gate
    gate.set()


def test_each_lesion_has_a_row_and_the_whole_mask_has_no_diameter(tumors):
    rows = [(row.name, *row.figures) for row in open_list(tumors).rows[1:4]]
    # A box's long axis is its diagonal: √(20² + 10²) = 22.4, and 11.2 across. The small one's is 3-4-5.
    assert rows[0] == ("Liver tumor", "", "2.4 cm³", "32 HU")
    assert rows[1] == ("Lesion 1", "22 × 11 mm", "2.3 cm³", "30 HU")
    assert (rows[2][0], rows[2][1][:5], *rows[2][2:]) == ("Lesion 2", "5.0 ×", "0.12 cm³", "60 HU")


def test_keys_and_clicks_step_through_the_lesions(tumors):
    slices = []
    for key in (".", ".", ".", ","):
        tumors.press(key)
        slices.append(tumors.panes[0].content.slice_index)
    assert slices == [4, 15, 4, 15]
    table = open_list(tumors)
    assert [row.name for row in table.rows if row.is_chosen] == ["Lesion 2"]
    click_row(tumors, table, 2)
    assert tumors.panes[0].content.slice_index == 4


def test_a_swatch_hides_a_mask_with_its_plates_and_moves_nothing(tumors):
    def pink():
        return (pixels_of(tumors.panes[0]) == (0xFF, 0x80, 0xCD)).all(axis=-1).sum()

    table, outline = open_list(tumors), pink()
    tumors.press(".")
    assert pink() > outline + 500  # The chosen lesion's plate is filled.
    tumors.press("Up")
    click_row(tumors, table, 1, x=10)
    assert (pink(), tumors.panes[0].content.slice_index) == (0, 5)


def test_an_organs_row_measures_and_jumps(open_window, tmp_path):
    app = open_window(write_project(tmp_path, [phantom_record(tmp_path)]))
    table = open_list(app)
    assert table.rows[1].figures == ("", f"{phantom.CUBE_VOLUME_CM3:.2f} cm³", "1000 HU")
    app.wheel(app.panes[0], -12)
    click_row(app, table, 1)
    assert app.viewing.views[0].cursor == pytest.approx(phantom.CUBE_CENTRE_LPS, abs=1)
    app.press(".")
    assert "No lesion is outlined" in app.message


def test_a_verdict_waits_only_for_the_masks_of_its_own_question(open_window, tmp_path, slow_spleen):
    image = write_scan(tmp_path)
    records = [question("Is there a liver tumor?", image), question("Is the spleen large?", image)]
    app = open_window(write_project(tmp_path, records))
    app.press("Y", settle=False)
    wait_until(lambda: app.sample_id == "Is the spleen large?" and not app.review.saving)
    for _ in range(5):
        app.viewer.repaint()
        QApplication.processEvents()
    app.press("Y", settle=False)
    wait_until(lambda: not app.review.saving)
    assert len(app.log()) == 1
    slow_spleen.set()
    app.settle()
    assert "spleen" in [each.structure.name for each in app.panes[0].content.look.overlays]
    app.press("Y")
    assert len(app.log()) == 2


def test_a_late_mask_moves_nothing(open_window, tmp_path, slow_spleen):
    app = open_window(write_project(tmp_path, [question("Is there a liver tumor?", write_scan(tmp_path))]))
    app.press("Up", "2")

    def view():
        return [
            (each.content.slice_index, each.content.viewport, each.content.look.window) for each in app.panes
        ]

    before = view()
    slow_spleen.set()
    wait_until(lambda: len(app.panes[0].content.look.overlays) == 3)
    assert view() == before


def test_a_late_mask_does_not_land_on_the_next_case(open_window, tmp_path, slow_spleen):
    other = write_scan(tmp_path, "other")
    del other["masks"]["spleen"]
    records = [question("A liver tumor?", write_scan(tmp_path)), question("Any liver tumor?", other)]
    app = open_window(write_project(tmp_path, records))
    app.press("Y")
    slow_spleen.set()
    wait_until(lambda: app.window.cache.is_idle and app.viewer.is_settled)
    assert {each.name for each in app.viewing.views[0].structures} == {"liver", "liver_tumor"}


def test_of_many_masks_the_list_shows_the_questions_own_until_asked(open_window, tmp_path):
    image = write_scan(tmp_path)
    image["masks"] |= {f"rib_{number}": image["masks"]["spleen"] for number in range(1, 115)}
    app = open_window(write_project(tmp_path, [question("Is there a liver tumor?", image)]))
    table, more = open_list(app), app.panel.structures.more_button
    assert [row.name for row in table.rows[1:]] == ["Liver tumor", "Lesion 1", "Lesion 2", "Liver"]
    assert more.text() == "List 115 more"
    app.click(more)
    assert [row.name for row in table.rows[5:16]] == [f"Rib {number}" for number in range(1, 12)]


def test_a_measurements_plate_keeps_off_a_lesions(tumors):
    pane = tumors.panes[0]
    wait_until(lambda: tumors.viewer.is_settled and pane.picture.lesion_plates)
    ((place, plate),) = pane.picture.lesion_plates
    left, top = place.toTuple()
    tumors.press("L")
    tumors.drag(pane, (left, top - 8), (left + plate.width(), top - 8))  # A reading goes under its ruler.
    under = pixels_of(pane)[top + 2 : top + plate.height() - 2, left + 4 : left + plate.width() - 4]
    red, green, blue = under[under.max(axis=-1) > 150].T
    assert len(tumors.measured) == 1
    assert len(red) > 50
    assert ((red > blue) & (blue > green)).mean() > 0.8  # Its words are pink, and the reading’s are blue.
