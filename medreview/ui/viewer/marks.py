"""Lines, handles and plates that read on any tissue."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from medreview.imaging.grid import Array
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.widgets import theme

_MOST_STACKED = 12
_HALO = QColor(0, 0, 0, 200)
_PLATE = QColor(0, 0, 0, 217)
_PADDING = QSizeF(12, 4)
_FAR = 1e5  # Pixels. Qt is slow to dot a line that a deep zoom has made much longer.


def draw_line(
    painter: QPainter, points: Array, colour: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine, width: int = 2
) -> None:
    line = [QPointF(x, y) for x, y in points.clip(-_FAR, _FAR).tolist()]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for pen in (QPen(_HALO, width + 2), QPen(QColor(colour), width, style)):
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPolyline(line)
    painter.restore()


def draw_handles(painter: QPainter, points: Array, colour: str, side: int = 7) -> None:
    for x, y in points.tolist():
        square = QRectF(round(x - side / 2), round(y - side / 2), side, side)
        painter.fillRect(square.adjusted(-1, -1, 1, 1), _HALO)
        painter.fillRect(square, QColor(colour))


def plate_size(text: str) -> QSizeF:
    return QSizeF(_font(theme.scaled(100))[1].size(0, text)) + _PADDING


def draw_plate(
    painter: QPainter,
    pane: PaneSnapshot,
    text: str,
    colour: str,
    wanted: QRectF,
    step: float,
    taken: list[QRectF],
) -> None:
    """As near to the wanted place as the others leave room for. It is added to `taken`."""
    place = free_place(wanted, step, QSizeF(*pane.screen.size), taken)
    taken.append(place)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_PLATE)
    painter.drawRoundedRect(place, 4, 4)
    painter.setFont(_font(theme.scaled(100))[0])
    painter.setPen(QColor(colour))
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()


def free_place(wanted: QRectF, step: float, pane: QSizeF, taken: list[QRectF]) -> QRectF:
    """In the pane and off other labels: a few steps away from the box, else towards it."""
    left = max(min(wanted.left(), pane.width() - wanted.width()), 0)
    lowest = max(pane.height() - wanted.height(), 0)
    first = QRectF(QPointF(round(left), round(max(min(wanted.top(), lowest), 0))), wanted.size())
    places = (first.translated(0, way * count) for way in (step, -step) for count in range(_MOST_STACKED))
    inside = (place for place in places if 0 <= place.top() <= lowest)
    return next((place for place in inside if not any(map(place.intersects, taken))), first)


@lru_cache(maxsize=1)
def _font(text_percent: int) -> tuple[QFont, QFontMetrics]:
    """Made anew when the user changes the text size."""
    font = theme.font(12, 600, tabular=True)
    return font, QFontMetrics(font)
