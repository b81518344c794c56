"""The open sample's images: which panes show them, and how a move in one carries to the others."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from medreview.domain.sample import Region, Sample
from medreview.domain.visits import Visit, differing_views, visits_of
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.plane import PlaneName, ScreenMap, Viewport
from medreview.imaging.windowing import Window
from medreview.store.samples import StoredSample
from medreview.viewing import sight
from medreview.viewing.case_view import CaseView, Link
from medreview.viewing.comparison import Comparison, Mode
from medreview.viewing.image_cache import ImageCache, requests_for
from medreview.viewing.image_view import ImageView
from medreview.viewing.layouts import Rect
from medreview.viewing.sight import Evidence

# In the place of a reader, for boxes that are no reader's.
MODEL, OTHER_MODEL, REFERENCE = -1, -2, -3


@dataclass(frozen=True)
class PaneSpec:
    image: int
    plane: PlaneName | None  # None is the 3D pane.


class Viewing:
    """One question on its images. What outlasts the question is in `case`, and in each view."""

    def __init__(self, stored: StoredSample, sample: Sample, case: CaseView) -> None:
        self.number, self.original, self.sample, self.case = stored.number, stored.sample, sample, case
        views = case.views_for(sample.images, requests_for(stored))
        self.keys, self.views = list(views), list(views.values())
        self.visits = visits_of(sample.images)
        self.notice = differing_views(sample.images, self.visits)
        self.comparison = Comparison(self.views, self.visits)
        self.links = case.links
        if self.is_serial and not case.has_first_links:
            case.has_first_links = True
            self.links |= set(Link)
        self.hidden_visits: set[int] = set()
        self.swapped = False
        self.plane = PlaneName.AXIAL  # Of the large pane, or of volumes that are side by side.
        self._is_plane_set = False
        self.alone: int | None = 0 if len(self.views) == 1 else None  # The one image that fills the viewer.
        self.enlarged: PaneSpec | None = None  # The one of its panes that does.
        self._front_image = self._first_in_front()
        self.active = self.front
        self.is_pointing = False  # The reader has placed the crosshair, so it shows in full.
        self.selected_region: int | None = None  # Has handles, and can be dragged.
        self.highlighted_region: int | None = None  # The evidence of the chosen trace step.
        self.readers_regions: list[tuple[Region, int]] = []  # Each with its reader's place among the reads.
        self.models_regions: list[tuple[Region, int]] = []
        self._rects: Mapping[PaneSpec, Rect] = {}  # Of the panes on screen.
        self._large: list[PaneSpec] = []
        self._new = {view.index for view in self.views if view.image is None}  # To the case's view.
        self._may_move = len(self._new) < len(self.views)
        for index in {region.image_index for region in sample.regions}:
            if self.views[index].is_other_series:  # Boxes show only on the series that they were drawn on.
                self.choose_series(index, self.views[index].own_series)
        for view in self.views:
            if view.image:
                view.ask(sample)

    def follow(self, before: "Viewing") -> None:
        """Takes over the panes of the question before, as far as this one has its images."""
        self.swapped, self.plane, self._is_plane_set = before.swapped, before.plane, before._is_plane_set
        if self.has_images_of(before):
            self.alone, self.enlarged, self.active = before.alone, before.enlarged, before.active
            self.hidden_visits, self._front_image = before.hidden_visits, before._front_image
            self.comparison = before.comparison
            self.comparison.views = self.views
            return
        before.comparison.switch(Mode.OFF, before.active.image)  # Each gets its own crosshair back.
        for old in before.views:
            self.case.views[before.keys[old.index]].cursor = old.cursor
        was_in_front = before.keys[before.front.image] if before.views else None
        if was_in_front in self.keys and was_in_front != before.keys[before._first_in_front()]:
            self._front_image = self.keys.index(was_in_front)  # The reader had put it there.
        self.active = self.front
        if before.enlarged and len(self.views) > 1 and before.keys[before.enlarged.image] in self.keys:
            self.enlarged = PaneSpec(self.keys.index(before.keys[before.enlarged.image]), self.plane)

    def has_images_of(self, other: "Viewing") -> bool:
        series = [[view.request.series for view in each.views] for each in (self, other)]
        return self.keys == other.keys and self.visits == other.visits and series[0] == series[1]

    def leave(self) -> None:
        """Hands the case what is held here by an image's index."""
        for earlier, (later, alignment) in self.comparison.results.items():
            self.case.alignments[self.keys[earlier], self.keys[later]] = alignment

    def recall_alignments(self) -> None:
        """Those that another question of the case waited for, if they are all that this one needs."""
        pairs = [(earlier.index, later.index) for earlier, later in self.comparison.pairs()]
        known = self.case.alignments
        if all((self.keys[earlier], self.keys[later]) in known for earlier, later in pairs):
            self.comparison.results = {
                earlier: (later, known[self.keys[earlier], self.keys[later]]) for earlier, later in pairs
            }

    @property
    def active_image(self) -> Image | None:
        return self.views[self.active.image].image if self.views else None

    @property
    def is_serial(self) -> bool:
        return len(self.visits) > 1

    @property
    def is_loading(self) -> bool:
        return any(view.is_loading for view in self.views)

    @property
    def is_broken(self) -> bool:
        return any(view.problem for view in self.views)

    def collect(self, cache: ImageCache) -> bool:
        """Takes the images and masks that have arrived, and says whether there were any."""
        has_opened = has_masks = False
        for view in self.views:
            loaded = cache.get(view.request) if view.is_loading or view.lacks_masks else None
            if loaded and view.image is None:
                view.open(loaded, self.sample)
                self._take_plane_from(view)
                has_opened = True
            elif loaded and (loaded.masks != view.arrived or loaded.problem):
                view.take_masks(loaded, self.sample)
                has_masks = True
        if self._new and not self.is_loading:
            self._bring_together()
            self._new = set()
        return has_opened or has_masks

    def choose_series(self, index: int, series: str | None) -> None:
        key = self.keys[index]
        self.views[index] = self.case.views[key] = self.views[index].with_series(series)
        self._new.add(index)
        self.case.alignments = {pair: each for pair, each in self.case.alignments.items() if key not in pair}
        self.comparison.reset()

    # Panes

    @property
    def front(self) -> PaneSpec:
        """The pane that is large where not all are."""
        return PaneSpec(self._front_image if self.alone is None else self.alone, self.plane)

    def panes(self) -> list[list[PaneSpec]]:
        """All that a layout may show, in groups that stay together: one for each visit."""
        if self.alone is not None:
            image = self.views[self.alone].image
            planes = (PlaneName.AXIAL, PlaneName.CORONAL, PlaneName.SAGITTAL, None)
            if image and image.is_volume:
                return [[PaneSpec(self.alone, plane) for plane in planes]]
            return [[self.front]]
        shown = [visit for number, visit in enumerate(self.visits) if number not in self.hidden_visits]
        return [
            [PaneSpec(index, self.plane) for index in visit.images]
            for visit in shown[:: -1 if self.swapped else 1]
        ]

    def hang_at(self, rects: Mapping[PaneSpec, Rect], small: Collection[PaneSpec]) -> None:
        """Told by whoever lays the panes out."""
        self._rects, self._large = rects, [pane for pane in rects if pane not in small]
        if rects and self.active not in rects:
            own = (pane for pane in (*self._large, *rects) if pane.image == self.active.image)
            self.active = next(own, self._large[0])

    def bring_to_front(self, pane: PaneSpec) -> None:
        is_turned = pane.plane not in (self.plane, None)
        self._front_image, self.plane, self.active = pane.image, pane.plane or self.plane, pane
        if self.enlarged:
            self.enlarged = pane
        if is_turned:
            self._follow_crosshair(self.comparison.frame_of(pane.image), (self.plane,))

    def page(self) -> None:
        """Each pane in turn fills the viewer. After the last, they all show again."""
        panes = [pane for group in self.panes() for pane in group]
        if self.enlarged in panes:
            following = panes[panes.index(self.enlarged) + 1 :]
            self.enlarged = following[0] if following else None
        elif any(
            pane.plane and pane not in self._rects for pane in panes
        ):  # This layout has no room for all.
            start = panes.index(self.front) if self.front in panes else 0
            waiting = (pane for pane in (*panes[start:], *panes) if pane.plane and pane not in self._rects)
            self.bring_to_front(next(waiting))
        elif len(panes) > 1:
            self.enlarged = panes[0]
        if self.enlarged:
            self.active = self.enlarged

    def step_image(self, steps: int) -> None:
        panes = [pane for group in self.panes() for pane in group]
        place = panes.index(self.active) + steps if self.active in panes else 0
        if 0 <= place < len(panes):
            self.bring_to_front(panes[place])

    def toggle_enlarged(self, pane: PaneSpec) -> None:
        """Enlarges a pane, or goes back to all of them."""
        if self.enlarged:
            self.enlarged = None
        elif sum(map(len, self.panes())) > 1:
            self.enlarged = pane
        elif len(self.views) > 1:
            self.alone = None

    def toggle_alone(self) -> None:
        """Between all the images, and the active one in three planes and 3D."""
        if len(self.views) > 1:
            self.alone, self.enlarged = self.active.image if self.alone is None else None, None

    def visit_of(self, index: int) -> Visit:
        return next(visit for visit in self.visits if index in visit.images)

    def reveal(self, index: int) -> None:
        self.hidden_visits.discard(self.visits.index(self.visit_of(index)))
        if self.alone is not None:
            self.alone = index
        if self.enlarged and self.enlarged.image != index:
            self.enlarged = PaneSpec(index, self.enlarged.plane)
        if all(pane.image != index for pane in self._large):
            self._front_image = index
        self.active = PaneSpec(index, self.active.plane)

    def show_region(self, region_index: int) -> None:
        """Nothing moves for a box that is in sight."""
        region = self.sample.regions[region_index]
        view = self.views[region.image_index]
        self.reveal(view.index)
        span = view.span(region.box)
        if span is not None and not self._is_in_sight(view, view.box_evidence(span)):
            self.show_point(view.index, view.centre_of(region.box))

    def show_point(self, index: int, lps: Array) -> None:
        """The zoom stays, and a pane pans only if it was looking elsewhere."""
        view = self.comparison.frame_of(index)
        self.move_cursor(view, self.comparison.carried(index, view.index, lps))
        self.is_pointing = False
        self._follow_crosshair(view, PlaneName if view.image and view.image.is_volume else (self.plane,))

    def bring_evidence_into_sight(self) -> bool:
        """Once for a question that follows another, when its panes are laid out. Says whether it moved."""
        if self.is_loading or not self._may_move:
            return False
        self._may_move = False
        boxed = {region.image_index for region in self.sample.regions}
        marked = [view for view in self.views if view.evidence and (view.index in boxed or not boxed)]
        shown = [view for view in marked if any(pane.image == view.index for pane in self._large)]
        if not marked or any(self._is_in_sight(view, each) for view in shown for each in view.evidence):
            return False
        view = (shown or marked)[0]
        assert view.image is not None
        if not shown:
            self.reveal(view.index)
        if not any(self._is_in_sight(view, each) for each in view.evidence):
            self.show_point(view.index, view.image.grid.to_lps(view.evidence[0].anchor))
        return True

    def _is_in_sight(self, view: ImageView, evidence: Evidence) -> bool:
        """In the main plane: a glimpse in a small one is not enough to judge by."""
        name = self.plane
        if self.enlarged and self.enlarged.plane:
            name = self.enlarged.plane
        frame = self.comparison.frame_of(view.index)
        assert view.image is not None and frame.image is not None
        if frame is not view:  # It is shown aligned, on the later exam's grid.
            corners = view.image.grid.to_lps(box_corners(evidence.low, evidence.high))
            moved = frame.image.grid.to_voxel(self.comparison.carried(view.index, frame.index, corners))
            evidence = Evidence(moved.min(axis=0), moved.max(axis=0), moved.mean(axis=0))
        screen = self._screen(frame, name)
        return evidence.is_in_sight(screen, screen.plane.slice_at(frame.cursor))

    def _screen(self, view: ImageView, name: PlaneName) -> ScreenMap:
        """A plane that has no pane is taken to show the least that any pane would."""
        plane = view.plane(name)
        rect = self._rects.get(PaneSpec(view.index, name))
        width, height = (rect.width, rect.height) if rect else plane.extent
        return ScreenMap(plane, width, height, view.viewports.get(plane.name, Viewport()))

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

    def _first_in_front(self) -> int:
        """The latest visit's first image, unless the boxes are all on others."""
        latest_first = [index for visit in reversed(self.visits) for index in visit.images]
        boxed = {region.image_index for region in self.sample.regions}
        return next((index for index in latest_first if index in boxed or not boxed), 0)

    def _take_plane_from(self, view: ImageView) -> None:
        """A case opens in the plane in which its first volume was scanned."""
        if not self._is_plane_set and view.image and view.image.is_volume:
            self._is_plane_set, self.plane = True, view.own_plane
            self.active = PaneSpec(self.active.image, self.plane)

    # Moves, which carry over to linked images

    def scroll(self, view: ImageView, plane_name: PlaneName, steps: int) -> None:
        assert view.image is not None
        if not view.image.is_volume:
            view.frame = int(np.clip(view.frame + steps, 0, view.image.frames - 1))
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

    def reset(self) -> None:
        for view in self.views:
            view.window, view.invert = view.first_window, False
            view.is_window_chosen = False
            view.fit(self.plane)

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

    def _linked(self, view: ImageView, link: Link) -> Iterator[ImageView]:
        if link in self.links:
            yield from (other for other in self.views if other is not view and other.image)

    def _bring_together(self) -> None:
        """Sequences of one visit open at one point; another visit does unless it has evidence of its own."""
        volumes = [view for view in self.views if view.image and view.image.is_volume]
        if len(volumes) < 2:
            return
        if not self.case.has_first_links:
            self.case.has_first_links = True
            self.links |= {Link.SCROLL, Link.ZOOM, Link.PAN}
        boxed = {region.image_index for region in self.sample.regions}
        leaders = sorted(
            volumes,
            key=lambda view: (view.index in self._new, view.index not in boxed, not view.has_evidence),
        )
        for view in (each for each in volumes if each.index in self._new):
            assert view.image is not None
            leader = next(each for each in leaders if each.index in self.visit_of(view.index).images)
            leader = leader if leader.has_evidence else leaders[0]
            if view.image.grid.contains(leader.cursor):
                view.cursor = leader.cursor
            view.look_like(leaders[0])
