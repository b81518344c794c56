"""Earlier exams aligned to the latest, and the ways to compare them then."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from medreview.domain.visits import Visit
from medreview.imaging.alignment import Alignment
from medreview.imaging.grid import Array
from medreview.viewing.image_view import ImageView

Alignments = dict[int, tuple[int, Alignment]]  # By earlier image: the later one, and the fit.


class Mode(Enum):
    OFF = auto()
    ALIGNED = auto()
    FLICKER = auto()
    SUBTRACT = auto()


class Comparison:
    """Only the display changes: boxes and masks stay stored on their own image."""

    def __init__(self, views: Sequence[ImageView], visits: Sequence[Visit]) -> None:
        self.views, self._visits = views, visits
        self.mode = Mode.OFF
        self.showing_later = False  # The flicker's phase.
        self.results: Alignments = {}

    def reset(self) -> None:
        self.mode = Mode.OFF
        self.results = {}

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
