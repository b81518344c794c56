"""Shows an error that nothing caught, calmly and once, and lets the work go on."""

import math
import sys
import threading
import time
import traceback

from PySide6.QtWidgets import QMessageBox

from medreview.domain.errors import MedReviewError, in_plain_words
from medreview.runtime.error_log import log_error
from medreview.ui.shell.main_window import MainWindow
from medreview.ui.widgets.basic import tell

_QUIET_SECONDS = 10


def catch_errors(window: MainWindow) -> None:
    """An error in a paint or a timer comes again at once, and its notices would lock the reader out."""
    seen: set[tuple[type, str]] = set()
    quiet_until: dict[str, float] = {}

    def explain(problem: str) -> None:
        def rest() -> None:
            quiet_until[problem] = time.monotonic() + _QUIET_SECONDS

        if math.inf not in quiet_until.values() and time.monotonic() > quiet_until.get(problem, 0):
            quiet_until[problem] = math.inf  # While its notice shows.
            tell(window, "MedReview", problem, then=rest)

    def report(error: BaseException | None) -> None:
        if error is None:
            return
        if isinstance(error, KeyboardInterrupt):
            window.close()
        elif isinstance(error, MedReviewError | OSError):
            explain(str(in_plain_words(error)))
        else:
            place = (type(error), "".join(traceback.format_tb(error.__traceback__)))
            if place not in seen:
                seen.add(place)
                if sys.stderr and sys.stderr.isatty():  # A desktop would keep its text in the system's log.
                    traceback.print_exception(error)
                notice = log_error(error)
                if not window.findChild(QMessageBox):
                    tell(window, "MedReview", notice)

    sys.excepthook = lambda kind, error, trace: report(error)
    threading.excepthook = lambda raised: window.services.main_thread.post(lambda: report(raised.exc_value))
