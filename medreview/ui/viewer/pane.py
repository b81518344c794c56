"""One slice or picture on screen. It holds no state of the sample: it draws what `Viewing` says."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from medreview.imaging.grid import Array
from medreview.imaging.plane import PlaneName, ScreenMap, screen_map
from medreview.ui.viewer import gestures, mask_marks, pane_marks, pane_text
from medreview.ui.viewer.pane_picture import PanePicture
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.view_gestures import Gesture
from medreview.ui.widgets.basic import plain_tip
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.case_view import Link
from medreview.viewing.pane_content import SHORT_CAPTION, PaneContent, content_of, title_of

_WHEEL_NOTCH = 120


class Pane(QWidget):
    painted = Signal()  # Once for each sample.

    def __init__(self, state: ViewerState, parent: QWidget) -> None:
        super().__init__(parent)
        self._state = state
        self.spec = PaneSpec(0, PlaneName.AXIAL)
        self.is_first = self.is_only = True
        self.is_small = False
        self._clicked: PaneSpec | None = None
        self._content: PaneContent | None = None
        self._is_outdated = False
        self.pointer: Array | None = None
        self.caption = ""
        self.is_painted = False  # With this sample's image, or with the reason why there is none.
        self.gesture: Gesture | None = None
        self.picture = PanePicture(self)
        self._wheel = 0
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    @property
    def content(self) -> PaneContent | None:
        self.catch_up()
        return self._content

    @property
    def image_area(self) -> QRect:
        """A long caption gets room of its own, so that it hides nothing."""
        lines = min(3, self.height() // 110) if self.caption and not self.is_small else 0
        return self.rect().adjusted(0, 0, 0, -lines * self.fontMetrics().height())

    def screen_map(self) -> ScreenMap:
        assert self.content is not None
        area = self.image_area
        return screen_map(
            self.content.plane, max(area.width(), 1), max(area.height(), 1), self.content.viewport
        )

    def snapshot(self) -> PaneSnapshot:
        assert self.content is not None
        return PaneSnapshot(
            self.spec,
            self.content,
            self.screen_map(),
            self.rect(),
            self.image_area,
            self.caption,
            self.pointer,
            self.is_first,
            self.is_only,
            self.is_small,
        )

    def abandon_gesture(self) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            gesture.abandon()

    def clear(self) -> None:
        self._content = self.gesture = None
        self.is_painted = self._is_outdated = False
        self.picture.clear()
        self.update()

    def mark_outdated(self) -> None:
        """It is refreshed later, or as soon as anything asks what it shows."""
        self._is_outdated = True

    def catch_up(self) -> None:
        if self._is_outdated:
            self.refresh()

    def refresh(self) -> None:
        viewing, self._is_outdated = self._state.viewing, False
        if viewing and self.spec.plane:
            self._content = content_of(viewing, self.spec.image, self.spec.plane, self._state.display)
            self._show_stroke()
            caption = viewing.views[self.spec.image].ref.caption or ""
            self.caption = caption if len(caption) > SHORT_CAPTION else ""
            notes = self.content.notes if self.content and pane_text.is_cramped(self.rect()) else []
            self.setToolTip(plain_tip("\n".join(filter(None, (self.caption, *notes)))))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        viewing = self._state.viewing
        with QPainter(self) as painter:
            if self.content is None or self.caption:
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if viewing is None:
                return
            view = viewing.views[self.spec.image]
            if self.content is None:
                pane_text.draw_absence(painter, self.rect(), title_of(viewing, view.index), view.problem)
            else:
                snapshot = self.snapshot()
                self.picture.draw(painter, self.content, snapshot.image_area, self.is_small)
                if self._state.display.overlays:
                    plates = self.picture.lesion_plates
                    pane_marks.draw(painter, snapshot, viewing, self._state.measuring, plates)
                pane_text.draw(painter, snapshot, viewing)
                mask_marks.draw(painter, snapshot, self._state)
        if not self.is_painted and (view.problem or (self.content and not view.is_loading)):
            self.is_painted = True
            self.painted.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._state.focus_wanted.emit()
        self._clicked = self.spec
        self._state.activate(self.spec)
        if self.content is not None and self.gesture is None:
            self.gesture = gestures.begin(
                self._state, self.snapshot(), _point(event), event.button(), event.modifiers()
            )
            self._show_stroke()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = _point(event)
        if self.content is None:
            return
        if self.gesture and event.buttons():
            self.gesture.drag_to(self.snapshot(), self.pointer)
            self._show_stroke()
        else:
            self.setCursor(gestures.cursor_at(self._state, self.snapshot(), self.pointer))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture and self.content is not None:
            gesture.release(self.snapshot(), _point(event))
            if not gesture.has_moved and event.button() == Qt.MouseButton.LeftButton:
                self._come_to_front()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if gestures.takes_clicks(self._state) or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        else:
            self._state.toggle_enlarged(self._clicked or self.spec)  # The first click may have moved it.

    def wheelEvent(self, event: QWheelEvent) -> None:
        content, viewing = self.content, self._state.viewing
        if content is None or viewing is None:
            return
        self._state.activate(self.spec)
        turned = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier or not content.source.scrolls:
            viewport = self.screen_map().zoomed(2 ** (turned / _WHEEL_NOTCH / 4), _point(event))
            viewing.set_viewport(content.frame, content.plane_name, viewport, Link.ZOOM)
            self._state.content_changed.emit()
        else:
            self.scroll_by_wheel(turned)

    def scroll_by_wheel(self, turned: int) -> None:
        content, viewing = self.content, self._state.viewing
        if content and viewing:
            # A trackpad sends fractions of a notch, which add up.
            steps = int((self._wheel + turned) / _WHEEL_NOTCH)
            self._wheel += turned - steps * _WHEEL_NOTCH
            viewing.scroll(content.frame, content.plane_name, steps if content.image.is_volume else -steps)
            self._state.content_changed.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()

    def _show_stroke(self) -> None:
        editor, content = self._state.editor, self.content
        if content and editor.session and editor.stroking == self.spec:
            overlays = editor.session.overlays_in(content.plane.axis, content.slice_index)
            content.look = replace(content.look, overlays=overlays)
            self.update()

    def _come_to_front(self) -> None:
        """A click on another image's small pane makes it large. In another plane's, it only points."""
        viewing = self._state.viewing
        is_pointing = viewing is None or viewing.alone is not None or viewing.selected_region is not None
        if self.is_small and not is_pointing and not gestures.takes_clicks(self._state):
            self._state.bring_to_front(self.spec)


def _point(event: QMouseEvent | QWheelEvent) -> Array:
    return np.array([event.position().x(), event.position().y()])
