"""One project's file, shared by all of this process that has it open: its transactions and its whereabouts.

People rename, copy, e-mail and delete a project while it is open. So each commit is folded from SQLite's log
into the file itself, and each transaction first checks that the file is still where it was.
"""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from weakref import WeakSet

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from medreview.runtime.unfinished_folder import scratch_folder
from medreview.store.errors import FileGone, StoreError, explained, refusal
from medreview.store.file_handle import FileHandle, Lock
from medreview.store.places import give_name, is_on_network, is_thrown_away, is_writable

LOCK_WAIT_SECONDS = 3.0

_OPEN: "WeakSet[ProjectFile]" = WeakSet()
_OPENING = threading.Lock()


class ProjectFile:
    def __init__(self, path: Path) -> None:
        self.handle = FileHandle(path)
        self._take_path(path)
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=QueuePool)
        self._users = self._transactions = 0
        self._quiet = threading.Condition()  # Notified as each transaction ends.
        self._next_in_line, self._writing = threading.Lock(), threading.Lock()
        self._rescued: TemporaryDirectory[str] | None = None  # Holds a copy to read while the file is gone.
        self._is_stranded = False  # It moved without commits that its log still held.
        self._has_written = self._is_connected = False
        self.is_behind = False  # A reader has kept the last commit out of the file itself.

    @classmethod
    def shared(cls, path: Path) -> "ProjectFile":
        """Each caller must call `release` once."""
        with _OPENING:
            file = next((each for each in _OPEN if each.handle.is_at(path)), None) or cls(path.resolve())
            file._users += 1
            _OPEN.add(file)
            return file

    @property
    def is_gone(self) -> bool:
        return self._rescued is not None

    @property
    def uses_log(self) -> bool:
        return self.handle.header()[18] == 2  # The header's write version, which is 2 under WAL.

    @property
    def log_bytes(self) -> int:
        """Of commits that the file itself does not hold yet."""
        try:
            return self._beside("-wal").stat().st_size
        except OSError:
            return 0

    @property
    def changed_at(self) -> float:
        return time.time() if self.log_bytes else self.handle.stat().st_mtime

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """It goes back with no transaction open, whatever failed."""
        with self._quiet:
            self._follow()
            self._transactions += 1
        try:
            with explained(self.path), self._engine.connect() as connection:
                driver = driver_of(connection)
                connection.begin()  # It sends nothing, but tells Alembic that a commit is ours to make.
                try:
                    self._guard_log(connection)
                    yield connection
                finally:
                    # After a failed COMMIT, SQLAlchemy takes the transaction to be over, and SQLite does not.
                    if not connection.invalidated:
                        driver.rollback()
        finally:
            with self._quiet:
                self._transactions -= 1
                self._quiet.notify_all()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with ExitStack() as stack:
            if self._is_on_network:  # There, a reader that took a writer for dead would undo its work.
                stack.enter_context(self._turn(Lock.SHARED))
            connection = stack.enter_context(self.connection())
            driver_of(connection).execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        if not self.handle.can_write:
            raise refusal(sqlite3.SQLITE_READONLY, self.path)
        with self._thread_turn(), self._turn(Lock.EXCLUSIVE), self.connection() as connection:
            if self.is_gone:
                raise FileGone(self.path)
            self._has_written = True
            # WAL lets a verdict be written while a job reads. It needs shared memory, which a share lacks.
            if self.uses_log == self._is_on_network:
                mode = "DELETE" if self._is_on_network else "WAL"
                connection.exec_driver_sql(f"PRAGMA journal_mode = {mode}")
                self._guard_log(connection)
            driver_of(connection).execute("BEGIN IMMEDIATE")
            yield connection
            connection.commit()
            self._fold_log(connection)

    def rest(self) -> None:
        """Call it now and then. It notices a move, folds in what a reader held up, and lets go of the log."""
        with self._quiet:
            self._follow()
            if self._is_connected and not self._transactions:
                with self._turn_if_free() as is_free:
                    if is_free and self._log_is_folded():
                        self._disconnect()

    def save_as(self, target: Path) -> None:
        """Gives a project whose file is gone a new one, and goes on in that."""
        if target.exists():
            raise StoreError(f"{target.name} is already there. Choose another name, so that nothing is lost.")
        with self._thread_turn(), self._quiet:
            self._follow()
            if not self.is_gone:
                raise StoreError(f"{self.path.name} is back, and your work is saved in it.")
            self._wait_until_quiet()
            with scratch_folder(target.parent, ".saving") as staging:
                copy = staging / "copy"
                with closing(FileHandle(self._rescued_copy)) as rescued:
                    rescued.copy_to(copy)
                give_name(copy, target)
            self._disconnect()
            self.handle.close()
            self.handle = FileHandle(target)
            self._take_path(target.resolve())
            self._is_stranded = False
            self._drop_rescued()

    def release(self) -> None:
        """The last user leaves one plain file, unless another program still has it open."""
        with _OPENING:
            self._users -= 1
            if self._users:
                return
            _OPEN.discard(self)
            with self._quiet, self._turn_if_free() as is_free, suppress(StoreError):
                if self._has_written and is_free:
                    self._leave_wal_mode()
            self._disconnect()
            self._drop_rescued()
            self.handle.close()

    def _leave_wal_mode(self) -> None:
        self._follow()
        self._log_is_folded()
        self._disconnect()
        with suppress(DBAPIError), self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout = 0")
            connection.exec_driver_sql("PRAGMA journal_mode = DELETE")

    def _follow(self) -> None:
        """SQLite names its log after the file, so it must start afresh under each new name."""
        if self.handle.is_at(self.path) and not self.is_gone:
            return
        if self._whereabouts() is None and self.is_gone:
            return
        self._wait_until_quiet()
        if self._is_connected and not self._wait_until_folded():
            self._rescue(self._copy_with_log)
            self._is_stranded = True
        self._disconnect()
        if not self.path.exists() and not self.log_bytes:
            for ending in ("-wal", "-shm"):
                with suppress(OSError):
                    self._beside(ending).unlink()
        if place := self._whereabouts():
            self._take_path(place)
            self._drop_rescued()
        elif not self.is_gone:
            self._rescue(self.handle.copy_to)

    def _whereabouts(self) -> Path | None:
        if self._is_stranded:
            return None
        if self.handle.is_at(self.path):
            return self.path
        place = self.handle.present_path()
        if place is None or is_thrown_away(place, self.path):
            return None
        return place

    @property
    def _rescued_copy(self) -> Path:
        assert self._rescued
        return Path(self._rescued.name) / "copy"

    def _copy_with_log(self, target: Path) -> None:
        with explained(self.path), self._engine.connect() as source, closing(sqlite3.connect(target)) as copy:
            driver_of(source).backup(copy)

    def _rescue(self, copy_to: Callable[[Path], None]) -> None:
        rescued = TemporaryDirectory()
        try:
            copy_to(Path(rescued.name) / "copy")
        except OSError as error:
            rescued.cleanup()
            raise refusal(sqlite3.SQLITE_IOERR, self.path) from error
        self._rescued = rescued

    def _drop_rescued(self) -> None:
        if self._rescued:
            self._rescued.cleanup()
            self._rescued = None

    def _take_path(self, path: Path) -> None:
        self.path, self._is_on_network = path, is_on_network(path)

    def _beside(self, ending: str) -> Path:
        return self.path.with_name(self.path.name + ending)

    def _wait_until_quiet(self) -> None:
        if not self._quiet.wait_for(lambda: not self._transactions, LOCK_WAIT_SECONDS):
            raise StoreError(f"{self.path.name} was moved while a job was using it. Try again in a moment.")

    @contextmanager
    def _thread_turn(self) -> Iterator[None]:
        """Left to SQLite, a verdict would sleep and retry while a job writes on."""
        # Whoever waits holds the first lock, so the last writer cannot slip in again ahead of them.
        with self._next_in_line:
            self._writing.acquire()
        try:
            yield
        finally:
            self._writing.release()

    @contextmanager
    def _turn(self, kind: Lock) -> Iterator[None]:
        with self.handle.turn(kind, LOCK_WAIT_SECONDS) as came:
            if not came:
                raise refusal(sqlite3.SQLITE_BUSY, self.path)
            yield

    def _turn_if_free(self) -> AbstractContextManager[bool]:
        return self.handle.turn(Lock.EXCLUSIVE if self.handle.can_write else Lock.SHARED, 0)

    def _guard_log(self, connection: Connection) -> None:
        if not (self.handle.guards_log or self._is_on_network or self.is_gone) and self.uses_log:
            connection.exec_driver_sql("PRAGMA schema_version").scalar()  # Any read opens the log.
            self.handle.guard_log(self._beside("-shm"))

    def _wait_until_folded(self) -> bool:
        """SQLite's own waiting would not do: it gives up at once if another program is folding the log."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while not self._log_is_folded():
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.005)
        return True

    def _log_is_folded(self) -> bool:
        if self.log_bytes and self.handle.can_write and not self.is_gone:
            with explained(self.path), self._engine.connect() as connection:
                return self._fold_log(connection)
        return True

    def _fold_log(self, connection: Connection) -> bool:
        """Its failure is no failure to save: the commit is safe in the log."""
        driver = driver_of(connection)
        driver.execute("PRAGMA busy_timeout = 0")
        try:
            is_held_up, _, _ = driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            self.is_behind = bool(is_held_up)
        except sqlite3.Error:
            self.is_behind = True
        driver.execute(f"PRAGMA busy_timeout = {round(LOCK_WAIT_SECONDS * 1000)}")
        return not self.is_behind

    def _disconnect(self) -> None:
        self.handle.release_log()
        self._engine.dispose()
        self._is_connected = self.is_behind = False

    def _connect(self) -> sqlite3.Connection:
        address = f"{sqlite_address(self.path)}?mode=rw"
        if self._rescued:
            address = f"{sqlite_address(self._rescued_copy)}?mode=ro&immutable=1"
        elif self.uses_log and not self.log_bytes and not is_writable(self.path):
            # A copy of an open project asks for a log, which SQLite could not make in a read-only folder.
            address = f"{sqlite_address(self.path)}?mode=ro&immutable=1"
        connection = sqlite3.connect(
            address, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA trusted_schema = OFF")
        self._is_connected = True
        return connection


def driver_of(connection: Connection) -> sqlite3.Connection:
    """The same transaction without SQLAlchemy, for the few statements that every verdict waits for."""
    driver: sqlite3.Connection | None = connection.connection.driver_connection
    assert driver is not None
    return driver


def sqlite_address(path: PurePath) -> str:
    """SQLite refuses a server's name where a URI has it, and takes one at the start of the path."""
    address = path.as_uri()
    return address if address.startswith("file:///") else address.replace("file://", "file:////", 1)
