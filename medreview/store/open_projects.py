"""Which project files this process has open."""

import os
from pathlib import Path
from weakref import WeakKeyDictionary

OPEN: WeakKeyDictionary[object, os.stat_result] = WeakKeyDictionary()  # By the database that holds it.


def is_open_here(path: Path) -> bool:
    """Then only SQLite may open it. Closing any other handle drops this process's POSIX locks, and the next
    program to leave the project would delete the log that we go on writing verdicts to."""
    return path.is_file() and any(os.path.samestat(path.stat(), each) for each in OPEN.copy().values())
