"""Boxes that a file writes as numbers, without the image and the role that a region has."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from medreview.domain.sample import Box, Sample
from medreview.formats.fields.options import structured, written_like
from medreview.formats.files.source import Fields

_ONLY_NUMBERS = re.compile(r"\s*[(\[][\d\s.,()\[\]-]+")
_BOX_NAMES = ("bbox_2d", "bbox_3d", "bbox")


def boxes_in(value: Any) -> list[list[Any]]:
    """Reads one box or several, in either kind of bracket, or as in [{"bbox_2d": …}]."""
    boxes = [_box_of(item) for item in _items(_parsed(value))]
    return boxes if all(boxes) else []


def place_boxes(sample: Fields, boxes: list[list[Any]], role: str = "evidence") -> None:
    """They become its regions, on the latest image, which is where a change is marked."""
    if boxes:
        place = {"image": max(0, len(sample["images"]) - 1), "role": role}
        sample["regions"] = [{"box": box} | place for box in boxes]


def boxes_on_latest(sample: Sample) -> list[Box]:
    """Written bare, a box from another image would be read as being on this one."""
    return [each.box for each in sample.regions if each.image_index == len(sample.images) - 1]


def boxes_like(original: Any, boxes: Sequence[Box]) -> Any:
    """The boxes in the form that the original had."""
    parsed = _parsed(original)
    given = _items(parsed)
    items: list[Any] = [list(box) for box in boxes]
    if given and isinstance(given[0], dict):
        name = next(name for name in _BOX_NAMES if name in given[0])
        unmoved = {tuple(_box_of(item)): item for item in given}
        others = given if len(given) == len(items) else [{}] * len(items)
        items = [unmoved.get(tuple(box), old | {name: box}) for box, old in zip(items, others, strict=True)]
    value = items[0] if len(items) == 1 and given == [parsed] else items
    if isinstance(original, str) and items and original.lstrip().startswith("("):
        return json.dumps(value).replace("[", "(").replace("]", ")")
    return written_like(original, value)


def _parsed(value: Any) -> Any:
    if isinstance(value := structured(value), str) and _ONLY_NUMBERS.fullmatch(value):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(value.strip())
    return value


def _items(parsed: Any) -> list[Any]:
    if isinstance(parsed, list | tuple):
        return list(parsed) if not parsed or isinstance(parsed[0], list | tuple | dict) else [parsed]
    return [parsed] if isinstance(parsed, dict) else []


def _box_of(item: Any) -> list[Any]:
    if isinstance(item, dict) and "image" not in item:
        item = next((item[name] for name in _BOX_NAMES if name in item), None)
    return list(item) if isinstance(item, list | tuple) and item and isinstance(item[0], int | float) else []
