"""One finding on one side, followed from visit to visit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from medreview.evidence.reports.mention import BILATERAL, LEFT, RIGHT, Change, Mention, State
from medreview.evidence.reports.vocabulary import FindingRule, Vocabulary, load_vocabulary

_PRECEDENCE = (State.PRESENT, State.UNCERTAIN, State.ABSENT, State.UNKNOWN)
_SEEN = (State.PRESENT, State.UNCERTAIN)
_FLIPS = {(State.ABSENT, State.PRESENT): Change.NEW, (State.PRESENT, State.ABSENT): Change.RESOLVED}


@dataclass(frozen=True)
class Point:
    state: State = State.UNKNOWN
    change: Change | None = None  # Since the visit before.
    grade: int | None = None
    zones: tuple[str, ...] = ()
    mentions: tuple[Mention, ...] = ()  # The most telling first.


@dataclass(frozen=True)
class Trajectory:
    finding: str
    rule: FindingRule
    side: str | None
    points: tuple[Point, ...]  # One for each visit.

    @property
    def is_plural(self) -> bool:
        seen = [each for point in self.points for each in point.mentions if each.state in _SEEN]
        are_many = bool(seen) and all(each.is_plural and each.side in (self.side, None) for each in seen)
        return self.rule.plural is not None and (self.side == BILATERAL or are_many)

    @property
    def noun(self) -> str:
        if self.rule.organ and not any(point.state in _SEEN for point in self.points):
            return self.rule.organ
        return self.rule.plural if self.rule.plural and self.is_plural else self.rule.name

    @property
    def name(self) -> str:
        return f"{self.side} {self.noun}" if self.side else self.noun

    @property
    def is_notable(self) -> bool:
        """Not just absent or unmentioned throughout."""
        is_seen = any(point.state in _SEEN for point in self.points)
        return is_seen or any(each.change for each in self.points[1:])

    def change_between(self, first: int, last: int) -> Change | None:
        """None where the reports do not settle it, as after a rise and then a fall."""
        points = self.points[first : last + 1]
        if len(points) > 2 and (flip := _FLIPS.get((points[0].state, points[-1].state))):
            return flip
        steps = {
            later.change
            for earlier, later in pairwise(points)
            if later.change or not _stays_absent(earlier, later)
        }
        moves = steps - {Change.STABLE} or steps
        if None in moves or len({move.direction for move in moves if move}) != 1:
            return None
        return next(each for each in (Change.NEW, Change.RESOLVED, *Change) if each in moves)


def _stays_absent(earlier: Point, later: Point) -> bool:
    return earlier.state is later.state is State.ABSENT


def trajectories(
    visits: Sequence[Sequence[Mention]], vocabulary: Vocabulary | None = None
) -> list[Trajectory]:
    """From each visit's mentions, in order of time."""
    vocabulary = vocabulary or load_vocabulary()
    named = {mention.finding for visit in visits for mention in visit}
    found = []
    for key, rule in vocabulary.findings.items():
        if key in named:
            own = [[each for each in visit if each.finding == key] for visit in visits]
            for side, course in _by_side(own):
                points: list[Point] = []
                for mentions in course:
                    points.append(_point(mentions, points[-1] if points else Point(), vocabulary))
                found.append(Trajectory(key, rule, side, tuple(points)))
    return found


def with_sides_joined(found: Sequence[Trajectory]) -> list[Trajectory]:
    """Two sides that take the same course become one bilateral finding."""
    joined = []
    for _, group in groupby(found, lambda each: each.finding):
        sides = list(group)
        pairs = list(zip(sides[0].points, sides[-1].points, strict=True))
        changes_agree = all(left.change == right.change for left, right in pairs[1:])
        states_agree = all(left.state == right.state for left, right in pairs)
        if [each.side for each in sides] == [LEFT, RIGHT] and changes_agree and states_agree:
            sides = [replace(sides[0], side=BILATERAL, points=tuple(_shared(*pair) for pair in pairs))]
        joined += sides
    return joined


def _shared(left: Point, right: Point) -> Point:
    return replace(
        left,
        grade=left.grade if left.grade == right.grade else None,
        zones=left.zones if left.zones == right.zones else (),
        mentions=tuple(dict.fromkeys(left.mentions + right.mentions)),
    )


def _by_side(visits: list[list[Mention]]) -> Iterator[tuple[str | None, list[list[Mention]]]]:
    mentions = [each for visit in visits for each in visit]
    if not any(each.side for each in mentions):
        yield None, visits
        return
    seen = {each.side for each in mentions if each.state in _SEEN or each.change is Change.RESOLVED} - {None}
    affected = (LEFT, RIGHT) if BILATERAL in seen else tuple(seen)

    def sides_of(mention: Mention, visit: int) -> tuple[str | None, ...]:
        if mention.side:
            return (LEFT, RIGHT) if mention.side == BILATERAL else (mention.side,)
        if mention.state is State.ABSENT and mention.change is not Change.RESOLVED:
            return LEFT, RIGHT
        # "The effusion" is the one that the other reports place. "A new effusion" may be anywhere.
        before = visits[visit - 1] if visit and len(affected) > 1 else []
        sides = tuple(side for side in affected if not _has_gone(before, side))
        is_clear = len(sides) == 1 or (mention.is_plural and sides)
        return sides if is_clear and mention.change is not Change.NEW else (None,)

    for side in (LEFT, RIGHT, None):
        course = [[each for each in visit if side in sides_of(each, at)] for at, visit in enumerate(visits)]
        if any(course):
            yield side, course


def _has_gone(mentions: list[Mention], side: str | None) -> bool:
    return {each.state for each in mentions if each.side in (side, BILATERAL)} == {State.ABSENT}


def _point(mentions: list[Mention], before: Point, vocabulary: Vocabulary) -> Point:
    if not mentions:
        return Point()
    mentions = sorted(mentions, key=lambda each: (_PRECEDENCE.index(each.state), each.change is None))
    state = mentions[0].state
    telling = [each for each in mentions if each.state is state]
    grade = max((each.grade for each in telling if each.grade), default=None)
    zones = tuple(zone for zone in vocabulary.rules["zones"] if any(zone in each.zones for each in telling))
    if state is State.PRESENT and any(each.state is State.ABSENT and not each.change for each in mentions):
        return Point(State.UNCERTAIN, mentions=tuple(mentions))  # The report contradicts itself.
    if state is State.ABSENT and all(each.zones for each in telling) and set(before.zones) - set(zones):
        return Point(mentions=tuple(mentions))  # It has left one zone, and nothing is said of the other.
    stated = {
        each.change for each in mentions if each.change and each.state in (state, State.ABSENT, State.UNKNOWN)
    }
    point = Point(state, None, grade, zones, tuple(mentions))
    return replace(point, change=_change(before, point, stated, vocabulary.rules["grades_apart"]))


def _change(before: Point, now: Point, stated: set[Change], grades_apart: float) -> Change | None:
    if len({change.direction for change in stated}) > 1:  # Better in one place, and worse in another.
        return None
    said = next((change for change in Change if change in stated), None)
    if flip := _FLIPS.get((before.state, now.state)):
        # A report that calls it unchanged disagrees with the one before, or compares with another exam.
        return flip if said is None or said.direction is flip.direction else None
    is_still_there = said is Change.RESOLVED and now.state in _SEEN
    if said and (is_still_there or (said is Change.NEW and before.state is State.PRESENT)):
        return said.direction
    if said is Change.RESOLVED and before.state is State.ABSENT:
        return None
    if before.grade and now.grade and abs(now.grade - before.grade) >= grades_apart:
        graded = Change.WORSENED if now.grade > before.grade else Change.IMPROVED
        return graded if said is None or said.direction is graded else None
    return said
