"""Adds datasets in short transactions, which show all at once or not at all."""

import json
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, insert, select, update
from sqlmodel import col

from medreview.domain.decision import now
from medreview.domain.progress import Cancelled, Progress, no_progress
from medreview.domain.sample import Sample
from medreview.store.database import Database, StoreError
from medreview.store.dataset import Dataset, root_columns
from medreview.store.sample_json import images_of, sample_of
from medreview.store.sample_rows import NewSample as NewSample
from medreview.store.sample_rows import SampleRows, insert_rows
from medreview.store.tables import DatasetRow, SampleRow

_INDEXED_AT_ONCE = 10_000
_DISCARDED_AT_ONCE = 2000
_MOST_DISCARDED_ON_CANCEL = 20_000
_SCAN: Final = 3
_CONTENT: Final = 7


@dataclass(frozen=True)
class Batch:
    dataset: Dataset  # As far as it is known. That of the last batch is kept.
    samples: list[NewSample]
    embedded: dict[str, bytes]
    is_last: bool

    def image_paths(self) -> set[tuple[str | None, tuple[str, ...]]]:
        """Each scan's patient, and the paths of its images."""
        scans = {sample[_SCAN] for sample in self.samples}
        return {(patient, tuple(image.path for image in images_of(images))) for patient, _, images in scans}

    def as_they_would_open(self) -> list[Sample]:
        return [sample_of(sample[_CONTENT], sample[_SCAN][-1]) for sample in self.samples]


@dataclass
class _Staged(SampleRows):
    # One array for each batch. As Python's objects they would take five times the memory.
    uids: list[NDArray[np.bytes_]] = field(default_factory=list)
    numbers: list[NDArray[np.int64]] = field(default_factory=list)

    @property
    def added(self) -> int:
        return sum(map(len, self.numbers))


def add_datasets(database: Database, batches: Iterable[Batch], progress: Progress) -> list[int]:
    """Returns how many samples of each dataset were new."""
    _discard_unfinished(database, progress)
    staging, is_left = _Staging(database), False
    try:
        # A commit waits for the disk, so the next batch is made meanwhile. Rows are inserted here,
        # because another thread would find none of them in its processor's cache.
        with ExitStack() as transaction, ThreadPoolExecutor(1, "staging") as committer:
            committing: Future[None] | None = None
            for batch in batches:
                if committing:
                    committing.result()
                staging.add(transaction.enter_context(database.writing()), batch)
                committing = committer.submit(transaction.close)
            if committing:
                committing.result()
        return staging.finish(progress)
    except (Cancelled, KeyboardInterrupt):
        # Whoever cancels should not wait. What is left stays hidden until the next import clears it.
        is_left = staging.added > _MOST_DISCARDED_ON_CANCEL
        raise
    finally:
        if is_left:
            staging.withdraw_uids()
        else:
            _discard_unfinished(database)


class _Staging:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._datasets: list[_Staged] = []
        self._current: _Staged | None = None
        self._earlier_uids: set[str] = set()  # Of the datasets before this one. Within one, none repeats.
        self._indexed: list[NDArray[np.bytes_]] = []

    def add(self, connection: Connection, batch: Batch) -> None:
        if self._current is None:
            row = self._row(batch.dataset) | {"complete": False, "moved": {}}
            self._current = _Staged(connection.execute(insert(DatasetRow), row).lastrowid)
            for uids in self._datasets[-1].uids if self._datasets else ():
                self._earlier_uids.update(_texts(uids))
            self._datasets.append(self._current)
        staged = self._current
        new = self._new_among(connection, batch.samples)
        numbers = staged.insert(connection, new)
        staged.uids.append(np.array([each[0] for each in new], np.bytes_))
        staged.numbers.append(np.arange(numbers.start, numbers.stop))
        images = [(staged.id, name, data) for name, data in batch.embedded.items()]
        insert_rows(connection, "OR IGNORE INTO embedded (dataset_id, name, data)", images)
        if batch.is_last:
            connection.execute(update(DatasetRow).filter_by(id=staged.id), self._row(batch.dataset))
            self._current = None

    def finish(self, progress: Progress) -> list[int]:
        if self._datasets:
            self._index(progress)
        self._indexed.clear()  # An interruption from here on may come after the samples show.
        with self._database.writing() as connection:
            for staged in self._datasets:
                held = connection.scalar(select(func.count()).where(col(SampleRow.dataset_id) == staged.id))
                if held != staged.added:
                    raise StoreError("Another import into this project ran at the same time. Try again.")
                connection.execute(update(DatasetRow).filter_by(id=staged.id), {"complete": held > 0})
        return [staged.added for staged in self._datasets]

    def _index(self, progress: Progress) -> None:
        """Last and in order, so that each page of the index is written once."""
        uids = np.concatenate([some for staged in self._datasets for some in staged.uids])
        numbers = np.concatenate([some for staged in self._datasets for some in staged.numbers])
        order = uids.argsort()
        for start in range(0, len(order), _INDEXED_AT_ONCE):
            progress("Indexing", start, len(order))
            some = order[start : start + _INDEXED_AT_ONCE]
            rows = list(zip(_texts(uids[some]), numbers[some].tolist(), strict=True))
            with self._database.writing() as connection:
                insert_rows(connection, "INTO identity (uid, number)", rows)
            self._indexed.append(uids[some])

    @property
    def added(self) -> int:
        return sum(staged.added for staged in self._datasets)

    def withdraw_uids(self) -> None:
        """They cannot wait for the next import, because a uid would lead to a hidden sample."""
        statement = "DELETE FROM identity WHERE uid IN (SELECT value FROM json_each(?))"
        for uids in self._indexed:
            with self._database.writing() as connection:
                connection.exec_driver_sql(statement, (json.dumps(_texts(uids)),))

    def _row(self, dataset: Dataset) -> dict[str, Any]:
        roots = root_columns(dataset.image_root, self._database.path)
        if dataset.root_from_project is not None:
            roots["image_root_from_project"] = dataset.root_from_project
        return roots | {
            "name": dataset.name,
            "format": dataset.format,
            "origin": dataset.origin,
            "header": dataset.header,
            "imported_at": now(),
        }

    def _new_among(self, connection: Connection, samples: list[NewSample]) -> list[NewSample]:
        has_stored = connection.exec_driver_sql("SELECT 1 FROM identity LIMIT 1").first()
        if not has_stored and not self._earlier_uids:
            return samples
        query = "SELECT group_concat(uid) FROM identity WHERE uid IN (SELECT value FROM json_each(?))"
        found = connection.exec_driver_sql(query, (json.dumps([uid for uid, *_ in samples]),)).scalar()
        stored = set((found or "").split(","))
        return [each for each in samples if each[0] not in stored and each[0] not in self._earlier_uids]


def _texts(uids: NDArray[np.bytes_]) -> list[str]:
    return list(map(bytes.decode, uids.tolist()))


def _discard_unfinished(database: Database, progress: Progress = no_progress) -> None:
    with database.reading() as connection:
        unfinished = connection.scalars(select(col(DatasetRow.id)).where(~col(DatasetRow.complete))).all()
    for dataset_id in unfinished:
        while _discard_some(database, dataset_id):
            time.sleep(0.01)  # A verdict that waits for the write lock gets its turn.
            progress("Clearing an unfinished import", 0, 0)


def _discard_some(database: Database, dataset_id: int | None) -> bool:
    """Returns whether more is left."""
    some = f"WHERE dataset_id = ?1 ORDER BY number LIMIT {_DISCARDED_AT_ONCE}"
    with database.writing() as connection:

        def changed_by(statement: str) -> int:
            return connection.exec_driver_sql(statement, (dataset_id,)).rowcount

        if connection.scalar(select(col(DatasetRow.complete)).filter_by(id=dataset_id)):
            return False
        changed_by(f"DELETE FROM identity WHERE (uid, number) IN (SELECT uid, number FROM sample {some})")
        for table in ("sample", "phrase"):
            changed_by(
                f"INSERT INTO {table}_search ({table}_search, rowid, search_text) "
                f"SELECT 'delete', number, search_text FROM {table} {some}"
            )
            if changed_by(f"DELETE FROM {table} WHERE number IN (SELECT number FROM {table} {some})"):
                return True
        for table, limit in (("embedded", 50), ("scan", _DISCARDED_AT_ONCE), ("topic", _DISCARDED_AT_ONCE)):
            rows = f"SELECT rowid FROM {table} WHERE dataset_id = ?1 LIMIT {limit}"
            if changed_by(f"DELETE FROM {table} WHERE rowid IN ({rows})"):
                return True
        changed_by("DELETE FROM dataset WHERE id = ?1")
        return False
