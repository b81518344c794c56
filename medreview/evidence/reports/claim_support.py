"""How the reports bear on one claim of an answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.domain.wording import in_style_of
from medreview.evidence.mending import fitting_answer
from medreview.evidence.reports.claims import Claim
from medreview.evidence.reports.mention import BILATERAL, EVERYTHING, LEFT, RIGHT, Change, Mention, State
from medreview.evidence.reports.trajectory import Trajectory
from medreview.evidence.yes_or_no import opposite_answer

WORST_FIRST = (Verdict.CONTRADICTORY, Verdict.UNCERTAIN, Verdict.CONSISTENT)


@dataclass(frozen=True)
class Support:
    label: Verdict
    found: str = ""  # What the reports have instead.
    mention: Mention | None = None


def support_for(
    claim: Claim, courses: list[Trajectory], mentions: list[list[Mention]], like: Sequence[str]
) -> Support:
    said = claim.mention
    if said.side == BILATERAL:
        sides = [
            support_for(replace(claim, mention=replace(said, side=each)), courses, mentions, like)
            for each in (LEFT, RIGHT)
        ]
        return min(sides, key=lambda each: WORST_FIRST.index(each.label))
    own = [each for each in courses if each.finding == said.finding]
    fitting = [each for each in own if said.side is None or each.side == said.side]
    fitting = fitting or [each for each in own if each.side is None]
    notable = [each for each in fitting if each.is_notable]
    supports = [_against(claim, each, mentions) for each in notable or fitting]
    if said.side and supports and fitting[0].side is None and fitting[0].is_notable:
        return Support(Verdict.UNCERTAIN, "name no side", supports[0].mention)
    if len({each.label for each in supports}) > 1:
        # One side is enough to show a finding, or to refute its absence.
        settles = Verdict.CONTRADICTORY if said.state is State.ABSENT else Verdict.CONSISTENT
        if said.change is None and (found := [each for each in supports if each.label is settles]):
            return found[0]
        return Support(Verdict.UNCERTAIN, "differ between the sides", supports[0].mention)
    if supports and supports[0].label is not Verdict.UNCERTAIN:
        return supports[0]
    for course in courses:
        is_alike = course.finding in like and said.side in (None, course.side) and course.is_notable
        if is_alike and (support := _against(claim, course, mentions)).label is Verdict.CONSISTENT:
            return support
    if not supports and (other := next((each for each in own if each.is_notable), None)):
        sentence = next(point.mentions[0] for point in other.points if point.mentions)
        return Support(Verdict.UNCERTAIN, f"place it only on the {other.side}", sentence)
    return supports[0] if supports else Support(Verdict.UNCERTAIN, "do not mention it")


def mended_answer(sample: Sample, fits: Callable[[Sample], bool]) -> str | None:
    """Another option, the opposite of a yes or no, or another change. Free text is the reader's to write."""
    opposite = opposite_answer(sample)
    own = [opposite] if opposite else []
    if not sample.options and len(sample.answer.split()) == 1:
        # What is new has also worsened, and what has resolved has also improved, so those come first.
        changes = sorted(Change, key=lambda change: change not in (Change.NEW, Change.RESOLVED))
        own += [in_style_of(sample.answer, change) for change in changes]
    return fitting_answer(sample, fits, own)


def _against(claim: Claim, course: Trajectory, mentions: list[list[Mention]]) -> Support:
    said = claim.mention
    support = _change_against(claim, course, mentions) if said.change else _state_against(claim, course)
    places = ({each.zones for each in point.mentions if each.zones} for point in course.points)
    if said.zones and any(len(each) > 1 for each in places):  # The answer is about one lesion of several.
        if claim.is_denied or support.label is Verdict.CONTRADICTORY:
            return Support(Verdict.UNCERTAIN, "have it in several places", support.mention)
        return support
    if claim.is_denied and support.label is not Verdict.UNCERTAIN:
        is_refuted = support.label is Verdict.CONTRADICTORY
        return replace(support, label=Verdict.CONSISTENT if is_refuted else Verdict.CONTRADICTORY)
    return support


def _state_against(claim: Claim, course: Trajectory) -> Support:
    said = claim.mention.state
    points = course.points if claim.visit is None else course.points[claim.visit : claim.visit + 1]
    told = [point for point in points if point.mentions]
    fitting = (said, State.PRESENT) if said is State.UNCERTAIN else (said,)
    agreeing = [point for point in told if point.state in fitting]
    if agreeing:
        return Support(Verdict.CONSISTENT, mention=agreeing[-1].mentions[0])
    opposite = {State.PRESENT: State.ABSENT, State.ABSENT: State.PRESENT}.get(said)
    label = Verdict.CONTRADICTORY if all(point.state is opposite for point in points) else Verdict.UNCERTAIN
    if not told:
        return Support(label, "do not mention it then")
    is_whole = len(told) == len(points) and told[-1].state is not State.UNKNOWN
    return Support(label, f"have it as {told[-1].state}" if is_whole else "", told[-1].mentions[0])


def _change_against(claim: Claim, course: Trajectory, mentions: list[list[Mention]]) -> Support:
    said, points = claim.mention.change, course.points
    last = len(points) - 1 if claim.visit is None else claim.visit
    if claim.since is not None:
        spans = [(claim.since, last)]
    elif said is Change.STABLE:
        spans = [(0 if claim.visit is None else max(0, last - 1), last)]
    elif claim.visit is None:
        spans = [(0, last), *((visit - 1, visit) for visit in range(1, last + 1))]
    else:
        spans = [(first, last) for first in reversed(range(last))] or [(0, 0)]
    found: list[tuple[Change | State | None, Mention | None]] = []
    for first, end in spans:
        point = points[end]
        change: Change | State | None = course.change_between(first, end) if first < end else point.change
        telling = next((each for each in points[first + 1 : end] if change and each.change is change), point)
        mention = telling.mentions[0] if telling.mentions else None
        if first < end and all(each.state is State.ABSENT for each in points[first : end + 1]):
            change = change or State.ABSENT
        elif change is None and said is Change.STABLE and first < end:
            blanket = [
                next((each for each in visit if each.finding == EVERYTHING), None) for visit in mentions
            ]
            steps = range(first + 1, end + 1)
            if all(points[at].change is said or (blanket[at] and not points[at].mentions) for at in steps):
                change, mention = said, mention or blanket[end]
        is_its_own_word = mention is not None and mention.change is said and first + 1 == end and change
        # "Larger by day 9" is not borne out by its having been absent two visits before.
        is_exact = claim.visit is not None and claim.since is None and first + 1 < end
        fitting = (change, change.direction) if isinstance(change, Change) and not is_exact else (change,)
        if is_its_own_word or said in fitting:
            return Support(Verdict.CONSISTENT, f"have it as {change}", mention)
        if change is State.ABSENT and said is Change.STABLE:
            return Support(Verdict.CONSISTENT, "have it as absent throughout", mention)
        found.append((change, mention))
    change, mention = found[0]
    if change is None and points[last].state is State.ABSENT and said in (Change.NEW, Change.WORSENED):
        change = State.ABSENT if claim.visit is not None or len(spans) < 3 else None
    # With no time given, the answer may mean a step that the reports leave open.
    is_open = claim.visit is None and len(points) > 2 and any(each is None for each, _ in found[1:])
    is_recurrence = said is Change.NEW and change is Change.WORSENED  # Or a new patch beside the old.
    if change is None or is_open or is_recurrence:
        return Support(Verdict.UNCERTAIN, mention=mention)
    return Support(Verdict.CONTRADICTORY, f"have it as {change}", mention)
