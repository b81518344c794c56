from math import pi, sqrt

import nibabel
import numpy as np
import pytest
from nibabel.orientations import axcodes2ornt

from medreview.evidence.mri.attributes import (
    LesionSlice,
    attributes_of,
    closed_length,
    fullest_slice,
    measure_lesion,
    outer_contour,
)
from medreview.evidence.mri.names import pathology_in, sequence_in
from medreview.evidence.rules import load_rules
from medreview.imaging.masks import read_mask
from medreview.imaging.readers import read_image

Y, X = np.mgrid[:100, :100]


def boxes(*corners):
    mask = np.zeros((100, 100), bool)
    for x0, y0, x1, y1 in corners:
        mask[y0:y1, x0:x1] = True
    return mask


def ellipse(a, b):
    return ((X - 50) / a) ** 2 + ((Y - 50) / b) ** 2 <= 1


def measured(mask, pixel=(1.0, 1.0)):
    return measure_lesion(LesionSlice(mask, pixel, ()))


def classes(mask, pixel=(1.0, 1.0)):
    return attributes_of(measured(mask, pixel), load_rules("mri"))


@pytest.mark.parametrize(
    ("mask", "length"),
    [
        (boxes((0, 0, 20, 10)), 2 * 19 + 2 * 9),
        (boxes((5, 5, 25, 6)), 2 * 19),
        (abs(X - 50) + abs(Y - 50) <= 10, 40 * sqrt(2)),
        (boxes((10, 10, 30, 30)) & ~boxes((15, 15, 25, 25)), 4 * 19),
        (boxes((0, 0, 3, 3), (3, 3, 6, 6)), 16 + 2 * sqrt(2)),
        (boxes((7, 7, 8, 8)), 0),
    ],
)
def test_a_contour_runs_through_the_centres_of_the_outer_pixels(mask, length):
    assert closed_length(outer_contour(mask)) == pytest.approx(length)


def test_circularity_and_elongation():
    assert measured(boxes((0, 0, 20, 10))).circularity == pytest.approx(4 * pi * 200 / 56**2)
    assert measured(ellipse(40, 20)).elongation == pytest.approx(2, rel=0.03)
    assert measured(ellipse(40, 20), (1.0, 2.0)).elongation == pytest.approx(1, rel=0.03)


@pytest.mark.parametrize(
    ("mask", "attribute", "expected"),
    [
        (boxes((0, 0, 9, 11)), "size", "small"),
        (boxes((0, 0, 10, 10)), "size", "medium"),
        (boxes((0, 0, 25, 20)), "size", "large"),
        (ellipse(20, 20), "shape", "round"),
        (ellipse(16, 10), "shape", "lobulated"),  # Smooth, but too long.
        (boxes((0, 0, 60, 4)), "shape", "irregular"),  # 4π · 240 / 124² = 0.2
        (boxes((0, 0, 2, 2)), "shape", None),
        (boxes((0, 0, 5, 5), (5, 5, 10, 10)), "spread", "solitary"),  # They touch by a corner.
        (boxes((0, 0, 7, 10), (50, 50, 53, 60)), "spread", "satellites"),
        (boxes((0, 0, 7, 10), (50, 50, 81, 51)), "spread", "scattered"),  # 70 of 101
        (boxes((70, 0, 80, 10)), "location", "upper right"),
        (boxes((0, 45, 10, 55)), "location", "centre left"),
        (boxes((0, 80, 10, 90), (90, 80, 100, 90)), "location", "lower centre"),
    ],
)
def test_classes_at_their_thresholds(mask, attribute, expected):
    assert classes(mask).get(attribute) == expected


@pytest.mark.parametrize("axes", ["LPS", "RAS", "LAI", "PLS", "SRA", "AIL", "ARI"])
def test_the_patients_left_front_is_the_pictures_upper_right_however_it_is_stored(tmp_path, axes):
    voxels = np.zeros((30, 40, 10), np.uint8)  # RAS: x runs to the patient's right.
    voxels[2:6, 32:38, 7] = voxels[2:4, 32:34, 3] = 1
    volume = nibabel.Nifti1Image(voxels, np.diag([1.0, 2.0, 5.0, 1.0]))
    turn = nibabel.orientations.ornt_transform(axcodes2ornt("RAS"), axcodes2ornt(axes))
    nibabel.save(volume.as_reoriented(turn), path := tmp_path / "seg.nii")
    image = read_image(path)
    section = fullest_slice(read_mask(path, image.grid, True).structures, image)
    assert (section.mask.shape, section.pixel) == ((40, 30), (1, 2))
    assert section.mask[2:8, 24:28].all()
    assert classes(section.mask)["location"] == "upper right"
    i0, j0, k0, i1, j1, k1 = section.box
    assert image.pixels[0, k0:k1, j0:j1, i0:i1].ravel().tolist() == [1] * 24


@pytest.mark.parametrize(
    ("name", "sequence"),
    [
        ("BraTS2021_01648_t1ce", "T1-weighted with contrast"),
        ("T1+C", "T1-weighted with contrast"),
        ("case-t1n", "T1-weighted without contrast"),
        ("ax_T2_FLAIR", "FLAIR"),
        ("T2*", "T2*-weighted gradient echo"),
        ("post_gd_ax_t1", None),
        ("t1_t2_fused", None),
        ("patient12", None),
    ],
)
def test_a_sequence_only_from_a_plain_name(name, sequence):
    assert sequence_in(name, load_rules("mri")) == sequence


@pytest.mark.parametrize(
    ("name", "pathology"),
    [
        ("glioma/gbm_3", "Glioblastoma"),
        ("glioma_vs_meningioma/1", None),
        ("non_glioma/1", None),
        ("x/1", None),
    ],
)
def test_a_pathology_only_from_a_plain_name(name, pathology):
    assert pathology_in(name, load_rules("mri")) == pathology
