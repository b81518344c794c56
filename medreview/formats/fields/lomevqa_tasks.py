"""LoMeVQA's tasks, in whatever layout they come. Each gets the editor that suits it."""

import re
from pathlib import Path

from medreview.formats.fields.bare_boxes import boxes_in, place_boxes
from medreview.formats.files.source import Fields

ROLE_OF_BOXES = {"DRG": "answer", "DRD": "prompt"}

_TASK_IN_FILE_NAME = re.compile(r"(?:^|_)(PC|PD|PRG|DRG|DRD)_(?:test|dev|train)$", re.IGNORECASE)
CHANGES = {"A": "improved", "B": "stable", "C": "worsened"}
_LETTER_OF_CHANGE = {text: letter for letter, text in CHANGES.items()}


def task_in_name(file: Path) -> str | None:
    return named[1].upper() if (named := _TASK_IN_FILE_NAME.search(file.stem)) else None


def change_in(answer: object) -> str | None:
    """The letter of a three-way answer."""
    return _LETTER_OF_CHANGE.get(str(answer).lower().rstrip("."))


def fit_to_task(sample: Fields, named_task: str | None) -> None:
    if named_task:
        sample.setdefault("task", named_task)
    task = str(sample.get("task"))
    if task == "PC" and "options" not in sample and (key := change_in(sample.get("answer"))):
        sample |= {"options": CHANGES, "key": key, "answer": CHANGES[key]}
    boxes = boxes_in(sample["regions"]) if "regions" in sample else []
    said = boxes_in(sample.get("answer")) if task == "DRG" else []
    if said and (said == boxes or "regions" not in sample):
        boxes = said
        del sample["answer"]
    place_boxes(sample, boxes, ROLE_OF_BOXES.get(task, "evidence"))
