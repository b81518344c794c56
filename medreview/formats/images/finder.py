"""Looks for a file's images while it is imported, in each folder where its layout may keep them."""

from dataclasses import replace
from pathlib import Path

from medreview.store.dataset import EMBEDDED, Dataset, is_there


class ImageFinder:
    def __init__(self, dataset: Dataset, folders: list[str]) -> None:
        self._candidates = [
            replace(dataset, image_root=(dataset.image_root / each).resolve()) for each in folders
        ]
        self._fallback = dataset.image_root
        self._chosen: Dataset | None = None
        self.found: dict[str, bool] = {}

    @property
    def root(self) -> Path:
        """The folder in which the first image was found."""
        return self._chosen.image_root if self._chosen else self._fallback

    def file_of(self, path: str) -> Path | None:
        if EMBEDDED.fullmatch(path):
            self.found[path] = True
            return None
        for candidate in [self._chosen] if self._chosen else self._candidates:
            if is_there(file := candidate.locate(path)):
                self.found[path] = True
                if not Path(path).is_absolute():
                    self._chosen = candidate
                return Path(file)
        self.found[path] = False
        return None
