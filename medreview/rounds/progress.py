"""How far each round has got: who has read what, who is still awaited, and what nobody is going to read."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from medreview.domain.decision import Kind
from medreview.domain.item_outcome import DISPUTED, EDITS_DIFFER, standing_decisions
from medreview.domain.outcome import AWAITING_READS, Rule, Status, last_rulings
from medreview.domain.panel import RoundState
from medreview.domain.round import Purpose, Round, Sequel
from medreview.domain.wording import counted
from medreview.rounds.ledger import Ledger
from medreview.stats.sampling import grouped_by

_ByKey = dict[str, set[str]]


@dataclass(frozen=True)
class ReaderProgress:
    name: str
    done: int
    given: int  # Samples to read, or items of evidence to check.
    to_hand_over: int  # Those that will be short of reads unless this reader, or another, reads them.
    handed_over: int
    set_aside: bool

    @property
    def summary(self) -> str:
        notes = [f"{self.done:,} of {self.given:,}"]
        if self.handed_over:
            notes.append(f"{self.handed_over:,} handed over")
        if self.set_aside:
            notes.append("set aside")
        return ", ".join(notes)


@dataclass(frozen=True)
class RoundProgress:
    name: str
    state: str  # "under way", "finished", "closed" or "cancelled".
    asks_for: str  # "sample" or "item".
    size: int
    reads_each: int
    short: int  # Of reads.
    stranded: int  # Of those, the ones that the readers who are still awaited cannot complete.
    split: int  # Two readers disagree, and no third was asked.
    readers: list[ReaderProgress]

    @property
    def is_open(self) -> bool:
        return self.state not in (RoundState.CLOSED, RoundState.CANCELLED)

    @property
    def summary(self) -> str:
        words = f"{counted(self.size, self.asks_for)}, {counted(self.reads_each, 'read')} of each."
        return f"{words} Short of reads: {self.short:,}." if self.short else words

    def __str__(self) -> str:
        lines = [f"{self.name}, {self.state}: {self.summary}"]
        lines += [f"  {each.name}: {each.summary}" for each in self.readers]
        if self.stranded:
            lines.append(f"  Left without a reader: {self.stranded:,}. Hand them over, or close the round.")
        if self.split:
            lines.append(f"  Two readers disagree on {self.split:,}. A third could read those.")
        return "\n".join(lines)


class RoundWork:
    """One round with its later parts. Samples go by their uid, and items of evidence by their id."""

    def __init__(self, work: "Work", round_: Round, parts: list[Round]) -> None:
        self._work, self.round, self.parts = work, round_, parts
        self.state = work.ledger.panel.state_of(round_)
        self.is_of_items = "items" in round_.design
        self.given: _ByKey = defaultdict(set)  # These two go by reader id.
        self._relieved: _ByKey = defaultdict(set)
        self._with_a_third: set[str] = set()
        for part in parts:
            for each in work.assignments[part.id]:
                asked = {*each.uids(), *each.uids(Purpose.ITEM)}
                self.given[each.reader_id] |= asked
                if "relieves" in part.design:
                    self._relieved[part.design["relieves"]] |= asked
                is_third = part.design.get("sequel") == Sequel.THIRD_READ
                if is_third and each.reader_id not in work.ledger.panel.set_aside:
                    self._with_a_third |= asked
        self._every = set[str]().union(*self.given.values())
        self.asked = self._every - work.retired

    @cached_property
    def awaited(self) -> _ByKey:
        """For each sample or item, the readers who are still to read it."""
        awaited: _ByKey = defaultdict(set)
        if self.state is RoundState.OPEN:
            for reader_id in self.given.keys() - self._work.ledger.panel.set_aside.keys():
                for key in self._undone(reader_id) - self._relieved[reader_id]:
                    awaited[key].add(reader_id)
        return awaited

    def reads_of(self, key: str) -> int:
        return len(self._work.voters[key].intersection(self._work.ledger.planned[key].readers or ()))

    @cached_property
    def on_the_way(self) -> set[str]:
        """Short of reads, but with enough readers still to come."""
        needed = self.round.reads_per_sample
        return {key for key in self._short if self.reads_of(key) + len(self.awaited[key]) >= needed}

    def to_hand_over(self, reader_id: str) -> set[str]:
        if self.state is not RoundState.OPEN:
            return set()
        own = self.given[reader_id] - self._relieved[reader_id]
        return {
            key
            for key in own & self._short
            if reader_id not in self._work.voters[key]
            and self.reads_of(key) + len(self.awaited[key] - {reader_id}) < self.round.reads_per_sample
        }

    @property
    def split(self) -> set[str]:
        if self.state is RoundState.CANCELLED:
            return set()
        return (self.asked & self._work.split) - self._with_a_third

    def progress(self) -> RoundProgress:
        ledger = self._work.ledger
        readers = [
            ReaderProgress(
                ledger.readers[reader_id].name,
                len(given & self._work.done[reader_id]),
                len(given),
                len(self.to_hand_over(reader_id)),
                len(self._relieved[reader_id]),
                reader_id in ledger.panel.set_aside,
            )
            for reader_id, given in self.given.items()
        ]
        state, stranded = self.state.value, 0
        if self.state is RoundState.OPEN:
            state = "under way" if self._short or any(self.awaited.values()) else "finished"
            stranded = len(self._short - self.on_the_way)
        return RoundProgress(
            self.round.name,
            state,
            "item" if self.is_of_items else "sample",
            len(self._every),
            self.round.reads_per_sample,
            len(self._short) if self.state is RoundState.OPEN else 0,
            stranded,
            len(self.split),
            sorted(readers, key=lambda each: each.name.casefold()),
        )

    @cached_property
    def _short(self) -> set[str]:
        return {key for key in self.asked if self.reads_of(key) < self.round.reads_per_sample}

    def _undone(self, reader_id: str) -> set[str]:
        return (self.given[reader_id] & self.asked) - self._work.done[reader_id]


class Work:
    """Of every round. The ledger is of the whole project."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger, project = ledger, ledger.project
        self.assignments = grouped_by(project.rounds.assignments(), lambda each: each.round_id)
        self.retired = set[str]()
        if ledger.retired:
            numbers = project.samples.numbers_by_uid(ledger.planned)
            self.retired = {uid for uid, number in numbers.items() if number in ledger.retired}
        reads = [read for each in ledger.reads.values() for read in each.values()]
        reads += ledger.all_set_aside_reads
        reads += [read for each in ledger.retired_reads.values() for read in each]
        made = [(read.reader_id, read.sample_uid) for read in reads]
        checks = standing_decisions(project.evidence.log())
        made += [(each.reader_id, each.item_id) for each in checks if each.kind is Kind.INDEPENDENT]
        self.done: _ByKey = defaultdict(set)  # By reader id.
        self.voters: _ByKey = defaultdict(set)  # By sample or item.
        for reader_id, key in made:
            self.done[reader_id].add(key)
            if reader_id not in ledger.panel.set_aside:
                self.voters[key].add(reader_id)
        by_first = grouped_by(project.rounds.all(), lambda each: each.first_id)
        self.rounds = {its_id: RoundWork(self, parts[0], parts) for its_id, parts in by_first.items()}

    def progress(self) -> list[RoundProgress]:
        """The newest first."""
        return [each.progress() for each in reversed(self.rounds.values())]

    def with_readers(self) -> list[int]:
        """The numbers of the samples that the readers who are still awaited can complete."""
        uids = {key for each in self.rounds.values() for key in each.on_the_way}
        return list(self.ledger.project.samples.numbers_by_uid(uids).values())

    @cached_property
    def split(self) -> set[str]:
        """What just two readers have read, and disagree on, with no ruling."""
        ledger, split = self.ledger, set[str]()
        outcomes = ledger.outcomes(Rule.UNANIMOUS)
        for number, reads in ledger.reads.items():
            is_open = outcomes[number].status is Status.UNRESOLVED and outcomes[number] != AWAITING_READS
            if len(reads) == 2 and is_open and not last_rulings(ledger.standing(number)):
                one, other = reads.values()
                if (one.verdict, one.correction) != (other.verdict, other.correction):
                    split.add(one.sample_uid)
        checked = ledger.settlement(Rule.UNANIMOUS).checked
        for item in checked.decided.values():
            if len(self.voters[item.id]) == 2 and checked.outcome(item) in (DISPUTED, EDITS_DIFFER):
                split.add(item.id)
        return split
