"""Short open answers, accepted alternatives, and questions with several right options."""

import pytest
from scored_projects import project_of, statuses

from medreview.domain.flag import MODELS
from medreview.domain.run import Reply
from medreview.domain.sample import Sample
from medreview.evidence.replies.reading import read_reply
from medreview.evidence.replies.terms import gives_term
from medreview.scoring.job import analyse, flag_agreements

# By question and reference: replies that are right, that are wrong, and that are left to a grader.
TERMS = {
    ("Which lung is abnormal?", "Right lung"): (
        ["right", "The right lung appears abnormal", "R", "The answer is: right side.", "Right, not left"],
        ["left", "Not the right lung", "Right or left", "Both lungs", "yes", "Which lung is abnormal?"],
        [
            "lung",
            "The right lung is normal",
            "The right lung is not abnormal",
            "The left lung is clear",
            "Possibly the right lung",
            "I cannot tell whether it is the right lung",
            "Right. Left.",
            "The right lung. However, the left lung could also be the one.",
            "I don't think the answer is right",
        ],
    ),
    ("Which organ is abnormal?", "Right lung"): (["It is the right lung"], ["right", "lung"], []),
    ("Where is the mass?", "Right upper lobe"): (
        ["RUL", "In the upper lobe of the right lung"],
        ["right", "upper lobe", "right lower lobe", "left upper lobe", "© 2017 Some Press", "2019-01-18"],
        ["apex", "right upper lobe bronchus"],
    ),
    ("Where is the mass?", "Pancreatic body"): (
        ["body of the pancreas"],
        [],
        ["pancreatic head", "pancreas"],
    ),
    ("Where are the nodules?", "Both lungs"): (
        ["bilateral lungs", "left and right lungs"],
        ["right lung", "lungs"],
        ["the left lung and the right lung"],
    ),
    ("In what plane is this?", "Axial plane"): (
        ["axial", "Transverse", "This is an axial CT of the abdomen, which is a horizontal cut."],
        ["coronal", "axial or coronal", "It is not axial."],
        ["axial and coronal", "plane"],
    ),
    ("Which sequence is this?", "T2"): (
        ["A T2-weighted MRI"],
        ["T1", "T2-FLAIR"],
        ["T2*", "I'd like to see a T2 image."],
    ),
    ("Which sequence is this?", "T1"): ([], [], ["T1 with contrast"]),
    ("What is seen?", "Pneumothorax"): (
        ["There is a left pneumothorax."],
        ["No pneumothorax", "There is no evidence of a pneumothorax."],
        [
            "Pneumothorax and effusion",
            "Pneumothorax\nEffusion",
            "Pneumothorax is absent",
            "Resolved pneumothorax",
        ],
    ),
    ("What is seen?", "No effusion"): (["There is no effusion."], [], ["effusion", "no"]),
    ("What is seen?", "Old infarct"): ([], [], ["infarct"]),
    ("What is seen?", "Hepatitis A"): ([], [], ["hepatitis", "hepatitis B"]),
    ("What is dark here?", "Fat"): (["adipose"], [], ["fat stranding"]),
    ("Which organs are seen?", "Liver and spleen"): (["spleen, liver"], ["liver"], ["liver, spleen, kidney"]),
    ("Which are hit?", "Left ACA, right MCA"): ([], [], ["right ACA, left MCA"]),
    ("Which ventricle is it in?", "Fourth ventricle"): (["4th"], [], ["4"]),
    ("What lies under the right diaphragm?", "Right kidney"): (
        [],
        ["Under the right diaphragm lies the left kidney", "Under the right diaphragm lies the kidney"],
        [],
    ),
    ("Is the mass cystic or solid?", "Cystic"): (
        ["The mass is cystic.", "cystic rather than solid"],
        ["solid", "The mass is cystic or solid", "yes"],
        ["cystic and solid", "not solid"],
    ),
    ("Is this a T1, T2, or FLAIR image?", "FLAIR"): (["This is a FLAIR image"], ["It is T1 weighted"], []),
    ("Is it in the small bowel or large bowel?", "Small bowel"): (["small"], ["the large bowel"], ["bowel"]),
    ("Which is bigger, liver or spleen?", "Liver"): (
        ["The liver is larger than the spleen."],
        ["The spleen is larger than the liver."],
        ["The liver is smaller than the spleen.", "The spleen is smaller than the liver."],
    ),
}


# They hold the reference's words, and do not give it as the answer.
NEAR_MISSES = {
    ("Which lung is abnormal?", "Right lung"): [
        *("You are right.", "The lung on the right of the image", "Probably right", "Is it the right lung"),
        *("The right lung, which is normal.", "Right lung. It looks completely healthy to me."),
    ],
    ("What plane is this image in?", "Axial"): [
        *("Anything but axial", "I doubt it is axial", "Axial is incorrect", "There is an intra-axial mass"),
        *("Perpendicular to the axial plane", "I'd need an axial image", "Axial (just a guess)"),
        *("A frontal view as opposed to axial", "Hardly axial", "An axial view of it, but I'm unsure"),
    ],
    ("What modality is this?", "CT"): [
        *("A CT of the chest is recommended", "Fluoroscopy, similar to CT", "CT is contraindicated"),
    ],
    ("What is seen?", "Pneumothorax"): [
        *("Pneumothorax, which has resolved", "Pneumothorax. It has been ruled out by the film."),
        "Pneumothorax. This is only a guess on my part.",
    ],
    ("What is under the diaphragm?", "Free air"): ["Air-free"],
    ("What sequence is this?", "T2"): ["The T2 vertebra is fractured"],
}


@pytest.mark.parametrize(("question", "reference"), NEAR_MISSES)
def test_the_references_words_alone_earn_nothing(question, reference):
    assert [each for each in NEAR_MISSES[question, reference] if gives_term(each, reference, question)] == []


@pytest.mark.parametrize(("question", "reference"), TERMS)
def test_a_term_is_credited_failed_or_left_to_a_grader(question, reference):
    groups = zip((True, False, None), TERMS[question, reference], strict=True)
    expected = {reply: verdict for verdict, replies in groups for reply in replies}
    assert {reply: gives_term(reply, reference, question) for reply in expected} == expected


@pytest.mark.parametrize(
    ("question", "answer", "reply", "value"),
    [
        (
            "Evidence of hemorrhage in the kidneys?",
            "no",
            "There is no evidence of hemorrhage in the kidneys",
            "no",
        ),
        (
            "Evidence of hemorrhage in the kidneys?",
            "no",
            "There is evidence of hemorrhage in the kidneys.",
            "yes",
        ),
        ("Evidence of hemorrhage in the kidneys?", "no", "Evidence of hemorrhage in the kidneys", None),
        ("Is there a pneumothorax?", "no", "There is no change in the pneumothorax.", None),
        ("Is there a pneumothorax?", "no", "There is no large pneumothorax.", None),
        ("Is there a large pneumothorax?", "no", "There is no large pneumothorax.", "no"),
        ("Is the liver normal?", "no", "The liver appears to be abnormal.", "no"),
        ("Is the liver normal?", "no", "The liver is not abnormal.", None),
        ("Is this an infarct?", "no", "This shows an infarct, which is a blocked or narrowed vessel.", "yes"),
        ("How many lesions are there?", "2", "© 2017 The Regents of a University.", None),
        ("How many lesions are there?", "2", "Copyright 2019, Some Press", None),
        ("How many lesions are there?", "2", "2016 Some Press. All rights reserved.", None),
        ("How many lesions are there?", "2", "There are 3 lesions. (c) 2020 Some Press", 3),
    ],
)
def test_plain_sentences_are_read_and_a_credit_line_is_not(question, answer, reply, value):
    assert read_reply(Reply("", reply), Sample(id="1", question=question, answer=answer)).value == value


def marked(folder, record, replies):
    records = [{"id": str(number), **record} for number in range(len(replies))]
    with project_of(folder, records, m={str(number): text for number, text in enumerate(replies)}) as project:
        return dict(zip(replies, statuses(analyse(project)).values(), strict=True))


def test_an_accepted_alternative_is_right(tmp_path):
    record = {"question": "What is abnormal?", "answer": "renal stone", "other_answers": ["nephrolithiasis"]}
    expected = {
        "Kidney stones": "right",
        "There is nephrolithiasis.": "right",
        "No nephrolithiasis": "no match",
        "yes": "wrong",
        "": "missing",
    }
    assert marked(tmp_path, record, list(expected)) == expected


def test_an_alternative_may_be_of_another_kind(tmp_path):
    record = {"question": "How many cysts are there?", "answer": "5", "other_answers": ["6", "multiple"]}
    expected = {"five": "right", "There are six.": "right", "Multiple cysts": "right", "7": "wrong"}
    assert marked(tmp_path, record, list(expected)) == expected


def test_where_several_options_are_right_a_reply_must_choose_them_all_and_no_other(tmp_path):
    options = {"A": "Drain", "B": "Stent", "C": "Pacemaker", "D": "Valve"}
    record = {"question": "Which devices are seen?", "options": options, "key": "A", "keys": ["A", "C"]}
    right = [
        *("A, C", "AC", "C and A.", "['A', 'C']", "a, c", "The answer is A and C. B is not seen."),
        *("A drain and a pacemaker, but no stent.", "A. Drain\nC. Pacemaker", "<answer>A,C</answer>"),
        *("Answer: (A) Drain, (C) Pacemaker", "A and C are correct."),
    ]
    wrong = ["A", "C.", "Pacemaker", "A, B, C", "ABCD", "A. Drain\nB. Stent", "The answer is C"]
    unread = ["A or C", "Drain or pacemaker", "A. Drain\nB. Stent\nC. Pacemaker\nD. Valve", "I cannot tell."]
    expected = (
        dict.fromkeys(right, "right") | dict.fromkeys(wrong, "wrong") | dict.fromkeys(unread, "unparsed")
    )
    assert marked(tmp_path, record, list(expected)) == expected


@pytest.mark.parametrize("marks", ["abcd", "1234"])
def test_several_right_options_may_have_small_letters_or_numbers(tmp_path, marks):
    options = dict(zip(marks, ("Drain", "Stent", "Pacemaker", "Valve"), strict=True))
    first, second, _, last = marks
    record = {"question": "Which are seen?", "options": options, "key": second, "keys": [second, last]}
    expected = {f"{second}, {last}": "right", f"{last} and {second}.": "right", second: "wrong"}
    expected[f"{first}, {second}, {last}"] = "wrong"
    assert marked(tmp_path, record, list(expected)) == expected


def test_flags_that_rest_on_older_rules_are_made_anew(tmp_path):
    records = [{"id": "a", "question": "Evidence of a bleed?", "answer": "yes"}]
    replies = {"a": "There is no evidence of a bleed."}
    with project_of(tmp_path, records, one=replies, two=replies) as project:
        project.kept.keep(MODELS, "", [run.id for run in project.runs.all()])  # As format 3 left it.
        flag_agreements(project)
        assert [flag.check for flag in project.flags.of(1, MODELS)] == ["models agree"]
