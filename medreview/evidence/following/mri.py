"""What follows from the lesion masks of one brain MRI, a slice or a volume."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from medreview.domain import edits
from medreview.domain.correction import correction_between
from medreview.domain.errors import MedReviewError
from medreview.domain.followed import Followed
from medreview.domain.sample import ImageRef, Sample
from medreview.evidence.following.results import beyond_masks, needs_a_read, settled, with_working
from medreview.evidence.judgement import Assessment
from medreview.evidence.mri.judging import attributes_asked, is_short, judge, lesion_masks, names_its_slice
from medreview.evidence.mri.wording import BrainLesion, brain_lesion, options_on
from medreview.evidence.none_of_the_above import rejects_the_others
from medreview.evidence.opened_scan import OpenedScan
from medreview.evidence.rules import Rules, load_rules
from medreview.imaging.structure import Structure

_MEASURED_STAGES = ("location", "morphology")


class MriMasks:
    def __init__(self, ref: ImageRef) -> None:
        self._ref, self._scan, self._rules = ref, OpenedScan([ref]), load_rules("mri")
        self._edits: Mapping[str, Structure | None] = {}
        self._lesions: dict[bool, BrainLesion | None] = {}  # By whether the edits are applied.

    def set_edits(self, edited: Mapping[str, Structure | None], changed: set[str]) -> None:
        self._edits = edited
        if changed:
            self._lesions.pop(True, None)

    def follow(self, sample: Sample) -> Followed:
        masks = lesion_masks(sample, self._rules)
        try:
            before = self._lesion(masks, is_edited=False)
            after = self._lesion(masks, is_edited=True) if self._edits else before
        except MedReviewError as error:
            return needs_a_read(sample, f"nothing could be measured: {str(error).rstrip('.')}", masks)
        is_moved = _outcome(before) != _outcome(after)
        if after is None:
            return needs_a_read(sample, "the mask holds no lesion", masks, is_moved)
        judgement = judge(sample, after.measures, self._rules)
        why = _doubt(sample, before, after, judgement, self._rules)
        remade = None if why or judgement is None else _with_answer(sample, before, after, judgement)
        if remade is None:
            why = why or "the mask's answer could not be put in the question's own words"
            followed = needs_a_read(sample, why, masks, is_moved)
            if is_moved and _has_our_trace(sample, before):  # A diagnosis's trace also gives the figures.
                renewed = _with_working(sample, before, after, self._rules)
                return replace(followed, correction=correction_between(sample, renewed))
            return followed
        if is_moved or remade != sample:
            remade = _with_working(remade, before, after, self._rules)
        return settled(sample, remade, masks, is_moved)

    def _lesion(self, masks: list[str], is_edited: bool) -> BrainLesion | None:
        if is_edited not in self._lesions:
            image = self._scan.image(0)
            if image.is_volume and not image.oriented:
                raise MedReviewError("the volume has no orientation, so its axial slices are unknown")
            structures = [each for name in masks for each in self._structures(name, is_edited)]
            self._lesions[is_edited] = brain_lesion(structures, image, self._rules)
        return self._lesions[is_edited]

    def _structures(self, name: str, is_edited: bool) -> list[Structure]:
        if is_edited and name in self._edits:
            edited = self._edits[name]
            return [edited] if edited else []
        if not Path(self._ref.mask(name).path).exists():
            raise MedReviewError(f"the file of the mask “{name}” is missing")
        return self._scan.structures(0, name)


def _outcome(lesion: BrainLesion | None) -> object:
    return lesion and (lesion.steps, lesion.region)


def _is_our_open_answer(sample: Sample, lesion: BrainLesion | None) -> bool:
    return lesion is not None and sample.answer == lesion.open_answers.get(sample.task or "")


def _has_our_trace(sample: Sample, lesion: BrainLesion | None) -> bool:
    return lesion is not None and lesion.steps[0] in sample.trace


def _doubt(
    sample: Sample, before: BrainLesion | None, after: BrainLesion, judgement: Assessment | None, rules: Rules
) -> str:
    attributes = attributes_asked(sample)
    if not attributes:
        return "no rule works this answer out from masks"
    if after.is_in_volume and not names_its_slice(sample):
        return "the question does not say which slice it means"
    if after.measures.share > rules["limits"]["largest_lesion"]:
        return f"the mask covers {after.measures.share:.0%} of a slice, so it is no lesion"
    if "shape" in attributes and "shape" not in after.classes:
        return "the lesion has too few pixels to have a shape"
    is_one_class = len(attributes) == 1 and (sample.key is not None or is_short(sample.answer))
    if not is_one_class and not _is_our_open_answer(sample, before):
        return "the answer says more than the rule gives"
    if judgement is None:
        return "the answer's wording could not be compared"
    return beyond_masks(sample) if judgement.is_sure else judgement.message


def _with_answer(
    sample: Sample, before: BrainLesion | None, after: BrainLesion, judgement: Assessment
) -> Sample | None:
    if judgement.is_right:
        return sample
    if _is_our_open_answer(sample, before):
        return sample.replace(answer=after.open_answers[sample.task or ""])
    return edits.set_answer(sample, judgement.mend.answer) if judgement.mend else None


def _with_working(sample: Sample, before: BrainLesion | None, after: BrainLesion, rules: Rules) -> Sample:
    """Of our own trace, the steps on the sequence and the diagnosis stay. Another's is replaced whole."""
    attributes = attributes_asked(sample)
    steps = [step for step in after.steps if attributes != ("location",) or step.stage == "location"]
    if _has_our_trace(sample, before):
        start = next(place for place, step in enumerate(sample.trace) if step.stage in _MEASURED_STAGES)
        rest = [step for step in sample.trace[start:] if step.stage not in _MEASURED_STAGES]
        steps = [*sample.trace[:start], *steps, *rest]
        if len(attributes) != 1:
            return sample.replace(trace=tuple(steps), regions=(after.region,))
        steps = [step for step in steps if not rejects_the_others(step.text)]
    right = ""
    if len(attributes) == 1:
        right = options_on(attributes[0], rules).get(after.classes.get(attributes[0], ""), "")
    return with_working(sample, steps, [after.region], right)
