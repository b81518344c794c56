"""The result of aligning two exams. Apart from `registration`, so that the window need not load SimpleITK."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from medreview.imaging.grid import Array
from medreview.imaging.image import Image

PICTURE_SIDE = 256  # In the working space a picture has this side, or its area, round the origin.


@dataclass(frozen=True, eq=False)
class Alignment:
    later_to_earlier: Array  # 4 × 4, on the coordinates that each image's `Grid.to_lps` gives.
    similarity: float | None  # 1 for the same image, near 0 for unrelated ones. None if aligned by hand.
    poor: bool
    aligned: Image  # The earlier exam on the later's grid.
    difference: Image  # On the later's grid. Brighter is more on the later exam; 0 outside the overlap.
    by_hand: str = ""  # How many points a reader matched, and the error that remains.

    def to_earlier(self, later_lps: ArrayLike) -> Array:
        return transformed(self.later_to_earlier, later_lps)

    def to_later(self, earlier_lps: ArrayLike) -> Array:
        return transformed(np.linalg.inv(self.later_to_earlier), earlier_lps)


def transformed(matrix: Array, points: ArrayLike) -> Array:
    return np.asarray(points, float) @ matrix[:3, :3].T + matrix[:3, 3]


def working_frame(image: Image, later: Image) -> Array:
    """4 × 4, from the space in which two exams are fitted to the image's LPS."""
    frame, grid = np.eye(4), image.grid
    if not image.is_volume:
        # Where both know their directions, a picture that is stored mirrored or turned starts out right.
        parallel = image.oriented and later.oriented and abs(grid.normal(2) @ later.grid.normal(2)) > 0.9999
        hung = later.grid if parallel else grid
        unit = np.sqrt(np.prod((grid.spacing * grid.size)[:2])) / PICTURE_SIDE
        frame[:3, :3] = np.c_[hung.axes[:, :2] / hung.spacing[:2] * unit, hung.normal(2)]
        frame[:3, 3] = grid.to_lps(np.divide(grid.size, 2))
    return frame
