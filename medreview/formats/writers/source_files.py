"""Which file each sample goes back into, when one file has been imported more than once."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from medreview.formats.files.source import Fields
from medreview.store.dataset import Dataset
from medreview.store.samples import SampleName, SampleStore


class OutputFile(NamedTuple):
    dataset: Dataset  # The import whose layout it has.
    records: list[list[SampleName]]  # The questions of each record.
    is_earlier: bool = False  # It holds what clashes with a later import of the same file.


def output_files(store: SampleStore, numbers: Sequence[int]) -> Iterator[OutputFile]:
    files: dict[tuple[str, str], list[list[SampleName]]] = defaultdict(list)
    for _, of_one_dataset in groupby(store.names(numbers), key=lambda name: name.dataset.id):
        names = list(of_one_dataset)
        files[names[0].dataset.name, names[0].dataset.origin].append(names)
    for imports in files.values():
        if len(imports) == 1:
            yield OutputFile(imports[0][0].dataset, _by_record(imports[0]))
        else:
            yield from _merged(store, imports)


def _merged(store: SampleStore, imports: list[list[SampleName]]) -> Iterator[OutputFile]:
    """A row of an earlier import joins the latest, unless its columns differ or the row is there already."""
    latest = imports[-1][0].dataset
    records: dict[tuple[int, int], list[SampleName]] = defaultdict(list)
    ids: set[str] = set()
    rows: set[int] = set()
    earlier = []
    for names in reversed(imports):
        fits = _layout(names[0].dataset) == _layout(latest)
        parts = store.sources([name.number for name in names])
        apart, own_rows, outer = [], set(), dict[int, int]()
        for name, part in zip(names, parts, strict=True):
            row = hash(json.dumps(part))
            if not fits or name.id in ids or row in rows:
                apart.append(name)
                continue
            own_rows.add(row)
            records[name.position, outer.setdefault(name.position, _without_questions(part))].append(name)
        ids.update({name.id for name in names} - {name.id for name in apart})
        rows |= own_rows
        if apart:
            earlier.append(OutputFile(names[0].dataset, _by_record(apart), is_earlier=True))
    in_order = sorted(records, key=lambda key: key[0])
    yield OutputFile(latest, [sorted(records[key], key=_number_in_record) for key in in_order])
    yield from earlier


def _by_record(names: list[SampleName]) -> list[list[SampleName]]:
    return [list(some) for _, some in groupby(names, key=lambda name: name.position)]


def _layout(dataset: Dataset) -> object:
    shape = dataset.header["shape"]
    return dataset.format, dataset.header["mapping"], set(shape.get("columns", ())), shape.get("schema")


def _without_questions(part: Fields) -> int:
    """The same for the questions of one record."""
    return hash(json.dumps({name: value for name, value in part.items() if not isinstance(value, list)}))


def _number_in_record(name: SampleName) -> int:
    found = re.search(r"-(\d{1,9})$", name.id)
    return int(found[1]) if found else 0
