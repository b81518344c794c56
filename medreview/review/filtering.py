"""Which of a reader's samples a filter leaves, and in which order."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from medreview.domain.flag import Severity
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.verdict import Reason, Verdict
from medreview.review.reader_work import ReaderWork
from medreview.review.visible import Lifted
from medreview.store.catalogue import Numbers
from medreview.store.search import holds_words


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


def filtered(work: ReaderWork, wanted: SampleFilter, decided: list[int]) -> Numbers:
    """Case by case, unless the work has an order of its own. `decided` holds those with a verdict."""
    numbers = _found(work, wanted)
    if wanted.state == TO_DO:
        numbers = numbers[~among(numbers, decided)]
    elif holds := STATES.get(wanted.state):
        numbers = numbers[
            among(numbers, (each for each in (*work.newest, *work.drafts) if holds(work, each)))
        ]
    if wanted.reason:
        reason = Reason(wanted.reason)
        numbers = numbers[among(numbers, (each for each in decided if reason in work.newest[each].reasons))]
    if wanted.flag:
        numbers = numbers[among(numbers, work.flags.numbers(wanted.flag))]
    cases = work.case_index.of[numbers]
    if not work.keeps_its_order and (cases[1:] < cases[:-1]).any():
        numbers = numbers[np.argsort(cases, kind="stable")]
    return _flagged_first(work, numbers) if wanted.flagged_first else numbers


def among(numbers: Numbers, chosen: Iterable[int]) -> np.typing.NDArray[np.bool_]:
    return np.isin(numbers, np.fromiter(chosen, np.int64), kind="table")


def _found(work: ReaderWork, wanted: SampleFilter) -> Numbers:
    """The text is looked for in the samples, in the reader's own notes and in the names of cases."""
    numbers = work.numbers(wanted)
    if not wanted.text.strip():
        return numbers
    notes = ((number, each.note) for own in (work.newest, work.drafts) for number, each in own.items())
    others = [number for number, note in notes if note and holds_words(note, wanted.text)]
    others += _case_named(work, wanted.text)
    if not others:
        return numbers
    every = work.numbers(replace(wanted, text=""))
    return every[np.isin(every, numbers, kind="table") | among(every, others)]


def _case_named(work: ReaderWork, text: str) -> list[int]:
    *_, last = words = text.casefold().split()
    if not (last.isdecimal() and len(last) < 10):
        return []
    members = work.case_index.members(int(last))
    name = work.case_name(members[0], Lifted.QUEUE_DETAILS) if members else ""
    return members if name.casefold().split() == words else []


def _flagged_first(work: ReaderWork, numbers: Numbers) -> Numbers:
    """Cases with an error, then those with another doubt. In each, the doubted questions lead."""
    cases = work.case_index.of[numbers]
    ranks = np.full(len(numbers), 2, np.int8)
    case_ranks = np.full(cases.max(initial=0) + 1, 2, np.int8)
    for rank, severity in ((1, None), (0, Severity.ERROR)):
        is_doubted = among(numbers, work.flags.numbers(severity=severity))
        ranks[is_doubted] = case_ranks[cases[is_doubted]] = rank
    is_early = case_ranks[cases] < 2
    early = np.lexsort((ranks[is_early], cases[is_early], case_ranks[cases[is_early]]))
    return np.concatenate([numbers[is_early][early], numbers[~is_early]])
