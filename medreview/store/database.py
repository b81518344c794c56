"""Creating, recognising, upgrading and copying a project's database."""

import sqlite3
import struct
from contextlib import AbstractContextManager, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from sqlalchemy import Connection

from medreview.domain.errors import long_path_advice
from medreview.domain.progress import Progress, no_progress
from medreview.store.errors import StoreError, damaged, refusal
from medreview.store.places import give_name, is_writable
from medreview.store.project_file import ProjectFile, driver_of

__all__ = ["FORMAT_VERSION", "Database", "StoreError"]

FORMAT_VERSION = 4
APPLICATION_ID = 0x4D524556  # "MREV"

_PAGE_BYTES = 16_384  # Against 4,096, samples take a seventh less room and a third less time to store.


class Database:
    def __init__(self, path: Path) -> None:
        self._as_named, self._opened_at = path, path.resolve()
        self._file: ProjectFile | None = None
        self._upgraded_copy: TemporaryDirectory[str] | None = None

    @classmethod
    def open(cls, path: Path, leave_as_it_is: bool = False) -> "Database":
        """An older format is upgraded. If the file must stay as it is, an upgraded copy is read instead."""
        if path.is_dir():
            raise StoreError(f"{path} is a folder. A project is a file, such as study.medreview.")
        if not path.is_file():
            raise StoreError(f"There is no project at {path}.{long_path_advice(path)}")
        database = cls(path)
        try:
            # The header is read as plain bytes, because SQLite may write to a file just by opening it.
            _check_header(database.file.handle.header(), path)
            with database.reading() as connection:
                # We make no view, and one in a stranger's file could stand in for a table and never end.
                if connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE type = 'view'").first():
                    raise StoreError(f"{path.name} was altered by another program. It was left as it is.")
                version = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
                revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
            if version > FORMAT_VERSION or revision != str(version):
                raise _newer(path)
            if version < FORMAT_VERSION and (leave_as_it_is or not is_writable(path)):
                database._read_an_upgraded_copy()
            elif version < FORMAT_VERSION:
                database._migrate()
        except BaseException:
            database.close()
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
        try:
            with closing(cls(unfinished)) as database:
                with database.file.connection() as connection:
                    connection.exec_driver_sql(f"PRAGMA page_size = {_PAGE_BYTES}")
                database._migrate()
            give_name(unfinished, path)
        finally:
            unfinished.unlink(missing_ok=True)
        return cls.open(path)

    @property
    def file(self) -> ProjectFile:
        if self._file is None:
            self._file = ProjectFile.shared(self._opened_at)
        return self._file

    @property
    def path(self) -> Path:
        """As it was named, or where it has since been moved to."""
        if self._file is None or self._upgraded_copy or self._file.path == self._opened_at:
            return self._as_named
        return self._file.path

    def reading(self) -> AbstractContextManager[Connection]:
        return self.file.reading()

    def writing(self) -> AbstractContextManager[Connection]:
        """One transaction, on the disk when the block ends."""
        if self._upgraded_copy:
            raise refusal(sqlite3.SQLITE_READONLY, self.path)
        return self.file.writing()

    def copy_to(self, target: Path, progress: Progress) -> None:
        """A checked copy of one moment. Writers go on meanwhile."""
        with self.file.connection() as connection, closing(sqlite3.connect(target)) as copy:
            # Under WAL a transaction holds one moment. Otherwise it would block writers, and without it
            # SQLite starts the copy again when one writes.
            if self.file.uses_log:
                connection.exec_driver_sql("BEGIN")
                connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar()
            source = driver_of(connection)
            source.backup(
                copy, pages=2000, progress=lambda _, left, pages: progress("Copying", pages - left, pages)
            )
            source.rollback()  # Checking the copy must not keep new verdicts out of the project's own file.
            copy.execute("PRAGMA journal_mode = DELETE")
            # A file cut to nothing is a sound database too, but an empty one.
            is_ours = copy.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,)
            if not is_ours or copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise damaged(self.path)

    def close(self) -> None:
        if self._file is None:
            return
        self._file.release()
        if self._upgraded_copy:
            self._upgraded_copy.cleanup()
        elif self._file.path != self._opened_at:
            self._as_named = self._opened_at = self._file.path
        self._file = None

    def _read_an_upgraded_copy(self) -> None:
        folder = TemporaryDirectory()
        file = Path(folder.name) / self.path.name
        self.copy_to(file, no_progress)
        with closing(Database(file)) as copy:
            copy._migrate()
        self.close()
        self._upgraded_copy, self._file = folder, ProjectFile.shared(file)

    def _migrate(self) -> None:
        from alembic import command, config

        with self.writing() as connection:
            settings = config.Config(attributes={"connection": connection})
            scripts = str(Path(__file__).with_name("migrations"))
            settings.set_main_option("script_location", scripts.replace("%", "%%"))
            command.upgrade(settings, str(FORMAT_VERSION))
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")


def _check_header(header: bytes, path: Path) -> None:
    magic, version, application = struct.unpack_from(">16s44xi4xi", header)
    if magic != b"SQLite format 3\0" or application != APPLICATION_ID:
        raise StoreError(f"{path.name} is not a MedReview project, or is damaged. It was left as it is.")
    if version > FORMAT_VERSION:
        raise _newer(path)


def _newer(path: Path) -> StoreError:
    return StoreError(f"{path.name} was made by a newer MedReview. Update to open it. It was left as it is.")
