"""The append-only log of fixes, and the samples that they made. `lineage.py` says which of those stand."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from pydantic_core import to_json
from sqlalchemy import Connection, insert

from medreview.domain.correction import Correction
from medreview.domain.decision import now
from medreview.domain.fix import Fix, FixKind
from medreview.domain.flag import Flag
from medreview.domain.run import Reply
from medreview.domain.sample import Sample
from medreview.store.database import Database, StoreError
from medreview.store.flags import FlagStore, add_to_audit
from medreview.store.lineage import last_fix
from medreview.store.records import Store
from medreview.store.samples import SampleStore
from medreview.store.search import indexed, search_texts
from medreview.store.settings import read_packet
from medreview.store.tables import FixRow

_NEW_SAMPLE = """INSERT INTO sample
    (number, dataset_id, scan, topic, phrase, position, uid, id, search_text, content, source)
    SELECT ?, dataset_id, scan, topic, ?, position, ?, id, ?, ?, source FROM sample WHERE number = ?"""


class Replacement(NamedTuple):
    old: int  # The number of the sample that it takes the place of.
    dataset_id: int
    uid: str
    sample: Sample
    correction: Correction  # What differs from that sample.


class FixStore(Store):
    def __init__(self, database: Database, samples: SampleStore, flags: FlagStore) -> None:
        super().__init__(database)
        self._samples, self._flags = samples, flags

    def log(self) -> list[Fix]:
        return self._read("fix", Fix)

    def standing(self) -> list[Fix]:
        log = self.log()
        undone = {each.undoes for each in log}
        return [each for each in log if each.kind is not FixKind.UNDO and each.number not in undone]

    def changes(self, fix: Fix) -> dict[int, int | None]:
        """By the number of each sample that it retired, that of its replacement. None for a drop."""
        query = "SELECT old, new FROM fix_change WHERE fix = ? ORDER BY old"
        with self._database.reading() as connection:
            return {row.old: row.new for row in connection.exec_driver_sql(query, (fix.number,))}

    def changed_fields(self, fix: Fix) -> dict[int, list[str]]:
        """By the number of each sample that it retired."""
        query = "SELECT old, correction FROM fix_change WHERE fix = ? ORDER BY old"
        with self._database.reading() as connection:
            rows = connection.exec_driver_sql(query, (fix.number,))
            return {old: list(json.loads(correction)) for old, correction in rows}

    def corrections(self) -> dict[int, Correction]:
        """For each sample that a fix ever made, what differs from the sample as it came."""
        query = "SELECT old, new, correction FROM fix_change WHERE new NOT NULL ORDER BY fix"
        found: dict[int, Correction] = {}
        with self._database.reading() as connection:
            for old, new, correction in connection.exec_driver_sql(query):
                found[new] = found.get(old, Correction()) | json.loads(correction)
        return found

    def replies_to_originals(self, replies: Sequence[Reply]) -> list[Reply]:
        """A reply to a fixed sample goes under the sample as it came, and says what was asked."""
        lineage = self._samples.lineage()
        if not lineage.origins:
            return list(replies)
        numbers = self._samples.numbers_by_uid(reply.sample_uid for reply in replies)
        fixed = {uid: number for uid, number in numbers.items() if number in lineage.origins}
        originals = self._samples.places([lineage.origin(number) for number in fixed.values()])
        original_uids = {uid: place.uid for uid, place in zip(fixed, originals, strict=True)}
        corrections = self.corrections()

        def moved(reply: Reply) -> Reply:
            asked = corrections[fixed[reply.sample_uid]] | reply.details.get("asked", {})
            details = reply.details | {"asked": asked}
            return replace(reply, sample_uid=original_uids[reply.sample_uid], details=details)

        return [moved(reply) if reply.sample_uid in fixed else reply for reply in replies]

    def append(
        self,
        fix: Fix,
        replacements: Sequence[Replacement] = (),
        dropped: Sequence[int] = (),
        flags: Iterable[Flag] = (),
    ) -> Fix:
        """All or nothing. It is refused unless its number is the next, as it rests on the fixes before."""
        if read_packet(self._database):
            raise StoreError(f"{self._database.path.name} is a reader's packet. Fix the lead's project.")
        fix = replace(fix, made_at=now())
        with self._database.writing() as connection:
            if fix.number != last_fix(connection) + 1:
                raise StoreError("Another fix was made meanwhile, so nothing was changed. Try again.")
            connection.execute(insert(FixRow), asdict(fix))
            changes: list[tuple[int, int, int | None, str]] = [(fix.number, n, None, "{}") for n in dropped]
            for number, each in zip(_store(connection, replacements), replacements, strict=True):
                changes.append((fix.number, each.old, number, to_json(each.correction).decode()))
            if changes:
                statement = "INSERT INTO fix_change (fix, old, new, correction) VALUES (?, ?, ?, ?)"
                connection.exec_driver_sql(statement, changes)
            add_to_audit(connection, flags)
        self._flags.version += 1
        return fix


def _store(connection: Connection, replacements: Sequence[Replacement]) -> range:
    """Returns their numbers. Each keeps the scan, labels, id and source record of the one before."""
    if not replacements:
        return range(0)
    first = {
        table: connection.exec_driver_sql(f"SELECT max(number) + 1 FROM {table}").scalar_one()
        for table in ("sample", "phrase")
    }
    numbers = range(first["sample"], first["sample"] + len(replacements))
    phrases: dict[tuple[int, str], int] = {}
    rows = []
    for number, each in zip(numbers, replacements, strict=True):
        shared, own = search_texts(vars(each.sample))
        phrase = phrases.setdefault((each.dataset_id, shared), first["phrase"] + len(phrases))
        content = each.sample.model_dump_json(exclude_defaults=True, exclude={"images"})
        rows.append((number, phrase, each.uid, own, content, each.old))
    connection.exec_driver_sql(
        "INSERT INTO phrase (number, dataset_id, search_text) VALUES (?, ?, ?)",
        [(number, dataset_id, indexed(text)) for (dataset_id, text), number in phrases.items()],
    )
    connection.exec_driver_sql(_NEW_SAMPLE, rows)
    connection.exec_driver_sql(
        "INSERT INTO identity (uid, number) SELECT uid, number FROM sample WHERE number >= ? ORDER BY uid",
        (first["sample"],),
    )
    for table, start in first.items():
        new_rows = f"SELECT number, search_text FROM {table} WHERE number >= ?"
        connection.exec_driver_sql(f"INSERT INTO {table}_search (rowid, search_text) {new_rows}", (start,))
    return numbers
