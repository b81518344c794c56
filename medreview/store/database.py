"""Creating, recognising, upgrading and closing the SQLite file."""

import os
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import psutil
from sqlalchemy import Connection, Engine, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.store.open_projects import OPEN, is_open_here
from medreview.store.write_turns import turns_for

FORMAT_VERSION = 3
APPLICATION_ID = 0x4D524556  # "MREV"
LOCK_WAIT_SECONDS = 3.0

_PAGE_BYTES = 16_384  # Against 4,096, samples take a seventh less room and a third less time to store.
_NETWORK_FILE_SYSTEMS = (
    "nfs",
    "cifs",
    "smb",
    "afp",
    "afs",
    "9p",
    "webdav",
    "davfs",
    "ceph",
    "lustre",
    "gpfs",
)
_DAMAGED = "{name} is damaged. File > Restore a backup brings back an earlier state of it."
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another program is writing to {name}.",
    sqlite3.SQLITE_FULL: "The disk that holds {name} is full. Free some space.",
    sqlite3.SQLITE_READONLY: "{name} is read-only. Copy it to a folder that you can write to.",
    sqlite3.SQLITE_CANTOPEN: "{name} cannot be opened. Check its folder and your permissions.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_IOERR: "The drive that holds {name} failed. Check that it is connected and has space.",
}


class StoreError(MedReviewError):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = _engine_for(path)
        self._journal_chosen = False
        self._turns = turns_for(path)
        self._stand_in: TemporaryDirectory[str] | None = None

    @classmethod
    def open(cls, path: Path, leave_as_it_is: bool = False) -> "Database":
        """An older format is upgraded. If the file must stay as it is, an upgraded copy is read instead."""
        # The header is read as plain bytes, because SQLite may write to a file just by opening it.
        if not is_open_here(path):
            _check_version(path, _version_in_header(path))
        database = cls(path)
        OPEN[database] = path.stat()
        try:
            with database.reading() as connection:
                # We make no view, and one in a stranger's file could stand in for a table and never end.
                if connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE type = 'view'").first():
                    raise StoreError(f"{path.name} was altered by another program. It was left as it is.")
                version = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
                revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
            _check_version(path, version)
            if revision != str(version):
                raise _newer(path)
            if version < FORMAT_VERSION and (leave_as_it_is or not _is_writable(path)):
                database._read_an_upgraded_copy()
            elif version < FORMAT_VERSION:
                database._migrate()
        except BaseException:
            database._engine.dispose()
            del OPEN[database]
            raise
        return database

    @classmethod
    def create(cls, path: Path) -> "Database":
        """Builds the file under another name, so that a crash leaves no half-made project."""
        if path.exists():
            raise StoreError(f"{path} is already there. Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f".{uuid4().hex}.medreview")
        unfinished.touch()
        database = cls(unfinished)
        try:
            with database._explained(), database._engine.connect() as connection:
                connection.exec_driver_sql(f"PRAGMA page_size = {_PAGE_BYTES}")
            database._migrate()
            database.close()
            give_name(unfinished, path)
        finally:
            unfinished.unlink(missing_ok=True)
        return cls.open(path)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, on the disk when the block ends."""
        with self._turns.turn(), self._explained(), self._engine.connect() as connection:
            if not self._journal_chosen:
                # WAL needs shared memory, which a network share cannot give.
                mode = "DELETE" if is_on_network(self.path) else "WAL"
                connection.exec_driver_sql(f"PRAGMA journal_mode = {mode}")
                self._journal_chosen = True
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @property
    def changed_at(self) -> float:
        files = (self.path, self.path.with_name(f"{self.path.name}-wal"))
        return max((file.stat().st_mtime for file in files if file.exists()), default=0)

    def copy_to(self, target: Path, progress: Progress) -> None:
        """A checked copy of one moment. Writers go on meanwhile."""
        with (
            self._explained(),
            self._engine.connect() as connection,
            closing(sqlite3.connect(target)) as copy,
        ):
            # Under WAL a transaction holds one moment. Otherwise it would block writers, and without it
            # SQLite starts the copy again when one writes.
            if connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal":
                connection.exec_driver_sql("BEGIN")
                connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar()
            source = connection.connection.driver_connection
            assert source is not None
            source.backup(
                copy, pages=2000, progress=lambda _, left, pages: progress("Copying", pages - left, pages)
            )
            copy.execute("PRAGMA journal_mode = DELETE")
            # A file cut to nothing is a sound database too, but an empty one.
            is_ours = copy.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,)
            if not is_ours or copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise StoreError(_DAMAGED.format(name=self.path.name))

    def close(self) -> None:
        """Folds the log into the one file, unless another window still has it open."""
        self._engine.dispose()
        if self._stand_in:
            self._stand_in.cleanup()
        if self._journal_chosen:
            with suppress(DBAPIError), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout = 0")
                connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
            self._engine.dispose()
        OPEN.pop(self, None)

    def _read_an_upgraded_copy(self) -> None:
        self._stand_in = TemporaryDirectory()
        file = Path(self._stand_in.name) / self.path.name
        self.copy_to(file, no_progress)
        with closing(Database(file)) as copy:
            copy._migrate()
        self._engine.dispose()
        self._engine = _engine_for(file, "ro")

    def _migrate(self) -> None:
        from alembic import command, config

        with self.writing() as connection:
            settings = config.Config(attributes={"connection": connection})
            scripts = str(Path(__file__).with_name("migrations"))
            settings.set_main_option("script_location", scripts.replace("%", "%%"))
            command.upgrade(settings, str(FORMAT_VERSION))
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            advice = _ADVICE.get(code, "{name} could not be used: {cause}.")
            raise StoreError(advice.format(name=self.path.name, cause=cause)) from error


def give_name(file: Path, path: Path) -> None:
    """SQLite would play into it the log that a crash left of an earlier project of that name."""
    for log in (Path(f"{path}-wal"), Path(f"{path}-journal")):
        with suppress(FileNotFoundError):
            log.replace(f"{log}.old")
    file.rename(path)


def is_on_network(path: Path) -> bool:
    path = path.resolve()
    if path.drive.startswith("\\\\"):
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    if not mounts:
        return False
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    return "remote" in mount.opts.split(",") or mount.fstype.startswith((*_NETWORK_FILE_SYSTEMS, "fuse."))


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)


def _engine_for(path: Path, mode: str = "rw") -> Engine:
    address = f"{path.resolve().as_uri()}?mode={mode}"

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            address, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA trusted_schema = OFF")
        return connection

    return create_engine("sqlite://", creator=connect, poolclass=QueuePool)


def _version_in_header(path: Path) -> int:
    if not path.is_file():
        raise StoreError(f"There is no project at {path}.")
    with path.open("rb") as file:
        header = file.read(72).ljust(72, b"\0")
    magic, version, application = struct.unpack(">16s44xi4xi", header)
    if magic != b"SQLite format 3\0" or application != APPLICATION_ID:
        raise StoreError(f"{path.name} is not a MedReview project, or is damaged. It was left as it is.")
    return version


def _check_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise _newer(path)


def _newer(path: Path) -> StoreError:
    return StoreError(f"{path.name} was made by a newer MedReview. Update to open it. It was left as it is.")
