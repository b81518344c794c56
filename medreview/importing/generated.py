"""Adds samples that the program made, by the same way as an imported file's, so that every export works."""

import filecmp
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.formats.questions.checking import checked
from medreview.formats.questions.reading import ImportOptions, open_question_file
from medreview.runtime.thread_tuning import as_background_work
from medreview.store.dataset import EMBEDDED, Dataset, is_there, with_way_from
from medreview.store.project import Project
from medreview.store.sample_json import images_of
from medreview.store.staging import Batch

Recipe = dict[str, Any]  # The settings that a dataset was made with. Each generator has its own.
Part = tuple[Dataset, Iterable[Sample]]

_BATCH_SAMPLES = 200  # Each may bring an embedded image.


def new_dataset(name: str, root: Path, recipe: Recipe) -> Dataset:
    """It has no question file. Its origin is where one would lie."""
    file = "".join(each if each.isalnum() or each in "-_ " else "_" for each in name)[:100] + ".jsonl"
    return Dataset(name, "medreview", str(root / file), root, {"file": file, "generated": recipe})


def name_for(project: Project, wanted: str | None, usual: str, recipe: Recipe, root: Path | None) -> str:
    """A dataset is added to only with the settings, and from the images, that it was made with."""

    def is_free(name: str) -> bool:
        return all(
            old.header.get("generated") == recipe and (root is None or _has_its_images(project, old, root))
            for old in project.samples.datasets()
            if old.name == name
        )

    if not (wanted := (wanted or "").strip()):
        return next(filter(is_free, chain([usual], (f"{usual}-{n}" for n in count(2)))))
    if not is_free(wanted):
        raise MedReviewError(
            f"The dataset {wanted!r} came from another source, or with other settings. Choose another name."
        )
    return wanted


def changed_copies(
    project: Project, source: str, name: str, recipe: Recipe, change: Callable[[Sample], Sample | None]
) -> Iterator[Part]:
    """A dataset's samples for a new one, which keeps the images where they are. None leaves one out."""
    stored = project.samples.each(project.samples.numbers_as_imported(source))
    for _, of_one_import in groupby(stored, key=lambda each: each.dataset.id):
        first = next(of_one_import)
        old = first.dataset
        new = replace(new_dataset(name, old.image_root, recipe), moved=old.moved, embedded=old.embedded)
        yield new, filter(None, (change(each.sample) for each in chain([first], of_one_import)))


def add_samples(project: Project, parts: Iterable[Part], progress: Progress) -> int:
    """All or nothing. Returns how many were new."""
    earlier = {each.id for each in project.samples.datasets()}
    moved: dict[Path, dict[str, str]] = {}  # By image root: where lost images were found again.

    def batches(folder: Path) -> Iterator[Batch]:
        for dataset, samples in parts:
            moved[dataset.image_root] = moved.get(dataset.image_root, {}) | dataset.moved
            yield from _batches(with_way_from(project.path, dataset), samples, folder, progress)

    with as_background_work(), TemporaryDirectory(prefix="medreview-") as folder:
        added = sum(project.samples.add(batches(Path(folder)), progress))
    for dataset in project.samples.datasets():
        if dataset.id not in earlier and moved.get(dataset.image_root):
            project.samples.relocate(replace(dataset, moved=moved[dataset.image_root]), {})
    return added


def _batches(
    dataset: Dataset, samples: Iterable[Sample], folder: Path, progress: Progress
) -> Iterator[Batch]:
    file = folder / "samples.jsonl"
    with file.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(sample.to_record()) + "\n" for sample in samples)
    if not file.stat().st_size:
        return
    with open_question_file(file, ImportOptions(format=dataset.format, dataset=dataset.name)) as reading:
        for each in checked(reading.batches(_BATCH_SAMPLES)):
            progress("Adding the samples", round(100 * each.share_read), 100)
            if each.bad:
                raise MedReviewError(f"A sample could not be stored: {str(each.bad[0]).partition(': ')[2]}")
            paths = {path for _, some in each.batch.image_paths() for path in some}
            names = [found[1] for found in map(EMBEDDED.fullmatch, paths) if found]
            embedded = {name: data for name in names if (data := dataset.embedded(name))}
            yield Batch(dataset, each.batch.samples, embedded, is_last=False)
        yield Batch(replace(dataset, header=reading.dataset.header | dataset.header), [], {}, is_last=True)


def _has_its_images(project: Project, old: Dataset, root: Path) -> bool:
    """Whether the folder is the dataset's own, or a copy of it."""
    if old.image_root.resolve() == root:
        return True
    new = replace(old, image_root=root, moved={})
    paths = {image.path for scan in project.samples.scans(old).values() for image in images_of(scan)}
    places = ((old.locate(path), new.locate(path)) for path in paths)
    return all(a == b or (is_there(b) and (not is_there(a) or filecmp.cmp(a, b))) for a, b in places)
