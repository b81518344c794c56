"""The 3D pane. Its pictures are made in another process: coarse while dragging, fine at rest."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QMenu, QWidget

from medreview.imaging.colours import Overlay
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.plane import letters_towards
from medreview.imaging.scene import VIEWS, Shot, box_edges, opacities_of, presets_for, rotated
from medreview.ui.viewer.lettering import draw_label
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import STRETCH, column, row, tool_button
from medreview.ui.widgets.icons import icon
from medreview.ui.widgets.main_thread import MainThread
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.image_view import ImageView
from medreview.viewing.scene_renderer import SceneRenderer, SceneRequest

_REST_MS = 200
_MARGIN = 6


class VolumePane(QWidget):
    def __init__(self, state: ViewerState, main_thread: MainThread, parent: QWidget) -> None:
        super().__init__(parent)
        self._state, self._post = state, main_thread.post
        self._renderer = SceneRenderer()
        self.spec: PaneSpec | None = None
        self.picture: QImage | None = None
        self.problem = ""
        self.frames_shown = 0
        self._view: ImageView | None = None
        self._axes = self._shown_axes = np.array(VIEWS["Front"], float)
        self._zoom, self._preset = 1.0, ""
        self._drag_from: QPointF | None = None
        self._asked = self._answered = 0
        self._asked_for: object = None
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._request)
        menu = QMenu(self)
        self.view_menu, self.preset_menu = menu.addMenu("Look from"), menu.addMenu("Show")
        for name in VIEWS:
            self.view_menu.addAction(name).triggered.connect(partial(self._look_from, name))
        self.preset_menu.aboutToShow.connect(self._offer_presets)
        self.planes_action = menu.addAction("Mark the three slices")
        self.planes_action.setCheckable(True)
        self.planes_action.triggered.connect(lambda: self._request())
        button = tool_button("", tip="Choose what the 3D pane shows", role="quiet")
        button.setIcon(icon("dots-three"))
        button.setMenu(menu)
        button.setPopupMode(button.ToolButtonPopupMode.InstantPopup)
        self.setLayout(column(row(STRETCH, button), STRETCH, margin=2))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()

    @property
    def is_settled(self) -> bool:
        return self._view is None or (self._asked == self._answered and not self._rest.isActive())

    def clear(self) -> None:
        self._view = self.picture = self._asked_for = None
        self._axes, self._zoom, self._preset = np.array(VIEWS["Front"], float), 1.0, ""
        self._rest.stop()
        self._renderer.request(None)
        self.update()

    def refresh(self) -> None:
        viewing = self._state.viewing
        view = viewing.views[self.spec.image] if viewing and self.spec else None
        if view is not self._view:
            self.clear()
            self._view = view
        if view is not None:
            self._rest.start()

    def stop(self) -> None:
        self.clear()
        self._renderer.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if self.picture is None:
                painter.setPen(QColor(theme.QUIET))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(20, 20, -20, -20), flags, self.problem or "Rendering…")
            else:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(self.rect(), self.picture)
                if self._view and self._view.image and self._view.image.oriented:
                    self._draw_sides(painter)
            top = _MARGIN + draw_label(painter, "3D", _MARGIN, _MARGIN, (0, 0), theme.TEXT)
            if self._view and self._view.ref.simulated:
                draw_label(painter, "SIMULATED", _MARGIN, top, (0, 0), theme.WARNING)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rest.start()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._state.focus_wanted.emit()
        self._drag_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_from is not None:
            shift, self._drag_from = event.position() - self._drag_from, event.position()
            if event.buttons() & Qt.MouseButton.RightButton:
                self._zoom *= 2 ** (-shift.y() / 150)
            else:
                self._axes = rotated(self._axes, shift.x() / 120, shift.y() / 120)
            self._request(coarse=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_from = None
        self._request()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.spec:
            self._state.toggle_enlarged(self.spec)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom *= 2 ** (event.angleDelta().y() / 480)
        self._request(coarse=True)

    def _look_from(self, name: str, *_: object) -> None:
        self._axes = np.array(VIEWS[name], float)
        self._request()

    def _choose_preset(self, name: str, *_: object) -> None:
        self._preset = name
        self._request()

    def _offer_presets(self) -> None:
        self.preset_menu.clear()
        if self._view and self._view.image:
            names = presets_for(self._view.image, [each.structure.name for each in self._shown(self._view)])
            for name in names:
                action = self.preset_menu.addAction(name)
                action.setCheckable(True)
                action.setChecked(name == (self._preset or names[0]))
                action.triggered.connect(partial(self._choose_preset, name))

    def _request(self, coarse: bool = False) -> None:
        if (view := self._view) is None or view.image is None:
            return
        if coarse:
            self._rest.start()
        self._zoom = min(max(self._zoom, 0.3), 20)
        shown = self._shown(view)
        opacities = opacities_of(shown)
        presets = presets_for(view.image, list(opacities))
        preset = self._preset if self._preset in presets else presets[0]
        width, height = (int(side * self.devicePixelRatioF()) for side in (self.width(), self.height()))
        lines = self._lines(view)
        wanted = (
            width,
            height,
            *self._axes.flat,
            self._zoom,
            preset,
            coarse,
            opacities,
            {each.structure for each in shown},
            view.frame,
            [each.tobytes() for each, _ in lines],
        )
        if wanted != self._asked_for:
            self._asked_for, self._asked = wanted, self._asked + 1
            shot = Shot(width, height, self._axes, self._zoom, preset, coarse, opacities, lines)
            arrived = partial(self._arrived, view, shot, self._asked)

            def deliver(result: Array | str) -> None:
                self._post(partial(arrived, result))

            self._renderer.request(SceneRequest(view.image, view.frame, shown, shot, deliver))

    def _shown(self, view: ImageView) -> list[Overlay]:
        return view.visible_overlays if self._state.display.overlays else []

    def _lines(self, view: ImageView) -> list[tuple[Array, int]]:
        assert view.image is not None and self._state.viewing is not None
        grid, lines = view.image.grid, []
        display = self._state.display
        regions = self._state.viewing.sample.regions if display.overlays and display.boxes else ()
        spans = [view.span(region.box) for region in regions if region.image_index == view.index]
        boxes = [box_edges(grid.to_lps(box_corners(*span))) for span in spans if span]
        if boxes:
            lines.append((np.concatenate(boxes), QColor(theme.BOX).rgb() & 0xFFFFFF))
        if self.planes_action.isChecked():
            for axis in range(3):
                low, high = np.zeros(3), np.array(grid.size, float)
                low[axis] = high[axis] = grid.nearest_index(grid.to_voxel(view.cursor))[axis] + 0.5
                edges = box_edges(grid.to_lps(box_corners(low, high)))
                lines.append((edges, QColor(theme.ACCENT).rgb() & 0xFFFFFF))
        return lines

    def _arrived(self, view: ImageView, shot: Shot, number: int, result: Array | str) -> None:
        if view is not self._view:  # It is of a sample that the reader has left.
            return
        self._answered, self._shown_axes, self.frames_shown = number, shot.axes, self.frames_shown + 1
        if isinstance(result, str):
            self.picture, self.problem = None, result
        else:
            self.problem = ""
            height, width = result.shape[:2]
            self.picture = QImage(result.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        self.update()

    def _draw_sides(self, painter: QPainter) -> None:
        right, up, _ = self._shown_axes
        middle = self.height() / 2
        draw_label(painter, letters_towards(-right), _MARGIN, middle, (0, 0.5), theme.TEXT)
        draw_label(painter, letters_towards(right), self.width() - _MARGIN, middle, (1, 0.5), theme.TEXT)
        draw_label(painter, letters_towards(up), self.width() / 2, _MARGIN, (0.5, 0), theme.TEXT)
