"""What a sample's reports say, for the strip under its images and the marks in their text."""

from dataclasses import dataclass, field

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Sample
from medreview.domain.visits import visits_of
from medreview.evidence.reports import (
    Trajectory,
    load_vocabulary,
    mentions_of,
    trajectories,
    with_sides_joined,
)

_LONGEST_TEXT = 20_000  # Reading more would hold up the step to the next sample.


@dataclass(frozen=True)
class Reported:
    courses: list[Trajectory] = field(default_factory=list)  # Those that the sample names come first.
    supporting: frozenset[str] = frozenset()  # The sentences on the findings that it names.
    problem: str = ""


def reported_in(sample: Sample) -> Reported:
    if not any(image.report for image in sample.images):
        return Reported()
    try:
        vocabulary = load_vocabulary()
    except MedReviewError as error:
        return Reported(problem=str(error))
    visits = [
        [each for index in visit.images for each in mentions_of(sample.images[index], vocabulary)]
        for visit in visits_of(sample.images)
    ]
    terms = vocabulary.terms(f"{sample.question} {sample.answer}"[:_LONGEST_TEXT])
    named = {term.value for term in terms if term.kind in ("finding", "findings", "organ")} & set(
        vocabulary.findings
    )
    courses = [
        each
        for each in with_sides_joined(trajectories(visits, vocabulary))
        if each.is_notable or each.finding in named
    ]
    asked = [each for each in courses if each.finding in named] or courses
    sentences = frozenset(
        each.sentence for course in asked for point in course.points for each in point.mentions
    )
    is_serial = sum(map(bool, visits)) > 1
    return Reported(
        sorted(courses, key=lambda each: each.finding not in named) if is_serial else [], sentences
    )
