"""Slicer's segmentations, TotalSegmentator's header and RT structure sets, and their outgoing copies."""

import gzip
import json

import numpy as np
import phantom
import pytest
from mask_files import (
    LIVER,
    TUMOUR,
    box,
    in_phantom,
    rectangle,
    segment,
    whole,
    write_named_nifti,
    write_seg_nrrd,
    write_structure_set,
)
from pydicom import uid
from shared_data import DATA, needs_data

from medreview.evidence.rules import load_rules
from medreview.imaging.colours import colour_of, coloured
from medreview.imaging.grid import Grid
from medreview.imaging.image import ImageError
from medreview.imaging.masks import read_mask
from medreview.imaging.outgoing import write_copy
from medreview.imaging.outgoing.segment_names import kept_name
from medreview.imaging.readers import read_image
from medreview.viewing.inspection import inspect_image

GRID = Grid.from_first_centre(phantom.SIZE, phantom.ORIGIN_LPS, np.diag(phantom.SPACING))
MORE = DATA / "more"


def voxels_by_name(path, grid=GRID):
    return {each.name: whole(each, grid.size) for each in read_mask(path, grid, True).structures}


def assert_holds(path, expected, grid=GRID):
    found = voxels_by_name(path, grid)
    assert found.keys() == expected.keys()
    for name, voxels in expected.items():
        assert np.array_equal(found[name], voxels), name


def copy_of(path, folder):
    copy = write_copy(path, folder / "copy", "salt").path
    content = gzip.decompress(copy.read_bytes()) if copy.suffix == ".gz" else copy.read_bytes()
    for secret in (b"Quillfeather", b"7731905", b"19310417", b"2013-07"):
        assert secret not in content
    return copy


@pytest.mark.parametrize("start", [(0, 0, 0), (3, 7, 2)])
@pytest.mark.parametrize("layers", [2, 3, 4])  # Three pass for a colour image.
def test_overlapping_segments_in_a_cropped_file(tmp_path, layers, start):
    drawn = {
        "liver": LIVER,
        "tumour": TUMOUR,
        "cyst": box(9, 15, 8, 30, 16, 9),
        "duct": box(9, 9, 8, 11, 40, 9),
    }
    drawn = dict(list(drawn.items())[:layers])
    segments = [segment(name, layer=layer) for layer, name in enumerate(drawn)]
    file = write_seg_nrrd(tmp_path / "a.seg.nrrd", list(drawn.values()), segments, start)
    assert_holds(file, drawn)
    assert_holds(copy_of(file, tmp_path), drawn)
    assert [each.label for each in read_mask(file, GRID, True).structures][:2] == [1, 1001]


def test_an_old_slicer_file_has_a_layer_for_each_segment(tmp_path):
    file = write_seg_nrrd(tmp_path / "a.seg.nrrd", [LIVER, TUMOUR], [{"Name": "liver"}, {"Name": "Läsion"}])
    assert_holds(file, {"liver": LIVER, "Läsion": TUMOUR})


def test_a_samples_name_picks_its_segment_even_an_empty_one(tmp_path):
    segments = [segment("Liver"), segment("liver cyst", 2), segment("Liver tumor", layer=1)]
    mask = read_mask(write_seg_nrrd(tmp_path / "a.seg.nrrd", [LIVER, TUMOUR], segments), GRID, True)
    (tumour,) = mask.named("liver_tumor")
    assert np.array_equal(whole(tumour), TUMOUR)
    assert mask.named("liver_cyst") == []
    assert [each.name for each in mask.named("organs")] == ["Liver", "Liver tumor"]


def test_a_missing_layer_is_refused(tmp_path):
    file = write_seg_nrrd(tmp_path / "a.seg.nrrd", [LIVER], [segment("liver", layer=1)])
    with pytest.raises(ImageError, match="names a layer"):
        read_mask(file, GRID, True)


def test_a_files_colour_serves_only_unknown_structures(tmp_path):
    segments = [segment("liver", Color="1 0.2 0"), segment("probe", layer=1, Color="1 0.2 0")]
    mask = read_mask(
        write_seg_nrrd(tmp_path / "a.seg.nrrd", [LIVER, TUMOUR], segments, (1, 1, 1)), GRID, True
    )
    assert [each.colour for each in coloured(mask.structures)] == [colour_of("liver"), 0xFF3300]


@pytest.mark.parametrize("name", ["GTV-1", "Mass_CT"])
def test_a_planning_systems_tumour_is_coloured_as_a_lesion(name):
    assert colour_of(name, 0xFF0000) == colour_of("tumour")
    assert colour_of("masseter", 0xFF0000) == 0xFF0000


def test_names_in_a_nifti_header(tmp_path):
    names = {1: "spleen", 5: "liver", 9: "liver tumor Quillfeather"}
    file = write_named_nifti(tmp_path / "a.nii.gz", 5 * LIVER + 4 * TUMOUR, names)
    assert_holds(file, {"liver": LIVER & ~TUMOUR, names[9]: TUMOUR})
    copy = copy_of(file, tmp_path)
    assert_holds(copy, {"liver": LIVER & ~TUMOUR, "liver tumor …": TUMOUR})
    assert read_mask(copy, GRID, True).structures[0].colour == 0x0080FF


def test_a_slicer_copy_names_no_patient(tmp_path):
    segments = [
        segment(phantom.PATIENT_NAME, ID="7731905", Tags="Quillfeather"),
        segment("cyst 7731905", layer=1),
    ]
    file = write_seg_nrrd(tmp_path / "a.seg.nrrd", [LIVER, TUMOUR], segments)
    assert_holds(copy_of(file, tmp_path), {"": LIVER, "cyst …": TUMOUR})


def test_which_words_of_a_name_leave():
    for name in (
        *load_rules("ct")["totalsegmentator_labels"],
        "Segment_12",
        "SpinalCord_PRV05",
        "PTV_7000",
        "GTV-1",
        "Left lung (upper lobe)",
    ):
        assert kept_name(name) == name
    assert kept_name("liver 17.04.31") == "liver ….….…"
    assert kept_name("tumour 王伟") == "tumour …"


def test_holes_islands_and_several_contours_on_a_slice(tmp_path):
    nested = [(2, 3, 20, 30), (5, 6, 16, 25), (8, 9, 11, 13), (30, 40, 35, 44), (30, 40, 35, 44)]
    keyhole = [(2, 2), (12, 2), (12, 12), (2, 12), (2, 2), (5, 5), (5, 9), (9, 9), (9, 5), (5, 5)]
    regions = {
        "ring Quillfeather": [in_phantom(rectangle(*each, k=4)) for each in nested],
        "wall": [in_phantom(np.c_[keyhole, [20.5] * 10])],
        "isocentre": [in_phantom(np.array([[3.0, 3, 3]]))],
    }
    file = write_structure_set(tmp_path / "rs.dcm", regions)
    ring = (
        (box(2, 3, 4, 20, 30, 5) & ~box(5, 6, 4, 16, 25, 5))
        | box(8, 9, 4, 11, 13, 5)
        | box(30, 40, 4, 35, 44, 5)
    )
    expected = {"ring …": ring, "wall": box(2, 2, 20, 12, 12, 21) & ~box(5, 5, 20, 9, 9, 21)}
    assert_holds(file, expected)
    assert_holds(copy_of(file, tmp_path), expected)
    mask = read_mask(file, GRID, True)
    assert (mask.warnings, mask.structures[0].colour) == ([], 0x0080FF)


def test_voxels_on_a_contour_belong_to_it(tmp_path):
    """PS3.3 C.8.8.6.3."""
    triangle = np.array([(2.5, 3.5, 4.5), (8.5, 3.5, 4.5), (2.5, 9.5, 4.5)])
    regions = {"a": [in_phantom(triangle)], "b": [in_phantom(rectangle(2.5, 3.5, 6.5, 5.5, 7))]}
    found = voxels_by_name(write_structure_set(tmp_path / "rs.dcm", regions))
    assert found["a"].sum() == sum(range(1, 8))
    assert np.array_equal(found["b"], box(2, 3, 7, 7, 6, 8))


@pytest.mark.parametrize(
    "orientation", [(-1, 0, 0, 0, 1, 0), (0, 1, 0, 0, 0, -1), (0.8, 0.6, 0, -0.48, 0.64, 0.6)], ids=str
)
def test_feet_first_sagittal_and_oblique_series(tmp_path, orientation):
    right, down = np.reshape(orientation, (2, 3))
    axes = np.c_[right, down, np.cross(right, down)] * phantom.SPACING
    for k, plane in enumerate(phantom.voxels()):
        position = axes[:, 2] * k + phantom.ORIGIN_LPS
        dataset = phantom.dicom_slice(plane, position, ImageOrientationPatient=list(orientation))
        phantom.save_dicom(dataset, tmp_path / "ct" / f"{99 - k}.dcm")
    cube = [(rectangle(26, 6, 36, 14, k) - 0.5) @ axes.T + phantom.ORIGIN_LPS for k in (22, 23, 24)]
    image = read_image(tmp_path / "ct")
    (found,) = read_mask(
        write_structure_set(tmp_path / "rs.dcm", {"cube": cube}), image.grid, True
    ).structures
    assert found.values_in(image.pixels[0]).tolist() == [phantom.BRIGHT] * phantom.CUBE_VOXELS


@pytest.mark.parametrize(("order", "flips"), phantom.AXIS_ORDERS[::7])
def test_contours_on_a_volume_with_other_axes(tmp_path, order, flips):
    image = read_image(phantom.write_nifti(tmp_path / "ct.nii", order=order, flips=flips))
    cube = [in_phantom(rectangle(26, 6, 36, 14, k)) for k in (22, 23, 24)]
    (found,) = read_mask(
        write_structure_set(tmp_path / "rs.dcm", {"cube": cube}), image.grid, True
    ).structures
    assert found.values_in(image.pixels[0]).tolist() == [phantom.BRIGHT] * phantom.CUBE_VOXELS


def test_contours_drawn_on_thicker_slices_fill_the_slices_between(tmp_path):
    outlines = [in_phantom(rectangle(4, 10, 20, 30, k)) for k in (6, 9, 12)]
    file = write_structure_set(tmp_path / "rs.dcm", {"liver": outlines})
    assert_holds(file, {"liver": box(4, 10, 5, 20, 30, 14)})
    assert "resampled" in read_mask(file, GRID, True).warnings[0]


def test_a_contour_too_long_for_explicit_vrs(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 4000, endpoint=False)
    circle = np.c_[20 + 10 * np.cos(angles), 25 + 10 * np.sin(angles), np.full(4000, 3.5)]
    with pytest.warns(UserWarning, match="64 kByte"):
        file = write_structure_set(
            tmp_path / "rs.dcm", {"body": [in_phantom(circle)]}, uid.ExplicitVRLittleEndian
        )
    k, j, i = np.indices(phantom.SIZE[::-1])
    disc = (np.hypot(i - 19.5, j - 24.5) < 10) & (k == 3)
    assert_holds(file, {"body": disc})
    assert_holds(copy_of(file, tmp_path), {"body": disc})


def test_another_scans_contours(tmp_path):
    file = write_structure_set(tmp_path / "rs.dcm", {"liver": [in_phantom(rectangle(4, 10, 20, 30, 80))]})
    assert read_mask(file, GRID, True).lies_outside
    with pytest.raises(ImageError, match="its image has none"):
        read_mask(file, GRID, False)


def assert_measures(image, mask, expected, folder):
    for file in (mask, write_copy(mask, folder / "copy", "salt").path):
        found = inspect_image(image, [file])["structures"]
        assert list(found) == list(expected)
        for name, right in expected.items():
            assert found[name]["voxels"] == right["voxels"]
            assert found[name]["mean"] == pytest.approx(right["mean"], abs=0.01)


@needs_data
@pytest.mark.parametrize("name", ["Segmentation.seg.nrrd", "SegmentationOverlapping.seg.nrrd"])
def test_real_slicer_files(tmp_path, name):
    segments = json.loads((MORE / "expected.json").read_text())["slicer"][name]["segments"]
    expected = {each["name"]: each for each in segments}
    assert_measures(MORE / "slicer/CTChest4.nrrd", MORE / "slicer" / name, expected, tmp_path)


@needs_data
@pytest.mark.parametrize("name", ["lung_ct", "sarcoma_ct"])
def test_real_structure_sets(tmp_path, name):
    case = json.loads((MORE / "expected.json").read_text())["rtstruct"][name]
    series, file = MORE / "rtstruct" / name / "image", MORE / case["structure_set"]
    assert_measures(series, file, {case["roi"]: case["publisher_nifti"]}, tmp_path)
    grid = read_image(series).grid
    (reference,) = voxels_by_name(series.with_name("reference_mask.nii.gz"), grid).values()
    assert_holds(file, {case["roi"]: reference}, grid)
