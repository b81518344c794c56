"""Runs, their replies, and what reviewers and judges say of them."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from sqlalchemy import insert, update

from medreview.domain.run import Grade, Reply, ReplyMark, Run
from medreview.store.database import Database, StoreError
from medreview.store.records import add_records, read_records
from medreview.store.settings import read_packet
from medreview.store.tables import GradeRow, ReplyMarkRow, RunRow

_AT_ONCE = 2000


class RunStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Run]:
        with self._database.reading() as connection:
            return read_records(connection, "run", Run, complete=True)

    def add(self, run: Run, replies: Sequence[Reply]) -> Run:
        """In short transactions. The run shows once all its replies are stored."""
        if read_packet(self._database):
            raise StoreError(
                f"{self._database.path.name} is a reader's packet, which holds no model's reply."
            )
        with self._database.writing() as connection:
            row = asdict(run) | {"id": None, "complete": False}
            run = replace(run, id=connection.execute(insert(RunRow), row).lastrowid)
        for start in range(0, len(replies), _AT_ONCE):
            rows = [vars(reply) | {"run_id": run.id} for reply in replies[start : start + _AT_ONCE]]
            with self._database.writing() as connection:
                add_records(connection, "reply", rows)
        with self._database.writing() as connection:
            connection.execute(update(RunRow).filter_by(id=run.id), {"complete": True})
        return run

    def replies(self, run_id: int) -> list[Reply]:
        with self._database.reading() as connection:
            return read_records(connection, "reply", Reply, run_id=run_id)

    def reply(self, run_id: int, sample_uid: str) -> Reply | None:
        with self._database.reading() as connection:
            found = read_records(connection, "reply", Reply, run_id=run_id, sample_uid=sample_uid)
        return found[0] if found else None

    def marks(self, run_id: int) -> list[ReplyMark]:
        """The newest last."""
        with self._database.reading() as connection:
            return read_records(connection, "reply_mark", ReplyMark, run_id=run_id)

    def save_mark(self, mark: ReplyMark) -> None:
        with self._database.writing() as connection:
            connection.execute(insert(ReplyMarkRow).prefix_with("OR REPLACE"), asdict(mark))

    def grades(self, run_id: int) -> list[Grade]:
        with self._database.reading() as connection:
            return read_records(connection, "grade", Grade, run_id=run_id)

    def save_grade(self, grade: Grade) -> None:
        with self._database.writing() as connection:
            connection.execute(insert(GradeRow).prefix_with("OR REPLACE"), asdict(grade))
