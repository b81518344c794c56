"""What a release says of the audit: counts and checks' names, since a flag's message may quote a path."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from medreview.domain.flag import AUDIT, Severity
from medreview.domain.version import NEW_VERSION
from medreview.store.project import Project


@dataclass(frozen=True)
class CheckFacts:
    """Counts of the samples that one check flags, after fixes and before readers' corrections."""

    check: str
    severity: Severity
    samples: int
    in_test: int
    in_development: int


@dataclass(frozen=True)
class AuditFacts:
    audited: int  # Samples.
    unaudited: int
    flagged: int
    flagged_in_test: int
    checks: list[CheckFacts]
    findings: list[str]  # The checks that doubt a dataset as a whole.


def audit_facts(
    project: Project, dataset: str | None, test: Collection[int], development: Collection[int]
) -> AuditFacts:
    audited, counted, unaudited = project.flags.audited(), 0, 0
    flagged: dict[tuple[Severity, str], set[int]] = defaultdict(set)
    findings: set[str] = set()
    for each in project.samples.datasets_named(dataset):
        standing = set(project.samples.scan_keys(each)[0])
        if each.id not in audited:
            unaudited += len(standing)
        elif standing:
            unseen = _unseen(project, each.id, standing)
            counted, unaudited = counted + len(standing) - unseen, unaudited + unseen
            for tally in project.flags.tallies(each.id):
                if tally.source == AUDIT:
                    flagged[tally.severity, tally.check] |= standing.intersection(tally.numbers)
            doubts = (one for one in project.flags.findings(each.id) if one.severity is not Severity.NOTE)
            findings.update(one.check for one in doubts)
    in_test, in_development, every = set(test), set(development), set().union(*flagged.values())
    checks = [
        CheckFacts(check, severity, len(numbers), len(numbers & in_test), len(numbers & in_development))
        for (severity, check), numbers in sorted(flagged.items())
        if numbers
    ]
    return AuditFacts(
        counted, unaudited, len(every), len(every & in_test), checks, sorted(findings - {NEW_VERSION})
    )


def _unseen(project: Project, dataset_id: int, numbers: set[int]) -> int:
    """How many of them a version brought in after the audit."""
    if not any(each.check == NEW_VERSION for each in project.flags.findings(dataset_id)):
        return 0
    origin, later = project.samples.lineage().origin, project.versions.since_audit(dataset_id)
    return sum(origin(number) in later for number in numbers)
