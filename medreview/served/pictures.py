"""What a model sees of an image: a pane's pixels, in a new PNG. This runs in a worker process."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageDraw

from medreview.domain.boxes import corners_in_3d
from medreview.domain.errors import MedReviewError
from medreview.domain.pictures import Area
from medreview.domain.sample import Box, ImageRef, Sample
from medreview.imaging.colours import coloured
from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.masks import read_mask
from medreview.imaging.outgoing.blackouts import blacked_out
from medreview.imaging.plane import Plane, PlaneName, ScreenMap, Viewport
from medreview.imaging.readers import read_image
from medreview.imaging.rendering import Look, PaneRenderer, as_rgb
from medreview.imaging.windowing import Window
from medreview.store.dataset import Dataset
from medreview.viewing.first_view import opening_window
from medreview.viewing.image_cache import ImageRequest

_BOX_COLOUR = (255, 220, 0)
_THICK = 1.5  # Slices this much thicker than a pixel is wide are shown as they were taken.
_read = lru_cache(3)(read_image)


@dataclass(frozen=True)
class _View:
    request: ImageRequest
    frame: int | None
    window: Window
    boxes: tuple[tuple[str, Box], ...]
    slices: int
    pixels: int
    black: tuple[Area, ...]


def pictures_of(
    sample: Sample, slices: int, pixels: int, black: Sequence[tuple[Area, ...]]
) -> list[list[tuple[str, bytes]]]:
    """For each image, its pictures and a note on each. Every mask and region of the sample is drawn.

    `black` has each image's blacked-out areas.
    """
    return [
        _pictures(_view(sample, index, slices, pixels, black[index])) for index in range(len(sample.images))
    ]


def slice_picture(ref: ImageRef, pixels: int, black: tuple[Area, ...]) -> bytes:
    view = _view(Sample(id="", question="?", images=(ref.replace(masks={}),)), 0, 1, pixels, black)
    if _read(Path(ref.path), ref.series).is_volume:
        raise MedReviewError("the image is a volume, and silver labels describe single slices")
    return _pictures(view)[0][1]


def _png(picture: PIL.Image.Image, is_grey: bool) -> bytes:
    (picture.getchannel(0) if is_grey else picture).save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def _view(sample: Sample, index: int, slices: int, pixels: int, black: tuple[Area, ...]) -> _View:
    ref = sample.images[index]
    window = opening_window(sample, _read(Path(ref.path), ref.series), ref.frame or 0)
    boxes = tuple((each.label, each.box) for each in sample.regions if each.image_index == index)
    return _View(
        ImageRequest.of(ref, Dataset("", "", "", Path())), ref.frame, window, boxes, slices, pixels, black
    )


@lru_cache(16)
def _pictures(view: _View) -> list[tuple[str, bytes]]:
    image = blacked_out(_read(Path(view.request.path), view.request.series), view.black)
    if (view.frame or 0) >= image.frames:
        raise MedReviewError(f"The sample asks for frame {view.frame}, but the file has {image.frames}.")
    if image.is_volume and any(len(box) == 4 for _, box in view.boxes):
        raise MedReviewError("A box of the sample does not fit its image, which is a volume.")
    overlays = coloured(
        [
            structure
            for name, path, label in view.request.masks
            for structure in read_mask(Path(path), image.grid, image.located, image.sources).named(
                name, label
            )
        ]
    )
    plane = _plane(image)
    longest = min(view.pixels, plane.extent.max() / image.grid.spacing[plane.in_plane].min())
    width, height = np.maximum(np.rint(plane.extent / plane.extent.max() * longest), 1)
    screen, renderer = ScreenMap(plane, width, height, Viewport()), PaneRenderer()
    pictures = []
    for index, frame, place in _places(image, plane, view):
        rgb = as_rgb(renderer.render(image, screen, index, Look(view.window, frame, overlays=overlays)))
        picture, notes = PIL.Image.fromarray(rgb), [place] if place else []
        for label, box in view.boxes:
            low, high = corners_in_3d(box)
            if low[plane.axis] < index + 1 and high[plane.axis] > index:
                notes.append(_draw_box(picture, screen.to_screen(box_corners(low, high)), label))
        notes += [
            f"{each.structure.name} is outlined in #{each.colour:06X}"
            for each in overlays
            if (rgb == tuple(each.colour.to_bytes(3))).all(axis=-1).any()
        ]
        pictures.append(("; ".join(notes), _png(picture, not (image.is_colour or overlays or view.boxes))))
    return pictures


def _plane(image: Image) -> Plane:
    planes = [Plane(image, name) for name in PlaneName]
    spacing = image.grid.spacing
    thick = (each for each in planes if spacing[each.axis] > _THICK * spacing[each.in_plane].max())
    return next(thick, planes[-1])


def _places(image: Image, plane: Plane, view: _View) -> list[tuple[int, int, str]]:
    """The slice and frame of each picture, and its name. A box adds the slice through its middle."""
    if not image.is_volume:
        if view.frame is not None or image.frames == 1:
            return [(0, view.frame or 0, "")]
        return [(0, n, f"frame {n + 1} of {image.frames}") for n in _evenly(image.frames, view.slices)]
    middles = [int(np.mean(corners_in_3d(box), axis=0)[plane.axis]) for _, box in view.boxes]
    upwards = range(plane.slices)[:: plane.upwards]  # So that the file's slice order changes no picture.
    chosen = {upwards[n] for n in _evenly(plane.slices, view.slices)} | (set(middles) & set(upwards))
    # The plane is not named, since a question may ask for it.
    return [(n, view.frame or 0, f"slice {n + 1} of {plane.slices}") for n in upwards if n in chosen]


def _evenly(total: int, count: int) -> Sequence[int]:
    """The middles of equal parts, since a volume's outermost slices show little."""
    return range(total) if count >= total else [(2 * n + 1) * total // (2 * count) for n in range(count)]


def _draw_box(picture: PIL.Image.Image, corners: Array, label: str) -> str:
    edges = np.concatenate([corners.min(axis=0), corners.max(axis=0)])
    PIL.ImageDraw.Draw(picture).rectangle(edges.tolist(), outline=_BOX_COLOUR, width=2)
    thousandths = np.rint(edges / (picture.size * 2) * 1000).clip(0, 1000).astype(int).tolist()
    return f"a yellow box marks {label or 'a region'} at {thousandths}, in thousandths of the picture"
