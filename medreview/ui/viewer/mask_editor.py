"""The mask being edited, and the brush. It tells of each step; whoever keeps the edit puts it on show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from medreview.domain.progress import Progress
from medreview.imaging.grid import Array
from medreview.imaging.mask_drafting import Drawn
from medreview.runtime.jobs import JobRunner
from medreview.ui.widgets.latest_job import LatestJob
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.image_view import ImageView
from medreview.viewing.mask_session import MaskSession
from medreview.viewing.mask_worker import MaskWorker

T = TypeVar("T")


@dataclass
class Brush:
    """The reader's choices, which hold from one mask to the next."""

    size: int = 8  # Across, in millimetres; in pixels on an uncalibrated image.
    values: tuple[float, float] = (0.0, 0.0)  # Those that the range brush keeps to.
    is_ball: bool = False


class MaskEditor(QObject):
    edited = Signal(object, list)  # The session, and the names of the masks that its last step changed.
    changed = Signal()
    remarked = Signal(str, bool)

    def __init__(self, parent: QObject, jobs: JobRunner) -> None:
        super().__init__(parent)
        self.session: MaskSession | None = None
        self.brush = Brush()
        self.stroking: PaneSpec | None = None  # The pane in which a tool's button is down.
        self.trail: Array | None = None  # The lasso, line or box being drawn there, in voxels.
        self.first_click: Array | None = None  # On one of two lesions to join.
        self.doing = ""  # What the worker is busy with. The mask must not change meanwhile.
        self.said = ""  # What the last step did. It stays until the next step, or another tool.
        self.worker = MaskWorker()
        self._before: MaskSession | None = None
        self._operation = LatestJob(jobs)
        self._is_telling = False

    @property
    def radius(self) -> float:
        """The brush's, in the grid's lengths."""
        assert self.session is not None
        image = self.session.image
        return self.brush.size / 2 * (1 if image.calibrated else float(image.grid.spacing[:2].min()))

    def start(self, view: ImageView, name: str) -> None:
        """Coming back to the mask that was edited last, its steps can still be undone."""
        self.stop()
        before = self._before
        if before and before.view is view and before.name == name and before.is_current:
            self.session = before
        else:
            self.session = MaskSession(view, name)

    def follow_view(self) -> None:
        """Goes on from what is shown, if that is no longer what it made."""
        session = self.session
        if session and not self._is_telling and not session.is_current:
            self.start(session.view, session.name)

    def stop(self) -> None:
        self.cancel()
        self._before, self.session = self.session or self._before, None

    def forget(self) -> None:
        """Lets go of the scan, so that the cache can free it."""
        self.stop()
        self._before = None

    def close(self) -> None:
        self.forget()
        self.worker.close()

    def cancel(self) -> bool:
        """Backs out of an operation that is not finished, and says whether there was one."""
        was_begun = bool(self.doing) or self.first_click is not None
        self._operation.cancel()
        self.doing, self.said, self.first_click = "", "", None
        return was_begun

    def finish(self, drawn: Sequence[Drawn] = (), said: str = "") -> bool:
        """Makes one step of the changes so far, and says whether there were any."""
        return self._tell(self.session.finish(drawn) if self.session else [], said)

    def undo(self) -> bool:
        return self._tell(self.session.undo() if self.session else [], "Undid a change to the mask.")

    def redo(self) -> bool:
        return self._tell(self.session.redo() if self.session else [], "Redid a change to the mask.")

    def run(self, doing: str, work: Callable[[Progress], T], apply: Callable[[T], str]) -> None:
        """`apply` changes the masks, and gives what to tell the reader."""

        def done(result: T) -> None:
            self.doing = ""
            said = apply(result)
            if not self.finish(said=said):
                self.remarked.emit("That changed nothing.", True)

        def failed(problem: str) -> None:
            self.doing = ""
            self.changed.emit()
            self.remarked.emit(problem, True)

        self.doing = doing
        self._operation.start(work, done, failed)
        self.changed.emit()

    def _tell(self, names: list[str], said: str) -> bool:
        self.said = said if names else ""
        self._is_telling = True  # Of two masks, the view may show one changed before the other.
        try:
            if names:
                self.edited.emit(self.session, names)
        finally:
            self._is_telling = False
        self.changed.emit()
        return bool(names)
