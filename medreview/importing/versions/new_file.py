"""A new version's file, read once and kept in a temporary file until the user has decided."""

import pickle
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.formats.conversion.mapping import fields_for, names_in
from medreview.importing.job import ImportOptions, ImportReport, question_files, read_files
from medreview.importing.preview import Preview, preview_file
from medreview.importing.versions.matching import Row, row_of
from medreview.store.dataset import Dataset, is_there
from medreview.store.project import Project
from medreview.store.sample_rows import NewSample, NewScan


class NewFile:
    def __init__(self) -> None:
        self._kept = TemporaryFile(prefix="medreview-")  # noqa: SIM115
        self._batch_count = 0
        self.rows: list[Row] = []
        self.scans: dict[NewScan, int] = {}  # Each with its place, which is what a row has.

    def read(self, path: Path, options: ImportOptions, progress: Progress) -> tuple[Dataset, ImportReport]:
        if len(question_files(path)) > 1:
            raise MedReviewError(f"{path} holds several datasets. Give the one file that is the new version.")
        reports: list[ImportReport] = []
        with closing(read_files([path], options, reports, [], progress)) as batches:
            for batch in batches:
                for _, name, _, scan, _, _, _, content, source in batch.samples:
                    self.rows.append(
                        row_of(name, self.scans.setdefault(scan, len(self.scans)), content, source)
                    )
                pickle.dump((batch.samples, batch.embedded), self._kept, pickle.HIGHEST_PROTOCOL)
                self._batch_count += 1
        return batch.dataset, reports[0]

    def batches(self) -> Iterator[tuple[list[tuple[Row, NewSample]], dict[str, bytes]]]:
        """Each has its samples, and the images that came inside the file."""
        self._kept.seek(0)
        start = 0
        for _ in range(self._batch_count):
            samples, embedded = pickle.load(self._kept)
            yield list(zip(self.rows[start : start + len(samples)], samples, strict=True)), embedded
            start += len(samples)

    def samples_of(self, rows: set[Row]) -> Iterator[tuple[Row, NewSample]]:
        for batch, _ in self.batches() if rows else ():
            yield from (each for each in batch if each[0] in rows)

    def close(self) -> None:
        self._kept.close()


def read_as_before(project: Project, old: Dataset, path: Path, options: ImportOptions) -> ImportOptions:
    """The user need not say again which field holds what, or where the images are."""
    options = replace(options, dataset=old.name)
    preview = preview_file(path, options)
    if not options.format:
        options = replace(options, mapping=_earlier_choices(project, old, preview) | dict(options.mapping))
    if options.images is None and old.image_root.is_dir():
        beside_the_old = replace(options, images=old.image_root)
        if not _finds_images(path, options) and _finds_images(path, beside_the_old):
            return beside_the_old
    return options


def _earlier_choices(project: Project, old: Dataset, preview: Preview) -> dict[str, str]:
    """Only for a file with the fields that the earlier one had."""
    numbers = project.samples.numbers_as_they_came(old.name)
    old_fields = list(next(project.samples.sources(numbers[-1:]), {}))
    if not old_fields or not set(old_fields) <= set(preview.field_names):
        return {}
    mapping = old.header.get("mapping", {})
    choices = {}
    for key in mapping.keys() | preview.mapping.keys():
        before, proposed = fields_for(mapping.get(key, ""), old_fields), preview.mapping.get(key, "")
        if ",".join(before) != proposed and set(names_in(proposed)) - {""} <= set(old_fields):
            choices[key] = ",".join(before)
    return choices


def _finds_images(path: Path, options: ImportOptions) -> bool:
    return any(is_there(image.path) for each in preview_file(path, options).samples for image in each.images)
