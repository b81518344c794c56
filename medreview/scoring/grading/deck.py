"""One sitting of grading. A card gives way to the next only once its grade is stored."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from medreview.domain.run import Reply, Run, WordingGrade, wording_of
from medreview.runtime.jobs import JobRunner
from medreview.scoring.analysis import Analysis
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


def earlier_turns(analysis: Analysis, reader_id: str) -> list[Turn]:
    """This reader's grades that stand on the replies that are scored now. The newest last."""
    items, turns = {item.uid: item for item in analysis.items.values()}, []
    for grade in analysis.project.runs.wording_grades():
        item = items.get(grade.sample_uid)
        if item and grade.reader_id == reader_id and item.graded.get(grade.wording) == grade:
            said = {run.name: analysis.result(run.name, item.number).said(item) for run in analysis.runs}
            if runs := [name for name, reply in said.items() if wording_of(reply) == grade.wording]:
                turns.append(Turn(Card(item, grade.reply, runs), grade))
    return turns


class Deck:
    def __init__(
        self,
        project: Project,
        reader_id: str,
        jobs: JobRunner,
        cards: Sequence[Card],
        earlier: Sequence[Turn] = (),
    ) -> None:
        self._project, self._reader_id, self._jobs = project, reader_id, jobs
        self.waiting = deque(cards)
        self.turns: list[Turn] = []
        self._earlier = list(earlier)  # Of other sittings. Undo goes on into them.
        self._taken_back: set[str] = set()  # The ids of their grades, which the cards' samples still hold.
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

    @property
    def last_turn(self) -> Turn | None:
        """The one that `undo` takes back."""
        return next(reversed(self.turns or self._earlier), None)

    def alternatives(self, card: Card) -> list[str]:
        """Of its sample, as they now stand."""
        added = (turn.grade for turn in self.turns if turn.grade and turn.card.item.uid == card.item.uid)
        grades = [*(each for each in card.item.graded.values() if each.id not in self._taken_back), *added]
        return [*card.item.sample.other_answers, *(each.reply for each in grades if each.is_alternative)]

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
        turn = self.last_turn
        if turn is None or self.is_saving:
            return

        def go_back(_: object) -> None:
            if self.turns:
                self.turns.pop()
            elif turn.grade:
                self._earlier.pop()
                self._taken_back.add(turn.grade.id)
                self.total += turn.replies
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
