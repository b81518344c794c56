"""Opening a project, and leaving it with nothing lost.

The viewer and the formats are imported late, so that the first images load in the meantime.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.imaging.readers.lean_import import without
from medreview.review.answer_first import review_of
from medreview.review.loop import Review
from medreview.rounds.packets.messages import REPLY_SUFFIX, take_replies
from medreview.rounds.packets.one_file import ONE_FILE_SUFFIX, is_one_file, unpack, unpacked_packets
from medreview.rounds.packets.reading import briefing_of
from medreview.runtime.error_log import log_error
from medreview.store.places import has_backup
from medreview.store.project import Project
from medreview.ui.shell.backup_commands import BackupCommands
from medreview.ui.shell.file_watch import FileWatch
from medreview.ui.shell.start_pages import PageStack
from medreview.ui.shell.top_bar import TopBar
from medreview.ui.widgets.basic import tell
from medreview.ui.widgets.file_dialogs import ask_file
from medreview.ui.widgets.open_project import OpenProject, ask_new_project, demo_path
from medreview.ui.widgets.services import Services
from medreview.viewing.image_cache import ImageCache, requests_for

if TYPE_CHECKING:
    from medreview.ui.review.review_page import ReviewPage
    from medreview.ui.shell.data_commands import DataCommands
    from medreview.ui.shell.pages import Pages
    from medreview.ui.shell.tour import Tour

# VTK does without them. The window uses none, and they are a third of its import.
_VTK_CONVENIENCES = ("vtkmodules.util.data_model", "vtkmodules.numpy_interface.array_overrides")
_PROJECTS = f"Projects, packets and replies (*.medreview *{ONE_FILE_SUFFIX} *{REPLY_SUFFIX})"


class ProjectCommands(QObject):
    title_changed = Signal(str)
    tour_made = Signal(object)  # For the window to place.

    def __init__(self, services: Services, cache: ImageCache, stack: PageStack, top_bar: TopBar) -> None:
        super().__init__()
        self._services, self._cache, self._stack, self._top_bar = services, cache, stack, top_bar
        self.opened = OpenProject()
        self.pages: Pages | None = None
        self.tour: Tour | None = None  # Until the demo opens.
        self.backups = BackupCommands(services)
        self.backups.restore_requested.connect(self.open)
        self.file_watch = FileWatch(services.jobs)
        self.file_watch.moved.connect(self._file_moved)
        self.file_watch.said.connect(self._say)
        self.file_watch.lost.connect(top_bar.save_state.set_file_lost)
        self.reader_name = services.preferences.get("reader", "")
        self._waiting_for_name: Path | None = None  # The project to open once the reader is named.
        stack.reader_page.named.connect(self._named)
        stack.reader_page.cancelled.connect(self._not_named)

    @cached_property
    def data(self) -> "DataCommands":
        from medreview.ui.shell.data_commands import DataCommands

        data = DataCommands(self._services, self.opened, self._pause_review)
        data.versions.replaced.connect(lambda: self.open(self.opened.project.path))
        data.versions.not_replaced.connect(self._resume)
        data.versions.samples_chosen.connect(self._open_samples)
        data.open_requested.connect(self.open)
        data.samples_added.connect(self._samples_added)
        return data

    @property
    def project(self) -> Project | None:
        return self.opened.project if self.opened.review else None

    @property
    def page(self) -> "ReviewPage | None":
        return self.pages.review if self.pages else None

    def choose_project(self) -> None:
        if path := ask_file(self._services.dialog_parent, "Open", self.opened.folder, _PROJECTS):
            self.open(path)

    def new_project(self) -> None:
        parent, suggestion = self._services.dialog_parent, self.opened.folder / "study.medreview"
        if path := ask_new_project(parent, suggestion):
            self.open(path, lambda new: Project.create(new).close())

    def read_as_guest_if_unnamed(self) -> None:
        """Where there is no display, nobody can be asked for a name."""
        if not self.reader_name:
            self.reader_name = "guest"

    def take_files(self, paths: Sequence[Path]) -> None:
        """Merges, opens, loads or imports dropped files, by their kind and the page in view."""
        from medreview.rounds.packets.returns import RETURN_SUFFIX

        if not paths:
            return
        is_returned_work = any(path.suffix.lower() == RETURN_SUFFIX for path in paths)
        projects = [
            path for path in paths if path.suffix.lower() in (".medreview", ONE_FILE_SUFFIX, REPLY_SUFFIX)
        ]
        if self.pages and not self.opened.project.packet:
            is_packet_to_merge = self.pages.is_curating and paths[0] in projects
            if is_returned_work or is_packet_to_merge:
                self.pages.show_curate()
                self.pages.curate.take_files(paths)
                return
        if is_returned_work:
            advice = "Open the project that this packet came from, then drop it there."
            tell(self._services.dialog_parent, "A reader’s work", advice)
        elif projects:
            self.open(projects[0])
        elif self.pages and self.pages.is_on_models:
            self.pages.models.take_files(paths)
        else:
            self.data.preview_import(paths)

    def open_demo(self) -> None:
        self.open(demo_path(), _write_demo)

    def open(self, path: Path, prepare: Callable[[Path], object] | None = None) -> None:
        """`prepare` writes the file first, on the job's thread."""
        if not self.may_close():
            return
        if self._services.job_status.is_busy:
            advice = "Wait for the running job to finish, or cancel it."
            tell(self._services.dialog_parent, "Not opened", advice)
            return

        # Replies go into the packet that is open, was open last, or came as one file.
        packets = [self.project.path] if self.project else []
        packets.append(Path(self._services.preferences.get("last_project", "")))
        replied: list[str] = []

        def load(progress: Progress) -> Review | None:
            try:
                if prepare:
                    prepare(path)
                if path.suffix.lower() == REPLY_SUFFIX:
                    packet, replied[:] = take_replies(path, [*packets, *unpacked_packets()])
                    return self._read(packet)
                return self._read(unpack(path, progress) if is_one_file(path) else path)
            except (MedReviewError, OSError):
                raise
            except Exception as error:  # Damage can look like anything, and the open project must come back.
                raise MedReviewError(f"{path.name} could not be opened. {log_error(error)}") from error

        def loaded(review: Review | None) -> None:
            if review is None:
                self._ask_name(path)
            else:
                self._show(review)
                if self.pages and replied:
                    self.pages.show_replies(replied)

        self.backups.wanted = path
        if self.page:  # What is read now must not be outdated by a verdict given meanwhile.
            self.page.set_review(None)
        self._services.job_status.run(f"Opening {path.name}", load, loaded, partial(self._not_opened, path))

    def may_close(self) -> bool:
        """Asks first if anything would be lost."""
        return self.file_watch.may_close() and (self.pages is None or self.pages.may_leave())

    def stop(self) -> None:
        self.file_watch.watch(None)
        if self.tour:
            self.tour.follow(None)
        if self.pages:
            self.pages.stop()

    def close_project(self, project: Project) -> None:
        self.backups.leaving(project)
        project.close()

    def _read(self, path: Path) -> Review | None:
        """On the job's thread. None if the reader has still to give a name."""
        project = Project.open(path)
        try:
            if not (self.reader_name or project.packet):  # A packet knows its reader.
                project.close()
                return None
            review = review_of(project, self.reader_name, self._services.jobs)
        except BaseException:
            project.close()
            raise
        self._cache.want(requests_for(review.current) if review.current else [])
        # Here, so that the main thread does not wait for VTK. Only that thread may import the pages.
        with without(*_VTK_CONVENIENCES):
            import medreview.viewing.held_mask
            import medreview.viewing.pane_content  # noqa: F401

        return review

    def _show(self, review: Review) -> None:
        from medreview.ui.shell.pages import Pages

        previous, project = self.project, review.work.project
        is_reopened = previous is not None and previous.path == project.path
        self.opened.review = review
        self.file_watch.watch(project)
        self._services.actions.bind(
            {
                "export": lambda: self.data.choose_export(),
                "find": lambda: self.data.find_images(),
                "reader": self._change_reader,
            }
        )
        if self.pages is None:
            self.pages = Pages(self._services, self.opened, self._cache, self._stack, self._top_bar)
            self.pages.open_requested.connect(self.open)
        is_demo = project.path.resolve() == demo_path().resolve()
        self.pages.review.hint.gives_way = is_demo
        if self.tour and not is_demo:
            self.tour.follow(None)
        self.pages.start(review, is_reopened)
        if is_demo:
            self._offer_tour()
        if previous and is_reopened:
            previous.close()
        elif previous:
            self.close_project(previous)
        self.backups.watch(project)
        self._name_project()

    def _offer_tour(self) -> None:
        if self.tour is None:
            from medreview.ui.shell.tour import Tour

            self.tour = Tour(self._services)
            self.tour_made.emit(self.tour)
        self.tour.follow(self.pages)

    def _pause_review(self) -> bool:
        if not self.may_close():
            return False
        if self.page:
            self.page.set_review(None)
        return True

    def _resume(self) -> None:
        if self.pages:
            self.pages.resume()

    def _open_samples(self, title: str, numbers: list[int]) -> None:
        if self.pages:
            self.pages.open_samples(title, numbers)

    def _samples_added(self) -> None:
        if self.pages:
            self.pages.samples_were_added()

    def _file_moved(self, path: Path) -> None:
        self._name_project()
        self._say(f"This project is now {path}. Your work is saved there.")
        for review in (self.opened.review, self.page.review if self.page else None):
            if review:
                review.work.follow_images()
                review.work.flush()

    def _say(self, message: str) -> None:
        if self.page and self.page.review:
            self.page.review.say(message)

    def _name_project(self) -> None:
        assert self.opened.review
        work = self.opened.review.work
        briefing = briefing_of(work.project)
        name = briefing.round.name if briefing else work.project.path.stem
        self.title_changed.emit(f"{name}, read by {work.reader.name} – MedReview")
        self._services.preferences.set("last_project", str(work.project.path.resolve()))

    def _not_opened(self, path: Path, problem: str) -> None:
        if self.pages:
            self.pages.resume()
            tell(self._services.dialog_parent, "Not opened", problem)
        else:
            self._stack.welcome.set_problem(problem, has_backup(path))
            self._stack.setCurrentWidget(self._stack.welcome)

    def _change_reader(self) -> None:
        if self.pages and self.pages.may_leave():
            self.pages.review.set_review(None)
            self._ask_name(self.opened.project.path)

    def _ask_name(self, path: Path) -> None:
        self._waiting_for_name = path
        self._stack.ask_name(self.reader_name)

    def _not_named(self) -> None:
        if self.pages:
            self.pages.resume()
        else:
            self._stack.setCurrentWidget(self._stack.welcome)

    def _named(self, name: str) -> None:
        self.reader_name = name
        self._services.preferences.set("reader", name)
        path, self._waiting_for_name = self._waiting_for_name, None
        if path:
            self.open(path)


def _write_demo(path: Path) -> None:
    from medreview.demo.project import write_demo

    write_demo(path)
