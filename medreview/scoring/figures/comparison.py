"""Two runs on the samples that count in both."""

import math
from dataclasses import dataclass

import numpy as np

from medreview.scoring.board import NOTHING, Board, Places, Sheet
from medreview.scoring.figures.figure import Cell, CellGrid, Figure


@dataclass(frozen=True)
class McNemar:
    only_first: int  # Samples that only the first has right.
    only_second: int
    p_exact: float
    chi2_corrected: float | None
    p_corrected: float | None


def mcnemar(only_first: int, only_second: int) -> McNemar:
    """Two-sided: the exact binomial test, and chi-square with Edwards's correction."""
    total, fewer = only_first + only_second, min(only_first, only_second)
    if not total:
        return McNemar(0, 0, 1.0, None, None)
    log_last = math.lgamma(total + 1) - math.lgamma(fewer + 1) - math.lgamma(total - fewer + 1)
    below = np.arange(fewer, 0, -1)
    tail = math.exp(log_last - total * math.log(2)) * (1 + np.cumprod(below / (total - below + 1)).sum())
    chi2 = max(0, abs(only_first - only_second) - 1) ** 2 / total
    return McNemar(only_first, only_second, min(1.0, 2 * float(tail)), chi2, math.erfc(math.sqrt(chi2 / 2)))


def discordant(first: Sheet, second: Sheet) -> tuple[int, Places, Places]:
    """How many samples count in both, those that only the first has right, and those that only the second."""
    shared = first.counted & second.counted
    differing = shared & (first.right != second.right)
    return (
        int(shared.sum()),
        np.flatnonzero(differing & first.right),
        np.flatnonzero(differing & second.right),
    )


def lead_text(shared: int, gained: int, lost: int) -> str:
    p = mcnemar(gained, lost).p_exact
    return f"{100 * (gained - lost) / shared:+.1f} points, " + ("p < 0.001" if p < 0.001 else f"p = {p:.3f}")


def lead(board: Board, first: Sheet, second: Sheet) -> Cell:
    shared, gained, lost = discordant(first, second)
    if first is second or not shared:
        return NOTHING
    text, value = lead_text(shared, len(gained), len(lost)), (len(gained) - len(lost)) / shared
    return board.figure(first, text, value, np.concatenate([lost, gained]))


def figures(board: Board) -> list[Figure]:
    if len(board.sheets) < 2:
        return []
    names = [sheet.name for sheet in board.sheets]
    cells = [[lead(board, first, second) for second in board.sheets] for first in board.sheets]
    note = (
        "The row’s accuracy minus the column’s, on the samples that count in both, with McNemar’s exact "
        "test. It takes samples as independent, and is not adjusted for the number of pairs."
    )
    failed = np.sum([sheet.counted & ~sheet.right for sheet in board.sheets], axis=0)
    solved = np.sum([sheet.right for sheet in board.sheets], axis=0)
    several = failed + solved > 1

    def overlap(sheet: Sheet) -> dict[str, Cell]:
        fails = several & sheet.counted & ~sheet.right
        kinds = {
            "Only it is right": several & sheet.right & (solved == 1),
            "Only it fails": fails & (failed == 1),
            "Every run fails": fails & (solved == 0),
        }
        return {name: board.count(sheet, np.flatnonzero(chosen)) for name, chosen in kinds.items()}

    return [
        CellGrid("Run against run", "table", names, names, cells, "Run", note),
        *board.table("Shared and lone failures", overlap),
    ]
