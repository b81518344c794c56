"""Walks every page and dialog on small screens, and looks for what is cut off."""

import json
from pprint import pformat
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QHeaderView,
    QLabel,
    QPushButton,
    QTabBar,
    QTableWidget,
    QWidget,
)
from window_driver import wait_until

from medreview.rounds.assigning import Panellist, Plan, assign
from medreview.ui.review.key_buttons import DecisionButton
from medreview.ui.shell.import_dialog import ImportDialog
from medreview.ui.widgets.basic import ElidedLabel, label, tell

# What is left for the window on 1366 × 768, on 1920 × 1080 at 200%, and on 1366 × 768 at 200%.
SCREENS = [(1366, 700), (960, 500), (683, 350)]


def clipped_in(window):
    for _ in range(5):  # Layouts settle from the inside out.
        QApplication.processEvents()
    shown = (each for each in window.findChildren(QWidget) if each.isVisible() and each.window() is window)
    return [caption for widget in shown for caption in _clipped(widget)]


def _clipped(widget):
    if isinstance(widget, QHeaderView) and isinstance(widget.parent(), QTableWidget):
        for at in range(widget.count()):
            if 0 < widget.sectionSize(at) < widget.sectionSizeHint(at):
                yield widget.model().headerData(at, widget.orientation())
    if not isinstance(widget, QLabel | QAbstractButton) or not widget.text():
        return
    if isinstance(widget.parent(), QTabBar):
        return
    if isinstance(widget, QLabel) and widget.wordWrap():
        is_cut = widget.heightForWidth(widget.width()) > widget.height()
    elif isinstance(widget, ElidedLabel):  # It ends in "…" by design.
        is_cut = widget.fontMetrics().height() > widget.height()
    elif isinstance(widget, DecisionButton):  # Its key gives way before its name.
        is_cut = widget.minimumSizeHint().width() > widget.width()
    else:
        is_cut = widget.sizeHint().width() > widget.width() or widget.fontMetrics().height() > widget.height()
    if is_cut or _is_out_of_reach(widget):
        yield widget.text()


def _is_out_of_reach(widget):
    """Scrolling down is fine. Having to scroll sideways for a caption is not."""
    parent, may_scroll = widget, False
    while not parent.isWindow():
        parent = parent.parentWidget()
        area = parent.parentWidget()
        may_scroll |= isinstance(area, QAbstractScrollArea) and parent is area.viewport()
        place = QRect(widget.mapTo(parent, QPoint()), widget.size())
        if place.left() < 0 or place.right() > parent.width():
            return True
        if not may_scroll and (place.top() < 0 or place.bottom() > parent.height()):
            return True
    return False


class Walk:
    def __init__(self, app, size):
        self.app, self.size, self.faults = app, size, {}

    def look(self, place, top=None):
        top = top or self.app.window
        faults = clipped_in(top)
        if top.width() > self.size[0] or top.height() > self.size[1]:
            faults.append(f"It takes {top.width()} × {top.height()}.")
        if faults:
            self.faults[place] = faults
        self.app.window.resize(*self.size)

    def look_at_dialog(self, open_it):
        open_it()
        wait_until(QApplication.activeModalWidget)
        dialog = QApplication.activeModalWidget()
        wait_until(lambda: getattr(dialog, "is_settled", True))
        self.look(dialog.windowTitle(), dialog)
        dialog.close()
        self.app.window.activateWindow()
        wait_until(self.app.window.isActiveWindow)


@pytest.fixture(params=SCREENS, ids=str)
def walk(open_window, request, monkeypatch):
    # The size of the text starts from that of the screen.
    screen = SimpleNamespace(size=lambda: QSize(*request.param))
    application = SimpleNamespace(primaryScreen=lambda: screen)
    monkeypatch.setattr("medreview.ui.widgets.preferences.QGuiApplication", application)
    walk = Walk(open_window(size=request.param), request.param)
    walk.look("Welcome")
    walk.app.window.services.actions["demo"].trigger()
    walk.app.settle()
    return walk


def test_a_cut_caption_is_found(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    window.resize(200, 100)
    QPushButton("Too long for its button", window).setGeometry(0, 0, 60, 30)
    QLabel("Past the edge", window).setGeometry(150, 0, 120, 30)
    QLabel("It fits", window).setGeometry(0, 30, 120, 30)
    wrapped = label("Several lines of text in the room of one", wrap=True)
    wrapped.setParent(window)
    wrapped.setGeometry(0, 60, 80, 20)
    window.show()
    assert clipped_in(window) == ["Too long for its button", "Past the edge", wrapped.text()]


def test_the_review_page_fits(walk):
    app = walk.app
    for _ in range(app.review.progress.total):
        walk.look(app.sample_id)
        assert not app.panel.answer.visibleRegion().isEmpty(), app.sample_id
        app.press("Right")
    app.press("N")
    walk.look("Reasons")
    app.press("Esc")
    assert not walk.faults, pformat(walk.faults)


def test_the_evidence_tab_fits(walk):
    walk.app.press("Shift+V")
    wait_until(lambda: walk.app.page.is_settled)
    walk.look("Evidence")
    walk.app.press("N", "Shift+V")
    wait_until(lambda: walk.app.page.is_settled)
    walk.look("A question on a rejected mask")
    assert not walk.faults, pformat(walk.faults)


def test_the_other_pages_and_the_dialogs_fit(walk, tmp_path):
    window = walk.app.window
    actions, pages = window.services.actions, window.commands.pages
    for action_id in ("help", "commands", "rebind", "export", "about"):
        walk.look_at_dialog(actions[action_id].trigger)
    walk.look_at_dialog(lambda: tell(window, "Instructions", "Read with care.\n\n" * 60))
    questions = tmp_path / "questions.jsonl"
    questions.write_text(json.dumps({"id": "1", "image": "a.png", "question": "Is it?", "answer": "yes"}))
    walk.look_at_dialog(lambda: ImportDialog(window.services, [questions]).open())
    pages.show_curate()
    for step in pages.curate.steps:
        pages.curate.show_step(step)
        wait_until(lambda step=step: not step.reading.is_running)
        walk.look(step.title)
    pages.show_models()
    models = pages.models
    wait_until(lambda: models.is_settled)
    assert models.tabs.count() > 1
    for at in range(models.tabs.count()):
        models.tabs.setCurrentIndex(at)
        walk.look(f"Models: {models.tabs.tabText(at)}")
    for caption in ("Ask a model…", "Judge…"):
        walk.look_at_dialog(models.buttons[caption].click)
    walk.look_at_dialog(lambda: models.take_files([questions]))
    actions["reader"].trigger()
    walk.look("Who is reading?")
    assert not walk.faults, pformat(walk.faults)


def test_adjudication_replies_and_a_packet_with_long_names_fit(walk, tmp_path):
    app = walk.app
    commands = app.window.commands
    curate, models = commands.pages.curate, commands.pages.models
    commands.pages.show_curate()
    curate.show_step(curate.adjudication)
    wait_until(curate.adjudication.start_button.isEnabled)
    curate.adjudication.start_button.click()
    app.settle()
    walk.look("Adjudication")
    commands.pages.show_models()
    wait_until(lambda: models.is_settled)
    models.open_samples("All", list(models.analysis.items), None)
    walk.look("Wall")
    app.click(models.wall.list.viewport(), (60, 60))
    app.settle()
    walk.look("Replies")
    reader = "The senior reader of the thoracic section"
    assign(commands.project, Plan([Panellist(reader)], size=2, answer_first=True), tmp_path / "packets")
    walk.look_at_dialog(lambda: commands.open(next((tmp_path / "packets").glob("*.medreview"))))
    app.settle()
    walk.look("Packet")
    walk.look_at_dialog(app.window.top_bar.buttons["finish"].click)
    assert not walk.faults, pformat(walk.faults)
