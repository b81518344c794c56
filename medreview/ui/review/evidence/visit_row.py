"""One visit of a finding: the words that it can have, and what its report says."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QToolButton

from medreview.evidence.reports import Change, State
from medreview.evidence.reports.course_edits import Word
from medreview.ui.widgets.basic import column, label, row, set_role, show_text, tool_button

_IN_A_ROW = 4
_ORDER = (
    State.ABSENT,
    State.PRESENT,
    Change.NEW,
    Change.IMPROVED,
    Change.STABLE,
    Change.WORSENED,
    Change.RESOLVED,
)


def choice_button(text: str, on_click: Callable[[], object], tip: str = "") -> QToolButton:
    button = tool_button(text, on_click, tip, role="chip")
    button.setCheckable(True)
    button.setAccessibleName(text)
    button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return button


class VisitRow(QFrame):
    chosen = Signal()

    def __init__(self, choose_word: Callable[[Word], object], key_of: Callable[[Word], str]) -> None:
        super().__init__()
        self.time, self.facts = label(role="strong"), label(role="caption", wrap=True)
        self.sentence = label(role="caption", wrap=True)
        self.buttons: dict[Word, QToolButton] = {
            word: choice_button(word.capitalize(), partial(choose_word, word), f"Key: {key_of(word)}")
            for word in _ORDER
        }
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        for place in range(_IN_A_ROW):
            self._grid.setColumnStretch(place, 1)
        for button in self.buttons.values():
            self._grid.addWidget(button, 0, 0)
        layout = column(row(self.time, self.facts, grow=self.facts, spacing=8), self.sentence, self._grid)
        layout.setContentsMargins(10, 6, 10, 8)
        self.setLayout(layout)

    def show_words(self, offered: Sequence[Word], current: Word, is_chosen: bool) -> None:
        shown = [word for word in _ORDER if word in offered or word is current]
        for word, button in self.buttons.items():
            button.setChecked(word is current)
            button.setVisible(word in shown)
        for place, word in enumerate(shown):
            self._grid.removeWidget(self.buttons[word])
            self._grid.addWidget(self.buttons[word], *divmod(place, _IN_A_ROW))
        set_role(self, "chosen visit" if is_chosen else "")

    def show_report(self, time: str, facts: str, sentence: str) -> None:
        self.time.setText(time[:1].upper() + time[1:])
        self.facts.setText(facts)
        show_text(self.sentence, sentence)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit()
