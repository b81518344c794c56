"""Expected readings are what the sentence means; boxes are worked out from each frame's definition."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shared_data import DATA, needs_data

from medreview.domain.errors import MedReviewError
from medreview.domain.run import AnswerKind, Reading, Reply
from medreview.domain.sample import Sample
from medreview.evidence.replies.boxes import FRAMES, frame_named
from medreview.evidence.replies.reading import answer_kind, read_reference, read_reply, reasoning_steps

OPTIONS = {"A": "Pneumonia", "B": "Pleural effusion", "C": "A nodule", "D": "Hepatitis B"}
CHOICE = Sample(id="1", question="What is seen?", options=OPTIONS, key="C")
YES_NO = Sample(id="1", question="Is there a nodule in the lung?", answer="Yes")
CHANGE = Sample(id="1", question="How has the effusion changed?", answer="stable")
VOLUME = Sample(id="1", question="What is the volume of the liver in cm³?", answer="1520.0")
BOXED = Sample(
    id="1", question="Where?", images=[{"path": "a.png"}], regions=[{"box": [1, 2, 3, 4], "role": "answer"}]
)
SAMPLES = (CHOICE, YES_NO, CHANGE, VOLUME, BOXED, Sample(id="1", question="Describe.", answer="A mass"))
SIZE = (2000, 2500)


def value(text, sample):
    return read_reply(Reply("", text), sample).value


@pytest.mark.parametrize(
    ("text", "letter"),
    [
        ("Based on the scan, the answer is (C).", "C"),
        ("C. A nodule", "C"),
        ("ANSWER: A … actually ANSWER: B", "B"),
        ("Answer: C", "C"),
        ("Based on the scan, D", "D"),
        ("b", "B"),
        ("(b)", "B"),
        ("answer: b", "B"),
        ("**B**", "B"),
        ("Ｂ", "B"),
        ("Option B", "B"),
        ("B is correct.", "B"),
        ("B\n\nThe fluid layers, unlike pneumonia.", "B"),
        ("B, because the fluid layers.", "B"),
        ('{"answer": "B", "why": "not pneumonia"}', "B"),
        ("So $\\boxed{\\text{B}}$", "B"),
        ("答案是B", "B"),
        ("La respuesta correcta es la B.", "B"),
        ("A nodule", "C"),
        ("A nodule is seen in the right lung.", "C"),
        ("The answer is a nodule.", "C"),
        ("The answer is A nodule.", "C"),
        ("The answer is A because the lobe is dense.", "A"),
        ("The answer is B, not A.", "B"),
        ("It is not A. It is B.", "B"),
        ("A is wrong. The answer is D.", "D"),
        ("The patient has hepatitis B.", "D"),
        ("pleural  effusion.", "B"),
        ("There is no pneumonia, but there is a pleural effusion.", "B"),
        ("Pneumonia is unlikely. The most likely diagnosis is pleural effusion.", "B"),
        ("A. Pneumonia\nB. Pleural effusion\nC. A nodule\nD. Hepatitis B\n\nAnswer: B", "B"),
        ("Answer: A\nB. Pleural effusion would layer.\nC. A nodule is round.", "A"),
        ("A. Pneumonia\n\nWhy not the others:\nB. It would layer.\nC. It would be round.", "A"),
        ("<think>The answer is A.</think>B", "B"),
        ("The answer is A.</think>B", "B"),
        ("<unused94>The answer is A.<unused95>B", "B"),
        ("<think>The answer is A.", None),
        ("The lesion is unclear", None),
        ("ANSWER: AB", None),
        ("A or B", None),
        ("A, C", None),
        ("The answer is A and C.", None),
        ("The answer is either A or B.", None),
        ("The answer is not A.", None),
        ("Not B", None),
        ("Option A is incorrect.", None),
        ("The answer is E.", None),
        ("Answer: A. On reflection, the answer is E.", None),
        ("A. Pleural effusion", None),
        ("A large mass is seen.", None),
        ("This is a scan of a chest.", None),
        ("Answer: A large mass", None),
        ("Vitamin D is low.", None),
        ("There is no pneumonia.", None),
        ("Pneumonia or pleural effusion", None),
        ("I cannot tell whether this is pneumonia.", None),
        ("If it layers, the answer is B. If not, the answer is A.", None),
        ("A. Pneumonia\nB. Pleural effusion\nC. A nodule\nD. Hepatitis B", None),
        ("A: Pneumonia B: Pleural effusion C: A nodule D: Hepatitis B", None),
    ],
)
def test_choices(text, letter):
    assert value(text, CHOICE) == letter


@pytest.mark.parametrize(
    ("sample", "text", "said"),
    [
        (CHOICE, "A. No wait, B.", "B"),
        (CHOICE, "Answer: A. Correction: C", "C"),
        (CHOICE, "The answer is A. Wait, no. It is C.", "C"),
        (CHOICE, "Answer: A\nWait, that is wrong. Let me look at the image again.", None),
        (CHOICE, "Answer: B. Actually, pneumonia can look much the same.", None),
        (CHOICE, "Is it A? Wait, the fluid layers. The answer is B, as it moves.", "B"),
        (CHOICE, "Answer: B. Actually, it is quite large.", "B"),
        (CHOICE, "I don't think the answer is A.", None),
        (CHOICE, "I don't think the answer is A. The answer is B, as it layers.", "B"),
        (CHOICE, "Pneumonia is dense. If it layers, the answer is B.", None),
        (CHOICE, "I would choose B if it is as you describe.", "B"),
        (CHOICE, "Sorry, I mean C", "C"),
        (CHOICE, "Without a doubt the answer is B", "B"),
        (CHOICE, "I would say the answer is B.", "B"),
        (CHOICE, "There is no consolidation, so the answer is B.", "B"),
        (CHOICE, "One might think the answer is A, but it is D.", "D"),
        (CHOICE, "I cannot tell whether the answer is B.", None),
        (CHOICE, "If it were round, the answer would be C.", None),
        (CHOICE, "The answer would be C if it were round.", None),
        (CHOICE, "The answer is B. The second best answer is C.", "B"),
        (CHOICE, "The least likely answer is D.", None),
        (CHOICE, "B\n\nQuestion: What comes next?\nAnswer: A", None),
        (CHOICE, "Answer: A or maybe B", None),
        (CHOICE, "A/B", None),
        (CHOICE, "Anything other than pneumonia", None),
        (CHOICE, "C. difficile colitis", None),
        (YES_NO, "No. Actually, yes, there is.", "yes"),
        (YES_NO, "Yes. Wait, no.", None),
        (YES_NO, "No, I cannot determine that.", None),
        (YES_NO, "No, I cannot see one.", "no"),
        (YES_NO, "I doubt there is a nodule in the lung.", None),
        (YES_NO, "The lung nodule has resolved.", None),
        (YES_NO, "A lung nodule is a small round opacity.", None),
        (VOLUME, "Answer: 1500. Correction: 1700", 1700),
        *(
            (VOLUME, text, None)
            for text in ("See slice 40.", "No one can tell.", "twenty-one", "two hundred")
        ),
        (CHANGE, "Worse. Actually, improved.", "improved"),
        *((CHANGE, text, None) for text in ("It failed to improve", "I need a better image")),
    ],
)
def test_what_a_reply_supposes_or_takes_back_is_not_its_answer(sample, text, said):
    assert value(text, sample) == said


@pytest.mark.parametrize(
    ("options", "text", "letter"),
    [
        (["Yes", "No"], "Yes, and there is no effusion.", "A"),
        (["Yes", "No"], "Normal", None),
        (["Yes", "No"], "No abnormality", None),
        (["Yes", "No"], "It is B.", "B"),
        (["improved", "stable", "worsened"], "It is unchanged.", "B"),
        (["1520", "1", "520"], "About 1,520 cm³", "A"),
        (["5", "0.5", "50"], "The answer is 0.5", "B"),
        (["50", "-50"], "−50 HU", "B"),
        (["Lymphoma", "Primary cardiac lymphoma"], "It is primary cardiac lymphoma.", "B"),
        (["Small cell carcinoma", "Sarcoma"], "Non-small cell carcinoma", None),
        (["Stage I", "Stage II"], "Stage III", None),
        (["Cyst", "Cyst", "Mass"], "cyst", None),
        (["Cyst", "Cyst", "Mass"], "B) Cyst", "B"),
        (["Crohn’s disease", "Colitis"], "Crohn’s disease".encode().decode("cp1252"), "A"),
        (["low_grade_glioma", "None of the above"], "Low-grade glioma", "A"),
        (["Glioma", "None of the above"], "The answer is none of the above.", "B"),
        (["Left kidney", "Right kidney"], "Left", "A"),
        (["Left kidney", "Right kidney"], "Kidney", None),
        (["Left", "Right"], "The right answer is left.", "A"),
        (["T1", "T1 with contrast", "T2"], "T1 with contrast", "B"),
    ],
)
def test_options_of_other_kinds(options, text, letter):
    sample = Sample(id="1", question="Is the scan normal?", options=dict(zip("ABC", options, strict=False)))
    assert value(text, sample) == letter


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Yes, a nodule is noted", "yes"),
        ("NO.", "no"),
        ("Human: Yes, but no effusion.", "yes"),
        ("Based on the image, yes.", "yes"),
        ("The lung is clear, so the answer is no.", "no"),
        ("There is no nodule in the lung.", "no"),
        ("No nodule is seen in the lung.", "no"),
        ("The lung shows a nodule.", "yes"),
        *((text, "yes") for text in ("是的", "是", "有", "包含", "可以", "是的，有结节。")),
        *((text, "no") for text in ("不是", "没有", "不包含", "不可以", "否")),
        ("Normal", None),
        ("Nodule", None),
        ("Not sure", None),
        ("No effusion is seen.", None),
        ("There is a nodule in the lung without calcification.", None),
        ("There is a nodule in the lung with no lung collapse.", None),
        ("There may be a nodule in the lung.", None),
        ("I cannot say whether there is a nodule in the lung.", None),
        ("Is there a nodule in the lung? Choose: [yes, no]", None),
        ("Yes or no", None),
        ("无法确定", None),
    ],
)
def test_yes_and_no(text, word):
    assert value(text, YES_NO) == word


def test_a_chinese_reply_may_repeat_what_was_asked():
    sample = Sample(id="1", question="心脏大小正常吗?", answer="是的")
    assert [value(text, sample) for text in ("正常", "不正常", "心脏")] == ["yes", "no", None]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,520", 1520),
        ("1,520.5 cm³", 1520.5),
        ("1.520,5 cm3", 1520.5),
        ("1\u202f520 mL", 1520),
        ("15,2", 15.2),
        ("0,520", 0.52),
        ("1.52 L", 1520),
        ("1,520,000 mm^3", 1520),
        ("1.52e3", 1520),
        ("1.52 × 10³ cc", 1520),
        ("On this 3D CT at T12, the liver is 1520 cm³ (normal: 1200-1800).", 1520),
        ("It spans 40 slices and measures about 1520 cubic centimeters.", 1520),
        ("First 900, then 620. Answer: 1520", 1520),
        ("1520 ± 30 cm³", 1520),
        ("1400-1600 cm³", None),
        ("between 1400 and 1600 cm³", None),
        ("more than 1500", None),
        ("1520 cm³ or 1600 cm³", None),
        ("18 cm", None),
        ("Enlarged", None),
    ],
)
def test_numbers(text, number):
    assert value(text, VOLUME) == number


@pytest.mark.parametrize(
    ("question", "answer", "text", "number"),
    [
        ("How many tumours are there?", "3", "There are three tumours, of up to 12 mm.", 3),
        ("How many tumours are there?", "3", "There are no tumours.", 0),
        ("How many tumours are there?", "3", "No idea", None),
        ("How many tumours are in segment 4?", "3", "Segment 4 has 2.", 2),
        ("What is the attenuation in HU?", "40", "−12.5 HU", -12.5),
        ("How large is it?", "34 mm", "3.4cm", 34),
        ("How large is it?", "34 mm", "3 x 4 cm", None),
        ("What percentage is tumour?", "8.8", "8.8%", 8.8),
    ],
)
def test_units_come_from_the_answer_or_the_question(question, answer, text, number):
    assert value(text, Sample(id="1", question=question, answer=answer)) == number


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Worsening.", "worsened"),
        ("The effusion has increased.", "worsened"),
        ("It has largely resolved.", "improved"),
        ("There is no significant interval change.", "stable"),
        ("It has not worsened; it is unchanged.", "stable"),
        ("Improved. The heart is stable.", "improved"),
        ("It has not improved.", None),
        ("Aeration has increased.", None),
        ("Better on the left, worse on the right.", None),
        ("improved, stable or worsened", None),
    ],
)
def test_changes(text, change):
    assert value(text, CHANGE) == change


@pytest.mark.parametrize(
    ("frame", "text", "box"),
    [
        ("qwen2-vl", "<|box_start|>(100,200),(500,600)<|box_end|>", (200, 500, 1000, 1500)),
        ("qwen3-vl", '```json\n[{"bbox_2d": [100, 200, 500, 600]}]\n```', (200, 500, 1000, 1500)),
        ("internvl", "<ref>mass</ref><box>[[100, 200, 500, 600]]</box>", (200, 500, 1000, 1500)),
        ("qwen2.5-vl:1120x1400", '{"bbox_2d": [112, 280, 560, 840]}', (200, 500, 1000, 1500)),
        ("qwen2.5-vl:1600000", '{"bbox_2d": [112, 280, 560, 840]}', (200, 500, 1000, 1500)),
        ("qwen2.5-vl", "[0, 0, 994, 1246]", (0, 0, 1000, 1250)),  # 71 × 89 patches of 28.
        ("gemini", '[{"box_2d": [\n  200,\n  100,\n  600,\n  500\n]}]', (200, 500, 1000, 1500)),
        (
            "medgemma",
            '<unused94>[1, 2, 3, 4]<unused95>{"box_2d": [200, 180, 600, 500]}',
            (200, 500, 1000, 1500),
        ),
        ("paligemma", "<loc0256><loc0128><loc0768><loc0512> mass", (250, 625, 1000, 1875)),
        ("maira-2", "<obj>Mass<box><x10><y10><x30><y30></box></obj>", (210, 460, 610, 860)),
        (None, "<box><x10><y10><x30><y30></box>", (210, 460, 610, 860)),
        ("fractions", "[0.1, 0.2, 0.5, 0.6]", (200, 500, 1000, 1500)),
        ("pixels", '{"x1": 200, "y1": 500, "x2": 1000, "y2": 1500}', (200, 500, 1000, 1500)),
        ("pixels", "[1, 2, 3, 4, 5, 6]", (1, 2, 3, 4, 5, 6)),
    ],
)
def test_each_models_frame(frame, text, box):
    parsed = read_reply(Reply("", text), BOXED, frame, SIZE)
    assert (parsed.boxes, parsed.notes) == ((box,), ())


def test_a_box_is_clipped_and_noted():
    parsed = read_reply(Reply("", "[[-5, 10, 2100, 20], [5, 5, 9, 9]]"), BOXED, "pixels", SIZE)
    assert parsed.boxes == ((0, 10, 2000, 20), (5, 5, 9, 9))
    assert "clipped" in parsed.notes[0]


@pytest.mark.parametrize(
    ("text", "frame", "size", "why"),
    [
        ("[1, 2, 30, 40]", None, SIZE, "which frame"),
        ("[1, 2, 30, 40]", "gemini", None, "size is unknown"),
        ("[100, 200, 30, 40]", "pixels", SIZE, "second corner"),
        ("[3000, 0, 3100, 9]", "pixels", SIZE, "outside"),
    ],
)
def test_boxes_that_cannot_be_placed_say_why(text, frame, size, why):
    parsed = read_reply(Reply("", text), BOXED, frame, size)
    assert parsed.reading is Reading.UNPARSED
    assert why in parsed.notes[0]


def test_an_unknown_frame_is_refused():
    with pytest.raises(MedReviewError, match="gemini"):
        frame_named("qwen")


@pytest.mark.parametrize("sample", SAMPLES)
def test_missing_is_apart_from_unparsed(sample):
    replies = [
        Reply("", text) for text in ("", " \n", "[ERROR] A timeout", "Failed to obtain answer via API.")
    ]
    assert {read_reply(reply, sample).reading for reply in (*replies, Reply("", "A", "429"))} == {
        Reading.MISSING
    }
    assert read_reply(Reply("", "<think>Hm"), sample).reading is Reading.UNPARSED


@pytest.mark.parametrize(
    ("answer", "kind", "reference"),
    [
        ("No: there are masses.", AnswerKind.YES_NO, "no"),
        ("不包含", AnswerKind.YES_NO, "no"),
        ("No fatty liver", AnswerKind.TEXT, "No fatty liver"),
        ("Normal", AnswerKind.TEXT, "Normal"),
        ("1,520 cm³", AnswerKind.NUMBER, 1520),
        ("T2", AnswerKind.TEXT, "T2"),
        ("Worse", AnswerKind.CHANGE, "worsened"),
    ],
)
def test_the_reference_decides_the_kind(answer, kind, reference):
    sample = Sample(id="1", question="?", answer=answer)
    assert (answer_kind(sample), read_reference(sample).value) == (kind, reference)


def test_reasoning_comes_in_steps():
    reply = Reply("", "<think>It is 2.5 cm. It enhances.</think>1. A mass\nin the liver\n2. So B")
    assert reasoning_steps(reply) == ["It is 2.5 cm.", "It enhances.", "1. A mass\nin the liver", "2. So B"]


PIECES = [
    *"AB(C)[],.:-\n 19³İ²é是<>{}",
    *(
        "Answer: ",
        "the answer is ",
        "most likely ",
        "not ",
        "yes",
        " or ",
        "<think>",
        "</think>",
        "cm",
        "e99",
    ),
    *("[1, 2, 30, 40]", "<loc0001>", "pneumonia", "â€", "worse", "Ã\x9d"),
]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from([None, *FRAMES]))
def test_any_text_reads_as_something_that_the_question_allows(text, options, frame):
    odd = Sample(id="1", question="?", options=dict(zip("ABCD", options, strict=False)))
    choice, word, change, number, boxes, _, other = (
        read_reply(Reply("", text), sample, frame, SIZE) for sample in (*SAMPLES, odd)
    )
    assert choice.value in (None, *OPTIONS)
    assert other.value in (None, *odd.options)
    assert word.value in (None, "yes", "no")
    assert change.value in (None, "improved", "stable", "worsened")
    assert number.value is None or abs(number.value) < float("inf")
    assert all(0 <= box[0] < box[len(box) // 2] <= SIZE[0] for box in boxes.boxes)
    assert all(step.strip() for step in reasoning_steps(Reply("", text)))


@pytest.mark.parametrize("piece", ["A ", "(", "1,", " ", "<think></think>", "Answer: ", "most likely B, "])
def test_the_answer_after_a_long_loop_is_found(piece):
    assert value(piece * 100_000 + "\nFinal answer: C", CHOICE) == "C"


@needs_data
def test_real_styles_are_read_as_labelled():
    rows = map(json.loads, (DATA / "qa" / "answer_styles.jsonl").read_text(encoding="utf-8").splitlines())
    pairs = [
        (value(row["response"], Sample(id="1", question="?", options=row["options"])), row["letter"])
        for row in rows
        if not row["arguable"]
    ]
    assert sum(ours == label for ours, label in pairs) >= 0.95 * len(pairs)
    assert sum(ours not in (None, label) for ours, label in pairs) <= 0.01 * len(pairs)
