"""PNG, JPEG and other plain pictures. They have no scale and no orientation."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import PIL.Image
import PIL.ImageOps

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image, ImageError, check_size

PIL.Image.MAX_IMAGE_PIXELS = None  # Our own limit applies.
_MOST_PIXELS = 250_000_000
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "GIF", "WEBP")
_DEEP_GREY = ("I", "F", "I;16", "I;16B", "I;16L")


def read(path: Path, palette_indices: bool = False) -> Image:
    # Given a path, Pillow maps a plain TIFF into memory, and scrambles one that is stored on its side.
    with path.open("rb") as file, open_picture(file) as opened:
        check_picture_size(opened)
        pages = getattr(opened, "n_frames", 1) if opened.format != "MPO" else 1
        PIL.ImageOps.exif_transpose(opened, in_place=True)
        pixels = np.array(opened) if palette_indices and opened.mode == "P" else _pixels(opened)
    size = pixels.shape[1::-1]
    warnings = [f"Only the first of its {pages} pages is shown."] if pages > 1 else []
    return Image(pixels[None, None], Grid.unplaced((*size, 1)), size, warnings=warnings)


def check_picture_size(picture: PIL.Image.Image) -> None:
    check_size(picture.size)
    if picture.width * picture.height > _MOST_PIXELS:
        raise ImageError(f"it is {picture.width} × {picture.height}, over the limit of 250 million pixels")


def is_picture(path: Path) -> bool:
    """By its content, whatever its name says."""
    try:
        with path.open("rb") as file, open_picture(file):
            return True
    except (OSError, ImageError):
        return False


def open_picture(file: BinaryIO) -> PIL.Image.Image:
    try:
        return PIL.Image.open(file, formats=_FORMATS)
    except PIL.UnidentifiedImageError as error:
        raise ImageError("it is damaged, or is not a picture") from error


def _pixels(picture: PIL.Image.Image) -> Array:
    if picture.mode in _DEEP_GREY or picture.mode == "L":
        pixels = np.array(picture)
        return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    if picture.has_transparency_data:
        black = PIL.Image.new("RGBA", picture.size, "black")
        picture = PIL.Image.alpha_composite(black, picture.convert("RGBA"))
    colour = np.array(picture.convert("RGB"))
    return np.ascontiguousarray(colour[..., 0]) if (colour[..., 1:] == colour[..., :1]).all() else colour
