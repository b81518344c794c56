from math import pi

import nibabel
import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from small_projects import write_picture, write_project
from window_driver import LEFT, at, pixels_of, wait_until

from medreview.imaging.plane import PlaneName
from medreview.imaging.stored_masks import edit_of
from medreview.ui.viewer.range_dialog import RangeDialog

# Voxels of 1 × 1 × 2 mm: [i, j, k]. The large tumour has 21 × 11 × 5 of them.
LARGE, SMALL = np.s_[10:31, 10:21, 2:7], np.s_[40:46, 40:46, 3:6]
LIVER, MISSED = np.s_[5:55, 5:55, 1:18], np.s_[14:26, 34:46, 2:7]
TUMOR = 21 * 11 * 5 + 6 * 6 * 3
PINK = (0xFF, 0x80, 0xCD)


def scan(folder, name, with_cysts=True):
    def write(file, fill, *parts):
        voxels = np.full((60, 60, 20), fill, np.int16)
        for part, value in parts:
            voxels[part] = value
        nibabel.Nifti1Image(voxels, np.diag([-1, -1, 2, 1])).to_filename(folder / f"{name}_{file}.nii")
        return f"{name}_{file}.nii"

    masks = {"liver": write("liver", 0, (LIVER, 1)), "liver_tumor": write("tumor", 0, (LARGE, 1), (SMALL, 1))}
    if with_cysts:
        masks["liver_cyst"] = write("cyst", 0)
    pixels = write("pixels", -1000, (LIVER, 100), (LARGE, 30), (SMALL, 60), (MISSED, 20))
    question = "How many liver tumors are there?"
    return {"id": name, "question": question, "answer": "2", "images": [{"path": pixels, "masks": masks}]}


def rest(app):
    app.settle()
    wait_until(lambda: app.page.is_settled)


def begin(app):
    rest(app)
    app.press("Ctrl+Shift+E")
    wait_until(lambda: app.viewer.is_editing)
    rest(app)
    return app


def choose(app, action):
    app.viewer.services.actions[action].trigger()
    QApplication.processEvents()


def pane_of(app, plane=PlaneName.AXIAL):
    return next(pane for pane in app.panes if pane.spec.plane is plane)


def draw(app, *voxels, plane=PlaneName.AXIAL, release=True):
    pane = pane_of(app, plane)
    points = [at(pane, *voxel) for voxel in voxels]
    app.mouse(pane, QEvent.Type.MouseButtonPress, points[0], LEFT, LEFT)
    for point in points[1:]:
        app.mouse(pane, QEvent.Type.MouseMove, point, held=LEFT)
    if release:
        app.mouse(pane, QEvent.Type.MouseButtonRelease, points[-1], LEFT)
        rest(app)


def voxels(app, name="liver_tumor"):
    return sum(int(each.voxels.sum()) for each in app.viewing.views[0].structures_of(name))


def lesions(app):
    return [int(each.voxels.sum()) for each in app.viewing.views[0].structures_of("liver_tumor")[0].lesions]


def has_near(pane, colour, *voxel):
    x, y = at(pane, *voxel).round().astype(int)
    return bool((np.abs(pixels_of(pane)[y - 5 : y + 6, x - 5 : x + 6] - colour).max(axis=-1) < 30).any())


def notice(app):
    return app.viewer.strip.notice.text()


def cut_the_right_end(app):
    """6 columns of 11, on one slice."""
    choose(app, "mask.cut")
    draw(app, (25, 8), (33, 8), (33, 23), (25, 23))


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, [scan(tmp_path, "a"), scan(tmp_path, "b", with_cysts=False)])


@pytest.fixture
def app(open_window, project):
    return begin(open_window(project))


def test_a_cut_shows_solid_beside_the_dotted_old_outline_and_is_undone(app):
    cut_the_right_end(app)
    pane = pane_of(app)
    assert lesions(app) == [21 * 11 * 5 - 66, 108]
    assert has_near(pane, PINK, 25, 15) and not has_near(pane, PINK, 31, 15)
    assert has_near(pane, (255, 255, 255), 31, 15)
    assert app.viewing.views[0].filed_as("liver_tumor")[0].voxels.sum() == TUMOR
    app.press("Ctrl+Z")
    assert voxels(app) == TUMOR and not app.viewing.views[0].edits
    app.press("Ctrl+Shift+Z")
    assert voxels(app) == TUMOR - 66


def test_lesions_keep_their_numbers_and_a_piece_that_is_cut_off_is_marked(app):
    choose(app, "mask.cut_through")
    draw(app, (11, 8), (30, 8), (30, 23), (11, 23))  # It leaves the large tumour's first and last column.
    (tumor,) = app.viewing.views[0].structures_of("liver_tumor")
    by_number = {each.number: int(each.voxels.sum()) for each in tumor.lesions}
    assert by_number == {1: 11 * 5, 2: 6 * 6 * 3, 3: 11 * 5}
    card = app.page.evidence.masks
    assert [row.name for row in card.lesions.rows] == ["Lesion 1", "Lesion 2", "Lesion 3"]
    assert (
        card.marks.shown[0].text.text()
        == "The edit cut a piece of 0.11 cm³ off lesion 1. It counts as lesion 3."
    )


def test_an_edit_that_equals_the_file_is_an_approval(app):
    items, filed = app.review.items, app.viewing.views[0].filed_as("liver_tumor")
    items.edit(items.current, edit_of(*filed))
    rest(app)
    app.press("Y")
    assert [(each.verdict, each.edit) for each in app.review.work.project.evidence.log()] == [
        ("approved", None)
    ]
    assert not app.review.work.project.evidence.drafts(app.review.work.reader.id)


def test_a_stroke_shows_while_it_is_drawn_and_esc_drops_it(app):
    draw(app, (15, 28), (45, 28), release=False)
    assert has_near(pane_of(app), PINK, 35, 32)
    app.press("Esc")
    assert not has_near(pane_of(app), PINK, 35, 32)
    assert voxels(app) == TUMOR and app.viewer.state.tool == "mask.brush"


def test_the_brush_is_sized_in_millimetres_in_another_plane(app):
    app.viewer.edit_bar.slider.setValue(16)
    assert app.viewer.edit_bar.size_label.text() == "16 mm"
    draw(app, (30, 15, 13), plane=PlaneName.CORONAL)
    assert (voxels(app) - TUMOR) * 1 * 2 == pytest.approx(pi * 8**2, rel=0.06)


def test_esc_leaves_the_tool_and_then_editing_and_loses_nothing(app):
    cut_the_right_end(app)
    app.press("Esc")
    assert app.viewer.is_editing and app.viewer.state.tool is None
    app.press("Esc")
    assert app.viewer.edit_bar.isHidden() and voxels(app) == TUMOR - 66
    begin(app).press("Ctrl+Z")
    assert voxels(app) == TUMOR


def test_a_draft_outlasts_the_window_and_never_shows_on_another_scan(app, open_window, project):
    cut_the_right_end(app)
    app.press("Ctrl+PgDown")
    rest(app)
    assert (app.sample_id, voxels(app), app.viewer.is_editing) == ("b", TUMOR, False)
    app.press("Ctrl+PgUp")
    app.close()
    again = begin(open_window(project))
    assert (again.sample_id, voxels(again)) == ("a", TUMOR - 66)


def test_a_discarded_edit_does_not_come_back_with_the_next_stroke(app):
    cut_the_right_end(app)
    choose(app, "evidence.discard")
    rest(app)
    draw(app, (8, 8), (12, 8), (12, 23), (8, 23))
    assert voxels(app) == TUMOR - 2 * 11


def test_reclassifying_changes_both_masks_and_one_undo_restores_both(app):
    choose(app, "mask.reclassify")
    draw(app, (42, 42))
    assert (voxels(app), voxels(app, "liver_cyst")) == (TUMOR - 108, 108)
    assert sum(line.has_draft for line in app.review.items.lines()) == 2
    app.press("Ctrl+Z")
    assert (voxels(app), voxels(app, "liver_cyst")) == (TUMOR, 0)
    assert not any(line.has_draft for line in app.review.items.lines())
    app.press("Shift+V", "Ctrl+PgDown")
    choose(begin(app), "mask.reclassify")
    assert "no cyst mask" in notice(app) and app.viewer.state.tool == "mask.brush"


def test_lesions_are_split_joined_and_removed_and_an_empty_mask_is_drawn_on(app):
    choose(app, "mask.split")
    draw(app, (20.5, 8), (20.5, 23))
    assert lesions(app) == [550, 550, 108]
    choose(app, "mask.join")
    draw(app, (15, 15))
    draw(app, (25, 15))
    assert len(lesions(app)) == 2
    choose(app, "mask.remove")
    draw(app, (50, 20))
    assert "Click inside" in notice(app)
    draw(app, (15, 15))
    draw(app, (42, 42))
    assert voxels(app) == 0
    app.press("Esc", "Esc")
    choose(begin(app), "mask.box")
    draw(app, (12, 32), (28, 48))
    assert voxels(app) == pytest.approx(12 * 12 * 5, rel=0.3) and "draft" in notice(app)


def test_cuts_are_carried_between_slices(app):
    choose(app, "mask.fill")
    assert "two slices" in notice(app)
    app.press("Up", "Up")
    cut_the_right_end(app)
    app.press(*["Down"] * 4)
    cut_the_right_end(app)
    choose(app, "mask.fill")
    rest(app)
    assert voxels(app) == TUMOR - 66 * 5


def test_the_range_brush_paints_only_its_values(app):
    choose(app, "mask.range")
    dialog = app.window.findChild(RangeDialog)
    dialog.least.setValue(10)
    dialog.most.setValue(25)
    app.click(next(each for each in dialog.children() if each.property("role") == "primary"))
    app.viewer.edit_bar.slider.setValue(30)
    draw(app, (20, 40))
    assert voxels(app) == TUMOR + 12 * 12


def test_sequences_on_other_grids_show_one_edit_in_the_same_place(open_window, tmp_path):
    record = scan(tmp_path, "a")
    fine = np.diag([-0.5, -0.5, 2, 1])
    fine[:2, 3] = 0.25
    nibabel.Nifti1Image(np.zeros((120, 120, 20), np.int16), fine).to_filename(tmp_path / "fine.nii")
    record["images"].append(record["images"][0] | {"path": "fine.nii"})
    app = begin(open_window(write_project(tmp_path, [record])))
    cut_the_right_end(app)
    (shown,) = app.viewing.views[1].structures_of("liver_tumor")
    assert (shown.voxels.sum(), shown.low.tolist()) == (4 * (TUMOR - 66), [20, 20, 2])
    assert app.viewer.edit_mask(1, "liver_tumor")
    app.click(next(pane for pane in app.panes if pane.spec.image == 1))
    assert "image 1" in app.review.message and voxels(app) == TUMOR - 66


def test_a_picture_is_edited_in_pixels(open_window, tmp_path):
    mask = np.zeros((160, 200), np.uint8)
    mask[40:80, 50:110] = 255
    PIL.Image.fromarray(mask).save(tmp_path / "mask.png")
    image = write_picture(tmp_path / "film.png") | {"masks": {"nodule": "mask.png"}}
    app = begin(
        open_window(write_project(tmp_path, [{"question": "Where?", "answer": "up", "images": [image]}]))
    )
    assert app.viewer.edit_bar.size_label.text() == "8 px"
    choose(app, "mask.erase")
    draw(app, (20, 60), (180, 60))
    assert voxels(app, "nodule") == 60 * (40 - 8)
