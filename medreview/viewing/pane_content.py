"""Everything that one pane shows, worked out without Qt."""

from dataclasses import dataclass, field

import numpy as np

from medreview.domain.sample import Region
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane, PlaneName, Viewport
from medreview.imaging.rendering import Look
from medreview.viewing.comparison import Mode
from medreview.viewing.image_view import ImageView
from medreview.viewing.panes import Viewing

SHORT_CAPTION = 32
_POOR_FIT = "The fit is poor. Do not rely on this alignment."


@dataclass
class Display:
    """A reader's choices that hold from one sample to the next."""

    overlays: bool = True
    boxes: bool = True  # They are a question's, so they go while evidence is checked.
    fill_masks: bool = False
    slab_mm: float = 0.0


@dataclass(frozen=True, eq=False)
class BoxOutline:
    corners: Array  # Four voxel coordinates, in order around it.
    label: str
    role: str
    region: int | None = None  # Its place among the sample's regions.
    is_ghost: bool = False  # Another visit's box, or where this one was before it was corrected.
    editable: bool = False
    reader: int | None = None  # Whose it is, where several readers' boxes are shown.


@dataclass(eq=False)
class PaneContent:
    image: Image
    source: ImageView  # Whose pixels these are, and so whose window.
    frame: ImageView  # Whose grid they are on, and so whose crosshair and zoom.
    plane: Plane
    plane_name: PlaneName
    crosshair: tuple[float, ...]  # In voxel coordinates.
    slice_index: int
    viewport: Viewport
    look: Look
    title: str
    notes: list[str]
    is_measurable: bool  # As it is in its file: neither resampled nor subtracted.
    is_own: bool  # The very image that the sample names, so boxes belong on it.
    boxes: list[BoxOutline] = field(default_factory=list)


def title_of(viewing: Viewing, index: int) -> str:
    ref, visit = viewing.views[index].ref, viewing.visit_of(index)
    time = f"{visit.label} ({visit.interval})" if visit.interval else visit.label
    caption = ref.caption if len(ref.caption or "") <= SHORT_CAPTION else ""
    number = str(index + 1) if len(viewing.views) > 1 else ""
    title = " · ".join(filter(None, (number, time, ref.view, ref.phase, caption)))
    return f"Image {number} of {len(viewing.views)}" if number and title == number else title


def sequence_name(view: ImageView) -> str:
    """What tells it from the other volumes of its visit."""
    ref = view.ref
    caption = ref.caption if len(ref.caption or "") <= SHORT_CAPTION else ""
    words = " ".join(filter(None, (ref.view, ref.phase, caption)))
    if view.is_other_series:
        words = "another series"
    return f"{words} ({view.index + 1})" if words else f"image {view.index + 1}"


def content_of(viewing: Viewing, index: int, plane_name: PlaneName, display: Display) -> PaneContent | None:
    view, comparison = viewing.views[index], viewing.comparison
    if view.image is None:
        return None
    frame, alignment = comparison.frame_of(index), comparison.alignment_of(index)
    image, source, window, title, notes = (
        view.image,
        view,
        view.window,
        title_of(viewing, index),
        list(view.warnings),
    )
    if alignment and frame.image:
        later = viewing.visit_of(frame.index).label
        if alignment.poor:
            notes.append(_POOR_FIT)
        if comparison.mode is Mode.SUBTRACT and alignment.difference.window:
            image, window = alignment.difference, alignment.difference.window
            title = f"{later} minus {viewing.visit_of(index).label}: white is more"
        elif comparison.mode is Mode.FLICKER and comparison.showing_later:
            image, source, window, title = frame.image, frame, frame.window, title_of(viewing, frame.index)
        else:
            image, title = alignment.aligned, f"{title} · aligned to {later}"
    subtraction = comparison.subtraction
    if subtraction and subtraction.image == index and subtraction.alignment.difference.window:
        image, window = subtraction.alignment.difference, subtraction.alignment.difference.window
        title = (
            f"{sequence_name(view)} minus {sequence_name(viewing.views[subtraction.minus])}: white is more"
        )
        if subtraction.alignment.poor:
            notes.append(_POOR_FIT)
    if view.is_other_series:
        chosen = next(each.label for each in view.image.series_choices if each.key == view.image.series)
        notes.insert(0, f"Not the sample’s own series: {chosen}.")
    plane = frame.plane(plane_name)
    crosshair = tuple(plane.grid.to_voxel(frame.cursor).tolist())
    if image.is_volume and not 0 <= crosshair[plane.axis] <= plane.slices:
        notes.append("The linked position is beyond this scan. Its last slice is shown.")
    overlays = [each for each in view.visible_overlays if each.structure.on_frame(source.frame)]
    look = Look(
        window,
        min(source.frame, image.frames - 1),
        source.invert and comparison.difference_in(index) is None,
        display.slab_mm if image.is_volume else 0,
        overlays if display.overlays and alignment is None else (),
        display.fill_masks,
    )
    viewport = frame.viewports.get(plane.name, Viewport())
    content = PaneContent(
        image,
        source,
        frame,
        plane,
        plane_name,
        crosshair,
        plane.slice_through(crosshair),
        viewport,
        look,
        title,
        notes,
        not alignment and image is view.image,
        comparison.shows_itself(index) and not (view.is_other_series or frame.is_other_series),
    )
    if display.overlays and display.boxes:
        content.boxes = _boxes(viewing, index, content)
    return content


def _boxes(viewing: Viewing, index: int, content: PaneContent) -> list[BoxOutline]:
    now = {(region.image_index, region.box) for region in viewing.sample.regions}
    replaced = [
        each
        for each in viewing.original.regions
        if each.image_index == index and (index, each.box) not in now
    ]
    outlines = [
        BoxOutline(corners, "original", region.role, is_ghost=True)
        for region in replaced
        if (corners := _corners(viewing, region, content)) is not None
    ]
    for region, reader in (*viewing.readers_regions, *viewing.models_regions):
        if region.image_index == index and (corners := _corners(viewing, region, content)) is not None:
            outlines.append(BoxOutline(corners, region.label, region.role, reader=reader))
    for number, region in enumerate(viewing.sample.regions):
        if (corners := _corners(viewing, region, content)) is None:
            continue
        if region.image_index == index:
            role = "" if region.role == "evidence" else f" ({region.role})"
            outlines.append(
                BoxOutline(corners, region.label + role, region.role, number, editable=content.is_own)
            )
        else:
            outlines.append(
                BoxOutline(corners, viewing.visit_of(region.image_index).label, region.role, is_ghost=True)
            )
    return outlines


def _corners(viewing: Viewing, region: Region, content: PaneContent) -> Array | None:
    owner, plane = viewing.views[region.image_index], content.plane
    if owner.is_other_series or content.frame.is_other_series:
        return None
    if (
        viewing.comparison.frame_of(owner.index) is not content.frame
        or (span := owner.span(region.box)) is None
    ):
        return None
    corners = box_corners(*span)
    if owner is not content.frame and owner.image:
        lps = viewing.comparison.carried(owner.index, content.frame.index, owner.image.grid.to_lps(corners))
        corners = plane.grid.to_voxel(lps)
    if plane.name is None:
        return corners[[0, 1, 3, 2]]
    low, high = corners.min(axis=0), corners.max(axis=0)
    if not (low[plane.axis] < content.slice_index + 1 and content.slice_index < high[plane.axis]):
        return None
    outline = np.tile(low, (4, 1))
    first, second = plane.in_plane
    outline[[1, 2], first], outline[[2, 3], second] = high[first], high[second]
    return outline
