"""Who and what a set of samples shows, to keep one split's patients and images out of another."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from medreview.release.same_images import ImageFiles
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project
from medreview.store.sample_json import images_of


class PatientImages(NamedTuple):
    patient: str | None
    files: tuple[str, ...]


def patient_images(project: Project, only: str | None) -> dict[int, PatientImages]:
    """By sample number, in the one dataset that is named, or in all."""
    shown: dict[int, PatientImages] = {}
    for dataset in project.samples.datasets_named(only):
        numbers, scans, patients = project.samples.scan_keys(dataset)
        of_scan = {
            scan: PatientImages(patients[scan], tuple(dataset.locate(one.path) for one in images_of(text)))
            for scan, text in project.samples.scans(dataset).items()
        }
        shown.update((number, of_scan[scan]) for number, scan in zip(numbers, scans, strict=True))
    return shown


class OverlapIndex:
    """The patients and images of some samples, for asking whether another sample shares one."""

    def __init__(self, shown: Iterable[PatientImages], images: ImageFiles) -> None:
        distinct = set(shown)
        self._images = images
        self._patients = {each.patient for each in distinct if each.patient}
        self._files = {file for each in distinct for file in each.files}
        self._by_size = grouped_by(self._files, images.size)
        self._digests = cache(lambda size: set(map(images.digest, self._by_size[size])))

    def overlaps(self, shown: PatientImages) -> bool:
        return shown.patient in self._patients or any(map(self._holds, shown.files))

    def _holds(self, file: str) -> bool:
        if not self._files:
            return False
        if file in self._files:
            return True
        size = self._images.size(file)
        return size is not None and size in self._by_size and self._images.digest(file) in self._digests(size)
