"""What a protocol is, and what several of them share."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from medreview.domain.run import Reading
from medreview.evidence.replies.wording import is_failure, without_thinking
from medreview.evidence.reports.radgraph import RadGraph
from medreview.scoring.board import Board, Sheet
from medreview.scoring.figure import Cell, Figure
from medreview.scoring.results import Result

_LONGEST = 20_000  # Characters of a reply that are compared.
_TAGGED = re.compile(r"<answer>((?:(?!<answer>).)*?)</answer>", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Scores:
    """Some runs by one protocol."""

    cells: Mapping[str, Mapping[str, Cell]]  # By run, then by the figure's key.
    figures: Sequence[Figure] = ()  # Any to show under the main table.
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Protocol:
    benchmark: str
    captions: Mapping[str, str]  # By the figure's key, which JSON carries and which never changes.
    note: str
    score: Callable[[Board, RadGraph | None], Scores] = field(repr=False)
    takes_graphs: bool = False


def asked_of(board: Board, sheet: Sheet) -> list[int]:
    """The places of the questions that the run was asked, and that have a reference answer."""
    places = sheet.answered(board.everything).tolist()
    return [place for place in places if board.items[place].reference.reading is not Reading.MISSING]


def said_in(result: Result) -> str:
    """The reply without its thinking. A failed call says nothing."""
    if result.reply is None or result.reply.failure or is_failure(result.reply.text.strip()):
        return ""
    text = without_thinking(result.reply.text.strip())[0][:_LONGEST]
    tagged = _TAGGED.findall(text)
    return tagged[-1].strip() if tagged else text


def share_of(board: Board, sheet: Sheet, hits: Mapping[int, bool]) -> Cell:
    """`hits` goes by place."""
    return board.share(sheet, np.array(list(hits), np.intp), list(hits.values()))


def mean_of(board: Board, sheet: Sheet, values: Mapping[int, float]) -> Cell:
    """`values` goes by place."""
    return board.mean(sheet, np.array(list(values), np.intp), list(values.values()))


def f1(shared: int, said: int, true: int) -> float:
    """From the numbers of things in both texts, in the reply and in the reference."""
    return 2 * shared / (said + true) if shared else 0.0
