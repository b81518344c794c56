"""Questions on a brain MRI and its lesion's mask, as MM-NeuroOnco asks them."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef, MaskRef
from medreview.evidence.mri.names import is_lesion, pathology_in, sequence_in, words_of
from medreview.evidence.mri.wording import brain_lesion
from medreview.evidence.rules import Rules, load_rules
from medreview.generate.generator import Generated, GenerateOptions, Skipped, Unit
from medreview.generate.legends import read_legend
from medreview.generate.mri.wording import BrainScan, questions_on
from medreview.imaging.masks import read_mask
from medreview.imaging.readers import read_image

_CLOSED = ("modality", "size", "shape", "spread", "location", "diagnosis")
TASKS = (*_CLOSED, "open location", "open description", "open reasoning")


def generate(unit: Unit, options: GenerateOptions) -> Generated:
    """Every sequence gets the questions on what it is. Only one gets those on the mask, which they share."""
    if why := unit.facts.get("unpaired"):
        return Generated([], [Skipped("all questions", why)])
    rules = load_rules("mri")
    order = [*rules["sequences"], None]
    scans = [_scan(unit, each, options, rules) for each in unit.facts["images"]]
    scans.sort(key=lambda scan: order.index(scan.sequence if scan.sequence in order else None))
    results = [questions_on(scan, scan is scans[0], options.random_for(scan.name), rules) for scan in scans]
    return Generated(
        [sample for each in results for sample in each.samples],
        list(dict.fromkeys(skipped for each in results for skipped in each.skipped)),
    )


def _scan(unit: Unit, facts: dict[str, Any], options: GenerateOptions, rules: Rules) -> BrainScan:
    path, mask_path = Path(facts["path"]), Path(unit.facts["mask"])
    image = read_image(path)
    if image.in_hounsfield_units or image.modality not in (None, "MR", "OT"):
        raise MedReviewError(f"{path.name} is not an MRI.")
    if image.frames > 1:
        raise MedReviewError(f"{path.name} holds {image.frames} volumes. Save each sequence as its own file.")
    mask = read_mask(mask_path, image.grid, image.located, image.sources)
    if mask.lies_outside:
        raise MedReviewError(f"{mask_path.name} does not fit {path.name}: some of it lies outside the image.")
    structures = mask.structures
    masks: dict[str, str | MaskRef] = {"lesion": str(mask_path)}
    legend = read_legend(unit.facts["legend"])
    if structures and all(str(each.label) in legend for each in structures):
        structures = [replace(each, name=legend[str(each.label)]) for each in structures]
    if any(each.name for each in structures):
        structures = [each for each in structures if is_lesion(each.name, rules)]
        names = [each.name for each in structures]
        masks = {}
        for each in structures:
            name = f"{each.name} {each.label}" if names.count(each.name) > 1 else each.name
            masks[name] = MaskRef(path=str(mask_path), label=each.label)
    lesion = brain_lesion(structures, image, rules)
    if lesion and lesion.measures.share > rules["limits"]["largest_lesion"]:
        share = lesion.measures.share
        raise MedReviewError(f"{mask_path.name} covers {share:.0%} of a slice, so it is no lesion.")

    given, read = facts["given"], facts["read"]
    stated = given.get("sequence")
    sequence = (sequence_in(stated, rules) or stated) if stated else read["sequence"]
    pathology = given.get("pathology") or read["pathology"] or options.pathology
    if pathology and len(words_of(pathology)) == 1:
        pathology = pathology_in(pathology, rules) or pathology
    # Sequences of one exam must stay on one side of a split, even where nobody names the patient.
    shared = len(unit.facts["images"]) > 1
    patient = f"case-{hashlib.sha256(mask_path.read_bytes()).hexdigest()[:10]}" if shared else None
    return BrainScan(
        name=facts["name"],
        reference=ImageRef(path=str(path), masks=masks),
        patient=given.get("patient", patient),
        sequence=sequence or sequence_in(options.sequence or "", rules),
        pathology=pathology and pathology[0].upper() + pathology[1:],
        is_volume=image.is_volume,
        is_oriented=image.oriented,
        lesion=lesion,
        has_oedema=any(word in rules["names"]["oedema"] for name in masks for word in words_of(name)),
    )
