"""The verdict keys with their definitions, then the reasons and the note."""

from math import ceil

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QGridLayout, QWidget

from medreview.domain.verdict import DEFINITIONS, Reason, Verdict
from medreview.review.loop import Review
from medreview.review.visible import Lifted
from medreview.ui.review.panel.editable_text import TextBox
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import reason_action
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, column, label, row, set_role, show_text, tool_button

_VERDICT_ACTIONS = {
    Verdict.CONSISTENT: "consistent",
    Verdict.CONTRADICTORY: "contradictory",
    Verdict.UNCERTAIN: "uncertain",
}


class KeyButton(QAbstractButton):
    """An action's key, its name and, if it has one, its definition."""

    def __init__(
        self, actions: Actions, action_id: str, text: str, definition: str = "", colour: str = theme.TEXT
    ) -> None:
        super().__init__()
        self._actions, self._id, self._definition, self._colour = actions, action_id, definition, colour
        self.is_chosen = False
        self.setText(text)
        self.setToolTip(definition)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self.run)
        actions.keys_changed.connect(self.update)

    def key(self) -> str:
        return self._actions.key(self._id)

    def run(self) -> None:
        self._actions[self._id].trigger()

    def set_chosen(self, chosen: bool) -> None:
        if chosen != self.is_chosen:
            self.is_chosen = chosen
            self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(
            metrics.horizontalAdvance(self.text()) + 45, metrics.height() * (2 if self._definition else 1) + 6
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            metrics, key, line = self.fontMetrics(), self.key(), self.fontMetrics().height()
            if self.is_chosen or self.underMouse():
                painter.setPen(QColor(theme.ACCENT) if self.is_chosen else Qt.PenStyle.NoPen)
                painter.setBrush(QColor("#24405f" if self.is_chosen else "#2c323b"))
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 4, 4)
            side = line + (10 if self._definition else 0)
            cap = QRect(4, (self.height() - side) // 2, max(side, metrics.horizontalAdvance(key) + 8), side)
            painter.setPen(QColor(self._colour if self._definition else "#59616b"))
            painter.setBrush(QColor("#15181d"))
            painter.drawRoundedRect(cap, 3, 3)
            painter.setPen(QColor(self._colour))
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, key)
            words = QRect(cap.right() + 7, 3, self.width() - cap.right() - 8, line)
            text = self.text()
            if self.is_chosen and not self._definition:
                text += " ✓"
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
            painter.setPen(QColor(theme.QUIET))
            font = painter.font()
            font.setPixelSize(round(font.pixelSize() * 0.88))
            painter.setFont(font)
            definition = painter.fontMetrics().elidedText(
                self._definition, Qt.TextElideMode.ElideRight, words.width()
            )
            painter.drawText(words.translated(0, line), Qt.AlignmentFlag.AlignVCenter, definition)


class VerdictBar(QFrame):
    def __init__(self, actions: Actions, home: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.review: Review | None = None
        self._home = home
        self.verdicts = {
            verdict: KeyButton(
                actions,
                action_id,
                f"{theme.VERDICT_MARKS[verdict][0]} {verdict.capitalize()}",
                DEFINITIONS[verdict],
                theme.VERDICT_MARKS[verdict][1],
            )
            for verdict, action_id in _VERDICT_ACTIONS.items()
        }
        self.reasons = {
            reason: KeyButton(actions, reason_action(reason), reason.capitalize()) for reason in Reason
        }
        grid = QGridLayout()
        grid.setSpacing(0)
        rows = ceil(len(self.reasons) / 2)
        for index, button in enumerate(self.reasons.values()):
            grid.addWidget(button, index % rows, index // rows)
        self.newer_reasons = label(role="quiet", wrap=True)
        self.note = TextBox(home.setFocus)
        self.note.setPlaceholderText(f"Note ({actions.key('note')})")
        self.note.textChanged.connect(self._noted)
        self.note.entered.connect(actions["save"].trigger)
        self.form = QWidget()
        ends = row(
            KeyButton(actions, "save", "Save  ", colour=theme.ACCENT),
            STRETCH,
            KeyButton(actions, "cancel", "Cancel "),
        )
        self.form.setLayout(column(grid, self.newer_reasons, self.note, ends))
        self._others = QWidget()
        self._defect = KeyButton(actions, "defect", "Right, with a defect      ")
        self.skip_button = KeyButton(actions, "skip", "Skip    ")
        self._others.setLayout(row(self._defect, self.skip_button, spacing=0))
        self.answer_button = KeyButton(
            actions,
            "save",
            "Store my answer",
            "Choose, write or draw it. It cannot be changed.",
            theme.ACCENT,
        )
        self.message = label(role="quiet", wrap=True)
        self.next_button = tool_button("", lambda: actions[self._what_next()[0]].trigger(), role="link")
        self.setLayout(
            column(
                self.answer_button,
                *self.verdicts.values(),
                self._others,
                self.form,
                self.message,
                self.next_button,
                margin=6,
                spacing=1,
            )
        )
        for widget in (self.form, self.answer_button, self.next_button):
            widget.hide()  # All at once, they would push the window past a small screen's edge.

    def refresh(self) -> None:
        if (review := self.review) is None:
            return
        form = review.form
        if form is None and self.note.hasFocus():
            self._home.setFocus()
        for verdict, button in self.verdicts.items():
            button.set_chosen(form is not None and form.verdict is verdict)
            button.setVisible(not review.is_blind and (form is None or form.verdict is verdict))
        chosen, note = (form.reasons, form.note) if form else ((), "")
        for reason, button in self.reasons.items():
            button.set_chosen(reason in chosen)
        show_text(
            self.newer_reasons, "\n".join(f"✓ {each.label}" for each in chosen if each.is_from_newer_version)
        )
        if self.note.toPlainText() != note:
            self.note.setPlainText(note)
        self.note.setReadOnly(review.saving)
        self.form.setVisible(form is not None)
        self._others.setVisible(form is None)
        self._defect.setVisible(not review.is_blind)
        self.answer_button.setVisible(review.is_blind)
        self.next_button.setText(self._what_next()[1])
        self.next_button.setVisible(0 < len(review.queue) == review.queue.decided and form is None)
        text, role = _message(review)
        self.message.setText(text or " ")  # An empty label would make the bar jump.
        set_role(self.message, role)

    def _what_next(self) -> tuple[str, str]:
        """Once every sample has its verdict."""
        if self.review and self.review.work.project.packet:
            return "finish", "Finish, and write the file to send back…"
        if self.review and Lifted.READS in self.review.lifted:
            return "page.curate", "Back to Curate"
        return "export", "Export the test set…"

    def _noted(self) -> None:
        if self.review and self.review.form and self.review.form.note != self.note.toPlainText():
            self.review.set_note(self.note.toPlainText())


class ObjectionBar(QFrame):
    """Stands in for the verdict bar beside models' replies, which need its room, until a verdict is begun."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.message = label(role="quiet", wrap=True)
        self.button = KeyButton(
            actions,
            "contradictory",
            "The reference is wrong…",
            "The sample then goes to adjudication.",
            theme.VERDICT_MARKS[Verdict.CONTRADICTORY][1],
        )
        self.setLayout(column(self.button, self.message, margin=4, spacing=1))

    def refresh(self, review: Review) -> None:
        text, role = _message(review)
        show_text(self.message, text)
        set_role(self.message, role)


def _message(review: Review) -> tuple[str, str]:
    """The line under a bar, and its role."""
    warnings = []
    if review.is_warning and review.message:
        warnings.append(review.message)
    if review.work.problem and not review.save_failed:
        warnings.append(f"Edits are not on the disk yet, and will be tried again. {review.work.problem}")
    if warnings:
        return f"⚠ {' '.join(warnings)}", "warning"
    return review.message, "quiet"
