"""A picture or a DICOM image in 8 bits, with its rows and columns as a blacked-out area counts them."""

from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageOps

from medreview.imaging.image import Image
from medreview.imaging.readers import explained, read_image, reader_name
from medreview.imaging.readers.picture import check_picture_size, open_picture


def flat_picture(path: Path, series: str | None = None) -> PIL.Image.Image:
    """In its first window. Of several slices or frames, the middle one."""
    return _windowed(read_image(path, series))


def small_grey_picture(path: Path, series: str | None, side: int) -> PIL.Image.Image:
    """Squeezed into a square. A JPEG is decoded no larger than that needs, which is several times as fast."""
    grey = _plain_grey(path, side) if reader_name(path) == "picture" else None
    if grey is None:
        grey = flat_picture(path, series).convert("L")
    return grey.resize((side, side), PIL.Image.Resampling.BILINEAR, reducing_gap=2)


def _plain_grey(path: Path, side: int) -> PIL.Image.Image | None:
    """None if it needs a window, or a background."""
    with explained(path), path.open("rb") as file, open_picture(file) as picture:
        check_picture_size(picture)
        if picture.mode not in ("L", "RGB") or picture.has_transparency_data:
            return None
        picture.draft("L", (side, side))
        PIL.ImageOps.exif_transpose(picture, in_place=True)
        return picture.convert("L")


def _windowed(image: Image) -> PIL.Image.Image:
    assert image.window is not None
    values = image.shown_pixels[image.frames // 2, image.grid.size[2] // 2].astype(np.float32)
    shares = np.nan_to_num((values - image.window.level) / image.window.width + 0.5).clip(0, 1)
    if image.inverted:
        shares = 1 - shares
    return PIL.Image.fromarray(np.rint(255 * shares).astype(np.uint8))
