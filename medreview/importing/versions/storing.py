"""Makes a compared file its dataset's present version, all or nothing."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from medreview.domain.correction import corrected
from medreview.domain.decision import now
from medreview.domain.flag import Finding, Severity
from medreview.domain.progress import Progress, no_progress
from medreview.domain.version import NEW_VERSION, Version, asks_the_same
from medreview.domain.wording import counted
from medreview.importing.job import ImportOptions
from medreview.importing.versions.comparing import Comparison, compare_version
from medreview.importing.versions.matching import Row
from medreview.importing.versions.report import VersionReport, report_of
from medreview.runtime.thread_tuning import as_background_work
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project
from medreview.store.sample_json import sample_of
from medreview.store.sample_rows import NewSample
from medreview.store.search import search_texts
from medreview.store.versions import Change, VersionWriter


def import_version(
    project: Project, name: str, path: Path, options: ImportOptions, progress: Progress = no_progress
) -> VersionReport:
    with closing(compare_version(project, name, path, options, progress)) as comparison:
        return store_version(comparison, progress)


@as_background_work()
def store_version(comparison: Comparison, progress: Progress = no_progress) -> VersionReport:
    project, lineage, report = comparison.project, comparison.lineage, report_of(comparison)
    counts = report.unchanged, report.changed, report.new, report.removed
    file = Path(comparison.dataset.origin).name
    version = Version(lineage.last_version + 1, report.dataset, file, now(), *counts)
    replies, storing = list(_replies_that_apply(comparison)), _Storing(comparison)
    with project.versions.writing(version, lineage, comparison.dataset_ids) as writer:
        for batch, embedded in comparison.file.batches():
            progress("Storing the new version", len(storing.order), len(comparison.file.rows))
            storing.write(writer, batch)
            writer.keep_embedded(embedded)
        writer.copy_replies([(run_id, uid, row.number) for run_id, uid, row in replies])
        writer.copy_measurements(comparison.paths)
        if report.changed or report.new or report.removed:
            writer.add_to_audit(_audit_is_behind(report))
        progress("Storing the new version", 0, 0)
        columns = project.versions.columns_of(comparison.dataset)
        writer.finish(columns, list(storing.changes()), comparison.paths, storing.order)
    return report


def _audit_is_behind(report: VersionReport) -> Finding:
    message = (
        f"Version {report.version} came after this audit, which has not seen "
        f"{counted(report.changed + report.new, 'changed or new sample')}. Run the audit again."
    )
    return Finding(NEW_VERSION, Severity.WARNING, message)


def _replies_that_apply(comparison: Comparison) -> Iterator[tuple[int, str, Row]]:
    """Where only the answer changed, or the question is now the corrected one that the model was asked."""
    project, changed = comparison.project, comparison.matching.changed
    if not any(run.dataset_id in comparison.dataset_ids for run in project.runs.all()):
        return
    on_same_images = {row for row, old in changed.items() if row.images == old.images}
    for batch, _ in comparison.file.batches() if on_same_images else ():
        new = {changed[row].number: (row, sample) for row, sample in batch if row in on_same_images}
        olds = {each.uid: each for each in project.samples.each(list(new))}
        for run_id, uid, asked in project.runs.asked_of(list(olds)):
            row, (_, _, _, scan, *_, content, _) = new[olds[uid].number]
            if asks_the_same(corrected(olds[uid].sample, asked), sample_of(content, scan[-1])):
                yield run_id, uid, row


class _Storing:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._found = comparison, comparison.matching
        self._kept = self._found.unchanged | self._found.restored
        self._fixed = grouped_by(comparison.lineage.origins, comparison.lineage.origin)  # By origin.
        self._fixes = comparison.project.fixes.corrections()
        self.order: list[tuple[int, int]] = []

    def write(self, writer: VersionWriter, batch: list[tuple[Row, NewSample]]) -> None:
        """Gives each row its number."""
        scans = self._comparison.old_scans
        added: dict[int, dict[Row, NewSample]] = defaultdict(dict)  # Both by dataset id.
        restated: dict[int, dict[int, NewSample]] = defaultdict(dict)
        uids = []
        for row, sample in batch:
            old = self._kept.get(row)
            if old is None:
                added[self._dataset_for(row)][row] = sample
                continue
            row.number = old.number
            if row.whole != old.whole or sample[3] != scans[old.scan].scan:
                forms = restated[scans[old.scan].dataset.id]
                forms[old.number] = sample
                if old.number in self._fixed:
                    forms.update(self._as_fixed(old.number, sample))
                uids.append((sample[0], old.number))
        writer.know_as(uids)
        for dataset_id, forms in restated.items():
            writer.restate(dataset_id, forms)
        for dataset_id, samples in added.items():
            for row, number in zip(samples, writer.add(dataset_id, list(samples.values())), strict=True):
                row.number = number
        self.order += [(row.number, sample[2]) for row, sample in batch]

    def changes(self) -> Iterator[Change]:
        """What fixes made of a sample goes and comes back with it."""
        found = self._found
        yield from (
            Change(old.number, row.number, row.images == old.images) for row, old in found.changed.items()
        )
        yield from (Change(None, row.number) for row in found.new)
        yield from (Change(old.number, None) for old in found.removed)
        for old in (*found.changed.values(), *found.removed):
            yield from (Change(number, None) for number in self._fixed.get(old.number, ()))
        for old in found.restored.values():
            yield from (Change(None, number) for number in self._fixed.get(old.number, ()))

    def _dataset_for(self, row: Row) -> int:
        """A changed sample stays with the runs of the one before."""
        old = self._found.changed.get(row)
        return self._comparison.old_scans[old.scan].dataset.id if old else self._comparison.dataset_ids[-1]

    def _as_fixed(self, origin: int, sample: NewSample) -> Iterator[tuple[int, NewSample]]:
        uid, name, position, scan, topic, _, _, content, source = sample
        for number in self._fixed[origin]:
            fixed = corrected(sample_of(content, scan[-1]), self._fixes[number])
            text = fixed.model_dump_json(exclude_defaults=True, exclude={"images"}).encode()
            yield number, (uid, name, position, scan, topic, *search_texts(vars(fixed)), text, source)
