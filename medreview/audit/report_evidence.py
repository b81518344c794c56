"""The findings and changes that an answer states, against the reports of its images."""

from collections.abc import Mapping, Sequence

from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import ImageRef, Sample
from medreview.domain.verdict import Verdict
from medreview.evidence.reports import (
    State,
    load_vocabulary,
    read_report,
    trajectories,
)
from medreview.evidence.reports.bearing import WORST_FIRST, Bearing, bearing_on
from medreview.evidence.reports.claims import Claim, claims_of

CHECK = "reports"
_SEVERITIES = {
    Verdict.CONTRADICTORY: Severity.ERROR,
    Verdict.UNCERTAIN: Severity.WARNING,
    Verdict.CONSISTENT: Severity.NOTE,
}


def applies(sample: Sample) -> bool:
    return any(image.report for image in sample.images)


def check(samples: Mapping[str, Sample]) -> list[Flag]:
    if not samples:
        return []
    vocabulary, images = load_vocabulary(), next(iter(samples.values())).images
    visits = _visits(images)
    times = [images[visit[0]].time or _day(images[visit[0]]) for visit in visits]
    by_image = [read_report(image.report or "", vocabulary) for image in images]
    mentions = [[each for index in visit for each in by_image[index]] for visit in visits]
    courses = trajectories(mentions, vocabulary)
    flags = []
    for uid, sample in samples.items():
        judged = [
            (claim, bearing_on(claim, courses, mentions, vocabulary.findings[claim.mention.finding].like))
            for claim in claims_of(sample, times, vocabulary)
        ]
        if not judged:
            continue
        # The worst; and of those, a change tells more than a mere presence.
        claim, bearing = min(
            judged, key=lambda each: (WORST_FIRST.index(each[1].label), each[0].mention.change is None)
        )
        holders = (at for at, found in enumerate(by_image) if any(each is bearing.mention for each in found))
        sentence = bearing.mention.sentence if bearing.mention else None
        evidence = Evidence(next(holders, None), sentence=sentence, label=bearing.label)
        rule = vocabulary.findings[claim.mention.finding]
        name = rule.organ if rule.organ and claim.mention.state is State.UNKNOWN else rule.name
        flags.append(
            Flag(uid, CHECK, _SEVERITIES[bearing.label], _message(claim, name, bearing, times), evidence)
        )
    return flags


def _day(image: ImageRef) -> str:
    return "" if image.day is None else f"day {image.day:g}"


def _visits(images: Sequence[ImageRef]) -> list[list[int]]:
    """In the question's order, unless each has a day."""
    groups: dict[object, list[int]] = {}
    for index, image in enumerate(images):
        groups.setdefault(image.exam or image.time or _day(image) or image.report or index, []).append(index)
    is_dated = all(image.day is not None for image in images)
    return sorted(groups.values(), key=lambda group: (images[group[0]].day or 0) * is_dated)


def _message(claim: Claim, name: str, bearing: Bearing, times: list[str]) -> str:
    said = claim.mention
    when = f" on {times[claim.visit]}" if claim.visit is not None and times[claim.visit] else ""
    finding = f"{said.side} {name}" if said.side else name
    stated = f"{finding} as {'not ' * claim.is_denied}{said.change or said.state}{when}"
    if bearing.label is Verdict.CONSISTENT:
        return f"The reports agree with the answer, which has {stated}."
    return f"The answer has {stated}, but the reports {bearing.found or 'do not settle that'}."
