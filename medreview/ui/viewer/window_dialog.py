"""Asks for a window's width and level, in one line."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from medreview.imaging.windowing import Window
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row, show_text


class WindowDialog(QDialog):
    def __init__(self, parent: QWidget, window: Window, chosen: Callable[[Window], object]) -> None:
        super().__init__(parent)
        self._chosen = chosen
        self.setWindowTitle("Type a window")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.line = QLineEdit(" ".join(window.figures))
        self.line.setAccessibleName("Width and level")
        self.line.selectAll()
        self.problem = label(role="warning", wrap=True)
        self.problem.hide()
        apply = push_button("Set the window", self._apply, "primary")
        apply.setDefault(True)
        buttons = row(STRETCH, push_button("Cancel", self.reject), apply, spacing=8)
        prompt = label("Width, then level, such as 400 40")
        self.setLayout(column(prompt, self.line, self.problem, buttons, margin=16, spacing=8))

    def _apply(self) -> None:
        window = Window.typed(self.line.text())
        if window is None:
            show_text(self.problem, "Type two numbers. The first, the width, must be above 0.")
            self.adjustSize()
            return
        self.accept()
        self._chosen(window)
