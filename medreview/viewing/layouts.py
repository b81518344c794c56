"""The layouts that a reader can choose, and the rectangles that they come to in a viewer of some size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from math import ceil, log
from typing import NamedTuple

GAP = 1
_SMALL_SHARES = (0.2, 0.225, 0.255, 0.29, 1 / 3, 0.4)
_BONUS_FOR_A_ROW = 1.15  # Images are easier to compare in one, which is worth some size.


class CaseKind(StrEnum):
    """A layout is remembered for each."""

    VOLUME = "volume"
    VISITS = "visits"
    SEQUENCES = "sequences"
    PICTURES = "pictures"
    MANY = "many"


@dataclass(frozen=True)
class Layout:
    id: str
    name: str
    large: int | None = None  # How many panes are large. With None, all are.
    shows_rest: bool = True
    in_one_row: bool = False


BEST_FIT = Layout("best", "Best fit")  # Whichever of the next three shows these images largest.
ONE_LARGE = Layout("one_large", "One large, the rest small", large=1)
TWO_LARGE = Layout("two_large", "Two large, the rest small", large=2)
EQUAL = Layout("equal", "All the same size")
ROW = Layout("row", "Side by side", in_one_row=True)
ONE = Layout("one", "One pane", large=1, shows_rest=False)
TWO = Layout("two", "Two panes", large=2, shows_rest=False)
LAYOUTS = {each.id: each for each in (BEST_FIT, ONE_LARGE, TWO_LARGE, EQUAL, ROW, ONE, TWO)}

_FOR_SEVERAL = (BEST_FIT, ONE_LARGE, TWO_LARGE, EQUAL, ROW, ONE)
OFFERED = {  # The first is the one that a reader starts with.
    CaseKind.VOLUME: (ONE_LARGE, TWO_LARGE, EQUAL, ROW, ONE),
    CaseKind.VISITS: (*_FOR_SEVERAL, TWO),
    CaseKind.SEQUENCES: _FOR_SEVERAL,
    CaseKind.PICTURES: _FOR_SEVERAL,
    CaseKind.MANY: (ONE, TWO, EQUAL),
}


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Shapes:
    """Each pane's image, as its width over its height."""

    large: tuple[float, ...]
    small: tuple[float, ...] = ()
    groups: tuple[int, ...] = ()  # How many of the large panes each visit has, if they should line up.
    in_one_row: bool = False
    large_weight: float = 1.0  # How much more the large panes' size matters than the small ones'.
    small_first: bool = False  # Earlier visits belong left of, or above, the latest.
    bar: int = 0  # The width of a scrollbar, right of the large panes.


@dataclass(frozen=True)
class PaneRects:
    large: Sequence[Rect]
    small: Sequence[Rect]
    bar: Rect
    score: float  # The mean logarithm of the images' sides on screen.


@lru_cache(maxsize=256)
def place(shapes: Shapes, width: int, height: int) -> PaneRects:
    whole = Rect(0, 0, width, height)
    if not shapes.small:
        return _placed(shapes, whole, whole)

    def merit(placement: PaneRects) -> float:
        large, small = _sides(shapes.large, placement.large), _sides(shapes.small, placement.small)
        is_clearly_larger = min(large) > max(small) + log(1.2)
        return shapes.large_weight * _mean(large) + _mean(small) + is_clearly_larger

    return max((_placed(shapes, *areas) for areas in _splits(whole, shapes.small_first)), key=merit)


def _splits(whole: Rect, small_first: bool) -> Iterator[tuple[Rect, Rect]]:
    """The large panes' area and the small ones', beside each other or one above the other."""
    width, height = whole.width, whole.height
    for share in _SMALL_SHARES:
        narrow, low = round(width * share), round(height * share)
        wide, high = width - narrow - GAP, height - low - GAP
        if small_first:
            yield Rect(narrow + GAP, 0, wide, height), Rect(0, 0, narrow, height)
            yield Rect(0, low + GAP, width, high), Rect(0, 0, width, low)
        else:
            yield Rect(0, 0, wide, height), Rect(wide + GAP, 0, narrow, height)
            yield Rect(0, 0, width, high), Rect(0, high + GAP, width, low)


def _placed(shapes: Shapes, for_large: Rect, for_small: Rect) -> PaneRects:
    area = for_large._replace(width=for_large.width - shapes.bar)
    if shapes.in_one_row:
        large = _in_rows(area, [len(shapes.large)])
    elif shapes.groups:
        by_column = [_turned(cell) for cell in _in_rows(_turned(area), shapes.groups)]
        large = _best(shapes.large, [by_column, _in_rows(area, shapes.groups)])
    else:
        large = _best_grid(shapes.large, area)
    small = _best_grid(shapes.small, for_small) if shapes.small else []
    bar = Rect(area.x + area.width, area.y, shapes.bar, area.height)
    return PaneRects(large, small, bar, _mean(_sides((*shapes.large, *shapes.small), [*large, *small])))


def _best_grid(aspects: Sequence[float], area: Rect) -> list[Rect]:
    count = len(aspects)
    grids = []
    for rows in range(1, count + 1):
        columns = ceil(count / rows)
        if (rows - 1) * columns < count:
            grids.append(_in_rows(area, [*[columns] * (rows - 1), count - columns * (rows - 1)]))
    return _best(aspects, grids)


def _best(aspects: Sequence[float], grids: list[list[Rect]]) -> list[Rect]:
    """The first is given the bonus."""

    def merit(cells: list[Rect]) -> float:
        return min(_sides(aspects, cells)) + (log(_BONUS_FOR_A_ROW) if cells is grids[0] else 0)

    return max(grids, key=merit)


def _in_rows(area: Rect, counts: Sequence[int]) -> list[Rect]:
    """A short row's panes share its whole width."""
    return [
        Rect(x, y, width, height)
        for count, (y, height) in zip(counts, _parts(area.y, area.height, len(counts)), strict=True)
        for x, width in _parts(area.x, area.width, count)
    ]


def _parts(start: int, length: int, count: int) -> list[tuple[int, int]]:
    """All of one length, so that linked images are at one scale."""
    step = (length + GAP) // count
    return [(start + number * step, max(step - GAP, 1)) for number in range(count)]


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _turned(rect: Rect) -> Rect:
    return Rect(rect.y, rect.x, rect.height, rect.width)


def _sides(aspects: Sequence[float], cells: Sequence[Rect]) -> list[float]:
    """The logarithm of the side of a square as large as each image is, once fitted to its cell."""
    widths = [min(cell.width, cell.height * aspect) for aspect, cell in zip(aspects, cells, strict=True)]
    return [log(width) - log(aspect) / 2 for width, aspect in zip(widths, aspects, strict=True)]
