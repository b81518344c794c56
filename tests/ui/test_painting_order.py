"""What is painted at once after a key, and what follows."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from small_projects import phantom_record, picture_records, write_project
from window_driver import wait_until


class Paints(QObject):
    """Notes what `note` gives at each paint of those widgets."""

    def __init__(self, widgets, note):
        super().__init__()
        self.noted, self._note = [], note
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.noted.append(self._note(watched))
        return False


def paint_what_is_due():
    """It runs no timer and takes no job's result, either of which may paint more."""
    QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)


def test_a_taller_question_is_never_painted_in_the_room_of_the_one_before(open_window, tmp_path):
    short = picture_records(tmp_path, 1)[0]
    long = short | {"id": "long", "question": "Is it there, or is it anywhere near? " * 8}
    app = open_window(write_project(tmp_path, [short, long]))
    wait_until(lambda: app.window.is_settled)
    card = app.panel.questions.card
    before, paints = card.height(), Paints([card], lambda widget: widget.height())
    app.press("Y")
    wait_until(lambda: app.window.is_settled)
    assert card.height() > before
    assert set(paints.noted) == {card.height()}


def test_after_a_slice_step_the_small_panes_follow_the_large_one(open_window, tmp_path):
    app = open_window(write_project(tmp_path, [phantom_record(tmp_path)]))
    wait_until(lambda: app.window.is_settled)
    paint_what_is_due()
    paints = Paints(app.panes, lambda pane: pane.is_small)
    app.press("Down", settle=False)
    paint_what_is_due()
    assert paints.noted == [False]
    wait_until(lambda: paints.noted.count(True) >= 2)
