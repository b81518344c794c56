"""How one image is being looked at, and what the open question shows on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from medreview.domain import boxes
from medreview.domain.sample import Box, ImageRef, Sample
from medreview.imaging.colours import Overlay, coloured, is_lesion
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane, PlaneName, Viewport
from medreview.imaging.stored_masks import content_digest
from medreview.imaging.structure import Lesion, Structure
from medreview.imaging.windowing import Window
from medreview.viewing import sight
from medreview.viewing.first_view import opening_window, structures_asked_about
from medreview.viewing.image_cache import ImageRequest, LoadedImage
from medreview.viewing.sight import Landmark

_FEW_STRUCTURES = 5
_OLD_COLOUR = 0xFFFFFF
_THICK = 2  # Times the size of a pixel.
_LEAST_WORTH_ZOOMING = 1.05
# By image and not by view, so that a case which was prepared ahead finds them made.
_PLANES: WeakKeyDictionary[Image, dict[PlaneName, Plane]] = WeakKeyDictionary()


@dataclass(eq=False)
class ImageView:
    index: int
    ref: ImageRef
    request: ImageRequest
    # The case's: these stay put from question to question.
    image: Image | None = None
    own_series: str | None = None  # Known once the reader has chosen another.
    cursor: Array = field(default_factory=lambda: np.zeros(3))  # The crosshair, in LPS.
    window: Window = field(default_factory=lambda: Window(1, 0))
    is_window_chosen: bool = False  # By the reader. Until then it is the one that each question needs.
    is_zoom_chosen: bool = False
    invert: bool = False
    frame: int = 0
    viewports: dict[PlaneName | None, Viewport] = field(default_factory=dict)
    # These last while the questions list the same masks.
    problem: str = ""
    file_warnings: list[str] = field(default_factory=list)
    overlays: list[Overlay] = field(default_factory=list)  # With the edits in place.
    filed: Sequence[Structure] = ()  # As the files have them.
    edits: dict[str, Structure | None] = field(default_factory=dict)  # By mask name. None is an empty mask.
    checked: str | None = None  # The mask that is open as evidence. All others recede.
    readers_outlines: list[Overlay] = field(default_factory=list)  # Of that mask, for an adjudicator.
    _contents: dict[tuple[Structure, ...], str] = field(default_factory=dict)
    arrived: frozenset[str] = frozenset()  # The masks that have been read, by the sample's names.
    hidden: set[str] = field(default_factory=set)  # Structures, by name.
    chosen_lesion: Lesion | None = None  # The one that the reader last went to.
    # The question's.
    asked: set[str] = field(default_factory=set)  # The structures that it names.
    forward: set[str] = field(default_factory=set)  # Those that it is most about. The others recede.
    evidence: list[Landmark] = field(default_factory=list)  # Its boxes here, or else those structures.
    first_window: Window = field(default_factory=lambda: Window(1, 0))
    _has_stray_box: bool = False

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
    def warnings(self) -> list[str]:
        if self._has_stray_box:
            return [*self.file_warnings, "A box does not fit this image, and is not drawn."]
        return self.file_warnings

    @property
    def has_evidence(self) -> bool:
        return bool(self.evidence or self.overlays)

    @property
    def visible_overlays(self) -> list[Overlay]:
        if self.checked is not None:
            return self._around_checked(self.checked)
        shown = [overlay for overlay in self.overlays if overlay.structure.name not in self.hidden]
        if not any(overlay.structure.name in self.forward for overlay in shown):
            return shown
        return [overlay if overlay.structure.name in self.forward else overlay.behind for overlay in shown]

    def structures_of(self, mask: str) -> list[Structure]:
        return [each for each in self.structures if each.mask == mask]

    def filed_as(self, mask: str) -> list[Structure]:
        return [each for each in self.filed if each.mask == mask]

    def dotted(self, mask: str) -> list[Overlay]:
        return [Overlay(each, _OLD_COLOUR, is_old=True) for each in self.filed_as(mask)]

    def problem_with(self, mask: str) -> str:
        """Why it cannot be shown. A mask that failed to be read must never pass for an empty one."""
        if self.is_other_series:
            return "This is not the series that the mask was drawn on."
        failures = (each for each in self.file_warnings if each.startswith(f"Mask {mask}: "))
        return self.problem or ("" if self.filed_as(mask) else next(failures, ""))

    def content_of(self, mask: str) -> str | None:
        """The digest by which a decision names it, once it has been read."""
        if self.image is None or mask not in self.arrived or self.problem_with(mask):
            return None
        filed = tuple(self.filed_as(mask))
        if filed not in self._contents:
            self._contents[filed] = content_digest(self.image, filed)
        return self._contents[filed]

    def show_edits(self, edits: dict[str, Structure | None]) -> bool:
        """In the place of those masks. Says whether anything changed."""
        if edits == self.edits:
            return False
        self.edits = edits
        self._colour()
        chosen, lesions = self.chosen_lesion, [lesion for each in self.structures for lesion in each.lesions]
        if chosen and chosen not in lesions:
            same = (each for each in lesions if each.name == chosen.name and each.voxels_shared_with(chosen))
            self.chosen_lesion = next(same, chosen)
        return True

    def plane(self, name: PlaneName) -> Plane:
        assert self.image is not None
        planes = _PLANES.setdefault(self.image, {})
        if name not in planes:
            planes[name] = Plane(self.image, name)
        return planes[name]

    @property
    def own_plane(self) -> PlaneName:
        """The one in which it was scanned, where thick slices tell."""
        assert self.image is not None
        spacing = self.image.grid.spacing
        thick = (name for name in PlaneName if spacing[self.plane(name).axis] >= _THICK * sorted(spacing)[1])
        return next(thick, PlaneName.AXIAL) if self.image.is_volume else PlaneName.AXIAL

    @property
    def scrolls(self) -> bool:
        return self.image is not None and (self.image.is_volume or self.image.frames > 1)

    @property
    def is_other_series(self) -> bool:
        return self.own_series is not None and self.request.series != self.ref.series

    def with_series(self, series: str | None) -> "ImageView":
        own = self.own_series or (self.image.series if self.image else None)
        request = replace(self.request, series=self.ref.series if series == own else series)
        return ImageView(self.index, self.ref, request, own_series=own)

    def listed_as(self, index: int, ref: ImageRef, request: ImageRequest) -> "ImageView":
        """For another question. Unless that lists the image just so, it gets none of these masks."""
        if (index, ref, request.masks) == (self.index, self.ref, self.request.masks):
            self.request = replace(request, series=self.request.series)  # It may wait for other masks.
            return self
        return replace(
            self,
            index=index,
            ref=ref,
            request=replace(request, series=self.request.series),
            arrived=frozenset(),
            file_warnings=list(self.image.warnings) if self.image else [],
            overlays=[],
            filed=(),
            edits={},
            checked=None,
            readers_outlines=[],
            _contents={},
            hidden=set(),
            chosen_lesion=None,
            asked=set(),
            forward=set(),
            evidence=[],
            _has_stray_box=False,
        )

    def open(self, loaded: LoadedImage, sample: Sample) -> None:
        image, self.problem, self.file_warnings = loaded.image, loaded.problem, list(loaded.warnings)
        if image is not None and (self.ref.frame or 0) >= image.frames:
            self.problem = f"The sample asks for frame {self.ref.frame}, but the file has {image.frames}."
            return
        self.image = image
        if image is not None:
            self.frame = self.ref.frame or 0
            self.take_masks(loaded, sample)
            self._open_at_evidence()
            drawn_on = [frame for each in self.structures for frame, _ in each.by_frame]
            if drawn_on and self.ref.frame is None and not sample.regions:
                self.show_frame(min(drawn_on))

    def show_frame(self, frame: int) -> None:
        """A volume of another kind brings its own window, whatever the reader chose for this one."""
        before, self.frame = self.frame, frame
        if self.image and self.image.window_at(frame) != self.image.window_at(before):
            self.window = self.first_window = self.image.window_at(frame)
            self.is_window_chosen = False

    def take_masks(self, loaded: LoadedImage, sample: Sample) -> None:
        """Adds those that have arrived, and moves nothing."""
        if loaded.image is None:  # The cache had let go of it, and the file has gone since.
            self.image, self.problem = None, loaded.problem
            return
        new = {each.name for each in loaded.structures} - {each.name for each in self.filed}
        self.arrived, self.filed = loaded.masks, loaded.structures
        self._colour()
        self.file_warnings = list(loaded.warnings)
        hidden = self.hidden - new
        self.ask(sample)
        if self.asked and self._has_many_masks:
            self.hidden = hidden | {name for name in new - self.asked if not is_lesion(name)}

    def ask(self, sample: Sample) -> None:
        """Brings this question's masks forward, and moves nothing."""
        assert self.image is not None
        about = (
            sample.replace(question=self.checked, anatomy=None, regions=(), trace=())
            if self.checked
            else sample
        )
        self.first_window = opening_window(about, self.image, self.frame)
        if not self.is_window_chosen:
            self.window = self.first_window
        asked = structures_asked_about(sample, self.structures)
        names = {each.name for each in asked}
        if asked and names != self.asked and self._has_many_masks:
            self.hidden = {each.name for each in self.structures if not is_lesion(each.name)}
        self.asked, self.hidden = names, self.hidden - names
        spans = [self.span(region.box) for region in sample.regions if region.image_index == self.index]
        self._has_stray_box = any(span is None for span in spans)
        boxed = [self.box_evidence(span) for span in spans if span is not None]
        # A question on the liver's lesions is not answered on a slice with only liver.
        lesions = [each for each in asked if is_lesion(each.name)]
        self.forward = {each.name for each in lesions or asked}
        self.evidence = boxed or [_mask_evidence(each) for each in lesions or asked]

    def set_viewport(self, plane_name: PlaneName, viewport: Viewport) -> None:
        """A volume's planes share their zoom. The other two zoom about the crosshair."""
        assert self.image is not None
        self.viewports[self.plane(plane_name).name] = viewport
        for name in PlaneName if self.image.is_volume else ():
            before = self.viewports.get(name, Viewport())
            if before.zoom != viewport.zoom:
                point = sight.offset_of(self.plane(name), self.image.grid.to_voxel(self.cursor))
                x, y = point + (before.pan - point) * before.zoom / viewport.zoom
                self.viewports[name] = Viewport(viewport.zoom, (float(x), float(y)))

    def bring_forward(self, names: set[str]) -> None:
        """Shows these structures as boldly as the question's own."""
        self.hidden = self.hidden - names
        if self.forward:
            self.forward = self.forward | names

    def fit(self, plane_name: PlaneName, evidence: Landmark | None = None) -> None:
        """The zoom and pan at which a case opens. A picture shows whole."""
        self.viewports = {}
        image = self.image
        if image is None or not image.is_volume:
            return
        body, marked = sight.body_corners(image), None
        if evidence and image.calibrated:
            marked = box_corners(evidence.low, evidence.high)
        zoom = sight.opening_zoom(self.plane(plane_name), body, marked)
        if zoom < _LEAST_WORTH_ZOOMING:
            return
        point = image.grid.to_voxel(self.cursor)
        for name in PlaneName:
            centre = marked.mean(axis=0) if marked is not None and name is plane_name else point
            self.viewports[name] = sight.around(self.plane(name), zoom, centre, body)

    def look_like(self, other: "ImageView") -> None:
        """Takes another's zoom and pan: a picture by shares of its size, a volume by millimetres."""
        assert self.image is not None and other.image is not None
        if other is self or self.image.is_volume != other.image.is_volume:
            return
        if not self.image.is_volume:
            seen = other.viewports.get(None, Viewport())
            x, y = seen.pan / other.plane(PlaneName.AXIAL).extent * self.plane(PlaneName.AXIAL).extent
            self.viewports = {None: Viewport(seen.zoom, (float(x), float(y)))}
        elif self.image.calibrated and other.image.calibrated:
            self._take_scale_of(other)

    def take_window_of(self, other: "ImageView") -> None:
        """Hounsfield units mean the same everywhere. Other images keep the window of their own file."""
        self.invert = other.invert
        if other.is_window_chosen and all(
            each.image and each.image.in_hounsfield_units for each in (self, other)
        ):
            self.window, self.is_window_chosen = other.window, True

    def _take_scale_of(self, other: "ImageView") -> None:
        """With the crosshair at the same place in the pane."""
        assert self.image is not None and other.image is not None
        wider = float(self.plane(other.own_plane).extent.max() / other.plane(other.own_plane).extent.max())
        own_point, its_point = self.image.grid.to_voxel(self.cursor), other.image.grid.to_voxel(other.cursor)
        for name in PlaneName:
            own, its, viewport = self.plane(name), other.plane(name), other.viewports.get(name, Viewport())
            x, y = viewport.pan + sight.offset_of(own, own_point) - sight.offset_of(its, its_point)
            self.viewports[name] = Viewport(viewport.zoom * wider, (float(x), float(y)))

    def box_evidence(self, span: tuple[Array, Array]) -> Landmark:
        assert self.image is not None
        return Landmark(*span, self.image.grid.nearest_index((span[0] + span[1]) / 2) + 0.5)

    @property
    def _has_many_masks(self) -> bool:
        return max(len(self.overlays), len(self.request.masks)) > _FEW_STRUCTURES

    def _colour(self) -> None:
        kept = [each for each in self.filed if each.mask not in self.edits]
        self.overlays = coloured([*kept, *filter(None, self.edits.values())])

    def _around_checked(self, mask: str) -> list[Overlay]:
        own = [each for each in self.overlays if each.structure.mask == mask]
        others = [
            each for each in self.overlays if each not in own and each.structure.name not in self.hidden
        ]
        old = self.dotted(mask) if mask in self.edits else []
        receded = [each.behind for each in others]
        if self.readers_outlines and mask not in self.edits:
            return [*receded, *self.dotted(mask), *self.readers_outlines]
        receded += [each.behind for each in self.readers_outlines]
        return [*receded, *old, *own]

    def _open_at_evidence(self) -> None:
        assert self.image is not None
        structures = self.structures
        self.cursor = self.image.grid.centre_lps
        if self.evidence:
            self.cursor = self.image.grid.to_lps(self.evidence[0].anchor)
        elif structures:
            marked = next((each for each in structures if is_lesion(each.name)), structures[0])
            self.cursor = self.image.grid.to_lps(marked.anchor)
        self.fit(self.own_plane, sight.together(self.evidence))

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
        return self.image.grid.to_lps(self.box_evidence(span).anchor)


def _mask_evidence(structure: Structure) -> Landmark:
    return Landmark(structure.low, structure.high, structure.anchor, structure.voxels)
