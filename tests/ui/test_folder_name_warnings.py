"""The window says which folders' names go out."""

import pytest
from PySide6.QtWidgets import QFileDialog
from small_projects import write_picture, write_project

from medreview.ui.shell.export_dialog import ExportDialog


@pytest.fixture
def app(open_window, tmp_path):
    (tmp_path / "Doe Jane").mkdir()
    write_picture(tmp_path / "Doe Jane/a.png")
    return open_window(write_project(tmp_path, [{"question": "Q?", "images": ["Doe Jane/a.png"]}]))


def test_in_an_export(app):
    app.press("Y")
    app.press("Ctrl+E", settle=False)
    app.window.findChild(ExportDialog).accept()
    assert "“../Doe Jane”" in app.dismiss_message()


def test_in_packets(app, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "packets"))
    app.press("Ctrl+2", settle=False)
    page = app.window.commands.pages.curate
    page.show_step(page.plan)
    page.plan.readers.fill([("A", "", "")])
    app.click(page.plan.write_button)
    app.choose("Choose a folder…")
    assert "/Doe Jane”" in app.dismiss_message()
