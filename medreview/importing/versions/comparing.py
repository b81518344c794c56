"""Compares a file with the dataset that it is to replace. Nothing is stored."""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from medreview.domain.decision import latest
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.importing.job import ImportOptions, ImportReport
from medreview.importing.versions.matching import Matching, Row, match, row_of, terms_of
from medreview.importing.versions.new_file import NewFile, read_as_before
from medreview.importing.versions.same_files import SameFiles
from medreview.runtime.thread_tuning import as_background_work
from medreview.store.dataset import Dataset, relative_path, with_way_from
from medreview.store.lineage import Lineage
from medreview.store.project import Project
from medreview.store.sample_json import images_of
from medreview.store.sample_rows import NewScan


@dataclass(frozen=True)
class OldScan:
    dataset: Dataset  # In the version that its samples were last part of.
    is_present: bool  # That version is the present one.
    scan: NewScan


@dataclass(frozen=True)
class Comparison:
    """Close it, whether it is stored or not."""

    project: Project
    lineage: Lineage  # As it was when they were compared.
    dataset_ids: list[int]  # Each import under that name.
    dataset: Dataset  # As the file gives it.
    file: NewFile
    report: ImportReport  # As if every sample were new.
    matching: Matching
    old_scans: list[OldScan]  # In the order that old rows go by.
    paths: dict[int, dict[str, str]]  # See `store.versions.Paths`.
    read: set[int]  # The old samples that have a verdict, on themselves or as a fix left them.
    by_name_alone: int  # Images that could not be compared.

    def close(self) -> None:
        self.file.close()


@as_background_work()
def compare_version(
    project: Project, name: str, path: Path, options: ImportOptions, progress: Progress = no_progress
) -> Comparison:
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Import into the lead's project.")
    if not name:
        raise MedReviewError("Name the dataset that this file replaces.")
    if options.dataset not in (None, name):
        raise MedReviewError(f"A new version keeps its dataset's name, so it cannot be {options.dataset!r}.")
    lineage, olds = project.samples.lineage(), project.samples.datasets_named(name)
    file = NewFile()
    try:
        dataset, report = file.read(path, read_as_before(project, olds[-1], path, options), progress)
        stored = _Stored(project, lineage, olds, progress)
        images = _Images(dataset, file, stored.scans, progress)
        images.mark(file.rows, stored.rows)
        read = _read_samples(project, lineage)
        progress("Comparing the samples", 0, 0)
        matching = match(file.rows, stored.present(read), stored.outdated(), _Terms(project, file).read)
    except BaseException:
        file.close()
        raise
    moved = {path: relative_path(place, dataset.image_root) for path, place in images.only_earlier.items()}
    dataset = with_way_from(project.path, replace(dataset, moved=moved))
    report = replace(
        report,
        images_found=report.images_found + len(moved),
        images_missing=report.images_missing - len(moved),
    )
    ids = [each.id for each in olds]
    return Comparison(
        project,
        lineage,
        ids,
        dataset,
        file,
        report,
        matching,
        stored.scans,
        images.paths,
        read,
        images.guessed,
    )


def _read_samples(project: Project, lineage: Lineage) -> set[int]:
    uids = {each.sample_uid for each in latest(project.decisions.log()) if each.verdict}
    return set(map(lineage.origin, project.samples.numbers_by_uid(uids).values()))


class _Stored:
    """The samples that came with any version of the dataset. Those that fixes made follow their origins."""

    def __init__(self, project: Project, lineage: Lineage, olds: list[Dataset], progress: Progress) -> None:
        self.rows: list[Row] = []
        self.scans: list[OldScan] = []
        self._ids = [each.id for each in olds]
        for old in olds:
            images, patients = (
                project.samples.scans(old, with_outdated=True),
                project.samples.scan_patients(old),
            )
            places: dict[tuple[int, int | None], int] = {}
            for number, scan, name, content, source in project.versions.rows(old.id):
                if number in lineage.origins:
                    continue
                gone_with = lineage.outdated.get(number)
                if (place := places.get((scan, gone_with))) is None:
                    place = places[scan, gone_with] = len(self.scans)
                    first = next((each.path for each in images_of(images[scan])), None)
                    dataset = project.samples.dataset_as_of(old.id, gone_with - 1) if gone_with else old
                    self.scans.append(OldScan(dataset, not gone_with, (patients[scan], first, images[scan])))
                if len(self.rows) % 5000 == 0:
                    progress(f"Reading {old.name}", 0, 0)
                self.rows.append(row_of(name, place, content, source, number))

    def present(self, read: set[int]) -> list[list[Row]]:
        """Where several imports hold one sample, the one that was read is kept, or else the first."""
        rows = [row for row in self.rows if self.scans[row.scan].is_present]
        if len(self._ids) == 1:
            return [rows]
        unread: dict[int, list[Row]] = {each: [] for each in self._ids}
        for row in rows:
            if row.number not in read:
                unread[self.scans[row.scan].dataset.id].append(row)
        return [[row for row in rows if row.number in read], *unread.values()]

    def outdated(self) -> list[Row]:
        return [row for row in self.rows if not self.scans[row.scan].is_present]


class _Images:
    """Which scans show the same pictures. Masks are evidence, whose decisions lapse by themselves."""

    def __init__(self, dataset: Dataset, file: NewFile, old: Sequence[OldScan], progress: Progress) -> None:
        pictures, masks = _paths_in(file.scans)
        same, same_masks = SameFiles(dataset, pictures, progress), SameFiles(dataset, masks, progress)
        self._codes: dict[Hashable, int] = {}
        self._new = [self._code(scan, None) for scan in file.scans]
        self._old = [0] * len(old)
        self.paths: dict[int, dict[str, str]] = {}
        versions: dict[int, list[int]] = {}  # Each has one object for its dataset.
        for place, each in enumerate(old):
            versions.setdefault(id(each.dataset), []).append(place)
        for places in versions.values():
            first = old[places[0]]
            old_pictures, old_masks = _paths_in(old[place].scan for place in places)
            now = same.of(first.dataset, old_pictures)
            for place in places:
                self._old[place] = self._code(old[place].scan, now)
            if first.is_present:
                others = dict.fromkeys(old_pictures & pictures, "")
                moves = others | now | same_masks.of(first.dataset, old_masks - masks)
                self.paths[first.dataset.id] = {path: new for path, new in moves.items() if path != new}
        self.only_earlier, self.guessed = same.only_earlier, len(same.by_name_alone)

    def mark(self, new: Iterable[Row], old: Iterable[Row]) -> None:
        for rows, codes in ((new, self._new), (old, self._old)):
            for row in rows:
                row.images = codes[row.scan]

    def _code(self, scan: NewScan, now: Mapping[str, str] | None) -> int:
        patient, _, text = scan
        images = json.loads(text)
        for image in images:
            image.pop("masks", None)
            if now is not None:
                image["path"] = now.get(image["path"], [image["path"]])  # A list equals no new path.
        # With no image, the patient is all that a question can be about.
        return self._codes.setdefault(json.dumps(images or patient, sort_keys=True), len(self._codes))


def _paths_in(scans: Iterable[NewScan]) -> tuple[set[str], set[str]]:
    """Of the pictures, and of the masks."""
    pictures, masks = set(), set()
    for _, _, text in scans:
        for image in images_of(text):
            pictures.add(image.path)
            masks.update(image.paths[1:])
    return pictures, masks


class _Terms:
    def __init__(self, project: Project, file: NewFile) -> None:
        self._project, self._file = project, file

    def read(self, new: Sequence[Row], old: Sequence[Row]) -> None:
        for row, (*_, content, _) in self._file.samples_of({row for row in new if not row.terms.question}):
            row.terms = terms_of(content)
        unread = [row for row in old if not row.terms.question]
        contents = self._project.samples.contents([row.number for row in unread])
        for row, (*_, text) in zip(unread, contents, strict=True):
            row.terms = terms_of(text)
