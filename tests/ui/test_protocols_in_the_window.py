"""A benchmark's own protocol, the stages of a case and an agent's modes, in the real window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from served_helpers import runs_in, server  # noqa: F401
from small_projects import case_record, picture_records, write_project
from test_models_page import click_run, models, stored_marks, with_runs
from window_driver import wait_until

from medreview.ui.models.grid_view import GridView
from medreview.ui.served.ask_form import AskForm
from medreview.ui.served.commands import ask_model

# ruff: noqa: F811


def choose_protocol(page, letter):
    QTest.keyClick(page.choices.protocol.box, letter)
    wait_until(lambda: page.is_settled)


def test_a_protocol_opens_its_own_tab_and_a_bad_file_can_be_taken_back(open_window, tmp_path, monkeypatch):
    record = picture_records(tmp_path, 1)[0] | {"options": {}, "key": None, "answer": "left upper lobe"}
    app = open_window(with_runs(tmp_path, [record], m=["the right lobe"]))
    page = models(app)
    choose_protocol(page, Qt.Key.Key_V)
    table = page.tabs.currentWidget().findChild(GridView).figure
    values = {column: cell.value for column, cell in zip(table.columns, table.cells[0], strict=True)}
    assert (values["Open recall"], values["MedReview’s accuracy"]) == (1 / 3, 0)
    assert not page.choices.protocol.graphs.isVisible()
    page.choices.protocol.box.setCurrentIndex(page.choices.protocol.box.findData("medrcube"))
    choose_protocol(page, Qt.Key.Key_Down)
    (tmp_path / "graphs.json").write_text("[1")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "graphs.json"), ""))
    for said in ("cannot be read as RadGraph output", "1 sample"):
        page.choices.protocol.graphs.click()
        wait_until(lambda: page.is_settled)
        assert said in page.summary.text()


def test_a_cases_stages_follow_the_replys_steps_and_take_the_same_keys(open_window, tmp_path):
    app = open_window(with_runs(tmp_path, [case_record(tmp_path)], m=["1. It is dense.\n2. Answer: A"]))
    click_run(app, "m")
    assert app.panel.replies.steps_button.text() == "Mark its 2 steps and 4 stages"
    app.press("Alt+Down", "Alt+X", "Alt+Down", "Alt+Down", "Alt+V", "Alt+Down", "Alt+X")
    assert app.panel.replies.steps.shown[3].detail.text() == "Reference: An air bronchogram."
    app.press("Alt+Down", "Alt+V", "Alt+V")
    mark = stored_marks(app)["m", "case"]
    assert (mark.steps, mark.stages) == ({0: False}, {"image 1": True, "image 2": False})


def test_an_agents_mode_is_chosen_in_the_form(open_window, tmp_path, server):
    app = open_window(write_project(tmp_path, picture_records(tmp_path, 1)))
    dialog = ask_model(app.window.services, app.window.commands.opened, lambda: None)
    dialog.server.endpoint.setText(server.url)
    dialog.server.model.setText("m")
    form = dialog.findChild(AskForm)
    form.agent.click()
    QTest.keyClick(form.mode, Qt.Key.Key_Down)
    assert form.masks.isVisible()
    form.masks.setText("not needed after all")
    QTest.keyClick(form.mode, Qt.Key.Key_Down)
    assert not form.masks.isVisible()
    app.click(dialog.start_button)
    wait_until(lambda: runs_in(app.path))
    app.dismiss_message()
    assert runs_in(app.path)[0].settings["mode"] == "vision"
