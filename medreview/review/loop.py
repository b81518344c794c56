"""The review loop, as a state machine that needs no display. It commits first, and only then moves on."""

import time
from collections.abc import Callable
from dataclasses import asdict, replace
from enum import Enum, auto
from typing import Any

from medreview.domain import edits
from medreview.domain.correction import Correction, corrected, correction_between
from medreview.domain.decision import Decision, Draft, Kind, MaskName
from medreview.domain.round import FirstAnswer
from medreview.domain.sample import Sample
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.verdict import Reason, Verdict
from medreview.review.follow_ups import AboutTrace, FollowUp, WhichMask
from medreview.review.history import Decided, Edited, History
from medreview.review.judgement import Form, Judgement, has_another_answer, is_rekeyed, summary
from medreview.review.queue import Progress, Queue
from medreview.review.reader_work import ReaderWork
from medreview.review.showing import CaseRow, case_row, pictured, visible_of
from medreview.review.twins import for_twin
from medreview.review.visible import Lifted, Visible, without_answer
from medreview.store.decisions import DecidedElsewhere, Entry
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


class Review:
    def __init__(self, work: ReaderWork) -> None:
        self.work = work
        self.listeners: list[Callable[[ReviewChange], object]] = []
        self.current: StoredSample | None = None
        self.edited: Sample | None = None
        self._lifted = Lifted.NOTHING  # For the open sample.
        self._judgement, self._history = Judgement(), History()
        self.images = Images.LOADING
        self.saving = self.save_failed = False
        self.message, self.is_warning = "", False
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

    @property
    def form(self) -> Form | None:
        return self._judgement.form

    @property
    def follow_up(self) -> FollowUp | None:
        return self._judgement.follow_up

    @property
    def progress(self) -> Progress:
        return Progress(self.queue.decided, len(self.queue), self.work.round_name)

    def visible(self) -> Visible | None:
        """What the reader may see of the open sample, if one is open."""
        if self.current is None or self.edited is None:
            return None
        visible = visible_of(self.work, self.queue, self.current, self.edited, self._lifted)
        return replace(visible, first_answer=self.first_answer)

    def case_row(self, case: int) -> CaseRow:
        """What the reader may see of the case at that place in the queue."""
        return case_row(self.work, self.queue, case, self.lifted)

    def pictured(self, case: int) -> StoredSample | None:
        return pictured(self.work, self.queue, case)

    # Moving

    def set_filter(self, sample_filter: SampleFilter, number: int | None = None) -> None:
        """A new text that is a sample's id opens that sample."""
        if self.saving:
            return
        wanted = [number or self.queue.current]
        if sample_filter.text != self.queue.filter.text:
            wanted[:0] = self.work.project.samples.numbers_with_id(sample_filter.text.strip())
        self._forget_message()
        self._use_filter(sample_filter)
        self._start_at(next((each for each in wanted if self.queue.move_to(each)), None))

    def start_over(self, sample_filter: SampleFilter) -> None:
        """At the first sample of that queue which has no verdict."""
        if not self.saving:
            self._forget_message()
            self._use_filter(sample_filter)
            self._start_at(None)

    def open_id(self, text: str) -> None:
        """Opens the sample with exactly that id, if there is one, even where another filter hides it."""
        numbers = self.work.project.samples.numbers_with_id(text.strip())
        if self.saving or not numbers or self.queue.current in numbers:
            return
        listed = [number for number in numbers if self.queue.position_of(number) is not None]
        if listed:
            self._visit(listed[0])
        elif numbers[0] in self.work.numbers(SampleFilter()):
            self.set_filter(SampleFilter(text), numbers[0])

    def go_to(self, position: int) -> None:
        if not self.saving and 0 <= position < len(self.queue) and position != self.queue.position:
            self.queue.position = position
            self._forget_message()
            self._open()

    def look_at(self, uid: str) -> None:
        """Opens a sample that a flag points to, if it is among this reader's."""
        number = self.work.project.samples.numbers_by_uid([uid]).get(uid)
        if number is None or number not in self.work.numbers(SampleFilter()):
            self.say("That sample is not among these. Open it from your own queue.", warning=True)
        elif not self.saving:
            self._forget_message()
            self._visit(number)

    def step(self, by: int) -> None:
        self.go_to(self.queue.beside(by))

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
            elif self.images is Images.BROKEN and not self.save_failed:
                self._forget_message()
            self.images = state
            self._notify(ReviewChange.STATUS)

    # Correcting

    def edit(self, change: Callable[[Sample], Sample], typing_in: object = None) -> None:
        """Keystrokes in a row with the same `typing_in` undo as one."""
        if self.current is None or self.edited is None or self.saving:
            return
        if (after := change(self.edited)) == self.edited:
            return
        self._history.add(Edited(self.current.number, self.edited, typing_in))
        if not self.save_failed:
            self._forget_message()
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
        elif (
            other
            and (other.verdict is not Verdict.CONSISTENT or other.reasons)
            and not self._judgement.may_overrule
        ):
            self.say(
                f"This is marked {other.verdict}. Press the key again to mark it plain consistent.",
                warning=True,
            )
            self._judgement.may_overrule = True
        else:
            self._save(
                Form(
                    Verdict.CONSISTENT,
                    note=other.note if other and other.verdict is Verdict.CONSISTENT else "",
                )
            )

    def begin(self, verdict: Verdict) -> None:
        if self.current and self._may_judge(verdict):
            earlier = self.form or self._judgement.cancelled or self.work.standing(self.current.number)
            self.say("")
            self._set_form(Form(verdict, earlier.reasons, earlier.note) if earlier else Form(verdict))

    def toggle_reason(self, reason: Reason) -> None:
        if self.form and not self.saving:
            if not self.save_failed:
                self._forget_message()
            self._set_form(self.form.toggled(reason))

    def set_note(self, note: str) -> None:
        if self.form and not self.saving:
            self._set_form(replace(self.form, note=note))

    def cancel(self) -> None:
        if self.follow_up:
            self._judgement.follow_up = None
            self.say("")
        elif self.form and not self.saving:
            self._judgement.cancelled = self.form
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
            self._judgement.masks, self._judgement.trace_kept = read.masks or None, read.trace_kept
            self._save(Form(read.verdict, read.reasons))

    # Answering a follow-up

    def name_masks(self, masks: tuple[MaskName, ...]) -> None:
        """With none, the mark may mean any of the sample's masks."""
        if isinstance(self.follow_up, WhichMask):
            self._judgement.masks = masks
            self._resume_saving()

    def keep_trace(self) -> None:
        if isinstance(self.follow_up, AboutTrace):
            self._judgement.trace_kept = True
            self._resume_saving()

    def drop_trace(self) -> None:
        if isinstance(self.follow_up, AboutTrace):
            self.edit(lambda sample: sample.replace(trace=()))
            self._resume_saving()

    # Undoing

    def undo(self) -> None:
        if self.saving:
            return
        last = self._history.last
        if self.follow_up or (
            self.form and not (isinstance(last, Edited) and last.number == self.queue.current)
        ):
            self.cancel()
        elif last is None:
            self.say("Nothing to undo.")
        elif isinstance(last, Decided):
            self._withdraw(last)
        else:
            self._history.undone.append(self._restore(last))
            self._history.done.pop()
            self.say("Undid an edit.")

    def redo(self) -> None:
        if self._history.undone and not self.saving:
            self._history.done.append(self._restore(self._history.undone.pop()))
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
        rekeyed = is_rekeyed(original, edited)
        if not (has_another_answer(original, edited) and (rekeyed or reworded_too)):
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
            masks=self._judgement.wrong_masks(form, current.sample) or (),
            trace_kept=self._judgement.trace_kept,
            saw_images=self.images is Images.SHOWN,
        )

        entries = {current.number: Entry(self.work.signed(current.number, decision))}
        for twin in self.work.sample.several(self.work.twins_of(current.number)):
            entries[twin.number] = Entry(self.work.signed(twin.number, for_twin(decision, current, twin)))

        def saved(before: dict[int, Decision | None]) -> None:
            made = {number: self.work.newest[number] for number in entries}
            self._history.add(Decided(current.number, made, before))
            message = f"Saved {_with_twins(current.sample.id, len(entries) - 1)}: {summary(decision)}."
            if made[current.number].kind is Kind.UNBLINDED:
                message += " It is no vote: you have seen other reads of it."
            self._move_on(message)

        following = self.queue.next_to_do()
        place = None if following is None else self._place_at(following)
        self._commit(current.number, entries, saved, place)

    def _follow_up_to(self, form: Form) -> FollowUp | None:
        assert self.current and self.edited
        original = self.current.sample
        about_trace = self._judgement.about_trace(form, original, self.edited)
        # Without the images nobody can say what the trace should be, and the correction is not exported.
        if about_trace and self.images is Images.SHOWN:
            return about_trace
        if Reason.WRONG_MASK in form.reasons:
            return self._judgement.which_mask(form, original, self.work.flags.about(self.current))
        return None

    def _ask(self, follow_up: FollowUp, form: Form) -> None:
        """The verdict stays open meanwhile, as a draft. Plain consistent has nothing to keep."""
        if form != self.form and (form.reasons or form.verdict is not Verdict.CONSISTENT):
            self._set_form(form)
        self._judgement.follow_up, self._judgement.waiting = follow_up, form
        self.say("")

    def _resume_saving(self) -> None:
        waiting, self._judgement.follow_up = self._judgement.waiting, None
        assert waiting
        if self._may_judge(waiting.verdict):
            self._save(waiting)

    def _withdraw(self, entry: Decided) -> None:
        def withdrawn(_: object) -> None:
            self._history.done.pop()
            self._visit(entry.number)
            name = _with_twins(self.work.sample(entry.number).sample.id, len(entry.made) - 1)
            self.say(f"Undid the verdict on {name}.")

        self._commit(entry.number, entry.withdrawals(self.work), withdrawn)

    def _commit(
        self,
        number: int,
        entries: dict[int, Entry],
        done: Callable[[dict[int, Decision | None]], None],
        place: dict[str, Any] | None = None,
    ) -> None:
        def ended() -> None:
            self.saving = False
            self.queue.follow_decisions(entries)

        def committed(before: dict[int, Decision | None]) -> None:
            ended()
            done(before)

        def failed(error: Exception) -> None:
            ended()
            if isinstance(error, DecidedElsewhere):
                self._history.done.pop()
                self._visit(number)
                self.say(f"Nothing was undone on {self.work.sample(number).sample.id}. {error}", warning=True)
                return
            self.save_failed = True
            advice = "Your input is kept: press the key again to retry."
            if isinstance(error, FileGone):
                advice = "Save it elsewhere, then press the key again."
            self.say(f"Not saved. {error} {advice}", warning=True)

        self.saving = True
        self.work.append(entries, committed, failed, place)
        self.say("Saving…")

    def _restore(self, entry: Edited) -> Edited:
        if self.current is None or self.current.number != entry.number:
            self._visit(entry.number)
        assert self.edited
        opposite = Edited(entry.number, self.edited)
        self._set_edited(entry.before)
        return opposite

    def _visit(self, number: int) -> None:
        if self.queue.move_to(number):
            self._open()
        else:
            self._use_filter(SampleFilter())
            self._start_at(number)

    def _use_filter(self, sample_filter: SampleFilter) -> None:
        self.queue = Queue(self.work, sample_filter)
        self._notify(ReviewChange.QUEUE)

    def _forget_message(self) -> None:
        """It was about what the reader has just left behind."""
        self.message, self.is_warning = "", False

    def _move_on(self, message: str) -> None:
        following = self.queue.next_to_do()
        if following is None:
            following = self.queue.beside(1)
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
        self.current = self.edited = None
        self._judgement, self.save_failed = Judgement(), False
        if number is not None:
            self._lifted = self._lifted_for(number)
            self.current = self.work.sample(number)
            if (
                number in self.work.case_index.repeats
            ):  # It shares no view or measurement with its first showing.
                self.current = replace(self.current, case=self.current.uid)
            if Lifted.ANSWER not in self._lifted:
                self.current = replace(self.current, sample=without_answer(self.current.sample))
            self.edited = corrected(self.current.sample, self._correction(number))
            if standing := self.work.standing(number):
                self._judgement.trace_kept = (
                    standing.trace_kept and standing.correction == self.work.correction(number)
                )
            if (draft := self.work.drafts.get(number)) and draft.verdict:
                self._judgement.form = Form(draft.verdict, draft.reasons, draft.note)
            self.work.keep_place(self._place_at(self.queue.position))
        if not same:
            self.images = Images.LOADING
        self._notify(ReviewChange.EDIT if same else ReviewChange.SAMPLE)

    def _place_at(self, position: int) -> dict[str, Any]:
        return {
            "sample": self.work.sample(self.queue.numbers[position]).uid,
            "filter": asdict(self.queue.filter),
        }

    def _lifted_for(self, number: int) -> Lifted:
        return self.lifted

    def _correction(self, number: int) -> Correction:
        return self.work.correction(number)

    def _set_edited(self, sample: Sample) -> None:
        self.edited = sample
        self._judgement.follow_up, self._judgement.trace_kept = None, False
        self._keep_draft()
        self._notify(ReviewChange.EDIT)

    def _set_form(self, form: Form | None) -> None:
        self._judgement.set_form(form)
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


def _with_twins(name: str, twins: int) -> str:
    if twins == 0:
        return name
    return f"{name} and its twin" if twins == 1 else f"{name} and its {twins} twins"
