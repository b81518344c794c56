"""Who and what a set of samples shows, to keep one split's patients and images out of another."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from medreview.imaging.series_folder import may_be_a_slice
from medreview.store.project import Project
from medreview.store.sample_json import images_of


class Shown(NamedTuple):
    patient: str | None
    files: tuple[str, ...]


def shown_by_number(project: Project, only: str | None) -> dict[int, Shown]:
    shown: dict[int, Shown] = {}
    for dataset in project.samples.datasets():
        if only in (None, dataset.name):
            numbers, scans, patients = project.samples.scan_keys(dataset)
            of_scan = {
                scan: Shown(patients[scan], tuple(dataset.locate(image.path) for image in images_of(text)))
                for scan, text in project.samples.scans(dataset).items()
            }
            shown.update(zip(numbers, map(of_scan.__getitem__, scans), strict=True))
    return shown


class ImageFiles:
    """Files are compared by size first, so that few of a large set of scans are ever read."""

    def __init__(self) -> None:
        self.size, self.digest = cache(_size), cache(_digest)


class Footprint:
    def __init__(self, shown: Iterable[Shown], images: ImageFiles) -> None:
        distinct = set(shown)
        self._images = images
        self._patients = {each.patient for each in distinct if each.patient}
        self._files = {file for each in distinct for file in each.files}
        self._by_size = defaultdict(list)
        for file in self._files:
            self._by_size[images.size(file)].append(file)
        self._digests = cache(lambda size: set(map(images.digest, self._by_size[size])))

    def touches(self, shown: Shown) -> bool:
        return shown.patient in self._patients or any(map(self._holds, shown.files))

    def _holds(self, file: str) -> bool:
        if not self._files or file in self._files:
            return bool(self._files)
        size = self._images.size(file)
        return size is not None and size in self._by_size and self._images.digest(file) in self._digests(size)


def _parts(file: str) -> list[Path]:
    """A DICOM series is a folder."""
    path = Path(file)
    return list(filter(may_be_a_slice, path.rglob("*"))) if path.is_dir() else [path]


def _size(file: str) -> int | None:
    if not (os.path.isfile(file) or os.path.isdir(file)):  # noqa: PTH112, PTH113
        return None
    return sum(part.stat().st_size for part in _parts(file))


def _digest(file: str) -> frozenset[bytes]:
    digests = set()
    for part in _parts(file):
        with part.open("rb") as opened:
            digests.add(hashlib.file_digest(opened, "sha256").digest())
    return frozenset(digests)
