"""How curation moves the ranking."""

from collections.abc import Mapping
from dataclasses import replace

from medreview.scoring.board import Board, Sheet
from medreview.scoring.figure import Cell, CellGrid, Figure


def figures(boards: Mapping[str, Board]) -> list[Figure]:
    """One board for each version of the answers."""
    names = sorted(boards, key=lambda name: (name != "original", name != "corrected"))
    if len(names) < 2:
        return []
    columns = [[_ranked(boards[name], sheet) for sheet in boards[name].sheets] for name in names]
    runs, cells = [sheet.name for sheet in boards[names[0]].sheets], list(zip(*columns, strict=True))
    note = (
        "Each run’s rank and accuracy against the answers as they came, as readers corrected them, and as "
        "released. Rejected and reworded questions drop out, so the columns can cover different questions."
    )
    return [CellGrid("What curation changes", "table", runs, [*names], cells, "Run", note)]


def _ranked(board: Board, sheet: Sheet) -> Cell:
    cell = board.accuracy(sheet, board.everything)
    if cell.value is None:
        return cell
    rank = 1 + sum((other.accuracy() or 0) > cell.value for other in board.sheets)
    return replace(cell, text=f"#{rank} · {cell.text}")
