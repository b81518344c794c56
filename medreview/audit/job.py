"""Audits a project's datasets in one pass, scan by scan, and stores the flags and findings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, pairwise
from operator import itemgetter

from medreview.audit.between_scans import conflicts_between_scans
from medreview.audit.checks.guessing import Guesser
from medreview.audit.checks.missing_images import MissingImages
from medreview.audit.checks.split_overlap import Splits
from medreview.audit.corrections import Corrections, changes, corrections_finding
from medreview.audit.pictures.looking import PictureAudit
from medreview.audit.plugin_checks import PluginChecks
from medreview.audit.registry import ITEM_CHECKS, UNCHECKED, scan_checks
from medreview.audit.scan_runner import ScanChecks
from medreview.audit.suspect_import import suspect_import
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import AUDIT, CORRECTIONS, READERS, Evidence, Finding, Flag, Severity
from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import ImageRef, Sample
from medreview.domain.visits import visits_of
from medreview.domain.wording import quoted
from medreview.evidence.rules import load_rules
from medreview.evidence.synonyms import reload_synonyms
from medreview.release.conflicting_answers import CONFLICT, Conflicts
from medreview.release.wrong_masks import readers_flags
from medreview.runtime.scan_workers import ScanWorkers
from medreview.runtime.thread_tuning import as_background_work
from medreview.store.project import Project
from medreview.store.samples import Dataset, StoredSample

_BETWEEN_REPORTS = 500


def audit(
    project: Project, dataset: str | None = None, progress: Progress = no_progress, read_text: bool = True
) -> None:
    """The earlier flags stand until every dataset has been checked."""
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Audit the lead's project.")
    reload_synonyms()
    walk, splits = _ScanWalk(project, progress), Splits()
    with as_background_work(), ScanWorkers(walk.report) as workers:
        scans = ScanChecks(project, workers)
        corrections = Corrections(project, progress)
        audits = {
            each.id: _DatasetAudit(each, scans, splits, corrections)
            for each in project.samples.datasets_named(dataset)
        }
        for each in audits.values():
            each.run(walk.through(each.dataset, "Auditing"))
        known = [flag for each in audits.values() for flag in each.flags]
        for dataset_id, flag in conflicts_between_scans(project, audits, known, progress):
            audits[dataset_id].flags.append(flag)
        for each in audits.values():
            if "generated" not in each.dataset.header:
                each.findings[:0] = suspect_import(each.flags, each.samples, load_rules("audit"))
        for other in project.samples.datasets():
            if splits and other.id not in audits:  # It may hold the training split.
                for scan, stored in walk.through(other, "Reading the splits of"):
                    splits.add(stored, scan)
        for dataset_id, finding in splits.findings(audits, progress):
            audits[dataset_id].findings.append(finding)
        pictures = PictureAudit(project, audits, progress)
        pictures.run(read_text)
        picture_flags = pictures.flags()
        for dataset_id, each in audits.items():
            each.flags += picture_flags[dataset_id]
            each.findings += pictures.findings(dataset_id)
        conflicts = corrections.conflicts(progress)
        changed = {each.dataset.id: each.as_corrected(project, conflicts) for each in audits.values()}
        for dataset_id, each in audits.items():
            project.flags.replace(AUDIT, dataset_id, each.flags, each.findings)
            project.flags.replace(CORRECTIONS, dataset_id, *changed[dataset_id])
            project.flags.replace(READERS, dataset_id, readers_flags(project, each.dataset))
        scans.forget()


class _ScanWalk:
    """Goes through a dataset scan by scan, and reports how far it has come."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self._samples, self._progress = project.samples, progress
        self._doing, self._done, self._total = "", 0, 0

    def through(self, dataset: Dataset, doing: str) -> Iterator[tuple[int, StoredSample]]:
        numbers, scans, _ = self._samples.scan_keys(dataset)
        scan_of = dict(zip(numbers, scans, strict=True))
        self._doing, self._total = f"{doing} {dataset.name}", len(numbers)
        for done, stored in enumerate(self._samples.each(sorted(sorted(numbers), key=scan_of.__getitem__))):
            self._done = done
            if done % _BETWEEN_REPORTS == 0:
                self.report()
            yield scan_of[stored.number], stored

    def report(self) -> None:
        self._progress(self._doing, self._done, self._total)


class _DatasetAudit:
    def __init__(self, dataset: Dataset, scans: ScanChecks, splits: Splits, corrections: Corrections) -> None:
        self.dataset, self._scans, self._splits = dataset, scans, splits
        self._corrections = corrections
        self._corrected: list[tuple[tuple[ImageRef, ...], list[StoredSample]]] = []  # By scan.
        self.flags: list[Flag] = []  # On the samples as they came.
        # Those of them that a sample earns by itself, and a correction may change.
        self._own: list[Flag] = []
        self.findings: list[Finding] = []
        self.samples = 0
        self._rules = load_rules("audit")
        self._guesser, self._missing = Guesser(self._rules), MissingImages(self._rules)
        self._plugins = PluginChecks()

    def run(self, samples: Iterable[tuple[int, StoredSample]]) -> None:
        for scan, pairs in groupby(samples, itemgetter(0)):
            on_scan = map(itemgetter(1), pairs)
            first = next(on_scan)
            images = tuple(image.with_paths(self.dataset.locate) for image in first.sample.images)
            self._check_scan(scan, images, chain([first], on_scan))
        flags, findings = self._missing.results()
        self._own += self._scans.collect()
        self.flags = [*self._own, *self.flags, *flags]
        self.findings += (*findings, *self._guesser.findings())

    def as_corrected(
        self, project: Project, conflicts: Mapping[str, list[Flag]]
    ) -> tuple[list[Flag], list[Finding]]:
        """What changes once corrections are applied. `conflicts` holds those judged again, by uid."""
        after: list[Flag] = []
        for images, samples in self._corrected:
            edited = {each.uid: self._corrections.applied(each) for each in samples}
            corrections = [self._corrections.by_number[each.number] for each in samples]
            remade = {each.uid for each in samples if each.number in self._corrections.remade}
            after += self._check_each(edited, images, corrections, remade)
        after += self._scans.collect()
        uids = {each.uid for _, samples in self._corrected for each in samples}
        # A check that could not run again has not found the fault gone.
        judged = uids - {flag.sample_uid for flag in after if flag.check == UNCHECKED}
        again = {(flag.sample_uid, flag.check) for flag in after}
        before = [
            flag for flag in self._own if flag.sample_uid in judged or (flag.sample_uid, flag.check) in again
        ]
        before = [flag for flag in before if not self._plugins.has_failed_on(flag)]
        self.findings += self._plugins.findings()  # Only now have they seen the corrected samples too.
        before += (flag for flag in self.flags if flag.check == CONFLICT and flag.sample_uid in conflicts)
        for place in project.samples.places(list(project.samples.numbers_by_uid(conflicts).values())):
            if place.dataset_id == self.dataset.id:
                after += conflicts[place.uid]
        changed = list(changes(before, after))
        return changed, list(corrections_finding(len(uids), changed))

    def _check_scan(self, scan: int, images: tuple[ImageRef, ...], samples: Iterable[StoredSample]) -> None:
        conflicts, by_uid, with_corrections = Conflicts(self._rules), {}, []
        for stored in samples:
            by_uid[stored.uid] = stored.sample
            conflicts.add(stored.uid, stored.sample)
            self._guesser.add(self._corrections.applied(stored))
            self._splits.add(stored, scan)
            if stored.number in self._corrections.by_number:
                with_corrections.append(stored)
        self.samples += len(by_uid)
        if with_corrections:
            self._corrected.append((images, with_corrections))
        self._own += self._check_each(by_uid, images)
        self.flags += (*conflicts.flags(), *_visits_out_of_order(list(by_uid), images))
        self._missing.add(list(by_uid), images)

    def _check_each(
        self,
        samples: Mapping[str, Sample],
        images: tuple[ImageRef, ...],
        corrections: object = None,
        remade: Collection[str] = (),
    ) -> list[Flag]:
        """Returns the flags from their text, and starts the checks that read their scan."""
        are_there = self._missing.are_there(images)
        checks = {name: each for name, each in scan_checks().items() if are_there or not each.reads_images}
        work: dict[str, dict[str, Sample]] = defaultdict(dict)
        flags = list(self._plugins.flags(samples, images))
        for uid, sample in samples.items():
            for item_check in ITEM_CHECKS:
                flags += item_check(uid, sample, self._rules)
            for name, check in checks.items():
                if check.applies(sample) and not (check.works_out_answer and uid in remade):
                    work[name][uid] = sample.replace(images=images)
        if work:
            self._scans.start(dict(work), corrections)
        return flags


def _visits_out_of_order(uids: Sequence[str], images: Sequence[ImageRef]) -> Iterator[Flag]:
    """The viewer sorts visits by time, so a reader would not see that a model gets them otherwise."""
    for earlier, later in pairwise(visits_of(images) if len(images) > 1 else ()):
        if later.images[0] < earlier.images[0]:
            message = (
                f"The visits are out of order: {quoted(later.label)} is given before {quoted(earlier.label)}."
            )
            evidence = Evidence(later.images[0])
            yield from (Flag(uid, "visits out of order", Severity.ERROR, message, evidence) for uid in uids)
            return
