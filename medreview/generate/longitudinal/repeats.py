"""Leaves out the questions on one patient that ask one thing twice."""

from collections import Counter
from collections.abc import Sequence

from medreview.domain.sample import Sample
from medreview.evidence.reports import State, Trajectory
from medreview.evidence.reports.mention import BILATERAL
from medreview.generate.longitudinal.wording import SIDE_NAMES


def distinct_findings(courses: Sequence[Trajectory]) -> list[Trajectory]:
    """Of "opacity consistent with pneumonia", visit after visit, only the pneumonia."""
    return [each for each in courses if not any(_is_named_closer(each, other) for other in courses)]


def _is_named_closer(course: Trajectory, other: Trajectory) -> bool:
    is_vaguer = course.finding == "opacity" or (course.finding, other.finding) == (
        "consolidation",
        "pneumonia",
    )
    if not is_vaguer or other.finding not in course.rule.like or course.side != other.side:
        return False
    return _as_told(course) == _as_told(other)


def _as_told(course: Trajectory) -> list[object]:
    return [
        (point.change, point.zones, {each.span for each in point.mentions if each.state is State.PRESENT})
        for point in course.points
    ]


def without_repeats(windows: Sequence[list[Sample]]) -> list[Sample]:
    """Takes each window's samples. Of a PD and a DRD with one answer, that of the commoner task goes.

    Both stay if either would be the patient's last of its task.
    """
    windows = [_without_halves(samples) for samples in windows]
    counts = Counter(sample.task for samples in windows for sample in samples)
    left_out = set()
    for samples in windows:
        described = {each.answer: each for each in samples if each.task == "PD"}
        for regional in (each for each in samples if _names_a_region(each) and each.answer in described):
            pair = described.pop(regional.answer), regional
            surplus = max(pair, key=lambda each: counts[each.task])
            if counts[surplus.task] > 1:
                counts[surplus.task] -= 1
                left_out.add(surplus.id)
    return [sample for samples in windows for sample in samples if sample.id not in left_out]


def _without_halves(samples: list[Sample]) -> list[Sample]:
    """A question on both hemithoraces takes in one on either."""
    regional = list(filter(_names_a_region, samples))
    whole = [each for each in regional if SIDE_NAMES[BILATERAL] in each.question]
    return [each for each in samples if not whole or each in whole or each not in regional]


def _names_a_region(sample: Sample) -> bool:
    """With a box to look in, it is another task altogether."""
    return sample.task == "DRD" and all(each.role != "prompt" for each in sample.regions)
