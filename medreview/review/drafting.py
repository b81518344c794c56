"""The reader's work on the open sample before a verdict saves it: edits and reasons, kept as a draft."""

from collections.abc import Callable
from dataclasses import replace

from medreview.domain import edits
from medreview.domain.correction import Correction, corrected, correction_between
from medreview.domain.decision import Draft
from medreview.domain.round import FirstAnswer
from medreview.domain.sample import Sample
from medreview.domain.verdict import Reason
from medreview.review.browsing import Browsing, ReviewChange
from medreview.review.follow_ups import FollowUp
from medreview.review.history import Edited, History
from medreview.review.item_loop import ItemReview
from medreview.review.judgement import Form, Judgement
from medreview.review.reader_work import ReaderWork
from medreview.review.showing import visible_of
from medreview.review.visible import Visible


class Drafting(Browsing):
    def __init__(self, work: ReaderWork) -> None:
        self.edited: Sample | None = None
        self._judgement, self._history = Judgement(), History()
        self.items = ItemReview(self, work.items)
        super().__init__(work)

    @property
    def first_answer(self) -> FirstAnswer | None:
        return None

    @property
    def has_draft(self) -> bool:
        """On what is in view: the open item, or else the open question."""
        items = self.items
        if items.is_active:
            return items.current is not None and items.work.has_unsaved_edit(items.current.id)
        return self.current is not None and self.work.has_draft(self.current.number)

    @property
    def form(self) -> Form | None:
        return self._judgement.form

    @property
    def follow_up(self) -> FollowUp | None:
        return self._judgement.follow_up

    def visible(self) -> Visible | None:
        """What the reader may see of the open sample, if one is open."""
        if self.current is None or self.edited is None:
            return None
        visible = visible_of(self.work, self.queue, self.current, self.edited, self._lifted)
        return replace(visible, first_answer=self.first_answer)

    def edit(self, change: Callable[[Sample], Sample], typing_in: object = None) -> None:
        """Keystrokes in a row with the same `typing_in` undo as one."""
        if self.current is None or self.edited is None or self.saving:
            return
        if self.items.is_active:
            self.say("That would change a question. Turn to the questions first.", warning=True)
            return
        after, original = change(self.edited), self.current.sample
        if original.other_answers and self.edited.answer != after.answer == original.answer:
            after = after.replace(other_answers=after.other_answers or original.other_answers)
        if after == self.edited:
            return
        self._history.add(Edited(self.current.number, self.edited, typing_in))
        if not self.save_failed:
            self.forget_message()
        self._set_edited(after)

    def choose_option(self, letter: str) -> None:
        if self.current and self.edited:
            original = self.current.sample
            if original.keys:
                self.edit(lambda sample: edits.toggle_option(sample, letter))
            elif letter == original.key and self.edited.options.get(letter) == original.options[letter]:
                self.edit(lambda sample: sample.replace(key=letter, answer=original.answer))
            else:
                self.edit(lambda sample: edits.choose_option(sample, letter))

    def revert(self) -> None:
        if current := self.current:
            self.edit(lambda _: current.sample)

    def toggle_reason(self, reason: Reason) -> None:
        if self.form and not self.saving:
            if not self.save_failed:
                self.forget_message()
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

    def skip(self) -> None:
        if self.current is None or self.saving:
            return
        self._keep_draft(skipped=self.work.standing(self.current.number) is None)
        self._move_on(f"Skipped {self.current.sample.id}.")

    def redo(self) -> None:
        if self._history.undone and not self.saving:
            self._history.done.append(self._restore(self._history.undone.pop()))
            self.say("Redid an edit.")

    def _take_up(self, number: int | None) -> None:
        """With the reader's draft, or else their saved correction."""
        super()._take_up(number)
        self.items.follow_sample(self._lifted)
        self.edited, self._judgement = None, Judgement()
        if self.current is None:
            return
        number = self.current.number
        self.edited = corrected(self.current.sample, self._correction(number))
        standing, draft = self.work.standing(number), self.work.drafts.get(number)
        if standing and standing.correction == self.work.correction(number):
            self._judgement.trace_kept = standing.trace_kept
        if draft and draft.verdict:
            self._judgement.form = Form(draft.verdict, draft.reasons, draft.note)

    def _restore(self, entry: Edited) -> Edited:
        if self.current is None or self.current.number != entry.number:
            self.visit(entry.number)
        assert self.edited
        opposite = Edited(entry.number, self.edited)
        self._set_edited(entry.before)
        return opposite

    def _correction(self, number: int) -> Correction:
        return self.work.correction(number)

    def _set_edited(self, sample: Sample) -> None:
        self.edited = sample
        self._judgement.follow_up, self._judgement.trace_kept = None, False
        self._judgement.answer_kept = False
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
