"""Patients and identical images that two splits share, within a dataset or between datasets."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from medreview.curation.overlap import Footprint, ImageFiles, Shown
from medreview.domain.flag import Finding, Severity
from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.evidence.rules import Rules
from medreview.store.dataset import Dataset

# In the order in which they are held out: a finding is about the later of two.
_USUAL = {
    "train": "train(?:ing)?",
    "validation": "val|valid(?:ate|ation)?|dev(?:elopment)?",
    "test": "test(?:ing)?",
}
_MOST_SPLITS = 12  # A field with more values than this holds something else.


class _Member(NamedTuple):
    dataset_id: int
    shown: Shown
    uids: Sequence[str]


def split_of(sample: Sample, rules: Rules) -> str | None:
    if sample.split or not sample.model_extra:
        return sample.split
    for field in rules["splits"]["test_marking_fields"]:
        if isinstance(mark := sample.model_extra.get(field), str):
            return "test" if mark.startswith("test") else "train"
    return None


class Splits:
    def __init__(self) -> None:
        self._members: dict[str, list[_Member]] = defaultdict(list)

    def add(self, dataset: Dataset, split: str | None, shown: Shown, uids: Sequence[str]) -> None:
        """Where the samples name no split, their file's name may, as in train.json."""
        if name := _usual_name(split or dataset.name) or split:
            self._members[name].append(_Member(dataset.id, shown, uids))

    def findings(self, progress: Progress) -> Iterator[tuple[int, Finding]]:
        """Each with the id of the dataset that it is about."""
        ranks = {name: rank for rank, name in enumerate(_USUAL)}
        names = sorted(self._members, key=lambda name: (ranks.get(name, len(ranks)), name))
        files = ImageFiles()
        for seen, held_out in combinations(names if len(names) <= _MOST_SPLITS else (), 2):
            footprint = Footprint((member.shown for member in self._members[seen]), files)
            for dataset_id in sorted({member.dataset_id for member in self._members[held_out]}):
                own = [member for member in self._members[held_out] if member.dataset_id == dataset_id]
                for what, parts in (("images", _images), ("patients", _patients)):
                    every, shared = {part for member in own for part in parts(member.shown)}, set()
                    for done, part in enumerate(every):
                        if done % 20 == 0:
                            progress(f"Comparing the splits’ {what}", done, len(every))
                        if footprint.touches(part):
                            shared.add(part)
                    if every:
                        uids = [
                            uid for each in own if shared.intersection(parts(each.shown)) for uid in each.uids
                        ]
                        yield dataset_id, _finding(what, (held_out, seen), len(shared), len(every), uids)


def _usual_name(text: str) -> str | None:
    found = [
        name for name, words in _USUAL.items() if re.search(f"(?<![a-z])(?:{words})(?![a-z])", text.lower())
    ]
    return found[0] if len(found) == 1 else None


def _images(shown: Shown) -> list[Shown]:
    return [Shown(None, (file,)) for file in shown.files]


def _patients(shown: Shown) -> list[Shown]:
    return [Shown(shown.patient, ())] if shown.patient else []


def _finding(what: str, splits: tuple[str, str], shared: int, total: int, uids: list[str]) -> Finding:
    message = f"The {splits[0]} split shares {shared:,} of its {total:,} {what} with the {splits[1]} split."
    figures = {"splits": list(splits), "shared": shared, "total": total}
    return Finding(
        f"shared {what}", Severity.ERROR if shared else Severity.NOTE, message, figures, tuple(uids)
    )
