"""One model's reply: what it said, how it was read and scored, and the reviewer's tags."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from medreview.domain.run import AnswerKind, ErrorTag
from medreview.scoring.inspection import ShownReply, clipped, in_words, reading_of, remarks
from medreview.ui.review.replies.rows import sign_of
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import tag_action
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, column, label, row, show_text

_LONGEST = 320


class ReplyCard(QFrame):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "bar")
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
                row(*tags[3:], STRETCH, spacing=3),
                spacing=3,
            )
        )
        top = row(self.heading, self._whole)
        top.setStretch(0, 1)
        self.setLayout(
            column(top, self.text, self.reading, self.remarks, self._marking, self.notes, margin=6)
        )

    def show_answer(self, answer: ShownReply, steps_shown: bool) -> None:
        result, item, reply = answer.result, answer.item, answer.result.reply
        sign, colour = sign_of(result)
        by = {"reviewer": ", by a reviewer", "judge": ", model-labelled"}.get(result.decided_by, "")
        self.heading.setText(
            f"<span style='color:{colour}'>{sign}&nbsp;{result.status.capitalize()}{by}</span> &nbsp;"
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
        stale = ["It answered this question before its wording or options changed."] * (
            result.status == "stale"
        )
        show_text(self.remarks, "\n".join([*stale, *remarks(result)]))
        others = [
            tag for mark in result.marks if mark.reader_id != answer.mark.reader_id for tag in mark.tags
        ]
        notes = [clipped(mark.note, _LONGEST) for mark in result.marks if mark.note]
        notes += [f"Other reviewers’ tags: {', '.join(dict.fromkeys(others))}"] * bool(others)
        show_text(self.notes, "\n".join(notes))
        self._marking.setVisible(answer.takes_marks)
        for button in self._grades:
            button.setVisible(item.kind is not AnswerKind.CHOICE)
