"""The review loop, as a state machine that needs no display. It commits first, and only then moves on."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from enum import Enum, auto

from medreview.domain import edits
from medreview.domain.correction import Correction, corrected, correction_between
from medreview.domain.decision import Decision, Draft, Kind, MaskName
from medreview.domain.outcome import uncorrected_defect
from medreview.domain.round import FirstAnswer
from medreview.domain.sample import Sample
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.stale_trace import stale_step
from medreview.domain.verdict import Reason, Verdict
from medreview.review.follow_ups import AboutTrace, FollowUp, WhichMask, masks_to_offer
from medreview.review.queue import Progress, Queue
from medreview.review.reader_work import ReaderWork
from medreview.review.second_look import VERIFYING_SILVER
from medreview.review.visible import CaseQuestion, Lifted, Visible, without_answer
from medreview.store.decisions import DecidedElsewhere
from medreview.store.errors import FileGone
from medreview.store.samples import StoredSample


class ReviewChange(Enum):
    QUEUE = auto()  # Other samples are listed. SAMPLE follows.
    SAMPLE = auto()  # Another sample is open.
    EDIT = auto()
    STATUS = auto()  # The form, the message or the saving.


class Images(Enum):
    LOADING = auto()
    SHOWN = auto()
    BROKEN = auto()


@dataclass(frozen=True)
class Form:
    """A verdict that waits for its reasons and note."""

    verdict: Verdict
    reasons: tuple[Reason, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class _Edited:
    number: int
    before: Sample
    typing_in: object = None


@dataclass(frozen=True)
class _Decided:
    number: int
    decision: Decision
    before: Decision | None


class Review:
    def __init__(self, work: ReaderWork) -> None:
        self.work = work
        self.listeners: list[Callable[[ReviewChange], object]] = []
        self.current: StoredSample | None = None
        self.edited: Sample | None = None
        self._lifted = Lifted.NOTHING  # For the open sample.
        self.form: Form | None = None
        self.follow_up: FollowUp | None = None
        self._waiting: Form | None = None  # The verdict that raised it.
        self._masks: tuple[MaskName, ...] | None = None  # The reader's answers to follow-ups, so far.
        self._trace_kept = False
        self.images = Images.LOADING
        self.saving = False
        self.message, self.is_warning = "", False
        self.save_failed = self._may_overrule = False
        self._cancelled: Form | None = None  # Its reasons and note come back if the form is opened again.
        self._undo: list[_Edited | _Decided] = []
        self._redo: list[_Edited] = []
        self._shown_at = time.monotonic()
        work.on_problem = lambda: self._notify(ReviewChange.STATUS)
        work.on_change = lambda: self._notify(ReviewChange.EDIT)
        self.queue = Queue(work, SampleFilter(**work.place.get("filter", {})))
        uid = work.place.get("sample", "")
        self._start_at(work.project.samples.numbers_by_uid([uid]).get(uid))

    @property
    def is_blind(self) -> bool:
        """The reader has still to give their own answer, and the sample's is hidden."""
        return self.current is not None and Lifted.ANSWER not in self._lifted

    @property
    def lifted(self) -> Lifted:
        """The most that the reader may see of any sample in this review."""
        return self.work.lifted

    @property
    def first_answer(self) -> FirstAnswer | None:
        return None

    def visible(self) -> Visible | None:
        """What the reader may see of the open sample, if one is open."""
        current, work, lifted = self.current, self.work, self._lifted
        if current is None or self.edited is None:
            return None
        visible = Visible(
            current.uid,
            current.sample,
            self.edited,
            lifted,
            self._case_questions(),
            decision=work.standing(current.number),
            has_draft=work.has_draft(current.number),
            first_answer=self.first_answer,
            is_adjudicating=work.kind is Kind.ADJUDICATION,
            is_verifying_silver=work.title == VERIFYING_SILVER,
        )
        if Lifted.DATASET_NAME in lifted:
            visible = replace(visible, dataset_name=current.dataset.name)
        if Lifted.FLAGS in lifted:
            visible = replace(visible, flags=work.flags.about(current))
        if Lifted.READS in lifted:
            visible = replace(visible, reads=work.reads(current.number))
        if Lifted.SILVER_LABELS in lifted:
            visible = replace(visible, silver_labels=work.silver_labels(current))
        if Lifted.REPLIES in lifted:
            visible = replace(visible, replies=work.replies(current.number))
        return visible

    @property
    def progress(self) -> Progress:
        return Progress(self.queue.decided, len(self.queue), self.work.title or self.work.round_name)

    def _case_questions(self) -> list[CaseQuestion]:
        work, queue, lines = self.work, self.queue, []
        for position in queue.positions_in(queue.case):
            number, is_current = queue.numbers[position], position == queue.position
            sample, standing = work.sample(number).sample, work.standing(number)
            shows_answer = not self.is_blind and bool(
                Lifted.QUEUE_DETAILS in self._lifted or is_current or standing
            )
            shows_flags = Lifted.FLAGS in self._lifted and shows_answer
            lines.append(
                CaseQuestion(
                    position,
                    sample.question,
                    sample.answer if shows_answer else "",
                    standing.verdict if standing else None,
                    is_flagged=shows_flags and work.flags.severity(number) is not None,
                    is_current=is_current,
                    is_corrected=bool(standing and standing.correction),
                    has_draft=work.has_draft(number),
                    is_skipped=work.is_skipped(number),
                )
            )
        return lines

    # Moving

    def set_filter(self, sample_filter: SampleFilter, number: int | None = None) -> None:
        if self.saving:
            return
        self.queue = Queue(self.work, sample_filter)
        self._notify(ReviewChange.QUEUE)
        self._start_at(number or (self.current.number if self.current else None))

    def go_to(self, position: int) -> None:
        if not self.saving and 0 <= position < len(self.queue) and position != self.queue.position:
            self.queue.position = position
            self.say("")
            self._open()

    def start_over(self, sample_filter: SampleFilter) -> None:
        """At the first sample of that queue which has no verdict."""
        if not self.saving:
            self.queue = Queue(self.work, sample_filter)
            self._notify(ReviewChange.QUEUE)
            self._start_at(None)

    def look_at(self, uid: str) -> None:
        """Opens a sample that a flag points to, if it is among this reader's."""
        number = self.work.project.samples.numbers_by_uid([uid]).get(uid)
        if number is None or number not in self.work.numbers(SampleFilter()):
            self.say("That sample is not among these. Open it from your own queue.", warning=True)
        elif not self.saving:
            self.say("")
            self._visit(number)

    def step(self, by: int) -> None:
        self.go_to(self.queue.position + by)

    def step_case(self, by: int) -> None:
        self.go_to_case(self.queue.case + by)

    def go_to_case(self, case: int) -> None:
        """At its first question with no verdict."""
        if 0 <= case < self.queue.case_count and case != self.queue.case:
            self.go_to(self.queue.way_into(case))

    def skip(self) -> None:
        if self.current is None or self.saving:
            return
        self._keep_draft(skipped=self.work.standing(self.current.number) is None)
        self._move_on(f"Skipped {self.current.sample.id}.")

    def images_are(self, state: Images, number: int) -> None:
        """Told by the viewer once it has painted them. The number keeps a late report off another sample."""
        if self.current and self.current.number == number and state is not self.images:
            if self.images is Images.LOADING:
                self._shown_at = time.monotonic()
            self.images = state
            self._notify(ReviewChange.STATUS)

    # Correcting

    def edit(self, change: Callable[[Sample], Sample], typing_in: object = None) -> None:
        """Keystrokes in a row with the same `typing_in` undo as one."""
        if self.current is None or self.edited is None or self.saving:
            return
        if (after := change(self.edited)) == self.edited:
            return
        last = self._undo[-1] if self._undo else None
        entry = _Edited(self.current.number, self.edited, typing_in)
        if not (typing_in and isinstance(last, _Edited) and replace(last, before=self.edited) == entry):
            self._undo.append(entry)
        self._redo.clear()
        self._set_edited(after)

    def choose_option(self, letter: str) -> None:
        if self.current and self.edited:
            original = self.current.sample
            if letter == original.key and self.edited.options.get(letter) == original.options[letter]:
                self.edit(lambda sample: sample.replace(key=letter, answer=original.answer))
            else:
                self.edit(lambda sample: edits.choose_option(sample, letter))

    def revert(self) -> None:
        if current := self.current:
            self.edit(lambda _: current.sample)

    # Judging

    def accept(self) -> None:
        """Consistent, with no more to say. It takes a second press to overrule another verdict."""
        if self.current is None or not self._may_judge(Verdict.CONSISTENT):
            return
        form, standing = self.form, self.work.standing(self.current.number)
        other = form or standing
        if form and form.verdict is Verdict.CONSISTENT and form.reasons:
            self.save()
        elif self._redirected(reworded_too=True):
            return
        elif other and (other.verdict is not Verdict.CONSISTENT or other.reasons) and not self._may_overrule:
            self.say(
                f"This is marked {other.verdict}. Press the key again to mark it plain consistent.",
                warning=True,
            )
            self._may_overrule = True
        else:
            self._save(
                Form(
                    Verdict.CONSISTENT,
                    note=other.note if other and other.verdict is Verdict.CONSISTENT else "",
                )
            )

    def begin(self, verdict: Verdict) -> None:
        if self.current and self._may_judge(verdict):
            earlier = self.form or self._cancelled or self.work.standing(self.current.number)
            self.say("")
            self._set_form(Form(verdict, earlier.reasons, earlier.note) if earlier else Form(verdict))

    def toggle_reason(self, reason: Reason) -> None:
        if self.form and not self.saving:
            chosen = set(self.form.reasons) ^ {reason}
            in_order = [*Reason, *(each for each in self.form.reasons if each.is_from_newer_version)]
            self._set_form(replace(self.form, reasons=tuple(each for each in in_order if each in chosen)))

    def set_note(self, note: str) -> None:
        if self.form and not self.saving:
            self._set_form(replace(self.form, note=note))

    def cancel(self) -> None:
        if self.follow_up:
            self.follow_up = None
            self.say("")
        elif self.form and not self.saving:
            self._cancelled = self.form
            self.say("")
            self._set_form(None)

    def save(self) -> None:
        if self.form is None or not self._may_judge(self.form.verdict):
            return
        if self.form.verdict is not Verdict.CONSISTENT:
            self._save(self.form)
        elif not self.form.reasons:
            self.say("Choose the defect. If there is none, mark it plain consistent.", warning=True)
        elif not self._redirected():
            self._save(self.form)

    def take(self, read: Decision) -> None:
        """Saves another reader's verdict and correction as one's own."""
        if read.verdict and (current := self.current) and self._may_judge(read.verdict):
            self.edit(lambda _: corrected(current.sample, read.correction))
            self._masks, self._trace_kept = read.masks or None, read.trace_kept
            self._save(Form(read.verdict, read.reasons))

    # Answering a follow-up

    def name_masks(self, masks: tuple[MaskName, ...]) -> None:
        """With none, the mark may mean any of the sample's masks."""
        if isinstance(self.follow_up, WhichMask):
            self._masks = masks
            self._resume_saving()

    def keep_trace(self) -> None:
        if isinstance(self.follow_up, AboutTrace):
            self._trace_kept = True
            self._resume_saving()

    def drop_trace(self) -> None:
        if isinstance(self.follow_up, AboutTrace):
            self.edit(lambda sample: sample.replace(trace=()))
            self._resume_saving()

    # Undoing

    def undo(self) -> None:
        if self.saving:
            return
        last = self._undo[-1] if self._undo else None
        if self.follow_up or (
            self.form and not (isinstance(last, _Edited) and last.number == self.queue.current)
        ):
            self.cancel()
        elif last is None:
            self.say("Nothing to undo.")
        elif isinstance(last, _Decided):
            self._withdraw(last)
        else:
            self._redo.append(self._restore(last))
            self._undo.pop()
            self.say("Undid an edit.")

    def redo(self) -> None:
        if self._redo and not self.saving:
            self._undo.append(self._restore(self._redo.pop()))
            self.say("Redid an edit.")

    def say(self, message: str, warning: bool = False) -> None:
        self.message, self.is_warning = message, warning
        self._notify(ReviewChange.STATUS)

    def _may_judge(self, verdict: Verdict) -> bool:
        if self.current is None or self.saving:
            return False
        if self.images is Images.LOADING:
            self.say("Not counted: the images were not on screen yet.", warning=True)
            return False
        if self.images is Images.BROKEN and verdict is not Verdict.UNCERTAIN:
            self.say("An image is missing, so this can only be marked uncertain, or skipped.", warning=True)
            return False
        return True

    def _redirected(self, reworded_too: bool = False) -> bool:
        """A verdict is about the answer as it came. One that had to be replaced was not consistent."""
        assert self.current and self.edited
        original, edited = self.current.sample, self.edited
        before, after = (" ".join(each.answer.casefold().split()).strip(".") for each in (original, edited))
        rekeyed = original.key is not None and edited.key != original.key
        if (
            not before
            or before == after
            or edited.question != original.question
            or not (rekeyed or reworded_too)
        ):
            return False
        self._set_form(
            Form(Verdict.CONTRADICTORY, (Reason.WRONG_ANSWER,), self.form.note if self.form else "")
        )
        way_out = "" if rekeyed else " If you only reworded it, mark it right, with a defect."
        self.say(f"You changed the answer, so the original is contradictory.{way_out}", warning=True)
        return True

    def _save(self, form: Form) -> None:
        assert self.current and self.edited
        current = self.current
        correction = correction_between(current.sample, edits.without_blanks(self.edited, current.sample))
        if "answer" in correction and not (correction["answer"] or "").strip():
            self.say("The answer is empty. Write one, or undo the edit.", warning=True)
            return
        if follow_up := self._follow_up_to(form):
            self._ask(follow_up, form)
            return
        decision = Decision(
            current.uid,
            self.work.reader.id,
            form.verdict,
            form.reasons,
            form.note.strip(),
            correction,
            seconds=round(time.monotonic() - self._shown_at, 2),
            masks=self._wrong_masks(form) or (),
            trace_kept=self._trace_kept,
            saw_images=self.images is Images.SHOWN,
        )

        def saved(before: Decision | None) -> None:
            self._undo.append(_Decided(current.number, self.work.newest[current.number], before))
            self._redo.clear()
            unblinded = self.work.newest[current.number].kind is Kind.UNBLINDED
            remark = " It is no vote: you have seen other reads of it." * unblinded
            self._move_on(f"Saved {current.sample.id}: {_summary(decision)}.{remark}")

        self._commit(current.number, self.work.signed(current.number, decision), None, saved)

    def _follow_up_to(self, form: Form) -> FollowUp | None:
        assert self.current and self.edited
        # Without the images nobody can say what the trace should be, and the correction is not exported.
        if self.images is Images.SHOWN and not self._trace_kept:
            written = edits.without_blanks(self.edited, self.current.sample)
            step = stale_step(self.current.sample, written, form.verdict)
            if step is not None:
                return AboutTrace(self.edited.trace.index(written.trace[step]))
        if self._wrong_masks(form) is None:
            return WhichMask(masks_to_offer(self.current.sample, self.work.flags.about(self.current)))
        return None

    def _wrong_masks(self, form: Form) -> tuple[MaskName, ...] | None:
        """None if the reader has still to be asked."""
        assert self.current
        if Reason.WRONG_MASK not in form.reasons:
            return ()
        masks = masks_to_offer(self.current.sample, ())
        return masks if len(masks) < 2 else self._masks

    def _ask(self, follow_up: FollowUp, form: Form) -> None:
        """The verdict stays open meanwhile, as a draft. Plain consistent has nothing to keep."""
        if form != self.form and (form.reasons or form.verdict is not Verdict.CONSISTENT):
            self._set_form(form)
        self.follow_up, self._waiting = follow_up, form
        self.say("")

    def _resume_saving(self) -> None:
        assert self._waiting
        self.follow_up = None
        if self._may_judge(self._waiting.verdict):
            self._save(self._waiting)

    def _withdraw(self, entry: _Decided) -> None:
        undone = entry.decision
        earlier = entry.before or Decision(undone.sample_uid, undone.reader_id, None)
        decision = replace(self.work.signed(entry.number, earlier.again()), kind=undone.kind)
        # What the reader wrote for the undone verdict comes back as a draft, unless they have a newer one.
        written = Draft(undone.correction, undone.verdict, undone.reasons, undone.note)
        draft = written if undone.reasons or undone.note else Draft(undone.correction)
        needed = draft.goes_beyond(earlier)

        def withdrawn(_: Decision | None) -> None:
            self._undo.pop()
            self._visit(entry.number)
            self.say(f"Undid the verdict on {self.work.sample(entry.number).sample.id}.")

        kept = self.work.drafts.get(entry.number, draft if needed else None)
        self._commit(entry.number, decision, kept, withdrawn, undoing=undone)

    def _commit(
        self,
        number: int,
        decision: Decision,
        draft: Draft | None,
        done: Callable[[Decision | None], None],
        undoing: Decision | None = None,
    ) -> None:
        was_decided = self.work.standing(number) is not None

        def ended() -> None:
            self.saving = False
            self.queue.decided += (self.work.standing(number) is not None) - was_decided

        def committed(before: Decision | None) -> None:
            ended()
            done(before)

        def failed(error: Exception) -> None:
            ended()
            if isinstance(error, DecidedElsewhere):
                self._undo.pop()
                self._visit(number)
                self.say(f"Nothing was undone on {self.work.sample(number).sample.id}. {error}", warning=True)
                return
            self.save_failed = True
            advice = "Your input is kept: press the key again to retry."
            if isinstance(error, FileGone):
                advice = "Save it elsewhere, then press the key again."
            self.say(f"Not saved. {error} {advice}", warning=True)

        self.saving = True
        self.work.append(number, decision, draft, committed, failed, undoing)
        self.say("Saving…")

    def _restore(self, entry: _Edited) -> _Edited:
        if self.current is None or self.current.number != entry.number:
            self._visit(entry.number)
        assert self.edited
        opposite = _Edited(entry.number, self.edited)
        self._set_edited(entry.before)
        return opposite

    def _visit(self, number: int) -> None:
        if self.queue.move_to(number):
            self._open()
        else:
            self.set_filter(SampleFilter(), number)

    def _move_on(self, message: str) -> None:
        following = self.queue.next_to_do()
        if following is None:
            following = min(self.queue.position + 1, len(self.queue) - 1)
        if self.queue.decided == len(self.queue):
            message += " Every sample in the queue has a verdict."
        self.queue.position = following
        self.message, self.is_warning = message, False
        self._open()

    def _start_at(self, number: int | None) -> None:
        queue = self.queue
        if not queue.move_to(number) and queue.current and self.work.standing(queue.current):
            queue.position = queue.next_to_do() or 0
        self._open()

    def _open(self) -> None:
        number = self.queue.current
        same = self.current is not None and self.current.number == number
        self.current = self.edited = self.form = self._cancelled = None
        self.follow_up = self._masks = None
        self.save_failed = self._may_overrule = self._trace_kept = False
        if number is not None:
            self._lifted = self._lifted_for(number)
            self.current = self.work.sample(number)
            if Lifted.ANSWER not in self._lifted:
                self.current = replace(self.current, sample=without_answer(self.current.sample))
            self.edited = corrected(self.current.sample, self._correction(number))
            if standing := self.work.standing(number):
                self._trace_kept = standing.trace_kept and standing.correction == self.work.correction(number)
            if (draft := self.work.drafts.get(number)) and draft.verdict:
                self.form = Form(draft.verdict, draft.reasons, draft.note)
            self.work.keep_place({"sample": self.current.uid, "filter": asdict(self.queue.filter)})
        if not same:
            self.images = Images.LOADING
        self._notify(ReviewChange.EDIT if same else ReviewChange.SAMPLE)

    def _lifted_for(self, number: int) -> Lifted:
        return self.lifted

    def _correction(self, number: int) -> Correction:
        return self.work.correction(number)

    def _set_edited(self, sample: Sample) -> None:
        self.edited, self.follow_up, self._trace_kept = sample, None, False
        self._keep_draft()
        self._notify(ReviewChange.EDIT)

    def _set_form(self, form: Form | None) -> None:
        self.form, self._may_overrule = form, False
        self.follow_up = self._masks = None
        self._keep_draft()
        self._notify(ReviewChange.STATUS)

    def _keep_draft(self, skipped: bool = False) -> None:
        assert self.current and self.edited
        number, correction = self.current.number, correction_between(self.current.sample, self.edited)
        draft = Draft(correction, skipped=skipped or self.work.is_skipped(number))
        if form := self.form:
            draft = replace(draft, verdict=form.verdict, reasons=form.reasons, note=form.note)
        self.work.keep_draft(number, draft)

    def _notify(self, change: ReviewChange) -> None:
        for listener in self.listeners:
            listener(change)


def _summary(decision: Decision) -> str:
    if not decision.correction:
        return f"{decision.verdict}"
    if decision.saw_images is False:
        return f"{decision.verdict}; an image is missing, so your correction is kept but cannot be exported"
    if defect := uncorrected_defect(decision):
        return f"{decision.verdict}; still to correct before it can be exported: {defect}"
    return f"{decision.verdict}, corrected"
