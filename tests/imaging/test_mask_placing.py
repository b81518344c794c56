import nibabel
import numpy as np
import phantom
import PIL.Image
import pytest
from pane_pixels import box_of, shown
from phantom import CUBE_BOX, CUBE_CENTRE_LPS, SPACING
from pytest import approx

from medreview.evidence.measure import largest_diameter, measure_structure
from medreview.imaging.colours import Overlay
from medreview.imaging.grid import Grid
from medreview.imaging.image import ImageError
from medreview.imaging.masks import read_mask
from medreview.imaging.readers import read_image
from medreview.imaging.structure import Structure, placed


@pytest.fixture
def image(tmp_path):
    return read_image(phantom.write_nrrd(tmp_path / "ct.nrrd"))


def mask_of(image, path, voxels, affine=None):
    nibabel.Nifti1Image(voxels.T, phantom.ras_affine() if affine is None else affine).to_filename(path)
    return read_mask(path, image.grid, image.located)


def assert_covers_the_cube(mask, image):
    (structure,) = mask.structures
    assert (*structure.low, *structure.high) == CUBE_BOX
    assert structure.voxels.all()
    picture = shown(image, at=CUBE_CENTRE_LPS, scale=10, overlays=[Overlay(structure, 0xFF0000)])
    outline = (picture == (255, 0, 0)).all(axis=-1)
    beyond = box_of(outline) - np.multiply(CUBE_BOX, SPACING * 2)[[0, 1, 3, 4]] * 10
    assert beyond[:2] + beyond[2:] == approx(np.zeros(2), abs=1)  # It is centred on the cube.
    assert (np.abs(beyond) < np.tile(SPACING[:2], 2) * 10 / 2).all()  # Smoothing keeps within half a voxel.


@pytest.mark.parametrize(("order", "flips"), phantom.AXIS_ORDERS)
def test_a_mask_in_any_axis_order(tmp_path, image, order, flips):
    mask = read_mask(phantom.write_nifti(tmp_path / "m.nii", True, order, flips), image.grid, True)
    assert_covers_the_cube(mask, image)
    assert mask.warnings == []


@pytest.mark.parametrize(("write", "name"), [(phantom.write_mha, "m.mha"), (phantom.write_dicom_series, "m")])
def test_masks_in_other_formats(tmp_path, image, write, name):
    assert_covers_the_cube(read_mask(write(tmp_path / name, mask=True), image.grid, True), image)


@pytest.mark.parametrize(("kind", "inside", "outside"), [("FRACTIONAL", 200, 100), ("LABELMAP", 3, 0)])
def test_a_dicom_seg_with_only_its_filled_frames_in_reverse(tmp_path, image, kind, inside, outside):
    slices = list(range(CUBE_BOX[2], CUBE_BOX[5]))[::-1]
    stored = np.where(phantom.mask_voxels()[slices], inside, outside).astype(np.uint8)
    dataset = phantom.dicom_slice(stored, (0, 0, 0), SegmentationType=kind, MaximumFractionalValue=255)
    x, y, z = phantom.ORIGIN_LPS
    dataset.SegmentSequence = phantom.item(SegmentNumber=3, SegmentLabel=f"cube {phantom.PATIENT_ID}")
    dataset.PerFrameFunctionalGroupsSequence = [
        phantom.item(
            PlanePositionSequence=phantom.item(ImagePositionPatient=[x, y, z + k * SPACING[2]]),
            SegmentIdentificationSequence=phantom.item(ReferencedSegmentNumber=3),
        )[0]
        for k in slices
    ]
    mask = read_mask(phantom.save_dicom(dataset, tmp_path / "seg.dcm"), image.grid, True)
    assert_covers_the_cube(mask, image)
    assert (mask.structures[0].label, mask.structures[0].name) == (3, "cube …")


def test_a_mask_on_a_coarser_grid(tmp_path, image):
    halved = nibabel.affines.from_matvec(np.diag([2.0, 2, 1]), [0.5, 0.5, 0])
    voxels = phantom.mask_voxels()[:, ::2, ::2]
    assert_covers_the_cube(mask_of(image, tmp_path / "m.nii", voxels, phantom.ras_affine() @ halved), image)


def test_a_mask_follows_its_sform_like_an_image(tmp_path, image):
    volume = nibabel.Nifti1Image(phantom.mask_voxels().T, phantom.ras_affine())
    volume.header.set_qform(nibabel.affines.from_matvec(np.eye(3), [20, 0, 0]) @ volume.affine, code=1)
    volume.to_filename(tmp_path / "m.nii")
    mask = read_mask(tmp_path / "m.nii", image.grid, True)
    assert_covers_the_cube(mask, image)
    assert "20 mm" in mask.warnings[0]


@pytest.mark.parametrize("seed", range(4))
def test_between_oblique_uneven_grids_each_voxel_takes_the_label_at_its_centre(seed):
    random = np.random.default_rng(seed)
    stops = np.cumsum(random.uniform(0.5, 1.5, (2, 9)), axis=1)
    source, target = (
        Grid((12, 11, 9), random.normal(size=3), np.eye(3) + random.normal(0, 0.15, (3, 3)), each)
        for each in stops
    )
    voxels = np.pad(random.random((5, 7, 8)) > 0.4, 2)
    result = placed(Structure.cropped("", 1, voxels, np.zeros(3, int)), source, target)
    everywhere = np.argwhere(np.ones(voxels.shape))[:, ::-1]
    inside = voxels[
        tuple(source.nearest_index(source.to_voxel(target.to_lps(everywhere + 0.5)) + 1e-4).T[::-1])
    ]
    assert np.array_equal(np.argwhere(result.voxels)[:, ::-1] + result.low, everywhere[inside])


def test_a_mask_elsewhere_in_the_patient_is_warned_of(tmp_path, image):
    far = nibabel.affines.from_matvec(np.eye(3), [500, 0, 0]) @ phantom.ras_affine()
    mask = mask_of(image, tmp_path / "m.nii", phantom.mask_voxels(), far)
    assert mask.structures == [] and "outside the image" in mask.warnings[0]


@pytest.mark.parametrize(("value", "label"), [(255.0, 255), (1.0000001, 1), (1000.0, 1000), (0.8, 1)])
def test_masks_stored_as_floats(tmp_path, image, value, label):
    mask = mask_of(image, tmp_path / "m.nii", phantom.mask_voxels() * np.float32(value))
    assert_covers_the_cube(mask, image)
    assert (mask.structures[0].label, bool(mask.warnings)) == (label, value == 0.8)


def test_a_label_map_is_split_whole(tmp_path, image):
    labels = np.zeros(phantom.SIZE[::-1], np.int16)
    labels[3:9, 5:15, :] = np.random.default_rng(2).integers(-1, 300, (6, 10, 1))
    labels[20, 7, 11:14] = (7, 400, 7)
    rebuilt = np.zeros_like(labels)
    for each in mask_of(image, tmp_path / "m.nii", labels).structures:
        rebuilt[tuple((np.argwhere(each.voxels) + each.low[::-1]).T)] = each.label
        assert labels[tuple(each.anchor.astype(int)[::-1])] == each.label
    assert np.array_equal(rebuilt, labels)


def test_an_image_given_as_a_mask_is_refused(tmp_path, image):
    noise = np.random.default_rng(3).integers(0, 4000, phantom.SIZE[::-1], np.int16)
    with pytest.raises(ImageError, match="not a mask"):
        mask_of(image, tmp_path / "m.nii", noise)


def test_a_smaller_smoothed_picture_mask_is_one_structure(tmp_path):
    distance = np.hypot(*np.mgrid[-50:50, -50:50] + 0.5)
    PIL.Image.fromarray((np.clip(15.5 - distance / 2, 0, 1) * 255).astype(np.uint8)).save(tmp_path / "m.png")
    mask = read_mask(tmp_path / "m.png", Grid.unplaced((200, 200, 1)), False)
    (disc,) = mask.structures
    assert disc.voxels.sum() == approx(np.pi * 60**2, rel=0.01)
    assert len(mask.warnings) == 2
    with pytest.raises(ImageError, match="no positions"):
        read_mask(tmp_path / "m.png", Grid.unplaced((200, 100, 1)), False)


def test_the_cube_s_measures(tmp_path, image):
    (cube,) = mask_of(image, tmp_path / "m.nii", phantom.mask_voxels()).structures
    measures = measure_structure(cube, image)
    assert (measures.volume_cm3, measures.mean) == approx((phantom.CUBE_VOLUME_CM3, phantom.BRIGHT))
    assert measures.centroid_lps_mm == approx(CUBE_CENTRE_LPS)
    diagonal = (np.subtract(CUBE_BOX[3:], CUBE_BOX[:3]) - 1) * SPACING
    assert largest_diameter(cube, image.grid) == approx(np.linalg.norm(diagonal))
