"""Open answers: who has graded them, and how their words overlap with the reference's."""

import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from rapidfuzz.distance import LCSseq

from medreview.domain.run import AnswerKind
from medreview.scoring.board import NOTHING, Board, Places, Sheet
from medreview.scoring.figures import Cell, Figure
from medreview.scoring.results import Item, Result, Status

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


def bleu(said: Sequence[str], references: Sequence[str]) -> float:
    from sacrebleu.metrics.bleu import BLEU

    return float(BLEU(lowercase=True, force=True).corpus_score(said, [references]).score) / 100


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
        waiting = sheet.having(Status.UNGRADED, Status.UNMATCHED)[asked]
        return {
            "Right by reviewers": board.accuracy(sheet, asked[by == "reviewer"]),
            "Right by judges": board.accuracy(sheet, asked[by == "judge"]),
            "Same as the reference": board.count(
                sheet, asked[(by == "") & sheet.having(Status.RIGHT)[asked]]
            ),
            "Not graded": board.count(sheet, asked[waiting]),
        }

    def kept(sheet: Sheet) -> dict[str, dict[str, Cell]]:
        key = "text", sheet.name, tuple(_said(result) for _, result in sheet.reviewed if result.decided_by)
        if key not in board.kept:
            terms, prose = sheet.answered(texts[~is_prose]), sheet.answered(texts[is_prose])
            board.kept[key] = {"terms": _terms(board, sheet, terms), "prose": _prose(board, sheet, prose)}
            board.kept[key]["keywords"] = _keywords(board, sheet, sheet.answered(texts))
        rows: dict[str, dict[str, Cell]] = board.kept[key]
        return rows

    partial = "Partial: one text holds the other, in whole words. It never makes an answer right."
    return [
        *board.table("Grades", grading, "A judge’s grades are model-labelled. A reviewer’s overrule them."),
        *board.table("Short answers", lambda sheet: kept(sheet)["terms"], partial),
        *board.table("Text overlap", lambda sheet: kept(sheet)["prose"], _OVERLAP),
        *board.table("Keywords", lambda sheet: kept(sheet)["keywords"], "The mean share that a reply names."),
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


def _prose(board: Board, sheet: Sheet, places: Places) -> dict[str, Cell]:
    tasks = board.groups(lambda item: item.sample.task, places)
    row = {}
    for task, own in (
        {f"{name}: ": own for name, own in tasks.items()} if 1 < len(tasks) <= 3 else {"": places}
    ).items():
        pairs = _pairs(board, sheet, own)
        score = bleu(*zip(*pairs, strict=True)) if pairs else None
        row[f"{task}BLEU-4"] = NOTHING if score is None else board.figure(sheet, f"{score:.1%}", score, own)
        row[f"{task}ROUGE-L"] = board.mean(sheet, own, [rouge_l(*pair) for pair in pairs])
    return row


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
