"""Makes the moves from a timer, so that it walks on inside a dialog that blocks its caller."""

import faulthandler
import sys
import time
import traceback
from collections import deque
from functools import partial

from PySide6.QtCore import QThread, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from medreview.domain.sample_filter import SampleFilter
from medreview.review.loop import Images
from medreview.ui.curate.curate_page import CuratePage
from medreview.ui.models.grid_view import GridView
from random_walk import hands, note
from random_walk.item_witness import ItemWitness
from random_walk.moves import Moves, actions_in
from random_walk.witness import Witness

_STUCK_SECONDS = 120
_STRETCH = 25  # Moves between two returns to the starting place.
# The starting places, and the page that each is on or is opened from.
_PAGES = {
    "review": "review",
    "evidence": "review",
    "packet": None,
    "models": "models",
    "replies": "models",
    "adjudication": "curate",
}


def _stretches(moves):
    return [min(_STRETCH, moves - made) for made in range(0, moves, _STRETCH)]


class Walker:
    def __init__(self, window, random, folder, server_url, haste):
        self._window, self._random, self._haste = window, random, haste
        self._moves, self._witness = Moves(window, random, folder, server_url), Witness(window)
        self._item_witness = ItemWitness(window)
        self._inputs = deque()
        self._file_dialog = None  # The one that those inputs are meant for.
        self._acting_in = []  # The depths of the event loops in which an input has not yet returned.
        self._is_patient = True
        self._reached = set()
        for action in actions_in(window):
            note("known action", action.text())
            action.triggered.connect(partial(self._reach, "action", action.text()))

    def run(self, project, packet, places, moves):
        self._script = self._route(project, packet, places, moves)
        self._wait_afresh()
        self._next_tick()
        QApplication.exec()
        self._witness.check()
        self._item_witness.check()

    def _route(self, project, packet, places, moves):
        """It keeps coming back to each place, so that no page is left to chance."""
        for place in places:
            path = packet if place == "packet" else project
            if place == "review":  # However short the walk, the checks get a verdict to work on.
                yield from self._go_to(path, "review")
                yield "Y", hands.press("Y")
            if place == "evidence":
                yield from self._go_to(path, "review")
                yield from self._open_samples(place)
                yield "Y", hands.press("Y")
            if place == "curate":
                yield from self._go_to(path, "curate")
                steps = self._window.commands.pages.curate.step_list
                for place_in_list in range(steps.count()):
                    for stretch in _stretches(moves // 3):
                        yield from self._go_to(path, "curate")
                        middle = steps.visualItemRect(steps.item(place_in_list)).center()
                        yield "next step", hands.click(steps.viewport(), middle)
                        yield from self._wander(stretch)
            else:
                for stretch in _stretches(moves):
                    yield from self._go_to(path, _PAGES[place])
                    yield from self._open_samples(place)
                    yield from self._wander(stretch)
        yield from self._go_to(project, "review")
        yield from self._close_dialogs()
        yield "quit", [self._window.services.actions["quit"].trigger]
        raise AssertionError(f"Stuck: it does not quit, and shows {hands.front()}.")

    def _open_samples(self, place):
        pages = self._window.commands.pages
        if place == "evidence" and (review := pages.review.review) and not review.items.is_active:
            yield "first case", [partial(review.start_over, SampleFilter()), partial(review.go_to, 0)]
            tabs = pages.review.sample_panel.tabs
            yield "its tab", hands.click(tabs, tabs.tabRect(1).center())
        if place == "replies" and (view := pages.models.tabs.findChild(GridView)):
            cell = view.visualRect(view.model().index(0, 0))
            if view.isVisible():
                yield "first figure", hands.click(view.viewport(), cell.center())
            if (wall := pages.models.wall.list).isVisible():
                yield (
                    "first tile",
                    hands.click(wall.viewport(), wall.visualRect(wall.currentIndex()).center()),
                )
        if place == "adjudication":
            step = pages.curate.adjudication
            yield "its tab", [partial(pages.curate.show_step, step)]
            while not step.start_button.isEnabled() and not step.start_button.text().endswith("is open"):
                assert time.monotonic() < self._deadline, f"Stuck at {step.start_button.text()!r}."
                yield None, []
            yield "adjudicate", hands.click(step.start_button)

    def _go_to(self, path, page):
        self._is_patient = True
        yield "wait", []
        yield from self._close_dialogs()
        self._witness.check()
        self._item_witness.check()
        commands = self._window.commands
        is_asked_for_name = self._window.pages.currentWidget() is self._window.reader_page
        if is_asked_for_name or commands.project is None or commands.project.path != path:
            yield f"open {path.name}", [partial(commands.open, path)]
        if page:
            yield from self._close_dialogs()
            yield f"go to {page}", [self._window.services.actions[f"page.{page}"].trigger]

    def _close_dialogs(self):
        for _ in range(40):
            front = hands.front()
            if front is self._window:
                return
            yield "Esc", hands.press("Esc")
        raise AssertionError(f"Stuck: Esc does not close {hands.front()}.")

    def _wander(self, moves):
        for _ in range(moves):
            self._is_patient = self._random.random() >= self._haste
            yield self._moves.choose()

    def _next_tick(self):
        """A new timer each time: Qt does not fire one again while its own call is still under way."""
        QTimer.singleShot(1, self._tick)

    def _tick(self):
        self._next_tick()
        depth = QThread.currentThread().loopLevel()
        if self._acting_in and self._acting_in[-1] >= depth:
            return
        self._acting_in.append(depth)
        try:
            self._step()
        except Exception:
            note("finding", f"The walk could not go on:\n{traceback.format_exc()}")
            QApplication.exit(1)
        finally:
            self._acting_in.pop()

    def _step(self):
        if not self._window.isVisible():
            QApplication.exit()
            return
        top = QApplication.activeModalWidget() or self._window
        if awaited := self._awaited(top):
            assert time.monotonic() < self._deadline, f"Stuck: it still waits for {awaited}."
            return
        self._note_place(top)
        if isinstance(top, QFileDialog) and top is not self._file_dialog:
            self._inputs.clear()
        if not self._inputs:
            name, inputs = next(self._script)
            if name is None:
                return
            note("move", name)
            self._inputs.extend(inputs)
            self._file_dialog = top
            self._wait_afresh()
        if self._inputs:
            self._inputs.popleft()()

    def _awaited(self, top):
        if QApplication.activeWindow() is not top and not QApplication.activePopupWidget():
            top.activateWindow()  # No window manager is there to do this.
            return f"the focus in {top}"
        pages = self._window.commands.pages
        if not self._is_patient:
            return None
        if self._window.job_status.is_busy:
            return "a job"
        if pages and pages.is_on_models and top is self._window and not pages.models.is_settled:
            return "the Models page"
        if pages and pages.review.isVisible() and (review := pages.review.review) and review.current:
            if review.saving or review.work.is_writing:
                return "a write"
            if review.images is Images.LOADING:
                return f"the images of {review.current.sample.id}"
            if review.items.is_active and not pages.review.evidence.is_settled:
                return "the evidence"
            if review.items.is_active and not (review.items.is_shown or review.items.problem):
                return "the open item"
        return None

    def _wait_afresh(self):
        """A window that freezes ends the walk, with the stack of every thread."""
        self._deadline = time.monotonic() + _STUCK_SECONDS
        faulthandler.dump_traceback_later(2 * _STUCK_SECONDS, exit=True, file=sys.__stderr__)

    def _note_place(self, top):
        page = self._window.pages.currentWidget()
        if isinstance(page, CuratePage):
            page = page.step
        self._reach("page", type(page).__name__)
        if isinstance(top, QDialog):
            self._reach("dialog", f"{type(top).__name__}: {top.windowTitle()}")

    def _reach(self, kind, name, *_):
        if (kind, name) not in self._reached:
            self._reached.add((kind, name))
            note(kind, name)
