"""One reader's decisions and drafts on evidence, held in memory and kept in step with the project file."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from medreview.domain.decision import Kind, Reader
from medreview.domain.evidence import Edit, ItemDecision, ItemDraft, ItemVerdict
from medreview.domain.item_outcome import ItemStatus, standing_decisions
from medreview.review.kept_effects import Effect, KeptEffects
from medreview.rounds.disputed_items import ItemRead
from medreview.runtime.jobs import Failed, JobRunner
from medreview.store.project import Project

_NOT_SOUND = (ItemVerdict.REJECTED, ItemVerdict.UNCERTAIN)


class ItemWork:
    """Items go by their id. Nothing of another reader's is ever read."""

    def __init__(
        self,
        project: Project,
        reader: Reader,
        jobs: JobRunner,
        kind: Kind,
        note_problem: Callable[[str | None], object],
    ) -> None:
        self._store, self._reader, self._jobs, self._kind = project.evidence, reader, jobs, kind
        self._note_problem = note_problem
        own = [each for each in self._store.log(reader.id) if each.kind is kind]
        self._standing = {each.item_id: each for each in standing_decisions(own)}
        self._drafts = self._store.drafts(reader.id, kind)
        self.contents: dict[str, str] = {}  # The digests of those whose files the window has read.
        self._kept = KeptEffects(project, reader.id)
        self.effects = self._kept.read(self._standing)  # By sample number.
        self._unwritten: dict[str, ItemDraft] = {}
        self._appending = self._flushing = False

    @property
    def is_writing(self) -> bool:
        return self._flushing or self._appending

    @property
    def all_written(self) -> bool:
        return not (self._unwritten or self.is_writing)

    @property
    def has_any(self) -> bool:
        return bool(self._standing or self._drafts)

    def reads(self, item_id: str) -> list[ItemRead]:
        """Other readers' decisions on it. Only an adjudicator gets any."""
        return []

    def is_asked(self, item_id: str, has_questions: bool) -> bool:
        return has_questions

    def has_work_on(self, item_id: str) -> bool:
        return item_id in self._standing or item_id in self._drafts

    def standing(self, item_id: str) -> ItemDecision | None:
        decision = self._standing.get(item_id)
        return decision if decision and self._is_current(decision) else None

    def draft(self, item_id: str) -> ItemDraft | None:
        draft = self._drafts.get(item_id)
        return draft if draft and self._is_current(draft) else None

    def status(self, item_id: str) -> ItemStatus:
        decision = self.standing(item_id)
        if decision:
            return ItemStatus(str(decision.verdict))
        return ItemStatus.LAPSED if item_id in self._standing else ItemStatus.UNDECIDED

    def saved_edit(self, item_id: str) -> Edit | None:
        decision = self.standing(item_id)
        return decision.edit if decision else None

    def edit(self, item_id: str) -> Edit | None:
        """The reader's latest version, saved or not."""
        draft = self.draft(item_id)
        return draft.edit if draft and draft.edit else self.saved_edit(item_id)

    def decisions(self) -> list[ItemDecision]:
        return list(self._standing.values())

    def saved_versions(self) -> set[str]:
        return {each.version for each in self._standing.values() if each.edit and self._is_current(each)}

    def has_unsaved_edit(self, item_id: str) -> bool:
        return self.edit(item_id) != self.saved_edit(item_id)

    def awaits_approval(self, item_id: str) -> bool:
        """It has a draft. One that was kept through "reject" or "can't tell" asks for nothing."""
        decision = self.standing(item_id)
        return self.has_unsaved_edit(item_id) and not (decision and decision.verdict in _NOT_SOUND)

    def note(self, item_id: str) -> str:
        work = self.draft(item_id) or self.standing(item_id)
        return work.note if work else ""

    def is_settled(self, number: int) -> bool:
        return number in self.effects and self.effects[number].shown.is_settled

    def keep_draft(self, item_id: str, edit: Edit | None, note: str) -> None:
        draft = ItemDraft(item_id, self._reader.id, self.contents[item_id], edit, note, self._kind)
        self._drafts[item_id] = self._unwritten[item_id] = draft
        self.flush()

    def append(
        self, decisions: Sequence[ItemDecision], done: Callable[[list[int]], object], failed: Failed
    ) -> None:
        """Memory changes only after the commit. `done` gets the samples whose effects are to be redone."""

        def committed(stored: list[ItemDecision]) -> None:
            self._appending = False
            for decision in stored:
                for held in (self._drafts, self._unwritten, self._standing):
                    held.pop(decision.item_id, None)
                if decision.verdict:
                    self._standing[decision.item_id] = decision
            self._drafts |= {each.item_id: each for each in drafts if each.edit}
            done(self._drop_outdated_effects())
            self.flush()

        def refused(error: Exception) -> None:
            self._appending = False
            failed(error)
            self.flush()

        # No flush starts meanwhile, or a draft could be written after the decision that ends it.
        self._appending = True
        signed = [replace(each, kind=self._kind) for each in decisions]
        drafts = [self._draft_after(each) for each in signed]
        self._jobs.write(lambda: self._store.append(signed, drafts=drafts), committed, refused)

    def keep_effects(
        self, item_ids: Collection[str], numbers: Collection[int], effects: dict[int, Effect]
    ) -> None:
        """In the place of those that these samples had."""
        if effects == {number: self.effects[number] for number in numbers if number in self.effects}:
            return
        for number in numbers:
            self.effects.pop(number, None)
        self.effects |= effects
        # They are worked out again whenever their case opens, so a failed write loses nothing.
        self._jobs.write(lambda: self._kept.write(item_ids, effects), lambda _: None, lambda _: None)

    def flush(self) -> None:
        """One write is under way at a time, so fast strokes cannot queue up ahead of a decision."""
        if self.is_writing or not self._unwritten:
            return
        drafts, self._unwritten = self._unwritten, {}

        def write() -> None:
            for draft in drafts.values():
                self._store.save_draft(draft)

        def written(_: None) -> None:
            self._flushing = False
            self._note_problem(None)
            self.flush()

        def failed(error: Exception) -> None:
            self._unwritten = drafts | self._unwritten
            self._flushing = False
            self._note_problem(str(error))

        self._flushing = True
        self._jobs.write(write, written, failed)

    def _draft_after(self, decision: ItemDecision) -> ItemDraft:
        """A decision that chooses no version leaves the reader's own as a draft. An empty draft is none."""
        edit = self.edit(decision.item_id) if decision.verdict in _NOT_SOUND else None
        note = decision.note if edit else ""
        return ItemDraft(decision.item_id, self._reader.id, decision.content, edit, note, self._kind)

    def _is_current(self, work: ItemDecision | ItemDraft) -> bool:
        return self.contents.get(work.item_id, work.content) == work.content

    def _drop_outdated_effects(self) -> list[int]:
        outdated = [number for number, each in self.effects.items() if not each.follows_from(self._standing)]
        for number in outdated:
            del self.effects[number]
        return outdated
