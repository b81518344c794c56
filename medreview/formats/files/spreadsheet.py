"""CSV for people: it opens in Excel with its accents, and no cell runs as a formula."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from medreview.formats.files.source import Fields

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def unescaped(row: Fields) -> Fields:
    """A row of such a file, without the apostrophes that kept its cells from running."""
    escaped = [
        name
        for name, cell in row.items()
        if type(cell) is str and cell[:1] == "'" and cell[-1] != "'" and _FORMULA.match(cell, 1)
    ]
    return row | {name: row[name][1:] for name in escaped} if escaped else row


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
