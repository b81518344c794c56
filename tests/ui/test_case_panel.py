"""The right column: the case's questions, the checks that come unasked, and corrections in one key."""

import pytest
from audit_helpers import write_body
from PySide6.QtCore import QEvent, QPoint, QRect
from PySide6.QtWidgets import QApplication
from small_projects import write_project
from window_driver import LEFT, wait_until

from medreview.domain.decision import latest
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.verdict import Reason, Verdict
from medreview.rounds.assigning import Panellist, Plan, assign
from medreview.store.project import Project
from medreview.ui.shell.key_dialogs import KeySheet
from medreview.ui.widgets.preferences import Preferences


def yes_no_project(folder, count=2, **more):
    images = [write_body(folder / "a.png")]
    asked = ({"id": f"q{n}", "question": f"Is there a spot {n}?"} for n in range(count))
    return write_project(folder, [each | {"images": images, "answer": "Yes"} | more for each in asked])


@pytest.fixture
def wrong_side(tmp_path):
    """The box lies on the patient's right, so of the case's two answers the second is wrong."""
    case = {"images": [write_body(tmp_path / "a.png")], "regions": [{"box": [30, 40, 60, 80]}]}
    case |= {"options": {"A": "left", "B": "right"}}
    right = {"id": "sound", "question": "Where is the mass?", "key": "B"}
    wrong = {"id": "wrong", "question": "Where is the spot?", "key": "A", "trace": [{"text": "So, left."}]}
    return write_project(tmp_path, [case | right, case | wrong])


def packet_of(project, open_window, **options):
    with Project.open(project) as lead:
        assign(lead, Plan([Panellist("B")], **options), project.parent)
    app = open_window(project.with_name("B.medreview"))
    app.dismiss_message()
    app.settle()
    return app


def wait_for_checks(app):
    wait_until(lambda: app.review.work.flags.is_checked(app.review.current.number))


def place_of(widget, within):
    for _ in range(5):  # Nested layouts settle one level at a time.
        QApplication.processEvents()
    return QRect(widget.mapTo(within, QPoint()), widget.size())


def test_the_open_card_stays_in_sight_among_fifty_and_a_click_opens_another(open_window, tmp_path):
    app = open_window(yes_no_project(tmp_path, 50))
    questions = app.panel.questions
    for position in (49, 20, 0, 30):
        app.review.go_to(position)
        assert questions.viewport().rect().contains(place_of(questions.card, questions.viewport()))
    app.click(questions.after, (100, 1.5 * questions.after.line))
    assert (app.sample_id, app.panel.place.place.text()) == ("q32", "Question 33 of 50")
    assert (len(questions.before.rows), len(questions.after.rows)) == (32, 17)


def test_the_three_buttons_never_move(open_window, tmp_path):
    app = open_window(yes_no_project(tmp_path, trace=[{"text": "So, yes."}]))

    def places():
        return [place_of(each, app.window) for each in app.page.verdict_bar.verdicts.values()]

    at_first = places()
    for key in ("N", "Esc", "Y", "Shift+X"):
        app.press(key)
        assert places() == at_first
    assert app.page.follow_up_bar.isVisible()


def test_a_flag_comes_unasked_and_one_key_takes_its_answer_and_one_undoes_it(open_window, wrong_side):
    app = open_window(wrong_side)
    wait_for_checks(app)
    assert [each.is_flagged for each in app.panel.questions.after.rows] == [True]
    app.press("Shift+Return")
    assert (app.panel.flags.isVisible(), app.log()) == (False, [])
    app.press("Right")
    assert app.panel.flags.rows.shown[0].offer.text() == "The box gives right"
    app.press("Shift+Return")
    assert app.log() == []  # The trace still says left.
    app.press("D")
    (decision,) = app.log()
    assert (decision.verdict, decision.reasons) == (Verdict.CONTRADICTORY, (Reason.WRONG_SIDE,))
    assert decision.correction == {"key": "B", "answer": "right", "trace": None}
    app.press("Ctrl+Z")
    assert (app.sample_id, app.review.edited, app.review.form) == ("wrong", app.review.current.sample, None)
    assert [each.verdict for each in latest(app.log())] in ([], [None])
    with Project.open(wrong_side) as project:
        assert (project.flags.audited(), project.flags.doubted()) == (set(), {})


def test_a_reworded_question_is_offered_no_answer(open_window, wrong_side):
    app = open_window(wrong_side)
    app.press("Right")
    wait_for_checks(app)
    app.press("Q")
    app.type(" Not")
    app.press("Return", "Shift+Return")
    assert (app.review.edited.key, app.panel.flags.rows.shown[0].use_button.isVisible()) == ("A", False)


@pytest.mark.parametrize(
    ("options", "is_checked"),
    [({"show_flags": True}, True), ({}, False), ({"show_flags": True, "answer_first": True}, False)],
)
def test_a_packet_is_checked_only_where_the_reader_may_see_flags(
    open_window, wrong_side, options, is_checked
):
    app = packet_of(wrong_side, open_window, **options)
    app.page.checker.check()
    wait_until(lambda: not app.page.checker.is_checking)
    assert any(map(app.review.work.flags.is_checked, app.review.queue.numbers)) is is_checked


def test_one_key_flips_and_undo_keeps_the_work_before_it(open_window, tmp_path):
    app = open_window(yes_no_project(tmp_path))
    app.press("Tab")
    app.type("Seen twice.")
    app.press("Return", "Shift+X")
    (decision,) = app.log()
    assert (decision.verdict, decision.correction) == (Verdict.CONTRADICTORY, {"answer": "No"})
    assert (decision.note, app.sample_id) == ("Seen twice.", "q1")
    app.press("Ctrl+Z")
    assert (app.sample_id, app.review.edited.answer, app.review.form.note) == ("q0", "Yes", "Seen twice.")


def test_a_note_gives_no_verdict_and_goes_with_the_next(open_window, tmp_path):
    app = open_window(yes_no_project(tmp_path))
    app.click(app.page.verdict_bar.note_button)
    app.type("Faint.")
    app.press("Return")
    assert app.log() == []
    app.press("Y")
    assert [(each.verdict, each.reasons, each.note) for each in app.log()] == [
        (Verdict.CONSISTENT, (), "Faint.")
    ]


def test_typing_another_options_text_chooses_it(open_window, wrong_side):
    app = open_window(wrong_side)
    app.press("E")
    app.type("left")
    app.press("Return")
    assert (app.review.edited.key, app.review.edited.options) == ("A", {"A": "left", "B": "right"})


def test_a_first_yes_or_no_is_typed_or_clicked(open_window, tmp_path):
    app = packet_of(yes_no_project(tmp_path, 4), open_window, answer_first=True)
    for typed in ("yes", "No", "n"):
        app.type(typed)
        app.press("Return", "Return")
    app.click(app.panel.answer.chips.shown[0])
    app.press("Return")
    with Project.open(app.path) as packet:
        assert sorted(each.answer for each in packet.rounds.first_answers()) == ["No", "no", "yes", "yes"]


def test_a_long_history_is_cut_until_it_is_asked_for(open_window, tmp_path):
    history = "Cough for a week. " * 40 + "Smokes."
    app = open_window(yes_no_project(tmp_path, context=history))
    assert app.panel.history.text.text().endswith("…")
    app.click(app.panel.history.more_button)
    app.press("Y")
    assert app.panel.history.text.text() == history


def test_a_first_answer_keeps_the_letters_that_are_keys_of_tools(open_window, tmp_path):
    answers = ["left", "Liver", "hypodense", "190", "dense", "<5 mm", "-20 HU", "edema", "demarcated"]
    app = packet_of(yes_no_project(tmp_path, len(answers)), open_window, answer_first=True)
    for typed in answers:
        app.type(typed)
        app.press("Return", "Return")
    with Project.open(app.path) as packet:
        assert sorted(each.answer for each in packet.rounds.first_answers()) == sorted(answers)


def test_typing_yes_chooses_that_option(open_window, tmp_path):
    project = yes_no_project(tmp_path, options={"A": "No", "B": "Yes"}, key="B")
    app = packet_of(project, open_window, answer_first=True)
    for typed in ("yes", "no"):
        app.type(typed)
        app.press("Return")
    with Project.open(app.path) as packet:
        assert sorted(each.answer for each in packet.rounds.first_answers()) == ["A", "B"]


@pytest.mark.parametrize("keys", [("Shift+X",), ("Shift+A", "Y", "Return")])
def test_a_later_correction_keeps_the_reasons_and_the_note(open_window, tmp_path, keys):
    app = open_window(yes_no_project(tmp_path, options={"A": "No", "B": "Yes"}, key="B"))
    app.press("N", Reason.IDENTIFIER_VISIBLE.key, "Tab")
    app.type("a name")
    app.press("Return", "Left", *keys)
    saved = app.review.work.standing(1)
    assert set(saved.reasons) == {Reason.IDENTIFIER_VISIBLE, Reason.WRONG_ANSWER}
    assert (saved.note, saved.correction["key"]) == ("a name", "A")


def test_a_double_click_gives_one_verdict(open_window, tmp_path):
    app = open_window(yes_no_project(tmp_path))
    button = app.page.verdict_bar.verdicts[Verdict.CONSISTENT]
    app.click(button)
    app.settle()
    for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
        app.mouse(button, kind, (5, 5), LEFT)
    app.settle()
    assert app.review.queue.decided == 1


def test_a_note_that_was_left_comes_back_with_no_verdict_chosen(open_window, tmp_path):
    app = open_window(yes_no_project(tmp_path))
    app.press("Tab")
    app.type("later")
    app.press("Return", "Space", "Left")
    bar = app.page.verdict_bar
    assert bar.note.toPlainText() == "later"
    assert not any(button.is_chosen for button in bar.verdicts.values())


def test_an_id_opens_its_whole_case_and_a_filtered_queue_is_never_called_finished(open_window, tmp_path):
    app = open_window(yes_no_project(tmp_path, 3))
    app.press("Ctrl+F")
    app.type("q1")
    app.press("Return")
    assert (app.sample_id, len(app.review.queue), app.page.queue_panel.search.text()) == ("q1", 3, "")
    app.review.set_filter(SampleFilter("q1"))
    app.press("Y")
    assert "that the filter shows" in app.message
    assert app.page.verdict_bar.next_button.isHidden()


def test_repeats_come_as_whole_cases(open_window, tmp_path):
    records = [
        {"question": f"Spot {n}?", "answer": "Yes", "images": [write_body(tmp_path / f"{scan}.png")]}
        for scan in range(6)
        for n in range(4)
    ]
    app = packet_of(write_project(tmp_path, records), open_window, repeats=1 / 3)
    assert [app.review.case_row(case).total for case in range(app.review.queue.case_count)] == [4] * 8


def test_a_packet_invites_finishing_only_once_all_of_it_is_read(open_window, tmp_path):
    app = packet_of(yes_no_project(tmp_path), open_window)
    finish = app.window.top_bar.buttons["finish"]
    app.review.set_filter(SampleFilter("q1"))
    app.settle()
    app.press("Y")
    assert (len(app.log()), finish.property("role")) == (1, "page")
    app.review.start_over(SampleFilter())
    app.settle()
    app.press("Y")
    assert finish.property("role") == "primary"


def test_the_quick_keys_are_listed_beside_a_question_that_suits_neither(open_window, tmp_path):
    app = open_window(yes_no_project(tmp_path, answer="Three"))
    app.press("F1")
    sheet = app.window.findChild(KeySheet)
    assert {"Flip yes and no", "Take the answer that a flag offers"} <= set(sheet.keys)
    sheet.accept()


def test_a_small_laptop_at_200_percent_shows_the_offer_and_the_answer_whole(open_window, wrong_side):
    def is_in_sight(widget):
        place = place_of(widget, app.window)
        return widget.visibleRegion().boundingRect().size() == place.size()

    Preferences().set("text_points", 8)  # As on so low a screen.
    app = open_window(wrong_side, size=(683, 384))
    wait_for_checks(app)
    app.press("Y")
    assert is_in_sight(app.panel.flags.rows.shown[0].use_button)
    app.press("N")
    assert is_in_sight(app.panel.answer.text)


def test_a_card_taller_than_its_column_grows_with_what_is_typed(open_window, tmp_path):
    options = {letter: f"{letter} is a long option that takes more than one line. " * 2 for letter in "ABCDE"}
    question = {"question": "Which?", "options": options, "key": "A"}
    app = open_window(write_project(tmp_path, [question | {"images": [write_body(tmp_path / "a.png")]}]))
    app.window.resize(1366, 600)
    app.press("Q")
    card = app.panel.questions.card
    for _ in range(6):
        app.type(" and some more ordinary words")
        QApplication.processEvents()
        QApplication.processEvents()
        assert card.height() >= card.heightForWidth(card.width())
    assert card.height() > app.panel.questions.height()


def test_the_column_follows_the_caret_as_its_box_grows(open_window, tmp_path, qtbot):
    app = open_window(yes_no_project(tmp_path))
    app.window.resize(1366, 500)
    app.press("Q")
    box, view = QApplication.focusWidget(), app.panel.questions.viewport()
    qtbot.wait(100)  # Opening the box scrolls to it too, a moment later.
    app.type(" and some more ordinary words" * 25)
    assert box.height() > view.height() - box.mapTo(app.panel.questions.widget(), QPoint()).y()
    wait_until(lambda: view.rect().contains(box.viewport().mapTo(view, box.cursorRect().center())), seconds=5)
