"""A project's whole log, read once and arranged by sample."""

from collections import Counter
from collections.abc import Sequence, Set
from functools import cached_property
from typing import NamedTuple

from medreview.domain.decision import Decision, Kind, latest
from medreview.domain.outcome import (
    Outcome,
    Rule,
    current_adjudication,
    has_its_reads,
    last_rulings,
    outcome_of,
    reports_an_identifier,
)
from medreview.domain.panel import RoundState
from medreview.domain.round import Purpose
from medreview.domain.simulated_reads import deciding_in_the_demo
from medreview.domain.verdict import Verdict
from medreview.settling.earlier_reads import carried_reads
from medreview.settling.items import ItemIndex, ScanKey
from medreview.settling.settlement import Reads, Settlement
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project
from medreview.store.samples import SamplePlace


class Planned(NamedTuple):
    reads: int = 1
    readers: tuple[str, ...] | None = None  # The ids of those who were given the sample, in any round.


UNPLANNED = Planned()


def planned_reads(project: Project, without: Set[str] = frozenset()) -> dict[str, Planned]:
    """By sample uid and by item id, for all that any round asks for. `without` holds readers' ids."""
    panel = project.rounds.panel()
    # Once a round is closed or cancelled, the reads that came in decide.
    reads = {
        each.id: each.reads_per_sample if panel.state_of(each) is RoundState.OPEN else 1
        for each in project.rounds.all()
    }
    planned: dict[str, Planned] = {}
    for assignment in sorted(project.rounds.assignments(), key=lambda each: reads[each.round_id]):
        if assignment.reader_id in without:
            continue
        for uid in (*assignment.uids(), *assignment.uids(Purpose.ITEM)):
            earlier = planned.get(uid, UNPLANNED).readers or ()
            planned[uid] = Planned(reads[assignment.round_id], (*earlier, assignment.reader_id))
    return planned


def patient_or_scan(place: SamplePlace) -> str:
    """Where no patient is known the scan stands in, and where there is no scan, the sample."""
    if place.patient:
        return f"patient {place.patient}"
    return f"scan {place.dataset_id} {place.first_path}" if place.first_path else f"sample {place.uid}"


class Ledger:
    """Samples go by their number, and only those with a decision are here."""

    def __init__(self, project: Project, dataset: str | None = None, revived: Set[int] = frozenset()) -> None:
        """`revived` are samples that a fix retired, and that count here as if it had not."""
        self.project, self.dataset = project, dataset
        self.among = set(project.samples.numbers_as_imported(dataset)) if dataset else None  # None is all.
        if self.among is not None and revived:
            names = project.samples.names(sorted(revived))
            self.among.update(each.number for each in names if each.dataset.name == dataset)
        readers = sorted(project.decisions.readers(), key=lambda reader: reader.name.casefold())
        self.readers = {reader.id: reader for reader in readers}
        self._simulated = {reader.id for reader in readers if reader.simulated}
        self.panel, log = project.rounds.panel(), project.decisions.log()
        self._aside = [each for each in log if each.reader_id in self.panel.set_aside]
        by_uid = grouped_by(self.panel.voting(log), lambda each: each.sample_uid)
        number_of = project.samples.numbers_by_uid(by_uid)
        self.retired = retired = project.samples.lineage().retired - revived
        numbers = set(number_of.values()) - retired
        # Verdicts on text that a fix or a version has replaced or dropped. They decide nothing.
        on_retired = {
            n: [each for each in by_uid[uid] if each.verdict] for uid, n in number_of.items() if n in retired
        }
        self.retired_reads = {number: reads for number, reads in on_retired.items() if reads}
        # Of the whole project, whichever dataset is named: datasets share images.
        self.identified = [n for uid, n in number_of.items() if any(map(reports_an_identifier, by_uid[uid]))]
        carried = carried_reads(project.samples, self.retired_reads, self._outcome_before)
        numbers.update(carried)
        chosen = sorted(numbers if self.among is None else numbers & self.among)
        self.places = {place.number: place for place in project.samples.places(chosen)}
        self._newest = {number: by_uid.get(place.uid, []) for number, place in self.places.items()}
        # By sample: the reads of an earlier version that count for it, as it is now what they made of it.
        self.carried: dict[int, list[Decision]] = {}
        for number in carried.keys() & self.places.keys():
            have_read = {(each.reader_id, each.kind) for each in self._newest[number]}
            if others := [each for each in carried[number] if (each.reader_id, each.kind) not in have_read]:
                self.carried[number] = others
                self._newest[number] = [*others, *self._newest[number]]
        self._settlements: dict[Rule, Settlement] = {}

    @cached_property
    def planned(self) -> dict[str, Planned]:
        return planned_reads(self.project)

    @cached_property
    def _deciding_plans(self) -> dict[str, Planned]:
        """Where the demo's simulated readers give way, nothing waits for their reads."""
        if not self._simulated:
            return self.planned
        for_people = planned_reads(self.project, without=self._simulated)
        judged = [place.uid for number, place in self.places.items() if self._is_left_to_people(number)]
        return self.planned | {uid: for_people.get(uid, UNPLANNED) for uid in judged}

    @cached_property
    def aliases(self) -> dict[str, str]:
        """By reader id. They follow the ids, so that their order says nothing about the names."""
        active = {each.reader_id for newest in self._newest.values() for each in newest}
        reading = {reader for reads in self.reads.values() for reader in reads}
        order = sorted(active, key=lambda reader: (reader not in reading, reader))
        return {reader: f"Reader {place}" for place, reader in enumerate(order, 1)}

    @cached_property
    def reads(self) -> dict[int, dict[str, Decision]]:
        """The independent reads, by reader id."""
        return self.by_reader(Kind.INDEPENDENT)

    @cached_property
    def own_reads(self) -> dict[int, dict[str, Decision]]:
        """`reads` without those carried over from an earlier version, which were made on another text."""
        carried = {read.id for each in self.carried.values() for read in each}
        own = {
            number: {reader: read for reader, read in reads.items() if read.id not in carried}
            for number, reads in self.reads.items()
        }
        return {number: reads for number, reads in own.items() if reads}

    @cached_property
    def all_set_aside_reads(self) -> list[Decision]:
        """Also of retired samples, and of the whole project."""
        return [each for each in latest(self._aside) if each.verdict and each.kind is Kind.INDEPENDENT]

    @cached_property
    def set_aside_reads(self) -> dict[int, dict[str, Decision]]:
        """What `reads` leaves out, since their readers were set aside."""
        by_uid = grouped_by(self.all_set_aside_reads, lambda each: each.sample_uid)
        return {
            number: {read.reader_id: read for read in by_uid[uid]}
            for uid, number in self.project.samples.numbers_by_uid(by_uid).items()
            if number not in self.retired and (self.among is None or number in self.among)
        }

    @cached_property
    def looks(self) -> dict[int, dict[str, Decision]]:
        """The reads without those that twins took over, so that agreement counts each look once."""
        own = {
            number: {reader: read for reader, read in reads.items() if read.twin_of is None}
            for number, reads in self.reads.items()
        }
        return {number: reads for number, reads in own.items() if reads}

    def by_reader(self, kind: Kind) -> dict[int, dict[str, Decision]]:
        """A reader whose history forked has no one verdict, and is left out."""
        found = {}
        for number, newest in self._newest.items():
            sole: dict[str, Decision | None] = {}
            for each in newest:
                if each.kind is kind:
                    sole[each.reader_id] = None if each.reader_id in sole else each
            if reads := {reader: each for reader, each in sole.items() if each and each.verdict}:
                found[number] = reads
        return found

    def standing(self, number: int) -> list[Decision]:
        return [each for each in self._newest.get(number, ()) if each.verdict]

    def outcomes(self, rule: Rule) -> dict[int, Outcome]:
        """Also of the unread samples that their evidence decides, as far as that has been worked out.

        `checking.updating.current_ledger` works out the rest.
        """
        outcomes = self.settlement(rule).settle().outcomes
        return {
            number: each for number, each in outcomes.items() if self.among is None or number in self.among
        }

    def settlement(self, rule: Rule) -> Settlement:
        """Of the whole project, whichever dataset is named: datasets share masks."""
        if rule not in self._settlements:
            whole = self if self.among is None else Ledger(self.project)
            self._settlements[rule] = whole.settlement_of(ItemIndex(self.project), rule, None)
        return self._settlements[rule]

    def settlement_of(self, index: ItemIndex, rule: Rule, scans: list[ScanKey] | None) -> Settlement:
        near = None if scans is None else index.scans_near(scans)
        reads = {
            number: Reads(place, self._deciding(number))
            for number, place in self.places.items()
            if near is None or (place.dataset_id, place.scan) in near
        }
        return Settlement(index, rule, reads, self._deciding_plans, near, self._simulated)

    def final_verdict(self, number: int) -> Verdict | None:
        """The adjudicator's, or else that of more than half the readers, once all have read."""
        standing = [each for each in self._deciding(number) if each.verdict]
        if ruling := current_adjudication(standing):
            return ruling.verdict
        reads = self._deciding_reads(number)
        if not reads or not self.was_read_as_planned(number):
            return None
        verdict, votes = Counter(read.verdict for read in reads.values()).most_common(1)[0]
        if any(ruling.verdict is not verdict for ruling in last_rulings(standing)):
            return None  # It waits to be adjudicated again.
        return verdict if 2 * votes > len(reads) else None

    def was_read_as_planned(self, number: int) -> bool:
        """A read that was set aside fills its place here.

        Otherwise only the disputes that were ruled on would keep a verdict, and they are no random part.
        """
        made = self._deciding_reads(number) | self.set_aside_reads.get(number, {})
        return has_its_reads(made.values(), *self._plan_of(number))

    def _deciding(self, number: int) -> list[Decision]:
        newest = self._newest.get(number, [])
        return deciding_in_the_demo(newest, self._simulated) if self._simulated else newest

    def _deciding_reads(self, number: int) -> dict[str, Decision]:
        if not self._is_left_to_people(number):
            return self.reads.get(number, {})
        reads = (each for each in self._deciding(number) if each.verdict and each.kind is Kind.INDEPENDENT)
        return {read.reader_id: read for read in reads}

    def _is_left_to_people(self, number: int) -> bool:
        """In the demo, whose simulated readers then count only towards agreement."""
        if not self._simulated:
            return False
        return self._simulated.isdisjoint(each.reader_id for each in self._deciding(number))

    def _outcome_before(self, reads: Sequence[Decision]) -> Outcome:
        return outcome_of(reads, Rule.UNANIMOUS, *self.planned.get(reads[0].sample_uid, UNPLANNED))

    def _plan_of(self, number: int) -> Planned:
        return self._deciding_plans.get(self.places[number].uid, UNPLANNED)
