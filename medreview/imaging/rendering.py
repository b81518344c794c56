"""The picture in a pane: rescale, window, polarity, then masks. The window and `snapshot` both use it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from medreview.imaging.colours import Overlay
from medreview.imaging.contours import contours_of
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.outlines import Stroke, strokes_of
from medreview.imaging.plane import ScreenMap
from medreview.imaging.resampling import Resampler, evenly_spaced
from medreview.imaging.windowing import Window

_OPAQUE = np.uint32(0xFF000000)
_BLACK, _WHITE = np.float32(0), np.float32(255)
_MARGIN = 4  # An outline at the image's edge reaches this far beyond it, and half a voxel more.
_BAND_PIXELS = 48_000  # Windowing makes six passes. Over a band this small, they stay in the core's cache.


@dataclass(frozen=True)
class Look:
    window: Window
    frame: int = 0
    invert: bool = False
    slab_mm: float = 0.0  # Over 0: the maximum across a slab this thick.
    overlays: Sequence[Overlay] = ()
    fill: bool = False
    pixel_ratio: float = 1.0  # The screen's pixels to one of an outline's.


class PaneRenderer:
    """Keeps its buffers, the resampled slice and its outlines, so windowing repeats only the last steps."""

    def __init__(self) -> None:
        self._resample_image = Resampler(outside=np.nan)
        self._resample_mask = Resampler(outside=0)
        self._resampled_for: object = None
        self._outlined_for: object = None
        self._behind_for: object = None
        self._values = np.empty((0, 0), np.float32)
        self._picture = self._covered = np.empty((0, 0), np.uint32)  # All of it, and the image's part.
        self._strokes: list[Stroke] = []
        self._behind: list[Stroke] = []

    def render(self, image: Image, screen: ScreenMap, slice_index: int, look: Look) -> Array:
        """0xFFRRGGBB pixels, valid until the next call."""
        place = (image, screen.plane.axis, *screen.matrix.flat, *screen.offset, *screen.size, slice_index)
        if (place, look.frame, look.slab_mm) != self._resampled_for:
            self._resample(image, screen, slice_index, look)
            self._resampled_for = place, look.frame, look.slab_mm
        if any(each.structure.by_frame for each in look.overlays):
            parts = ((each, each.structure.on_frame(look.frame)) for each in look.overlays)
            look = replace(look, overlays=[replace(each, structure=part) for each, part in parts if part])
        if (place, look.overlays, look.pixel_ratio) != self._outlined_for:
            self._outline(place, screen, slice_index, look)
            self._outlined_for = place, look.overlays[:], look.pixel_ratio
        self._apply_window(look.window, look.invert != image.inverted)
        if look.fill:
            filled = [each for each in look.overlays if not each.is_old]
            for overlay, (section, start) in _sections(filled, screen, slice_index):
                self._tint(np.pad(section.view(np.uint8), 1), start - 1, screen, overlay.colour)
        for stroke in self._strokes:
            stroke.draw(self._picture)
        return self._picture

    def forget(self) -> None:
        """Lets go of the last image, so that the cache can free it."""
        self._resampled_for = self._outlined_for = self._behind_for = None

    def _resample(self, image: Image, screen: ScreenMap, slice_index: int, look: Look) -> None:
        plane = screen.plane
        stack = np.moveaxis(image.shown_pixels[look.frame], 2 - plane.axis, 0)
        reach = int(look.slab_mm / 2 / plane.grid.spacing[plane.axis])
        slab = stack[max(slice_index - reach, 0) : slice_index + reach + 1]
        values, matrix = (np.fmax.reduce(slab) if len(slab) > 1 else slab[0]), screen.matrix
        for smaller in image.halvings:
            if np.abs(matrix).max() > 0.6:
                break
            values, matrix = smaller, matrix * 2
        width, height = screen.size.astype(int)
        if self._picture.shape != (height, width):
            self._picture = np.empty((height, width), np.uint32)
        left, top, right, bottom = _covered_box(screen, _MARGIN * look.pixel_ratio)
        for beside in np.s_[:top], np.s_[bottom:], np.s_[top:bottom, :left], np.s_[top:bottom, right:]:
            self._picture[beside] = _OPAQUE
        self._covered = self._picture[top:bottom, left:right]
        values, matrix, offset = _placed(values, (0, 0), matrix, screen)
        self._values = self._resample_image(values, matrix, offset - (left, top), right - left, bottom - top)

    def _outline(self, place: object, screen: ScreenMap, slice_index: int, look: Look) -> None:
        """Under a brush only the edited mask changes, so the outlines behind it are kept."""
        behind: list[Overlay] = []
        if any(each.is_old for each in look.overlays):
            behind = [each for each in look.overlays if each.is_old or each.receded]
        if (place, behind, look.pixel_ratio) != self._behind_for:
            self._behind = _strokes(behind, screen, slice_index, look.pixel_ratio)
            self._behind_for = place, behind, look.pixel_ratio
        in_front = [each for each in look.overlays if each not in behind]
        self._strokes = self._behind + _strokes(in_front, screen, slice_index, look.pixel_ratio)

    def _apply_window(self, window: Window, inverted: bool) -> None:
        gain = (-255 if inverted else 255) / window.width
        scale, shift = np.float32(gain), np.float32(128 - window.level * gain)
        rows = max(_BAND_PIXELS // self._values[0].size, 1)
        all_levels = np.empty_like(self._values[:rows])
        all_whole = np.empty(all_levels.shape, np.int32)
        with np.errstate(invalid="ignore"):
            for top in range(0, len(self._values), rows):
                values, pixels = self._values[top : top + rows], self._covered[top : top + rows]
                levels, whole = all_levels[: len(values)], all_whole[: len(values)]
                np.multiply(values, scale, out=levels)
                levels += shift
                levels.clip(_BLACK, _WHITE, out=levels)
                # NaN marks all that is outside the image. As an integer its low 24 bits are 0: black.
                np.copyto(whole, levels, casting="unsafe")
                if whole.ndim == 2:
                    whole *= 0x010101
                    colours = whole
                else:
                    colours = whole[..., 0] << 16 | whole[..., 1] << 8 | whole[..., 2]
                np.bitwise_or(colours.view(np.uint32), _OPAQUE, out=pixels)

    def _tint(self, section: Array, start: Array, screen: ScreenMap, colour: int) -> None:
        values, matrix, offset = _placed(section, start, screen.matrix, screen)
        reach = (np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * values.shape[::-1]) @ matrix.T + offset
        left, top = low = np.maximum(np.floor(reach.min(axis=0)), 0).astype(int)
        right, bottom = np.minimum(np.ceil(reach.max(axis=0)), screen.size).astype(int)
        if right > left and bottom > top:
            inside = self._resample_mask(values, matrix, offset - low, right - left, bottom - top) >= 0.5
            target = self._picture[top:bottom, left:right]
            # Three quarters image and one quarter colour, in all channels at once.
            tinted = ((target >> 2) & 0x3F3F3F) * 3 + ((colour >> 2) & 0x3F3F3F)
            np.copyto(target, tinted | _OPAQUE, where=inside)


def as_rgb(picture: Array) -> Array:
    return np.stack([(picture >> shift).astype(np.uint8) for shift in (16, 8, 0)], axis=-1)


def _covered_box(screen: ScreenMap, margin: float) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of the pane's part that the image and its outlines can touch."""
    corners = screen.to_screen(box_corners(-1, np.add(screen.plane.grid.size, 1)))
    size = screen.size.astype(int)
    left, top = low = np.clip(corners.min(axis=0) - margin, 0, size - 1).astype(int)
    right, bottom = np.clip(corners.max(axis=0) + margin + 1, low + 1, size).astype(int)
    return left, top, right, bottom


def _strokes(overlays: Sequence[Overlay], screen: ScreenMap, slice_index: int, ratio: float) -> list[Stroke]:
    found = _sections(overlays, screen, slice_index)
    if not found:
        return []
    owners, sections = zip(*found, strict=True)
    return strokes_of(contours_of(sections), owners, screen, ratio)


def _sections(
    overlays: Sequence[Overlay], screen: ScreenMap, slice_index: int
) -> list[tuple[Overlay, tuple[Array, Array]]]:
    """Those that this slice cuts, each with its voxels there and the place of the first."""
    plane, found = screen.plane, []
    for overlay in overlays:
        section = overlay.structure.section(plane.axis, slice_index)
        if section is not None:
            found.append((overlay, (section, overlay.structure.low[plane.in_plane])))
    return found


def _placed(
    values: Array, start: Sequence[int] | Array, matrix: Array, screen: ScreenMap
) -> tuple[Array, Array, Array]:
    """Part of a slice that begins at voxel `start`, with the map from its own pixels to the screen."""
    plane, corner = screen.plane, np.array(start, float)
    if plane.grid.slice_stops is not None and plane.axis != 2:
        values, corner[1], step = evenly_spaced(values, int(start[1]), plane.grid)
        matrix = matrix * (1, step)
    return values, matrix, screen.matrix @ corner + screen.offset
