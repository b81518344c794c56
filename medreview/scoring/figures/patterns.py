"""Errors that a run makes again and again: it names the other side, or leans towards yes."""

import re
from dataclasses import replace

import numpy as np

from medreview.domain.run import AnswerKind, Reading
from medreview.scoring.board import NOTHING, WILSON, Board, Places, Sheet
from medreview.scoring.figure import Cell, CellGrid, Figure
from medreview.scoring.results import Result, ScoredSample
from medreview.stats.paired import paired_difference

_SIDE = re.compile(r"\b(?:left|right|bilateral(?:ly)?|both)\b")
# The picture's left is usually the patient's right, so neither says which side of the patient is meant.
_NO_SIDE = re.compile(
    r"\b(?:left|right)(?:[- ]hand)?(?: (?:side|half|part|corner))? of (?:the|this) (?:image|picture|screen)"
    r"|\b(?:image|picture|viewer)['’]s (?:left|right)"
    r"|\bright (?:answer|option|choice|away|angle)|\b(?:all|you are|that is|that['’]s) right\b"
    r"|\bleft (?:untreated|behind|in place)"
)
_SIDES = (
    "On questions whose answer is on one side, left or right, and does not follow from their wording: how "
    "often a reply that names one side names the other. About 50% is guessing, and well over that suggests "
    "that the model takes the picture’s left for the patient’s."
)
_YES = (
    "How many percentage points more often the run says yes than the reference does, on the yes-or-no "
    "questions where it says either. Below zero, it leans towards no. The 95% confidence interval allows for "
    "patients who have several questions."
)


def side_named(text: str) -> str:
    """Empty unless it names left alone, or right alone."""
    sides = set(_SIDE.findall(_NO_SIDE.sub("", text.lower())))
    return sides.pop() if sides in ({"left"}, {"right"}) else ""


def figures(board: Board) -> list[Figure]:
    return [*_yes_bias(board), *_side_flips(board)]


def _said(item: ScoredSample, result: Result) -> str:
    return item.word_for(result.parsed.value) if result.parsed.reading is Reading.PARSED else ""


def _true_side(item: ScoredSample) -> str:
    if item.kind not in (AnswerKind.CHOICE, AnswerKind.TEXT):
        return ""
    side = side_named(item.word_for(item.reference.value))
    return side if side and side_named(item.sample.question) != side else ""


def _side_flips(board: Board) -> list[CellGrid]:
    truth = np.array([_true_side(item) for item in board.items])
    sided = np.flatnonzero(truth != "")

    def row(sheet: Sheet) -> dict[str, Cell]:
        asked = sheet.answered(sided)
        said = np.array([side_named(_said(board.items[at], sheet.results[at])) for at in asked], str)
        named, true, is_flip = said != "", truth[asked], said != truth[asked]

        def flips(among: np.ndarray) -> Cell:
            return board.share(sheet, asked[among], is_flip[among], bad=True)

        return {
            "The other side": flips(named),
            "Right for left": flips(named & (true == "left")),
            "Left for right": flips(named & (true == "right")),
            "No side, or both": board.count(sheet, asked[~named]),
        }

    note = f"A model that always says “right” flips every left, and no right. {WILSON}"
    tables = board.table("Which way the sides flip", row, note)
    return [*(_first_column(each, "Side flips", _SIDES) for each in tables), *tables]


def _yes_bias(board: Board) -> list[CellGrid]:
    truth = np.array([item.word_for(item.reference.value)[:4] for item in board.items])
    closed = np.flatnonzero(np.isin(truth, ("yes", "no")))

    def row(sheet: Sheet) -> dict[str, Cell]:
        asked = sheet.answered(closed)
        said = np.array([_said(board.items[at], sheet.results[at])[:4] for at in asked], str)
        either = np.isin(said, ("yes", "no"))
        places, says_yes = asked[either], said[either] == "yes"
        is_yes = truth[places] == "yes"
        return {
            "Lean towards yes": _lean(board, sheet, places, says_yes, is_yes),
            "Says yes": board.share(sheet, places, says_yes, bad=True),
            "Yes for no": board.share(sheet, places[~is_yes], says_yes[~is_yes], bad=True),
            "No for yes": board.share(sheet, places[is_yes], ~says_yes[is_yes], bad=True),
            "Says neither": board.count(sheet, asked[~either]),
        }

    note = f"“Yes for no” is how often it says yes where the answer is no, and so on. {WILSON}"
    tables = board.table("Which way yes and no go wrong", row, note)
    return [*(_first_column(each, "Yes-bias", _YES) for each in tables), *tables]


def _lean(board: Board, sheet: Sheet, places: Places, says_yes: np.ndarray, is_yes: np.ndarray) -> Cell:
    lean = paired_difference(says_yes, is_yes, board.patients[places])
    if lean.value is None:
        return NOTHING
    against_the_lean = says_yes != (lean.value >= 0)
    opened = board.numbers[places[np.lexsort((against_the_lean, says_yes == is_yes))]].tolist()
    text = f"{100 * lean.value:+.1f} points (n = {len(places):,})"
    return Cell(text, lean.value, lean.low, lean.high, opened, sheet.name)


def _first_column(table: CellGrid, title: str, note: str) -> CellGrid:
    """As bars, the highest first."""
    rows = sorted(
        zip(table.rows, table.cells, strict=True),
        key=lambda row: (row[1][0].value is None, -(row[1][0].value or 0)),
    )
    names, cells = [name for name, _ in rows], [own[:1] for _, own in rows]
    return replace(
        table, title=title, style="bars", rows=names, columns=table.columns[:1], cells=cells, note=note
    )
