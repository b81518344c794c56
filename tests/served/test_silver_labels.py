"""MM-NeuroOnco's rules, its files, and the way from two models to a trace."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from served_helpers import label
from small_projects import write_picture, write_project

from medreview.evidence.silver import FIELDS, Action, Label, actions_between, downgraded, fuse, verify
from medreview.store.project import Project


def fused(first, second):
    return fuse(Label.from_record(first), Label.from_record(second))


@pytest.mark.parametrize(
    ("sign", "first", "second", "expected"),
    [
        ("shape", "**Round.**", "ｒｏｕｎｄ", "round"),
        ("shape", "round", "irregular", None),
        ("margins", "Well-defined", "well_defined", "well defined"),
        *(("texture", "cystic", nothing, None) for nothing in (None, "null", "None", "unknown", "NaN", "")),
        ("signal_intensity", "Hyperintense", "Iso-intense", "isointense"),
        ("signal_intensity", "isointense", "hypointense", "isointense"),
        ("signal_intensity", "hyperintense", "hypointense", None),
        ("enhancement", "mild", "ring", "present"),
        ("enhancement", "Non-enhancing", "ring", None),
        ("edema", "absent", "present", None),
        ("enhancement", "N/A", "ring", None),
        ("enhancement", "Cannot be determined", "uncertain", None),
        ("enhancement", "Not assessable", "absent", None),
        ("enhancement", "Ring, with no central enhancement", "marked", "present"),
        ("edema", "No edema", "Absent", "absent"),
    ],
)
def test_signs_fuse(sign, first, second, expected):
    assert fused(label(**{sign: first}), label(**{sign: second})).values.get(sign) == expected


@pytest.mark.parametrize(
    ("first", "second", "enhancement", "expected"),
    [
        ("T2", "T2-FLAIR", None, "FLAIR"),
        ("T1", "T1_Contrast", "ring", "T1 with contrast"),
        ("T1+C", "T1 non-contrast", None, "T1"),
        ("T1CE", "t1c", None, "T1"),
        ("T1CE", "Unknown", None, "T1"),
        ("T1CE", "t1c", "absent", "T1 with contrast"),
        ("Unknown", "T2WI", None, "T2"),
        ("T1", "T2", None, None),
    ],
)
def test_sequences_fuse_or_drop_the_slice(first, second, enhancement, expected):
    result = fused(*(label(sequence=each, enhancement=enhancement) for each in (first, second)))
    assert (result and result.values["sequence"]) == expected


def test_a_key_is_known_however_it_is_spelt():
    record = {"Meta Info": {"Lesion_Found": True}, "structured_signs": {"Signal Intensity": "Isointense"}}
    assert Label.from_record(record) == Label(True, {"signal_intensity": "isointense"})


def test_both_must_find_a_lesion_and_the_first_places_it():
    assert fused(label(False), label(False)) == Label(False)
    assert fused(label(), label(False)) is None
    assert fused(label(location="pons"), label()).values["location"] == "pons"
    assert fused(label(location="null"), label()).values["location"] == "left frontal"


_WORDS = st.sampled_from(["absent", "present", "ring", "spiculated", "indistinct", "T1", "T1 with contrast"])
_LABELS = st.builds(Label, st.just(True), st.dictionaries(st.sampled_from(FIELDS), _WORDS))


@given(_LABELS, _LABELS)
def test_whatever_a_verifier_says_it_adds_nothing(before, said):
    for name, value in verify(before, actions_between(before, said)).values.items():
        assert value in (before.values[name], downgraded(name, before.values[name]))


def test_a_downgrade_never_turns_absent_into_present_and_no_contrast_means_no_enhancement():
    before = Label.from_record(label(enhancement="ring", edema="absent", margins="spiculated"))
    after = verify(before, dict.fromkeys(FIELDS, Action.DOWNGRADE))
    assert after.values == {"sequence": "T1", "margins": "indistinct"}


@pytest.fixture
def slices(tmp_path):
    trace = [{"text": "T1.", "stage": "modality"}, {"text": "A glioma.", "stage": "pathology"}]
    images = [write_picture(tmp_path / f"slice{n}.png", grey=50 * n) for n in (1, 1, 2, 3)]
    records = [
        {"id": f"q{n}", "question": "Diagnosis?", "answer": "glioma", "images": [image], "trace": trace}
        for n, image in enumerate(images)
    ]
    return write_project(tmp_path, records)


def rates(command, project):
    return [step["air"] for step in command("silver", project)["steps"]]


def test_from_two_models_to_the_trace(slices, server, served, command):
    said = {
        "a": [label(shape="round", edema="mild", texture="cystic"), label(shape="round"), label(False)],
        "b": [label(shape="round", edema="extensive", texture="solid"), label(False), label(False)],
    }
    server.answer = lambda request: said[request.body["model"]][round(request.pictures[0].mean() / 50) - 1]
    assert "Two models" in served("silver-verify", slices)["printed"]
    assert [served("silver-describe", slices, model=name)["step"] for name in "aab"] == [
        "first",
        "first",
        "second",
    ]
    assert len(server.requests) == 6 and "glioma" not in str(server.requests)
    assert "two opinions" in served("silver-describe", slices, model="c")["printed"]
    actions = {"sequence": "keep", "location": "KEEP", "edema": "erase", "margins": "spiculated"}
    server.replies_in_turn(actions | {"shape": "irregular"}, actions | {"shape": "keep", "texture": "keep"})
    assert served("silver-verify", slices, model="c")["requests"] == 2
    assert rates(command, slices) == pytest.approx([4 / 12, 3 / 6, 2 / 6, 1 / 6])
    assert command("silver", slices)["steps"][2]["dropped"] == 1
    report = command("silver", slices, "--trace")
    assert (report["added"], report["with_signs"]) == (4, 2)
    assert command("silver", slices, "--trace")["added"] == 0
    with Project.open(slices) as project:
        old, new = (
            project.samples.get(project.samples.numbers_as_imported(name)[0])
            for name in ("samples", report["dataset"])
        )
    assert len(old.sample.trace) == 2 and new.dataset.locate("slice1.png") == str(
        slices.parent / "slice1.png"
    )
    assert new.sample.trace[1].text == "The lesion's signs (model-labelled): shape: round."
    assert command("silver", slices, "--forget", "first", "--dataset", "samples")["steps"][0]["slices"] == 0
    server.answer = lambda request: label(shape="lobulated", edema="mild")
    assert served("silver-describe", slices, "--dataset", "samples", model="c")["step"] == "first"
    assert command("silver", slices, "--dataset", "samples")["steps"][3]["air"] == 0


def write(path, *records):
    path.write_text(json.dumps(records))
    return path


def test_files_of_every_step_join_up_and_a_verified_one_cannot_add(slices, command, tmp_path):
    first = {"sample_id": "X9", "ai_prediction": label(shape="round", edema="mild")}
    failed = {"sample_id": "X8", "ai_prediction": {"error": "timed out"}}
    files = [write(tmp_path / f"{name}.json", first, failed) for name in "ab"]
    report = command("silver", slices, "--import", *files)
    assert (report["labels"], report["failed"]) == (2, 2) and "match no image" in report["printed"]
    gold = label(shape="round", edema="Present", margins="spiculated")
    last = write(
        tmp_path / "gold.json", {"sample_id": "X9", "image_path": "data\\slice2.png", "gold_label": gold}
    )
    assert "cut back" in command("silver", slices, "--import", last)["printed"]
    assert rates(command, slices) == pytest.approx([2 / 6] * 4)
    command("silver", slices, "--export", tmp_path / "out.json")
    (record,) = json.loads((tmp_path / "out.json").read_text())
    assert (record["sample_id"], record["image_path"]) == ("X9", "slice2.png")
    signs = record["gold_label"]["structured_signs"]
    assert (signs["shape"], signs["edema"], signs["margins"]) == ("round", "present", None)


def test_a_verified_file_that_finds_no_lesion_is_not_overruled(slices, command, tmp_path):
    record = {"sample_id": "q2", "fused_label": label(shape="round"), "gold_label": label(False)}
    steps = command("silver", slices, "--import", write(tmp_path / "both.json", record))["steps"]
    assert [step["with_lesion"] for step in steps[2:]] == [1, 0]


@pytest.mark.parametrize(
    "bad",
    [
        {"sample_id": "q2"},
        {"fused_label": label()},
        {"sample_id": "q2", "fused_label": label(lesion="perhaps")},
        {"sample_id": "q2", "fused_label": label(shape=["round"])},
        {"sample_id": "q0", "fused_label": label(False)},
    ],
)
def test_a_bad_label_file_is_named_and_changes_nothing(slices, command, tmp_path, bad):
    file = write(tmp_path / "bad.json", {"sample_id": "q0", "fused_label": label(shape="round")}, bad)
    result = command("silver", slices, "--import", file)
    assert result["status"] == 1 and "bad.json, " in result["printed"]
    assert rates(command, slices) == [None] * 4
