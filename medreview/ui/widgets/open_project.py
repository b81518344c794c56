"""The project that the window has open. Pages are handed this, and so follow when another is opened."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from medreview.review.loop import Review
from medreview.runtime.resource_files import home_folder
from medreview.store.project import Project
from medreview.ui.widgets.basic import tell
from medreview.ui.widgets.file_dialogs import ask_project_path


class OpenProject:
    def __init__(self) -> None:
        self.review: Review | None = None  # The reader's independent reads. None until a project opens.

    @property
    def project(self) -> Project:
        assert self.review is not None
        return self.review.work.project

    @property
    def takes_new_samples(self) -> bool:
        """A user's own questions never go into the demo, or into a reader's packet."""
        return self.review is not None and self.project.path != demo_path() and not self.project.packet

    @property
    def folder(self) -> Path:
        """Where file dialogs start."""
        if self.review is None or self.project.path == demo_path():
            return Path.home()
        return self.project.path.resolve().parent

    def target_for_new_samples(self, parent: QWidget, source: Path) -> Project | Path | None:
        """This project if it takes them, or else the file that the user names. None if they cancel."""
        if self.takes_new_samples:
            return self.project
        return ask_project_path(parent, "Where shall the project be kept?", source.with_suffix(".medreview"))


def ask_new_project(parent: QWidget, suggestion: Path) -> Path | None:
    """A file that is not there yet. None if the user cancels, or names one that is."""
    path = ask_project_path(parent, "Where shall the new project be kept?", suggestion)
    if path and path.exists():
        tell(parent, "No new project", f"There is a file named {path.name} already. Choose another name.")
        return None
    return path


def demo_path() -> Path:
    return home_folder() / "demo.medreview"


def dataset_choices(project: Project, with_all: bool = True) -> dict[str, str]:
    """For a list to choose from. The value of "All datasets" is the empty name."""
    choices = {name: name for name in project.samples.values_of("dataset")}
    if with_all:
        return {"": "All datasets"} | choices
    return choices
