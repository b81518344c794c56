"""Adjudicating evidence: the readers' versions are in view, and a decision is the final one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from medreview.domain.decision import Kind, Reader
from medreview.domain.evidence import ItemDecision
from medreview.domain.item_outcome import ItemStatus
from medreview.review.item_work import ItemWork
from medreview.review.kept_effects import Effect
from medreview.review.second_look import Cases, SecondLook
from medreview.review.visible import Lifted
from medreview.rounds.adjudicating import CasesOnDemand
from medreview.rounds.disputed_items import Disputes, ItemRead
from medreview.runtime.jobs import Failed, JobRunner
from medreview.store.project import Project


class RulingWork(ItemWork):
    """What the readers agreed on stands until there is a ruling, so the answers shown are the real ones."""

    settles_questions = True  # Not those that have reads, and wait for a ruling.

    def __init__(
        self,
        project: Project,
        reader: Reader,
        jobs: JobRunner,
        disputes: Disputes,
        note_problem: Callable[[str | None], object],
    ) -> None:
        super().__init__(project, reader, jobs, Kind.ADJUDICATION, note_problem)
        self._disputes, self.effects = disputes, {}
        self._agreed = {
            item_id: replace(each, note="")
            for item_id, each in disputes.agreed.items()
            if not self._is_own_ruling(each)
        }
        # A ruling lapses when a decision arrives that it did not see.
        rulings = {
            item_id: each
            for item_id, each in self._standing.items()
            if set(self._ids_read(item_id)) <= set(each.settles)
        }
        self._standing = self._agreed | rulings

    def reads(self, item_id: str) -> list[ItemRead]:
        reads = self._disputes.reads.get(item_id, ())
        return [each for each in reads if not self._is_own_ruling(each.decision)]

    def status(self, item_id: str) -> ItemStatus:
        status = super().status(item_id)
        is_open = status is ItemStatus.UNDECIDED and item_id in self._disputes.why
        return ItemStatus.UNRESOLVED if is_open else status

    def is_asked(self, item_id: str, has_questions: bool) -> bool:
        return item_id in self._disputes.why

    def append(
        self, decisions: Sequence[ItemDecision], done: Callable[[list[int]], object], failed: Failed
    ) -> None:
        def committed(outdated: list[int]) -> None:
            self._standing = self._agreed | self._standing
            done(outdated)

        super().append(list(map(self._as_ruling, decisions)), committed, failed)

    def keep_effects(
        self, item_ids: Collection[str], numbers: Collection[int], effects: dict[int, Effect]
    ) -> None:
        """Only in memory: those in the file are of this reader's own, independent work."""
        for number in numbers:
            self.effects.pop(number, None)
        for number, each in effects.items():
            is_settled = each.shown.is_settled and self.settles_questions
            shown = replace(each.shown, is_settled=is_settled, is_own=False)
            self.effects[number] = replace(each, shown=shown)

    def _as_ruling(self, decision: ItemDecision) -> ItemDecision:
        """An undo that leads back to what the readers agreed on withdraws the ruling."""
        agreed = self._agreed.get(decision.item_id)
        if agreed and replace(decision, id=agreed.id, made_at=agreed.made_at) == agreed:
            decision = replace(decision, verdict=None, edit=None)
        settles = self._ids_read(decision.item_id)
        return replace(decision, reader_id=self._reader.id, round_id=None, settles=settles)

    def _ids_read(self, item_id: str) -> tuple[str, ...]:
        return tuple(each.decision.id for each in self.reads(item_id))

    def _is_own_ruling(self, decision: ItemDecision) -> bool:
        return (decision.reader_id, decision.kind) == (self._reader.id, Kind.ADJUDICATION)


class Adjudication(SecondLook):
    """Of those cases, or with none, of the evidence. A ruling on a question must see its masks' edits."""

    def __init__(
        self, project: Project, reader: Reader, jobs: JobRunner, cases: Cases | None, disputes: Disputes
    ) -> None:
        self._is_of_evidence, self._has_evidence = cases is None, bool(disputes.reads)
        if cases is None:
            cases = CasesOnDemand(project, disputes.numbers)
        super().__init__(project, reader, jobs, cases, Kind.ADJUDICATION, "Adjudication")
        self.items = RulingWork(project, reader, jobs, disputes, self._note_problem)
        self.items.settles_questions = self._is_of_evidence

    @property
    def lifted(self) -> Lifted:
        return super().lifted | Lifted.EVIDENCE if self._has_evidence else super().lifted

    @property
    def purpose(self) -> str:
        if self._is_of_evidence:
            return "Your decision is the final one: take a reader’s version, combine them, or mend it."
        return super().purpose
