"""An NRRD or MetaImage file's voxels, with as much of a geometry as it states and no more."""

import re
from dataclasses import replace
from pathlib import Path

import SimpleITK as sitk

from medreview.imaging.image import ImageError
from medreview.imaging.outgoing.segment_names import kept_name
from medreview.imaging.readers.itk import read_volume
from medreview.imaging.readers.segments import segments_in, slicer_fields

_DATA_ELSEWHERE = re.compile(rb"(?im)^[ \t]*(?:element)?data ?file[ \t]*[=:][ \t]*(?:LIST|[^\n]*[/\\])")
_NRRD_END = re.compile(rb"\r?\n\r?\n|\Z")
_METAIMAGE_END = re.compile(rb"ElementDataFile|\Z")
# SimpleITK writes these fields whether or not it knows them. Each stays if the source has one of its names.
_DIRECTIONS = {"transformmatrix", "rotation", "orientation"}
_NRRD_STEPS = {"space", "spacedirections", "spacings", "axismins"}
_STATED_BY = {
    "spacedimension": _NRRD_STEPS,
    "spacedirections": _NRRD_STEPS,
    "spaceorigin": {"spaceorigin", "axismins"},
    "transformmatrix": _DIRECTIONS,
    "anatomicalorientation": {"anatomicalorientation", *_DIRECTIONS},
    "offset": {"offset", "position", "origin"},
    "centerofrotation": {"centerofrotation"},
    "elementspacing": {"elementspacing", "elementsize"},
}


def write(source: Path, stem: Path) -> Path:
    is_nrrd = source.suffix.lower() in (".nrrd", ".nhdr")
    ending, header_end = (".nrrd", _NRRD_END) if is_nrrd else (".mha", _METAIMAGE_END)
    with source.open("rb") as file:
        start = file.read(1024**2)
    if _DATA_ELSEWHERE.search(start):  # A stranger's header may name any file of this machine as its pixels.
        raise ImageError("its header takes its pixels from a file outside its folder, or from a list")
    stated = set(map(_field, header_end.split(start, maxsplit=1)[0].splitlines()))
    target = stem.with_suffix(ending)
    sitk.WriteImage(_without_metadata(source), str(target), useCompression=True)
    written = target.read_bytes()
    header = header_end.split(written, maxsplit=1)[0]
    lines = header.split(b"\n")
    if "space" not in stated:  # Steps along three axes, which are no longer those of the patient.
        lines = [b"space dimension: 3" if _field(line) == "space" else line for line in lines]
    lines = [line for line in lines if _is_stated(_field(line), stated)]
    for number, segment in enumerate(segments_in(source)):
        kept = replace(segment, name=kept_name(segment.name), tags="")
        lines += [line.encode() for line in slicer_fields(number, kept)]
    target.write_bytes(b"\n".join(lines) + written[len(header) :])
    return target


def _without_metadata(source: Path) -> sitk.Image:
    image = read_volume(source)
    for key in image.GetMetaDataKeys():
        image.EraseMetaData(key)
    return image


def _field(line: bytes) -> str:
    return re.split("[:=]", line.decode("latin-1"))[0].replace(" ", "").strip().lower()


def _is_stated(field: str, stated: set[str]) -> bool:
    return field not in _STATED_BY or not stated.isdisjoint(_STATED_BY[field])
