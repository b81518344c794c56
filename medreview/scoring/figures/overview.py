"""The scores that every dataset has."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from medreview.domain.run import AnswerKind
from medreview.scoring.board import NOTHING, WILSON, Board, Sheet
from medreview.scoring.figures.figure import Cell, CellGrid, Figure
from medreview.scoring.results import Item, ReplyStatus

_ALWAYS_SHOWN = (ReplyStatus.RIGHT, ReplyStatus.WRONG, ReplyStatus.UNPARSED, ReplyStatus.MISSING)
_ACCURACY = (
    "Right, out of right, wrong, unparsed, missing and no match. Stale replies, ungraded prose and samples "
    "that a run was not asked are left out. Intervals are Wilson’s, at 95%, widened to that from "
    "resampling patients where one has several samples."
)
_COUNTS = {
    ReplyStatus.UNPARSED: "Unparsed: the reply gives no one answer.",
    ReplyStatus.MISSING: "Missing: it is empty, or the call failed.",
    ReplyStatus.UNMATCHED: "No match: a short open answer in other words, not yet graded.",
    ReplyStatus.UNGRADED: "Ungraded: prose that no reviewer or judge has graded.",
    ReplyStatus.STALE: "Stale: the question or its options differ from those that were asked.",
    ReplyStatus.NOT_ASKED: "Not asked: the run has no row for the sample.",
}


def headline(board: Board, sheet: Sheet) -> Cell:
    cell = board.accuracy(sheet, board.everything)
    patients = board.patients[sheet.counted]
    if cell.low is None or cell.high is None or len(np.unique(patients)) == len(patients):
        return cell
    low, high = board.intervals.of_mean(sheet.right[sheet.counted].astype(float), patients)
    return (
        cell
        if low is None or high is None
        else replace(cell, low=min(low, cell.low), high=max(high, cell.high))
    )


def task_mean(board: Board, sheet: Sheet) -> float | None:
    shares = [share for places in board.tasks.values() if (share := sheet.accuracy(places)) is not None]
    return fmean(shares) if shares else None


def figures(board: Board) -> list[Figure]:
    ranked = sorted(board.sheets, key=lambda sheet: -(sheet.accuracy() or 0))
    cells = [[headline(board, sheet)] for sheet in ranked]
    shown = [s for s in ReplyStatus if s in _ALWAYS_SHOWN or any(sheet.having(s).any() for sheet in ranked)]

    def counts(sheet: Sheet) -> dict[str, Cell]:
        return {s.capitalize(): board.count(sheet, np.flatnonzero(sheet.having(s))) for s in shown}

    found: list[Figure] = [
        CellGrid("Accuracy", "bars", [sheet.name for sheet in ranked], ["Accuracy"], cells, "Run", _ACCURACY),
        *board.table("Replies", counts, " ".join(filter(None, map(_COUNTS.get, shown))), ranked),
    ]
    if len(board.tasks) > 1:
        by_task = board.accuracy_by("By task", "Task", board.tasks)
        means = [_task_mean_cell(board, sheet) for sheet in board.sheets]
        found.append(
            replace(by_task, rows=[*by_task.rows, "Mean of the tasks"], cells=[*by_task.cells, means])
        )
    if len(datasets := board.groups(lambda item: item.dataset)) > 1:
        found.append(board.accuracy_by("By dataset", "Dataset", datasets))
    kinds = board.groups(lambda item: "open" if item.kind is AnswerKind.TEXT else item.kind.value)
    if len(kinds) > 1:
        found.append(board.accuracy_by("By kind of answer", "Answer", kinds))
    found += _yes_or_no(board)
    note = "The verdict in the run’s own file, against our reading of the same reply."
    return [
        *found,
        *board.table("The harness’s verdicts", lambda sheet: _harness(board, sheet), note, ranked),
    ]


def _task_mean_cell(board: Board, sheet: Sheet) -> Cell:
    mean = task_mean(board, sheet)
    return (
        NOTHING if mean is None else board.figure(sheet, f"{mean:.1%}", mean, np.flatnonzero(sheet.counted))
    )


def _yes_or_no(board: Board) -> list[CellGrid]:
    def truth(item: Item) -> str | None:
        word = item.sample.options.get(value := str(item.reference.value), value).lower().rstrip(".")
        return word if word in ("yes", "no") else None

    if len(groups := board.groups(truth)) < 2:
        return []
    rows = {
        "Accuracy": np.concatenate([*groups.values()]),
        "Sensitivity": groups["yes"],
        "Specificity": groups["no"],
    }
    note = f"Yes is positive. A reply with no answer is a miss on either side. {WILSON}"
    return board.table(
        "Yes or no", lambda sheet: {name: board.accuracy(sheet, rows[name]) for name in rows}, note
    )


def _harness(board: Board, sheet: Sheet) -> dict[str, Cell]:
    verdicts = [result.harness_correct for result in sheet.results]
    judged = np.flatnonzero([verdict is not None for verdict in verdicts])
    theirs = np.array([bool(verdict) for verdict in verdicts], bool)
    both = judged[sheet.counted[judged]]
    return {
        "Its accuracy": board.share(sheet, judged, theirs[judged]),
        "Ours": board.accuracy(sheet, judged),
        "Right only to the harness": board.count(sheet, both[theirs[both] & ~sheet.right[both]]),
        "Right only to us": board.count(sheet, both[~theirs[both] & sheet.right[both]]),
    }
