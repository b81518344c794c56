"""Small builders. Labels are plain text, so markup in a user's words is shown and never obeyed."""

import html
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QPointF, QRect, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
_DEEPEST_LAYOUT = 8
_Item = QWidget | QLayout | None


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    if wrap:
        let_wrap(widget)
    return widget


def let_wrap(widget: QLabel) -> None:
    widget.setWordWrap(True)
    # Otherwise one long word would widen the whole panel.
    policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    policy.setHeightForWidth(True)
    widget.setSizePolicy(policy)


class ElidedLabel(QLabel):
    """Plain text on one line, which takes the room that is left and ends in … if it needs more."""

    def __init__(self, role: str, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setAlignment(alignment | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._text = ""

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        """Qt's own would lay out all that is around it, though no text changes its size."""
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line = " ".join(self.text().split())
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), text)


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


def row(*items: _Item, grow: _Item = None, margin: int = 0, spacing: int = 4) -> QHBoxLayout:
    """`grow` is the one of `items` that takes the spare room."""
    layout = QHBoxLayout()
    _fill(layout, items, grow, margin, spacing)
    return layout


def column(*items: _Item, grow: _Item = None, margin: int = 0, spacing: int = 4) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, grow, margin, spacing)
    return layout


def set_role(widget: QWidget, role: str) -> None:
    _restyle(widget, "role", role)


def set_tone(widget: QWidget, tone: str) -> None:
    """One of `theme.TONES`, or "" for none."""
    _restyle(widget, "tone", tone)


def frame(layout: QLayout, role: str = "card", tone: str = "") -> QFrame:
    widget = QFrame()
    widget.setProperty("role", role)
    widget.setProperty("tone", tone)
    widget.setLayout(layout)
    return widget


def divider(upright: bool = False) -> QFrame:
    line = QFrame()
    line.setProperty("role", "divider")
    if upright:
        line.setFixedSize(1, 20)
    else:
        line.setFixedHeight(1)
    return line


def cancel_clicks(within: QWidget) -> None:
    """Lets go of a button that is held down, as if the pointer had been released outside it."""
    outside, keys = QPointF(-1, -1), Qt.KeyboardModifier.NoModifier
    left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
    for button in within.findChildren(QAbstractButton):
        if button.isDown():
            release = QMouseEvent(QEvent.Type.MouseButtonRelease, outside, outside, left, none, keys)
            QCoreApplication.sendEvent(button, release)


@contextmanager
def laid_out_later(*layouts: QLayout) -> Iterator[None]:
    """Otherwise each widget that comes into view has its layout, and all around that, laid out at once."""
    enabled = [layout for layout in layouts if layout.isEnabled()]
    for layout in enabled:
        layout.setEnabled(False)
    try:
        yield
    finally:
        for layout in enabled:
            layout.setEnabled(True)
            widget = layout.parentWidget()
            if widget and layout.geometry() != widget.contentsRect():  # It has missed a change of size.
                layout.invalidate()


def finish_layouts() -> None:
    """Qt passes a new size up by one widget at each turn of its loop, and would paint the steps between."""
    for _ in range(_DEEPEST_LAYOUT):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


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


def ask(
    parent: QWidget,
    title: str,
    text: str,
    choices: Mapping[str, Callable[[], object]],
    *,
    default: str = "",
    dismiss: str = "Cancel",
    dismissed: Callable[[], object] | None = None,
    details: str = "",
) -> None:
    """A message with a button for each choice, whose function runs once the box has closed.

    Esc and the close box press `dismiss`, and so does Enter unless `default` names a choice. The box is not
    handed out: Qt notes which button Esc presses as a box opens, and crashes if that one is later replaced.
    """
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDetailedText(details)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    buttons = {
        name: box.addButton(plain_caption(name), QMessageBox.ButtonRole.ActionRole) for name in choices
    }
    buttons[dismiss] = box.addButton(plain_caption(dismiss), QMessageBox.ButtonRole.RejectRole)
    box.setEscapeButton(buttons[dismiss])
    box.setDefaultButton(buttons[default or dismiss])

    def closed() -> None:
        clicked = box.clickedButton()
        chosen = next((then for name, then in choices.items() if buttons[name] is clicked), dismissed)
        try:
            if chosen:
                chosen()
        finally:
            # Not as it closes: a file dialog that the choice opens would delete it while Qt still uses it.
            box.deleteLater()

    box.finished.connect(closed)
    if layout := box.layout():
        layout.setContentsMargins(0, 20, 20, 16)  # On the left, Qt keeps a gap for an icon.
        layout.setSpacing(12)
    _scroll_if_too_tall(box, parent.window())
    box.open()


def tell(
    parent: QWidget, title: str, text: str, details: str = "", then: Callable[[], object] | None = None
) -> None:
    ask(parent, title, text, {}, dismiss="OK", dismissed=then, details=details)


def open_on_desktop(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def offer_to_open(parent: QWidget, title: str, text: str, button: str, path: Path) -> None:
    """A message with a button that hands a file or folder to the desktop."""
    ask(parent, title, text, {button: lambda: open_on_desktop(path)}, dismiss="OK")


def _scroll_if_too_tall(box: QMessageBox, window: QWidget) -> None:
    """Qt would let a long message push its buttons off the screen."""
    words, layout = box.findChild(QLabel, "qt_msgbox_label"), box.layout()
    room = QSize(min(window.width() - 80, 560), window.height() - 120)
    needed = box.fontMetrics().boundingRect(QRect(0, 0, 380, 0), Qt.TextFlag.TextWordWrap, box.text())
    if words and layout and needed.height() > room.height():
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setFixedSize(room)
        layout.replaceWidget(words, area)
        words.setWordWrap(True)
        area.setWidget(words)


def _restyle(widget: QWidget, name: str, value: str) -> None:
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def _fill(layout: QBoxLayout, items: tuple[_Item, ...], grow: _Item, margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, stretch=int(item is grow))
        elif item is not None:
            layout.addLayout(item, stretch=int(item is grow))
