"""Asking, consent and verifying silver labels, in the real window."""

import json
import socket

import pytest
from loopback_server import completion
from PySide6.QtWidgets import QApplication, QMessageBox
from served_helpers import command, label, replies_in, runs_in, server  # noqa: F401
from small_projects import picture_records, write_project
from window_driver import wait_until

from medreview.evidence.silver import Action
from medreview.importing.job import import_files
from medreview.llm.chat import Chat
from medreview.llm.completion import Message
from medreview.runtime.resource_files import home_folder
from medreview.ui.served.commands import ServedDialog, ask_model

# ruff: noqa: F811


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, picture_records(tmp_path, 3))


def message_box():
    def shown():
        return [
            each for each in QApplication.allWidgets() if isinstance(each, QMessageBox) and each.isVisible()
        ]

    wait_until(shown)
    return shown()[0]


def tab(app, name):
    app.window.commands.pages.show_curate()
    curate = app.window.commands.pages.curate
    curate.show_step(step := getattr(curate, name))
    return step


def test_a_verdict_is_saved_while_a_model_is_asked_and_the_job_resumes(open_window, project, server):
    server.replies_in_turn("A", completion("A", seconds=600))
    app = open_window(project)
    dialog = ask_model(app.window.services, app.window.commands.opened, lambda: None)
    assert dialog.server.endpoint.text() == ""
    dialog.server.endpoint.setText(server.url.replace("//", "//me:hunter2@"))
    dialog.server.model.setText("m")
    app.click(dialog.start_button)
    wait_until(lambda: len(server.requests) == 3)
    app.review.accept()
    wait_until(app.window.commands.project.decisions.log)
    app.click(app.window.job_status.cancel_button)
    box = message_box()
    assert "kept" in box.text()
    box.close()
    server.replies_in_turn("B")
    app.click(tab(app, "served").ask_button)
    assert "3 of 3" in message_box().text()
    assert sorted(reply.text for reply in replies_in(project).values()) == ["A", "B", "B"]
    assert "hunter2" not in (home_folder() / "preferences.ini").read_text()


def test_the_models_page_asks_and_judges_every_dataset(open_window, tmp_path, server):
    for name in "ab":
        record = {"question": f"What is in {name}?", "answer": "A cavitating mass"}
        (source := tmp_path / f"{name}.jsonl").write_text(json.dumps(record))
        import_files(path := tmp_path / "two.medreview", [source])
    server.answer = lambda request: {"correct": True} if "Rubric" in request.text else "A cavity"
    app = open_window(path)
    app.window.commands.pages.show_models()
    page = app.window.commands.pages.models
    for button, outcome in (("Ask a model…", "answers 2 of 2"), ("Judge…", "2 of 2 graded answers correct")):
        page.buttons[button].click()
        wait_until(lambda: isinstance(QApplication.activeModalWidget(), ServedDialog))
        dialog = QApplication.activeModalWidget()
        dialog.server.endpoint.setText(server.url)
        dialog.server.model.setText("m")
        app.click(dialog.start_button)
        assert outcome in app.dismiss_message()
        wait_until(lambda: page.choices.selected_parts)


def test_a_remote_endpoint_is_asked_about_first(open_window, project, server, monkeypatch):
    sent = []

    async def send(self, request):
        sent.append(request)
        return Message(content="A")

    monkeypatch.setattr(Chat, "_send", send)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("A name was looked up."))
    app = open_window(project)
    step = tab(app, "served")
    step.server.endpoint.setText("https://models.invalid/v1")
    step.server.model.setText("m")
    step.asking.images.setChecked(False)
    app.click(step.ask_button)
    box = message_box()
    assert "models.invalid" in box.text() and "3 samples" in box.text()
    box.defaultButton().click()
    assert not (sent or app.window.job_status.is_busy or runs_in(project))
    app.click(step.ask_button)
    next(button for button in message_box().buttons() if button.text() == "Send").click()
    wait_until(lambda: runs_in(project))
    assert len(sent) == 3


def test_a_clinician_verifies_beside_the_slice(open_window, project, command, tmp_path):
    for name, degree in (("a", "mild"), ("b", "extensive")):
        opinion = label(shape="round", margins="spiculated", edema=degree, texture=name)
        records = [{"sample_id": sample, "ai_prediction": opinion} for sample in ("s1", "s3")]
        (tmp_path / f"{name}.json").write_text(json.dumps(records))
    app = open_window(project)
    step = tab(app, "silver")
    step.import_files([tmp_path / "a.json", tmp_path / "b.json"])
    message_box().close()
    wait_until(lambda: step.steps.rowCount() and step.steps.texts()[2][-1] == "50.0%")
    app.click(step.by_hand_button)
    app.settle()
    (block,) = app.panel.silver.blocks.shown
    assert block.fields["edema"].opinions.text() == "1: mild   2: extensive"
    assert not block.fields["texture"].buttons[Action.KEEP].isVisible()
    block.fields["shape"].buttons[Action.ERASE].click()
    block.fields["margins"].buttons[Action.DOWNGRADE].click()
    app.review.step(1)
    wait_until(lambda: command("silver", project)["steps"][3]["air"] == pytest.approx(2 / 6))
    assert (app.sample_id, block.state.text()) == ("s3", "Not verified")
    app.review.step(-1)
    assert (block.fields["margins"].value.text(), block.state.text()) == (
        "Margins: indistinct",
        "✓ Verified by Reader A",
    )
    app.window.commands.pages.show_review()
    app.settle()
    assert not app.panel.silver.isVisible()
