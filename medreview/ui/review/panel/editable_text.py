"""Text that reads as a label and turns into a text box when asked, so that no key lands in it by chance."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from medreview.ui.review.panel.changes import marked_up
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.review.paragraph import Paragraph
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import column

_LEAVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape, Qt.Key.Key_Tab)
_SHORT_ANSWER = 40  # Characters.


class TextBox(QPlainTextEdit):
    """Grows with its text. Enter, Esc and Tab leave it; Shift+Enter starts a new line."""

    left = Signal()
    entered = Signal()

    def __init__(self, give_focus_back: Callable[[], object]) -> None:
        super().__init__()
        self._give_focus_back = give_focus_back
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setTabChangesFocus(False)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LEAVING_KEYS and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._give_focus_back()
            if event.key() in _LEAVING_KEYS[:2] and not event.isAutoRepeat():
                self.entered.emit()
        elif not (event.isAutoRepeat() and not self.document().isUndoAvailable() and event.text().isalpha()):
            # Otherwise the key that opened the box, held a moment too long, would replace its text.
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.left.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        lines = min(max(int(self.document().size().height()), 1), 14)
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 12)


class EditableText(QWidget):
    typed = Signal(str)
    finished = Signal(str)

    def __init__(
        self,
        tools: PanelTools,
        placeholder: str,
        on_click: Callable[[], object] | None = None,
        role: str = "",
    ) -> None:
        """A click edits it, unless `on_click` gives a click another meaning. Then a double-click does."""
        super().__init__()
        self._tools, self.placeholder, self._on_click = tools, placeholder, on_click
        self._text = ""
        self.is_editing = False
        self.is_read_only = False
        self.label = Paragraph(role)
        self.box: TextBox | None = None
        self._layout = column(self.label)
        self.setLayout(self._layout)
        self.setCursor(Qt.CursorShape.PointingHandCursor if on_click else Qt.CursorShape.IBeamCursor)

    def show_text(self, text: str, original: str) -> None:
        self._text = text
        if text != original:
            self.label.set_markup(marked_up(original, text))
        elif text:
            self.label.setText(text)
        else:
            self.label.set_markup(f"<i style='color:{theme.QUIET}'>{escape(self.placeholder)}</i>")

    def edit(self, select: bool = False) -> None:
        if self.is_read_only or not self._tools.commands.may_edit:
            return
        if self.box is None:
            self.box = TextBox(self._tools.viewer.take_focus)
            self.box.textChanged.connect(self._typed)
            self.box.left.connect(self.stop)
            self._layout.addWidget(self.box)
        if not self.is_editing:
            self.box.setPlainText(self._text)
            self.is_editing = True
            self._tools.being_edited.add(self)
        self.box.show()
        self.label.hide()
        self.box.setFocus()
        if select:
            self.box.selectAll()
        else:
            self.box.moveCursor(self.box.textCursor().MoveOperation.End)

    def correct(self) -> None:
        self.edit()

    def stop(self, quietly: bool = False) -> None:
        """Every keystroke has been reported already, so stopping loses nothing."""
        if self.is_editing and self.box:
            self.is_editing = False
            self._tools.being_edited.discard(self)
            if self.box.hasFocus():
                self._tools.viewer.take_focus()
            self.box.hide()
            self.label.show()
            if not quietly:
                self.finished.emit(self.box.toPlainText())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._on_click:
            self._on_click()
        else:
            self.correct()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.correct()

    def _typed(self) -> None:
        if self.is_editing and self.box:
            self.typed.emit(self.box.toPlainText())


class EditableAnswer(EditableText):
    def correct(self) -> None:
        """What is typed replaces a short answer. Added to it, 31 would turn 33.9 into 33.931."""
        self.edit(select=len(self._text) < _SHORT_ANSWER)
