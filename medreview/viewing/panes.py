"""The open sample's images: which panes show them, and how a move in one carries to the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from weakref import WeakKeyDictionary

import numpy as np

from medreview.domain.sample import Region, Sample
from medreview.domain.visits import Visit, differing_views, visits_of
from medreview.evidence.calipers import Caliper, Measurement, read_caliper
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.plane import PlaneName, Viewport
from medreview.imaging.windowing import Window
from medreview.store.samples import StoredSample
from medreview.viewing.comparison import Comparison
from medreview.viewing.image_cache import ImageCache, requests_for
from medreview.viewing.image_view import ImageView

# In the place of a reader, for boxes that are no reader's.
MODEL, OTHER_MODEL, REFERENCE = -1, -2, -3


class Link(StrEnum):
    SCROLL = "scroll"
    ZOOM = "zoom"
    PAN = "pan"
    WINDOW = "window"


@dataclass(frozen=True)
class PaneSpec:
    image: int
    plane: PlaneName | None  # None is the 3D pane.


class Viewing:
    def __init__(self, stored: StoredSample, sample: Sample) -> None:
        self.number, self.original, self.sample = stored.number, stored.sample, sample
        pairs = zip(sample.images, requests_for(stored), strict=True)
        self.views = [ImageView(index, ref, request) for index, (ref, request) in enumerate(pairs)]
        self.visits = visits_of(sample.images)
        self.notice = differing_views(sample.images, self.visits)
        self.comparison = Comparison(self.views, self.visits)
        self.links = set(Link) if self.is_serial else set()
        self.hidden_visits: set[int] = set()
        self.swapped = False
        self.plane = PlaneName.AXIAL  # Of volumes that are side by side.
        self.alone: int | None = 0 if len(self.views) == 1 else None  # The one image that fills the viewer.
        self.enlarged: PaneSpec | None = None  # The one of its panes that does.
        self.active = PaneSpec(0, self.plane)
        self.selected_region: int | None = None  # Has handles, and can be dragged.
        self.highlighted_region: int | None = None  # The evidence of the chosen trace step.
        self.calipers: list[Caliper] = []
        self.readers_regions: list[tuple[Region, int]] = []  # Each with its reader's place among the reads.
        self.models_regions: list[tuple[Region, int]] = []
        self._readings: WeakKeyDictionary[Caliper, Measurement] = WeakKeyDictionary()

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
                has_opened = True
            elif loaded and loaded.masks != view.arrived:
                view.take_masks(loaded, self.sample)
                has_masks = True
        if has_opened and not self.is_loading:
            self._bring_together()
        return has_opened or has_masks

    def choose_series(self, index: int, series: str) -> None:
        self.views[index] = self.views[index].with_series(series)
        self.calipers = [caliper for caliper in self.calipers if caliper.image != index]
        self.comparison.reset()

    def reading_of(self, caliper: Caliper) -> Measurement:
        """Worked out once, since every paint asks."""
        if caliper not in self._readings:
            image = self.views[caliper.image].image
            assert image is not None
            self._readings[caliper] = read_caliper(caliper, image)
        return self._readings[caliper]

    # Panes

    def panes(self) -> list[list[PaneSpec]]:
        """In groups that stay together: one for each visit."""
        if self.enlarged:
            return [[self.enlarged]]
        if self.alone is not None:
            image = self.views[self.alone].image
            planes = (PlaneName.AXIAL, PlaneName.CORONAL, PlaneName.SAGITTAL, None)
            return [
                [PaneSpec(self.alone, plane) for plane in planes[: 4 if image and image.is_volume else 1]]
            ]
        shown = [visit for number, visit in enumerate(self.visits) if number not in self.hidden_visits]
        return [
            [PaneSpec(index, self.plane) for index in visit.images]
            for visit in shown[:: -1 if self.swapped else 1]
        ]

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
        self.active = PaneSpec(index, self.active.plane)

    def show_region(self, region_index: int) -> None:
        region = self.sample.regions[region_index]
        view = self.views[region.image_index]
        self.reveal(view.index)
        if view.span(region.box) is not None:
            self.show_point(view.index, view.centre_of(region.box))

    def show_point(self, index: int, lps: Array) -> None:
        view = self.comparison.frame_of(index)
        self.move_cursor(view, self.comparison.carried(index, view.index, lps))
        for each in (view, *self._linked(view, Link.PAN)):  # A zoomed pane may be looking elsewhere.
            each.viewports.clear()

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

    def move_cursor(self, view: ImageView, lps: Array) -> None:
        shift, view.cursor = lps - view.cursor, lps
        self._carry(view, shift)

    def set_window(self, view: ImageView, window: Window) -> None:
        """Hounsfield units mean the same everywhere. Other images follow in proportion."""
        assert view.image is not None
        before, view.window = view.window, window
        wider = float(np.log2(window.width / before.width))
        darker = (window.level - before.level) / before.width * (-1 if view.image.inverted else 1)
        for other in self._linked(view, Link.WINDOW):
            assert other.image is not None
            absolute = view.image.in_hounsfield_units and other.image.in_hounsfield_units
            other.window = window if absolute else other.window.dragged(wider, darker, other.image.inverted)

    def set_viewport(self, view: ImageView, plane_name: PlaneName, viewport: Viewport, link: Link) -> None:
        plane = view.plane(plane_name)
        before = view.viewports.get(plane.name, Viewport())
        view.viewports[plane.name] = viewport
        # As shares of the image, because two radiographs rarely have the same number of pixels.
        shift = np.subtract(viewport.pan, before.pan) / plane.extent
        for other in self._linked(view, link):
            its_plane = other.plane(plane_name)
            its = other.viewports.get(its_plane.name, Viewport())
            x, y = its.pan + shift * its_plane.extent
            other.viewports[its_plane.name] = Viewport(
                its.zoom * viewport.zoom / before.zoom, (float(x), float(y))
            )

    def toggle_invert(self, view: ImageView) -> None:
        view.invert = not view.invert
        for other in self._linked(view, Link.WINDOW):
            other.invert = view.invert

    def reset(self) -> None:
        for view in self.views:
            view.window, view.invert = view.first_window, False
            view.viewports.clear()

    def _carry(self, view: ImageView, shift: Array) -> None:
        """By millimetres, not slices. A cursor may leave its scan, so that coming back keeps the offset."""
        if view.image and view.image.is_volume:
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
        if not self.is_serial:
            self.links |= {Link.SCROLL, Link.ZOOM, Link.PAN}
        boxed = {region.image_index for region in self.sample.regions}
        leaders = sorted(volumes, key=lambda view: (view.index not in boxed, not view.has_evidence))
        for view in volumes:
            assert view.image is not None
            leader = next(each for each in leaders if each.index in self.visit_of(view.index).images)
            leader = leader if leader.has_evidence else leaders[0]
            if view.image.grid.contains(leader.cursor):
                view.cursor = leader.cursor
