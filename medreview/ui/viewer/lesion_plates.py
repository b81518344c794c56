"""The plates that name the lesions in a slice, as the list of masks does."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter

from medreview.imaging.grid import Array
from medreview.imaging.structure import Lesion
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.widgets import theme
from medreview.viewing.mask_list import spoken_name

_SMALLEST_PANE = 300  # In a smaller one, only the chosen lesion is named.
_MOST_PLATES = 6
_GAP = 7
_CORNER_TEXT = 44  # The room at the top and the bottom that the pane's own words take.


def draw(painter: QPainter, pane: PaneSnapshot) -> None:
    chosen, ratio = pane.content.source.chosen_lesion, painter.device().devicePixelRatioF()
    has_many_masks = sum(bool(each.structure.lesions) for each in pane.content.source.overlays) > 1
    found = _lesions_in(pane, chosen)
    taken = [box for _, _, box in found]
    for lesion, colour, box in found:
        text = f"{spoken_name(lesion)}, {lesion.title.lower()}" if has_many_masks else lesion.title
        plate = _plate(text, colour, lesion is chosen, theme.scaled(12), ratio)
        place = _place(QRect(0, 0, *plate.deviceIndependentSize().toSize().toTuple()), box, taken, pane)
        if place:
            painter.drawImage(place.topLeft(), plate)
            taken.append(place)


def _lesions_in(pane: PaneSnapshot, chosen: Lesion | None) -> list[tuple[Lesion, int, QRect]]:
    """Those to name, the chosen one first, each with its colour and its box in the pane."""
    content, found = pane.content, []
    has_room = min(pane.rect.width(), pane.rect.height()) >= _SMALLEST_PANE
    lesions = [
        (lesion, overlay.colour)
        for overlay in content.look.overlays
        for lesion in overlay.structure.lesions
        if lesion is chosen or (has_room and not overlay.receded and not lesion.is_subregion)
    ]
    for lesion, colour in sorted(lesions, key=lambda each: each[0] is not chosen):
        section = lesion.section(content.plane.axis, content.slice_index)
        box = QRect() if section is None else _box_of(section, lesion, pane) & pane.image_area
        if not box.isEmpty():
            found.append((lesion, colour, box))
        if len(found) == _MOST_PLATES:
            break
    return found


def _box_of(section: Array, lesion: Lesion, pane: PaneSnapshot) -> QRect:
    columns, rows = section.any(axis=0).nonzero()[0], section.any(axis=1).nonzero()[0]
    corners = np.tile(lesion.low, (2, 1))
    corners[:, pane.content.plane.in_plane] += (columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)
    (x0, y0), (x1, y1) = pane.screen.to_screen(corners).tolist()
    return QRectF(x0, y0, x1 - x0, y1 - y0).normalized().toAlignedRect()


def _place(plate: QRect, box: QRect, taken: list[QRect], pane: PaneSnapshot) -> QRect | None:
    """Above, below or beside the lesion: wherever it covers no lesion and no other plate."""
    room = pane.image_area.adjusted(0, _CORNER_TEXT, 0, -_CORNER_TEXT)
    centred = min(max(box.center().x() - plate.width() // 2, 0), room.width() - plate.width())
    level = box.center().y() - plate.height() // 2
    for left, top in (
        (centred, box.top() - _GAP - plate.height()),
        (centred, box.bottom() + _GAP),
        (box.right() + _GAP, level),
        (box.left() - _GAP - plate.width(), level),
    ):
        place = plate.translated(left, top)
        if room.contains(place) and not any(place.intersects(each) for each in taken):
            return place
    return None


@lru_cache(maxsize=256)
def _plate(text: str, colour: int, is_chosen: bool, text_size: int, ratio: float) -> QImage:
    font = theme.font(12, 600)
    metrics = QFontMetrics(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, 20 * text_size)
    area = QRect(0, 0, metrics.horizontalAdvance(text) + 14, text_size + 8)
    plate = QImage(area.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    plate.setDevicePixelRatio(ratio)
    plate.fill(Qt.GlobalColor.transparent)
    with QPainter(plate) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour) if is_chosen else QColor(0, 0, 0, 217))
        painter.drawRoundedRect(area, 4, 4)
        painter.setFont(font)
        painter.setPen(QColor(0 if is_chosen else colour))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
    return plate
