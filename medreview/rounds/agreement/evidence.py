"""How far the readers agree on the evidence: on approving it, and in their edits of one mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from medreview.domain.decision import Kind
from medreview.domain.evidence import Item, ItemDecision, ItemVerdict, MaskEdit
from medreview.domain.item_outcome import standing_decisions
from medreview.domain.outcome import Rule
from medreview.domain.wording import counted
from medreview.imaging.mask_overlap import dice, volume_difference
from medreview.imaging.stored_masks import structure_of
from medreview.rounds.ledger import Ledger
from medreview.settling.checked_items import CheckedItems
from medreview.stats.agreement import Sums, terms
from medreview.stats.intervals import Estimate, Resampled
from medreview.stats.sampling import grouped


@dataclass(frozen=True)
class CountedFigure(Estimate):
    n: int = 0
    unit: str = "item"

    def with_n(self, style: str = ".2f") -> str:
        return f"{self.text(style)}, n = {counted(self.n, self.unit)}"

    def to_record(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high, "n": self.n}


@dataclass(frozen=True)
class EditPair:
    item: Item
    samples: list[int]  # The numbers of those on its scan.
    readers: tuple[str, str]
    dice: float
    volume_difference: float  # As a share of the mean of the two.


@dataclass(frozen=True)
class EvidenceAgreement:
    items: int  # With an independent decision.
    cases: int  # Behind the items that two or more decided.
    approval: CountedFigure
    approval_kappa: CountedFigure
    dice: CountedFigure
    volume_difference: CountedFigure
    edits: list[EditPair]

    @property
    def figures(self) -> list[tuple[str, CountedFigure, str]]:
        """Each with its name and its number format."""
        return [
            ("Agreement on approval", self.approval, ".2f"),
            ("Fleiss’ kappa on approval", self.approval_kappa, ".2f"),
            ("Dice between edits", self.dice, ".2f"),
            ("Volume difference between edits", self.volume_difference, ".1%"),
        ]

    def to_record(self) -> dict[str, Any]:
        names = ("approval", "approval_kappa", "dice", "volume_difference")
        edits = [
            {"item": each.item.id, "name": each.item.name, "readers": each.readers}
            | {"dice": each.dice, "volume_difference": each.volume_difference}
            for each in self.edits
        ]
        figures = {name: getattr(self, name).to_record() for name in names}
        return {"items": self.items, "cases": self.cases, **figures, "edits": edits}


def checked_items(ledger: Ledger) -> list[Item]:
    """Those with any decision, of the ledger's dataset."""
    checked = ledger.settlement(Rule.UNANIMOUS).checked
    index, among = checked.index, ledger.among
    return [
        item
        for item in checked.decided.values()
        if among is None or any(index.numbers_on(scan)[0] in among for scan in index.scans_with([item]))
    ]


def independent_decisions(checked: CheckedItems, item: Item) -> list[ItemDecision]:
    """All about one version of its file. A reader whose history forked has no one verdict."""
    standing = standing_decisions(checked.decisions(item), checked.content(item))
    by_reader = grouped(
        (each for each in standing if each.kind is Kind.INDEPENDENT), lambda one: one.reader_id
    )
    sole = sorted((own[0] for own in by_reader if len(own) == 1), key=lambda each: each.content)
    return max(grouped(sole, lambda each: each.content), key=len, default=[])


def evidence_agreement(ledger: Ledger) -> EvidenceAgreement:
    checked = ledger.settlement(Rule.UNANIMOUS).checked
    decided = {item: independent_decisions(checked, item) for item in checked_items(ledger)}
    paired = {item: decisions for item, decisions in decided.items() if len(decisions) > 1}
    counts = np.zeros((len(paired), 2))
    for row, decisions in zip(counts, paired.values(), strict=True):
        approved = sum(each.verdict is ItemVerdict.APPROVED for each in decisions)
        row[:] = approved, len(decisions) - approved
    approvals = Resampled(terms(counts), _case_codes(list(paired)))
    edits = [pair for item, decisions in paired.items() for pair in _edit_pairs(ledger, item, decisions)]
    scores = np.array([(each.dice, each.volume_difference, 1.0) for each in edits]).reshape(-1, 3)
    means = Resampled(scores, _case_codes([each.item for each in edits]))
    return EvidenceAgreement(
        sum(map(bool, decided.values())),
        len({item.case for item in paired}),
        _counted(approvals.estimate(lambda sums: Sums(sums).observed()), len(paired), "item"),
        _counted(approvals.estimate(lambda sums: Sums(sums).fleiss_kappa()), len(paired), "item"),
        _counted(means.estimate(lambda sums: sums[..., 0] / sums[..., 2]), len(edits), "pair"),
        _counted(means.estimate(lambda sums: sums[..., 1] / sums[..., 2]), len(edits), "pair"),
        edits,
    )


def _counted(estimate: Estimate, n: int, unit: str) -> CountedFigure:
    return CountedFigure(estimate.value, estimate.low, estimate.high, n, unit)


def _case_codes(items: Sequence[Item]) -> np.typing.NDArray[np.int64]:
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(item.case, len(codes)) for item in items], np.int64)


def _edit_pairs(ledger: Ledger, item: Item, decisions: list[ItemDecision]) -> list[EditPair]:
    edits = {
        ledger.readers[each.reader_id].name: each.edit
        for each in decisions
        if isinstance(each.edit, MaskEdit)
    }
    if len(edits) < 2:
        return []
    index = ledger.settlement(Rule.UNANIMOUS).index
    samples = index.numbers_on(index.scans_with([item])[0])
    masks = {reader: structure_of(edit, item.name) for reader, edit in edits.items()}
    return [
        EditPair(
            item,
            samples,
            (one, other),
            dice(masks[one], masks[other]),
            volume_difference(masks[one], masks[other]),
        )
        for one, other in combinations(sorted(masks, key=str.casefold), 2)
    ]
