"""Which path of a new version means the same picture or mask as a path of an earlier one."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from pathlib import Path

from medreview.domain.progress import Progress, reported
from medreview.importing.path_matching import Ending, endings, parts_of
from medreview.store.dataset import EMBEDDED, Dataset, is_there


class SameFiles:
    """Where both files are there, their bytes decide. Where one is gone, only its name can."""

    def __init__(self, dataset: Dataset, paths: Collection[str], progress: Progress) -> None:
        """Of the new version."""
        self._paths, self._progress = paths, progress
        self._files = {path: dataset.locate(path) for path in paths if not EMBEDDED.fullmatch(path)}
        self._at = {file: path for path, file in self._files.items()}
        self._size, self._digest = cache(_size_of), cache(_digest_of)
        self.by_name_alone: set[str] = set()  # New paths whose earlier file is gone.
        self.only_earlier: dict[str, str] = {}  # New paths that lead to nothing, and the earlier file.

    def of(self, dataset: Dataset, paths: Collection[str]) -> dict[str, str]:
        """By each of an earlier version's paths that has one, its path in the new."""
        named = _by_ending(paths, self._files)
        found = {}
        for path in reported(sorted(paths), self._progress, "Comparing the images", every=20):
            if EMBEDDED.fullmatch(path) and path in self._paths:  # It is named after its bytes.
                found[path] = path
            elif new := self._same_as(dataset.locate(path), named.get(path)):
                found[path] = new
        return found

    def _same_as(self, file: str, namesake: str | None) -> str | None:
        if namesake and self._files[namesake] == file:
            return namesake
        if file in self._at:
            return self._at[file]
        if not is_there(file):
            if namesake:
                self.by_name_alone.add(namesake)
            return namesake
        if namesake and not is_there(self._files[namesake]):
            self.only_earlier.setdefault(namesake, file)
            return namesake
        if namesake and self._is_copy(file, namesake):
            return namesake
        copies = (path for path in self._of_size.get(self._size(file), ()) if self._is_copy(file, path))
        return next(copies, None)

    def _is_copy(self, file: str, path: str) -> bool:
        other = self._files[path]
        try:
            if os.path.samefile(file, other):  # noqa: PTH121
                return True
            return self._size(file) == self._size(other) and self._digest(file) == self._digest(other)
        except OSError:
            return False

    @cached_property
    def _of_size(self) -> dict[int, list[str]]:
        paths = defaultdict(list)
        for path, file in sorted(self._files.items()):
            if is_there(file):
                paths[self._size(file)].append(path)
        return paths


def _by_ending(old: Collection[str], new: Collection[str]) -> dict[str, str]:
    """The same path, or else the longest ending that one old path and one new path have, and no other."""
    pairs = {path: path for path in old if path in new}
    if len(pairs) == len(old):
        return pairs
    olds, news = _ending_in(old), _ending_in(new)
    for path in old:
        ending = next(filter(news.get, endings(parts_of(path))), None)
        if path not in pairs and ending and len(olds[ending]) == len(news[ending]) == 1:
            pairs[path] = news[ending][0]
    return pairs


def _ending_in(paths: Iterable[str]) -> dict[Ending, list[str]]:
    found = defaultdict(list)
    for path in paths:
        for ending in endings(parts_of(path)):
            found[ending].append(path)
    return dict(found)


def _files_of(place: str) -> list[Path]:
    """A DICOM series is a folder."""
    path = Path(place)
    return sorted(each for each in path.rglob("*") if each.is_file()) if path.is_dir() else [path]


def _size_of(place: str) -> int:
    return sum(file.stat().st_size for file in _files_of(place))


def _digest_of(place: str) -> list[bytes]:
    digests = []
    for file in _files_of(place):
        with file.open("rb") as opened:
            digests.append(hashlib.file_digest(opened, "sha256").digest())
    return sorted(digests)
