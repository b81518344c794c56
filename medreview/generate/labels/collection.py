"""Finds a collection's images and their labels, in a table or in the names of folders."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.generate.generator import GenerateOptions, Unit
from medreview.generate.labels.label_table import CLASS, Labelled, read_table
from medreview.generate.labels.reading import read_labels
from medreview.generate.labels.vocabulary import (
    FINDINGS,
    Kind,
    Vocabulary,
    load_vocabulary,
    vocabulary_files,
)
from medreview.imaging.readers import file_stem, reader_name
from medreview.store.dataset import is_there

_TABLES = [f"{name}.{end}" for name in ("labels", "metadata") for end in ("csv", "tsv", "xlsx", "jsonl")]
_MASK_ENDING = re.compile(r"(?:^|[ _-])(?:mask|seg)(?:[ _-](.+))?$", re.IGNORECASE)
_MASK_FOLDER = re.compile(r"(?:(?!.*with)(.+)[ _-])?(?:masks?|segmentations)", re.IGNORECASE)
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("val", "valid", "validation"), "validation")
_MOST_PEERS = 60


def units(source: Path, options: GenerateOptions) -> list[Unit]:
    """One for each image, in an order that says nothing of its class."""
    vocabulary = load_vocabulary(options.vocabulary, options.replace_vocabulary)
    root = source if source.is_dir() else source.parent
    table = _table_in(source) if source.is_dir() else source
    images = _listed(table, vocabulary) if table else _in_folders(root, vocabulary)
    for labelled in images.values():
        for kind, given in ((Kind.MODALITY, options.modality), (Kind.ANATOMY, options.anatomy)):
            if given and kind not in labelled.labels:
                labelled.add(kind, given)

    # The other labels of like images make the best distractors, since they are right elsewhere.
    peers = defaultdict[object, dict[str, set[str]]](lambda: defaultdict(set))
    groups = {}
    regions = _implied_regions(images, vocabulary)
    for path, labelled in images.items():
        read = read_labels(labelled, vocabulary, region=regions.get(path))
        groups[path] = read.region, read.modality
        for kind, labels in read.by_kind.items():
            peers[groups[path]][kind].update(label.text for label in labels)
    listed = {
        group: {str(kind): sorted(texts)[:_MOST_PEERS] for kind, texts in by_kind.items()}
        for group, by_kind in peers.items()
    }
    shared = vocabulary_files(options.vocabulary, options.replace_vocabulary)
    found = []
    for path, labelled in images.items():
        name = Path(os.path.relpath(path, root)).as_posix()
        masks = [Path(mask) for _, mask in labelled.masks]
        legends = {str(mask): str(legend) for mask in masks if (legend := _legend_of(mask, root))}
        facts = {
            "id": hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12],  # A name tells the class.
            "labelled": asdict(labelled),
            "region": regions.get(path),
            "legends": legends,
            "peers": listed.get(groups[path], {}),
        }
        found.append(Unit(name, (path, *masks, *map(Path, legends.values()), *shared), facts))
    return sorted(found, key=lambda unit: unit.facts["id"])


def _implied_regions(images: dict[Path, Labelled], vocabulary: Vocabulary) -> dict[Path, str]:
    """A normal film among pneumonias is a chest film: its label names no region, and all others name one."""
    reads = {path: read_labels(labelled, vocabulary) for path, labelled in images.items()}
    named = {read.region for read in reads.values() if read.region}
    if len(named) != 1:
        return {}
    unplaced = (path for path, read in reads.items() if not read.region and read.of(*FINDINGS))
    return dict.fromkeys(unplaced, named.pop())


def _table_in(folder: Path) -> Path | None:
    files = {file.name.lower(): file for file in folder.iterdir()}
    return next((files[name] for name in _TABLES if name in files), None)


def _listed(table: Path, vocabulary: Vocabulary) -> dict[Path, Labelled]:
    """An image may also be named without its folder or ending, if only one file fits."""
    root, rows = table.parent, read_table(table, vocabulary)
    by_name = defaultdict[str, list[Path]](list)
    if not all(is_there(str(root / name)) for name in rows):
        for file in _image_files(root):
            if not _is_in_mask_folder(file, root):
                for name in {file.name, file_stem(file)}:
                    by_name[name].append(file)
    images: dict[Path, Labelled] = {}
    for name, labelled in rows.items():
        path = Path(os.path.normpath(root / name))
        if not is_there(str(path)) and (fitting := by_name.get(name)):
            if len(fitting) > 1:
                raise MedReviewError(f"Several files are named {name}. Give its folder too, in {table.name}.")
            path = fitting[0]
        if path in images:
            raise MedReviewError(f"{table.name} names {path.name} in two ways. Spell it alike in each row.")
        labelled.masks = [(label, os.path.normpath(root / mask)) for label, mask in labelled.masks]
        images[path] = labelled
    return images


def _in_folders(root: Path, vocabulary: Vocabulary) -> dict[Path, Labelled]:
    files = list(_image_files(root))
    masks = defaultdict[tuple[Path, str], list[tuple[str, str]]](list)
    images: dict[Path, Labelled] = {}
    for file in files:
        stem, ending = file_stem(file), _MASK_ENDING.search(file_stem(file))
        if ending or _is_in_mask_folder(file, root):
            label = ending[1] if ending and ending[1] and not ending[1].isdecimal() else ""
            if folder_name := _MASK_FOLDER.fullmatch(file.parent.name):  # Such as "lung masks".
                label = label or folder_name[1] or ""
            masks[_case_folder(file, root), stem[: ending.start()] if ending else stem].append(
                (label, str(file))
            )
        else:
            images[file] = Labelled()
    if not images:
        raise MedReviewError(f"{root} holds no image, and no table named labels.csv.")

    # Beside a folder "normal" or "pneumonia", one that the vocabulary lacks is a class too.
    folders = {root / folder for file in images for folder in file.relative_to(root).parents[:-1]}
    of_classes = {folder.parent for folder in folders if vocabulary.names_a_class(folder.name, FINDINGS)}
    for file, labelled in images.items():
        labelled.masks = masks.get((_case_folder(file, root), file_stem(file)), [])
        for folder in reversed(file.relative_to(root).parents[:-1]):
            name = folder.name
            if name.casefold() in _SPLITS:
                labelled.split = _SPLITS[name.casefold()]
            elif name.casefold() not in ("image", "images") and (
                vocabulary.names_a_class(name) or root / folder.parent in of_classes
            ):
                labelled.add(CLASS, name)
    if not any(labelled.labels or labelled.masks for labelled in images.values()):
        names = ", ".join(sorted({folder.name for folder in folders})[:5]) or "it has none"
        raise MedReviewError(
            f"No folder in {root} is named after a term of the vocabulary ({names}). List the images and "
            "their labels in labels.csv, or add these names to the vocabulary."
        )
    return images


def _image_files(root: Path) -> Iterator[Path]:
    """A DICOM file counts as one image. A table can name a series' folder."""
    for place, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for file in (Path(place, name) for name in sorted(names) if not name.startswith(".")):
            if reader_name(file) != "dicom" or file.suffix.lower() in (".dcm", ".dicom"):
                yield file


def _is_in_mask_folder(file: Path, root: Path) -> bool:
    return any(_MASK_FOLDER.fullmatch(part) for part in file.relative_to(root).parts[:-1])


def _case_folder(file: Path, root: Path) -> Path:
    """The same for images/1.png and masks/1.png."""
    parts = (part for part in file.relative_to(root).parts[:-1] if not _MASK_FOLDER.fullmatch(part))
    return Path(*(part for part in parts if part.casefold() not in ("image", "images")))


def _legend_of(mask: Path, root: Path) -> Path | None:
    folders = [mask.parent, *(folder for folder in mask.parents if folder.is_relative_to(root))]
    return next(filter(os.path.isfile, (folder / "labels.json" for folder in folders)), None)
