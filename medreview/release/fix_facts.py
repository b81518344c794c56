"""What the lead's fixes did, for exports and releases. They are told apart from reads, and name nobody."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from medreview.domain.fix import FixKind
from medreview.rounds.ledger import Ledger
from medreview.store.project import Project

FIXES_FILE = "fixes.csv"
FIX_COLUMNS = ("fix", "kind", "subject", "made_at", "dataset", "id", "changed")
_BY_CHECK = re.compile("(?:chosen by id )?flagged “(.*?)”")


@dataclass(frozen=True)
class OneFix:
    """It leaves out the lead's own words: a question may have been reworded to take a name out."""

    kind: FixKind
    made_on: str
    check: str  # The one that flagged its samples, if they were chosen so.
    fields: list[str]
    samples: int
    in_test: int


@dataclass(frozen=True)
class FixFacts:
    """Counts of samples."""

    changed: int
    dropped: int
    read_before: int  # Those of both with a verdict on text that no longer stands.
    in_test: int
    each: list[OneFix]


def fix_facts(ledger: Ledger, dataset: str | None, test: Collection[int]) -> FixFacts | None:
    changed, dropped = changed_and_dropped(ledger.project, dataset)
    if not changed and not dropped:
        return None
    read_before = set(map(ledger.project.samples.lineage().latest, ledger.retired_reads))
    return FixFacts(
        len(changed),
        len(dropped),
        len(read_before & (changed | dropped)),
        len(changed.intersection(test)),
        list(_each_fix(ledger.project, changed | dropped, set(test))),
    )


def _each_fix(project: Project, among: set[int], test: set[int]) -> Iterator[OneFix]:
    latest = project.samples.lineage().latest
    for fix in project.fixes.standing():
        changed = {latest(number): fields for number, fields in project.fixes.changed_fields(fix).items()}
        numbers = among.intersection(changed)
        if numbers:
            check = _BY_CHECK.match(fix.subject)
            fields = sorted({name for number in numbers for name in changed[number]})
            named = check[1] if check else ""
            yield OneFix(fix.kind, fix.made_at[:10], named, fields, len(numbers), len(numbers & test))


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
