"""What a press, a drag and a release have in common, and the gestures that only change the view."""

import numpy as np

from medreview.imaging.grid import Array
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.state import ViewerState
from medreview.viewing.case_view import Link
from medreview.viewing.placement import Placement

REACH_PIXELS = 6  # How near the pointer must come to a line or a handle.
_CLICK_PIXELS = 3  # A shorter drag is a click.
_MOST_PIXELS_PER_SLICE = 12


class Gesture:
    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array) -> None:
        assert state.viewing is not None
        self.state, self.viewing = state, state.viewing
        self.pane = pane  # As it was at the mouse's latest move.
        self.content = pane.content  # As it was at the press.
        self.placement = placement_in(state, pane)
        self.start = self.last = start
        self.has_moved = False

    def drag_to(self, pane: PaneSnapshot, point: Array) -> None:
        self.pane = pane
        if np.abs(point - self.start).max() >= _CLICK_PIXELS:
            self.has_moved = True
        if self.has_moved:
            self.drag(point, point - self.last)
            self.last = point
            self.state.content_changed.emit()

    def release(self, pane: PaneSnapshot, point: Array) -> None:
        self.drag_to(pane, point)
        if self.has_moved:
            self.finish()
        else:
            self.click()

    def drag(self, point: Array, shift: Array) -> None:
        """While the button is down."""

    def finish(self) -> None:
        """After a drag."""

    def abandon(self) -> None:
        """The pane is about to show something else."""

    def click(self) -> None:
        """Instead of a drag."""

    def own_voxel_at(self, point: Array) -> Array:
        """On the slice of the press, and inside the image that the pane stands for."""
        voxel = self.placement.to_own(self.pane.screen.to_voxel(point, self.content.slice_index))
        return np.clip(voxel, 0, self.placement.grid.size)

    def put_crosshair(self, point: Array) -> None:
        if self.content.image.is_volume:
            grid = self.content.plane.grid
            voxel = np.clip(self.pane.voxel_at(point), 0.01, np.array(grid.size) - 0.01)
            self.viewing.move_cursor(self.content.frame, grid.to_lps(voxel))


class Looking(Gesture):
    """Whatever its drag does, a click chooses the box that it hits, or moves the crosshair."""

    def click(self) -> None:
        region = region_at(self.pane, self.start)
        if region is None:
            self.put_crosshair(self.start)
        self.state.select_region(region)


class Crosshair(Looking):
    def drag(self, point: Array, shift: Array) -> None:
        self.put_crosshair(point)


class Windowing(Looking):
    def drag(self, point: Array, shift: Array) -> None:
        view, comparison = self.content.source, self.viewing.comparison
        wider, darker = shift[0] / 250, shift[1] / 400
        if difference := comparison.difference_in(self.pane.spec.image):
            difference.window = self.pane.content.look.window.dragged(wider, darker, False)
        elif view.image is not None:
            self.viewing.set_window(view, view.window.dragged(wider, darker, view.image.inverted))


class Pan(Looking):
    def drag(self, point: Array, shift: Array) -> None:
        self.viewing.set_viewport(
            self.content.frame, self.content.plane_name, self.pane.screen.panned(shift), Link.PAN
        )


class Zoom(Looking):
    def drag(self, point: Array, shift: Array) -> None:
        viewport = self.pane.screen.zoomed(2 ** (-shift[1] / 150), self.start)
        self.viewing.set_viewport(self.content.frame, self.content.plane_name, viewport, Link.ZOOM)


class Scroll(Looking):
    """The pane's height spans the whole scan, but a slice never takes more than a short move."""

    _steps_taken = 0

    def drag(self, point: Array, shift: Array) -> None:
        image = self.content.image
        count = self.content.plane.slices if image.is_volume else image.frames
        pixels_per_step = min(self.pane.screen.size[1] / count, _MOST_PIXELS_PER_SLICE)
        steps = int((self.start[1] - point[1]) / pixels_per_step) - self._steps_taken
        self._steps_taken += steps
        if steps:
            upwards = 1 if image.is_volume else -1
            self.viewing.scroll(self.content.frame, self.content.plane_name, steps * upwards)


class PickPoint(Gesture):
    """A click gives the next matching point. A drag still does what the tool in hand does."""

    def __init__(self, looking: Gesture) -> None:
        super().__init__(looking.state, looking.pane, looking.start)
        self._looking = looking

    def drag(self, point: Array, shift: Array) -> None:
        self._looking.pane = self.pane
        self._looking.drag(point, shift)

    def click(self) -> None:
        matching, lps = (
            self.viewing.comparison.matching,
            self.placement.grid.to_lps(self.pane.voxel_at(self.start)),
        )
        if matching and self.pane.spec.image == matching.next_image and self.placement.grid.contains(lps):
            self.put_crosshair(self.start)
            matching.points.append(lps)
            self.viewing.reveal(matching.next_image)
            self.state.layout_changed.emit()


def placement_in(state: ViewerState, pane: PaneSnapshot) -> Placement:
    assert state.viewing is not None
    return Placement(state.viewing.comparison, state.viewing.views[pane.spec.image], pane.content)


def region_at(pane: PaneSnapshot, point: Array) -> int | None:
    """The sample's box whose edge is under the point."""
    near = [
        (distances_to_sides(pane.screen.to_screen(box.corners), point).min(), box.region)
        for box in pane.content.boxes
        if box.editable
    ]
    distance, region = min(near, key=lambda pair: pair[0], default=(np.inf, None))
    return region if distance <= REACH_PIXELS else None


def distances_to_sides(corners: Array, point: Array) -> Array:
    """Of a closed outline. The last side leads back to the first corner."""
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.maximum((sides**2).sum(axis=1), 1e-12)
    along = np.clip(((point - corners) * sides).sum(axis=1) / lengths, 0, 1)
    return np.linalg.norm(corners + along[:, None] * sides - point, axis=1)
