"""Trajectories in a radiologist's words."""

from collections.abc import Sequence

from medreview.evidence.reports import Change, Point, State, Trajectory
from medreview.evidence.reports.mention import BILATERAL

_VERBS = {Change.WORSENED: "increased", Change.IMPROVED: "decreased", Change.RESOLVED: "resolved"}


def listed(parts: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {joint} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def zones_of(course: Trajectory, point: Point) -> str:
    """As in "the left middle and lower zones"; empty if the report names none."""
    if not point.zones:
        return ""
    lead = "both" if course.side == BILATERAL else f"the {course.side or ''}".strip()
    return f"{lead} {listed(point.zones)} zone{'s' * (lead == 'both' or len(point.zones) > 1)}"


def described(course: Trajectory, point: Point, lead: str = "") -> str:
    """As in "a new small left pleural effusion", or "mild lung opacities in both lower zones"."""
    zones = zones_of(course, point)
    text = " ".join(
        filter(None, (lead, course.rule.grade_word(point.grade), course.noun if zones else course.name))
    )
    article = ("an " if text[0] in "aeiou" else "a ") * (course.rule.countable and not course.is_plural)
    return f"{article}{text}{f' in {zones}' * bool(zones)}"


def state_sentence(course: Trajectory, point: Point) -> str:
    """Empty where the report says nothing."""
    if point.state is State.ABSENT:
        if course.rule.organ:
            return f"the {course.rule.organ} is normal"
        return f"there is no {course.rule.name if course.side == BILATERAL else _singular(course)}"
    if point.state is State.UNKNOWN:
        return ""
    verb = "may be" if point.state is State.UNCERTAIN else "are" if course.is_plural else "is"
    return f"there {verb} {described(course, point)}"


def sentence_at(course: Trajectory, visit: int) -> str:
    """What a visit shows, against the one before. With no capital and no full stop."""
    point = course.points[visit]
    be, have = ("are", "have") if course.is_plural else ("is", "has")
    if visit == 0 or point.change is None or point.state is State.UNCERTAIN:
        return state_sentence(course, point)
    if point.change is Change.NEW:
        return f"there {be} {described(course, point, 'new')}"
    if point.change is Change.STABLE:
        is_absent = point.state is State.ABSENT and not course.rule.organ
        return state_sentence(course, point) if is_absent else f"the {course.name} {be} unchanged"
    text = f"the {course.name} {have} {_VERBS[point.change]}"
    grade = course.rule.grade_word(point.grade) if point.grade != course.points[visit - 1].grade else ""
    return f"{text} and {be} now {grade}" if grade else text


def dated(course: Trajectory, visit: int, time: str) -> str:
    text = sentence_at(course, visit)
    is_change = text.startswith("the ") and " is normal" not in text and "unchanged" not in text
    return f"{'By' if is_change else 'On'} {time}, {text}." if text else ""


def _singular(course: Trajectory) -> str:
    return f"{course.side or ''} {course.rule.name}".strip()
