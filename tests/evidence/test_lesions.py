from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from pytest import approx
from shared_data import DATA, needs_data

from medreview.domain.sample import ImageRef
from medreview.evidence.ct.names import target_of
from medreview.evidence.ct.scan import Scan
from medreview.evidence.lesions import lesions_of
from medreview.evidence.measure import axial_axes
from medreview.evidence.mri.brats import brats_names
from medreview.evidence.structure_readings import Scale, read_structure
from medreview.imaging.grid import Grid
from medreview.imaging.masks import read_mask
from medreview.imaging.readers import read_image
from medreview.imaging.structure import Structure

SPACING = (0.5, 0.8, 2)
GRID = Grid.unplaced((160, 100, 50), SPACING)
Z, Y, X = (np.indices(GRID.size[::-1]).T * SPACING[::-1] - (50, 40, 40)).T


def structure_of(voxels):
    return Structure.cropped("tumor", 1, voxels, np.zeros(3, int))


@pytest.mark.parametrize("degrees", [0, 20, 45, 90, 110])
def test_an_ellipsoids_axes_are_those_of_its_widest_axial_slice(degrees):
    turned = (X + 1j * Y) * np.exp(1j * np.radians(degrees))
    ellipsoid = (turned.real / 30) ** 2 + (turned.imag / 12) ** 2 + (Z / 45) ** 2 <= 1
    assert axial_axes(structure_of(ellipsoid), GRID, 2) == approx((60, 24), abs=1.2)


def test_a_bent_lesions_short_axis_is_its_thickness_and_not_its_sweep():
    radius = np.hypot(X, Y + 20)
    arc = (radius > 34) & (radius < 40) & (np.abs(X) < Y + 20) & (Z == 0)  # A quarter of a ring.
    # Its end's inner corner is at x = 34 / √2, and the line from there to the outer edge is the longest.
    expected = 40 * np.sqrt(2), np.sqrt(40**2 - 34**2 / 2) - 34 / np.sqrt(2)
    assert axial_axes(structure_of(arc), GRID, 2) == approx(expected, abs=1.7)


def test_lesions_come_largest_first_and_join_at_corners_and_specks_are_left_out():
    voxels = np.zeros(GRID.size[::-1], bool)
    voxels[1:3, 1:5, 1:5] = voxels[3:5, 5:9, 5:9] = True  # 64 voxels of 0.8 mm³.
    voxels[20:25, 50:60, 70:80] = True
    voxels[40, 90, 100:112] = True  # 9.6 mm³
    lesions = lesions_of(structure_of(voxels), GRID, has_volume=True)
    assert [(each.number, *each.low, *each.high) for each in lesions] == [
        (1, 70, 50, 20, 80, 60, 25),
        (2, 1, 1, 1, 9, 9, 5),
    ]
    assert [each.volume_cm3(GRID) for each in lesions] == approx([0.4, 0.0512])
    assert len(lesions_of(structure_of(voxels), GRID, has_volume=False)) == 3


@needs_data
def test_real_lesions_measure_as_in_simpleitk_and_count_as_in_the_ct_rules():
    folder = DATA / "deeptumorvqa/ct/IRCADb-17"
    scan, mask = folder / "ct.nii.gz", folder / "segmentations/liver_tumor.nii.gz"
    image = read_image(scan)
    (whole,) = read_mask(mask, image.grid, True).structures
    lesions = lesions_of(whole, image.grid, True)
    rules = Scan(ImageRef(path=str(scan), masks={"liver_tumor": str(mask)}))
    assert len(lesions) == len(rules.lesions(target_of("liver tumor"))) == 2
    labels = sitk.RelabelComponent(sitk.ConnectedComponent(sitk.ReadImage(mask) > 0, True))
    values, shapes = sitk.LabelIntensityStatisticsImageFilter(), sitk.LabelShapeStatisticsImageFilter()
    values.Execute(labels, sitk.ReadImage(scan))
    shapes.ComputeFeretDiameterOn()
    for lesion in lesions:
        (ours,) = read_structure(lesion, lesion.box_in(image.pixels[0]), Scale.of(image))
        widths = []
        for k in range(lesion.low[2], lesion.high[2]):
            shapes.Execute(labels[:, :, k])
            widths.append(shapes.GetFeretDiameter(lesion.number))
        expected = values.GetPhysicalSize(lesion.number) / 1000, values.GetMean(lesion.number), max(widths)
        found = [float(each.value) for each in (ours.volume, ours.mean, ours.long_axis)]
        assert found == approx(expected, abs=0.051)


@pytest.mark.parametrize(
    ("path", "labels", "size", "edema", "enhancing"),
    [
        ("BraTS2021_00014/BraTS2021_00014_seg.nii.gz", {1, 2, 4}, (240, 240, 1), 2, 4),
        ("case/seg.nii.gz", {1, 2, 4}, (240, 240, 155), 2, 4),
        ("BraTS-GLI-00014-000/BraTS-GLI-00014-000-seg.nii.gz", {1, 2, 3}, (240, 240, 155), 2, 3),
        ("BraTS-GLI-02063-105-seg.nii.gz", {2, 4}, (182, 218, 182), 2, 3),
        ("labelsTr/BRATS_001.nii.gz", {1, 2, 3}, (240, 240, 155), 1, 3),
        ("case/seg.nii.gz", {1, 2, 3}, (240, 240, 155), None, None),
        ("case/seg.nii.gz", {1, 2, 4}, (512, 512, 155), None, None),
        ("BraTS-PED-00002-000-seg.nii.gz", {1, 2, 4}, (240, 240, 155), None, None),
        ("BraTS2021_00014_seg.nii.gz", {1, 2, 3}, (240, 240, 155), None, None),
    ],
)
def test_brats_labels_are_named_only_where_the_edition_shows(path, labels, size, edema, enhancing):
    numbers = {name: label for label, name in brats_names(Path(path), labels, size).items()}
    assert (numbers.get("edema"), numbers.get("enhancing tumor")) == (edema, enhancing)
