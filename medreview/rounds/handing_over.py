"""Gives some of a round to one more reader, as a part of its own: packets that are out never change."""

from dataclasses import dataclass, replace
from itertools import accumulate
from uuid import UUID, uuid5

from medreview.domain.decision import Reader, now
from medreview.domain.errors import MedReviewError
from medreview.domain.panel import RoundState
from medreview.domain.round import Assignment, Purpose, RoundDesign, Sequel
from medreview.domain.wording import counted
from medreview.rounds.asked_items import cases_with_evidence
from medreview.rounds.ledger import Ledger
from medreview.rounds.managing import reader_called, round_called
from medreview.rounds.planning import Panellist, PlannedRound, items_of, queue_of, readers_of, scan_of
from medreview.rounds.planting.decoy_cases import Planter, what_was_planted
from medreview.rounds.progress import RoundWork, Work
from medreview.settling.items import ItemIndex
from medreview.stats.sampling import grouped, shuffled
from medreview.store.project import Project

_Entries = list[tuple[str, Purpose]]
_LATE = "What {0} sends back later still merges."
_SAID = {
    Sequel.ADDED: "Their reads vote, but no sample waits for them.",
    Sequel.REPLACED: "The reads that {0} made still vote, unless you set {0} aside. " + _LATE,
    Sequel.HANDED_OVER: _LATE,
    Sequel.THIRD_READ: (
        "The packet holds nobody's verdict. Two of three then settle a sample only under the rule that more "
        "than half agree."
    ),
}


@dataclass(frozen=True)
class Handover:
    sequel: Sequel
    to: Panellist
    round: str = ""  # Its name or number.
    source: str = ""  # The reader who is replaced, or whose unread samples are handed over.


def plan_handover(ledger: Ledger, handover: Handover) -> PlannedRound:
    """The ledger is of the whole project."""
    project, sequel = ledger.project, handover.sequel
    round_id = round_called(project, handover.round).id
    work = Work(ledger).rounds[round_id]
    first, (reader,) = work.round, readers_of(project, [handover.to])
    may_go_on = work.state is RoundState.OPEN or (work.state, sequel) == (
        RoundState.CLOSED,
        Sequel.THIRD_READ,
    )
    if not may_go_on:
        raise MedReviewError(f"{first.name} is {work.state}. Reopen it first.")
    design = RoundDesign(part_of=first.id, sequel=sequel.value)
    if sequel is Sequel.ADDED:
        if reader.id in work.given:
            raise MedReviewError(f"{reader.name} already reads in {first.name}.")
        wanted, note = work.asked, _SAID[sequel]
    elif sequel is Sequel.THIRD_READ:
        wanted, note = work.split, _SAID[sequel]
    else:
        source = _reader_in(project, work, handover.source)
        design["relieves"], note = source.id, _SAID[sequel].format(source.name)
        is_whole = sequel is Sequel.REPLACED
        wanted = work.given[source.id] & work.asked if is_whole else work.to_hand_over(source.id)
    unit, notes = "item" if work.is_of_items else "sample", [note]
    if not wanted:
        raise MedReviewError(f"{first.name} has no {unit} that needs such a read.")
    new = wanted - work.given.get(reader.id, set()) - _judged_by(project, reader)
    if not new:
        raise MedReviewError(f"{reader.name} has judged or been given all of these. Name somebody else.")
    if sequel is Sequel.ADDED:
        new = _a_share(project, work, new, reader)
    elif len(new) < len(wanted):
        left = counted(len(wanted) - len(new), unit)
        notes.append(f"Left for somebody else: {left} that {reader.name} has judged or been given.")
    if work.is_of_items:
        cases = _checks(project, work, new)
        entries = [each for case in cases for each in case]
        design |= {"samples": len(cases), "pool": len(cases), "items": len(new)}
    else:
        entries = _reads(project, work, new, reader)
        design |= {"samples": len(new), "pool": len(new)}
        if share := first.design.get("planted"):
            others = work.asked - work.given.get(reader.id, set())
            pool = sorted(project.samples.numbers_by_uid(others).values())
            entries = Planter(project, pool, share).planted_in(entries, reader.id)
            notes += what_was_planted([entries], share)
    number = len(work.parts) + 1
    part = replace(
        first,
        id=str(uuid5(UUID(first.id), repr((number, reader.id, sorted(new))))),
        name=f"{first.name} part {number}",
        representative=False,
        design=design,
        made_at=now(),
    )
    given, one_file = Assignment(part.id, reader.id, entries), first.design.get("one_file", False)
    return PlannedRound(part, [reader], [given], tuple(notes), one_file=one_file)


def packets_again(project: Project, round_name: str, name: str) -> list[PlannedRound]:
    """All of one reader's in a round, in place of lost ones. They start from what has been merged."""
    first, reader = round_called(project, round_name), reader_called(project, name)
    parts = {each.id: each for each in project.rounds.all() if each.first_id == first.id}
    own = [each for each in project.rounds.assignments() if each.reader_id == reader.id]
    one_file = first.design.get("one_file", False)
    again = [
        PlannedRound(parts[each.round_id], [reader], [each], one_file=one_file)
        for each in own
        if each.round_id in parts
    ]
    if not again:
        raise MedReviewError(f"{reader.name} does not read in {first.name}.")
    return again


def _reader_in(project: Project, work: RoundWork, name: str) -> Reader:
    reader = reader_called(project, name)
    if reader.id not in work.given:
        raise MedReviewError(f"{reader.name} does not read in {work.round.name}.")
    return reader


def _judged_by(project: Project, reader: Reader) -> set[str]:
    samples = {each.sample_uid for each in project.decisions.log(reader.id)}
    return samples | {each.item_id for each in project.evidence.log(reader.id)}


def _a_share(project: Project, work: RoundWork, keys: set[str], reader: Reader) -> set[str]:
    """As much as each of the first readers got, in whole scans or cases, drawn at random."""
    first_readers = sum(each.round_id == work.round.id for each in project.rounds.assignments())
    share = len(work.asked) * work.round.reads_per_sample / first_readers
    if work.is_of_items:
        groups = [[key for key, _ in case if key in keys] for case in _cases(project, work)]
    else:
        places = project.samples.places(sorted(project.samples.numbers_by_uid(keys).values()))
        groups = [[place.uid for place in scan] for scan in grouped(places, scan_of)]
    groups = shuffled(filter(None, groups), reader.id, lambda group: group[0])
    before = accumulate(map(len, groups), initial=0)
    return {key for group, taken in zip(groups, before, strict=False) if taken < share for key in group}


def _reads(project: Project, work: RoundWork, uids: set[str], reader: Reader) -> _Entries:
    """With the round's share of repeats, and its practice cases for a newcomer."""
    places = project.samples.places(sorted(project.samples.numbers_by_uid(uids).values()))
    queue = queue_of(grouped(places, scan_of), work.round.design.get("repeats", 0.0), reader.id)
    if reader.id in work.given:
        return queue
    first = next(each for each in project.rounds.assignments() if each.round_id == work.round.id)
    return [(uid, Purpose.PRACTICE) for uid in first.uids(Purpose.PRACTICE)] + queue


def _checks(project: Project, work: RoundWork, item_ids: set[str]) -> list[_Entries]:
    """Each case that has one of these items comes whole."""
    cases = (case for case in _cases(project, work) if any(key in item_ids for key, _ in case))
    return [[(key, why) for key, why in case if why is Purpose.CARRIED or key in item_ids] for case in cases]


def _cases(project: Project, work: RoundWork) -> list[_Entries]:
    """Of a round that asks for evidence: the samples and the items of each."""
    given = (each for each in project.rounds.assignments() if each.round_id == work.round.id)
    carried = project.samples.numbers_by_uid({uid for each in given for uid in each.uids(Purpose.CARRIED)})
    index, cases = ItemIndex(project), []
    for numbers in cases_with_evidence(index, list(carried.values())):
        case = list(project.samples.places(numbers))
        cases.append([(place.uid, Purpose.CARRIED) for place in case] + items_of(index, case))
    return cases
