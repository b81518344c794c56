"""Cells that look filled to a person, and empty to openpyxl's quick reader."""

from collections import defaultdict
from typing import IO, Any
from xml.etree.ElementTree import iterparse

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries


class SheetGaps:
    def __init__(self, sheet_xml: IO[bytes]) -> None:
        self.formulas: dict[int, dict[int, str]] = defaultdict(
            dict
        )  # With no saved value; by row and column.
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
