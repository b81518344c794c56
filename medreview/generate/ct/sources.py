"""Finds CT scans, and beside each its masks and the facts that come with it."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef, MaskRef
from medreview.evidence.ct.names import phase_of, target_of
from medreview.generate.ct.label_maps import json_object, label_names, nifti_start
from medreview.imaging.readers import explained, file_stem, reader_name

RECORD = "scan.json"
_CT_NAMES = ("ct", "image", "imaging", "dicom")
_MASK_FOLDERS = ("segmentations", "masks")
_LABEL_MAPS = ("labels", "combined_labels", "segmentation", "segmentations", "seg", "organs", "total")
_LABELS = {"pancreatic_tumor_type": ("PDAC", "PNET"), "ascites": (True, False), "collaterals": (True, False)}


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(each for each in folder.iterdir() if not each.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise MedReviewError(f"{folder} cannot be read: {error.strerror}.") from error


def _is_volume(path: Path) -> bool:
    return reader_name(path) in ("nifti", "itk")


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
    maps = [
        each
        for each in beside
        if each != ct and _is_volume(each) and file_stem(each).casefold() in _LABEL_MAPS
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
        if file.parent != ct.parent and file_stem(file).casefold() not in _LABEL_MAPS:
            masks[file_stem(file)] = str(file)
            continue
        taken = set(map(target_of, masks))
        names = label_names(file, tables.get("labels.csv") or tables.get("labels.json"))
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
        for key, value in json_object(path).items()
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


def _header_description(ct: Path) -> str:
    if not ct.is_dir():
        return nifti_start(ct)[148:228].partition(b"\0")[0].decode("latin-1")
    import pydicom

    with explained(ct):
        first = next(filter(pydicom.misc.is_dicom, filter(Path.is_file, _entries(ct))), None)
        return (
            str(pydicom.dcmread(first, stop_before_pixels=True).get("SeriesDescription", "")) if first else ""
        )
