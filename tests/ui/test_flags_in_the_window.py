from audit_helpers import closed, masked_records, write_body
from small_projects import phantom_record, write_project
from window_driver import wait_until

from medreview.domain.flag import AUDIT, MODELS, Evidence, Flag, Severity
from medreview.domain.verdict import Reason, Verdict
from medreview.rounds.assigning import Panellist, Plan, assign
from medreview.store.project import Project


def shown(app):
    return [row.text.text() for row in app.panel.flags.rows.shown if row.isVisible()]


def queue_ids(app):
    return [app.review.work.sample(number).sample.id for number in app.review.queue.numbers]


def flag_first_sample(path, source, **evidence):
    with Project.open(path) as project:
        stored = project.samples.get(1)
        flag = Flag(stored.uid, source, Severity.WARNING, f"<b>{source}</b>", Evidence(**evidence))
        project.flags.replace(source, stored.dataset.id, [flag])


def test_from_the_audit_tab_to_the_evidence(tmp_path, open_window):
    images = [write_body(tmp_path / "a.png")]
    asked = {"images": images, "question": "Is it big?"}
    side = {"images": images, "question": "Where?", "answer": "left", "regions": [{"box": [30, 40, 60, 80]}]}
    records = [closed("clean", "a", "b", images=images), side | {"id": "side"}]
    records += [asked | {"id": answer, "answer": answer} for answer in ("yes", "no")]
    app = open_window(write_project(tmp_path, records))
    pages = app.window.commands.pages
    pages.show_curate()
    step = pages.curate.audit
    pages.curate.show_step(step)
    app.click(step.run_button)
    wait_until(lambda: step.flags.rowCount() == 2)
    assert [row[1:3] for row in step.flags.texts()] == [["conflicting answers", "2"], ["wrong side", "1"]]
    app.click(step.flags.viewport(), step.flags.visualItemRect(step.flags.item(0, 1)).center().toTuple())
    app.settle()
    assert queue_ids(app) == ["yes", "no"]
    app.click(app.panel.flags.rows.shown[0].other)
    assert app.sample_id == "no"
    pages.show_curate()
    app.click(step.review_button)
    app.settle()
    assert queue_ids(app) == ["side", "yes", "no", "clean"]
    assert shown(app) == ["The answer says left, but the box lies on the patient’s right."]
    app.click(app.panel.flags.rows.shown[0])
    assert app.viewing.highlighted_region == 0
    assert app.log() == []


def test_a_readers_own_wrong_mask_flags_the_next_question_until_it_is_undone(tmp_path, open_window):
    app = open_window(write_project(tmp_path, masked_records(tmp_path)))
    app.review.begin(Verdict.UNCERTAIN)
    app.review.toggle_reason(Reason.WRONG_MASK)
    app.press("Return", "1")
    wait_until(lambda: shown(app))
    assert (app.sample_id, app.review.work.flags.numbers()) == ("round", {2})
    assert shown(app)[0].startswith("You marked the mask “liver_tumor” wrong")
    app.press("Ctrl+Z")
    wait_until(lambda: not app.review.work.flags.numbers())


def test_a_flag_opens_on_its_outline_and_models_replies_stay_out_of_an_independent_read(
    tmp_path, open_window
):
    path = write_project(tmp_path, [phantom_record(tmp_path)])
    flag_first_sample(path, AUDIT, image=0, structures=("cube",), made_by={"model": "m-1"})
    flag_first_sample(path, MODELS)
    app = open_window(path)
    assert shown(app) == ["<b>audit</b>"]
    assert app.panel.flags.rows.shown[0].details.text() == "Model-labelled by m-1"
    view = app.viewing.views[0]
    at_outline = view.cursor.tolist()
    view.cursor, view.hidden = view.image.grid.centre_lps, {"cube"}
    app.click(app.panel.flags.rows.shown[0])
    assert (view.cursor.tolist(), view.hidden) == (at_outline, set())
    app.window.commands.pages.open_samples("All", [1])
    wait_until(lambda: len(shown(app)) == 2)


def test_a_click_quotes_the_reports_sentence_and_goes_to_its_visit(tmp_path, open_window):
    reports = ("Small effusion.", "Heart normal. The effusion has cleared.")
    images = [
        write_body(tmp_path / f"{day}.png") | {"day": day, "report": text} for day, text in enumerate(reports)
    ]
    path = write_project(tmp_path, [{"images": images, "question": "What changed?"}])
    flag_first_sample(path, AUDIT, image=1, sentence="The effusion has cleared.")
    app = open_window(path)
    app.click(row := app.panel.flags.rows.shown[0])
    assert (row.details.text(), app.viewing.active.image) == ("“The effusion has cleared.”", 1)


def test_no_flag_shows_before_the_readers_own_answer(tmp_path, open_window):
    path = write_project(tmp_path, [closed("one", "cyst", "mass", images=[write_body(tmp_path / "a.png")])])
    flag_first_sample(path, AUDIT)
    with Project.open(path) as project:
        assign(project, Plan([Panellist("B")], answer_first=True, show_flags=True), tmp_path)
    app = open_window(tmp_path / "B.medreview")
    assert (shown(app), app.page.queue_panel.choices.boxes["flag"].isHidden()) == ([], True)
    app.review.choose_option("B")
    app.review.save()
    wait_until(lambda: shown(app) == ["<b>audit</b>"])
