"""Every subtype on the phantom, against an answer worked out from its blocks."""

import csv
from collections import Counter
from math import hypot

import pytest
from ct_phantom import ABDOMEN, only, write_scan
from pytest import approx
from shared_data import DATA, needs_data

from medreview.evidence.ct.names import target_of
from medreview.evidence.ct.scan import NoEvidence, Scan
from medreview.evidence.ct.subtypes import SUBTYPES, subtype_named
from medreview.evidence.ct.working import Working
from medreview.generate.ct.sources import describe

WORKED = [
    ("liver lesion existence", "liver lesion", "Yes"),
    ("kidney lesion existence", "kidney lesion", "Yes"),
    ("kidney cyst existence", "kidney cyst", "Yes"),
    ("kidney cyst existence", "right kidney cyst", "No"),
    ("kidney tumor existence", "kidney tumor", "Yes"),
    ("pancreatic lesion existence", "pancreas lesion", "Yes"),
    ("colon lesion existence", "colon lesion", "No"),
    ("PDAC existence", "pdac", "Yes"),
    ("PNET existence", "pnet", "No"),
    ("splenomegaly detection", "", "Yes"),  # 420 > 314.5
    ("organ volume measurement", "liver", 1536),
    ("organ HU measurement", "liver", (76150 * 45 + 650 * 20) / 76800),
    ("organ HU ratio", "liver, spleen", 45 / 50),
    ("lesion volume measurement", "liver tumor", 10 + 2 + 1),
    ("tumor burden percentage", "left kidney cyst", 100 * 3 / 160),
    ("organ aggregation", "spleen, pancreas", 420 + 72),
    ("organ enlargement", "liver", "No"),
    ("kidney volume comparison", "", "Right kidney"),
    ("bilateral kidney asymmetry", "kidney lesion", "Left kidney"),  # 3 against 1 cm³
    ("multi-organ lesion burden comparison", "liver tumor, pancreas tumor", "Pancreas"),  # 0.8% and 11%
    ("lesion counting", "liver tumor", 3),
    ("lesion outlier", "liver tumor", "Yes"),  # 10 / 2 ≥ 3
    ("largest lesion diameter", "largest liver tumor", hypot(9 * 2, 9 * 2.5, 4 * 4)),
    ("largest lesion attenuation", "largest liver tumor", "Hypoattenuating"),
    ("largest lesion attenuation", "largest right kidney tumor", "Hyperattenuating"),
    ("tumor organ HU difference", "liver tumor", 45 - 20),
    ("largest lesion slice", "largest liver tumor", 7),  # The middle of slices 5 to 9.
    ("largest lesion location", "largest liver tumor", "Segment 5"),
    ("largest lesion location", "largest kidney lesion", "Left kidney"),
    ("adjacent organ", "largest liver tumor", "Gallbladder"),
    ("adjacent organ", "largest left kidney cyst", "No organ is that near"),
    ("lesion count by location", "liver tumor, segment 5", 2),
    ("inter-segment comparison", "liver tumor, segment 2, segment 5", "Segment 5"),
    ("liver lesion clustering", "liver tumor", "Highly clustered"),  # 2 of 3
    ("splenomegaly grading", "", "Mild splenomegaly"),
    ("fatty liver", "", "Mild fatty liver"),  # 0.9, at 45 HU
    ("hepatic steatosis grading", "", "Moderate steatosis"),  # 39 ≤ 45 < 51
    ("portal hypertension assessment", "", "Yes"),  # 16 / 24 > 0.65
    ("lesion type classification", "largest kidney lesion", "Cyst"),
    ("lesion type classification", "largest right kidney lesion", "Tumour"),
    ("renal mass characterization", "largest kidney lesion", "Simple cyst"),
    ("renal mass characterization", "largest right kidney lesion", "Indeterminate"),
    ("pancreatic steatosis", "", "Yes"),  # 30 / 50 < 0.7
    ("PDAC vs PNET classification", "largest pancreas tumor", "PDAC"),
    ("pancreatic tumor staging", "largest pancreas tumor", "T4"),
    (
        "pancreatic lesion resectability",
        "largest pancreas tumor",
        "Borderline resectable",
    ),  # One side of four.
    ("pancreatic cyst resectability", "largest pancreas cyst", "No"),  # 2 cm³ and 1.8 cm
    ("pseudocyst determination", "largest pancreas cyst", "Yes"),  # 20 > 14.5
]
VESSELS = ("celiac_trunk", "common_hepatic_artery", "superior_mesenteric_artery", "portal_vein")
VEIN = ABDOMEN["superior_mesenteric_vein"]


def scan_of(folder, masks, **record):
    return Scan(describe(write_scan(folder, masks, **record) / "ct.nii.gz", None))


def worked(scan, name, subject=""):
    work = Working(scan)
    answer = subtype_named(name).answer(work, *map(target_of, filter(None, subject.split(","))))
    return answer.value, work.doubts + work.objections


@pytest.fixture(scope="module")
def abdomen(tmp_path_factory):
    return scan_of(tmp_path_factory.mktemp("abdomen"), ABDOMEN, phase="non-contrast")


@pytest.mark.parametrize(("name", "subject", "expected"), WORKED)
def test_worked_answer(abdomen, name, subject, expected):
    assert worked(abdomen, name, subject) == (approx(expected), [])


def test_all_42_have_a_worked_answer():
    assert len(SUBTYPES) == 42
    assert {name for name, _, _ in WORKED} == {subtype.name for subtype in SUBTYPES}


def test_each_stage_has_as_many_subtypes_as_the_benchmark():
    # DeepTumorVQA's subtype table (github.com/Schuture/DeepTumorVQA) has 42.
    published = {"recognition": 9, "measurement": 5, "visual reasoning": 16, "medical reasoning": 12}
    assert Counter(subtype.stage for subtype in SUBTYPES) == published


@needs_data
def test_names_and_stages_are_the_benchmarks():
    with (DATA / "deeptumorvqa" / "subtype_schema.csv").open(encoding="utf-8") as file:
        theirs = {row["subtype_name"]: row["task_group"].lower() for row in csv.DictReader(file)}
    assert {subtype.name: subtype.stage for subtype in SUBTYPES} == theirs


@pytest.mark.parametrize(
    ("tumour", "vein", "stage", "resectability"),
    [
        ((70, 75, 22, 27, 22, 25), VEIN, "T1", "Resectable"),  # √(8² + 10² + 8²) = 15 mm
        ((68, 80, 20, 28, 22, 27), VEIN, "T2", "Resectable"),  # 32 mm
        ((68, 86, 20, 30, 20, 30), VEIN, "T3", "Resectable"),  # 54 mm
        ((58, 68, 28, 39, 20, 24), VEIN, "T4", "Unresectable"),  # All round the artery.
        ((55, 60, 14, 18, 20, 23), VEIN, "T1", "Resectable"),  # On one side of a vein of even calibre.
        (
            (53, 60, 14, 18, 20, 23),  # The vein keeps a third of its width.
            [((52, 55, 14, 18, 12, 20), 40), ((52, 53, 14, 18, 20, 23), 40), ((52, 55, 14, 18, 23, 32), 40)],
            "T1",
            "Borderline resectable",
        ),
        (
            (52, 59, 14, 18, 20, 23),
            [((52, 55, 14, 18, 12, 20), 40), ((52, 55, 14, 18, 23, 32), 40)],
            "T1",
            "Unresectable",
        ),
    ],
)
def test_stage_and_resectability(tmp_path, tumour, vein, stage, resectability):
    scan = scan_of(tmp_path, only(*VESSELS, superior_mesenteric_vein=vein, pancreas_tumor=[(tumour, 15)]))
    assert worked(scan, "pancreatic tumor staging", "pancreas tumor") == (stage, [])
    assert worked(scan, "pancreatic lesion resectability", "pancreas tumor") == (resectability, [])


def test_a_stage_below_t4_needs_the_arteries(tmp_path):
    scan = scan_of(tmp_path, only("pancreatic_pdac", "pancreatic_pnet", "celiac_trunk"))
    assert "superior mesenteric artery" in worked(scan, "pancreatic tumor staging", "pancreas tumor")[1][0]


def test_a_tumours_type_comes_from_a_supplied_label_and_never_from_its_attenuation(tmp_path):
    masks = only("pancreas", pancreas_tumor=ABDOMEN["pancreatic_pdac"])
    labelled = scan_of(tmp_path / "a", masks, pancreatic_tumor_type="pnet")
    assert worked(labelled, "PDAC vs PNET classification", "pancreas tumor") == ("PNET", [])
    assert worked(labelled, "PDAC existence", "pdac") == ("No", [])
    with pytest.raises(NoEvidence, match="supplied label"):
        worked(scan_of(tmp_path / "b", masks), "PDAC vs PNET classification", "pancreas tumor")


def test_a_large_spleen_alone_is_not_portal_hypertension(tmp_path):
    with pytest.raises(NoEvidence, match="other signs"):
        worked(scan_of(tmp_path / "a", only("spleen")), "portal hypertension assessment")
    with_ascites = scan_of(tmp_path / "b", only("spleen"), ascites=True)
    assert worked(with_ascites, "portal hypertension assessment") == ("Yes", [])


def test_an_organ_includes_a_lesion_that_its_mask_leaves_out(tmp_path):
    scan = scan_of(tmp_path, only("kidney_left", kidney_cyst=[((110, 115, 50, 60, 8, 10), 10)]))
    assert worked(scan, "organ volume measurement", "left kidney")[0] == approx(160 + 2)


def test_swapped_kidney_masks_give_no_side(tmp_path):
    scan = scan_of(tmp_path, only(kidney_left=ABDOMEN["kidney_right"], kidney_right=ABDOMEN["kidney_left"]))
    with pytest.raises(NoEvidence, match="patient's right"):
        worked(scan, "kidney volume comparison")


def test_a_users_threshold_changes_the_answer_and_its_wording(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDREVIEW_HOME", str(tmp_path))
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "ct.toml").write_text("[spleen_volume]\nenlarged = 450")
    work = Working(scan_of(tmp_path / "scan", only("spleen")))
    assert subtype_named("splenomegaly_detection").answer(work).value == "No"
    assert "above 450 cm³" in work.steps[-1].text
