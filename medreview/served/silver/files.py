"""MM-NeuroOnco's label files, in and out."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.domain.wording import counted
from medreview.evidence.silver import Label
from medreview.formats.files import open_source
from medreview.formats.files.source import plain_name
from medreview.served.silver.labels import (
    FUSED,
    VERIFIED,
    imports_of,
    labelled_slices,
    opinion_step,
    opinions_taken,
    slice_name,
)
from medreview.store.project import Project
from medreview.store.slice_labels import SliceLabel

_STEPS = {"ai_prediction": None, "fused_label": FUSED, "gold_label": VERIFIED}
_NAMES = {plain_name(name): name for name in ("sample_id", "image_path", *_STEPS)}
_UNPLACED = "sample_id:"  # Starts the name of a slice whose image is not in the project.


@dataclass(frozen=True)
class LabelImport:
    labels: int
    failed: int  # Records in which the file's model had failed.
    warnings: list[str]

    def __str__(self) -> str:
        failed = f" Records of a failed call, left out: {self.failed:,}." if self.failed else ""
        return f"Imported {counted(self.labels, 'label')}.{failed}"


@dataclass(frozen=True)
class LabelExport:
    labels: int

    def __str__(self) -> str:
        return f"Wrote {counted(self.labels, 'label')}."


@dataclass(frozen=True)
class _Entry:
    file: Path
    step: str | None  # None for an opinion.
    sample_id: str
    image_path: str
    label: Label | None


def import_labels(
    project: Project, paths: Sequence[Path], dataset: str | None = None, progress: Progress = no_progress
) -> LabelImport:
    """Every file is read before anything is stored."""
    dataset_id, slices = imports_of(project, dataset)[0].id, labelled_slices(project, dataset)
    entries = [entry for path in paths for entry in _entries(path, progress)]
    finder, taken = _Finder(project, dataset), opinions_taken(slices.values())
    # A first step's file has ids alone. A later one says which image each id stands for.
    named = {
        row.made_by.get("sample_id"): name for name, each in slices.items() for row in each.rows.values()
    }
    for entry in sorted(entries, key=lambda entry: bool(entry.image_path)):
        earlier = named.get(entry.sample_id)
        found = (
            finder.by_path(entry.image_path) if entry.image_path else earlier or finder.by_id(entry.sample_id)
        )
        named[entry.sample_id] = found or _UNPLACED + entry.sample_id
    stems = [path.stem for path in set(paths)]
    rows = []
    for entry in entries:
        if entry.label:
            file = entry.file
            author = file.stem if stems.count(file.stem) == 1 else f"{file.resolve().parent.name}/{file.stem}"
            step, name = entry.step or opinion_step(taken, author), named[entry.sample_id]
            made_by = {"file": file.name, "sample_id": entry.sample_id}
            rows.append(SliceLabel(dataset_id, name, step, author, entry.label.to_record(), made_by))
    for sample_id, name in named.items():
        if (old := f"{_UNPLACED}{sample_id}") in slices and old != name:
            project.slice_labels.rename(dataset_id, old, name)
    project.slice_labels.save(rows)
    slices = labelled_slices(project, dataset)
    doubts = {
        "Slices that match no image of the dataset, and count towards the rates only": {
            row.slice for row in rows if row.slice.startswith(_UNPLACED)
        },
        "Verified labels that go beyond their fused label, and are cut back to it": {
            row.slice
            for row in rows
            if row.step == VERIFIED and slices[row.slice].verified != slices[row.slice].stored(VERIFIED)
        },
    }
    warnings = [f"{doubt}: {len(names):,}." for doubt, names in doubts.items() if names]
    return LabelImport(len(rows), len(entries) - len(rows), warnings)


def export_labels(project: Project, out: Path, dataset: str | None = None) -> LabelExport:
    """Each slice at the furthest step that it has reached, from fusion on."""
    records = []
    for name, each in labelled_slices(project, dataset).items():
        key, step = ("gold_label", VERIFIED) if each.verified else ("fused_label", FUSED)
        if label := each.after(step):
            ids = (row.made_by["sample_id"] for row in each.rows.values() if "sample_id" in row.made_by)
            place = {} if name.startswith(_UNPLACED) else {"image_path": name}
            records.append({"sample_id": next(ids, name), **place, key: label.to_record()})
    if not records:
        raise MedReviewError("No slice has a fused label yet.")
    if out.suffix.lower() != ".json":
        raise MedReviewError(f"{out.name} must end in .json.")
    out.write_text(json.dumps(records, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return LabelExport(len(records))


def _entries(path: Path, progress: Progress) -> Iterator[_Entry]:
    source, seen = open_source(path, _NAMES), dict[object, _Entry]()
    for number, record in source.valid_records():
        if len(seen) % 1000 == 0:
            progress(f"Reading {path.name}", 0, 0)
        try:
            for entry in _in_record(path, {_NAMES.get(plain_name(k)): v for k, v in record.items()}):
                earlier = seen.get(place := (entry.sample_id, entry.step))
                if earlier and earlier.label and entry.label and earlier != entry:
                    raise ValueError(f"{entry.sample_id!r} has another label earlier in the file")
                seen[place] = earlier if earlier and earlier.label else entry
        except ValueError as error:
            raise source.fault(number, str(error)) from None
    if not seen:
        raise MedReviewError(f"{path} holds no labels.")
    yield from seen.values()


def _in_record(path: Path, record: dict[str | None, Any]) -> Iterator[_Entry]:
    sample_id, image_path = (
        "" if record.get(key) is None else str(record[key]).strip() for key in ("sample_id", "image_path")
    )
    if not (sample_id or image_path):
        raise ValueError("it has neither a sample_id nor an image_path")
    if not (keys := [key for key in _STEPS if record.get(key) is not None]):
        raise ValueError(f"it has none of {', '.join(_STEPS)}")
    for key in keys:
        has_failed = isinstance(record[key], dict) and "error" in record[key]
        label = None if has_failed else Label.from_record(record[key])
        yield _Entry(path, _STEPS[key], sample_id or image_path, image_path, label)


class _Finder:
    """Finds the slice that a record means. Where two fit, it finds neither."""

    def __init__(self, project: Project, dataset: str | None) -> None:
        self._whole: dict[tuple[str, ...], str] = {}
        self._by_ending: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_id: dict[str, set[str]] = defaultdict(set)
        for stored in project.samples.each(project.samples.numbers_as_imported(dataset)):
            sample = stored.sample
            for name in map(slice_name, sample.images):
                self._whole[parts := _parts(name)] = name
                for start in range(len(parts)):
                    self._by_ending[parts[start:]].add(name)
                # A question that was nested in its slice's record is `<id>-<n>`.
                for known_as in (sample.id, sample.id.rpartition("-")[0], PurePosixPath(*parts).stem):
                    self._by_id[known_as].add(name)

    def by_path(self, path: str) -> str | None:
        parts = _parts(path)
        inside = (self._whole.get(parts[start:]) for start in range(len(parts)))
        return self._whole.get(parts) or _sole(self._by_ending[parts]) or next(filter(None, inside), None)

    def by_id(self, sample_id: str) -> str | None:
        return _sole(self._by_id[sample_id]) or self.by_path(sample_id)


def _parts(path: str) -> tuple[str, ...]:
    return PurePosixPath(path.replace("\\", "/")).parts


def _sole(names: set[str]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None
