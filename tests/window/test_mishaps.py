"""What happens to the work when the file, the drive or the program goes wrong."""

import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox
from small_projects import picture_records, write_project
from window_driver import wait_until

from medreview.domain.decision import latest
from medreview.resource_files import home_folder
from medreview.store.backups import backups_of
from medreview.ui.backup_commands import RestoreDialog
from medreview.ui.error_notices import catch_errors


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, picture_records(tmp_path))


def test_a_damaged_project_is_restored_from_the_window_and_left_as_it_is(open_window, project, monkeypatch):
    app = open_window(project)
    app.press("Y", "Y")
    app.close()
    project.write_bytes(damaged := project.read_bytes()[:5000])

    app = open_window()
    app.window.commands.open(project)
    wait_until(app.window.welcome.restore.isVisible)
    assert "damaged" in app.window.welcome.problem.text()
    app.path = project.with_name("restored.medreview")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(app.path), ""))
    app.click(app.window.welcome.restore)
    app.window.findChild(RestoreDialog).accept()
    app.settle()
    assert (len(app.log()), app.sample_id) == (2, "s3")
    assert project.read_bytes() == damaged


def test_an_open_project_is_backed_up_in_the_background(open_window, project):
    app = open_window(project)
    app.window.commands.backups.findChild(QTimer).start(0)
    wait_until(lambda: backups_of(project))
    app.press("Y")
    assert len(app.log()) == 1


def test_two_windows_on_one_project_keep_both_verdicts_and_fork_nothing(open_window, project):
    first, second = open_window(project), open_window(project)
    second.press("Y")
    first.window.activateWindow()
    wait_until(first.window.isActiveWindow)
    first.press("U", "Return")
    assert [each.verdict for each in first.log()] == ["consistent", "uncertain"]
    assert [each.verdict for each in latest(first.log())] == ["uncertain"]


def test_a_vanished_image_is_named_and_cannot_be_called_consistent(open_window, project):
    for picture in project.parent.glob("*.png"):
        picture.unlink()
    app = open_window(project)
    app.press("Y")
    assert app.log() == [] and app.message
    app.press("U", "Return")
    assert len(app.log()) == 1


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_told_once_and_review_goes_on(open_window, project, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    app = open_window(project)
    catch_errors(app.window)
    timer = QTimer(app.window, interval=1)
    timer.timeout.connect(lambda: int("Doe^Jane"))
    timer.start()
    notice = app.dismiss_message()
    app.press("Y")
    timer.stop()
    assert "ValueError" in notice and "Doe" not in notice + (home_folder() / "errors.log").read_text()
    assert len(app.log()) == 1
    assert not any(box.isVisible() for box in app.window.findChildren(QMessageBox))
