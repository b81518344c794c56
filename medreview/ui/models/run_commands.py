"""The Models page's buttons: runs in and out, and the exports."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog

from medreview.domain.progress import Progress
from medreview.domain.run import Run
from medreview.scoring.runs.managing import remove_runs
from medreview.ui.widgets.basic import ask, offer_to_open, tell

if TYPE_CHECKING:
    from medreview.ui.models.models_page import ModelsPage
    from medreview.ui.shell.project_commands import ProjectCommands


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

        if runs := self._selected():
            judge_run(self._projects, runs, self._page.runs_changed)

    def change_frame(self) -> None:
        from medreview.ui.models.frame_dialog import choose_frame

        if runs := self._selected():
            choose_frame(self._projects, runs, self._page.runs_changed)

    def remove(self) -> None:
        if not ((runs := self._selected()) and (project := self._projects.project)):
            return
        replies, marked = map(sum, zip(*(project.runs.counts(run.id) for run in runs), strict=True))
        loss = f" Reviewers marked {marked:,} of them, and those marks go too." * bool(marked)
        question = f"Remove “{runs[0].name}” and its {replies:,} replies?{loss}"

        def remove() -> None:
            self._run(
                "Removing the run",
                lambda _: remove_runs(project, runs, discard_marks=bool(marked)),
                lambda _: self._page.runs_changed(),
            )

        ask(self._page, "Remove the run", question, {"Remove": remove})

    def export_tables(self) -> None:
        from medreview.scoring.report.files import write_tables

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
        from medreview.scoring.report.files import write_report

        start = str(self._projects.folder / "analysis.html")
        name, _ = QFileDialog.getSaveFileName(self._page, "Export the report", start, "Web pages (*.html)")
        if name and (analysis := self._page.analysis):
            file = Path(name if Path(name).suffix else f"{name}.html")
            cases = self._page.picked_numbers() or None
            self._run(
                "Writing the report",
                lambda progress: write_report(analysis, file, cases, progress),
                lambda _: offer_to_open(self._page, "Exported", f"The report is {file}.", "Open it", file),
            )

    def _selected(self) -> list[Run]:
        if runs := [run for run in self._page.choices.selected_parts if run.id > 0]:
            return runs
        tell(
            self._page, "Which run?", "Click a model’s run in the list first. A reader’s answers are not one."
        )
        return []

    def _run(self, doing: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        self._projects.window.job_status.run(
            doing, work, done, lambda problem: tell(self._page, doing, problem)
        )
