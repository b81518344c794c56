"""What a drag or a click does to the mask being edited."""

from functools import partial

import numpy as np

from medreview.domain.progress import Progress
from medreview.evidence import lesion_editing
from medreview.imaging import mask_drafting, mask_shapes
from medreview.imaging.grid import Array
from medreview.imaging.mask_drafting import Drawn
from medreview.imaging.mask_editing import Patch, box_of
from medreview.imaging.structure import Structure
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.view_gestures import Gesture
from medreview.viewing.mask_list import spoken
from medreview.viewing.mask_session import editable_masks


class _MaskGesture(Gesture):
    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array) -> None:
        super().__init__(state, pane, start)
        assert state.editor.session is not None
        self.editor, self.session = state.editor, state.editor.session
        self.mask, self.grid, self.axis = self.session.mask, self.session.image.grid, pane.content.plane.axis
        self.points = [self.voxel_at(start)]
        self.editor.stroking = pane.spec

    def voxel_at(self, point: Array) -> Array:
        """On the slice of the press. It may lie beyond the image."""
        return self.pane.screen.to_voxel(point, self.content.slice_index)

    def drag_to(self, pane: PaneSnapshot, point: Array) -> None:
        """Only this pane follows the mouse. The others follow on release."""
        if not np.array_equal(point, self.last):
            self.pane, self.last = pane, point
            self.points.append(self.voxel_at(point))
            self.extend()

    def release(self, pane: PaneSnapshot, point: Array) -> None:
        self.drag_to(pane, point)
        self.editor.stroking = self.editor.trail = None
        self.has_moved = True  # Even a click must not make the pane large.
        self.finish()
        self.state.content_changed.emit()

    def abandon(self) -> None:
        self.editor.stroking = self.editor.trail = None
        self.mask.abandon()

    def extend(self) -> None:
        """After a point was added."""

    def say(self, problem: str) -> None:
        self.state.remarked.emit(problem, True)


class Paint(_MaskGesture):
    def __init__(
        self, state: ViewerState, pane: PaneSnapshot, start: Array, adds: bool, in_range: bool = False
    ) -> None:
        super().__init__(state, pane, start)
        self._adds, self._in_range = adds, in_range
        self._drawn: list[Drawn] = []
        self.extend()

    def extend(self) -> None:
        brush, ends = self.editor.brush, self.points[-2:]
        axis = None if brush.is_ball and self.session.image.is_volume else self.axis
        patch = mask_shapes.swept(self.grid, ends[0], ends[-1], self.editor.radius, axis)
        if self._in_range:
            patch = mask_shapes.within_values(
                patch, self.session.image, self.session.view.frame, *brush.values
            )
        if not patch.voxels.any():
            return
        (self.mask.add if self._adds else self.mask.remove)(patch)
        if axis is not None:
            self._drawn.append(Drawn(axis, patch, self._adds))

    def finish(self) -> None:
        self.editor.finish(self._drawn)


class Cut(_MaskGesture):
    def __init__(self, state: ViewerState, pane: PaneSnapshot, start: Array, is_deep: bool = False) -> None:
        super().__init__(state, pane, start)
        self._is_deep = is_deep

    def extend(self) -> None:
        self.editor.trail = np.array([*self.points, self.points[0]])

    def finish(self) -> None:
        patch = mask_shapes.lassoed(self.grid, np.array(self.points), self.axis)
        if self._is_deep:
            self.mask.remove(mask_shapes.through_slices(patch, self.axis, 0, self.grid.size[self.axis]))
        else:
            self.mask.remove(patch)
        if not self.editor.finish([] if self._is_deep else [Drawn(self.axis, patch, False)]):
            self.say("Nothing was cut. Drag all round the part to cut away.")


class OutlineFromBox(_MaskGesture):
    def extend(self) -> None:
        corners = np.array([self.points[0], self.points[0], self.points[-1], self.points[-1], self.points[0]])
        across = self.content.plane.in_plane[0]
        corners[[1, 3], across] = corners[[3, 1], across]
        self.editor.trail = corners

    def finish(self) -> None:
        first, last = np.clip([self.points[0], self.points[-1]], 0, self.grid.size)
        if np.abs(last - first)[self.content.plane.in_plane].min() < 2:
            self.say("Drag a box that just holds the lesion, on the slice where it is largest.")
            return
        centre, radii, low, high = mask_drafting.box_to_search(self.grid, first, last, self.axis)
        # As the reader has windowed it, so that the edge found is one that shows.
        window, view = self.content.look.window, self.session.view
        box = self.session.image.shown_pixels[view.frame][box_of(low, high)]

        def outline(progress: Progress) -> Patch:
            values = box.mean(axis=-1) if self.session.image.is_colour else box
            seen = values.clip(window.level - window.width / 2, window.level + window.width / 2)
            return self.editor.worker.call(
                progress, mask_drafting.outline_from_box, seen, low, centre, radii, self.grid.spacing
            )

        self.editor.run("Outlining…", outline, self._add)

    def _add(self, patch: Patch) -> str:
        self.mask.add(patch)
        where = " on each slice" if self.session.image.is_volume else ""
        return f"This outline is a draft. Check it{where}, and correct it with the brush and the eraser."


class Split(_MaskGesture):
    def extend(self) -> None:
        self.editor.trail = np.array(self.points)

    def finish(self) -> None:
        structure, line = self.session.latest[self.session.name], np.array(self.points)
        if structure is None or len(line) < 2:
            self.say("Draw a line across the lesion that you want to split.")
            return

        def gap(progress: Progress) -> Patch:
            return self.editor.worker.call(
                progress, lesion_editing.gap_along, structure, self.grid, line, self.axis
            )

        self.editor.run("Splitting…", gap, self._remove)

    def _remove(self, patch: Patch) -> str:
        self.mask.remove(patch)
        return "Split the lesion along your line."


class _OnLesion(_MaskGesture):
    """A click inside an outline."""

    def finish(self) -> None:
        voxel = self.points[0]
        is_inside = self.grid.contains(self.grid.to_lps(voxel)) and self.mask.holds(voxel)
        structure = self.session.latest[self.session.name] if is_inside else None
        if structure is None:
            self.say(f"Click inside an outline of “{spoken(self.session.name)}”.")
        else:
            self.clicked(structure, voxel)

    def clicked(self, structure: Structure, voxel: Array) -> None:
        raise NotImplementedError

    def lesion_at(self, structure: Structure, voxel: Array, progress: Progress) -> Patch:
        return self.editor.worker.call(progress, lesion_editing.lesion_at, structure, self.grid, voxel)


class RemoveLesion(_OnLesion):
    def clicked(self, structure: Structure, voxel: Array) -> None:
        self.editor.run("Removing…", partial(self.lesion_at, structure, voxel), self._remove)

    def _remove(self, patch: Patch) -> str:
        self.mask.remove(patch)
        return "Removed it, on all its slices." if self.session.image.is_volume else "Removed it."


class Reclassify(_OnLesion):
    def clicked(self, structure: Structure, voxel: Array) -> None:
        other = lesion_editing.mask_of_other_kind(self.session.name, editable_masks(self.session.view))
        if other:
            self.editor.run("Moving…", partial(self.lesion_at, structure, voxel), partial(self._move, other))

    def _move(self, other: str, patch: Patch) -> str:
        self.mask.remove(patch)
        self.session.mask_named(other).add(patch)
        return f"Moved the lesion to “{spoken(other)}”. Check and approve both masks."


class Join(_OnLesion):
    def clicked(self, structure: Structure, voxel: Array) -> None:
        first, radius = self.editor.first_click, self.editor.radius
        if first is None:
            self.editor.first_click = voxel
            self.state.layout_changed.emit()
            return
        self.editor.first_click = None

        def bridge(progress: Progress) -> Patch:
            return self.editor.worker.call(
                progress, lesion_editing.bridge_between, structure, self.grid, first, voxel, radius
            )

        self.editor.run("Joining…", bridge, self._add)

    def _add(self, patch: Patch) -> str:
        self.mask.add(patch)
        return "Joined them where they come close, by a bridge as wide as the brush."
