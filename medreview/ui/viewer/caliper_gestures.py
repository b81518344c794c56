"""Drawing and changing measurements. Each is stored on its own image, aligned or not."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from medreview.evidence.calipers import Caliper, Shape, handles_of, lines_of, squared, with_handle_moved
from medreview.imaging.grid import Array
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.view_gestures import REACH_PIXELS, Gesture, distances_to_sides, placement_in
from medreview.viewing.placement import identity_of

_OUTLINE_STEP_PIXELS = 4  # Between the corners of an outline that is drawn freely.


class Grip(NamedTuple):
    caliper: Caliper
    handle: int | None  # The number of a point, or None for all of it.


class _CaliperGesture(Gesture):
    def abandon(self) -> None:
        self.state.measuring.dragged = None

    def on_screen(self, voxels: Array) -> Array:
        return self.pane.screen.to_screen(self.placement.to_pane(voxels))


class _Draw(_CaliperGesture):
    """It goes on with the unfinished measurement, if that is of this shape and on this slice."""

    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array, shape: Shape) -> None:
        super().__init__(state, pane, start)
        placement, begun = self.placement, state.measuring.unfinished
        if begun is None or begun.shape is not shape or not placement.shows(begun):
            image = identity_of(placement.view)
            begun = Caliper(shape, image, placement.axis, self.content.look.frame, np.empty((0, 3)))
        self.begun, self.first = begun, self.own_voxel_at(start)

    def with_points(self, *points: Array) -> Caliper:
        return replace(self.begun, points=np.vstack([self.begun.points, *points]))

    def end_with(self, caliper: Caliper, is_finished: bool) -> None:
        measuring = self.state.measuring
        measuring.dragged = None
        if is_finished:
            measuring.change(added=[caliper])
            self.state.select_caliper(caliper.id)
        else:
            measuring.unfinished = caliper
            self.state.select_caliper(None)


class DrawLines(_Draw):
    """One drag for each line, or for the ellipse's box."""

    def drag(self, point: Array, shift: Array) -> None:
        caliper = self.with_points(self.first, self.own_voxel_at(point))
        if caliper.shape is Shape.AXES and len(caliper.points) == 4:
            caliper = replace(caliper, points=squared(caliper.points, 2, self.placement.grid))
        has_length = not np.allclose(caliper.points[-2], caliper.points[-1])
        self.state.measuring.dragged = caliper if has_length else None

    def finish(self) -> None:
        caliper = self.state.measuring.dragged
        if caliper:
            has_two_lines = caliper.shape in (Shape.AXES, Shape.RATIO)
            self.end_with(caliper, len(caliper.points) == 4 or not has_two_lines)

    def click(self) -> None:
        if len(self.begun.points) == 0:
            grip = caliper_grip_at(self.state, self.pane, self.start)
            if grip is None:
                self.put_crosshair(self.start)
            self.state.select_caliper(grip.caliper.id if grip else None)


class DrawAngle(_Draw):
    """Three clicks. A drag gives the first arm, or places the next point."""

    def drag(self, point: Array, shift: Array) -> None:
        starts = [] if len(self.begun.points) else [self.first]
        self.state.measuring.dragged = self.with_points(*starts, self.own_voxel_at(point))

    def finish(self) -> None:
        if self.state.measuring.dragged:
            self._place(self.state.measuring.dragged)

    def click(self) -> None:
        self._place(self.with_points(self.first))

    def _place(self, caliper: Caliper) -> None:
        arms = np.linalg.norm(np.diff(self.on_screen(caliper.points), axis=0), axis=1)
        if (arms > REACH_PIXELS).all():  # A double click is one point.
            self.end_with(caliper, len(caliper.points) == 3)
        else:
            self.abandon()


class DrawOutline(_Draw):
    """One drag goes all round. Clicks add corners, until one falls on the first or the last."""

    def drag(self, point: Array, shift: Array) -> None:
        measuring = self.state.measuring
        so_far = measuring.dragged or self.with_points(self.first)
        if np.linalg.norm(self.on_screen(so_far.points[-1]) - point) >= _OUTLINE_STEP_PIXELS:
            so_far = replace(so_far, points=np.vstack([so_far.points, self.own_voxel_at(point)]))
        measuring.dragged = so_far

    def finish(self) -> None:
        caliper = self.state.measuring.dragged
        if caliper is None:
            return
        if np.ptp(self.on_screen(caliper.points[len(self.begun.points) :]), axis=0).max() <= REACH_PIXELS:
            self.click()  # The hand slipped.
        else:
            self.end_with(caliper, len(self.begun.points) == 0 and self._encloses(caliper))

    def click(self) -> None:
        self.abandon()
        corners = self.on_screen(self.begun.points)
        if len(corners) == 0 or np.linalg.norm(corners[[0, -1]] - self.start, axis=1).min() > REACH_PIXELS:
            self.end_with(self.with_points(self.first), is_finished=False)
        elif self._encloses(self.begun):
            self.end_with(self.begun, is_finished=True)

    def _encloses(self, caliper: Caliper) -> bool:
        corners = self.on_screen(caliper.points)
        return bool(np.linalg.matrix_rank(corners - corners.mean(axis=0), tol=1) == 2)


class ChangeCaliper(_CaliperGesture):
    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array, grip: Grip) -> None:
        super().__init__(state, pane, start)
        self._before, self._handle = grip
        state.select_caliper(self._before.id)

    def drag(self, point: Array, shift: Array) -> None:
        before, grid = self._before, self.placement.grid
        moved = grid.to_lps(self.own_voxel_at(point)) - grid.to_lps(self.own_voxel_at(self.start))
        if self._handle is None:
            steps = grid.to_voxel(grid.to_lps(before.points) + moved) - before.points
            # It stops at the image's border, and keeps its size.
            room = -before.points.min(axis=0), grid.size - before.points.max(axis=0)
            steps += np.clip(steps.mean(axis=0), *room) - steps.mean(axis=0)
            points = before.points + steps
        else:
            points = with_handle_moved(before, self._handle, moved, grid)
        self.state.measuring.dragged = replace(before, points=points)

    def finish(self) -> None:
        measuring = self.state.measuring
        # It may have been deleted in the middle of the drag.
        if measuring.dragged and self._before in measuring.kept_on(self.placement.view):
            measuring.change([self._before], [measuring.dragged])
        self.abandon()
        self.state.layout_changed.emit()


def caliper_grip_at(state: ViewerState, pane: PaneSnapshot, point: Array) -> Grip | None:
    """A handle before a line, and the selected measurement before the others."""
    placement, measuring = placement_in(state, pane), state.measuring
    if not state.display.overlays or measuring.unfinished:
        return None
    calipers = sorted(measuring.shown_in(placement), key=lambda each: each.id != measuring.selected)
    for caliper in calipers:
        handles = handles_of(caliper)
        places = pane.screen.to_screen(placement.to_pane(caliper.points[handles]))
        distances = np.linalg.norm(places - point, axis=1)
        if distances.min() <= REACH_PIXELS:
            return Grip(caliper, handles[int(distances.argmin())])
    for caliper in calipers:
        for line in lines_of(caliper, placement.grid):
            sides = distances_to_sides(pane.screen.to_screen(placement.to_pane(line)), point)[:-1]
            if sides.min() <= REACH_PIXELS:
                return Grip(caliper, None)
    return None
