"""XLSX. The sheet whose header is most like one of questions is read."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from medreview.domain.errors import MedReviewError
from medreview.formats.files.rows import (
    HEADER_SEARCH_ROWS,
    best_header,
    records_of,
    start_without_header,
    unnamed_records,
)
from medreview.formats.files.source import Fields, Records, SourceFile
from medreview.store.dataset import FileShape

MAX_UNPACKED_BYTES = 1024**3
MAX_CELL_CHARACTERS = 32_767

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f]")
_UNSAVED = (
    "Some formulas, the first in row {row}, have no saved value and were read as they are written. "
    "To get their values, open and save the file in a spreadsheet program."
)

# It warns of styles and validation rules that it drops, and only the values matter here.
warnings.filterwarnings("ignore", module="openpyxl")


def read(source: SourceFile) -> Records:
    source.unit = "row"
    try:
        with ZipFile(source.path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise MedReviewError(f"{source.path} unpacks to more than the limit of 1 GB. Save it as CSV.")
        # openpyxl leaves a damaged file open, and Windows then lets nobody delete it.
        with (
            source.path.open("rb") as file,
            closing(load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            rows = _rows(source, book)
            first = list(islice(rows, 1))
            read_rows = unnamed_records if source.shape.get("has_no_header") else records_of
            yield from read_rows(source, chain(first, rows))
    except MedReviewError:
        raise
    except Exception as error:  # A damaged workbook raises every kind.
        problem = "It may be cut short, damaged or protected by a password: open it, and save it anew"
        raise MedReviewError(f"{source.path} cannot be read as XLSX. {problem}.") from error


def write(path: Path, shape: FileShape, records: Iterable[Fields], count: int) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet(shape["sheet"])
    try:
        if not shape.get("has_no_header"):
            sheet.append([_cell(sheet, name) for name in shape["columns"].values()])
        for record in records:
            sheet.append([_cell(sheet, record.get(name)) for name in shape["columns"]])
    finally:
        book.save(path)


def _rows(source: SourceFile, book: Any) -> Iterator[tuple[int, list[Any]]]:
    heights = {sheet: sheet.max_row or 0 for sheet in book.worksheets}
    headers = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        headers[sheet] = best_header(islice(sheet.values, HEADER_SEARCH_ROWS), source.known_names)
    sheet = max(headers, key=lambda each: headers[each][0][:2])
    score, skipped = headers.pop(sheet)
    source.shape["sheet"] = sheet.title
    top = list(islice(sheet.values, HEADER_SEARCH_ROWS))
    start = start_without_header(top, source.known_names) if source.holds_questions else None
    if start is not None:
        source.shape["has_no_header"], skipped = True, start
    others = (other.title for other, (rival, _) in headers.items() if rival[0] == score[0])
    source.notes += [f"Only the sheet {sheet.title!r} was read, not {title!r}." for title in others]
    if unread := [other.title for other, (rival, _) in headers.items() if rival[0] >= 0]:
        source.shape["other_sheets"] = unread
    with sheet._get_source() as xml:  # openpyxl has no public way to a sheet's XML.
        gaps = _SheetGaps(xml)
    if gaps.formulas:
        source.notes.append(_UNSAVED.format(row=min(gaps.formulas)))
    for number, row in islice(enumerate(sheet.values, 1), skipped, None):
        source.share_read = number / max(number, heights[sheet])
        cells = list(map(_value, row))
        yield number, cells if number == skipped + 1 else gaps.filled(number, cells)


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return unescape(cell)
    return cell if cell is None or isinstance(cell, int | float) else str(cell).removesuffix(" 00:00:00")


def _cell(sheet: Any, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(text) > MAX_CELL_CHARACTERS:
        raise MedReviewError(f"The text {value[:40]!r}… is too long for a cell. Export in another format.")
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Never a formula, whatever it starts with.
    return cell


class _SheetGaps:
    """Cells that look filled to a person, and empty to openpyxl's quick reader."""

    def __init__(self, sheet_xml: IO[bytes]) -> None:
        self.formulas: dict[int, dict[int, str]] = defaultdict(dict)  # Unsaved values, by row and column.
        self._merged: dict[int, dict[int, int]] = defaultdict(dict)  # The last row, by first row and column.
        self._carried: dict[int, tuple[int, Any]] = {}
        for _, element in iterparse(sheet_xml):
            tag = element.tag.rpartition("}")[2]
            if tag == "c" and (formula := element.findtext("{*}f")) and (place := element.get("r")):
                if not element.findtext("{*}v") and element.get("t") != "str":
                    row, column = coordinate_to_tuple(place)
                    self.formulas[row][column - 1] = f"={formula}"
            elif tag == "mergeCell":
                left, top, _, bottom = range_boundaries(element.get("ref", ""))
                if left and top and bottom and bottom > top:
                    self._merged[top][left - 1] = bottom
            elif tag == "row":
                element.clear()

    def filled(self, number: int, row: list[Any]) -> list[Any]:
        """Rows come in order, from the first below the header. An empty one stays empty."""
        gaps = dict(self.formulas.get(number, {}))
        if any(cell is not None for cell in row):
            gaps |= {column: value for column, (last, value) in self._carried.items() if number <= last}
        row += [None] * (max(gaps, default=-1) + 1 - len(row))
        for column, value in gaps.items():
            row[column] = value
        for column, last in self._merged.get(number, {}).items():
            self._carried[column] = (last, row[column] if column < len(row) else None)
        return row
