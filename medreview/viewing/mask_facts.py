"""What the Evidence tab tells of one mask. It takes a moment, so it is worked out in a job."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from medreview.evidence.lesions import lesions_of
from medreview.evidence.mask_marks import Mark, marks_on
from medreview.evidence.structure_readings import Scale, StructureReadings, read_structure
from medreview.imaging.colours import is_lesion
from medreview.imaging.image import Image
from medreview.imaging.structure import Lesion, Structure


@dataclass(frozen=True)
class MaskFacts:
    lesions: dict[Lesion, StructureReadings]
    marks: list[Mark]


def facts_of(
    name: str,
    image: Image,
    frame: int,
    masks: Mapping[str, Sequence[Structure]],
    filed: Sequence[Lesion] = (),
) -> MaskFacts:
    """`masks` are the image's by name, as edited. `filed` are this one's lesions before its edit."""
    lesions: dict[Lesion, StructureReadings] = {}
    for each in masks[name]:
        if each.lesions:
            _, *readings = read_structure(each, each.box_in(image.pixels[frame]), Scale.of(image))
            lesions.update(zip(each.lesions, readings, strict=True))
    return MaskFacts(lesions, [*_cut_off(list(lesions), filed, image), *marks_on(name, image, masks)])


def _cut_off(lesions: Sequence[Lesion], filed: Sequence[Lesion], image: Image) -> Iterator[Mark]:
    """A sliver that a cut leaves is easy to miss, and it changes the count."""
    numbers = {each.number for each in filed}
    for lesion in lesions:
        if lesion.number in numbers or lesion.is_subregion:
            continue
        whole = next((each for each in filed if each.voxels_shared_with(lesion)), None)
        if whole:
            size = ""
            if image.is_volume and image.calibrated:
                size = f" of {round(lesion.volume_cm3(image.grid), 2):g} cm³"
            text = (
                f"The edit cut a piece{size} off lesion {whole.number}. It counts as lesion {lesion.number}."
            )
            yield Mark(text, tuple(lesion.anchor.tolist()))


def with_lesions(structure: Structure, image: Image) -> Structure:
    if not is_lesion(structure.name):
        return structure
    lesions = lesions_of(structure, image.grid, image.is_volume and image.calibrated)
    counted = sum(np.count_nonzero(each.voxels) for each in lesions)
    return replace(structure, lesions=lesions, has_specks=bool(counted < np.count_nonzero(structure.voxels)))


def numbered_as(edited: Structure, filed: Sequence[Lesion], last: Sequence[Lesion]) -> Structure:
    """A lesion keeps its number through an edit: the file's, or else the one it had a step ago."""
    numbers: dict[Lesion, int] = {}
    highest = max((each.number for each in filed), default=0)
    for old in [*filed, *(each for each in last if each.number > highest)]:
        shared = {each: old.voxels_shared_with(each) for each in edited.lesions if each not in numbers}
        if any(shared.values()):
            numbers[max(shared, key=shared.__getitem__)] = old.number
    unused = (number for number in count(highest + 1) if number not in numbers.values())
    lesions = (replace(each, number=numbers.get(each) or next(unused)) for each in edited.lesions)
    return replace(edited, lesions=tuple(lesions))


def are_alike(one: Structure | None, other: Structure | None) -> bool:
    return one is other or bool(one and other and is_same(one, other))


def is_same(one: Structure, other: Structure) -> bool:
    if not np.array_equal(one.low, other.low):
        return False
    return one.voxels is other.voxels or np.array_equal(one.voxels, other.voxels)
