"""The open answers that wait for a grade, grouped by sample and wording."""

from dataclasses import dataclass

from medreview.domain.run import AnswerKind, Reading, WordingGrade, wording_of
from medreview.scoring.analysis import Analysis
from medreview.scoring.results import LONGEST_TERM, ReplyStatus, ScoredSample

WAITING = (ReplyStatus.UNMATCHED, ReplyStatus.UNGRADED)


@dataclass(frozen=True)
class Card:
    """The replies to one sample that are the same but for case, spacing and a last full stop."""

    item: ScoredSample
    reply: str
    runs: list[str]  # The names of those that gave it.

    @property
    def may_be_alternative(self) -> bool:
        return len(self.reply.split()) <= LONGEST_TERM

    def graded(self, reader_id: str, correct: bool, is_alternative: bool = False) -> WordingGrade:
        sample = self.item.sample
        return WordingGrade(
            self.item.uid, sample.question, sample.answer, self.reply, reader_id, correct, is_alternative
        )


def cards_of(analysis: Analysis) -> list[Card]:
    """The commonest first. Among equally common ones, a sample's stay together."""
    cards: dict[tuple[int, str], Card] = {}
    for number, item in analysis.items.items():
        if item.kind is not AnswerKind.TEXT or item.reference.reading is not Reading.PARSED:
            continue
        for run in analysis.runs:
            result = analysis.result(run.name, number)
            if result.status in WAITING:
                said = result.said(item)
                cards.setdefault((number, wording_of(said)), Card(item, said, [])).runs.append(run.name)
    return sorted(cards.values(), key=lambda card: -len(card.runs))
