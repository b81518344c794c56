"""Opening a project, and leaving it with nothing lost.

The viewer and the formats are imported late, so that the first images load in the meantime.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QFileDialog, QMessageBox

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.review.answer_first import review_of
from medreview.review.loop import Review
from medreview.rounds.packets.reading import briefing_of
from medreview.runtime.error_log import log_error
from medreview.runtime.resource_files import home_folder
from medreview.store.places import has_backup
from medreview.store.project import Project
from medreview.ui.shell.backup_commands import BackupCommands
from medreview.ui.shell.file_watch import FileWatch
from medreview.ui.widgets.basic import tell
from medreview.viewing.image_cache import requests_for

if TYPE_CHECKING:
    from medreview.ui.review.review_page import ReviewPage
    from medreview.ui.shell.data_commands import DataCommands
    from medreview.ui.shell.main_window import MainWindow
    from medreview.ui.shell.pages import Pages

_PROJECTS = "Projects and packets (*.medreview)"


class ProjectCommands:
    def __init__(self, window: "MainWindow") -> None:
        self.window, self._services = window, window.services
        self.project: Project | None = None
        self.pages: Pages | None = None
        self.backups = BackupCommands(self)
        self.file_watch = FileWatch(self._services.jobs)
        window.column.insertWidget(0, self.file_watch)
        self.file_watch.moved.connect(self._file_moved)
        self.file_watch.gone.connect(lambda: self._say(""))
        self.reader_name = self._services.preferences.get("reader", "")
        self._once_named: Callable[[], object] = lambda: None
        window.reader_page.named.connect(self._named)
        window.reader_page.cancelled.connect(self._not_named)

    @cached_property
    def data(self) -> "DataCommands":
        from medreview.ui.shell.data_commands import DataCommands

        return DataCommands(self)

    @property
    def page(self) -> "ReviewPage | None":
        return self.pages.review if self.pages else None

    @property
    def own_project(self) -> Project | None:
        """One that takes imports: neither the demo nor a reader's packet."""
        project = self.project
        return project if project and project.path != _demo_path() and not project.packet else None

    @property
    def folder(self) -> Path:
        is_demo = self.project is None or self.project.path == _demo_path()
        return self.project.path.resolve().parent if self.project and not is_demo else Path.home()

    def choose_project(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self.window, "Open", str(self.folder), _PROJECTS)
        if name:
            self.open(Path(name))

    def take_files(self, paths: Sequence[Path]) -> None:
        from medreview.rounds.merging import RETURN_SUFFIX

        returned = any(path.suffix.lower() == RETURN_SUFFIX for path in paths)
        if (
            self.pages
            and self.project
            and not self.project.packet
            and paths
            and (returned or (self.pages.is_curating and paths[0].suffix == ".medreview"))
        ):
            self.pages.show_curate()
            self.pages.curate.take_files(paths)
        elif returned:
            tell(
                self.window,
                "A reader’s work",
                "Open the project that this packet came from, then drop it there.",
            )
        elif projects := [path for path in paths if path.suffix.lower() == ".medreview"]:
            self.open(projects[0])
        elif paths and self.pages and self.pages.is_on_models:
            self.pages.models.take_files(paths)
        elif paths:
            self.data.preview_import(paths)

    def open_demo(self) -> None:
        self.open(_demo_path(), lambda path: import_module("medreview.demo.project").write_demo(path))

    def open(self, path: Path, prepare: Callable[[Path], object] | None = None) -> None:
        if not self.may_close():
            return
        if self.window.job_status.is_busy:
            tell(self.window, "Not opened", "Wait for the running job to finish, or cancel it.")
            return

        def load(_: Progress) -> Review | None:
            try:
                return read()
            except (MedReviewError, OSError):
                raise
            except Exception as error:  # Damage can look like anything, and the open project must come back.
                raise MedReviewError(f"{path.name} could not be opened. {log_error(error)}") from error

        def read() -> Review | None:
            if prepare:
                prepare(path)
            project = Project.open(path)
            try:
                if not (self.reader_name or project.packet):  # A packet knows its reader.
                    project.close()
                    return None
                review = review_of(project, self.reader_name, self._services.jobs)
            except BaseException:
                project.close()
                raise
            self.window.cache.want(requests_for(review.current) if review.current else [])
            import_module("medreview.ui.shell.pages")
            return review

        def loaded(review: Review | None) -> None:
            if review is None:
                self._ask_name(lambda: self.open(path))
            else:
                self._show(review)

        self.backups.wanted = path
        if self.page:  # What is read now must not be outdated by a verdict given meanwhile.
            self.page.set_review(None)
        self.window.job_status.run(f"Opening {path.name}", load, loaded, self._not_opened)

    def may_close(self) -> bool:
        return self.file_watch.may_close() and self.may_leave()

    def may_leave(self) -> bool:
        """Waits for the reader's writes, and asks before giving up any that failed."""
        if self.page is None or self.page.review is None:
            return True
        work = self.page.review.work
        work.flush()
        while work.is_writing:
            self._services.jobs.wait_for_writes()
            QCoreApplication.sendPostedEvents(self._services.main_thread, QEvent.Type.MetaCall)
        if work.all_written and not self.page.review.save_failed:
            return True
        button = QMessageBox.StandardButton
        question = "Your last verdict or edits could not be saved. Leave and lose them?"
        return (
            QMessageBox.question(self.window, "Not saved", question, button.Discard | button.Cancel)
            == button.Discard
        )

    def stop(self) -> None:
        self.file_watch.watch(None)
        if self.pages:
            self.pages.stop()

    def close_project(self, project: Project) -> None:
        self.backups.leaving(project)
        project.close()

    def _show(self, review: Review) -> None:
        from medreview.ui.shell.pages import Pages

        previous, work = self.project, review.work
        self.project = work.project
        self.file_watch.watch(work.project)
        self._services.actions.bind(
            {
                "export": lambda: self.data.choose_export(),
                "find": lambda: self.data.find_images(),
                "reader": self._change_reader,
            }
        )
        self.pages = self.pages or Pages(self)
        self.pages.start(review)
        if previous and previous.path == work.project.path:
            previous.close()
        else:
            if previous:
                self.close_project(previous)
            self.backups.project_opened()
        self._name_project()

    def _file_moved(self, path: Path) -> None:
        self._name_project()
        self._say(f"This project is now {path}. Your work is saved there.")
        if self.page and self.page.review:
            self.page.review.work.flush()

    def _say(self, message: str) -> None:
        if self.page and self.page.review:
            self.page.review.say(message)

    def _name_project(self) -> None:
        assert self.pages and self.pages.own_review
        work = self.pages.own_review.work
        briefing = briefing_of(work.project)
        name = briefing.round.name if briefing else work.project.path.stem
        self.window.setWindowTitle(f"{name}, read by {work.reader.name} – MedReview")
        self._services.preferences.set("last_project", str(work.project.path.resolve()))

    def _not_opened(self, problem: str) -> None:
        if self.pages and self.pages.own_review:
            self.pages.resume()
            tell(self.window, "Not opened", problem)
        else:
            wanted = self.backups.wanted
            self.window.welcome.set_problem(problem, wanted is not None and has_backup(wanted))
            self.window.pages.setCurrentWidget(self.window.welcome)

    def _change_reader(self) -> None:
        if (project := self.project) and self.page and self.may_leave():
            self.page.set_review(None)
            self._ask_name(lambda: self.open(project.path))

    def _ask_name(self, then: Callable[[], object]) -> None:
        self._once_named = then
        page = self.window.reader_page
        page.name.setText(self.reader_name)
        page.name.selectAll()
        self.window.pages.setCurrentWidget(page)
        page.setFocus()

    def _not_named(self) -> None:
        if self.pages:
            self.pages.resume()
        else:
            self.window.pages.setCurrentWidget(self.window.welcome)

    def _named(self, name: str) -> None:
        self.reader_name = name
        self._services.preferences.set("reader", name)
        then, self._once_named = self._once_named, lambda: None
        then()


def _demo_path() -> Path:
    return home_folder() / "demo.medreview"
