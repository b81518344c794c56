"""From stored DICOM pixels to values (PS3.3 C.11.1), and from values to what is shown (C.11.2)."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pydicom
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array

from medreview.imaging.grid import Array
from medreview.imaging.image import Image, ImageError, rescaled
from medreview.imaging.readers.dicom_files import Frame, number, raw_element, tag_value
from medreview.imaging.readers.dicom_volumes import Volume
from medreview.imaging.windowing import Window

_NARROW_WINDOW = 16
_BIT_LAYOUT = ("BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation")
_PADDING = (
    "PixelPaddingValue",
    "PixelPaddingRangeLimit",
    "FloatPixelPaddingValue",
    "FloatPixelPaddingRangeLimit",
    "DoubleFloatPixelPaddingValue",
    "DoubleFloatPixelPaddingRangeLimit",
)


def pixels_of(volumes: list[Volume]) -> Array:
    frames = [frame for volume in volumes for frame in volume]
    present = [(index, frame) for index, frame in enumerate(frames) if frame]
    first = _values(present[0][1])
    stacked = np.empty((len(frames), *first.shape), first.dtype.newbyteorder("="))
    for index, frame in present:
        plane = first if frame is present[0][1] else _values(frame)
        if not np.can_cast(plane.dtype, stacked.dtype):  # Each frame has its own rescale.
            stacked = stacked.astype(np.result_type(stacked, plane))
        stacked[index] = plane
    if len(present) < len(frames):
        stacked[[frame is None for frame in frames]] = min(stacked[index].min() for index, _ in present)
    return stacked.reshape(len(volumes), -1, *first.shape)


def rescale_of(frame: Frame) -> tuple[float, float]:
    slope, intercept = (
        frame.get("PixelValueTransformationSequence", name) for name in ("RescaleSlope", "RescaleIntercept")
    )
    return float(slope or 1), float(intercept or 0)


def padding_of(frames: list[Frame]) -> tuple[tuple[float, float], ...]:
    """The header gives it in stored values (PS3.3 C.7.5.1.1.2), and these are after the rescale."""
    first = frames[0]
    stated = [each for each in (number(first.tag(name)) for name in _PADDING) if each is not None]
    if not stated:
        return ()
    ends = np.array(stated)
    if first.tag("PixelRepresentation") == 1:  # Signed like the values, but often written as unsigned.
        ends[ends >= 2**15] -= 2**16
    rescales = {rescale_of(frame): frame for frame in frames}
    ranges = (_rescaled(ends, frame) for frame in rescales.values())
    return tuple({(float(each.min()), float(each.max())) for each in ranges})


def choose_window(image: Image, frame: Frame) -> None:
    if image.is_colour:
        palette = frame.tag("PhotometricInterpretation") == "PALETTE COLOR"
        bits = image.pixels.itemsize * 8 if palette else int(frame.tag("BitsStored"))
        image.window = Window.spanning(0, 2**bits - 1)
        return
    tables, function, widths, levels = (
        frame.get("FrameVOILUTSequence", name)
        for name in ("VOILUTSequence", "VOILUTFunction", "WindowWidth", "WindowCenter")
    )
    curves_apply = image.modality != "CT"  # The presets are in HU, so CT must be shown in them.
    if tables and curves_apply:
        image.voi_pixels = _looked_up(image.pixels, tables[0], frame.dataset)
        image.window = Window.spanning(0, 2 ** int(tables[0].LUTDescriptor[2]) - 1)
        return
    if widths in (None, "") or levels in (None, ""):
        return
    width, level = float(np.ravel(widths)[0]), float(np.ravel(levels)[0])
    if not (width > 0 and np.isfinite(width + level)):
        return
    if function == "SIGMOID" and curves_apply:
        image.voi_pixels = 1000 / (1 + np.exp(-4 * (image.pixels.astype(np.float32) - level) / width))
        image.window = Window.spanning(0, 1000)
    elif function in (None, "", "LINEAR") and 1 <= width < _NARROW_WINDOW and image.pixels.dtype.kind != "f":
        # LINEAR counts whole values. That shows only in a narrow window; others keep their familiar numbers.
        image.window = Window(max(width - 1, 1e-3), level - 0.5)
    else:
        image.window = Window(width, level)


def _values(frame: Frame) -> Array:
    stored = _stored(frame)
    if frame.tag("PhotometricInterpretation") == "PALETTE COLOR":
        return apply_color_lut(stored, frame.dataset)[..., :3]
    if stored.ndim == 3:  # Colour has no rescale.
        return stored
    return _rescaled(stored, frame)


def _rescaled(stored: Array, frame: Frame) -> Array:
    if tables := frame.tag("ModalityLUTSequence"):
        return _looked_up(stored, tables[0], frame.dataset)
    return rescaled(stored, *rescale_of(frame))


def _stored(frame: Frame) -> Array:
    dataset = frame.dataset
    syntax = tag_value(dataset.file_meta, "TransferSyntaxUID")
    if syntax == uid.JPEGExtended12Bit and frame.tag("BitsStored") > 8:
        return _decoded_jpeg12(dataset, frame.index)
    if int(frame.tag("NumberOfFrames") or 1) > 1:
        return dataset.pixel_array[frame.index]
    element = raw_element(dataset, "PixelData")
    plain = (
        syntax in (uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian)
        and frame.tag("SamplesPerPixel") == 1
    )
    if not (plain and frame.tag("BitsAllocated") == 16 and element is not None and element.value is None):
        return pixel_array(dataset)
    # Most CT and MR. Going straight to the bytes takes a fraction of the general decoder's time.
    stored = np.empty(frame.size[::-1], "<i2" if frame.tag("PixelRepresentation") else "<u2")
    with Path(dataset.filename).open("rb") as file:
        file.seek(element.value_tell)
        if element.length < stored.nbytes or file.readinto(stored.data) != stored.nbytes:
            raise ImageError("it holds fewer pixels than its header claims")
    if unused := 16 - int(frame.tag("BitsStored")):  # These may hold anything: PS3.5 8.1.1.
        stored <<= unused
        stored >>= unused
    return stored


def _looked_up(values: Array, item: pydicom.Dataset, dataset: pydicom.Dataset) -> Array:
    """pydicom's own look-up wraps round in an 8-bit table that has over 256 entries."""
    count, first = int(item.LUTDescriptor[0]) % 2**16 or 2**16, int(item.LUTDescriptor[1])
    if first >= 2**15 and values.min() < 0:  # Signed like the values, but often written as unsigned.
        first -= 2**16
    table = item.LUTData
    if isinstance(table, bytes):
        order = "<" if dataset.file_meta.TransferSyntaxUID.is_little_endian else ">"
        table = np.frombuffer(table, f"{order}u2" if len(table) >= 2 * count else "u1")
    whole = np.rint(values) if values.dtype.kind == "f" else values
    return np.array(table, np.uint16, ndmin=1)[:count].take(whole.astype(np.int32) - first, mode="clip")


def _decoded_jpeg12(dataset: pydicom.Dataset, index: int) -> Array:
    """pydicom decodes lossy 12-bit JPEG only with a GPL plug-in, but SimpleITK has a decoder too.

    It needs a file, and gets bare pixels: nothing to rescale or invert, and no name on the disk.
    """
    import SimpleITK as sitk

    bare = pydicom.Dataset()
    for name in ("Rows", "Columns", "SamplesPerPixel", *_BIT_LAYOUT):
        bare.add(dataset[name])
    bare.PhotometricInterpretation = "MONOCHROME2"
    bare.SOPClassUID, bare.SOPInstanceUID = uid.SecondaryCaptureImageStorage, uid.generate_uid()
    frames = int(dataset.get("NumberOfFrames") or 1)
    bare.PixelData = encapsulate([get_frame(dataset.PixelData, index, number_of_frames=frames)])
    bare["PixelData"].VR = "OB"
    bare.file_meta = pydicom.dataset.FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = uid.JPEGExtended12Bit
    with TemporaryDirectory() as folder:
        path = Path(folder) / "frame.dcm"
        bare.save_as(path, enforce_file_format=True)
        return sitk.GetArrayFromImage(sitk.ReadImage(str(path)))[0]
