"""The findings and changes that an answer states, against the reports of its images."""

from collections.abc import Mapping
from dataclasses import replace

from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.evidence.reports import State, Vocabulary, load_vocabulary, mentions_of, trajectories
from medreview.evidence.reports.chart import report_visits
from medreview.evidence.reports.claim_support import WORST_FIRST, Support, mended_answer, support_for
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
    visits = report_visits(images)
    times, starts = [visit.label for visit in visits], [visit.images[0] for visit in visits]
    by_image = [mentions_of(image, vocabulary) for image in images]
    mentions = [[each for index in visit.images for each in by_image[index]] for visit in visits]
    courses = trajectories(mentions, vocabulary)

    def judge(sample: Sample) -> list[tuple[Claim, Support]]:
        return [
            (claim, support_for(claim, courses, mentions, vocabulary.findings[claim.mention.finding].like))
            for claim in claims_of(sample, times, vocabulary)
        ]

    def fits(sample: Sample) -> bool:
        judged = judge(sample)
        return bool(judged) and all(
            claim.is_sure and support.label is Verdict.CONSISTENT for claim, support in judged
        )

    flags = []
    for uid, sample in samples.items():
        judged = judge(sample)
        if not judged:
            continue
        # The worst; and of those, a change tells more than a mere presence.
        claim, support = min(
            judged, key=lambda each: (WORST_FIRST.index(each[1].label), each[0].mention.change is None)
        )
        message = _message(claim, support, times, vocabulary)
        # With the visits out of order, "the first image" may not be the first visit.
        if support.label is Verdict.CONTRADICTORY and not (claim.is_sure and starts == sorted(starts)):
            support = replace(support, label=Verdict.UNCERTAIN)
            message = message.replace("The answer has", "The answer seems to have", 1)
        holders = (at for at, found in enumerate(by_image) if any(each is support.mention for each in found))
        sentence = support.mention.sentence if support.mention else None
        right = mended_answer(sample, fits) if support.label is Verdict.CONTRADICTORY else None
        mend = Mend(right, Source.REPORTS) if right else None
        evidence = Evidence(next(holders, None), sentence=sentence, label=support.label, mend=mend)
        flags.append(Flag(uid, CHECK, _SEVERITIES[support.label], message, evidence))
    return flags


def _message(claim: Claim, support: Support, times: list[str], vocabulary: Vocabulary) -> str:
    said, rule = claim.mention, vocabulary.findings[claim.mention.finding]
    name = rule.organ if rule.organ and said.state is State.UNKNOWN else rule.name
    when = f" on {times[claim.visit]}" if claim.visit is not None and times[claim.visit] else ""
    finding = f"{said.side} {name}" if said.side else name
    link = "as not" if claim.is_denied else "as"
    stated = f"{finding} {link} {said.change or said.state}{when}"
    if support.label is Verdict.CONSISTENT:
        return f"The reports agree with the answer, which has {stated}."
    return f"The answer has {stated}, but the reports {support.found or 'do not settle that'}."
