"""The foot of the Evidence tab: which item is judged, and the three decisions."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from medreview.domain.wording import in_words
from medreview.review.loop import Review
from medreview.ui.review.evidence.item_card import ItemCard
from medreview.ui.review.key_buttons import DecisionButton
from medreview.ui.review.panel.editable_text import TextBox
from medreview.ui.review.panel.section import quiet_button
from medreview.ui.review.verdict_bar import show_message
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import column, label, row

# The keys of the three verdicts, with what they are called here.
DECISIONS = {"consistent": "Approve", "contradictory": "Reject", "uncertain": "Can’t tell"}
_LONGEST_NAME = 60


class ItemBar(QFrame):
    def __init__(self, actions: Actions, home: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "foot")
        self._review: Review | None = None
        self._home = home
        self._noting: object = None  # The item whose note is in the box.
        self.buttons = {
            action_id: DecisionButton(actions, action_id, text, tone)
            for (action_id, text), tone in zip(
                DECISIONS.items(), (theme.GREEN, theme.RED, theme.AMBER), strict=True
            )
        }
        self.sentence, self.message = label(wrap=True), label(role="caption", wrap=True)
        self.sentence.setTextFormat(Qt.TextFormat.RichText)
        self.note_button = quiet_button("Add a note", "chat-text", actions["note"].trigger)
        self.note = TextBox(home.setFocus)
        self.note.setPlaceholderText("Your note. It is saved with your decision.")
        self.note.textChanged.connect(self._noted)
        self.note.left.connect(lambda: self._show_note(self.note.toPlainText() != ""))
        self.note.hide()
        layout = column(
            self.note,
            self.message,
            row(self.sentence, self.note_button, grow=self.sentence),
            row(*self.buttons.values(), spacing=8),
            spacing=6,
        )
        layout.setContentsMargins(16, 10, 16, 16)
        self.setLayout(layout)

    def refresh(self, review: Review, card: ItemCard | None) -> None:
        items, item = review.items, review.items.current
        self._review = None  # What is put into the box here is not typing.
        if item != self._noting and self.note.hasFocus():
            self._home.setFocus()
        self._noting = item
        note = items.work.note(item.id) if item else ""
        if self.note.toPlainText() != note:
            self.note.setPlainText(note)
        self._review = review
        self._show_note(bool(note) or self.note.hasFocus())
        self.note.setReadOnly(review.saving or not items.is_shown)
        self.sentence.setText("")
        if item and card:
            name = escape(in_words(card.name_of(item))[:_LONGEST_NAME])
            where = items.case.where(item) if items.case else ""
            where = f" ({escape(where[:_LONGEST_NAME])})" if where else ""
            edited = ""
            if items.work.edit(item.id):
                edited = "edited "
            elif any(each.decision.edit for each in items.work.reads(item.id)):
                edited = "unedited "
            self.sentence.setText(f"Is the {edited}<b>{name}</b> {card.noun}{where} right?")
        show_message(self.message, review)

    def write_note(self) -> None:
        if self._noting:
            self._show_note(True)
            self.note.setFocus()

    def _show_note(self, is_open: bool) -> None:
        self.note.setVisible(is_open)
        self.note_button.setVisible(not is_open)

    def _noted(self) -> None:
        if self._review:
            self._review.items.set_note(self.note.toPlainText())
