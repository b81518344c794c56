"""The reader's questions to the lead about the open sample, and the lead's replies."""

from PySide6.QtWidgets import QFrame, QWidget

from medreview.review.visible import Visible
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.basic import STRETCH, column, label, row, set_tone, show_text


class MessageRow(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "inset")
        self.who, self.text = label(role="caption"), label(wrap=True)
        self.setLayout(column(self.who, self.text, margin=8, spacing=2))


class MessageSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.rows = Rows(lambda _: MessageRow(), column(spacing=6))
        self.advice = label(role="caption", wrap=True)
        self.send_button = tools.actions.button("send", "Send my work so far…", "link")
        self.next_button = tools.actions.button("lead.reply", "Next reply", "link")
        links = QWidget()
        links.setLayout(row(self.send_button, self.next_button, STRETCH))
        self.lay_out("With the lead", [], self.rows, self.advice, links)

    def show_sample(self, visible: Visible) -> None:
        messages = visible.messages
        self.setVisible(bool(messages))
        for shown, message in zip(self.rows.resized(len(messages)), messages, strict=True):
            shown.who.setText("You asked" if message.is_question else "The lead replied")
            shown.text.setText(message.text)
            set_tone(shown, "" if message.is_question else "blue")
        if not messages:
            return
        is_waiting = messages[-1].is_question
        advice = "You can change your verdict, or keep it." if visible.decision else ""
        if is_waiting:
            advice = "It reaches the lead with the next file that you send back."
        show_text(self.advice, advice)
        self.send_button.setVisible(is_waiting)
        self.next_button.setVisible(not is_waiting)
