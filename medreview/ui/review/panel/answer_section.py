"""The answer under judgement, large, and the other answers that it could have had."""

import re

from PySide6.QtWidgets import QWidget

from medreview.domain import edits
from medreview.domain.sample import Sample
from medreview.domain.verdict import Reason
from medreview.evidence.yes_or_no import asks_yes_or_no, opposite_answer
from medreview.review.visible import Visible
from medreview.ui.review.key_buttons import QuickButton
from medreview.ui.review.panel.changes import origins, removals_label, show_removals
from medreview.ui.review.panel.editable_text import EditableAnswer, EditableText
from medreview.ui.review.panel.options import OptionChip, OptionRow
from medreview.ui.review.panel.section import Rows, Section, quiet_button
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.review.paragraph import Paragraph
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import OPTION_LETTERS
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import (
    STRETCH,
    column,
    frame,
    label,
    laid_out_later,
    plain_caption,
    row,
    set_role,
    set_tone,
    show_text,
)

_GAP = 6
_BOX_PADDING = 16
_LONGEST_CHIP = 60  # Characters.
_SHORT_FOR = {"y": "yes", "n": "no"}
_SIGNS = set("<>≤≥-−+~")  # Without its first key, "<5 mm" would be another answer.
# E opens the box and types nothing, so "edema" arrives as "dema". No word begins as these stumps do.
_AFTER_AN_E = re.compile(r"dema\b|demat|ffus|mbol|mphys|mpy|ncephal|ndo|nhanc|nlarg|pendym|pidur|sophag|xtra")


class AnswerSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self._is_editing_options = False
        self._before_typing: Sample | None = None
        self.caption = Paragraph("caption")
        set_tone(self.caption, "blue")
        self.text = EditableAnswer(tools, "", role="figure")  # The keyed option, or else the written answer.
        self.text.typed.connect(self._typed)
        self.text.finished.connect(self._finished)
        self._inside = column(self.caption, self.text, spacing=2)
        self._notice = label("The written answer is not worded as the keyed option:", "warning", wrap=True)
        self.written = EditableAnswer(tools, "No answer is written. Click to write one.")
        self.written.typed.connect(self._write)
        self.written.finished.connect(self._follow_with_key)
        self._also_title = label("Also accepted, one to a line", "quiet")
        self.also = EditableText(tools, "Nothing else. Click to add an answer.", role="secondary")
        self.also.typed.connect(self._write_alternatives)
        self._chips_title = label(role="quiet")
        self.chips = Rows(lambda _: OptionChip(self._choose), row(spacing=_GAP))
        self.flip_button = QuickButton(tools.actions, "flip", "")
        self.flip_button.setToolTip("Saves it as contradictory, with the opposite answer")
        self._chip_line = QWidget()
        self._chip_row = row(self._chips_title, self.chips, STRETCH, self.flip_button, spacing=12)
        self._chip_line.setLayout(self._chip_row)
        self.options = Rows(lambda _: OptionRow(self))
        self._deleted = removals_label()
        self.add_button = quiet_button("Add an option", "plus", self._add_option)
        self._first = label(role="secondary", wrap=True)
        self._column = column(
            frame(self._inside, role="", tone="blue"),
            self._notice,
            self.written,
            self._also_title,
            self.also,
            self._chip_line,
            self.options,
            self._deleted,
            self.add_button,
            self._first,
            spacing=10,
        )
        self.setLayout(self._column)

    def handlers(self) -> dict[str, Handler]:
        return {"answer": self._edit_answer, "options": self._edit_options, "flip": self._flip}

    def start_afresh(self) -> None:
        self._is_editing_options, self._before_typing = False, None

    def show_sample(self, visible: Visible) -> None:
        sample, is_blind = visible.edited, visible.is_blind
        self._inside.setContentsMargins(_BOX_PADDING, self.gap(12), _BOX_PADDING, self.gap(10))
        self._column.setContentsMargins(0, 0, 0, self.gap(14))
        self._show_answer(visible)
        differs = (
            sample.key is not None
            and not sample.keys
            and sample.given_answer.strip().casefold() != sample.answer.strip().casefold()
        )
        self._notice.setVisible(differs)
        self.written.setVisible(differs or self.written.is_editing)
        self.written.show_text(sample.answer, visible.original.answer)
        self._show_alternatives(visible)
        with laid_out_later(self._column, self._chip_row):
            self._show_flip(visible)
            self._show_others(visible)
        show_text(self._first, _about_first_answer(visible))
        self.tools.actions.enable({"options": not is_blind})

    def may_begin_with(self, text: str) -> bool:
        """Whether that key starts a first answer, with no other key to open its box."""
        visible = self.visible
        if visible is None or not visible.is_blind or visible.first_answer:
            return False
        if not (text.isalnum() or text in _SIGNS):
            return False
        return not visible.edited.options or self._yes_or_no_option(text) is not None

    def begin_with(self, text: str) -> None:
        if letter := self._yes_or_no_option(text):
            self.commands.choose_option(letter)
            return
        self.text.edit(select=True)
        if self.text.box and self.text.is_editing:
            self.text.box.insertPlainText(text)

    def _yes_or_no_option(self, initial: str) -> str | None:
        options = self.visible.edited.options if self.visible else {}
        word = _SHORT_FOR.get(initial.casefold())
        return next((letter for letter, text in options.items() if text.casefold().strip(" .") == word), None)

    def _show_answer(self, visible: Visible) -> None:
        answer, original = visible.edited.given_answer, visible.original.given_answer
        if visible.is_blind:
            original = answer
            self.caption.setText("Your answer")
            self.text.placeholder = "Choose an option."
            if visible.may_choose_several:
                self.caption.setText("Your answer: one option or several")
                self.text.placeholder = "Choose every option that is right."
            elif not visible.edited.options:
                self.text.placeholder = f"Press {self.tools.actions.key('answer')}, then type it."
        else:
            ending = "s" if visible.original.keys else ""
            name = f"Reference answer{ending}" if visible.replies else f"Answer{ending} to judge"
            self.caption.setText(name if answer == original else f"{name}, and your correction")
            self.text.placeholder = "No answer is given. Click to write one."
        # Each of several is reworded in its own row. A first answer is chosen, and not reworded.
        self.text.is_read_only = bool(visible.edited.options if visible.is_blind else visible.edited.keys)
        set_role(self.text.label, self._role_for(answer if answer == original else f"{original} {answer}"))
        self.text.show_text(answer, original)

    def _show_alternatives(self, visible: Visible) -> None:
        now, before = visible.edited.other_answers, visible.original.other_answers
        self._also_title.setVisible(bool(now or before))
        self.also.setVisible(bool(now or before))
        if now or before:
            self.also.show_text("\n".join(now), "\n".join(before))

    def _role_for(self, text: str) -> str:
        """The largest type in which it takes one line, or at the next size four."""
        room = self.room - 2 * _BOX_PADDING - 4
        if not text or len(text) > 200:
            return ""
        if self.is_cramped:
            return "title"
        if theme.text_width(text, 36, 600) <= room:
            return "figure"
        return "heading" if theme.text_width(text, 20, 600) <= 3.5 * room else ""

    def _show_flip(self, visible: Visible) -> None:
        opposite = _opposite(visible)
        self.tools.actions.enable({"flip": opposite})
        self.flip_button.setVisible(opposite not in (None, visible.edited.given_answer))
        text = "Flip and save" if visible.edited.options else f"Flip to {opposite} and save"
        if opposite and text != self.flip_button.text():
            self.flip_button.setText(text)

    def _show_others(self, visible: Visible) -> None:
        sample, original, key = visible.edited, visible.original, self.tools.actions.key
        offered = list(sample.options.items())
        if not visible.is_blind:
            offered = [(letter, text) for letter, text in offered if letter != sample.key]
        elif not offered and asks_yes_or_no(sample.question):
            offered = [("", "Yes"), ("", "No")]
        are_changed = len(sample.options) != len(original.options) or any(
            original.options.get(letter) != text for letter, text in offered if letter
        )
        spare = self._room_beside(offered)
        is_ticked = self._is_editing_options or bool(original.keys)
        in_rows = is_ticked or are_changed or (spare < 0 and bool(sample.options))
        chips = [] if in_rows else offered
        for chip, (letter, text) in zip(self.chips.resized(len(chips)), chips, strict=True):
            is_chosen = (
                letter in sample.right_letters if letter else text.casefold() == sample.answer.casefold()
            )
            chip.offer(letter, text, visible.is_blind and is_chosen)
            has_key = letter in set(OPTION_LETTERS)
            chip.setToolTip(f"This option is right ({key(f'option.{letter}')})" if has_key else "")
        title = "Other options" if sample.key and not visible.is_blind else "Options"
        has_room = theme.text_width(title) + 2 * _GAP <= spare
        show_text(self._chips_title, title if chips and has_room else "")
        self._chip_line.setVisible(bool(chips) or not self.flip_button.isHidden())
        self._show_rows(visible, in_rows)

    def _room_beside(self, options: list[tuple[str, str]]) -> int:
        """What their chips would leave of the line. Less than nothing, if they would not fit."""
        if any("\n" in text or len(text) > _LONGEST_CHIP for _, text in options):
            return -1
        widths = [OptionChip.width_for(letter, text) + _GAP for letter, text in options]
        if not self.flip_button.isHidden():
            widths.append(self.flip_button.sizeHint().width() + 2 * _GAP)
        return self.room - sum(widths)

    def _show_rows(self, visible: Visible, is_wanted: bool) -> None:
        sample, original = visible.edited, visible.original
        self.add_button.setVisible(self._is_editing_options)
        if not is_wanted:
            self.options.hide()
            self._deleted.hide()
            return
        before = list(original.options.items())
        sources = origins([text for _, text in before], list(sample.options.values()))
        rows = self.options.resized(len(sample.options))
        for option, (letter, text), source in zip(rows, sample.options.items(), sources, strict=True):
            old_letter, old_text = (None, "") if source is None else before[source]
            is_key, was_key = letter in sample.right_letters, old_letter in original.right_letters
            option.letter = letter
            option.button.setText(plain_caption(letter))
            option.button.setChecked(is_key)
            option.text.show_text(text, old_text)
            option.mark.setText(_option_mark(is_key, was_key))
            option.setVisible(
                not is_key or self._is_editing_options or visible.is_blind or bool(original.keys)
            )
            set_role(option, "chosen row" if is_key else "row")
        self.options.setVisible(bool(rows))  # Last, so that it is laid out once.
        show_removals(self._deleted, (text for index, (_, text) in enumerate(before) if index not in sources))

    def _choose(self, chip: OptionChip) -> None:
        self.viewer.take_focus()
        if chip.letter:
            self.commands.choose_option(chip.letter)
        else:
            self._write(chip.words.lower())

    def _flip(self) -> None:
        opposite = _opposite(self.visible) if self.visible else None
        if opposite:
            self.commands.correct_answer(opposite, Reason.WRONG_ANSWER)

    def _edit_answer(self) -> None:
        text = self.written if self.written.isVisible() else self.text
        if self.visible is None:
            return
        if not text.is_read_only:
            text.correct()
        elif not self.visible.is_blind:
            self._edit_options()

    def _edit_options(self) -> None:
        self._is_editing_options = not self._is_editing_options
        self.refresh()

    def _add_option(self) -> None:
        self.commands.edit(edits.add_option)
        if self.options.shown:
            self.options.shown[-1].text.edit()

    def _typed(self, text: str) -> None:
        if self.visible is None or self.visible.edited.key is None:
            self._write(text)
            return
        key = self.visible.edited.key
        self._before_typing = self._before_typing or self.visible.edited
        self.commands.edit(lambda sample: edits.set_option(sample, key, text), "answer")

    def _finished(self, text: str) -> None:
        before, self._before_typing = self._before_typing, None
        if self.visible is None:
            return
        sample, short = self.visible.edited, text.strip().casefold()
        if self.visible.is_blind and short in _SHORT_FOR and asks_yes_or_no(sample.question):
            self._write(_SHORT_FOR[short])
        elif self.visible.is_blind and _AFTER_AN_E.match(short):
            self._write(f"e{text.strip()}")
        elif before is None:
            self._follow_with_key(text)
        elif letter := edits.option_for(before.options, text):
            # It is another option, which is then chosen. Otherwise two options would be the same.
            self.commands.edit(
                lambda sample: edits.choose_option(sample.replace(options=before.options), letter), "answer"
            )

    def _write(self, text: str) -> None:
        self.commands.edit(lambda sample: edits.write_answer(sample, text), "answer")

    def _write_alternatives(self, lines: str) -> None:
        self.commands.edit(lambda sample: edits.set_other_answers(sample, lines), "alternatives")

    def _follow_with_key(self, text: str) -> None:
        self.commands.edit(
            lambda sample: edits.choose_option(sample, edits.option_for(sample.options, text) or ""), "answer"
        )


def _opposite(visible: Visible) -> str | None:
    """Of the answer as it came, which is what a verdict is about. A reworded question may ask the reverse."""
    if visible.replies or visible.edited.question != visible.original.question:
        return None
    return opposite_answer(visible.original)


def _about_first_answer(visible: Visible) -> str:
    first, options = visible.first_answer, visible.original.options
    if first is None:
        return ""
    if first.answer:
        chosen = "; ".join(f"{letter} {text}" for letter, text in first.chosen(options).items())
        return f"Your first answer: {chosen or first.answer}"
    boxes = "a box" if len(first.boxes) == 1 else f"{len(first.boxes)} boxes"
    return f"Your first answer: {boxes}"


def _option_mark(is_key: bool, was_key: bool) -> str:
    if is_key:
        return "✓ answer" if was_key else "✓ your answer"
    return "✗ original" if was_key else ""
