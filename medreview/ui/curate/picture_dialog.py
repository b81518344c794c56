"""What the dialogs for pairs and for blacking out share: a list to go through, saving, undo and keys."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLayout, QPushButton

from medreview.audit.pictures.loading import PictureLoader
from medreview.audit.pictures.shown import ShownPicture
from medreview.imaging.grid import Array
from medreview.ui.curate.picture_view import PictureView
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row, set_tone, show_text
from medreview.ui.widgets.latest_job import LatestJob
from medreview.ui.widgets.services import Services

Entry = TypeVar("Entry")


class PictureDialog(QDialog, Generic[Entry]):
    def __init__(
        self, services: Services, title: str, entries: list[Entry], save: Callable[[Entry], None]
    ) -> None:
        super().__init__(services.dialog_parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.entries, self.place, self._save = entries, 0, save
        self._job_status, self._loading, self._loader = (
            services.job_status,
            LatestJob(services.jobs),
            PictureLoader(),
        )
        self.is_shown = self._is_saving = self._closes_once_saved = False
        self._before: list[tuple[int, Entry]] = []
        self.problem = label("", wrap=True)
        set_tone(self.problem, "amber")
        self.problem.hide()
        self.back = self.button("Previous", "Left", lambda: self.go_to(self.place - 1))
        self.onward = self.button("Next", "Right", lambda: self.go_to(self.place + 1))
        self.undo_button = self.button("Undo", "Ctrl+Z", self._undo)
        self.resize(services.dialog_parent.size() * 0.94)

    def pictures(self) -> Sequence[tuple[PictureView, ShownPicture]]:
        """Of the entry that is open."""
        raise NotImplementedError

    def show_entry(self) -> None:
        """All but its pictures."""
        raise NotImplementedError

    def button(self, text: str, key: str, act: Callable[[], object], role: str = "") -> QPushButton:
        name = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
        button = push_button(f"{text}   { {'Left': '←', 'Right': '→'}.get(key, name) }", act, role)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setAutoDefault(False)
        shortcut = QShortcut(QKeySequence(key), self)
        shortcut.setAutoRepeat(False)
        shortcut.activated.connect(button.click)
        return button

    def lay_out(self, body: QLayout, *decisions: QPushButton) -> None:
        close = self.button("Close", "Esc", self.reject)
        going = row(self.back, self.onward, self.undo_button, STRETCH, close, spacing=8)
        self.setLayout(
            column(body, self.problem, row(*decisions, spacing=8), going, grow=body, margin=16, spacing=12)
        )

    def go_to(self, place: int) -> None:
        if self._is_saving or not 0 <= place < len(self.entries):
            return
        self.place, self.is_shown = place, False
        pictures = self.pictures()

        def loaded(pixels: list[Array]) -> None:
            for (view, _), rgb in zip(pictures, pixels, strict=True):
                view.show_pixels(rgb)
            self.is_shown = True
            self._refresh()

        def say(text: str) -> None:
            for view, _ in pictures:
                view.show_message(text)

        say("Loading…")
        self._refresh()
        loader = self._loader
        self._loading.start(lambda _: [loader.pixels(shown) for _, shown in pictures], loaded, say)

    def change(self, entry: Entry, then: Callable[[], object] | None = None) -> None:
        """Nothing is decided about a picture that is not on screen."""
        if self.is_shown and not self._is_saving:
            before = self.place, self.entries[self.place]

            def saved() -> None:
                self._before.append(before)
                if then:
                    then()

            self._store(self.place, entry, saved)

    def done(self, result: int) -> None:
        if self._is_saving:
            self._closes_once_saved = True
            return
        self._loading.cancel()
        self._loader.close()
        super().done(result)

    def _undo(self) -> None:
        if self._before and not self._is_saving:
            place, entry = self._before[-1]

            def saved() -> None:
                self._before.pop()
                if place != self.place:
                    self.go_to(place)

            self._store(place, entry, saved)

    def _store(self, place: int, entry: Entry, saved: Callable[[], None]) -> None:
        def done(_: None) -> None:
            self._is_saving, self.entries[place] = False, entry
            self.problem.hide()
            saved()
            self._refresh()
            if self._closes_once_saved:
                self.reject()

        def refused(why: str) -> None:
            self._is_saving = self._closes_once_saved = False
            show_text(self.problem, f"That was not saved. {why}")

        self._is_saving = True
        save = self._save
        self._job_status.run("Saving", lambda _: save(entry), done, refused)

    def _refresh(self) -> None:
        self.back.setEnabled(self.place > 0)
        self.onward.setEnabled(self.place < len(self.entries) - 1)
        self.undo_button.setEnabled(bool(self._before))
        self.show_entry()
