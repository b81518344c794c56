"""What the lead's fixes did, for exports and releases. They are told apart from reads, and name nobody."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from medreview.rounds.ledger import Ledger
from medreview.store.project import Project

FIXES_FILE = "fixes.csv"
FIX_COLUMNS = ("fix", "kind", "subject", "made_at", "dataset", "id", "changed")


@dataclass(frozen=True)
class FixFacts:
    """Counts of samples."""

    changed: int
    dropped: int
    read_before: int  # Those of both with a verdict on text that no longer stands.
    in_test: int


def fix_facts(ledger: Ledger, dataset: str | None, test: Collection[int]) -> FixFacts | None:
    changed, dropped = changed_and_dropped(ledger.project, dataset)
    if not changed and not dropped:
        return None
    read_before = set(map(ledger.project.samples.lineage().latest, ledger.retired_reads))
    return FixFacts(
        len(changed), len(dropped), len(read_before & (changed | dropped)), len(changed.intersection(test))
    )


def changed_and_dropped(project: Project, dataset: str | None) -> tuple[set[int], set[int]]:
    """The numbers of their latest versions. One that was changed and then dropped counts as dropped."""
    lineage = project.samples.lineage()
    if not lineage.last_fix:
        return set(), set()
    among = set(project.samples.numbers_with_dropped(dataset=dataset or ""))
    return (among & lineage.origins.keys()) - lineage.dropped, among & lineage.dropped


def fix_rows(project: Project, dataset: str | None) -> Iterator[dict[str, object]]:
    """One for each sample of each fix that stands."""
    for fix in project.fixes.standing():
        changed_fields = project.fixes.changed_fields(fix)
        for name in project.samples.names(list(changed_fields)):
            if not dataset or name.dataset.name == dataset:
                changed = "; ".join(changed_fields[name.number])
                cells = fix.number, fix.kind, fix.subject, fix.made_at, name.dataset.name, name.id, changed
                yield dict(zip(FIX_COLUMNS, cells, strict=True))
