"""Readers, their log of decisions, and their drafts."""

from dataclasses import asdict, replace
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, delete, insert, select

from medreview.domain.decision import Decision, Draft, Kind, Reader, latest
from medreview.domain.verdict import Reason, Verdict
from medreview.store.database import Database, StoreError
from medreview.store.records import read_records
from medreview.store.settings import read_packet
from medreview.store.tables import DecisionRow, DraftRow, ReaderRow


class Appended(NamedTuple):
    stored: Decision
    replaced: Decision | None


class DecidedElsewhere(StoreError):
    """The decision to be undone has been replaced since, by `standing`."""

    def __init__(self, standing: Decision | None) -> None:
        super().__init__("Its verdict has since been changed in another window.")
        self.standing = standing


class DecisionStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.packet = read_packet(database)
        self._last_id: str | None = None

    def readers(self) -> list[Reader]:
        with self._database.reading() as connection:
            return read_records(connection, "reader", Reader)

    def reader_named(self, name: str) -> Reader:
        """The project's reader of that name, in any letter case, or a new one. A packet has but one."""
        name = " ".join(name.split())
        for reader in self.readers():
            is_named = reader.name.casefold() == name.casefold()
            if reader.id == self.packet.reader_id if self.packet else is_named:
                return reader
        if self.packet:
            raise StoreError(f"{self._database.path.name} is damaged.")
        reader = Reader(str(uuid4()), name)
        with self._database.writing() as connection:
            connection.execute(insert(ReaderRow).values(asdict(reader)))
        return reader

    def append(self, decision: Decision, draft: Draft | None = None, within: Kind = Kind.INDEPENDENT) -> None:
        """Adds a decision and replaces its reader's draft of that sample, both or neither."""
        if self.packet:
            decision = replace(decision, round_id=self.packet.round_id)
        with self._database.writing() as connection:
            connection.execute(insert(DecisionRow), asdict(decision))
            _put_draft(connection, decision.reader_id, decision.sample_uid, draft, within)

    def append_over_own(
        self, decision: Decision, draft: Draft | None, within: Kind, undoing: Decision | None = None
    ) -> Appended:
        """As `append`, replacing what its reader last decided on that sample, in whichever window."""
        if self.packet:
            decision = replace(decision, round_id=self.packet.round_id)
        with self._database.writing() as connection:
            if self._last_id and not read_records(connection, "decision", Decision, id=self._last_id):
                raise StoreError(
                    f"{self._database.path.name} was overwritten with an earlier copy while it was open. "
                    "Open it again, or choose File > Restore a backup."
                )
            log = read_records(connection, "decision", Decision, sample_uid=decision.sample_uid)
            own = (decision.reader_id, decision.kind)
            standing = [each for each in latest(log) if (each.reader_id, each.kind) == own]
            replaced = standing[-1] if standing else None
            if undoing and not (replaced and replaced.says_the_same_as(undoing)):
                raise DecidedElsewhere(replaced)
            decision = replace(decision, replaces=replaced.id if replaced else None)
            connection.execute(insert(DecisionRow), asdict(decision))
            _put_draft(connection, decision.reader_id, decision.sample_uid, draft, within)
            (stored,) = read_records(connection, "decision", Decision, id=decision.id)
        self._last_id = stored.id
        return Appended(stored, replaced)

    def log(self, reader_id: str | None = None) -> list[Decision]:
        equal = {} if reader_id is None else {"reader_id": reader_id}
        with self._database.reading() as connection:
            return read_records(connection, "decision", Decision, **equal)

    def about(self, sample_uid: str) -> list[Decision]:
        with self._database.reading() as connection:
            return read_records(connection, "decision", Decision, sample_uid=sample_uid)

    def save_draft(
        self, reader_id: str, sample_uid: str, draft: Draft | None, within: Kind = Kind.INDEPENDENT
    ) -> None:
        with self._database.writing() as connection:
            _put_draft(connection, reader_id, sample_uid, draft, within)

    def drafts(self, reader_id: str, within: Kind = Kind.INDEPENDENT) -> dict[str, Draft]:
        """By sample uid."""
        with self._database.reading() as connection:
            rows = connection.execute(select(DraftRow).filter_by(reader_id=reader_id, kind=within)).all()
        return {
            row.sample_uid: Draft(row.correction, note=row.note, skipped=row.skipped, **_judgement(row))
            for row in rows
        }


def _judgement(row: Any) -> dict[str, Any]:
    return {
        "verdict": Verdict(row.verdict) if row.verdict else None,
        "reasons": tuple(map(Reason, row.reasons)),
    }


def _put_draft(
    connection: Connection, reader_id: str, sample_uid: str, draft: Draft | None, within: Kind
) -> None:
    key = {"reader_id": reader_id, "sample_uid": sample_uid, "kind": within}
    connection.execute(delete(DraftRow).filter_by(**key))
    if draft is not None:
        connection.execute(insert(DraftRow), key | asdict(draft))
