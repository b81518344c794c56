"""The loop over a case's evidence: decisions, saved and undone. It commits, and only then moves on."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from medreview.domain.evidence import Edit, Item, ItemDecision, ItemDraft, ItemVerdict
from medreview.review.browsing import Images
from medreview.review.item_browsing import ItemBrowsing, named
from medreview.store.errors import FileGone

_SAID = {
    ItemVerdict.APPROVED: "Approved {}.",
    ItemVerdict.EDITED: "Saved the edit of {}.",
    ItemVerdict.REJECTED: "Rejected {}. The answers that rest on it are held back.",
    ItemVerdict.UNCERTAIN: "You could not tell about {}. Its questions wait for a read.",
}


@dataclass(frozen=True)
class _Done:
    """One key press, with what stood before it."""

    item: Item
    number: int  # The sample that was open.
    draft: ItemDraft | None
    decision: ItemDecision | None
    is_logged: bool = True  # Discarding a draft is not.
    left: Edit | None = None  # The reader's version just after it.


class ItemReview(ItemBrowsing):
    _history: Sequence[_Done] = ()

    def approve(self) -> None:
        """With an edit in view, it is the edit that is approved, unless that changes nothing."""
        edit = self.work.edit(self.current.id) if self.current else None
        if self.current and self.is_as_it_came(self.current):
            edit = None
        self._decide(ItemVerdict.EDITED if edit else ItemVerdict.APPROVED, edit)

    def reject(self) -> None:
        self._decide(ItemVerdict.REJECTED)

    def cannot_tell(self) -> None:
        self._decide(ItemVerdict.UNCERTAIN)

    def take(self, read: ItemDecision) -> None:
        """A reader's decision, as the adjudicator's own."""
        assert read.verdict is not None
        self._decide(read.verdict, read.edit)

    def set_note(self, note: str) -> None:
        item = self.current
        if item and self.is_shown and not self.review.saving and note != self.work.note(item.id):
            self.work.keep_draft(item.id, self.work.edit(item.id), note)
            self.review.items_changed()

    def edit(self, item: Item, edit: Edit | None) -> None:
        """Keeps it as a draft. It may be of another of the case's items, whose content must be known."""
        self.work.keep_draft(item.id, edit, self.work.note(item.id))
        self.review.forget_message()
        self.review.items_changed()

    def discard_edit(self) -> None:
        """Back to the edit that was saved; or from that, to the item as it came, undecided."""
        item = self.current
        if item is None or self.review.saving or not self.is_shown or not self.work.edit(item.id):
            return
        before = self._before(item)

        def discarded() -> None:
            self.review.say(f"Discarded your edit of {named(item)}. Undo brings it back.")
            self.show_afresh()

        if self.work.has_unsaved_edit(item.id):
            self._history = [*self._history, replace(before, is_logged=False)]
            self.work.keep_draft(item.id, None, self.work.note(item.id))
            discarded()
        else:
            self._commit([self._decision(item, None)], discarded, before)

    def undo(self) -> None:
        if self.review.saving:
            return
        if not self._history:
            self.review.say("No decision on evidence is left to undo.")
            return
        last = self._history[-1]
        item = last.item
        if self.work.has_unsaved_edit(item.id) and self.work.edit(item.id) != last.left:
            self.go_to(item, last.number)
            self.review.say("Not undone: you have edited it since. Save or discard that first.", warning=True)
            return

        def undone() -> None:
            self._history = self._history[:-1]
            if last.draft:
                self.work.keep_draft(item.id, last.draft.edit, last.draft.note)
            elif self.work.has_unsaved_edit(item.id):
                self.work.keep_draft(item.id, None, self.work.note(item.id))
            self.go_to(item, last.number)
            self.review.say(f"Undid what you last did with {named(item)}.")

        if last.is_logged:
            self._commit([_again(last.decision) if last.decision else self._decision(item, None)], undone)
        else:
            undone()

    def hold_regardless(self, numbers: Sequence[int], then: Callable[[], object]) -> None:
        """The reader's verdicts on these twins count, though they rejected what the twins rest on."""
        effect = self.work.effects.get(numbers[0])
        if effect is None or self.review.saving:
            return
        uids = [self.review.work.sample(number).uid for number in numbers]
        standing = filter(None, map(self.work.standing, effect.decisions))
        rejections = [each for each in standing if each.verdict is ItemVerdict.REJECTED]
        drafts = list(filter(None, (self.work.draft(each.item_id) for each in rejections)))

        def saved() -> None:
            for draft in drafts:  # A decision ends the draft, but this one was not about it.
                self.work.contents.setdefault(draft.item_id, draft.content)
                self.work.keep_draft(draft.item_id, draft.edit, draft.note)
            then()

        self._commit(
            [replace(_again(each), regardless=(*each.regardless, *uids)) for each in rejections], saved
        )

    def _decide(self, verdict: ItemVerdict, edit: Edit | None = None) -> None:
        item = self.current
        if not self.is_active or self.review.saving:
            return
        if self.problem or self.review.images is Images.BROKEN:
            self.review.say(f"Not counted. {self.problem or 'An image is missing.'}", warning=True)
            return
        if item is None or self.is_busy or not self.is_shown or self.review.images is not Images.SHOWN:
            self.review.say("Not counted: the evidence was not on screen yet.", warning=True)
            return
        standing = self.work.standing(item.id)
        decision = replace(
            self._decision(item, verdict, edit),
            note=self.work.note(item.id).strip(),
            regardless=standing.regardless if standing and standing.verdict is verdict else (),
            seconds=round(time.monotonic() - self._shown_at, 2),
        )
        own = self.work.edit(item.id)
        offered = [None, edit, *(each.decision.edit for each in self.work.reads(item.id))]
        is_replaced = own not in offered and not self.is_as_it_came(item)

        def decided() -> None:
            said = _SAID[verdict].format(named(item))
            if self.work.has_unsaved_edit(item.id):
                said += " Your edit is kept as a draft."
            elif is_replaced:
                said += " It replaces your own edit, which Undo brings back."
            self.move_on(said)

        self._commit([decision], decided, self._before(item))

    def _decision(self, item: Item, verdict: ItemVerdict | None, edit: Edit | None = None) -> ItemDecision:
        return ItemDecision(item.id, self.review.work.reader.id, verdict, self.work.contents[item.id], edit)

    def _before(self, item: Item) -> _Done:
        assert self.review.current
        return _Done(item, self.review.current.number, self.work.draft(item.id), self.work.standing(item.id))

    def _commit(
        self, decisions: list[ItemDecision], then: Callable[[], object], before: _Done | None = None
    ) -> None:
        review, case = self.review, self.case

        def committed(outdated: list[int]) -> None:
            review.saving = review.save_failed = False
            review.queue.follow_decisions(outdated)
            if before:
                self._history = [*self._history, replace(before, left=self.work.edit(before.item.id))]
            if case:
                self.unsettled[tuple(case.members)] = case
            then()

        def failed(error: Exception) -> None:
            review.saving, review.save_failed = False, True
            advice = "Your input is kept: press the key again to retry."
            if isinstance(error, FileGone):
                advice = "Save it elsewhere, then press the key again."
            review.say(f"Not saved. {error} {advice}", warning=True)

        review.saving = True
        self.work.append(decisions, committed, failed)
        review.say("Saving…")


def _again(decision: ItemDecision) -> ItemDecision:
    fresh = ItemDecision(decision.item_id, decision.reader_id, None, decision.content)
    return replace(decision, id=fresh.id, made_at=fresh.made_at)
