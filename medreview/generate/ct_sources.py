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
from medreview.domain.sample import ImageRef, MaskRef
from medreview.evidence.ct.names import target_of
from medreview.evidence.ct.phase import phase_of
from medreview.evidence.rules import load_rules
from medreview.imaging.readers import explained, plain_name, reader_name

RECORD = "scan.json"
_CT_NAMES = ("ct", "image", "imaging", "dicom")
_MASK_FOLDERS = ("segmentations", "masks")
_LABEL_MAPS = ("labels", "combined_labels", "segmentation", "segmentations", "seg", "organs", "total")
_HEADER_LABEL = re.compile(rb'<Label Key="(\d+)"[^<>]{0,200}>(?:<!\[CDATA\[)?([^<>\]]{1,100})')
_LABELS = {"pancreatic_tumor_type": ("PDAC", "PNET"), "ascites": (True, False), "collaterals": (True, False)}


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(each for each in folder.iterdir() if not each.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise MedReviewError(f"{folder} cannot be read: {error.strerror}.") from error


def _is_volume(path: Path) -> bool:
    return reader_name(path) in ("nifti", "itk")


def _ct_in(folder: Path) -> Path | None:
    named = (each for each in _entries(folder) if plain_name(each).casefold() in _CT_NAMES)
    return next((each for each in named if _is_volume(each) or each.name.casefold() == "dicom"), None)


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
        yield source.parent.name if plain_name(source).casefold() in _CT_NAMES else plain_name(source), source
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
    maps = [
        each
        for each in beside
        if each != ct and _is_volume(each) and plain_name(each).casefold() in _LABEL_MAPS
    ]
    return (
        masks
        + maps
        + [each for each in beside if each.name.casefold() in (RECORD, "labels.csv", "labels.json")]
    )


def describe(ct: Path, phase: str | None) -> ImageRef:
    """`phase` is the user's, for a scan whose record and header name none."""
    files = companions(ct)
    tables = {each.name.casefold(): each for each in files if not _is_volume(each)}
    masks: dict[str, str | MaskRef] = {}
    for file in filter(_is_volume, files):
        if file.parent != ct.parent and plain_name(file).casefold() not in _LABEL_MAPS:
            masks[plain_name(file)] = str(file)
            continue
        taken = set(map(target_of, masks))
        for label, name in _label_names(file, tables.get("labels.csv") or tables.get("labels.json")).items():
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
    return ImageRef(path=str(ct), phase=known, masks=masks, **({"labels": labels} if labels else {}))


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise MedReviewError(f"{path} cannot be read as UTF-8 text.") from error


def _json_object(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(_text(path))
    except (ValueError, RecursionError) as error:
        raise MedReviewError(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(content, dict):
        raise MedReviewError(f"{path} must hold one JSON object.")
    return {key.strip().casefold(): value for key, value in content.items()}


def _record(path: Path) -> tuple[str | None, dict[str, Any]]:
    record = {
        key.replace("tumour", "tumor"): value
        for key, value in _json_object(path).items()
        if value not in (None, "")
    }
    stated = record.get("phase", record.get("contrast"))
    stated = ("enhanced" if stated else "unenhanced") if isinstance(stated, bool) else stated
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


def _nifti_start(path: Path) -> bytes:
    if reader_name(path) != "nifti":
        return b""
    with explained(path), path.open("rb") as plain:
        is_compressed = plain.peek(2)[:2] == b"\x1f\x8b"
        return (igzip.open(plain) if is_compressed else plain).read(1 << 16)


def _header_description(ct: Path) -> str:
    if not ct.is_dir():
        return _nifti_start(ct)[148:228].partition(b"\0")[0].decode("latin-1")
    import pydicom

    with explained(ct):
        first = next(filter(pydicom.misc.is_dicom, filter(Path.is_file, _entries(ct))), None)
        return (
            str(pydicom.dcmread(first, stop_before_pixels=True).get("SeriesDescription", "")) if first else ""
        )


def _label_names(label_map: Path, table: Path | None) -> dict[int, str]:
    if table:
        return _label_table(table)
    if in_header := _HEADER_LABEL.findall(_nifti_start(label_map)):
        return {int(label): name.decode(errors="replace") for label, name in in_header}
    # Other datasets number the same organs differently, so the numbering is never assumed.
    if plain_name(label_map).casefold() == "total":
        return {label: name for name, label in load_rules("ct")["totalsegmentator_labels"].items()}
    if label_map.parent.name.casefold() in _MASK_FOLDERS or any(
        (label_map.parent / each).is_dir() for each in _MASK_FOLDERS
    ):
        return {}
    raise MedReviewError(
        f"Nothing names the labels of {label_map}. Put a labels.csv (id,name) beside it, "
        "or call it total.nii.gz if it has TotalSegmentator's numbering."
    )


def _label_table(path: Path) -> dict[int, str]:
    if path.suffix.casefold() == ".json":
        rows = [[key, str(value)] for key, value in _json_object(path).items()]
    else:
        text = _text(path)
        try:
            rows = list(
                csv.reader(text.splitlines(), delimiter=max(",;\t|", key=text.count), skipinitialspace=True)
            )
        except csv.Error as error:
            raise MedReviewError(f"{path} is not valid CSV: {error}.") from error
    names: dict[int, str] = {}
    for number, row in enumerate(rows, 1):
        cells = [cell.strip() for cell in row if cell.strip()]
        labels = [int(float(cell)) for cell in cells if re.fullmatch(r"\d{1,9}(\.0+)?", cell)]
        words = [cell for cell in cells if re.search(r"[^\W\d]", cell)]
        if labels and words and names.setdefault(labels[0], words[0]) == words[0]:
            continue
        if labels or (names and cells[1:]):  # A title, a header or a footnote has no number.
            raise MedReviewError(f"{path}, row {number}: each label needs one number and one name.")
    if not names:
        raise MedReviewError(f"{path} names no label. Each row needs a number and a name.")
    return names
