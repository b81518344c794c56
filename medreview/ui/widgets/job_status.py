"""Progress and cancel, for one long job at a time. It takes no room while there is none."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QProgressBar, QStatusBar

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.runtime.jobs import Job, JobRunner
from medreview.ui.widgets.basic import label, tell, tool_button

T = TypeVar("T")


class JobStatus(QStatusBar):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self._job: Job | None = None
        self._doing = label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setMaximumWidth(140)
        self.cancel_button = tool_button("Cancel", self._cancel, role="link")
        for widget in (self._doing, self._bar, self.cancel_button):
            self.addPermanentWidget(widget)
        self.setSizeGripEnabled(False)

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def run(
        self,
        doing: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        refused: Callable[[str], object] | None = None,
    ) -> None:
        """Without `refused`, the reason why the job could not be done is shown in a message."""
        if refused is None:
            refused = partial(tell, self.window(), doing)
        if self.is_busy:
            refused(f"Wait for this to finish first: {self._doing.text()}")
            return

        def finished(result: T) -> None:
            self._end()
            done(result)

        def failed(error: Exception) -> None:
            self._end()
            if not isinstance(error, MedReviewError | OSError):
                raise error
            refused(str(error))

        self._show(doing, 0, 0)
        self.show()
        self._job = self._jobs.start(work, finished, failed, self._show)

    def _show(self, doing: str, done: int, total: int) -> None:
        self._doing.setText(f"{doing}…")
        self._bar.setRange(0, total)
        self._bar.setValue(done)

    def _end(self) -> None:
        self._job = None
        self.hide()

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()
