import phantom
import pytest
from mask_files import (
    LIVER,
    TUMOUR,
    in_phantom,
    rectangle,
    segment,
    write_named_nifti,
    write_seg_nrrd,
    write_structure_set,
)

from medreview.formats.layouts.deeptumorvqa import masks_beside_ct
from medreview.generate.ct.sources import describe, find_scans
from medreview.imaging.masks import read_mask
from medreview.imaging.readers import read_image


def slicer(path):
    return write_seg_nrrd(path, [LIVER, TUMOUR], [segment("liver"), segment("liver tumor", layer=1)])


def contours(path):
    liver = [in_phantom(rectangle(4, 10, 20, 30, k)) for k in range(5, 15)]
    tumour = [in_phantom(rectangle(8, 14, 12, 19, k)) for k in range(7, 10)]
    return write_structure_set(path, {"liver": liver, "liver tumor": tumour})


def header(path):
    return write_named_nifti(path, LIVER * 5 + TUMOUR, {5: "liver", 6: "liver tumor"})


@pytest.mark.parametrize(
    ("ct", "write", "mask"),
    [
        ("ct.nii.gz", slicer, "Segmentation_2.seg.nrrd"),
        ("3 Abdomen.nrrd", slicer, "3 Abdomen.seg.nrrd"),
        ("ct.nii.gz", slicer, "segmentations/edited.seg.nrrd"),
        ("case.nii.gz", header, "case_ml.nii.gz"),
        ("image", contours, "mask/DCM_RS_00060.dcm"),
        ("dicom", contours, "outlines.dcm"),
        ("dicom", contours, "dicom/RS.1.2.dcm"),
        (".", contours, "RS.1.2.dcm"),
    ],
)
def test_the_generator_finds_them(tmp_path, ct, write, mask):
    home = tmp_path / "first"
    (home / mask).parent.mkdir(parents=True)
    write(home / mask)
    writers = {".gz": phantom.write_nifti, ".nrrd": phantom.write_nrrd, "": phantom.write_dicom_series}
    writers[(home / ct).suffix](home / ct)

    assert list(find_scans(tmp_path)) == [("first", home / ct)]
    ref, image = describe(home / ct, None), read_image(home / ct)
    read = read_mask(home / mask, image.grid, image.located)
    counts = {name: read.named(name, ref.mask(name).label)[0].voxels.sum() for name in ref.masks}
    liver = LIVER & ~TUMOUR if write is header else LIVER
    assert counts == {"liver": liver.sum(), "liver tumor": TUMOUR.sum()}


def test_the_importer_finds_one_such_file_and_does_not_choose_between_two(tmp_path):
    ct = phantom.write_nifti(tmp_path / "ct.nii.gz")
    slicer(tmp_path / "a.seg.nrrd")
    masks = masks_beside_ct("scans/1/ct.nii.gz", ct)["masks"]
    assert masks["liver tumor"] == {"path": "scans/1/a.seg.nrrd", "label": 1001}
    header(tmp_path / "total.nii.gz")
    assert masks_beside_ct("scans/1/ct.nii.gz", ct) == {}
