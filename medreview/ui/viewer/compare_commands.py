"""The Compare menu: links, swap, alignment, flicker and subtraction."""

from functools import partial

from PySide6.QtCore import QTimer

from medreview.runtime.jobs import Job, JobRunner
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets.actions import Actions, Handler
from medreview.viewing.case_view import Link
from medreview.viewing.comparison import Alignments, Mode
from medreview.viewing.exam_aligner import ExamAligner
from medreview.viewing.panes import Viewing

_FLICKER_MS = 550
_MODES = {"align": Mode.ALIGNED, "flicker": Mode.FLICKER, "subtract": Mode.SUBTRACT}


class CompareCommands:
    def __init__(self, state: ViewerState, actions: Actions, jobs: JobRunner) -> None:
        self._state, self._actions, self._jobs = state, actions, jobs
        self._aligner = ExamAligner()
        self._job: Job | None = None
        self._wanted = self._suspended = Mode.OFF
        self.problem = ""
        self._flicker = QTimer(state, interval=_FLICKER_MS)
        self._flicker.timeout.connect(self._flip)

    @property
    def is_aligning(self) -> bool:
        return self._job is not None

    def handlers(self) -> dict[str, Handler]:
        return {
            **{action_id: partial(self._toggle_mode, mode) for action_id, mode in _MODES.items()},
            **{f"link.{link}": partial(self._toggle_link, link) for link in Link},
            "swap": self._swap,
        }

    def reset(self) -> None:
        if self._job:
            self._job.cancel()
        self._job, self._wanted, self.problem = None, Mode.OFF, ""
        self._suspended = Mode.OFF
        self._flicker.stop()

    def suspend(self) -> None:
        """The case's next question has other images. The comparison goes on when there are two to compare."""
        mode = self._suspended if self._wanted is Mode.OFF else self._wanted
        self.reset()
        self._suspended = mode

    def resume(self, viewing: Viewing) -> None:
        if self._suspended is not Mode.OFF and viewing.comparison.pairs():
            mode, self._suspended = self._suspended, Mode.OFF
            viewing.recall_alignments()
            self._toggle_mode(mode)

    def stop(self) -> None:
        self.reset()
        self._aligner.close()

    def update_controls(self) -> None:
        actions, viewing = self._actions, self._state.viewing
        actions.enable(
            dict.fromkeys(_MODES, viewing and not viewing.is_loading and viewing.comparison.pairs())
        )
        actions.enable({f"link.{link}": viewing and len(viewing.views) > 1 for link in Link})
        actions.enable({"swap": viewing and viewing.is_serial})
        actions.check({f"link.{link}": viewing and link in viewing.links for link in Link})
        actions.check({action_id: mode is self._wanted for action_id, mode in _MODES.items()})
        actions.check({"swap": viewing and viewing.swapped, "align": self._wanted is not Mode.OFF})

    def _toggle_link(self, link: Link) -> None:
        if viewing := self._state.viewing:
            viewing.links ^= {link}
            self._state.layout_changed.emit()

    def _swap(self) -> None:
        if viewing := self._state.viewing:
            viewing.swapped = not viewing.swapped
            self._state.layout_changed.emit()

    def _toggle_mode(self, mode: Mode) -> None:
        if (viewing := self._state.viewing) is None:
            return
        if mode is Mode.ALIGNED:
            self._wanted = Mode.ALIGNED if self._wanted is Mode.OFF else Mode.OFF
        else:
            self._wanted = Mode.ALIGNED if self._wanted is mode else mode
        if not viewing.comparison.results and self._job is None and self._wanted is not Mode.OFF:
            self._align(viewing)
        self._apply(viewing)

    def _align(self, viewing: Viewing) -> None:
        def ended(outcome: Alignments | Exception) -> None:
            if self._job is job:
                self._job = None
                if isinstance(outcome, Exception):
                    self._wanted, self.problem = Mode.OFF, f"The exams could not be aligned. {outcome}"
                else:
                    viewing.comparison.results = outcome
                self._apply(viewing)

        self.problem = ""
        align = partial(self._aligner.align, viewing.comparison.pairs())
        job = self._job = self._jobs.start(align, ended, ended)

    def _apply(self, viewing: Viewing) -> None:
        comparison = viewing.comparison
        comparison.switch(self._wanted if comparison.results else Mode.OFF, viewing.active.image)
        if comparison.mode is Mode.FLICKER:
            self._flicker.start()
        else:
            self._flicker.stop()
        self._state.layout_changed.emit()

    def _flip(self) -> None:
        if viewing := self._state.viewing:
            viewing.comparison.showing_later = not viewing.comparison.showing_later
            self._state.content_changed.emit()
