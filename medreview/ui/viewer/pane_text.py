"""The words on a pane: its title, the patient's sides, window, warnings and the pointer's value."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter

from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.widgets import theme
from medreview.viewing.pane_content import PaneContent
from medreview.viewing.panes import Viewing

_MARGIN = 5
_UNWRAPPED = 2000
_SMALL_PANE = 190  # Below this, only the title and the sides have room.
_PLAIN = "#cfd5dc"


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
    ratio = painter.device().devicePixelRatioF()
    picture, wide, high = _label_picture(text, colour, painter.font().toString(), width, ratio)
    device = painter.device()  # A label that would cross the pane's edge is moved inside.
    left = max(min(round(x - wide * align[0]), device.width() - wide), 0)
    painter.drawImage(left, max(min(round(y - high * align[1]), device.height() - high), 0), picture)
    return high


def label_size(painter: QPainter, text: str, colour: str) -> tuple[int, int]:
    ratio = painter.device().devicePixelRatioF()
    return _label_picture(text, colour, painter.font().toString(), _UNWRAPPED, ratio)[1:]


@lru_cache(maxsize=1024)
def _label_picture(
    text: str, colour: str, font_name: str, width: int, ratio: float
) -> tuple[QImage, int, int]:
    """Light on a dark backing, so that it reads over bone and over air."""
    font = QFont()
    font.fromString(font_name)
    font.setPixelSize(round(font.pixelSize() * 0.9))
    flags = Qt.TextFlag.TextWordWrap
    area = QFontMetrics(font).boundingRect(QRect(0, 0, width - 6, 1000), flags, text)
    picture = QImage(
        int((area.width() + 7) * ratio), int(area.height() * ratio), QImage.Format.Format_ARGB32_Premultiplied
    )
    picture.setDevicePixelRatio(ratio)
    picture.fill(QColor(0, 0, 0, 150))
    with QPainter(picture) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QRect(3, 0, area.width() + 1, area.height()), flags, text)
    return picture, area.width() + 7, area.height()


def is_small(pane: QRect) -> bool:
    return min(pane.width(), pane.height()) < _SMALL_PANE


def draw_absence(painter: QPainter, pane: QRect, title: str, problem: str) -> None:
    draw_label(painter, title, _MARGIN, _MARGIN, (0, 0), _PLAIN, pane.width())
    painter.setPen(QColor(theme.WARNING if problem else theme.QUIET))
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    # A path may break after any folder.
    text = f"⚠ No image\n\n{problem}".replace("/", "/\u200b") if problem else "Loading…"
    if problem.endswith("was not found."):
        text += "\n\nFile ▸ Find missing images looks for it elsewhere."
    painter.drawText(pane.adjusted(16, 16, -16, -16), flags, text)


def draw(painter: QPainter, pane: PaneSnapshot, viewing: Viewing) -> None:
    content, area, metrics = pane.content, pane.image_area, painter.fontMetrics()
    right, bottom, room = area.width() - _MARGIN, area.height() - _MARGIN, area.width() - 2 * _MARGIN
    small = is_small(pane.rect)
    lead = pane.is_first or viewing.alone is None  # Of an image's three planes, one says it all.
    letters = content.plane.edge_letters if content.image.oriented else ()
    heading = " · ".join(
        filter(None, (content.title if lead else "", (content.plane.name or "").capitalize()))
    )
    top = _MARGIN + draw_label(
        painter, heading, _MARGIN, _MARGIN, (0, 0), theme.TEXT, room // 2 - 8 if letters else room
    )
    if any(view.ref.simulated for view in (content.source, viewing.views[pane.spec.image])):
        top += draw_label(painter, "SIMULATED", _MARGIN, top, (0, 0), theme.WARNING)
    middle, centre = area.height() / 2, area.width() / 2
    places = (
        (_MARGIN, middle, (0, 0.5)),
        (centre, _MARGIN, (0.5, 0)),
        (right, middle, (1, 0.5)),
        (centre, bottom, (0.5, 1)),
    )
    for letter, (x, y, align) in zip(letters, places, strict=False):
        draw_label(painter, letter, x, y, align, "#ffffff")
    if content.notes and lead:
        notes = "⚠" if small else _notes(pane, metrics, room)
        draw_label(painter, notes, _MARGIN, bottom - metrics.height() - 2, (0, 1), theme.WARNING, room)
    if not small:
        draw_label(painter, _position(content), right, _MARGIN, (1, 0), _PLAIN)
        draw_label(painter, _window(content), _MARGIN, bottom, (0, 1), _PLAIN)
        draw_label(painter, value_text(pane), right, bottom, (1, 1), _PLAIN)
    if pane.caption:
        painter.setPen(QColor(_PLAIN))
        below = QRect(_MARGIN, area.height(), room, pane.rect.height() - area.height())
        fitting = int(room * (below.height() // metrics.height()) * 0.88)
        painter.drawText(
            below,
            Qt.TextFlag.TextWordWrap,
            metrics.elidedText(" ".join(pane.caption.split()), Qt.TextElideMode.ElideRight, fitting),
        )
    if viewing.active == pane.spec and not pane.is_only:
        painter.setPen(QColor("#3f6694"))
        painter.drawRect(pane.rect.adjusted(0, 0, -1, -1))


def value_text(pane: PaneSnapshot) -> str:
    """The value of the pixel under the pointer."""
    content = pane.content
    if pane.pointer is None:
        return ""
    value = content.image.value_at(pane.voxel_at(pane.pointer), content.look.frame)
    if value is None:
        return ""
    text = ", ".join(f"{number:.5g}" for number in np.ravel(value))
    return f"{text} HU" if content.image.in_hounsfield_units else text


def _notes(pane: PaneSnapshot, metrics: QFontMetrics, room: int) -> str:
    """One line each, to cover little of the image; in full when the pointer comes near."""
    lines = [f"⚠ {note}" for note in pane.content.notes]
    if (
        pane.pointer is not None
        and pane.pointer[1] > pane.image_area.height() - (len(lines) + 2) * metrics.height()
    ):
        return "\n".join(lines[:12])
    shown = lines if len(lines) <= 3 else [*lines[:2], f"⚠ and {len(lines) - 2} more…"]
    return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in shown)


def _position(content: PaneContent) -> str:
    lines = [f"{content.slice_index + 1} / {content.plane.slices}"] if content.image.is_volume else []
    if content.image.frames > 1:
        kind = "volume" if content.image.is_volume else "frame"
        lines.append(f"{kind} {content.look.frame + 1} / {content.image.frames}")
    if content.look.slab_mm:
        lines.append(f"MIP {content.look.slab_mm:g} mm")
    if abs(content.viewport.zoom - 1) > 0.01:
        lines.append(f"{content.viewport.zoom:.0%}")
    return "\n".join(lines)


def _window(content: PaneContent) -> str:
    window = content.look.window
    digits = 0 if window.width >= 20 else 2
    text = f"W {window.width:.{digits}f}  L {window.level:.{digits}f}"
    return f"{text}  inverted" if content.look.invert else text
