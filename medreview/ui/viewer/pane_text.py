"""The words on a pane: title, sides, slice, window, scale, warnings and the value under the pointer."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter

from medreview.ui.viewer.lettering import (
    BOTTOM,
    LEFT,
    PADDING,
    PLAIN,
    RIGHT,
    TOP,
    Lettering,
    Plate,
    draw_label,
    text_pixels,
)
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.widgets import theme
from medreview.viewing import corner_text
from medreview.viewing.panes import Viewing

_MARGIN, _SMALL_MARGIN = 8, 4
_CRAMPED = 230  # Below this, only the title and the sides have room.
_BOLD = 600


class _Words(NamedTuple):
    sides: tuple[str, ...]
    heading: str
    is_simulated: bool
    notes: tuple[str, ...]
    notes_in_full: bool
    # A small pane has none of these.
    position: tuple[str, ...] = ()
    subtitles: tuple[str, ...] = ()
    window: tuple[str, ...] = ()
    scale: tuple[str, int] | None = None
    value: str = ""


def is_cramped(pane: QRect) -> bool:
    return min(pane.width(), pane.height()) < theme.scaled(_CRAMPED)


def draw_absence(painter: QPainter, pane: QRect, title: str, problem: str) -> None:
    draw_label(painter, title, _MARGIN, _MARGIN, (0, 0), PLAIN, pane.width())
    painter.setPen(QColor(theme.WARNING if problem else theme.QUIET))
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    # A path may break after any folder.
    text = f"⚠ No image\n\n{problem}".replace("/", "/\u200b") if problem else "Loading…"
    if "was not found." in problem:
        text += "\n\nMenu ▸ Find missing images looks for it elsewhere."
    painter.drawText(pane.adjusted(16, 16, -16, -16), flags, text)


def draw(painter: QPainter, pane: PaneSnapshot, viewing: Viewing) -> list[tuple[str, QRect]]:
    """Returns what it wrote, and where."""
    is_brief = pane.is_small or is_cramped(pane.rect)
    margin, ratio = _SMALL_MARGIN if is_brief else _MARGIN, painter.device().devicePixelRatioF()
    room = pane.image_area.adjusted(margin, margin, -margin, -margin)
    plates = _plates(_words_of(pane, viewing, is_brief), room, text_pixels(), ratio)
    for plate in plates:
        painter.drawImage(plate.place.topLeft(), plate.picture)
    if pane.image_area != pane.rect:
        _draw_caption(painter, pane)
    if not pane.is_only and viewing.active == pane.spec:
        painter.setPen(QColor(theme.BLUE.border))
        painter.drawRect(pane.rect.adjusted(0, 0, -1, -1))
    return [(plate.text, plate.place) for plate in plates]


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


def _words_of(pane: PaneSnapshot, viewing: Viewing, is_brief: bool) -> _Words:
    content, alone = pane.content, viewing.alone
    leads = pane.is_first or alone is None  # Of an image's three planes, one says it all.
    plane = (content.plane.name or "").capitalize()
    headings = (content.title, plane) if alone is None else (plane, content.title if leads else "")
    heading, *subtitles = [each for each in headings if each] or [""]
    notes, in_full = _notes_of(pane) if content.notes and leads else ((), False)
    is_simulated = content.source.ref.simulated or viewing.views[pane.spec.image].ref.simulated
    sides = content.plane.edge_letters if content.image.oriented else ()
    brief = _Words(sides, heading, is_simulated, notes, in_full)
    if is_brief:
        return brief
    return brief._replace(
        position=tuple(corner_text.position(content)),
        subtitles=tuple(subtitles),
        window=tuple(corner_text.window(content)),
        scale=corner_text.scale_bar(content, pane.screen),
        value=value_text(pane),
    )


def _notes_of(pane: PaneSnapshot) -> tuple[tuple[str, ...], bool]:
    """Brief, to cover little of the image; in full when the pointer comes near. It says which."""
    lines = tuple(f"⚠ {note}" for note in pane.content.notes)
    near = pane.image_area.height() - (min(len(lines), 3) + 4) * theme.scaled(16)
    if is_cramped(pane.rect):
        return ("⚠",), False
    if pane.pointer is not None and pane.pointer[1] > near:
        return lines[:12], True
    return lines if len(lines) <= 3 else (*lines[:2], f"⚠ and {len(lines) - 2} more…"), False


@lru_cache(maxsize=256)
def _plates(words: _Words, room: QRect, pixels: int, ratio: float) -> list[Plate]:
    lettering = Lettering(room, pixels, ratio)
    if words.sides:
        lettering.sides(words.sides)
    lettering.line(words.heading, LEFT, TOP, theme.TEXT, _BOLD)
    if words.is_simulated:
        lettering.line("SIMULATED", LEFT, TOP, theme.WARNING)
    for number, text in enumerate(words.position):
        lettering.line(text, RIGHT, TOP, *((PLAIN, 400) if number else (theme.TEXT, _BOLD)))
    for text in words.subtitles:
        lettering.line(text, LEFT, TOP)
    for text in reversed(words.window):
        lettering.line(text, LEFT, BOTTOM)
    if words.scale:
        lettering.scale_bar(*words.scale)
    if words.notes_in_full:
        lettering.paragraph("\n".join(words.notes), theme.WARNING)
    else:
        for text in reversed(words.notes):
            lettering.wrapped(text, LEFT, BOTTOM, theme.WARNING)
    lettering.line(words.value, RIGHT, BOTTOM)  # Last, so that nothing jumps as it comes and goes.
    return lettering.plates


def _draw_caption(painter: QPainter, pane: PaneSnapshot) -> None:
    metrics = painter.fontMetrics()
    below = pane.rect.adjusted(_MARGIN + PADDING, pane.image_area.height(), -_MARGIN, 0)
    fitting = int(below.width() * (below.height() // metrics.height()) * 0.88)
    text = metrics.elidedText(" ".join(pane.caption.split()), Qt.TextElideMode.ElideRight, fitting)
    painter.setPen(QColor(PLAIN))
    painter.drawText(below, Qt.TextFlag.TextWordWrap, text)
