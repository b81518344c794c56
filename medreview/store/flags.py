"""Flags and findings, by the checker that made them."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from pydantic_core import to_json, to_jsonable_python
from sqlalchemy import Connection, insert, update

from medreview.domain.decision import now
from medreview.domain.flag import AUDIT, CORRECTIONS, Finding, Flag, Severity
from medreview.store.database import Database
from medreview.store.lineage import RETIRED, RETIRED_UIDS
from medreview.store.records import parse_records

_AT_ONCE = 1000
_SHOWN = "flag JOIN flag_set ON flag_set.id = set_id AND complete"
_AS_JSON = """json_object('sample_uid', sample_uid, 'check', "check", 'severity', severity,
    'message', message, 'evidence', json(evidence))"""
_INSERT = """INSERT INTO flag (set_id, sample_uid, "check", severity, message, evidence)
    VALUES (?, ?, ?, ?, ?, ?)"""
_DOUBTS = "severity != 'note'"
# Leaves out a flag of the audit where its check has had more to say of the sample as corrected.
_AS_CORRECTED = f"""NOT (source = '{AUDIT}' AND (sample_uid, "check") IN
    (SELECT sample_uid, "check" FROM {_SHOWN} WHERE source = '{CORRECTIONS}'))"""
_INSERT_BY_UID = f"""INSERT INTO flag (set_id, sample_uid, "check", severity, message, evidence)
    SELECT flag_set.id, ?1, ?2, ?3, ?4, ?5 FROM identity JOIN sample USING (number)
    JOIN flag_set USING (dataset_id) WHERE identity.uid = ?1 AND complete AND flag_set.source = '{AUDIT}'"""
# No audit sees a sample that a fix retired, and undoing that fix must bring its flags back.
_KEEP_RETIRED = f"""UPDATE flag SET set_id = ? WHERE sample_uid IN {RETIRED_UIDS}
    AND set_id IN (SELECT id FROM flag_set WHERE complete AND source = '{AUDIT}' AND dataset_id = ?)"""
_HAS_REMEDY = """coalesce(json_extract(evidence, '$.mend'), json_extract(evidence, '$.surplus_option'),
    json_extract(evidence, '$.new_question')) NOT NULL"""
_CHOSEN = "IN (SELECT value FROM json_each(?))"
_NUMBERED = f"{_SHOWN} JOIN identity ON uid = sample_uid"


class FlagCount(NamedTuple):
    """The samples that one check doubts."""

    source: str
    check: str
    severity: Severity
    example: str
    model_labelled: bool
    numbers: list[int]
    mendable: int  # How many of them have a flag that knows its remedy.


def add_to_audit(connection: Connection, flags: Iterable[Flag]) -> None:
    """Each joins the last audit of its sample's dataset."""
    if rows := list(map(_columns, flags)):
        connection.exec_driver_sql(_INSERT_BY_UID, rows)


def _columns(flag: Flag) -> tuple[str, ...]:
    return flag.sample_uid, flag.check, flag.severity, flag.message, to_json(flag.evidence).decode()


class FlagStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.version = 0  # It rises with each change, so that a copy in memory knows when it is stale.

    def replace(
        self, source: str, dataset_id: int, flags: Iterable[Flag], findings: Sequence[Finding] = ()
    ) -> None:
        """The source's earlier flags on the dataset stand until all the new ones are stored."""
        from medreview.store.tables import FlagSetRow

        whose = {"source": source, "dataset_id": dataset_id}
        with self._database.writing() as connection:
            row = whose | {"findings": to_jsonable_python(findings), "made_at": now(), "complete": False}
            set_id = connection.execute(insert(FlagSetRow), row).lastrowid
        remaining = iter(flags)
        while batch := list(islice(remaining, _AT_ONCE)):
            rows = [(set_id, *_columns(flag)) for flag in batch]
            with self._database.writing() as connection:
                connection.exec_driver_sql(_INSERT, rows)
        with self._database.writing() as connection:
            if source == AUDIT:
                connection.exec_driver_sql(_KEEP_RETIRED, (set_id, dataset_id))
            connection.execute(update(FlagSetRow).filter_by(**whose), {"complete": False})
            connection.execute(update(FlagSetRow).filter_by(id=set_id), {"complete": True})
        self.version += 1
        self._discard_before(set_id, source, dataset_id)

    def replace_checks(self, checks: Sequence[str], flags: Iterable[Flag]) -> None:
        """In the last audit of every dataset. The other checks' flags stand."""
        audits = f"SELECT id FROM flag_set WHERE complete AND source = '{AUDIT}'"
        old = f'set_id IN ({audits}) AND "check" {_CHOSEN} AND sample_uid NOT IN {RETIRED_UIDS}'
        with self._database.writing() as connection:
            connection.exec_driver_sql(f"DELETE FROM flag WHERE {old}", (json.dumps(checks),))
            add_to_audit(connection, flags)
        self.version += 1

    def about(self, sample_uid: str, without: Sequence[str] = ()) -> list[Flag]:
        """`without` names the sources to leave out."""
        return self._flags(f"sample_uid = ? AND source NOT {_CHOSEN}", (sample_uid, json.dumps(without)))

    def doubts(self, dataset_id: int) -> list[Flag]:
        """About the samples as corrected."""
        standing = f"sample_uid NOT IN {RETIRED_UIDS}"
        return self._flags(f"dataset_id = ? AND {_DOUBTS} AND {_AS_CORRECTED} AND {standing}", (dataset_id,))

    def doubted(self, without: Sequence[str] = ()) -> dict[str, dict[int, Severity]]:
        """By check, then by sample number."""
        found: dict[str, dict[int, Severity]] = {}
        for tally in reversed(self._tallies(f"source NOT {_CHOSEN}", json.dumps(without))):
            found.setdefault(tally.check, {}).update(dict.fromkeys(tally.numbers, tally.severity))
        return found

    def tallies(self, dataset_id: int, as_corrected: bool = False) -> list[FlagCount]:
        """Errors first. With `as_corrected`, the faults that readers have mended are left out."""
        if as_corrected:
            return self._tallies(f"dataset_id = ? AND {_AS_CORRECTED}", dataset_id)
        return self._tallies("dataset_id = ?", dataset_id)

    def audited(self) -> set[int]:
        """The ids of the datasets that have been."""
        query = "SELECT dataset_id FROM flag_set WHERE complete AND source = ?"
        with self._database.reading() as connection:
            return set(connection.exec_driver_sql(query, (AUDIT,)).scalars())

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

    def _tallies(self, condition: str, value: object) -> list[FlagCount]:
        query = f"""SELECT source, "check", severity, min(message),
            json_extract(evidence, '$.made_by') != '{{}}', json_group_array(DISTINCT number),
            count(DISTINCT number) FILTER (WHERE {_HAS_REMEDY})
            FROM {_NUMBERED} WHERE number NOT IN {RETIRED} AND {_DOUBTS} AND {condition}
            GROUP BY severity, "check", source ORDER BY severity, "check", source"""
        with self._database.reading() as connection:
            rows = connection.exec_driver_sql(query, (value,)).all()
        return [
            FlagCount(
                source, check, Severity(severity), example, bool(by_model), json.loads(numbers), mendable
            )
            for source, check, severity, example, by_model, numbers, mendable in rows
        ]

    def _discard_before(self, set_id: int, source: str, dataset_id: int) -> None:
        earlier = "FROM flag_set WHERE id < ? AND source = ? AND dataset_id = ? AND NOT complete"
        some = f"SELECT id FROM flag WHERE set_id IN (SELECT id {earlier}) LIMIT {_AT_ONCE}"
        values = (set_id, source, dataset_id)
        while True:
            with self._database.writing() as connection:
                if not connection.exec_driver_sql(f"DELETE FROM flag WHERE id IN ({some})", values).rowcount:
                    connection.exec_driver_sql(f"DELETE {earlier}", values)
                    return
