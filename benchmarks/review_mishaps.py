"""A reader who judges without end, and does to the open project what people do. `kills.py` ends it."""

import random
import shutil
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Lock
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from medreview.domain.decision import Decision, Kind, latest
from medreview.domain.verdict import Verdict
from medreview.store.decisions import Entry
from medreview.store.project import Project

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from window_driver import Driver, wait_until

PROJECTS = "study*.medreview"


class Reader:
    def __init__(self, seed: float, may_kill: Lock) -> None:
        self.chance, self.may_kill = random.Random(seed), may_kill
        self.app = Driver(Path("study.medreview").resolve())
        self.project = self.app.review.work.project
        self.last_saved = ""

    def verdict(self) -> str:
        number = self.app.review.current.number
        self.app.press("U", "Return")
        assert self.app.review.current.number != number, self.app.message
        self.last_saved = self.app.review.work.standing(number).id
        return self.last_saved

    def dialog(self) -> None:
        """Qt's own dialog reads each file that it lists."""

        def escape() -> None:
            QTest.keyClick(self.app.window.findChildren(QFileDialog)[-1], Qt.Key.Key_Escape)

        QTimer.singleShot(100, escape)
        self.app.press("Ctrl+O")
        self.app.window.activateWindow()
        wait_until(self.app.window.isActiveWindow)

    def library_read(self) -> None:
        for file in Path().glob("study*"):
            with suppress(FileNotFoundError):
                file.open("rb").close()

    def rename(self) -> None:
        self.app.path = self.app.path.rename(self._new_name())

    def copy(self) -> None:
        def holds_the_last_verdict() -> bool:
            with Project.open(shutil.copy(self.app.path, Path("sent.medreview"))) as copy:
                return self.last_saved in {"", *(each.id for each in copy.decisions.log())}

        wait_until(holds_the_last_verdict, seconds=5)

    def delete(self) -> None:
        with self.may_kill:  # Until it is saved elsewhere, only the window holds a deleted project.
            self.app.path.unlink()
            self.app.press("U", "Return")
            assert self.app.review.save_failed, self.app.message
            self.app.path = self._new_name()
            QFileDialog.getSaveFileName = lambda *_, **__: (str(self.app.path), "")
            assert self.app.window.commands.file_watch.save_elsewhere()

    def stale_undo(self) -> None:
        uid, reader = self.app.review.current.uid, self.app.review.work.reader.id
        with Project.open(self.app.path) as other:
            other.decisions.append_over_own(
                [Entry(Decision(uid, reader, Verdict.CONSISTENT))], Kind.INDEPENDENT
            )
        self.app.press("U", "Return", "Ctrl+Z")
        (standing,) = [each for each in latest(self.project.decisions.about(uid)) if each.reader_id == reader]
        assert standing.verdict is Verdict.CONSISTENT

    def _new_name(self) -> Path:
        """From few, so that names come back."""
        names = [self.app.path.with_name(f"study{each}.medreview") for each in ("", " (1)", " final")]
        return self.chance.choice([name for name in names if name != self.app.path])


def review_through_mishaps(seed: float, news: Connection, may_kill: Lock) -> None:
    _application, reader = QApplication([]), Reader(seed, may_kill)
    mishaps = (
        reader.dialog,
        reader.library_read,
        reader.rename,
        reader.copy,
        reader.delete,
        reader.stale_undo,
    )
    news.send(("ready", ""))
    while True:
        step = reader.chance.choice(mishaps) if reader.chance.random() < 0.4 else reader.verdict
        news.send((step.__name__, step() or ""))
