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
from medreview.imaging.dicom_start import is_dicom
from medreview.imaging.readers import explained, file_stem, read_plain, reader_name
from medreview.imaging.readers.segments import named_segments
from medreview.imaging.segment import label_named

RECORD = "scan.json"
_TABLES = (RECORD, "labels.csv", "labels.json")
_CT_NAMES = ("ct", "image", "imaging", "dicom")
_MASK_FOLDERS = ("segmentations", "masks", "mask")
_LABEL_MAPS = ("labels", "combined_labels", "segmentation", "segmentations", "seg", "organs", "total")
_LABELS = {"pancreatic_tumor_type": ("PDAC", "PNET"), "ascites": (True, False), "collaterals": (True, False)}
_STRUCTURE_SET = re.compile(r"rs(?![a-z])|rtss|rtstr", re.IGNORECASE)  # As planning systems name it.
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


def _stem(path: Path) -> str:
    return file_stem(path).removesuffix(".seg")


def _is_label_map(path: Path) -> bool:
    """By its name, or because it names its own segments."""
    if _is_volume(path) and _stem(path).casefold() in _LABEL_MAPS:
        return True
    return path.name.lower().endswith(".seg.nrrd") or bool(named_segments(path))


def _is_mask(path: Path) -> bool:
    return _is_volume(path) or bool(named_segments(path))


def _is_one_structure(path: Path) -> bool:
    """Of a file in a masks folder: whether it goes by its own name."""
    if not _is_volume(path) or _stem(path).casefold() in _LABEL_MAPS:
        return False
    segments = named_segments(path)
    return len(segments) < 2 or label_named(_stem(path), segments) is not None


def _is_series(folder: Path) -> bool:
    if folder.name.casefold() not in _CT_NAMES or not folder.is_dir():
        return False
    files = filter(Path.is_file, _entries(folder))
    with explained(folder):
        return folder.name.casefold() == "dicom" or any(map(is_dicom, files))


def _structure_sets_among(folder: Path) -> list[Path]:
    """Among a series' slices, which are too many to open each."""
    return [each for each in _entries(folder) if _STRUCTURE_SET.match(each.name) and named_segments(each)]


def _home(ct: Path) -> Path:
    """The scan's own folder."""
    return ct if ct.is_dir() and ct.name.casefold() not in _CT_NAMES else ct.parent


def _ct_in(folder: Path) -> Path | None:
    """By its name, or the only volume beside masks, or the slices that a structure set lies among."""
    entries = _entries(folder)
    volumes = [each for each in entries if _is_volume(each) or _is_series(each)]
    if named := [each for each in volumes if file_stem(each).casefold() in _CT_NAMES]:
        return named[0]
    if not volumes:
        has_slices = sum(each.suffix.lower() == ".dcm" for each in entries) > 2
        return folder if has_slices and _structure_sets_among(folder) else None
    others = [each for each in volumes if not _is_label_map(each)]
    if len(others) != 1:
        return None
    has_masks = any(each.name.casefold() in (*_MASK_FOLDERS, *_LABEL_MAPS) for each in entries)
    return others[0] if has_masks or any(map(_is_label_map, entries)) else None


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
        yield scan_name(source), source
    elif ct := _ct_in(source):
        yield source.name, ct
    else:
        found = list(_scans_under(source, depth=3))
        are_distinct = len({_home(ct).name for ct in found}) == len(found)
        for ct in found:
            home = _home(ct)
            yield home.name if are_distinct else "-".join(home.relative_to(source).parts), ct


def _scans_under(folder: Path, depth: int) -> Iterator[Path]:
    for each in filter(Path.is_dir, _entries(folder) if depth else ()):
        yield from [ct] if (ct := _ct_in(each)) else _scans_under(each, depth - 1)


def companions(ct: Path) -> list[Path]:
    """The files beside a CT that say something about it."""
    beside = _entries(_home(ct))
    folders = [each for each in beside if each.name.casefold() in _MASK_FOLDERS and each.is_dir()]
    masks = [mask for folder in folders for mask in _entries(folder) if _is_mask(mask)]
    maps = _structure_sets_among(ct) if ct.is_dir() else []
    if ct != _home(ct):
        maps += [each for each in beside if each != ct and _is_label_map(each)]
    tables = [each for each in beside if each.name.casefold() in _TABLES]
    return masks + maps + tables


def scan_name(ct: Path) -> str:
    return ct.parent.name if file_stem(ct).casefold() in _CT_NAMES else file_stem(ct)


def masks_under(folder: Path, scan: str) -> dict[str, str | MaskRef]:
    """As segmenters write them: in a folder with the scan's name, or in a label map with it."""
    own = folder / scan
    if not own.is_dir():
        maps = [each for each in _entries(folder) if _stem(each) == scan and _is_mask(each)]
        return _masks_in([*maps, *(folder / name for name in _TABLES if (folder / name).is_file())], folder)
    inner = [each for each in _entries(own) if each.name.casefold() in _MASK_FOLDERS and each.is_dir()]
    files = [each for parent in (*inner, own) for each in _entries(parent)]
    masks = [each for each in files if file_stem(each).casefold() not in _CT_NAMES and _is_mask(each)]
    tables = [parent / name for parent in (folder, own) for name in _TABLES if (parent / name).is_file()]
    return _masks_in(masks + tables, folder)


def _masks_in(files: list[Path], home: Path) -> dict[str, str | MaskRef]:
    """A volume that lies in `home` itself is a label map."""
    tables = {each.name.casefold(): each for each in files if each.name.casefold() in _TABLES}
    masks: dict[str, str | MaskRef] = {}
    for file in files:
        if file.name.casefold() in tables:
            continue
        if file.parent != home and _is_one_structure(file):
            masks[_stem(file)] = str(file)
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
    return masks


def describe(ct: Path, phase: str | None) -> ImageRef:
    """`phase` is the user's, for a scan whose record and header name none."""
    files = companions(ct)
    masks = _masks_in(files, _home(ct))
    if not masks:
        raise MedReviewError(f"{ct} has no masks: no segmentations folder or label map lies beside it.")
    records = [each for each in files if each.name.casefold() == RECORD]
    stated, labels = _record(records[-1]) if records else (None, {})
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
        first = next(filter(is_dicom, filter(Path.is_file, _entries(ct))), None)
        if first is None:
            return ""
        return str(pydicom.dcmread(first, force=True, stop_before_pixels=True).get("SeriesDescription", ""))


def _label_names(label_map: Path, table: Path | None) -> dict[int, str]:
    """From a table beside the label map, from its header, or TotalSegmentator's.

    Empty if nothing says. Datasets number the same organs differently, so no numbering is assumed.
    """
    in_header = {each.label: each.name for each in named_segments(label_map)}
    if in_header and not (table and reader_name(label_map) == "nifti"):  # A table knows nothing of layers.
        return in_header
    if table:
        return _label_table(table)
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
        return (igzip.open(plain) if is_compressed else plain).read(348)
