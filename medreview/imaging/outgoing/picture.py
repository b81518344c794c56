"""A picture's pixels alone. Those of PNG and JPEG are not encoded again, so they neither change nor grow."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import PIL.ExifTags
import PIL.Image
import PIL.ImageOps

from medreview.domain.pictures import Area
from medreview.imaging.image import ImageError
from medreview.imaging.outgoing import jpeg
from medreview.imaging.outgoing.blackouts import darkest, paint, pixel_box
from medreview.imaging.readers.picture import check_picture_size, open_picture

_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")


def write(source: Path, stem: Path, black: Sequence[Area]) -> Path:
    with source.open("rb") as file, open_picture(file):  # Before a file of any size is read whole.
        data = copy_of(source.read_bytes(), black)
    if source.suffix.lower() in (".jpg", ".jpeg"):  # By this ending, a mask is known to be lossy.
        target = stem.with_suffix(".jpg")
    elif data.startswith((b"II", b"MM")):
        target = stem.with_suffix(".tif")
    else:
        target = stem.with_suffix(".png")
    target.write_bytes(data)
    return target


def copy_of(data: bytes, black: Sequence[Area] = ()) -> bytes:
    """Upright, since the orientation goes with the rest of the EXIF. Only the first page is kept."""
    try:
        with open_picture(io.BytesIO(data)) as picture:
            check_picture_size(picture)
            if black:
                return _encoded_again(picture, black)
            is_upright = picture.getexif().get(PIL.ExifTags.Base.Orientation, 1) == 1
            if is_upright and picture.format == "PNG":
                return _listed_chunks(data)
            if is_upright and picture.format in ("JPEG", "MPO") and picture.mode != "CMYK":
                return jpeg.listed_segments(data)
            return _encoded_again(picture)
    except (OSError, ValueError, SyntaxError) as error:
        raise ImageError("it is damaged or cut short") from error


def _listed_chunks(data: bytes) -> bytes:
    kept, start = [_PNG_START], len(_PNG_START)
    while start < len(data):
        kind = data[start + 4 : start + 8]
        end = start + 12 + int.from_bytes(data[start : start + 4])
        if kind in _PNG_CHUNKS:
            kept.append(data[start:end])
        if kind == b"IEND":
            break
        start = end
    return b"".join(kept)


def _encoded_again(picture: PIL.Image.Image, black: Sequence[Area] = ()) -> bytes:
    PIL.ImageOps.exif_transpose(picture, in_place=True)
    bare = picture.copy()
    if bare.mode in ("CMYK", "YCbCr", "LAB"):
        bare = bare.convert("RGB")
    bare.info = {key: value for key, value in bare.info.items() if key == "transparency"}
    if black:
        bare = _blacked_out(bare, black)
    file = io.BytesIO()
    bare.save(file, "TIFF" if bare.mode in ("I", "F") else "PNG")  # PNG holds no more than 16 bits.
    return file.getvalue()


def _blacked_out(picture: PIL.Image.Image, black: Sequence[Area]) -> PIL.Image.Image:
    if picture.mode.startswith(("I", "F")):
        pixels = np.array(picture)
        paint(pixels[None], black, darkest(pixels, inverted=False))
        return PIL.Image.fromarray(pixels)
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
    elif picture.mode != "L":  # A palette may have no black.
        picture = picture.convert("RGB")
    for area in black:
        picture.paste("black", pixel_box(area, *picture.size))
    return picture
