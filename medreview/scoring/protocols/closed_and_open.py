"""VQA-RAD and SLAKE, as papers since LLaVA-Med report them: accuracy if closed, and token recall if open."""

import re
from collections import Counter

from medreview.domain.run import AnswerKind
from medreview.evidence.replies.reading import read_reply
from medreview.evidence.reports.radgraph import RadGraph
from medreview.scoring.board import RESAMPLED, Board, Sheet
from medreview.scoring.figure import Cell
from medreview.scoring.protocols.protocol import Protocol, Scores, asked_of, f1, mean_of, said_in, share_of
from medreview.scoring.results import Result, ScoredSample

# A decimal and "can't" stay whole. Chinese and Japanese go by character.
_TOKEN = re.compile(r"[\u3040-\u9fff]|\d+\.\d+|[^\W_\u3040-\u9fff]+(?:'[a-z]+)?")
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS)} | {"none": "0"}
_ARTICLES = ("a", "an", "the")
_CAPTIONS = {
    "closed_accuracy": "Closed accuracy",
    "open_recall": "Open recall",
    "yes_no_accuracy": "Yes or no accuracy",
    "token_f1": "Token F1, all",
    "exact_match": "Exact match, all",
}
_NOTE = (
    "The benchmark’s own file says which questions are closed. Open recall is the share of the reference’s "
    "words that a reply uses, so a long reply does well even when it is wrong. Token F1 also counts the "
    f"reply’s other words against it. Grades and synonyms play no part. {RESAMPLED}"
)


def tokens(text: str) -> list[str]:
    """In lower case, with digits for small numbers, and without punctuation or articles."""
    found = [_DIGITS.get(word, word) for word in _TOKEN.findall(text.lower())]
    return [word for word in found if word not in _ARTICLES] or found


def token_recall(said: list[str], true: list[str]) -> float:
    used = set(said)
    return sum(word in used for word in true) / len(true) if true else 0.0


def token_f1(said: list[str], true: list[str]) -> float:
    return f1((Counter(said) & Counter(true)).total(), len(said), len(true))


def _is_closed(item: ScoredSample) -> bool:
    """By the file's label, which VQA-RAD's workbook calls A_TYPE. Without one, by the kind of answer."""
    label = str(item.extra("answer_type") or item.extra("A_TYPE") or "").strip().lower()
    if label in ("closed", "open"):
        return label == "closed"
    return item.kind in (AnswerKind.YES_NO, AnswerKind.CHOICE)


def _is_right(item: ScoredSample, result: Result, said: list[str], true: list[str]) -> bool:
    """Yes and no are read, since the published search for "no" also finds "normal" and "cannot"."""
    if result.reply and item.kind in (AnswerKind.YES_NO, AnswerKind.CHOICE) and item.reference.value:
        return read_reply(result.reply, item.sample).value == item.reference.value
    return bool(true) and f" {' '.join(true)} " in f" {' '.join(said)} "


def _cells(board: Board, sheet: Sheet) -> dict[str, Cell]:
    closed, yes_or_no, recall, overlap, exact = {}, {}, {}, {}, {}
    for place in asked_of(board, sheet):
        item, result = board.items[place], sheet.results[place]
        said, true = tokens(said_in(result)), tokens(item.sample.given_answer)
        overlap[place], exact[place] = token_f1(said, true), bool(true) and said == true
        if _is_closed(item):
            closed[place] = _is_right(item, result, said, true)
        else:
            recall[place] = token_recall(said, true)
        if item.kind is AnswerKind.YES_NO:
            yes_or_no[place] = _is_right(item, result, said, true)
    return {
        "closed_accuracy": share_of(board, sheet, closed),
        "open_recall": mean_of(board, sheet, recall),
        "yes_no_accuracy": share_of(board, sheet, yes_or_no),
        "token_f1": mean_of(board, sheet, overlap),
        "exact_match": share_of(board, sheet, exact),
    }


def _score(board: Board, _: RadGraph | None) -> Scores:
    warnings = []
    if len({item.extra("q_lang") for item in board.items} - {None}) > 1:
        warnings.append("These questions are in several languages. Most papers use SLAKE’s English ones.")
    return Scores({sheet.name: _cells(board, sheet) for sheet in board.sheets}, warnings=warnings)


VQA_RAD = Protocol("VQA-RAD", _CAPTIONS, _NOTE, _score)
SLAKE = Protocol("SLAKE", _CAPTIONS, _NOTE, _score)
