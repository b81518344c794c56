"""Decides each sample by its reads and its evidence together. Every outcome that counts comes from here."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from medreview.domain.decision import Decision, Kind, MaskName
from medreview.domain.evidence import Item, ItemKind
from medreview.domain.followed import Followed, Follows
from medreview.domain.item_outcome import ItemOutcome, ItemStatus
from medreview.domain.outcome import (
    IDENTIFIED,
    NOT_REVIEWED,
    Outcome,
    Rule,
    Status,
    current_adjudication,
    marks_of_wrong_masks,
    outcome_of,
)
from medreview.domain.progress import Progress, no_progress, reported
from medreview.domain.reads_and_edits import why_left_behind, why_overtaken, with_new_working
from medreview.domain.verdict import Reason
from medreview.settling.checked_items import UNCONFIRMED, CheckedItems, Plans
from medreview.settling.items import ItemIndex, ScanKey
from medreview.store.samples import SamplePlace

ON_REJECTED = Outcome(Status.UNRESOLVED, "it rests on evidence that a reader rejected", by_evidence=True)
MARKED = ItemOutcome(ItemStatus.UNRESOLVED, "a reader marked it wrong on a question")
_ACCEPTED = Outcome(Status.ACCEPTED, by_evidence=True)


class Reads(NamedTuple):
    place: SamplePlace
    newest: list[Decision]  # Withdrawals included.


class SampleEvidence(NamedTuple):
    number: int
    items: list[Item]  # That it rests on.
    followed: Followed | None  # None where the rules have not been asked, or not since something changed.


@dataclass(frozen=True)
class CheckedItem:
    item: Item
    outcome: ItemOutcome
    samples: list[int]


@dataclass
class Settled:
    """Samples go by their number."""

    outcomes: dict[int, Outcome] = field(default_factory=dict)  # Only those with a read, or that it decides.
    outdated: set[int] = field(default_factory=set)  # Not passed, and an edit may have changed them.
    in_doubt: set[int] = field(default_factory=set)  # On an edit or a rejection that is not yet settled.
    standing: dict[int, list[Decision]] = field(default_factory=dict)  # Reads, less the marks since mended.
    marked: set[str] = field(
        default_factory=set
    )  # The ids of items that a reader's mark still counts against.


class Settlement:
    """It reads no image. What is missing or stale passes no sample, and is noted in `checked.results`."""

    def __init__(
        self,
        index: ItemIndex,
        rule: Rule,
        reads: Mapping[int, Reads],
        plans: Plans,
        scans: list[ScanKey] | None = None,
        simulated: Set[str] = frozenset(),
    ) -> None:
        """`plans` is by sample uid and by item id. With `scans`, it knows of their items alone.

        `simulated` holds the ids of the demo's readers, who give way to sound evidence.
        """
        self._simulated = simulated
        self.index, self.checked = index, CheckedItems(index, rule, plans, scans)
        self._rule, self._reads, self._plans = rule, reads, plans
        self._settled: Settled | None = None

    def settle(self) -> Settled:
        if self._settled is None:
            self._settled = self._settle()
        return self._settled

    def forget(self) -> None:
        """Once more has been worked out."""
        self.checked.forget()
        self._settled = None

    def items(self, scans: Sequence[ScanKey], progress: Progress = no_progress) -> list[CheckedItem]:
        """Those that settle most first."""
        items = {item.id: item for scan in scans for item in self.index.items_on(scan).values()}
        resting: dict[str, list[int]] = {item_id: [] for item_id in items}
        for scan in reported(self.index.scans_with(items.values()), progress, "Listing the evidence", 50):
            for sample in self.samples_on(scan):
                for item in sample.items:
                    resting.get(item.id, []).append(sample.number)
        checked = [CheckedItem(item, self._shown_outcome(item), resting[item.id]) for item in items.values()]
        return sorted(checked, key=lambda each: -len(each.samples))

    def warnings(self) -> list[str]:
        """Of decisions that settle nothing, for a cause that their readers cannot know of."""
        outcomes = {item: self.checked.outcome(item) for item in self.checked.decided.values()}
        unconfirmed = [item for item, each in outcomes.items() if each.why == UNCONFIRMED]
        results, warnings = self.checked.results, []
        if lapsed := sum(each.status is ItemStatus.LAPSED for each in outcomes.values()):
            warnings.append(
                f"Checked evidence whose file has changed since, and is to be checked again: {lapsed:,}."
            )
        if unconfirmed:
            warnings.append(
                f"Checked evidence that could not be read, and so settles nothing: {len(unconfirmed):,}. "
                f"The first: “{unconfirmed[0].name}”. {results.problem_of(unconfirmed[0])}"
            )
        elif results.failed:
            cause = next(iter(results.failed.values()))
            warnings.append(f"Some answers could not be worked out from their evidence. {cause}")
        return warnings

    def samples_on(self, scan: ScanKey) -> Iterator[SampleEvidence]:
        items, numbers = self.index.items_on(scan), self.index.numbers_on(scan)
        outcomes = [self.checked.outcome(item) for item in items.values()]
        followed = None
        if any(each.is_sound for each in outcomes) and all(each.why != UNCONFIRMED for each in outcomes):
            followed = self.checked.results.followed(scan, self.checked.edits_on(scan))
        for place, masks in enumerate(self.checked.results.masks_under(scan)):
            result = followed[place] if followed else None
            under = {items[mask].id: items[mask] for mask in (*masks, *(result.masks if result else ()))}
            yield SampleEvidence(numbers[place], list(under.values()), result)

    def _settle(self) -> Settled:
        settled = Settled()
        for number, (place, newest) in self._reads.items():
            newest = self._without_mended_marks(place, newest)
            settled.standing[number] = [each for each in newest if each.verdict]
            plan = self._plans.get(place.uid, (1, None))
            settled.outcomes[number] = outcome_of(newest, self._rule, *plan)
            for mark in marks_of_wrong_masks(settled.standing[number]):
                settled.marked.update(item.id for item in self._items_meant(place, mark))
        for scan in self.index.scans_with(self.checked.decided.values()):
            for sample in self.samples_on(scan):
                self._settle_sample(sample, settled)
        return settled

    def _settle_sample(self, sample: SampleEvidence, settled: Settled) -> None:
        """The first that fits decides: evidence against it, its reads, then sound evidence."""
        number, items, followed = sample
        under = [self.checked.outcome(item) for item in items]
        state = followed.state if followed else Follows.NEEDS_A_READ
        by_reads = settled.outcomes.get(number, NOT_REVIEWED)
        is_settled = state is not Follows.NEEDS_A_READ and _are_sound(items, under, settled.marked)
        if is_settled and self._has_only_simulated_reads(number, settled):
            by_reads, settled.standing[number] = NOT_REVIEWED, []
        is_read = by_reads != NOT_REVIEWED
        if is_read:
            uid = self._reads[number].place.uid
            under = [each for each in under if not _holds_regardless(uid, each)]
        edited = [each for each in under if each.edit]

        if by_reads == IDENTIFIED:
            return  # Nothing overrides it.
        if any(map(self.checked.is_in_doubt, items)):
            settled.in_doubt.add(number)
        if any(each.status is ItemStatus.REJECTED for each in under):
            settled.outcomes[number] = ON_REJECTED
        elif is_read:
            settled.outcomes[number] = self._beside_edits(by_reads, settled.standing[number], sample, edited)
        elif followed and is_settled:
            status = Status.ACCEPTED if state is Follows.HOLDS else Status.CORRECTED
            is_plain = status is Status.ACCEPTED and not followed.correction
            settled.outcomes[number] = (
                _ACCEPTED if is_plain else Outcome(status, "", followed.correction, True)
            )
        if edited and not settled.outcomes.get(number, NOT_REVIEWED).is_passed and _may_be_outdated(followed):
            settled.outdated.add(number)

    def _has_only_simulated_reads(self, number: int, settled: Settled) -> bool:
        standing = settled.standing.get(number, [])
        return bool(standing) and all(each.reader_id in self._simulated for each in standing)

    def _shown_outcome(self, item: Item) -> ItemOutcome:
        outcome = self.checked.outcome(item)
        is_marked = item.id in self.settle().marked and outcome.status is not ItemStatus.REJECTED
        return MARKED if is_marked else outcome

    def _items_meant(self, place: SamplePlace, mark: Decision) -> list[Item]:
        """A mark that names no mask may mean any."""
        items = self.index.items_on(ScanKey(place.dataset_id, place.scan))
        masks = [item for item in items.values() if item.kind is ItemKind.MASK]
        return [items[mask] for mask in mark.masks if mask in items] or masks

    def _without_mended_marks(self, place: SamplePlace, newest: list[Decision]) -> list[Decision]:
        return [
            self._as_mended(place, each) if Reason.WRONG_MASK in each.reasons else each for each in newest
        ]

    def _as_mended(self, place: SamplePlace, mark: Decision) -> Decision:
        """A mark says that an item is wrong. An edit that it did not see answers it, and so does a ruling."""
        items = self.index.items_on(ScanKey(place.dataset_id, place.scan))
        mended = {mask for mask, item in items.items() if _answers_mark(self.checked.outcome(item), mark)}
        return mark_without(mark, mended)

    def _beside_edits(
        self, by_reads: Outcome, standing: list[Decision], sample: SampleEvidence, edited: list[ItemOutcome]
    ) -> Outcome:
        ruling = current_adjudication(standing)
        reads = [ruling] if ruling else [each for each in standing if each.kind is not Kind.REPEAT]
        versions = list(map(_versions, edited))
        for read in reads:
            why = why_overtaken(read, versions, sample.followed) or self._why_left_behind(read, sample)
            if why:
                return Outcome(Status.UNRESOLVED, why, by_evidence=True)
        if edited and sample.followed and by_reads.is_passed:
            return replace(by_reads, correction=with_new_working(by_reads.correction, sample.followed))
        return by_reads

    def _why_left_behind(self, read: Decision, sample: SampleEvidence) -> str:
        if not read.edits_seen:
            return ""
        place = self._reads[sample.number].place
        items = self.index.items_on(ScanKey(place.dataset_id, place.scan)).values()
        return why_left_behind(
            read, {each for item in items for each in _versions(self.checked.outcome(item))}
        )


def _may_be_outdated(followed: Followed | None) -> bool:
    """Its answer, trace or boxes."""
    if followed is None:
        return True
    return bool(followed.correction) or (followed.is_moved and followed.state is not Follows.HOLDS)


def _versions(outcome: ItemOutcome) -> set[str]:
    return {each.version for each in outcome.deciding if each.edit}


def _answers_mark(outcome: ItemOutcome, mark: Decision) -> bool:
    """A mark from a packet was made without knowing of any ruling."""
    if not outcome.is_sound:
        return False
    if outcome.edit:
        return _versions(outcome).isdisjoint(mark.edits_seen)
    rulings = (each for each in outcome.deciding if each.kind is Kind.ADJUDICATION)
    return any(mark.round_id or mark.made_at <= each.made_at for each in rulings)


def mark_without(mark: Decision, mended: set[MaskName]) -> Decision:
    """One that names no mask is answered by any."""
    if not mended:
        return mark
    if left := tuple(mask for mask in mark.masks if mask not in mended):
        return replace(mark, masks=left)
    return replace(
        mark, masks=(), reasons=tuple(each for each in mark.reasons if each is not Reason.WRONG_MASK)
    )


def _holds_regardless(uid: str, outcome: ItemOutcome) -> bool:
    return bool(outcome.deciding) and all(uid in each.regardless for each in outcome.deciding)


def _are_sound(items: list[Item], outcomes: list[ItemOutcome], marked: set[str]) -> bool:
    is_marked = any(item.id in marked for item in items)
    return bool(items) and all(each.is_sound for each in outcomes) and not is_marked
