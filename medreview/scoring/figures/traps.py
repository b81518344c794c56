"""MM-NeuroOnco: what the option "None of the above" does to a model."""

from collections.abc import Hashable, Sequence
from pathlib import PurePosixPath

import numpy as np

from medreview.scoring.board import WILSON, Board, Sheet
from medreview.scoring.figure import Cell, Figure
from medreview.scoring.figures.comparison import DIFFERENCE, gain
from medreview.scoring.results import ScoredSample

_REJECTIONS = {"none of the above", "none of these"}


def rejection_key(item: ScoredSample) -> str | None:
    options = item.sample.options.items()
    return next((key for key, text in options if text.strip(" .").lower() in _REJECTIONS), None)


def figures(board: Board) -> list[Figure]:
    keys = [rejection_key(item) for item in board.items]
    offered = np.flatnonzero([key is not None for key in keys])
    if not len(offered):
        return []
    is_trap = np.array(
        [bool(key) and key == item.sample.key for key, item in zip(keys, board.items, strict=True)]
    )
    traps, closed = np.flatnonzero(is_trap), board.where(lambda item: item.sample.options)
    groups = {"All, with traps": closed, "Without traps": closed[~is_trap[closed]], "Traps alone": traps}

    def choices(sheet: Sheet) -> dict[str, Cell]:
        asked = sheet.answered(offered)
        chose = np.array([sheet.results[place].parsed.value == keys[place] for place in asked], bool)
        trap = is_trap[asked]
        return {
            "Chosen rightly, of the traps": board.share(sheet, asked[trap], chose[trap]),
            "Chosen wrongly, of the others": board.share(sheet, asked[~trap], chose[~trap], bad=True),
            "Right when chosen": board.share(sheet, asked[chose], trap[chose]),
        }

    note = "A trap is a question whose true answer is not offered, so that “None of the above” is correct."
    chosen = (
        "How often the model picks “None of the above” where it is correct, how often where it is not, and "
        f"how many of those picks are right. {WILSON}"
    )
    return [
        board.accuracy_by("With and without traps", "Questions", groups, note),
        *board.table("How often it is chosen", choices, chosen),
    ]


def paired_figures(board: Board, others: Sequence[Board]) -> list[Figure]:
    """Pairs each question that has the option with the same one without it, here or on another board."""
    offered = [(place, item) for place, item in enumerate(board.items) if rejection_key(item)]
    if not offered:
        return []
    plain: dict[Hashable, list[tuple[Board, int]]] = {}
    for each in (board, *others):
        for place, item in enumerate(each.items):
            if item.sample.options and not rejection_key(item):
                plain.setdefault(_question(item), []).append((each, place))
    twins = {place: _twin(item, plain.get(_question(item), [])) for place, item in offered}

    def drop(sheet: Sheet) -> dict[str, Cell]:
        own = {
            id(each): other for each in (board, *others) for other in each.sheets if other.name == sheet.name
        }
        pairs = []
        for place, twin in twins.items():
            if twin is None or not sheet.counted[place]:
                continue
            other = own.get(id(twin[0]))
            if other and other.counted[twin[1]]:
                pairs.append((place, other.right[twin[1]]))
        if not pairs:
            return {}
        places, without = (np.array(column) for column in zip(*pairs, strict=True))
        return {
            "Without the option": board.share(sheet, places, without),
            "With it": board.accuracy(sheet, places),
            "Change": gain(board, sheet, places, without),
        }

    note = (
        "One model’s accuracy on the same questions, asked without and with the option “None of the above”. "
        f"{DIFFERENCE}"
    )
    return [*board.table("Paired runs", drop, note)]


def _question(item: ScoredSample) -> Hashable:
    return item.sample.question, *(PurePosixPath(image.path).name for image in item.sample.images)


def _twin(item: ScoredSample, candidates: list[tuple[Board, int]]) -> tuple[Board, int] | None:
    """The one with its id, or else the only one on the very same images."""
    same_images = []
    for board, place in candidates:
        sample = board.items[place].sample
        if sample.id == item.sample.id:
            return board, place
        if sample.images == item.sample.images:
            same_images.append((board, place))
    return same_images[0] if len(same_images) == 1 else None
