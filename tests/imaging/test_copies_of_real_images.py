"""A copy shows what its source shows, on every real file."""

import numpy as np
import pytest
from shared_data import DATA, needs_data

from medreview.imaging.masks import read_mask
from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image, reader_name

pytestmark = needs_data
IMAGING = DATA / "imaging"
FOLDERS = ["dicom/gantry_tilt_uneven_spacing", "dicom/seg_liver", "dicom/seg_overlap/ct"]
FILES = sorted(
    file.relative_to(IMAGING).as_posix()
    for file in IMAGING.rglob("*")
    if file.is_file() and (file.suffix == ".dcm" or reader_name(file) != "dicom")
)
MASKS = [
    ("dicom/seg_liver/ct", "dicom/seg_liver/liver_seg.dcm"),
    ("dicom/seg_liver/ct", "dicom/seg_liver/liver_seg.nrrd"),
    ("dicom/seg_overlap/ct", "dicom/seg_overlap/seg_image_ct_binary_overlap.dcm"),
    ("ct/abdomen_3mm_organs/ct.nii.gz", "ct/abdomen_3mm_organs/organs.nii.gz"),
    ("mri/brain1_nrrd/brain1_image.nrrd", "mri/brain1_nrrd/brain1_label.nrrd"),
    ("mri/slices_2d/t2_z068.png", "mri/slices_2d/t2_z068_mask.png"),
]


def assert_alike(source, folder, series=None):
    written = write_copy(source, folder / "copy", "salt", series)
    original, copy = read_image(source, series), read_image(written.path, written.series)
    assert np.array_equal(copy.pixels, original.pixels, equal_nan=True)
    assert np.array_equal(copy.shown_pixels, original.shown_pixels, equal_nan=True)
    corners = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), original.grid.size])
    assert np.allclose(copy.grid.to_lps(corners), original.grid.to_lps(corners), atol=1e-6)
    shown = "stored_size calibrated oriented located modality window inverted calibrated_box frame_seconds"
    for name in shown.split():
        assert getattr(copy, name) == getattr(original, name), name
    assert copy.warnings == [each for each in original.warnings if "series or views" not in each]


@pytest.mark.parametrize("name", FILES + FOLDERS)
def test_pixels_geometry_and_window(tmp_path, name):
    assert_alike(IMAGING / name, tmp_path)


def test_each_series_of_a_folder(tmp_path):
    source = IMAGING / "dicom/several_series"
    choices = read_image(source).series_choices
    assert len(choices) > 2
    for number, choice in enumerate(choices):
        (folder := tmp_path / str(number)).mkdir()
        assert_alike(source, folder, choice.key)
        assert read_image(folder / "copy").series_choices == []


@pytest.mark.parametrize("names", MASKS)
def test_masks(tmp_path, names):
    def structures(image_file, mask_file):
        image = read_image(image_file)
        found = read_mask(mask_file, image.grid, image.located).structures
        return [(each.name, each.label, tuple(each.low), each.voxels.tobytes()) for each in found]

    sources = [IMAGING / name for name in names]
    copies = [write_copy(file, tmp_path / str(n), "salt").path for n, file in enumerate(sources)]
    assert structures(*copies) == structures(*sources) != []
