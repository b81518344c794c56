"""Parts the scored samples by a field: one of ours, or any that their source file had."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.formats.files.source import plain_name
from medreview.scoring.board import NOT_GIVEN, Board, Places
from medreview.scoring.results import ScoredSample
from medreview.scoring.task_labels import merged_names

TASK = "task"
_OURS = (TASK, "stage", "modality", "anatomy", "split", "patient", "answer", "key", "question")
_MOST_NUMBERS = 12  # A field with more, such as an age, is cut at its quartiles.
_LOOKED_AT = 2000  # Samples, for the fields that are offered. Any other field can still be named.


def fields_of(board: Board) -> list[str]:
    """Those on which the samples differ."""
    values: dict[str, set[str]] = {}
    items = [_values(item) for item in board.items[:: len(board.items) // _LOOKED_AT + 1]]
    for name in dict.fromkeys(name for own in items for name in own):
        values[name] = {own.get(name, "") for own in items}
    return [name for name in values if len(values[name]) > 1]


def slices(board: Board, field: str) -> dict[str, Places]:
    """Values that differ only in case, spacing or order are one slice."""
    values = [_values(item) for item in board.items]
    name = _field_named(board, field, list(dict.fromkeys(name for own in values for name in own)))
    if name == TASK:
        return board.tasks
    texts = {item.number: own.get(name, "") for item, own in zip(board.items, values, strict=True)}
    if ranges := _quartiles(list(texts.values())):
        return ranges
    names = merged_names(texts.values(), {})
    return board.groups(lambda item: names[texts[item.number]] or NOT_GIVEN)


def _field_named(board: Board, field: str, known: list[str]) -> str:
    if field in known:
        return field
    names = {plain_name(name): name for name in (*_OURS, *known)}
    # The import took some of the source's fields for ours, as image_organ for the anatomy.
    for dataset in {item.dataset.id: item.dataset for item in board.items}.values():
        for ours, theirs in dataset.header.get("mapping", {}).items():
            if ours in known:
                names = {plain_name(each): ours for each in theirs.split("|")} | names
    name = names.get(plain_name(field))
    if name is not None and (name in known or name == TASK):
        return name
    listed = ", ".join(dict.fromkeys([*get_close_matches(field, known), *known[:60]]))
    raise MedReviewError(f"No scored sample has a field {field!r}. They have: {listed}.")


def _values(item: ScoredSample) -> dict[str, str]:
    ours = {name: getattr(item.sample, name) for name in _OURS} | {"dataset": item.dataset.name}
    return dict(_flat(ours | (item.sample.model_extra or {})))


def _flat(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif isinstance(value, list | tuple):
            yield prefix + name, ", ".join(map(str, value))
        elif value is not None:
            yield prefix + name, str(value).strip()


def _quartiles(texts: list[str]) -> dict[str, Places]:
    """Nothing, unless the field holds many different numbers. What is no number there is not given."""
    numbers = np.array(list(map(_number, texts)))
    known = np.isfinite(numbers)
    if len(np.unique(numbers[known])) <= _MOST_NUMBERS or known.sum() < 0.8 * sum(map(bool, texts)):
        return {}
    quarter = np.searchsorted(np.quantile(numbers[known], (0.25, 0.5, 0.75)), numbers)
    ranges = {}
    for each in np.unique(quarter[known]):
        places = np.flatnonzero(known & (quarter == each))
        ranges[f"{numbers[places].min():.10g} to {numbers[places].max():.10g}"] = places
    if not known.all():
        ranges[NOT_GIVEN] = np.flatnonzero(~known)
    return ranges


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
