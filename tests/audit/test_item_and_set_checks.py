import json
import shutil

import pytest
from audit_helpers import audited, closed, flagged, write_body
from small_projects import write_project

from medreview.audit.job import audit
from medreview.audit.report import audit_record
from medreview.importing.job import import_files
from medreview.store.project import Project

NONE = "None of the above"


def finding(record, check):
    (found,) = (each for each in record["findings"] if each["check"] == check)
    return found


def test_faults_of_options_and_keys(tmp_path):
    records = [
        closed("clean", "T1", "T1 with contrast", "T2"),
        closed("twice", "cyst", "Dural_metastasis", "dural metastasis"),
        closed("keyed twin", "T2", "T2-weighted"),
        closed("idle twins", "T1", "DWI", "Diffusion-weighted imaging"),
        closed("no key", "cyst", "abscess", key=None, answer="glioma"),
        closed("other key", "cyst", "abscess", answer="abscess"),
        closed("other letter", "cyst", "abscess", answer="B"),
        closed("other term", "cyst", "abscess", answer="glioma"),
        closed("explained", "cyst", "abscess", answer="It holds fluid and has no wall."),
        closed("bad trap", "T1", "T2-weighted", NONE, key="C", meta_original_answer="T2"),
        closed("half trap", "Oval", "Linear", NONE, key="C", meta_original_answer="Round/Oval"),
        closed("fair trap", "T1", "T2", NONE, key="C", meta_original_answer="T1_CE"),
    ]
    assert flagged(audited(tmp_path, records)) == [
        ("bad trap", "none of the above", "error"),
        ("half trap", "none of the above", "warning"),
        ("idle twins", "synonymous options", "warning"),
        ("keyed twin", "synonymous options", "error"),
        ("no key", "key not among the options", "error"),
        ("other key", "key against answer", "error"),
        ("other letter", "key against answer", "error"),
        ("other term", "key against answer", "warning"),
        ("twice", "repeated option", "error"),
    ]


def test_an_answer_is_given_away_unless_it_is_one_of_several_named(tmp_path):
    records = [
        closed("told", "glioma", "abscess", question="What is this glioma?"),
        closed("history", "glioma", "abscess", context="Known glioma, or so it seems."),
        closed("stated", "glioma", "abscess", question="What is it? The answer is A."),
        {"id": "open", "question": "Which organ holds the liver tumour?", "answer": "The liver"},
        closed("choice", "glioma", "abscess", question="Glioma? Abscess?"),
        closed("denied", "fever", "pain", context="No fever."),
        {"id": "either", "question": "Is it solid or cystic?", "answer": "solid"},
        {"id": "polar", "question": "Is the heart enlarged?", "answer": "Enlarged"},
        {"id": "yes", "question": "Is there no effusion?", "answer": "no"},
    ]
    assert [each[0] for each in flagged(audited(tmp_path, records))] == ["history", "open", "stated", "told"]


def test_one_question_on_one_image_with_two_answers(tmp_path):
    one, other = [write_body(tmp_path / "1.png")], [write_body(tmp_path / "2.png", columns=(40, 160))]
    answers = [
        ("yes", one, "Is it big?", "Yes"),
        ("no", one, "is it big", "no"),
        ("elsewhere", other, "Is it big?", "no"),
        ("short", one, "Which method?", "CT"),
        ("long", one, "Which method?", "computed tomography"),
    ]
    records = [dict(zip(("id", "images", "question", "answer"), each, strict=True)) for each in answers]
    records += [
        closed("first set", "cyst", "abscess", question="Which is there?", images=one),
        closed("second set", "edema", "blood", question="Which is there?", images=one),
        closed("bad trap", "CT", "MRI", NONE, key="C", question="Which method?", images=one),
        closed("fair trap", "PET", "MRI", NONE, key="C", question="Which method?", images=one),
    ]
    found = audited(tmp_path, records)["flags"]
    assert [(each["sample"], each["check"], each["others"]) for each in found] == [
        ("yes", "conflicting answers", ["no"]),
        ("no", "conflicting answers", ["yes"]),
        ("bad trap", "conflicting answers", ["short", "long"]),
    ]


def test_missing_images_and_visits_out_of_order(tmp_path):
    early, late = (write_body(tmp_path / f"{day}.png") | {"time": f"day {day}"} for day in (2, 16))
    shown = {"fine": [early, late], "back": [late, early], "lost": [{"path": "gone.png"}], "none": []}
    records = [
        {"id": name, "images": images, "question": "Why?", "answer": "So"} for name, images in shown.items()
    ]
    assert flagged(audited(tmp_path, records)) == [
        ("back", "visits out of order", "error"),
        ("lost", "missing image", "error"),
        ("none", "missing image", "warning"),
    ]


def test_a_dataset_without_its_images_has_one_finding_for_them(tmp_path):
    records = [
        closed(str(n), "cyst", "Cyst" if n == 3 else "mass", images=[{"path": f"{n}.png"}]) for n in range(30)
    ]
    record = audited(tmp_path, records)
    assert flagged(record) == [("3", "repeated option", "error")]
    assert finding(record, "missing image")["figures"]["missing"] == 30


def test_what_a_guesser_scores(tmp_path):
    records = [closed(f"a{n}", "the long option", "b", "c", "d", task="one") for n in range(60)]
    records += [closed(f"b{n}", "ww", "xx", "y", "z", key="ABCD"[n % 4], task="two") for n in range(40)]
    record = audited(tmp_path, records)
    # 60 and a quarter of 40; of the 20 keyed to one of two longest options, a guess gets half.
    for check in ("commonest answer", "key position", "longest option"):
        found = finding(record, check)
        assert found["severity"] == "warning"
        assert (found["figures"]["accuracy"], found["figures"]["chance"]) == pytest.approx((0.7, 0.25))


def test_splits_share_a_patient_and_a_copied_image(tmp_path):
    for name, edge in (("a", 100), ("b", 120), ("c", 140)):
        write_body(tmp_path / f"{name}.png", (20, edge))
    shutil.copy(tmp_path / "a.png", tmp_path / "copy.png")
    rows = [("train", "p1", "a"), ("train", "p2", "b"), ("Test", "p3", "copy"), ("Test", "p2", "c")]
    records = [
        {"split": s, "patient": p, "images": [{"path": f"{i}.png"}], "question": "Why?"} for s, p, i in rows
    ]
    record = audited(tmp_path, records)
    for check in ("shared images", "shared patients"):
        assert finding(record, check)["figures"] == {"splits": ["test", "train"], "shared": 1, "total": 2}


def test_one_dataset_is_compared_with_the_training_file_beside_it(tmp_path):
    record = {"images": [write_body(tmp_path / "a.png")], "question": "Why?"}
    path = write_project(tmp_path, [record | {"split": "test"}])
    (tmp_path / "train.jsonl").write_text(json.dumps(record))
    import_files(path, [tmp_path / "train.jsonl"])
    with Project.open(path) as project:
        audit(project, "samples")
        assert finding(audit_record(project), "shared images")["message"].endswith("train split in train.")
