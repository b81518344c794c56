"""Lists a project's runs, to remove one or to change the frame of its boxes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QListWidget

from medreview.evidence.replies import FRAMES
from medreview.store.project import Project
from medreview.ui.widgets import STRETCH, column, label, push_button, row, tell
from medreview.workflows.managing_runs import remove_runs, summaries, with_frame

if TYPE_CHECKING:
    from medreview.ui.main_window import MainWindow
    from medreview.ui.project_commands import ProjectCommands


def manage_runs(projects: "ProjectCommands", done: Callable[[], object]) -> None:
    """`done` is called after each change."""
    if projects.project:
        dialog = RunsDialog(projects.window, projects.project, done)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


class RunsDialog(QDialog):
    def __init__(self, window: "MainWindow", project: Project, changed: Callable[[], object]) -> None:
        super().__init__(window)
        self.setWindowTitle("Runs")
        self._window, self._project, self._changed = window, project, changed
        self.is_busy = False
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.currentRowChanged.connect(self._chosen)
        self.frames = QComboBox(placeholderText="Not named")
        for name, frame in FRAMES.items():
            self.frames.addItem(frame.label, name)
        self.frames.activated.connect(self._set_frame)
        self.discard = QCheckBox()
        self.discard.toggled.connect(self._enable)
        self.remove_button = push_button("Remove", self._remove)
        self.remove_button.setAutoDefault(False)
        close = push_button("Close", self.reject)
        close.setDefault(True)
        frame_row = row(label("Its boxes are in"), self.frames, STRETCH, spacing=8)
        buttons = row(self.remove_button, self.discard, STRETCH, close, spacing=8)
        self.setLayout(column(self.list, frame_row, buttons, margin=12, spacing=10))
        self.resize(680, 380)
        self._fill()

    def done(self, result: int) -> None:
        if not self.is_busy:
            super().done(result)

    def _fill(self) -> None:
        place, self._runs = self.list.currentRow(), self._project.runs.all()
        self._summaries = summaries(self._project, self._runs)
        self.list.clear()
        self.list.addItems([str(summary) for summary in self._summaries])
        self.list.setCurrentRow(min(max(place, 0), len(self._runs) - 1))
        self._chosen()

    def _chosen(self) -> None:
        place = self.list.currentRow()
        summary = self._summaries[place] if 0 <= place < len(self._summaries) else None
        self._marked = summary.marked if summary else 0
        self.frames.setCurrentIndex(self.frames.findData(((summary and summary.boxes) or "").partition(":")[0]))
        self.discard.setText(f"Discard reviewers’ marks on {self._marked} of its replies")
        self.discard.setVisible(bool(self._marked))
        self.discard.setChecked(False)
        self._enable()

    def _enable(self) -> None:
        may_change = self.list.currentRow() >= 0 and not self.is_busy
        self.frames.setEnabled(may_change)
        self.remove_button.setEnabled(may_change and (not self._marked or self.discard.isChecked()))

    def _set_frame(self) -> None:
        run, frame = self._runs[self.list.currentRow()], self.frames.currentData()
        self._change("Saving the frame", lambda: with_frame(self._project, run, frame))

    def _remove(self) -> None:
        run, discard = self._runs[self.list.currentRow()], self.discard.isChecked()
        self._change("Removing the run", lambda: remove_runs(self._project, [run], discard))

    def _change(self, doing: str, work: Callable[[], object]) -> None:
        def ended(error: Exception | None = None) -> None:
            self.is_busy = False
            self._fill()
            self._changed()
            if error:
                tell(self, f"{doing} failed", str(error))

        self.is_busy = True
        self._enable()
        self._window.services.jobs.start(lambda _: work(), lambda _: ended(), ended)
