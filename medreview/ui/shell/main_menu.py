"""The one menu. It holds what concerns files and settings; the command search has all the rest."""

from PySide6.QtWidgets import QMenu, QWidget

from medreview.ui.widgets.actions import Actions

_SETTINGS = ("reader", "text.larger", "text.smaller", "rebind", "memory", "register")
_FOR_A_PROJECT = (("new", "open", "import", "import.folder", "export", "demo"), ("find", "restore"))
_FOR_A_PACKET = (("instructions", "ask", "lead.reply", "send", "finish"), ("open", "find", "restore"))


class MainMenu(QMenu):
    def __init__(self, actions: Actions, parent: QWidget) -> None:
        super().__init__(parent)
        self._actions = actions
        self.is_for_packet = False
        self._settings = QMenu("Settings", self)
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        """With only what can be done now."""
        self._settings.clear()
        self._add(self._settings, _SETTINGS)
        self.clear()
        for group in _FOR_A_PACKET if self.is_for_packet else _FOR_A_PROJECT:
            self._add(self, group)
        self._add(self, ("commands", "help", "tour"))
        self.addMenu(self._settings)
        self._add(self, ("about", "quit"))

    def _add(self, menu: QMenu, action_ids: tuple[str, ...]) -> None:
        menu.addActions([self._actions[each] for each in action_ids if self._actions[each].isEnabled()])
        menu.addSeparator()
