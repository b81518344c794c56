"""How one of a sample's images is being looked at."""

from dataclasses import dataclass, field, replace

import numpy as np

from medreview.domain import boxes
from medreview.domain.sample import Box, ImageRef, Sample
from medreview.imaging.colours import Overlay, coloured, is_lesion
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane, PlaneName, Viewport
from medreview.imaging.structure import Structure
from medreview.imaging.windowing import Window
from medreview.viewing.first_view import opening_window, structures_asked_about
from medreview.viewing.image_cache import ImageRequest, LoadedImage

_FEW_STRUCTURES = 5


@dataclass(eq=False)
class ImageView:
    index: int
    ref: ImageRef
    request: ImageRequest
    image: Image | None = None
    own_series: str | None = None  # Known once the reader has chosen another.
    problem: str = ""
    warnings: list[str] = field(default_factory=list)
    overlays: list[Overlay] = field(default_factory=list)
    arrived: frozenset[str] = frozenset()  # The masks that have been read, by the sample's names.
    hidden: set[str] = field(default_factory=set)  # Structures, by name.
    cursor: Array = field(default_factory=lambda: np.zeros(3))  # The crosshair, in LPS.
    has_evidence: bool = False
    window: Window = field(default_factory=lambda: Window(1, 0))
    first_window: Window = field(default_factory=lambda: Window(1, 0))
    invert: bool = False
    frame: int = 0
    viewports: dict[PlaneName | None, Viewport] = field(default_factory=dict)
    _planes: dict[PlaneName, Plane] = field(default_factory=dict)

    @property
    def is_loading(self) -> bool:
        """It lacks its image, or a mask that the question of `request` rests on."""
        return not self.problem and (self.image is None or not self.arrived >= self.request.awaited)

    @property
    def lacks_masks(self) -> bool:
        return not self.problem and any(name not in self.arrived for name, _, _ in self.request.masks)

    @property
    def structures(self) -> list[Structure]:
        """They grow in number as masks arrive."""
        return [overlay.structure for overlay in self.overlays]

    @property
    def visible_overlays(self) -> list[Overlay]:
        return [overlay for overlay in self.overlays if overlay.structure.name not in self.hidden]

    def plane(self, name: PlaneName) -> Plane:
        assert self.image is not None
        if name not in self._planes:
            self._planes[name] = Plane(self.image, name)
        return self._planes[name]

    @property
    def is_other_series(self) -> bool:
        return self.own_series is not None and self.request.series != self.ref.series

    def with_series(self, series: str) -> "ImageView":
        own = self.own_series or (self.image.series if self.image else None)
        request = replace(self.request, series=self.ref.series if series == own else series)
        return ImageView(self.index, self.ref, request, own_series=own)

    def open(self, loaded: LoadedImage, sample: Sample) -> None:
        image, self.problem, self.warnings = loaded.image, loaded.problem, list(loaded.warnings)
        if image is not None and (self.ref.frame or 0) >= image.frames:
            self.problem = f"The sample asks for frame {self.ref.frame}, but the file has {image.frames}."
            return
        self.image = image
        if image is None:
            return
        self.frame = self.ref.frame or 0
        self.window = self.first_window = opening_window(sample, image)
        self.take_masks(loaded, sample)
        asked = structures_asked_about(sample, loaded.structures)
        own = [region.box for region in sample.regions if region.image_index == self.index]
        fitting = [box for box in own if self.span(box) is not None]
        if len(fitting) < len(own):
            self.warnings.append("A box does not fit this image, and is not drawn.")
        marked = asked or sorted(loaded.structures, key=lambda each: not is_lesion(each.name))
        self.cursor = image.grid.centre_lps
        self.has_evidence = bool(fitting or marked)
        if fitting:
            self.cursor = self.centre_of(fitting[0])
        elif marked:
            self.cursor = image.grid.to_lps(marked[0].anchor)

    def take_masks(self, loaded: LoadedImage, sample: Sample) -> None:
        """Adds those that have arrived. It moves nothing, and leaves the reader's switches alone."""
        new = {each.name for each in loaded.structures} - {each.name for each in self.structures}
        self.arrived, self.overlays = loaded.masks, coloured(loaded.structures)
        self.warnings += [warning for warning in loaded.warnings if warning not in self.warnings]
        asked = structures_asked_about(sample, loaded.structures)
        if asked and max(len(loaded.structures), len(self.request.masks)) > _FEW_STRUCTURES:
            self.hidden |= new - {each.name for each in asked}

    def span(self, box: Box) -> tuple[Array, Array] | None:
        """A box's corners in three dimensions; None if it is of the wrong kind, or wholly outside."""
        if self.image is None or (len(box) == 4 and self.image.is_volume):
            return None
        first, last = boxes.corners(box)
        low, high = np.array([*first, 0][:3], float), np.array([*last, 1][:3], float)
        return (low, high) if (high > 0).all() and (low < self.image.grid.size).all() else None

    def centre_of(self, box: Box) -> Array:
        span = self.span(box)
        assert span is not None and self.image is not None
        grid = self.image.grid
        return grid.to_lps(grid.nearest_index((span[0] + span[1]) / 2) + 0.5)
