"""A benchmark's layout, as `resources/formats/layouts.toml` describes it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from medreview.formats.files.source import plain_name


@dataclass(frozen=True)
class Layout:
    name: str
    label: str
    marks: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    steps: dict[str, str] = field(default_factory=dict)
    image_path: str = "{}"
    image_folders: list[str] = field(default_factory=lambda: [".", "images"])
    times: list[str] = field(default_factory=list)
    dataset: str = ""
    answer_is: str = ""
    images_by_name: bool = False
    has_common_marks: bool = False


def names_in(spec: str) -> list[str]:
    return re.split("[|,]", spec)


def fields_for(spec: str, names: Iterable[str]) -> list[str]:
    """Which of a record's field names the spec stands for."""
    names = list(names)
    if spec in names:
        return [spec]
    by_plain_name = {plain_name(name): name for name in reversed(names)}
    for choice in spec.split("|"):
        wanted = [plain_name(name) for name in choice.split(",")]
        if found := [by_plain_name[name] for name in wanted if name in by_plain_name]:
            return found
    return []
