"""The rows under a reply: its steps, and the other models' replies in a line each."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from medreview.scoring.inspection import ReplyStep, ShownReply, reading_of
from medreview.scoring.results import Result
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import column, label, row, set_role, show_text, tool_button


def sign_of(result: Result) -> tuple[str, str]:
    """With its colour."""
    by_status = {"right": ("✓", theme.ADDED), "wrong": ("✗", theme.REMOVED)}
    return by_status.get(
        result.status, ("–", theme.QUIET) if result.correct is None else ("?", theme.WARNING)
    )


class StepRow(QFrame):
    def __init__(
        self, index: int, choose: Callable[[int], object], mark: Callable[[int, bool], object]
    ) -> None:
        super().__init__()
        self._index, self._choose = index, choose
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.text, self.detail = label(wrap=True), label(role="quiet", wrap=True)
        self.remark = label(role="warning", wrap=True)
        self.right = tool_button("✓", lambda: mark(index, True), "This step is right")
        self.wrong = tool_button("✗", lambda: mark(index, False), "This step is wrong")
        texts = column(self.text, self.detail, self.remark, spacing=0)
        layout = row(label(str(index + 1), "quiet"), texts, self.right, self.wrong, margin=2, spacing=3)
        layout.setStretch(1, 1)
        for at in (0, 2, 3):
            if item := layout.itemAt(at):
                item.setAlignment(Qt.AlignmentFlag.AlignTop)
        for button in (self.right, self.wrong):
            button.setCheckable(True)
        self.setLayout(layout)

    def show_step(self, step: ReplyStep, answer: ShownReply, is_chosen: bool) -> None:
        own, standing = answer.mark.steps.get(self._index), answer.result.steps
        remarks = [step.fault]
        if self._index == min((at for at, is_right in standing.items() if not is_right), default=None):
            remarks.append("The first wrong step.")
        if own is None and self._index in standing:
            by_reviewer = any(self._index in mark.steps for mark in answer.result.marks)
            who = "another reviewer" if by_reviewer else "a judge (model-labelled)"
            remarks.append(f"Marked {'right' if standing[self._index] else 'wrong'} by {who}.")
        self.text.setText(step.text)
        show_text(self.detail, step.detail and f"→ {step.detail}")
        show_text(self.remark, " ".join(filter(None, remarks)))
        for button, means in ((self.right, True), (self.wrong, False)):
            button.setChecked(own is means)
            button.setVisible(answer.takes_marks)
        set_role(self, "chosen row" if is_chosen else "row")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(self._index)


class AnswerList(QWidget):
    """Painted, because there may be thirty."""

    def __init__(self, choose: Callable[[ShownReply], object]) -> None:
        super().__init__()
        self._choose = choose
        self.answers: Sequence[ShownReply] = ()
        self._front: ShownReply | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def line(self) -> int:
        return self.fontMetrics().height() + 4

    def show_answers(self, answers: Sequence[ShownReply], front: ShownReply) -> None:
        self.answers, self._front = answers, front
        self.setFixedHeight(len(answers) * self.line)
        self.setVisible(len(answers) > 1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, middle = self.fontMetrics(), self.width() // 2
        with QPainter(self) as painter:
            for at, answer in enumerate(self.answers):
                area = QRect(0, at * self.line, self.width(), self.line)
                if not area.intersects(event.rect()):
                    continue
                if answer is self._front:
                    painter.fillRect(area, self.palette().highlight())
                sign, colour = sign_of(answer.result)
                said = (
                    reading_of(answer.result, answer.item)
                    if answer.result.parsed.reading == "parsed"
                    else answer.result.status
                )
                for text, pen, left, right, cut in (
                    (sign, colour, 4, 22, Qt.TextElideMode.ElideNone),
                    (answer.run.name, theme.QUIET, 22, middle, Qt.TextElideMode.ElideMiddle),
                    (said, theme.TEXT, middle + 6, self.width(), Qt.TextElideMode.ElideRight),
                ):
                    painter.setPen(QColor(pen))
                    place = QRect(left, area.top(), right - left, self.line)
                    painter.drawText(
                        place, Qt.AlignmentFlag.AlignVCenter, metrics.elidedText(text, cut, place.width())
                    )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (at := int(event.position().y()) // self.line) < len(self.answers):
            self._choose(self.answers[at])
