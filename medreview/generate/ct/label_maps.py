"""The names of a label map's numbers: from a table beside it, from its header, or TotalSegmentator's."""

import csv
import json
import re
from pathlib import Path
from typing import Any

from isal import igzip

from medreview.domain.errors import MedReviewError
from medreview.domain.file_problems import plain_problem
from medreview.evidence.rules import load_rules
from medreview.imaging.readers import explained, file_stem, read_plain, reader_name

_HEADER_LABEL = re.compile(rb'<Label Key="(\d+)"[^<>]{0,200}>(?:<!\[CDATA\[)?([^<>\]]{1,100})')
_NUMBER_COLUMNS = ("id", "label", "labelid", "value", "number", "index")
_NAME_COLUMNS = ("name", "labelname", "structure", "organ")
_RIGHT_RIBS = range(105, 118)  # Only TotalSegmentator 2 numbers this far, and any abdomen shows some.


def label_names(label_map: Path, table: Path | None) -> dict[int, str]:
    """Empty if nothing says. Datasets number the same organs differently, so no numbering is assumed."""
    if table:
        return _label_table(table)
    if in_header := _HEADER_LABEL.findall(nifti_start(label_map)):
        return {int(label): name.decode(errors="replace") for label, name in in_header}
    with explained(label_map):
        if (
            file_stem(label_map).casefold() != "total"
            and read_plain(label_map).pixels.max() not in _RIGHT_RIBS
        ):
            return {}
    return {label: name for name, label in load_rules("ct")["totalsegmentator_labels"].items()}


def _label_table(path: Path) -> dict[int, str]:
    names: dict[int, str] = {}
    columns: list[int] = []
    for number, row in enumerate(_rows(path), 1):
        if not names and (header := _columns(row)):
            columns = header
            continue
        cells = [cell.strip() for cell in ([row[at] for at in columns if at < len(row)] if columns else row)]
        labels = [int(float(cell)) for cell in cells if re.fullmatch(r"\d{1,9}(\.0+)?", cell)]
        words = [cell for cell in cells if re.search(r"[^\W\d]", cell)]
        if len(labels) == 1 and words and names.setdefault(labels[0], words[0]) == words[0]:
            continue
        if labels or (names and words[1:]):  # A title, a header or a footnote has no number.
            raise MedReviewError(f"{path}, row {number}: each label needs one id and one name.")
    if not names:
        raise MedReviewError(f"{path} names no label. Each row needs an id and a name.")
    return names


def _columns(row: list[str]) -> list[int]:
    header = [re.sub("[^a-z]", "", cell.casefold()) for cell in row]
    found = [
        [header.index(name) for name in names if name in header] for names in (_NUMBER_COLUMNS, _NAME_COLUMNS)
    ]
    return [places[0] for places in found] if all(found) else []


def _rows(path: Path) -> list[list[str]]:
    if path.suffix.casefold() == ".json":
        return [[key, str(value)] for key, value in json_object(path).items()]
    text = _text(path)
    try:
        return list(
            csv.reader(text.splitlines(), delimiter=max(",;\t|", key=text.count), skipinitialspace=True)
        )
    except csv.Error as error:
        raise MedReviewError(
            f"{path} cannot be read as a table. Give each label a line, such as 1,liver."
        ) from error


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise MedReviewError(f"{path} cannot be read as UTF-8 text.") from error


def json_object(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(_text(path))
    except (ValueError, RecursionError) as error:
        raise MedReviewError(f"{path} is not valid JSON: {plain_problem(error)}.") from error
    if not isinstance(content, dict):
        raise MedReviewError(f"{path} must hold one JSON object.")
    return {key.strip().casefold(): value for key, value in content.items()}


def nifti_start(path: Path) -> bytes:
    if reader_name(path) != "nifti":
        return b""
    with explained(path), path.open("rb") as plain:
        is_compressed = plain.peek(2)[:2] == b"\x1f\x8b"
        return (igzip.open(plain) if is_compressed else plain).read(1 << 16)
