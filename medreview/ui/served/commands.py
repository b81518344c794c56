"""Asking and judging, as dialogs for the Models page."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from medreview.domain.run import Run
from medreview.served.judging import judge_job
from medreview.ui.served.ask_form import AskForm
from medreview.ui.served.server_form import ServerForm
from medreview.ui.widgets.basic import STRETCH, column, label
from medreview.ui.widgets.forms import dialog_buttons, lay_out_dialog
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services

JUDGING = "A model grades open answers, and each step of a case’s reasoning, against the reference."


class ServedDialog(QDialog):
    """It stays open until its server has been named in full."""

    def __init__(
        self,
        services: Services,
        opened: OpenProject,
        title: str,
        more: QWidget,
        start: Callable[[ServerForm], bool],
    ) -> None:
        super().__init__(services.dialog_parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.server, self._start = ServerForm(services, opened), start
        cancel, self.start_button = dialog_buttons(self, "Start")
        body = column(self.server, more, STRETCH, spacing=16)
        lay_out_dialog(self, body, STRETCH, cancel, self.start_button)
        self.open()

    def accept(self) -> None:
        if self._start(self.server):
            super().accept()


def ask_model(services: Services, opened: OpenProject, done: Callable[[], object]) -> ServedDialog:
    form = AskForm()
    form.refresh(opened.project)
    return ServedDialog(services, opened, "Ask a served model", form, lambda server: form.ask(server, done))


def judge_run(
    services: Services, opened: OpenProject, runs: Sequence[Run], done: Callable[[], object]
) -> ServedDialog:
    words = label(JUDGING, "quiet", wrap=True)
    return ServedDialog(
        services, opened, f"Judge {runs[0].name}", words, lambda server: judge(server, runs, done)
    )


def judge(form: ServerForm, runs: Sequence[Run], done: Callable[[], object]) -> bool:
    limit = form.sample_limit
    return form.send("Judging", lambda project, server: judge_job(project, server, runs, limit), done)
