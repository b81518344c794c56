"""What the sample panel may do to the review and to the viewer, neither of which it is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from medreview.domain.decision import Decision
from medreview.domain.sample import Sample
from medreview.domain.verdict import Reason
from medreview.evidence.silver import Action
from medreview.review.loop import Review
from medreview.runtime.jobs import JobRunner
from medreview.served.silver.labels import Slice
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.preferences import Preferences
from medreview.viewing.panes import Viewing
from medreview.viewing.reported_findings import Reported


class ReviewCommands:
    """None of them gives anything of the project back. With no review open, they do nothing."""

    def __init__(self) -> None:
        self._review: Review | None = None

    def set_review(self, review: Review | None) -> None:
        self._review = review

    @property
    def may_edit(self) -> bool:
        return self._review is not None and not self._review.saving

    def edit(self, change: Callable[[Sample], Sample], typing_in: object = None) -> None:
        if self._review:
            self._review.edit(change, typing_in)

    def choose_option(self, letter: str) -> None:
        if self._review:
            self._review.choose_option(letter)

    def correct_answer(self, answer: str, reason: Reason) -> None:
        if self._review:
            self._review.correct_answer(answer, reason)

    def hold_regardless(self) -> None:
        if self._review:
            self._review.hold_regardless()

    def go_to(self, position: int) -> None:
        if self._review:
            self._review.go_to(position)

    def take(self, read: Decision) -> None:
        if self._review:
            self._review.take(read)

    def look_at(self, uid: str) -> None:
        if self._review:
            self._review.look_at(uid)

    def say(self, message: str) -> None:
        if self._review:
            self._review.say(message)

    def verify_silver_label(
        self, labels: Slice, actions: dict[str, Action], ended: Callable[[Exception | None], object]
    ) -> None:
        if self._review:
            self._review.work.verify_silver_label(labels, actions, ended)


class ViewerControls:
    """The viewer shows the same sample as the panel, so its images are blinded alike."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self.changed = viewer.changed
        self.region_drawn = viewer.region_drawn
        self.region_selected = viewer.region_selected
        self.sentence_chosen = viewer.sentence_chosen
        self.show_step = viewer.show_step
        self.show_point = viewer.show_point
        self.select_region = viewer.select_region
        self.rearrange = viewer.rearrange
        self.refresh = viewer.refresh
        self.delete_measurement = viewer.tools.delete
        self.put_into_answer = viewer.tools.put_into_answer
        self.put_into_trace = viewer.tools.put_into_trace

    @property
    def viewing(self) -> Viewing | None:
        return self._viewer.viewing

    @property
    def reported(self) -> Reported:
        return self._viewer.reported

    def show_overlays(self) -> None:
        self._viewer.display.overlays = True

    def take_focus(self) -> None:
        """Ends any typing, and gives the keys back to the actions."""
        self._viewer.setFocus()


class OpenText(Protocol):
    def stop(self, quietly: bool = False) -> None: ...


@dataclass(frozen=True)
class PanelTools:
    """Not the window's Services, which lead to the window and so to its project."""

    commands: ReviewCommands
    viewer: ViewerControls
    actions: Actions
    preferences: Preferences
    jobs: JobRunner
    being_edited: set[OpenText] = field(default_factory=set)
