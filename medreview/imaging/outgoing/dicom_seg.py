"""One mask as a DICOM Segmentation. highdicom is shown only what a copy of the image keeps."""

import hashlib
from io import BytesIO
from pathlib import Path
from typing import Any

import highdicom
import numpy as np
from pydicom import Dataset, uid
from pydicom.sr.coding import Code
from pydicom.valuerep import DSfloat

from medreview.imaging.colours import is_lesion
from medreview.imaging.grid import Array, Grid
from medreview.imaging.outgoing.dicom import header_copy
from medreview.imaging.readers.dicom_files import Frame, free_text, read_datasets
from medreview.imaging.readers.dicom_stacks import arrange, choose, stacks_of

_TISSUE = Code("85756007", "SCT", "Tissue")
_ALTERED = Code("49755003", "SCT", "Morphologically Altered Structure")
_LESION = Code("52988006", "SCT", "Lesion")
_NO_DATE = "19000101"  # The standard demands one.
_LONGEST_LABEL = 64


def segmentation_bytes(voxels: Array, name: str, source: Path, series: str | None, salt: str) -> bytes:
    """`voxels` are 0 and 1, [k, j, i], on the grid that the source is read on."""
    arranged = arrange(choose(stacks_of(read_datasets(source)[0]), series))
    drawn_on = np.flatnonzero(voxels.any(axis=(1, 2))).tolist() or [0]
    frames = [arranged.slices[k] for k in drawn_on]
    voxels = voxels[drawn_on]
    is_located = arranged.grid is not None and frames[0].spacing is not None
    sources = _sources(frames, salt, is_located)
    label = free_text(name, frames[0].dataset).replace("\\", "/")[:_LONGEST_LABEL] or "mask"
    content = [
        label,
        hashlib.sha256(voxels.tobytes()).hexdigest(),
        *(each.SOPInstanceUID for each in sources),
    ]

    def new_uid(purpose: str) -> uid.UID:
        return uid.generate_uid(entropy_srcs=[purpose, str(drawn_on), *content])

    category, kind = (_ALTERED, _LESION) if is_lesion(name) else (_TISSUE, _TISSUE)
    geometry = _geometry(frames, arranged.grid) if arranged.grid and is_located else {}
    segmentation = highdicom.seg.Segmentation(
        sources,
        voxels,
        "BINARY",
        [highdicom.seg.SegmentDescription(1, label, category, kind, "MANUAL")],
        series_instance_uid=new_uid("series"),
        series_number=1000,
        sop_instance_uid=new_uid("instance"),
        instance_number=1,
        manufacturer="MedReview",
        manufacturer_model_name="MedReview",
        software_versions="1",  # Of this layout. The program's would change the bytes of a frozen release.
        device_serial_number="0",
        omit_empty_frames=False,
        **geometry,
    )
    if geometry:  # highdicom puts the source's thickness back.
        segmentation.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence = geometry["pixel_measures"]
    for element in segmentation.iterall():
        if element.keyword == "DimensionOrganizationUID":  # Drawn at random.
            element.value = new_uid("dimensions")
    for keyword in ("InstanceCreationDate", "InstanceCreationTime", "ContributingEquipmentSequence"):
        segmentation.pop(keyword, None)
    for keyword, value in {
        "ContentDate": _NO_DATE,
        "ContentTime": "000000",
        "ContentCreatorName": "",
    }.items():
        setattr(segmentation, keyword, value)
    written = BytesIO()
    segmentation.save_as(written)
    return written.getvalue()


def _sources(frames: list[Frame], salt: str, is_located: bool) -> list[Dataset]:
    files = {id(frame.dataset): frame.dataset for frame in frames}
    copies = [header_copy(each, uid.ExplicitVRLittleEndian, salt) for each in files.values()]
    for number, copy in enumerate(copies):
        copy.AccessionNumber = copy.StudyID = ""
        # highdicom demands what some files lack.
        needed = {"StudyInstanceUID": 0, "SeriesInstanceUID": 0, "FrameOfReferenceUID": 0}
        for keyword, which in (needed | {"SOPInstanceUID": number}).items():
            if not copy.get(keyword):
                setattr(copy, keyword, uid.generate_uid(entropy_srcs=[salt, keyword, str(which)]))
        copy.SOPClassUID = copy.get("SOPClassUID") or uid.SecondaryCaptureImageStorage
        copy.Modality = copy.get("Modality") or "OT"
        copy.SliceThickness = copy.get("SliceThickness")
        if is_located and "SharedFunctionalGroupsSequence" in copy:  # It looks only there.
            shared = copy.SharedFunctionalGroupsSequence[0]
            own = copy.PerFrameFunctionalGroupsSequence[frames[0].index]
            for keyword in ("PixelMeasuresSequence", "PlaneOrientationSequence"):
                setattr(shared, keyword, shared.get(keyword) or own.get(keyword))
        if not is_located:
            del copy.FrameOfReferenceUID
    return copies


def _geometry(frames: list[Frame], grid: Grid) -> dict[str, Any]:
    """A frame is no thicker than the least gap, or on overlapping slices it would cover its neighbours."""
    depths = grid.to_lps([(0, 0, k + 0.5) for k in range(max(grid.size[2], 2))]) @ grid.normal(2)
    gap = DSfloat(round(float(np.diff(depths).min()), 6), auto_format=True)
    first = frames[0]
    return {
        "pixel_measures": highdicom.PixelMeasuresSequence(
            first.get("PixelMeasuresSequence", "PixelSpacing"), gap, gap
        ),
        "plane_orientation": highdicom.PlaneOrientationSequence(
            "PATIENT", first.get("PlaneOrientationSequence", "ImageOrientationPatient")
        ),
        "plane_positions": [
            highdicom.PlanePositionSequence(
                "PATIENT", each.get("PlanePositionSequence", "ImagePositionPatient")
            )
            for each in frames
        ],
    }
