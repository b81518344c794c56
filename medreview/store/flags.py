"""Flags and findings, by the checker that made them."""

from collections.abc import Iterable, Sequence
from itertools import islice

from pydantic_core import to_json, to_jsonable_python
from sqlalchemy import insert, update

from medreview.domain.decision import now
from medreview.domain.flag import Finding, Flag
from medreview.store.database import Database
from medreview.store.records import parse_records
from medreview.store.tables import FlagSetRow

_AT_ONCE = 1000
_SHOWN = "flag JOIN flag_set ON flag_set.id = set_id AND complete"
_AS_JSON = """json_object('sample_uid', sample_uid, 'check', "check", 'severity', severity,
    'message', message, 'evidence', json(evidence))"""
_INSERT = """INSERT INTO flag (set_id, sample_uid, "check", severity, message, evidence)
    VALUES (?, ?, ?, ?, ?, ?)"""


class FlagStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def replace(
        self, source: str, dataset_id: int, flags: Iterable[Flag], findings: Sequence[Finding] = ()
    ) -> None:
        """The source's earlier flags on the dataset stand until all the new ones are stored."""
        whose = {"source": source, "dataset_id": dataset_id}
        with self._database.writing() as connection:
            row = whose | {"findings": to_jsonable_python(findings), "made_at": now(), "complete": False}
            set_id = connection.execute(insert(FlagSetRow), row).lastrowid
        remaining = iter(flags)
        while batch := list(islice(remaining, _AT_ONCE)):
            rows = [
                (
                    set_id,
                    each.sample_uid,
                    each.check,
                    each.severity,
                    each.message,
                    to_json(each.evidence).decode(),
                )
                for each in batch
            ]
            with self._database.writing() as connection:
                connection.exec_driver_sql(_INSERT, rows)
        with self._database.writing() as connection:
            connection.execute(update(FlagSetRow).filter_by(**whose), {"complete": False})
            connection.execute(update(FlagSetRow).filter_by(id=set_id), {"complete": True})
        self._discard_before(set_id, source, dataset_id)

    def about(self, sample_uid: str) -> list[Flag]:
        return self._flags("sample_uid = ?", (sample_uid,))

    def of(self, dataset_id: int, source: str | None = None) -> list[Flag]:
        return self._flags("dataset_id = ? AND source = coalesce(?, source)", (dataset_id, source))

    def findings(self, dataset_id: int) -> list[Finding]:
        query = "SELECT value FROM flag_set, json_each(findings) WHERE complete AND dataset_id = ?"
        with self._database.reading() as connection:
            return parse_records(connection, "finding", Finding, query, (dataset_id,))

    def _flags(self, condition: str, values: tuple[object, ...]) -> list[Flag]:
        query = f"SELECT {_AS_JSON} FROM {_SHOWN} WHERE {condition} ORDER BY flag.id"
        with self._database.reading() as connection:
            return parse_records(connection, "flag", Flag, query, values)

    def _discard_before(self, set_id: int, source: str, dataset_id: int) -> None:
        earlier = "FROM flag_set WHERE id < ? AND source = ? AND dataset_id = ? AND NOT complete"
        some = f"SELECT id FROM flag WHERE set_id IN (SELECT id {earlier}) LIMIT {_AT_ONCE}"
        values = (set_id, source, dataset_id)
        while True:
            with self._database.writing() as connection:
                if not connection.exec_driver_sql(f"DELETE FROM flag WHERE id IN ({some})", values).rowcount:
                    connection.exec_driver_sql(f"DELETE {earlier}", values)
                    return
