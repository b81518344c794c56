"""The field names, option styles and layouts that `resources/formats` lists."""

import tomllib
from functools import cache
from typing import Any

from medreview.runtime.resource_files import RESOURCES


@cache
def format_data(name: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "formats" / f"{name}.toml").read_text(encoding="utf-8"))
