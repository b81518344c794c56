"""Chooses a test set that is as even as its candidates allow."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from medreview.domain.sample import Sample
from medreview.stats.sampling import grouped, shuffled

_LEVELS = ("task", "modality", "answer")
_MOST_ANSWER_CLASSES = 10


class Candidate(NamedTuple):
    number: int
    uid: str
    patient: str
    task: str
    modality: str
    answer: str
    key: str | None

    @classmethod
    def of(cls, number: int, uid: str, patient: str, sample: Sample) -> "Candidate":
        answer = sample.answer.strip(" .").casefold()
        return cls(number, uid, patient, sample.task or "", sample.modality or "", answer, sample.key)


def balanced(
    candidates: Sequence[Candidate], size: int | None, per_patient: int | None, seed: int
) -> list[Candidate]:
    """Tasks take turns; within a task, modalities; within those, answers. One that runs out drops out."""
    taken: Counter[str] = Counter()

    def turns(group: list[Candidate], levels: Sequence[str]) -> Iterator[Candidate]:
        if not levels:
            yield from (each for each in group if per_patient is None or taken[each.patient] < per_patient)
            return
        waiting = deque(turns(part, levels[1:]) for part in grouped(group, attrgetter(levels[0])))
        while waiting:
            part = waiting.popleft()
            if (candidate := next(part, None)) is not None:
                yield candidate
                waiting.append(part)

    chosen, order = [], shuffled(_with_answer_classes(candidates), seed, attrgetter("uid"))
    for each in islice(turns(order, _LEVELS), size):
        taken[each.patient] += 1
        chosen.append(each)
    return sorted(chosen)


def _with_answer_classes(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Where a task has many answers, as measurements have, the letter is what could be guessed."""
    for task in grouped(candidates, attrgetter("task")):
        has_few = len({each.answer for each in task}) <= _MOST_ANSWER_CLASSES
        for each in task:
            if has_few or each.answer in ("yes", "no"):
                yield each
            else:
                yield each._replace(answer=f"option {each.key}" if each.key else "free text")
