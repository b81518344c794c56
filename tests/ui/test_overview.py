from audit_helpers import closed
from PySide6.QtWidgets import QLabel, QPushButton
from round_helpers import NO, YES, command, hand_out, judge, queue, study
from small_projects import write_project
from test_fixes_in_the_window import dialog
from window_driver import wait_until

from medreview.domain.flag import AUDIT, Finding, Flag, Severity
from medreview.store.project import Project
from medreview.ui.curate import packet_writing
from medreview.ui.curate.fix_preview import FixPreview


def overview_of(app):
    pages = app.window.commands.pages
    pages.show_curate()
    wait_until(lambda: not pages.curate.overview.reading.is_running)
    return pages.curate


def words(curate):
    return [each.text() for each in curate.overview.cards.findChildren(QLabel)]


def button(curate, start):
    (found,) = [
        each for each in curate.overview.cards.findChildren(QPushButton) if each.text().startswith(start)
    ]
    return found


def flag_three(path):
    with Project.open(path) as project:
        places = list(project.samples.places([4, 5, 6]))
        flags = [Flag(each.uid, "odd", Severity.ERROR, "Odd.") for each in places]
        project.flags.replace(AUDIT, places[0].dataset_id, flags)


def test_one_click_plans_the_reads_that_a_task_needs(tmp_path, open_window, capsys, monkeypatch):
    path = study(tmp_path, 300)
    (packet,) = hand_out(path, ["Ann"], size=40)
    judge(packet, lambda sample: NO if sample.task == "even" else YES)
    command(capsys, "merge", path, packet)
    app = open_window(path)
    curate = overview_of(app)
    assert curate.step is curate.overview
    assert {"13%", "checked: 40 of 300 samples", "260", "Round 1, finished", "40 of 40"} <= set(words(curate))
    assert button(curate, "Mend or drop").isVisible()
    curate.overview.limit.setValue(8)
    wait_until(lambda: not curate.overview.reading.is_running)
    found = command(capsys, "estimate", path)
    more = found["tasks"][1]["more"]
    assert found["limit"] == 0.08

    app.click(button(curate, f"Read {more} more"))
    monkeypatch.setattr(packet_writing, "ask_folder", lambda *_: tmp_path / "next")
    curate.plan.write_button.click()
    app.choose("Choose a folder…")
    assert "Ann.medreview" in app.dismiss_message()
    given = queue(tmp_path / "next" / "Ann.medreview")
    assert [each.sample.task for each in given] == ["odd"] * more
    assert not {each.uid for each in given} & {each.uid for each in queue(packet)}


def test_with_no_reads_there_is_no_figure_and_a_finding_opens_its_samples(tmp_path, open_window):
    path = study(tmp_path)
    flag_three(path)
    app = open_window(path)
    curate = overview_of(app)
    assert {"No estimate of wrong answers yet", "3", "9"} <= set(words(curate))
    button(curate, "Open 3").click()
    app.settle()
    assert list(app.review.queue.numbers) == [4, 5, 6]


def test_the_plan_takes_suspects(tmp_path, open_window, monkeypatch):
    path = study(tmp_path)
    flag_three(path)
    app = open_window(path)
    curate = overview_of(app)
    app.click(curate.overview.plan_button)
    curate.plan.readers.fill([("Ann", "", "")])
    curate.plan.suspects.setValue(3)
    monkeypatch.setattr(packet_writing, "ask_folder", lambda *_: tmp_path / "next")
    curate.plan.write_button.click()
    app.choose("Choose a folder…")
    assert "Ann.medreview" in app.dismiss_message()
    assert {each.sample.id for each in queue(tmp_path / "next" / "Ann.medreview")} == {"s3", "s4", "s5"}


def test_a_fix_reopens_no_round_and_an_error_of_the_whole_set_shows(tmp_path, open_window, capsys):
    path = study(tmp_path)
    (packet,) = hand_out(path, ["Ann"])
    judge(packet)
    command(capsys, "merge", path, packet)
    command(capsys, "fix", path, "--task", "odd", "--drop")
    with Project.open(path) as project:
        leak = Finding("leak", Severity.ERROR, "The splits share images.")
        project.flags.replace(AUDIT, project.samples.datasets()[0].id, [], [leak])
    said = words(overview_of(open_window(path)))
    assert {"checked: 6 of 6 samples", "Round 1, finished", "12 of 12"} <= set(said)
    assert any(each.endswith("samples: The splits share images.") for each in said)


def test_fixes_drops_and_rulings_start_from_the_overview(tmp_path, open_window, capsys):
    options = "Glioma", "Abscess", "None of the above"
    faulty = closed("faulty", *options, key="C", true_answer="glioma", task="good")
    path = write_project(tmp_path, [faulty, *(closed(name, *options, task=name) for name in ("bad", "open"))])
    command(capsys, "audit", path)
    judge(path, NO, only={"bad"})
    judge(path, "uncertain", only={"open"})
    app = open_window(path)
    curate = overview_of(app)
    assert "The readers left 1 sample for your ruling." in words(curate)

    app.click(button(curate, "Preview 1 fix"))
    app.click(dialog(curate, FixPreview).apply_button)
    wait_until(lambda: not any("None of the above" in each for each in words(curate)))
    app.click(button(curate, "Mend or drop"))
    app.choose("Drop the task…")
    app.click(dialog(curate, FixPreview).apply_button)
    wait_until(lambda: "checked: 1 of 2 samples" in words(curate))
    assert [each.sample.id for each in queue(path)] == ["faulty", "open"]
    assert queue(path)[0].sample.key == "A"
