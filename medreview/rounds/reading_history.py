"""How the reading went, by the log. Reports take their facts from here, and never from a round's plan."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from medreview.domain.decision import Decision, Reader
from medreview.domain.item_outcome import standing_decisions
from medreview.domain.panel import RoundState
from medreview.domain.round import Assignment, Round, RoundDesign, Sequel
from medreview.rounds.ledger import Ledger
from medreview.stats.sampling import grouped

_FROM_CONTENT = 5  # The version of a UUID that is a hash.


@dataclass(frozen=True)
class Draw:
    """A set of samples that readers took up, however many rounds handed it out."""

    samples: frozenset[int]  # Those among the samples that are reported on.
    design: RoundDesign
    representative: bool  # A random draw from, or all of, a project or a dataset.
    read: int  # Of `samples`, by anybody.
    round_ids: frozenset[str]
    made_at: str

    @property
    def is_read(self) -> bool:
        return self.read == len(self.samples)

    @property
    def is_steered(self) -> bool:
        """To the suspects, or to one task."""
        return "asked" in self.design

    @property
    def is_random(self) -> bool:
        return self.design["samples"] < self.design["pool"]


@dataclass(frozen=True)
class Workload:
    reader: Reader
    given: int  # Distinct samples, in the draws.
    returned: int  # Of those.


@dataclass(frozen=True)
class SetAside:
    """A reader whose decisions are in the log, and in no figure."""

    reader: Reader
    reads: int
    item_decisions: int
    why: str  # In the lead's words, if any.


@dataclass(frozen=True)
class ReadingHistory:
    """Every count of reads is of standing independent reads."""

    draws: list[Draw]
    workloads: list[Workload]
    reads: int
    in_packets: int
    from_tables: int
    answered_first: int
    flags_allowed: int  # Reads in packets that could show the automatic checks' flags.
    third_reads: int  # Asked for because two readers disagreed.
    instructions: list[str]  # Of the packets in which reads were made.
    unopened_rounds: int  # Whose draw nobody took up.
    cancelled_rounds: int  # They are no draws. Their reads vote, and are in the counts of reads.
    set_aside: list[SetAside]  # They are in no other count, and have no workload.

    @property
    def in_project(self) -> int:
        return self.reads - self.in_packets - self.from_tables

    @property
    def dropouts(self) -> list[Workload]:
        return [each for each in self.workloads if not each.returned]

    @property
    def unfinished(self) -> list[Workload]:
        return [each for each in self.workloads if 0 < each.returned < each.given]


def reading_history(ledger: Ledger) -> ReadingHistory:
    store = ledger.project.rounds
    rounds, assignments = {each.id: each for each in store.all()}, store.assignments()
    reads = {
        (read.reader_id, read.sample_uid): read
        for each in ledger.own_reads.values()
        for read in each.values()
    }
    in_packets = [read for read in reads.values() if read.round_id in rounds and not _is_from_a_table(read)]
    opened = Counter(read.round_id for read in in_packets)
    cancelled = [each for each in rounds.values() if ledger.panel.state_of(each) is RoundState.CANCELLED]
    assignments = [each for each in assignments if rounds[each.round_id] not in cancelled]
    opened_in_vain = {read.round_id for each in ledger.set_aside_reads.values() for read in each.values()}
    number_of = ledger.project.samples.numbers_by_uid({uid for each in assignments for uid in each.uids()})
    number_of = {uid: number for uid, number in number_of.items() if number not in ledger.retired}
    if ledger.among is not None:
        number_of = {uid: number for uid, number in number_of.items() if number in ledger.among}

    draws, unopened = [], 0
    given: dict[str, set[str]] = defaultdict(set)
    for uids, its_assignments in _by_draw(assignments, rounds).items():
        round_ids = {each.round_id for each in its_assignments}
        its_rounds = [each for each in rounds.values() if each.id in round_ids]
        samples = frozenset(number_of[uid] for uid in uids if uid in number_of)
        if not samples:
            continue
        taken_up = {
            each.round_id for each in its_assignments if _was_read(each, rounds[each.round_id], reads)
        }
        used = [each for each in its_rounds if each.id in opened or each.id in taken_up]
        if not used:
            if opened_in_vain.isdisjoint(round_ids):
                unopened += len({each.first_id for each in its_rounds})
            continue
        # A lead may hand a random draw out again through a filter, and it stays the draw that it was.
        drawing = (each for each in its_rounds if each.representative or "asked" in each.design)
        origin = next(drawing, rounds[used[0].first_id])
        read = len(samples & ledger.reads.keys())
        draws.append(
            Draw(samples, origin.design, origin.representative, read, frozenset(round_ids), origin.made_at)
        )
        for each in its_assignments:
            given[each.reader_id].update(uid for uid in each.uids() if uid in number_of)

    answered = {(each.round_id, each.reader_id, each.sample_uid) for each in store.first_answers()}
    instructions = (each.instructions for each in rounds.values() if each.instructions and opened[each.id])
    return ReadingHistory(
        draws,
        [
            Workload(reader, len(own), sum((reader.id, uid) in reads for uid in own))
            for reader in ledger.readers.values()
            if (own := given[reader.id]) and reader.id not in ledger.panel.set_aside
        ],
        reads=len(reads),
        in_packets=len(in_packets),
        from_tables=sum(map(_is_from_a_table, reads.values())),
        answered_first=sum(
            (each.round_id, each.reader_id, each.sample_uid) in answered for each in in_packets
        ),
        flags_allowed=sum(opened[each.id] for each in rounds.values() if each.show_flags),
        third_reads=sum(
            opened[each.id] for each in rounds.values() if each.design.get("sequel") == Sequel.THIRD_READ
        ),
        instructions=list(dict.fromkeys(instructions)),
        unopened_rounds=unopened,
        cancelled_rounds=len({each.first_id for each in cancelled}),
        set_aside=readers_set_aside(ledger),
    )


def readers_set_aside(ledger: Ledger) -> list[SetAside]:
    reads = Counter(reader_id for each in ledger.set_aside_reads.values() for reader_id in each)
    found = []
    for reader_id, change in ledger.panel.set_aside.items():
        on_items = standing_decisions(ledger.project.evidence.log(reader_id))
        found.append(SetAside(ledger.readers[reader_id], reads[reader_id], len(on_items), change.note))
    return found


def _by_draw(
    assignments: Sequence[Assignment], rounds: Mapping[str, Round]
) -> dict[frozenset[str], list[Assignment]]:
    found: dict[frozenset[str], list[Assignment]] = defaultdict(list)
    for of_round in grouped(assignments, lambda each: rounds[each.round_id].first_id):
        found[frozenset(uid for each in of_round for uid in each.uids())] += of_round
    return found


def _was_read(given: Assignment, round_: Round, reads: dict[tuple[str, str], Decision]) -> bool:
    """With or without its packet. A few reads that happen to fall in a draw are no reading of it."""
    made = [reads.get((given.reader_id, uid)) for uid in given.uids()]
    own = (read for read in made if read and read.round_id in (None, round_.id))
    return 2 * sum(read.made_at >= round_.made_at for read in own) > len(made)


def _is_from_a_table(read: Decision) -> bool:
    """A table's verdict may name a round too. Its id, made from its content, tells it apart."""
    with suppress(ValueError):
        return UUID(read.id).version == _FROM_CONTENT
    return False
