"""Dark and quiet, so that the images are the brightest thing on the screen.

Blue is where you are. Green, red and amber are judgements, and always come with a sign or a word.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetrics, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from medreview.domain.verdict import Verdict
from medreview.runtime.resource_files import RESOURCES


@dataclass(frozen=True)
class Tone:
    text: str
    fill: str
    border: str


PANEL = "#111418"
CARD = "#191d23"
BUTTON = "#222730"
DIVIDER = "#262b33"
BORDER = "#39414d"
TEXT = "#e9ecf1"
SECONDARY = "#a9b1bd"
QUIET = "#8b95a3"
DISABLED = "#5b6472"
PRIMARY = "#2f6bd0"
BLUE = Tone("#7ab0ff", "#1a2a42", "#3c64a3")
GREEN = Tone("#5fd39a", "#15261f", "#2c5a45")
RED = Tone("#ff8078", "#2a1b1c", "#683836")
AMBER = Tone("#f2c261", "#282317", "#62522a")
TONES = {"blue": BLUE, "green": GREEN, "red": RED, "amber": AMBER}

ACCENT = BLUE.text
WARNING = AMBER.text
ADDED = GREEN.text
REMOVED = RED.text
SETTLED = "#3b66ab"  # In a bar of progress, beside what was read.
BOX = "#ffe14d"
CALIPER = "#9cc8ff"
READERS = ("#6fd3ff", "#ff9de2", "#a8f07a", "#ffb26b", "#c3a6ff", "#fff27a", "#5ee6c8", "#f2f2f2")
# Hues that no known mask has.
READERS_OUTLINES = ("#ff9440", "#a8f07a", "#ffe14d", "#ff5c5c", "#2fb46e", "#f2f2f2", "#c9a27a", "#b5b800")

VERDICT_MARKS = {
    Verdict.CONSISTENT: ("✓", GREEN.text),
    Verdict.CONTRADICTORY: ("✗", RED.text),
    Verdict.UNCERTAIN: ("?", AMBER.text),
}

_BODY_PIXELS = 13
_USUAL_POINTS = 10
_ROLE = QPalette.ColorRole
_PALETTE = {
    PANEL: (_ROLE.Window, _ROLE.Base),
    BUTTON: (_ROLE.Button, _ROLE.AlternateBase, _ROLE.ToolTipBase),
    BLUE.fill: (_ROLE.Highlight,),
    QUIET: (_ROLE.PlaceholderText,),
    BLUE.text: (_ROLE.Link, _ROLE.Accent),
    TEXT: (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText, _ROLE.HighlightedText, _ROLE.ToolTipText),
}
_text_scale = 1.0


def scaled(pixels: float) -> int:
    """A length that grows with the user's text size."""
    return round(pixels * _text_scale)


def font(pixels: int, weight: int = 400, tabular: bool = False) -> QFont:
    """Inter, at a size that grows with the user's text size. `tabular` lines up figures in a column."""
    return QFont(_inter(scaled(pixels), weight, tabular))  # A copy shares the face that Qt has looked up.


def text_width(text: str, pixels: int = _BODY_PIXELS, weight: int = 400) -> int:
    return _width(text, scaled(pixels), weight)


@lru_cache(maxsize=512)
def _width(text: str, pixels: int, weight: int) -> int:
    return QFontMetrics(_inter(pixels, weight, False)).horizontalAdvance(text)


@cache
def _inter(pixels: int, weight: int, tabular: bool) -> QFont:
    inter = QFont("Inter")
    inter.setPixelSize(pixels)
    inter.setWeight(QFont.Weight(weight))
    inter.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    if tabular:
        inter.setFeature(QFont.Tag("tnum"), 1)
    return inter


def apply_theme(application: QApplication, text_points: int) -> None:
    _load_fonts()
    application.setStyle("Fusion")
    palette = QPalette(QColor(BUTTON), QColor(PANEL))
    for colour, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in _PALETTE[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(DISABLED))
    application.setPalette(palette)
    # Our icons are our own. For a search box's clear button, Qt would try 59,000 paths in the desktop's.
    QIcon.setThemeSearchPaths([":/icons"])
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    # The first style sheet brings back the system's fonts for menus, lists and messages, so it must come
    # before our font, which clears them.
    application.setStyleSheet(_style_sheet())
    set_text_size(application, text_points)


def set_text_size(application: QApplication, points: int) -> None:
    global _text_scale
    _text_scale = points / _USUAL_POINTS
    application.setFont(font(_BODY_PIXELS))
    # Widgets under a style sheet take a new font only when the sheet is set again.
    application.setStyleSheet(_style_sheet())


@cache
def _load_fonts() -> None:
    for path in sorted((RESOURCES / "fonts").glob("*.ttf")):
        QFontDatabase.addApplicationFont(str(path))
    _inter.cache_clear()
    _width.cache_clear()


def _style_sheet() -> str:
    colours = {"panel": PANEL, "card": CARD, "button": BUTTON, "divider": DIVIDER, "border": BORDER}
    colours |= {"text": TEXT, "secondary": SECONDARY, "quiet": QUIET, "disabled": DISABLED}
    colours |= {"primary": PRIMARY}
    for name, tone in TONES.items():
        colours |= {name: tone.text, f"{name}_fill": tone.fill, f"{name}_border": tone.border}
    template = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(colours, resources=RESOURCES.as_posix())
    return re.sub(r"font-size: (\d+)px", lambda size: f"font-size: {scaled(int(size[1]))}px", sheet)
