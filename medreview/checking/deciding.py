"""One case's evidence as it stands, and a decision on it. They may read scans, so call them in a job."""

from dataclasses import dataclass

from medreview.checking.updating import bring_up_to_date
from medreview.domain.evidence import ItemDecision
from medreview.domain.outcome import Outcome, Rule
from medreview.domain.progress import Progress, no_progress
from medreview.rounds.ledger import Ledger
from medreview.settling.items import ItemIndex
from medreview.settling.settlement import CheckedItem, SampleEvidence
from medreview.store.samples import StoredSample


@dataclass(frozen=True)
class SettledCase:
    """By all readers' decisions, so a blinded reader is not to be shown it."""

    items: list[CheckedItem]  # Those that settle most first.
    samples: dict[int, SampleEvidence]  # By number.
    outcomes: dict[int, Outcome]  # Of those that are read, or that the evidence decides.


def settle_case(
    index: ItemIndex, stored: StoredSample, rule: Rule = Rule.UNANIMOUS, progress: Progress = no_progress
) -> SettledCase:
    """A scan is read only if its files or its edits have changed since the last time."""
    scans = index.scans_of_case(stored)
    settlement = Ledger(index.project).settlement_of(index, rule, scans)
    bring_up_to_date(settlement, progress)
    samples = {each.number: each for scan in scans for each in settlement.samples_on(scan)}
    outcomes = {number: each for number, each in settlement.settle().outcomes.items() if number in samples}
    return SettledCase(settlement.items(scans), samples, outcomes)


def decide(
    index: ItemIndex,
    stored: StoredSample,
    decision: ItemDecision,
    rule: Rule = Rule.UNANIMOUS,
    progress: Progress = no_progress,
) -> SettledCase:
    """The decision is on the disk before any scan is read, and stays if the rest fails or is cancelled."""
    index.project.evidence.append([decision])
    return settle_case(index, stored, rule, progress)
