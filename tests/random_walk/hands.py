"""Keys and the mouse. They go to the window system, so Qt decides which widget or shortcut gets them.

Each function gives a list of inputs, which the walk makes one at a time: any of them may open a dialog.
"""

from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea
from shiboken6 import isValid

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def front():
    """The menu, dialog or window that takes input."""
    return QApplication.activePopupWidget() or QApplication.activeModalWidget() or QApplication.activeWindow()


def press(*keys):
    def one(key):
        combination = QKeySequence(key)[0]
        top = front()  # Held, since PySide drops a window's handle along with its widget's wrapper.
        QTest.keyClick(top.windowHandle(), combination.key(), combination.keyboardModifiers())

    return [partial(one, key) for key in keys]


def replace_text(text, kinds):
    """Always the whole text: half of a path or of an address would lead somewhere else."""

    def type_it():
        box = QApplication.focusWidget()
        if isinstance(box, kinds):
            QTest.keyClick(box, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
            QTest.keyClick(box, Qt.Key.Key_Backspace)
            QTest.keyClicks(box, text)

    return [type_it]


def click(widget, point=None, button=LEFT):
    point = widget.rect().center() if point is None else point
    return drag(widget, [point], button)


def drag(widget, points, button=LEFT, keys=PLAIN):
    moves = [_at(widget, point, QTest.mouseMove) for point in points]
    down = _at(widget, points[0], lambda window, place: QTest.mousePress(window, button, keys, place))
    window = widget.window()

    def up():
        # Even if the press has taken its widget away, or the button would stay down.
        target, place = front(), QPoint(-1, -1)
        if isValid(widget) and isValid(window) and window.isVisible():
            target, place = window, widget.mapTo(window, points[-1])
        QTest.mouseRelease(target.windowHandle(), button, keys, place)

    return [partial(_scroll_to, widget, points[0]), moves[0], down, *moves[1:], up]


def double_click(widget, point):
    return [_at(widget, point, lambda window, place: QTest.mouseDClick(window, LEFT, PLAIN, place))]


def wheel(widget, point, notches, keys=PLAIN):
    def turn(window, place):
        QTest.wheelEvent(window, QPointF(place), QPoint(0, 120 * notches), QPoint(), keys)

    return [_at(widget, point, turn)]


def _at(widget, point, act):
    def if_still_there():
        if isValid(widget) and widget.isVisible() and widget.window() is front():
            top = front()
            act(top.windowHandle(), widget.mapTo(top, point))

    return if_still_there


def _scroll_to(widget, point):
    area = widget.parentWidget() if isValid(widget) else None
    while area is not None:
        if isinstance(area, QScrollArea) and area.widget().isAncestorOf(widget):
            place = widget.mapTo(area.widget(), point)
            area.ensureVisible(place.x(), place.y())
        area = area.parentWidget()
