import sqlite3

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication
from small_projects import picture_records, write_project
from window_driver import at, pixels_of, wait_until

from medreview.domain.decision import latest
from medreview.domain.verdict import Reason, Verdict
from medreview.store import project_file
from medreview.ui.widgets.action_table import SPECS


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, picture_records(tmp_path))


def grey_on_screen(app):
    x, y = at(app.panes[0], 150, 120).astype(int)
    return pixels_of(app.panes[0])[y, x, 0]


def test_each_question_stands_beside_its_own_image(open_window, project):
    app = open_window(project)
    for n in (1, 2, 3, 4):
        assert app.panel.question.text.label.text() == f"Question {n}?"
        assert grey_on_screen(app) == 40 * n
        app.press("Y")
    assert [decision.verdict for decision in app.log()] == [Verdict.CONSISTENT] * 4
    assert app.page.queue_panel.progress_text.text() == "4 of 4 cases done"


def test_reasons_by_key_and_a_note(open_window, project):
    app = open_window(project)
    app.press("N", *(reason.key for reason in Reason if reason.key), "O", "Tab")
    app.type("You see No lesion, 1-5 Up")
    app.press("Return")
    (decision,) = app.log()
    assert decision.verdict is Verdict.CONTRADICTORY
    assert set(decision.reasons) == set(Reason) - {Reason.OTHER}
    assert decision.note == "You see No lesion, 1-5 Up"
    assert app.sample_id == "s2"


def test_a_defect_needs_its_reason(open_window, project):
    app = open_window(project)
    app.press("Shift+Y", "Return")
    assert app.log() == []
    app.press("B", "Return", "U", "Esc")
    assert [(each.verdict, each.reasons) for each in app.log()] == [(Verdict.CONSISTENT, (Reason.WRONG_BOX,))]


def test_a_held_key_marks_one_sample(open_window, project):
    app = open_window(project)
    for repeat in range(8):
        # Through the window system's path, which is the one that runs shortcuts.
        press = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Y, Qt.KeyboardModifier.NoModifier, "y", repeat > 0)
        QApplication.sendEvent(app.viewer, press)
        app.settle()
    assert len(app.log()) == 1


@pytest.mark.parametrize("box", ["question", "option", "step", "label", "note", "search"])
def test_no_key_fires_while_typing(open_window, project, box):
    app = open_window(project)
    opening = {
        "question": ["Q"],
        "option": ["E"],
        "step": ["PgDown", "F2"],
        "note": ["U", "Tab"],
        "search": ["Ctrl+F"],
    }
    if box == "label":
        app.click(app.panel.boxes.regions.shown[0].text, double=True)
    app.press(*opening.get(box, []), "Ctrl+A")
    editor, fired = QApplication.focusWidget(), []
    for action_id in SPECS:
        app.window.services.actions[action_id].triggered.connect(
            lambda _=False, name=action_id: fired.append(name)
        )
    keys = [QKeySequence(spec.key).toString() for spec in SPECS.values()]
    text = "".join(key.lower() for key in keys if len(key) == 1) + " "
    text += "".join(key[-1] for key in keys if key.startswith("Shift+") and len(key) == 7)
    app.type(text)
    app.press(
        "Up", "Down", "Left", "Right", "PgUp", "PgDown", "F2", "Ctrl+R", "Ctrl+T", "Ctrl+Up", settle=False
    )
    assert (editor.text() if box == "search" else editor.toPlainText()) == text
    assert fired == []
    assert app.log() == []


def test_no_verdict_counts_before_the_image_is_on_screen(open_window, project):
    app = open_window(project)
    app.press("Right", "Y", settle=False)  # No paint can happen between the two.
    app.settle()
    assert app.log() == []
    assert app.sample_id == "s2"
    assert "not on screen" in app.message


@pytest.mark.parametrize("damage", ["missing", "broken"])
def test_a_bad_image_says_so_and_the_queue_goes_on(open_window, project, damage):
    picture = project.with_name("2.png")
    picture.unlink() if damage == "missing" else picture.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    app = open_window(project)
    app.press("Y")
    assert "2.png" in app.viewing.views[0].problem
    assert (pixels_of(app.panes[0]) == 40).all(axis=-1).mean() < 0.01
    app.press("Y")
    assert app.sample_id == "s2"
    app.press("U", "Return")
    assert (app.sample_id, grey_on_screen(app)) == ("s3", 120)


def test_undo_appends_and_goes_back(open_window, project):
    app = open_window(project)
    app.press("Y", "Left", "N", "A", "Return", "Ctrl+Z")
    assert app.sample_id == "s1"
    assert len(app.log()) == 3
    assert [each.verdict for each in latest(app.log())] == [Verdict.CONSISTENT]
    app.press("Esc", "Ctrl+Z")
    assert [each.verdict for each in latest(app.log())] == [None]
    assert app.review.queue.decided == 0


def test_skipped_samples_come_round_again(open_window, project):
    app = open_window(project)
    app.press("Space", "Y", "Y", "Y")
    assert app.sample_id == "s1"


def test_filter_and_place_survive_a_restart(open_window, project):
    app = open_window(project)
    box = app.page.queue_panel.choices.boxes["task"]
    box.setCurrentIndex(box.findText("even"))
    box.activated.emit(box.currentIndex())
    app.settle()
    app.press("Y")
    app.close()
    app = open_window(project)
    assert app.sample_id == "s4"
    assert app.page.queue_panel.progress_text.text() == "1 of 2 cases done"


def test_the_name_is_asked_once(open_window, project):
    app = open_window(project, reader=None)
    wait_until(app.window.reader_page.isVisible)
    app.type("Reader B")
    app.press("Return", "Y")
    app.close()
    app = open_window(project, reader=None)
    app.settle()
    assert (app.review.work.reader.name, app.review.queue.decided) == ("Reader B", 1)


def test_a_held_lock_keeps_the_window_live_and_the_input(open_window, project, monkeypatch):
    monkeypatch.setattr(project_file, "LOCK_WAIT_SECONDS", 0.5)
    app = open_window(project)
    app.press("N", "S", "Shift+B")
    other = sqlite3.connect(project, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    app.press("Return", "K", "Shift+I", settle=False)
    assert app.review.saving
    assert grey_on_screen(app) == 255 - 40
    wait_until(lambda: not app.review.saving)
    assert "Not saved. Another program" in app.message
    assert app.sample_id == "s1"
    other.close()
    app.press("Return")
    (decision,) = app.log()
    assert (decision.reasons, decision.correction) == ((Reason.WRONG_SIDE,), {"key": "B", "answer": "right"})
    assert app.message.startswith("Saved s1")
