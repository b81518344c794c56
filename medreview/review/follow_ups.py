"""The questions that a verdict may raise before it is saved. Each is answered with one key."""

from collections.abc import Iterable
from dataclasses import dataclass

from medreview.domain.decision import MaskName
from medreview.domain.flag import Flag
from medreview.domain.sample import Sample
from medreview.evidence.resting_masks import masks_relied_on
from medreview.imaging.colours import is_lesion


@dataclass(frozen=True)
class AboutTrace:
    """The answer has changed, and the trace may still argue for the old one."""

    step: int  # The index of the step to look at first.


@dataclass(frozen=True)
class WhichMask:
    masks: tuple[MaskName, ...]  # The likeliest first.


@dataclass(frozen=True)
class WhichAnswer:
    """The verdict would pass one answer, and the evidence on screen gives another."""

    new: str
    is_edited: bool


FollowUp = AboutTrace | WhichMask | WhichAnswer


def masks_to_offer(sample: Sample, flags: Iterable[Flag]) -> tuple[MaskName, ...]:
    """A question on a liver's lesion names the liver too, but it is more often the lesion that is wrong."""
    every = sample.mask_names()
    likely = sorted(masks_relied_on(sample, flags), key=lambda mask: not is_lesion(mask[1]))
    distinct: dict[str, MaskName] = {}  # The sequences of one MRI share their mask's file.
    for index, name in (*likely, *every):
        distinct.setdefault(repr(sample.images[index].masks[name]), (index, name))
    return tuple(distinct.values())
