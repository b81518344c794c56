"""Backs the open project up in the background, and restores a backup."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled
from medreview.store.backups import Backup, backups_of, restore
from medreview.store.project import Project
from medreview.ui.widgets.basic import STRETCH, column, label, row, tell
from medreview.ui.widgets.file_dialogs import ask_project_path
from medreview.ui.widgets.forms import dialog_buttons
from medreview.ui.widgets.services import Services

_FIRST_MS, _EVERY_MS = 20_000, 600_000
_SMALL_BYTES = 50 * 1024**2
_BYTES_PER_MS = 350  # A project of 600 MB is copied every half hour.


class BackupCommands(QObject):
    restore_requested = Signal(object, object)  # The path to open, and the function that first writes it.

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._jobs, self._dialog_parent = services.jobs, services.dialog_parent
        self._project: Project | None = None
        self.wanted: Path | None = None  # The project last asked for, whether or not it opened.
        self._told: set[str] = set()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.back_up)

    def watch(self, project: Project) -> None:
        """Backs it up from now on. A project that was only read again keeps its schedule."""
        self._project = project
        if not self._timer.isActive():
            self._timer.start(_FIRST_MS)

    def leaving(self, project: Project) -> None:
        """A large project would keep the user waiting, and is copied soon after it opens again."""
        self._timer.stop()
        with suppress(MedReviewError, OSError):
            if project.file.handle.stat().st_size < _SMALL_BYTES:
                project.back_up()

    def back_up(self) -> None:
        if project := self._project:
            size = 0
            with suppress(OSError):  # Its drive may come back.
                size = project.file.handle.stat().st_size
            self._timer.start(max(_EVERY_MS, size // _BYTES_PER_MS))
            self._jobs.start(project.back_up, lambda _: None, self._failed)

    def choose(self) -> None:
        backups = backups_of()
        if not backups:
            tell(
                self._dialog_parent,
                "No backups yet",
                "A project is backed up while it is open, and as it closes.",
            )
            return
        own = backups_of(self.wanted) if self.wanted else []
        dialog = RestoreDialog(self._dialog_parent, own + [each for each in backups if each not in own])
        dialog.accepted.connect(lambda: self._restore(dialog.chosen))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, MedReviewError | OSError):
            raise error
        if not isinstance(error, Cancelled) and str(error) not in self._told:
            self._told.add(str(error))
            tell(self._dialog_parent, "No backup was made", f"No backup was made. {error}")

    def _restore(self, backup: Backup) -> None:
        when = backup.made_at.astimezone().strftime("%Y-%m-%d %H.%M")
        beside = backup.project.parent
        folder = beside if beside.is_absolute() and beside.is_dir() else Path.home()
        suggestion = folder / f"{backup.project.stem} of {when}.medreview"
        target = ask_project_path(
            self._dialog_parent, "Save the restored project beside the old one", suggestion
        )
        if target:
            self.restore_requested.emit(target, partial(restore, backup))


class RestoreDialog(QDialog):
    def __init__(self, parent: QWidget, backups: list[Backup]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Restore a backup")
        self._backups, self.rows = backups, QListWidget()
        for each in backups:
            project, when = each.project, f"{each.made_at.astimezone():%a %d %b %Y, %H:%M}"
            self.rows.addItem(f"{project.stem}   {when}   in {project.parent}")
        self.rows.setCurrentRow(0)
        self.rows.itemDoubleClicked.connect(self.accept)
        buttons = row(STRETCH, *dialog_buttons(self, "Restore…"))
        purpose = label("A backup is restored as a new file. The project itself is left as it is.", wrap=True)
        self.setLayout(column(purpose, self.rows, buttons, margin=12, spacing=8))
        self.resize(640, 340)

    @property
    def chosen(self) -> Backup:
        return self._backups[self.rows.currentRow()]
