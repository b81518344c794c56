"""Rounds, what each reader was given in them, and the work that comes back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from medreview.domain.decision import Decision, Reader
from medreview.domain.evidence import ItemDecision
from medreview.domain.message import Message
from medreview.domain.panel import Act, Panel, PanelChange
from medreview.domain.round import Assignment, FirstAnswer, Round
from medreview.store.records import Store, add_records

_DESCRIBE_READER = "UPDATE reader SET role = ?, years = ? WHERE id = ?"
_FINISH = "UPDATE assignment SET finished = true WHERE (round_id, reader_id) = (?, ?)"


@dataclass(frozen=True)
class _DecoyRead:
    id: str
    decision: Decision


class RoundStore(Store):
    def all(self) -> list[Round]:
        return self._read("round", Round)

    def assignments(self) -> list[Assignment]:
        return self._read("assignment", Assignment)

    def first_answers(self) -> list[FirstAnswer]:
        return self._read("first_answer", FirstAnswer)

    def first_answers_to(self, sample_uid: str) -> list[FirstAnswer]:
        return self._read("first_answer", FirstAnswer, sample_uid=sample_uid)

    def decoy_reads(self) -> list[Decision]:
        """On planted samples and those beside them, under their uids in the packets."""
        return [each.decision for each in self._read("decoy_read", _DecoyRead)]

    def messages(self) -> list[Message]:
        return self._read("message", Message)

    def add_messages(self, messages: Sequence[Message]) -> int:
        """Returns how many were new."""
        with self._database.writing() as connection:
            return add_records(connection, "message", messages)

    def panel(self) -> Panel:
        return Panel.after(self._read("panel_change", PanelChange))

    def change(self, act: Act, subject: str, note: str = "") -> None:
        with self._database.writing() as connection:
            add_records(connection, "panel_change", [PanelChange(act, subject, note)])

    def rename(self, reader: Reader, name: str) -> None:
        """Packets and decisions go by the reader's id, which stays."""
        with self._database.writing() as connection:
            connection.exec_driver_sql("UPDATE reader SET name = ? WHERE id = ?", (name, reader.id))
            add_records(connection, "panel_change", [PanelChange(Act.RENAME, reader.id, reader.name)])

    def add(self, round_: Round, readers: Sequence[Reader], assignments: Sequence[Assignment]) -> None:
        """Adding a round again changes only its readers' roles and years."""
        with self._database.writing() as connection:
            add_records(connection, "reader", readers)
            for reader in readers:
                connection.exec_driver_sql(_DESCRIBE_READER, (reader.role, reader.years, reader.id))
            add_records(connection, "round", [round_])
            add_records(connection, "assignment", assignments)

    def take_in(
        self,
        decisions: Sequence[Decision] = (),
        first_answers: Sequence[FirstAnswer] = (),
        readers: Sequence[Reader] = (),
        finished: Iterable[Assignment] = (),
        item_decisions: Sequence[ItemDecision] = (),
        decoy_reads: Sequence[Decision] = (),
        messages: Sequence[Message] = (),
    ) -> tuple[int, int]:
        """All or nothing. Returns how many decisions, of both kinds, and first answers were new."""
        with self._database.writing() as connection:
            add_records(connection, "reader", readers)
            add_records(connection, "decoy_read", [_DecoyRead(each.id, each) for each in decoy_reads])
            add_records(connection, "message", messages)
            for each in finished:
                connection.exec_driver_sql(_FINISH, (each.round_id, each.reader_id))
            return (
                add_records(connection, "decision", decisions)
                + add_records(connection, "item_decision", item_decisions),
                add_records(connection, "first_answer", first_answers),
            )
