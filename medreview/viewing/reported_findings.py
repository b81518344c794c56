"""What a sample's reports say, for the strip under its images and the marks in their text."""

from dataclasses import dataclass, field

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Sample
from medreview.domain.visits import visits_of
from medreview.evidence.reports import (
    Trajectory,
    Vocabulary,
    load_vocabulary,
    mentions_of,
    read_report,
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
    courses = with_sides_joined(trajectories(visits, vocabulary))
    asked = _named_in(f"{sample.question}\n\n{sample.answer}"[:_LONGEST_TEXT], courses, vocabulary)
    shown = asked + [each for each in courses if each.is_notable and each not in asked]
    sentences = (
        each.sentence for course in asked or shown for point in course.points for each in point.mentions
    )
    is_serial = sum(map(bool, visits)) > 1
    return Reported(shown if is_serial else [], frozenset(sentences))


def _named_in(text: str, courses: list[Trajectory], vocabulary: Vocabulary) -> list[Trajectory]:
    """On the side that the text gives; or on both, if it gives none or one where the reports have nothing."""
    names = {term.value for term in vocabulary.terms(text) if term.kind in ("finding", "findings", "organ")}
    sides = {(each.finding, each.side) for each in read_report(text, vocabulary)}
    named = [each for each in courses if each.finding in names]
    placed = [each for each in named if each.is_notable and each.side and (each.finding, each.side) in sides]
    others = [each for each in named if all(each.finding != other.finding for other in placed)]
    return placed + sorted(others, key=lambda each: not each.is_notable)
