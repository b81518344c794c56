"""Puts what follows for a sample into words and a correction, for CT and MRI alike."""

import re
from collections.abc import Iterable, Sequence

from medreview.domain.correction import answer_part, correction_between
from medreview.domain.followed import Followed, Follows
from medreview.domain.sample import Region, Sample, Step
from medreview.domain.wording import sentence
from medreview.evidence.none_of_the_above import rejects_the_others, trap_ending

_PREAMBLE = re.compile(r"^on the axial slice where the lesion is largest, ", re.IGNORECASE)
_WHAT_IS = re.compile(r"what is the (.+?)(?:,? in (?:cm³|cm3|ml|mm|cm|hu))?\?", re.IGNORECASE)


def title_of(sample: Sample) -> str:
    """Its question without the convention, and without "What is the" and the unit."""
    stem, mark, _ = sample.question.partition("?")
    title = _PREAMBLE.sub("", stem.strip()) + mark
    if asks_what := _WHAT_IS.fullmatch(title):
        title = asks_what[1]
    return title[:1].upper() + title[1:]


def needs_a_read(sample: Sample, why: str, masks: Iterable[str] = (), is_moved: bool = False) -> Followed:
    return Followed(
        Follows.NEEDS_A_READ,
        tuple((0, name) for name in masks),
        old=sample.given_answer,
        why=sentence(why),
        title=title_of(sample),
        is_moved=is_moved,
    )


def settled(sample: Sample, remade: Sample, masks: Iterable[str], is_moved: bool) -> Followed:
    correction = correction_between(sample, remade)
    return Followed(
        Follows.CHANGES if answer_part(correction) else Follows.HOLDS,
        tuple((0, name) for name in masks),
        correction,
        old=sample.given_answer,
        new=remade.given_answer,
        title=title_of(sample),
        is_moved=is_moved,
    )


def beyond_masks(sample: Sample) -> str:
    """Why no mask can settle it, whatever its rule gives. Empty where one can."""
    if any(region.role != "evidence" for region in sample.regions):
        return "a box is part of the question or the answer"
    if getattr(sample, "keys", None):
        return "several options are keyed"
    if sample.options and sample.key is None:
        return "no option is keyed"
    return ""


def with_working(sample: Sample, trace: Sequence[Step], regions: Sequence[Region], answer: str) -> Sample:
    """In place of its own. It gets no trace if it had none, and boxes only if it had a trace or boxes."""
    if not sample.trace:
        return sample.replace(regions=tuple(regions) if sample.regions else ())
    if trace and rejects_the_others(sample.given_answer):
        trace = (*trace, trap_ending(answer))
    return sample.replace(trace=tuple(trace), regions=tuple(regions))
