import ct_phantom
import nibabel
import numpy as np
import pytest
from two_abdomens import without_the_smallest_tumor, write_study
from window_driver import at, pixels_of, wait_until

from medreview.checking.updating import current_ledger
from medreview.demo.project import write_demo
from medreview.domain.outcome import Rule, Status
from medreview.imaging.plane import PlaneName
from medreview.store.project import Project

PINK = (0xFF, 0x80, 0xCD)


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path)


def press(app, *keys):
    for key in (None, *keys):
        if key:
            app.press(key)
        wait_until(lambda: app.page.is_settled)
        app.settle()


def listed(app):
    return [(row.name, row.size, row.status[0]) for row in app.page.evidence.tab.rows]


def lines(app):
    return {line.question[:14]: line for line in app.review.visible().case}


def outcomes(path):
    """As an export would find them, by sample id."""
    with Project.open(path) as project:
        settled = current_ledger(project, Rule.UNANIMOUS).settlement(Rule.UNANIMOUS).settle().outcomes
        return {project.samples.get(number).sample.id: each for number, each in settled.items()}


def has_near(app, colour, *voxel):
    pane = next(pane for pane in app.panes if pane.spec.plane is PlaneName.AXIAL)
    x, y = at(pane, *voxel).round().astype(int)
    return bool((np.abs(pixels_of(pane)[y - 6 : y + 7, x - 6 : x + 7] - colour).max(axis=-1) < 40).any())


def test_an_edit_shows_its_answers_and_settles_them_as_an_export_would(open_window, study):
    app = open_window(study)
    side = app.page.evidence
    press(app, "Shift+V")
    assert [app.panel.tabs.tabText(index) for index in (0, 1)] == ["Questions  4", "Evidence  3"]
    assert listed(app) == [
        ("Liver tumor", "13.0 cm³", "To check"),
        ("Liver", "1,536.0 cm³", "To check"),
        ("Spleen", "420.0 cm³", "To check"),
    ]
    assert [row.volume for row in side.masks.lesions.rows] == ["10.0 cm³", "2.0 cm³", "1.0 cm³"]
    press(app, ".", ".")
    assert side.masks.sheet.run.slices == (31, 30) and set(side.masks.sheet.tiles) == {30, 31}
    app.click(side.masks.sheet, side.masks.sheet.tile_rect(1).center().toTuple())
    assert app.panes[0].content.slice_index == 30 and has_near(app, PINK, 43, 8.5, 30.5)

    app.review.items.edit(app.review.items.current, without_the_smallest_tumor())
    press(app)
    assert not has_near(app, PINK, 43, 8.5, 30.5) and has_near(app, (255, 255, 255), 43, 8.5, 30.5)
    assert side.tab.changes.title.text() == "This edit changes 2 answers"
    count, volume = (each.answers.text() for each in side.tab.changes.changes.shown)
    assert "<b>2</b>" in count and "<b>12.0 cm³</b>" in volume
    assert side.bar.sentence.text() == "Is the edited <b>liver tumor</b> mask right?"

    press(app, "Y", "Y", "Ctrl+PgUp", "Ctrl+PgUp")  # By way of the picture, which has no evidence.
    assert not app.review.items.is_active and app.sample_id == "a-opinion"
    assert [each.by_evidence.new_answer for each in lines(app).values() if each.is_settled] == [
        "12.0 cm³",
        "2",
        "",
    ]
    assert app.viewing.views[0].structures_of("liver_tumor")[0].voxels.sum() == 600
    assert app.window.top_bar.count.text() == "0 read, 3 settled of 9 questions"
    assert {name: each.status for name, each in outcomes(study).items()} == {
        "a-tumors": Status.CORRECTED,
        "a-count": Status.CORRECTED,
        "a-liver": Status.ACCEPTED,
    }
    app.review.go_to(0)
    press(app)
    wait_until(lambda: app.review.work.flags.about(app.review.current))
    assert "“12.0 cm³”" in app.panel.by_evidence.text.text() and not app.review.visible().flags
    app.review.go_to(3)
    press(app, "Y")
    assert app.sample_id == "b" and not app.panel.tabs.isTabVisible(1)
    app.close()

    app = open_window(study)
    assert (app.review.case_row(0).done, app.review.case_row(0).settled) == (1, 3)
    app.close()
    assert open_window(study, reader="Reader B").review.progress.settled == 0


def drop_a_tumor(app):
    press(app, "Shift+V")
    app.review.items.edit(app.review.items.current, without_the_smallest_tumor())
    press(app, "Y", "Shift+V")
    app.review.go_to(1)
    press(app)
    assert app.sample_id == "a-count"


def test_a_verdict_asks_which_answer_holds_and_another_reader_has_not_seen_the_edit(open_window, study):
    app = open_window(study)
    drop_a_tumor(app)
    press(app, "Y")
    assert app.page.follow_up_bar.detail.text() == "On the card: “3”\nNew: “2”"
    press(app, "Escape")
    assert not app.log()
    press(app, "Y", "T")
    assert outcomes(study)["a-count"].correction["answer"] == "2"
    press(app, "Ctrl+Z")
    assert app.review.edited.answer == "3"
    press(app, "Y", "K")
    assert outcomes(study)["a-count"].status is Status.ACCEPTED
    app.close()

    app = open_window(study, reader="Reader B")
    app.review.go_to(0)
    press(app, "Y")
    assert "did not see" in outcomes(study)["a-tumors"].why


def test_a_read_that_ones_own_edit_overtakes_comes_back_into_the_queue(open_window, study):
    app = open_window(study)
    press(app, "Y", "Y", "Y")
    assert app.review.case_row(0).done == 3
    drop_a_tumor(app)
    assert [each.is_overtaken for each in app.review.visible().case] == [True, True, False, False]
    assert (app.review.case_row(0).done, app.panel.by_evidence.title.text()) == (1, "Read this again")
    press(app, "Y", "T")
    assert app.review.case_row(0).done == 2 and outcomes(study)["a-count"].is_passed
    app.close()

    app = open_window(study)
    assert app.review.case_row(0).done == 2
    press(app, "Shift+V")
    app.review.items.choose(app.review.items.case.listed[0].item)
    press(app)
    app.review.items.discard_edit()
    press(app, "Shift+V")
    assert [each.is_overtaken for each in app.review.visible().case] == [False, True, False, False]
    assert [outcomes(study)[name].is_passed for name in ("a-tumors", "a-count")] == [True, False]


def test_keys_stay_in_their_tab_and_a_verdict_can_hold_on_a_rejected_mask(open_window, study):
    app = open_window(study)
    press(app, "Shift+V", "Shift+Y", "Shift+X", "E", "Return", "Tab")
    app.type("No: Y is a vein")
    press(app, "Return", "N")
    assert not app.log() and not app.review.work.drafts
    press(app, "Shift+V")
    assert app.panel.by_evidence.title.text() == "You rejected “liver tumor”"
    app.click(app.panel.by_evidence.hold_button)
    press(app, "Y")
    assert {
        name: each.status for name, each in outcomes(study).items() if name in ("a-tumors", "a-count")
    } == {
        "a-tumors": Status.ACCEPTED,
        "a-count": Status.UNRESOLVED,
    }
    with Project.open(study) as project:
        assert {(each.verdict, each.note) for each in project.evidence.log()} == {
            ("rejected", "No: Y is a vein")
        }


def test_a_mask_that_cannot_be_read_is_not_approved_as_an_empty_one(open_window, study):
    (study.parent / "a/segmentations/liver_tumor.nii.gz").write_bytes(b"damaged")
    app = open_window(study)
    press(app, "Shift+V", "Y")
    assert listed(app)[0] == ("Liver tumor", "Cannot be shown", "To check")
    assert "Not counted" in app.page.evidence.bar.message.text()
    press(app, "Space")
    assert app.review.items.current.name == "liver"


def test_masks_go_to_another_program_and_come_back_as_a_draft(open_window, study, tmp_path, monkeypatch):
    app, elsewhere = open_window(study), "medreview.ui.review.evidence.elsewhere"
    file = tmp_path / "Masks for ITK-SNAP/masks.nii.gz"
    monkeypatch.setattr(f"{elsewhere}.ask_folder", lambda *_: tmp_path)
    monkeypatch.setattr(f"{elsewhere}.ask_file", lambda *_: file)
    press(app, "Shift+V")
    app.window.services.actions["evidence.snap"].trigger()
    assert "In ITK-SNAP" in app.dismiss_message()
    labels = np.asarray(nibabel.load(file).dataobj).copy()
    labels[90:115, 2:32, 16:30] = 0  # Half of the spleen.
    ct_phantom.write_volume(file, labels)
    app.window.services.actions["evidence.take"].trigger()
    app.settle()
    press(app)
    assert listed(app)[2] == ("Spleen", "210.0 cm³", "Draft") and app.review.items.current.name == "spleen"


def test_the_demo_shows_an_answer_that_its_mask_contradicts_and_a_mark_unsettles_it(open_window, tmp_path):
    write_demo(tmp_path / "demo.medreview")
    app = open_window(tmp_path / "demo.medreview")
    press(app, "Shift+V")
    changes = app.page.evidence.tab.changes
    assert (
        changes.title.text() == "Approving changes 1 answer"
        and "17.3" in changes.changes.shown[0].answers.text()
    )
    press(app, "Y", "Shift+V")
    assert app.review.progress.settled == 3
    settled = {name for name, each in outcomes(app.path).items() if each.by_evidence}
    assert settled == {"demo-10", "demo-19", "demo-31"}  # The simulated readers disagree on the first.
    app.review.go_to(0)
    press(app, "N", "K", "Return")
    app.review.name_masks(())
    press(app)
    assert (app.review.progress.done, app.review.progress.settled) == (1, 0)
    assert not [each for each in outcomes(app.path).values() if each.by_evidence]
