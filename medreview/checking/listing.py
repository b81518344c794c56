"""Every item of a project with where it stands, and how many samples the evidence has settled."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from medreview.checking.updating import current_ledger
from medreview.domain.outcome import BY_EVIDENCE, BY_READ, Rule, Status
from medreview.domain.progress import Progress, no_progress
from medreview.domain.wording import aligned
from medreview.runtime.thread_tuning import as_background_work
from medreview.store.project import Project

_MOST_ROWS = 200


@dataclass(frozen=True)
class EvidenceReport:
    items: list[dict[str, Any]]  # Those that settle most first.
    accepted: int  # Samples, by evidence and with no read.
    corrected: int
    read: int  # Samples that reads passed.
    warnings: list[str]

    def to_record(self) -> dict[str, Any]:
        counts = {"accepted": self.accepted, "corrected": self.corrected}
        return {"items": self.items, "settled_by_evidence": counts, "passed_by_reads": self.read}

    def __str__(self) -> str:
        if not self.items:
            return "No sample in this project has evidence to check, such as a mask or serial reports."
        rows = [
            [each["id"], each["case"], each["name"], f"{len(each['samples']):,}", _standing(each)]
            for each in self.items[:_MOST_ROWS]
        ]
        lines = aligned([["Item", "Case", "Name", "Samples", "Status"], *rows])
        if len(self.items) > _MOST_ROWS:
            lines.append(f"And {len(self.items) - _MOST_ROWS:,} more, which --json lists.")
        return "\n".join([*lines, self.summary])

    @property
    def summary(self) -> str:
        return (
            f"Samples settled by evidence, with no read: {self.accepted:,} accepted, "
            f"{self.corrected:,} corrected. Passed by reads: {self.read:,}."
        )


@as_background_work()
def list_evidence(
    project: Project, rule: Rule = Rule.UNANIMOUS, progress: Progress = no_progress
) -> EvidenceReport:
    settlement = current_ledger(project, rule, progress).settlement(rule)
    checked = settlement.items(settlement.index.every_scan(), progress)
    settlement.checked.results.save()
    names = {each.number: each.id for each in project.samples.names(project.samples.numbers_as_imported())}
    items = [
        {
            "id": each.item.id,
            "case": _case_name(each.item.case),
            "kind": each.item.kind,
            "name": each.item.name,
            "status": each.outcome.status,
            "why": each.outcome.why,
            "samples": [names[number] for number in each.samples],
        }
        for each in checked
    ]
    passed = Counter((each.verified_by, each.status) for each in settlement.settle().outcomes.values())
    return EvidenceReport(
        items,
        passed[BY_EVIDENCE, Status.ACCEPTED],
        passed[BY_EVIDENCE, Status.CORRECTED],
        passed[BY_READ, Status.ACCEPTED] + passed[BY_READ, Status.CORRECTED],
        settlement.warnings(),
    )


def _case_name(case: str) -> str:
    """The patient's id, or else the scan's path."""
    return case.split(" ", 2)[-1]


def _standing(item: dict[str, Any]) -> str:
    return f"{item['status']} ({item['why']})" if item["why"] else str(item["status"])
