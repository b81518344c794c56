"""Samples on which the models agree with each other and not with the key."""

from collections import Counter

import numpy as np

from medreview.domain.flag import Flag, Severity
from medreview.domain.run import AnswerKind, Reading, Run
from medreview.scoring.board import Board
from medreview.scoring.results import TOLERANCE, ReplyStatus, Result, ScoredSample, relative_error

CHECK = "models agree"
LEAST_SHARE = 0.8  # Of the models that gave an answer.


def votes(run: Run) -> bool:
    """One that saw no image says nothing about it, and a reader has a verdict of their own."""
    return not run.is_text_only and run.reader_id is None


def flags(board: Board) -> dict[int, Flag]:
    """By sample number."""
    sheets = [sheet for sheet in board.sheets if votes(sheet.run)]
    wrong = np.sum([sheet.having(ReplyStatus.WRONG) for sheet in sheets], axis=0)
    right = np.sum([sheet.having(ReplyStatus.RIGHT) for sheet in sheets], axis=0)
    found = {}
    for place in np.flatnonzero((wrong > 1) & (wrong >= LEAST_SHARE * (wrong + right))).tolist():
        item, results = board.items[place], [sheet.results[place] for sheet in sheets]
        against = [
            each for each in results if each.correct is False and each.parsed.reading is Reading.PARSED
        ]
        answer, count = _commonest(item, against)
        total = wrong[place] + right[place]
        if count > 1 and count >= LEAST_SHARE * total:
            message = f"{count} of {total} models answer {answer}, against the reference."
            found[item.number] = Flag(item.uid, CHECK, Severity.WARNING, message)
    return found


def _commonest(item: ScoredSample, results: list[Result]) -> tuple[str, int]:
    values = [each.parsed.value for each in results if each.parsed.value is not None]
    if not values or item.kind in (AnswerKind.BOXES, AnswerKind.TEXT):
        return "", 0
    if item.kind is AnswerKind.NUMBER:
        numbers = sorted(map(float, values))
        middle = numbers[len(numbers) // 2]
        return f"about {middle:g}", sum(relative_error(each, middle) <= TOLERANCE for each in numbers)
    value, count = Counter(map(str, values)).most_common(1)[0]
    if value in item.sample.options:
        return f"{value} ({item.sample.options[value]})", count
    return f"“{value}”", count
