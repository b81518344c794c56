"""Finds any command that can be run now by its name, shows its key, and runs it."""

import re

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import GROUPS, ActionSpec
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import column, label
from medreview.ui.widgets.icons import icon

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_ID = Qt.ItemDataRole.UserRole


class CommandSearch(QDialog):
    def __init__(self, window: QWidget, actions: Actions) -> None:
        super().__init__(window)
        self.setWindowTitle("Find a command")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._actions = actions
        self.words = QLineEdit(placeholderText="Type what you want to do")
        self.words.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.words.textChanged.connect(self._list)
        self.words.installEventFilter(self)
        self.found = QTreeWidget(columnCount=3)
        self.found.setObjectName("commands")
        self.found.setHeaderHidden(True)
        self.found.setRootIsDecorated(False)
        self.found.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.found.header().setStretchLastSection(False)
        self.found.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.found.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.found.itemClicked.connect(self._run)
        self.words.returnPressed.connect(lambda: self._run(self.found.currentItem()))
        self._advice = label(role="caption")
        self.setLayout(column(self.words, self.found, self._advice, margin=12, spacing=8))
        self.resize(min(theme.scaled(560), window.width() - 24), min(420, window.height() - 48))
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 36)))
        self._list()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in _LIST_KEYS
        ):
            QApplication.sendEvent(self.found, event)
            return True
        return False

    def _list(self) -> None:
        typed = self.words.text().strip().casefold()
        offered = [
            (self._rank(typed, spec, group), spec, spec.subgroup or group)
            for group, specs in GROUPS.items()
            for spec in specs
            if self._actions[spec.id].isEnabled() and spec.id not in ("commands", "menu")
        ]
        self.found.clear()
        for rank, spec, group in sorted(offered, key=lambda each: -each[0]):
            if rank:
                self._add(spec, group)
        # With nothing typed nothing is chosen, so that a stray Enter runs no command.
        first = self.found.topLevelItem(0)
        if typed and first:
            self.found.setCurrentItem(first)
        self._advice.setText(
            "↑ and ↓ choose, Enter runs, Esc closes." if first else "No such command can be run here, now."
        )

    def _rank(self, typed: str, spec: ActionSpec, group: str) -> int:
        """The higher, the better it fits. 0 if it does not."""
        name, wanted = spec.text.casefold().rstrip("…"), _words(typed)
        if typed.rstrip("…") == name:
            return 5
        if typed and typed == self._actions.key(spec.id).casefold():
            return 4
        if name.startswith(typed):
            return 3
        for rank, text in ((2, name), (1, f"{name} {spec.subgroup} {group} {spec.id}")):
            if wanted and all(any(each.startswith(word) for each in _words(text)) for word in wanted):
                return rank
        return 0

    def _add(self, spec: ActionSpec, group: str) -> None:
        name = f"{spec.text}  ✓" if self._actions[spec.id].isChecked() else spec.text
        item = QTreeWidgetItem(self.found, [name, group, self._actions.key(spec.id)])
        item.setData(0, _ID, spec.id)
        item.setForeground(1, QColor(theme.QUIET))
        item.setForeground(2, QColor(theme.SECONDARY))
        item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _run(self, item: QTreeWidgetItem | None) -> None:
        if item and self.isVisible():
            action_id = item.data(0, _ID)
            self.accept()
            self._actions.run_after_dialog(action_id)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
