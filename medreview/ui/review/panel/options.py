"""A question's options: chips where they fit on a line, and rows where they are long or being edited."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QEnterEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QSizePolicy

from medreview.domain import edits
from medreview.ui.review.key_buttons import draw_plate
from medreview.ui.review.panel.editable_text import EditableText
from medreview.ui.review.panel.section import Section, quiet_button
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import label, row, tool_button

_PADDING = 10


class OptionChip(QAbstractButton):
    def __init__(self, choose: Callable[["OptionChip"], object]) -> None:
        super().__init__()
        self.letter, self.words, self.is_chosen = "", "", False
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: choose(self))

    def offer(self, letter: str, words: str, is_chosen: bool) -> None:
        if (letter, words, is_chosen) != (self.letter, self.words, self.is_chosen):
            self.letter, self.words, self.is_chosen = letter, words, is_chosen
            self.setAccessibleName(words)
            self.updateGeometry()
            self.update()

    @staticmethod
    def width_for(letter: str, words: str) -> int:
        return _letter_width(letter) + theme.text_width(words) + 2 * _PADDING

    def sizeHint(self) -> QSize:
        return QSize(self.width_for(self.letter, self.words), theme.scaled(26))

    def paintEvent(self, event: QPaintEvent) -> None:
        tone = theme.Tone(theme.SECONDARY, "transparent", theme.BORDER)
        if self.is_chosen:
            tone = theme.BLUE
        elif self.underMouse():
            tone = theme.Tone(theme.TEXT, theme.BUTTON, theme.BORDER)
        with QPainter(self) as painter:
            draw_plate(painter, self.rect(), tone.fill, tone.border, 4)
            area = self.rect().adjusted(_PADDING, 0, 0, 0)
            painter.setPen(QColor(tone.text))
            words = area.adjusted(_letter_width(self.letter), 0, 0, 0)
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, self.words)
            painter.setPen(QColor(theme.QUIET))
            painter.setFont(theme.font(10))
            painter.drawText(area.translated(-2, 0), Qt.AlignmentFlag.AlignVCenter, self.letter)


def _letter_width(letter: str) -> int:
    return theme.text_width(letter) + 4 if letter else 0


class OptionRow(QFrame):
    def __init__(self, section: Section) -> None:
        super().__init__()
        self._section = section
        self.letter = ""
        self.button = tool_button("", self._choose, "This option is right", "letter")
        self.button.setCheckable(True)
        self.text = EditableText(section.tools, "Write the option", self._choose, role="secondary")
        self.text.typed.connect(self._typed)
        self.mark = label(role="caption")
        self.reword_button = quiet_button("", "pencil-simple", self._reword, "Reword this option")
        self.delete_button = quiet_button("", "x", self._delete, "Delete this option")
        # They lie over the row while the pointer is on it, so that they take no room from the text.
        self._hover = QFrame(self)
        self._hover.setProperty("role", "bar")
        self._hover.setLayout(row(self.reword_button, self.delete_button, spacing=0))
        self._hover.hide()
        self.setLayout(row(self.button, self.text, self.mark, grow=self.text, margin=2, spacing=8))

    def enterEvent(self, event: QEnterEvent) -> None:
        if self._section.visible is None or self._section.visible.is_blind:
            return  # A first answer chooses among the options as they are.
        self.delete_button.setVisible(not self.button.isChecked())
        self._hover.adjustSize()
        self._hover.move(self.width() - self.mark.width() - self._hover.width() - 6, 1)
        self._hover.setVisible(not self.text.is_editing)
        self._hover.raise_()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover.hide()

    def _reword(self) -> None:
        self._hover.hide()
        self.text.edit()

    def _delete(self) -> None:
        self._section.commands.edit(lambda sample: edits.delete_option(sample, self.letter))

    def _choose(self) -> None:
        self._section.viewer.take_focus()
        self._section.commands.choose_option(self.letter)
        self._section.refresh()  # The click toggled the button, even if it changed nothing.

    def _typed(self, text: str) -> None:
        self._section.commands.edit(
            lambda sample: edits.set_option(sample, self.letter, text), ("option", self.letter)
        )
