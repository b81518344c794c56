"""The lines on a pane: crosshair, boxes and calipers."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from medreview.evidence.calipers import Caliper, Shape
from medreview.imaging.grid import Array
from medreview.imaging.plane import ScreenMap
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.pane_text import draw_label, label_size
from medreview.ui.widgets import theme
from medreview.viewing.pane_content import BoxOutline
from medreview.viewing.panes import MODEL, OTHER_MODEL, REFERENCE, Viewing

_MOST_STACKED = 12
_CROSSHAIR_GAP = 22  # It must not cover what it points at.
_TICK = 8
_CROSSHAIR = QColor(90, 162, 240, 130)
_SCORED_BOXES = {  # Colour, line and width.
    MODEL: ("#ff9de2", Qt.PenStyle.DashDotLine, 2),
    OTHER_MODEL: ("#6fd3ff", Qt.PenStyle.DashDotLine, 1),
    REFERENCE: (theme.BOX, Qt.PenStyle.SolidLine, 2),
}


def draw(painter: QPainter, pane: PaneSnapshot, viewing: Viewing) -> None:
    content, screen = pane.content, pane.screen
    if content.image.is_volume:
        point = screen.to_screen(content.plane.grid.to_voxel(content.frame.cursor))
        (_draw_crosshair if viewing.is_pointing else _draw_ticks)(painter, screen, point)
    taken: list[QRectF] = []
    for box in sorted(content.boxes, key=lambda box: box.reader in _SCORED_BOXES):  # Models' lie on top.
        _draw_box(painter, screen, box, viewing, taken)
    if not content.is_measurable:
        return
    here = (pane.spec.image, content.plane.axis, content.look.frame, content.slice_index)
    for caliper in viewing.calipers:
        if (caliper.image, caliper.axis, caliper.frame, content.plane.slice_at(caliper.points[0])) == here:
            _draw_caliper(painter, screen, caliper, viewing.reading_of(caliper).text)


def handles_of(corners: Array) -> Array:
    """The four corners, then the middle of each side."""
    return np.concatenate([corners, (corners + np.roll(corners, -1, axis=0)) / 2])


def _draw_crosshair(painter: QPainter, screen: ScreenMap, point: Array) -> None:
    x, y = (round(value) for value in point.clip(-1e5, 1e5).tolist())
    width, height, gap = int(screen.size[0]), int(screen.size[1]), _CROSSHAIR_GAP
    for left, top, right, bottom in (
        (0, y, x - gap, y + 1),
        (x + gap, y, width, y + 1),
        (x, 0, x + 1, y - gap),
        (x, y + gap, x + 1, height),
    ):
        if right > left and bottom > top:
            painter.fillRect(left, top, right - left, bottom - top, _CROSSHAIR)


def _draw_ticks(painter: QPainter, screen: ScreenMap, point: Array) -> None:
    """The crosshair's ends alone, which tell where the other planes lie and cover nothing."""
    x, y = (round(value) for value in point.clip(-1e5, 1e5).tolist())
    right, bottom = int(screen.size[0]) - _TICK, int(screen.size[1]) - _TICK
    for tick in (
        (0, y - 1, _TICK, 2),
        (right, y - 1, _TICK, 2),
        (x - 1, 0, 2, _TICK),
        (x - 1, bottom, 2, _TICK),
    ):
        painter.fillRect(*tick, QColor(theme.ACCENT))


def _draw_box(
    painter: QPainter, screen: ScreenMap, box: BoxOutline, viewing: Viewing, taken: list[QRectF]
) -> None:
    corners = screen.to_screen(box.corners)
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    if min(right, bottom) < 0 or left > screen.size[0] or top > screen.size[1]:
        return
    selected = box.editable and box.region == viewing.selected_region
    stressed = box.region is not None and box.region in (viewing.selected_region, viewing.highlighted_region)
    colour, style, width = _line_of(box)
    painter.setPen(QPen(QColor(colour), 3 if stressed and not selected else width, style))
    painter.drawPolygon([QPointF(x, y) for x, y in corners.tolist()])
    if selected:
        has_room_for_all = np.ptp(corners, axis=0).min() > 50
        for x, y in (handles_of(corners) if has_room_for_all else corners).tolist():
            painter.fillRect(QRectF(x - 2, y - 2, 5, 5), QColor(colour))
    text = box.label[:60]
    if not text:
        return
    wide, high = label_size(painter, text, colour)
    if box.is_ghost or box.reader in _SCORED_BOXES:
        x, y, step = left, bottom + 3, high
    elif box.reader is not None:
        x, y, step = right + 3, top, high
    else:
        x, y, step = left, top - 4 - high, -high
    place = free_place(QRectF(x, y, wide, high), step, QSizeF(*screen.size), taken)
    taken.append(place)
    draw_label(painter, text, place.left(), place.top(), (0, 0), colour)


def _line_of(box: BoxOutline) -> tuple[str, Qt.PenStyle, int]:
    if box.reader is not None and box.reader in _SCORED_BOXES:
        return _SCORED_BOXES[box.reader]
    if box.is_ghost:
        return "#d8dde3", Qt.PenStyle.DotLine, 1
    colour = theme.BOX if box.reader is None else theme.READERS[box.reader % len(theme.READERS)]
    style = Qt.PenStyle.DashLine if box.role == "prompt" else Qt.PenStyle.SolidLine
    return colour, style, 1


def free_place(wanted: QRectF, step: float, pane: QSizeF, taken: list[QRectF]) -> QRectF:
    """In the pane and off other labels: a few steps away from the box, else towards it."""
    left = max(min(wanted.left(), pane.width() - wanted.width()), 0)
    lowest = max(pane.height() - wanted.height(), 0)
    first = QRectF(QPointF(round(left), round(max(min(wanted.top(), lowest), 0))), wanted.size())
    places = (first.translated(0, way * count) for way in (step, -step) for count in range(_MOST_STACKED))
    inside = (place for place in places if 0 <= place.top() <= lowest)
    return next((place for place in inside if not any(map(place.intersects, taken))), first)


def _draw_caliper(painter: QPainter, screen: ScreenMap, caliper: Caliper, text: str) -> None:
    ends = screen.to_screen(screen.plane.grid.to_voxel(caliper.points))
    points = [QPointF(x, y) for x, y in ends.tolist()]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(theme.CALIPER), 1.4))
    if caliper.shape is Shape.ELLIPSE:
        # Drawn along the voxel axes, as it is measured, which differs from the screen's on a tilted scan.
        first, second = np.linalg.solve(screen.matrix, (ends[1] - ends[0]) / 2)
        angles = np.linspace(0, 2 * np.pi, 64)
        outline = np.column_stack(
            [first * np.cos(angles), second * np.sin(angles)]
        ) @ screen.matrix.T + ends.mean(axis=0)
        painter.drawPolyline([QPointF(x, y) for x, y in outline.tolist()])
    else:
        for start, end in zip(points[::2], points[1::2], strict=True):
            painter.drawLine(QLineF(start, end))
        for point in points:
            painter.drawEllipse(point, 2, 2)
    painter.restore()
    x, y = ends[:, 0].mean(), ends[:, 1].max() + 6
    draw_label(painter, text, x, y, (float(np.clip(x / screen.size[0], 0, 1)), 0), theme.CALIPER)
