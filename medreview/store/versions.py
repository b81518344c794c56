"""The log of datasets' versions, and the writing of one.

A version keeps its dataset's row, so runs, flags and evidence stay with it. An unchanged sample keeps its
number and uid. If the file gives it another id, label or path, it takes those, and its earlier form is kept.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from pydantic_core import to_json
from sqlalchemy import Connection, insert, select, update
from sqlmodel import col

from medreview.domain.flag import AUDIT, Finding
from medreview.domain.sample import sample_uid
from medreview.domain.version import Version
from medreview.store.database import StoreError
from medreview.store.dataset import Dataset, root_columns
from medreview.store.lineage import ORDER_TYPE, OUTDATED, Lineage, last_changes
from medreview.store.records import Store
from medreview.store.sample_rows import NewSample, SampleRows, insert_rows, insert_values
from medreview.store.tables import DatasetRow, ReleaseRow, VersionRow

_READ_AT_ONCE = 5000
_CHOSEN = "IN (SELECT value FROM json_each(?))"
_RESTATED = "scan, topic, phrase, id, search_text, content, source"
_AS_ASKED = "json_remove(details, '$.asked')"  # The new sample is the question that was asked.
# A grade says nothing about another answer than the one that it was given against.
_GRADE_IF_SAME_ANSWER = """CASE WHEN 1 = (
    SELECT count(DISTINCT json_array(json_extract(content, '$.answer'), json_extract(content, '$.regions')))
    FROM sample WHERE number = ?3 OR number = (SELECT number FROM identity WHERE uid = ?2)
) THEN correct END"""
_OF_THE_FILE = ("format", "origin", "header", "image_root", "image_root_from_project", "moved")

# By dataset id, for each path that no longer means the same file: the file's path now, or "" if it has none.
Paths = Mapping[int, Mapping[str, str]]


class Change(NamedTuple):
    """Samples go by their number. With one of the two, the sample was removed or is new."""

    old: int | None
    new: int | None
    same_images: bool = False


class VersionStore(Store):
    def log(self, dataset: str | None = None) -> list[Version]:
        columns = ", ".join(Version.__dataclass_fields__)
        query = f"SELECT {columns} FROM version WHERE dataset = coalesce(?, dataset) ORDER BY number"
        with self._database.reading() as connection:
            return [Version(*row) for row in connection.exec_driver_sql(query, (dataset,))]

    def since_audit(self, dataset_id: int) -> set[int]:
        """The samples that versions brought in since that dataset's last audit, to the second."""
        query = """SELECT version_change.new FROM version_change
            JOIN version ON version.number = version_change.version
            WHERE version_change.new NOT NULL AND version.made_at >=
            (SELECT made_at FROM flag_set WHERE complete AND source = ? AND dataset_id = ?)"""
        with self._database.reading() as connection:
            return set(connection.exec_driver_sql(query, (AUDIT, dataset_id)).scalars())

    def at_freezing(self, release: str) -> int | None:
        """The last version before that release, or 0. None if none has come since."""
        query = "SELECT min(number) - 1 FROM version, json_each(releases) WHERE value = ?"
        with self._database.reading() as connection:
            number: int | None = connection.exec_driver_sql(query, (release,)).scalar()
        return number

    def first_paths(self, dataset_id: int) -> dict[str, str]:
        """For each file that versions have given another path, the name by which it was first known."""
        first: dict[str, str] = {}
        with self._database.reading() as connection:
            rows = connection.execute(select(col(VersionRow.number), col(VersionRow.paths))).all()
        for number, paths in rows:
            moves = {old: new for old, new in paths.get(str(dataset_id), {}).items() if new}
            freed = {old: f"{old} since version {number}" for old in moves}  # It may now mean another file.
            first |= freed | {new: first.get(old, old) for old, new in moves.items()}
        return first

    def rows(self, dataset_id: int) -> Iterator[tuple[int, int, str, bytes, bytes]]:
        """The number, scan, id, content and source of every sample that the dataset ever had."""
        query = f"""SELECT number, scan, id, CAST(content AS BLOB), CAST(source AS BLOB) FROM sample
            WHERE dataset_id = ? AND number > ? ORDER BY number LIMIT {_READ_AT_ONCE}"""
        last = 0
        while True:
            with self._database.reading() as connection:
                rows = connection.exec_driver_sql(query, (dataset_id, last)).cursor.fetchall()
            if not rows:
                return
            yield from rows
            last = rows[-1][0]

    @contextmanager
    def writing(self, version: Version, after: Lineage, ids: Sequence[int]) -> Iterator["VersionWriter"]:
        """One transaction, on the datasets with those ids. It is refused unless `after` still holds."""
        with self._database.writing() as connection:
            named = select(col(DatasetRow.id)).filter_by(name=version.dataset, complete=True)
            is_as_compared = set(connection.scalars(named)) == set(ids)
            if last_changes(connection) != (after.last_fix, after.last_version) or not is_as_compared:
                raise StoreError("The project changed while the file was compared with it. Try again.")
            rows = connection.execute(select(DatasetRow).where(col(DatasetRow.id).in_(ids))).mappings()
            row = asdict(version) | {
                "releases": connection.scalars(select(col(ReleaseRow.name))).all(),
                "earlier": {each["id"]: {name: each[name] for name in _OF_THE_FILE} for each in rows},
                "paths": {},
                "file_order": b"",
            }
            connection.execute(insert(VersionRow), row)
            yield VersionWriter(connection, version.number, ids)

    def columns_of(self, dataset: Dataset) -> dict[str, object]:
        """What a dataset's row says of its file."""
        described = {"format": dataset.format, "origin": dataset.origin, "header": dataset.header}
        return {**described, "moved": dataset.moved, **root_columns(dataset.image_root, self._database.path)}


class VersionWriter:
    def __init__(self, connection: Connection, version: int, dataset_ids: Sequence[int]) -> None:
        self._connection, self._version = connection, version
        self._rows = {each: SampleRows.of_stored(connection, each) for each in dataset_ids}
        self._uids: list[tuple[str, int]] = []

    def add(self, dataset_id: int, samples: Sequence[NewSample]) -> range:
        """Returns their numbers. The same text on another picture is another sample, with another uid."""
        query = f"SELECT uid FROM identity WHERE uid {_CHOSEN}"
        uids = json.dumps([each[0] for each in samples])
        taken = set(self._connection.exec_driver_sql(query, (uids,)).scalars())
        own = [
            (sample_uid(each[0], f"version {self._version}", b""), *each[1:]) if each[0] in taken else each
            for each in samples
        ]
        numbers = self._rows[dataset_id].insert(self._connection, own)
        self._uids += zip((each[0] for each in own), numbers, strict=True)
        return numbers

    def restate(self, dataset_id: int, samples: Mapping[int, NewSample]) -> None:
        """By number. Each keeps its uid, and takes all else."""
        run, chosen = self._connection.exec_driver_sql, (json.dumps(sorted(samples)),)
        these = f"FROM sample WHERE number {_CHOSEN}"
        run(
            "INSERT INTO earlier_form (number, version, scan, id, content, source) "
            f"SELECT number, ?, scan, id, content, source {these}",
            (self._version, *chosen),
        )
        run(
            "INSERT INTO sample_search (sample_search, rowid, search_text) "
            f"SELECT 'delete', number, search_text {these}",
            chosen,
        )
        places = self._rows[dataset_id].places(self._connection, list(samples.values()))
        values: list[object] = []
        for (number, (_, name, _, _, _, _, words, content, source)), place in zip(
            samples.items(), places, strict=True
        ):
            values += (number, *place, name, words, content, source)
        columns = ", ".join(f"new.column{n}" for n in range(2, 9))
        statement = (
            f"UPDATE sample SET ({_RESTATED}) = ({columns}) "
            "FROM (VALUES {}) AS new WHERE number = new.column1"
        )
        insert_values(self._connection, statement, "?, " * 6 + "CAST(? AS TEXT), CAST(? AS TEXT)", values)
        run(f"INSERT INTO sample_search (rowid, search_text) SELECT number, search_text {these}", chosen)

    def know_as(self, uids: Iterable[tuple[str, int]]) -> None:
        """Other uids for those numbers, so that importing this file again adds nothing."""
        self._uids += uids

    def keep_embedded(self, images: Mapping[str, bytes]) -> None:
        rows = [(each, name, data) for each in self._rows for name, data in images.items()]
        insert_rows(self._connection, "OR IGNORE INTO embedded (dataset_id, name, data)", rows)

    def copy_replies(self, replies: Sequence[tuple[int, str, int]]) -> None:
        """Each is a run's id, the uid that it replied to, and the number of a sample that asks the same."""
        if not replies:
            return
        start, source = (
            "run_id, (SELECT uid FROM sample WHERE number = ?3)",
            "run_id = ?1 AND sample_uid = ?2",
        )
        mark = "reader_id, reading, correct, graded_against, tags, steps, stages, note, made_at"
        for table, columns, values in (
            ("reply", "text, failure, trajectory, details", f"text, failure, trajectory, {_AS_ASKED}"),
            ("reply_mark", mark, mark.replace("correct", _GRADE_IF_SAME_ANSWER)),
        ):
            self._connection.exec_driver_sql(
                f"INSERT OR IGNORE INTO {table} (run_id, sample_uid, {columns}) "
                f"SELECT {start}, {values} FROM {table} WHERE {source}",
                list(replies),
            )
        # Each names the question and answer that it holds for.
        same = "question, reference, reply, reader_id, correct, is_alternative, made_at"
        self._connection.exec_driver_sql(
            f"INSERT OR IGNORE INTO wording_grade (id, sample_uid, {same}) "
            f"SELECT old.id || ' for ' || sample.uid, sample.uid, {same} FROM json_each(?) AS pair "
            "JOIN wording_grade AS old ON old.sample_uid = json_extract(pair.value, '$[0]') "
            "JOIN sample ON sample.number = json_extract(pair.value, '$[1]') ORDER BY old.rowid",
            (json.dumps(sorted({(uid, number) for _, uid, number in replies})),),
        )

    def copy_measurements(self, paths: Paths) -> None:
        """To their images' new paths. Each names its pixels, so it shows on no other image."""
        moves = {old: new for each in paths.values() for old, new in each.items() if new}
        same = "reader_id, only_on, series, fingerprint, shape, axis, frame, points, saw_answer"
        self._connection.exec_driver_sql(
            f"INSERT INTO measurement (id, path, {same}) SELECT measurement.id || ?1, value, {same} "
            "FROM json_each(?2) JOIN measurement ON measurement.path = key "
            f"WHERE (value, {same}) NOT IN (SELECT path, {same} FROM measurement)",
            (f" in version {self._version}", json.dumps(moves)),
        )

    def add_to_audit(self, finding: Finding) -> None:
        """It stands until the next audit."""
        self._connection.exec_driver_sql(
            "UPDATE flag_set SET findings = json_insert(findings, '$[#]', json(?)) "
            f"WHERE complete AND source = ? AND dataset_id {_CHOSEN}",
            (to_json(finding).decode(), AUDIT, json.dumps(list(self._rows))),
        )

    def finish(
        self,
        columns: Mapping[str, object],
        changes: Sequence[Change],
        paths: Paths,
        order: Sequence[tuple[int, int]],
    ) -> None:
        """`order` has each sample's number and its record's position, as the file has them."""
        connection = self._connection
        insert_rows(connection, "OR IGNORE INTO identity (uid, number)", sorted(self._uids))
        rows = [(self._version, *each) for each in changes]
        insert_rows(connection, "INTO version_change (version, old, new, same_images)", rows)
        found = {"paths": paths, "file_order": np.array(order, ORDER_TYPE).tobytes()}
        connection.execute(update(VersionRow).filter_by(number=self._version), found)
        used = f"SELECT scan FROM sample WHERE dataset_id = ?1 AND number NOT IN {OUTDATED}"
        for each in self._rows:
            connection.execute(update(DatasetRow).filter_by(id=each), columns)
            statement = f"UPDATE scan SET outdated = scan NOT IN ({used}) WHERE dataset_id = ?1"
            connection.exec_driver_sql(statement, (each,))
