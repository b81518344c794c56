"""What a model is asked, and what it gets to see."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from medreview.llm.server import Server
from medreview.served.asking import ask_job
from medreview.served.model_job import ModelJob
from medreview.served.prompting import HINTS, AskOptions
from medreview.served.selection import Scope
from medreview.store.project import Project
from medreview.ui.served.server_form import ServerForm
from medreview.ui.widgets.basic import STRETCH, row
from medreview.ui.widgets.forms import choice, form_of, offer
from medreview.ui.widgets.open_project import dataset_choices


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
        self.steps.setEnabled(False)
        self.agent.toggled.connect(self.steps.setEnabled)
        for widget in (self.slices, self.pixels, self.hints["masks"], self.hints["boxes"]):
            self.images.toggled.connect(widget.setEnabled)
        form = form_of({"Questions": row(self.dataset, self.release)})
        self.setLayout(form)
        form.addRow("Images", row(self.images, self.slices, self.pixels, STRETCH, spacing=8))
        form.addRow("CT tools", row(self.agent, self.steps, STRETCH, spacing=8))
        form.addRow("Reasoning", self.reasoning)
        form.addRow("Hints", row(*self.hints.values(), STRETCH, spacing=8))
        form.addRow("Run name", self.name)

    def refresh(self, project: Project) -> None:
        offer(self.dataset, dataset_choices(project))
        offer(
            self.release, {"": "As imported"} | {name: f"Release {name}" for name in project.releases.names()}
        )

    def ask(self, form: ServerForm, done: Callable[[], object]) -> bool:
        scope = Scope(
            self.dataset.currentData() or None, self.release.currentData() or None, form.sample_limit
        )
        ask_options = AskOptions(
            text_only=not self.images.isChecked(),
            hints=tuple(hint for hint, box in self.hints.items() if box.isChecked() and box.isEnabled()),
            slices=self.slices.value(),
            pixels=self.pixels.value(),
            reasoning=self.reasoning.isChecked(),
            agent=self.agent.isChecked(),
            steps=self.steps.value(),
        )
        name = self.name.text()

        def plan(project: Project, server: Server) -> ModelJob:
            return ask_job(project, server, scope, ask_options, name)

        return form.send("Asking the model", plan, done)
