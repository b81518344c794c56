"""The open mask's lesions, each with its axes and volume."""

from dataclasses import dataclass

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from medreview.ui.review.evidence.item_rows import INDENT
from medreview.ui.review.key_buttons import draw_plate
from medreview.ui.review.painted_rows import STATUS_WIDTH, PaintedRows, draw_status, draw_words
from medreview.ui.widgets import theme

_ROOM_FOR_WORDS = 360
_SHARES = (0.27, 0.44, 0.29)  # Name, axes and volume.


@dataclass(frozen=True)
class LesionRow:
    name: str
    axes: str = ""
    volume: str = ""
    is_chosen: bool = False
    is_edited: bool = False


class LesionRows(PaintedRows[LesionRow]):
    def draw(self, painter: QPainter, area: QRect, row: LesionRow) -> None:
        if row.is_chosen:
            draw_plate(painter, area, theme.BLUE.fill, theme.BLUE.fill, 6)
        name, axes, volume = _cells(area, has_status=any(each.is_edited for each in self.rows))
        draw_words(painter, name, row.name, theme.font(13, 600 if row.is_chosen else 400), theme.TEXT)
        draw_words(painter, axes, row.axes, theme.font(13, tabular=True), theme.TEXT)
        draw_words(painter, volume, row.volume, theme.font(13, tabular=True), theme.SECONDARY)
        if row.is_edited:
            # In a narrow column the sign stands alone.
            beyond = theme.scaled(STATUS_WIDTH) - _status_width(area)
            words = "" if beyond else "Edited"
            draw_status(painter, area.translated(beyond, 0), words, "pencil-simple", theme.BLUE.text)

    def tip(self, row: LesionRow) -> str:
        return " · ".join(filter(None, (row.name, row.axes, row.volume))) + "\nClick to go there."


class LesionHeadings(PaintedRows[bool]):
    """Its one row says whether the lesions have a column for their status."""

    row_height = 22

    def __init__(self) -> None:
        super().__init__()
        self.setEnabled(False)

    def draw(self, painter: QPainter, area: QRect, row: bool) -> None:
        for cell, words in zip(_cells(area, row), ("", "Long × short axis", "Volume"), strict=True):
            draw_words(painter, cell, words, theme.font(12), theme.QUIET)

    def tip(self, row: bool) -> str:
        return ""


def _status_width(area: QRect) -> int:
    return theme.scaled(STATUS_WIDTH if area.width() >= theme.scaled(_ROOM_FOR_WORDS) else 20)


def _cells(area: QRect, has_status: bool) -> list[QRect]:
    left = area.left() + theme.scaled(INDENT)
    room = area.right() - left - (_status_width(area) if has_status else 4)
    cells = []
    for share in _SHARES:
        cells.append(QRect(left, area.top(), round(room * share) - 4, area.height()))
        left += round(room * share)
    return cells
