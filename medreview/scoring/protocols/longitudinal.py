"""LoMeVQA's scores, and two that compare what texts say about findings: our own, and F1-RadGraph."""

from collections.abc import Set as AbstractSet
from functools import cache

import numpy as np

from medreview.domain.run import AnswerKind
from medreview.evidence.reports import Mention, read_report
from medreview.evidence.reports.radgraph import RadGraph
from medreview.scoring.board import NOTHING, Board, Sheet
from medreview.scoring.figure import Cell
from medreview.scoring.figures.open_answers import bleu, rouge_l
from medreview.scoring.protocols.protocol import Protocol, Scores, asked_of, f1, mean_of, said_in

_Texts = dict[int, tuple[str, str]]  # By place: the reply and the reference.
# How much of a statement must agree: its first two parts, three, or all four.
_PARTS = {"finding_f1": 2, "finding_side_f1": 3, "finding_side_change_f1": 4}
_GRAPH_KEYS = ("radgraph_f1_simple", "radgraph_f1", "radgraph_f1_complete")
_CAPTIONS = {
    "progress_accuracy": "Progress accuracy",
    "iou": "Mean IoU",
    "bleu_4": "BLEU-4",
    "rouge_l": "ROUGE-L",
    "finding_f1": "MedReview F1: findings",
    "finding_side_f1": "MedReview F1: with sides",
    "finding_side_change_f1": "MedReview F1: with sides and changes",
    "radgraph_f1": "F1-RadGraph",
    "radgraph_f1_simple": "F1-RadGraph, simple",
    "radgraph_f1_complete": "F1-RadGraph, complete",
}
_NOTE = (
    "MedReview F1 is our own measure, and no published figure can be compared with it. Our report reader "
    "lists the chest findings in the reply and in the reference, and F1 says how far the two lists agree: on "
    "the finding, then on its side too, then on its change too. F1-RadGraph needs a file of RadGraph’s "
    "output for both texts."
)


def _statement(mention: Mention) -> tuple[str | None, ...]:
    return mention.finding, mention.state, mention.side, mention.change.direction if mention.change else None


def _set_f1(said: AbstractSet[object], true: AbstractSet[object]) -> float:
    return f1(len(said & true), len(said), len(true))


def _graph_f1s(graphs: RadGraph, said: str, true: str) -> list[float] | None:
    """At RadGraph's three levels. None if either text has no graph."""
    reply, reference = graphs.relations_in(said) if said else set(), graphs.relations_in(true)
    if reply is None or reference is None:
        return None
    entities = [{each[:2] for each in graph} for graph in (reply, reference)]
    whether_related = [{(*each[:2], len(each) > 2) for each in graph} for graph in (reply, reference)]
    return [_set_f1(*entities), _set_f1(*whether_related), _set_f1(reply, reference)]


def _closed_cells(board: Board, sheet: Sheet, asked: list[int]) -> dict[str, Cell]:
    kinds = {place: board.items[place].kind for place in asked}
    progress = [
        place
        for place, kind in kinds.items()
        if kind is AnswerKind.CHANGE or (board.items[place].sample.task or "").upper() == "PC"
    ]
    ious = {at: sheet.results[at].iou or 0.0 for at, kind in kinds.items() if kind is AnswerKind.BOXES}
    return {
        "progress_accuracy": board.accuracy(sheet, np.array(progress, np.intp)),
        "iou": mean_of(board, sheet, ious),
    }


def _overlap_cells(board: Board, sheet: Sheet, texts: _Texts) -> dict[str, Cell]:
    if not texts:
        return {"bleu_4": NOTHING, "rouge_l": NOTHING}
    score = bleu(*zip(*texts.values(), strict=True))
    return {
        "bleu_4": board.figure(sheet, f"{score:.1%}", score, np.array(list(texts), np.intp)),
        "rouge_l": mean_of(board, sheet, {place: rouge_l(*pair) for place, pair in texts.items()}),
    }


def _score(board: Board, graphs: RadGraph | None) -> Scores:
    @cache
    def statements(text: str, parts: int = 4) -> set[tuple[str | None, ...]]:
        if parts < 4:
            return {each[:parts] for each in statements(text)}
        return set(map(_statement, read_report(text)))

    cells, warnings = {}, []
    for sheet in board.sheets:
        asked = asked_of(board, sheet)
        texts = {
            place: (said_in(sheet.results[place]), board.items[place].sample.answer)
            for place in asked
            if board.items[place].kind is AnswerKind.TEXT
        }
        row = cells[sheet.name] = _closed_cells(board, sheet, asked) | _overlap_cells(board, sheet, texts)
        for key, parts in _PARTS.items():
            scores = {
                place: _set_f1(statements(said, parts), statements(true, parts))
                for place, (said, true) in texts.items()
                if statements(true)
            }
            row[key] = mean_of(board, sheet, scores)
        levels = {at: each for at in texts if graphs and (each := _graph_f1s(graphs, *texts[at]))}
        for level, key in enumerate(_GRAPH_KEYS):
            row[key] = mean_of(board, sheet, {place: each[level] for place, each in levels.items()})
        if graphs and len(levels) < len(texts):
            warnings.append(
                f"F1-RadGraph leaves out {len(texts) - len(levels):,} of {sheet.name}’s {len(texts):,} "
                "texts, because the RadGraph file lacks the reply or its reference."
            )
    return Scores(cells, warnings=warnings)


LOMEVQA = Protocol("LoMeVQA", _CAPTIONS, _NOTE, _score, takes_graphs=True)
