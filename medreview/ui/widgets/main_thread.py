from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, Signal


class MainThread(QObject):
    """Any thread may hand it a function, which then runs on the main one."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._open = True
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, function: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The window has gone.
            self._posted.emit(function)

    def close(self) -> None:
        self._open = False

    def _call(self, function: Callable[[], object]) -> None:
        if self._open:
            function()
