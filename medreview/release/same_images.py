"""Which scans of a project show the same images, in one dataset or in several."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from medreview.release.overlap import ImageFiles
from medreview.store.dataset import EMBEDDED, Dataset
from medreview.store.project import Project
from medreview.store.sample_json import images_of

Scan = tuple[int, int]  # A dataset's id, and the number of one of its scans.
_GLIMPSE_BYTES = 1 << 16


def image_sets(project: Project, files: ImageFiles) -> dict[Scan, int]:
    """A number for each scan, which is equal where the images are the same files, or copies of them."""
    shown: dict[Scan, list[tuple[str, str | None, int | None]]] = {}
    patients: dict[Scan, str | None] = {}
    for dataset in project.samples.datasets():
        patient_of = project.samples.scan_keys(dataset)[2]
        for scan, text in project.samples.scans(dataset).items():
            images = images_of(text)
            shown[dataset.id, scan] = [(_file(dataset, one.path), one.series, one.frame) for one in images]
            patients[dataset.id, scan] = patient_of[scan]
    original = _originals({file for images in shown.values() for file, _, _ in images}, files)
    numbers: dict[Hashable, int] = {}
    sets = {}
    for key, listed in shown.items():
        content = tuple((original.get(file, file), series, frame) for file, series, frame in listed)
        # With no image, the patient is all that a question can be about.
        sets[key] = numbers.setdefault(content or patients[key], len(numbers))
    return sets


def _file(dataset: Dataset, path: str) -> str:
    """An image inside the project is named after its content, so it need not be unpacked."""
    if EMBEDDED.fullmatch(path):
        return path
    return dataset.locate(path)


def _originals(paths: set[str], files: ImageFiles) -> dict[str, str]:
    """For files with the same bytes, the first of them. Cheap comparisons spare most a full read."""
    groups = [sorted(path for path in paths if files.size(path) is not None)]
    for feature in (files.size, _glimpse, files.digest):
        groups = [alike for group in groups for alike in _alike(group, feature)]
    return {path: group[0] for group in groups for path in group}


def _alike(paths: Iterable[str], feature: Callable[[str], Hashable]) -> list[list[str]]:
    groups = defaultdict(list)
    for path in paths:
        try:
            groups[feature(path)].append(path)
        except OSError:  # A file that cannot be read is known by its path alone.
            continue
    return [group for group in groups.values() if len(group) > 1]


def _glimpse(file: str) -> int:
    """Uncompressed scans share their size, and their corners are air. Their middles differ."""
    path = Path(file)
    if path.is_dir():
        return 0
    with path.open("rb") as opened:
        opened.seek(path.stat().st_size // 2)
        return hash(opened.read(_GLIMPSE_BYTES))
