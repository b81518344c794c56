"""What a release says of the checking of evidence, by the log."""

from collections import Counter
from dataclasses import dataclass

from medreview.domain.decision import Kind
from medreview.domain.item_outcome import ItemStatus
from medreview.rounds.agreement.blind_reads import BlindReads, blind_reads
from medreview.rounds.agreement.evidence import (
    EvidenceAgreement,
    checked_items,
    evidence_agreement,
    independent_decisions,
)
from medreview.rounds.ledger import Ledger
from medreview.settling.settlement import Settlement

_DECIDED = (ItemStatus.APPROVED, ItemStatus.EDITED, ItemStatus.REJECTED)


@dataclass(frozen=True)
class EvidenceFacts:
    items: int
    statuses: dict[str, int]
    decisions: int  # Independent ones that stand.
    in_packets: int
    checked_once: int  # Items.
    adjudicated: int
    readers: int
    simulated: int  # Of those readers.
    agreement: EvidenceAgreement
    blind_reads: BlindReads

    def to_record(self) -> dict[str, object]:
        figures = self.agreement.to_record()
        del figures["edits"]  # They name the readers.
        return vars(self) | {"agreement": figures, "blind_reads": self.blind_reads.to_record()}


def evidence_facts(ledger: Ledger, settlement: Settlement) -> EvidenceFacts | None:
    """None if no evidence was checked."""
    checked = settlement.checked
    outcomes = {item: checked.outcome(item) for item in checked_items(ledger) if item.id in checked.decided}
    outcomes = {item: each for item, each in outcomes.items() if each.status is not ItemStatus.UNDECIDED}
    if not outcomes:
        return None
    statuses = Counter(each.status if each.status in _DECIDED else "open" for each in outcomes.values())
    by_item = [independent_decisions(checked, item) for item in outcomes]
    decisions = [each for its_own in by_item for each in its_own]
    rulings = [each for one in outcomes.values() for each in one.deciding if each.kind is Kind.ADJUDICATION]
    readers = {each.reader_id for each in (*decisions, *rulings)}
    return EvidenceFacts(
        len(outcomes),
        {str(status): statuses[status] for status in (*_DECIDED, "open")},
        len(decisions),
        sum(each.round_id is not None for each in decisions),
        sum(len(its_own) == 1 for its_own in by_item),
        len(rulings),
        len(readers),
        sum(ledger.readers[each].simulated for each in readers),
        evidence_agreement(ledger),
        blind_reads(ledger),
    )
