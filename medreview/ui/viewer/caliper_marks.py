"""Measurements and matching points on a pane."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from medreview.evidence.calipers import Caliper, Shape, handles_of, lines_of
from medreview.imaging.grid import Array
from medreview.ui.viewer.marks import draw_handles, draw_line, draw_plate, plate_size
from medreview.ui.viewer.measuring import Measuring
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.widgets import theme
from medreview.viewing.placement import Placement
from medreview.viewing.point_matching import PointMatching

_GAP = 9  # Between a mark and its plate.
_RING = 5


def draw_calipers(
    painter: QPainter, pane: PaneSnapshot, placement: Placement, measuring: Measuring, taken: list[QRectF]
) -> None:
    for caliper in measuring.shown_in(placement):
        points = pane.screen.to_screen(placement.to_pane(caliper.points))
        lines = [pane.screen.to_screen(placement.to_pane(line)) for line in lines_of(caliper, placement.grid)]
        is_unfinished = caliper is measuring.unfinished
        is_selected = is_unfinished or caliper is measuring.dragged or caliper.id == measuring.selected
        if is_unfinished and caliper.shape in (Shape.ANGLE, Shape.AREA):
            lines = [points]
            if pane.pointer is not None:
                draw_line(painter, np.array([points[-1], pane.pointer]), theme.CALIPER, Qt.PenStyle.DotLine)
        for line in lines:
            draw_line(painter, line, theme.CALIPER)
        if is_selected:
            draw_handles(painter, points[handles_of(caliper)], theme.CALIPER)
        elif caliper.shape not in (Shape.AREA, Shape.ELLIPSE):
            draw_handles(painter, points, theme.CALIPER, side=3)
        if not (is_unfinished and caliper.shape is Shape.AREA):
            text = measuring.reading_of(caliper, placement.image).text
            _draw_reading(painter, pane, caliper, np.vstack(lines), text, taken)


def draw_matching_points(
    painter: QPainter, pane: PaneSnapshot, matching: PointMatching, taken: list[QRectF]
) -> None:
    plane = pane.content.plane
    for number, lps in enumerate(matching.points_on(pane.spec.image), start=1):
        if plane.slice_at(lps) != pane.content.slice_index:
            continue
        x, y = pane.screen.to_screen(plane.grid.to_voxel(lps)).tolist()
        turns = np.linspace(0, 2 * np.pi, 21)
        draw_line(painter, np.c_[np.cos(turns), np.sin(turns)] * _RING + (x, y), theme.BLUE.text)
        size = plate_size(str(number))
        wanted = QRectF(QPointF(x + _GAP, y - size.height() / 2), size)
        draw_plate(painter, pane, str(number), theme.BLUE.text, wanted, size.height(), taken)
    if pane.spec.image == matching.next_image:
        painter.setPen(QColor(theme.BLUE.text))
        painter.drawRect(pane.image_area.adjusted(1, 1, -2, -2))


def _draw_reading(
    painter: QPainter, pane: PaneSnapshot, caliper: Caliper, drawn: Array, text: str, taken: list[QRectF]
) -> None:
    """Under the mark, or under a ruler's lower end, where it hides nothing of what is measured."""
    (left, top), (right, bottom) = drawn.min(axis=0).tolist(), drawn.max(axis=0).tolist()
    width, height = pane.screen.size.tolist()
    if not text or min(right, bottom) < 0 or left > width or top > height:
        return
    is_steep_ruler = caliper.shape is Shape.RULER and bottom - top > 3 * _GAP
    middle = float(drawn[drawn[:, 1].argmax(), 0]) if is_steep_ruler else (left + right) / 2
    size = plate_size(text)
    wanted = QRectF(QPointF(middle - size.width() / 2, bottom + _GAP), size)
    draw_plate(painter, pane, text, theme.CALIPER, wanted, size.height(), taken)
