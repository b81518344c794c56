"""Which of a question's panes are large, which small, and where they hang."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import log

from medreview.viewing import layouts
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.layouts import CaseKind, Layout, PaneRects, Rect, Shapes
from medreview.viewing.panes import Viewing

_MANY_FROM = 5
_MOST_TO_FIT = 4  # With more, none could be judged unless two are large.
_BONUS_FOR_EQUALS = log(1.1)
_WEIGHT_OF_THE_MAIN_PLANE = 2.5  # The other planes are for finding one's way.


@dataclass(frozen=True)
class Hanging:
    rects: dict[PaneSpec, Rect] = field(default_factory=dict)  # In the images' order.
    small: frozenset[PaneSpec] = frozenset()
    bar: Rect | None = None  # Where the slice scrollbar goes.


def kind_of(viewing: Viewing) -> CaseKind | None:
    """None if there is only one way to show it."""
    if viewing.alone is not None:
        image = viewing.views[viewing.alone].image
        return CaseKind.VOLUME if image and image.is_volume else None
    if not viewing.views:
        return None
    if viewing.is_serial:
        return CaseKind.VISITS
    if len(viewing.views) >= _MANY_FROM:
        return CaseKind.MANY
    has_volumes = any(view.image and view.image.is_volume for view in viewing.views)
    return CaseKind.SEQUENCES if has_volumes else CaseKind.PICTURES


def layout_of(viewing: Viewing, chosen: Mapping[CaseKind, Layout]) -> Layout:
    kind = kind_of(viewing)
    if kind is None:
        return layouts.ONE
    return chosen.get(kind, layouts.OFFERED[kind][0])


def hang(viewing: Viewing, layout: Layout, width: int, height: int, bar_width: int) -> Hanging:
    groups = [[viewing.enlarged]] if viewing.enlarged else viewing.panes()
    if layout.in_one_row and not viewing.enlarged:
        groups = [[pane for pane in group if pane.plane] for group in groups]
    panes = [pane for group in groups for pane in group]
    if not panes:
        return Hanging()

    def placed(layout: Layout) -> tuple[list[PaneSpec], list[PaneSpec], PaneRects]:
        large = _large(viewing, groups, layout.large)
        small = [pane for pane in panes if pane not in large and layout.shows_rest]
        lines_up = large == panes and 1 < len(groups) < len(panes)
        shapes = Shapes(
            tuple(_aspect(viewing, pane) for pane in large),
            tuple(_aspect(viewing, pane) for pane in small),
            groups=tuple(map(len, groups)) if lines_up else (),
            in_one_row=layout.in_one_row,
            large_weight=1 if viewing.alone is None else _WEIGHT_OF_THE_MAIN_PLANE,
            small_first=viewing.alone is None and viewing.is_serial and not viewing.swapped,
            bar=bar_width if any(pane.plane and viewing.views[pane.image].scrolls for pane in large) else 0,
        )
        return large, small, layouts.place(shapes, width, height)

    if layout is layouts.BEST_FIT and len(panes) > _MOST_TO_FIT:
        layout = layouts.TWO_LARGE
    elif layout is layouts.BEST_FIT:
        bonus = {layouts.EQUAL: _BONUS_FOR_EQUALS if len(panes) % 2 == 0 else 0}
        fitting = (layouts.EQUAL, layouts.TWO_LARGE, layouts.ONE_LARGE)
        layout = max(fitting, key=lambda each: placed(each)[2].score + bonus.get(each, 0))
    large, small, placement = placed(layout)
    rects = dict(zip((*large, *small), (*placement.large, *placement.small), strict=True))
    return Hanging(
        {pane: rects[pane] for pane in panes if pane in rects},
        frozenset(small),
        placement.bar if placement.bar.width else None,
    )


def _large(viewing: Viewing, groups: list[list[PaneSpec]], count: int | None) -> list[PaneSpec]:
    panes = [pane for group in groups for pane in group]
    if count is None or count >= len(panes):
        return panes
    front = viewing.front if viewing.front in panes else panes[0]
    if count == 1:
        return [front]
    return sorted((front, _partner(viewing, groups, front)), key=panes.index)


def _partner(viewing: Viewing, groups: list[list[PaneSpec]], front: PaneSpec) -> PaneSpec:
    """A visit is compared with the latest, and the latest with the one before. Else it is a neighbour."""
    own = next(group for group in groups if front in group)
    if len(groups) == 1:
        flat = [pane for pane in own if pane.plane]
        place = flat.index(front)
        return flat[place + 1] if place + 1 < len(flat) else flat[place - 1]
    latest_first = groups if viewing.swapped else groups[::-1]
    other = next(group for group in latest_first if group is not own)
    ref = viewing.views[front.image].ref

    def likeness(pane: PaneSpec) -> tuple[int, bool]:
        its = viewing.views[pane.image].ref
        alike = (its.caption == ref.caption) + (its.view == ref.view) + (its.phase == ref.phase)
        return alike, other.index(pane) == own.index(front)

    return max(other, key=likeness)


def _aspect(viewing: Viewing, pane: PaneSpec) -> float:
    """One volume's planes count as squares, so that its panes keep their places from scan to scan."""
    view = viewing.views[pane.image]
    if view.image is None or pane.plane is None or viewing.alone is not None:
        return 1.0
    width, height = view.plane(pane.plane).extent
    return float(width / height)
