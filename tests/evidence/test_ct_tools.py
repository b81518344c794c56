import json
from base64 import b64decode
from functools import partial
from io import BytesIO

import numpy as np
import PIL.Image
import pytest
from ct_phantom import only, write_scan
from pytest import approx
from shared_data import DATA, needs_data

from medreview.evidence.ct.names import masks_for
from medreview.evidence.ct.tools import call_tool
from medreview.evidence.measure import largest_diameter
from medreview.generate.ct.sources import describe
from medreview.imaging.grid import Grid
from medreview.imaging.structure import Structure


@pytest.fixture(scope="module")
def call_on_scan(tmp_path_factory):
    folder = write_scan(tmp_path_factory.mktemp("scan"), only("liver", "liver_tumor", "spleen"))
    return partial(call_tool, describe(folder / "ct.nii.gz", None))


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("Left kidney", ["kidney_left"]),
        ("kidneys", ["kidney_left", "kidney_right"]),
        ("right renal cysts", ["kidney_cyst_right"]),
        ("left kidney lesion", ["kidney_cyst_left", "kidney_tumor"]),
        ("pancreas tumour", ["pancreatic_pdac"]),
        ("segment IV", ["liver_segment_4"]),
        ("liver", []),
    ],
)
def test_names(target, expected):
    names = ["kidney_left", "kidney_right", "kidney_cyst_left", "kidney_cyst_right", "kidney_tumor"]
    assert masks_for(target, [*names, "pancreatic_pdac", "liver_segment_4", "hepatic_vessel"]) == expected


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("volume_cm3", 13),
        ("mean_hu", 20),
        ("lesion_count", 3),
        ("largest_lesion_volume_cm3", 10),
        ("largest_lesion_diameter_cm", 3.3),
    ],
)
def test_measure(call_on_scan, kind, value):
    assert call_on_scan("measure", {"target": "liver tumours", "measurement_type": kind})["value"] == value


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("splenomegaly grading", "Bezerra 2005"),
        ("L/S ratio threshold", "PMC3377794"),
        ("pancreatic cancer T staging", "AJCC 8"),
    ],
)
def test_knowledge(call_on_scan, query, source):
    assert call_on_scan("lookup_medical_knowledge", {"query": query})["source"] == source


def test_a_crop_hangs_as_radiologists_hang_it(call_on_scan):
    """The tumour lies near the liver's front and right, so fat shows above it and liver below."""
    crop = call_on_scan("crop_organ", {"organ": "largest liver tumor"})
    picture = np.array(PIL.Image.open(BytesIO(b64decode(crop["image_base64"]))))
    grey = {hu: approx((hu + 150) / 400 * 255, abs=1) for hu in (20, 45, -100)}
    assert picture[256, 256] == grey[20]
    assert picture[450, 450] == grey[45]
    assert picture[55, 450] == grey[-100]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("segment_organ", {"target": "pancreas"}),
        ("segment_organ", {"target": "../ct.nii.gz"}),
        ("segment_organ", {"target": 3}),
        ("measure", {"target": "liver", "measurement_type": "weight"}),
        ("lookup_medical_knowledge", {"query": "zebra"}),
        ("biopsy", {}),
    ],
)
def test_a_call_that_cannot_be_answered_says_so(call_on_scan, name, arguments):
    assert call_on_scan(name, arguments)["error"]


@needs_data
@pytest.mark.parametrize("name", ["IRCADb-17", "LIDC-IDRI-0001", "TotalSeg-example"])
def test_real_masks_measure_as_other_libraries_do(name):
    folder = DATA / "deeptumorvqa"
    image = describe(folder / "ct" / name / "ct.nii.gz", None)
    call_on_scan = partial(
        call_tool,
        image.replace(masks={key: mask for key, mask in image.masks.items() if isinstance(mask, str)}),
    )
    for target, truth in json.loads((folder / "expected.json").read_text())[name]["structures"].items():
        outline = call_on_scan("segment_organ", {"target": target})
        assert (outline["voxel_count"], outline["bounding_box"]) == (truth["voxels"], truth["box"])
        assert outline.get("cut_by_scan_edge", False) == truth["cut_by_scan_edge"]
        for kind, key in (("volume_cm3",) * 2, ("mean_hu",) * 2, ("max_diameter_mm", "max_diameter_3d_mm")):
            result = call_on_scan("measure", {"target": target, "measurement_type": kind})
            assert result["value"] == approx(truth[key], abs=0.06)


@pytest.mark.parametrize("seed", range(20))
def test_the_largest_diameter_is_that_of_all_pairs(seed):
    voxels = np.random.default_rng(seed).random((6, 9, 11)) < 0.1
    structure = Structure.cropped("", 1, voxels, np.zeros(3, int))
    points = np.argwhere(voxels) * (2.5, 0.9, 0.7)
    longest = np.linalg.norm(points[:, None] - points, axis=2).max()
    assert largest_diameter(structure, Grid.unplaced((11, 9, 6), (0.7, 0.9, 2.5))) == approx(longest)
