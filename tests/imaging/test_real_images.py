"""Real files against values that other libraries computed."""

import json

import numpy as np
import pytest
from pytest import approx
from shared_data import DATA, needs_data

from medreview.evidence.measure import largest_diameter, measure_structure
from medreview.imaging.masks import read_mask
from medreview.imaging.readers import read_image
from medreview.viewing.inspection import inspect_image

pytestmark = needs_data
IMAGING, SCANS = DATA / "imaging", DATA / "deeptumorvqa"
EXPECTED = json.loads((IMAGING / "expected.json").read_text())["images"] if DATA.is_dir() else {}
EXPECTED_SCANS = json.loads((SCANS / "expected.json").read_text()) if DATA.is_dir() else {}
IMAGE_OF = {
    "dicom/seg_liver/liver_seg.dcm": "dicom/seg_liver/ct",
    "dicom/seg_liver/liver_seg.nrrd": "dicom/seg_liver/ct",
    "dicom/seg_overlap/seg_image_ct_binary_overlap.dcm": "dicom/seg_overlap/ct",
}


def having(*keys):
    return [name for name, entry in EXPECTED.items() if any(key in entry for key in keys)]


def assert_values(pixels, entry, lossy=False):
    assert (pixels.min(), pixels.max()) == approx((entry["min"], entry["max"]), abs=3 if lossy else 1e-3)
    assert pixels.mean(dtype=float) == approx(entry["mean"], abs=0.05 if lossy else 0.02)


def assert_geometry(image, entry):
    grid = image.grid
    centres = grid.to_lps([(0.5, 0.5, k + 0.5) for k in range(grid.size[2])])
    assert centres[0] == approx(entry["origin_lps_mm"], abs=0.01)
    directions = grid.axes / grid.spacing
    if "slice_positions_lps_mm" in entry:
        assert centres == approx(np.array(entry["slice_positions_lps_mm"]), abs=0.01)
        directions[:, 2] = grid.normal(2)
    assert directions.ravel() == approx(entry["direction_lps"], abs=1e-3)
    for position in entry.get("frame_positions_lps_mm", ()):
        assert np.linalg.norm(centres - position, axis=1).min() < 0.01


@pytest.mark.parametrize("name", having("size"))
def test_geometry_and_values(name):
    entry, image = EXPECTED[name], read_image(IMAGING / name)
    assert list(image.stored_size) == entry["size"]
    assert_values(image.pixels, entry, lossy="Baseline" in entry.get("transfer_syntax", ""))
    assert image.value_range == (image.pixels.min(), image.pixels.max())
    assert image.modality == entry.get("modality")
    assert image.inverted == (entry.get("photometric") == "MONOCHROME1")
    if "origin_lps_mm" in entry:
        assert_geometry(image, entry)
    if spacing := entry.get("spacing_mm") or entry.get("pixel_spacing_mm"):
        assert inspect_image(IMAGING / name)["spacing_mm"] == approx(spacing, abs=1e-3)
    elif "ultrasound_regions" not in entry:
        assert not image.calibrated
    for pixels, volume in zip(image.pixels, entry.get("volumes", ()), strict="volumes" in entry):
        assert_values(pixels, volume)


@pytest.mark.parametrize("name", having("labels", "segments"))
def test_structures(name):
    entry = EXPECTED[name]
    image = read_image(IMAGING / entry.get("image", IMAGE_OF.get(name, name)))
    mask = read_mask(IMAGING / name, image.grid, image.located)
    wanted = entry.get("segments") or entry["labels"]
    assert sorted(str(each.label) for each in mask.structures) == sorted(wanted)
    assert not mask.warnings
    for structure in mask.structures:
        truth, measures = wanted[str(structure.label)], measure_structure(structure, image)
        assert measures.voxels == truth["voxels"]
        assert measures.cut_by_scan_edge == truth["touches_image_edge"]
        if truth["volume_cm3"] is not None:
            assert measures.volume_cm3 == approx(truth["volume_cm3"], abs=2e-3)
            assert measures.centroid_lps_mm == approx(truth["centroid_lps_mm"], abs=0.01)
        if (mean := truth.get("mean_hu", truth.get("mean_intensity"))) is not None:
            assert measures.mean == approx(mean, abs=0.02)
        if "segments" in entry:
            assert structure.name == truth["name"]
            assert structure.voxels_per_slice.tolist() == truth["voxels_per_source_slice"]


@pytest.mark.parametrize("name", having("pixels_per_label"))
def test_picture_masks(name):
    image = read_image(IMAGING / name.replace("_mask", ""))
    structures = read_mask(IMAGING / name, image.grid, image.located).structures
    assert {str(each.label): each.voxels.sum() for each in structures} == EXPECTED[name]["pixels_per_label"]


def test_every_series_and_view_of_a_mixed_folder_can_be_chosen():
    folder, entry = IMAGING / "dicom/several_series", EXPECTED["dicom/several_series/"]
    default = read_image(folder)
    assert "series" in default.warnings[0]
    offered = 0
    for uid, series in entry["series"].items():
        keys = [each.key for each in default.series_choices if each.key.partition("#")[0] == uid]
        truths = series["images"].values() if "images" in series else [series]
        for key, truth in zip(keys, truths, strict=True):
            image = read_image(folder, key)
            assert (image.series, image.warnings) == (key, [])
            assert_geometry(image, truth)
            assert_values(image.pixels, truth)
            offered += 1
    assert offered == len(default.series_choices) == len(list(folder.iterdir()))


def test_ultrasound_is_calibrated_only_where_its_regions_fit_the_picture():
    name = "dicom/ultrasound/OBXXXX1A_rle_2frame.dcm"
    image = read_image(IMAGING / name)
    centimetres = EXPECTED[name]["ultrasound_regions"][0]["delta"]
    assert image.calibrated and image.is_colour
    assert image.grid.spacing[:2] == approx(np.multiply(centimetres, 10), abs=1e-4)
    shrunk = read_image(IMAGING / "dicom/ultrasound/examples_ybr_color.dcm")
    assert (shrunk.calibrated, shrunk.is_volume, shrunk.frames) == (False, False, 30)
    assert shrunk.frame_seconds and "calibration" in shrunk.warnings[0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("dicom/gantry_tilt_uneven_spacing", ["18.5°", "1.08 to 7.00 mm"]),
        ("nifti/sheared_sform_no_qform.nii.gz", ["18.5°"]),
        ("nifti/qform_sform_mismatch.nii.gz", ["left and right"]),
        ("nifti/oblique_ct.nii.gz", ["oblique"]),
        ("nifti/scl_slope_4d.nii", ["20 volumes"]),
    ],
)
def test_doubts_are_warned_of(name, words):
    warnings = " ".join(read_image(IMAGING / name).warnings)
    assert all(word in warnings for word in words), warnings


@pytest.mark.parametrize("scan", EXPECTED_SCANS)
def test_measures_on_whole_scans(scan):
    image = read_image(SCANS / "ct" / scan / "ct.nii.gz")
    assert list(image.grid.size) == EXPECTED_SCANS[scan]["size"]
    assert image.in_hounsfield_units
    for name, truth in EXPECTED_SCANS[scan]["structures"].items():
        path = SCANS / "ct" / scan / "segmentations" / f"{name}.nii.gz"
        (structure,) = read_mask(path, image.grid, image.located).structures
        measures = measure_structure(structure, image)
        assert (measures.voxels, measures.cut_by_scan_edge) == (truth["voxels"], truth["cut_by_scan_edge"])
        assert (measures.volume_cm3, measures.mean) == approx(
            (truth["volume_cm3"], truth["mean_hu"]), abs=0.01
        )
        assert measures.centroid_lps_mm == approx(truth["centroid_lps_mm"], abs=0.051)
        assert [*structure.low, *structure.high] == truth["box"]
        assert largest_diameter(structure, image.grid) == approx(truth["max_diameter_3d_mm"], abs=0.051)
