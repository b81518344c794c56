import json
from itertools import groupby

import PIL.Image
import pytest
from ct_phantom import ABDOMEN, only, write_scan
from shared_data import DATA, needs_data

from medreview.audit.checks.ct_measurements import applies, check
from medreview.domain.sample import ImageRef, Sample
from medreview.generate.ct.sources import describe


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return describe(write_scan(tmp_path_factory.mktemp("abdomen"), ABDOMEN) / "ct.nii.gz", None)


def flag_for(image, task, question, answer, **fields):
    sample = Sample(id="q", images=[image], task=task, question=question, answer=answer, **fields)
    assert applies(sample)
    return next(iter(check({"q": sample})), None)


def outcome(flag):
    return flag and (flag.evidence.label if flag.severity == "note" else flag.severity)


VOLUME, DIAMETER = "organ_volume_measurement", "largest_lesion_diameter"
WORDINGS = [
    (VOLUME, "How large is the liver?", "1,536 mL", "consistent"),
    (VOLUME, "How large is the liver?", "1.5 L", "consistent"),
    (VOLUME, "Hepatic volume (cm3)?", "1536 cm3", "consistent"),
    (VOLUME, "Hepatic volume (cm^3)?", "1700", "error"),
    (VOLUME, "How large is the liver?", "1400 to 1600", "uncertain"),
    (VOLUME, "How large is the right lobe of the liver?", "768", None),
    (VOLUME, "How large is the stomach?", "300", None),
    (VOLUME, "How large is the kidney?", "160", None),
    (VOLUME, "What is the left renal volume?", "200", "error"),
    ("organ_aggregation", "Sum the left and right kidneys.", "360", "consistent"),
    ("organ_aggregation", "Sum: left kidney, right kidney, spleen", "780", "consistent"),
    ("organ_HU_ratio", "Spleen-to-liver ratio?", "1.11", "consistent"),
    ("organ_HU_ratio", "Spleen-to-liver ratio?", "0.90", "error"),
    (DIAMETER, "Size of the biggest liver lesion?", "3.3", "consistent"),  # In cm, in any direction.
    (DIAMETER, "Size of the biggest liver lesion in mm?", "28.8", "consistent"),  # Axial: √(18² + 22.5²)
    (DIAMETER, "Size of the biggest liver lesion in mm, in any direction?", "28.8", "error"),
    (DIAMETER, "Axial size of the biggest liver lesion in mm?", "33", "error"),
    (DIAMETER, "Size of the biggest liver lesion in mm?", "3.3", "error"),
    ("lesion_counting", "Number of hepatic tumours?", "Three.", "consistent"),
    ("lesion_counting", "Number of cysts in the right kidney?", "1", "error"),
    ("lesion_counting", "Number of liver tumours larger than 2 cm?", "1", None),
    ("lesion_count_by_location", "Tumours in hepatic segment V?", "2", "consistent"),
    ("inter_segment_comparison", "More lesions in segments 2 or 5?", "segment_2", "error"),
    ("tumor_organ_HU_difference", "Liver tumor minus liver?", "-25.0", "consistent"),
    ("liver_lesion_existence", "Any focal lesion?", "No, none.", "error"),
    ("liver_lesion_existence", "Is the liver free of lesions?", "No", "uncertain"),
    ("organ_enlargement", "Is the spleen larger than normal?", "No", "error"),
    ("organ_enlargement", "Is the spleen of normal size?", "No", "uncertain"),
    ("kidney_volume_comparison", "Which kidney is smaller?", "Left", "uncertain"),
    ("kidney_volume_comparison", "Compare the kidneys.", "The right is larger than the left", "consistent"),
    ("kidney_volume_comparison", "Compare the kidneys.", "Equal", "error"),
    ("largest_lesion_slice", "Which slice shows the largest liver lesion best?", "43", "consistent"),
    ("largest_lesion_slice", "Which slice shows the largest liver lesion best?", "25", "warning"),
    ("hepatic_steatosis_grading", "Grade?", "Grade 0 (Normal)", "warning"),  # The phase is unknown.
    ("pancreatic_lesion_resectability", "Resectable?", "Borderline resectable", "consistent"),
    ("lesion_type_classification", "What is the kidney lesion?", "Tumor", "warning"),  # There are two.
]


@pytest.mark.parametrize(("task", "question", "answer", "expected"), WORDINGS)
def test_wordings(image, task, question, answer, expected):
    assert outcome(flag_for(image, task, question, answer)) == expected


PLAIN = [
    ("What is the volume of the liver?", "1536 cm³", "consistent"),
    ("What's the patient's splenic volume (mL)?", "500", "error"),
    ("How large is the gall bladder?", "6 mL", "consistent"),  # 300 voxels
    ("Measure the volume of the superior mesenteric vein.", "9 cm³", "error"),  # 240 voxels: 4.8 cm³
    ("Volume of the cyst in the left kidney?", "3000 mm³", "consistent"),
    ("What is the total volume of the liver tumours?", "10 cm³", "error"),
    ("What is the volume of the liver tumour?", "10 cm³", "consistent"),  # The largest of three.
    ("What is the volume of the liver tumour?", "2 cm³", "warning"),
    ("What is the average density of the spleen, in Hounsfield units?", "80", "error"),
    ("What is the mean HU value of the right renal tumor?", "60 HU", "consistent"),
    ("What is the longest axial diameter of the largest liver tumour?", "2.9 cm", "consistent"),
    ("How big is the pancreatic cyst?", "40 mm", "error"),
]
NOT_PLAIN = [
    "What is the maximum HU of the liver?",
    "What is the normal volume of the liver?",
    "What is the volume of the liver after surgery?",
    "Is the volume of the liver 1536 cm³?",
    "What is the volume of the kidney?",
    "What is the volume of the tumour?",  # Three organs have one.
    "What is the volume of the heart?",
    "What is the diameter of the portal vein?",
    "What is the short axis diameter of the pancreatic cyst?",
    "What is the volume of the marked liver tumour?",
]


@pytest.mark.parametrize(("question", "answer", "expected"), PLAIN)
def test_a_plain_question_is_measured_whatever_its_task_is_called(image, question, answer, expected):
    assert outcome(flag_for(image, "Quantification", question, answer)) == expected


@pytest.mark.parametrize("question", NOT_PLAIN)
def test_a_question_with_a_word_more_is_left_alone(image, question):
    assert not applies(Sample(id="q", images=[image], question=question, answer="1 cm³"))


def test_the_only_tumour_needs_no_organ_and_a_picture_has_no_volume(tmp_path):
    image = describe(write_scan(tmp_path, only("kidney_tumor")) / "ct.nii.gz", None)
    assert outcome(flag_for(image, None, "Tumour volume?", "2 cm³")) == "error"
    PIL.Image.new("L", (9, 9)).save(picture := tmp_path / "slice.png")
    assert flag_for(image.replace(path=str(picture)), None, "Tumour volume?", "2 cm³") is None


def test_the_records_fields_fill_in_what_the_wording_leaves_out(image):
    flag = flag_for(image, "lesion counting", "How many?", "2", anatomy="kidney_left", lesion="cyst")
    assert flag.message == "The answer is “2”, but the masks hold 1 left kidney cyst."
    assert flag.evidence.structures == ("kidney_cyst",)
    assert outcome(flag_for(image, "fatty_liver", "Fatty?", "No", contrast="Non-contrast")) == "error"


def test_the_keyed_option_is_checked_too(image):
    def keyed(key, **options):
        return outcome(flag_for(image, VOLUME, "Spleen volume?", "420", options=options, key=key))

    assert keyed("B", A="420", B="600") == keyed("B", A="420", B="None of the above") == "error"
    assert keyed("B", A="600", B="None of the above") == "consistent"


def test_a_mask_of_unspecified_lesions_cannot_refute_a_count_of_tumours(tmp_path):
    image = describe(write_scan(tmp_path, only(liver_lesion=ABDOMEN["liver_tumor"])) / "ct.nii.gz", None)
    assert outcome(flag_for(image, "lesion counting", "How many liver tumors?", "2")) == "warning"


def test_an_unreadable_mask_is_reported(image, tmp_path):
    broken = image.replace(masks={"liver": str(tmp_path / "gone.nii.gz")})
    flag = flag_for(broken, VOLUME, "Liver volume?", "1")
    assert flag.severity == "warning"
    assert "gone.nii.gz was not found" in flag.message


@needs_data
def test_it_finds_the_planted_faults_and_no_others():
    folder, flags = DATA / "deeptumorvqa", []
    records = json.loads((folder / "test_qa.json").read_text(encoding="utf-8"))["questions"]
    for name, group in groupby(records, lambda record: record["image_id"]):
        masks = {each.name.split(".")[0]: str(each) for each in (folder / "ct" / name).glob("seg*/*")}
        image = ImageRef(path=str(folder / "ct" / name / "ct.nii.gz"), masks=masks)
        flags += check(
            {
                each["qid"]: Sample(
                    **each, id="q", images=[image], task=each["question_subtype"], anatomy=each["organ"]
                )
                for each in group
            }
        )
    planted = json.loads((folder / "planted.json").read_text(encoding="utf-8"))
    assert {flag.sample_uid: flag.severity for flag in flags} == {
        each["qid"]: "error" if each["qid"] in planted else "note" for each in records
    }


def test_one_outlined_cyst_does_not_refute_a_tumour_that_has_no_mask(tmp_path):
    image = describe(write_scan(tmp_path, only("kidney_cyst")) / "ct.nii.gz", None)
    assert (
        outcome(flag_for(image, "lesion type classification", "The kidney lesion?", "Cyst")) == "consistent"
    )
    assert outcome(flag_for(image, "lesion type classification", "The kidney lesion?", "Tumor")) == "warning"
