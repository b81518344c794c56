"""Finds what can be done in the window as it stands, and picks one thing. Untried things come first."""

import re
from collections import Counter
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSplitterHandle,
    QTabBar,
    QWidget,
)

from medreview.ui.shell.command_search import CommandSearch
from medreview.ui.widgets.action_table import SPECS
from random_walk import hands
from random_walk.hands import click, press

_TEXT_BOXES = (QLineEdit, QPlainTextEdit)
_CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QSplitterHandle,
)
# None is an address or leads out of the current folder, whichever box it lands in.
_WORDS = ("", "left", "Dr B", "3", "demo-05", "<b>5 & 6</b>", "it's 100%", "scans", "more.jsonl", "  ")
_SLIPS = ("Esc", "Esc", "Return", "Tab")
_VERDICTS = (("Y",), ("Y", "Y"), ("N", "A", "Return"), ("U", "Return"), ("Shift+A", "Return", "Y"))
_BUTTONS = (hands.LEFT, hands.LEFT, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton)
_HELD = (hands.PLAIN, hands.PLAIN, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier)


def actions_in(window):
    return [window.services.actions[each] for each in SPECS]


def name_of(widget):
    """Its nearest class of ours, its own class and its caption, with numbers left out."""
    owner = widget
    while owner.parentWidget() and not type(owner).__module__.startswith("medreview"):
        owner = owner.parentWidget()
    caption = ""
    if isinstance(widget, QAbstractButton):
        caption = widget.text()
    elif isinstance(widget, QLineEdit):
        caption = widget.placeholderText()
    return re.sub(r"\d+", "#", f"{type(owner).__name__} {type(widget).__name__} {caption[:40]}".strip())


class Moves:
    def __init__(self, window, random, folder: Path, server_url: str):
        self._window, self._random, self._folder, self._url = window, random, folder, server_url
        self._actions = actions_in(window)
        self._tried, self._offered = Counter(), Counter()

    def choose(self):
        """A move's name, and its inputs."""
        front, random = hands.front(), self._random
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            return self._answer_file_dialog(dialog)
        if front is not self._window and not self._tried[escape := f"Esc from {front.windowTitle()}"]:
            self._tried[escape] += 1
            return escape, press("Esc")
        if random.random() < (0.04 if front is self._window else 0.25):
            key = random.choice(_SLIPS)
            return key, press(key)
        if self._may_judge(front) and random.random() < 0.2:
            keys = random.choice(_VERDICTS)
            return " ".join(keys), self._leave_text() + press(*keys)
        if self._may_judge(front) and (panes := self._window.commands.page.viewer.grid.panes):
            has_tool = self._window.commands.page.viewer.state.tool
            if random.random() < (0.4 if has_tool else 0.08):
                return "on a pane", self._use(random.choice(panes))
        offers = list(self._offers(front))
        if not offers:
            return "Esc", press("Esc")
        alike = Counter(name for name, _ in offers)
        self._offered.update(alike.keys())
        # What is seldom on offer, such as a reply's grades, must be taken while it is.
        weights = [
            (alike[name] * self._offered[name]) ** -0.5 / (1 + self._tried[name]) ** 2 for name, _ in offers
        ]
        name, inputs = random.choices(offers, weights)[0]
        self._tried[name] += 1
        return name, inputs()

    def _may_judge(self, front):
        page = self._window.commands.page
        return front is self._window and page is not None and page.isVisible()

    def _offers(self, front):
        if isinstance(front, QMenu):
            for action in front.actions():
                if action.isEnabled() and action.text() and not self._quits(action):
                    yield (
                        f"menu {action.text()}",
                        partial(click, front, front.actionGeometry(action).center()),
                    )
            return
        if front is self._window:
            for action in self._actions:
                if action.isEnabled() and not self._quits(action):
                    yield f"action {action.text()}", partial(self._trigger, action)
        for widget in front.findChildren(QWidget):
            if (
                widget.isVisible()
                and widget.isEnabled()
                and widget.window() is front
                and _takes_input(widget)
            ):
                yield name_of(widget), partial(self._use, widget)

    def _quits(self, action):
        """That is the walk's last move."""
        return action is self._window.services.actions["quit"]

    def _trigger(self, action):
        if action.shortcut().isEmpty() or self._random.random() < 0.2:
            return [*press("Ctrl+K"), partial(_name_command, action.text()), *press("Return")]
        return self._leave_text() + press(action.shortcut())

    def _leave_text(self):
        """Or the keys that follow would spoil a path or an address."""
        box = QApplication.focusWidget()
        return [box.clearFocus] if isinstance(box, QLineEdit) else []

    def _use(self, widget):
        random = self._random
        if isinstance(widget, QCheckBox):
            return click(widget, QPoint(8, widget.height() // 2))
        if isinstance(widget, QAbstractButton | QComboBox):
            return click(widget)
        if isinstance(widget, QTabBar):
            return click(widget, widget.tabRect(random.randrange(max(widget.count(), 1))).center())
        if isinstance(widget, QAbstractSpinBox):
            return click(widget) + press(*random.choices(("Up", "Up", "Down", "PgUp"), k=2))
        if isinstance(widget, _TEXT_BOXES):
            text = self._url if "http" in widget.placeholderText() else random.choice(_WORDS)
            return click(widget) + hands.replace_text(text, _TEXT_BOXES)
        if isinstance(widget, QAbstractItemView):
            return self._use_list(widget)
        points = [self._point_in(widget.rect()) for _ in range(3)]
        return random.choice(
            [
                click(widget, points[0]) + hands.replace_text(random.choice(_WORDS), QPlainTextEdit),
                click(widget, points[0]),
                hands.double_click(widget, points[0]),
                hands.drag(widget, points),
                hands.drag(widget, points, random.choice(_BUTTONS), random.choice(_HELD)),
                hands.wheel(widget, points[0], random.choice((-3, -1, 1, 3)), random.choice(_HELD)),
            ]
        )

    def _use_list(self, view):
        model, port, random = view.model(), view.viewport(), self._random
        area = port.rect()
        if not isinstance(view, QHeaderView) and model is not None:
            cells = (view.indexAt(self._point_in(area)) for _ in range(20))
            area = next((view.visualRect(cell) & area for cell in cells if cell.isValid()), area)
        point = self._point_in(area)
        if view.window() is QApplication.activePopupWidget():
            return click(port, point)
        tick_box = QPoint(area.left() + 10, point.y())
        typing = hands.replace_text(random.choice(_WORDS), QLineEdit)
        return random.choice(
            [
                click(port, point) + typing,
                click(port, tick_box),
                click(port, point) + hands.double_click(port, point),
            ]
        )

    def _point_in(self, area):
        x, y = (self._random.randrange(max(length, 1)) for length in (area.width(), area.height()))
        return area.topLeft() + QPoint(x, y)

    def _answer_file_dialog(self, dialog):
        """No click lands in one, since it could lead out of the walk's folder, or delete a file."""
        random = self._random
        if random.random() < 0.2 or hands.front() is not dialog:
            return f"Esc from {dialog.windowTitle()}", press("Esc")
        fresh = self._folder / f"new-{random.randrange(10**6)}"
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            fresh.mkdir(exist_ok=True)
            path = random.choice([fresh, fresh, fresh, self._folder / "scans", self._folder / "demo"])
        elif dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            suggested = Path(next(iter(dialog.selectedFiles()), "")).name
            path = random.choice([fresh, self._folder / suggested, self._folder / suggested])
        else:
            files = sorted(
                each for depth in ("*", "*/*") for each in self._folder.glob(depth) if each.is_file()
            )
            patterns = re.findall(r"\*[.\w]*", dialog.selectedNameFilter())
            fitting = [each for each in files if any(fnmatch(each.name, pattern) for pattern in patterns)]
            path = random.choice(fitting if fitting and random.random() < 0.85 else files)
        box = dialog.findChild(QLineEdit, "fileNameEdit")
        inputs = [box.setFocus, partial(box.setText, str(path)), *press("Return")]
        return f"{dialog.windowTitle()}: {path.relative_to(self._folder)}", inputs


def _name_command(text):
    if isinstance(hands.front(), CommandSearch):
        hands.front().words.setText(text)


def _takes_input(widget):
    if isinstance(widget.parentWidget(), QAbstractSpinBox):
        return False
    if isinstance(widget, QLabel) and "href" in widget.text():
        return True
    ours = [kind for kind in type(widget).__mro__ if kind.__module__.startswith("medreview")]
    handles_mouse = any(name.startswith(("mouse", "wheel", "enter")) for kind in ours for name in vars(kind))
    return handles_mouse or isinstance(widget, (*_CONTROLS, *_TEXT_BOXES, QTabBar))
