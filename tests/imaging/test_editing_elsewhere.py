"""SimpleITK plays the editor: it reads what was written, and saves the changes."""

from dataclasses import replace

import numpy as np
import phantom
import PIL.Image
import pytest
import SimpleITK as sitk
from mask_files import LIVER, TUMOUR, box, segment, whole, write_seg_nrrd

from medreview.domain.errors import MedReviewError
from medreview.imaging.editors.taking_back import take_back, take_one
from medreview.imaging.editors.writing import Editor, write_for_editor
from medreview.imaging.readers import read_image
from medreview.imaging.structure import Structure

SPLEEN = box(25, 30, 5, 30, 40, 9)
HALF = box(8, 14, 7, 10, 19, 10)  # Of the tumour.


def structure(voxels):
    return Structure.cropped("", 1, voxels, np.zeros(3, int))


MASKS = {
    "liver": structure(LIVER),
    "liver_tumor": structure(TUMOUR),
    "spleen": structure(SPLEEN),
    "cyst": None,
}


@pytest.fixture
def image(tmp_path):
    return read_image(phantom.write_dicom_series(tmp_path / "ct"))


def edit(file, change=None, **header):
    old = sitk.ReadImage(file)
    values = sitk.GetArrayFromImage(old)
    if change:
        change(values)
    new = sitk.GetImageFromArray(values, old.GetNumberOfComponentsPerPixel() > 1)
    new.CopyInformation(old)
    for key in filter(lambda key: key.startswith("Segment"), old.GetMetaDataKeys()):
        new.SetMetaData(key, header.get(key, old.GetMetaData(key)))
    sitk.WriteImage(new, file)


def paint(where, value):
    return lambda values: values.__setitem__(where, value)


def assert_changes(file, image, expected, masks=MASKS):
    changed = take_back(file, image, masks).changed
    assert changed.keys() == expected.keys()
    for name, voxels in expected.items():
        assert np.array_equal(whole(changed[name], image.grid.size), voxels), name


@pytest.mark.parametrize("editor", Editor)
def test_the_masks_lie_on_the_scan_that_goes_with_them(tmp_path, image, editor):
    written = write_for_editor(editor, image, {"cube": structure(phantom.mask_voxels())}, tmp_path)
    scan, mask = sitk.ReadImage(written.image), sitk.ReadImage(written.masks)
    assert np.array_equal(sitk.GetArrayFromImage(scan), phantom.voxels())
    assert np.array_equal(sitk.GetArrayFromImage(mask), phantom.mask_voxels())
    for each in (scan, mask):
        assert each.GetOrigin() == pytest.approx(phantom.ORIGIN_LPS)
        assert each.GetSpacing() == pytest.approx(phantom.SPACING)
        assert each.GetDirection() == pytest.approx(np.eye(3).ravel())


@pytest.mark.parametrize("editor", Editor)
def test_nothing_is_written_over_and_an_unchanged_file_is_refused(tmp_path, image, editor):
    first = write_for_editor(editor, image, MASKS, tmp_path)
    first.masks.write_text("an hour's work")
    second = write_for_editor(editor, image, MASKS, tmp_path)
    assert first.masks.read_text() == "an hour's work"
    with pytest.raises(MedReviewError, match="changes no mask"):
        take_back(second.masks, image, MASKS)
    with pytest.raises(MedReviewError, match="cannot be read"):
        take_back(first.masks, image, MASKS)


def test_slicer_keeps_overlaps_in_layers(tmp_path, image):
    file = write_for_editor(Editor.SLICER, image, MASKS, tmp_path).masks
    layers = sitk.GetArrayFromImage(sitk.ReadImage(file))
    assert np.array_equal(layers, np.stack([LIVER + 2 * SPLEEN, TUMOUR], axis=-1))
    edit(file, paint((HALF, 1), 0))
    edit(file, paint((SPLEEN, 0), 3))
    assert_changes(file, image, {"liver_tumor": TUMOUR & ~HALF, "spleen": box(*[0] * 6), "cyst": SPLEEN})
    assert np.array_equal(whole(take_one(file, image, "liver_tumor")), TUMOUR & ~HALF)


MORE_TUMOUR, LIVERS_EDGE = box(12, 14, 7, 14, 19, 10), box(4, 10, 5, 6, 30, 15)


@pytest.mark.parametrize(
    ("where", "label", "expected"),
    [
        (HALF, 0, {"liver_tumor": TUMOUR & ~HALF}),
        (HALF, 1, {"liver_tumor": TUMOUR & ~HALF}),
        (MORE_TUMOUR, 2, {"liver_tumor": TUMOUR | MORE_TUMOUR}),
        (HALF, 4, {"liver_tumor": TUMOUR & ~HALF, "cyst": HALF}),
        (LIVERS_EDGE, 0, {"liver": LIVER & ~LIVERS_EDGE}),
        (LIVERS_EDGE, 3, {"liver": LIVER & ~LIVERS_EDGE, "spleen": SPLEEN | LIVERS_EDGE}),
    ],
)
def test_itk_snap_hides_overlaps_and_loses_none(tmp_path, image, where, label, expected):
    written = write_for_editor(Editor.ITK_SNAP, image, MASKS, tmp_path)
    assert "overlap" in written.notes[1]
    assert (
        (written.folder / "label descriptions.txt")
        .read_text()
        .splitlines()[3]
        .endswith('1 1 1 "liver_tumor"')
    )
    edit(written.masks, paint(where, label))
    assert_changes(written.masks, image, expected)
    assert np.array_equal(whole(take_one(written.masks, image, "liver")), expected.get("liver", LIVER))


@pytest.mark.parametrize("editor", Editor)
def test_an_edit_made_here_in_the_meantime_stays(tmp_path, image, editor):
    masks = {"liver": structure(LIVER), "spleen": structure(SPLEEN)}
    file = write_for_editor(editor, image, masks, tmp_path).masks
    edit(file, paint(LIVERS_EDGE, 0))
    assert_changes(file, image, {"liver": LIVER & ~LIVERS_EDGE}, masks | {"spleen": None})


@pytest.mark.parametrize(
    ("name", "refusal"), [("Milz", "“Milz”.*renamed spleen"), ("liver", "Two segments .* named liver")]
)
def test_a_renamed_segment_is_refused(tmp_path, image, name, refusal):
    file = write_for_editor(Editor.SLICER, image, MASKS, tmp_path).masks
    edit(file, Segment2_Name=name)
    with pytest.raises(MedReviewError, match=refusal):
        take_back(file, image, MASKS)


def test_a_new_label_and_a_label_image_on_its_own_are_refused(tmp_path, image):
    file = write_for_editor(Editor.ITK_SNAP, image, MASKS, tmp_path).masks
    edit(file, paint(HALF, 9))
    with pytest.raises(MedReviewError, match="label 9"):
        take_back(file, image, MASKS)
    with pytest.raises(MedReviewError, match="Nothing says which mask"):
        take_back(file.rename(tmp_path / file.name), image, MASKS)


@pytest.mark.parametrize("editor", Editor)
def test_another_scans_file_is_refused(tmp_path, image, editor):
    file = write_for_editor(editor, image, MASKS, tmp_path).masks
    with pytest.raises(MedReviewError, match="written for another scan"):
        take_back(file, replace(image, pixels=image.pixels + 1), MASKS)
    moved = replace(image, grid=replace(image.grid, corner=image.grid.corner + 0.3))
    with pytest.raises(MedReviewError, match="not on this scan's grid"):
        take_back(file, moved, MASKS)


def test_files_that_began_elsewhere(tmp_path, image):
    cropped = write_seg_nrrd(tmp_path / "a.seg.nrrd", [HALF], [segment("Liver tumor")], start=(3, 7, 2))
    assert_changes(cropped, image, {"liver_tumor": HALF})
    for order, flips in phantom.AXIS_ORDERS[::5]:
        turned = phantom.write_nifti(tmp_path / "a.nii", True, order, flips)
        assert np.array_equal(whole(take_one(turned, image, "spleen")), phantom.mask_voxels())


@pytest.mark.parametrize("editor", Editor)
def test_tilted_and_uneven_slices_come_back_voxel_for_voxel(tmp_path, image, editor):
    axes = image.grid.axes.copy()
    axes[1, 2] = 0.8
    stops = np.r_[0.5, np.arange(1, 29) + 0.9, 29.5]
    image = replace(image, grid=replace(image.grid, axes=axes, slice_stops=stops))
    masks = {"liver": structure(LIVER)}
    written = write_for_editor(editor, image, masks, tmp_path)
    assert "squared up" in written.notes[1]
    edit(written.masks, paint(HALF, 0))
    assert_changes(written.masks, image, {"liver": LIVER & ~HALF}, masks)


@pytest.mark.parametrize("editor", Editor)
def test_a_colour_picture(tmp_path, editor):
    PIL.Image.new("RGB", (40, 50), "teal").save(tmp_path / "a.png")
    image, masks = read_image(tmp_path / "a.png"), {"liver": structure(LIVER[8:9])}
    file = write_for_editor(editor, image, masks, tmp_path).masks
    edit(file, paint(HALF[8:9], 0))
    assert_changes(file, image, {"liver": (LIVER & ~HALF)[8:9]}, masks)


@pytest.mark.parametrize("editor", Editor)
def test_one_mask_saved_into_the_folder_is_not_taken_for_its_first_label(tmp_path, image, editor):
    file = phantom.write_nifti(write_for_editor(editor, image, MASKS, tmp_path).folder / "a.nii", mask=True)
    assert np.array_equal(whole(take_one(file, image, "spleen")), phantom.mask_voxels())
    with pytest.raises(MedReviewError, match="Nothing says which mask"):
        take_back(file, image, MASKS)
