"""Earlier exams aligned to the latest, the ways to compare them then, and one sequence minus another."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from medreview.domain.visits import Visit
from medreview.imaging.alignment import Alignment
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.viewing.image_view import ImageView
from medreview.viewing.point_matching import PointMatching

Alignments = dict[int, tuple[int, Alignment]]  # By earlier image: the later one, and the fit.


class Mode(Enum):
    OFF = auto()
    ALIGNED = auto()
    FLICKER = auto()
    SUBTRACT = auto()


class Subtraction(NamedTuple):
    """It shows in the pane of the sequence from which the other is taken."""

    image: int
    minus: int
    alignment: Alignment


class Comparison:
    """Only the display changes: boxes and masks stay stored on their own image."""

    def __init__(self, views: Sequence[ImageView], visits: Sequence[Visit]) -> None:
        self.views, self._visits = views, visits
        self.mode = Mode.OFF
        self.showing_later = False  # The flicker's phase.
        self.results: Alignments = {}
        self.subtraction: Subtraction | None = None  # Only while the mode is off.
        self.matching: PointMatching | None = None  # Likewise.

    def reset(self) -> None:
        self.mode = Mode.OFF
        self.results = {}
        self.subtraction = self.matching = None

    def switch(self, mode: Mode, active: int) -> None:
        """The crosshair stays on the anatomy that it pointed at in the active image."""
        if (mode is Mode.OFF) != (self.mode is Mode.OFF):
            for earlier, (later, alignment) in self.results.items():
                if mode is Mode.OFF:
                    self.views[earlier].cursor = alignment.to_earlier(self.views[later].cursor)
                elif earlier == active:
                    self.views[later].cursor = alignment.to_later(self.views[earlier].cursor)
        self.mode, self.showing_later = mode, False

    def pairs(self) -> list[tuple[ImageView, ImageView]]:
        """Each earlier image with the image of the latest visit that is most like it."""
        visits = [each for each in self._visits if any(self.views[index].image for index in each.images)]
        if len(visits) < 2:
            return []
        latest = [self.views[index] for index in visits[-1].images]
        pairs = []
        for earlier in (self.views[index] for visit in visits[:-1] for index in visit.images):
            if fitting := [later for later in latest if _comparable(earlier, later)]:
                likeness = [
                    (each.ref.caption == earlier.ref.caption) + (each.ref.view == earlier.ref.view)
                    for each in fitting
                ]
                pairs.append((earlier, fitting[likeness.index(max(likeness))]))
        return pairs

    def other_sequences(self, index: int) -> list[ImageView]:
        """The volumes of the same visit that can be subtracted from this one."""
        visit = next(visit for visit in self._visits if index in visit.images)
        views = (self.views[each] for each in visit.images)
        volumes = [view for view in views if view.image and view.image.is_volume]
        return [view for view in volumes if view.index != index] if self.views[index] in volumes else []

    def difference_in(self, index: int) -> Image | None:
        """What that image's pane shows, if that is a subtraction."""
        if self.subtraction and self.subtraction.image == index:
            return self.subtraction.alignment.difference
        alignment = self.alignment_of(index)
        return alignment.difference if alignment and self.mode is Mode.SUBTRACT else None

    def shows_itself(self, index: int) -> bool:
        """Aligned or not, its pane shows that image alone, so it can be drawn on."""
        flickers = self.mode is Mode.FLICKER and index in self.results
        return not flickers and self.difference_in(index) is None

    def alignment_of(self, index: int) -> Alignment | None:
        return self.results[index][1] if self.mode is not Mode.OFF and index in self.results else None

    def frame_of(self, index: int) -> ImageView:
        """The view whose grid, crosshair and zoom this image is shown in."""
        return self.views[self.results[index][0] if self.alignment_of(index) else index]

    def carried(self, source: int, target: int, lps: Array) -> Array:
        """Points of one image, in the world of another that shares its frame."""
        matrix = self._from_frame(target) @ np.linalg.inv(self._from_frame(source))
        return lps @ matrix[:3, :3].T + matrix[:3, 3]

    def _from_frame(self, index: int) -> Array:
        alignment = self.alignment_of(index)
        return alignment.later_to_earlier if alignment else np.eye(4)


def _comparable(earlier: ImageView, later: ImageView) -> bool:
    lateral = {(view.ref.view or "").upper().startswith(("LAT", "LL", "RL")) for view in (earlier, later)}
    return bool(
        earlier.image
        and later.image
        and earlier.image.is_volume == later.image.is_volume
        and len(lateral) == 1
    )
