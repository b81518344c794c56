"""Masks' outlines as pane pixels. The work grows with their length, not with the area that they hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medreview.imaging.colours import Overlay
from medreview.imaging.contours import Contours
from medreview.imaging.grid import Array
from medreview.imaging.plane import ScreenMap

_OPAQUE = np.array(0xFF000000, np.uint32)
_SPACING = 0.68  # Of samples, in pixels. Under 1/√2, a grid of them at any angle misses no pixel.


@dataclass(frozen=True)
class _Pen:
    width: float  # Of the coloured line. Its halo is a pixel wider on each side.
    opacity: float
    halo_opacity: float
    dots_apart: float = 0  # In pixels. With 0 the line is solid.


_FORWARD, _RECEDED = _Pen(2, 1, 0.85), _Pen(1.2, 0.75, 0.35)
_OLD = _Pen(1.6, 1, 0.7, dots_apart=5)


@dataclass(frozen=True, eq=False)
class Stroke:
    """Paint for some of a picture's pixels. It is kept, so that windowing need not work it out again."""

    places: Array
    kept: Array  # How much of the pixel beneath shows, in 256ths.
    paint: Array  # What is added to it, as 0xAARRGGBB.

    def draw(self, picture: Array) -> None:
        pixels = picture.reshape(-1)
        pixels[self.places] = _dimmed(pixels.take(self.places), self.kept) + self.paint


def strokes_of(
    contours: Contours, overlays: Sequence[Overlay], screen: ScreenMap, pixel_ratio: float
) -> list[Stroke]:
    """In drawing order. `overlays` are the contours' owners."""
    voxels = np.zeros((len(contours.points), 3))
    voxels[:, screen.plane.in_plane] = np.column_stack([contours.points.real, contours.points.imag])
    points = (screen.to_screen(voxels) @ np.array([1, 1j])).astype(np.complex64)
    arcs = np.stack(
        [(points[contours.preceding] + points) / 2, points, (points + points[contours.following]) / 2]
    )
    colours = np.array([each.colour for each in overlays], np.uint32)[contours.owners]
    receded = np.array([each.receded for each in overlays])[contours.owners]
    old = np.array([each.is_old for each in overlays])[contours.owners]
    near = _near_the_pane(arcs, screen, 4 * pixel_ratio)
    strokes = []
    for pen, chosen in ((_RECEDED, near & receded), (_OLD, near & old), (_FORWARD, near & ~receded & ~old)):
        if chosen.any():
            strokes += _halo_and_line(arcs[:, chosen], colours[chosen], pen, screen, pixel_ratio)
    return strokes


def _near_the_pane(arcs: Array, screen: ScreenMap, margin: float) -> Array:
    width, height = screen.size
    reach = np.abs(arcs[0] - arcs[1]) + np.abs(arcs[2] - arcs[1]) + margin
    from_centre = arcs[1] - complex(width, height) / 2
    return (np.abs(from_centre.real) < width / 2 + reach) & (np.abs(from_centre.imag) < height / 2 + reach)


def _halo_and_line(
    arcs: Array, colours: Array, pen: _Pen, screen: ScreenMap, pixel_ratio: float
) -> list[Stroke]:
    """A pixel's cover comes from its distance to the curve, which is what smooths the edges."""
    line_reach = pen.width * pixel_ratio / 2 + 0.5
    halo_reach = line_reach + pixel_ratio
    owners, points, normals = _samples(arcs, halo_reach)
    places, distances, samples = _pixels_beside(points, normals, halo_reach, screen)

    def cover(distances: Array, reach: float, opacity: float) -> Array:
        return (np.minimum(reach - distances, 1) * (256 * opacity)).astype(np.uint32)

    halo = Stroke(places, 256 - cover(distances, halo_reach, pen.halo_opacity), _OPAQUE)
    is_inked = distances < line_reach
    if pen.dots_apart:
        is_inked &= _on_dots(points, normals, pen.dots_apart * pixel_ratio)[samples]
    inner = np.flatnonzero(is_inked)
    shares = cover(distances[inner], line_reach, pen.opacity)
    paint = _dimmed(colours[owners][samples[inner]], shares) | _OPAQUE
    return [halo, Stroke(places[inner], 256 - shares, paint)]


def _on_dots(points: Array, normals: Array, apart: float) -> Array:
    """The arcs come in no order, so dots are counted along whichever screen axis the curve follows."""
    along = np.where(np.abs(normals.imag) > np.abs(normals.real), points.real, points.imag)
    return np.floor(along) % apart < apart * 0.4


def _pixels_beside(points: Array, normals: Array, reach: float, screen: ScreenMap) -> tuple[Array, ...]:
    """Those within reach of a curve: each one's place in the picture, its distance and its sample."""
    count = int(np.ceil(reach / _SPACING))
    offsets = (np.arange(-count, count, dtype=np.float32)[:, None] + 0.5) * _SPACING
    x, y, right, down = np.array([points.real, points.imag, normals.real, normals.imag])
    columns, rows = np.floor(x + offsets * right), np.floor(y + offsets * down)
    distances = np.abs((columns - (x - 0.5)) * right + (rows - (y - 0.5)) * down)
    width, height = map(int, screen.size)
    places = rows.astype(np.int32) * width + columns.astype(np.int32)
    is_wanted = (distances < reach) & (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    # Most pixels are met twice. Painting one twice changes nothing, but takes time.
    is_wanted[1:] &= places[1:] != places[:-1]
    is_wanted[:, 1:] &= places[:, 1:] != places[:, :-1]
    wanted = np.flatnonzero(is_wanted)
    samples = np.repeat(np.arange(len(offsets)) * -len(points), is_wanted.sum(axis=1)) + wanted
    return places.take(wanted).astype(np.intp), distances.take(wanted), samples


def _samples(arcs: Array, reach: float) -> tuple[Array, Array, Array]:
    """Along quadratic arcs: each sample's arc, its place and its unit normal."""
    start, leaving, arriving = arcs[0], arcs[1] - arcs[0], arcs[2] - arcs[1]
    turn = np.abs(np.angle(arriving * leaving.conj()))
    longest = 2 * np.maximum(np.abs(leaving), np.abs(arriving)) + turn * reach  # On the bend's outer side.
    counts = np.ceil(longest / _SPACING).astype(np.intp)
    owners = np.repeat(np.arange(len(counts)), counts)
    firsts = np.cumsum(counts) - counts
    shares = ((np.arange(len(owners)) - firsts[owners] + 0.5) / counts[owners]).astype(np.float32)
    leaving, bend = leaving[owners], (arriving - leaving)[owners] * shares
    heading = leaving + bend
    return owners, start[owners] + (leaving + heading) * shares, 1j * heading / (np.abs(heading) + 1e-9)


def _dimmed(colours: Array, shares: Array) -> Array:
    """Red and blue lie far enough apart to be multiplied at once. `shares` are 256ths."""
    return ((colours & 0xFF00FF) * shares & 0xFF00FF00 | (colours & 0x00FF00) * shares & 0x00FF0000) >> 8
