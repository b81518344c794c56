"""Where a job's files wait until all are written."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

import psutil

from medreview.domain.errors import disk_errors_explained

_NAME = "unfinished-do-not-send"
_LEFT_BEHIND = re.compile(rf"{_NAME}-(\d{{1,9}})-\w+")


@contextmanager
def unfinished_folder(parent: Path) -> Iterator[Path]:
    """In plain sight, so that what a killed job leaves is not sent on unseen. The next job removes it."""
    with disk_errors_explained(parent):
        parent.mkdir(parents=True, exist_ok=True)
        for folder in list(parent.glob(f"{_NAME}-*")):
            left_behind = _LEFT_BEHIND.fullmatch(folder.name)
            if left_behind and not psutil.pid_exists(int(left_behind[1])):
                shutil.rmtree(folder, ignore_errors=True)
        with scratch_folder(parent, f"{_NAME}-{os.getpid()}-") as unfinished:
            yield unfinished


@contextmanager
def scratch_folder(parent: Path, prefix: str = "tmp") -> Iterator[Path]:
    """For files that will be moved out. Those from a TemporaryDirectory stay private, on Windows."""
    folder = parent.absolute() / f"{prefix}{token_hex(4)}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def files_in(unfinished: Path) -> list[str]:
    """At any depth, by their paths from the folder."""
    return sorted(path.relative_to(unfinished).as_posix() for path in unfinished.rglob("*") if path.is_file())


def put_in_place(unfinished: Path, folder: Path, files: list[str]) -> None:
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (unfinished / file).replace(folder / file)
