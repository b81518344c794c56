"""Starts the window, or saves a picture of it where there is no display."""

import builtins
import json
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from medreview.domain.errors import MedReviewError
from medreview.runtime.error_log import log_crashes
from medreview.runtime.thread_tuning import share_the_interpreter

if TYPE_CHECKING:
    from medreview.ui.shell.main_window import MainWindow

PICTURE = Path("medreview-window.png")
_PICTURE_SECONDS = 120


def run(project: Path | None, demo: bool = False) -> int:
    headless = not _has_display()
    log_crashes()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, while the first scan is read.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # It would look through every package.
    window = _open_window()
    if demo:
        window.when_ready(lambda commands: commands.open_demo())
    elif project:
        window.when_ready(lambda commands: commands.open(project))
    if headless:
        _save_picture(window)
        return 0
    from PySide6.QtWidgets import QApplication

    return QApplication.exec()


def self_check(as_json: bool, with_3d: bool) -> None:
    _start_qt()
    from medreview.ui.shell.self_check import check_installation

    passed = []
    for step in check_installation(_open_window, with_3d):
        passed.append(step)
        print(step, file=sys.stderr if as_json else sys.stdout, flush=True)
    if as_json:
        print(json.dumps({"passed": passed}))


def _start_qt() -> None:
    if not _has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # It warns of each resize.
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        raise MedReviewError(
            f"Qt cannot start: {error}. The README's set-up command installs what it needs."
        ) from error
    # PySide reads the source of every module imported after it, to look for `from __feature__`, which
    # nothing here uses. That is a tenth of the start.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def _open_window() -> "MainWindow":
    _start_qt()
    from medreview.ui.shell.desktop_application import DesktopApplication
    from medreview.ui.shell.error_notices import catch_errors
    from medreview.ui.shell.main_window import MainWindow
    from medreview.ui.widgets.preferences import Preferences
    from medreview.ui.widgets.theme import apply_theme

    share_the_interpreter()
    application = DesktopApplication()
    apply_theme(application, Preferences().text_points)
    window = MainWindow()
    application.file_opened.connect(lambda path: window.when_ready(lambda each: each.take_files([path])))
    catch_errors(window)
    if not _has_display():
        window.showNormal()
        window.resize(1366, 768)
        window.when_ready(lambda commands: commands.read_as_guest_if_unnamed())
    window.show()
    return window


def _save_picture(window: "MainWindow") -> None:
    from PySide6.QtWidgets import QApplication

    print("There is no display here, so the window cannot open.", file=sys.stderr)
    deadline = time.monotonic() + _PICTURE_SECONDS
    while not window.is_settled and time.monotonic() < deadline:
        QApplication.processEvents()
        time.sleep(0.01)
    problem = window.welcome.problem.text()
    saved = not problem and window.grab().save(str(PICTURE))
    window.close()
    if not saved:
        raise MedReviewError(problem or f"A picture of it could not be saved as {PICTURE.resolve()}.")
    print(f"A picture of the window was saved instead: {PICTURE.resolve()}")


def _has_display() -> bool:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if platform.startswith(("offscreen", "minimal")):
        return False
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
