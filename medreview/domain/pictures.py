"""What the audit finds in pictures' pixels, and what the lead makes of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

SIMILAR_IMAGES, TEXT_IN_IMAGE, BLANK_IMAGE = "similar images", "text in image", "blank image"

# Left, top, right and bottom, as shares of the upright picture's width and height.
Area = tuple[float, float, float, float]


@dataclass(frozen=True)
class Picture:
    """Known by its path, which follows when images move, and by its bytes, which a new import shares."""

    dataset_id: int
    path: str  # As that dataset's samples give it.
    size: int  # In bytes.
    digest: str


class Ruling(StrEnum):
    """The values are stored in projects."""

    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class SimilarPair:
    later: Picture  # By its split.
    earlier: Picture
    likeness: float  # A correlation.
    is_copy: bool  # Otherwise they may be two slices of one scan.

    @property
    def subject(self) -> str:
        """What a ruling on it is stored under."""
        return " ".join(sorted((self.later.digest, self.earlier.digest)))


class TextKind(StrEnum):
    """The values are stored in projects."""

    NAME = "name"
    ID = "id"
    DATE = "date"
    ANSWER = "answer"


@dataclass(frozen=True)
class TextMark:
    """Where a line of burnt-in text lies. What it says is kept nowhere."""

    area: Area
    kind: TextKind
    clue: str = ""  # The samples' own words that it gives away.


@dataclass(frozen=True)
class PictureText:
    picture: Picture
    stamp: str  # It changes when the picture needs reading again.
    marks: tuple[TextMark, ...]


@dataclass(frozen=True)
class Blackout:
    picture: Picture
    area: Area


def uncovered(marks: Iterable[TextMark], black: Sequence[Area]) -> list[TextMark]:
    return [mark for mark in marks if not any(_covers(area, mark.area) for area in black)]


def _covers(outer: Area, inner: Area) -> bool:
    """A mark has a margin around its letters, which a box drawn by hand may cut into."""
    left, top, right, bottom = inner
    margin = min(right - left, bottom - top) / 8
    return (
        outer[0] <= left + margin
        and outer[1] <= top + margin
        and outer[2] >= right - margin
        and outer[3] >= bottom - margin
    )
