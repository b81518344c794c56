"""The split that a sample's own source put it in: train, validation, test, or a name of the source's."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from medreview.evidence.rules import load_rules
from medreview.release.leakage import OverlapIndex, patient_images
from medreview.release.same_images import ImageFiles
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


@dataclass(frozen=True)
class TrainingOverlap:
    marked: int  # Test samples that are in the source's training split.
    sharing: int  # Other test samples, whose patient or image is in it.

    def warnings(self, test: int) -> list[str]:
        warnings = []
        if self.marked:
            warnings.append(
                f"The source's own training split holds {self.marked:,} of the {test:,} test samples, "
                "so a model trained on that source may have seen their answers."
            )
        if self.sharing:
            warnings.append(
                f"For {self.sharing:,} of the {test:,} test samples, the question is outside the source's "
                "training split, but the patient or the image is in it."
            )
        return warnings


def training_overlap(project: Project, test: Sequence[int]) -> TrainingOverlap:
    """With every dataset of the project: a source's splits are often imported as files of their own."""
    marked = in_source_training(project, test)
    shown, images = patient_images(project, None), ImageFiles()
    others = [shown[number] for number in test if number not in marked]
    is_near = cache(OverlapIndex(others, images).overlaps)
    trained = in_source_training(project, [number for number, each in shown.items() if is_near(each)])
    training = OverlapIndex((shown[number] for number in trained), images)
    return TrainingOverlap(len(marked), sum(map(training.overlaps, others)))


@cache
def _usual_name(text: str) -> str | None:
    found = [
        name for name, words in USUAL.items() if re.search(f"(?<![a-z])(?:{words})(?![a-z])", text.lower())
    ]
    return found[0] if len(found) == 1 else None
