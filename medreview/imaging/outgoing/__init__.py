"""The one door through which an image leaves the machine.

A copy is built from a list of what to keep, so whatever nobody thought of stays behind. It shows the same
pixels, geometry, window and masks as its source, but for the areas that the lead has blacked out. Each
kind's module is imported when first needed.
"""

import base64
import binascii
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from medreview.domain.base64_pictures import with_pictures_replaced
from medreview.domain.pictures import Area
from medreview.imaging.dicom_start import starts_as_dicom
from medreview.imaging.image import ImageError
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.imaging.readers import explained, reader_name
from medreview.runtime.unfinished_folder import scratch_folder


@dataclass(frozen=True)
class WrittenCopy:
    path: Path
    series: str | None = None  # What a sample calls its series in the copy, where that still needs saying.
    other_series: int = 0  # How many of the source's series or views were left behind.


def write_copy(
    source: Path, stem: Path, salt: str, series: str | None = None, black: Sequence[Area] = ()
) -> WrittenCopy:
    """Writes at `stem`, with the ending of its kind. With one `salt`, DICOM copies still refer to each other.

    Raises ImageError if the source is no image.
    """
    # Half a series must not pass for a whole one.
    with scratch_folder(stem.parent) as folder, explained(source):
        copy = _write(source, folder / stem.name, salt, series, black)
        return replace(copy, path=copy.path.rename(stem.parent / copy.path.name))


def _write(source: Path, stem: Path, salt: str, series: str | None, black: Sequence[Area]) -> WrittenCopy:
    kind = reader_name(source)
    if black and kind in ("nifti", "itk"):
        raise ImageError("only pictures and DICOM can be blacked out")
    if kind == "nifti":
        from medreview.imaging.outgoing import nifti

        return WrittenCopy(nifti.write(source, stem))
    if kind == "itk":
        from medreview.imaging.outgoing import itk

        return WrittenCopy(itk.write(source, stem))
    if kind == "picture":
        from medreview.imaging.outgoing import picture

        return WrittenCopy(picture.write(source, stem, black))
    from medreview.imaging.outgoing import dicom

    return WrittenCopy(*dicom.write(source, stem, salt, series, black))


def copy_of_bytes(data: bytes, black: Sequence[Area]) -> bytes | None:
    """For a picture or DICOM file that goes inside another file. None if it is neither, or is damaged."""
    from medreview.imaging.outgoing import picture

    try:
        if not starts_as_dicom(data):
            return picture.copy_of(data, black)
        with TemporaryDirectory(prefix="medreview-") as folder:
            source = Path(folder) / "source.dcm"
            source.write_bytes(data)
            # No salt, so that a release comes out the same each time.
            return write_copy(source, Path(folder) / "copy", salt="", black=black).path.read_bytes()
    except ImageError:
        return None


def looks_like_an_image(data: bytes) -> bool:
    """By its first bytes, so a damaged one does too."""
    starts = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
    return data.startswith(starts) or data[8:12] == b"WEBP" or starts_as_dicom(data)


def with_copied_pictures(record: Any, blackouts: Blackouts) -> Any:
    """For pictures that lie in a record's other fields as base64, such as a mask or what a tool returned.

    A damaged one is left out, since its metadata may be anywhere.
    """
    return with_pictures_replaced(record, partial(_copied, blackouts))


def _copied(blackouts: Blackouts, found: re.Match[str]) -> str:
    try:
        data = base64.b64decode(found[0] + "==")
    except binascii.Error:  # Cut short, one letter into a group of four.
        data = base64.b64decode(found[0].rstrip("=\r\n")[:-1])
    copy = copy_of_bytes(data, blackouts.areas_in(data))
    if copy is None:
        return "" if looks_like_an_image(data) else found[0]
    return base64.b64encode(copy).decode()
