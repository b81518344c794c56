"""Getting samples into a project and out of it, and finding its images again."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from medreview.domain.outcome import Rule
from medreview.importing.finding_images import FindReport, find_images
from medreview.importing.job import ImportOptions, ImportReport, import_files
from medreview.importing.preview import ENDINGS
from medreview.release.exporting import ExportReport, export_test_set
from medreview.ui.shell.export_dialog import ExportDialog
from medreview.ui.shell.import_dialog import ImportDialog
from medreview.ui.widgets.basic import tell
from medreview.ui.widgets.file_dialogs import ask_files, ask_folder
from medreview.ui.widgets.open_project import OpenProject, dataset_choices
from medreview.ui.widgets.services import Services


class DataCommands(QObject):
    open_requested = Signal(object)  # A project's path.
    samples_added = Signal()  # To the open project.

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__()
        self._services, self._opened, self._dialog_parent = services, opened, services.dialog_parent

    def choose_import(self) -> None:
        kinds = f"Questions ({' '.join(f'*{ending}' for ending in ENDINGS)});;All files (*)"
        if paths := ask_files(self._dialog_parent, "Import questions", self._opened.folder, kinds):
            self.preview_import(paths)

    def choose_folder_to_import(self) -> None:
        if folder := ask_folder(self._dialog_parent, "Import a folder tree", self._opened.folder):
            self.preview_import([folder])

    def preview_import(self, paths: Sequence[Path]) -> None:
        dialog = ImportDialog(self._services, paths)
        dialog.accepted.connect(lambda: self._import(paths, dialog.options))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def choose_export(self) -> None:
        project = self._opened.project
        suggestion = self._opened.folder / f"{project.path.stem}-test-set"
        dialog = ExportDialog(self._dialog_parent, suggestion, dataset_choices(project))
        dialog.accepted.connect(
            lambda: self.export_to(
                Path(dialog.folder.text().strip()).expanduser(),
                rule=Rule(dialog.rule.currentData()),
                dataset=dialog.dataset.currentData() or None,
                format=dialog.format.currentData(),
                unreviewed=dialog.unreviewed.isChecked(),
            )
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def export_to(self, folder: Path, **options: Any) -> None:
        def exported(report: ExportReport) -> None:
            text = "\n\n".join([str(report), *report.warnings, f"The files are in {folder}."])
            tell(self._dialog_parent, "Exported", text)

        project = self._opened.project
        self._services.job_status.run(
            "Exporting",
            lambda progress: export_test_set(project, folder, progress=progress, **options),
            exported,
            lambda problem: tell(self._dialog_parent, "Nothing was exported", problem),
        )

    def find_images(self) -> None:
        project = self._opened.project
        folder = ask_folder(self._dialog_parent, "Under which folder are the images?", self._opened.folder)
        if folder is None:
            return

        def found(report: FindReport) -> None:
            self.open_requested.emit(project.path)
            tell(self._dialog_parent, "Images", str(report))

        self._services.job_status.run(
            "Looking for images",
            lambda progress: find_images(project, folder, progress),
            found,
            lambda problem: tell(self._dialog_parent, "Nothing was changed", problem),
        )

    def _import(self, paths: Sequence[Path], options: ImportOptions) -> None:
        target = self._opened.target_for_new_samples(self._dialog_parent, paths[0])
        if target is None:
            return

        def imported(reports: list[ImportReport]) -> None:
            if isinstance(target, Path):
                self.open_requested.emit(target)
            else:
                self.samples_added.emit()
            skipped = "\n".join(problem for report in reports for problem in report.skipped)
            tell(self._dialog_parent, "Imported", "\n".join(map(str, reports)), details=skipped)

        self._services.job_status.run(
            "Importing",
            lambda progress: import_files(target, paths, options, progress),
            imported,
            lambda problem: tell(self._dialog_parent, "Not imported", f"{problem}\n\nNothing was imported."),
        )
