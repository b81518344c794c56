"""Generates a dataset, says what was skipped and why, and opens the new samples."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled, Progress
from medreview.domain.sample_filter import SampleFilter
from medreview.generate.job import Request, add_traps, generate_samples
from medreview.generate.report import GenerateReport
from medreview.store.project import Project
from medreview.ui.curate.generate_form import GenerateForm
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
        self.open_button = push_button("Open the samples", self._open)
        self.summary = label(wrap=True)
        self.made, self.skipped = (
            Table("Task", "Samples", most_rows=6),
            Table("Skipped", "Why", "Cases", most_rows=8),
        )
        self._result = card("What was made", self.summary, row(self.open_button, STRETCH), self.made)
        self._details = card("What was left out", self.skipped)
        self._last: tuple[Path, Path, str] | None = None  # Where it was asked for, where it went, its name.
        left = column(card("New questions", self.form, row(self.generate_button, STRETCH)))
        right = column(self._result, STRETCH)
        self.lay_out(
            "Questions, options and traces are made from masks or reports, offline. The same seed gives the "
            "same samples. The thresholds are the benchmarks’ conventions, not clinical guidance.",
            SideBySide(left, right, (3, 2)),
            self._details,
        )

    def refresh(self) -> None:
        self.form.refresh()
        is_here = self._last is not None and self.project.path in self._last[:2]
        self._result.setVisible(is_here)
        self._details.setVisible(is_here and self.skipped.rowCount() > 0)

    def _generate(self) -> None:
        form, options = self.form, self.form.options()
        kind, name = form.kind.currentData(), form.name.text()
        target: Project | Path = self.project
        if kind == "traps":
            original = form.original.currentData() or ""
            work = partial(add_traps, self.project, original, options.traps, options.seed, name)
        else:
            source = path_in(form.source)
            if source is None:
                tell(self, "Generate", "Choose the source first.")
                return
            chosen = self.opened.target_for_new_samples(self, source.absolute())
            if chosen is None:
                return
            target = chosen
            work = partial(generate_samples, target, Request(kind, source, options, name))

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
