"""A verdict on its way to being saved: its form, what the reader is asked first, and the decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from medreview.domain import edits
from medreview.domain.decision import Decision, Draft, MaskName
from medreview.domain.flag import Flag
from medreview.domain.outcome import uncorrected_defect
from medreview.domain.sample import Sample
from medreview.domain.stale_trace import stale_step
from medreview.domain.verdict import Reason, Verdict
from medreview.review.follow_ups import AboutTrace, FollowUp, WhichMask, masks_to_offer


@dataclass(frozen=True)
class Form:
    """A verdict that waits for its reasons and note."""

    verdict: Verdict
    reasons: tuple[Reason, ...] = ()
    note: str = ""

    def with_reason(self, reason: Reason) -> "Form":
        return self if reason in self.reasons else self.toggled(reason)

    def toggled(self, reason: Reason) -> "Form":
        chosen = set(self.reasons) ^ {reason}
        in_order = [*Reason, *(each for each in self.reasons if each.is_from_newer_version)]
        return replace(self, reasons=tuple(each for each in in_order if each in chosen))


@dataclass(frozen=True)
class QuickCorrection:
    """One key changed the answer and gave the verdict, so one undo takes back both."""

    form: Form
    edited: Sample
    draft_before: Draft
    entries_before: int  # In the history.

    def is_all_of(self, form: Form, edited: Sample) -> bool:
        """The reader may have dropped the trace, when asked about it. Anything more is their own work."""
        return form == self.form and edited in (self.edited, self.edited.replace(trace=()))


@dataclass
class Judgement:
    """Of the open sample. Each sample that opens gets a new one."""

    form: Form | None = None
    cancelled: Form | None = None  # Its reasons and note come back if the form is opened again.
    may_overrule: bool = False  # The reader was told that another verdict stands.
    follow_up: FollowUp | None = None
    waiting: Form | None = None  # The verdict that raised it.
    # The reader's answers to follow-ups, so far.
    masks: tuple[MaskName, ...] | None = None
    trace_kept: bool = False
    answer_kept: bool = False
    quick: QuickCorrection | None = None

    def set_form(self, form: Form | None) -> None:
        self.form, self.may_overrule = form, False
        self.follow_up = self.masks = None

    def about_trace(self, form: Form, original: Sample, edited: Sample) -> AboutTrace | None:
        written = edits.without_blanks(edited, original)
        step = None if self.trace_kept else stale_step(original, written, form.verdict)
        return None if step is None else AboutTrace(edited.trace.index(written.trace[step]))

    def which_mask(self, form: Form, original: Sample, flags: Sequence[Flag]) -> WhichMask | None:
        if self.wrong_masks(form, original) is None:
            return WhichMask(masks_to_offer(original, flags))
        return None

    def wrong_masks(self, form: Form, original: Sample) -> tuple[MaskName, ...] | None:
        """None if the reader has still to be asked."""
        if Reason.WRONG_MASK not in form.reasons:
            return ()
        masks = masks_to_offer(original, ())
        return masks if len(masks) < 2 else self.masks


def has_another_answer(original: Sample, edited: Sample) -> bool:
    """To the same question. It may only be reworded."""
    before, after = (" ".join(each.answer.casefold().split()).strip(".") for each in (original, edited))
    return bool(before) and before != after and edited.question == original.question


def is_rekeyed(original: Sample, edited: Sample) -> bool:
    return original.key is not None and edited.right_letters != original.right_letters


def summary(decision: Decision) -> str:
    if not decision.correction:
        return f"{decision.verdict}"
    if decision.saw_images is False:
        return f"{decision.verdict}; an image is missing, so your correction is kept but cannot be exported"
    if defect := uncorrected_defect(decision):
        return f"{decision.verdict}; still to correct before it can be exported: {defect}"
    return f"{decision.verdict}, corrected"
