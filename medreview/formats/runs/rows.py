"""Reads a file of replies into rows, by a layout of `resources/formats/run_layouts.toml`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.domain.run import ReplyDetails
from medreview.formats.conversion.mapping import fields_for, names_in
from medreview.formats.fields.options import structured
from medreview.formats.files import open_source
from medreview.formats.files.source import BadRecord, Fields, plain_name
from medreview.runtime.resource_files import resource_table

_LAYOUTS = resource_table("formats/run_layouts")
KEYS = tuple(_LAYOUTS["table"]["fields"])

_FULL_CELL = 32_767
_LOOKED_AT = 50
_OPTION_COLUMN = re.compile(r"(?:[Oo]ption[_ ]?)?([A-Z])")
_VERDICTS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_Ways = list[tuple[str, list[str]]]  # Each field that may hold a key's value, and the names inside it.


@dataclass(slots=True)
class Row:
    line: int
    id: str = ""
    row: str = ""
    dataset: str = ""
    question: str = ""
    reference: str = ""
    key: str = ""
    image: str = ""
    options: dict[str, str] = field(default_factory=dict)
    text: str = ""
    failure: str = ""
    trajectory: tuple[Fields, ...] = ()
    details: ReplyDetails = field(default_factory=ReplyDetails)


@dataclass(frozen=True)
class RunFile:
    path: Path
    unit: str  # "line" or "row".
    records: list[tuple[int, Fields]]
    notes: list[str]
    layout: str
    field_names: list[str]

    @property
    def label(self) -> str:
        return str(_LAYOUTS[self.layout]["label"])

    def mapping(self, chosen: Mapping[str, str], model: str = "") -> dict[str, str]:
        """The layout's fields under the user's. A column named like the model holds its replies."""
        for key, spec in chosen.items():
            if key not in KEYS:
                raise MedReviewError(f"{key!r} cannot be mapped. Choose from: {', '.join(KEYS)}.")
            if spec and not _ways(spec, self.field_names):
                raise MedReviewError(f"{self.path} has no field {spec!r}. It has: {self.listed_fields}.")
        usual = _LAYOUTS["table"]["fields"] | _LAYOUTS[self.layout].get("fields", {})
        found = {key: self._present(spec) for key, spec in usual.items()}
        if not found["response"] and model in self.field_names:
            found["response"] = model
        taken = {plain_name(spec) for spec in chosen.values()}
        kept = {key: spec for key, spec in found.items() if plain_name(spec) not in taken}
        return {key: spec for key, spec in (kept | dict(chosen)).items() if spec}

    @property
    def listed_fields(self) -> str:
        return ", ".join(self.field_names[:80])

    @property
    def option_columns(self) -> dict[str, str]:
        """By letter."""
        return {found[1]: name for name in self.field_names if (found := _OPTION_COLUMN.fullmatch(name))}

    def rows(self, mapping: Mapping[str, str]) -> list[Row]:
        if "response" not in mapping:
            raise MedReviewError(
                f"No field of {self.path} is known to hold the replies. Map response to one of: "
                f"{self.listed_fields}."
            )
        ways = {key: _ways(spec, self.field_names) for key, spec in mapping.items()}
        columns = self.option_columns
        return [self._row(line, record, ways, columns) for line, record in self.records]

    def _present(self, spec: str) -> str:
        names = (".".join((name, *inner)) for name, inner in _ways(spec, self.field_names))
        return "|".join(names)

    def _row(self, line: int, record: Fields, ways: Mapping[str, _Ways], columns: Mapping[str, str]) -> Row:
        values = {key: _value(record, each) for key, each in ways.items()}
        steps = values.pop("trajectory", None)
        texts = {key: _text(value) for key, value in values.items() if value is not None}
        get, text = texts.get, texts.get("response", "")
        row = Row(line, get("id", "").strip(), get("row", "").strip(), get("dataset", "").strip(), text=text)
        row.question, row.reference = get("question", ""), get("reference", "")
        row.key, row.image = get("key", "").strip(), get("image", "")
        if part := get("part"):
            row.id += f"-{part.strip().removesuffix('.0')}"
        row.options = {letter: _text(record[name]) for letter, name in columns.items() if record.get(name)}
        if not text.strip():
            row.failure = get("error", "")
        if steps:
            row.trajectory = self._steps(line, steps)
        for key in ("thinking", "harness_answer"):
            if get(key):
                row.details[key] = texts[key]
        verdict = _VERDICTS.get(get("harness_correct", "").strip().lower().removesuffix(".0"))
        if verdict is not None:
            row.details["harness_correct"] = verdict
        # Excel counts in UTF-16.
        if self.unit == "row" and _FULL_CELL in (len(text), len(text.encode("utf-16-le")) // 2):
            row.details["possibly_cut"] = True
        return row

    def _steps(self, line: int, value: Any) -> tuple[Fields, ...]:
        steps = structured(value)
        if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
            problem = "the trajectory is not a list of steps. Map trajectory to another field, or to none"
            raise BadRecord(self.path, self.unit, line, problem)
        text = _storable(json.dumps(steps, ensure_ascii=False, default=str, skipkeys=True))
        return tuple(json.loads(text, parse_constant=str))


def read_run_file(path: Path, progress: Progress = no_progress) -> RunFile:
    source = open_source(path, _known_names())
    records: list[tuple[int, Fields]] = []
    names: dict[str, Any] = {}
    for line, record in source.valid_records():
        if len(records) % 2000 == 0:
            progress(f"Reading {path.name}", round(100 * source.share_read), 100)
        records.append((line, record))
        names |= record
    if not records:
        raise MedReviewError(f"{path} holds no replies.")
    layout = next(
        name for name, layout in _LAYOUTS.items() if all(fields_for(mark, names) for mark in layout["marks"])
    )
    inner = _inner_names(record for _, record in records[:_LOOKED_AT])
    return RunFile(path, source.unit, records, source.notes, layout, [*names, *inner])


@cache
def _known_names() -> frozenset[str]:
    specs = [*_LAYOUTS["table"]["fields"].values(), *(m for each in _LAYOUTS.values() for m in each["marks"])]
    return frozenset(plain_name(name) for spec in specs for name in names_in(spec) if name)


def _inner_names(records: Iterable[Fields]) -> Iterable[str]:
    pairs = (pair for record in records for pair in record.items() if isinstance(pair[1], dict))
    return dict.fromkeys(f"{name}.{inner}" for name, value in pairs for inner in value)


def _ways(spec: str, names: Sequence[str]) -> _Ways:
    ways: _Ways = []
    for choice in [spec] if spec in names else filter(None, spec.split("|")):
        outer, *inner = re.sub(r"\[0\]|\.0(?=\.|$)", "", choice).split(".")
        if inner and (found := fields_for(outer, names)):
            ways.append((found[0], inner))
        elif found := fields_for(choice, names):
            ways.append((found[0], []))
    return ways


def _value(record: Fields, ways: _Ways) -> Any:
    for name, inner in ways:
        value = record.get(name)
        for part in inner:
            value = _first(structured(value))
            value = value.get(part) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def _first(value: Any) -> Any:
    """A list of numbers or of boxes is one value."""
    while isinstance(value, list) and value and isinstance(value[0], str | list | dict):
        if isinstance(value[0], list) and value[0] and isinstance(value[0][0], int | float):
            break
        value = value[0]
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str):
        first = _first(value)
        whole = first if isinstance(first, str) or not value else value
        value = whole if isinstance(whole, str) else json.dumps(whole, ensure_ascii=False, default=str)
    return _storable(value)


def _storable(text: str) -> str:
    """A model can emit half a character, or a null, and SQLite keeps neither."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "\ufffd")
