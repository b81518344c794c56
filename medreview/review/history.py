"""What a reader can undo and redo, and what undoing a verdict writes."""

from dataclasses import dataclass, replace

from medreview.domain.decision import Decision, Draft
from medreview.domain.sample import Sample
from medreview.review.reader_work import ReaderWork
from medreview.store.decisions import Entry


@dataclass(frozen=True)
class Edited:
    number: int
    before: Sample
    typing_in: object = None


@dataclass(frozen=True)
class Decided:
    """One key press. Decisions go by their sample's number: the one that was shown, and its twins."""

    number: int
    made: dict[int, Decision]
    before: dict[int, Decision | None]
    draft_before: Draft | None = None  # Where that key made the correction too, which then goes with it.

    def withdrawals(self, work: ReaderWork) -> dict[int, Entry]:
        entries = {}
        for number, undone in self.made.items():
            earlier = self.before[number] or Decision(undone.sample_uid, undone.reader_id, None)
            decision = replace(work.signed(number, earlier.again()), kind=undone.kind)
            # What the reader wrote for the undone verdict comes back as a draft, unless they have a newer.
            written = Draft(undone.correction, undone.verdict, undone.reasons, undone.note)
            draft = written if undone.reasons or undone.note else Draft(undone.correction)
            if self.draft_before is not None:
                draft = self.draft_before
            is_needed = number == self.number and draft.goes_beyond(earlier)
            entries[number] = Entry(decision, work.drafts.get(number, draft if is_needed else None), undone)
        return entries


class History:
    def __init__(self) -> None:
        self.done: list[Edited | Decided] = []
        self.undone: list[Edited] = []

    @property
    def last(self) -> Edited | Decided | None:
        return self.done[-1] if self.done else None

    def add(self, entry: Edited | Decided) -> None:
        if not self._goes_on_typing(entry):
            self.done.append(entry)
        self.undone.clear()

    def _goes_on_typing(self, entry: Edited | Decided) -> bool:
        last = self.last
        if not (isinstance(entry, Edited) and isinstance(last, Edited) and entry.typing_in):
            return False
        return (last.number, last.typing_in) == (entry.number, entry.typing_in)
