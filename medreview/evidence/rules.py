"""Thresholds and word lists: ours in `resources/rules`, with the user's laid over them."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.runtime.resource_files import RESOURCES, home_folder

Rules = dict[str, Any]


def rules_folder() -> Path:
    return home_folder() / "rules"


def load_rules(name: str) -> Rules:
    """It looks at the disk, so a job calls it once. Unchanged rules are the same object each time."""
    own = rules_folder() / f"{name}.toml"
    return _rules(own, own.read_bytes() if own.is_file() else b"")


@lru_cache(16)
def _rules(own: Path, content: bytes) -> Rules:
    ours = tomllib.loads((RESOURCES / "rules" / own.name).read_text(encoding="utf-8"))
    try:
        return _laid_over(ours, tomllib.loads(content.decode("utf-8-sig")))
    except ValueError as error:
        raise MedReviewError(f"The rules in {own} cannot be used: {error}.") from error


def _laid_over(ours: Rules, theirs: Rules, place: str = "") -> Rules:
    merged = dict(ours)
    for key, value in theirs.items():
        if key in ours and _kind(value) != _kind(ours[key]):
            raise ValueError(f"{place}{key} must be {_kind(ours[key])}")
        is_table = isinstance(value, dict) and key in ours
        merged[key] = _laid_over(ours[key], value, f"{place}{key}.") if is_table else value
    return merged


def _kind(value: object) -> str:
    kinds = {bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "a table"}
    return kinds.get(type(value), "text")
