"""Puts a sample's question to the generator again, from a table of findings in the place of the reports."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from medreview.domain.sample import Sample
from medreview.evidence.reports import State, Trajectory
from medreview.evidence.reports.chart import Chart, CourseKey, FilmBox, is_told, over, report_visits
from medreview.evidence.reports.course_edits import by_single_sides
from medreview.evidence.reports.resting_findings import box_on_film
from medreview.generate.longitudinal.questions import TASKS, Question
from medreview.generate.longitudinal.visits import Exam, ExamWindow, Marked

_PARTS = re.compile(r"\.\s+|(?<!\d)(?:,| and) (?=the |both )")


@dataclass(frozen=True)
class Table:
    chart: Chart
    courses: Mapping[CourseKey, Trajectory]
    boxes: Mapping[CourseKey, tuple[FilmBox, ...]]

    def single_courses(self, sample: Sample) -> list[Trajectory]:
        """Over the sample's visits, with a course for each side."""
        places = self.chart.places_of(sample.images)
        told = list(filter(is_told, (over(each, places) for each in self.courses.values())))
        return by_single_sides(told)

    def worded_courses(self, sample: Sample) -> list[Trajectory]:
        """A side that only other visits' reports give is in no generated question on these."""
        places, courses = self.chart.places_of(sample.images), self.single_courses(sample)
        points = (course.points[at] for course in self.chart.courses.values() for at in places)
        mentions = [each for point in points for each in point.mentions if each.state is not State.ABSENT]
        unplaced = {each.finding for each in mentions} - {each.finding for each in mentions if each.side}
        counts = Counter(each.finding for each in courses if each.is_notable)
        unplaced = {finding for finding in unplaced if counts[finding] == 1}
        kept = (each for each in courses if each.is_notable or each.finding not in unplaced)
        return [replace(each, side=None) if each.finding in unplaced else each for each in kept]

    def window(self, sample: Sample, only: set[FilmBox] | None = None) -> ExamWindow:
        """Boxes outside `only` mark nothing, but still count, so that each keeps its id."""
        exams = []
        for visit in report_visits(sample.images):
            images = tuple(sample.images[index].replace(time=visit.label) for index in visit.images)
            films = list(map(self.chart.film_of, images))
            marked = [
                Marked(
                    key[0] if only is None or each in only else "",
                    self.courses[key].side,
                    films.index(each.film),
                    each.box,
                )
                for key in self.courses
                for each in self.boxes.get(key, ())
                if each.film in films
            ]
            exams.append(Exam(images, [], marked, 0))
        return ExamWindow("", exams, self.worded_courses(sample))


def asked_again(sample: Sample, table: Table) -> Question | None:
    """None if these findings would not lead to that question."""
    order = [index for visit in report_visits(sample.images) for index in visit.images]
    if sample.task not in TASKS or order != sorted(order):
        return None
    prompts = {box_on_film(each, sample, table.chart) for each in sample.regions if each.role == "prompt"}
    window = table.window(sample, prompts if sample.task == "DRD" else None)
    courses = window.shared
    if sample.task in ("PC", "PD", "DRG"):
        names = [each.rule.name if sample.task == "DRG" else f"the {each.name}" for each in courses]
        found = sorted((sample.question.find(name), at) for at, name in enumerate(names))
        courses = [courses[at] for place, at in found if place >= 0]
    for question in TASKS[sample.task](window, courses, max(1, len(courses) + len(window.unsettled))):
        marked = {box_on_film(each, sample, table.chart) for each in question.marked if each.role == "prompt"}
        if question.text == sample.question and marked == prompts:
            return question
    return None


def sentences_of(answer: str) -> list[str]:
    """The generator tells several findings, and lists their places, in any order."""
    if "\n" in answer:  # A report's sentences belong to their visits.
        return [answer]
    return sorted(_PARTS.split(answer.casefold().strip(" .")))
