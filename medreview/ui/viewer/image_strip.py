"""Below the images: the timeline of visits, and a line of notices."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.trajectory_strip import TrajectoryStrip
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import (
    STRETCH,
    ElidedLabel,
    column,
    plain_caption,
    plain_tip,
    row,
    set_role,
    tool_button,
)
from medreview.viewing.hanging import kind_of
from medreview.viewing.layouts import CaseKind
from medreview.viewing.panes import Viewing

_PAGES = {CaseKind.VISITS: "visit", CaseKind.SEQUENCES: "sequence", CaseKind.PICTURES: "image"}


class Timeline(QWidget):
    def __init__(self, state: ViewerState, actions: Actions) -> None:
        super().__init__()
        self._state = state
        self.visit_buttons: list[QToolButton] = []
        self._visits = row(spacing=3)
        texts = {
            "align": "Align",
            "match": "Match points",
            "flicker": "Flicker",
            "subtract": "Subtract",
            "swap": "Swap",
        }
        self._buttons = [actions.button(action_id, text) for action_id, text in texts.items()]
        line = row(self._visits, STRETCH, *self._buttons, spacing=2)
        line.setContentsMargins(6, 2, 6, 0)
        self.setLayout(line)

    def show_visits(self, viewing: Viewing) -> None:
        while len(self.visit_buttons) < len(viewing.visits):
            button = tool_button("", tip="Show or hide this visit")
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
            button.setMinimumWidth(24)
            button.clicked.connect(partial(self._toggle, len(self.visit_buttons)))
            self._visits.addWidget(button)
            self.visit_buttons.append(button)
        for number, button in enumerate(self.visit_buttons):
            button.setVisible(number < len(viewing.visits))
            if number < len(viewing.visits):
                button.setText(plain_caption(viewing.visits[number].label[:24]))
                button.setChecked(number not in viewing.hidden_visits)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """The visits come first. The other buttons are also in the toolbar's Compare menu."""
        visits = [button for button in self.visit_buttons if not button.isHidden()]
        needed = sum(button.sizeHint().width() + 3 for button in (*visits, *self._buttons)) + 12
        for button in self._buttons:
            button.setHidden(needed > self.width())

    def _toggle(self, number: int, *_: object) -> None:
        if viewing := self._state.viewing:
            hidden = viewing.hidden_visits ^ {number}
            if len(hidden) < len(viewing.visits):
                viewing.hidden_visits = hidden
            viewing.alone = viewing.enlarged = None
            self._state.layout_changed.emit()


class ImageStrip(QFrame):
    def __init__(self, state: ViewerState, actions: Actions) -> None:
        super().__init__()
        self._state = state
        self._actions = actions
        self.timeline = Timeline(state, actions)
        self.trajectories = TrajectoryStrip(state)
        self.notice = ElidedLabel("")
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        uses = {"measure.answer": "To answer", "measure.trace": "To trace", "measure.delete": "Delete"}
        self._uses = [actions.button(action_id, text, "link") for action_id, text in uses.items()]
        # The line is always there, so that the images do not jump under a reader who is measuring.
        self.notice.setMinimumHeight(self._uses[0].sizeHint().height())
        line = row(self.notice, *self._uses)
        line.setStretch(0, 1)
        line.setContentsMargins(8, 0, 8, 0)
        self.setLayout(column(self.trajectories, self.timeline, line, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def update_controls(self) -> None:
        viewing = self._state.viewing
        serial = viewing is not None and viewing.is_serial
        self.trajectories.update_controls()
        self.timeline.setVisible(serial)
        if viewing and serial:
            self.timeline.show_visits(viewing)
        for button in self._uses:
            button.setVisible(button.defaultAction().isEnabled())

    def show_notice(self, text: str, is_warning: bool = False) -> None:
        warning = text if is_warning else ""
        self.notice.setText(f"⚠ {warning}" if warning else text or self._hint())
        self.notice.setToolTip(plain_tip(self.notice.text()))
        if warning:
            set_role(self.notice, "warning")
        else:
            set_role(self.notice, "" if text else "caption")

    def _hint(self) -> str:
        """While there is nothing else to say: how to get about in this kind of case."""
        viewing, key = self._state.viewing, self._actions.key
        kind = kind_of(viewing) if viewing else None
        if viewing and viewing.enlarged:
            return f"{key('page')} shows the next, and {key('enlarge')} goes back."
        if kind is CaseKind.MANY:
            return f"Click a thumbnail, or press {key('page')} for the next image."
        if kind is CaseKind.VOLUME:
            return f"The wheel goes through the slices. {key('plane')} turns to the next plane."
        if kind in _PAGES:
            return f"{key('page')} enlarges each {_PAGES[kind]} in turn."
        return ""
