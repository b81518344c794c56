"""Questions on CT with masks, as DeepTumorVQA asks them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef, Sample
from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.distractors import numeric_options
from medreview.evidence.ct.names import PLACES, SIDES, phase_of, target_of
from medreview.evidence.ct.scan import NoEvidence, Scan
from medreview.evidence.ct.subjects import Subject
from medreview.evidence.ct.subtypes import SUBTYPES, Subtype
from medreview.evidence.ct.working import Working
from medreview.generate.choices import with_choices
from medreview.generate.ct.repeats import Asked, without_repeats
from medreview.generate.ct.sources import companions, describe, find_scans
from medreview.generate.generator import Generated, GenerateOptions, Skipped, Unit

TASKS = tuple(subtype.name for subtype in SUBTYPES)
_MOST_OF_A_SUBTYPE = 5  # Or the 28 pairs of liver segments would swamp the rest.
_PARTS = {target_of(name) for name in PLACES["liver"] + PLACES["pancreas"]}


def units(source: Path, options: GenerateOptions) -> list[Unit]:
    if options.phase and phase_of(options.phase) is None:
        raise MedReviewError(
            f"{options.phase!r} is not a phase. Use unenhanced, arterial, portal venous or delayed."
        )
    if not (found := [Unit(name, (ct, *companions(ct))) for name, ct in find_scans(source)]):
        raise MedReviewError(
            f"No CT was found in {source}. Each scan needs a folder with ct.nii.gz and its masks."
        )
    return found


def generate(unit: Unit, options: GenerateOptions) -> Generated:
    scan, random = Scan(describe(unit.files[0], options.phase)), options.random_for(unit.name)
    asked: list[Asked] = []
    skipped: list[Skipped] = []
    for subtype in SUBTYPES:
        answered, reasons = _work_out(scan, subtype)
        answered = [side for each in answered for side in _by_side(scan, each)]
        kept = sorted(random.sample(range(len(answered)), min(len(answered), _MOST_OF_A_SUBTYPE)))
        asked += [answered[index] for index in kept]
        skipped += [Skipped(subtype.name, why) for why in dict.fromkeys(reasons)]
    asked, repeats = without_repeats(scan, asked, random)
    image = _with_masks_of_use(scan, {name for _, _, work, _ in asked for name in work.structures})
    samples = [
        _sample(f"{unit.name}-{number:02}", image, *each, random) for number, each in enumerate(asked, 1)
    ]
    return Generated([sample.replace(patient=unit.name) for sample in samples], skipped + repeats)


def _by_side(scan: Scan, asked: Asked) -> list[Asked]:
    """A lesion in one kidney leaves a "No" in the other. Both are asked, or naming a side would mean "No"."""
    if not asked.is_existence or asked.answer.value != "Yes" or asked.subject[0].site != "kidney":
        return [asked]
    sides, _ = _work_out(scan, asked.subtype, [(replace(asked.subject[0], side=side),) for side in SIDES])
    return sides if {each.answer.value for each in sides} == {"Yes", "No"} else [asked]


def _work_out(
    scan: Scan, subtype: Subtype, subjects: Sequence[Subject] = ()
) -> tuple[list[Asked], list[str]]:
    try:
        subjects = subjects or subtype.subjects.offered(scan)
    except NoEvidence as why:
        return [], [str(why)]
    answered, reasons = [], []
    for subject in subjects:
        work = Working(scan)
        try:
            answer = subtype.answer(work, *subject)
        except NoEvidence as why:
            reasons.append(str(why))
            continue
        if against := work.objections + work.doubts:
            reasons.append(against[0])
        else:
            answered.append(Asked(subtype, subject, work, answer))
    return answered, reasons if subjects else ["no two organs have lesion masks of one kind"]


def _with_masks_of_use(scan: Scan, used: set[str]) -> ImageRef:
    """A label map's ribs and muscles would bury the organs in the viewer."""
    wanted = [target_of(name).organ for name in used]
    wanted += map(target_of, (*scan.rules["adjacent_organ"]["organs"], *scan.rules["enhanced_above"]))
    kept = used.union(*(scan.masks(each) + scan.masks(each.of_kind("lesion")) for each in wanted))
    masks = {name: mask for name, mask in scan.ref.masks.items() if name in kept}
    labels = {name: target_of(name) for name, mask in masks.items() if not isinstance(mask, str)}
    unseen = {
        name for name, target in labels.items() if not target.is_lesion and not scan.shows(target)
    } - used
    return scan.ref.replace(masks={name: mask for name, mask in masks.items() if name not in unseen})


def _sample(
    name: str,
    image: ImageRef,
    subtype: Subtype,
    subject: Subject,
    work: Working,
    answer: Answer,
    random: Random,
) -> Sample:
    if isinstance(answer.value, str):
        others = [choice for choice in answer.choices if choice != answer.value]
        right, wrong = answer.value, others if answer.in_order else random.sample(others, len(others))
    else:
        right, *wrong = numeric_options(answer.value, answer.unit, work.scan.axial_slices, random)
    outlined = [each for each in map(target_of, work.structures) if not each.is_lesion]
    organs = [each.organ for each in subject or outlined if each not in _PARTS]
    sample = Sample(
        id=name,
        modality="CT",
        anatomy=", ".join(dict.fromkeys(map(str, organs))),
        task=subtype.name,
        stage=subtype.stage,
        images=(image,),
        question=f"{answer.question} {answer.convention}".strip(),
        trace=work.trace(answer, subtype.stage),
        regions=tuple(work.regions.values()),
    )
    if kinds := [each.kind for each in subject if each.is_lesion]:
        sample = sample.replace(lesion=kinds[0])  # As the benchmark's own records have it.
    return with_choices(sample, right, wrong)
