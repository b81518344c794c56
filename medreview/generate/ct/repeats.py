"""Leaves out the questions on a scan that ask one thing twice, or too much of one tiny lesion."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.scan import Scan
from medreview.evidence.ct.subjects import SPLEEN, Subject
from medreview.evidence.ct.subtypes import Subtype
from medreview.evidence.ct.working import Working
from medreview.generate.generator import Skipped
from medreview.stats.sampling import grouped_by

_TINY_CM3 = 1.0  # A ball of about 12 mm.
_MOST_ON_A_TINY_LESION = 3
_TWICE = "another question asks the same"
_TINY = f"a lesion under {_TINY_CM3:g} cm³ gets at most {_MOST_ON_A_TINY_LESION} questions"


class Asked(NamedTuple):
    subtype: Subtype
    subject: Subject
    work: Working
    answer: Answer

    @property
    def is_existence(self) -> bool:
        return self.subtype.name.endswith("existence")


def without_repeats(scan: Scan, asked: list[Asked], random: Random) -> tuple[list[Asked], list[Skipped]]:
    reasons = dict.fromkeys(_asked_twice(asked), _TWICE)
    left = [at for at in range(len(asked)) if at not in reasons]
    for box, places in grouped_by(left, lambda at: _tiny_lesion(scan, asked[at])).items():
        if box and len(places) > _MOST_ON_A_TINY_LESION:
            # Whether it is there, under its closest name, stays: it is the "Yes" to the other side's "No".
            kept = [at for at in places if asked[at].is_existence][-1:]
            surplus = random.sample(
                [at for at in places if at not in kept], len(places) - _MOST_ON_A_TINY_LESION
            )
            reasons |= dict.fromkeys(surplus, _TINY)
    skipped = dict.fromkeys(Skipped(asked[at].subtype.name, why) for at, why in sorted(reasons.items()))
    return [each for at, each in enumerate(asked) if at not in reasons], list(skipped)


def _asked_twice(asked: list[Asked]) -> Iterator[int]:
    """Splenomegaly is an enlarged spleen, and a count of none is a "No"."""
    denied = {each.subject for each in asked if each.is_existence and each.answer.value == "No"}
    for at, each in enumerate(asked):
        is_splenomegaly = each.subtype.name == "organ enlargement" and each.subject == (SPLEEN,)
        is_none = each.subtype.name == "lesion counting" and each.subject in denied
        if is_splenomegaly or is_none:
            yield at


def _tiny_lesion(scan: Scan, asked: Asked) -> tuple[float, ...] | None:
    """Its box, which is the same under each of its names: lesion, cyst, left cyst."""
    lesions = [replace(each, largest=False) for each in asked.subject if each.is_lesion]
    if len(lesions) != 1 or not scan.shows(lesions[0]):
        return None
    part = scan.present(lesions[0])
    return part.box if round(part.volume_cm3, 2) < _TINY_CM3 else None
