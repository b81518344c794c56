"""What every writer is given. Images and paths reach a writer only through it."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from medreview.domain.base64_pictures import PICTURE_START
from medreview.domain.folder_names import FolderNames
from medreview.domain.pictures import Area
from medreview.domain.sample import ImageRef, Sample
from medreview.formats.writers.edited_masks import EditedMasks, Edits
from medreview.imaging.outgoing import (
    WrittenCopy,
    copy_of_bytes,
    looks_like_an_image,
    with_copied_pictures,
    write_copy,
)
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.imaging.readers import PICTURE_ENDINGS
from medreview.store.dataset import EMBEDDED, WEB, Dataset, is_there, relative_path
from medreview.store.samples import SampleStore, StoredSample

_OUR_EXTRAS = {"keys", "other_answers", "graders_answers"}


class Exported(NamedTuple):
    stored: StoredSample
    sample: Sample  # Corrected, with an id that is unique in the export.
    verified_by: str | None = None  # "read" or "evidence". None for a sample that nothing has verified.


@dataclass
class CuratedSet:
    folder: Path  # Where the files will be, and so where paths start.
    staging: Path  # Where they are written.
    store: SampleStore
    numbers: Sequence[int]  # In the order of the sources.
    fetch: Callable[[Sequence[int]], Iterator[Exported]]
    blackouts: Blackouts
    not_held: Counter[str] = field(default_factory=Counter)  # What the format lacks, and in how many samples.
    # Only for a release frozen in format 1 or 2, whose files must come out again byte for byte.
    images_as_they_came: bool = False
    says_verified_by: bool = True
    edits: Edits = field(default_factory=dict)
    # For a release that stands alone: it copies an image and its masks, and points to the copies.
    copy_image: Callable[[Dataset, ImageRef], ImageRef] | None = None
    salt: str = ""  # That of those copies.
    # For a release: it adds the votes to the record of the sample with that number.
    with_review: Callable[[int, dict[str, Any]], dict[str, Any]] | None = None

    def __post_init__(self) -> None:
        self._relative = lru_cache(50_000)(partial(relative_path, start=self.folder))
        self.edited_masks = EditedMasks(self.edits, self.staging, self.salt)
        self._folder_names = FolderNames()
        self._unreadable: set[str] = set()
        self._has_old_images = False
        self._blacked: dict[tuple[str, str | None], WrittenCopy] = {}

    def exported(self) -> Iterator[Exported]:
        for each in self.fetch(self.numbers):
            if PICTURE_START.search(each.sample.model_dump_json()):
                record = each.sample.to_record()
                copy = self.with_copied_pictures(record)
                if copy != record:
                    each = each._replace(sample=Sample.model_validate(copy))
            yield each

    @property
    def warnings(self) -> list[str]:
        warnings = self._folder_names.warnings("These files")
        if self._unreadable:
            count = len(self._unreadable)
            warnings.append(f"Images inside the question file were left out as unreadable: {count}.")
        if self._blacked:
            warnings.append(
                f"Images with an area blacked out: {len(self._blacked)}. Their copies are in the folder "
                "“images”. Pass those on, and not the originals."
            )
        if self._has_old_images:
            warnings.append(
                "An earlier version of MedReview froze this release, so its images keep their metadata, "
                "which may name a patient. Make a new release to leave that out."
            )
        return warnings

    def rebased(self, each: Exported) -> Sample:
        """With paths that start at the export's folder."""
        return each.sample.replace(
            images=tuple(self._placed(each.stored.dataset, one) for one in each.sample.images)
        )

    def labelled(self, each: Exported) -> Sample:
        """Rebased, with its edited masks, and saying what verified it, whatever an earlier export said."""
        images = tuple(self.image_of(each.stored.dataset, image) for image in each.sample.images)
        sample = each.sample.replace(images=images)
        if self.says_verified_by and (each.verified_by or hasattr(sample, "verified_by")):
            sample = sample.replace(verified_by=each.verified_by)
        if self.with_review:
            sample = Sample.model_validate(self.with_review(each.stored.number, sample.to_record()))
        return sample

    def image_of(self, dataset: Dataset, image: ImageRef) -> ImageRef:
        """With paths that start at the export's folder, and its edited masks in place of the old ones."""
        return self.edited_masks.pointed_to(dataset, image, self._placed(dataset, image))

    def _placed(self, dataset: Dataset, image: ImageRef) -> ImageRef:
        if self.copy_image:
            return self.copy_image(dataset, image)
        copy = self.blacked_copy(dataset, image)
        if copy is None:
            return image.with_paths(partial(self.path_of, dataset))
        own = copy.path.relative_to(self.staging).as_posix()
        placed = image.with_paths(lambda path: own if path == image.path else self.path_of(dataset, path))
        return placed.replace(series=copy.series)

    def blacked_copy(self, dataset: Dataset, image: ImageRef) -> WrittenCopy | None:
        """An export leads to the user's own files, but never to one that has an area blacked out."""
        if not self.blackouts or EMBEDDED.fullmatch(image.path):
            return None
        file = dataset.locate(image.path)
        black = self.blackouts.areas(file)
        if not black or not is_there(file):
            return None
        if (file, image.series) not in self._blacked:
            name = hashlib.sha256(f"{dataset.id} {image.path} {image.series}".encode()).hexdigest()[:16]
            stem = self.staging / "images" / name
            stem.parent.mkdir(exist_ok=True)
            self._blacked[file, image.series] = write_copy(Path(file), stem, "", image.series, black)
        return self._blacked[file, image.series]

    def note_lost_parts(self, sample: Sample, but: tuple[str, ...]) -> None:
        """Counts each of these parts that the sample has, except for those named."""
        has = {
            "traces": sample.trace,
            "boxes": sample.regions,
            "masks": any(image.masks for image in sample.images),
            "the images' captions, times and reports": any(map(_has_details, sample.images)),
            "other accepted answers": sample.other_answers,
            "the source's other fields": (sample.model_extra or {}).keys() - _OUR_EXTRAS,
            "the labels patient, modality, anatomy and stage": any(
                (sample.patient, sample.modality, sample.anatomy, sample.stage)
            ),
            "the task and the split": sample.task or sample.split,
            "an answer's wording beside its option": sample.key
            and sample.answer not in ("", sample.options[sample.key]),
            "the steps' headings, images and regions": any(
                step.stage or step.image is not None or step.region or step.model_extra
                for step in sample.trace
            ),
        }
        self.not_held.update(name for name in has if has[name] and name not in but)

    def note_paths(self, sample: Sample) -> None:
        """For a writer that keeps the sample's paths as they came."""
        for image in sample.images:
            for path in image.paths:
                self._folder_names.add(path)

    def path_of(self, dataset: Dataset, path: str) -> str:
        """From the export's folder. An image that came inside its question file is written out for this."""
        found = EMBEDDED.fullmatch(path)
        if not found:
            file_name = dataset.locate(path)
            if not path.startswith(WEB) or is_there(file_name):
                path = self._relative(file_name)
            self._folder_names.add(path)
            return path
        file = self.staging / "images" / found[1]
        data = None if file.exists() else self.embedded(dataset, found[1])
        if data is not None:
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(data)
        return f"images/{found[1]}"

    def embedded(self, dataset: Dataset, name: str, is_image: bool = True) -> bytes | None:
        """Unless `is_image`, the bytes may be any other field of the source, and then stay as they are."""
        data = dataset.embedded(name) or b""
        copy = self._copy_of(data, self.blackouts.areas_in(data))
        if copy is None and not is_image and not looks_like_an_image(data):
            return data
        if copy is None:
            self._unreadable.add(name)
        return copy

    def picture_in(self, file: str) -> bytes | None:
        return self._copy_of(Path(file).read_bytes(), self.blackouts.areas(file))

    def with_copied_pictures(self, record: Any) -> Any:
        return (
            record
            if self.images_as_they_came and not self.blackouts
            else with_copied_pictures(record, self.blackouts)
        )

    def _copy_of(self, data: bytes, black: Sequence[Area]) -> bytes | None:
        if self.images_as_they_came and not black:
            self._has_old_images = True
            return data
        return copy_of_bytes(data, black)


def why_not_a_picture(file: str) -> str | None:
    if not is_there(file):
        return "images that were not found"
    return None if file.lower().endswith(PICTURE_ENDINGS) else "volumes and DICOM, which are not pictures"


def _has_details(image: ImageRef) -> bool:
    return bool(image.to_record().keys() - {"path", "masks"})
