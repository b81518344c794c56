"""The lines on a pane: crosshair, boxes and calipers, with plates that keep off each other."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from medreview.imaging.plane import ScreenMap
from medreview.ui.viewer.caliper_marks import draw_calipers, draw_matching_points
from medreview.ui.viewer.marks import draw_handles, draw_line, draw_plate, plate_size
from medreview.ui.viewer.measuring import Measuring
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.widgets import theme
from medreview.viewing.pane_content import BoxOutline
from medreview.viewing.panes import MODEL, OTHER_MODEL, REFERENCE, Viewing
from medreview.viewing.placement import Placement

_CROSSHAIR_GAP = 22  # It must not cover what it points at.
_TICK = 8
_CROSSHAIR = QColor(90, 162, 240, 130)
_TICKS = QColor(theme.ACCENT)
_SCORED_BOXES = {  # Colour, line and width.
    MODEL: ("#ff9de2", Qt.PenStyle.DashDotLine, 2),
    OTHER_MODEL: ("#6fd3ff", Qt.PenStyle.DashDotLine, 1),
    REFERENCE: (theme.BOX, Qt.PenStyle.SolidLine, 2),
}


def draw(
    painter: QPainter,
    pane: PaneSnapshot,
    viewing: Viewing,
    measuring: Measuring,
    lesion_plates: list[tuple[QPoint, QImage]],
) -> None:
    content, screen = pane.content, pane.screen
    if content.image.is_volume:
        for line in _crosshair(screen, content.crosshair, viewing.is_pointing):
            painter.fillRect(line, _CROSSHAIR if viewing.is_pointing else _TICKS)
    taken = [QRectF(place, plate.deviceIndependentSize()) for place, plate in lesion_plates]
    for box in sorted(content.boxes, key=lambda box: box.reader in _SCORED_BOXES):  # Models' lie on top.
        _draw_box(painter, pane, box, viewing, taken)
    for place, plate in lesion_plates:  # After the boxes, whose lines would strike their words out.
        painter.drawImage(place, plate)
    placement = Placement(viewing.comparison, viewing.views[pane.spec.image], content)
    draw_calipers(painter, pane, placement, measuring, taken)
    if viewing.comparison.matching:
        draw_matching_points(painter, pane, viewing.comparison.matching, taken)


@lru_cache(maxsize=16)
def _crosshair(screen: ScreenMap, voxel: tuple[float, ...], in_full: bool) -> list[QRect]:
    """Unless in full, its ends alone, which tell where the other planes lie and cover nothing."""
    x, y = (round(min(max(value, -1e5), 1e5)) for value in screen.to_screen(voxel).tolist())
    width, height = map(int, screen.size.tolist())
    if not in_full:
        across = [QRect(left, y - 1, _TICK, 2) for left in (0, width - _TICK)]
        return across + [QRect(x - 1, top, 2, _TICK) for top in (0, height - _TICK)]
    gap = _CROSSHAIR_GAP
    across = [QRect(0, y, x - gap, 1), QRect(x + gap, y, width - x - gap, 1)]
    down = [QRect(x, 0, 1, y - gap), QRect(x, y + gap, 1, height - y - gap)]
    return [line for line in across + down if line.isValid()]


def _draw_box(
    painter: QPainter, pane: PaneSnapshot, box: BoxOutline, viewing: Viewing, taken: list[QRectF]
) -> None:
    screen = pane.screen
    corners = screen.to_screen(box.corners)
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    if min(right, bottom) < 0 or left > screen.size[0] or top > screen.size[1]:
        return
    selected = box.editable and box.region == viewing.selected_region
    stressed = box.region is not None and box.region in (viewing.selected_region, viewing.highlighted_region)
    colour, style, width = _line_of(box)
    draw_line(
        painter, np.vstack([corners, corners[0]]), colour, style, 3 if stressed and not selected else width
    )
    if selected:
        middles = (corners + np.roll(corners, -1, axis=0)) / 2
        has_room_for_all = np.ptp(corners, axis=0).min() > 50
        draw_handles(painter, np.vstack([corners, middles]) if has_room_for_all else corners, colour)
    text = box.label[:60]
    if not text:
        return
    size = plate_size(text)
    high = size.height()
    if box.is_ghost or box.reader in _SCORED_BOXES:
        x, y, step = left, bottom + 3, high
    elif box.reader is not None:
        x, y, step = right + 3, top, high
    else:
        x, y, step = left, top - 4 - high, -high
    draw_plate(painter, pane, text, colour, QRectF(QPointF(x, y), size), step, taken)


def _line_of(box: BoxOutline) -> tuple[str, Qt.PenStyle, int]:
    if box.reader is not None and box.reader in _SCORED_BOXES:
        return _SCORED_BOXES[box.reader]
    if box.is_ghost:
        return "#d8dde3", Qt.PenStyle.DotLine, 1
    colour = theme.BOX if box.reader is None else theme.READERS[box.reader % len(theme.READERS)]
    style = Qt.PenStyle.DashLine if box.role == "prompt" else Qt.PenStyle.SolidLine
    return colour, style, 2
