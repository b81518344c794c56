"""Pairs a folder's brain MRIs with their masks, by their names or by a table of labels."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.evidence.mri.names import names_in, pathology_in, sequence_in, words_of
from medreview.evidence.rules import Rules, load_rules
from medreview.formats.files import open_source
from medreview.formats.files.source import plain_name
from medreview.generate.generator import GenerateOptions, Unit
from medreview.imaging.readers import file_stem, reader_name

Labels = Mapping[Path, Mapping[str, str]]  # By image: its mask, sequence, pathology and patient, where given.
_Key = tuple[object, ...]
_LESION = ("lesion", "tumor", "tumour")  # Alone, one of these names a mask.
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
    """The source is a folder, or a table of labels: then only the cases that it lists."""
    table, rules = _labels_table(source), load_rules("mri")
    if table is None and not source.is_dir():
        raise MedReviewError(f"{source} is not a folder. Give the folder that holds the images and masks.")
    if options.sequence and not sequence_in(options.sequence, rules):
        known = ", ".join(rules["sequences"])
        raise MedReviewError(f"There is no sequence {options.sequence!r}. Choose from: {known}.")
    labels = _read_labels(table) if table else {}
    found = cases_in(table.parent if table else source, labels, rules)
    return [unit for unit in found if table != source or any(file in labels for file in unit.files)]


def cases_in(root: Path, labels: Labels, rules: Rules) -> list[Unit]:
    """One unit for each mask, with all its images; and one for each image that has no mask."""
    named = {Path(each["mask"]) for each in labels.values() if "mask" in each}
    files = set(_image_files(root))
    masks = {file for file in files - set(labels) if _is_mask(file.relative_to(root), rules)}
    exact, shared = defaultdict[_Key, list[Path]](list), defaultdict[_Key, list[Path]](list)
    for mask in sorted(masks):
        own, of_case = _keys(mask, root, rules)
        exact[own].append(mask)
        if not _names_a_sequence(mask, rules):
            shared[of_case].append(mask)

    images_of, lone = defaultdict[Path, list[Path]](list), []
    for image in sorted((files - masks - named) | set(labels)):
        own, of_case = _keys(image, root, rules)
        given = labels.get(image, {}).get("mask")
        found = [Path(given)] if given else exact.get(own) or shared.get(of_case, [])
        if len(found) == 1:
            images_of[found[0]].append(image)
        else:
            why = "several masks fit its name: name one in labels.csv" if found else "no mask fits its name"
            lone.append(Unit(_name(image, root), facts={"unpaired": why}))
    if not images_of:
        raise MedReviewError(
            f"{root} holds no image with a mask. Name a mask after its image (scan.png and scan_mask.png), "
            "put a seg.nii.gz beside a case's sequences, or list the pairs in labels.csv."
        )
    return [_unit(mask, images, root, labels, rules) for mask, images in images_of.items()] + lone


def _unit(mask: Path, images: Sequence[Path], root: Path, labels: Labels, rules: Rules) -> Unit:
    described = []
    for image in images:
        place = Path(root.name, _name(image, root))
        sequence = sequence_in(
            file_stem(image) if _names_a_sequence(image, rules) else place.parent.name, rules
        )
        read = {"sequence": sequence, "pathology": pathology_in(place.as_posix(), rules)}
        described.append(
            {"path": str(image), "name": _name(image, root), "read": read, "given": labels.get(image, {})}
        )
    beside = (
        folder / "labels.json" for folder in (mask.parent, *mask.parents) if folder.is_relative_to(root)
    )
    legend = next(filter(Path.is_file, beside), None)
    facts = {"mask": str(mask), "legend": legend and str(legend), "images": described}
    files = (mask, *images, *filter(None, [legend]))
    return Unit(_name(images[0] if len(images) == 1 else mask, root), files, facts)


def _image_files(root: Path) -> Iterator[Path]:
    seen = set()
    for place, folders, names in os.walk(root, followlinks=True):
        real = os.path.realpath(place)
        folders[:] = [] if real in seen else sorted(name for name in folders if not name.startswith("."))
        if real not in seen:
            files = (Path(place, name) for name in names if not name.startswith("."))
            yield from (file for file in files if reader_name(file) != "dicom")
        seen.add(real)


def _names_a_sequence(path: Path, rules: Rules) -> bool:
    return bool(names_in(words_of(file_stem(path)), rules["sequences"])[0])


def _is_mask(path: Path, rules: Rules) -> bool:
    """A folder counts only by its whole name: the images in "t1_with_mask" are no masks."""
    words, names = words_of(file_stem(path)), rules["names"]
    folders = [folder.casefold() for folder in path.parts[:-1]]
    return not set(words + folders).isdisjoint(names["mask"]) or " ".join(words) in _LESION


def _keys(path: Path, root: Path, rules: Rules) -> tuple[_Key, _Key]:
    """What an image has in common with a mask of its own, and with one that all of its case share."""
    names = rules["names"]
    roles = {*names["mask"], *names["image"]}
    folders = Path(os.path.relpath(path.parent, root)).parts
    words = [word for word in words_of(file_stem(path)) if word not in roles]
    place = (reader_name(path) == "picture", *(each for each in folders if each.casefold() not in roles))
    case = [word for word in names_in(words, rules["sequences"])[1] if word not in _LESION]
    if {"imagestr", "imagests"} & set(map(str.casefold, folders)) and case and case[-1].startswith("000"):
        case.pop()  # nnU-Net's number of the channel.
    return (place, *words), (place, *case)


def _name(path: Path, root: Path) -> str:
    """With its ending only where another file has the same name."""
    stem = file_stem(path)
    twins = (path.with_name(stem + end) for end in (".png", ".jpg", ".jpeg", ".nii", ".nii.gz", ".nrrd"))
    has_twin = any(twin.name.casefold() != path.name.casefold() and twin.exists() for twin in twins)
    return Path(os.path.relpath(path if has_twin or path.is_dir() else path.with_name(stem), root)).as_posix()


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
            key, text = _KEY_OF.get(plain_name(name)), str(cell).strip()
            if key and text.casefold() not in _NO_VALUE:
                row.setdefault(key, " ".join(text.split()) if key == "pathology" else text)
        if "image" not in row:
            raise source.fault(place, "there is no image in a column named image")
        for key in row.keys() & {"image", "mask"}:
            row[key] = os.path.normpath(table.parent / row[key].replace("\\", "/"))
        if labels.setdefault(image := Path(row.pop("image")), row) != row:
            raise source.fault(place, f"{image.name} is listed already, with other labels")
    return labels
