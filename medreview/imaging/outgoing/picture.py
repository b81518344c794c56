"""A picture's pixels alone. Those of PNG and JPEG are not encoded again, so they neither change nor grow."""

import io
from pathlib import Path

import PIL.ExifTags
import PIL.Image
import PIL.ImageOps

from medreview.imaging.image import ImageError
from medreview.imaging.outgoing import jpeg
from medreview.imaging.readers.picture import check_picture_size, open_picture

_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")


def write(source: Path, stem: Path) -> Path:
    with source.open("rb") as file, open_picture(file):  # Before a file of any size is read whole.
        data = copy_of(source.read_bytes())
    if source.suffix.lower() in (".jpg", ".jpeg"):  # By this ending, a mask is known to be lossy.
        target = stem.with_suffix(".jpg")
    elif data.startswith((b"II", b"MM")):
        target = stem.with_suffix(".tif")
    else:
        target = stem.with_suffix(".png")
    target.write_bytes(data)
    return target


def copy_of(data: bytes) -> bytes:
    """Upright, since the orientation goes with the rest of the EXIF. Only the first page is kept."""
    try:
        with open_picture(io.BytesIO(data)) as picture:
            check_picture_size(picture)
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


def _encoded_again(picture: PIL.Image.Image) -> bytes:
    PIL.ImageOps.exif_transpose(picture, in_place=True)
    bare = picture.copy()
    if bare.mode in ("CMYK", "YCbCr", "LAB"):
        bare = bare.convert("RGB")
    bare.info = {key: value for key, value in bare.info.items() if key == "transparency"}
    file = io.BytesIO()
    bare.save(file, "TIFF" if bare.mode in ("I", "F") else "PNG")  # PNG holds no more than 16 bits.
    return file.getvalue()
