"""What a press, a drag and a release on a pane mean. One class per gesture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from medreview.domain import boxes, edits
from medreview.domain.sample import Box, Sample
from medreview.evidence.calipers import Caliper, Shape, perpendicular_end
from medreview.imaging.grid import Array
from medreview.ui.viewer.pane_marks import handles_of
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.state import ViewerState
from medreview.viewing.case_view import Link
from medreview.viewing.pane_content import BoxOutline

_CLICK_PIXELS = 3  # A shorter drag is a click.
_REACH_PIXELS = 6
_MOST_PIXELS_PER_SLICE = 12
# For each handle: the edges that it moves, as (which of the plane's two axes, upper edge or not).
_HANDLE_EDGES = (
    ((0, 0), (1, 0)), ((0, 1), (1, 0)), ((0, 1), (1, 1)), ((0, 0), (1, 1)),
    ((1, 0),), ((0, 1),), ((1, 1),), ((0, 0),),
)  # fmt: skip


class Gesture:
    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array) -> None:
        assert state.viewing is not None
        self.state, self.viewing = state, state.viewing
        self.pane = pane  # As it was at the mouse's latest move.
        self.content = pane.content  # As it was at the press.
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

    def put_crosshair(self, point: Array) -> None:
        if self.content.image.is_volume:
            grid = self.content.plane.grid
            voxel = np.clip(self.pane.voxel_at(point), 0.01, np.array(grid.size) - 0.01)
            self.viewing.move_cursor(self.content.frame, grid.to_lps(voxel))


class Crosshair(Gesture):
    def drag(self, point: Array, shift: Array) -> None:
        self.put_crosshair(point)

    def click(self) -> None:
        box = _box_edge_at(self.pane, self.start)
        if box is None:
            self.put_crosshair(self.start)
        self.state.select_region(box.region if box else None)


class Windowing(Crosshair):
    def drag(self, point: Array, shift: Array) -> None:
        view = self.content.source
        if view.image is not None:
            self.viewing.set_window(
                view, view.window.dragged(shift[0] / 250, shift[1] / 400, view.image.inverted)
            )


class Pan(Gesture):
    def drag(self, point: Array, shift: Array) -> None:
        self.viewing.set_viewport(
            self.content.frame, self.content.plane_name, self.pane.screen.panned(shift), Link.PAN
        )


class Zoom(Gesture):
    def drag(self, point: Array, shift: Array) -> None:
        viewport = self.pane.screen.zoomed(2 ** (-shift[1] / 150), self.start)
        self.viewing.set_viewport(self.content.frame, self.content.plane_name, viewport, Link.ZOOM)


class Scroll(Crosshair):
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


class _BoxGesture(Gesture):
    """It shows the change while dragging, and makes it one edit on release."""

    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array) -> None:
        super().__init__(state, pane, start)
        self.before, self.first = self.viewing.sample, pane.voxel_at(start)
        self.size = self.content.plane.grid.size

    def changed(self, point: Array) -> Sample:
        raise NotImplementedError

    def drag(self, point: Array, shift: Array) -> None:
        self.viewing.sample = self.changed(point)

    def abandon(self) -> None:
        review = self.state.review
        if review and review.edited and self.state.viewing is self.viewing:
            self.viewing.sample = review.edited

    def finish(self) -> None:
        regions = self.viewing.sample.regions
        if review := self.state.review:
            # An undo in the middle of the drag would have made it stale.
            review.edit(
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
            view = self.content.frame
            self.viewing.move_cursor(view, view.centre_of(self.viewing.sample.regions[index].box))
            self.state.choose_tool(None)
            self.state.select_region(index)
            self.state.region_drawn.emit(index)

    def _box(self, last: Array) -> Box | None:
        first, plane = self.first.copy(), self.content.plane
        if not self.content.image.is_volume:
            return boxes.between(first[:2].tolist(), last[:2].tolist(), self.size[:2])
        # As deep as it is narrow, about this slice. The other planes then set its true depth.
        spacing = plane.grid.spacing
        reach = int((np.abs(last - first) * spacing)[plane.in_plane].min() / spacing[plane.axis] / 2)
        first[plane.axis], last[plane.axis] = (
            self.content.slice_index - reach,
            self.content.slice_index + reach + 1,
        )
        return boxes.between(first.tolist(), last.tolist(), self.size)


class ChangeBox(_BoxGesture):
    def __init__(
        self, state: ViewerState, pane: PaneSnapshot, start: Array, region: int, handle: int | None
    ) -> None:
        super().__init__(state, pane, start)
        self._region, self._handle = region, handle

    def changed(self, point: Array) -> Sample:
        box, axes = self.before.regions[self._region].box, self.content.plane.in_plane
        shift = (self.pane.voxel_at(point) - self.first).tolist()
        if self._handle is None:
            box = boxes.moved(box, {axis: shift[axis] for axis in axes}, self.size)
        else:
            edges = {
                axes[which] + upper * len(box) // 2: shift[axes[which]]
                for which, upper in _HANDLE_EDGES[self._handle]
            }
            box = boxes.resized(box, edges, self.size)
        return edits.change_region(self.before, self._region, box=box)

    def click(self) -> None:
        self.put_crosshair(self.start)
        self.state.content_changed.emit()


class Measure(Gesture):
    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array, shape: Shape) -> None:
        super().__init__(state, pane, start)
        self._shape, self._first = shape, self._lps(start)
        self._kept, self._long_axis = list(self.viewing.calipers), None
        plane = self.content.plane
        if self._kept and shape is Shape.AXES:
            last = self._kept[-1]
            here = (pane.spec.image, plane.axis, self.content.slice_index)
            if lacks_short_axis(last) and (last.image, last.axis, plane.slice_at(last.points[0])) == here:
                self._long_axis = self._kept.pop().points

    def drag(self, point: Array, shift: Array) -> None:
        points = np.array([self._first, self._lps(point)])
        if self._long_axis is not None:
            points = np.array([*self._long_axis, self._first, perpendicular_end(self._long_axis, *points)])
        if (points[0] != points[1]).any():
            caliper = Caliper(
                self._shape, self.pane.spec.image, self.content.plane.axis, self.content.look.frame, points
            )
            self.viewing.calipers = [*self._kept, caliper]

    def finish(self) -> None:
        finished = self._shape is not Shape.AXES or self._long_axis is not None
        self.state.choose_tool(None if finished else self.state.tool)

    def _lps(self, point: Array) -> Array:
        grid = self.content.plane.grid
        return grid.to_lps(np.clip(self.pane.voxel_at(point), 0, grid.size))


def lacks_short_axis(caliper: Caliper) -> bool:
    return caliper.shape is Shape.AXES and len(caliper.points) == 2


@dataclass(frozen=True)
class Tool:
    gesture: Callable[[ViewerState, PaneSnapshot, Array], Gesture]
    icon: str
    instruction: str
    draws: bool = True  # The others only change the view, and come first on the toolbar.
    edits_sample: bool = False  # Then it works only on the very series that the sample names.


WINDOW_TOOL = "tool.window"  # It is in hand whenever no other is.
TOOLS = {  # By the id of each one's action, in the toolbar's order.
    WINDOW_TOOL: Tool(Windowing, "circle-half", "", draws=False),
    "tool.pan": Tool(Pan, "hand", "Drag to move the image.", draws=False),
    "tool.zoom": Tool(
        Zoom, "magnifying-glass-plus", "Drag up to zoom in, and down to zoom out.", draws=False
    ),
    "tool.scroll": Tool(Scroll, "stack", "Drag up or down to go through the slices.", draws=False),
    "tool.ruler": Tool(partial(Measure, shape=Shape.RULER), "ruler", "Drag to draw the ruler."),
    "tool.axes": Tool(partial(Measure, shape=Shape.AXES), "plus", "Drag to draw the long axis."),
    "tool.ellipse": Tool(partial(Measure, shape=Shape.ELLIPSE), "circle", "Drag to draw the ellipse."),
    "tool.box": Tool(DrawBox, "bounding-box", "Drag to draw the box.", edits_sample=True),
}


def begin(
    state: ViewerState,
    pane: PaneSnapshot,
    point: Array,
    button: Qt.MouseButton,
    modifiers: Qt.KeyboardModifier,
) -> Gesture | None:
    """The gesture that this press starts. None, after a word to the reader, if the tool cannot work here."""
    if button == Qt.MouseButton.RightButton:
        return Zoom(state, pane, point)
    if button == Qt.MouseButton.MiddleButton or modifiers & Qt.KeyboardModifier.ShiftModifier:
        return Pan(state, pane, point)
    if modifiers & Qt.KeyboardModifier.ControlModifier:
        return Crosshair(state, pane, point)
    if state.tool:
        return _begin_tool(state, TOOLS[state.tool], pane, point)
    if grip := _grip_at(state, pane, point):
        return ChangeBox(state, pane, point, *grip)
    return Windowing(state, pane, point)


def _begin_tool(state: ViewerState, tool: Tool, pane: PaneSnapshot, point: Array) -> Gesture | None:
    if tool.draws and not pane.content.is_measurable:
        refusal = "Turn the alignment off to draw on this image."
    elif tool.edits_sample and not pane.content.is_own:
        refusal = "Go back to the sample’s own series to draw on this image."
    else:
        return tool.gesture(state, pane, point)
    if state.review:
        state.review.say(refusal, warning=True)
    return None


def cursor_at(state: ViewerState, pane: PaneSnapshot, point: Array) -> Qt.CursorShape:
    if state.tool:
        return Qt.CursorShape.CrossCursor
    if grip := _grip_at(state, pane, point):
        return Qt.CursorShape.OpenHandCursor if grip[1] is None else Qt.CursorShape.SizeAllCursor
    return Qt.CursorShape.PointingHandCursor if _box_edge_at(pane, point) else Qt.CursorShape.ArrowCursor


def _grip_at(state: ViewerState, pane: PaneSnapshot, point: Array) -> tuple[int, int | None] | None:
    """The selected box and the handle under the point, or None for its inside. Only a selected box moves."""
    region = state.viewing.selected_region if state.viewing else None
    box = next((box for box in pane.content.boxes if box.editable and box.region == region), None)
    if box is None or region is None:
        return None
    corners = pane.screen.to_screen(box.corners)
    sides = _distances_to_sides(corners, point)
    voxel, axes = pane.voxel_at(point), pane.content.plane.in_plane
    inside = ((box.corners.min(axis=0) <= voxel) & (voxel <= box.corners.max(axis=0)))[axes].all()
    # A small box keeps a middle to be moved by.
    reach = min(_REACH_PIXELS, np.ptp(corners, axis=0).min() / 4) if inside else _REACH_PIXELS
    to_corners = np.abs(handles_of(corners)[:4] - point).max(axis=1)
    if to_corners.min() <= reach:
        return region, int(to_corners.argmin())
    if sides.min() <= reach:
        return region, 4 + int(sides.argmin())
    return (region, None) if inside else None


def _box_edge_at(pane: PaneSnapshot, point: Array) -> BoxOutline | None:
    near = [
        (_distances_to_sides(pane.screen.to_screen(box.corners), point).min(), box)
        for box in pane.content.boxes
        if box.editable
    ]
    distance, box = min(near, key=lambda pair: pair[0], default=(np.inf, None))
    return box if distance <= _REACH_PIXELS else None


def _distances_to_sides(corners: Array, point: Array) -> Array:
    sides = np.roll(corners, -1, axis=0) - corners
    along = np.clip(((point - corners) * sides).sum(axis=1) / (sides**2).sum(axis=1), 0, 1)
    return np.linalg.norm(corners + along[:, None] * sides - point, axis=1)
