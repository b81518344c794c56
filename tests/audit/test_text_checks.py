"""The wordings here are model-written."""

import pytest
from audit_helpers import audited, closed, flagged
from small_projects import write_project

from medreview.audit.fixes.applying import apply_fix
from medreview.audit.fixes.proposing import Selection, propose_mends
from medreview.audit.job import audit
from medreview.audit.registry import ITEM_CHECKS
from medreview.audit.report import audit_record, audit_text, overview
from medreview.domain.sample import Sample
from medreview.evidence.rules import load_rules
from medreview.store.project import Project

ASKED = "Is a rib broken?"
FAULTY_QUESTIONS = {
    "empty question": ["<image>", "<image_1>\n<image_2>\n?", "Question:", "N/A", "...", "Q1"],
    "garbled text": [
        "Is the patientâ€™s heart large?",
        "Is the \ufffd\ufffd large?",
        "Is it &gt; 3 cm?",
        "What is the size of the",
        "Is there a there a there a mass?",
        "sdfghjkl wrtzp?",
        "Wh@t is the l3s!on or m@ss?",
        "Is a <b>rib</b> broken?<br>",
    ],
    "placeholder": [
        "How large is the {organ}?",
        "Is there a {{ finding }}?",
        "Where is the <lesion>?",
        "Is the [ORGAN] enlarged?",
        "Is there a lesion in the None?",
        "Is the %s enlarged?",
        "[Insert question here]",
        "How large is the $organ?",
    ],
    "unseen source": [
        "According to the report, is the heart large?",
        "What does the caption say about the liver?",
        "Which finding is described in the radiology report?",
        "Does the report mention a drain?",
        "Is a pneumothorax mentioned?",
        "Is there any mention of a drain?",
        "From the size information given, is it large?",
        "What is mentioned in the impression?",
        "As described in the text, where is the mass?",
        "What was the radiologist's impression?",
        "What is reported regarding the heart?",
        "Where is the lesion, by the provided coordinates?",
    ],
    "answer given away": [f"{ASKED} - Yes", f"{ASKED} (yes)", f"{ASKED}\nAnswer: Yes."],
}
FAULTY_ANSWERS = {
    "empty answer": ["", "  "],
    "non-answer": [
        "The report does not say.",
        "Not mentioned.",
        "This is not specified in the provided text.",
        "The caption doesn’t explicitly mention a fracture.",
        "It cannot be determined from the report.",
        "There is no information about the ribs.",
        "N/A",
        "I don't know",
        "Information not available",
        "No answer provided.",
        "The findings do not mention the ribs.",
        "Not given in the findings.",
        "Error: rate limit exceeded",
        "Failed to obtain answer via API.",
        "[]",
    ],
    "refusal": [
        "I'm sorry, but I can't help with that.",
        "As an AI language model, I do not read films.",
        "I am unable to view images.",
        "Please consult a radiologist.",
        "Unfortunately, I can't determine that.",
        "Unable to answer.",
    ],
    "answer is a question": [
        "2. Is the aorta wide? - No",
        "What is the size of the heart?",
        "Q3: Any drain?",
    ],
    "letter without options": ["C", "(b)", "Option D", "B) The left sixth"],
    "placeholder": ["Yes, the XXXX rib.", "It measures nan cm.", "TODO", "[ANSWER]", "#VALUE!"],
    "unseen source": ["Yes, the report describes a fracture."],
}


def checks(**fields):
    sample = Sample(**{"id": "1", "question": ASKED, "answer": "Yes"} | fields)
    return [flag.check for check in ITEM_CHECKS for flag in check("u", sample, load_rules("audit"))]


def each_of(table):
    return [(name, text) for name, texts in table.items() for text in texts]


@pytest.mark.parametrize(("name", "question"), each_of(FAULTY_QUESTIONS))
def test_faulty_questions(name, question):
    assert checks(question=question) == [name]


@pytest.mark.parametrize(("name", "answer"), each_of(FAULTY_ANSWERS))
def test_faulty_answers(name, answer):
    assert checks(answer=answer) == [name]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("<image>\nWhat is shown?", "None"),
        ("图片中是否有肝脏?", "是"),
        ("Is the spine intact? Yes or no", "No"),
        ("Which vitamin is lacking?", "D"),
        ("Which Stanford type is this?", "A"),
        ("Which lobe? A. upper B. lower", "B"),
        ("Which organism is likely?", "C. difficile"),
        ("Is the mass malignant?", "It cannot be determined from this image."),
        ("Is there an effusion?", "I cannot see an effusion."),
        ("Is it an abscess?", "The findings do not indicate an abscess."),
        ("She has a cough and a fever. Based on the information provided, what is it?", "Pneumonia"),
        ("From the visual shape information provided, is it round?", "No"),
        ("What is seen?", "Pneumonia? Follow up in six weeks."),
        ("Write the findings section of the report.", "The lungs are clear."),
        ("Report: small effusion. What does the report suggest next?", "A lateral view"),
        ("The patient reports pain. What is the cause?", "A fracture of unknown age"),
        ("The arrow points to the ___.", "Liver"),
        (
            r"Is the area over 3 \text{cm}^{2} at 45° in this Sjögren’s case?",
            "<think>It is small.</think> No",
        ),
    ],
)
def test_sound_samples_get_no_flag(question, answer):
    assert checks(question=question, answer=answer) == []


def test_a_history_may_be_the_source_and_a_box_the_answer():
    assert checks(question="According to the report, is it new?", context="A small effusion.") == []
    box = {"box": [1, 1, 5, 5], "role": "answer"}
    assert checks(answer="", images=[{"path": "x"}], regions=[box]) == []


def option_checks(one, other, question="How has the left effusion changed?"):
    return checks(
        question=question, options={"A": one, "B": other, "C": "Neither"}, key="C", answer="Neither"
    )


@pytest.mark.parametrize(
    "pair",
    [
        ("There is no change in the opacity.", "The opacity has remained stable."),
        ("No significant change", "It remains the same as before."),
        ("The left effusion is unchanged.", "No interval change"),
        ("No, it has not changed", "Stable appearance"),
        ("It has increased in size.", "It is larger than before."),
        ("The lung has significantly improved", "Lung shows significant improvement"),
        ("It has disappeared.", "Complete resolution of the effusion"),
        ("No significant change has occurred.", "The condition is stable."),
        ("The effusion persists without change.", "Both images show no change in the effusion."),
        ("It has neither improved nor worsened.", "The effusion has remained consistent."),
        ("It continues to be the same.", "There is no progression or improvement."),
        ("Worsened", "It has gotten worse."),
        ("Resolved", "It has cleared."),
        ("Fracture of the femur", "Femoral fracture"),
        ("Bowel lesion", "Intestinal lesion"),
        ("Gastric tumour", "A tumor of the stomach"),
        ("There is no evidence of pneumothorax.", "Pneumothorax is absent."),
    ],
)
def test_options_that_say_the_same(pair):
    assert option_checks(*pair) == ["synonymous options"]


@pytest.mark.parametrize(
    "pair",
    [
        ("The left effusion is unchanged.", "The right effusion is unchanged."),
        ("The effusion is stable.", "The heart is stable."),
        ("It has improved slightly.", "It has improved significantly."),
        ("It has improved.", "It has not improved."),
        ("Aeration has increased.", "Aeration has worsened."),
        ("The left improved and the right worsened.", "The right improved and the left worsened."),
        ("It increased from 3 to 5 mm.", "It increased from 5 to 3 mm."),
        ("Yes, it is stable.", "No, it is not stable."),
        ("Pneumothorax is present.", "No pneumothorax is present."),
        (
            "A decrease in the green line, led by the blue part.",
            "A decrease in the blue line, led by the green part.",
        ),
        ("Heart / chest", "Heart - chest"),
        ("T1 / T2", "T2 / T1"),
        ("(In - out) / in", "In - (out / in)"),
    ],
)
def test_options_that_differ(pair):
    assert option_checks(*pair) == []


def test_signs_that_only_punctuate_still_repeat():
    assert option_checks("PET/CT", "PET-CT") == option_checks("a / b", "A/B") == ["repeated option"]


def test_questions_without_images_conflict_only_within_a_case(tmp_path):
    cases = {"a": {}, "b": {}, "c": {"patient": "7"}, "d": {"patient": "7"}}
    records = [
        {"id": name, "question": "Is there ascites?", "answer": "Yes" if name in "ac" else "No"} | more
        for name, more in cases.items()
    ]
    assert [each[:2] for each in flagged(audited(tmp_path, records))] == [
        ("c", "conflicting answers"),
        ("d", "conflicting answers"),
    ]


@pytest.mark.parametrize(
    ("name", "record", "changed"),
    [
        ("answer given away", {"question": f"{ASKED} - Yes"}, {"question": ASKED}),
        ("unseen source", {"question": "Based on the report, is a rib broken?"}, {"question": ASKED}),
        ("unseen source", {"question": "Is a rib broken, according to the caption?"}, {"question": ASKED}),
        ("unseen source", {"question": "From the size data provided, is a rib broken?"}, {"question": ASKED}),
        ("garbled text", {"question": "Is it â‰¥ 3 cmÂ²?"}, {"question": "Is it ≥ 3 cm²?"}),
        ("garbled text", {"question": "Is a <b>rib</b> broken?"}, {"question": ASKED}),
        ("garbled text", {"answer": "Ribs 5 &amp; 6"}, {"answer": "Ribs 5 & 6"}),
        ("answer is a question", {"answer": f"1. {ASKED} - No"}, {"answer": "No"}),
        ("letter without options", {"answer": "(B) The sixth"}, {"answer": "The sixth"}),
        ("placeholder", closed("1", "Yes", "nan", "No"), {"options": {"A": "Yes", "B": "No"}}),
    ],
)
def test_a_fix_mends_its_flag(tmp_path, name, record, changed):
    records = [{"id": "1", "question": ASKED, "answer": "Yes"} | record]
    with Project.open(write_project(tmp_path, records)) as project:
        audit(project)
        assert [tally.mendable for _, tally in overview(project).tallies] == [1]
        proposal = propose_mends(project, Selection(name))
        assert [each.correction for each in proposal.changes.values()] == [changed]
        apply_fix(project, proposal, "lead")
        assert audit_record(project)["flags"] == []


@pytest.mark.parametrize(("faulty", "times_said"), [(6, 1), (5, 0)])
def test_a_fault_in_most_samples_is_laid_to_the_import_once(tmp_path, faulty, times_said):
    records = [{"id": n, "question": "<image>", "answer": "C"} for n in range(faulty)]
    records += [{"id": n, "question": ASKED, "answer": "Yes"} for n in range(faulty, 10)]
    record = audited(tmp_path, records)
    assert audit_text(record).count("suspect the import") == times_said
    assert len(record["flags"]) == 2 * faulty
