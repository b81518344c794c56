"""Keeps an eye on the open project's file: follows it when it moves, and offers a new one when it is gone."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QMessageBox

from medreview.domain.errors import MedReviewError
from medreview.runtime.jobs import JobRunner
from medreview.store.errors import FileGone
from medreview.store.project import Project
from medreview.ui.widgets.basic import label, push_button, row, tell
from medreview.ui.widgets.file_dialogs import ask_project_path

_EVERY_MS = 500
_CHECKS_BEFORE_WARNING = 10  # A job’s reading holds a save up for less than this.


class FileWatch(QFrame):
    """It shows, across the top of the window, only while something is wrong with the file."""

    moved = Signal(Path)
    lost = Signal(bool)  # Whether the file lacks work that the window holds.
    said = Signal(str)  # What should now stand under the verdict buttons.

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self._project: Project | None = None
        self._path: Path | None = None  # Where the file last was, or None while it is gone.
        self._changed_at, self._checks_behind = 0.0, 0
        self._timer = QTimer(self, singleShot=True, interval=_EVERY_MS)
        self._timer.timeout.connect(self._check)
        self.notice = label(role="warning", wrap=True)
        self.save_button = push_button("Save it elsewhere…", self.save_elsewhere, "primary")
        self.save_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self.notice, self.save_button, grow=self.notice, margin=6, spacing=12))
        self.setProperty("role", "bar")
        self.hide()

    def watch(self, project: Project | None) -> None:
        self._project = project
        self._path = project.path if project else None
        self.hide()
        self.lost.emit(False)
        self._timer.start()

    def may_close(self) -> bool:
        """Asks first if closing would lose the project."""
        if self._project is None:
            return True
        with suppress(MedReviewError):
            self._project.file.rest()
        if not self._project.file.is_gone:
            return True
        button = QMessageBox.StandardButton
        question = "The file of this project is gone. Save your work as a new file before you leave?"
        choices = button.Save | button.Discard | button.Cancel
        answer = QMessageBox.question(self.window(), "Not saved", question, choices, button.Save)
        if answer == button.Save:
            return self.save_elsewhere()
        return answer == button.Discard

    def save_elsewhere(self) -> bool:
        assert self._project
        suggestion = self._project.path
        if not suggestion.parent.is_dir():
            suggestion = Path.home() / suggestion.name
        if suggestion.exists():
            suggestion = suggestion.with_stem(f"{suggestion.stem} (my work)")
        path = ask_project_path(self.window(), "Save the project", suggestion)
        if path is None:
            return False
        try:
            self._project.file.save_as(path)
        except (MedReviewError, OSError) as error:
            tell(self.window(), "Not saved", str(error))
            return False
        self._path = None
        self._show_state()
        return True

    def _check(self) -> None:
        if self._project:
            self._jobs.write(partial(self._tend, self._project), self._checked, self._failed)

    def _tend(self, project: Project) -> int:
        """On the writer's thread. Returns how many decisions had to be put back."""
        restored, changed_at = 0, project.file.handle.stat().st_mtime
        if changed_at != self._changed_at:
            restored = project.decisions.put_back_missing() + project.evidence.put_back_missing()
            self._changed_at = changed_at
        project.file.rest()
        return restored

    def _checked(self, restored: int) -> None:
        self._timer.start()
        self._show_state()
        if restored:
            self.said.emit(
                f"An earlier copy overwrote this project. Your decisions ({restored}) are back in it."
            )

    def _failed(self, error: Exception) -> None:
        self._timer.start()
        if not isinstance(error, MedReviewError | OSError):
            raise error
        self.lost.emit(True)
        self._show_notice(f"Not saved. {error}")

    def _show_state(self) -> None:
        if self._project is None:
            return
        file, path = self._project.file, self._project.path
        self._checks_behind = self._checks_behind + 1 if file.is_behind else 0
        self.lost.emit(file.is_gone)
        if file.is_gone:
            self._show_notice(f"Not saved. {FileGone(path)} This window still holds all your work.", True)
        elif self._checks_behind > _CHECKS_BEFORE_WARNING:
            self._show_notice(
                f"Another program is reading {path.name}. Your work is saved, but do not copy or move the "
                "file until that program lets go of it."
            )
        else:
            self.hide()
        if file.is_gone and self._path:
            self._path = None
            self.said.emit("")
        elif not file.is_gone and path != self._path:
            self._path = path
            self.moved.emit(path)

    def _show_notice(self, text: str, offer_to_save: bool = False) -> None:
        self.notice.setText(text)
        self.save_button.setVisible(offer_to_save)
        self.show()
