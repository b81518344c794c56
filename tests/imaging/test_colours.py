import colorsys
import json
from itertools import combinations, pairwise

import nibabel
import numpy as np
import pytest
from shared_data import DATA, needs_data

from medreview.imaging.colours import colour_of

ORGANS = DATA / "imaging/ct/abdomen_3mm_organs"
SPINE = [
    f"vertebrae_{part}{n + 1}"
    for part, count in zip("CTLS", (7, 12, 5, 1), strict=True)
    for n in range(count)
]
PAIRED = [
    "kidney",
    "lung",
    "lung_upper_lobe",
    "adrenal_gland",
    "hip",
    "iliac_artery",
    "scapula",
    "eye",
    "rib_4",
]


def are_told_apart(first, second):
    one, other = (np.array(list(colour_of(name).to_bytes(3))) for name in (first, second))
    return np.linalg.norm(one - other) > 30


def test_the_colours_of_the_look():
    names = ("liver_tumor", "Lung tumour", "liver", "portal_vein")
    assert list(map(colour_of, names)) == [0xFF80CD, 0xFF80CD, 0x54C8E0, 0x968CFF]
    assert colour_of("kidney_left") == colour_of("Left kidney")


@pytest.mark.parametrize(
    "neighbours",
    [
        pairwise([*SPINE, "sacrum"]),
        pairwise(f"rib_left_{n}" for n in range(1, 13)),
        combinations([f"liver_segment_{n}" for n in range(1, 9)], 2),
        combinations(["pancreas_head", "pancreas_body", "pancreas_tail", "pancreatic_duct"], 2),
        combinations(["kidney_tumor", "kidney_cyst", "kidney_left", "kidney_right"], 2),
        combinations(["edema", "enhancing tumor", "necrotic or non-enhancing core", "resection cavity"], 2),
        combinations(["tumour 1", "tumour 2", "tumour 3"], 2),
        [(f"{name}_left", f"{name}_right") for name in PAIRED],
    ],
)
def test_neighbours_differ(neighbours):
    assert [pair for pair in neighbours if not are_told_apart(*pair)] == []


def test_no_mask_is_green_red_or_amber():
    for name in [*SPINE, *PAIRED, "edema", "cyst", "aorta", *(f"thing {n}" for n in range(20))]:
        hue, saturation, _ = colorsys.rgb_to_hsv(*colour_of(name).to_bytes(3))
        assert saturation < 0.2 or 175 < hue * 360 < 330, name


@needs_data
def test_structures_that_touch_in_a_real_scan_differ():
    names = json.loads((ORGANS / "labels.json").read_text())
    labels = np.asarray(nibabel.load(ORGANS / "organs.nii.gz").dataobj).astype(int)
    touching = set()
    for axis in range(3):
        along = np.moveaxis(labels, axis, 0)
        meets = (along[1:] != along[:-1]) & (along[1:] > 0) & (along[:-1] > 0)
        touching |= {
            (names[str(a)], names[str(b)]) for a, b in zip(along[1:][meets], along[:-1][meets], strict=True)
        }
    assert len(touching) > 100
    assert {tuple(sorted(pair)) for pair in touching if not are_told_apart(*pair)} == set()
