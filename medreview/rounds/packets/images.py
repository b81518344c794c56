"""The images that go with a round's packets: one copy of each, under a name that tells nothing."""

import hashlib
import shutil
from pathlib import Path

from medreview.domain.progress import Progress
from medreview.domain.sample import ImageRef, MaskRef
from medreview.imaging.image import ImageError
from medreview.imaging.outgoing import WrittenCopy, write_copy
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.imaging.outgoing.segment_names import kept_name
from medreview.imaging.readers.segments import named_segments
from medreview.imaging.segment import label_named
from medreview.store.dataset import Dataset, is_there

FOLDER = "images"


class ImageCopies:
    def __init__(self, folder: Path, salt: str, blackouts: Blackouts, progress: Progress) -> None:
        self._folder, self._salt, self._progress = folder / FOLDER, salt, progress
        self._blackouts = blackouts
        self._copies: dict[tuple[str, str | None], WrittenCopy] = {}
        self._failures: list[str] = []
        self._unnamed_series: list[str] = []

    def __call__(self, dataset: Dataset, image: ImageRef) -> ImageRef:
        """With paths from the packets' folder."""
        own = self._copy(dataset.locate(image.path), image.series)

        def new_path(path: str) -> str:
            copy = own if path == image.path else self._copy(dataset.locate(path), None)
            return f"{FOLDER}/{copy.path.name}"

        masks = {name: _with_label(dataset, image, name) for name in image.masks}
        return image.replace(masks=masks).with_paths(new_path).replace(series=own.series)

    @property
    def problems(self) -> list[str]:
        problems = []
        if self._failures:
            problems.append(
                f"Images that could not be copied: {len(self._failures)}. The first: {self._failures[0]}"
            )
        if self._unnamed_series:
            problems.append(
                "Readers get only the series that a sample opens on. Folders whose other series or views "
                f"were left out: {len(self._unnamed_series)}. The first: {self._unnamed_series[0]}"
            )
        return problems

    def _copy(self, file: str, series: str | None) -> WrittenCopy:
        if (file, series) not in self._copies:
            self._progress("Copying images", len(self._copies), 0)
            self._copies[file, series] = self._write(file, series)
        return self._copies[file, series]

    def _identity(self, file: str, series: str | None) -> str:
        """What a copy's name is made from."""
        return f"{file}\0{series}"

    def _write(self, file: str, series: str | None) -> WrittenCopy:
        salted = f"{self._salt}\0{self._identity(file, series)}"
        stem = self._folder / hashlib.sha256(salted.encode()).hexdigest()[:16]
        self._folder.mkdir(exist_ok=True)
        if not is_there(file):
            self._failures.append(f"{file} was not found.")
            return WrittenCopy(stem)
        try:
            copy = write_copy(Path(file), stem, self._salt, series, self._blackouts.areas(file))
        except ImageError as error:
            self._failures.append(str(error))
            return WrittenCopy(stem)
        if copy.other_series and series is None:
            self._unnamed_series.append(file)
        return copy


def _with_label(dataset: Dataset, image: ImageRef, name: str) -> str | MaskRef:
    """A segment that a sample picks by a name which the copy drops must go by its label there."""
    mask = image.mask(name)
    if mask.label is None and kept_name(name) != name:
        label = label_named(name, named_segments(Path(dataset.locate(mask.path))))
        if label is not None:
            return mask.replace(label=label)
    return image.masks[name]


def move_copies(written_in: Path, folder: Path) -> None:
    """An earlier round's copies stay, but for those of the same images."""
    for copy in list((written_in / FOLDER).glob("*")):
        target = folder / FOLDER / copy.name
        target.parent.mkdir(exist_ok=True)
        if target.is_dir():
            shutil.rmtree(target)
        copy.replace(target)
