"""Asking and judging, as dialogs for the Models page."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from medreview.domain.run import Run
from medreview.served.judging import judge_job
from medreview.ui.served.ask_form import AskForm
from medreview.ui.served.server_form import ServerForm
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row

if TYPE_CHECKING:
    from medreview.ui.shell.project_commands import ProjectCommands

JUDGING = "A model grades open answers, and each step of a case’s reasoning, against the reference."


class ServedDialog(QDialog):
    """It stays open until its server has been named in full."""

    def __init__(
        self, projects: "ProjectCommands", title: str, more: QWidget, start: Callable[[ServerForm], bool]
    ) -> None:
        super().__init__(projects.window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(560)
        self.server = ServerForm(projects)
        self.start_button = push_button("Start", lambda: start(self.server) and self.close(), "primary")
        self.start_button.setDefault(True)
        buttons = row(STRETCH, push_button("Cancel", self.reject), self.start_button, spacing=8)
        self.setLayout(column(self.server, more, buttons, margin=16, spacing=16))
        self.open()


def ask_model(projects: "ProjectCommands", done: Callable[[], object]) -> ServedDialog:
    assert projects.project is not None
    (form := AskForm()).refresh(projects.project)
    return ServedDialog(projects, "Ask a served model", form, lambda server: form.ask(server, done))


def judge_run(projects: "ProjectCommands", runs: Sequence[Run], done: Callable[[], object]) -> ServedDialog:
    words = label(JUDGING, "quiet", wrap=True)
    return ServedDialog(projects, f"Judge {runs[0].name}", words, lambda server: judge(server, runs, done))


def judge(form: ServerForm, runs: Sequence[Run], done: Callable[[], object]) -> bool:
    most = form.most
    return form.send("Judging", lambda project, server: judge_job(project, server, runs, most), done)
