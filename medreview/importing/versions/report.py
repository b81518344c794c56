"""What a new version changes, in figures and sentences, and as samples to look at."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from medreview.domain.sample import Sample
from medreview.domain.wording import counted
from medreview.importing.job import ImportReport
from medreview.importing.versions.comparing import Comparison
from medreview.store.sample_json import sample_of


@dataclass(frozen=True)
class VersionReport(ImportReport):
    """The four counts are against the version before."""

    version: int = 2  # The first import is 1.
    unchanged: int = 0
    changed: int = 0
    new: int = 0
    removed: int = 0
    # Of those, how many have a verdict.
    unchanged_read: int = 0
    changed_read: int = 0
    removed_read: int = 0

    @property
    def summary(self) -> str:
        counts = f"{self.unchanged} unchanged, {self.changed} changed, {self.new} new, {self.removed} removed"
        text = f"{self.dataset}, version {self.version}: {counts}."
        if self.unchanged_read:
            text += f" Unchanged samples that keep their reads: {self.unchanged_read}."
        return text + self._images_and_faults


class Difference(NamedTuple):
    """A new sample has no `old`, and a removed one no `new`."""

    old: Sample | None
    new: Sample | None
    other_images: bool
    was_read: bool


class Differences(NamedTuple):
    changed: list[Difference]
    new: list[Difference]
    removed: list[Difference]


def report_of(comparison: Comparison) -> VersionReport:
    found, read, report = comparison.matching, comparison.read, comparison.report
    added = len(found.changed) + len(found.new) - len(found.restored)
    notes = (*report.notes, *_notes(comparison))
    return VersionReport(
        **vars(replace(report, added=added, already_present=report.added - added, notes=notes)),
        version=len(comparison.project.versions.log(report.dataset)) + 2,
        unchanged=len(found.unchanged),
        changed=len(found.changed),
        new=len(found.new),
        removed=len(found.removed),
        unchanged_read=sum(row.number in read for row in found.unchanged.values()),
        changed_read=sum(row.number in read for row in found.changed.values()),
        removed_read=sum(row.number in read for row in found.removed),
    )


def _notes(comparison: Comparison) -> list[str]:
    found, lineage, notes = comparison.matching, comparison.lineage, []
    if not found.unchanged and not found.changed:
        notes.append("No sample is in both. Check that this file is a version of that dataset.")
    if comparison.report.skipped and found.removed:
        notes.append("A bad record that was skipped counts as removed.")
    if len(comparison.dataset_ids) > 1:
        notes.append(f"It replaces all {len(comparison.dataset_ids)} imports under that name.")
    if renumbered := sum(row.id != old.id for row, old in found.unchanged.items()):
        notes.append(
            f"Unchanged, but with another id: {renumbered}. "
            "Tables of replies or verdicts that are loaded later must use the new ids."
        )
    if found.restored:
        notes.append(f"As an earlier version had them, with the reads that they had: {len(found.restored)}.")
    fixed = {lineage.origin(number) for number in lineage.retired - lineage.outdated.keys()}
    fixed = {number for number in fixed if number in lineage.retired}
    if lapsed := sum(old.number in fixed for old in found.changed.values()):
        notes.append(f"Changed, so that a fix or drop of yours does not apply to them: {lapsed}.")
    if comparison.by_name_alone:
        images = counted(comparison.by_name_alone, "image")
        notes.append(f"Matched by name alone, because the earlier file is gone: {images}.")
    return notes


def differences(comparison: Comparison, most: int) -> Differences:
    """The first of each kind."""
    found, read = comparison.matching, comparison.read
    changed = dict(
        islice(((row, found.changed[row]) for row in comparison.file.rows if row in found.changed), most)
    )
    new, removed = found.new[:most], found.removed[:most]
    numbers = [row.number for row in (*changed.values(), *removed)]
    before = {each.number: each.sample for each in comparison.project.samples.each(numbers)}
    after = {
        row: sample_of(content, scan[-1])
        for row, (_, _, _, scan, *_, content, _) in comparison.file.samples_of({*changed, *new})
    }
    return Differences(
        [
            Difference(before[old.number], after[row], row.images != old.images, old.number in read)
            for row, old in changed.items()
        ],
        [Difference(None, after[row], False, False) for row in new],
        [Difference(before[old.number], None, False, old.number in read) for old in removed],
    )
