"""How models' replies are drawn: the one in front, its steps, and the others in a line each."""

from collections.abc import Callable, Sequence
from html import escape

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from medreview.domain.run import AnswerKind, ErrorTag, ReplyMark
from medreview.scoring.inspection import ReplyStep, ShownReply, clipped, in_words, reading_of, remarks
from medreview.scoring.results import Result
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import tag_action
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, column, label, row, set_role, show_text, tool_button

_LONGEST = 320


class ReplyCard(QFrame):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "inset")
        self.heading, self.text, self.reading = label(wrap=True), label(wrap=True), label(wrap=True)
        for rich in (self.heading, self.reading):
            rich.setTextFormat(Qt.TextFormat.RichText)
        self.remarks, self.notes = label(role="warning", wrap=True), label(role="quiet", wrap=True)
        self.overrule = actions.button("reply.reading", "Overrule ▾", "link")
        self._whole = actions.button("reply.whole", "Whole reply", "link")
        self._grades = [
            actions.button("reply.right", "✓ Right", "letter"),
            actions.button("reply.wrong", "✗ Wrong", "letter"),
        ]
        tags = [actions.button(tag_action(tag), tag.capitalize(), "letter") for tag in ErrorTag]
        for button in (*tags, *self._grades):
            button.setMinimumWidth(30)  # They give way in a narrow panel.
        self._marking = QWidget()
        self._marking.setLayout(
            column(
                row(
                    *self._grades,
                    self.overrule,
                    STRETCH,
                    actions.button("reply.note", "Note", "link"),
                    spacing=3,
                ),
                row(*tags[:3], STRETCH, spacing=3),
                row(*tags[3:5], STRETCH, spacing=3),
                row(*tags[5:], STRETCH, spacing=3),
                spacing=3,
            )
        )
        top = row(self.heading, self._whole)
        top.setStretch(0, 1)
        self.setLayout(
            column(top, self.text, self.reading, self.remarks, self._marking, self.notes, margin=8)
        )

    def show_answer(self, answer: ShownReply, steps_shown: bool) -> None:
        result, item, reply = answer.result, answer.item, answer.result.reply
        sign, colour = _sign_of(result)
        by = {"reviewer": ", by a reviewer", "judge": ", model-labelled"}.get(result.decided_by, "")
        self.heading.setText(
            f"<span style='color:{colour}'>{sign}&nbsp;{result.status.label.capitalize()}{by}</span> &nbsp;"
            f"<b>{escape(answer.run.name)}</b>"
        )
        text = (reply.text.strip() or reply.failure) if reply else ""
        self.text.setText(clipped(text, _LONGEST // 2 if steps_shown else _LONGEST) or "(no reply)")
        self._whole.setVisible(self.text.text() != text != "" or answer.is_agents)
        reference = item.sample.answer if item.kind is AnswerKind.NUMBER else in_words(item.reference, item)
        lines = {"Reference, corrected" if item.correction else "Reference": clipped(reference, 120)}
        if item.kind is not AnswerKind.TEXT or answer.mark.reading is not None:
            lines = {"Read as": reading_of(result, item)} | lines
        self.reading.setText(
            "<br>".join(
                f"<span style='color:{theme.QUIET}'>{name}:</span> {escape(said)}"
                for name, said in lines.items()
            )
        )
        warnings = list(remarks(result))
        if result.status == "stale":
            warnings.insert(0, "It answered this question before its wording or options changed.")
        show_text(self.remarks, "\n".join(warnings))
        others = [
            tag for mark in result.marks if mark.reader_id != answer.mark.reader_id for tag in mark.tags
        ]
        notes = [clipped(mark.note, _LONGEST) for mark in result.marks if mark.note]
        if others:
            notes.append(f"Other reviewers’ tags: {', '.join(dict.fromkeys(others))}")
        show_text(self.notes, "\n".join(notes))
        self._marking.setVisible(answer.takes_marks)
        for button in self._grades:
            button.setVisible(item.kind is not AnswerKind.CHOICE)


def _sign_of(result: Result) -> tuple[str, str]:
    """With its colour."""
    if result.status == "right":
        return "✓", theme.ADDED
    if result.status == "wrong":
        return "✗", theme.REMOVED
    if result.correct is None:
        return "–", theme.QUIET
    return "?", theme.WARNING


class ReplyStepRow(QFrame):
    def __init__(
        self, index: int, choose: Callable[[int], object], mark: Callable[[int, bool], object]
    ) -> None:
        super().__init__()
        self._index, self._choose = index, choose
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.text, self.detail = label(wrap=True), label(role="quiet", wrap=True)
        self.remark = label(role="warning", wrap=True)
        self.right = tool_button("✓", lambda: mark(index, True), "This is right")
        self.wrong = tool_button("✗", lambda: mark(index, False), "This is wrong")
        texts = column(self.text, self.detail, self.remark, spacing=0)
        self._number = label(role="quiet")
        layout = row(self._number, texts, self.right, self.wrong, margin=2, spacing=3)
        layout.setStretch(1, 1)
        for at in (0, 2, 3):
            if item := layout.itemAt(at):
                item.setAlignment(Qt.AlignmentFlag.AlignTop)
        for button in (self.right, self.wrong):
            button.setCheckable(True)
        self.setLayout(layout)

    def show_step(self, step: ReplyStep, answer: ShownReply, is_chosen: bool) -> None:
        def mark_in(view: Result | ReplyMark) -> bool | None:
            return view.stages.get(step.stage.key) if step.stage else view.steps.get(self._index)

        own, standing = mark_in(answer.mark), mark_in(answer.result)
        remarks = [step.fault]
        if self._index == answer.result.first_wrong_step:
            remarks.append("The first wrong step.")
        if own is None and standing is not None:
            by_reviewer = any(mark_in(mark) is not None for mark in answer.result.marks)
            who = "another reviewer" if by_reviewer else "a judge (model-labelled)"
            remarks.append(f"Marked {'right' if standing else 'wrong'} by {who}.")
        self._number.setText("•" if step.stage else str(self._index + 1))
        self.text.setText(step.text)
        lead = "Reference:" if step.stage else "→"
        show_text(self.detail, f"{lead} {step.detail}" if step.detail else "")
        show_text(self.remark, " ".join(filter(None, remarks)))
        for button, means in ((self.right, True), (self.wrong, False)):
            button.setChecked(own is means)
            button.setVisible(answer.takes_marks)
        set_role(self, "chosen row" if is_chosen else "row")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(self._index)


class ReplyList(QWidget):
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
                sign, colour = _sign_of(answer.result)
                said = answer.result.status.label
                if answer.result.parsed.reading == "parsed":
                    said = reading_of(answer.result, answer.item)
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
        at = int(event.position().y()) // self.line
        if at < len(self.answers):
            self._choose(self.answers[at])
