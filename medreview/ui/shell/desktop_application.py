from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class DesktopApplication(QApplication):
    file_opened = Signal(object)  # macOS passes a double-clicked file as an event, not as an argument.

    def __init__(self) -> None:
        super().__init__(["medreview"])
        self.setApplicationName("MedReview")
        self.setDesktopFileName("medreview")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
        return super().event(event)
