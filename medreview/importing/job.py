"""Adds files of samples to a project, all or nothing."""

import shlex
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.formats.questions.account import Taken, taken_sentence
from medreview.formats.questions.checking import CheckedBatch, checked
from medreview.formats.questions.reading import ImportOptions
from medreview.importing.background_parsing import converted_in_background
from medreview.importing.name_conflicts import ImportedFile, check_name_conflicts, follow_images
from medreview.runtime.thread_tuning import as_background_work
from medreview.store.dataset import EMBEDDED, with_way_from
from medreview.store.project import Project
from medreview.store.staging import Batch

__all__ = ["ImportOptions", "ImportReport", "import_files", "question_files", "read_files", "target_project"]

_BATCH_SAMPLES = 2000
_BATCHES_CHECKED_FIRST = 10
_SKIPPED_SHOWN = 5


@dataclass(frozen=True)
class ImportReport:
    dataset: str
    format: str
    added: int
    already_present: int
    images_found: int
    images_missing: int
    without_images: int = 0  # Samples that name no image.
    skipped: tuple[str, ...] = ()  # For each bad record: its file, its place and the cause.
    notes: tuple[str, ...] = ()
    taken: Taken = field(default_factory=dict)

    @property
    def summary(self) -> str:
        text = f"{self.dataset}: {self.added} added"
        if self.already_present:
            text += f", {self.already_present} already in the project"
        return f"{text}.{self._images_and_faults}"

    @property
    def _images_and_faults(self) -> str:
        text = ""
        if named := self.images_found + self.images_missing:
            text += f" Images found: {self.images_found} of {named}."
        if self.without_images:
            text += f" Samples with no image: {self.without_images}."
        if self.skipped:
            text += f" Bad records skipped: {len(self.skipped)}."
        return f"{text}\n{taken_sentence(self.taken)}".rstrip()

    @property
    def warnings(self) -> tuple[str, ...]:
        """The notes, and how to follow those that advise another field."""
        if not any("(--map " in note for note in self.notes):
            return self.notes
        again = "To choose other fields, import the file again as this dataset's next version"
        return (*self.notes, f"{again} (--replaces {shlex.quote(self.dataset)}).")

    def __str__(self) -> str:
        more = ["…"] if len(self.skipped) > _SKIPPED_SHOWN else []
        return "\n".join(
            (self.summary, *(f"\n{text}" for text in self.warnings), *self.skipped[:_SKIPPED_SHOWN], *more)
        )


def import_files(
    project: Project | Path,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    progress: Progress = no_progress,
) -> list[ImportReport]:
    """A project given by path is created if need be, and only if the import succeeds."""
    options = options or ImportOptions()
    reports: list[ImportReport] = []
    imported: list[ImportedFile] = []
    with as_background_work(), closing(read_files(paths, options, reports, imported, progress)) as batches:
        # Most imports are read whole by now, so that a fault in them leaves the project byte for byte.
        first = iter(list(islice(batches, _BATCHES_CHECKED_FIRST)))
        with target_project(project, removed_on=BaseException) as opened:
            counts = _add(opened, chain(first, batches), imported, progress)
    return [
        replace(report, added=added, already_present=report.added - added)
        for report, added in zip(reports, counts, strict=True)
    ]


def question_files(path: Path) -> list[tuple[Path, str | None]]:
    """A file, or those of a tree such as MedRCube's, each with its name in that tree."""
    if not path.is_dir():
        return [(path, None)]
    if not (files := sorted(path.glob("*/test.json")) or sorted(path.glob("*/*/test.json"))):
        raise MedReviewError(f"{path} is a folder with no <dataset>/test.json. Give the file of questions.")
    return [(file, file.relative_to(path).as_posix()) for file in files]


def _add(
    project: Project, batches: Iterable[Batch], imported: list[ImportedFile], progress: Progress
) -> list[int]:
    """A file is listed in `imported` once it has been read."""

    def placed() -> Iterator[Batch]:
        for batch in batches:
            yield replace(batch, dataset=with_way_from(project.path, batch.dataset))
        check_name_conflicts(project, imported)

    earlier = project.samples.datasets()
    counts = project.samples.add(placed(), progress)
    follow_images(project, earlier, imported)
    return counts


def read_files(
    paths: Sequence[Path],
    options: ImportOptions,
    reports: list[ImportReport],
    imported: list[ImportedFile],
    progress: Progress,
) -> Generator[Batch, None, None]:
    """Once a file has been read, it is added to `reports` and `imported`."""
    for path, name_in_tree in [file for given in paths for file in question_files(given)]:
        progress(f"Reading {path.name}", 0, 100)
        images = options.images
        if images and name_in_tree and (images / name_in_tree).parent.is_dir():
            images = (images / name_in_tree).parent
        converted = converted_in_background(
            path, replace(options, images=images), name_in_tree, _BATCH_SAMPLES
        )
        with closing(converted):
            report, last = yield from _batches(path, checked(converted), options.skip_bad, progress)
        reports.append(report)
        found = [name for name, is_found in last.images_found.items() if is_found]
        on_disk = [name for name in found if not EMBEDDED.fullmatch(name)]
        imported.append(ImportedFile(last.batch.dataset, on_disk, bool(options.dataset), images is not None))


def _batches(
    path: Path, results: Iterable[CheckedBatch], skip_bad: bool, progress: Progress
) -> Generator[Batch, None, tuple[ImportReport, CheckedBatch]]:
    """Returns the file's report, as if every sample were new, and what came last."""
    skipped: list[str] = []
    count = 0
    for each in results:
        if each.bad and not skip_bad:
            raise each.bad[0]
        skipped += map(str, each.bad)
        count += len(each.batch.samples)
        if not each.batch.is_last:
            progress(f"Reading {path.name}", round(100 * each.share_read), 100)
        elif not count:
            raise MedReviewError(
                f"No record could be read. {skipped[0]}" if skipped else f"{path} holds no questions."
            )
        yield each.batch
    dataset, found = each.batch.dataset, sum(each.images_found.values())
    missing = len(each.images_found) - found
    report = ImportReport(
        dataset.name,
        dataset.format,
        count,
        0,
        found,
        missing,
        each.without_images,
        tuple(skipped),
        each.notes,
        each.taken,
    )
    return report, each


@contextmanager
def target_project(project: Project | Path, removed_on: type[BaseException]) -> Iterator[Project]:
    """One given by path is created if need be, and goes again if it is new and that error ends the job."""
    if isinstance(project, Project):
        yield project
        return
    is_new = not project.exists()
    opened = Project.create(project) if is_new else Project.open(project)
    try:
        with opened:
            yield opened
    except removed_on:
        if is_new:
            project.unlink()
        raise
