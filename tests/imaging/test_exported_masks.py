import nibabel
import numpy as np
import phantom
import PIL.Image
import pydicom
import pytest
import SimpleITK as sitk
from mask_files import LIVER, TUMOUR, box, whole
from shared_data import DATA, needs_data

from medreview.imaging.image import ImageError
from medreview.imaging.masks import read_mask
from medreview.imaging.outgoing import write_copy
from medreview.imaging.outgoing.edited_mask import write_edited_mask
from medreview.imaging.readers import read_image
from medreview.imaging.structure import Structure, joined

DRAWN = (LIVER & ~TUMOUR) | box(30, 40, 20, 33, 42, 21)


def exported(voxels, source, folder, name="liver"):
    """Checks that it is repeatable, and reads back."""
    structure = Structure.cropped(name, 1, voxels, np.zeros(3, int))
    first, second = (write_edited_mask(structure, name, source, folder / each, "salt") for each in "ab")
    assert first.read_bytes() == second.read_bytes()
    image = read_image(source)
    mask = read_mask(first, image.grid, image.located)
    assert np.array_equal(whole(joined(mask.named(name)), image.grid.size), voxels)
    return first


@pytest.mark.parametrize("source", ["ct.nii.gz", "ct.nrrd"])
def test_nifti(tmp_path, source):
    write = phantom.write_nrrd if source == "ct.nrrd" else phantom.write_nifti
    file = exported(DRAWN, write(tmp_path / source), tmp_path)
    volume = sitk.ReadImage(file)
    assert np.array_equal(sitk.GetArrayFromImage(volume), DRAWN)
    assert volume.GetOrigin() == pytest.approx(phantom.ORIGIN_LPS)
    assert nibabel.load(file).affine == pytest.approx(phantom.ras_affine())


def test_a_volume_without_an_orientation_gains_none(tmp_path):
    nibabel.Nifti1Image(phantom.voxels().T, None).to_filename(tmp_path / "ct.nii")
    header = nibabel.load(exported(DRAWN, tmp_path / "ct.nii", tmp_path)).header
    assert header["sform_code"] == header["qform_code"] == 0


def test_a_picture(tmp_path):
    PIL.Image.new("L", (40, 50)).save(tmp_path / "film.jpg")
    file = exported(DRAWN[8:9], tmp_path / "film.jpg", tmp_path)
    assert np.array_equal(PIL.Image.open(file), DRAWN[8] * 255)
    with pytest.raises(ImageError, match="does not fit"):
        exported(DRAWN, tmp_path / "film.jpg", tmp_path)


def test_dicom_seg(tmp_path):
    highdicom = pytest.importorskip("highdicom")
    tags = {"StudyDate": "19310417", "FrameOfReferenceUID": "1.2.19310417", "SliceThickness": 9}
    series = phantom.write_dicom_series(tmp_path / "ct", **tags)
    file = exported(DRAWN, series, tmp_path, "liver Quillfeather")
    for secret in (b"Quillfeather", b"7731905", b"19310417"):
        assert secret not in file.read_bytes()
    dates = {each.value for each in pydicom.dcmread(file).iterall() if each.VR in ("DA", "DT")}
    assert dates <= {"", None, "19000101"}

    slices = sorted(write_copy(series, tmp_path / "copy", "salt").path.iterdir())
    uids = [pydicom.dcmread(each).SOPInstanceUID for each in slices]
    segmentation = highdicom.seg.segread(file)
    planes = segmentation.get_pixels_by_source_instance(uids, assert_missing_frames_are_empty=True)
    assert np.array_equal(planes[..., 0], DRAWN)


def test_an_empty_mask_and_a_radiograph(tmp_path):
    exported(np.zeros_like(DRAWN), phantom.write_dicom_series(tmp_path / "ct"), tmp_path)
    film = phantom.dicom_slice(
        phantom.voxels()[8], None, SOPClassUID=pydicom.uid.ComputedRadiographyImageStorage
    )
    exported(DRAWN[8:9], phantom.save_dicom(film, tmp_path / "film.dcm"), tmp_path)


def real_sources():
    folder = DATA / "imaging"
    files = ("dicom/enhanced_multiframe/*", "dicom/monochrome1/*", "dicom/ultrasound/*", "nifti/*")
    series = (
        "imaging/dicom/gantry_tilt_uneven_spacing",
        "imaging/dicom/several_series",
        "more/rtstruct/lung_ct/image",
    )
    return [
        *(file for each in files for file in sorted(folder.glob(each))),
        *(DATA / each for each in series),
    ]


@needs_data
@pytest.mark.parametrize("source", real_sources(), ids=lambda path: path.name)
def test_real_sources(tmp_path, source):
    voxels = np.random.default_rng(0).random(read_image(source).grid.size[::-1]) < 0.3
    voxels[1::3] = False
    exported(voxels, source, tmp_path)
