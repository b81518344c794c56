"""One sitting of grading. A card gives way to the next only once its grade is stored."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from medreview.domain.run import Reply, Run, WordingGrade
from medreview.runtime.jobs import JobRunner
from medreview.scoring.grading.cards import Card
from medreview.scoring.marking import ImageSizes, Scorer
from medreview.store.project import Project


class Turn(NamedTuple):
    """What was done with a card."""

    card: Card
    grade: WordingGrade | None  # None if it was skipped.
    settled: Sequence[Card] = ()  # The sample's other cards, which give the alternative that it added.

    @property
    def replies(self) -> int:
        return sum(len(each.runs) for each in (self.card, *self.settled))


class Deck:
    def __init__(self, project: Project, reader_id: str, jobs: JobRunner, cards: Sequence[Card]) -> None:
        self._project, self._reader_id, self._jobs = project, reader_id, jobs
        self.waiting = deque(cards)
        self.turns: list[Turn] = []
        self.total = sum(len(card.runs) for card in cards)  # Replies.
        self.is_saving = False
        self.problem = ""  # Why the last grade, or its undoing, could not be stored.
        self.on_change: Callable[[], object] = lambda: None

    @property
    def card(self) -> Card | None:
        return self.waiting[0] if self.waiting else None

    @property
    def graded(self) -> int:
        """How many replies."""
        return sum(turn.replies for turn in self.turns if turn.grade)

    def grade(self, correct: bool, is_alternative: bool = False) -> None:
        card = self.card
        if card is None or self.is_saving or (is_alternative and not card.may_be_alternative):
            return
        grade = card.graded(self._reader_id, correct, is_alternative)

        def advance(_: object) -> None:
            self.waiting.popleft()
            settled = [each for each in self.waiting if _gives(each, grade)] if is_alternative else []
            for each in settled:
                self.waiting.remove(each)
            self.turns.append(Turn(card, grade, settled))

        self._write(partial(self._project.runs.add_wording_grades, [grade]), advance)

    def skip(self) -> None:
        if self.waiting and not self.is_saving:
            self.turns.append(Turn(self.waiting.popleft(), None))
            self.problem = ""
            self.on_change()

    def undo(self) -> None:
        if not self.turns or self.is_saving:
            return
        turn = self.turns[-1]

        def go_back(_: object) -> None:
            self.turns.pop()
            self.waiting.extendleft(reversed([turn.card, *turn.settled]))

        if turn.grade:
            self._write(partial(self._project.runs.remove_wording_grade, turn.grade), go_back)
        else:
            go_back(None)
            self.on_change()

    def _write(self, work: Callable[[], object], then: Callable[[object], None]) -> None:
        def done(outcome: object) -> None:
            then(outcome)
            ended("")

        def ended(problem: object) -> None:
            self.is_saving, self.problem = False, str(problem)
            self.on_change()

        self.is_saving = True
        self._jobs.write(work, done, ended)


def _gives(card: Card, alternative: WordingGrade) -> bool:
    if card.item.uid != alternative.sample_uid:
        return False
    item = replace(card.item, graded={alternative.wording: alternative})
    reply = Reply(item.uid, card.reply, details={"asked": item.correction})
    return Scorer(Run("", 0, ""), ImageSizes()).result(item, reply).correct is True
