"""Drawing, moving and resizing the sample's boxes. Each is stored on its own image, aligned or not."""

import numpy as np

from medreview.domain import boxes, edits
from medreview.domain.sample import Box, Sample
from medreview.imaging.grid import Array, box_corners
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.view_gestures import REACH_PIXELS, Looking, distances_to_sides

# For each handle: the edges that it moves, as (which of the plane's two axes, upper edge or not).
_HANDLE_EDGES = (
    ((0, 0), (1, 0)), ((0, 1), (1, 0)), ((0, 1), (1, 1)), ((0, 0), (1, 1)),
    ((1, 0),), ((0, 1),), ((1, 1),), ((0, 0),),
)  # fmt: skip


class _BoxGesture(Looking):
    """It shows the change while dragging, and makes it one edit on release."""

    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array) -> None:
        super().__init__(state, pane, start)
        self.before, self.first = self.viewing.sample, pane.voxel_at(start)
        self.size = self.placement.grid.size

    def changed(self, point: Array) -> Sample:
        raise NotImplementedError

    def drag(self, point: Array, shift: Array) -> None:
        self.viewing.sample = self.changed(point)

    def abandon(self) -> None:
        if self.state.edited and self.state.viewing is self.viewing:
            self.viewing.sample = self.state.edited

    def finish(self) -> None:
        regions = self.viewing.sample.regions
        # An undo in the middle of the drag would have made it stale.
        self.state.edit(
            lambda now: now.replace(regions=regions) if now.regions == self.before.regions else now
        )
        self.state.show_edits()


class DrawBox(_BoxGesture):
    def changed(self, point: Array) -> Sample:
        box = self._box(self.pane.voxel_at(point))
        return self.before if box is None else edits.add_region(self.before, self.pane.spec.image, box)

    def finish(self) -> None:
        super().finish()
        index = len(self.before.regions)
        if len(self.viewing.sample.regions) == index + 1:
            self.put_crosshair((self.start + self.last) / 2)
            self.state.select_region(index)
            if self.state.stand_in is None:  # Otherwise it has its label.
                self.state.region_drawn.emit(index)

    def _box(self, last: Array) -> Box | None:
        first, plane = self.first.copy(), self.content.plane
        if self.content.image.is_volume:
            # As deep as it is narrow, about this slice. The other planes then set its true depth.
            spacing, here = plane.grid.spacing, self.content.slice_index
            reach = int((np.abs(last - first) * spacing)[plane.in_plane].min() / spacing[plane.axis] / 2)
            first[plane.axis], last[plane.axis] = here - reach, here + reach + 1
        # An aligned exam may be turned, so its own box is the smallest that holds all that was drawn.
        corners = self.placement.to_own(box_corners(first, last))
        count = 3 if self.content.image.is_volume else 2
        low, high = corners.min(axis=0)[:count], corners.max(axis=0)[:count]
        return boxes.between(low.tolist(), high.tolist(), self.size[:count])


class ChangeBox(_BoxGesture):
    def __init__(
        self, state: ViewerState, pane: PaneSnapshot, start: Array, region: int, handle: int | None
    ) -> None:
        super().__init__(state, pane, start)
        self._region, self._handle = region, handle

    def changed(self, point: Array) -> Sample:
        box, to_own = self.before.regions[self._region].box, self.placement.to_own
        shift = (to_own(self.pane.voxel_at(point)) - to_own(self.first)).tolist()
        if self._handle is None:
            axes = [self._own_edge(which, 0)[0] for which in (0, 1)]
            box = boxes.moved(box, {axis: shift[axis] for axis in axes}, self.size)
        else:
            edges = [self._own_edge(*edge) for edge in _HANDLE_EDGES[self._handle]]
            shifts = {axis + upper * len(box) // 2: shift[axis] for axis, upper in edges}
            box = boxes.resized(box, shifts, self.size)
        return edits.change_region(self.before, self._region, box=box)

    def click(self) -> None:
        self.put_crosshair(self.start)
        self.state.content_changed.emit()

    def _own_edge(self, which: int, upper: int) -> tuple[int, int]:
        """A picture's box is drawn by its own corners. A volume's is drawn along the pane's axes."""
        if not self.content.image.is_volume:
            return which, upper
        axis, is_reversed = self.placement.own_direction(self.content.plane.in_plane[which])
        return axis, upper ^ is_reversed


def box_grip_at(state: ViewerState, pane: PaneSnapshot, point: Array) -> tuple[int, int | None] | None:
    """The selected box and the handle under the point, or None for its inside. Only a selected box moves."""
    region = state.viewing.selected_region if state.viewing else None
    box = next((box for box in pane.content.boxes if box.editable and box.region == region), None)
    if box is None or region is None:
        return None
    corners = pane.screen.to_screen(box.corners)
    sides = distances_to_sides(corners, point)
    voxel, axes = pane.voxel_at(point), pane.content.plane.in_plane
    inside = ((box.corners.min(axis=0) <= voxel) & (voxel <= box.corners.max(axis=0)))[axes].all()
    # A small box keeps a middle to be moved by.
    reach = min(REACH_PIXELS, np.ptp(corners, axis=0).min() / 4) if inside else REACH_PIXELS
    to_corners = np.abs(corners - point).max(axis=1)
    if to_corners.min() <= reach:
        return region, int(to_corners.argmin())
    if sides.min() <= reach:
        return region, 4 + int(sides.argmin())
    return (region, None) if inside else None
