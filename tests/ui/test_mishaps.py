"""What happens to the work when the file, the drive or the program goes wrong."""

import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox
from small_projects import picture_records, write_project
from window_driver import wait_until

from medreview.domain.decision import latest
from medreview.runtime.resource_files import home_folder
from medreview.store.backups import backups_of
from medreview.store.database import StoreError
from medreview.ui.shell.backup_commands import RestoreDialog
from medreview.ui.shell.error_notices import catch_errors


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


def turn_to(app):
    app.window.activateWindow()
    wait_until(app.window.isActiveWindow)
    return app


def test_undo_in_a_stale_window_restores_the_other_windows_verdict(open_window, project):
    first, second = open_window(project), open_window(project)
    second.press("Y")
    turn_to(first).press("U", "Return", "Ctrl+Z")
    assert [each.verdict for each in latest(first.log())] == ["consistent"]
    assert first.review.work.standing(1).verdict == "consistent" and first.review.queue.decided == 1


def test_undo_leaves_a_verdict_that_another_window_gave_since(open_window, project):
    first, second = open_window(project), open_window(project)
    turn_to(first).press("U", "Return")
    turn_to(second).press("Y")
    turn_to(first).press("Ctrl+Z")
    assert [each.verdict for each in latest(first.log())] == ["consistent"]
    assert "another window" in first.message and first.review.work.standing(1).verdict == "consistent"


@pytest.mark.skipif(sys.platform == "win32", reason="An open file cannot be moved there.")
def test_the_window_follows_a_renamed_project(open_window, project):
    app = open_window(project)
    app.press("Y")
    app.path = project.rename(project.with_name("mine.medreview"))
    wait_until(lambda: app.window.windowTitle().startswith("mine"))
    app.press("Y")
    app.close()
    assert len(app.log()) == 2 and not project.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="An open file cannot be deleted there.")
def test_a_deleted_project_says_not_saved_and_is_saved_elsewhere(open_window, project, monkeypatch):
    app = open_window(project)
    watch = app.window.commands.file_watch
    app.press("Y")
    project.unlink()
    wait_until(watch.isVisible)
    assert watch.notice.text().startswith("Not saved") and "Saved" not in app.message
    app.press("Y")
    assert "Not saved" in app.message and app.sample_id == "s2"
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    assert not app.window.close()

    app.path = project.with_name("rescued.medreview")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(app.path), ""))
    app.click(watch.save_button)
    app.press("Y")
    assert len(app.log()) == 2 and not watch.isVisible()


def test_verdicts_come_back_into_a_project_that_an_earlier_copy_overwrote(open_window, project):
    earlier = project.read_bytes()
    app = open_window(project)
    app.press("Y", "Y")
    app.close()
    app = open_window(project)
    wait_until(lambda: not project.with_name("study.medreview-wal").exists())
    project.write_bytes(earlier)
    wait_until(lambda: "are back in it" in app.message)
    assert len(app.log()) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="An open file's folder cannot be moved there.")
def test_the_images_follow_a_renamed_folder(open_window, tmp_path):
    (folder := tmp_path / "first").mkdir()
    app = open_window(write_project(folder, picture_records(folder)))
    app.path = folder.rename(tmp_path / "second") / "study.medreview"
    wait_until(lambda: "This project is now" in app.message)
    app.press("Y", "Y", "Y", "Y")
    assert [each.saw_images for each in app.log()] == [True] * 4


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


@pytest.mark.qt_no_exception_capture
def test_damage_that_every_paint_meets_is_told_once(open_window, project, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    app = open_window(project)
    catch_errors(app.window)
    for told in (1, 0):
        for _ in range(3):
            sys.excepthook(StoreError, StoreError("It is damaged."), None)
        assert sum(box.isVisible() for box in app.window.findChildren(QMessageBox)) == told
        if told:
            assert app.dismiss_message() == "It is damaged."


def test_review_goes_on_after_an_unexpected_error_in_opening_another_project(open_window, project):
    app = open_window(project)
    app.window.commands.open(project.with_name("other.medreview"), lambda _: int("Doe^Jane"))
    notice = app.dismiss_message()
    assert "other.medreview could not be opened" in notice and "Doe" not in notice
    app.press("Y")
    assert len(app.log()) == 1


def test_the_backup_offered_is_the_damaged_projects_and_goes_beside_it(open_window, project, monkeypatch):
    (elsewhere := project.parent / "elsewhere").mkdir()
    for each in (project, write_project(elsewhere, picture_records(elsewhere))):
        open_window(each).close()
    project.write_bytes(bytes(100) + project.read_bytes()[100:])

    app, offered = open_window(), []
    app.window.commands.open(project)
    wait_until(app.window.welcome.restore.isVisible)
    assert "damaged" in app.window.welcome.problem.text()
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *given, **_: offered.append(given[2]) or ("", "")
    )
    app.click(app.window.welcome.restore)
    dialog = app.window.findChild(RestoreDialog)
    assert dialog.chosen == backups_of(project)[0]
    dialog.accept()
    assert Path(offered[0]).parent == project.resolve().parent


@pytest.mark.skipif(sys.platform == "win32", reason="An open file cannot be moved there.")
def test_backups_go_on_after_the_drive_was_away(open_window, project):
    app = open_window(project)
    timer = app.window.commands.backups.findChild(QTimer)
    timer.stop()
    away = project.rename(project.with_name("away"))
    app.window.commands.backups.back_up()
    away.rename(project)
    assert timer.isActive()
    wait_until(lambda: backups_of(project) or app.window.findChild(QMessageBox))
