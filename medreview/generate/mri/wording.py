"""The wording of the brain MRI questions, and of their trace."""

from dataclasses import dataclass
from random import Random

import numpy as np

from medreview.domain.sample import ImageRef, Sample, Step
from medreview.evidence.mri.attributes import CELLS
from medreview.evidence.mri.names import may_both_hold, words_of
from medreview.evidence.mri.wording import BrainLesion, options_on
from medreview.evidence.rules import Rules
from medreview.generate.choices import with_choices
from medreview.generate.generator import Generated, Skipped

_STAGES = ("modality", "location", "morphology", "pathology")
_SEQUENCES_OFFERED = 5  # The first in the rules. The rest are too rare to be plausible.
_ASKS = {
    "location": "where in the image is the centroid of {lesion}, on a 3 × 3 grid?",
    "size": "how much of the image does {lesion} cover?",
    "shape": "what is the predominant shape of {lesion}?",
    "spread": "what is the pattern of spread of {lesion}?",
}


@dataclass(frozen=True)
class BrainScan:
    name: str
    reference: ImageRef
    patient: str | None
    sequence: str | None
    pathology: str | None
    is_volume: bool
    is_oriented: bool
    lesion: BrainLesion | None
    has_oedema: bool


def questions_on(scan: BrainScan, with_attributes: bool, random: Random, rules: Rules) -> Generated:
    samples, skipped = [], []
    if scan.sequence and scan.sequence in rules["sequences"]:
        others = [each for each in list(rules["sequences"])[:_SEQUENCES_OFFERED] if each != scan.sequence]
        sample = _sample(scan, "modality", "which MRI sequence is shown?", "modality")
        samples.append(with_choices(sample, scan.sequence, random.sample(others, len(others))))
    elif scan.sequence:
        skipped.append(Skipped("modality", "its sequence is not one of those in the rules"))
    else:
        skipped.append(Skipped("modality", "no label or file name gives the sequence"))
    if (lesion := scan.lesion) is None:
        why = "the mask holds no lesion on this image, which does not show that the brain is healthy"
        return Generated(samples, [*skipped, Skipped("questions on the lesion", why)])
    if scan.is_volume and not scan.is_oriented:
        why = "the volume has no orientation, so its axial slices are unknown"
        return Generated(samples, [*skipped, Skipped("questions on the lesion", why)])
    if with_attributes:
        samples += [_closed(scan, lesion, each, random, rules) for each in _ASKS if each in lesion.classes]
        samples += _open(scan, lesion)
        if "shape" not in lesion.classes:
            skipped.append(Skipped("shape", "the lesion has too few pixels"))
    if diagnosis := scan.pathology:
        others = random.sample(list(rules["pathologies"]), len(rules["pathologies"]))
        alike = {each for group in rules["differentials"].values() if diagnosis in group for each in group}
        others.sort(key=lambda each: each not in alike)
        chosen = [diagnosis]
        for each in others:  # Two that overlap would rule each other out.
            if not any(may_both_hold(each, other, rules) for other in chosen):
                chosen.append(each)
        sample = _sample(scan, "diagnosis", "what is the most likely diagnosis?", "pathology")
        samples.append(with_choices(sample, diagnosis, chosen[1:]))
    else:
        skipped.append(Skipped("diagnosis", "no label or file name gives the pathology"))
    return Generated(samples, skipped)


def _closed(scan: BrainScan, lesion: BrainLesion, attribute: str, random: Random, rules: Rules) -> Sample:
    texts = options_on(attribute, rules)
    others = random.sample(list(texts), len(texts))
    if attribute == "location":  # A cell that holds much of the lesion would be half right.
        rows, columns = (3 * (np.argwhere(lesion.section.mask) + 0.5) // lesion.section.mask.shape).T
        held = np.bincount((3 * rows + columns).astype(int), minlength=len(CELLS))
        others.sort(key=lambda cell: held[CELLS.index(cell)])
    stage = "location" if attribute == "location" else "morphology"
    sample = _sample(scan, attribute, _on_slice(scan, _ASKS[attribute]), stage)
    return with_choices(sample, texts[lesion.classes[attribute]], [texts[each] for each in others])


def _open(scan: BrainScan, lesion: BrainLesion) -> list[Sample]:
    looks, answers = lesion.looks, lesion.open_answers
    asked = [
        ("open location", _ASKS["location"], answers["open location"], "location"),
        (
            "open description",
            "describe the size, shape and spread of {lesion}." if len(looks) == 3 else "describe {lesion}.",
            answers["open description"],
            "morphology",
        ),
    ]
    keywords = [words_of(lesion.classes["location"]), looks]
    if scan.pathology:
        answer = f"{answers['open description']} {answers['open location']} Diagnosis: {scan.pathology}."
        asked.append(("open reasoning", "describe {lesion}, and give a diagnosis.", answer, "pathology"))
        keywords.append([*looks, scan.pathology.casefold()])
    return [
        _sample(scan, task, _on_slice(scan, question), stage).replace(answer=answer, eval_keywords=words)
        for (task, question, answer, stage), words in zip(asked, keywords, strict=True)
    ]


def _on_slice(scan: BrainScan, question: str) -> str:
    question = question.format(lesion="the lesion (with its oedema)" if scan.has_oedema else "the lesion")
    return f"on the axial slice where the lesion is largest, {question}" if scan.is_volume else question


def _sample(scan: BrainScan, task: str, question: str, stage: str) -> Sample:
    """Its trace goes as far as the question's own stage."""
    lesion = scan.lesion if stage != "modality" else None
    reached = _STAGES[: _STAGES.index(stage) + 1]
    return Sample(
        id=f"{scan.name}-{task.replace(' ', '-')}",
        patient=scan.patient,
        modality="MRI",
        anatomy="brain",
        task=task,
        stage=stage,
        images=(scan.reference,),
        question=question[0].upper() + question[1:],
        trace=tuple(step for step in _trace(scan, lesion) if step.stage in reached),
        regions=(lesion.region,) if lesion else (),
    )


def _trace(scan: BrainScan, lesion: BrainLesion | None) -> list[Step]:
    """Only what a mask or label shows: it claims no sign that nobody has looked for."""
    kind = f"The sequence is {scan.sequence}." if scan.sequence else "Its sequence is not recorded."
    if lesion and scan.is_volume:
        kind += " On its axial slices, the left of the image is the patient’s right."
    steps = [Step(stage="modality", text=f"This is an MRI of the brain. {kind}", image=0)]
    if lesion is None:
        return steps
    steps += lesion.steps
    if scan.pathology:
        text = f"The diagnosis recorded for this lesion: {scan.pathology}."
        steps.append(Step(stage="pathology", text=text, image=0, region="lesion"))
    return steps
