"""The Compare menu: links, swap, alignment by itself or by hand, flicker and subtraction."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QWidget

from medreview.domain.progress import Progress
from medreview.imaging.point_fitting import LEAST_PAIRS, UnfitPoints
from medreview.runtime.jobs import Job, JobRunner
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets.actions import Actions, Handler
from medreview.ui.widgets.basic import plain_caption
from medreview.viewing.case_view import Link
from medreview.viewing.comparison import Alignments, Comparison, Mode, Subtraction
from medreview.viewing.exam_aligner import ExamAligner
from medreview.viewing.image_view import ImageView
from medreview.viewing.pane_content import sequence_name
from medreview.viewing.panes import Viewing
from medreview.viewing.point_matching import PointMatching

T = TypeVar("T")
_FLICKER_MS = 550
_MODES = {"align": Mode.ALIGNED, "flicker": Mode.FLICKER, "subtract": Mode.SUBTRACT}


class CompareCommands:
    def __init__(self, state: ViewerState, actions: Actions, jobs: JobRunner, viewer: QWidget) -> None:
        self._state, self._actions, self._jobs = state, actions, jobs
        self._aligner = ExamAligner()
        self._job: Job | None = None
        self._wanted = self._suspended = Mode.OFF
        self._problem = ""
        self.sequence_menu = QMenu(viewer)
        self._flicker = QTimer(state, interval=_FLICKER_MS)
        self._flicker.timeout.connect(self._flip)

    @property
    def is_aligning(self) -> bool:
        return self._job is not None

    @property
    def step(self) -> str:
        """What is under way, or what the reader is to click next."""
        viewing = self._state.viewing
        if self._job:
            return "Aligning…"
        if viewing is None or viewing.comparison.matching is None:
            return ""
        matching, key = viewing.comparison.matching, self._actions.key
        number, visit = matching.pairs + 1, viewing.visit_of(matching.next_image).label
        point = f"Point {number} of {LEAST_PAIRS}" if number <= LEAST_PAIRS else f"Point {number}"
        undo = f"{key('undo')} takes a point back."
        if matching.next_image == matching.later:
            return f"{point}: click the same landmark on {visit}. {undo}"
        if number == 1:
            return f"{point}: on {visit}, click a landmark that both visits show. {key('cancel')} cancels."
        if number <= LEAST_PAIRS:
            return f"{point}: on {visit}, click a landmark far from the others. {undo}"
        try:
            remaining = matching.fit().remaining
        except UnfitPoints as error:
            return f"{error} {undo}"
        return f"The pairs would be {remaining} apart. {key('match')} aligns, or add a point on {visit}."

    @property
    def warning(self) -> str:
        viewing = self._state.viewing
        if self._problem or viewing is None or viewing.comparison.mode is Mode.OFF:
            return self._problem
        for earlier, (_, alignment) in viewing.comparison.results.items():
            if alignment.poor:
                by_hand = f" ({alignment.by_hand})" if alignment.by_hand else ""
                return (
                    f"The alignment of {viewing.visit_of(earlier).label} is poor{by_hand}. "
                    f"Press {self._actions.key('match')} to click matching points."
                )
        return ""

    @property
    def remaining_error(self) -> str:
        viewing = self._state.viewing
        if viewing is None or viewing.comparison.mode is Mode.OFF or self.warning:
            return ""
        return " ".join(
            f"Aligned {viewing.visit_of(earlier).label} by hand: {alignment.by_hand}."
            for earlier, (_, alignment) in viewing.comparison.results.items()
            if alignment.by_hand
        )

    def handlers(self) -> dict[str, Handler]:
        return {
            **{action_id: partial(self._toggle_mode, mode) for action_id, mode in _MODES.items()},
            **{f"link.{link}": partial(self._toggle_link, link) for link in Link},
            "swap": self._swap,
            "match": self._match,
            "subtract.sequence": self._toggle_sequences,
        }

    def reset(self) -> None:
        self._cancel_job()
        self._wanted = self._suspended = Mode.OFF
        self._flicker.stop()
        self.sequence_menu.close()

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

    def cancel(self) -> bool:
        """Ends the matching of points, and says whether there was one."""
        viewing = self._state.viewing
        if viewing is None or viewing.comparison.matching is None:
            return False
        viewing.comparison.matching = None
        self._apply(viewing.comparison)
        return True

    def take_back_point(self) -> bool:
        """True all through the matching, so that one press too many undoes no verdict."""
        viewing = self._state.viewing
        if viewing is None or viewing.comparison.matching is None:
            return False
        matching = viewing.comparison.matching
        del matching.points[-1:]
        viewing.reveal(matching.next_image)
        self._state.layout_changed.emit()
        return True

    def update_controls(self) -> None:
        actions, viewing = self._actions, self._state.viewing
        comparison = viewing.comparison if viewing and viewing.views and not viewing.is_loading else None
        has_visits = comparison and comparison.pairs()
        subtraction = comparison and comparison.subtraction
        has_sequences = subtraction or (
            viewing and comparison and comparison.other_sequences(viewing.active.image)
        )
        actions.enable(dict.fromkeys(("align", "flicker", "match"), has_visits))
        actions.enable({"subtract": has_visits or has_sequences, "subtract.sequence": has_sequences})
        actions.enable({f"link.{link}": viewing and len(viewing.views) > 1 for link in Link})
        actions.enable({"swap": viewing and viewing.is_serial})
        actions.check({f"link.{link}": viewing and link in viewing.links for link in Link})
        matching = comparison and comparison.matching
        shown = Mode.OFF if matching else self._wanted
        actions.check({"align": shown is not Mode.OFF, "flicker": shown is Mode.FLICKER, "match": matching})
        actions.check({"subtract": shown is Mode.SUBTRACT or (subtraction and not has_visits)})
        actions.check({"swap": viewing and viewing.swapped, "subtract.sequence": subtraction})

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
        comparison = viewing.comparison
        if mode is Mode.SUBTRACT and not comparison.pairs():
            self._toggle_sequences()
            return
        if comparison.matching:
            self._wanted = mode
        elif mode is Mode.ALIGNED:
            self._wanted = Mode.ALIGNED if self._wanted is Mode.OFF else Mode.OFF
        else:
            self._wanted = Mode.ALIGNED if self._wanted is mode else mode
        comparison.matching = comparison.subtraction = None
        self._align(comparison)

    def _align(self, comparison: Comparison) -> None:
        """The pairs that are not aligned yet. A job that is under way comes back here."""
        pairs = [pair for pair in comparison.pairs() if pair[0].index not in comparison.results]
        if pairs and self._job is None and self._wanted is not Mode.OFF:
            self._start(comparison, partial(self._aligner.align, pairs), self._take_alignments)
        self._apply(comparison)

    def _take_alignments(self, comparison: Comparison, alignments: Alignments) -> None:
        comparison.results = comparison.results | alignments
        self._align(comparison)

    def _match(self) -> None:
        """The first press starts the clicking. The second aligns, or with too few points leaves."""
        if (viewing := self._state.viewing) is None:
            return
        comparison = viewing.comparison
        if comparison.matching is None:
            self._start_matching(viewing)
            return
        matching = comparison.matching
        if matching.pairs < LEAST_PAIRS:
            self.cancel()
            return
        try:
            fit = matching.fit()
        except UnfitPoints as error:
            self.update_controls()
            self._state.remarked.emit(f"Not aligned. {error}", True)
            return
        comparison.matching = None
        comparison.results.pop(matching.earlier, None)
        self._wanted = Mode.ALIGNED if self._wanted is Mode.OFF else self._wanted
        self._start(comparison, partial(self._aligner.align_by_points, matching, fit), self._take_alignments)
        self._apply(comparison)

    def _start_matching(self, viewing: Viewing) -> None:
        """Of a pair whose fit is poor, and by preference the active image's."""
        comparison, active = viewing.comparison, viewing.active.image
        poor = {
            index
            for index, (_, fit) in comparison.results.items()
            if fit.poor and comparison.alignment_of(index)
        }
        earlier, later = max(
            comparison.pairs(),
            key=lambda pair: (pair[0].index in poor, pair[0].index == active, pair[1].index == active),
        )
        assert earlier.image is not None and later.image is not None
        self._cancel_job()
        comparison.matching = PointMatching(earlier.index, later.index, (earlier.image, later.image))
        comparison.subtraction = None
        self._apply(comparison)
        viewing.reveal(later.index)
        viewing.reveal(earlier.index)
        self._state.measuring.unfinished = self._state.measuring.selected = None
        self._state.display.overlays = True
        self._state.focus_wanted.emit()
        self._state.choose_tool(None)

    def _toggle_sequences(self) -> None:
        if (viewing := self._state.viewing) is None:
            return
        view, others = (
            viewing.views[viewing.active.image],
            viewing.comparison.other_sequences(viewing.active.image),
        )
        if viewing.comparison.subtraction:
            viewing.comparison.subtraction = None
        elif len(others) == 1:
            self._subtract(viewing.comparison, view, others[0])
        elif others:
            self._offer_sequences(viewing.comparison, view, others)
        self._state.layout_changed.emit()

    def _offer_sequences(self, comparison: Comparison, view: ImageView, others: list[ImageView]) -> None:
        menu = self.sequence_menu
        menu.clear()
        for other in others:
            choice = menu.addAction(plain_caption(f"{sequence_name(view)} minus {sequence_name(other)}"))
            choice.triggered.connect(lambda _=False, minus=other: self._subtract(comparison, view, minus))
        viewer = menu.parentWidget()
        assert viewer is not None
        menu.popup(viewer.mapToGlobal(viewer.rect().center() - menu.rect().center()))
        menu.setActiveAction(menu.actions()[0])

    def _subtract(self, comparison: Comparison, view: ImageView, minus: ImageView) -> None:
        self._wanted, comparison.matching = Mode.OFF, None
        self._start(comparison, partial(self._aligner.subtract, view, minus), self._take_subtraction)
        self._apply(comparison)

    def _take_subtraction(self, comparison: Comparison, subtraction: Subtraction) -> None:
        if self._wanted is Mode.OFF:
            comparison.subtraction = subtraction
        self._align(comparison)

    def _start(
        self, comparison: Comparison, work: Callable[[Progress], T], take: Callable[[Comparison, T], None]
    ) -> None:
        def done(outcome: T) -> None:
            if self._job is job:
                self._job = None
                take(comparison, outcome)

        def failed(error: Exception) -> None:
            if self._job is job:
                self._job, self._wanted = None, Mode.OFF
                self._problem = f"The images could not be aligned. {error}"
                self._apply(comparison)

        self._cancel_job()
        job = self._job = self._jobs.start(work, done, failed)

    def _cancel_job(self) -> None:
        if self._job:
            self._job.cancel()
        self._job, self._problem = None, ""

    def _apply(self, comparison: Comparison) -> None:
        is_ready = comparison.results and not (comparison.matching or self._job)
        if self._job is None and not comparison.results:
            self._wanted = Mode.OFF
        viewing = self._state.viewing
        comparison.switch(self._wanted if is_ready else Mode.OFF, viewing.active.image if viewing else 0)
        if comparison.mode is Mode.FLICKER:
            self._flicker.start()
        else:
            self._flicker.stop()
        self._state.layout_changed.emit()

    def _flip(self) -> None:
        if viewing := self._state.viewing:
            viewing.comparison.showing_later = not viewing.comparison.showing_later
            self._state.content_changed.emit()
