"""Runs, their replies, and what reviewers and judges say of them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, delete, insert, update

from medreview.domain.correction import Correction
from medreview.domain.decision import Reader, now
from medreview.domain.progress import Progress, no_progress
from medreview.domain.run import Grade, Reply, ReplyMark, Run, WordingGrade
from medreview.store.database import StoreError
from medreview.store.lineage import OUTDATED
from medreview.store.records import Store, add_records, read_records
from medreview.store.settings import read_packet
from medreview.store.tables import RunRow, WordingGradeRow

_AT_ONCE = 2000
_ABANDONED_AFTER = timedelta(hours=1)


class RunStore(Store):
    def all(self) -> list[Run]:
        return self._read("run", Run, complete=True)

    def add(
        self, run: Run, replies: Sequence[Reply], progress: Progress = no_progress, replacing: bool = False
    ) -> Run:
        """In short transactions. It shows, and any run that it replaces goes, once all replies are stored."""
        if read_packet(self._database):
            raise StoreError(
                f"{self._database.path.name} is a reader's packet, which holds no model's reply."
            )
        self.check_name(run.name, run.dataset_id, replacing)
        self._clear_abandoned()
        with self._database.writing() as connection:
            row = asdict(run) | {"id": None, "complete": False, "made_at": now()}
            run = replace(run, id=connection.execute(insert(RunRow), row).lastrowid)
        try:
            for start in range(0, len(replies), _AT_ONCE):
                progress("Storing replies", start, len(replies))
                rows = [vars(reply) | {"run_id": run.id} for reply in replies[start : start + _AT_ONCE]]
                with self._database.writing() as connection:
                    add_records(connection, "reply", rows)
            with self._database.writing() as connection:
                old = _run_to_replace(connection, run.name, run.dataset_id, replacing)
                connection.execute(update(RunRow).filter_by(id=old), {"complete": False})
                connection.execute(
                    update(RunRow).filter_by(id=run.id), {"complete": True, "made_at": run.made_at}
                )
        except BaseException:
            with suppress(StoreError):  # A later run clears it away.
                self._erase(run.id)
            raise
        if old is not None:
            self._erase(old)
        return run

    def check_name(self, name: str, dataset_id: int, replacing: bool = False) -> None:
        with self._database.reading() as connection:
            _run_to_replace(connection, name, dataset_id, replacing)

    def remove(self, run: Run, discard_marks: bool = False) -> None:
        with self._database.writing() as connection:
            if not discard_marks and (marks := _mark_count(connection, run.id)):
                raise StoreError(f"Reviewers marked {marks} of the replies of {run.name!r}, so it was kept.")
            connection.execute(update(RunRow).filter_by(id=run.id), {"complete": False})
        self._erase(run.id)

    def rename(self, runs: Sequence[Run], name: str) -> None:
        """All of them, or none."""
        with self._database.writing() as connection:
            for run in runs:
                if read_records(connection, "run", Run, name=name, dataset_id=run.dataset_id, complete=True):
                    raise StoreError(f"There is a run named {name!r} already. Choose another name.")
                connection.execute(update(RunRow).filter_by(id=run.id), {"name": name})

    def save_settings(self, run: Run) -> None:
        self._write(update(RunRow).filter_by(id=run.id), {"settings": run.settings})

    def counts(self, run_id: int) -> tuple[int, int]:
        """Of its replies, and of those that reviewers marked."""
        with self._database.reading() as connection:
            outdated = f"SELECT uid FROM sample WHERE number IN {OUTDATED}"
            query = f"SELECT count(*) FROM reply WHERE run_id = ? AND sample_uid NOT IN ({outdated})"
            return connection.exec_driver_sql(query, (run_id,)).scalar_one(), _mark_count(connection, run_id)

    def replies(self, run_id: int) -> list[Reply]:
        return self._read("reply", Reply, run_id=run_id)

    def asked_of(self, uids: Sequence[str]) -> list[tuple[int, str, Correction]]:
        """For each reply to those samples: its run's id, the uid, and how the question sent was corrected."""
        query = """SELECT run_id, sample_uid, json_extract(details, '$.asked') FROM reply
            WHERE run_id IN (SELECT id FROM run) AND sample_uid IN (SELECT value FROM json_each(?))"""
        with self._database.reading() as connection:
            rows = connection.exec_driver_sql(query, (json.dumps(uids),))
            return [(run_id, uid, json.loads(asked or "{}")) for run_id, uid, asked in rows]

    def marks(self, run_id: int) -> list[ReplyMark]:
        """The newest last."""
        return self._read("reply_mark", ReplyMark, run_id=run_id)

    def save_mark(self, mark: ReplyMark) -> None:
        self._put("reply_mark", asdict(mark))

    def grades(self, run_id: int) -> list[Grade]:
        return self._read("grade", Grade, run_id=run_id)

    def save_grade(self, grade: Grade) -> None:
        self._put("grade", asdict(grade))

    def wording_grades(self) -> list[WordingGrade]:
        """The newest last."""
        return self._read("wording_grade", WordingGrade)

    def add_wording_grades(self, grades: Sequence[WordingGrade], readers: Sequence[Reader] = ()) -> None:
        """All or none. Earlier grades of those wordings are kept. `readers` are added if they are new."""
        with self._database.writing() as connection:
            add_records(connection, "reader", readers)
            add_records(connection, "wording_grade", grades)

    def remove_wording_grade(self, grade: WordingGrade) -> None:
        self._write(delete(WordingGradeRow).filter_by(id=grade.id))

    def _clear_abandoned(self) -> None:
        """Left by a process that was killed. A younger one may be another process's, still being stored."""
        long_ago = (datetime.now(UTC) - _ABANDONED_AFTER).isoformat(timespec="seconds")
        for run in self._read("run", Run, complete=False):
            if run.made_at < long_ago:
                self._erase(run.id)

    def _erase(self, run_id: int) -> None:
        for table in ("reply_mark", "grade", "reply"):
            some = f"SELECT rowid FROM {table} WHERE run_id = ? LIMIT {_AT_ONCE}"
            erased = _AT_ONCE
            while erased == _AT_ONCE:
                with self._database.writing() as connection:
                    statement = f"DELETE FROM {table} WHERE rowid IN ({some})"
                    erased = connection.exec_driver_sql(statement, (run_id,)).rowcount
        self._write(delete(RunRow).filter_by(id=run_id))


def _run_to_replace(connection: Connection, name: str, dataset_id: int, replacing: bool) -> int | None:
    """The run that a new one of this name would replace, if it may."""
    runs = read_records(connection, "run", Run, name=name, dataset_id=dataset_id, complete=True)
    if runs and (marks := _mark_count(connection, runs[0].id)):
        raise StoreError(
            f"There is a run named {name!r}, and reviewers marked {marks} of its replies. "
            "Choose another name, or remove that run first."
        )
    if runs and not replacing:
        raise StoreError(f"There is a run named {name!r} already. Choose another name, or replace it.")
    return runs[0].id if runs else None


def _mark_count(connection: Connection, run_id: int) -> int:
    query = "SELECT count(DISTINCT sample_uid) FROM reply_mark WHERE run_id = ?"
    return int(connection.exec_driver_sql(query, (run_id,)).scalar_one())
