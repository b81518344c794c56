"""The demo's audit, made ahead, since reading every scan would hold up the demo's first opening."""

from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from medreview.domain.flag import AUDIT, Finding, Flag
from medreview.domain.pictures import TEXT_IN_IMAGE
from medreview.runtime.resource_files import RESOURCES
from medreview.store.project import Project

AUDIT_FILE = RESOURCES / "demo_audit.json"
_TEXT_NOT_READ = "Burnt-in text was not checked in the demo’s pictures."


@dataclass(frozen=True)
class StoredAudit:
    samples: list[str]  # The uids of those that were audited.
    flags: list[Flag]
    findings: list[Finding]

    def to_json(self) -> bytes:
        return TypeAdapter(StoredAudit).dump_json(self, indent=1, exclude_defaults=True) + b"\n"


def audit_afresh(project: Project) -> StoredAudit:
    """Of a project that holds the demo's samples and nothing else."""
    from medreview.audit.job import audit  # Opening the demo needs none of the checks.

    audit(project, read_text=False)
    (dataset,) = project.samples.datasets()
    flags = sorted(project.flags.of(dataset.id, AUDIT), key=lambda flag: (flag.sample_uid, flag.check))
    findings = [  # The audit's own words depend on what is installed where it ran.
        replace(each, message=_TEXT_NOT_READ) if each.check == TEXT_IN_IMAGE else each
        for each in project.flags.findings(dataset.id)
    ]
    return StoredAudit(_uids(project), flags, findings)


def add_stored_audit(project: Project) -> None:
    """Never over the user's own audit, and never on other samples than it was made of."""
    datasets = project.samples.datasets_named("demo")
    if len(datasets) > 1 or datasets[0].id in project.flags.audited():
        return
    stored = TypeAdapter(StoredAudit).validate_json(AUDIT_FILE.read_bytes())
    if stored.samples == _uids(project):
        project.flags.replace(AUDIT, datasets[0].id, stored.flags, stored.findings)


def _uids(project: Project) -> list[str]:
    return sorted(place.uid for place in project.samples.places(project.samples.numbers_as_imported("demo")))
