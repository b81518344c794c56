"""The log of decisions on evidence, readers' drafts of them, and what was worked out from it."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from medreview.domain.decision import Kind, Reader
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import ItemDecision, ItemDraft
from medreview.store.database import Database
from medreview.store.records import Store, add_records, read_records
from medreview.store.settings import check_identity, identity_of, read_packet


class EvidenceStore(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._identity = identity_of(database)
        # The logs of those who have decided here, in case the file is overwritten.
        self._held: list[ItemDecision] = []
        self._readers: list[Reader] = []

    def log(self, reader_id: str | None = None) -> list[ItemDecision]:
        equal = {} if reader_id is None else {"reader_id": reader_id}
        return self._read("item_decision", ItemDecision, **equal)

    def has_decisions(self) -> bool:
        with self._database.reading() as connection:
            return connection.exec_driver_sql("SELECT 1 FROM item_decision LIMIT 1").first() is not None

    def about(self, item_id: str) -> list[ItemDecision]:
        return self._read("item_decision", ItemDecision, item_id=item_id)

    def append(
        self,
        decisions: Sequence[ItemDecision],
        readers: Sequence[Reader] = (),
        drafts: Sequence[ItemDraft] = (),
    ) -> list[ItemDecision]:
        """All or none. Each replaces what its reader last decided on that item.

        It ends their draft, unless that has an edit which the decision lacks. `drafts` are saved after it.
        Returns them as they were stored. `readers` are added if they are new.
        """
        self.put_back_missing()
        packet = read_packet(self._database)
        if packet and not packet.evidence:
            raise MedReviewError("This packet's round asks for reads of questions, and not for evidence.")
        if packet:
            decisions = [replace(each, round_id=packet.round_id) for each in decisions]
        with self._database.writing() as connection:
            add_records(connection, "reader", readers)
            newcomers = {each.reader_id for each in decisions} - {each.id for each in self._readers}
            rows = [each for each in read_records(connection, "reader", Reader) if each.id in newcomers]
            earlier = [
                each
                for reader in rows
                for each in read_records(connection, "item_decision", ItemDecision, reader_id=reader.id)
            ]
            stored = [_append_over_own(connection, each) for each in decisions]
            for draft in drafts:
                _save_draft(connection, draft)
        self._readers += rows
        self._held += earlier + stored
        return stored

    def put_back_missing(self) -> int:
        """Restores the held decisions if an earlier copy has overwritten the file, and says how many."""
        if not self._held or self._read("item_decision", ItemDecision, id=self._held[-1].id):
            return 0
        check_identity(self._database, self._identity)
        with self._database.writing() as connection:
            add_records(connection, "reader", self._readers)
            return add_records(connection, "item_decision", self._held)

    def take_in(self, decisions: Sequence[ItemDecision]) -> int:
        """From another copy of the log, as they are. Returns how many were new."""
        with self._database.writing() as connection:
            return add_records(connection, "item_decision", decisions)

    def drafts(self, reader_id: str, within: Kind = Kind.INDEPENDENT) -> dict[str, ItemDraft]:
        """By item id."""
        drafts = self._read("item_draft", ItemDraft, reader_id=reader_id, kind=within)
        return {each.item_id: each for each in drafts}

    def save_draft(self, draft: ItemDraft) -> None:
        """One with no edit and no note is dropped."""
        with self._database.writing() as connection:
            _save_draft(connection, draft)

    def worked_out(self, keys: Collection[str]) -> dict[str, tuple[str, str]]:
        """For each key that has one, a result's stamp and its text."""
        query = "SELECT key, stamp, result FROM worked_out WHERE key IN (SELECT value FROM json_each(?))"
        with self._database.reading() as connection:
            rows = connection.exec_driver_sql(query, (json.dumps(list(keys)),))
            return {key: (stamp, result) for key, stamp, result in rows}

    def keep_worked_out(self, results: Mapping[str, tuple[str, str]]) -> None:
        rows = [{"key": key, "stamp": stamp, "result": result} for key, (stamp, result) in results.items()]
        if rows:
            self._put("worked_out", *rows)

    def masked_images(self) -> list[tuple[int, int, str]]:
        """The dataset id, scan and path of every image that has masks."""
        query = (
            "SELECT dataset_id, scan, json_extract(value, '$.path') FROM scan, json_each(scan.images) "
            "WHERE json_type(value, '$.masks') IS NOT NULL AND NOT outdated ORDER BY dataset_id, scan"
        )
        with self._database.reading() as connection:
            return [(dataset, scan, path) for dataset, scan, path in connection.exec_driver_sql(query)]

    def reported_images(self) -> list[tuple[int, int, str]]:
        """The dataset id, scan and path of every image on a scan that has a report."""
        query = (
            "SELECT dataset_id, scan, json_extract(value, '$.path') FROM scan, json_each(scan.images) "
            "WHERE instr(scan.images, '\"report\":') AND NOT outdated ORDER BY dataset_id, scan"
        )
        with self._database.reading() as connection:
            return [(dataset, scan, path) for dataset, scan, path in connection.exec_driver_sql(query)]

    def images_on(self, dataset_id: int, scan: int) -> str:
        """For `images_of`."""
        query = "SELECT images FROM scan WHERE dataset_id = ? AND scan = ?"
        with self._database.reading() as connection:
            images: str = connection.exec_driver_sql(query, (dataset_id, scan)).scalar_one()
        return images


def _append_over_own(connection: Connection, decision: ItemDecision) -> ItemDecision:
    key = {"item_id": decision.item_id, "reader_id": decision.reader_id, "kind": decision.kind}
    own = read_records(connection, "item_decision", ItemDecision, **key)
    replaced = {each.replaces for each in own}
    newest = [each.id for each in own if each.id not in replaced]
    decision = replace(decision, replaces=newest[-1] if newest else None)
    add_records(connection, "item_decision", [decision])
    drafts = read_records(connection, "item_draft", ItemDraft, **key)
    if all(each.edit in (None, decision.edit) for each in drafts):
        _drop_draft(connection, decision)
    return decision


def _save_draft(connection: Connection, draft: ItemDraft) -> None:
    _drop_draft(connection, draft)
    if draft.edit or draft.note:
        add_records(connection, "item_draft", [draft])


def _drop_draft(connection: Connection, work: ItemDecision | ItemDraft) -> None:
    statement = "DELETE FROM item_draft WHERE (item_id, reader_id, kind) = (?, ?, ?)"
    connection.exec_driver_sql(statement, (work.item_id, work.reader_id, work.kind))
