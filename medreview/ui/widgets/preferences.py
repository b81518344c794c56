"""What is remembered about this user, between projects."""

from typing import TypeVar

from PySide6.QtCore import QSettings
from PySide6.QtGui import QGuiApplication

from medreview.runtime.resource_files import home_folder

T = TypeVar("T")


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(home_folder() / "preferences.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: T) -> T:
        kind = type(default)
        if kind in (int, bool, str):  # The file holds these as text.
            value = self._settings.value(key, default, kind)
        else:
            value = self._settings.value(key)
        return value if isinstance(value, kind) else default

    def set(self, key: str, value: object) -> None:
        self._settings.setValue(key, value)
        self._settings.sync()

    @property
    def text_points(self) -> int:
        screen = QGuiApplication.primaryScreen()
        # 1366 × 768 at 200%, where text of the usual size would push the answer out of sight.
        is_tiny = screen is not None and screen.size().height() < 450
        return min(max(self.get("text_points", 8 if is_tiny else 10), 7), 20)

    @property
    def cache_megabytes(self) -> int:
        return self.get("cache_megabytes", 2048)
