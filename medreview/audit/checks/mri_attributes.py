"""Flags what a brain lesion's mask says of each answer on its size, shape, spread and location."""

from collections.abc import Mapping
from pathlib import Path

from medreview.domain.flag import Evidence, Flag
from medreview.domain.sample import Sample
from medreview.domain.wording import sentence
from medreview.evidence.mri.attributes import fullest_slice, measure_lesion
from medreview.evidence.mri.judging import (
    attributes_asked,
    is_on_brain_mri,
    judge,
    lesion_masks,
    names_its_slice,
)
from medreview.evidence.opened_scan import OpenedScan
from medreview.evidence.rules import load_rules

CHECK = "mri attribute"


def applies(sample: Sample) -> bool:
    return bool(attributes_asked(sample)) and is_on_brain_mri(sample)


def check(samples: Mapping[str, Sample]) -> list[Flag]:
    rules, first = load_rules("mri"), next(iter(samples.values()))
    references, masks = first.images, lesion_masks(first, rules)
    files = [references[0].path, *(references[0].mask(name).path for name in masks)]
    if not masks or not all(Path(file).exists() for file in files):
        return []
    scan = OpenedScan(references)
    image = scan.image(0)
    section = fullest_slice([each for name in masks for each in scan.structures(0, name)], image)
    if section is None or (image.is_volume and not image.oriented):
        return []
    measures = measure_lesion(section)
    flags = []
    for uid, sample in samples.items():
        if image.is_volume and not names_its_slice(sample):
            continue
        if result := judge(sample, measures, rules):
            evidence = Evidence(0, structures=tuple(masks), label=result.label, mend=result.mend)
            flags.append(Flag(uid, CHECK, result.severity, sentence(result.message), evidence))
    return flags
