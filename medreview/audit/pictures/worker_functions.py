"""What the checks of pixels run in worker processes. Only the workers load the libraries behind them."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.domain.pictures import TextMark
from medreview.imaging.grid import Array

_BLANK_LEVELS = 2  # Of 255. Saving as JPEG alone makes a flat picture vary by this much.


class Glance(NamedTuple):
    is_blank: bool
    signature: Array | None


def glances(files: Sequence[tuple[str, str | None]], with_signatures: bool) -> list[Glance | None]:
    """Takes each file with its series. None for one that cannot be read."""
    from medreview.imaging.flat_picture import small_grey_picture
    from medreview.imaging.likeness import SIDE, signature

    found: list[Glance | None] = []
    for file, series in files:
        try:
            grey = small_grey_picture(Path(file), series, SIDE)
        except MedReviewError:
            found.append(None)
            continue
        is_blank = bool(np.ptp(np.asarray(grey)) <= _BLANK_LEVELS)
        found.append(Glance(is_blank, signature(grey) if with_signatures and not is_blank else None))
    return found


def text_marks(file: str, series: str | None, clues: Collection[str]) -> list[TextMark]:
    """The text itself never leaves the worker."""
    from medreview.audit.pictures.telling_text import telling_marks
    from medreview.imaging.burnt_in_text import read_lines
    from medreview.imaging.flat_picture import flat_picture

    return telling_marks(read_lines(flat_picture(Path(file), series)), clues)


def display_pixels(file: str, series: str | None, side: int) -> Array:
    """Rows of red, green and blue, with no side longer than that."""
    from medreview.imaging.flat_picture import flat_picture

    picture = flat_picture(Path(file), series)
    picture.thumbnail((side, side))
    return np.array(picture.convert("RGB"))
