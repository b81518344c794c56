"""Shows an error that nothing caught, calmly and once, and lets the work go on."""

import sys
import threading
import traceback
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from medreview.domain.errors import MedReviewError
from medreview.ui.widgets import tell
from medreview.workflows.error_log import log_error

if TYPE_CHECKING:
    from medreview.ui.main_window import MainWindow


def catch_errors(window: "MainWindow") -> None:
    seen: set[tuple[type, str]] = set()

    def report(error: BaseException | None) -> None:
        if error is None:
            return
        if isinstance(error, KeyboardInterrupt):
            window.close()
        elif isinstance(error, MedReviewError | OSError):
            tell(window, "MedReview", str(error))
        else:
            # One in a paint or a timer comes again at once, and its notices would lock the reader out.
            place = (type(error), "".join(traceback.format_tb(error.__traceback__)))
            if place not in seen:
                seen.add(place)
                traceback.print_exception(error)
                notice = log_error(error)
                if not window.findChild(QMessageBox):
                    tell(window, "MedReview", notice)

    sys.excepthook = lambda kind, error, trace: report(error)
    threading.excepthook = lambda raised: window.services.main_thread.post(lambda: report(raised.exc_value))
