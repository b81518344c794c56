"""Moving about in a question's images. A move carries over to linked images and to the other planes."""

from collections.abc import Collection, Iterable

import numpy as np

from medreview.domain.visits import Visit
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.plane import PlaneName, ScreenMap, Viewport, screen_map
from medreview.imaging.windowing import Window
from medreview.viewing import sight
from medreview.viewing.arrangement import Arrangement, PaneSpec
from medreview.viewing.case_view import CaseView, Link
from medreview.viewing.comparison import Comparison
from medreview.viewing.image_view import ImageView
from medreview.viewing.sight import Landmark


class Navigation(Arrangement):
    def __init__(
        self, case: CaseView, views: list[ImageView], visits: list[Visit], boxed: Collection[int]
    ) -> None:
        super().__init__(views, visits, boxed)
        self.case, self.links = case, case.links
        self.comparison = Comparison(views, visits)
        self.is_pointing = False  # The reader has placed the crosshair, so it shows in full.

    def scroll(self, view: ImageView, plane_name: PlaneName, steps: int) -> None:
        assert view.image is not None
        if not view.image.is_volume:
            view.show_frame(int(np.clip(view.frame + steps, 0, view.image.frames - 1)))
            return
        plane, grid = view.plane(plane_name), view.image.grid
        voxel = grid.to_voxel(view.cursor)
        here = plane.slice_at(view.cursor)
        voxel[plane.axis] = here + 0.5
        start = grid.to_lps(voxel)
        voxel[plane.axis] = min(max(here + steps * plane.upwards, 0), plane.slices - 1) + 0.5
        view.cursor = grid.to_lps(voxel)
        self._carry(view, view.cursor - start)
        self._follow_in_other_planes(view, plane_name)

    def move_cursor(self, view: ImageView, lps: Array) -> None:
        shift, view.cursor, self.is_pointing = lps - view.cursor, lps, True
        self._carry(view, shift)
        self._follow_in_other_planes(view, self.active.plane)

    def show_point(self, index: int, lps: Array) -> None:
        """The zoom stays, and a pane pans only if it was looking elsewhere."""
        view = self.comparison.frame_of(index)
        self.move_cursor(view, self.comparison.carried(index, view.index, lps))
        self.is_pointing = False
        self._follow_crosshair(view, PlaneName if view.image and view.image.is_volume else (self.plane,))

    def set_window(self, view: ImageView, window: Window) -> None:
        """Hounsfield units mean the same everywhere. Other images follow in proportion."""
        assert view.image is not None
        before, view.window, view.is_window_chosen = view.window, window, True
        wider = float(np.log2(window.width / before.width))
        darker = (window.level - before.level) / before.width * (-1 if view.image.inverted else 1)
        for other in self._linked(view, Link.WINDOW):
            assert other.image is not None
            absolute = view.image.in_hounsfield_units and other.image.in_hounsfield_units
            other.window = window if absolute else other.window.dragged(wider, darker, other.image.inverted)
            other.is_window_chosen = True

    def set_viewport(self, view: ImageView, plane_name: PlaneName, viewport: Viewport, link: Link) -> None:
        plane = view.plane(plane_name)
        before = view.viewports.get(plane.name, Viewport())
        view.set_viewport(plane_name, viewport)
        view.is_zoom_chosen |= link is Link.ZOOM
        # As shares of the image, because two radiographs rarely have the same number of pixels.
        shift = np.subtract(viewport.pan, before.pan) / plane.extent
        for other in self._linked(view, link):
            its_plane = other.plane(plane_name)
            its = other.viewports.get(its_plane.name, Viewport())
            x, y = its.pan + shift * its_plane.extent
            zoom = its.zoom * viewport.zoom / before.zoom
            other.set_viewport(plane_name, Viewport(zoom, (float(x), float(y))))

    def toggle_invert(self, view: ImageView) -> None:
        view.invert = not view.invert
        for other in self._linked(view, Link.WINDOW):
            other.invert = view.invert

    def turn_to(self, pane: PaneSpec) -> None:
        """Shows another plane large. It was out of sight, so it may be looking elsewhere."""
        self.bring_to_front(pane)
        self._follow_crosshair(self.comparison.frame_of(pane.image), (self.plane,))

    def reset(self) -> None:
        for view in self.views:
            view.window, view.invert = view.first_window, False
            view.is_window_chosen = view.is_zoom_chosen = False
            view.fit(self.plane)
        active = self.views[self.active.image]
        for other in self._linked(active, Link.ZOOM):
            other.look_like(active)

    def _is_in_sight(self, view: ImageView, evidence: Landmark) -> bool:
        """In the main plane: a glimpse in a small one is not enough to judge by."""
        name = self.plane
        if self.enlarged and self.enlarged.plane:
            name = self.enlarged.plane
        frame = self.comparison.frame_of(view.index)
        assert view.image is not None and frame.image is not None
        if frame is not view:  # It is shown aligned, on the later exam's grid.
            corners = view.image.grid.to_lps(box_corners(evidence.low, evidence.high))
            moved = frame.image.grid.to_voxel(self.comparison.carried(view.index, frame.index, corners))
            evidence = Landmark(moved.min(axis=0), moved.max(axis=0), moved.mean(axis=0))
        screen = self._screen(frame, name)
        return evidence.is_in_sight(screen, screen.plane.slice_at(frame.cursor))

    def _screen(self, view: ImageView, name: PlaneName) -> ScreenMap:
        """A plane that has no pane is taken to show the least that any pane would."""
        plane = view.plane(name)
        rect = self._rects.get(PaneSpec(view.index, name))
        width, height = (rect.width, rect.height) if rect else plane.extent
        return screen_map(plane, width, height, view.viewports.get(plane.name, Viewport()))

    def _follow_crosshair(self, view: ImageView, planes: Iterable[PlaneName]) -> None:
        """Pans those of its planes that do not show it."""
        if view.image is None:
            return
        voxel = view.image.grid.to_voxel(view.cursor).clip(0, view.image.grid.size)
        for name in planes:
            if view.plane(name).name in view.viewports:
                screen = self._screen(view, name)
                if not sight.shows(screen, voxel):
                    viewport = sight.around(screen.plane, screen.viewport.zoom, voxel)
                    self.set_viewport(view, name, viewport, Link.PAN)

    def _follow_in_other_planes(self, view: ImageView, moved_in: PlaneName | None) -> None:
        if self.alone is not None:
            self._follow_crosshair(
                view, [pane.plane for pane in self._rects if pane.plane and pane.plane != moved_in]
            )

    def _carry(self, view: ImageView, shift: Array) -> None:
        """By millimetres, not slices. A cursor may leave its scan, so that coming back keeps the offset."""
        if view.image and view.image.is_volume and not self.comparison.matching:
            for other in self._linked(view, Link.SCROLL):
                if other.image and other.image.is_volume:
                    other.cursor = other.cursor + shift

    def _linked(self, view: ImageView, link: Link) -> list[ImageView]:
        return self.case.companions_of(view) if link in self.links else []
