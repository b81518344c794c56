"""What the Evidence tab tells of one mask. It takes a moment, so it is worked out in a job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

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


def facts_of(name: str, image: Image, frame: int, masks: Mapping[str, Sequence[Structure]]) -> MaskFacts:
    """`masks` are the image's by name, as edited."""
    lesions: dict[Lesion, StructureReadings] = {}
    for each in masks[name]:
        if each.lesions:
            _, *readings = read_structure(each, each.box_in(image.pixels[frame]), Scale.of(image))
            lesions.update(zip(each.lesions, readings, strict=True))
    return MaskFacts(lesions, marks_on(name, image, masks))


def with_lesions(structure: Structure, image: Image) -> Structure:
    if not is_lesion(structure.name):
        return structure
    lesions = lesions_of(structure, image.grid, image.is_volume and image.calibrated)
    counted = sum(np.count_nonzero(each.voxels) for each in lesions)
    return replace(structure, lesions=lesions, has_specks=bool(counted < np.count_nonzero(structure.voxels)))


def is_same(one: Structure, other: Structure) -> bool:
    if not np.array_equal(one.low, other.low):
        return False
    return one.voxels is other.voxels or np.array_equal(one.voxels, other.voxels)
