"""Reads a table of labels: one row for each image, or several where it has several labels or boxes."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.wording import quoted
from medreview.formats.files import open_source
from medreview.formats.files.source import Fields, plain_name
from medreview.generate.labels.vocabulary import FINDINGS, Kind, Vocabulary

CLASS = "class"  # A label whose kind the vocabulary is to say.
DOUBTFUL = "doubtful"  # Neither an answer nor a distractor.

_COLUMNS = {
    "image": "image imagepath imagefile imagename imgname file filename filepath path imageindex imageid",
    "patient": "patient patientid subject subjectid",
    "split": "split",
    Kind.MODALITY: "modality",
    Kind.VIEW: "view viewposition plane projection",
    Kind.PROTOCOL: "protocol sequence phase",
    Kind.ANATOMY: "anatomy region bodyregion bodypart bodypartexamined part parts",
    Kind.ORGAN: "organ organs",
    Kind.ABNORMALITY: "abnormality abnormalities abnormity finding findings findinglabel findinglabels",
    Kind.DISEASE: "disease diseases diagnosis pathology",
    Kind.SEVERITY: "severity grade",
    CLASS: "label labels class classname category",
    "mask": "mask maskpath maskfile segmentation",
    "box": "box bbox boxxyxy bboxxyxy",
    "sized box": "boxxywh bboxxywh",
    "outlined": "boxlabel masklabel regionlabel structure roi",
    "x1": "x1 xmin",
    "y1": "y1 ymin",
    "x2": "x2 xmax",
    "y2": "y2 ymax",
    "x": "x bbox[x",
    "y": "y",
    "w": "w width",
    "h": "h height h]",
}
_KEY_OF = {name: str(key) for key, names in _COLUMNS.items() for name in names.split()}
_NO_VALUE = {"", "none", "null", "nan", "na", "n/a", "#n/a", "unknown", "-", "?", "[]"}
_PRESENT, _UNSURE = {"1", "1.0", "1,0", "true", "yes"}, {"-1", "-1.0", "-1,0"}
_NUMBER = re.compile(r"-?\d*\.?\d+(?:[eE][+-]?\d{1,2})?")


@dataclass
class Labelled:
    """What the collection says of one image."""

    labels: dict[str, list[str]] = field(default_factory=dict)  # By kind.
    boxes: list[tuple[str, list[float]]] = field(default_factory=list)  # Each after its label, or "".
    masks: list[tuple[str, str]] = field(default_factory=list)  # Likewise.
    patient: str | None = None
    split: str | None = None

    def add(self, kind: str, label: str) -> None:
        if label.casefold() not in map(str.casefold, self.labels.setdefault(str(kind), [])):
            self.labels[kind].append(label)


def read_table(table: Path, vocabulary: Vocabulary) -> dict[str, Labelled]:
    """By the image, as the table names it."""
    source = open_source(table, _KEY_OF)
    images: dict[str, Labelled] = {}
    for place, record in source.valid_records():
        row = _row_of(record)
        if "image" not in row:
            raise source.fault(place, "there is no image in a column named image")
        labelled = images.setdefault(_path(row["image"]), Labelled())
        try:
            _add_row(labelled, row)
        except ValueError as problem:
            raise source.fault(place, str(problem)) from problem
        for kind, label in _ticked_findings(record, vocabulary):
            labelled.add(kind, label)
    if not images:
        raise MedReviewError(f"{table} lists no image.")
    return images


def _row_of(record: Fields) -> dict[str, str]:
    row: dict[str, str] = {}
    for name, cell in record.items():
        key = _KEY_OF.get(plain_name(name))
        text = "|".join(map(str, cell)) if isinstance(cell, list) else str(cell).strip()
        if key and text.casefold() not in _NO_VALUE:
            row.setdefault(key, text if key in ("image", "mask") else " ".join(text.split()))
    if re.fullmatch(r"\d+\.0+", row.get("patient", "")):  # A spreadsheet's way to write a whole number.
        row["patient"] = row["patient"].partition(".")[0]
    return row


def _add_row(labelled: Labelled, row: dict[str, str]) -> None:
    for key in ("patient", "split"):
        if key in row:
            if getattr(labelled, key) not in (None, row[key]):
                raise ValueError(f"{row['image']} is listed already, with another {key}")
            setattr(labelled, key, row[key])
    for kind in (*Kind, CLASS):
        for label in _labels(row, kind):
            labelled.add(kind, label)
    outlined = row.get("outlined", "")
    if box := _box(row):
        # A table of detections has a row for each box, and the row's finding is what the box holds.
        findings = [label for kind in (*FINDINGS, CLASS) for label in _labels(row, kind)]
        if not outlined and len(findings) == 1 and Kind.ORGAN not in row:
            labelled.boxes.append((findings[0], box))
        else:
            labelled.boxes.append((outlined, box))
    if "mask" in row and (outlined, _path(row["mask"])) not in labelled.masks:
        labelled.masks.append((outlined, _path(row["mask"])))


def _labels(row: dict[str, str], kind: str) -> list[str]:
    return [label.strip() for label in re.split(r"[|;]", row.get(kind, "")) if label.strip()]


def _box(row: dict[str, str]) -> list[float] | None:
    corners, sized = ("x1", "y1", "x2", "y2"), ("x", "y", "w", "h")
    is_sized = False
    if "box" in row or "sized box" in row:
        is_sized = "box" not in row
        texts = _NUMBER.findall(row["sized box" if is_sized else "box"])
    elif not row.keys().isdisjoint(corners):
        texts = [row.get(name, "") for name in corners]
    elif "x" in row and "w" in row:
        texts, is_sized = [row.get(name, "") for name in sized], True
    else:
        return None
    texts = [text.replace(",", ".") for text in texts]
    if len(texts) not in (4, 6) or not all(map(_NUMBER.fullmatch, texts)):
        found = quoted("; ".join(texts))
        raise ValueError(f"a box needs 4 numbers on a picture, or 6 on a volume, and this has {found}")
    box, half = [float(text) for text in texts], len(texts) // 2
    if is_sized:
        box[half:] = [start + length for start, length in zip(box[:half], box[half:], strict=True)]
    if any(low >= high for low, high in zip(box[:half], box[half:], strict=True)):
        raise ValueError(
            "the box is empty. Give its two corners, or name the column box_xywh if it has a width and height"
        )
    return box


def _ticked_findings(record: Fields, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    """A column may be named after a finding, and hold 1 where it is present and -1 where that is unsure."""
    for name, cell in record.items():
        mark = str(cell).strip().casefold()
        is_ticked = mark in _PRESENT | _UNSURE and plain_name(name) not in _KEY_OF
        if is_ticked and any(term.kind in FINDINGS for term in vocabulary.named(name)):
            yield (CLASS if mark in _PRESENT else DOUBTFUL), name.strip()


def _path(text: str) -> str:
    return Path(os.path.normpath(text.replace("\\", "/"))).as_posix()
