"""What each row of a release says of its own review: counts, and never a reader's name or note."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from medreview.domain.outcome import Outcome, Status, current_adjudication
from medreview.domain.verdict import Verdict
from medreview.rounds.ledger import Ledger

REVIEW_FIELDS = ("votes", "adjudicated", "fixed", "original_answer")


@dataclass(frozen=True)
class RowReview:
    votes: dict[str, int] = field(default_factory=dict)  # Independent reads, by verdict.
    adjudicated: bool = False
    fixed: bool = False
    original_answer: str | None = None  # As imported, if a correction or a fix changed the sample.

    def to_record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"votes": {each.value: self.votes.get(each, 0) for each in Verdict}}
        if self.adjudicated:
            record["adjudicated"] = True
        if self.fixed:
            record["fixed"] = True
        if self.original_answer is not None:
            record["original_answer"] = self.original_answer
        return record

    def added_to(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The source's own fields of these names must not pass for this review's."""
        renamed = {f"source_{name}": record[name] for name in REVIEW_FIELDS if name in record}
        others = {name: value for name, value in record.items() if name not in REVIEW_FIELDS}
        return others | renamed | self.to_record()


UNREVIEWED = RowReview()


def row_reviews(
    ledger: Ledger, outcomes: Mapping[int, Outcome], released: Collection[int]
) -> dict[int, RowReview]:
    """Of the released samples that were read, corrected or fixed."""
    samples, released = ledger.project.samples, set(released)
    lineage = samples.lineage()
    fixed = released & lineage.origins.keys()
    corrected = {number for number, each in outcomes.items() if each.status is Status.CORRECTED}
    changed = sorted(fixed | (corrected & released))
    as_they_came = samples.each([lineage.origin(number) for number in changed])
    answers = {number: each.sample.given_answer for number, each in zip(changed, as_they_came, strict=True)}
    return {
        number: RowReview(
            dict(Counter(str(read.verdict) for read in ledger.reads.get(number, {}).values())),
            current_adjudication(ledger.standing(number)) is not None,
            number in fixed,
            answers.get(number),
        )
        for number in sorted((released & ledger.places.keys()).union(changed))
    }
