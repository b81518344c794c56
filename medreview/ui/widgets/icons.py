"""Phosphor's line icons, by the names at phosphoricons.com (version 1.3).

They come from qtawesome's files. Importing qtawesome itself would load twelve fonts and Qt's OpenGL
modules before the window shows.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QGuiApplication,
    QIcon,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPixmap,
    QTransform,
)

from medreview.ui.widgets import theme

# Qt scales the nearest down to any other size. Each takes time to draw, so only a dense screen has all.
_SIDES, _DENSE_SIDES = (16, 20, 40), (16, 20, 32, 40, 64)
_OWN_LINES = {  # What the family lacks, on its grid of 256.
    "angle": ((32, 208, 224, 208), (32, 208, 152, 48), (98, 120, 128, 156), (128, 156, 140, 208)),
    "axes": (
        *((44, 212, 212, 44), (28, 196, 60, 228), (196, 28, 228, 60)),
        *((84, 84, 172, 172), (68, 100, 100, 68), (156, 188, 188, 156)),
    ),
}


@cache
def icon(name: str, colour: str = theme.SECONDARY, checked_colour: str = theme.BLUE.text) -> QIcon:
    """It dims on a disabled button, and takes `checked_colour` on a checked one."""
    made = QIcon()
    is_dense = any(screen.devicePixelRatio() > 1 for screen in QGuiApplication.screens())
    for side in _DENSE_SIDES if is_dense else _SIDES:
        plain = _drawn(name, colour, side)
        made.addPixmap(plain)
        made.addPixmap(plain, QIcon.Mode.Selected)
        made.addPixmap(_drawn(name, checked_colour, side), QIcon.Mode.Normal, QIcon.State.On)
        made.addPixmap(_drawn(name, theme.DISABLED, side), QIcon.Mode.Disabled)
    return made


def _drawn(name: str, colour: str, side: int) -> QPixmap:
    pixmap = _shape(name, side).copy()
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(0, 0, side, side, QColor(colour))
    return pixmap


@cache
def _shape(name: str, side: int) -> QPixmap:
    """Filling an outline is slow, so it is done once for all colours."""
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(side, side)
        painter.fillPath(_outline(name), Qt.GlobalColor.white)
    return pixmap


@cache
def _outline(name: str) -> QPainterPath:
    """Within a square whose side is 1."""
    if name in _OWN_LINES:
        return _stroked(_OWN_LINES[name])
    font, codes = _family()
    outline = QPainterPath()
    outline.setFillRule(Qt.FillRule.WindingFill)
    outline.addText(0, QFontMetricsF(font).ascent(), font, chr(int(codes[name], 16)))
    return QTransform.fromScale(1 / font.pixelSize(), 1 / font.pixelSize()).map(outline)


def _stroked(lines: tuple[tuple[int, int, int, int], ...]) -> QPainterPath:
    path, pen = QPainterPath(), QPainterPathStroker()
    for x0, y0, x1, y1 in lines:
        path.moveTo(x0, y0)
        path.lineTo(x1, y1)
    pen.setWidth(16)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    return QTransform.fromScale(1 / 256, 1 / 256).map(pen.createStroke(path))


@cache
def _family() -> tuple[QFont, dict[str, str]]:
    package = find_spec("qtawesome")
    assert package and package.submodule_search_locations
    folder = Path(next(iter(package.submodule_search_locations))) / "fonts"
    loaded = QFontDatabase.addApplicationFont(str(next(folder.glob("phosphor-*.ttf"))))
    font = QFont(QFontDatabase.applicationFontFamilies(loaded)[0])
    font.setPixelSize(256)
    return font, json.loads(next(folder.glob("phosphor-charmap-*.json")).read_bytes())
