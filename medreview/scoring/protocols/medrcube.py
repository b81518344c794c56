"""MedRCube's score, and its three tiers of tasks."""

import re
from collections.abc import Iterable
from statistics import fmean

import numpy as np

from medreview.evidence.reports.radgraph import RadGraph
from medreview.scoring.board import NOTHING, Board, Places, Sheet
from medreview.scoring.figure import Cell
from medreview.scoring.figures.overview import headline
from medreview.scoring.protocols.protocol import Protocol, Scores

# By a word of the task's name, since the paper and its files differ: "Abnormality" or "Abnormity Diagnosis".
_TIERS = {
    "high": re.compile(r"\b(abnorm\w+|disease|severity)\b"),
    "middle": re.compile(r"\b(organ|roi|grounding)\b"),
    "low": re.compile(r"\b(modality|view|protocol)\b"),
}
_CAPTIONS = {
    "score": "MedRCube score",
    "low": "Low tier",
    "middle": "Middle tier",
    "high": "High tier",
    "accuracy": "All questions",
}
_NOTE = (
    "The score is the mean of the tasks’ accuracies, so a small task weighs as much as a large one, and each "
    "tier is the same mean over its own tasks. Low is modality, view and protocol. Middle is organ and "
    "region grounding. High is abnormality, disease and severity."
)


def tier_of(task: str) -> str | None:
    return next(
        (tier for tier, words in _TIERS.items() if words.search(task.replace("_", " ").lower())), None
    )


def _mean_of_tasks(board: Board, sheet: Sheet, tasks: Iterable[Places]) -> Cell:
    scored = [places[sheet.counted[places]] for places in tasks if sheet.counted[places].any()]
    if not scored:
        return NOTHING
    mean = fmean(sheet.right[places].mean() for places in scored)
    return board.figure(sheet, f"{mean:.1%}", mean, np.concatenate(scored))


def _score(board: Board, _: RadGraph | None) -> Scores:
    tasks = board.groups(lambda item: (item.sample.task or "").replace("_", " ").lower())
    cells = {}
    for sheet in board.sheets:
        row = cells[sheet.name] = {"score": _mean_of_tasks(board, sheet, tasks.values())}
        for tier in _TIERS:
            row[tier] = _mean_of_tasks(board, sheet, (tasks[task] for task in tasks if tier_of(task) == tier))
        row["accuracy"] = headline(board, sheet)
    warnings = []
    if others := [task for task in tasks if tier_of(task) is None]:
        named = ", ".join(others[:3]) + (" and others" if len(others) > 3 else "")
        warnings.append(f"These tasks count in the score, but belong to none of MedRCube’s tiers: {named}.")
    return Scores(cells, warnings=warnings)


MEDRCUBE = Protocol("MedRCube", _CAPTIONS, _NOTE, _score)
