import json

from PySide6.QtWidgets import QFileDialog
from round_helpers import NO, judge
from small_projects import picture_records, write_project
from test_import_and_export_dialogs import drop, import_dialog, shown
from window_driver import wait_until

from medreview.store.project import Project
from medreview.ui.shell.destination_dialog import DestinationDialog
from medreview.ui.shell.version_preview import VersionPreview


def test_a_second_version_is_offered_previewed_and_shown_beside_the_first(open_window, tmp_path):
    records = [each | {"trace": []} for each in picture_records(tmp_path)]
    path = write_project(tmp_path, records)
    right = {"key": "B", "answer": "right"}
    judge(path, NO, only={"s1", "s2"}, reader="Reader A", correction=right, note="<b>mine</b>")
    judge(path, NO, only={"s2"}, reader="Another", note="secret")
    second = [records[0] | right, records[1] | {"key": "C", "answer": "both"}, records[2]]
    (file := tmp_path / "second.jsonl").write_text("".join(json.dumps(each) + "\n" for each in second))
    app = open_window(path)
    drop(app, file)
    app.click(import_dialog(app).import_button)
    where = shown(app, DestinationDialog)
    assert where.as_version.isChecked()
    app.click(where.continue_button)
    preview = shown(app, VersionPreview)
    assert preview.tables[0].texts()[1] == ["s2", "Question 2?", "Answer: A left", "Answer: C both", "Yes"]
    assert [row[0] for row in preview.tables[2].texts()] == ["s4"]
    app.click(preview.import_button)
    assert "1 unchanged, 2 changed, 0 new, 1 removed" in app.choose("OK")
    app.settle()

    queue, section = app.review.queue, app.panel.earlier
    assert (len(queue), queue.decided, queue.settled) == (3, 0, 1)
    ids = [each.sample.id for each in app.review.work.project.samples.each(queue.numbers)]
    app.review.go_to(ids.index("s2"))
    app.settle()
    assert section.isVisible()
    assert "both" in section.changes.text()
    assert "&lt;b&gt;mine" in section.verdicts.text()
    assert "secret" not in section.verdicts.text()
    app.window.commands.pages.open_samples("A look", [app.review.current.number])
    wait_until(lambda: "secret" in section.verdicts.text())


def test_a_new_project_takes_an_import_and_replaces_no_file(open_window, tmp_path, monkeypatch):
    path = write_project(tmp_path, picture_records(tmp_path))
    names = [tmp_path / "fresh.medreview", path]
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(names.pop()), ""))
    app = open_window(path)
    app.press("Ctrl+N")
    assert "already" in app.dismiss_message()
    app.press("Ctrl+N")
    assert (app.review.work.project.path.name, len(app.review.queue)) == ("fresh.medreview", 0)
    drop(app, tmp_path / "samples.jsonl")
    app.click(import_dialog(app).import_button)
    assert "4 added" in app.dismiss_message()
    assert len(app.review.queue) == 4
    with Project.open(path) as project:
        assert len(project.samples.numbers()) == 4
