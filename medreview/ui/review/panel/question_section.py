"""The head of the open card: which question it is, the case's history, and the question."""

from medreview.domain.wording import counted
from medreview.review.visible import Visible
from medreview.ui.review.panel.editable_text import EditableText
from medreview.ui.review.panel.section import Section, quiet_button
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.review.paragraph import Paragraph
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import STRETCH, column, label, row, set_role, set_tone, show_text, tool_button

_TONES = {"consistent": "green", "contradictory": "red", "uncertain": "amber"}
_EDITS = ("question", "answer", "options", None, "step.add", "tool.box", None, "revert")
_LONG_QUESTION = 110  # Characters. A longer one is set smaller, so that its answer stays in sight.
_LONG_HISTORY = 260
_LONG_LONE_HISTORY = 800  # With no other questions to list, there is room for more.


class PlaceSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.place, self.standing = Paragraph("caption"), Paragraph("caption")
        self.edit_button = quiet_button("Edit", "pencil-simple", menu=self.menu_of(_EDITS))
        self.setLayout(column(row(self.place, self.edit_button, grow=self.place), self.standing, spacing=0))

    def show_sample(self, visible: Visible) -> None:
        index, question = next((at, each) for at, each in enumerate(visible.case) if each.is_current)
        place = "Question"
        if len(visible.case) > 1:
            place += f" {index + 1} of {len(visible.case)}"
        if question.twins:
            place += f" · also judges {counted(question.twins, 'twin')}"
        if visible.is_being_measured:  # On a line of its own, it would move the questions below as it went.
            place += " · checking the masks…"
        self.place.setText(place)
        self.edit_button.setVisible(not visible.is_blind)
        show_text(self.standing, _own_verdict(visible, question.is_overtaken))
        if visible.decision:
            set_tone(
                self.standing, "amber" if question.is_overtaken else _TONES[str(visible.decision.verdict)]
            )


class HistorySection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self._history, self._is_whole = "", False
        self.text = label(role="secondary", wrap=True)
        self.more_button = tool_button("", self._toggle_length, role="link")
        layout = column(self.text, row(STRETCH, self.more_button), spacing=2)
        layout.setContentsMargins(0, 6, 0, 6)
        self.setLayout(layout)

    def show_sample(self, visible: Visible) -> None:
        history = visible.edited.context or ""
        if history != self._history:
            self._history, self._is_whole = history, False
        limit = _LONG_HISTORY if len(visible.case) > 1 else _LONG_LONE_HISTORY
        is_long = len(history) > limit
        if is_long and not self._is_whole:
            start = history[: limit * 2 // 3]
            history = f"{start.rpartition(' ')[0] or start}…"
        self.text.setText(history)
        self.more_button.setText("Show less" if self._is_whole else "Show the whole history")
        self.more_button.setVisible(is_long)
        self.setVisible(bool(history))

    def _toggle_length(self) -> None:
        self._is_whole = not self._is_whole
        self.refresh()


class QuestionSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self._original = ""
        self.text = EditableText(tools, "The question", role="heading")
        self.text.typed.connect(self._typed)
        self._column = column(self.text)
        self.setLayout(self._column)

    def handlers(self) -> dict[str, Handler]:
        return {"question": self.text.edit}

    def show_sample(self, visible: Visible) -> None:
        self._original = visible.original.question
        self._column.setContentsMargins(0, self.gap(6), 0, self.gap(14))
        is_large = len(self._original) <= _LONG_QUESTION and not self.is_cramped
        set_role(self.text.label, "heading" if is_large else "title")
        self.text.show_text(visible.edited.question, self._original)
        self.tools.actions.enable({"question": not visible.is_blind})

    def _typed(self, text: str) -> None:
        # A sample cannot be without a question, so an emptied one is the original again.
        self.commands.edit(
            lambda sample: sample.replace(question=text if text.strip() else self._original), "question"
        )


def _own_verdict(visible: Visible, is_overtaken: bool) -> str:
    decision = visible.decision
    if decision is None:
        return ""
    verdict = f"You marked it {decision.verdict}"
    if is_overtaken:
        return f"{verdict}, before its evidence changed"
    if visible.has_draft:
        verdict += ", and have an unsaved draft"
    elif decision.correction:
        verdict += ", and corrected it"
    reasons = ", ".join(reason.label for reason in decision.reasons)
    return " · ".join(filter(None, (verdict, reasons, decision.note)))
