"""What a model is asked, and what it gets to see."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from medreview.llm.server import Server
from medreview.served.asking import ask_job
from medreview.served.model_job import ModelJob
from medreview.served.prompting import HINTS, PREDICTED, VISION, AskOptions
from medreview.served.selection import Scope
from medreview.store.project import Project
from medreview.ui.served.server_form import ServerForm
from medreview.ui.widgets.basic import STRETCH, row
from medreview.ui.widgets.file_dialogs import ask_folder
from medreview.ui.widgets.forms import choice, form_of, offer, path_field, path_in
from medreview.ui.widgets.open_project import dataset_choices

_MODES = {"": "True masks", PREDICTED: "Predicted masks", VISION: "Crops and rules only"}


class AskForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.dataset, self.release = choice({}), choice({})
        self.name = QLineEdit(placeholderText="The model’s name")
        self.images, self.agent = QCheckBox("Send"), QCheckBox("Offer")
        self.slices = QSpinBox(minimum=1, maximum=256, value=AskOptions.slices, suffix=" slices of a volume")
        self.pixels = QSpinBox(
            minimum=32, maximum=4096, value=AskOptions.pixels, prefix="up to ", suffix=" px"
        )
        self.steps = QSpinBox(
            minimum=1, maximum=100, value=AskOptions.steps, prefix="up to ", suffix=" calls"
        )
        self.reasoning = QCheckBox("Ask for numbered steps before the answer")
        self.hints = {hint: QCheckBox(hint.capitalize()) for hint in HINTS}
        self.images.setChecked(True)
        self.mode = choice(_MODES)
        self.masks = QLineEdit(placeholderText="A folder with each scan’s masks under its name")
        self._masks_field = path_field(self.masks, lambda: ask_folder(self, "Predicted masks", Path.home()))
        self.agent.toggled.connect(self._show_tools)
        self.mode.currentIndexChanged.connect(self._show_tools)
        for widget in (self.slices, self.pixels, self.hints["masks"], self.hints["boxes"]):
            self.images.toggled.connect(widget.setEnabled)
        self._form = form = form_of({"Questions": row(self.dataset, self.release)})
        self.setLayout(form)
        form.addRow("Images", row(self.images, self.slices, self.pixels, STRETCH, spacing=8))
        form.addRow("CT tools", row(self.agent, self.mode, self.steps, STRETCH, spacing=8))
        form.addRow("Masks", self._masks_field)
        form.addRow("Reasoning", self.reasoning)
        form.addRow("Hints", row(*self.hints.values(), STRETCH, spacing=8))
        form.addRow("Run name", self.name)
        self._show_tools()

    @property
    def _mode(self) -> str | None:
        return (self.agent.isChecked() and self.mode.currentData()) or None

    def _show_tools(self) -> None:
        for widget in (self.mode, self.steps):
            widget.setEnabled(self.agent.isChecked())
        self._form.setRowVisible(self._masks_field, self._mode == PREDICTED)

    def refresh(self, project: Project) -> None:
        offer(self.dataset, dataset_choices(project))
        offer(
            self.release, {"": "As imported"} | {name: f"Release {name}" for name in project.releases.names()}
        )

    def ask(self, form: ServerForm, done: Callable[[], object]) -> bool:
        scope = Scope(
            self.dataset.currentData() or None, self.release.currentData() or None, form.sample_limit
        )
        folder = path_in(self.masks) if self._mode == PREDICTED else None
        ask_options = partial(  # Made in the job, which shows a refusal.
            AskOptions,
            text_only=not self.images.isChecked(),
            hints=tuple(hint for hint, box in self.hints.items() if box.isChecked() and box.isEnabled()),
            slices=self.slices.value(),
            pixels=self.pixels.value(),
            reasoning=self.reasoning.isChecked(),
            agent=self.agent.isChecked(),
            steps=self.steps.value(),
            mode=self._mode,
            predicted_masks=str(folder) if folder else None,
        )
        name = self.name.text()

        def plan(project: Project, server: Server) -> ModelJob:
            return ask_job(project, server, scope, ask_options(), name)

        return form.send("Asking the model", plan, done)
