"""The lines on a pane: crosshair, boxes and calipers."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from medreview.evidence.calipers import Caliper, Shape
from medreview.imaging.grid import Array
from medreview.imaging.plane import ScreenMap
from medreview.ui import theme
from medreview.ui.viewer.pane_text import draw_label
from medreview.workflows.pane_content import BoxOutline, PaneContent
from medreview.workflows.viewing import MODEL, OTHER_MODEL, REFERENCE, Viewing

if TYPE_CHECKING:
    from medreview.ui.viewer.pane import Pane

_CROSSHAIR_GAP = 22  # It must not cover what it points at.
_CROSSHAIR = QColor(90, 162, 240, 130)
_SCORED_BOXES = {  # Colour, line and width.
    MODEL: ("#ff9de2", Qt.PenStyle.DashDotLine, 2),
    OTHER_MODEL: ("#6fd3ff", Qt.PenStyle.DashDotLine, 1),
    REFERENCE: (theme.BOX, Qt.PenStyle.SolidLine, 2),
}


def draw(painter: QPainter, pane: "Pane", content: PaneContent, viewing: Viewing) -> None:
    if not pane.viewer.display.overlays:
        return
    screen = pane.screen_map()
    if content.image.is_volume:
        _draw_crosshair(painter, screen, screen.to_screen(content.plane.grid.to_voxel(content.frame.cursor)))
    for box in content.boxes:
        if box.reader not in _SCORED_BOXES:
            _draw_box(painter, screen, box, viewing)
    _draw_scored_boxes(painter, screen, content.boxes)
    for caliper in viewing.calipers if content.is_measurable else ():
        here = (caliper.image, caliper.axis, caliper.frame) == (
            pane.spec.image,
            content.plane.axis,
            content.look.frame,
        )
        if here and content.plane.slice_at(caliper.points[0]) == content.slice_index:
            _draw_caliper(painter, screen, caliper, pane.viewer.tools.reading_of(caliper).text)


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


def _draw_box(painter: QPainter, screen: ScreenMap, box: BoxOutline, viewing: Viewing) -> None:
    corners = screen.to_screen(box.corners)
    selected = box.editable and box.region == viewing.selected_region
    stressed = box.region is not None and box.region in (viewing.selected_region, viewing.highlighted_region)
    if (corners.max(axis=0) < 0).any() or (corners.min(axis=0) > screen.size).any():
        return
    colour = "#d8dde3" if box.is_ghost else theme.BOX
    if box.reader is not None:
        colour = theme.READERS[box.reader % len(theme.READERS)]
    style = (
        Qt.PenStyle.DotLine
        if box.is_ghost
        else Qt.PenStyle.DashLine
        if box.role == "prompt"
        else Qt.PenStyle.SolidLine
    )
    painter.setPen(QPen(QColor(colour), 3 if stressed and not selected else 1, style))
    painter.drawPolygon([QPointF(x, y) for x, y in corners.tolist()])
    handles = handles_of(corners)[: 8 if np.ptp(corners, axis=0).min() > 50 else 4]
    for x, y in handles.tolist() if selected else ():
        painter.fillRect(QRectF(x - 2, y - 2, 5, 5), QColor(colour))
    left, (top, bottom) = corners[:, 0].min(), (corners[:, 1].min(), corners[:, 1].max())
    if box.reader is not None:  # Stacked, because readers' boxes often coincide.
        draw_label(painter, box.label, corners[:, 0].max() + 3, top, (0, -box.reader), colour)
    elif box.is_ghost:
        draw_label(painter, box.label, left, bottom + 3, (0, 0), colour)
    else:
        draw_label(painter, box.label[:60], left, top - 4, (0, 1), colour)


def _draw_scored_boxes(painter: QPainter, screen: ScreenMap, boxes: list[BoxOutline]) -> None:
    """Over the sample's own. Their labels hang below, where the sample's are not, and never on each other."""
    line = painter.fontMetrics().height()
    taken: list[QRectF] = []
    for box in boxes:
        if box.reader is None or box.reader not in _SCORED_BOXES:
            continue
        corners = screen.to_screen(box.corners)
        if (corners.max(axis=0) < 0).any() or (corners.min(axis=0) > screen.size).any():
            continue
        colour, style, width = _SCORED_BOXES[box.reader]
        painter.setPen(QPen(QColor(colour), width, style))
        painter.drawPolygon([QPointF(x, y) for x, y in corners.tolist()])
        wide = painter.fontMetrics().horizontalAdvance(box.label)
        left = max(min(corners[:, 0].min(), screen.size[0] - wide), 0)
        place = QRectF(left, min(corners[:, 1].max() + 3, screen.size[1] - line), wide, line)
        step = line if place.top() < screen.size[1] - 4 * line else -line
        while any(place.intersects(other) for other in taken):
            place.translate(0, step)
        taken.append(place)
        draw_label(painter, box.label, place.left(), place.top(), (0, 0), colour)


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
