"""Asks the lead for a reader's name, or for another line of text about one."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QDialog, QLineEdit, QWidget

from medreview.ui.widgets.basic import STRETCH, column, label
from medreview.ui.widgets.forms import dialog_buttons, form_of, lay_out_dialog


class ReaderDialog(QDialog):
    def __init__(
        self, parent: QWidget, title: str, purpose: str, field: str, action: str, *more: QWidget
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.line = QLineEdit()
        cancel, self.accept_button = dialog_buttons(self, action)
        body = column(label(purpose, wrap=True), form_of({field: self.line}), *more, STRETCH, spacing=12)
        lay_out_dialog(self, body, STRETCH, cancel, self.accept_button, width=480)
        self.line.setFocus()

    def want_a_name(self, known: Sequence[str] = (), start: str = "") -> None:
        completer = QCompleter(list(known), self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.line.setCompleter(completer)
        self.line.textChanged.connect(lambda text: self.accept_button.setEnabled(bool(text.strip())))
        self.accept_button.setEnabled(False)
        self.line.setText(start)
        self.line.selectAll()

    def ask(self, then: Callable[[str], object]) -> None:
        self.accepted.connect(lambda: then(self.line.text().strip()))
        self.open()
