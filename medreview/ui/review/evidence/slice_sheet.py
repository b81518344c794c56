"""Under the images: the slices through a mask or a lesion, so that one look covers it."""

from dataclasses import replace

from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from medreview.imaging.rendering import Look, PaneRenderer
from medreview.ui.review.painted_rows import draw_words
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets import theme
from medreview.viewing.image_view import ImageView
from medreview.viewing.slice_run import SliceRun, Subject, slice_run

_SIDE, _GAP, _MARGIN, _HEADING = 77, 4, 12, 28
_AT_A_TIME = 2  # So that no key waits for the whole sheet.
_REDRAW_MS = 60  # Nor is it drawn again at each step of a drag.


class SliceSheet(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self._renderer = viewer, PaneRenderer()
        self._view: ImageView | None = None
        self._subject: Subject | None = None
        self.run: SliceRun | None = None
        self._look: Look | None = None
        self.tiles: dict[int, QImage] = {}  # By slice.
        self._waiting: list[int] = []
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._draw_some)
        viewer.refreshed.connect(self._follow)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(theme.scaled(_HEADING) + _SIDE + _GAP)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("The slices through the mask")
        self.hide()

    @property
    def is_settled(self) -> bool:
        return not self._waiting

    def show_subject(self, view: ImageView | None, subject: Subject | None) -> None:
        if (view, subject) != (self._view, self._subject):
            self._view, self._subject = view, subject
            self._follow()

    def tile_rect(self, place: int) -> QRect:
        return QRect(_MARGIN + place * (_SIDE + _GAP), self.height() - _SIDE - _GAP, _SIDE, _SIDE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        run, view, subject = self.run, self._view, self._subject
        if run is None or view is None or subject is None:
            return
        here = run.nearest(run.plane.slice_at(view.cursor))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            heading = QRect(_MARGIN, 2, self.width() - 2 * _MARGIN, theme.scaled(_HEADING) - 2)
            title = f"Slices through {subject.name}"
            draw_words(painter, heading, title, theme.font(12, 600), theme.TEXT)
            heading.setLeft(heading.left() + painter.fontMetrics().horizontalAdvance(title) + 8)
            draw_words(painter, heading, run.order, theme.font(12), theme.QUIET)
            for place, index in enumerate(run.slices):
                self._draw_tile(painter, self.tile_rect(place), index, index == here)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        run, view = self.run, self._view
        for place, index in enumerate(run.slices) if run else ():
            if run and view and self.tile_rect(place).contains(event.position().toPoint()):
                self._viewer.show_point(view.index, run.point_on(index))
        self._viewer.setFocus()

    def _follow(self) -> None:
        view, viewing, subject = self._view, self._viewer.viewing, self._subject
        if not (view and view.image and viewing and subject):
            if self.run:
                self.run, self.tiles, self._waiting = None, {}, []
                self._renderer.forget()
                self.update()
            return
        room = max((self.width() - 2 * _MARGIN + _GAP) // (_SIDE + _GAP), 1)
        run = slice_run(view.image, view.plane(viewing.plane), subject, room)
        overlays = [each for each in view.visible_overlays if not each.receded]
        look = Look(view.window, view.frame, view.invert, overlays=overlays)
        if run != self.run:
            self.tiles = {}
        if (run, look) != (self.run, self._look):
            self.run, self._look, self._waiting = run, look, list(run.slices)
            self._soon.start(_REDRAW_MS)
        self.update()

    def _draw_some(self) -> None:
        if not (self.run and self._look):
            return
        ratio = self.devicePixelRatioF()
        side = round(_SIDE * ratio)
        screen, look = self.run.screen(side), replace(self._look, pixel_ratio=ratio * 0.75)
        for index in self._waiting[:_AT_A_TIME]:
            pixels = self._renderer.render(self.run.image, screen, index, look)
            self.tiles[index] = QImage(pixels.data, side, side, QImage.Format.Format_RGB32).copy()
        del self._waiting[:_AT_A_TIME]
        self.update()
        if self._waiting:
            self._soon.start(1)

    def _draw_tile(self, painter: QPainter, area: QRect, index: int, is_here: bool) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(area), 4, 4)
        painter.setClipPath(outline)
        painter.fillRect(area, Qt.GlobalColor.black)
        if index in self.tiles:
            painter.drawImage(area, self.tiles[index])
        painter.setFont(theme.font(11, 600 if is_here else 400))
        number, height = str(index + 1), theme.scaled(16)
        width = painter.fontMetrics().horizontalAdvance(number) + 8
        plate = QRect(area.left(), area.bottom() + 1 - height, width, height)
        painter.fillRect(plate, QColor(theme.BLUE.text) if is_here else QColor(0, 0, 0, 217))
        painter.setPen(QColor(theme.PANEL if is_here else theme.SECONDARY))
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, number)
        painter.setClipping(False)
        if is_here:
            painter.strokePath(outline, QPen(QColor(theme.BLUE.text), 2))
