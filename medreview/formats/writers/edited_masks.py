"""The masks that readers edited, as files of an export. Each is written when a row first points to it."""

from collections.abc import Mapping
from pathlib import Path

from medreview.domain.evidence import Item, MaskEdit, MaskPlace
from medreview.domain.sample import ImageRef
from medreview.imaging.outgoing.edited_mask import write_edited_mask
from medreview.imaging.stored_masks import structure_of
from medreview.store.dataset import Dataset

FOLDER = "images/edited-masks"
# A dataset's id, an image's path and series, and a mask's name, path and label, all as a sample gives them.
MaskKey = tuple[int, str, str | None, str, str, int | None]
Edits = Mapping[MaskKey, tuple[Item, MaskEdit]]


def mask_key(dataset_id: int, image: ImageRef, name: str) -> MaskKey:
    mask = image.mask(name)
    return dataset_id, image.path, image.series, name, mask.path, mask.label


class EditedMasks:
    def __init__(self, edits: Edits, folder: Path, salt: str = "") -> None:
        """With the `salt` of the images' copies, a DICOM SEG refers to those."""
        self._edits, self._folder, self._salt = edits, folder, salt
        self._images = {key[:2] for key in edits}
        self._written: dict[str, str] = {}  # By item id.

    def on(self, dataset: Dataset, image: ImageRef) -> dict[str, str]:
        """By mask name, each file's path from the export's folder. Takes the image as it came."""
        if (dataset.id, image.path) not in self._images:
            return {}
        keys = {name: mask_key(dataset.id, image, name) for name in image.masks}
        return {name: self._file(*self._edits[key]) for name, key in keys.items() if key in self._edits}

    def pointed_to(self, dataset: Dataset, image: ImageRef, rebased: ImageRef) -> ImageRef:
        edited = self.on(dataset, image)
        return rebased.replace(masks=rebased.masks | edited) if edited else rebased

    def _file(self, item: Item, edit: MaskEdit) -> str:
        if item.id not in self._written:
            assert isinstance(item.place, MaskPlace)
            stem = self._folder / FOLDER / item.id
            stem.parent.mkdir(parents=True, exist_ok=True)
            mask, source = structure_of(edit, item.name), Path(item.place.image)
            file = write_edited_mask(mask, item.name, source, stem, self._salt, item.place.series)
            self._written[item.id] = f"{FOLDER}/{file.name}"
        return self._written[item.id]
