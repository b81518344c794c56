"""Assembles the pages. It imports only Qt, so that it is on screen before the heavy libraries load."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QInputDialog, QMainWindow, QWidget

from medreview.domain.progress import Progress
from medreview.runtime.jobs import JobRunner
from medreview.ui.shell.command_search import CommandSearch
from medreview.ui.shell.key_dialogs import KeySheet, RebindDialog
from medreview.ui.shell.start_pages import NOT_A_DEVICE, PageStack
from medreview.ui.shell.top_bar import TopBar
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import column, plain_caption, tell
from medreview.ui.widgets.job_status import JobStatus
from medreview.ui.widgets.main_thread import MainThread
from medreview.ui.widgets.preferences import Preferences
from medreview.ui.widgets.services import Services
from medreview.viewing.image_cache import ImageCache

if TYPE_CHECKING:
    from medreview.ui.shell.project_commands import ProjectCommands


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        preferences, main_thread = Preferences(), MainThread(self)
        actions, jobs = Actions(self, preferences), JobRunner(main_thread.post)
        self.job_status = JobStatus(jobs)
        self.services = Services(actions, preferences, main_thread, jobs, self.job_status, self)
        self.cache = ImageCache(
            lambda: main_thread.post(self._images_loaded), preferences.cache_megabytes << 20
        )
        self.commands: ProjectCommands | None = None
        self._waiting: list[Callable[[ProjectCommands], object]] = []
        self.pages = PageStack(actions)
        self.welcome, self.reader_page = self.pages.welcome, self.pages.reader_page
        self.top_bar = TopBar(actions)
        self._column = column(self.top_bar, self.pages, grow=self.pages, spacing=0)
        central = QWidget()
        central.setLayout(self._column)
        self.setCentralWidget(central)
        self.setStatusBar(self.job_status)
        self.job_status.hide()
        self.setWindowTitle("MedReview")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(preferences.get("geometry", QByteArray())):
            self.resize(self.screen().availableSize() * 0.9)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._offer_last_project()
        self._bind()
        gc.disable()
        self.job_status.run("Starting", _import_libraries, self._ready, print)

    @property
    def is_settled(self) -> bool:
        """Nothing that it shows is still on its way."""
        if self.commands is None or self.job_status.is_busy:
            return False
        return self.commands.page is None or self.commands.page.is_settled

    def when_ready(self, command: "Callable[[ProjectCommands], object]") -> None:
        """Runs it now, or once the libraries have loaded."""
        if self.commands is None:
            self._waiting.append(command)
        else:
            command(self.commands)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # Later, so that the program the files came from is not kept waiting on a dialog.
        self.services.main_thread.post(lambda: self.when_ready(lambda commands: commands.take_files(paths)))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.commands and not self.commands.may_close():
            event.ignore()
            return
        self.services.preferences.set("geometry", self.saveGeometry())
        self.services.main_thread.close()
        if self.commands:
            self.commands.stop()
        self.cache.close()
        self.services.jobs.close()
        if self.commands and self.commands.project:
            self.commands.close_project(self.commands.project)

    def _ready(self, _: None) -> None:
        from medreview.ui.shell.project_commands import ProjectCommands

        # The libraries' objects live for good. Walking them at each collection would stall the window.
        gc.freeze()
        gc.enable()
        self.commands = ProjectCommands(self.services, self.cache, self.pages, self.top_bar)
        self.commands.title_changed.connect(self.setWindowTitle)
        self._column.insertWidget(1, self.commands.file_watch)
        self.commands.tour_made.connect(lambda tour: self._column.insertWidget(2, tour))
        while self._waiting:
            self._waiting.pop(0)(self.commands)

    def _images_loaded(self) -> None:
        if self.commands and self.commands.page:
            self.commands.page.viewer.collect_images()

    def _offer_last_project(self) -> None:
        last = Path(self.services.preferences.get("last_project", ""))
        self.welcome.last_project.setText(plain_caption(f"Go on with {last.stem}"))
        self.welcome.last_project.setVisible(last.is_file())
        self.welcome.reopen.connect(lambda: self.when_ready(lambda commands: commands.open(last)))

    def _bind(self) -> None:
        actions = self.services.actions
        actions.bind(
            {
                "import": lambda: self.when_ready(lambda commands: commands.data.choose_import()),
                "import.folder": lambda: self.when_ready(
                    lambda commands: commands.data.choose_folder_to_import()
                ),
                "new": lambda: self.when_ready(lambda commands: commands.new_project()),
                "open": lambda: self.when_ready(lambda commands: commands.choose_project()),
                "demo": lambda: self.when_ready(lambda commands: commands.open_demo()),
                "restore": lambda: self.when_ready(lambda commands: commands.backups.choose()),
                "register": self._register,
                "memory": self._ask_memory,
                "quit": self.close,
                "text.larger": lambda: self._resize_text(1),
                "text.smaller": lambda: self._resize_text(-1),
                "commands": lambda: CommandSearch(self, actions).open(),
                "help": lambda: KeySheet(self, actions).open(),
                "rebind": lambda: RebindDialog(self, actions).open(),
                "about": lambda: tell(self, "About MedReview", f"MedReview\n\n{NOT_A_DEVICE}"),
            }
        )

    def _register(self) -> None:
        from medreview.runtime.desktop_entry import register

        def say(outcome: str) -> None:
            tell(self, "MedReview", outcome)

        self.job_status.run("Setting up double-click", lambda _: register(), say, say)

    def _resize_text(self, by: int) -> None:
        preferences, application = self.services.preferences, QApplication.instance()
        assert isinstance(application, QApplication)
        preferences.set("text_points", preferences.text_points + by)
        theme.set_text_size(application, preferences.text_points)

    def _ask_memory(self) -> None:
        preferences = self.services.preferences
        question = "Keep recent and coming images in memory, up to (MB):"
        megabytes, chosen = QInputDialog.getInt(
            self, "Memory", question, preferences.cache_megabytes, 128, 1 << 20, 256
        )
        if chosen:
            preferences.set("cache_megabytes", megabytes)
            self.cache.limit_bytes = megabytes << 20


def _import_libraries(_: Progress) -> None:
    """On a job's thread, while the window already shows.

    Nothing of `ui` may be among them. PySide notes each new Qt class in a table that the main thread reads
    without a lock, which now and then crashes.
    """
    import medreview.review.answer_first
    import medreview.rounds.packets.messages
    import medreview.rounds.packets.reading  # noqa: F401
