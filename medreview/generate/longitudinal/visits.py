"""Consecutive exams of one patient: their images, their findings' courses, and the boxes of those."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from medreview.domain.sample import Box, ImageRef, Region, Role
from medreview.evidence.reports import (
    Change,
    Mention,
    State,
    Trajectory,
    Vocabulary,
    load_vocabulary,
    mentions_of,
    read_report,
    trajectories,
    with_sides_joined,
)
from medreview.evidence.reports.mention import BILATERAL
from medreview.generate.generator import Unit


@dataclass(frozen=True)
class Marked:
    finding: str
    side: str | None
    image: int  # Among its exam's.
    box: Box


@dataclass(frozen=True)
class Exam:
    images: tuple[ImageRef, ...]
    mentions: list[Mention]
    boxes: list[Marked]
    unplaced_boxes: int


def _exam(facts: dict[str, Any], vocabulary: Vocabulary) -> Exam:
    images = tuple(map(ImageRef.model_validate, facts["images"]))
    mentions = mentions_of(images[0], vocabulary)
    present = {(each.finding, each.side) for each in mentions if each.state is State.PRESENT}
    boxes = []
    for region in map(Region.model_validate, facts["boxes"]):
        named = {(each.finding, each.side) for each in read_report(region.label, vocabulary)}
        # What a label leaves out comes from the report, if that leaves one choice.
        if len(named) == 1 and not next(iter(named))[1]:
            named = {each for each in present if each[0] == next(iter(named))[0]} or named
        if len(choices := named if region.label else present) == 1:
            boxes.append(Marked(*next(iter(choices)), region.image_index, region.box))
    return Exam(images, mentions, boxes, len(facts["boxes"]) - len(boxes))


class ExamWindow:
    def __init__(self, name: str, exams: list[Exam], courses: list[Trajectory]) -> None:
        self.name = name  # Its first and last exam, as in "2-4".
        self.exams, self.last = exams, len(exams) - 1
        self.images = tuple(image for exam in exams for image in exam.images)
        self.times = [exam.images[0].time or "" for exam in exams]
        self.days = {exam.images[0].day for exam in exams}
        found = with_sides_joined(courses)
        # Beside a left effusion, one with no side may be the same or another.
        placed = {each.finding for each in found if each.side and each.is_notable}
        self.courses = [each for each in found if each.side or each.finding not in placed]
        # An answer on where things changed, or on a whole side, would be incomplete without these.
        self.unsettled = [each for each in found if each.is_notable and each not in self.shared]

    @property
    def shared(self) -> list[Trajectory]:
        """The findings whose every step the reports settle."""
        return [each for each in self.courses if _is_settled(each)]

    def image_of(self, visit: int) -> int:
        return sum(len(exam.images) for exam in self.exams[:visit])

    def boxed_side(self, course: Trajectory, visit: int) -> str | None:
        """A bilateral finding may have a box on one side only."""
        sides = {each.side for each in self.exams[visit].boxes if each.finding == course.finding} - {None}
        return sides.pop() if course.side == BILATERAL and len(sides) == 1 else course.side

    def regions(self, course: Trajectory, visit: int, role: Role = "evidence") -> list[Region]:
        exam = self.exams[visit]
        is_only = sum(each.finding == course.finding and each.is_notable for each in self.courses) == 1

        def is_its(box: Marked) -> bool:
            if None in (box.side, course.side):
                return is_only and course.side != BILATERAL
            return course.side in (box.side, BILATERAL)

        return [
            Region(
                id=f"box-{visit + 1}-{number}",
                image=self.image_of(visit) + each.image,
                box=each.box,
                label="marked region" if role == "prompt" else _label(course, each),
                role=role,
            )
            for number, each in enumerate(exam.boxes, 1)
            if each.finding == course.finding and is_its(each)
        ]


def windows_of(unit: Unit, span: int) -> Iterator[ExamWindow]:
    """Every run of two to `span` consecutive exams, the shortest first."""
    vocabulary = load_vocabulary()
    exams = [_exam(each, vocabulary) for each in unit.facts["exams"]]
    for size in range(2, min(span, len(exams)) + 1):
        for first in range(len(exams) - size + 1):
            run = exams[first : first + size]
            courses = trajectories([exam.mentions for exam in run], vocabulary)
            yield ExamWindow(f"{first + 1}-{first + size}", run, courses)


def _label(course: Trajectory, box: Marked) -> str:
    return f"{box.side} {course.rule.name}" if box.side not in (None, BILATERAL) else course.rule.name


def _is_settled(course: Trajectory) -> bool:
    points = course.points
    steps = all(
        later.change or earlier.state is later.state is State.ABSENT for earlier, later in pairwise(points)
    )
    # A heart that was never enlarged can be stable, but not better or worse.
    is_steady_organ = course.rule.organ is not None and all(
        each.change is Change.STABLE for each in points[1:]
    )
    is_there = any(point.state is State.PRESENT for point in points) or is_steady_organ
    is_compared = any(point.change for point in points[1:])
    return steps and is_there and is_compared and all(point.state is not State.UNCERTAIN for point in points)
