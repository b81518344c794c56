"""CSV and TSV. Every cell stays text."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from medreview.formats.files.rows import (
    HEADER_SEARCH_ROWS,
    best_header,
    records_of,
    start_without_header,
    unnamed_records,
)
from medreview.formats.files.source import MAX_RECORD_CHARACTERS, TOO_LARGE, Fields, Records, SourceFile
from medreview.store.dataset import FileShape

_SEPARATORS = ",;\t|"
_LONGEST_HEADER = 20_000

csv.field_size_limit(MAX_RECORD_CHARACTERS)  # A cell may hold an image.


def read(source: SourceFile) -> Records:
    with source.text(newline="") as file:
        top = [line[:_LONGEST_HEADER] for line in islice(_lines(source, file), HEADER_SEARCH_ROWS)]
        skipped, width = _start_if_no_header(source, top) if source.holds_questions else (0, 0)
        if width:
            source.shape["line_end"] = "\r\n" if top[0].endswith("\r\n") else "\n"
            file.seek(0)
            rows = _rows(source, _lines(source, file), 0, padded=False, width=width)
            yield from unnamed_records(source, islice(rows, skipped, None))
            return
        found = {
            each: best_header((_cells(line, each) for line in top), source.known_names)
            for each in _SEPARATORS
        }
        separator = source.shape["separator"] = max(found, key=lambda each: found[each][0])
        skipped = found[separator][1]
        header = top[skipped] if top else ""
        source.shape["line_end"] = "\r\n" if header.endswith("\r\n") else "\n"
        file.seek(0)
        lines = islice(_lines(source, file), skipped, None)
        rows = _rows(source, lines, skipped, padded=f"{separator} " in header)
        yield from records_of(source, rows, are_full=True)


def write(path: Path, shape: FileShape, records: Iterable[Fields], count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=shape["separator"], lineterminator=shape["line_end"])
        if shape.get("has_no_header"):
            writer.writerows(
                [record[name] for name in shape["columns"] if name in record] for record in records
            )
            return
        writer.writerow(shape["columns"].values())
        writer.writerows(map(record.get, shape["columns"]) for record in records)


def _start_if_no_header(source: SourceFile, top: list[str]) -> tuple[int, int]:
    """The rows above the first question, and the fewest cells in a row, which is 0 if there is a header.

    The separator is the one that parts every row. A comma may only be the questions' own.
    """
    for separator in "\t|,;":
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows = list(csv.reader(top, delimiter=separator))
        if len(top) == HEADER_SEARCH_ROWS:
            del rows[-1:]  # Its last cell may go on.
        start = start_without_header(rows, source.known_names)
        widths = [len(row) for row in rows[start:] if any(map(str.strip, row))]
        if start is not None and min(widths) > 1:
            source.shape["separator"] = separator
            return start, min(widths)
    return 0, 0


def _lines(source: SourceFile, file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, MAX_RECORD_CHARACTERS), ""), 1):
        if len(line) == MAX_RECORD_CHARACTERS:
            raise source.fault(number, TOO_LARGE)
        yield line


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return []


def _rows(
    source: SourceFile, lines: Iterator[str], skipped: int, padded: bool, width: int = 0
) -> Iterator[tuple[int, list[str]]]:
    last_line = ""

    def remembered() -> Iterator[str]:
        nonlocal last_line
        for last_line in lines:  # noqa: UP028
            yield last_line

    rows = csv.reader(remembered(), delimiter=source.shape["separator"], skipinitialspace=padded, strict=True)
    line = skipped + 1
    try:
        for row in rows:
            width = width or len(row)
            if len(row) < width and any(row) and not last_line.endswith(("\n", "\r")):
                raise source.fault(
                    line, f"the file ends after {len(row)} of {width} cells, and may be cut short"
                )
            yield line, row
            line = skipped + rows.line_num + 1
    except csv.Error as error:
        if "end of data" in str(error):
            problem = "a quote is never closed, so the file may be cut short"
        elif "field limit" in str(error):
            problem = TOO_LARGE
        else:
            problem = 'a cell goes on after its closing quote. Write a quote inside a cell twice, as ""'
        raise source.fault(line, problem) from error
