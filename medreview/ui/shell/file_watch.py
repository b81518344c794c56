"""Keeps an eye on the open project's file: follows it when it moves, and offers a new one when it is gone."""

from contextlib import suppress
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


class FileWatch(QFrame):
    """It shows, across the top of the window, only while the file is gone."""

    moved = Signal(Path)
    gone = Signal()

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self._project: Project | None = None
        self._path: Path | None = None  # Where the file last was, or None while it is gone.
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
            # If it fails, so will the next save, which says why.
            self._jobs.write(self._project.file.rest, self._checked, self._checked)

    def _checked(self, _: object) -> None:
        self._timer.start()
        self._show_state()

    def _show_state(self) -> None:
        if self._project is None:
            return
        is_gone = self._project.file.is_gone
        path = None if is_gone else self._project.path
        if path == self._path:
            return
        self._path = path
        self.setVisible(is_gone)
        if is_gone:
            reason = FileGone(self._project.path)
            self.notice.setText(f"Not saved. {reason} This window still holds all your work.")
            self.gone.emit()
        else:
            self.moved.emit(path)
