"""The stored flags and findings, as counts, as JSON and as text."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, TypedDict

from medreview.audit.suspect_import import SUSPECT_IMPORT
from medreview.domain.fix import Fix
from medreview.domain.flag import Finding, Flag, Severity
from medreview.store.flags import FlagCount
from medreview.store.project import Project

_EXAMPLES = 5


class FlagRecord(TypedDict):
    sample: str
    check: str
    severity: Severity
    message: str
    dataset: str
    label: str | None
    others: list[str]
    model_labelled: bool


class AuditRecord(TypedDict):
    """What `audit --json` prints."""

    samples: int
    flags: list[FlagRecord]
    findings: list[dict[str, Any]]


@dataclass(frozen=True)
class Overview:
    """Each part with its dataset's name."""

    tallies: list[tuple[str, FlagCount]]
    findings: list[tuple[str, Finding]]
    unaudited: list[str]
    samples: int = 0  # In the datasets asked about.
    fixes: list[Fix] = field(default_factory=list)  # The whole project's log.


def overview(project: Project, dataset: str | None = None) -> Overview:
    datasets, audited = project.samples.datasets_named(dataset), project.flags.audited()
    findings = [(each.name, finding) for each in datasets for finding in project.flags.findings(each.id)]
    return Overview(
        [
            (each.name, tally)
            for each in datasets
            for tally in project.flags.tallies(each.id, as_corrected=True)
        ],
        sorted(findings, key=lambda each: list(Severity).index(each[1].severity)),
        list(dict.fromkeys(each.name for each in datasets if each.id not in audited)),
        len(project.samples.numbers(dataset=dataset or "")),
        project.fixes.log(),
    )


def audit_record(project: Project, dataset: str | None = None) -> AuditRecord:
    flags = [
        flag for each in project.samples.datasets_named(dataset) for flag in project.flags.doubts(each.id)
    ]
    uids = {uid for flag in flags for uid in (flag.sample_uid, *flag.evidence.others)}
    numbers = project.samples.numbers_by_uid(uids)
    names = dict(zip(numbers, project.samples.names(list(numbers.values())), strict=True))

    def record(flag: Flag) -> FlagRecord:
        name = names[flag.sample_uid]
        return {
            "sample": name.id,
            "check": flag.check,
            "severity": flag.severity,
            "message": flag.message,
            "dataset": name.dataset.name,
            "label": flag.evidence.label,
            "others": [names[uid].id for uid in flag.evidence.others if uid in names],
            "model_labelled": bool(flag.evidence.made_by),
        }

    found = overview(project, dataset)
    return {
        "samples": found.samples,
        "flags": [record(flag) for flag in sorted(flags, key=lambda flag: numbers[flag.sample_uid])],
        "findings": [
            {"check": each.check, "severity": each.severity, "message": each.message}
            | {"dataset": name, "figures": each.figures}
            for name, each in found.findings
        ],
    }


def audit_text(record: AuditRecord) -> str:
    """A few examples of each check. The JSON has every flag."""
    by_check: dict[tuple[str, str, str], list[str]] = {}
    for flag in record["flags"]:
        group = by_check.setdefault((flag["dataset"], flag["severity"], flag["check"]), [])
        origin = " (model-labelled)" if flag["model_labelled"] else ""
        group.append(f"  {flag['sample']}: {flag['message']}{origin}")
    counts = Counter(flag["severity"] for flag in record["flags"])
    totals = f"Errors: {counts[Severity.ERROR]:,}. Warnings: {counts[Severity.WARNING]:,}."
    lines = [f"{totals} Samples audited: {record['samples']:,}."]
    suspects = [each for each in record["findings"] if each["check"] == SUSPECT_IMPORT]
    lines += map(_finding_line, suspects)
    explained = {(each["dataset"], check) for each in suspects for check in each["figures"]["checks"]}
    for (dataset, severity, check), group in sorted(by_check.items()):
        examples = 1 if (dataset, check) in explained else _EXAMPLES
        lines += [f"{dataset}, {severity}, {check}: {len(group):,}", *group[:examples]]
        if len(group) > examples:
            lines.append(f"  and {len(group) - examples:,} more, which --json lists")
    lines += [_finding_line(each) for each in record["findings"] if each not in suspects]
    return "\n".join(lines)


def _finding_line(finding: dict[str, Any]) -> str:
    return f"{finding['dataset']}, {finding['severity']}: {finding['message']}"
