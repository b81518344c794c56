"""Getting samples into a project and out of it, and finding its images again."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog

from medreview.domain.outcome import Rule
from medreview.importing.finding_images import FindReport, find_images
from medreview.importing.job import ImportOptions, ImportReport, import_files
from medreview.importing.preview import ENDINGS
from medreview.release.exporting import ExportReport, export_test_set
from medreview.ui.shell.export_dialog import ExportDialog
from medreview.ui.shell.import_dialog import ImportDialog
from medreview.ui.widgets.basic import tell

if TYPE_CHECKING:
    from medreview.ui.shell.project_commands import ProjectCommands


class DataCommands:
    def __init__(self, projects: "ProjectCommands") -> None:
        self._projects, self._window = projects, projects.window

    def choose_import(self) -> None:
        kinds = f"Questions ({' '.join(f'*{ending}' for ending in ENDINGS)});;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(
            self._window, "Import questions", str(self._projects.folder), kinds
        )
        if names:
            self.preview_import([Path(name) for name in names])

    def choose_folder_to_import(self) -> None:
        if name := QFileDialog.getExistingDirectory(
            self._window, "Import a folder tree", str(self._projects.folder)
        ):
            self.preview_import([Path(name)])

    def preview_import(self, paths: Sequence[Path]) -> None:
        dialog = ImportDialog(self._window, self._window.services, paths)
        dialog.accepted.connect(lambda: self._import(paths, dialog.options))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def choose_export(self) -> None:
        if (project := self._projects.project) is None:
            return
        suggestion = self._projects.folder / f"{project.path.stem}-test-set"
        dialog = ExportDialog(self._window, suggestion, project.samples.values_of("dataset"))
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
            tell(self._window, "Exported", text)

        if project := self._projects.project:
            self._window.job_status.run(
                "Exporting",
                lambda progress: export_test_set(project, folder, progress=progress, **options),
                exported,
                lambda problem: tell(self._window, "Nothing was exported", problem),
            )

    def find_images(self) -> None:
        title, project = "Under which folder are the images?", self._projects.project
        if project is None or not (
            name := QFileDialog.getExistingDirectory(self._window, title, str(self._projects.folder))
        ):
            return

        def found(report: FindReport) -> None:
            self._projects.open(project.path)
            tell(self._window, "Images", str(report))

        self._window.job_status.run(
            "Looking for images",
            lambda progress: find_images(project, Path(name), progress),
            found,
            lambda problem: tell(self._window, "Nothing was changed", problem),
        )

    def _import(self, paths: Sequence[Path], options: ImportOptions) -> None:
        # The demo is for trying things out, so a user's own questions never go into it.
        target = self._projects.own_project or self.ask_new_project(paths[0])
        if target is None:
            return

        def imported(reports: list[ImportReport]) -> None:
            if isinstance(target, Path):
                self._projects.open(target)
            elif pages := self._projects.pages:
                pages.samples_were_added()
            skipped = "\n".join(problem for report in reports for problem in report.skipped)
            tell(self._window, "Imported", "\n".join(map(str, reports)), details=skipped)

        self._window.job_status.run(
            "Importing",
            lambda progress: import_files(target, paths, options, progress),
            imported,
            lambda problem: tell(self._window, "Not imported", f"{problem}\n\nNothing was imported."),
        )

    def ask_new_project(self, source: Path) -> Path | None:
        title, suggestion = "Where shall the project be kept?", str(source.with_suffix(".medreview"))
        options = QFileDialog.Option.DontConfirmOverwrite  # An existing project is added to, never replaced.
        name, _ = QFileDialog.getSaveFileName(
            self._window, title, suggestion, "Projects (*.medreview)", options=options
        )
        return Path(name if name.endswith(".medreview") else f"{name}.medreview") if name else None
