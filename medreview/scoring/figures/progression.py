"""LoMeVQA: the direction of change, and boxes round it."""

from dataclasses import replace

import numpy as np

from medreview.domain.run import AnswerKind
from medreview.scoring.board import RESAMPLED, Board, Places, Sheet, as_counts
from medreview.scoring.figure import Cell, CellGrid, Figure
from medreview.scoring.marking import LEAST_IOU
from medreview.scoring.results import ScoredSample

_CHANGES = ("improved", "stable", "worsened")
_NO_ANSWER = "no answer"
_IOU_BANDS = ("0", "up to 0.25", "0.25 to 0.5", "0.5 to 0.75", "0.75 or more")


def change_figures(board: Board) -> list[Figure]:
    found = board.groups(lambda item: _change(item, item.reference.value) if _asks_for_change(item) else None)
    groups = {name: found[name] for name in _CHANGES if name in found}
    if not groups:
        return []
    by_direction = {"all": np.concatenate(list(groups.values()))} | groups
    matrices = [_confusion(board, sheet, groups) for sheet in board.sheets]
    note = "Correct replies, by whether the finding in fact improved, stayed stable or worsened."
    return [board.accuracy_by("Direction of change", "True", by_direction, note), *matrices]


def box_figures(board: Board) -> list[Figure]:
    grounded = board.where(lambda item: item.kind is AnswerKind.BOXES)

    def ious(sheet: Sheet) -> tuple[Places, np.ndarray]:
        places = sheet.answered(grounded)
        return places, np.array([sheet.results[place].iou or 0.0 for place in places], float)

    def scores(sheet: Sheet) -> dict[str, Cell]:
        places, values = ious(sheet)
        hits = board.share(sheet, places, values >= LEAST_IOU)
        return {"Mean IoU": board.mean(sheet, places, values), f"IoU of {LEAST_IOU} or more": hits}

    def spread(sheet: Sheet) -> dict[str, Cell]:
        places, values = ious(sheet)
        bands = np.digitize(values, (1e-12, 0.25, 0.5, 0.75))
        return {name: board.count(sheet, places[bands == band]) for band, name in enumerate(_IOU_BANDS)}

    note = (
        "IoU is the area that two boxes share, divided by the area that they cover together: 100% is a "
        "perfect fit. Where there are several boxes, each is matched with its best fit. A reply with no box "
        f"scores 0. {RESAMPLED}"
    )
    counts = f"How many replies fit the true boxes this well. An IoU of {LEAST_IOU} or more is correct."
    return [
        *(replace(table, style="bars") for table in board.table("Overlap with the true boxes", scores, note)),
        *(as_counts(table, "heat") for table in board.table("Replies by IoU", spread, counts)),
    ]


def _asks_for_change(item: ScoredSample) -> bool:
    options = item.sample.options
    return item.kind is AnswerKind.CHANGE or (bool(options) and all(_change(item, key) for key in options))


def _change(item: ScoredSample, value: object) -> str | None:
    word = item.word_for(value)
    word = {"improving": "improved", "worsening": "worsened", "unchanged": "stable"}.get(word, word)
    return word if word in _CHANGES else None


def _confusion(board: Board, sheet: Sheet, groups: dict[str, Places]) -> CellGrid:
    columns, cells = [*_CHANGES, _NO_ANSWER], []
    for places in map(sheet.answered, groups.values()):
        said = [
            _change(board.items[at], sheet.results[at].parsed.value) or _NO_ANSWER for at in places.tolist()
        ]
        cells.append([board.count(sheet, places[np.array(said, str) == column]) for column in columns])
    note = "Each row is what happened, and each column what the model said. The cells count replies."
    grid = CellGrid(f"{sheet.name}: confusion", "heat", list(groups), columns, cells, "True", note)
    return as_counts(grid, "heat")
