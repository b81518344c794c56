"""Getting samples into a project and out of it, and finding its images again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from medreview.domain.outcome import Rule
from medreview.importing.finding_images import FindReport, find_images
from medreview.importing.job import ImportOptions, ImportReport, import_files
from medreview.importing.preview import ENDINGS
from medreview.importing.versions.recognising import likely_replaced
from medreview.release.exporting import ExportReport, export_test_set
from medreview.store.project import Project
from medreview.ui.shell.destination_dialog import DestinationDialog
from medreview.ui.shell.export_dialog import ExportDialog
from medreview.ui.shell.import_dialog import ImportDialog, without_flags
from medreview.ui.shell.version_commands import VersionCommands
from medreview.ui.widgets.basic import tell
from medreview.ui.widgets.file_dialogs import ask_files, ask_folder
from medreview.ui.widgets.open_project import OpenProject, ask_new_project, dataset_choices
from medreview.ui.widgets.services import Services


class DataCommands(QObject):
    open_requested = Signal(object)  # A project's path.
    samples_added = Signal()  # To the open project.

    def __init__(self, services: Services, opened: OpenProject, pause_review: Callable[[], bool]) -> None:
        super().__init__()
        self.versions = VersionCommands(services, opened, pause_review)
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
        dialog.accepted.connect(lambda: self._ask_where(paths, dialog.options))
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

    def _ask_where(self, paths: Sequence[Path], options: ImportOptions) -> None:
        parent, opened = self._dialog_parent, self._opened
        if not (opened.takes_new_samples and opened.project.samples.datasets()):
            self._import(opened.target_for_new_samples(parent, paths[0]), paths, options)
            return
        project = opened.project

        def go_on(dialog: DestinationDialog) -> None:
            if dialog.as_version.isChecked():
                self.versions.preview(dialog.dataset.currentData(), paths[0], replace(options, dataset=None))
            elif dialog.new_project.isChecked():
                self._import(ask_new_project(parent, paths[0].with_suffix(".medreview")), paths, options)
            else:
                self._import(project, paths, options)

        def ask(likely: str | None) -> None:
            is_one = len(paths) == 1
            datasets = dataset_choices(project, with_all=False) if is_one else {}
            dialog = DestinationDialog(parent, paths[0].name if is_one else "these files", datasets, likely)
            dialog.accepted.connect(lambda: go_on(dialog))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

        self._services.job_status.run(
            "Reading the file", lambda _: likely_replaced(project, paths, options), ask
        )

    def _import(self, target: Project | Path | None, paths: Sequence[Path], options: ImportOptions) -> None:
        if target is None:
            return

        def imported(reports: list[ImportReport]) -> None:
            if isinstance(target, Path):
                self.open_requested.emit(target)
            else:
                self.samples_added.emit()
            skipped = "\n".join(problem for report in reports for problem in report.skipped)
            text = without_flags("\n".join(map(str, reports)))
            tell(self._dialog_parent, "Imported", text, details=skipped)

        self._services.job_status.run(
            "Importing",
            lambda progress: import_files(target, paths, options, progress),
            imported,
            lambda problem: tell(
                self._dialog_parent, "Not imported", f"{without_flags(problem)}\n\nNothing was imported."
            ),
        )
