import base64
import io
import json

import openpyxl
import PIL.Image
import pytest
from question_files import Bench, png, read, write

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled
from medreview.formats.writers import EXPORT_FORMATS
from medreview.release.exporting import export_test_set

PAIR = {
    "id": "pair",
    "context": "Cough.",
    "images": [{"path": "a.png", "time": "day 0", "scanner": "X"}, {"path": "b.png"}],
    "question": "Change?",
    "options": {"A": "better", "B": "worse"},
    "key": "B",
    "answer": "worse",
    "trace": [
        {"text": "Measure it.", "tool": {"name": "measure", "arguments": {"target": "lung"}, "result": 3}},
        {"text": "It grew.", "certainty": 0.5},
    ],
    "regions": [{"image": 1, "box": [2, 3, 12, 23], "label": "opacity", "role": "answer", "by": "me"}],
    "licence": {"name": "CC0", "url": None},
}
VOLUME = {"id": "ct", "images": [{"path": "ct.nii.gz"}], "question": "Where?", "answer": "=1+1"}
VOLUME |= {"regions": [{"box": [1, 2, 3, 4.5, 5, 6]}]}


@pytest.fixture
def filled(bench):
    write(bench.folder / "a.png", png(grey=1))
    write(bench.folder / "b.png", png(grey=2))
    write(bench.folder / "ct.nii.gz", "")
    bench.add("q.jsonl", [PAIR, VOLUME])
    return bench


@pytest.mark.parametrize(("format", "name"), [("medreview", "test.jsonl"), ("parquet", "test.parquet")])
def test_export_import_export_is_equal_with_unknown_fields_and_a_3d_box(filled, format, name):
    filled.export(format)
    second = Bench(filled.folder / "second")
    with second.project:
        assert second.add(filled.folder / "out" / name).images_found == 3
        export_test_set(second.project, filled.folder / "again", unreviewed=True)
    expected = json.loads(json.dumps([PAIR, VOLUME]).replace('"path": "', '"path": "../'))
    assert read(filled.folder / "again/test.jsonl") == expected


def test_ten_samples_by_three_readers_give_ten_rows(bench):
    bench.add("q.jsonl", [{"question": f"Q{n}?"} for n in range(11)])
    for index in range(10):
        for reader in ("Ana", "Bo", "Cy"):
            bench.judge(index, reader=reader)
    report = bench.export("medreview", unreviewed=False)
    assert (report.accepted, report.left_out) == (10, {"not reviewed": 1})
    assert [len(bench.exported(name)) for name in ("test.jsonl", "test.csv", "outcomes.csv")] == [10, 10, 11]


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_an_export_with_nothing_accepted_says_so(filled, format):
    report = filled.export(format, unreviewed=False)
    assert (report.exported, report.left_out) == (0, {"not reviewed": 2})


def test_ids_that_repeat_between_datasets_are_made_unique(bench):
    for name in ("a.jsonl", "b.jsonl"):
        bench.add(name, [{"id": 1, "question": "Q?"}])
    bench.export("medreview")
    assert [record["id"] for record in bench.exported("test.jsonl")] == ["1", "b/1"]


def test_no_cell_for_people_runs_as_a_formula(filled):
    filled.export("medreview")
    assert filled.exported("test.csv")[1]["answer"] == "'=1+1"
    filled.add("q.xlsx", [{"question": "Q?", "answer": "x"}])
    filled.correct(2, lambda sample: sample.replace(answer="=1+1"))
    filled.export()
    cell = openpyxl.load_workbook(filled.folder / "out/q.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_vlmevalkit_holds_the_pictures_and_reports_the_rest(filled):
    report = filled.export("vlmevalkit")
    pair, volume = filled.exported("test.tsv")
    assert pair["image"] == repr([base64.b64encode(png(grey=grey)).decode() for grey in (1, 2)])
    assert (pair["hint"], pair["B"], pair["answer"]) == ("Cough.", "worse", "B")
    assert (volume["image"], volume["image_path"]) == ("", "../ct.nii.gz")
    assert (report.not_held["traces"], report.not_held["boxes"]) == (1, 2)
    assert "cannot hold volumes" in str(report)


def test_sharegpt_has_a_mark_for_each_image_and_turns_that_alternate(filled):
    filled.export("sharegpt")
    record = filled.exported("test.json")[0]
    call = '{"name": "measure", "arguments": {"target": "lung"}}'
    boxes = '[{"image": 2, "bbox_2d": [2, 3, 12, 23], "label": "opacity"}]'
    assert [tuple(turn.values()) for turn in record["conversations"]] == [
        ("human", "<image><image>Cough.\nChange?\nA. better\nB. worse"),
        ("function_call", f"<think>\nMeasure it.\n</think>\n\n{call}"),
        ("observation", "3"),
        ("gpt", f"<think>\nIt grew.\n</think>\n\nB. worse\n{boxes}"),
    ]
    assert record["images"] == ["../a.png", "../b.png"]
    assert [tool["name"] for tool in json.loads(record["tools"])] == ["measure"]


def test_coco_has_width_and_height_boxes_on_the_upright_picture(filled):
    sideways, exif = io.BytesIO(), PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.new("L", (40, 30)).save(sideways, "JPEG", exif=exif)
    write(filled.folder / "b.png", sideways.getvalue())
    filled.add("again.jsonl", [PAIR | {"id": "twin"}])
    assert filled.export("coco").not_held["3D boxes"] == 1
    coco = filled.exported("test.coco.json")
    assert coco["images"] == [{"id": 1, "file_name": "../b.png", "width": 30, "height": 40}]
    assert [(each["bbox"], each["area"]) for each in coco["annotations"]] == [([2, 3, 10, 20], 200)]
    assert coco["annotations"][0]["samples"] == ["pair", "twin"]
    assert coco["categories"] == [{"id": 1, "name": "opacity"}]


def test_embedded_images_become_files_of_the_export(bench):
    bench.add("q.parquet", [{"image": png(), "question": "Q?"}])
    bench.export("medreview")
    assert (bench.folder / "out" / bench.exported("test.jsonl")[0]["images"][0]["path"]).read_bytes() == png()


def test_an_export_never_replaces_an_imported_file(filled):
    with pytest.raises(MedReviewError, match="which was imported"):
        export_test_set(filled.project, filled.folder, format="source", unreviewed=True)
    assert read(filled.folder / "q.jsonl") == [PAIR, VOLUME]


def test_a_cancelled_export_leaves_the_earlier_one(filled):
    def cancel(doing, done, total):
        if doing == "Exporting":
            raise Cancelled

    filled.export("medreview")
    before = {path: path.read_bytes() for path in (filled.folder / "out").iterdir()}
    filled.reject(0)
    with pytest.raises(Cancelled):
        export_test_set(filled.project, filled.folder / "out", progress=cancel, unreviewed=True)
    assert {path: path.read_bytes() for path in (filled.folder / "out").iterdir()} == before


def test_our_own_table_comes_in_again_without_its_guards(bench):
    bench.add("q.jsonl", [{"question": "Density?", "answer": "-5 HU"}])
    bench.export("medreview")
    bench.add("out/test.csv")
    assert bench.samples[1].answer == "-5 HU"


@pytest.mark.parametrize("format", ["vlmevalkit", "sharegpt"])
def test_labels_and_an_answers_wording_are_reported_as_lost(bench, format):
    record = {"question": "Q?", "options": {"A": "1", "B": "2"}, "key": "B", "answer": "Two.", "patient": "p"}
    bench.add("q.jsonl", [record])
    lost = {"the labels patient, modality, anatomy and stage": 1, "an answer's wording beside its option": 1}
    assert bench.export(format).not_held == lost


def test_a_steps_image_is_reported_where_steps_are_only_text(bench):
    bench.add("q.jsonl", [{"images": ["a.png", "b.png"], "question": "Q?", "reasoning": ["one"]}])
    bench.correct(0, lambda sample: sample.replace(trace=(sample.trace[0].replace(image=1),)))
    assert bench.export().not_held == {"corrections to the trace": 1}
    assert "the steps' headings, images and regions" in bench.export("sharegpt").not_held
