"""The findings and changes that an answer states, against the reports of its images."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import ImageRef, Sample
from medreview.domain.verdict import Verdict
from medreview.domain.visits import visits_of
from medreview.domain.wording import in_style_of
from medreview.evidence.mending import fitting_answer
from medreview.evidence.reports import State, Vocabulary, load_vocabulary, mentions_of, trajectories
from medreview.evidence.reports.claim_support import WORST_FIRST, Support, support_for
from medreview.evidence.reports.claims import Claim, claims_of
from medreview.evidence.reports.mention import Change
from medreview.evidence.yes_or_no import opposite_answer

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
    visits = visits_of([_in_a_visit(image) for image in images])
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
        mend = _mend(sample, fits) if support.label is Verdict.CONTRADICTORY else None
        evidence = Evidence(next(holders, None), sentence=sentence, label=support.label, mend=mend)
        flags.append(Flag(uid, CHECK, _SEVERITIES[support.label], message, evidence))
    return flags


def _mend(sample: Sample, fits: Callable[[Sample], bool]) -> Mend | None:
    """Another option, the opposite of a yes or no, or another change. Free text is the reader's to write."""
    opposite = opposite_answer(sample)
    own = [opposite] if opposite else []
    if not sample.options and len(sample.answer.split()) == 1:
        # What is new has also worsened, and what has resolved has also improved, so those come first.
        changes = sorted(Change, key=lambda change: change not in (Change.NEW, Change.RESOLVED))
        own += [in_style_of(sample.answer, change) for change in changes]
    right = fitting_answer(sample, fits, own)
    return Mend(right, Source.REPORTS) if right else None


def _in_a_visit(image: ImageRef) -> ImageRef:
    """With nothing else to go by, each report is a visit."""
    return image if image.exam or image.time or image.day is not None else image.replace(exam=image.report)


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
