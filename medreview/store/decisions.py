"""Readers, their log of decisions, and their drafts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection

from medreview.domain.decision import Decision, Draft, Kind, Reader, latest
from medreview.domain.panel import Panel, PanelChange
from medreview.store.database import Database, StoreError
from medreview.store.project_file import driver_of
from medreview.store.records import Store, add_records, add_row, read_records
from medreview.store.settings import check_identity, identity_of, put_setting, read_packet

_DELETE_DRAFT = "DELETE FROM draft WHERE (reader_id, sample_uid, kind) = (:reader_id, :sample_uid, :kind)"


class Entry(NamedTuple):
    decision: Decision
    draft: Draft | None = None  # What is left of its reader's draft of that sample.
    undoing: Decision | None = None  # It is refused unless this still stands.


class Appended(NamedTuple):
    stored: Decision
    replaced: Decision | None


class DecidedElsewhere(StoreError):
    """The decision to be undone has been replaced since, by `standing`."""

    def __init__(self, standing: Decision | None) -> None:
        super().__init__("Its verdict has since been changed in another window.")
        self.standing = standing


class DecisionStore(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.packet = read_packet(database)
        self._identity = identity_of(database)
        self._reader: Reader | None = None
        self._held: list[Decision] = []  # That reader's log, in case the file is overwritten.

    def readers(self) -> list[Reader]:
        return self._read("reader", Reader)

    def reader_named(self, name: str) -> Reader:
        """The project's reader who has or had that name, or a new one. A packet has but one."""
        name, readers = " ".join(name.split()), self.readers()
        if self.packet:
            for reader in readers:
                if reader.id == self.packet.reader_id:
                    return reader
            raise StoreError(f"{self._database.path.name} is damaged.")
        if known := Panel.after(self._read("panel_change", PanelChange)).find(readers, name):
            return known
        reader = Reader(str(uuid4()), name)
        with self._database.writing() as connection:
            add_row(connection, "reader", vars(reader))
        return reader

    def append(self, decision: Decision) -> None:
        if self.packet:
            decision = replace(decision, round_id=self.packet.round_id)
        with self._database.writing() as connection:
            add_row(connection, "decision", vars(decision))

    def append_over_own(
        self, entries: Sequence[Entry], within: Kind, settings: Mapping[str, Any] | None = None
    ) -> list[Appended]:
        """All or none. Each replaces what its reader last decided on that sample, in whichever window.

        `settings` are saved in the same commit.
        """
        if self.packet:
            round_id = self.packet.round_id
            entries = [each._replace(decision=replace(each.decision, round_id=round_id)) for each in entries]
        self.put_back_missing()
        with self._database.writing() as connection:
            appended = [_append_over_own(connection, entry, within) for entry in entries]
            for key, value in (settings or {}).items():
                put_setting(connection, key, value)
        if self._reader:
            self._held += [each.stored for each in appended if each.stored.reader_id == self._reader.id]
        return appended

    def hold_log_of(self, reader: Reader) -> list[Decision]:
        """That reader's log, which `put_back_missing` can restore from then on."""
        self.put_back_missing()
        self._reader, self._held = reader, self.log(reader.id)
        return list(self._held)

    def put_back_missing(self) -> int:
        """Restores the held decisions if an earlier copy has overwritten the file, and says how many."""
        if self._reader is None or not self._held:
            return 0
        with self._database.reading() as connection:
            newest = (self._held[-1].id,)
            if driver_of(connection).execute("SELECT 1 FROM decision WHERE id = ?", newest).fetchall():
                return 0
        check_identity(self._database, self._identity)
        present = {each.id for each in self.log(self._reader.id)}
        missing = [each for each in self._held if each.id not in present]
        with self._database.writing() as connection:
            add_records(connection, "reader", [self._reader])
            for decision in missing:
                add_row(connection, "decision", vars(decision))
        return len(missing)

    def log(self, reader_id: str | None = None) -> list[Decision]:
        equal = {} if reader_id is None else {"reader_id": reader_id}
        return self._read("decision", Decision, **equal)

    def about(self, sample_uid: str) -> list[Decision]:
        return self._read("decision", Decision, sample_uid=sample_uid)

    def save_draft(
        self, reader_id: str, sample_uid: str, draft: Draft | None, within: Kind = Kind.INDEPENDENT
    ) -> None:
        with self._database.writing() as connection:
            _put_draft(connection, reader_id, sample_uid, draft, within)

    def drafts(self, reader_id: str, within: Kind = Kind.INDEPENDENT) -> dict[str, Draft]:
        """By sample uid."""
        rows = self._read("draft", _StoredDraft, reader_id=reader_id, kind=within)
        return {
            row.sample_uid: Draft(row.correction, row.verdict, row.reasons, row.note, row.skipped)
            for row in rows
        }


@dataclass(frozen=True)
class _StoredDraft(Draft):
    sample_uid: str = ""


def _append_over_own(connection: Connection, entry: Entry, within: Kind) -> Appended:
    decision, draft, undoing = entry
    log = read_records(connection, "decision", Decision, sample_uid=decision.sample_uid)
    own = (decision.reader_id, decision.kind)
    standing = [each for each in latest(log) if (each.reader_id, each.kind) == own]
    replaced = standing[-1] if standing else None
    if undoing and not (replaced and replaced.says_the_same_as(undoing)):
        raise DecidedElsewhere(replaced)
    decision = replace(decision, replaces=replaced.id if replaced else None)
    add_row(connection, "decision", vars(decision))
    _put_draft(connection, decision.reader_id, decision.sample_uid, draft, within)
    (stored,) = read_records(connection, "decision", Decision, id=decision.id)
    return Appended(stored, replaced)


def _put_draft(
    connection: Connection, reader_id: str, sample_uid: str, draft: Draft | None, within: Kind
) -> None:
    key = {"reader_id": reader_id, "sample_uid": sample_uid, "kind": within}
    driver_of(connection).execute(_DELETE_DRAFT, key)
    if draft is not None:
        add_row(connection, "draft", key | vars(draft))
