"""Backs the open project up in the background, and restores a backup."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QListWidget, QWidget

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled
from medreview.store.backups import Backup, backups_of, restore
from medreview.store.project import Project
from medreview.ui.widgets.basic import column, label, tell

if TYPE_CHECKING:
    from medreview.ui.shell.project_commands import ProjectCommands

_FIRST_MS, _EVERY_MS = 20_000, 600_000
_SMALL_BYTES = 50 * 1024**2
_BYTES_PER_MS = 350  # A project of 600 MB is copied every half hour.


class BackupCommands(QObject):
    def __init__(self, projects: "ProjectCommands") -> None:
        super().__init__(projects.window)
        self._projects, self._window = projects, projects.window
        self.wanted: Path | None = None  # The project last asked for, whether or not it opened.
        self._told: set[str] = set()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.back_up)

    def project_opened(self) -> None:
        self._timer.start(_FIRST_MS)

    def leaving(self, project: Project) -> None:
        """A large project would keep the user waiting, and is copied soon after it opens again."""
        self._timer.stop()
        with suppress(MedReviewError, OSError):
            if project.file.handle.stat().st_size < _SMALL_BYTES:
                project.back_up()

    def back_up(self) -> None:
        if project := self._projects.project:
            size = 0
            with suppress(OSError):  # Its drive may come back.
                size = project.file.handle.stat().st_size
            self._timer.start(max(_EVERY_MS, size // _BYTES_PER_MS))
            self._window.services.jobs.start(project.back_up, lambda _: None, self._failed)

    def choose(self) -> None:
        if not (backups := backups_of()):
            tell(self._window, "No backups yet", "A project is backed up while it is open, and as it closes.")
            return
        own = backups_of(self.wanted) if self.wanted else []
        dialog = RestoreDialog(self._window, own + [each for each in backups if each not in own])
        dialog.accepted.connect(lambda: self._restore(dialog.chosen))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, MedReviewError | OSError):
            raise error
        if not isinstance(error, Cancelled) and str(error) not in self._told:
            self._told.add(str(error))
            tell(self._window, "No backup was made", f"No backup was made. {error}")

    def _restore(self, backup: Backup) -> None:
        when = backup.made_at.astimezone().strftime("%Y-%m-%d %H.%M")
        beside = backup.project.parent
        folder = beside if beside.is_absolute() and beside.is_dir() else Path.home()
        name, _ = QFileDialog.getSaveFileName(
            self._window,
            "Save the restored project beside the old one",
            str(folder / f"{backup.project.stem} of {when}.medreview"),
            options=QFileDialog.Option.DontConfirmOverwrite,
        )
        if name:
            target = Path(name.removesuffix(".medreview") + ".medreview")
            self._projects.open(target, lambda path: restore(backup, path))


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
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Restore…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        purpose = label("A backup is restored as a new file. The project itself is left as it is.", wrap=True)
        self.setLayout(column(purpose, self.rows, buttons, margin=12, spacing=8))
        self.resize(640, 340)

    @property
    def chosen(self) -> Backup:
        return self._backups[self.rows.currentRow()]
