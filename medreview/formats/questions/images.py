"""Finds a file's images while it is imported, once for all the questions on the same ones."""

import json
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from medreview.domain.sample import ImageRef, Sample
from medreview.formats.conversion.converter import Converter
from medreview.formats.fields.image_paths import patient_in
from medreview.formats.files.source import Fields
from medreview.store.dataset import EMBEDDED, Dataset, is_there
from medreview.store.sample_json import images_json

_MOST_REMEMBERED = 20_000

# The first image's path, the images as stored, their part of a uid, the regions that lie beside them,
# and the patient whom their paths name.
_Known = tuple[str | None, str, bytes, list[Fields], str | None]


class ImageFinder:
    """Looks in each folder where the layout may keep them."""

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


class ScanCache(dict[bytes, _Known]):
    """By the images as a question gives them, in JSON. Raises ValueError for those that make no sense."""

    def __init__(self, finder: ImageFinder, converter: Converter) -> None:
        self._finder, self._converter = finder, converter

    def __missing__(self, given: bytes) -> _Known:
        if len(self) == _MOST_REMEMBERED:
            self.clear()
        images = Sample.model_validate({"id": "", "question": "?", "images": json.loads(given)}).images
        portable = [image.with_paths(_portable).to_record() for image in images]
        found = [self._with_what_is_beside(image) for image in images]
        scan = self[given] = (
            images[0].path if images else None,
            images_json(image for image, _ in found),
            json.dumps(portable, sort_keys=True).encode(),
            [each | {"image": index} for index, (_, some) in enumerate(found) for each in some],
            patient_in([image.path for image in images]),
        )
        return scan

    def _with_what_is_beside(self, image: ImageRef) -> tuple[ImageRef, list[Fields]]:
        file = self._finder.file_of(image.path)
        beside = self._converter.beside(image.path, file) if file else {}
        return with_masks(image, beside), beside.get("regions", [])


def with_masks(image: ImageRef, beside: Fields) -> ImageRef:
    if image.masks or not beside.get("masks"):
        return image
    return ImageRef.model_validate(image.to_record() | {"masks": beside["masks"]})


def _portable(path: str) -> str:
    """What of a path counts towards a sample's identity: never where one machine keeps its images."""
    parsed = PureWindowsPath(path)  # It understands both kinds of slash.
    return "/".join(parsed.parts[-2:]) if parsed.anchor else parsed.as_posix()
