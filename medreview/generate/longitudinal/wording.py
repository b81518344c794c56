"""Trajectories in a radiologist's words."""

from collections.abc import Sequence
from dataclasses import replace

from medreview.evidence.reports import Change, Point, State, Trajectory
from medreview.evidence.reports.mention import BILATERAL, LEFT, RIGHT

SIDE_NAMES = {LEFT: "the left hemithorax", RIGHT: "the right hemithorax", BILATERAL: "both hemithoraces"}
# A finding gets worse, but an organ's size goes up.
ORGAN_VERBS = {
    Change.WORSENED: "increased",
    Change.IMPROVED: "decreased",
    Change.RESOLVED: "returned to normal",
}
_SIZE_VERBS = {Change.WORSENED: "increased in size", Change.IMPROVED: "decreased in size"}


def listed(parts: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {joint} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def zones_of(side: str | None, zones: Sequence[str]) -> str:
    """As in "the left middle and lower zones"; empty if the report names none."""
    if not zones:
        return ""
    lead = "both" if side == BILATERAL else f"the {side or ''}".strip()
    noun = "zones" if lead == "both" or len(zones) > 1 else "zone"
    return f"{lead} {listed(zones)} {noun}"


def places_of(courses: Sequence[Trajectory]) -> str:
    """Where they changed. A whole side takes in its zones."""
    places = [(each.side or BILATERAL, _changed_zones(each)) for each in courses]
    whole = {side for side, zones in places if not zones}
    if BILATERAL in whole or whole == {LEFT, RIGHT}:
        return SIDE_NAMES[BILATERAL]
    names = (SIDE_NAMES[side] if side in whole else zones_of(side, zones) for side, zones in places)
    return listed(list(dict.fromkeys(names)))


def _changed_zones(course: Trajectory) -> list[str]:
    """Those that the words of change name, or else those where it was last seen."""
    moved = [
        each for point in course.points[1:] for each in point.mentions if each.change is not Change.STABLE
    ]
    latest = next(point for point in reversed(course.points) if point.state is State.PRESENT)
    return list(dict.fromkeys([zone for each in moved if each.change for zone in each.zones] or latest.zones))


def described(course: Trajectory, point: Point, lead: str = "") -> str:
    """As in "a new small left pleural effusion", or "mild lung opacities in both lower zones"."""
    zones = zones_of(course.side, point.zones)
    text = " ".join(
        filter(None, (lead, course.rule.grade_word(point.grade), course.noun if zones else course.name))
    )
    if course.rule.countable and not course.is_plural:
        text = f"an {text}" if text[0] in "aeiou" else f"a {text}"
    return f"{text} in {zones}" if zones else text


def state_sentence(course: Trajectory, point: Point) -> str:
    """Empty where the report says nothing."""
    if point.state is State.ABSENT:
        if course.rule.organ:
            return f"the {course.rule.organ} is normal"
        side = f"{course.side} " if course.side not in (None, BILATERAL) else ""
        return f"there is no {side}{course.rule.name}"
    if point.state is State.UNKNOWN:
        return ""
    verb = "may be" if point.state is State.UNCERTAIN else "are" if course.is_plural else "is"
    return f"there {verb} {described(course, point)}"


def sentence_at(course: Trajectory, visit: int) -> str:
    """What a visit shows, against the one before. With no capital and no full stop."""
    return ", and ".join([_main_clause(course, visit), *_on_one_side(course, course.points[visit])])


def _on_one_side(course: Trajectory, point: Point) -> list[str]:
    """What a report adds to a change on both sides, as in "Minimal residual opacity at the left base"."""
    is_compared = any(each.side == BILATERAL and each.change for each in point.mentions)
    if course.side != BILATERAL or point.state is not State.PRESENT or not is_compared:
        return []
    clauses = []
    for each in point.mentions:
        is_placed = each.side in (LEFT, RIGHT) and (each.zones or each.grade)
        if is_placed and each.state is State.PRESENT and not each.change:
            own = Point(State.PRESENT, None, each.grade, each.zones, (each,))
            clauses.append(state_sentence(replace(course, side=each.side, points=(own,)), own))
    return list(dict.fromkeys(clauses))


def _main_clause(course: Trajectory, visit: int) -> str:
    point = course.points[visit]
    be, have = ("are", "have") if course.is_plural else ("is", "has")
    if visit == 0 or point.change is None or point.state is State.UNCERTAIN:
        return state_sentence(course, point)
    if point.change is Change.NEW:
        return f"there {be} {described(course, point, 'new')}"
    if point.change is Change.STABLE:
        is_absent = point.state is State.ABSENT and not course.rule.organ
        return state_sentence(course, point) if is_absent else f"the {course.name} {be} unchanged"
    verbs = _SIZE_VERBS if course.rule.countable and course.rule.grades else {}
    if course.noun == course.rule.organ:
        verbs = ORGAN_VERBS
    text = f"the {course.name} {have} {verbs.get(point.change, point.change)}"
    grade = course.rule.grade_word(point.grade) if point.grade != course.points[visit - 1].grade else ""
    return f"{text} and {be} now {grade}" if grade else text


def dated(course: Trajectory, visit: int, time: str) -> str:
    text = sentence_at(course, visit)
    is_change = text.startswith("the ") and " is normal" not in text and "unchanged" not in text
    return f"{'By' if is_change else 'On'} {time}, {text}." if text else ""
