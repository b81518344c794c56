"""What follows from the masks of one CT, by the rules that generate and audit its questions."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from medreview.domain import edits
from medreview.domain.errors import MedReviewError
from medreview.domain.followed import Followed, Follows
from medreview.domain.sample import Sample
from medreview.evidence.ct.answer import Answer, shown
from medreview.evidence.ct.asked import Asked
from medreview.evidence.ct.claims import tolerance, with_unit, worded_like
from medreview.evidence.ct.judging import Judged, claim_of, judge
from medreview.evidence.ct.names import target_of
from medreview.evidence.ct.scan import Scan
from medreview.evidence.following.needed_masks import masks_needed
from medreview.evidence.following.new_numbers import with_new_number
from medreview.evidence.following.results import beyond_masks, needs_a_read, settled, with_working
from medreview.evidence.none_of_the_above import rejects_the_others
from medreview.imaging.structure import Structure

_LONGEST_ANSWER = 16  # Words. A longer one makes claims of its own.
_FIGURE = re.compile(r"\d ?(?:[cm]m|ml|hu|%)", re.IGNORECASE)


class CtMasks:
    """One CT's masks as they came and as they are edited. A result is kept until a mask under it changes."""

    def __init__(self, scan: Scan) -> None:
        self.original = scan
        self._edited: Scan | None = None
        self._edits: Mapping[str, Structure | None] = {}
        self._before: dict[str, tuple[Judged, set[str]]] = {}
        self._results: dict[str, tuple[Followed, set[str]]] = {}

    def set_edits(self, edited: Mapping[str, Structure | None], changed: set[str]) -> None:
        self._edits = edited
        self._results = {uid: kept for uid, kept in self._results.items() if changed.isdisjoint(kept[1])}
        if changed:
            self._edited = None

    def follow(self, uid: str, sample: Sample, asked: Asked) -> Followed:
        if uid not in self._before:
            self._before[uid] = _judged(sample, asked, self.original)
        if uid not in self._results:
            before, consulted = self._before[uid]
            after, since = before, set[str]()
            if not consulted.isdisjoint(self._edits):
                self._edited = self._edited or self.original.with_edits(self._edits)
                after, since = _judged(sample, asked, self._edited, before)
            self._results[uid] = _followed(sample, asked, before, after), consulted | since
        return self._results[uid][0]


def _judged(
    sample: Sample, asked: Asked, scan: Scan, before: Judged | None = None
) -> tuple[Judged, set[str]]:
    """With every mask that was looked at. A right answer stays with the convention that it fitted."""
    scan.consulted.clear()
    judged = judge(sample, asked, scan, before.convention if before and _is_right(before) else None)
    if judged.fits_by:
        judged = replace(judge(sample, asked, scan, judged.fits_by), fits_by=judged.fits_by)
    return judged, {name for target in scan.consulted for name in scan.masks_of_site(target)}


def _followed(sample: Sample, asked: Asked, before: Judged, after: Judged) -> Followed:
    masks = dict.fromkeys(name for _, name in masks_needed(sample))
    masks |= dict.fromkeys(_rested_on(before) + _rested_on(after))
    is_moved = _outcome(before) != _outcome(after)
    why, answer, scan = _doubt(sample, before, after), after.answer, after.work.scan
    if why or answer is None:
        return needs_a_read(sample, why, masks, is_moved)
    remade = sample
    if not _is_right(after) or _shows_another_number(sample, before, answer):
        why = _doubt_of_a_new_answer(sample, before, after)
        answered = None if why else _with_answer(sample, after, answer, is_moved)
        if answered is None:
            why = why or f"{answer.finding}, which could not be put in the question's own words"
            return needs_a_read(sample, why, masks, is_moved)
        remade = answered
    if is_moved or remade != sample:
        remade = _with_working(remade, asked, after, answer)
    followed = settled(sample, remade, masks, is_moved)
    if isinstance(answer.value, str):
        return followed
    return replace(
        followed,
        old=with_unit(followed.old, sample.question, answer.unit),
        new=with_unit(followed.new, sample.question, answer.unit),
        is_slight=followed.state is Follows.CHANGES and _fits_exactly(sample, after),
        number=answer.value,
        tolerance=tolerance(answer.value, answer.unit, scan.rules),
    )


def _is_right(judged: Judged) -> bool:
    return judged.judgement is not None and judged.judgement.is_right


def _fits_exactly(sample: Sample, judged: Judged) -> bool:
    """And not only by what else a question that states no convention might mean."""
    return judged.answer is not None and claim_of(sample, judged.answer, judged.work.scan, True)[1] is True


def _outcome(judged: Judged) -> tuple[object, ...]:
    work = judged.work
    return judged.answer, judged.judgement, judged.silence, work.steps, work.regions


def _rested_on(judged: Judged) -> list[str]:
    """An organ includes its lesions, but those that lie wholly inside its outline change nothing."""
    names = []
    for name in judged.work.structures:
        with suppress(MedReviewError):  # It could not be read, and the judgement says so.
            if not target_of(name).is_lesion or judged.work.scan.adds_to_its_organ(name):
                names.append(name)
    return names


def _doubt(sample: Sample, before: Judged, after: Judged) -> str:
    if after.judgement is None:
        return after.silence
    if after.answer is None or not after.judgement.is_sure:
        return after.judgement.message
    is_named = isinstance(after.answer.value, str) or after.answer.unit == "slice"
    if is_named and _is_right(after) and not _fits_exactly(sample, after):
        return f"{after.answer.finding}, and the answer fits that only loosely"
    if after.work.from_record:
        return f"the answer also rests on {after.work.from_record}, which no mask shows"
    for text in (sample.answer, sample.given_answer):
        has_figures = isinstance(after.answer.value, str) and _FIGURE.search(text)
        if has_figures or len(text.split()) > _LONGEST_ANSWER:
            return "the answer says more than the rule gives"
    lost_premises = [each for each in after.work.objections if each not in before.work.objections]
    return next(iter(lost_premises), beyond_masks(sample))


def _doubt_of_a_new_answer(sample: Sample, before: Judged, after: Judged) -> str:
    if _is_right(before) and not _fits_exactly(sample, before):
        return "the source works this out in another way than MedReview's rule"
    if getattr(sample, "other_answers", None):
        return "its other accepted answers may no longer fit"
    return next(iter(after.work.objections + after.work.cautions), "")


def _shows_another_number(sample: Sample, before: Judged, answer: Answer) -> bool:
    """However little it has moved: the answer must not stand beside a trace with other figures."""
    if isinstance(answer.value, str) or before.answer is None or rejects_the_others(sample.given_answer):
        return False
    old, new = (worded_like(sample.given_answer, sample.question, each) for each in (before.answer, answer))
    return old != new


def _with_answer(sample: Sample, judged: Judged, answer: Answer, is_moved: bool) -> Sample | None:
    if not isinstance(answer.value, str):
        return with_new_number(sample, answer, judged.work.scan, is_moved)
    mend = judged.judgement.mend if judged.judgement else None
    return edits.set_answer(sample, mend.answer) if mend else None


def _with_working(sample: Sample, asked: Asked, judged: Judged, answer: Answer) -> Sample:
    """Our steps tell of our own convention. Where the source follows another, its trace is dropped."""
    work = judged.work
    is_axial = judged.convention.axial and answer.unit != "slice"  # "Which axial slice" measures nothing.
    if judged.convention.told or is_axial or not _fits_exactly(sample, judged):
        return with_working(sample, (), (), "")
    right = str(answer.value)
    if answer.unit not in ("", "count", "slice"):
        right = shown(float(answer.value), answer.unit.removesuffix(" difference"))
    return with_working(sample, work.trace(answer, asked.stage), list(work.regions.values()), right)
