"""What the sections of the sample panel have in common."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QMenu, QToolButton, QWidget

from medreview.review.visible import Visible
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import ElidedLabel, column, divider, laid_out_later, row, tool_button
from medreview.ui.widgets.icons import icon

Row = TypeVar("Row", bound=QWidget)
_LOW_WINDOW = 520


class Rows(QWidget, Generic[Row]):
    """Rows are kept from one sample to the next, because making widgets costs more than filling them."""

    def __init__(self, make: Callable[[int], Row], layout: QBoxLayout | None = None) -> None:
        super().__init__()
        self._make = make
        self._all: list[Row] = []
        self.shown: list[Row] = []
        self._layout = column(spacing=2) if layout is None else layout
        self.setLayout(self._layout)

    def make_ahead(self, count: int) -> None:
        """They stay hidden until they are needed."""
        while len(self._all) < count:
            made = self._make(len(self._all))
            made.hide()
            self._all.append(made)
            self._layout.addWidget(made)
            made.ensurePolished()

    def resized(self, count: int) -> list[Row]:
        if count == len(self.shown):
            return self.shown
        self.make_ahead(count)
        with laid_out_later(self._layout):
            for index in range(min(count, len(self.shown)), max(count, len(self.shown))):
                self._all[index].setVisible(index < count)
        self.shown = self._all[:count]
        return self.shown


class Section(QWidget):
    """It needs to know nothing of blinding: what the reader may not see is never given to it."""

    scroll_wanted = Signal(QWidget)  # To that part of it.
    toggled = Signal(bool)  # The reader opened or folded it.

    def __init__(self, tools: PanelTools) -> None:
        super().__init__()
        self.tools, self.commands, self.viewer = tools, tools.commands, tools.viewer
        self.visible: Visible | None = None  # The panel keeps it current.
        self.room = 0  # The width that it has in the card, also while it is hidden.
        self._folding: tuple[QWidget, ...] = ()
        self.is_open = self._stays_open = True

    @property
    def is_cramped(self) -> bool:
        """In a low window, large type would push the answer out of sight."""
        return self.window().height() < theme.scaled(_LOW_WINDOW)

    def gap(self, pixels: int) -> int:
        """A low window needs the room for the answer and its flag."""
        return pixels // 3 if self.is_cramped else pixels

    def lay_out(self, heading: str, buttons: list[QWidget], *content: QWidget, folded: bool = False) -> None:
        """Under a line and a heading, which folds it. `summary` says what it holds."""
        self.heading = quiet_button(heading, "caret-down", self._toggle)
        self.heading.setProperty("role", "fold")
        self.summary = ElidedLabel("quiet")
        tools, body = QWidget(), QWidget()
        tools.setLayout(row(*buttons, spacing=0))
        inside = column(*content, spacing=4)
        inside.setContentsMargins(0, 0, 0, 10)
        body.setLayout(inside)
        self._folding = (tools, body)
        head = row(self.heading, self.summary, tools, grow=self.summary)
        self.setLayout(column(divider(), head, body, spacing=0))
        self.keep_open(not folded)

    def handlers(self) -> dict[str, Handler]:
        """By action id. They are disabled while no sample is open."""
        return {}

    def start_afresh(self) -> None:
        """Another sample is about to show. It is folded or open as the reader last chose."""
        self._set_open(self._stays_open)

    def show_sample(self, visible: Visible) -> None:
        """Called when a sample opens, and after each change to it."""
        raise NotImplementedError

    def refresh(self) -> None:
        if self.visible:
            self.show_sample(self.visible)

    def unfold(self) -> None:
        """For this sample only."""
        self._set_open(True)

    def keep_open(self, is_open: bool) -> None:
        self._stays_open = is_open
        self._set_open(is_open)

    def menu_of(self, action_ids: Iterable[str | None]) -> QMenu:
        """None stands for a separator."""
        menu = QMenu(self)
        for action_id in action_ids:
            if action_id is None:
                menu.addSeparator()
            else:
                menu.addAction(self.tools.actions[action_id])
        return menu

    def _toggle(self) -> None:
        self.viewer.take_focus()  # Ends any typing in what is about to be folded away.
        self.keep_open(not self.is_open)
        self.toggled.emit(self.is_open)

    def _set_open(self, is_open: bool) -> None:
        if is_open != self.is_open and self._folding:
            self.is_open = is_open
            self.heading.setIcon(icon("caret-down" if is_open else "caret-right"))
            for part in self._folding:
                part.setVisible(is_open)


def quiet_button(
    text: str,
    icon_name: str,
    on_click: Callable[[], object] | None = None,
    tip: str = "",
    menu: QMenu | None = None,
) -> QToolButton:
    button = tool_button(text, on_click, tip, "quiet")
    button.setIcon(icon(icon_name))
    if not tip:  # One that has no words says what it does in its tip.
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if menu:
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button
