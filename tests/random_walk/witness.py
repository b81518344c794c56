"""Photographs the screen as each verdict is given, and later compares that with what the files hold."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage

from medreview.domain.errors import MedReviewError
from medreview.domain.verdict import Verdict
from medreview.imaging.plane import ScreenMap
from medreview.imaging.readers import read_image
from medreview.imaging.rendering import PaneRenderer
from medreview.review.answer_first import AnswerFirstReview
from medreview.review.loop import Review
from medreview.review.reader_work import ReaderWork
from medreview.rounds.packets.reading import first_answers
from medreview.store.project import Project
from random_walk import note
from random_walk.scene import TABLE_READER

_FEWEST_PIXELS = 5000  # Fewer may all lie under a pane's lettering.


@dataclass
class Sight:
    title: str
    question: str | None  # None where it shows a reader's changes.
    panes: list  # Each one's pixels, and its slice, zoom and window: None if it has drawn no image.


class Witness:
    def __init__(self, window):
        self._window = window
        self._sights = {}  # By decision id, or by the sample's uid for a first answer.
        self._confirmed = {}  # The ids that the window was told are saved, by project.
        self._restored, self._checked = set(), set()
        self._is_undoing = False
        append, undo, store = ReaderWork.append, Review.undo, AnswerFirstReview._store

        def watched_append(work, entries, done, *more, **options):
            decisions = {number: entry.decision for number, entry in entries.items()}

            def confirmed(*result):
                self._confirmed[work.project.path].update(each.id for each in decisions.values())
                done(*result)

            self._confirmed.setdefault(work.project.path, set())
            for decision in decisions.values():
                if self._is_undoing:
                    self._restored.add(decision.id)
                else:
                    self._sights[decision.id] = self._look()
            append(work, entries, confirmed, *more, **options)

        def watched_undo(review):
            self._is_undoing = True
            try:
                undo(review)
            finally:
                self._is_undoing = False

        def watched_store(review, current, edited):
            self._confirmed.setdefault(review.work.project.path, set())
            self._sights[current.uid] = self._look()
            store(review, current, edited)

        ReaderWork.append, Review.undo, AnswerFirstReview._store = watched_append, watched_undo, watched_store

    def check(self):
        """Reads the files afresh."""
        for path, confirmed in self._confirmed.items():
            with Project.open(path) as project:
                log = project.decisions.log()
                if lost := confirmed - {decision.id for decision in log}:
                    note("finding", f"Lost: {len(lost)} saved verdicts are not in {path.name}.")
                readers = project.decisions.readers()
                elsewhere = {each.id for each in readers if each.simulated or each.name == TABLE_READER}
                for decision in log:
                    if decision.id not in self._checked and decision.reader_id not in elsewhere:
                        self._checked.add(decision.id)
                        self._check_decision(project, decision, log)
                for uid in first_answers(project).keys() & self._sights.keys():
                    _compare(self._sights.pop(uid), _stored(project, uid), "first answer")

    def _check_decision(self, project, decision, log):
        stored = _stored(project, decision.sample_uid)
        if decision.id in self._sights:
            _compare(self._sights.pop(decision.id), stored, decision.verdict)
        elif decision.id not in self._restored:
            note("finding", f"Unseen: nobody gave the verdict on {stored.sample.id}.")
        elif decision.verdict and not any(
            each is not decision and _gist(each) == _gist(decision) for each in log
        ):
            note("finding", f"Unseen: undo gave {stored.sample.id} a verdict that it never had.")
        else:
            note("checked", "undo")

    def _look(self):
        page = self._window.commands.page
        question = page.sample_panel.question.text.label
        is_plain = question.textFormat() == Qt.TextFormat.PlainText
        title = page.sample_panel.title
        is_in_view = title.isVisible() and question.isVisible()
        return Sight(
            title.text() if is_in_view else "", question.text() if is_plain else None, panes_of(self._window)
        )


def panes_of(window):
    """From the screen itself. `QWidget.grab` would paint afresh, and so hide a stale picture."""
    page = window.commands.page
    screen = window.screen().grabWindow(window.winId()).toImage().convertToFormat(QImage.Format.Format_RGB32)
    panes = []
    for pane in page.viewer.grid.panes:
        if pane.content is None or pane.content.is_measurable:  # An aligned or subtracted one is in no file.
            part = screen.copy(QRect(pane.mapTo(window, QPoint()), pane.image_area.size()))
            pixels = np.frombuffer(part.constBits(), np.uint32).reshape(part.height(), part.width()).copy()
            panes.append((pixels, pane.picture._shown.recipe))
    return panes


def _compare(sight, stored, what):
    sample = stored.sample
    if sight.title.split(" · ")[0] != sample.id or sight.question not in (None, sample.question):
        note("finding", f"Wrong sample: {what} is stored for {sample.id}, but “{sight.title}” was on screen.")
        return
    images = [read_afresh(stored.dataset.locate(each.path), each.series) for each in sample.images]
    if None in images and what != Verdict.UNCERTAIN:
        note("finding", f"Wrong pixels: {what} is stored for {sample.id}, which lacks an image.")
    compared = "sample"
    for pixels, drawn in sight.panes:
        if drawn is None and None not in images:
            note("finding", f"Wrong pixels: {what} is stored for {sample.id}, but a pane was empty.")
        elif drawn is not None and drawn.size == pixels.shape[::-1]:
            size = drawn.image.grid.size
            fitting = [each for each in images if each and np.array_equal(each.grid.size, size)]
            shares = [share_alike(pixels, drawn, image) for image in fitting]
            if None in shares:
                continue
            compared = "sample and pixels"
            if max(shares, default=0) < 0.5:
                note(
                    "finding",
                    f"Wrong pixels: {what} is stored for {sample.id}, beside another image. {shares}",
                )
    note("checked", compared)


def share_alike(pixels, drawn, image):
    """Of the file's pixels in this slice, zoom and window. Black, white or covered ones prove nothing."""
    screen = ScreenMap(drawn.plane, *drawn.size, drawn.viewport)
    look = replace(drawn.look, overlays=())
    expected = PaneRenderer().render(image, screen, drawn.slice_index, look).reshape(pixels.shape)
    telling = (expected != 0xFF000000) & (expected != 0xFFFFFFFF)
    telling &= expected == PaneRenderer().render(image, screen, drawn.slice_index, drawn.look).reshape(
        pixels.shape
    )
    if telling.sum() < _FEWEST_PIXELS:
        return None
    return float((pixels == expected)[telling].mean())


@lru_cache(maxsize=32)
def read_afresh(path, series):
    """Not through the window's cache."""
    try:
        return read_image(Path(path), series)
    except MedReviewError:
        return None


def _stored(project, uid):
    return project.samples.get(project.samples.numbers_by_uid([uid])[uid])


def _gist(decision):
    return decision.sample_uid, decision.reader_id, decision.verdict, decision.reasons, decision.correction
