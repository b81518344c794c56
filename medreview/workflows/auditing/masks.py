"""Finds the questions that rest on a mask which a reader has marked wrong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from medreview.audit import wrong_masks
from medreview.domain.decision import latest
from medreview.domain.flag import UNBLINDING, Flag
from medreview.domain.sample import ImageRef
from medreview.domain.verdict import Reason
from medreview.store.project import Project
from medreview.store.sample_json import images_of
from medreview.store.samples import Dataset, StoredSample


def readers_flags(project: Project, dataset: Dataset) -> Iterator[Flag]:
    standing = (each for each in latest(project.decisions.log()) if each.verdict)
    uids = {each.sample_uid for each in standing if Reason.WRONG_MASK in each.reasons}
    marked = project.samples.each(sorted(project.samples.numbers_by_uid(uids).values()))
    return flags_from(project, (each for each in marked if each.dataset.id == dataset.id), "A reader")


def flags_from(project: Project, marked: Iterable[StoredSample], reader: str) -> Iterator[Flag]:
    by_dataset: dict[int, list[StoredSample]] = defaultdict(list)
    for stored in marked:
        by_dataset[stored.dataset.id].append(stored)
    for group in by_dataset.values():
        dataset = group[0].dataset
        files = {file for each in group for file in _mask_files(each.sample.images)}
        scans = {
            scan
            for scan, text in project.samples.scans(dataset).items()
            if '"masks"' in text and not files.isdisjoint(_mask_files(images_of(text)))
        }
        numbers, scan_of, _ = project.samples.scan_keys(dataset)
        near = project.samples.each(
            [number for number, scan in zip(numbers, scan_of, strict=True) if scan in scans]
        )
        yield from wrong_masks.check(
            {each.uid: each.sample for each in group},
            {each.uid: each.sample for each in near},
            reader,
            partial(project.flags.about, without=UNBLINDING),
        )


def _mask_files(images: Iterable[ImageRef]) -> Iterator[str]:
    return (mask if isinstance(mask, str) else mask.path for image in images for mask in image.masks.values())
