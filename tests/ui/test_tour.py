"""The tour through the demo, walked as a newcomer would."""

from PySide6.QtWidgets import QApplication
from small_projects import write_project
from window_driver import at, wait_until

from medreview.domain.outcome import Rule
from medreview.domain.progress import no_progress
from medreview.release.holding_back import export_eligibility


def open_demo(app):
    app.window.services.actions["demo"].trigger()
    app.settle()
    return app.window.commands.tour


def step_of(tour):
    tour.refresh()
    return tour.title.text()


def test_each_step_waits_until_it_is_really_done(open_window):
    app = open_window()
    tour, pages = open_demo(app), app.window.commands.pages
    assert tour.isVisible() and not app.page.hint.isVisible()
    assert len(app.review.queue.questions_in(app.review.queue.case)) > 1
    app.press("N", "Esc")
    assert step_of(tour) == "1 of 5: Give a verdict"
    app.press("Y")
    assert step_of(tour) == "2 of 5: Correct an answer" and app.sample_id == "demo-04"

    app.click(tour.show_me)
    app.settle()
    assert app.sample_id == "demo-25" and not tour.isAncestorOf(QApplication.focusWidget())
    app.press("Y")  # A slip: it passes the wrong answer.
    assert step_of(tour) == "2 of 5: Correct an answer" and tour.show_me.isVisible()
    app.click(tour.show_me)
    app.settle()
    app.press("Shift+B")
    assert step_of(tour) == "2 of 5: Correct an answer"
    app.press("N", "Return")
    assert step_of(tour) == "3 of 5: Edit a mask"

    app.click(tour.show_me)
    wait_until(lambda: app.review.items.is_shown and app.page.is_settled)
    app.press("Ctrl+Shift+E")
    wait_until(lambda: app.viewer.is_editing and app.page.is_settled)
    app.drag(app.panes[0], at(app.panes[0], 211, 54, 90), at(app.panes[0], 232, 54, 90))
    wait_until(lambda: app.review.work.items.has_any and app.page.is_settled)
    assert step_of(tour) == "3 of 5: Edit a mask"
    app.press("Y")
    assert step_of(tour) == "4 of 5: See the overview"

    app.click(tour.show_me)
    wait_until(lambda: pages.curate.overview.cards.isVisible())
    assert step_of(tour) == "4 of 5: See the overview" and tour.skip.text() == "Next"
    app.click(tour.skip)
    wait_until(pages.models.wall.isVisible)
    assert step_of(tour) == "5 of 5: Find a model’s error"
    assert not {8, 9, 10, 18, 25}.intersection(pages.models.wall.tiles.numbers)  # There the demo is wrong.
    app.click(pages.models.wall.list.viewport(), (100, 100))
    app.settle()
    assert step_of(tour) == "That was the tour"

    leaving = export_eligibility(app.window.commands.project, Rule.UNANIMOUS, None, no_progress)
    own = {1: "accepted", 25: "corrected", 10: "corrected", 19: "corrected", 31: "corrected"}
    assert {number: leaving.outcomes[number].status for number in own} == own
    assert leaving.outcomes[10].by_evidence and own.keys().isdisjoint(leaving.held)

    app.press("N", "Return")  # A verdict from before the new start must not count for it.
    app.click(tour.end)
    assert not tour.isVisible()
    app.window.services.actions["tour"].trigger()
    wait_until(lambda: app.review is pages.own_review and app.sample_id == "demo-01")
    assert tour.isVisible() and step_of(tour) == "1 of 5: Give a verdict"


def test_it_can_be_skipped_and_ended_and_stays_in_the_demo(open_window, tmp_path):
    app = open_window()
    tour, again = open_demo(app), app.window.services.actions["tour"]
    app.click(tour.skip)
    app.settle()
    assert app.sample_id == "demo-25"

    app.window.commands.open(write_project(tmp_path, [{"question": "Is it?", "answer": "Yes"}]))
    app.settle()
    assert not tour.isVisible() and not again.isEnabled() and app.page.hint.isVisible()
    open_demo(app)
    assert tour.isVisible() and not app.page.hint.isVisible()
    assert step_of(tour) == "2 of 5: Correct an answer"

    app.click(tour.end)
    app.close()
    app = open_window()
    assert not open_demo(app).isVisible() and app.window.services.actions["tour"].isEnabled()
