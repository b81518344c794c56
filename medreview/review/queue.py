"""The samples that a reader is working through, and the place among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from medreview.domain.flag import Severity
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.verdict import Reason, Verdict
from medreview.review.reader_work import ReaderWork


def _judged(verdict: Verdict) -> Callable[[ReaderWork, int], bool]:
    return lambda work, number: bool((decision := work.standing(number)) and decision.verdict is verdict)


TO_DO = "to do"
# Each holds only for samples that the reader has touched.
STATES: dict[str, Callable[[ReaderWork, int], bool]] = {
    **{verdict.value: _judged(verdict) for verdict in Verdict},
    "corrected": lambda work, number: bool((decision := work.standing(number)) and decision.correction),
    "draft": ReaderWork.has_draft,
    "skipped": ReaderWork.is_skipped,
}


@dataclass(frozen=True)
class Progress:
    done: int  # Questions with a verdict.
    total: int
    title: str  # Of the round, or of the samples that another page opened. One's own queue has none.


class Queue:
    """It is filtered once, so that a sample does not vanish the moment it is judged."""

    def __init__(self, work: ReaderWork, sample_filter: SampleFilter) -> None:
        self._work, self.filter = work, sample_filter
        decided = set(filter(work.standing, work.newest))
        self.numbers = self._filtered(decided)
        self.decided = len(decided.intersection(self.numbers)) if decided else 0
        self.position = 0
        cases = work.project.samples.cases()[self.numbers]
        self._starts = np.append(np.flatnonzero(np.diff(cases, prepend=-1)), len(cases))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def current(self) -> int | None:
        return self.numbers[self.position] if self.numbers else None

    @property
    def case_count(self) -> int:
        return len(self._starts) - 1

    @property
    def case(self) -> int:
        """The place of the open case among the queue's."""
        return int(np.searchsorted(self._starts, self.position, side="right")) - 1

    def positions_in(self, case: int) -> range:
        return range(self._starts[case], self._starts[case + 1])

    def way_into(self, case: int) -> int:
        positions = self.positions_in(case)
        return next((at for at in positions if not self._work.standing(self.numbers[at])), positions[0])

    def move_to(self, number: int | None) -> bool:
        if number is None or number not in self.numbers:
            return False
        self.position = self.numbers.index(number)
        return True

    def next_to_do(self) -> int | None:
        """The position of the next sample with no verdict. Those passed over come round again."""
        later, earlier = range(self.position + 1, len(self)), range(self.position)
        return next((at for at in chain(later, earlier) if not self._work.standing(self.numbers[at])), None)

    def upcoming(self, count: int) -> list[int]:
        """The samples that the reader may open next, the likeliest first."""
        positions = [
            self.next_to_do(),
            *range(self.position + 1, self.position + count + 1),
            self.position - 1,
        ]
        inside = (at for at in dict.fromkeys(positions) if at is not None and 0 <= at < len(self))
        return [self.numbers[at] for at in inside]

    def _filtered(self, decided: set[int]) -> Sequence[int]:
        work, wanted = self._work, self.filter
        numbers = work.numbers(wanted)
        if wanted.state == TO_DO:
            numbers = [number for number in numbers if number not in decided]
        elif holds := STATES.get(wanted.state):
            chosen = {number for number in (*work.newest, *work.drafts) if holds(work, number)}
            numbers = list(filter(chosen.__contains__, numbers))
        if wanted.reason:
            chosen = {number for number in decided if Reason(wanted.reason) in work.newest[number].reasons}
            numbers = list(filter(chosen.__contains__, numbers))
        if wanted.flag:
            numbers = list(filter(work.flags.numbers(wanted.flag).__contains__, numbers))
        if wanted.flagged_first:
            errors, flagged = work.flags.numbers(severity=Severity.ERROR), work.flags.numbers()
            numbers = sorted(numbers, key=lambda number: (number not in errors) + (number not in flagged))
        return numbers
