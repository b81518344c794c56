import csv
import json
from itertools import combinations

import numpy as np
import phantom
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox
from small_projects import phantom_record, picture_records, write_project
from window_driver import at, pixels_of, wait_until

from medreview.domain.decision import Decision, Kind
from medreview.domain.run import ErrorTag, Grade, Reply, Run
from medreview.domain.verdict import Verdict
from medreview.importing.job import import_files
from medreview.rounds.adjudicating import cases_to_adjudicate
from medreview.scoring.figure import Scatter, ScatterPoint
from medreview.store.database import StoreError
from medreview.store.project import Project
from medreview.store.runs import RunStore
from medreview.ui.models.grid_view import GridView
from medreview.ui.models.load_dialog import LoadDialog
from medreview.ui.models.scatter_view import ScatterView, run_marks
from medreview.ui.viewer import marks, pane_marks

PINK = (0xFF, 0x9D, 0xE2)


def with_runs(folder, records, **runs):
    """Each run is its replies in the samples' order: a text, or a reply's fields."""
    path = write_project(folder, records)
    with Project.open(path) as project:
        samples = list(project.samples.each(project.samples.numbers_as_imported()))
        for name, said in runs.items():
            fields = [each if isinstance(each, dict) else {"text": each} for each in said]
            replies = [Reply(sample.uid, **each) for sample, each in zip(samples, fields, strict=True)]
            project.runs.add(Run(name, samples[0].dataset.id, "test", {"boxes": "pixels"}), replies)
    return path


@pytest.fixture
def project(tmp_path):
    """The key is always A. The weak run is right once, and the strong one three times."""
    return with_runs(tmp_path, picture_records(tmp_path), weak=["A", "B", "Hard to say", "C"], strong="AAAB")


def models(app):
    app.press("Ctrl+3", settle=False)
    page = app.window.commands.pages.models
    wait_until(lambda: page.is_settled)
    if page.wall.isVisible():
        app.press("Esc", settle=False)
    return page


def click_run(app, run):
    """On its bar of accuracy."""
    view = models(app).tabs.findChild(GridView)
    QApplication.processEvents()
    app.click(
        view.viewport(),
        view.visualRect(view.model().index(view.figure.rows.index(run), 0)).center().toTuple(),
    )
    open_first_tile(app)


def open_first_tile(app):
    page = app.window.commands.pages.models
    assert page.currentWidget() is page.wall
    app.click(page.wall.list.viewport(), (60, 60))
    app.settle()


def accuracies(page):
    figure = page.tabs.findChild(GridView).figure
    return {run: cells[0].value for run, cells in zip(figure.rows, figure.cells, strict=True)}


def stored_marks(app):
    with Project.open(app.path) as project:
        ids = {place.uid: place.id for place in project.samples.places(project.samples.numbers())}
        return {
            (run.name, ids[m.sample_uid]): m for run in project.runs.all() for m in project.runs.marks(run.id)
        }


def refocus(app):
    app.window.activateWindow()
    wait_until(app.window.isActiveWindow)
    app.settle()


def test_a_bar_opens_its_failures_first_each_beside_its_own_image_and_reply(open_window, project):
    app = open_window(project)
    assert accuracies(models(app)) == {"strong": 3 / 4, "weak": 1 / 4}
    click_run(app, "weak")
    card, seen = app.panel.replies.card, []
    for _ in range(4):
        seen.append((app.sample_id, int(app.viewing.views[0].image.pixels.max()), card.text.text()))
        app.press("Right")
    assert seen == [("s2", 80, "B"), ("s3", 120, "Hard to say"), ("s4", 160, "C"), ("s1", 40, "A")]
    app.press("Left", "Alt+Right")
    assert card.text.text() == "B"
    assert "strong" in card.heading.text()
    app.click(app.page.back)
    assert app.window.commands.pages.is_on_models


def test_marks_stay_with_their_reply_and_an_overruled_reading_moves_the_score(open_window, project):
    app = open_window(project)
    click_run(app, "weak")
    app.press("Alt+S", "Alt+P", "Alt+K", "Alt+K", "Right", "Alt+F", "Alt+O", settle=False)
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_A)
    refocus(app)
    assert "Right, by a reviewer" in app.panel.replies.card.heading.text()
    marks = stored_marks(app)
    assert {key: (mark.tags, mark.reading) for key, mark in marks.items()} == {
        ("weak", "s2"): ((ErrorTag.PERCEPTION, ErrorTag.SIDE), None),
        ("weak", "s3"): ((ErrorTag.FORMAT,), "A"),
    }
    assert accuracies(models(app))["weak"] == 2 / 4
    app.close()
    app = open_window(project)
    click_run(app, "weak")
    assert app.window.services.actions["reply.tag.side"].isChecked()


def test_a_note_goes_to_the_reply_that_it_was_begun_on(open_window, project):
    app = open_window(project)
    click_run(app, "weak")
    app.press("Alt+W", settle=False)
    app.review.step(1)
    dialog = app.window.findChild(QInputDialog)
    dialog.setTextValue("<b>mirrored")
    dialog.accept()
    refocus(app)
    assert {key: mark.note for key, mark in stored_marks(app).items()} == {("weak", "s2"): "<b>mirrored"}


def test_a_mark_that_cannot_be_written_is_kept_and_tried_again(open_window, project, monkeypatch):
    save, disk = RunStore.save_mark, {"is full": True}

    def save_if_there_is_room(*arguments):
        if disk["is full"]:
            raise StoreError("The disk is full.")
        save(*arguments)

    monkeypatch.setattr(RunStore, "save_mark", save_if_there_is_room)
    app = open_window(project)
    click_run(app, "weak")
    app.press("Alt+S", "Right", "Alt+M")
    disk["is full"] = False
    assert "The disk is full" in app.page.objection_bar.message.text()
    assert not app.review.work.all_written
    models(app)
    assert {key[1]: mark.tags for key, mark in stored_marks(app).items()} == {
        "s2": ("side",),
        "s3": ("measurement",),
    }


def test_replies_stay_out_of_the_review_and_seeing_them_ends_an_independent_read(open_window, project):
    app = open_window(project)
    click_run(app, "strong")
    assert app.sample_id == "s4"
    app.press("Y", "Ctrl+1")
    assert app.log() == []
    for _ in range(4):
        assert not app.panel.replies.isVisible()
        app.press("Alt+P", "Y")
    assert [each.kind for each in app.log()] == [*[Kind.INDEPENDENT] * 3, Kind.UNBLINDED]
    assert stored_marks(app) == {}


def test_saying_that_the_reference_is_wrong_reopens_the_sample(open_window, project):
    app = open_window(project)
    app.press("Y", "Y", "Y", "Y")
    click_run(app, "strong")
    app.press("N", "A", "Return")
    objection = app.log()[-1]
    assert (objection.kind, objection.verdict) == (Kind.UNBLINDED, "contradictory")
    with Project.open(project) as opened:
        (case,) = cases_to_adjudicate(opened)
        assert opened.samples.get(case.number).sample.id == "s4"


def test_a_predicted_box_is_drawn_where_it_lies_with_its_overlap(open_window, tmp_path):
    records = picture_records(tmp_path, 2)
    for record in records:
        record |= {
            "options": {},
            "key": None,
            "trace": [],
            "regions": [{"box": [20, 20, 80, 80], "role": "answer"}],
        }
    app = open_window(with_runs(tmp_path, records, model=["[50, 20, 110, 80]", "I cannot"]))
    click_run(app, "model")
    pane = app.panes[0]
    assert [region.label for region, _ in app.viewing.models_regions] == [
        "model: IoU 0.33"
    ]  # 1,800 of 5,400.
    rows, columns = np.nonzero((pixels_of(pane) == PINK).all(axis=2)[: int(at(pane, 0, 80)[1])])
    assert (columns.min(), rows.min()) == pytest.approx(at(pane, 50, 20), abs=2)
    assert columns.max() == pytest.approx(at(pane, 110, 20)[0], abs=2)
    app.press("Right")
    assert not (pixels_of(app.panes[0]) == PINK).all(axis=2).any()


def test_an_agents_step_shows_its_structure_and_can_be_marked_wrong(open_window, tmp_path):
    record = phantom_record(tmp_path, options={"A": "left", "B": "right"}, key="A")
    record["images"][0]["masks"] = {"kidney_left": "cube.nii.gz", "liver": "cube.nii.gz"}
    calls = [{"tool": "segment_organ", "arguments": {"target": name}} for name in ("left kidney", "spleen")]
    app = open_window(
        with_runs(tmp_path, [record], agent=[{"text": "B", "trajectory": (*calls, {"final_answer": "B"})}])
    )
    click_run(app, "agent")
    view = app.viewing.views[0]
    view.cursor = view.image.grid.centre_lps
    app.click(app.panel.replies.steps.shown[0].text)
    assert view.hidden == {"liver"}
    assert view.cursor == pytest.approx(phantom.CUBE_CENTRE_LPS, abs=2.5)
    app.press("Alt+V", "Alt+Down", "Alt+X")
    assert "no mask" in app.page.objection_bar.message.text()
    assert stored_marks(app)["agent", "ct"].steps == {0: True, 1: False}


def test_a_reviewers_grade_stands_over_a_judges_and_the_harness_is_shown(open_window, tmp_path):
    record = picture_records(tmp_path, 1)[0] | {"options": {}, "key": None, "answer": "pneumonia"}
    reply = {"text": "1. The base is dense.\n2. So it is infected.", "details": {"harness_correct": True}}
    path = with_runs(tmp_path, [record], model=[reply])
    with Project.open(path) as project:
        project.runs.save_grade(Grade(project.runs.all()[0].id, project.samples.get(1).uid, "judge-1", False))
    app = open_window(path)
    click_run(app, "model")
    remarks = app.panel.replies.card.remarks.text()
    assert "judge-1 (model-labelled): wrong" in remarks
    assert "harness scored it right" in remarks
    app.press("Alt+Y", "Alt+Down", "Alt+Down", "Alt+X")
    assert stored_marks(app)["model", "s1"].steps == {1: False}
    assert accuracies(models(app)) == {"model": 1}


def test_a_grade_counts_only_against_the_reference_that_it_was_given_for(open_window, tmp_path):
    record = picture_records(tmp_path, 1)[0] | {"options": {}, "key": None, "answer": "pneumonia"}
    path = with_runs(tmp_path, [record], model=["an infection"])
    with Project.open(path) as project:
        uid, reader = project.samples.get(1).uid, project.decisions.reader_named("Ada")
        project.decisions.append(
            Decision(uid, reader.id, Verdict.CONTRADICTORY, (), "", {"answer": "oedema"})
        )
    app = open_window(path)
    click_run(app, "model")
    app.press("Alt+Y")
    page = models(app)
    assert accuracies(page) == {"model": 1}
    QTest.keyClick(page.choices.against, Qt.Key.Key_Down)
    assert accuracies(models(app)) == {"model": 0}
    click_run(app, "model")
    assert not app.window.services.actions["reply.right"].isChecked()
    app.press("Alt+Y")
    assert accuracies(models(app)) == {"model": 1}


def test_labels_of_boxes_with_one_top_edge_do_not_cover_each_other(open_window, tmp_path, monkeypatch):
    places = {}

    def note_place(painter, pane, text, colour, wanted, step, taken):
        marks.draw_plate(painter, pane, text, colour, wanted, step, taken)
        places[text] = taken[-1]

    monkeypatch.setattr(pane_marks, "draw_plate", note_place)
    corners = [(20, 0), (22, 0), (20, 50), (22, 50), (24, 50)]
    regions = [{"box": [x, y, 80, 80], "label": f"finding at {x}, {y}"} for x, y in corners]
    app = open_window(
        write_project(tmp_path, [picture_records(tmp_path, 1)[0] | {"regions": regions, "trace": []}])
    )
    app.panes[0].grab()
    assert len(places) == 5
    assert not any(first.intersects(second) for first, second in combinations(places.values(), 2))
    assert all(QRectF(app.panes[0].rect()).contains(place) for place in places.values())


def test_a_run_that_spans_datasets_is_scored_marked_and_removed_as_one(open_window, project):
    other = project.with_name("other.jsonl")
    other.write_text(json.dumps({"id": "x", "question": "Is it?", "answer": "yes"}))
    import_files(project, [other])
    with Project.open(project) as opened:
        for each in opened.samples.each([1, 5]):
            opened.runs.add(Run("both", each.dataset.id, "file"), [Reply(each.uid, "A")])
    app = open_window(project)
    page = models(app)
    assert accuracies(page) == {"strong": 3 / 4, "both": 1 / 2, "weak": 1 / 4}
    click_run(app, "both")
    app.press("Alt+F", "Right", "Alt+P")
    assert {key: mark.tags for key, mark in stored_marks(app).items()} == {
        ("both", "x"): ("format",),
        ("both", "s1"): ("perception",),
    }
    models(app).choices.run_list.setCurrentRow(2)
    app.click(page.buttons["Remove…"])
    box = next(box for box in app.window.findChildren(QMessageBox) if box.isVisible())
    assert "its 2 replies? Reviewers marked 2" in box.text()
    next(button for button in box.buttons() if button.text() == "Remove").click()
    wait_until(lambda: len(page.choices.runs) == 2)


def test_runs_and_the_filter_choose_what_is_scored(open_window, project):
    app = open_window(project)
    page = models(app)
    page.choices.run_list.item(1).setCheckState(Qt.CheckState.Unchecked)
    QTest.keyClicks(page.choices.facets["task"], "odd")
    wait_until(lambda: page.is_settled)
    assert accuracies(page) == {"weak": 1 / 2}
    page.score_again()
    wait_until(lambda: page.is_scoring or page.is_settled)
    app.press("Ctrl+1")
    assert app.review is app.window.commands.pages.own_review


def test_a_dropped_file_is_loaded_exported_and_removed(open_window, tmp_path, monkeypatch):
    app = open_window(with_runs(tmp_path, picture_records(tmp_path)))
    page = models(app)
    assert page.empty.isVisible()
    file = tmp_path / "mine.jsonl"
    file.write_text("\n".join(json.dumps({"id": f"s{n}", "response": "ABAB"[n - 1]}) for n in range(1, 5)))
    app.window.commands.take_files([file])
    dialog = app.window.findChild(LoadDialog)
    wait_until(dialog.load_button.isEnabled)
    dialog.accept()
    wait_until(lambda: page.analysis)
    app.window.activateWindow()
    wait_until(app.window.isActiveWindow)
    click_run(app, "mine")
    app.press("Right", "Alt+C", "Alt+P")
    models(app)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "report"), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "tables"))
    for text in ("Export report…", "Export tables…"):
        app.click(page.buttons[text])
        app.dismiss_message()
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ("Question 4?" in report, "Question 2?" in report) == (True, False)
    with (tmp_path / "tables" / "samples.csv").open(encoding="utf-8-sig") as table:
        assert [row["status"] for row in csv.DictReader(table)] == ["right", "wrong"] * 2
    app.click(page.buttons["Remove…"])
    box = next(box for box in app.window.findChildren(QMessageBox) if box.isVisible())
    assert "marked 1 of them" in box.text()
    next(button for button in box.buttons() if button.text() == "Remove").click()
    wait_until(page.empty.isVisible)


def test_a_point_opens_its_sample_and_a_drag_all_within_it(qtbot):
    values = [(10, 10), (20, 40), (30, 30), (40, 1e12)]
    points = [ScatterPoint(x, y, sample, "run") for sample, (x, y) in enumerate(values, 1)]
    opened = []
    view = ScatterView(
        Scatter("", "", "", points), run_marks(["run"]), lambda _, numbers, run: opened.append(numbers)
    )
    qtbot.addWidget(view)
    view.resize(400, 290)
    view.grab()
    first, second, third, wild = (QPointF(*place).toPoint() for place in view.places(np.array(values, float)))
    left = Qt.MouseButton.LeftButton
    for place in (second, wild):
        QTest.mouseClick(view, left, pos=place)
    QTest.mousePress(view, left, pos=first + QPoint(-3, 3))
    QTest.mouseRelease(view, left, pos=third + QPoint(3, -3))
    assert opened == [[2], [4], [1, 3]]
