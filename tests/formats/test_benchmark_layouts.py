"""Each layout: recognised, converted, given back equal, and given back with a correction."""

import base64
import json
from pathlib import Path

import pytest
from question_files import png, read, write

from medreview.domain import edits
from medreview.domain.errors import MedReviewError
from medreview.importing.job import import_files

TUMOR_V2 = {
    "qid": "q1",
    "image_id": "BDMAP_1",
    "spacing": "[0.83 0.83 5.0]",
    "question": "How fatty is the liver?",
    "answer": "Mild",
    "mc_question": "How fatty is the liver? A: Normal B: Mild C: Severe",
    "correct_option": "B",
    "organ": "liver",
    "question_type": "medical reasoning",
    "question_subtype": "steatosis grading",
}
TUMOR_V1 = {
    {"qid": "question_id", "mc_question": "multiple_choice_question"}.get(name, name): value
    for name, value in (TUMOR_V2 | {"qid": 7, "split": "test"}).items()
}
CUBE = {"id": 1, "image_path": "a.png", "question": "Which?", "option_A": "Normal", "option_B": "Mild"}
CUBE |= {"option_C": "Severe", "gt_answer": "Mild", "task": "Grading", "modality": "CT", "parts": "Abdomen"}
GRADES = {"A": "Normal", "B": "Mild", "C": "Severe"}
MMXU = {"id": 1, "question": "Which?", "options": GRADES, "answer": "B"}
MMXU |= {"cur_image_path": "now.jpg", "prior_image_path": "before.jpg"}
MI_CXR = {"qid": "m1", "group_type": "TEL", "qtype": "single_emergence", "question": "Which?", "answer": "B"}
MI_CXR |= {"images": {"T2": "b.jpg", "T1": "a.jpg"}, "choices": ["A. Normal", "B. Mild", "C. Severe"]}
CASE = {
    "title": "Case number 1",
    "CLINICAL_HISTORY": "Pain.",
    "IMAGING_FINDINGS": "Fat.",
    "discussion": "Rare.",
}
CASE |= {"options": GRADES, "correct_answer": "B", "correct_answer_text": "Mild"}
CASE |= {"image_01_path": "a.jpg", "image_01_caption": "Axial.", "image_02_path": None}
LLAVA = {"id": "c1", "image": "a.png"}
ASKED = {"from": "human", "value": "<image>\nWhich?\nA. Normal\nB. Mild\nC. Severe\nGive the letter."}
KIT = {"index": 1, "question": "Which?", **GRADES, "answer": "B", "image_path": "a.png"}

# The file, its layout, its record, and what choosing option C changes in it.
CHOICES = [
    ("q.json", "deeptumorvqa", TUMOR_V2, {"answer": "Severe", "correct_option": "C"}),
    ("q.jsonl", "deeptumorvqa", TUMOR_V1, {"answer": "Severe", "correct_option": "C"}),
    ("q.csv", "deeptumorvqa", TUMOR_V2, {"answer": "Severe", "correct_option": "C"}),
    ("q.json", "medrcube", CUBE, {"gt_answer": "Severe"}),
    ("q.jsonl", "mmxu", MMXU, {"answer": "C"}),
    ("q.jsonl", "mi-cxr", MI_CXR, {"answer": "C"}),
    ("q.parquet", "medthinkvqa", CASE, {"correct_answer": "C", "correct_answer_text": "Severe"}),
    ("q.xlsx", "vlmevalkit", KIT, {"answer": "C"}),
    (
        "q.json",
        "sharegpt",
        LLAVA | {"conversations": [ASKED, {"from": "gpt", "value": "B. Mild"}]},
        {"conversations": [ASKED, {"from": "gpt", "value": "C. Severe"}]},
    ),
    (
        "q.jsonl",
        "medreview",
        {"id": "1", "question": "Which?", "options": GRADES, "key": "B", "mine": [1]},
        {"key": "C", "answer": "Severe"},
    ),
]


@pytest.mark.parametrize(("name", "layout", "record", "changes"), CHOICES)
def test_a_choice_comes_in_and_goes_back_corrected(bench, name, layout, record, changes):
    assert bench.add(name, [record]).format == layout
    sample = bench.samples[0]
    assert (sample.options, sample.key, sample.answer) == (GRADES, "B", "Mild")
    bench.export()
    assert bench.exported(name) == read(bench.folder / name)

    bench.correct(0, lambda sample: edits.choose_option(sample, "C"))
    assert bench.export().not_held == {}
    assert bench.exported(name) == [read(bench.folder / name)[0] | changes]


@pytest.mark.parametrize(("name", "layout", "record", "_"), CHOICES)
def test_a_reworded_option_reaches_the_source_layout(bench, name, layout, record, _):
    bench.add(name, [record])
    bench.correct(0, lambda sample: edits.set_option(sample, "A", "Healthy"))
    assert bench.export().not_held == {}
    assert str(bench.exported(name)) == str(read(bench.folder / name)).replace("Normal", "Healthy")


def test_deeptumorvqa_finds_masks_and_keeps_its_wrapper_true(bench):
    for file in ("ct.nii.gz", "segmentations/liver.nii.gz", "segmentations/._liver.nii.gz"):
        write(bench.folder / "benchmark/ct/BDMAP_1" / file, "")
    document = {"version": "2.0", "num_questions": 2, "questions": [TUMOR_V2, TUMOR_V2 | {"qid": "q2"}]}
    assert bench.add("benchmark/test_qa.json", document).images_found == 1
    stored = bench.stored[0]
    masks = stored.sample.images[0].masks
    assert list(masks) == ["liver"] and Path(stored.dataset.locate(masks["liver"])).is_file()

    bench.correct(0, lambda sample: sample.replace(question="Grade the fat."))
    bench.reject(1)
    bench.export()
    reworded = {"question": "Grade the fat.", "mc_question": "Grade the fat. A: Normal B: Mild C: Severe"}
    assert bench.exported("test_qa.json") == document | {
        "num_questions": 1,
        "questions": [TUMOR_V2 | reworded],
    }


def test_a_correction_that_the_layout_has_no_place_for_is_reported(bench):
    bench.add("q.json", [TUMOR_V2])
    bench.correct(0, lambda sample: edits.add_region(sample, 0, (1, 1, 1, 2, 2, 2)))
    assert bench.export().not_held == {"corrections to the regions": 1}


def test_a_medrcube_tree_comes_in_by_its_folder_and_goes_out_as_a_tree(bench):
    for name in ("LiTS", "BUSI"):
        write(bench.folder / "cube" / name / "test.json", [CUBE | {"dataset": name}])
    write(bench.folder / "cube/LiTS/a.png", png())
    reports = import_files(bench.project, [bench.folder / "cube"])
    assert [(each.dataset, each.images_found) for each in reports] == [("BUSI", 0), ("LiTS", 1)]
    assert [(each.anatomy, each.modality, each.task) for each in bench.samples] == [
        ("Abdomen", "CT", "Grading")
    ] * 2
    bench.export()
    assert bench.exported("LiTS/test.json") == [CUBE | {"dataset": "LiTS"}]


def test_nested_questions_are_numbered_and_go_back_into_their_record(bench):
    pairs = [{"question": f"Q{n}?", "options": GRADES, "answer": "A"} for n in (1, 2, 3)]
    bench.add("q.json", [{"id": 5, "image_path": "a.jpg", "vqa_pairs": pairs}])
    assert [sample.id for sample in bench.samples] == ["5-1", "5-2", "5-3"]
    bench.reject(0)
    bench.correct(2, lambda sample: edits.choose_option(sample, "B"))
    bench.export()
    kept = [pairs[1], pairs[2] | {"answer": "B"}]
    assert bench.exported("q.json") == [{"id": 5, "image_path": "a.jpg", "vqa_pairs": kept}]


@pytest.mark.parametrize(
    ("record", "visits"),
    [(MMXU, [("prior", "before.jpg"), ("current", "now.jpg")]), (MI_CXR, [("T1", "a.jpg"), ("T2", "b.jpg")])],
)
def test_images_are_in_the_order_of_time_not_of_keys(bench, record, visits):
    bench.add("q.jsonl", [record])
    assert [(image.time, image.path) for image in bench.samples[0].images] == visits


def test_ms_cxr_t_gives_a_question_for_each_label(bench):
    row = {"dicom_id": "p1/b", "previous_dicom_id": "p1/a", "subject_id": "1", "edema_progression": "stable"}
    row |= {"edema_label_quality": "one_expert", "pneumonia_progression": ""}
    row |= {"pleural_effusion_progression": "worsening"}
    bench.add("t.csv", [row])
    assert [(each.key, "pleural effusion" in each.question) for each in bench.samples] == [
        ("B", False),
        ("C", True),
    ]
    assert [image.path for image in bench.samples[0].images] == ["p1/a.jpg", "p1/b.jpg"]
    bench.export()
    assert bench.exported("t.csv") == [row]
    bench.reject(0)
    bench.correct(1, lambda sample: edits.choose_option(sample, "A"))
    bench.export()
    changes = {
        "edema_progression": "",
        "edema_label_quality": "",
        "pleural_effusion_progression": "improving",
    }
    assert bench.exported("t.csv") == [row | changes]


def test_a_case_has_an_editable_step_for_each_caption_and_section(bench):
    bench.add("q.jsonl", [CASE])
    steps = [(step.stage, step.image, step.text) for step in bench.samples[0].trace]
    assert steps == [("Image", 0, "Axial."), ("Findings", None, "Fat."), ("Discussion", None, "Rare.")]
    bench.correct(0, lambda s: edits.change_step(edits.change_step(s, 0, text="Coronal."), 2, text="Common."))
    assert bench.export().not_held == {}
    assert bench.exported("q.jsonl") == [CASE | {"image_01_caption": "Coronal.", "discussion": "Common."}]


def test_an_agents_trace_is_editable_and_goes_back_as_turns(bench):
    call = {"name": "measure", "arguments": {"target": "liver"}}
    turns = [
        {"from": "human", "value": "Scan BDMAP_1. Is the liver enlarged?"},
        {"from": "function_call", "value": json.dumps(call)},
        {"from": "observation", "value": '{"volume_cm3": 1900}'},
        {"from": "gpt", "value": "<think>\nAbove 1800.\n</think>\n\nYes"},
    ]
    write(bench.folder / "ct/BDMAP_1/ct.nii.gz", "")
    assert bench.add("a.jsonl", [{"conversations": turns, "tools": "[]"}]).images_found == 1
    sample = bench.samples[0]
    assert (sample.trace[0].tool, sample.answer) == (call | {"result": {"volume_cm3": 1900}}, "Yes")
    bench.correct(0, lambda sample: edits.change_step(sample, 1, text="Above the limit."))
    assert bench.export().not_held == {}
    last = {"from": "gpt", "value": "<think>\nAbove the limit.\n</think>\n\nYes"}
    assert bench.exported("a.jsonl") == [{"conversations": [*turns[:3], last], "tools": "[]"}]


def test_a_conversation_that_loses_its_first_question_keeps_its_image_mark(bench):
    def turns(*texts):
        return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]

    bench.add("c.json", [LLAVA | {"messages": turns("<image>\nOrgan?", "Liver", "Normal?", "Yes")}])
    assert [(each.id, each.question) for each in bench.samples] == [("c1-1", "Organ?"), ("c1-2", "Normal?")]
    bench.reject(0)
    bench.export()
    assert bench.exported("c.json") == [LLAVA | {"messages": turns("<image>\nNormal?", "Yes")}]


def test_base64_images_stay_in_the_project_and_go_back_into_the_table(bench):
    first, second = (base64.b64encode(png(grey=grey)).decode() for grey in (10, 200))
    cells = ["2", first, repr([first, second])]
    rows = [
        {"index": str(n), "image": cell, "question": f"Q{n}?", "answer": "x"}
        for n, cell in enumerate(cells, 1)
    ]
    assert bench.add("kit.tsv", rows).images_found == 2
    (bench.folder / "kit.tsv").unlink()
    files = [[Path(each.dataset.locate(image.path)) for image in each.sample.images] for each in bench.stored]
    dark, light = png(grey=10), png(grey=200)
    assert [[file.read_bytes() for file in some] for some in files] == [[dark], [dark], [dark, light]]
    assert files[0][0].suffix == ".png"
    bench.export()
    assert bench.exported("kit.tsv") == rows
    bench.reject(1)
    bench.export()
    assert bench.exported("kit.tsv") == [rows[0] | {"image": first}, rows[2]]


def test_parquet_with_images_as_hugging_face_stores_them(bench):
    rows = [{"image": {"bytes": png(), "path": None}, "question": "Q?", "answer": "yes"}]
    bench.add("train.parquet", rows)
    stored = bench.stored[0]
    assert Path(stored.dataset.locate(stored.sample.images[0].path)).read_bytes() == png()
    bench.export()
    assert bench.exported("train.parquet") == rows


def test_an_option_that_a_parquet_column_has_no_place_for_stops_the_export(bench):
    bench.add("q.parquet", [CASE])
    bench.correct(0, lambda sample: sample.replace(options=GRADES | {"D": "Other"}))
    with pytest.raises(MedReviewError, match="no place for 'D'"):
        bench.export()


def test_lomevqa_tasks_suit_their_editors(bench):
    pair = {"image_paths": ["a.jpg", "b.jpg"], "question": "What changed?"}
    bench.add("PC_test.json", [pair | {"answer": "worsened"}])
    bench.add("DRG_test.json", [pair | {"answer": "[1, 2, 30, 40]"}])
    bench.add("DRD_test.json", [pair | {"answer": "New opacity.", "bbox": [[5, 6, 7, 8]]}])
    change, grounding, description = bench.samples
    assert (list(change.options.values()), change.key) == (["improved", "stable", "worsened"], "C")
    regions = [(each.image, each.box, each.role) for each in (*grounding.regions, *description.regions)]
    assert regions == [(1, (1, 2, 30, 40), "answer"), (1, (5, 6, 7, 8), "prompt")]
    bench.correct(1, lambda sample: edits.change_region(sample, 0, box=(1, 2, 35, 40)))
    assert bench.export().not_held == {}
    assert bench.exported("DRG_test.json") == [pair | {"answer": "[1, 2, 35, 40]"}]


def test_medpix_goes_out_with_the_corrected_captions_of_its_cases(bench):
    cases = [{"U_id": name, "TAC": [f"{name}_1"], "Case": {"Case Diagnosis": "Cyst"}} for name in ("a", "b")]
    about = [{"image": f"{name}_1", "Description": {"Caption": "Axial.", "Age": "4"}} for name in ("a", "b")]
    write(bench.folder / "Descriptions.json", about)
    bench.add("Case_topic.json", cases)
    (bench.folder / "Descriptions.json").unlink()
    bench.correct(0, lambda sample: edits.change_step(sample, 0, text="Coronal."))
    bench.reject(1)
    assert bench.export().not_held == {}
    assert bench.exported("Case_topic.json") == cases[:1]
    corrected = {"image": "a_1", "Description": {"Caption": "Coronal.", "Age": "4"}}
    assert bench.exported("Descriptions.json") == [corrected]


def test_a_questions_own_boxes_win_over_those_beside_its_image(bench):
    write(bench.folder / "imgs/a/source.png", png())
    write(bench.folder / "imgs/a/detection.json", [{"Liver": [2, 3, 10, 20]}])
    record = {"img_name": "a/source.png", "q_lang": "en", "question": "Q?"}
    records = [record | {"qid": 1, "marks": [{"box": [5, 6, 7, 8]}]}, record | {"qid": 2}]
    bench.add("test.json", records, mapping={"regions": "marks"})
    boxes = [[tuple(region.box) for region in each.regions] for each in bench.samples]
    assert boxes == [[(5, 6, 7, 8)], [(2, 3, 12, 23)]]
