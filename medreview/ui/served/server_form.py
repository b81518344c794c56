"""Names a server, asks before anything leaves the machine, and starts the job."""

from collections.abc import Callable

from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QInputDialog,
    QLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from medreview.domain.errors import MedReviewError
from medreview.llm.endpoint import Endpoint, save_key
from medreview.llm.server import Server
from medreview.served.model_job import JobReport, ModelJob
from medreview.store.project import Project
from medreview.ui.widgets.basic import STRETCH, ask, label, row, tell, tool_button
from medreview.ui.widgets.forms import form_of, number
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services

MakeJob = Callable[[Project, Server], ModelJob]


class ServerForm(QWidget):
    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__()
        self._services, self._opened, self._preferences = services, opened, services.preferences
        self.endpoint = QLineEdit(placeholderText="Such as http://127.0.0.1:8000/v1")
        self.model = QLineEdit(placeholderText="As the server knows it")
        self.limit = number(10**7, zero_means="All")
        self.temperature = QDoubleSpinBox(maximum=2, singleStep=0.1, decimals=1)
        self._counts = {
            "concurrency": QSpinBox(minimum=1, maximum=256, suffix=" at a time"),
            "timeout": QSpinBox(minimum=1, maximum=86_400, prefix="wait ", suffix=" s"),
            "retries": QSpinBox(maximum=10, suffix=" retries"),
            "max_tokens": QSpinBox(minimum=1, maximum=10**6, prefix="up to ", suffix=" tokens"),
        }
        *requests, tokens = self._counts.values()
        key = tool_button(
            "API key…", self._store_key, "Store this server’s key in the system keyring", "link"
        )
        rows: dict[str, QWidget | QLayout] = {
            "Address": row(self.endpoint, key),
            "Model": self.model,
            "Requests": row(*requests, STRETCH),
            "Replies": row(tokens, label(" at temperature"), self.temperature, STRETCH),
            "Samples": row(self.limit, STRETCH),
        }
        self.setLayout(form_of(rows))
        self.recall()

    def recall(self) -> None:
        """The server that was last used, in any of these forms, unless another has been typed here."""
        if self.endpoint.isModified() or self.model.isModified():
            return
        self.endpoint.setText(self._preferences.get("served/endpoint", self.endpoint.text()))
        self.model.setText(self._preferences.get("served/model", self.model.text()))
        for name, box in self._counts.items():
            box.setValue(self._preferences.get(f"served/{name}", int(getattr(Server, name))))

    @property
    def sample_limit(self) -> int | None:
        return self.limit.value() or None

    def send(self, doing: str, make_job: MakeJob, done: Callable[[], object]) -> bool:
        """False if the form is at fault. `make_job` runs on a job thread, so it must not read a widget."""
        parent, job_status, project = (
            self._services.dialog_parent,
            self._services.job_status,
            self._opened.project,
        )
        counts = {name: box.value() for name, box in self._counts.items()}

        def finished(outcome: JobReport) -> None:
            tell(parent, doing, str(outcome))
            done()

        def start(model_job: ModelJob, consented: bool) -> None:
            job_status.run(doing, lambda progress: model_job.run(progress, consented), finished)

        def planned(model_job: ModelJob) -> None:
            question = model_job.consent_question
            if question is None:
                start(model_job, False)
                return
            ask(parent, "Send data to another computer?", question, {"Send": lambda: start(model_job, True)})

        try:
            endpoint = Endpoint.named(self.endpoint.text())
            server = Server(endpoint, self.model.text().strip(), self.temperature.value(), **counts)
        except MedReviewError as error:
            tell(parent, doing, str(error))
            return False
        # Without the password or query that the address may have come with.
        remembered = counts | {"endpoint": endpoint.origin + endpoint.path, "model": server.model}
        for name, value in remembered.items():
            self._preferences.set(f"served/{name}", value)
        job_status.run(doing, lambda _: make_job(project, server), planned)
        return True

    def _store_key(self) -> None:
        try:
            endpoint = Endpoint.named(self.endpoint.text())
            words = f"The key for {endpoint.origin}. It is kept in the system keyring, never in a project."
            key, is_given = QInputDialog.getText(self, "API key", words, QLineEdit.EchoMode.Password)
            if is_given:
                save_key(endpoint, key)
        except MedReviewError as error:
            tell(self, "API key", str(error))
