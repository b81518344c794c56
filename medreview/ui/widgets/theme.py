"""Dark and quiet, so that the images are the brightest thing on the screen."""

from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from medreview.domain.verdict import Verdict
from medreview.runtime.resource_files import RESOURCES

TEXT = "#e3e6ea"
QUIET = "#9aa3ae"
ACCENT = "#5aa2f0"
WARNING = "#ffc861"
ADDED = "#8fdc9c"
REMOVED = "#f09a9a"
BOX = "#ffe14d"
CALIPER = "#6fffd2"
READERS = ("#6fd3ff", "#ff9de2", "#a8f07a", "#ffb26b", "#c3a6ff")

# Every state has a sign as well as a colour.
VERDICT_MARKS = {
    Verdict.CONSISTENT: ("✓", "#6fcf85"),
    Verdict.CONTRADICTORY: ("✗", "#f27d7d"),
    Verdict.UNCERTAIN: ("?", WARNING),
}

_ROLE = QPalette.ColorRole
_COLOURS = {
    "#1a1e24": (_ROLE.Window,),
    "#15181d": (_ROLE.Base,),
    "#2c323b": (_ROLE.Button, _ROLE.AlternateBase, _ROLE.ToolTipBase),
    "#24405f": (_ROLE.Highlight,),
    "#7d8691": (_ROLE.PlaceholderText,),
    ACCENT: (_ROLE.Link, _ROLE.Accent),
    TEXT: (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText, _ROLE.HighlightedText, _ROLE.ToolTipText),
}


def apply_theme(application: QApplication, text_points: int) -> None:
    application.setStyle("Fusion")
    palette = QPalette(QColor("#2c323b"), QColor("#1a1e24"))
    for colour, roles in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in _COLOURS[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#6b737d"))
    application.setPalette(palette)
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    set_text_size(application, text_points)


def set_text_size(application: QApplication, points: int) -> None:
    font = application.font()
    font.setPointSize(points)
    application.setFont(font)
    # Widgets under a style sheet take a new font only when the sheet is set again.
    application.setStyleSheet((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
