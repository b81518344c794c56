"""Drives the real window by key and mouse, and reads its pixels."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from medreview.store.project import Project
from medreview.ui.shell.main_window import MainWindow
from medreview.ui.widgets.preferences import Preferences
from medreview.ui.widgets.theme import apply_theme

LEFT, MIDDLE, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    QApplication.processEvents()
    while not condition():
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.002)
        QApplication.processEvents()


def pixels_of(widget):
    """[y, x, rgb]"""
    picture = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(picture.constBits()).reshape(picture.height(), picture.width(), 4)[..., :3].astype(int)


class Driver:
    def __init__(self, project=None, reader="Reader A", size=(1366, 768)):
        if reader:
            Preferences().set("reader", reader)
        apply_theme(QApplication.instance(), Preferences().text_points)
        self.path = project
        self.window = MainWindow()
        self.window.showNormal()
        self.window.resize(*size)
        self.window.activateWindow()
        wait_until(lambda: self.window.commands and self.window.isActiveWindow())
        if project:
            self.window.commands.open(project)
            if reader:
                self.settle()

    page = property(lambda self: self.window.commands.page)
    review = property(lambda self: self.page.review)
    viewer = property(lambda self: self.page.viewer)
    viewing = property(lambda self: self.viewer.viewing)
    panes = property(lambda self: self.viewer.grid.panes)
    panel = property(lambda self: self.page.sample_panel)
    sample_id = property(lambda self: self.review.current.sample.id)
    message = property(lambda self: self.page.verdict_bar.message.text())

    @property
    def measured(self):
        """The measurements that are kept on the open sample's images, each with its image's index."""
        kept_on = self.viewer.state.measuring.kept_on
        return [(view.index, caliper) for view in self.viewing.views for caliper in kept_on(view)]

    def settle(self):
        """Until every write is done and the images are on screen."""
        wait_until(lambda: not self.window.job_status.is_busy and self.page and self.review)
        wait_until(lambda: not (self.review.saving or self.review.work.is_writing))
        wait_until(lambda: self.review.current is None or self.review.images.name != "LOADING")
        wait_until(lambda: self.page.shows_progress)

    def press(self, *keys, settle=True):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(
                QApplication.focusWidget() or self.window, combination.key(), combination.keyboardModifiers()
            )
            if settle:
                self.settle()

    def type(self, text):
        for character in text:
            shift = Qt.KeyboardModifier.ShiftModifier if character.isupper() else PLAIN
            assert QApplication.focusWidget()
            QTest.keyClicks(QApplication.focusWidget(), character, shift)

    def click(self, widget, point=None, double=False):
        QApplication.processEvents()
        place = widget.rect().center() if point is None else QPoint(round(point[0]), round(point[1]))
        QTest.mouseClick(widget, LEFT, PLAIN, place)
        if double:
            QTest.mouseDClick(widget, LEFT, PLAIN, place)
        QApplication.processEvents()

    def mouse(
        self, widget, kind, point, button=Qt.MouseButton.NoButton, held=Qt.MouseButton.NoButton, keys=PLAIN
    ):
        place = QPointF(*map(float, point))
        QApplication.sendEvent(
            widget, QMouseEvent(kind, place, widget.mapToGlobal(place), button, held, keys)
        )

    def drag(self, widget, start, end, button=LEFT, keys=PLAIN):
        self.mouse(widget, QEvent.Type.MouseButtonPress, start, button, button, keys)
        for share in (0.5, 1):
            self.mouse(
                widget,
                QEvent.Type.MouseMove,
                np.add(start, np.subtract(end, start) * share),
                held=button,
                keys=keys,
            )
        self.mouse(widget, QEvent.Type.MouseButtonRelease, end, button, keys=keys)
        QApplication.processEvents()

    def hover(self, widget, point):
        self.mouse(widget, QEvent.Type.MouseMove, point)

    def wheel(self, widget, notches, point=None, keys=PLAIN):
        place = QPointF(widget.rect().center()) if point is None else QPointF(*map(float, point))
        turn, none = QPoint(0, int(120 * notches)), Qt.MouseButton.NoButton
        event = QWheelEvent(
            place, widget.mapToGlobal(place), QPoint(), turn, none, keys, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(widget, event)

    def choose(self, caption):
        """Presses that button of the message that comes up, and returns the message's text."""
        wait_until(lambda: any(box.isVisible() for box in self.window.findChildren(QMessageBox)))
        box = next(box for box in self.window.findChildren(QMessageBox) if box.isVisible())
        text = box.text()
        (button,) = [each for each in box.buttons() if each.text() == caption]
        button.click()
        return text

    def dismiss_message(self):
        wait_until(lambda: any(box.isVisible() for box in self.window.findChildren(QMessageBox)))
        box = next(box for box in self.window.findChildren(QMessageBox) if box.isVisible())
        text = box.text()
        box.accept()
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow)
        return text

    def log(self):
        """The decisions, as another program would find them in the file."""
        with Project.open(self.path) as project:
            return project.decisions.log()

    def close(self):
        if self.window:
            assert self.window.close()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None


def at(pane, *voxel):
    """Where a voxel coordinate lies in a pane."""
    return pane.screen_map().to_screen([*voxel, 0.5][:3])
