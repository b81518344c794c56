"""Sets words on dark plates, and finds them places on a pane."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter

from medreview.ui.widgets import theme

LEFT, RIGHT, TOP, BOTTOM = 0, 1, 0, 1
PLAIN = "#cfd5dc"
_UNWRAPPED = 2000
PADDING = 3
_PLATE = QColor(0, 0, 0, 217)


class Plate(NamedTuple):
    text: str
    place: QRect
    picture: QImage


class Lettering:
    """Stacks lines from a pane's corners. None covers another, so write the most needed first."""

    def __init__(self, room: QRect, pixels: int, ratio: float) -> None:
        self._room, self._pixels, self._ratio = room, pixels, ratio
        self.plates: list[Plate] = []
        self._used: dict[tuple[int, int], int] = {}  # The height taken, by corner.

    def sides(self, letters: tuple[str, ...]) -> None:
        """At the left, top, right and bottom."""
        room = self._room
        for text, (across, down) in zip(letters, ((0, 0.5), (0.5, 0), (1, 0.5), (0.5, 1)), strict=True):
            picture, wide, high = self._plate(text, theme.TEXT)
            shift = QPoint(round((room.width() - wide) * across), round((room.height() - high) * down))
            self._write(text, picture, QRect(0, 0, wide, high).translated(room.topLeft() + shift))

    def line(self, text: str, side: int, end: int, colour: str = PLAIN, weight: int = 400) -> None:
        """One that is too long for the pane is cut short, and one that finds no room is left out."""
        text = _elided(text, self._pixels, weight, self._room.width())
        if text:
            picture, wide, high = self._plate(text, colour, weight)
            self._write(text, picture, self._take(wide, high, side, end))

    def wrapped(self, text: str, side: int, end: int, colour: str) -> None:
        """Whole if two lines hold it, and else cut short."""
        picture, wide, high = self._plate(text, colour, width=self._room.width())
        place = self._take(wide, high, side, end) if high < 3 * self._pixels else None
        if place is None:
            self.line(text, side, end, colour)
        else:
            self._write(text, picture, place)

    def paragraph(self, text: str, colour: str) -> None:
        """At the bottom left. It is read on purpose, so it may cover the rest."""
        picture, wide, high = self._plate(text, colour, width=self._room.width())
        top = self._room.bottom() + 1 - self._used.get((LEFT, BOTTOM), 0) - high
        self._write(text, picture, QRect(self._room.left(), max(top, 0), wide, high))

    def scale_bar(self, text: str, length: int) -> None:
        picture, wide, high = _scale_bar(text, length, self._pixels, self._ratio)
        self._write(text, picture, self._take(wide, high, RIGHT, BOTTOM))

    def _plate(
        self, text: str, colour: str, weight: int = 400, width: int = _UNWRAPPED
    ) -> tuple[QImage, int, int]:
        return _plate(text, colour, self._pixels, weight, width, self._ratio)

    def _take(self, wide: int, high: int, side: int, end: int) -> QRect | None:
        """The next free place from that corner, within its half of the pane."""
        room, used = self._room, self._used.get((side, end), 0)
        left = room.left() + (room.width() - wide) * side
        while used + high <= max(room.height() // 2, high):
            place = QRect(left, room.bottom() + 1 - used - high if end else room.top() + used, wide, high)
            in_the_way = [each.place.height() for each in self.plates if each.place.intersects(place)]
            if not in_the_way:
                self._used[side, end] = used + high
                return place
            used += min(in_the_way)
        return None

    def _write(self, text: str, picture: QImage, place: QRect | None) -> None:
        if place is not None:
            self.plates.append(Plate(text, place, picture))


def draw_label(
    painter: QPainter,
    text: str,
    x: float,
    y: float,
    align: tuple[float, float],
    colour: str,
    width: int = _UNWRAPPED,
) -> float:
    """`align` is the share of the label that lies left of and above (x, y). Returns its height."""
    if not text:
        return 0
    device = painter.device()  # A label that would cross the pane's edge is moved inside.
    picture, wide, high = _plate(text, colour, text_pixels(), 400, width, device.devicePixelRatioF())
    left = max(min(round(x - wide * align[0]), device.width() - wide), 0)
    painter.drawImage(left, max(min(round(y - high * align[1]), device.height() - high), 0), picture)
    return high


def text_pixels() -> int:
    return theme.scaled(12)


def _font(pixels: int, weight: int) -> QFont:
    font = theme.font(12, weight)
    font.setPixelSize(pixels)
    return font


@lru_cache(maxsize=1024)
def _plate(
    text: str, colour: str, pixels: int, weight: int, width: int, ratio: float
) -> tuple[QImage, int, int]:
    """Light on a dark backing, so that it reads over bone and over air."""
    font, flags = _font(pixels, weight), Qt.TextFlag.TextWordWrap
    area = QFontMetrics(font).boundingRect(QRect(0, 0, width - 2 * PADDING - 1, 1000), flags, text)
    wide, high = area.width() + 2 * PADDING + 1, area.height() + 1
    picture = _backing(wide, high, ratio)
    with QPainter(picture) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QRect(PADDING, 0, area.width() + 1, high), flags, text)
    return picture, wide, high


@lru_cache(maxsize=256)
def _elided(text: str, pixels: int, weight: int, width: int) -> str:
    metrics = QFontMetrics(_font(pixels, weight))
    return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, width - 2 * PADDING - 2)


@lru_cache(maxsize=16)
def _scale_bar(text: str, length: int, pixels: int, ratio: float) -> tuple[QImage, int, int]:
    words, words_wide, words_high = _plate(text, PLAIN, pixels, 400, _UNWRAPPED, ratio)
    wide, high = max(words_wide, length + 2 * PADDING), words_high + 9
    picture, left, base = _backing(wide, high, ratio), (wide - length) // 2, high - 3
    with QPainter(picture) as painter:
        painter.drawImage((wide - words_wide) // 2, 0, words)
        for stroke in ((left, base, length, 1), (left, base - 5, 1, 5), (left + length - 1, base - 5, 1, 5)):
            painter.fillRect(QRect(*stroke), QColor(theme.TEXT))
    return picture, wide, high


def _backing(wide: int, high: int, ratio: float) -> QImage:
    picture = QImage(int(wide * ratio), int(high * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    picture.setDevicePixelRatio(ratio)
    picture.fill(_PLATE)
    return picture
