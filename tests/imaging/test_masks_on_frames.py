"""A DICOM SEG that names the frames it was drawn on."""

import numpy as np
import PIL.Image
import pydicom
import pytest
from phantom import dicom_slice, item, save_dicom

from medreview import api
from medreview.imaging.image import ImageError
from medreview.imaging.outgoing import write_copy
from medreview.viewing.inspection import inspect_image, save_snapshot


def write_cine(folder):
    """Frame number n is all 10 (n − 1)."""
    frames = np.repeat(np.arange(0, 100, 10, np.uint8), 16 * 20).reshape(10, 16, 20)
    return save_dicom(dicom_slice(frames, None, Modality="US", SOPInstanceUID="1.2.7"), folder / "cine.dcm")


def write_scan(folder, depths, times=1):
    """Slice k of volume t is all 100 t + k, and its UID is 1.2.t.k."""
    for t in range(times):
        for k, depth in enumerate(depths):
            tags = {"SOPInstanceUID": f"1.2.{t}.{k}", "TriggerTime": 40 * t, "InstanceNumber": t}
            dataset = dicom_slice(np.full((16, 20), 100 * t + k, np.uint16), (0, 0, depth), **tags)
            save_dicom(dataset, folder / "scan" / f"{t}_{k}.dcm")
    return folder / "scan"


def write_seg(folder, references, depths=None):
    """A square of 16 pixels in each frame, each further to the right."""
    planes = np.zeros((len(references), 16, 20), np.uint8)
    groups = []
    for n, (instance, frame) in enumerate(references):
        planes[n, 4:8, 2 + 6 * n : 6 + 6 * n] = 1
        source = item(
            ReferencedSOPInstanceUID=instance, **({"ReferencedFrameNumber": frame} if frame else {})
        )
        groups += item(
            DerivationImageSequence=item(SourceImageSequence=source),
            SegmentIdentificationSequence=item(ReferencedSegmentNumber=1),
        )
        if depths:
            groups[-1].PlanePositionSequence = item(ImagePositionPatient=[0, 0, depths[n]])
            groups[-1].PlaneOrientationSequence = item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])
    dataset = dicom_slice(
        planes,
        None,
        Modality="SEG",
        SOPClassUID=pydicom.uid.SegmentationStorage,
        SegmentSequence=item(SegmentNumber=1, SegmentLabel="lesion"),
        PerFrameFunctionalGroupsSequence=groups,
    )
    return save_dicom(dataset, folder / "seg.dcm")


def lesion(image, mask):
    facts = inspect_image(image, [mask])["structures"]["lesion"]
    return facts["voxels"], facts["mean"], facts.get("frames")


def test_frames_of_a_cine_and_of_its_copy(tmp_path):
    files = write_cine(tmp_path), write_seg(tmp_path, [("1.2.7", 6), ("1.2.7", 7)])
    copies = [write_copy(file, tmp_path / f"copy{n}", "salt").path for n, file in enumerate(files)]
    assert lesion(*files) == lesion(*copies) == (32, 55, [5, 6])


def test_each_outline_shows_on_its_own_frame_only(tmp_path):
    cine, seg = write_cine(tmp_path), write_seg(tmp_path, [("1.2.7", 6), ("1.2.7", 7)])
    for frame, expected in {0: [False, False], 5: [True, False], 6: [False, True]}.items():
        save_snapshot(cine, tmp_path / "out.png", [seg], frame=frame)
        picture = np.array(PIL.Image.open(tmp_path / "out.png"))  # 40 pixels to one of the cine's.
        assert [bool(np.ptp(picture[240, 40 * x])) for x in (4, 10)] == expected
        mask = api.read_image({"path": str(cine), "frame": frame, "masks": {"lesion": str(seg)}}).masks[
            "lesion"
        ]
        assert mask[6, [4, 10]].tolist() == expected


def test_a_cine_with_another_uid_is_warned_of(tmp_path):
    files = write_cine(tmp_path), write_seg(tmp_path, [("1.2.8", 6), ("1.2.8", 7)])
    assert lesion(*files) == (32, 55, [5, 6])
    assert "names another file" in inspect_image(files[0], files[1:])["warnings"][0]


def test_a_frame_beyond_the_cine_is_warned_of(tmp_path):
    files = write_cine(tmp_path), write_seg(tmp_path, [("1.2.7", 6), ("1.2.7", 11)])
    assert lesion(*files) == (16, 50, [5])
    assert "outside the image" in inspect_image(files[0], files[1:])["warnings"][0]


def test_slices_of_an_uneven_scan(tmp_path):
    scan = write_scan(tmp_path, [0, 1, 2, 12, 22])
    assert lesion(scan, write_seg(tmp_path, [("1.2.0.1", None), ("1.2.0.4", None)])) == (32, 2.5, None)
    with pytest.raises(ImageError, match="name no slices of this image"):
        lesion(scan, write_seg(tmp_path, [("1.3.1", None), ("1.3.4", None)]))


def test_outlines_with_positions_part_only_where_a_slice_has_several(tmp_path):
    scan = write_scan(tmp_path, [0, 2, 4], times=2)
    assert lesion(scan, write_seg(tmp_path, [("1.2.0.1", None), ("1.2.1.1", None)], [2, 2])) == (
        32,
        51,
        [0, 1],
    )
    assert lesion(scan, write_seg(tmp_path, [("1.2.0.1", None), ("1.2.1.2", None)], [2, 4])) == (
        32,
        1.5,
        None,
    )
