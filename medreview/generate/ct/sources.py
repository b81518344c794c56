"""Finds CT scans, and beside each its masks and the facts that come with it."""

import csv
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from isal import igzip

from medreview.domain.errors import MedReviewError
from medreview.domain.file_problems import plain_problem
from medreview.domain.sample import ImageRef, MaskRef
from medreview.evidence.ct.names import phase_of, target_of
from medreview.evidence.rules import load_rules
from medreview.imaging.readers import explained, file_stem, read_plain, reader_name

RECORD = "scan.json"
_CT_NAMES = ("ct", "image", "imaging", "dicom")
_MASK_FOLDERS = ("segmentations", "masks")
_LABEL_MAPS = ("labels", "combined_labels", "segmentation", "segmentations", "seg", "organs", "total")
_LABELS = {"pancreatic_tumor_type": ("PDAC", "PNET"), "ascites": (True, False), "collaterals": (True, False)}
_HEADER_LABEL = re.compile(rb'<Label Key="(\d+)"[^<>]{0,200}>(?:<!\[CDATA\[)?([^<>\]]{1,100})')
_NUMBER_COLUMNS = ("id", "label", "labelid", "value", "number", "index")
_NAME_COLUMNS = ("name", "labelname", "structure", "organ")
_RIGHT_RIBS = range(105, 118)  # Only TotalSegmentator 2 numbers this far, and any abdomen shows some.


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(each for each in folder.iterdir() if not each.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise MedReviewError(f"{folder} cannot be read: {error.strerror}.") from error


def _is_volume(path: Path) -> bool:
    return reader_name(path) in ("nifti", "itk")


def _is_label_map(path: Path) -> bool:
    return file_stem(path).casefold() in _LABEL_MAPS


def _ct_in(folder: Path) -> Path | None:
    """By its name, or else the only volume beside masks."""
    entries = {each: file_stem(each).casefold() for each in _entries(folder)}
    volumes = [each for each in entries if _is_volume(each) or each.name.casefold() == "dicom"]
    named = [each for each in volumes if entries[each] in _CT_NAMES]
    others = [each for each in volumes if entries[each] not in _LABEL_MAPS]
    has_masks = any(name in (*_MASK_FOLDERS, *_LABEL_MAPS) for name in entries.values())
    return next(iter(named or (others if has_masks and len(others) == 1 else ())), None)


def find_scans(source: Path) -> Iterator[tuple[str, Path]]:
    """Each CT, with a name that no other in this source has."""
    source = Path(os.path.abspath(source))  # noqa: PTH100  (`resolve` would follow a link away from the masks.)
    if not source.exists():
        raise MedReviewError(f"{source} was not found.")
    if source.is_file():
        if not _is_volume(source):
            raise MedReviewError(
                f"{source} is not a CT volume. Choose a NIfTI, NRRD or MetaImage file, or a folder."
            )
        yield source.parent.name if file_stem(source).casefold() in _CT_NAMES else file_stem(source), source
    elif ct := _ct_in(source):
        yield source.name, ct
    else:
        found = list(_scans_under(source, depth=3))
        are_distinct = len({ct.parent.name for ct in found}) == len(found)
        for ct in found:
            yield ct.parent.name if are_distinct else "-".join(ct.parent.relative_to(source).parts), ct


def _scans_under(folder: Path, depth: int) -> Iterator[Path]:
    for each in filter(Path.is_dir, _entries(folder) if depth else ()):
        yield from [ct] if (ct := _ct_in(each)) else _scans_under(each, depth - 1)


def companions(ct: Path) -> list[Path]:
    """The files beside a CT that say something about it."""
    beside = _entries(ct.parent)
    folders = [each for each in beside if each.name.casefold() in _MASK_FOLDERS and each.is_dir()]
    masks = [mask for folder in folders for mask in _entries(folder) if _is_volume(mask)]
    maps = [each for each in beside if each != ct and _is_volume(each) and _is_label_map(each)]
    tables = [each for each in beside if each.name.casefold() in (RECORD, "labels.csv", "labels.json")]
    return masks + maps + tables


def describe(ct: Path, phase: str | None) -> ImageRef:
    """`phase` is the user's, for a scan whose record and header name none."""
    files = companions(ct)
    tables = {each.name.casefold(): each for each in files if not _is_volume(each)}
    masks: dict[str, str | MaskRef] = {}
    for file in filter(_is_volume, files):
        if file.parent != ct.parent and not _is_label_map(file):
            masks[file_stem(file)] = str(file)
            continue
        taken = set(map(target_of, masks))
        names = _label_names(file, tables.get("labels.csv") or tables.get("labels.json"))
        if not names and not masks:
            raise MedReviewError(
                f"Nothing names the labels of {file}. Put a labels.csv (id,name) beside it, "
                "or call it total.nii.gz if it has TotalSegmentator's numbering."
            )
        for label, name in names.items():
            if label and target_of(name) not in taken:
                if name in masks:
                    raise MedReviewError(
                        f"Two labels of {file} are both named {name}. Give each its own name."
                    )
                masks[name] = MaskRef(path=str(file), label=label)
    if not masks:
        raise MedReviewError(f"{ct} has no masks: no segmentations folder or label map lies beside it.")
    stated, labels = _record(tables[RECORD]) if RECORD in tables else (None, {})
    known = stated or phase_of(_header_description(ct)) or phase_of(phase)
    image = ImageRef(path=str(ct), phase=known, masks=masks)
    return image.replace(labels=labels) if labels else image


def _record(path: Path) -> tuple[str | None, dict[str, Any]]:
    record = {
        key.replace("tumour", "tumor"): value
        for key, value in _json_object(path).items()
        if value not in (None, "")
    }
    stated = record.get("phase", record.get("contrast"))
    if isinstance(stated, bool):
        stated = "enhanced" if stated else "unenhanced"
    if stated is not None and phase_of(stated) is None:
        raise MedReviewError(
            f"{path}: {stated!r} is not a phase. Write unenhanced, arterial, portal venous or delayed."
        )
    labels = {}
    for key in sorted(_LABELS.keys() & record.keys()):
        same = [each for each in _LABELS[key] if str(each).casefold() == str(record[key]).strip().casefold()]
        if not same:
            raise MedReviewError(f"{path}: {key} must be {' or '.join(map(json.dumps, _LABELS[key]))}.")
        labels[key] = same[0]
    return phase_of(stated), labels


def _header_description(ct: Path) -> str:
    if not ct.is_dir():
        return _nifti_start(ct)[148:228].partition(b"\0")[0].decode("latin-1")
    import pydicom

    with explained(ct):
        first = next(filter(pydicom.misc.is_dicom, filter(Path.is_file, _entries(ct))), None)
        if first is None:
            return ""
        return str(pydicom.dcmread(first, stop_before_pixels=True).get("SeriesDescription", ""))


def _label_names(label_map: Path, table: Path | None) -> dict[int, str]:
    """From a table beside the label map, from its header, or TotalSegmentator's.

    Empty if nothing says. Datasets number the same organs differently, so no numbering is assumed.
    """
    if table:
        return _label_table(table)
    if in_header := _HEADER_LABEL.findall(_nifti_start(label_map)):
        return {int(label): name.decode(errors="replace") for label, name in in_header}
    with explained(label_map):
        is_named_total = file_stem(label_map).casefold() == "total"
        if not is_named_total and read_plain(label_map).pixels.max() not in _RIGHT_RIBS:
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
        return [[key, str(value)] for key, value in _json_object(path).items()]
    text = _text(path)
    separator = max(",;\t|", key=text.count)
    try:
        return list(csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise MedReviewError(
            f"{path} cannot be read as a table. Give each label a line, such as 1,liver."
        ) from error


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise MedReviewError(f"{path} cannot be read as UTF-8 text.") from error


def _json_object(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(_text(path))
    except (ValueError, RecursionError) as error:
        raise MedReviewError(f"{path} is not valid JSON: {plain_problem(error)}.") from error
    if not isinstance(content, dict):
        raise MedReviewError(f"{path} must hold one JSON object.")
    return {key.strip().casefold(): value for key, value in content.items()}


def _nifti_start(path: Path) -> bytes:
    if reader_name(path) != "nifti":
        return b""
    with explained(path), path.open("rb") as plain:
        is_compressed = plain.peek(2)[:2] == b"\x1f\x8b"
        return (igzip.open(plain) if is_compressed else plain).read(1 << 16)
