"""Our own handle on a project's file, and the locks that it holds.

SQLite takes POSIX locks, and a process loses all of those on a file as soon as any code in it closes that
file: a file dialog is enough. Another program would then delete the log that we go on writing to. So we
hold "open file description" locks beside SQLite's, which last as long as this handle. Windows needs none,
as its locks belong to a handle already.

The bytes that SQLite locks are given in its file format (the lock-byte page) and its WAL-index format.
"""

import errno
import os
import shutil
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from io import FileIO
from pathlib import Path
from time import monotonic, sleep

import psutil

if sys.platform != "win32":
    import fcntl

_IN_USE = (0x40000002, 510)  # Of the project. While these are locked, nobody removes its log.
_INDEX_IN_USE = (128, 1)  # Of the log's index. While it is locked, nobody empties the index.
_TURN = (0x40000200, 1)  # Of the project. This byte is ours alone: SQLite neither locks nor fills it.
_MACOS_OFD_SETLK = 90


class Lock(IntEnum):
    NONE = 0
    SHARED = 1
    EXCLUSIVE = 2


class FileHandle:
    def __init__(self, path: Path) -> None:
        try:
            self._file, self.can_write = FileIO(path, "r" if sys.platform == "win32" else "r+"), True
        except OSError:  # A write lock needs a handle that may write.
            self._file, self.can_write = FileIO(path), False
        self._index: FileIO | None = None
        self._turns: list[Lock] = []  # What this process's threads hold.
        self._mutex = threading.Lock()

    def stat(self) -> os.stat_result:
        return os.fstat(self._file.fileno())

    def is_at(self, path: Path) -> bool:
        try:
            return os.path.samestat(path.stat(), self.stat())
        except OSError:
            return False

    def present_path(self) -> Path | None:
        """Where the file has been moved to, unless it is deleted."""
        for each in psutil.Process().open_files():
            if each.fd == self._file.fileno() and self.is_at(Path(each.path)):
                return Path(each.path)
        return None

    def header(self) -> bytes:
        with self._mutex:
            self._file.seek(0)
            return self._file.read(100).ljust(100, b"\0")

    def copy_to(self, target: Path) -> None:
        """The bytes, which outlive the file's name."""
        with self._mutex, target.open("wb") as copy:
            self._file.seek(0)
            shutil.copyfileobj(self._file, copy)
            copy.flush()
            os.fsync(copy.fileno())

    @property
    def guards_log(self) -> bool:
        return self._index is not None

    def guard_log(self, index: Path) -> None:
        """Call it while SQLite has the log open."""
        with self._mutex, suppress(FileNotFoundError):
            if self._index is None:
                self._index = FileIO(index)
                _lock(self._file, _IN_USE, Lock.SHARED)
                _lock(self._index, _INDEX_IN_USE, Lock.SHARED)

    def release_log(self) -> None:
        with self._mutex:
            if self._index:
                _lock(self._file, _IN_USE, Lock.NONE)
                self._index.close()
                self._index = None

    @contextmanager
    def turn(self, kind: Lock, wait_seconds: float) -> Iterator[bool]:
        """This process's turn among the MedReviews that have the file. Yields whether it came in time."""
        deadline = monotonic() + wait_seconds
        while not self._take_turn(kind):
            if monotonic() >= deadline:
                yield False
                return
            sleep(0.002)
        try:
            yield True
        finally:
            with self._mutex:
                self._turns.remove(kind)
                _lock(self._file, _TURN, max(self._turns, default=Lock.NONE))

    def close(self) -> None:
        self.release_log()
        self._file.close()

    def _take_turn(self, kind: Lock) -> bool:
        with self._mutex:
            if not _lock(self._file, _TURN, max([kind, *self._turns])):
                return False
            self._turns.append(kind)
            return True


def _lock(file: FileIO, span: tuple[int, int], kind: Lock) -> bool:
    """Returns False if another program's lock is in the way."""
    if sys.platform == "win32":
        return True
    start, length = span
    mode = {Lock.NONE: fcntl.F_UNLCK, Lock.SHARED: fcntl.F_RDLCK, Lock.EXCLUSIVE: fcntl.F_WRLCK}[kind]
    if sys.platform == "darwin":
        command, request = _MACOS_OFD_SETLK, struct.pack("qqihh", start, length, 0, mode, os.SEEK_SET)
    else:
        command, request = fcntl.F_OFD_SETLK, struct.pack("hhqqi0q", mode, os.SEEK_SET, start, length, 0)
    try:
        fcntl.fcntl(file, command, request)
    except OSError as error:
        # A drive that has no such locks, or has failed, is left to SQLite, which names the fault.
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True
