"""Audits a project's datasets in one pass, scan by scan, and stores the flags and findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from medreview.audit.checks import ITEM_CHECKS, SCAN_CHECKS, scan_check
from medreview.audit.conflicts import Conflicts
from medreview.audit.guessing import Guesser
from medreview.audit.missing_images import MissingImages
from medreview.audit.wording import quoted
from medreview.curation.overlap import Shown
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import AUDIT, READERS, Evidence, Finding, Flag, Severity
from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import ImageRef, Sample
from medreview.evidence.rules import load_rules
from medreview.evidence.synonyms import reload_synonyms
from medreview.store.project import Project
from medreview.store.samples import Dataset, StoredSample
from medreview.workflows.auditing_masks import readers_flags
from medreview.workflows.auditing_scans import ScanChecks
from medreview.workflows.auditing_splits import Splits, split_of
from medreview.workflows.brief_turns import taking_brief_turns
from medreview.workflows.exporting import sample_numbers
from medreview.workflows.visits import visits_of

_BETWEEN_REPORTS = 500


def datasets_named(project: Project, name: str | None) -> list[Dataset]:
    if name:
        sample_numbers(project, name)  # It refuses a name that is not there.
    return [each for each in project.samples.datasets() if not name or name == each.name]


def audit(project: Project, dataset: str | None = None, progress: Progress = no_progress) -> None:
    """The earlier flags stand until every dataset has been checked."""
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Audit the lead's project.")
    reload_synonyms()
    splits, place = Splits(), _Place(progress)
    with taking_brief_turns(), ScanChecks(project, place.report) as scans:
        audits = {
            each.id: _DatasetAudit(each, scans, splits, place) for each in datasets_named(project, dataset)
        }
        for each in audits.values():
            each.run(project)
        for dataset_id, finding in splits.findings(progress):
            audits[dataset_id].findings.append(finding)
        for dataset_id, each in audits.items():
            project.flags.replace(AUDIT, dataset_id, each.flags, each.findings)
            project.flags.replace(READERS, dataset_id, readers_flags(project, each.dataset))
        scans.forget()


class _Place:
    """How far the audit has come."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self.doing, self.done, self.total = progress, "", 0, 0

    def report(self) -> None:
        self._progress(self.doing, self.done, self.total)


class _DatasetAudit:
    def __init__(self, dataset: Dataset, scans: ScanChecks, splits: Splits, place: _Place) -> None:
        self.dataset, self._scans, self._splits, self._place = dataset, scans, splits, place
        self.flags: list[Flag] = []
        self.findings: list[Finding] = []
        self._rules = load_rules("audit")
        self._guesser, self._missing = Guesser(self._rules), MissingImages(self._rules)

    def run(self, project: Project) -> None:
        numbers, scans, _ = project.samples.scan_keys(self.dataset)
        scan_of, place = dict(zip(numbers, scans, strict=True)), self._place
        place.doing, place.done, place.total = f"Auditing {self.dataset.name}", 0, len(numbers)
        in_order = project.samples.each(sorted(sorted(numbers), key=scan_of.__getitem__))
        for _, on_one_scan in groupby(in_order, lambda stored: scan_of[stored.number]):
            self._check_scan(on_one_scan)
        flags, findings = self._missing.results()
        self.flags += (*self._scans.collect(), *flags)
        self.findings += (*findings, *self._guesser.findings())

    def _check_scan(self, samples: Iterable[StoredSample]) -> None:
        conflicts = Conflicts(self._rules)
        work: dict[str, dict[str, Sample]] = defaultdict(dict)
        by_split: dict[str | None, list[str]] = defaultdict(list)
        for stored in samples:
            uid, sample = stored.uid, stored.sample
            if not by_split:
                images = tuple(image.with_paths(self.dataset.locate) for image in sample.images)
                are_there = self._missing.are_there(images)
                checks = {
                    name: scan_check(name) for name, reads in SCAN_CHECKS.items() if are_there or not reads
                }
            by_split[split_of(sample, self._rules)].append(uid)
            self._check_item(uid, sample)
            conflicts.add(uid, sample)
            for name, check in checks.items():
                if check.applies(sample):
                    work[name][uid] = sample.replace(images=images)
        uids = [uid for each in by_split.values() for uid in each]
        self.flags += (*conflicts.flags(), *_visits_out_of_order(uids, images))
        self._missing.add(uids, images)
        for split, its_uids in by_split.items():
            shown = Shown(sample.patient, tuple(image.path for image in images))
            self._splits.add(self.dataset, split, shown, its_uids)
        if work:
            self._place.report()
            self._scans.start(dict(work))

    def _check_item(self, uid: str, sample: Sample) -> None:
        if self._place.done % _BETWEEN_REPORTS == 0:
            self._place.report()
        self._place.done += 1
        for check in ITEM_CHECKS:
            self.flags += check(uid, sample, self._rules)
        self._guesser.add(sample)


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
