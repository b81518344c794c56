"""What the steps of the Curate page have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import (
    QFileDialog,
    QLayout,
    QScrollArea,
    QWidget,
)

from medreview.domain.outcome import Rule
from medreview.domain.progress import Progress
from medreview.store.project import Project
from medreview.ui.widgets.basic import STRETCH, column, label, tell

if TYPE_CHECKING:
    from medreview.ui.shell.pages import Pages
    from medreview.ui.shell.project_commands import ProjectCommands

RULES = {Rule.UNANIMOUS.value: "All readers agree", Rule.MAJORITY.value: "More than half agree"}


class Step(QScrollArea):
    def __init__(self, projects: "ProjectCommands") -> None:
        super().__init__(widgetResizable=True)
        self.projects = projects
        self.setFrameShape(QScrollArea.Shape.NoFrame)

    @property
    def project(self) -> Project:
        assert self.projects.project is not None
        return self.projects.project

    @property
    def pages(self) -> "Pages":
        assert self.projects.pages is not None
        return self.projects.pages

    def lay_out(self, purpose: str, *content: QWidget | QLayout) -> None:
        page = QWidget()
        page.setLayout(column(label(purpose, "quiet", wrap=True), *content, STRETCH, margin=16, spacing=12))
        page.setMaximumWidth(1250)
        self.setWidget(page)

    def refresh(self) -> None:
        """Called each time the step comes into view."""

    def run(self, doing: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        self.projects.window.job_status.run(doing, work, done, lambda problem: tell(self, doing, problem))

    def report(self, title: str, result: Any) -> None:
        tell(self, title, "\n\n".join([str(result), *getattr(result, "warnings", ())[:8]]))
        self.refresh()

    def ask_folder(self, title: str) -> Path | None:
        name = QFileDialog.getExistingDirectory(self, title, str(self.projects.folder))
        return Path(name) if name else None
