"""DeepTumorVQA: stages, the first that fails on each scan, and an agent's tool calls."""

import numpy as np

from medreview.scoring.board import WILSON, Board, Places, Sheet, as_counts, transposed
from medreview.scoring.figure import Cell, Figure
from medreview.scoring.results import Fault, ScoredSample

STAGES = ("recognition", "measurement", "visual reasoning", "medical reasoning")


def figures(board: Board) -> list[Figure]:
    groups = board.groups(_stage)
    if not groups:
        return []
    ordered = {name: groups[name] for name in STAGES if name in groups}
    found: list[Figure] = [board.accuracy_by("By stage", "Stage", ordered | groups)]
    if len(ordered) > 1:
        note = (
            "The stages run from recognition to medical reasoning. Each scan is counted at the earliest "
            "stage in which the model got a question about it wrong."
        )
        title = "The first stage that fails"
        tables = board.table(title, lambda sheet: _first_failures(board, sheet, ordered), note)
        found += [as_counts(transposed(table, "Stage"), "heat") for table in tables]
    for stage, places in ordered.items():
        if subtypes := board.groups(lambda item: item.sample.task, places):
            found.append(board.accuracy_by(f"{stage.capitalize()}, by subtype", "Subtype", subtypes))
    return found


def tool_figures(board: Board) -> list[Figure]:
    def faults(sheet: Sheet) -> dict[str, Cell]:
        traced = np.flatnonzero([result.faults is not None for result in sheet.results])
        kinds = [{fault.kind for fault in sheet.results[place].faults or ()} for place in traced.tolist()]
        is_clean = np.array([not each for each in kinds], bool)
        return {
            "No fault": board.share(sheet, traced, is_clean),
            **{
                kind.capitalize(): board.share(sheet, traced, [kind in each for each in kinds], bad=True)
                for kind in Fault
            },
            "Accuracy with no fault": board.accuracy(sheet, traced[is_clean]),
            "Accuracy with a fault": board.accuracy(sheet, traced[~is_clean]),
        }

    note = (
        "How often the model’s use of tools departs from the sample’s own working. It can leave out a call, "
        "make one that fails or has the wrong target, make a needless one, or answer wrongly although the "
        f"tools gave it what it needed. A reply can have several faults. {WILSON}"
    )
    return [transposed(table, "") for table in board.table("Tool calls against the reference", faults, note)]


def _stage(item: ScoredSample) -> str:
    return (item.sample.stage or "").replace("_", " ").lower()


def _first_failures(board: Board, sheet: Sheet, stages: dict[str, Places]) -> dict[str, Cell]:
    def scans_cell(places: Places) -> Cell:
        count = len(set(board.scans[places].tolist()))
        return board.figure(sheet, f"{count:,}", count, places)

    row, going = {}, sheet.counted & (board.scans >= 0)
    for stage, places in stages.items():
        failing = places[going[places] & ~sheet.right[places]]
        row[stage] = scans_cell(failing)
        going &= ~np.isin(board.scans, board.scans[failing])
    staged = np.concatenate(list(stages.values()))
    return row | {"none fails": scans_cell(staged[going[staged]])}
