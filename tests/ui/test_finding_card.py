import pytest
from serial_helpers import BOX, EFFUSION, NODULE, SerialStudy
from test_rounds_in_the_window import curate
from window_driver import at, wait_until

from medreview.evidence.reports import Change, State


@pytest.fixture
def study(tmp_path):
    return SerialStudy(tmp_path)


def press(app, *keys):
    for key in (None, *keys):
        if key:
            app.press(key)
        wait_until(lambda: app.page.is_settled)
        app.settle()


@pytest.fixture
def app(open_window, study):
    app = open_window(study.path)
    press(app, "Shift+V")
    assert app.review.items.current.name == EFFUSION
    return app


def course(app):
    rows = app.page.evidence.findings.visits.shown
    return [next(word for word, button in row.buttons.items() if button.isChecked()) for row in rows]


def test_all_films_show_beside_the_course_and_a_key_changes_a_visit(app, study):
    side = app.page.evidence
    assert [view.ref.time for view in app.viewing.views] == ["day 0", "day 9", "day 24"]
    assert course(app) == ["absent", "new", "improved"]
    assert side.findings.visits.shown[2].sentence.text() == "“The left effusion has decreased.”"
    press(app, ">")
    shown = [each.answers.text() for each in side.tab.changes.changes.shown]
    assert any("improved" in each and "<b>worsened</b>" in each for each in shown)
    press(app, "Y", "Shift+V")
    assert app.viewing.sample == app.review.edited
    row = study.export()["class"]
    assert (row["answer"], row["verified_by"]) == ("worsened", "evidence")


def test_a_findings_card_leaves_out_what_another_findings_edit_changes(app):
    items, changes = app.review.items, app.page.evidence.tab.changes
    press(app, ">", "Y")
    items.choose(next(each.item for each in items.case.listed if each.item.name == NODULE))
    press(app)
    assert not changes.isVisible()
    press(app, ">")
    assert changes.isVisible()


def test_an_impossible_step_is_explained_and_the_next_visit_follows_a_change(app):
    press(app, ",", "<")
    assert "absent at the visit before" in app.review.message
    assert course(app) == ["absent", "new", "improved"]
    second = app.page.evidence.findings.visits.shown[1]
    assert not second.buttons[Change.IMPROVED].isVisible()
    app.click(second.buttons[State.ABSENT])
    assert course(app) == ["absent", "absent", "new"]
    press(app, "Ctrl+Z")
    assert course(app) == ["absent", "new", "improved"]
    assert not app.page.evidence.tab.changes.isVisible()


def test_the_foot_names_the_new_side_and_a_box_left_behind_is_pointed_out(app):
    side = app.page.evidence
    app.click(side.findings.sides["right"])
    press(app)
    assert "right pleural effusion" in side.bar.sentence.text()
    assert "day 24" in side.findings.warning.text()


def test_a_drawn_box_is_the_findings_and_not_the_open_questions(app, study):
    question = app.review.edited
    press(app, "D")
    pane = next(pane for pane in app.panes if pane.spec.image == 1)
    app.drag(pane, at(pane, 120, 40, 0.5), at(pane, 160, 80, 0.5))
    assert app.review.edited == question
    press(app, "Y", "Y", "Y")
    rows = study.export()
    (drawn,) = rows["7-1-2-DRG-1"]["regions"]
    assert (drawn["image"], drawn["role"]) == (1, "answer")
    assert drawn["box"] == pytest.approx([120, 40, 160, 80], abs=1.5)
    assert [each["box"] for each in rows["7-2-3-DRG-1"]["regions"] if "role" in each] == [BOX]


def test_no_decision_counts_while_a_film_is_missing(open_window, study):
    (study.folder / "2.png").unlink()
    app = open_window(study.path)
    press(app, "Shift+V", "Y")
    assert app.review.message.startswith("Not counted")
    assert study.items()[EFFUSION]["status"] == "undecided"


def test_an_adjudicator_reads_each_course_and_takes_one(open_window, study):
    study.change(EFFUSION, 2, Change.WORSENED, reader="Ana")
    study.change(EFFUSION, 2, Change.STABLE, reader="Bo")
    app = open_window(study.path, reader="Lead")
    step = curate(app, "adjudication")
    wait_until(lambda: step.items_button.text() == "Adjudicate 1 item")
    app.click(step.items_button)
    app.settle()
    wait_until(lambda: app.review.items.is_shown)
    press(app)
    courses = [row.details.text().splitlines()[0] for row in app.page.evidence.readers.rows.shown]
    place = courses.index("Left: absent, new, stable. Boxes: 1.")
    press(app, f"Alt+{place + 1}")
    assert study.export()["class"]["answer"] == "stable"
