"""Finds the questions that rest on a mask which a reader has marked wrong, in any dataset."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from medreview.domain.decision import Decision, MaskName
from medreview.domain.flag import UNBLINDING, WRONG_MASK, Evidence, Flag, Severity
from medreview.domain.item_outcome import standing_decisions
from medreview.domain.outcome import Rule, marks_of_wrong_masks
from medreview.domain.sample import ImageRef, MaskRef
from medreview.domain.verdict import Reason
from medreview.domain.wording import quoted
from medreview.evidence.resting_masks import masks_relied_on
from medreview.release.same_images import ImageFiles
from medreview.rounds.ledger import Ledger
from medreview.settling.items import ItemIndex
from medreview.settling.settlement import mark_without
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project
from medreview.store.sample_json import images_of
from medreview.store.samples import Dataset, StoredSample


class AffectedSample(NamedTuple):
    stored: StoredSample
    mask: MaskName
    is_named: bool  # If not, the reader may have meant another mask.
    marked_on: StoredSample


class _MaskFile(NamedTuple):
    path: str
    label: int | None  # None stands for every label in the file.
    name: str
    image: str


class _MarkedMask(NamedTuple):
    file: _MaskFile
    is_named: bool
    marked_on: StoredSample


def standing_marks(ledger: Ledger, rule: Rule = Rule.UNANIMOUS) -> list[Decision]:
    """Not those on a mask that has been edited since."""
    standing = ledger.settlement(rule).settle().standing
    marks = [mark for decisions in standing.values() for mark in marks_of_wrong_masks(decisions)]
    # Fixing or dropping a question mends no mask, so its mark stands until the question is read again.
    latest = ledger.project.samples.lineage().latest
    before_fixes = [
        mark
        for number, reads in ledger.retired_reads.items()
        if not standing.get(latest(number))
        for mark in marks_of_wrong_masks(reads)
    ]
    return marks + [left for mark in before_fixes for left in without_own_mends(ledger.project, [mark])]


def without_own_mends(project: Project, marks: list[Decision]) -> list[Decision]:
    """One reader's marks, less those on masks that they have edited since. Others' edits would unblind."""
    own = standing_decisions(project.evidence.log(marks[0].reader_id)) if marks else []
    versions = {each.item_id: each.version for each in own if each.edit}
    if not versions:
        return marks
    index, numbers = ItemIndex(project), project.samples.numbers_by_uid(mark.sample_uid for mark in marks)
    left = []
    for mark in marks:
        items = index.items_on(index.scan_of(project.samples.get(numbers[mark.sample_uid])))
        edited = {mask: versions[item.id] for mask, item in items.items() if item.id in versions}
        mended = {mask for mask, version in edited.items() if version not in mark.edits_seen}
        left.append(mark_without(mark, mended))
    return [mark for mark in left if Reason.WRONG_MASK in mark.reasons]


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
            yield _flag(each, reader)


def _flag(affected: AffectedSample, reader: str) -> Flag:
    index, name = affected.mask
    if affected.is_named:
        message = (
            f"{reader} marked the mask {quoted(name)} wrong on another question, and this one rests on it."
        )
    else:
        message = f"{reader} marked a mask wrong on another question, and it may be {quoted(name)}."
    evidence = Evidence(index, structures=(name,), others=(affected.marked_on.uid,))
    return Flag(affected.stored.uid, WRONG_MASK, Severity.WARNING, message, evidence)


def on_wrong_masks(
    project: Project, marks: list[Decision], only: Dataset | None = None
) -> Iterator[AffectedSample]:
    """Each sample once, the marked ones among them."""
    every = sorted(_marked_masks(project, marks), key=lambda marked: not marked.is_named)
    if not every:
        return
    marked_masks = _MarkedMasks(every)
    for dataset in [only] if only else project.samples.datasets():
        doubted = {}
        for scan, text in project.samples.scans(dataset).items():
            if '"masks"' in text:
                doubted[scan] = marked_masks.among(_mask_files(dataset, images_of(text)))
        numbers, scans, _ = project.samples.scan_keys(dataset)
        near = {
            number: doubted[scan] for number, scan in zip(numbers, scans, strict=True) if doubted.get(scan)
        }
        for stored in project.samples.each(list(near)):
            its_marks = near[stored.number]
            relied_on = masks_relied_on(stored.sample, project.flags.about(stored.uid, UNBLINDING))
            if shared := [mask for mask in relied_on if mask in its_marks]:
                mask = max(shared, key=lambda each: its_marks[each].is_named)
                yield AffectedSample(stored, mask, its_marks[mask].is_named, its_marks[mask].marked_on)


class _MarkedMasks:
    """A mask is the same if it is the same file, or a copy of it on a copy of its image."""

    def __init__(self, every: list[_MarkedMask]) -> None:
        self._files = ImageFiles()
        self._by_path = grouped_by(every, lambda marked: marked.file.path)
        self._by_name_and_size = grouped_by(every, lambda marked: self._name_and_size(marked.file))

    def among(self, masks: dict[MaskName, _MaskFile]) -> dict[MaskName, _MarkedMask]:
        found = {}
        for mask, file in masks.items():
            alike = self._by_name_and_size.get(self._name_and_size(file), ())
            copies = (each for each in alike if self._is_copy(file, each.file))
            for marked in (*self._by_path.get(file.path, ()), *copies):
                if None in (file.label, marked.file.label) or file.label == marked.file.label:
                    found[mask] = marked
                    break
        return found

    def _name_and_size(self, file: _MaskFile) -> tuple[str, int | None]:
        return file.name, self._files.size(file.image)

    def _is_copy(self, one: _MaskFile, other: _MaskFile) -> bool:
        """Empty masks have the same bytes on every scan of one shape, so the image must match too."""
        same = self._files.have_same_bytes
        return one.path != other.path and same(one.path, other.path) and same(one.image, other.image)


def _marked_masks(project: Project, marks: list[Decision]) -> Iterator[_MarkedMask]:
    numbers = project.samples.numbers_by_uid(mark.sample_uid for mark in marks)
    samples = project.samples.each([numbers[mark.sample_uid] for mark in marks])
    for mark, stored in zip(marks, samples, strict=True):
        files = _mask_files(stored.dataset, stored.sample.images)
        if mark.masks and set(mark.masks) <= files.keys():
            masks, is_named = list(mark.masks), True
        else:  # It may mean any, which is as good as named where there is only one.
            masks, is_named = list(files), len({name for _, name in files}) == 1
        yield from (_MarkedMask(files[mask], is_named, stored) for mask in masks)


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
