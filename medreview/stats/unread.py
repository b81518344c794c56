"""The share of wrong answers in a set of which only a part was read, and the reading that would settle it."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from medreview.stats.agreement import Floats
from medreview.stats.intervals import Estimate, corrected_wilson

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
MOST_UNREACHED = 0.05  # Where no random read stands for more than this share, there is no estimate.


class Found(IntEnum):
    UNREAD = 0
    RIGHT = 1
    WRONG = 2
    OPEN = 3  # Read, and uncertain or split.


@dataclass(frozen=True)
class Findings:
    """Each array has a place for every sample."""

    found: Integers
    group: Integers  # Equal for samples that had the same chance in every draw.
    is_random: Flags  # It was read because it was drawn.
    turn: Integers  # How many draws came before the one that took it, or before it was picked at will.
    patient: Integers  # Needed only of random reads.
    is_waiting: Flags  # Drawn, and not yet read.
    is_by_case: Flags  # A random read, in a draw of whole cases.
    is_mended: Flags
    is_dropped: Flags
    is_retired: Flags  # A fix took it out of the set, and its read still stands for others.
    is_remade: Flags  # It took the place of such a one, which counts instead among the answers as they came.

    @classmethod
    def of_unread(cls, count: int) -> Self:
        found, group, turn, patient = np.zeros((4, count), np.int64)
        is_random, *other_flags = np.zeros((7, count), bool)
        return cls(found, group, is_random, turn, patient, *other_flags)

    def among(self, places: Integers) -> Self:
        return type(self)(*(getattr(self, each.name)[places] for each in fields(self)))


class _Rate(NamedTuple):
    value: float
    worth: float  # In independent reads.


class WrongShare:
    """What is known is counted, and random reads stand for the unread samples of their group.

    A read's weight is the inverse of its chance as that turned out: its group's unread over its reads.
    A sample picked at will stands for no other. If it was picked after a draw, that draw's reads stood for it
    too, so it is taken off what they predict. Otherwise a reader who hunts for errors would count them twice.
    """

    def __init__(self, findings: Findings) -> None:
        self._all = findings
        is_unread = findings.found == Found.UNREAD
        self.unread, self.random_reads = int(is_unread.sum()), int(findings.is_random.sum())
        self._is_unreached = np.zeros_like(is_unread)  # Unread, in a group with no random read.
        self._weights, self._spreads, self._overlap = np.zeros((3, len(is_unread)))
        for group in np.unique(findings.group[is_unread]):
            self._weigh(findings.group == group, is_unread)
        self.unreached = int(self._is_unreached.sum())
        self._reads = np.flatnonzero(self._weights)
        self._is_kept = ~findings.is_dropped & ~findings.is_retired
        self._is_left = self._is_kept & ~findings.is_mended
        # The limits take every open sample as right, then as wrong. The value takes it as like the others.
        is_wrong, is_open = findings.found == Found.WRONG, findings.found == Found.OPEN
        self._least, self._most = is_wrong.astype(float), (is_wrong | is_open).astype(float)
        self._likely = self._least.copy()
        is_decided = ~is_unread & ~is_open
        for group in np.unique(findings.group[is_open]):
            in_group = findings.group == group
            like = (in_group & is_decided & findings.is_random, in_group & is_decided, is_decided)
            self._likely[is_open & in_group] = next((is_wrong[each].mean() for each in like if each.any()), 0)
        is_covered = self.unreached <= MOST_UNREACHED * len(is_unread)
        has_basis = is_decided[self._reads].any() if self.unread else is_decided.any()
        # A draw of every sample that is all but read leaves too few unread for any read to be weighed.
        has_basis = has_basis or (not len(self._reads) and (is_decided & findings.is_random).any())
        self.can_be_said = bool(is_covered and has_basis)

    def as_they_came(self) -> Estimate:
        came = ~self._all.is_remade
        return self._share(came, int(came.sum()))

    def remaining(self) -> Estimate:
        """Among the samples that were not dropped."""
        return self._share(self._is_left, int(self._is_kept.sum()))

    def among_unread(self) -> Estimate:
        return self._share(self._all.found == Found.UNREAD, self.unread)

    def reads_to_decide(self, limit: float) -> int | None:
        """How many more random reads would put the interval of `remaining` on one side of the limit.

        They are taken to find errors as often as those so far, and to mend them. None if no number would.
        """
        allowed, more = limit * self._is_kept.sum(), np.arange(1, self.unread + 1)
        left, reads, worth_of_one = self.unread - more, 0, 1.0
        least = most = 0.0
        if self.can_be_said and len(self._reads):
            reads, rate = len(self._reads), self._rate(self._most)
            least, most = (
                self._predicted(each, self._rate(each).value) for each in (self._least, self._most)
            )
            least, most = least / self.unread, most / self.unread
            worth_of_one = min(1.0, rate.worth * (1 / reads + 1 / self.unread))
        worth = np.maximum((reads * worth_of_one + more) * left / (self.unread + reads), 1e-9)
        low = self._least[self._is_left].sum() + left * corrected_wilson(least, worth)[0]
        high = self._most[self._is_left].sum() + left * corrected_wilson(most, worth)[1]
        enough = more[(high <= allowed) | (low > allowed)]
        return int(enough[0]) if len(enough) else None

    def _weigh(self, in_group: Flags, is_unread: Flags) -> None:
        turns, unread = self._all.turn, int((in_group & is_unread).sum())
        reads = np.flatnonzero(in_group & self._all.is_random)
        if not len(reads):
            self._is_unreached |= in_group & is_unread
            return
        picks = np.flatnonzero(in_group & ~is_unread & ~self._all.is_random)
        picked_later = len(picks) - np.searchsorted(np.sort(turns[picks]), turns[reads], "right")
        stood_for = unread + picked_later
        self._weights[reads] = stood_for / len(reads)
        # Both the reads and the samples that they stand for vary by chance.
        self._spreads[reads] = np.sqrt(stood_for * (stood_for + len(reads))) / len(reads)
        self._overlap[picks] = np.searchsorted(np.sort(turns[reads]), turns[picks], "left") / len(reads)

    def _share(self, counted: Flags, total: int) -> Estimate:
        if not self.can_be_said or not total:
            return Estimate()
        value, low, high = (each[counted].sum() for each in (self._likely, self._least, self._most))
        unreached = self._is_unreached[counted].sum()
        high += unreached
        if len(self._reads):
            rate = self._rate(self._likely).value
            value += self._predicted(self._likely, rate) + rate * unreached
            low += self._predicted(self._least, float(corrected_wilson(*self._rate(self._least))[0]))
            high += self._predicted(self._most, float(corrected_wilson(*self._rate(self._most))[1]))
        return Estimate(float(value / total), float(min(low, value) / total), float(max(high, value) / total))

    def _predicted(self, wrong: Floats, rate: float) -> float:
        """How many of the unread samples that the reads stand for are wrong, at that rate."""
        count = rate * self._weights.sum() - (self._overlap * wrong).sum()
        return float(np.clip(count, 0, self.unread - self.unreached))

    def _rate(self, wrong: Floats) -> _Rate:
        """The reads are worth less where their weights differ, and where errors go together in patients."""
        weights, spreads, wrong = self._weights[self._reads], self._spreads[self._reads], wrong[self._reads]
        rate = float(np.average(wrong, weights=weights))
        _, patients = np.unique(self._all.patient[self._reads], return_inverse=True)
        squares = (spreads**2).sum()
        by_patient = (np.bincount(patients, spreads * (wrong - rate)) ** 2).sum()
        if_independent = rate * (1 - rate) * squares
        # Packets are read scan by scan, so an unfinished draw may not yet have met a patient whose answers
        # are all wrong, and nor may a draw of whole cases. One such patient is allowed for, to that extent.
        waiting = self._all.is_waiting.sum()
        in_clumps = max(waiting / (waiting + len(weights)), self._all.is_by_case[self._reads].mean())
        one_patient = (np.bincount(patients, spreads) ** 2).sum() / spreads.sum()
        by_patient += in_clumps * one_patient**2
        if_independent += in_clumps * one_patient * squares / spreads.sum()
        effect = max(1.0, by_patient / if_independent) if if_independent else 1.0
        return _Rate(rate, weights.sum() ** 2 / squares / effect)
