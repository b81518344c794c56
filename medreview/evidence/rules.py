"""Thresholds and word lists: ours in `resources/rules`, with the user's laid over them."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.file_problems import Place, plain_problem, wrong_value
from medreview.runtime.resource_files import home_folder, resource_table

Rules = dict[str, Any]


def rules_folder() -> Path:
    return home_folder() / "rules"


def load_rules(name: str) -> Rules:
    """It looks at the disk, so a job calls it once. Unchanged rules are the same object each time."""
    own = rules_folder() / f"{name}.toml"
    return _rules(own, own.read_bytes() if own.is_file() else b"")


@lru_cache(16)
def _rules(own: Path, content: bytes) -> Rules:
    ours = resource_table(f"rules/{own.stem}")
    with rule_problems_explained(own.stem):
        return _laid_over(ours, tomllib.loads(content.decode("utf-8-sig")))


@contextmanager
def rule_problems_explained(name: str) -> Iterator[None]:
    """Turns a ValueError into a refusal that names the user's file of these rules."""
    try:
        yield
    except ValueError as error:
        file = rules_folder() / f"{name}.toml"
        raise MedReviewError(f"The rules in {file} cannot be used: {plain_problem(error)}.") from error


def _laid_over(ours: Rules, theirs: Rules, place: Place = ()) -> Rules:
    merged = ours | theirs
    for key, value in theirs.items():
        if key not in ours:
            continue
        if _kind(value) != _kind(ours[key]):
            raise ValueError(wrong_value([*place, key], value, _kind(ours[key])))
        if isinstance(value, dict):
            merged[key] = _laid_over(ours[key], value, [*place, key])
    return merged


def _kind(value: object) -> str:
    kinds = {bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "a table"}
    return kinds.get(type(value), "text")
