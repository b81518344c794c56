"""A reader's version of a finding: its side, its boxes, and for each visit a word that is possible."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import FindingEdit
from medreview.domain.sample import Region
from medreview.evidence.reports.chart import Chart, CourseKey, FilmBox
from medreview.evidence.reports.mention import BILATERAL, LEFT, RIGHT, Change, Mention, State
from medreview.evidence.reports.trajectory import Point, Trajectory

Word = Change | State
Side = Literal["left", "right", "bilateral"]
_STATES: dict[Word, State] = {
    Change.NEW: State.PRESENT,
    Change.WORSENED: State.PRESENT,
    Change.STABLE: State.PRESENT,
    Change.IMPROVED: State.PRESENT,
    Change.RESOLVED: State.ABSENT,
}


class ImpossibleCourse(MedReviewError):
    pass


@dataclass(frozen=True)
class Version:
    side: Side | None
    words: tuple[Word, ...]  # One for each visit.
    boxes: tuple[FilmBox, ...]


_VERSION = TypeAdapter(Version)


def word_at(course: Trajectory, visit: int) -> Word:
    point = course.points[visit]
    stays_absent = point.state is State.ABSENT and point.change is Change.STABLE and not course.rule.organ
    if visit == 0 or point.change is None or point.state is State.UNCERTAIN or stays_absent:
        return point.state
    return point.change


def version_of(chart: Chart, key: CourseKey, edit: FindingEdit | None = None) -> Version:
    """With no edit, the finding as it came."""
    course = chart.courses[key]
    words = [word_at(course, visit) for visit in range(len(chart.visits))]
    as_it_came = {"side": course.side, "words": words, "boxes": chart.boxes.get(key, ())}
    try:
        version = _VERSION.validate_python(edit.course if edit else as_it_came)
        for each in version.boxes:
            Region(image=each.film, box=each.box)
    except ValidationError as error:
        raise ImpossibleCourse("An edited finding is damaged.") from error
    if len(version.words) != len(words) or any(each.film >= len(chart.films) for each in version.boxes):
        raise ImpossibleCourse("An edited finding is about other visits.")
    return version


def edit_of(chart: Chart, key: CourseKey, version: Version) -> FindingEdit | None:
    """None if that is how it came."""
    return None if version == version_of(chart, key) else whole_edit(version)


def whole_edit(version: Version) -> FindingEdit:
    return FindingEdit(_VERSION.dump_python(version, mode="json"))


def course_in(version: Version, original: Trajectory) -> Trajectory:
    """A changed visit loses its grade, which was the report's measure of the old course."""
    points: list[Point] = []
    for visit, (word, old) in enumerate(zip(version.words, original.points, strict=True)):
        state = word if isinstance(word, State) else _STATES[word]
        is_same = word is word_at(original, visit)
        if word is Change.STABLE and original.rule.organ and points:  # A normal heart can be unchanged.
            state = State.PRESENT if points[-1].state is State.PRESENT else State.ABSENT
            if points[-1].state not in (State.PRESENT, State.ABSENT):
                state = old.state
            is_same &= points[-1].state is original.points[visit - 1].state
        if is_same:
            points.append(old)
            continue
        zones = old.zones if state is old.state is State.PRESENT else ()
        seen = [each.is_plural for each in old.mentions if each.state is State.PRESENT]
        is_plural = all(seen) if seen else original.is_plural
        mention = Mention(original.finding, state, original.side, zones=zones, is_plural=is_plural)
        points.append(Point(state, word if isinstance(word, Change) else None, None, zones, (mention,)))
    return _on_side(replace(original, points=tuple(points)), version.side)


def objection(version: Version, original: Trajectory, visit: int, word: Word) -> str:
    """Why that visit cannot have that word. Empty if it can."""
    if isinstance(word, State):
        return ""
    if visit == 0:
        return "The first visit has nothing to be compared with, so it is absent or present."
    before = course_in(version, original).points[visit - 1].state
    if word is Change.NEW and before is State.PRESENT:
        return "It cannot be new, because it is there at the visit before."
    stays_normal = word is Change.STABLE and original.rule.organ
    if word is not Change.NEW and before is State.ABSENT and not stays_normal:
        return f"It cannot be {word}, because it is absent at the visit before."
    return ""


def words_offered(version: Version, original: Trajectory, visit: int) -> list[Word]:
    """Those that can follow the visit before. After one that had it, a word also says how it changed."""
    before = course_in(version, original).points[visit - 1].state if visit else State.UNKNOWN
    words: list[Word] = [State.ABSENT, State.PRESENT, *Change]
    possible = (word for word in words if not objection(version, original, visit, word))
    return [
        word for word in possible if _after(before, word) is word and (before, word) != (State.PRESENT,) * 2
    ]


def with_word(version: Version, original: Trajectory, visit: int, word: Word) -> Version:
    """The next visit keeps whether the finding is there, and gets the word that then fits."""
    if why := objection(version, original, visit, word):
        raise ImpossibleCourse(why)
    old = course_in(version, original).points
    words = list(version.words)
    words[visit] = _after(old[visit - 1].state, word) if visit else word
    for later in range(visit + 1, len(words)):
        before = course_in(replace(version, words=tuple(words)), original).points[later - 1].state
        if before is old[later - 1].state:
            break
        if objection(replace(version, words=tuple(words)), original, later, words[later]):
            words[later] = old[later].state
        words[later] = _after(before, words[later])
    return replace(version, words=tuple(words))


def edited_courses(chart: Chart, versions: Mapping[CourseKey, Version]) -> dict[CourseKey, Trajectory]:
    """A finding that moves to the other side trades places with its absence there."""
    courses = dict(chart.courses)
    courses |= {key: course_in(version, courses[key]) for key, version in versions.items()}
    for key, version in versions.items():
        for side in _sides(version.side):
            other = key[0], side
            if other == key or other not in courses or courses[other].side != side:
                continue
            if not courses[other].is_notable:
                blank = replace(courses[other], points=(Point(),) * len(chart.visits))
                is_swap = key[1] in (LEFT, RIGHT) and version.side != BILATERAL
                courses[other] = _on_side(courses[other], key[1]) if is_swap else blank
    return courses


def clash(courses: Mapping[CourseKey, Trajectory], key: CourseKey) -> str:
    """Why that finding cannot lie where it does. Empty if it can."""
    own = courses[key]
    for other_key, other in courses.items():
        shared = set(_sides(own.side)) & set(_sides(other.side)) - {None}
        if other_key != key and other.finding == own.finding and shared and other.is_notable:
            return f"The {other.name} is listed too, and one side cannot have two courses."
    return ""


def by_single_sides(courses: Sequence[Trajectory]) -> list[Trajectory]:
    """As `trajectories` gives them: finding by finding, with left before right."""
    findings = list(dict.fromkeys(each.finding for each in courses))
    single = [_on_side(each, side) for each in courses for side in _sides(each.side)]
    return sorted(single, key=lambda each: (findings.index(each.finding), each.side or "without"))


def _after(before: State, word: Word) -> Word:
    flips: dict[tuple[State, Word], Word] = {
        (State.ABSENT, State.PRESENT): Change.NEW,
        (State.PRESENT, State.ABSENT): Change.RESOLVED,
    }
    return flips.get((before, word), word)


def _sides(side: str | None) -> tuple[str | None, ...]:
    return (LEFT, RIGHT) if side == BILATERAL else (side,)


def _on_side(course: Trajectory, side: str | None) -> Trajectory:
    if side == course.side:
        return course

    def moved(mention: Mention) -> Mention:
        return replace(mention, side=side) if mention.side == course.side else mention

    points = tuple(replace(each, mentions=tuple(map(moved, each.mentions))) for each in course.points)
    return replace(course, side=side, points=points)
