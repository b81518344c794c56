"""Starts the app as its command does, and prints when it first took a key and first showed images."""

import sys
import time
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from medreview.__main__ import main

moments: list[float] = []
run_events = QApplication.exec


def has_all_masks(page: Any) -> bool:
    """A verdict may not wait for them, but napari is timed with them all."""
    return not any(view.lacks_masks for view in page.viewer.viewing.views)


def watched_exec(*_: object) -> int:
    from medreview.ui.shell.main_window import MainWindow  # Not before the app imports it.

    window: Any = next(each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))

    def look() -> None:
        page = window.commands and window.commands.page
        if not moments and window.windowHandle().isExposed():
            key = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Shift, Qt.KeyboardModifier.NoModifier)
            QApplication.sendEvent(window, key)
            moments.append(time.time())
            timer.stop()  # Each look would take Python's lock from the imports.
            window.when_ready(lambda _: timer.start())
        elif page and page.review and page.review.images.name == "SHOWN" and has_all_masks(page):
            QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)  # Paints the last of them.
            print(moments[0], time.time())
            window.close()

    timer = QTimer(window, interval=5)
    timer.timeout.connect(look)
    timer.start()
    return run_events()


QApplication.exec = watched_exec
sys.exit(main())
