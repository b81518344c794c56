import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication
from small_projects import picture_records, write_project
from window_driver import wait_until

from medreview.runtime import desktop_entry
from medreview.ui.shell.key_dialogs import KeySheet, RebindDialog
from medreview.ui.widgets.action_table import SPECS


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, picture_records(tmp_path))


def test_the_window_needs_no_heavy_library_to_show():
    script = (
        "import sys, medreview.ui.shell.application, medreview.ui.shell.error_notices;"
        "import medreview.ui.shell.main_window;"
        "print(sorted({'sqlalchemy', 'numpy', 'vtkmodules', 'PySide6'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['PySide6']"


def test_the_review_page_needs_none_of_what_its_first_picture_does_not():
    script = "import sys, medreview.ui.shell.project_commands, medreview.ui.shell.pages; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    later = {"SimpleITK", "pandas", "scipy", "pydicom", "medreview.evidence.following.needed_masks"}
    assert "vtkmodules" in imported and not imported & later


def test_a_project_opens_and_takes_a_verdict_without_sqlmodel(tmp_path):
    script = """
import sys
from pathlib import Path
import medreview.ui.shell.pages, medreview.ui.shell.project_commands
from medreview.review.answer_first import review_of
from medreview.review.loop import Images
from medreview.runtime.jobs import JobRunner
from medreview.store.project import Project

jobs = JobRunner(lambda function: None)
project = Project.open(Path(sys.argv[1]))
review = review_of(project, "Reader A", jobs)
review.visible()
review.images_are(Images.SHOWN, review.current.number)
review.accept()
jobs.close()
print(len(project.decisions.log()), "sqlmodel" in sys.modules)
"""
    project = write_project(tmp_path, picture_records(tmp_path))
    result = subprocess.run([sys.executable, "-c", script, project], capture_output=True, text=True)
    assert result.stdout.split() == ["1", "False"], result.stderr


def test_no_two_actions_share_a_key():
    keys = [QKeySequence(spec.key).toString() for spec in SPECS.values() if spec.key]
    assert all(keys)
    assert len(keys) == len(set(keys))


def test_every_action_has_a_handler(open_window, project):
    app = open_window(project)
    on_the_evidence_tab = app.page.evidence.handlers(app.review.items)
    in_the_demo = ["tour"]
    assert {*app.window.services.actions._handlers, *on_the_evidence_tab, *in_the_demo} == set(SPECS)


def test_a_rebound_key_works_is_in_the_help_and_is_remembered(open_window, project):
    app = open_window(project)
    app.window.services.actions["rebind"].trigger()
    dialog = app.window.findChild(RebindDialog)
    dialog.editors["consistent"].setKeySequence(QKeySequence("N"))
    dialog.accept()
    assert "N is on both" in dialog.problem.text()
    dialog.editors["consistent"].setKeySequence(QKeySequence("F7"))
    dialog.accept()
    app.close()
    app = open_window(project)
    app.press("Y", "F7", "F1")
    assert len(app.log()) == 1
    assert app.window.findChild(KeySheet).keys["Consistent"] == ["F7"]


def test_esc_in_a_key_field_closes_the_dialog_and_changes_no_key(open_window, project):
    app = open_window(project)
    app.window.services.actions["rebind"].trigger()
    editor = app.window.findChild(RebindDialog).editors["consistent"]
    editor.activateWindow()
    editor.setFocus()
    wait_until(editor.hasFocus)
    app.press("F7")
    assert editor.keySequence() == QKeySequence("F7")
    app.press("Esc")
    assert QApplication.activeModalWidget() is None
    assert app.window.services.actions.key("consistent") == "Y"


def test_text_size_and_layout_are_remembered(open_window, project):
    app = open_window(project)
    height = app.panel.title.fontMetrics().height()
    app.press("Ctrl+=", "Ctrl+=", "Ctrl+B")
    assert app.panel.title.fontMetrics().height() > height
    app.close()
    app = open_window(project)
    assert QApplication.font().pixelSize() == round(13 * 1.2)
    assert app.page.queue_panel.isHidden()


def test_a_file_that_is_no_project_is_refused_and_review_goes_on(open_window, project):
    other = project.with_name("notes.medreview")
    other.write_text("my notes")
    app = open_window(project)
    app.window.commands.open(other)
    assert "not a MedReview project" in app.dismiss_message()
    app.settle()
    app.press("Y")
    assert (other.read_text(), len(app.log())) == ("my notes", 1)


def test_every_demo_sample_opens_without_a_warning(open_window):
    app = open_window()
    app.window.services.actions["demo"].trigger()
    wait_until(lambda: app.page)
    app.settle()
    simulated = 0
    for _ in range(36):
        assert [(view.problem, view.warnings) for view in app.viewing.views] == [("", [])] * len(
            app.viewing.views
        )
        simulated += any(view.ref.simulated for view in app.viewing.views)
        app.press("Y")
    assert app.review.queue.decided == len(app.review.queue) == 36
    assert simulated >= 10


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_with_no_display_the_demo_says_so_and_saves_a_picture(tmp_path):
    environment = {
        name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QPA" not in name
    }
    result = subprocess.run(
        [sys.executable, "-m", "medreview", "demo"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.strip()) == (
        0,
        "There is no display here, so the window cannot open.",
    )
    picture = np.array(PIL.Image.open(tmp_path / "medreview-window.png").convert("L"))
    assert picture.shape == (768, 1366)
    assert (picture[100:400, 200:580] > 200).mean() > 0.2  # The chest wall, in the lung window.


def test_double_click_is_not_offered_after_the_setup_program(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(desktop_entry, "sys", SimpleNamespace(executable=tmp_path / "MedReview.exe"))
    assert open_window().window.welcome.register.isVisible()
    (tmp_path / "Uninstall.exe").touch()
    assert not open_window().window.welcome.register.isVisible()


def test_qt_classes_are_made_only_on_the_main_thread_and_the_libraries_load_beside_it(tmp_path):
    script = """
import sys, threading
from medreview.__main__ import main

def note(event, arguments):
    if event == "import" and threading.current_thread() is not threading.main_thread():
        print(arguments[0])

sys.addaudithook(note)
main(["open", sys.argv[1]])
"""
    project = write_project(tmp_path, picture_records(tmp_path))
    result = subprocess.run(
        [sys.executable, "-c", script, project],
        cwd=tmp_path,
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        text=True,
        check=True,
    )
    beside = result.stdout.split()
    assert {"sqlalchemy", "numpy", "vtkmodules"} <= set(beside)
    assert not [name for name in beside if name.startswith(("medreview.ui", "PySide6"))]
