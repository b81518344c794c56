"""The words on a pane: title, sides, slice, window, scale, warnings and the value under the pointer."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter

from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.widgets import theme
from medreview.viewing import corner_text
from medreview.viewing.panes import Viewing

_MARGIN, _SMALL_MARGIN = 8, 4
_UNWRAPPED = 2000
_CRAMPED = 230  # Below this, only the title and the sides have room.
_PADDING = 3
_PLATE = QColor(0, 0, 0, 217)
_BOLD = 600
_PLAIN = "#cfd5dc"
_LEFT, _RIGHT, _TOP, _BOTTOM = 0, 1, 0, 1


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
    picture, wide, high = _plate(text, colour, _text_pixels(), 400, width, device.devicePixelRatioF())
    left = max(min(round(x - wide * align[0]), device.width() - wide), 0)
    painter.drawImage(left, max(min(round(y - high * align[1]), device.height() - high), 0), picture)
    return high


def label_size(painter: QPainter, text: str, colour: str) -> tuple[int, int]:
    return _plate(text, colour, _text_pixels(), 400, _UNWRAPPED, painter.device().devicePixelRatioF())[1:]


def _text_pixels() -> int:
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
    area = QFontMetrics(font).boundingRect(QRect(0, 0, width - 2 * _PADDING - 1, 1000), flags, text)
    wide, high = area.width() + 2 * _PADDING + 1, area.height() + 1
    picture = QImage(int(wide * ratio), int(high * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    picture.setDevicePixelRatio(ratio)
    picture.fill(_PLATE)
    with QPainter(picture) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QRect(_PADDING, 0, area.width() + 1, high), flags, text)
    return picture, wide, high


@lru_cache(maxsize=256)
def _elided(text: str, pixels: int, weight: int, width: int) -> str:
    metrics = QFontMetrics(_font(pixels, weight))
    return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, width - 2 * _PADDING - 2)


@lru_cache(maxsize=64)
def _sides(
    letters: tuple[str, ...], room: QRect, pixels: int, ratio: float
) -> list[tuple[str, QImage, QRect]]:
    placed = []
    for text, (across, down) in zip(letters, ((0, 0.5), (0.5, 0), (1, 0.5), (0.5, 1)), strict=True):
        picture, wide, high = _plate(text, theme.TEXT, pixels, 400, _UNWRAPPED, ratio)
        shift = QPoint(round((room.width() - wide) * across), round((room.height() - high) * down))
        placed.append((text, picture, QRect(0, 0, wide, high).translated(room.topLeft() + shift)))
    return placed


class Lettering:
    """Stacks lines from a pane's corners. None covers another, so write the most needed first."""

    def __init__(self, painter: QPainter, area: QRect, margin: int) -> None:
        self._painter, self._ratio = painter, painter.device().devicePixelRatioF()
        self.room = area.adjusted(margin, margin, -margin, -margin)
        self.written: list[tuple[str, QRect]] = []
        self._used: dict[tuple[int, int], int] = {}  # The height taken, by corner.

    def sides(self, letters: tuple[str, ...]) -> None:
        """At the left, top, right and bottom."""
        for each in _sides(letters, self.room, _text_pixels(), self._ratio):
            self._write(*each)

    def line(self, text: str, side: int, end: int, colour: str = _PLAIN, weight: int = 400) -> None:
        """One that is too long for the pane is cut short, and one that finds no room is left out."""
        text = _elided(text, _text_pixels(), weight, self.room.width())
        if text:
            picture, wide, high = _plate(text, colour, _text_pixels(), weight, _UNWRAPPED, self._ratio)
            self._write(text, picture, self.take(wide, high, side, end))

    def wrapped(self, text: str, side: int, end: int, colour: str) -> None:
        """Whole if two lines hold it, and else cut short."""
        picture, wide, high = _plate(text, colour, _text_pixels(), 400, self.room.width(), self._ratio)
        place = self.take(wide, high, side, end) if high < 3 * _text_pixels() else None
        if place is None:
            self.line(text, side, end, colour)
        else:
            self._write(text, picture, place)

    def paragraph(self, text: str, side: int, end: int, colour: str) -> None:
        """It is read on purpose, so it may cover the rest."""
        picture, _, high = _plate(text, colour, _text_pixels(), 400, self.room.width(), self._ratio)
        top = self.room.bottom() + 1 - self._used.get((side, end), 0) - high
        self._painter.drawImage(self.room.left(), max(top, 0), picture)

    def take(self, wide: int, high: int, side: int, end: int) -> QRect | None:
        """The next free place from that corner, within its half of the pane."""
        room, used = self.room, self._used.get((side, end), 0)
        left = room.left() + (room.width() - wide) * side
        while used + high <= max(room.height() // 2, high):
            place = QRect(left, room.bottom() + 1 - used - high if end else room.top() + used, wide, high)
            in_the_way = [taken.height() for _, taken in self.written if taken.intersects(place)]
            if not in_the_way:
                self._used[side, end] = used + high
                return place
            used += min(in_the_way)
        return None

    def _write(self, text: str, picture: QImage, place: QRect | None) -> None:
        if place is not None:
            self._painter.drawImage(place.topLeft(), picture)
            self.written.append((text, place))


def is_cramped(pane: QRect) -> bool:
    return min(pane.width(), pane.height()) < theme.scaled(_CRAMPED)


def draw_absence(painter: QPainter, pane: QRect, title: str, problem: str) -> None:
    draw_label(painter, title, _MARGIN, _MARGIN, (0, 0), _PLAIN, pane.width())
    painter.setPen(QColor(theme.WARNING if problem else theme.QUIET))
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    # A path may break after any folder.
    text = f"⚠ No image\n\n{problem}".replace("/", "/\u200b") if problem else "Loading…"
    if "was not found." in problem:
        text += "\n\nMenu ▸ Find missing images looks for it elsewhere."
    painter.drawText(pane.adjusted(16, 16, -16, -16), flags, text)


def draw(painter: QPainter, pane: PaneSnapshot, viewing: Viewing) -> list[tuple[str, QRect]]:
    """Returns what it wrote, and where."""
    content, is_brief = pane.content, pane.is_small or is_cramped(pane.rect)
    lettering = Lettering(painter, pane.image_area, _SMALL_MARGIN if is_brief else _MARGIN)
    if content.image.oriented:
        lettering.sides(content.plane.edge_letters)
    leads = pane.is_first or viewing.alone is None  # Of an image's three planes, one says it all.
    plane = (content.plane.name or "").capitalize()
    headings = (
        (plane, content.title if leads else "") if viewing.alone is not None else (content.title, plane)
    )
    heading, *others = [each for each in headings if each] or [""]
    lettering.line(heading, _LEFT, _TOP, theme.TEXT, _BOLD)
    if any(view.ref.simulated for view in (content.source, viewing.views[pane.spec.image])):
        lettering.line("SIMULATED", _LEFT, _TOP, theme.WARNING)
    if not is_brief:
        _draw_details(painter, lettering, pane, others)
    if content.notes and leads:
        _draw_notes(lettering, pane)
    if not is_brief:
        lettering.line(value_text(pane), _RIGHT, _BOTTOM)  # Last, so that nothing jumps as it comes and goes.
    if pane.image_area != pane.rect:
        _draw_caption(painter, pane)
    if viewing.active == pane.spec and not pane.is_only:
        painter.setPen(QColor(theme.BLUE.border))
        painter.drawRect(pane.rect.adjusted(0, 0, -1, -1))
    return lettering.written


def value_text(pane: PaneSnapshot) -> str:
    """The value of the pixel under the pointer."""
    content = pane.content
    if pane.pointer is None:
        return ""
    value = content.image.value_at(pane.voxel_at(pane.pointer), content.look.frame)
    if value is None:
        return ""
    text = ", ".join(f"{number:.5g}" for number in np.ravel(value))
    text = f"{text} {content.image.value_unit}".strip()
    factor = content.image.suv_factor
    return f"SUV {value * factor:.2f} · {text}" if factor else text


def _draw_details(painter: QPainter, lettering: Lettering, pane: PaneSnapshot, subtitles: list[str]) -> None:
    for number, text in enumerate(corner_text.position(pane.content)):
        lettering.line(text, _RIGHT, _TOP, *((_PLAIN, 400) if number else (theme.TEXT, _BOLD)))
    for text in subtitles:
        lettering.line(text, _LEFT, _TOP)
    for text in reversed(corner_text.window(pane.content)):
        lettering.line(text, _LEFT, _BOTTOM)
    scale = corner_text.scale_bar(pane.content, pane.screen)
    if scale is None:
        return
    text, length = scale
    wide, high = label_size(painter, text, _PLAIN)
    place = lettering.take(max(wide, length + 2 * _PADDING), high + 9, _RIGHT, _BOTTOM)
    if place is not None:
        lettering.written.append((text, place))
        painter.fillRect(place, _PLATE)
        draw_label(painter, text, place.center().x(), place.top(), (0.5, 0), _PLAIN)
        left, base = place.center().x() - length // 2, place.bottom() - 2
        for stroke in ((left, base, length, 1), (left, base - 5, 1, 5), (left + length - 1, base - 5, 1, 5)):
            painter.fillRect(QRect(*stroke), QColor(theme.TEXT))


def _draw_notes(lettering: Lettering, pane: PaneSnapshot) -> None:
    """Brief, to cover little of the image; in full when the pointer comes near."""
    lines = [f"⚠ {note}" for note in pane.content.notes]
    near = pane.image_area.height() - (min(len(lines), 3) + 4) * theme.scaled(16)
    if is_cramped(pane.rect):
        lettering.line("⚠", _LEFT, _BOTTOM, theme.WARNING)
    elif pane.pointer is not None and pane.pointer[1] > near:
        lettering.paragraph("\n".join(lines[:12]), _LEFT, _BOTTOM, theme.WARNING)
    else:
        shown = lines if len(lines) <= 3 else [*lines[:2], f"⚠ and {len(lines) - 2} more…"]
        for line in reversed(shown):
            lettering.wrapped(line, _LEFT, _BOTTOM, theme.WARNING)


def _draw_caption(painter: QPainter, pane: PaneSnapshot) -> None:
    metrics = painter.fontMetrics()
    below = pane.rect.adjusted(_MARGIN + _PADDING, pane.image_area.height(), -_MARGIN, 0)
    fitting = int(below.width() * (below.height() // metrics.height()) * 0.88)
    text = metrics.elidedText(" ".join(pane.caption.split()), Qt.TextElideMode.ElideRight, fitting)
    painter.setPen(QColor(_PLAIN))
    painter.drawText(below, Qt.TextFlag.TextWordWrap, text)
