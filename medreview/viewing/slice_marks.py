"""Where in a stack of slices the lesions and boxes lie."""

from dataclasses import dataclass

import numpy as np

from medreview.imaging.grid import box_corners
from medreview.viewing.pane_content import PaneContent
from medreview.viewing.panes import Viewing


@dataclass(frozen=True)
class SliceMark:
    low: float  # Slice coordinates, in which 0 is the first slice's outer face.
    high: float
    colour: int | None  # 0xRRGGBB, or None for a box.


def slice_marks(viewing: Viewing, index: int, content: PaneContent, with_boxes: bool) -> list[SliceMark]:
    """Of those that this image's pane would draw, on the grid that it is shown in."""
    view, axis = viewing.views[index], content.plane.axis
    if view.image is None or not view.image.is_volume:
        return []
    marks = [
        SliceMark(float(lesion.low[axis]), float(lesion.high[axis]), overlay.colour)
        for overlay in content.look.overlays
        for lesion in overlay.structure.lesions
        if not overlay.is_old
    ]
    for region in viewing.sample.regions if with_boxes else ():
        span = view.span(region.box) if region.image_index == index and not view.is_other_series else None
        if span is not None:
            corners = view.image.grid.to_lps(box_corners(*span))
            shown = content.plane.grid.to_voxel(
                viewing.comparison.carried(index, content.frame.index, corners)
            )
            low, high = np.clip([shown[:, axis].min(), shown[:, axis].max()], 0, content.plane.slices)
            marks.append(SliceMark(float(low), float(high), None))
    return marks
