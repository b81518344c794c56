"""Exams are moved by known amounts with other libraries; the alignment must find those amounts."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import nibabel
import numpy as np
import phantom
import PIL.Image
import pytest
import SimpleITK as sitk
from pane_pixels import grey
from pytest import approx
from shared_data import DATA, needs_data

from medreview.domain.errors import MedReviewError
from medreview.imaging.grid import box_corners
from medreview.imaging.readers import read_image
from medreview.imaging.registration import align

DEMO = Path(__file__).resolve().parents[2] / "resources" / "demo" / "images"
CT, CHEST = DEMO / "ct/baseline/ct.nii.gz", DEMO / "xray/baseline.jpg"


def inner_points(grid):
    return grid.to_lps(box_corners(np.multiply(grid.size, 0.15), np.multiply(grid.size, 0.85)))


def test_a_ct_with_a_known_shift_and_turn_on_another_grid_far_away(tmp_path):
    source = sitk.ReadImage(str(CT))
    centre, far = np.array([15, 10, -170.0]), np.array([400, -250, 900.0])
    truth = sitk.Euler3DTransform(centre + far, *np.radians([4, -3, 8]), (7, -11, 23) - far)
    origin = centre + far - (170, 130, 120)
    moved = sitk.Resample(
        source, (227, 173, 70), truth, sitk.sitkLinear, origin, (1.5, 1.5, 3), np.eye(3).ravel(), -1000
    )
    moved[60:66, 80:86, 30:33] = moved[60:66, 80:86, 30:33] + 500
    sitk.WriteImage(moved, str(tmp_path / "later.nii"))
    earlier, later = read_image(CT), read_image(tmp_path / "later.nii")
    result = pickle.loads(pickle.dumps(align(earlier, later)))

    points = inner_points(later.grid)
    errors = result.to_earlier(points) - [truth.TransformPoint(point) for point in points]
    assert np.linalg.norm(errors, axis=1).max() < 1
    assert result.to_later(result.to_earlier(points)) == approx(points)
    assert not result.poor
    assert result.aligned.grid.same_as(later.grid) and result.aligned.window == earlier.window
    change = result.difference.pixels[0]
    assert change[30:33, 80:86, 60:66].mean() == approx(500, abs=25)
    assert np.abs(change).mean() < 10
    assert result.difference.window.level == 0


@pytest.mark.parametrize("tilted_first", [False, True])
def test_a_tilted_uneven_series_against_a_plain_volume(tmp_path, tilted_first):
    source, shift = sitk.ReadImage(str(CT)), np.array([6, -9, 14.0])
    cosine, sine = np.cos(np.radians(15)), np.sin(np.radians(15))
    for z in [*range(-230, -170, 3), *range(-170, -60, 5)]:
        corner, direction = (-150, -110, z + 30), (1, 0, 0, 0, cosine, sine, 0, -sine, cosine)
        move = sitk.TranslationTransform(3, shift)
        plane = sitk.Resample(
            source, (160, 120, 1), move, sitk.sitkLinear, corner, (2, 2, 1), direction, -1000
        )
        tags = {"ImageOrientationPatient": [1, 0, 0, 0, round(cosine, 7), round(-sine, 7)]}
        stored = sitk.GetArrayFromImage(plane)[0].astype(np.int16)
        phantom.save_dicom(
            phantom.dicom_slice(stored, corner, PixelSpacing=[2, 2], **tags), tmp_path / f"{z}"
        )
    plain, tilted = read_image(CT), read_image(tmp_path)
    result = align(tilted, plain) if tilted_first else align(plain, tilted)

    points = inner_points(tilted.grid)
    found = result.to_later(points) if tilted_first else result.to_earlier(points)
    assert np.linalg.norm(found - points - shift, axis=1).max() < 1
    assert not result.poor
    assert np.abs(result.difference.pixels).mean() < 15
    if tilted_first:  # The series covers only the middle of the volume.
        assert (result.aligned.pixels[0, [0, -1]] == -1000).all()
        assert not result.difference.pixels[0, [0, -1]].any()


def test_a_monochrome1_radiograph_against_a_colour_picture_with_a_known_affine(tmp_path):
    picture = PIL.Image.open(CHEST).convert("L")
    tags = {"Modality": "DX", "PixelSpacing": [0.4, 0.4], "PatientOrientation": ["L", "F"]}
    stored = (255 - np.array(picture, np.uint16)) * 16
    dataset = phantom.dicom_slice(stored, None, PhotometricInterpretation="MONOCHROME1", **tags)
    truth = np.array([[1.3, 0.14, -70], [-0.1, 1.38, 45]])  # A later pixel to an earlier one.
    size = (int(picture.width * 0.75), int(picture.height * 0.7))
    moved = np.array(picture.transform(size, PIL.Image.AFFINE, truth.ravel(), PIL.Image.BICUBIC), float)
    moved = moved * 0.6 + 20
    moved[200:240, 120:160] += 60
    PIL.Image.fromarray((moved[..., None] * (1, 0.9, 0.8)).astype(np.uint8)).save(tmp_path / "later.jpg")
    earlier = read_image(phantom.save_dicom(dataset, tmp_path / "earlier.dcm"))
    later = read_image(tmp_path / "later.jpg")
    result = align(earlier, later)

    pixels = np.array([(x, y, 1) for x in (0.2, 0.8) for y in (0.2, 0.8)]) * (*size, 1)
    found = earlier.grid.to_voxel(result.to_earlier(later.grid.to_lps(pixels * (1, 1, 0.5))))
    assert found == approx(np.c_[pixels @ truth.T, [0.5] * 4], abs=1)
    assert not result.poor
    aligned = result.aligned
    assert (aligned.inverted, aligned.modality, aligned.window) == (True, "DX", earlier.window)
    assert np.corrcoef(grey(aligned, scale=1).ravel(), moved.ravel())[0, 1] > 0.97
    change = grey(result.difference, scale=1)
    assert change[205:235, 125:155].min() > 230
    assert np.median(np.abs(change - 128)) < 8
    assert (grey(aligned, scale=1)[0, 0], result.difference.pixels[0, 0, 0, 0]) == (0, 0)


def test_a_colour_exam_stays_in_colour_and_the_result_repeats(tmp_path):
    tinted = np.array(PIL.Image.open(CHEST).convert("L"))[..., None] * (1, 0.8, 0.5)
    PIL.Image.fromarray(tinted.astype(np.uint8)).save(tmp_path / "tinted.png", compress_level=1)
    earlier, later = read_image(tmp_path / "tinted.png"), read_image(CHEST)
    result = align(earlier, later)
    assert np.abs(result.aligned.pixels[0, 0] - tinted).mean() < 1.5
    assert np.array_equal(align(earlier, later).later_to_earlier, result.later_to_earlier)


def test_another_sequence_with_nan_is_found_where_its_header_was_moved(tmp_path):
    volume = nibabel.load(DEMO / "mri/t2.nii.gz")
    values = volume.get_fdata(dtype=np.float32)
    values[:3] = np.nan
    move = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(z=0.15, x=-0.1), (30, -80, 55))
    nibabel.Nifti1Image(values, move @ volume.affine).to_filename(tmp_path / "t2.nii")
    earlier = read_image(DEMO / "mri/t1.nii.gz")
    result = align(earlier, read_image(tmp_path / "t2.nii"))
    points, flip = inner_points(earlier.grid), (-1, -1, 1)
    errors = result.to_later(points) - nibabel.affines.apply_affine(move, points * flip) * flip
    assert np.linalg.norm(errors, axis=1).max() < 1
    assert np.isfinite(result.difference.pixels).all() and not result.poor


@pytest.mark.parametrize(("first", "second"), [(CHEST, DEMO / "mri/slice.png"), (DEMO / "mri/t1.nii.gz", CT)])
def test_other_body_parts_fit_poorly(first, second):
    assert align(read_image(first), read_image(second)).poor


@pytest.mark.parametrize("path", [DEMO / "mri/slice.png", DEMO / "mri/t1.nii.gz"])
def test_a_blank_exam_fits_poorly(path):
    image = read_image(path)
    result = align(replace(image, pixels=np.zeros_like(image.pixels)), image)
    assert result.poor and result.similarity == 0
    assert np.isfinite(result.later_to_earlier).all() and np.isfinite(result.difference.pixels).all()


@pytest.mark.parametrize("size", [(2000, 3), (5, 5)])
def test_a_strip_or_a_speck_fits_poorly(tmp_path, size):
    PIL.Image.open(DEMO / "mri/slice.png").resize(size).save(tmp_path / "odd.png")
    result = align(read_image(tmp_path / "odd.png"), read_image(CHEST))
    assert result.poor and np.isfinite(result.later_to_earlier).all()


def test_a_picture_against_a_volume_is_refused():
    with pytest.raises(MedReviewError, match="volume"):
        align(read_image(CHEST), read_image(DEMO / "mri/t1.nii.gz"))


def test_the_result_can_be_unpickled_without_simpleitk():
    script = "import sys, medreview.imaging.alignment; print('SimpleITK' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@needs_data
def test_real_radiographs_fit_their_own_patient_and_not_another():
    names = "patient_263/0a7faa2a.jpg", "patient_263/5782ae15.jpg", "patient_252/7afaaccc.jpg"
    first, follow_up, stranger = (read_image(DATA / "imaging/cxr" / name) for name in names)
    assert not align(first, follow_up).poor
    assert align(stranger, follow_up).poor


@needs_data
@pytest.mark.parametrize(
    ("patient", "first", "second"),
    [
        ("263", "0a7faa2a", "b39f5cf9"),
        ("263", "b39f5cf9", "5782ae15"),
        ("264", "865336ed", "48c4542c"),
        ("264", "436a6348", "48c4542c"),
    ],
)
def test_a_bedside_film_lands_on_the_lungs_of_an_upright_one_and_stays_flagged(patient, first, second):
    folder, names = DATA / "imaging/cxr", [f"patient_{patient}/{name}.jpg" for name in (first, second)]
    published = json.loads((folder / "lung_boxes.json").read_text())
    result = align(*(read_image(folder / name) for name in names))

    overlaps = []
    for lung in ("left_lung", "right_lung"):
        expected, (x, y, width, height) = (published[name]["boxes_xywh"][lung] for name in names)
        sides = np.array([(0, 0.5, 0), (0.5, 0, 0), (1, 0.5, 0), (0.5, 1, 0)]) * (width, height, 0)
        low, high = result.to_earlier(np.add(sides, (x, y, 0)))[range(4), [0, 1, 0, 1]].reshape(2, 2)
        corner, size = np.reshape(expected, (2, 2))
        shared = (np.minimum(high, corner + size) - np.maximum(low, corner)).clip(0).prod()
        overlaps.append(shared / (size.prod() + (high - low).prod() - shared))
    assert np.mean(overlaps) > 0.7  # Fine detail alone gives 0.25 to 0.58.
    assert result.poor


@needs_data
@pytest.mark.parametrize("patient", ["patient01", "patient12"])
def test_real_serial_brains_meet_within_two_millimetres_at_the_publishers_points(patient):
    folder = DATA / "more" / "serial_mri" / patient
    if not folder.exists():
        pytest.skip("The serial MRI is not there.")
    expected = json.loads((DATA / "more" / "expected.json").read_text())["serial_mri"][patient]
    before, after = (
        np.array([each[f"study{n}_ras_mm"] for each in expected["matching_points"]]) * (-1, -1, 1)
        for n in (1, 2)
    )
    result = align(*(read_image(folder / f"study{n}_FLAIR.nii.gz") for n in (1, 2)))
    assert np.linalg.norm(before - after, axis=1).min() > 7
    assert np.linalg.norm(result.to_later(before) - after, axis=1).max() < 2
    assert not result.poor


@pytest.mark.parametrize("shift", [0, 6])
def test_phases_of_one_visit_are_moved_only_if_the_patient_moved(tmp_path, shift):
    enhanced = sitk.ReadImage(str(CT))
    enhanced[60:70, 80:90, 30:34] = enhanced[60:70, 80:90, 30:34] + 80
    enhanced.SetOrigin(np.add(enhanced.GetOrigin(), (shift, 0, 0)).tolist())
    sitk.WriteImage(enhanced, str(tmp_path / "enhanced.nii"))
    result = align(read_image(CT), read_image(tmp_path / "enhanced.nii"), same_visit=True)
    assert result.to_later((0, 0, -170)) == approx((shift, 0, -170), abs=0.5 if shift else 0)
    assert result.difference.pixels[0, 30:34, 80:90, 60:70].mean() == approx(80, abs=3)
