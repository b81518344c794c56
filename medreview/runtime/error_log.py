"""Records where an unexpected error came from. Its message may quote a patient's data, so it is left out."""

import faulthandler
import platform
import traceback
from contextlib import suppress
from datetime import datetime
from typing import TextIO

from medreview.runtime.resource_files import home_folder

_LOG, _LARGEST = "errors.log", 1024**2


def log_error(error: BaseException) -> str:
    """Returns what to tell the user."""
    from importlib.metadata import version  # Slow, and this module loads before the window shows.

    system = f"Python {platform.python_version()}, {platform.system()}"
    lines = [f"{datetime.now():%Y-%m-%d %H:%M} MedReview {version('medreview')}, {system}"]
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    for each in causes:
        lines.append(type(each).__name__)
        for frame, line in traceback.walk_tb(each.__traceback__):
            lines.append(f"  {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}")
    apology = f"Something went wrong ({type(error).__name__}). What showed as saved is saved."
    with suppress(OSError), _opened() as log:
        log.write("\n".join(lines) + "\n\n")
        return f"{apology} The place of the error, with no patient data, is noted in {log.name}."
    return apology


def log_crashes() -> None:
    """A crash in a library leaves Python no time for `log_error`. This too writes only places in the code."""
    with suppress(OSError):
        faulthandler.enable(_opened())


def _opened() -> TextIO:
    log = home_folder() / _LOG
    log.parent.mkdir(parents=True, exist_ok=True)
    if log.exists() and log.stat().st_size > _LARGEST:
        log.replace(log.with_suffix(".old.log"))
    return log.open("a", encoding="utf-8")
