"""The foot of the column: what is judged, and the three verdicts. Reasons and the note open above them."""

from math import ceil

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from medreview.domain.verdict import DEFINITIONS, Reason, Verdict
from medreview.review.loop import Images, Review
from medreview.review.visible import Lifted
from medreview.ui.review.key_buttons import DecisionButton, KeyButton
from medreview.ui.review.panel.editable_text import TextBox
from medreview.ui.review.panel.section import quiet_button
from medreview.ui.review.paragraph import Paragraph
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import reason_action
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, column, label, row, set_tone, show_text, tool_button

_TONES = {Verdict.CONSISTENT: theme.GREEN, Verdict.CONTRADICTORY: theme.RED, Verdict.UNCERTAIN: theme.AMBER}
_SUPPORT = "Do the images support"
_ASKING_WHY = {
    Verdict.CONSISTENT: "The answer is right. What is the defect?",
    Verdict.CONTRADICTORY: "What is wrong?",
    Verdict.UNCERTAIN: "Why can the images not settle it?",
}


class VerdictBar(QFrame):
    def __init__(self, actions: Actions, home: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "foot")
        self.review: Review | None = None
        self._actions, self._home = actions, home
        self._is_only_noting = False  # The form is open for its note, and no verdict is chosen yet.
        self._uid: str | None = None
        self.verdicts = {
            verdict: DecisionButton(actions, verdict.value, verdict.capitalize(), tone)
            for verdict, tone in _TONES.items()
        }
        for verdict, button in self.verdicts.items():
            button.setToolTip(DEFINITIONS[verdict])
        self.answer_button = DecisionButton(actions, "save", "Store my answer", theme.BLUE)
        self.skip_button = DecisionButton(actions, "skip", "Skip")
        self.sentence = Paragraph()
        self.note_button = quiet_button("Add a note", "chat-text", actions["note"].trigger)
        self.message = Paragraph("caption")
        self.next_button = tool_button("", lambda: actions[self._what_next()[0]].trigger(), role="link")
        self.form = self._form()
        layout = column(
            self.form,
            self.message,
            self.next_button,
            row(self.sentence, self.note_button, grow=self.sentence),
            row(*self.verdicts.values(), self.answer_button, self.skip_button, spacing=8),
            spacing=6,
        )
        layout.setContentsMargins(16, 10, 16, 16)
        self.setLayout(layout)
        for widget in (self.form, self.answer_button, self.skip_button, self.next_button):
            widget.hide()  # All at once, they would push the window past a small screen's edge.
        for action_id in ("defect", "contradictory", "uncertain"):
            actions[action_id].triggered.connect(self._verdict_chosen)

    def refresh(self) -> None:
        if (review := self.review) is None:
            return
        form = review.form
        uid = review.current.uid if review.current else None
        if uid != self._uid:  # A note that was left as a draft comes back without a verdict.
            self._uid = uid
            self._is_only_noting = form is not None and form.verdict is Verdict.CONSISTENT and bool(form.note)
        if form is None or form.reasons:
            self._is_only_noting = False
        if form is None and self.note.hasFocus():
            self._home.setFocus()
        for verdict, button in self.verdicts.items():
            button.set_chosen(form is not None and form.verdict is verdict and not self._is_only_noting)
            button.setVisible(not review.is_blind)
        self._show_form(review)
        self.answer_button.setVisible(review.is_blind)
        self.skip_button.setVisible(review.is_blind)
        self.note_button.setVisible(not review.is_blind and form is None and review.current is not None)
        self._show_sentence(review)
        self.next_button.setText(self._what_next()[1])
        is_done = review.queue.is_finished and not review.queue.filter.hides_any
        self.next_button.setVisible(is_done and form is None)
        show_message(self.message, review)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.review and event.size().width() != event.oldSize().width():
            self._show_sentence(self.review)

    def write_note(self) -> None:
        """A note goes with a verdict: the one that stands, or else whichever comes next."""
        review = self.review
        if review is None or review.current is None:
            return
        if review.form is None:
            standing = review.work.standing(review.current.number)
            verdict = Verdict.UNCERTAIN if review.images is Images.BROKEN else Verdict.CONSISTENT
            if standing and standing.verdict:
                verdict = standing.verdict
            review.begin(verdict)
            self._is_only_noting = verdict is Verdict.CONSISTENT
            self.refresh()
        if review.form and review.follow_up is None:
            self.note.setFocus()

    def _form(self) -> QWidget:
        actions = self._actions
        self.reasons = {
            reason: KeyButton(actions, reason_action(reason), reason.capitalize()) for reason in Reason
        }
        grid = QGridLayout()
        grid.setSpacing(0)
        rows = ceil(len(self.reasons) / 2)
        for index, button in enumerate(self.reasons.values()):
            grid.addWidget(button, index % rows, index // rows)
        self._why, self.newer_reasons = label(role="title", wrap=True), label(role="quiet", wrap=True)
        self._reason_list = QWidget()
        self._reason_list.setLayout(column(self._why, grid, self.newer_reasons, spacing=6))
        self.note = TextBox(self._home.setFocus)
        self.note.textChanged.connect(self._noted)
        self.note.entered.connect(self._note_entered)
        self._save_button = DecisionButton(actions, "save", "Save", theme.BLUE, height=30)
        ends = row(
            STRETCH, DecisionButton(actions, "cancel", "Cancel", height=30), self._save_button, spacing=8
        )
        form = QWidget()
        form.setLayout(column(self._reason_list, self.note, ends, spacing=8))
        return form

    def _show_form(self, review: Review) -> None:
        form = review.form
        self.form.setVisible(form is not None and review.follow_up is None)
        note = form.note if form else ""
        if self.note.toPlainText() != note:
            self.note.setPlainText(note)
        if form is None:
            return
        self._why.setText(_ASKING_WHY[form.verdict])
        for reason, button in self.reasons.items():
            button.set_chosen(reason in form.reasons)
        newer = (f"✓ {each.label}" for each in form.reasons if each.is_from_newer_version)
        show_text(self.newer_reasons, "\n".join(newer))
        self._reason_list.setHidden(self._is_only_noting)
        self._save_button.setHidden(self._is_only_noting)
        if self._is_only_noting:
            self.note.setPlaceholderText("Your note. It is saved with your verdict.")
        else:
            self.note.setPlaceholderText(f"Note ({self._actions.key('note')})")
        self.note.setReadOnly(review.saving)

    def _show_sentence(self, review: Review) -> None:
        """What is being judged. It names the answer where that fits on the line."""
        if review.current is None or review.edited is None:
            self.sentence.setText("")
            return
        if review.is_blind:
            self.sentence.setText("Answer it yourself first. Your answer cannot be changed.")
            return
        answer = " ".join(review.current.sample.given_answer.split()).rstrip(".")
        room = self.width() - 44
        if review.form is None:
            room -= self.note_button.sizeHint().width()
        room -= theme.text_width(f"{_SUPPORT} the answer ?")
        if answer and theme.text_width(answer[:60], weight=700) <= room:
            self.sentence.setText(f"{_SUPPORT} the answer ", bold=answer, ending="?")
        elif review.edited.given_answer != review.current.sample.given_answer:
            self.sentence.setText(f"{_SUPPORT} the original?")
        else:
            self.sentence.setText(f"{_SUPPORT} this answer?")

    def _what_next(self) -> tuple[str, str]:
        """Once every sample has its verdict."""
        if self.review and self.review.work.project.packet:
            return "finish", "Finish, and write the file to send back…"
        if self.review and Lifted.READS in self.review.lifted:
            return "page.curate", "Back to Curate"
        return "export", "Export the test set…"

    def _verdict_chosen(self) -> None:
        self._is_only_noting = False
        self.refresh()

    def _noted(self) -> None:
        if self.review and self.review.form and self.review.form.note != self.note.toPlainText():
            self.review.set_note(self.note.toPlainText())

    def _note_entered(self) -> None:
        if not self._is_only_noting:
            self._actions["save"].trigger()


class ObjectionBar(QFrame):
    """Stands in for the verdict bar beside models' replies, which need its room, until a verdict is begun."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "foot")
        self.message = label(role="caption", wrap=True)
        self.button = DecisionButton(actions, "contradictory", "The reference is wrong…", theme.RED, 36)
        self._sentence = label("An objection sends the sample to adjudication.", "secondary", wrap=True)
        layout = column(self.message, self._sentence, self.button, spacing=6)
        layout.setContentsMargins(16, 10, 16, 16)
        self.setLayout(layout)

    def refresh(self, review: Review) -> None:
        show_message(self.message, review)
        self._sentence.setHidden(review.work.is_alone_in_the_demo)


def show_message(line: QLabel, review: Review) -> None:
    warnings = []
    if review.is_warning and review.message:
        warnings.append(review.message)
    if review.work.problem and not review.save_failed:
        warnings.append(f"Edits are not on the disk yet, and will be tried again. {review.work.problem}")
    show_text(line, f"⚠ {' '.join(warnings)}" if warnings else review.message)
    set_tone(line, "amber" if warnings else "")
