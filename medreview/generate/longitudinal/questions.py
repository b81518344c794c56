"""LoMeVQA's five tasks, from one patient's serial reports."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

from medreview.domain.sample import Region, Sample, Step
from medreview.domain.wording import sentence
from medreview.evidence.reports import Change, State, Trajectory
from medreview.evidence.reports.mention import BILATERAL, LEFT, RIGHT
from medreview.evidence.reports.reader import FIELD
from medreview.generate.choices import with_choices
from medreview.generate.generator import Generated, GenerateOptions, Skipped, Unit
from medreview.generate.longitudinal.repeats import distinct_findings, without_repeats
from medreview.generate.longitudinal.visits import ExamWindow, windows_of
from medreview.generate.longitudinal.wording import (
    ORGAN_VERBS,
    SIDE_NAMES,
    dated,
    listed,
    places_of,
    sentence_at,
)

Item = TypeVar("Item")

_CLASSES = (Change.IMPROVED, Change.STABLE, Change.WORSENED)
_VERDICTS = {
    Change.NEW: "is new, which counts as worsened",
    Change.WORSENED: "has worsened",
    Change.STABLE: "is stable",
    Change.IMPROVED: "has improved",
    Change.RESOLVED: "has resolved, which counts as improved",
}


@dataclass(frozen=True)
class Question:
    courses: Sequence[Trajectory]
    text: str
    answer: str
    conclusion: str = ""
    marked: Sequence[Region] = ()  # The answer's or the prompt's boxes.


def generate(unit: Unit, options: GenerateOptions) -> Generated:
    firsts = [exam["images"][0] for exam in unit.facts["exams"]]
    if len(firsts) < 2:
        return Generated([], [Skipped("all tasks", "the patient has only one exam")])
    tied = {earlier["day"] for earlier, later in pairwise(firsts) if earlier["day"] == later["day"]}
    windows = list(windows_of(unit, options.span))
    ordered = (each for each in windows if not tied & each.days)
    samples = without_repeats([list(_samples(each, unit, options)) for each in ordered])
    unplaced = any(exam.unplaced_boxes for window in windows for exam in window.exams)
    lacks_radgraph = options.radgraph and any(FIELD not in image for image in firsts)
    unboxed = any(map(lacks_its_box, samples))
    reasons = {
        ("some exams", "two have the same time, so their order is unknown"): tied,
        ("boxes for DRG and DRD", "the table gives none, so they are left for the reader to draw"): unboxed,
        ("some boxes", "their labels do not name one finding"): unplaced,
        ("RadGraph", "it lacks some reports, which the built-in reader read"): lacks_radgraph,
    }
    missing = [task for task in TASKS if all(each.task != task for each in samples)]
    skipped = [Skipped(task, "the reports settle no change that it could ask about") for task in missing]
    return Generated(samples, skipped + [Skipped(*reason) for reason, holds in reasons.items() if holds])


def lacks_its_box(sample: Sample) -> bool:
    return sample.task == "DRG" and all(each.role != "answer" for each in sample.regions)


def _samples(window: ExamWindow, unit: Unit, options: GenerateOptions) -> Iterator[Sample]:
    name, shared = f"{unit.name}-{window.name}", window.shared
    options.random_for(name).shuffle(shared)
    for task, ask in TASKS.items():
        # An answer on a region or on everything leaves no finding out.
        courses = shared if task in ("PRG", "DRD") else distinct_findings(shared)
        for number, question in enumerate(ask(window, courses, options.findings), 1):
            trace, regions = trace_of(window, question)
            sample = Sample.model_validate(
                {
                    "id": f"{name}-{task}-{number}",
                    "patient": unit.name,
                    "modality": "X-ray",
                    "anatomy": "chest",
                    "task": task,
                    "split": unit.facts.get("split"),
                    "images": window.images,
                    "question": question.text,
                    "answer": question.answer,
                    "trace": trace,
                    "regions": regions,
                    "span": len(window.exams),
                    "finding_count": len(question.courses),
                }
            )
            yield (
                with_choices(sample, sample.answer, _classes(question.courses[0])) if task == "PC" else sample
            )


def _classes(course: Trajectory) -> list[str]:
    """An organ's size is asked about only where it is stable."""
    words = ORGAN_VERBS if course.noun == course.rule.organ else {}
    return [words.get(each, each.value) for each in _CLASSES]


def trace_of(window: ExamWindow, question: Question) -> tuple[list[Step], list[Region]]:
    regions = {region.id: region for region in question.marked}
    steps = []
    for course in question.courses:
        for visit, time in enumerate(window.times):
            if text := dated(course, visit, time):
                boxes = [regions.setdefault(each.id, each) for each in window.regions(course, visit)]
                image, region = (boxes[0].image, boxes[0].id) if boxes else (window.image_of(visit), None)
                steps.append(Step(text=text, image=image, region=region))
    if question.conclusion:
        steps.append(Step(text=question.conclusion))
    return steps, list(regions.values())


def _classification(window: ExamWindow, shared: list[Trajectory], most: int) -> Iterator[Question]:
    for course in shared:
        if change := course.change_between(0, window.last):
            span = f"between {window.times[0]} and {window.times[-1]}"
            text = f"How {'have' if course.is_plural else 'has'} the {course.name} changed {span}?"
            yield Question(
                [course], text, change.direction.value, f"So {span} the finding {_VERDICTS[change]}."
            )


def _description(window: ExamWindow, shared: list[Trajectory], most: int) -> Iterator[Question]:
    for group in _groups(shared, most):
        names = listed([f"the {course.name}" for course in group])
        text = f"Describe the course of {names} from {window.times[0]} to {window.times[-1]}."
        yield Question(group, text, _story(window, group))


def _report(window: ExamWindow, shared: list[Trajectory], most: int) -> Iterator[Question]:
    courses = [each for each in window.courses if each.is_notable]
    visits = [
        [sentence(text) for each in courses if (text := sentence_at(each, visit))]
        for visit in range(len(window.times))
    ]
    if shared and all(visits):
        parts = (
            f"{time.capitalize()}: {' '.join(texts)}"
            for time, texts in zip(window.times, visits, strict=True)
        )
        text = f"Write a progress report on the radiographs of {listed(window.times)}."
        yield Question(courses, text, "\n".join(parts))


def _grounding(window: ExamWindow, shared: list[Trajectory], most: int) -> Iterator[Question]:
    changed = [each for each in shared if each.change_between(0, window.last) not in (None, Change.STABLE)]
    changed = [each for each in changed if all(each.finding != other.finding for other in window.unsettled)]
    # Where is the answer, so the question names no side, and takes in both.
    for findings in _groups(list(dict.fromkeys(each.finding for each in changed if each.side)), most):
        group = [each for each in changed if each.finding in findings]
        boxes = [window.regions(each, window.last, "answer") for each in group]
        names = listed(list(dict.fromkeys(each.rule.name for each in group)), "or")
        text = (
            f"On the radiograph of {window.times[-1]}, mark where there has been a change in {names} "
            f"since {window.times[0]}."
        )
        places = places_of(group)
        is_whole = all(boxes) and all(window.boxed_side(each, window.last) == each.side for each in group)
        marked = [box for each in boxes for box in each] if is_whole else []
        yield Question(group, text, sentence(places), f"So the change lies in {places}.", marked)


def _region_description(window: ExamWindow, shared: list[Trajectory], most: int) -> Iterator[Question]:
    span = f"between {window.times[0]} and {window.times[-1]}"
    unboxed = set()
    boxed: dict[object, list[tuple[Trajectory, list[Region]]]] = defaultdict(list)
    for course in shared:
        visit = window.last if window.regions(course, window.last) else 0
        if boxes := window.regions(course, visit, "prompt"):
            inside = replace(course, side=window.boxed_side(course, visit))
            boxed[frozenset((each.image, each.box) for each in boxes)].append((inside, boxes))
        elif course.side:
            unboxed.add(course.side)
    for in_one_box in boxed.values():  # Asked apart, its findings would give one question two answers.
        group, boxes = [course for course, _ in in_one_box], in_one_box[0][1]
        text = (
            f"What, if anything, has changed inside the marked {'regions' if boxes[1:] else 'region'} {span}?"
        )
        if len(group) <= most:
            yield Question(group, text, _story(window, group), marked=boxes)
    # With no box the region is named, so that the question stands until a reader draws one.
    for side in sorted(unboxed):
        group = _findings_in(side, window, shared)
        if group and len(group) <= most:
            text = f"What, if anything, has changed in {SIDE_NAMES[side]} {span}?"
            yield Question(group, text, _story(window, group))


def _findings_in(side: str, window: ExamWindow, shared: list[Trajectory]) -> list[Trajectory]:
    """All that the reports place there, settled or not. None if something there may have changed unsaid."""
    sides = (LEFT, RIGHT, BILATERAL) if side == BILATERAL else (side, BILATERAL)
    placed = [each for each in (*shared, *window.unsettled) if each.side in sides]
    # Edema, or an effusion with no side, may lie there too.
    unplaced = [each for each in (*shared, *window.unsettled) if not each.side and not each.rule.organ]
    if any(
        _may_have_changed(each) for each in (*placed, *unplaced) if each in unplaced or each not in shared
    ):
        return []
    return [each if side == BILATERAL else replace(each, side=side) for each in placed]


def _may_have_changed(course: Trajectory) -> bool:
    """It is said to have, or it turns up in a later report."""
    is_unheralded = course.points[0].state is not State.PRESENT
    return any(
        point.change is not Change.STABLE
        and (point.change or (is_unheralded and point.state is State.PRESENT))
        for point in course.points[1:]
    )


def _story(window: ExamWindow, courses: Sequence[Trajectory]) -> str:
    sentences = (dated(each, visit, time) for each in courses for visit, time in enumerate(window.times))
    return " ".join(filter(None, sentences))


def _groups(items: list[Item], most: int) -> list[list[Item]]:
    return [items[start : start + most] for start in range(0, len(items), most)]


TASKS: dict[str, Callable[[ExamWindow, list[Trajectory], int], Iterator[Question]]] = {
    "PC": _classification,
    "PD": _description,
    "PRG": _report,
    "DRG": _grounding,
    "DRD": _region_description,
}
