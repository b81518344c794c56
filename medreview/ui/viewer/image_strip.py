"""Below the images: the timeline of visits or a case's thumbnails, and a line of notices."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QSizePolicy, QToolButton, QWidget

from medreview.ui.viewer.thumbnail import thumbnail_of
from medreview.ui.viewer.trajectory_strip import TrajectoryStrip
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

if TYPE_CHECKING:
    from medreview.ui.viewer.viewer import Viewer

THUMBNAILS_FROM = 5
_THUMBNAIL = 56


class Timeline(QWidget):
    def __init__(self, viewer: "Viewer") -> None:
        super().__init__()
        self._viewer = viewer
        self.visit_buttons: list[QToolButton] = []
        self._visits = row(spacing=3)
        texts = {"align": "Align", "flicker": "Flicker", "subtract": "Subtract", "swap": "Swap"}
        buttons = [viewer.services.actions.button(action_id, text) for action_id, text in texts.items()]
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
        if viewing := self._viewer.viewing:
            if len(hidden := viewing.hidden_visits ^ {number}) < len(viewing.visits):
                viewing.hidden_visits = hidden
            viewing.alone = viewing.enlarged = None
            self._viewer.rearrange()


class Thumbnails(QListWidget):
    def __init__(self, viewer: "Viewer") -> None:
        super().__init__()
        self._viewer = viewer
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
            for view in viewing.views if viewing else ():
                item = QListWidgetItem(str(view.index + 1), self)
                item.setSizeHint(QSize(_THUMBNAIL + 30, _THUMBNAIL + 4))
                item.setToolTip(
                    plain_tip(view.ref.caption or title_of(viewing, view.index) if viewing else "")
                )
        if viewing:
            self.setCurrentRow(viewing.active.image)
            self._soon.start()

    def _draw_some(self) -> None:
        """A few at a time, so that fifty never hold up a key."""
        waiting = (
            [view for view in self._viewing.views if view.image and view not in self._drawn]
            if self._viewing
            else []
        )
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
            self._viewer.rearrange()


class ImageStrip(QFrame):
    def __init__(self, viewer: "Viewer") -> None:
        super().__init__()
        self._viewer = viewer
        self.timeline, self.thumbnails = Timeline(viewer), Thumbnails(viewer)
        self.trajectories = TrajectoryStrip(viewer)
        self.notice = label()
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        uses = {"measure.answer": "To answer", "measure.trace": "To trace", "measure.clear": "Clear"}
        self._uses = [
            viewer.services.actions.button(action_id, text, "link") for action_id, text in uses.items()
        ]
        # The line is always there, so that the images do not jump under a reader who is measuring.
        self.notice.setMinimumHeight(self._uses[0].sizeHint().height())
        line = row(self.notice, *self._uses)
        line.setStretch(0, 1)
        self.setLayout(column(self.trajectories, self.timeline, self.thumbnails, line, margin=2, spacing=1))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def update_controls(self) -> None:
        viewer, viewing = self._viewer, self._viewer.viewing
        serial = viewing is not None and viewing.is_serial
        many = viewing is not None and len(viewing.views) >= THUMBNAILS_FROM and not serial
        self.trajectories.update_controls()
        self.timeline.setVisible(serial)
        if viewing and serial:
            self.timeline.show_visits(viewing)
        self.thumbnails.setVisible(many)
        self.thumbnails.show_images(viewing if many else None)
        last = viewer.tools.last
        doing = "Aligning…" * viewer.compare.is_aligning or viewer.tools.instruction
        doing = doing or (f"{last.shape.capitalize()}: {viewer.tools.reading_of(last).text}" if last else "")
        warning = "" if doing or viewing is None else viewer.compare.problem or viewing.notice
        self.notice.setText(f" ⚠ {warning}" if warning else f" {doing}")
        self.notice.setToolTip(plain_tip(warning))
        set_role(self.notice, "warning" if warning else "")
        for button in self._uses:
            button.setVisible(last is not None)
