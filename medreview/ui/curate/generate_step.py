"""Generates a dataset, says what was skipped and why, and opens the new samples."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled, Progress
from medreview.domain.sample_filter import SampleFilter
from medreview.generate.job import Request, add_traps, generate_samples
from medreview.generate.preview import Preview, preview_samples, preview_traps
from medreview.generate.report import GenerateReport
from medreview.served.preview_pictures import pictures_for
from medreview.store.project import Project
from medreview.ui.curate.generate_form import GenerateForm
from medreview.ui.curate.generate_preview import PreviewDialog
from medreview.ui.curate.step import CurateStep
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row, tell
from medreview.ui.widgets.forms import SideBySide, Table, card, path_in
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services


class GenerateStep(CurateStep):
    title, icon_name = "Generate", "magic-wand"
    open_requested = Signal(object)  # The path of the other project that the samples went into.

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self.form = GenerateForm(opened)
        self.generate_button = push_button("Generate", self._generate, "primary")
        self.preview_button = push_button("Preview…", self._preview)
        self.open_button = push_button("Open the samples", self._open)
        self.summary = label(wrap=True)
        self.made, self.skipped = (
            Table("Task", "Samples", most_rows=6),
            Table("Skipped", "Why", "Cases", most_rows=8),
        )
        self._result = card("What was made", self.summary, row(self.open_button, STRETCH), self.made)
        self._details = card("What was left out", self.skipped)
        self._last: tuple[Path, Path, str] | None = None  # Where it was asked for, where it went, its name.
        left = column(
            card(
                "New questions", self.form, row(self.generate_button, self.preview_button, STRETCH, spacing=8)
            )
        )
        right = column(self._result, STRETCH)
        self.lay_out(
            "Questions and options are made from masks, reports or labels, offline. The same seed gives the "
            "same samples. The thresholds are the benchmarks’ conventions, not clinical guidance.",
            SideBySide(left, right, (3, 2)),
            self._details,
        )

    def refresh(self) -> None:
        self.form.refresh()
        is_here = self._last is not None and self.project.path in self._last[:2]
        self._result.setVisible(is_here)
        self._details.setVisible(is_here and self.skipped.rowCount() > 0)

    def _request(self) -> Request | None:
        """None once the user has been told what is missing."""
        form, source = self.form, path_in(self.form.source)
        kind, tasks = form.kind.currentData(), form.tasks.ticked
        if source is None and kind != "traps":
            tell(self, "Generate", "Choose the source first.")
            return None
        if form.tasks.list.count() and not tasks:
            tell(self, "Generate", "Tick at least one task.")
            return None
        return Request(kind, source or Path(), form.options(), form.name.text(), tasks=tasks)

    def _preview(self) -> None:
        request, project, original = self._request(), self.project, self.form.original.currentData() or ""
        if request is None:
            return

        def work(progress: Progress) -> tuple[Preview, list[list[bytes]]]:
            if request.kind == "traps":
                options = request.options
                found = preview_traps(project, original, options.traps, options.seed, request.tasks)
            else:
                found = preview_samples(request, progress)
            if not found.samples:
                tried = f"The {found.tried} cases that were tried gave no question."
                raise MedReviewError("\n\n".join([tried, *found.report.warnings[:8]]))
            return found, pictures_for(found.samples, progress)

        def show(result: tuple[Preview, list[list[bytes]]]) -> None:
            if self.isVisible() and self.project is project:
                dialog = PreviewDialog(self.window(), *result)
                dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
                dialog.accepted.connect(partial(self._start, request, original))
                dialog.open()

        self.job_status.run("Making a preview", work, show)

    def _generate(self) -> None:
        if request := self._request():
            self._start(request, self.form.original.currentData() or "")

    def _start(self, request: Request, original: str) -> None:
        options, name = request.options, request.dataset
        target: Project | Path = self.project
        if request.kind == "traps":
            work = partial(
                add_traps, self.project, original, options.traps, options.seed, name, tasks=request.tasks
            )
        else:
            chosen = self.opened.target_for_new_samples(self, request.source.absolute())
            if chosen is None:
                return
            target = chosen
            work = partial(generate_samples, target, request)

        def resumable(progress: Progress) -> GenerateReport:
            try:
                return work(progress)
            except Cancelled as error:
                raise MedReviewError(
                    "Stopped. Nothing was added. Generate again to go on from here."
                ) from error

        self.job_status.run("Generating", resumable, partial(self._show, target))

    def _show(self, target: Project | Path, report: GenerateReport) -> None:
        if isinstance(target, Path):
            self._last = self.project.path, target, report.dataset
        else:
            self._last = self.project.path, self.project.path, report.dataset
            self.samples_added.emit()
        self.summary.setText(str(report))
        self.made.fill(report.tasks.items())
        rows = [("All questions: it failed", why, case) for case, why in report.failed.items()]
        rows += report.by_cause
        self.skipped.fill(rows)
        self.refresh()

    def _open(self) -> None:
        assert self._last
        _, path, dataset = self._last
        if path == self.project.path:
            self.queue_chosen.emit(SampleFilter(facets={"dataset": dataset}))
        else:
            self.open_requested.emit(path)
