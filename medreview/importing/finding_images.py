"""Finds a project's missing images again under one folder. No image is copied or changed."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from medreview.domain.errors import MedReviewError
from medreview.domain.file_problems import plain_problem
from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import ImageRef
from medreview.formats.layouts.registry import converter_of
from medreview.formats.questions.images import with_masks
from medreview.importing.path_matching import Ending, Wanted, endings, matches, parts_of
from medreview.store.dataset import EMBEDDED, IMAGE_ENDINGS, WEB, Dataset, is_there, relative_path
from medreview.store.project import Project
from medreview.store.sample_json import images_json, images_of


@dataclass(frozen=True)
class FindReport:
    found: int
    still_missing: int
    masks_added: int  # Images that had no masks, and have now.
    uncertain: int = 0  # Still missing, though a file has their name.

    def __str__(self) -> str:
        if not self.found and not self.still_missing:
            text = "No image was missing."
        else:
            text = f"Images found: {self.found} of the {self.found + self.still_missing} that were missing."
        if self.uncertain:
            text += (
                f" For {self.uncertain}, a file has the name but may be another's image. Choose the folder"
                " that their paths start in, or import the file again with its image folder."
            )
        return f"{text} Images that gained masks: {self.masks_added}." if self.masks_added else text


def find_images(project: Project, folder: Path, progress: Progress = no_progress) -> FindReport:
    """Samples that were fetched before this still have the old places: fetch them again."""
    if not folder.is_dir():
        raise MedReviewError(f"There is no folder at {folder}.")
    folder = folder.resolve()
    searches = [_Search(each, project.samples.scans(each), progress) for each in project.samples.datasets()]
    files = _files_by_ending(
        folder, {parts_of(path)[-1] for each in searches for path in each.missing}, progress
    )
    wanted = [want for each in searches for want in each.wanted()]
    found = matches(wanted, files, folder)
    results = [(each, each.relocated(folder, found)) for each in searches]
    completed = [each.with_new_masks(dataset, progress) for each, dataset in results]
    for dataset, scans in completed:
        project.samples.relocate(dataset, scans)
    lost = [
        path
        for each, dataset in results
        for path in each.missing & each.images
        if not is_there(dataset.locate(path))
    ]
    return FindReport(
        sum(len(each.missing & each.images) for each in searches) - len(lost),
        len(lost),
        sum(len(scans) for _, scans in completed),
        sum(parts_of(path)[-1:] in files for path in lost),
    )


def use_image_root(project: Project, dataset: Dataset, root: Path) -> None:
    """A path that was found by a search, and is not under the new root, stays where it was found."""
    rooted = replace(dataset, image_root=root, moved={})
    elsewhere = (path for path in dataset.moved if not is_there(rooted.locate(path)))
    rooted = replace(rooted, moved={path: relative_path(dataset.locate(path), root) for path in elsewhere})
    search = _Search(rooted, project.samples.scans(dataset), no_progress)
    project.samples.relocate(*search.with_new_masks(rooted, no_progress))


class _Search:
    def __init__(self, dataset: Dataset, scans: dict[int, str], progress: Progress) -> None:
        self._dataset, self._scans = dataset, scans
        self._home = PureWindowsPath(dataset.origin).parent.as_posix()
        self.images: set[str] = set()
        self._paths: set[str] = set()
        self.missing: set[str] = set()
        for done, text in enumerate(scans.values()):
            if done % 200 == 0:
                progress(f"Checking {dataset.name}", done, len(scans))
            images = [image for image in images_of(text) if not EMBEDDED.fullmatch(image.path)]
            self.images.update(image.path for image in images)
            new = {path for image in images for path in image.paths} - self._paths
            self._paths |= new
            self.missing.update(path for path in new if parts_of(path) and not is_there(dataset.locate(path)))

    def wanted(self) -> list[Wanted]:
        in_tree = PurePosixPath(self._dataset.header.get("file", "")).parent
        return [
            Wanted(
                self._name_of(path),
                path if path in self.missing and _is_absolute(path) else self._dataset.locate(path),
                None if _is_absolute(path) else parts_of(f"{in_tree}/{path}"),
                path in self.missing,
            )
            for path in self._paths
        ]

    def _name_of(self, path: str) -> str:
        """Question files in one folder mean one image by one path. Those in two folders may not."""
        return path if _is_absolute(path) else os.path.normpath(f"{self._home}/{path}")

    def relocated(self, folder: Path, files: dict[str, str]) -> Dataset:
        found = {path: file for path in self.missing if (file := files.get(self._name_of(path)))}
        if not found:
            return self._dataset
        root, moved = self._dataset.image_root, self._dataset.moved
        if self.missing == self._paths:
            starts = Counter(
                file[: -len(path)] for path, file in found.items() if f"/{file}".endswith(f"/{path}")
            )
            root, moved = folder / max(starts, key=starts.__getitem__, default=""), {}
        places = ((path, relative_path(folder / file, root)) for path, file in found.items())
        moved = {path: new for path, new in moved.items() if path not in found}
        return replace(
            self._dataset, image_root=root, moved=moved | {path: new for path, new in places if new != path}
        )

    def with_new_masks(self, dataset: Dataset, progress: Progress) -> tuple[Dataset, dict[int, str]]:
        converter = converter_of(dataset)
        scans, moved = {}, dict(dataset.moved)

        def completed(image: ImageRef) -> ImageRef:
            if image.masks or image.path not in self.images:
                return image
            file = dataset.locate(image.path)
            if not is_there(file):
                return image
            try:
                image = with_masks(image, converter.beside(image.path, Path(file)))
            except ValueError as error:
                raise MedReviewError(f"Nothing was changed, because {plain_problem(error)}.") from error
            if image.path in moved:  # Its masks are where it is.
                old, new = (PurePosixPath(path).parent for path in (image.path, moved[image.path]))
                for path in set(image.paths) - {image.path}:
                    moved[path] = str(new / PurePosixPath(path).relative_to(old))
            return image

        for done, (scan, text) in enumerate(self._scans.items()):
            if done % 200 == 0:
                progress(f"Looking for masks in {dataset.name}", done, len(self._scans))
            images = tuple(map(completed, images_of(text)))
            if images != images_of(text):
                scans[scan] = images_json(images)
        return replace(dataset, moved=moved), scans


def _files_by_ending(folder: Path, names: Collection[str], progress: Progress) -> dict[Ending, list[str]]:
    files: dict[Ending, list[str]] = defaultdict(list)
    visited: set[str] = set()
    for place, folders, entries in os.walk(folder, followlinks=True) if names else ():
        progress(f"Searching {folder.name}", len(visited), 0)
        if (real := os.path.realpath(place)) in visited:
            folders.clear()
            continue
        visited.add(real)
        start = Path(place).relative_to(folder)
        for name in (*folders, *entries):  # A DICOM series is a folder.
            # A source may name an image without its ending.
            stems = {name.casefold().removesuffix(ending) for ending in ("", *IMAGE_ENDINGS)}
            for stem in (stem for stem in stems if stem in names):
                for ending in endings(parts_of(str(folder / start / stem))):
                    files[ending].append((start / name).as_posix())
    return files


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\", *WEB)) or path[1:2] == ":"
