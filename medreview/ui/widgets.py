"""Small builders. Labels are plain text, so markup in a user's words is shown and never obeyed."""

import html
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

STRETCH = None


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    if wrap:
        widget.setWordWrap(True)
        # Otherwise one long word would widen the whole panel.
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        widget.setSizePolicy(policy)
    return widget


def tool_button(
    text: str, on_click: Callable[[], object] | None = None, tip: str = "", role: str = ""
) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    button.setAccessibleName(tip or text)
    button.setProperty("role", role)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if on_click:
        button.clicked.connect(lambda: on_click())
    return button


def menu_button(text: str, menu: QMenu, tip: str = "", role: str = "") -> QToolButton:
    button = tool_button(f"{text} ▾", tip=tip, role=role)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def push_button(text: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    button = QPushButton(text)
    button.setProperty("role", role)
    button.clicked.connect(lambda: on_click())
    return button


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 4) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, items, margin, spacing)
    return layout


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 4) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, margin, spacing)
    return layout


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def show_text(widget: QLabel, text: str | None) -> None:
    """An empty label takes no room."""
    widget.setText(text or "")
    widget.setVisible(bool(text))


def plain_tip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so users' text goes in escaped."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def plain_caption(text: str) -> str:
    """For a button or menu item, where a single & would underline the next letter."""
    return " ".join(text.split()).replace("&", "&&")


def tell(parent: QWidget, title: str, text: str, details: str = "") -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDetailedText(details)
    box.setStandardButtons(QMessageBox.StandardButton.Ok)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def offer_to_open(box: QMessageBox, text: str, path: Path) -> None:
    """Adds a button that hands a file or folder to the desktop."""
    button = box.addButton(text, QMessageBox.ButtonRole.ActionRole)
    button.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)))


def _fill(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item)
        elif item is not None:
            layout.addLayout(item)
