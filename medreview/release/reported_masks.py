"""Finds the questions that rest on a mask which a reader has marked wrong, in any dataset."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from medreview.domain.decision import Decision, MaskName
from medreview.domain.flag import UNBLINDING, Flag
from medreview.domain.outcome import marks_of_wrong_masks
from medreview.domain.sample import ImageRef, MaskRef
from medreview.evidence import wrong_masks
from medreview.evidence.resting_masks import masks_relied_on
from medreview.release.overlap import ImageFiles
from medreview.rounds.ledger import Ledger
from medreview.store.project import Project
from medreview.store.sample_json import images_of
from medreview.store.samples import Dataset, StoredSample


class Resting(NamedTuple):
    stored: StoredSample
    mask: MaskName
    is_named: bool  # If not, the reader may have meant another mask.
    marked: StoredSample


class _MaskFile(NamedTuple):
    path: str
    label: int | None  # None stands for every label in the file.
    name: str
    image: str


class _Blame(NamedTuple):
    file: _MaskFile
    is_named: bool
    marked: StoredSample


def standing_marks(ledger: Ledger) -> list[Decision]:
    return [mark for number in ledger.places for mark in marks_of_wrong_masks(ledger.standing(number))]


def readers_flags(project: Project, dataset: Dataset) -> Iterator[Flag]:
    return flags_from(project, standing_marks(Ledger(project)), "A reader", dataset)


def flags_from(
    project: Project, marks: Iterable[Decision], reader: str, only: Dataset | None = None
) -> Iterator[Flag]:
    """A marked question gets no flag, and nor does its hidden repeat, which a flag would give away."""
    marks = list(marks)
    numbers = project.samples.numbers_by_uid(mark.sample_uid for mark in marks)
    asked = set(map(_asked, project.samples.each(list(numbers.values()))))
    for each in on_wrong_masks(project, marks, only):
        if _asked(each.stored) not in asked:
            yield wrong_masks.flag(each.stored.uid, each.mask, each.is_named, each.marked.uid, reader)


def on_wrong_masks(project: Project, marks: list[Decision], only: Dataset | None = None) -> Iterator[Resting]:
    """Each sample once, the marked ones among them."""
    blames = sorted(_blames(project, marks), key=lambda blame: not blame.is_named)
    if not blames:
        return
    blamed = _Blamed(blames)
    for dataset in [only] if only else project.samples.datasets():
        doubted = {}
        for scan, text in project.samples.scans(dataset).items():
            if '"masks"' in text:
                doubted[scan] = blamed.among(_mask_files(dataset, images_of(text)))
        numbers, scans, _ = project.samples.scan_keys(dataset)
        near = {
            number: doubted[scan] for number, scan in zip(numbers, scans, strict=True) if doubted.get(scan)
        }
        for stored in project.samples.each(list(near)):
            its_blames = near[stored.number]
            relied_on = masks_relied_on(stored.sample, project.flags.about(stored.uid, UNBLINDING))
            if shared := [mask for mask in relied_on if mask in its_blames]:
                mask = max(shared, key=lambda each: its_blames[each].is_named)
                yield Resting(stored, mask, its_blames[mask].is_named, its_blames[mask].marked)


class _Blamed:
    """A mask is the same if it is the same file, or a copy of it on a copy of its image."""

    def __init__(self, blames: list[_Blame]) -> None:
        self._files = ImageFiles()
        self._by_path: dict[str, list[_Blame]] = {}
        self._by_look: dict[tuple[str, int | None], list[_Blame]] = {}
        for blame in blames:
            self._by_path.setdefault(blame.file.path, []).append(blame)
            self._by_look.setdefault(self._look(blame.file), []).append(blame)

    def among(self, masks: dict[MaskName, _MaskFile]) -> dict[MaskName, _Blame]:
        found = {}
        for mask, file in masks.items():
            copies = (
                each for each in self._by_look.get(self._look(file), ()) if self._is_copy(file, each.file)
            )
            for blame in (*self._by_path.get(file.path, ()), *copies):
                if None in (file.label, blame.file.label) or file.label == blame.file.label:
                    found[mask] = blame
                    break
        return found

    def _look(self, file: _MaskFile) -> tuple[str, int | None]:
        return file.name, self._files.size(file.image)

    def _is_copy(self, one: _MaskFile, other: _MaskFile) -> bool:
        """Empty masks have the same bytes on every scan of one shape, so the image must match too."""
        size, digest = self._files.size, self._files.digest
        return one.path != other.path and all(
            size(first) is not None and size(first) == size(second) and digest(first) == digest(second)
            for first, second in ((one.path, other.path), (one.image, other.image))
        )


def _blames(project: Project, marks: list[Decision]) -> Iterator[_Blame]:
    numbers = project.samples.numbers_by_uid(mark.sample_uid for mark in marks)
    marked = project.samples.each([numbers[mark.sample_uid] for mark in marks])
    for mark, stored in zip(marks, marked, strict=True):
        files = _mask_files(stored.dataset, stored.sample.images)
        masks, is_named = wrong_masks.masks_blamed(mark, stored.sample)
        yield from (_Blame(files[mask], is_named, stored) for mask in masks)


def _mask_files(dataset: Dataset, images: Iterable[ImageRef]) -> dict[MaskName, _MaskFile]:
    files = {}
    for index, image in enumerate(images):
        located = dataset.locate(image.path)
        for name, mask in image.masks.items():
            path, label = (mask.path, mask.label) if isinstance(mask, MaskRef) else (mask, None)
            files[index, name] = _MaskFile(dataset.locate(path), label, name, located)
    return files


def _asked(stored: StoredSample) -> tuple[str, ...]:
    return stored.sample.question, *(image.path for image in stored.sample.images)
