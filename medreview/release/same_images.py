"""Whether two paths hold the same image: one file, or copies with the same bytes."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from pathlib import Path

from medreview.imaging.series_folder import may_be_a_slice

_MIDDLE_BYTES = 1 << 16


class ImageFiles:
    """Files are compared by size first, so that few of a large set of scans are ever read."""

    def __init__(self) -> None:
        self.size, self.digest = cache(_size), cache(_digest)

    def have_same_bytes(self, first: str, second: str) -> bool:
        size = self.size(first)
        return size is not None and size == self.size(second) and self.digest(first) == self.digest(second)

    def originals(self, paths: Iterable[str]) -> dict[str, str]:
        """For files with the same bytes, the first of them. Cheap comparisons spare most a full read."""
        groups = [sorted(path for path in paths if self.size(path) is not None)]
        for feature in (self.size, _middle, self.digest):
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


def _middle(file: str) -> int:
    """Uncompressed scans share their size, and their corners are air. Their middles differ."""
    path = Path(file)
    if path.is_dir():
        return 0
    with path.open("rb") as opened:
        opened.seek(path.stat().st_size // 2)
        return hash(opened.read(_MIDDLE_BYTES))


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
