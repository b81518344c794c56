import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from small_projects import picture_records
from test_models_page import models, with_runs
from window_driver import pixels_of, wait_until

from medreview.store.database import StoreError
from medreview.store.project import Project
from medreview.store.runs import RunStore
from medreview.ui.models.grading_dialog import GradingDialog


@pytest.fixture
def project(tmp_path):
    """The first picture's grey is 40, and the second's 80."""
    open_question = {"options": {}, "key": None, "answer": "renal stone"}
    records = [record | open_question for record in picture_records(tmp_path)[:2]]
    replies = {"one": ["<b>cyst</b>", "calculus"], "two": ["renal stone", "Calculus."]}
    return with_runs(tmp_path, records, **replies, three=["renal stone", "It is a calculus"])


def cards(app):
    app.click(models(app).buttons["Grade open answers…"])
    wait_until(lambda: any(each.isActiveWindow() for each in app.window.findChildren(GradingDialog)))
    return next(each for each in app.window.findChildren(GradingDialog) if each.isVisible())


def press(dialog, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(dialog, key, modifier)
    wait_until(lambda: not dialog.deck.is_saving)


def stored(app):
    with Project.open(app.path) as project:
        return [(each.reply, each.correct, each.is_alternative) for each in project.runs.wording_grades()]


def accuracies(app):
    page = app.window.commands.pages.models
    wait_until(lambda: page.is_settled and page.analysis)
    return [sheet.accuracy() for sheet in page.analysis.board.sheets]


def test_one_key_grades_every_identical_reply_and_can_be_undone(open_window, project):
    app = open_window(project)
    dialog = cards(app)
    assert dialog.reply.text() == "calculus"
    press(dialog, Qt.Key.Key_A)
    assert stored(app) == [("calculus", True, True)]
    assert dialog.count.text() == "3 of 4 replies graded · 1 card left"
    press(dialog, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (stored(app), dialog.count.text()) == ([], "0 of 4 replies graded · 3 cards left")
    for key in (Qt.Key.Key_Y, Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_S, Qt.Key.Key_N, Qt.Key.Key_N):
        press(dialog, key)
    assert stored(app) == [("calculus", True, False), ("<b>cyst</b>", False, False)]
    assert "You skipped 1" in dialog.ending.text()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert dict(zip(("one", "two", "three"), accuracies(app), strict=True)) == {
        "one": 0.5,
        "two": 1,
        "three": 0.5,
    }


def test_an_alternative_of_an_earlier_sitting_can_be_taken_back(open_window, project):
    app = open_window(project)
    dialog = cards(app)
    press(dialog, Qt.Key.Key_A)
    dialog.reject()
    assert sorted(accuracies(app)) == [0.5, 1, 1]
    dialog = cards(app)
    assert dialog.last.text().startswith("Earlier: “calculus” is right")
    press(dialog, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (stored(app), dialog.reply.text()) == ([], "calculus")
    assert dialog.deck.alternatives(dialog.deck.card) == [] and not dialog.buttons["undo"].isEnabled()
    dialog.reject()
    assert sorted(accuracies(app)) == [0, 0.5, 0.5]


def test_a_card_shows_its_own_picture_and_unblinds_its_sample(open_window, project):
    app = open_window(project)
    dialog = cards(app)
    wait_until(lambda: not dialog.picture.pixmap().isNull())
    second = pixels_of(dialog.picture).copy()
    press(dialog, Qt.Key.Key_A)
    wait_until(lambda: not dialog.picture.pixmap().isNull())
    assert dialog.picture_note.text() == "Sample s1." and pixels_of(dialog.picture).max() < second.max()
    dialog.reject()
    assert accuracies(app)
    with Project.open(app.path) as saved:
        assert len(saved.setting(f"seen:{saved.decisions.readers()[0].id}")) == 2


def test_a_grade_that_cannot_be_saved_keeps_its_card(open_window, project, monkeypatch):
    def refuse(*_):
        raise StoreError("The disk is full.")

    app = open_window(project)
    dialog = cards(app)
    with monkeypatch.context() as patch:
        patch.setattr(RunStore, "add_wording_grades", refuse)
        QTest.keyClick(dialog, Qt.Key.Key_Y)
        press(dialog, Qt.Key.Key_Escape)
    assert (
        dialog.isVisible() and dialog.reply.text() == "calculus" and "disk is full" in dialog.problem.text()
    )
    press(dialog, Qt.Key.Key_Y)
    assert stored(app) == [("calculus", True, False)] and not dialog.problem.isVisible()
    dialog.reject()


def test_grades_are_imported_from_a_table(open_window, project, tmp_path, monkeypatch):
    (table := tmp_path / "grades.csv").write_text("id;model;grade\ns2;two;right\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(table), ""))
    app = open_window(project)
    app.click(cards(app).take)
    assert "Replies that they grade: 2." in app.dismiss_message()
    assert sorted(accuracies(app)) == [0.5, 0.5, 1]
