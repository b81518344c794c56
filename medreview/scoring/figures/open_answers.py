"""Open answers: who has graded them, and how their words overlap with the reference's."""

import re
from collections.abc import Callable
from functools import lru_cache
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz.distance import LCSseq

from medreview.domain.run import AnswerKind
from medreview.scoring.board import Board, Places, Sheet
from medreview.scoring.figures.figure import Cell, CellGrid, Figure
from medreview.scoring.results import Item, ReplyStatus, Result

if TYPE_CHECKING:
    from sacrebleu.metrics.bleu import BLEU

_Row = Callable[[Board, Sheet, Places], dict[str, Cell]]

_MOST_TASKS = 4
_LONGEST = 20_000  # Characters of a reply that are compared.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")  # Chinese and Japanese go by character.
_OVERLAP = (
    "Overlap of words says little about meaning: “no effusion” is close to “effusion”. BLEU-4 is over the "
    "whole set, ROUGE-L the mean F1, and a missing reply scores 0."
)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def rouge_l(said: str, reference: str) -> float:
    first, second = words(said), words(reference)
    return 2 * LCSseq.similarity(first, second) / (len(first) + len(second)) if first and second else 0.0


@lru_cache(256)
def bleu(said: tuple[str, ...], references: tuple[str, ...]) -> float:
    return float(_bleu_against(references).corpus_score(said, None).score) / 100


@lru_cache(_MOST_TASKS)
def _bleu_against(references: tuple[str, ...]) -> "BLEU":
    from sacrebleu.metrics.bleu import BLEU

    return BLEU(lowercase=True, force=True, references=[references])


def holds_phrase(text: str, phrase: str) -> bool:
    """In whole words, so that "regular" is not found in "irregular"."""
    sought = words(phrase)
    return bool(sought) and f" {' '.join(sought)} " in f" {' '.join(words(text))} "


def figures(board: Board) -> list[Figure]:
    texts = board.where(lambda item: item.kind is AnswerKind.TEXT)
    is_prose = np.array([board.items[place].is_prose for place in texts], bool)

    def grading(sheet: Sheet) -> dict[str, Cell]:
        asked = sheet.answered(texts)
        by = np.array([sheet.results[place].decided_by for place in asked], str)
        waiting = sheet.having(ReplyStatus.UNGRADED, ReplyStatus.UNMATCHED)[asked]
        return {
            "Right by reviewers": board.accuracy(sheet, asked[by == "reviewer"]),
            "Right by judges": board.accuracy(sheet, asked[by == "judge"]),
            "Same as the reference": board.count(
                sheet, asked[(by == "") & sheet.having(ReplyStatus.RIGHT)[asked]]
            ),
            "Not graded": board.count(sheet, asked[waiting]),
        }

    def table(title: str, row_of: _Row, places: Places, note: str) -> list[CellGrid]:
        return board.table(title, lambda sheet: row_of(board, sheet, sheet.answered(places)), note)

    prose = board.groups(lambda item: item.sample.task or "not given", texts[is_prose])
    by_task = {f"Text overlap: {task}": places for task, places in prose.items()}
    overlaps = by_task if 1 < len(prose) <= _MOST_TASKS else {"Text overlap": texts[is_prose]}
    partial = "Partial: one text holds the other, in whole words. It never makes an answer right."
    return [
        *board.table("Grades", grading, "A judge’s grades are model-labelled. A reviewer’s overrule them."),
        *table("Short answers", _terms, texts[~is_prose], partial),
        *table("Keywords", _keywords, texts, "The mean share of a question’s keywords that the reply names."),
        *(grid for title, places in overlaps.items() for grid in table(title, _overlap, places, _OVERLAP)),
    ]


def _said(result: Result) -> str:
    return str(result.parsed.value or "")[:_LONGEST]


def _pairs(board: Board, sheet: Sheet, places: Places) -> list[tuple[str, str]]:
    return [(_said(sheet.results[at]), board.items[at].sample.answer) for at in places.tolist()]


def _terms(board: Board, sheet: Sheet, places: Places) -> dict[str, Cell]:
    partial = [
        holds_phrase(said, true) or holds_phrase(true, said) for said, true in _pairs(board, sheet, places)
    ]
    return {"Partial match": board.share(sheet, places, partial)}


def _overlap(board: Board, sheet: Sheet, places: Places) -> dict[str, Cell]:
    if not (pairs := _pairs(board, sheet, places)):
        return {}
    score = bleu(*zip(*pairs, strict=True))
    return {
        "BLEU-4": board.figure(sheet, f"{score:.1%}", score, places),
        "ROUGE-L": board.mean(sheet, places, [rouge_l(*pair) for pair in pairs]),
    }


def _keywords(board: Board, sheet: Sheet, places: Places) -> dict[str, Cell]:
    recall = {
        place: fmean(holds_phrase(_said(sheet.results[place]), keyword) for keyword in keywords)
        for place in places.tolist()
        if (keywords := _keywords_of(board.items[place]))
    }
    return {"Keyword recall": board.mean(sheet, np.array(list(recall), np.intp), list(recall.values()))}


def _keywords_of(item: Item) -> list[str]:
    keywords = item.extra("eval_keywords")
    return list(map(str, keywords)) if isinstance(keywords, list) else []
