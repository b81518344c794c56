"""The question, its options and its answer."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QFrame

from medreview.domain import edits
from medreview.domain.sample import Sample
from medreview.review.visible import Visible
from medreview.ui.review.panel.changes import origins, removals_label, show_removals
from medreview.ui.review.panel.editable_text import EditableText
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import label, plain_caption, row, set_role, show_text, tool_button


class QuestionSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self._original = ""
        self.text = EditableText(tools, "The question", role="strong")
        self.text.typed.connect(self._typed)
        self.lay_out("QUESTION", [], self.text)

    def handlers(self) -> dict[str, Handler]:
        return {"question": self.text.edit}

    def show_sample(self, visible: Visible) -> None:
        self._original = visible.original.question
        self.text.show_text(visible.edited.question, self._original)
        self.tools.actions.enable({"question": not visible.is_blind})

    def _typed(self, text: str) -> None:
        # A sample cannot be without a question, so an emptied one is the original again.
        self.commands.edit(
            lambda sample: sample.replace(question=text if text.strip() else self._original), "question"
        )


class OptionRow(QFrame):
    def __init__(self, section: "AnswerSection") -> None:
        super().__init__()
        self._section = section
        self.letter = ""
        self.button = tool_button("", self._choose, "This option is right", "letter")
        self.button.setCheckable(True)
        self.text = EditableText(section.tools, "Write the option", self._choose)
        self.text.typed.connect(self._typed)
        self.mark = label(role="quiet")
        self.tools = [
            tool_button("✎", self._reword, "Reword this option", "link"),
            tool_button(
                "×",
                lambda: section.commands.edit(lambda sample: edits.delete_option(sample, self.letter)),
                "Delete it",
                "link",
            ),
        ]
        # They lie over the row while the pointer is on it, so that they take no room from the text.
        self._hover = QFrame(self)
        self._hover.setProperty("role", "bar")
        self._hover.setLayout(row(*self.tools, spacing=0))
        self._hover.hide()
        layout = row(self.button, self.text, self.mark, margin=1, spacing=5)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def enterEvent(self, event: QEnterEvent) -> None:
        if self._section.visible is None or self._section.visible.is_blind:
            return  # A first answer chooses among the options as they are.
        self.tools[1].setVisible(not self.button.isChecked())
        self._hover.adjustSize()
        self._hover.move(self.width() - self.mark.width() - self._hover.width() - 6, 1)
        self._hover.setVisible(not self.text.is_editing)
        self._hover.raise_()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover.hide()

    def _reword(self) -> None:
        self._hover.hide()
        self.text.edit()

    def _choose(self) -> None:
        self._section.viewer.take_focus()
        self._section.commands.choose_option(self.letter)
        self._section.refresh()  # The click toggled the button, even if it changed nothing.

    def _typed(self, text: str) -> None:
        self._section.commands.edit(
            lambda sample: edits.set_option(sample, self.letter, text), ("option", self.letter)
        )


class AnswerSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.options = Rows(lambda _: OptionRow(self))
        self.text = EditableText(tools, "")
        self.text.typed.connect(
            lambda text: self.commands.edit(lambda sample: sample.replace(answer=text), "answer")
        )
        self.text.finished.connect(self._finished)
        self._deleted = removals_label()
        self._first = label(role="quiet", wrap=True)
        self._notice = label(role="warning", wrap=True)
        self.add_button = tool_button("+ Option", self._add_option, "Add an option", "link")
        self.lay_out(
            "ANSWER", [self.add_button], self.options, self._deleted, self._notice, self.text, self._first
        )

    def handlers(self) -> dict[str, Handler]:
        return {"answer": self._edit_answer}

    def show_sample(self, visible: Visible) -> None:
        sample = visible.edited
        self._show_options(sample, visible.original)
        keyed = sample.options.get(sample.key or "")
        differs = keyed is not None and keyed.strip().casefold() != sample.answer.strip().casefold()
        show_text(self._notice, "The written answer is not worded as the keyed option:" if differs else "")
        if visible.is_blind:
            key = self.tools.actions.key("answer")
            self.heading.setText("YOUR ANSWER")
            self.text.placeholder = f"Click or press {key} to write your answer."
            self.text.show_text(sample.answer, sample.answer)
            self.text.setVisible(not sample.options)
        else:
            self.heading.setText("ANSWER")
            self.text.placeholder = "No answer is given. Click to write one."
            self.text.show_text(sample.answer, visible.original.answer)
            self.text.setVisible(keyed is None or differs or self.text.is_editing)
        self.add_button.setVisible(not visible.is_blind)
        show_text(self._first, self._about_first_answer(visible))

    def _show_options(self, sample: Sample, original: Sample) -> None:
        before = list(original.options.items())
        sources = origins([text for _, text in before], list(sample.options.values()))
        rows = self.options.resized(len(sample.options))
        for option, (letter, text), source in zip(rows, sample.options.items(), sources, strict=True):
            old_letter, old_text = (None, "") if source is None else before[source]
            is_key, was_key = letter == sample.key, old_letter is not None and old_letter == original.key
            option.letter = letter
            option.button.setText(plain_caption(letter))
            option.button.setChecked(is_key)
            option.text.show_text(text, old_text)
            option.mark.setText(_option_mark(is_key, was_key))
            set_role(option, "chosen row" if is_key else "row")
        show_removals(self._deleted, (text for index, (_, text) in enumerate(before) if index not in sources))

    def _about_first_answer(self, visible: Visible) -> str:
        first, options = visible.first_answer, visible.original.options
        if first and first.answer:
            return f"Your first answer: {first.answer} {options.get(first.answer, '')}".strip()
        if first:
            boxes = "a box" if len(first.boxes) == 1 else f"{len(first.boxes)} boxes"
            return f"Your first answer: {boxes}"
        if visible.is_blind and options:
            key = self.tools.actions.key
            return f"Click an option, or press {key('option.A')}, {key('option.B')}…"
        return ""

    def _edit_answer(self) -> None:
        keyed = (option.text for option in self.options.shown if option.button.isChecked())
        text = self.text if self.text.isVisible() else next(keyed, self.text)
        text.edit(select=len(text.label.text()) < 40)

    def _finished(self, text: str) -> None:
        self.commands.edit(
            lambda sample: edits.choose_option(sample, edits.option_for(sample.options, text) or ""), "answer"
        )

    def _add_option(self) -> None:
        self.commands.edit(edits.add_option)
        if self.options.shown:
            self.options.shown[-1].text.edit()


def _option_mark(is_key: bool, was_key: bool) -> str:
    if is_key:
        return "✓ answer" if was_key else "✓ your answer"
    return "✗ original" if was_key else ""
