"""The points that a reader has clicked so far, to align two visits by hand."""

from dataclasses import dataclass, field

import numpy as np

from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.point_fitting import PointFit, fit_points


@dataclass
class PointMatching:
    earlier: int
    later: int
    images: tuple[Image, Image]
    points: list[Array] = field(default_factory=list)  # In LPS: on the earlier, on the later, and so on.

    @property
    def pairs(self) -> int:
        return len(self.points) // 2

    @property
    def next_image(self) -> int:
        return self.later if len(self.points) % 2 else self.earlier

    def points_on(self, index: int) -> list[Array]:
        return {self.earlier: self.points[::2], self.later: self.points[1::2]}.get(index, [])

    def fit(self) -> PointFit:
        """Of the whole pairs, once there are enough. `UnfitPoints` says what is wrong with them."""
        whole = np.array(self.points[: 2 * self.pairs])
        return fit_points(*self.images, whole[::2], whole[1::2])
