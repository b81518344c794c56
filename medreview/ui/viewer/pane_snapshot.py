"""A pane at one moment: all that drawing on it, or following the mouse over it, needs to know."""

from typing import NamedTuple

from PySide6.QtCore import QRect

from medreview.imaging.grid import Array
from medreview.imaging.plane import ScreenMap
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.pane_content import PaneContent


class PaneSnapshot(NamedTuple):
    spec: PaneSpec
    content: PaneContent
    screen: ScreenMap
    rect: QRect
    image_area: QRect  # Above the caption.
    caption: str
    pointer: Array | None
    is_first: bool  # Among the large panes.
    is_only: bool
    is_small: bool  # One of those beside the large ones.

    def voxel_at(self, point: Array) -> Array:
        return self.screen.to_voxel(point, self.content.slice_index)
