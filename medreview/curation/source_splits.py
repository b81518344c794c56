"""The split that a sample's own source put it in: train, validation, test, or a name of the source's."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from medreview.evidence.rules import load_rules
from medreview.store.project import Project

SOURCE_TRAINING = "it is in its source's own training split"
TRAIN = "train"
# In the order in which they are held out.
USUAL = {
    TRAIN: "train(?:ing)?",
    "validation": "val|valid(?:ate|ation)?|dev(?:elopment)?",
    "test": "test(?:ing)?",
}


class SourceSplits:
    def __init__(self) -> None:
        self._marking_fields = load_rules("audit")["splits"]["test_marking_fields"]

    def of(self, split: str | None, fields: Mapping[str, Any], dataset: str) -> str | None:
        """Where a sample names no split, another of its fields may, or its file's name, as in train.json."""
        for field in () if split else self._marking_fields:
            mark = fields.get(field)
            if isinstance(mark, str):
                split = "test" if mark.startswith("test") else TRAIN
        return _usual_name(split or dataset) or split


def in_source_training(project: Project, numbers: Sequence[int]) -> set[int]:
    """Those of the samples that a model may have been trained on, by their source's own word."""
    splits, found = SourceSplits(), set()
    names = {each.id: each.name for each in project.samples.datasets()}
    for number, _, dataset_id, _, content in project.samples.contents(numbers):
        record = json.loads(content)
        if splits.of(record.get("split"), record, names[dataset_id]) == TRAIN:
            found.add(number)
    return found


@cache
def _usual_name(text: str) -> str | None:
    found = [
        name for name, words in USUAL.items() if re.search(f"(?<![a-z])(?:{words})(?![a-z])", text.lower())
    ]
    return found[0] if len(found) == 1 else None
