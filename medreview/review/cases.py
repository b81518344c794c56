"""A project's cases: their order, their numbers and their names."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from medreview.domain.round import Purpose, entry_uid
from medreview.store.catalogue import Numbers
from medreview.store.project import Project

MOST_QUESTIONS = 200  # A scan with more is read as several cases, so that each opens at once.
_MODALITIES = {
    **dict.fromkeys(("cr", "dx", "xr", "xray", "x-ray", "x ray", "cxr", "radiograph"), "X-ray"),
    **dict.fromkeys(("mr", "mri"), "MRI"),
    **dict.fromkeys(("pt", "pet"), "PET"),
    "ct": "CT",
    "us": "ultrasound",
}
_LONGEST_LABEL = 16


class CaseIndex:
    """Cases are numbered from 1 in the order in which they are read. No filter changes a number."""

    def __init__(self, project: Project) -> None:
        self.made_from = contents_of(project)
        order, firsts = project.samples.number_array(), project.samples.cases()
        self.repeats = _hidden_repeats(project, order)
        self._plain_word = "scan" if project.packet else "case"  # In a packet, "case 3" may be a sample's id.
        self.of: Numbers = np.zeros_like(firsts)  # By sample number.
        if project.samples.has_own_order:
            cases = self._in_own_order(order, firsts, project.packet.practice if project.packet else 0)
            self._order = np.array([number for case in cases for number in case], np.int64)
            self._starts = np.cumsum([0, *map(len, cases)])
        else:
            self._order, self._starts = order, _cut(starts_of(firsts[order]))
        self.of[self._order] = np.repeat(np.arange(1, len(self._starts)), np.diff(self._starts))

    def members(self, case: int) -> list[int]:
        """The numbers of its samples. There are none if there is no such case."""
        if not 0 < case < len(self._starts):
            return []
        numbers: list[int] = self._order[self._starts[case - 1] : self._starts[case]].tolist()
        return numbers

    def name(self, case: int, labels: Sequence[tuple[str | None, str | None]]) -> str:
        """From each sample's anatomy and modality. An id or a file's name may be a patient's name."""
        anatomy = _usual([anatomy for anatomy, _ in labels])
        modality = _usual([modality for _, modality in labels])
        modality = _MODALITIES.get(modality.casefold(), modality)
        if anatomy.isupper() or anatomy.istitle():
            anatomy = anatomy.lower()
        words = f"{anatomy} {modality or self._plain_word}".strip()
        return f"{words[0].upper()}{words[1:]} {case}"

    def _in_own_order(self, order: Numbers, firsts: Numbers, practice: int) -> list[list[int]]:
        """A scan's repeats are a case by themselves, and practice stays apart from what counts."""
        grouped: dict[Hashable, list[int]] = {}
        for place, number in enumerate(order.tolist()):
            key = firsts[number], number in self.repeats, place < practice
            grouped.setdefault(key, []).append(number)
        cases: list[list[int]] = []
        waiting: list[list[int]] = []
        for case in grouped.values():
            waiting.append(case)
            # A repeat that would come straight after its own scan waits for another case to pass.
            for each in (case, *waiting[:-1]):
                is_repeat = each[0] in self.repeats
                if not (is_repeat and cases and firsts[cases[-1][0]] == firsts[each[0]]):
                    cases.append(each)
                    waiting.remove(each)
        return cases + waiting


class Contents(NamedTuple):
    dataset_ids: list[int]
    last_fix: int
    last_version: int


def contents_of(project: Project) -> Contents:
    """It changes with each import, fix and version."""
    lineage = project.samples.lineage()
    return Contents([each.id for each in project.samples.datasets()], lineage.last_fix, lineage.last_version)


def starts_of(cases: Numbers) -> Numbers:
    """Where each run of one case begins, and where the last one ends."""
    return np.append(np.flatnonzero(np.diff(cases, prepend=-1)), len(cases))


def _usual(labels: list[str | None]) -> str:
    """What most of them say. One question about the spleen does not make a chest CT a spleen CT."""
    usual = next((label for label, count in Counter(labels).items() if 2 * count > len(labels)), None)
    words = " ".join((usual or "").replace("_", " ").split())
    return words if len(words) <= _LONGEST_LABEL else ""


def _cut(starts: Numbers) -> Numbers:
    long = np.flatnonzero(np.diff(starts) > MOST_QUESTIONS)
    cuts = [np.arange(starts[at] + MOST_QUESTIONS, starts[at + 1], MOST_QUESTIONS) for at in long]
    return np.sort(np.concatenate([starts, *cuts]))


def _hidden_repeats(project: Project, numbers: Numbers) -> set[int]:
    """A repeat's uid follows from that of its first showing."""
    if project.packet is None:
        return set()
    number_of = {place.uid: place.number for place in project.samples.places(numbers.tolist())}
    repeated = (entry_uid(uid, Purpose.REPEAT) for uid in number_of)
    return {number_of[uid] for uid in repeated if uid in number_of}
