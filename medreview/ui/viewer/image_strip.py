"""Below the images: the timeline of visits or a case's thumbnails, and a line of notices."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QSizePolicy, QToolButton, QWidget

from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.thumbnail import thumbnail_of
from medreview.ui.viewer.trajectory_strip import TrajectoryStrip
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import (
    STRETCH,
    column,
    label,
    plain_caption,
    plain_tip,
    row,
    set_role,
    tool_button,
)
from medreview.viewing.image_view import ImageView
from medreview.viewing.pane_content import title_of
from medreview.viewing.panes import PaneSpec, Viewing

THUMBNAILS_FROM = 5
_THUMBNAIL = 56


class Timeline(QWidget):
    def __init__(self, state: ViewerState, actions: Actions) -> None:
        super().__init__()
        self._state = state
        self.visit_buttons: list[QToolButton] = []
        self._visits = row(spacing=3)
        texts = {"align": "Align", "flicker": "Flicker", "subtract": "Subtract", "swap": "Swap"}
        buttons = [actions.button(action_id, text) for action_id, text in texts.items()]
        self.setLayout(row(self._visits, STRETCH, *buttons, spacing=1))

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

    def _toggle(self, number: int, *_: object) -> None:
        if viewing := self._state.viewing:
            hidden = viewing.hidden_visits ^ {number}
            if len(hidden) < len(viewing.visits):
                viewing.hidden_visits = hidden
            viewing.alone = viewing.enlarged = None
            self._state.layout_changed.emit()


class Thumbnails(QListWidget):
    def __init__(self, state: ViewerState) -> None:
        super().__init__()
        self._state = state
        self._viewing: Viewing | None = None
        self._drawn: set[ImageView] = set()
        self._soon = QTimer(self, singleShot=True, interval=10)
        self._soon.timeout.connect(self._draw_some)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self.setFixedHeight(_THUMBNAIL + 22)
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(self._enlarge)

    def show_images(self, viewing: Viewing | None) -> None:
        if viewing is not self._viewing:
            self._viewing, self._drawn = viewing, set()
            self.clear()
            if viewing:
                self._add_items(viewing)
        if viewing:
            self.setCurrentRow(viewing.active.image)
            self._soon.start()

    def _add_items(self, viewing: Viewing) -> None:
        for view in viewing.views:
            item = QListWidgetItem(str(view.index + 1), self)
            item.setSizeHint(QSize(_THUMBNAIL + 30, _THUMBNAIL + 4))
            item.setToolTip(plain_tip(view.ref.caption or title_of(viewing, view.index)))

    def _draw_some(self) -> None:
        """A few at a time, so that fifty never hold up a key."""
        views = self._viewing.views if self._viewing else []
        waiting = [view for view in views if view.image and view not in self._drawn]
        for view in waiting[:6]:
            assert view.image is not None
            picture = thumbnail_of(view.image, 2 * _THUMBNAIL, view.frame)
            self.item(view.index).setIcon(QIcon(QPixmap.fromImage(picture)))
            self._drawn.add(view)
        if len(waiting) > 6:
            self._soon.start()

    def _enlarge(self, item: QListWidgetItem) -> None:
        if viewing := self._viewing:
            pane = PaneSpec(self.row(item), viewing.plane)
            viewing.enlarged = None if viewing.enlarged == pane else pane
            viewing.active, viewing.alone = pane, None
            self._state.layout_changed.emit()


class ImageStrip(QFrame):
    def __init__(self, state: ViewerState, actions: Actions) -> None:
        super().__init__()
        self._state = state
        self.timeline, self.thumbnails = Timeline(state, actions), Thumbnails(state)
        self.trajectories = TrajectoryStrip(state)
        self.notice = label()
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        uses = {"measure.answer": "To answer", "measure.trace": "To trace", "measure.clear": "Clear"}
        self._uses = [actions.button(action_id, text, "link") for action_id, text in uses.items()]
        # The line is always there, so that the images do not jump under a reader who is measuring.
        self.notice.setMinimumHeight(self._uses[0].sizeHint().height())
        line = row(self.notice, *self._uses)
        line.setStretch(0, 1)
        self.setLayout(column(self.trajectories, self.timeline, self.thumbnails, line, margin=2, spacing=1))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def update_controls(self) -> None:
        viewing = self._state.viewing
        serial = viewing is not None and viewing.is_serial
        many = viewing is not None and len(viewing.views) >= THUMBNAILS_FROM and not serial
        self.trajectories.update_controls()
        self.timeline.setVisible(serial)
        if viewing and serial:
            self.timeline.show_visits(viewing)
        self.thumbnails.setVisible(many)
        self.thumbnails.show_images(viewing if many else None)
        for button in self._uses:
            button.setVisible(bool(viewing and viewing.calipers))

    def show_notice(self, text: str, is_warning: bool = False) -> None:
        warning = text if is_warning else ""
        self.notice.setText(f" ⚠ {warning}" if warning else f" {text}")
        self.notice.setToolTip(plain_tip(warning))
        set_role(self.notice, "warning" if warning else "")
