"""Reads a file that was edited elsewhere, and finds which of a scan's masks it changes."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.imaging.editors import itk_snap
from medreview.imaging.editors.scan_masks import (
    AS_WRITTEN,
    DESCRIPTIONS,
    LABEL_IMAGE,
    SCAN_TAG,
    ScanMasks,
    editor_grid,
    scan_tag,
    voxel_count,
)
from medreview.imaging.grid import Grid, box_corners
from medreview.imaging.image import Image
from medreview.imaging.masks import Mask, read_as_drawn, read_mask
from medreview.imaging.readers import explained, reader_name
from medreview.imaging.readers.segments import named_segments, segments_in
from medreview.imaging.segment import Segment, label_named
from medreview.imaging.structure import Structure, joined, placed

_ASTRAY = 0.05  # Voxels.


@dataclass(frozen=True)
class TakenBack:
    changed: dict[str, Structure | None]  # On the scan's grid. None is a mask that was emptied.
    notes: list[str]


def take_back(file: Path, image: Image, masks: ScanMasks) -> TakenBack:
    """`masks` are the scan's as they stand. Raises MedReviewError, and then nothing is taken."""
    mask = _on_the_scan(file, image)
    written = _as_written(file, image, mask)
    edited = _by_name(file, image, mask, written, list(masks))
    # A mask that the editor left alone must not undo what was done to it here since it went out.
    touched = [name for name in edited if name not in written or not _same(edited[name], written[name])]
    changed = {
        name: edited[name] for name in touched if name in masks and not _same(edited[name], masks[name])
    }
    if not changed:
        raise MedReviewError(f"{file.name} changes no mask. Save your edits in the other program first.")
    notes = [
        f"{name} is not in the file, and stays as it is. To empty a mask, erase it and keep its segment."
        for name in written
        if name not in edited
    ]
    notes += [
        f"{name} was also edited here after it was written out. The file's outline takes its place."
        for name in changed
        if name in written and not _same(written[name], masks[name])
    ]
    named = {name: each and replace(each, name=name, label=1) for name, each in changed.items()}
    return TakenBack(named, mask.warnings + notes)


def says_which_is(file: Path, name: str) -> bool:
    """Whether `take_one` is the way to read it: it names that mask, or was written for an editor."""
    segments = named_segments(file)
    is_ours = file.with_name(AS_WRITTEN).is_file() or any(SCAN_TAG in each.tags for each in segments)
    return is_ours or label_named(name, segments) is not None


def take_one(file: Path, image: Image, name: str) -> Structure | None:
    """One mask, from a file that holds it alone, or among others under its name."""
    mask = _on_the_scan(file, image)
    written = _as_written(file, image, mask)
    if not mask.segments and not written:
        if len(mask.structures) > 1:
            raise MedReviewError(f"{file.name} holds several labels, and nothing says which one is {name}.")
        return joined(mask.structures)
    if mask.segments:
        label = label_named(name, mask.segments)
        if label is not None:
            return joined(mask.named(name, label))
    elif name in written:
        return _by_name(file, image, mask, written, list(written))[name]
    raise MedReviewError(f"{file.name} needs exactly one segment named {name}.")


def _on_the_scan(file: Path, image: Image) -> Mask:
    with explained(file):
        is_placed_by_position = reader_name(file) == "dicom" and bool(segments_in(file))
        if not is_placed_by_position:
            mask, source = read_as_drawn(file)
    if is_placed_by_position:
        mask = read_mask(file, image.grid, image.located, image.sources)
        if mask.lies_outside:
            raise MedReviewError(f"{file.name} lies outside this scan, so it may be another scan's.")
        return mask
    if any(SCAN_TAG in each.tags and scan_tag(image) not in each.tags for each in mask.segments):
        raise MedReviewError(f"{file.name} was written for another scan.")
    if mask.segments and not mask.structures:  # Slicer then saves a single voxel, at no place.
        return mask
    for grid in (image.grid, editor_grid(image.grid)):
        if source.located and _shares_voxels(source.grid, grid, may_be_cropped=bool(mask.segments)):
            return replace(
                mask, structures=[_moved(file, each, source.grid, grid) for each in mask.structures]
            )
    if source.grid.size == image.grid.size and not (source.located and image.located):
        if image.is_volume and image.located:
            raise MedReviewError(f"{file.name} has no orientation, so its left and right are unknown.")
        return mask
    raise MedReviewError(
        f"{file.name} is not on this scan's grid: it has {_in_words(source.grid)}, and the scan has "
        f"{_in_words(image.grid)}. It may be another scan's, or have been resampled or moved."
    )


def _shares_voxels(source: Grid, target: Grid, may_be_cropped: bool) -> bool:
    """Whatever the order and the sense of its axes."""
    steps = np.linalg.solve(target.axes, source.axes)
    centres = target.to_voxel(source.to_lps(box_corners([0.5] * 3, np.subtract(source.size, 0.5)))) - 0.5
    if np.abs(np.rint(steps)).sum() != 3 or np.abs(steps - np.rint(steps)).max() > _ASTRAY:
        return False
    spans = np.rint(np.ptp(centres, axis=0)) + 1
    is_whole = (np.rint(centres.min(axis=0)) == 0).all() and tuple(spans) == target.size
    is_aligned = np.abs(centres - np.rint(centres)).max() < _ASTRAY and sorted(spans) == sorted(source.size)
    return bool(target.slice_stops is None and is_aligned and (is_whole or may_be_cropped))


def _moved(file: Path, structure: Structure, source: Grid, target: Grid) -> Structure:
    if source.same_as(target):
        return structure
    moved = placed(structure, source, target)
    if moved is None or voxel_count(moved) != voxel_count(structure):
        raise MedReviewError(f"Part of {file.name} lies outside this scan, so it may be another scan's.")
    return moved


def _in_words(grid: Grid) -> str:
    size = " × ".join(map(str, grid.size))
    spacing = " × ".join(f"{step:.3g}" for step in grid.spacing)
    start = ", ".join(f"{value:.1f}" for value in grid.to_lps([0.5, 0.5, 0.5]))
    return f"{size} voxels of {spacing} mm from ({start})"


def _as_written(file: Path, image: Image, edited: Mask) -> ScanMasks:
    """Empty for a file that does not lie in a folder of ours."""
    record = file.with_name(AS_WRITTEN)
    if not record.is_file():
        return {}
    is_label_image = file.name == LABEL_IMAGE or len(edited.structures) > 1
    if not edited.segments and not (is_label_image and file.with_name(DESCRIPTIONS).is_file()):
        return {}  # Something else that was saved there, whose numbers are not ours.
    with explained(record):
        mask, _ = read_as_drawn(record)
    if all(each.tags == scan_tag(image) for each in mask.segments[:1]):
        return {each.name: joined(mask.named(each.name, each.label)) for each in mask.segments}
    if any(SCAN_TAG in each.tags for each in edited.segments):  # It has said itself whose it is.
        return {}
    raise MedReviewError(f"{file.name} lies in a folder that was written for another scan.")


def _by_name(file: Path, image: Image, mask: Mask, written: ScanMasks, names: list[str]) -> ScanMasks:
    known = [Segment(number, name) for number, name in enumerate(dict.fromkeys([*names, *written]))]
    segments = mask.segments or _described(file, mask, written, names)
    drawn = {each.label: each for each in mask.structures}
    edited: dict[str, Structure | None] = {}
    unknown = [f"label {label}" for label in sorted(drawn.keys() - {each.label for each in segments})]
    for segment in segments:
        exact = (each.label for each in known if each.name == segment.name)
        number = next(exact, label_named(segment.name, known))
        if number is None:
            unknown += [f"“{segment.name}”"] if segment.label in drawn else []
        elif known[number].name in edited:
            raise MedReviewError(f"Two segments of {file.name} are named {segment.name}. Join them into one.")
        else:
            edited[known[number].name] = drawn.get(segment.label)
    if unknown:
        missing = [name for name in written if name not in edited]
        advice = "Draw in the masks that are there, and remove what you added."
        if missing:
            advice = f"If you renamed {' or '.join(missing)}, change the name back."
        raise MedReviewError(
            f"{file.name} holds {', '.join(unknown)}, which this scan has no mask for. {advice}"
        )
    if written and not mask.segments:
        if written.keys() - edited.keys():
            raise MedReviewError(
                f"“{DESCRIPTIONS}” beside {file.name} has lost or renamed some of the masks."
            )
        return itk_snap.with_overlaps(edited, written, image.grid)
    return edited


def _described(file: Path, mask: Mask, written: ScanMasks, names: list[str]) -> list[Segment]:
    """The names of a plain label image's numbers."""
    if written:
        with explained(file):
            described = itk_snap.described_names(file.with_name(DESCRIPTIONS))
        return [Segment(label, name) for label, name in described.items()]
    if len(names) == 1 and len(mask.structures) <= 1:
        return [Segment(mask.structures[0].label if mask.structures else 1, names[0])]
    raise MedReviewError(
        f"Nothing says which mask each label of {file.name} is. Save it over the {LABEL_IMAGE} that "
        "MedReview wrote."
    )


def _same(one: Structure | None, other: Structure | None) -> bool:
    if one is None or other is None:
        return one is other
    return np.array_equal(one.low, other.low) and np.array_equal(one.voxels, other.voxels)
