"""Blacks areas out in a DICOM copy. Its pixels are then stored plain, so the others keep their values."""

from collections.abc import Sequence

import numpy as np
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut

from medreview.domain.pictures import Area
from medreview.imaging.grid import Array
from medreview.imaging.image import ImageError
from medreview.imaging.outgoing.blackouts import darkest, paint
from medreview.imaging.readers.dicom_files import PIXEL_TAGS


def black_out_pixels(copy: Dataset, black: Sequence[Area]) -> None:
    if copy.BitsAllocated == 1:
        raise ImageError("pixels of one bit cannot be blacked out")
    syntax = copy.file_meta.TransferSyntaxUID
    decoded, layout = get_decoder(syntax).as_array(copy, as_rgb=True)  # type: ignore[arg-type]
    is_colour = copy.SamplesPerPixel > 1
    frames = decoded.reshape(-1, *decoded.shape[-3 if is_colour else -2 :]).copy()
    paint(frames, black, _black(copy, frames))
    if is_colour:
        copy.PhotometricInterpretation, copy.PlanarConfiguration = "RGB", 0
    copy.BitsAllocated, copy.PixelRepresentation = frames.itemsize * 8, layout.get("pixel_representation", 0)
    if syntax.is_encapsulated:
        copy.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    data = frames.astype(frames.dtype.newbyteorder("<" if syntax.is_little_endian else ">")).tobytes()
    name = next(name for name in PIXEL_TAGS if name in copy)
    kind = copy[name].VR
    if name == "PixelData":
        kind = "OB" if frames.itemsize == 1 else "OW"
    copy.add_new(name, kind, data + bytes(len(data) % 2))


def _black(copy: Dataset, frames: Array) -> float:
    if copy.PhotometricInterpretation == "PALETTE COLOR":
        entries = np.arange(2**copy.BitsStored, dtype=frames.dtype)
        return int(apply_color_lut(entries, copy)[..., :3].sum(axis=-1).argmin())
    inverted = (
        copy.PhotometricInterpretation == "MONOCHROME1" or copy.get("PresentationLUTShape") == "INVERSE"
    )
    return darkest(frames, inverted)
