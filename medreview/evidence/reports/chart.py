"""One patient's findings by visit, which a reader checks once for all the questions on those visits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from medreview.domain.evidence import digest_of
from medreview.domain.sample import Box, ImageRef
from medreview.domain.visits import Visit, visits_of
from medreview.evidence.reports.mention import State
from medreview.evidence.reports.reader import mentions_of
from medreview.evidence.reports.trajectory import Point, Trajectory, trajectories
from medreview.evidence.reports.vocabulary import load_vocabulary

CourseKey = tuple[str, str | None]  # A finding, and its side as the reports have it.


class FilmBox(NamedTuple):
    film: int  # Among the chart's.
    box: Box


@dataclass(frozen=True, eq=False)
class Chart:
    films: tuple[ImageRef, ...]  # Visit by visit, with their files located.
    visits: list[Visit]
    courses: Mapping[CourseKey, Trajectory]  # As the reports have them.
    boxes: Mapping[CourseKey, tuple[FilmBox, ...]] = field(default_factory=dict)  # As the samples have them.

    @cached_property
    def reports(self) -> str:
        """A digest of the reports, and of how they were read."""
        texts = [(self.visit_of(at), film.frame, film.report) for at, film in enumerate(self.films)]
        readings = [
            (key, [(point.state, point.change, point.grade, point.zones) for point in course.points])
            for key, course in self.courses.items()
        ]
        return digest_of(texts, readings)

    def content(self, key: CourseKey, films: Sequence[str]) -> str:
        """What a decision on that finding is about. `films` has a digest of each film's pixels."""
        return digest_of(self.reports, self.boxes.get(key, ()), list(films))

    def film_of(self, image: ImageRef) -> int:
        return self._films[_identity(image)]

    def visit_of(self, film: int) -> int:
        return next(at for at, visit in enumerate(self.visits) if film in visit.images)

    def places_of(self, images: Sequence[ImageRef]) -> list[int]:
        """For each visit of a sample, its place among the chart's."""
        return [self.visit_of(self.film_of(images[visit.images[0]])) for visit in report_visits(images)]

    @cached_property
    def _films(self) -> dict[object, int]:
        return {_identity(film): index for index, film in enumerate(self.films)}


def report_visits(images: Sequence[ImageRef]) -> list[Visit]:
    """With nothing else to go by, each report is a visit."""
    return visits_of([each if _is_timed(each) else each.replace(exam=each.report) for each in images])


def chart_of(lists: Sequence[Sequence[ImageRef]]) -> Chart | None:
    """From the images of a patient's samples. None unless they agree on one row of reported visits."""
    films: dict[object, ImageRef] = {}
    for image in (image for images in lists for image in images):
        first = films.setdefault(_identity(image), image)
        if (first.report, first.time, first.day) != (image.report, image.time, image.day):
            return None
    unordered = list(films.values())
    visits = report_visits(unordered)
    days = {visit.day for visit in visits}
    if len(lists) > 1 and (None in days or len(days) < len(visits)):
        return None
    if sum(any(unordered[index].report for index in visit.images) for visit in visits) < 2:
        return None
    ordered = tuple(unordered[index] for visit in visits for index in visit.images)
    visits, vocabulary = report_visits(ordered), load_vocabulary()
    mentions = [
        [each for index in visit.images for each in mentions_of(ordered[index], vocabulary)]
        for visit in visits
    ]
    courses = {(each.finding, each.side): each for each in trajectories(mentions, vocabulary)}
    chart = Chart(ordered, visits, courses)
    is_in_order = all(a < b for images in lists for a, b in pairwise(chart.places_of(images)))
    return chart if is_in_order else None


def over(course: Trajectory, places: Sequence[int]) -> Trajectory:
    """As a sample with just those visits shows it."""
    points = [replace(course.points[places[0]], change=None)]
    for earlier, later in pairwise(places):
        point = course.points[later]
        is_next = later == earlier + 1
        points.append(point if is_next else replace(point, change=course.change_between(earlier, later)))
    return replace(course, points=tuple(points))


def is_told(course: Trajectory) -> bool:
    return any(point != Point() for point in course.points)


def is_seen(course: Trajectory) -> bool:
    return any(point.state is State.PRESENT for point in course.points)


def name_of(finding: str, side: str | None) -> str:
    return " ".join(filter(None, (side, finding)))


def _identity(image: ImageRef) -> object:
    return image.path, image.series, image.frame


def _is_timed(image: ImageRef) -> bool:
    return bool(image.exam or image.time) or image.day is not None
