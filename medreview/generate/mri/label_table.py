"""Reads the table that gives brain MRIs their masks, sequences, diagnoses and patients."""

import os
from pathlib import Path

from medreview.formats.files import open_source
from medreview.formats.files.source import plain_name
from medreview.generate.generator import GenerateOptions, Unit
from medreview.generate.mri import questions as mri
from medreview.generate.mri.cases import Labels

_TABLES = ("labels.csv", "labels.tsv", "labels.xlsx")
_COLUMNS = {
    "image": ("image", "imagepath", "file", "filename", "path"),
    "mask": ("mask", "maskpath", "segmentation"),
    "sequence": ("sequence", "modality"),
    "pathology": ("pathology", "diagnosis"),
    "patient": ("patient", "patientid"),
}
_KEY_OF = {name: key for key, names in _COLUMNS.items() for name in names}
_NO_VALUE = ("", "none", "null", "nan", "na", "n/a", "unknown", "-", "?", "mr", "mri")


def units(source: Path, options: GenerateOptions) -> list[Unit]:
    """Given the table itself, only the cases that it lists."""
    if (table := _labels_table(source)) is None:
        return mri.units(source, options)
    labels = _read_labels(table)
    found = mri.units(table.parent, options, labels)
    return [unit for unit in found if table != source or any(file in labels for file in unit.files)]


def _labels_table(source: Path) -> Path | None:
    """The source itself, or a table in it."""
    if source.is_file():
        return source if source.suffix.lower() in (".csv", ".tsv", ".xlsx") else None
    return next((file for file in sorted(source.iterdir()) if file.name.lower() in _TABLES), None)


def _read_labels(table: Path) -> Labels:
    source = open_source(table, _KEY_OF)
    labels: dict[Path, dict[str, str]] = {}
    for place, record in source.valid_records():
        row: dict[str, str] = {}
        for name, cell in record.items():
            if (key := _KEY_OF.get(plain_name(name))) and str(cell).strip().casefold() not in _NO_VALUE:
                row.setdefault(key, " ".join(str(cell).split()) if key == "pathology" else str(cell).strip())
        if "image" not in row:
            raise source.fault(place, "there is no image in a column named image")
        for key in row.keys() & {"image", "mask"}:
            row[key] = os.path.normpath(table.parent / row[key].replace("\\", "/"))
        if labels.setdefault(image := Path(row.pop("image")), row) != row:
            raise source.fault(place, f"{image.name} is listed already, with other labels")
    return labels
