"""The Models page's buttons: runs in and out, and the exports."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog, QMessageBox

from medreview.domain.progress import Progress
from medreview.domain.run import Run
from medreview.ui.widgets import tell

if TYPE_CHECKING:
    from medreview.ui.models.models_page import ModelsPage
    from medreview.ui.project_commands import ProjectCommands


class RunCommands:
    """Their dialogs and writers are imported on first use, so that the page opens without them."""

    def __init__(self, projects: "ProjectCommands", page: "ModelsPage") -> None:
        self._projects, self._page = projects, page

    def load(self, paths: Sequence[Path] = ()) -> None:
        from medreview.ui.models.load_dialog import choose_runs

        choose_runs(self._projects, self._page.runs_changed, paths)

    def ask(self) -> None:
        from medreview.ui.served.commands import ask_model

        ask_model(self._projects, self._page.runs_changed)

    def judge(self) -> None:
        from medreview.ui.served.commands import judge_run

        if run := self._selected():
            judge_run(self._projects, run, self._page.runs_changed)

    def change_frame(self) -> None:
        from medreview.ui.models.frame_dialog import choose_frame

        if run := self._selected():
            choose_frame(self._projects, run, self._page.runs_changed)

    def remove(self) -> None:
        if not ((run := self._selected()) and (project := self._projects.project)):
            return
        replies, marked = project.runs.counts(run.id)
        loss = f" Reviewers marked {marked:,} of them, and those marks go too." * bool(marked)
        box = tell(self._page, "Remove the run", f"Remove “{run.name}” and its {replies:,} replies?{loss}")
        box.setStandardButtons(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        box.addButton("Remove", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(
            lambda: self._run(
                "Removing the run",
                lambda _: project.runs.remove(run, discard_marks=bool(marked)),
                lambda _: self._page.runs_changed(),
            ),
        )

    def export_tables(self) -> None:
        from medreview.workflows.analysis_files import write_tables

        name = QFileDialog.getExistingDirectory(
            self._page, "Folder for the tables", str(self._projects.folder)
        )
        if name and (analysis := self._page.analysis):
            self._run(
                "Writing the tables",
                lambda progress: write_tables(analysis, Path(name), progress),
                lambda files: tell(self._page, "Exported", f"{len(files)} tables are in {name}."),
            )

    def export_report(self) -> None:
        from medreview.workflows.analysis_files import write_report

        start = str(self._projects.folder / "analysis.html")
        name, _ = QFileDialog.getSaveFileName(self._page, "Export the report", start, "Web pages (*.html)")
        if name and (analysis := self._page.analysis):
            file = Path(name if Path(name).suffix else f"{name}.html")
            cases = self._page.picked_numbers() or None
            self._run(
                "Writing the report",
                lambda progress: write_report(analysis, file, cases, progress),
                lambda _: tell(self._page, "Exported", f"The report is {file}."),
            )

    def _selected(self) -> Run | None:
        run = self._page.choices.selected_run
        if run and run.id > 0:
            return run
        tell(
            self._page, "Which run?", "Click a model’s run in the list first. A reader’s answers are not one."
        )
        return None

    def _run(self, doing: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        self._projects.window.job_status.run(
            doing, work, done, lambda problem: tell(self._page, doing, problem)
        )
