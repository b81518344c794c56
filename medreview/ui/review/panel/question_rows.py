"""The case's other questions, on a line each."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from medreview.domain.verdict import Verdict
from medreview.domain.wording import counted
from medreview.review.visible import CaseQuestion
from medreview.ui.review.key_buttons import draw_plate
from medreview.ui.review.painted_rows import PaintedRows
from medreview.ui.widgets import theme
from medreview.ui.widgets.icons import icon

_SIGNS = {
    Verdict.CONSISTENT: ("check-circle", theme.GREEN.text),
    Verdict.CONTRADICTORY: ("x-circle", theme.RED.text),
    Verdict.UNCERTAIN: ("question", theme.AMBER.text),
}
_ANSWERS_SHARE = 0.36  # Of a line, unless the question leaves more.
_LONGEST = 200  # Characters. No line has room for more, and measuring them takes time.


class QuestionRows(PaintedRows[CaseQuestion]):
    row_height = 38

    def __init__(self, open_question: Callable[[int], object]) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.chosen.connect(lambda index: open_question(self.rows[index].position))

    def paint_row(self, painter: QPainter, area: QRect, row: CaseQuestion, is_hovered: bool) -> None:
        size = area.width(), area.height()
        painter.drawPixmap(area.topLeft(), _picture(row, size, self.devicePixelRatioF(), is_hovered))

    def draw_ahead(self, rows: Iterable[CaseQuestion]) -> None:
        for row in rows:
            _picture(row, (self.width(), self.line), self.devicePixelRatioF(), False)

    def tip(self, row: CaseQuestion) -> str:
        return _tip(row)


@lru_cache(maxsize=64)
def _picture(question: CaseQuestion, size: tuple[int, int], ratio: float, is_hovered: bool) -> QPixmap:
    """A verdict moves every line, and setting their text again would take a fifth of its time."""
    area = QRect(0, 0, *size)
    picture = QPixmap(area.size() * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(QColor(theme.PANEL))
    with QPainter(picture) as painter:
        painter.setFont(theme.font(13))
        if is_hovered:
            draw_plate(painter, area.adjusted(0, 2, 0, -2), theme.CARD, theme.CARD, 6)
        _draw(painter, area.adjusted(8, 0, -8, 0), question)
    return picture


def _draw(painter: QPainter, area: QRect, question: CaseQuestion) -> None:
    metrics, side, cut = painter.fontMetrics(), theme.scaled(18), Qt.TextElideMode.ElideRight
    icon(*_sign(question)).paint(painter, QRect(area.left(), area.top(), side, area.height()))
    area.setLeft(area.left() + side + 8)
    asked, answer = (" ".join(text[:_LONGEST].split()) for text in (question.question, _answer(question)))
    is_done = (question.verdict or question.is_settled) and not question.is_overtaken
    marks = _marks(question)
    spare = area.width() - metrics.horizontalAdvance(asked) - len(marks) * (side + 4) - 12
    answer = metrics.elidedText(answer, cut, max(spare, round(area.width() * _ANSWERS_SHARE)))
    painter.setPen(QColor(theme.SECONDARY if is_done else theme.TEXT))
    painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, answer)
    area.setRight(area.right() - metrics.horizontalAdvance(answer) - 6)
    for mark in marks:
        width = theme.scaled(16)
        icon(*mark).paint(painter, QRect(area.right() - width, area.top(), width, area.height()))
        area.setRight(area.right() - width - 4)
    painter.setPen(QColor(theme.QUIET if is_done else theme.SECONDARY))
    if question.is_settled or question.is_overtaken:
        words = area.adjusted(0, 3, 0, -3)
        painter.drawText(words, Qt.AlignmentFlag.AlignTop, metrics.elidedText(asked, cut, area.width() - 6))
        painter.setFont(theme.font(11))
        said, colour = _second_line(question)
        painter.setPen(QColor(colour))
        painter.drawText(
            words, Qt.AlignmentFlag.AlignBottom, painter.fontMetrics().elidedText(said, cut, area.width() - 6)
        )
        return
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, metrics.elidedText(asked, cut, area.width() - 6))


def _second_line(question: CaseQuestion) -> tuple[str, str]:
    """Its words and colour."""
    if question.is_overtaken:
        return "Evidence changed · read again", theme.AMBER.text
    if question.is_as_corrected:
        return "Settled · now as you corrected it", theme.BLUE.text
    is_new = _answer(question) != question.answer
    return "Settled by evidence · new answer" if is_new else "Settled by evidence", theme.BLUE.text


def _answer(question: CaseQuestion) -> str:
    if question.is_settled and question.by_evidence:
        return question.by_evidence.new_answer or question.answer
    return question.answer


def _sign(question: CaseQuestion) -> tuple[str, str]:
    """An icon's name and colour."""
    if question.is_overtaken:
        return "circle", theme.AMBER.text
    if question.verdict:
        return _SIGNS[question.verdict]
    if question.is_settled:
        return "circle-half", theme.BLUE.text
    if question.is_skipped:
        return "arrow-circle-right", theme.QUIET
    return "circle", theme.QUIET


def _marks(question: CaseQuestion) -> list[tuple[str, str]]:
    """Before its answer, from right to left."""
    marks = []
    if question.has_draft:
        marks.append(("pencil-simple", theme.BLUE.text))
    elif question.is_corrected:
        marks.append(("pencil-simple", theme.QUIET))
    if question.is_flagged and not question.is_corrected:
        marks.append(("flag", theme.AMBER.text))
    if question.is_held_back:
        marks.append(("prohibit", theme.RED.text))
    if question.twins:
        marks.append(("copy", theme.QUIET))
    return marks


def _tip(question: CaseQuestion) -> str:
    states = {
        str(question.verdict): question.verdict is not None,
        "corrected": question.is_corrected,
        "a draft is not saved yet": question.has_draft,
        "skipped": question.is_skipped and not question.verdict,
        "settled by evidence, and not read": question.is_settled and not question.is_as_corrected,
        "settled, since a new version made it as you corrected it": question.is_as_corrected,
        "the evidence gave it this new answer": _answer(question) != question.answer,
        "held back by evidence that you rejected": question.is_held_back,
        "held back until you read it again, as its evidence has changed": question.is_overtaken,
        "flagged": question.is_flagged,
        f"its verdict also goes to {counted(question.twins, 'twin')}": question.twins > 0,
    }
    state = ", ".join(words for words, holds in states.items() if holds).capitalize()
    return "\n".join(filter(None, (question.question, _answer(question)[:400], state)))
