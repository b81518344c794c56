"""Records where an unexpected error came from. Its message may quote a patient's data, so it is left out."""

import platform
import traceback
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from medreview.domain.decision import now
from medreview.resource_files import home_folder

_LARGEST = 1024**2


def log_error(error: BaseException) -> str:
    """Returns what to tell the user."""
    log = home_folder() / "errors.log"
    lines = [
        f"{now()} MedReview {version('medreview')}, Python {platform.python_version()}, {platform.system()}"
    ]
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    for each in causes:
        lines.append(type(each).__name__)
        for frame, line in traceback.walk_tb(each.__traceback__):
            lines.append(f"  {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}")
    apology = f"Something went wrong ({type(error).__name__}). What showed as saved is saved."
    with suppress(OSError):
        _append(log, "\n".join(lines) + "\n\n")
        return f"{apology} The place of the error, with no patient data, is noted in {log}."
    return apology


def _append(log: Path, entry: str) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    if log.exists() and log.stat().st_size > _LARGEST:
        log.replace(log.with_suffix(".old.log"))
    with log.open("a", encoding="utf-8") as file:
        file.write(entry)
