"""Slips of the hand and unlucky timing must neither lose work nor put it in the wrong place."""

import sqlite3

import numpy as np
import phantom
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QMessageBox, QPlainTextEdit
from small_projects import picture_records, write_picture, write_project
from window_driver import LEFT, at

from medreview.domain.decision import latest
from medreview.domain.verdict import Reason, Verdict
from medreview.store import project_file


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, picture_records(tmp_path))


def test_two_windows_do_not_fork_a_readers_history(open_window, project):
    first, second = open_window(project), open_window(project)
    for app, verdict in ((first, Verdict.UNCERTAIN), (second, Verdict.CONTRADICTORY)):
        app.review.begin(verdict)
        app.review.save()
        app.settle()
    assert [each.verdict for each in latest(second.log())] == [Verdict.CONTRADICTORY]


def test_while_a_save_waits_no_box_takes_text_and_quitting_asks(open_window, project, monkeypatch):
    monkeypatch.setattr(project_file, "LOCK_WAIT_SECONDS", 0.3)
    asked = []
    monkeypatch.setattr(
        QMessageBox, "question", lambda *args: asked.append(args[2]) or QMessageBox.StandardButton.Cancel
    )
    app = open_window(project)
    other = sqlite3.connect(project, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    app.press("Y", "Q", settle=False)
    assert not isinstance(QApplication.focusWidget(), QPlainTextEdit)
    assert not app.window.close()
    assert "could not be saved" in asked[0]
    other.close()
    app.press("Y")
    assert len(app.log()) == 1


def test_one_y_overrules_neither_open_reasons_nor_a_verdict(open_window, project):
    app = open_window(project)
    app.press("N", "A", "Y", "Return", "Left", "Y")
    assert [each.verdict for each in app.log()] == [Verdict.CONTRADICTORY]
    app.press("Y")
    assert [each.verdict for each in latest(app.log())] == [Verdict.CONSISTENT]


def test_a_rewritten_answer_is_consistent_only_as_a_defect(open_window, project):
    app = open_window(project)
    app.press("E")
    app.type("on the left")
    app.press("Return", "Y")
    assert (app.log(), app.review.form.verdict) == ([], Verdict.CONTRADICTORY)
    app.press("Shift+Y", "A", "O", "Return")
    assert [(each.verdict, each.reasons) for each in app.log()] == [(Verdict.CONSISTENT, (Reason.OTHER,))]


def test_undo_closes_the_reasons_first_and_their_note_comes_back(open_window, project):
    app = open_window(project)
    app.press("Y", "N", "Tab")
    app.type("long note")
    app.press("Esc", "Ctrl+Z", "U")
    assert (app.sample_id, len(app.log()), app.review.form.note) == ("s2", 1, "long note")


def test_a_button_or_menu_ends_the_typing(open_window, project):
    app = open_window(project)
    app.press("E")
    app.type("55")
    app.click(app.page.verdict_bar.verdicts[Verdict.CONTRADICTORY])
    app.press("M", "PgDown", "Ctrl+T")
    assert (app.review.edited.answer, app.review.form.reasons) == ("55", (Reason.WRONG_MEASUREMENT,))
    app.type("new")
    app.window.services.actions["revert"].trigger()
    app.press("O")
    assert app.review.edited == app.review.current.sample


@pytest.mark.parametrize("key", ["W", "Z"])
def test_changing_the_panes_during_a_drag_draws_no_box(open_window, tmp_path, key):
    images = [write_picture(tmp_path / f"{day}.png") | {"day": day} for day in (0, 5)]
    app = open_window(write_project(tmp_path, [{"question": "?", "images": images}]))
    pane = app.panes[1]
    app.press("D")
    start, end = at(pane, 10, 10), at(pane, 90, 90)
    app.mouse(pane, QEvent.Type.MouseButtonPress, start, LEFT, LEFT)
    app.mouse(pane, QEvent.Type.MouseMove, end, held=LEFT)
    app.press(key)
    app.mouse(pane, QEvent.Type.MouseButtonRelease, end, LEFT)
    assert app.viewing.sample.regions == app.review.edited.regions == ()


def test_another_series_shows_and_takes_no_boxes(open_window, tmp_path):
    folder = phantom.write_dicom_series(tmp_path / "exam")
    scout = phantom.dicom_slice(
        np.ones((80, 60), np.uint16), (0, 0, 0), SeriesInstanceUID="1.2.3", SeriesNumber=9
    )
    phantom.save_dicom(scout, folder / "scout.dcm")
    record = {"question": "?", "images": [{"path": "exam"}], "regions": [{"box": [2, 2, 0, 9, 9, 3]}]}
    app = open_window(write_project(tmp_path, [record]))
    own, other = sorted(app.viewing.views[0].image.series_choices, key=lambda each: "9" in each.label)
    app.viewer.choose_series(0, other.key)
    app.settle()
    app.press("D")
    app.drag(app.panes[0], (300, 300), (400, 400))
    assert (app.panes[0].content.boxes, len(app.review.edited.regions)) == ([], 1)
    assert "Not the sample’s own series" in app.panes[0].content.notes[0]
    app.press("L")
    app.drag(app.panes[0], (300, 300), (400, 400))
    assert len(app.measured) == 1
    app.viewer.choose_series(0, own.key)
    app.settle()
    assert app.measured == []
    assert [box.editable for box in app.panes[0].content.boxes] == [True]


def test_an_enlarged_pane_does_not_block_the_verdict(open_window, tmp_path):
    records = picture_records(tmp_path, 1)
    images = [records[0]["images"][0], {"path": phantom.write_itk(tmp_path / "slow.mha").name}]
    blanks = [{"id": f"blank {n}", "question": "?"} for n in range(9)]  # Beyond what is prefetched.
    app = open_window(
        write_project(tmp_path, [*records, *blanks, {"id": "both", "question": "?", "images": images}])
    )
    app.review.go_to(app.review.queue.numbers.index(max(app.review.queue.numbers)))
    app.press("Z", "Y")
    assert len(app.log()) == 1


def test_a_click_that_began_on_the_sample_before_changes_nothing(open_window, project):
    app = open_window(project)
    before, button = app.sample_id, app.panel.boxes.regions.shown[0].delete_button
    app.mouse(button, QEvent.Type.MouseButtonPress, (4, 4), LEFT, LEFT)
    app.press("Y")
    app.mouse(button, QEvent.Type.MouseMove, (5, 5), held=LEFT)
    app.mouse(button, QEvent.Type.MouseButtonRelease, (5, 5), LEFT)
    assert app.sample_id != before
    assert app.review.edited == app.review.current.sample
