"""Silver labels: two models describe each slice, the rules fuse them, and a model or clinician verifies."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from medreview.review.second_look import VERIFYING_SILVER
from medreview.served.selection import Scope
from medreview.served.silver.asking import describe_job, verify_job
from medreview.served.silver.files import export_labels, import_labels
from medreview.served.silver.labels import (
    HEADINGS,
    OPINIONS,
    StepFigures,
    forget_opinion,
    slices_to_verify,
    step_figures,
)
from medreview.served.silver.traces import TraceReport, add_signs_to_traces
from medreview.ui.curate.step import CurateStep
from medreview.ui.served.server_form import ServerForm
from medreview.ui.widgets.basic import STRETCH, ask, column, label, menu_button, push_button, row, tell
from medreview.ui.widgets.file_dialogs import ask_files, ask_new_file
from medreview.ui.widgets.forms import SideBySide, Table, card, choice, offer
from medreview.ui.widgets.open_project import OpenProject, dataset_choices
from medreview.ui.widgets.services import Services

_FILES = "Label files (*.json *.jsonl)"


class SilverStep(CurateStep):
    title, icon_name = "Silver labels", "tag"

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self.dataset, self.server, self.steps = choice({}), ServerForm(services, opened), Table(*HEADINGS)
        self.dataset.activated.connect(self._count)
        self.describe_button = push_button("Describe the slices", self._describe, "primary")
        self.verify_button = push_button("Verify with this model", self._verify)
        self.by_hand_button = push_button("Verify them myself", self._verify_by_hand)
        self.trace_button = push_button("Add the signs to the traces", self._trace)
        self.export_button = push_button("Export the labels…", self._export)
        forgetting = QMenu(self)
        for step in OPINIONS:
            forgetting.addAction(f"The {step} opinion…", partial(self._forget, step))
        forget = menu_button("Remove", forgetting, role="link")
        right = column(spacing=16)
        for heading, purpose, buttons in (
            (
                "1. Describe",
                "Run this once with each of two models, or import their labels. The two are then fused.",
                (self.describe_button, push_button("Import label files…", self._choose_files)),
            ),
            (
                "2. Verify",
                "A verifier may keep, downgrade or erase a value, and never add one.",
                (self.verify_button, self.by_hand_button),
            ),
            (
                "3. Use",
                "The verified signs enter the traces of a copy of the dataset.",
                (self.trace_button, self.export_button),
            ),
        ):
            right.addWidget(card(heading, row(*buttons, STRETCH, spacing=8), purpose=purpose))
        self.lay_out(
            "Models label six signs of a brain lesion on MRI slices, as in MM-NeuroOnco. The information "
            "rate is the share of those signs that have a value, over the slices with a lesion.",
            card(
                "Labels so far", row(label("Dataset"), self.dataset, STRETCH, forget, spacing=8), self.steps
            ),
            SideBySide(column(card("Server", self.server), STRETCH), right),
        )

    def refresh(self) -> None:
        self.server.recall()
        offer(self.dataset, dataset_choices(self.project, with_all=False))
        self._count()

    def import_files(self, paths: Sequence[Path]) -> None:
        project, dataset = self.project, self.dataset.currentData()
        self.job_status.run(
            "Importing labels",
            lambda progress: import_labels(project, paths, dataset, progress),
            lambda report: self.report("Silver labels", report, report.warnings),
        )

    def _count(self) -> None:
        project, dataset = self.project, self.dataset.currentData()

        def show(steps: list[StepFigures]) -> None:
            self.steps.fill(step.cells for step in steps)
            fused = verified = 0
            if steps:
                fused, verified = (step.with_lesion for step in steps[2:])
            self.verify_button.setEnabled(fused > 0)
            self.by_hand_button.setEnabled(fused > 0)
            self.export_button.setEnabled(fused + verified > 0)
            self.trace_button.setEnabled(verified > 0 and self.opened.takes_new_samples)

        self.reading.start(lambda _: step_figures(project, dataset), show, lambda _: show([]))

    def _describe(self) -> None:
        scope = Scope(self.dataset.currentData(), limit=self.server.sample_limit)
        self.server.send("Describing", partial(describe_job, scope=scope), self._count)

    def _verify(self) -> None:
        scope = Scope(self.dataset.currentData(), limit=self.server.sample_limit)
        self.server.send("Verifying", partial(verify_job, scope=scope), self._count)

    def _forget(self, step: str) -> None:
        project, dataset = self.project, self.dataset.currentData()
        question = f"Remove the {step} opinion on every slice, to make room for another model’s?"

        def forget() -> None:
            self.job_status.run(
                "Forgetting", lambda _: forget_opinion(project, dataset, step), lambda _: self._count()
            )

        ask(self, "Silver labels", question, {"Remove": forget})

    def _choose_files(self) -> None:
        if paths := ask_files(self, "Label files", self.opened.folder, _FILES):
            self.import_files(paths)

    def _verify_by_hand(self) -> None:
        project, dataset = self.project, self.dataset.currentData()

        def found(numbers: list[int]) -> None:
            if numbers:
                self.samples_chosen.emit(VERIFYING_SILVER, numbers)
            else:
                tell(self, "Silver labels", "No fused label belongs to an image of this dataset.")

        self.job_status.run("Finding the slices", lambda _: slices_to_verify(project, dataset), found)

    def _trace(self) -> None:
        project, dataset = self.project, self.dataset.currentData()

        def added(report: TraceReport) -> None:
            self.samples_added.emit()
            self.report("Silver labels", report)

        self.job_status.run(
            "Adding the signs", lambda progress: add_signs_to_traces(project, dataset, progress), added
        )

    def _export(self) -> None:
        project, dataset = self.project, self.dataset.currentData()
        suggestion = self.opened.folder / "silver_labels.json"
        if path := ask_new_file(self, "Export the labels", suggestion, "JSON (*.json)"):
            self.job_status.run(
                "Exporting",
                lambda _: export_labels(project, path, dataset),
                lambda report: self.report("Silver labels", report),
            )
