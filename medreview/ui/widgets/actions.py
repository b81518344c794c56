"""Turns the action table into actions with keys, and keeps those keys out of text boxes."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QMainWindow,
    QPlainTextEdit,
    QToolButton,
    QWidget,
)

from medreview.ui.widgets.action_table import SPECS, ActionSpec
from medreview.ui.widgets.basic import tool_button
from medreview.ui.widgets.preferences import Preferences

Handler = Callable[[], object]
_WHILE_TYPING = {"import", "open", "export", "quit", "help", "commands", "menu"}


class Actions(QObject):
    keys_changed = Signal()

    def __init__(self, window: QMainWindow, preferences: Preferences) -> None:
        super().__init__(window)
        self._preferences = preferences
        self._handlers: dict[str, Handler] = {}
        self._window = window
        self._lent: dict[str, Handler] = {}
        self._stand_ins: dict[str, QAction] = {}  # By the key that each was made for.
        self._key_names: dict[str, str] = {}
        self._actions = {spec.id: self._action(window, spec) for spec in SPECS.values()}
        self._apply_keys()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._guard)

    def __getitem__(self, action_id: str) -> QAction:
        return self._actions[action_id]

    def bind(self, handlers: Mapping[str, Handler]) -> None:
        self._handlers.update(handlers)
        self.enable(dict.fromkeys(handlers, True))

    def enable(self, states: Mapping[str, object]) -> None:
        for action_id, enabled in states.items():
            self._actions[action_id].setEnabled(bool(enabled))

    def check(self, states: Mapping[str, object]) -> None:
        for action_id, checked in states.items():
            self._actions[action_id].setChecked(bool(checked))

    def key(self, action_id: str) -> str:
        """As the user would name it."""
        return self._key_names[action_id]

    def button(self, action_id: str, text: str, role: str = "") -> QToolButton:
        action = self._actions[action_id]
        action.setIconText(text)
        button = tool_button(text, role=role)
        button.setDefaultAction(action)
        return button

    def run_after_dialog(self, action_id: str) -> None:
        """Once the dialog that chose it has gone, so that it finds the window as its key would."""
        self._window.activateWindow()
        QTimer.singleShot(0, self, self._actions[action_id].trigger)

    def rebind(self, keys: Mapping[str, str]) -> None:
        for action_id, key in keys.items():
            if key != self._actions[action_id].shortcut().toString():
                self._preferences.set(f"keys/{action_id}", key)
        self._apply_keys()
        self.keys_changed.emit()

    def lend_keys(self, handlers: Mapping[str, Handler]) -> None:
        """Until the next call, these keys answer a question instead of running their actions."""
        self._lent = dict(handlers)
        for key in handlers.keys() - self._stand_ins.keys():
            self._stand_ins[key] = action = QAction(self._window)
            action.setShortcut(QKeySequence(key))
            action.setAutoRepeat(False)
            action.triggered.connect(partial(self._run_lent, key))
            self._window.addAction(action)
        for key, action in self._stand_ins.items():
            action.setEnabled(key in handlers)
        self._apply_keys()
        self.keys_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Accepting this event makes Qt give the key to the text box, and to no action."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            pressed = QKeySequence(event.keyCombination())
            commands = event.modifiers() & Qt.KeyboardModifier.ControlModifier or not event.text()
            if not (commands and any(self._actions[each].shortcut() == pressed for each in _WHILE_TYPING)):
                event.accept()
                return True
        return False

    def _guard(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, QLineEdit | QPlainTextEdit):
            new.installEventFilter(self)

    def _action(self, window: QMainWindow, spec: ActionSpec) -> QAction:
        action = QAction(spec.text, window)
        action.setCheckable(spec.checkable)
        action.setAutoRepeat(spec.repeats)
        action.setEnabled(False)
        action.triggered.connect(partial(self._run, spec.id))
        window.addAction(action)
        return action

    def _run(self, action_id: str, checked: bool = False) -> None:
        # From a menu or a button, it ends any typing first: the text may be about to change or move.
        focus = QApplication.focusWidget()
        if isinstance(focus, QPlainTextEdit):
            focus.clearFocus()
        self._handlers[action_id]()

    def _run_lent(self, key: str, checked: bool = False) -> None:
        self._lent[key]()

    def _apply_keys(self) -> None:
        for action_id, action in self._actions.items():
            key = self._preferences.get(f"keys/{action_id}", SPECS[action_id].key)
            if key in self._lent:
                key = ""
            shortcuts = [QKeySequence(key)]
            if key.endswith("Return"):
                shortcuts.append(QKeySequence(key.replace("Return", "Enter")))  # On the number pad.
            action.setShortcuts(shortcuts)
            self._key_names[action_id] = _name_of(action.shortcut())
            action.setToolTip(f"{action.text()} ({self.key(action_id)})" if key else action.text())


def _name_of(key: QKeySequence) -> str:
    name = key.toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")
    return {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓"}.get(name, name)
