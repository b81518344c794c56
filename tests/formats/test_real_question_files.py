"""The counts and quirks are those of the data's own notes."""

from pathlib import Path

import pytest
from question_files import read
from shared_data import DATA, needs_data

from medreview.imaging.masks import read_mask
from medreview.imaging.readers import read_image
from medreview.importing.job import ImportOptions
from medreview.importing.preview import preview_file

pytestmark = needs_data

CLOSED = "mm-neuroonco/mm-neuroonco_benchmark_closed_v1.0.json"
FILES = [
    ("review/samples.jsonl", "medreview", 13, None),
    ("deeptumorvqa/test_qa.json", "deeptumorvqa", 20, (3, 0)),
    (CLOSED, "mm-neuroonco", 3190, None),
    ("mm-neuroonco/mm-neuroonco_benchmark_open_v1.0.json", "mm-neuroonco", 1215, None),
    ("qa/vqa-rad/VQA_RAD Dataset Public.json", "vqa-rad", 2248, (60, 314 - 60)),
    ("qa/vqa-rad/VQA_RAD Dataset Public.xlsx", "vqa-rad", 2248, (60, 314 - 60)),
    ("qa/vqa-rad/subset_60_images.json", "vqa-rad", 494, (60, 0)),
    ("qa/slake/test.json", "slake", 2094, (18, 180 - 18)),
    ("qa/medpix/Case_topic.json", "medpix", 20, (67, 0)),
    ("qa/eurorad/eurorad_test.csv", "eurorad", 20, (0, 0)),
    ("qa/eurorad/Eurorad.csv", "eurorad", 20, (0, 0)),
    ("qa/eurorad/medthinkvqa_example_row.json", "medthinkvqa", 1, (0, 4)),
    ("qa/vlmevalkit/GPT4o_brazil_english.xlsx", "vlmevalkit", 89, (0, 0)),
    ("more/qa/medxpertqa_mm_input.jsonl", "mapped", 60, None),
    ("more/qa/3d-rad/Task2_Anomaly_Detection/Abnormality_type.csv", "mapped", 60, None),
    ("more/qa/3d-rad/Task4_Existence_Detection/Lung nodule.csv", "mapped", 60, None),
    ("more/qa/3d-rad/Task6_Longitudinal_Temporal_Diagnosis/c.csv", "mapped", 60, None),
]


@pytest.mark.filterwarnings("ignore:Data Validation")
@pytest.mark.parametrize(("name", "layout", "count", "images"), FILES)
def test_a_file_is_recognised_counted_and_given_back_equal(bench, name, layout, count, images):
    report = bench.add(DATA / name)
    assert (report.format, report.added) == (layout, count)
    assert images in (None, (report.images_found, report.images_missing))
    assert bench.export().not_held == {}
    assert bench.exported(Path(name).name) == read(DATA / name)


def test_a_table_with_no_header_is_given_back_line_for_line(bench):
    path = DATA / "more/qa/VQAMed2019_Test_Questions_w_Ref_Answers.txt"
    assert bench.add(path).added == 60
    bench.export()
    assert (bench.folder / "out" / path.name).read_bytes().splitlines() == path.read_bytes().splitlines()


@pytest.mark.parametrize("name", [name for name, *_ in FILES])
def test_accepting_the_preview_as_it_is_changes_no_sample(name):
    preview = preview_file(DATA / name)
    accepted = preview_file(DATA / name, ImportOptions(format=preview.format, mapping=preview.mapping))
    assert preview.samples and accepted == preview


def test_mm_neuroonco_has_116_questions_with_two_options_and_a_key_for_all(bench):
    bench.add(DATA / CLOSED)
    samples = bench.samples
    assert sum(len(sample.options) == 2 for sample in samples) == 116
    assert all(sample.answer == sample.options[sample.key] for sample in samples)


def test_eurorad_keeps_a_diagnosis_whole_that_holds_commas(bench):
    bench.add(DATA / "qa/eurorad/Eurorad.csv")
    cases = {sample.id: sample for sample in bench.samples}
    assert all(case.options[case.key] == case.answer for case in cases.values())
    assert [len(cases[name].options) for name in ("18836", "18951", "19158", "19163")] == [5, 6, 4, 5]
    assert all([step.stage for step in case.trace] == ["Findings"] for case in cases.values())


def test_medpix_has_a_caption_and_a_step_for_each_image(bench):
    bench.add(DATA / "qa/medpix/Case_topic.json")
    stages = [step.stage for sample in bench.samples for step in sample.trace]
    assert [stages.count(name) for name in ("Image", "Findings", "Differential", "Exam")] == [67, 19, 19, 16]
    assert sum(sample.modality == "CT, MRI" for sample in bench.samples) == 6


def test_slake_masks_lie_in_their_boxes_and_radiographs_have_none(bench):
    bench.add(DATA / "qa/slake/test.json")
    scans = {each.sample.images[0].path: each for each in bench.stored}
    radiographs = [each.sample for each in scans.values() if each.sample.modality == "X-Ray"]
    assert sum(bool(sample.regions) for sample in radiographs) == 2
    assert not any(sample.images[0].masks for sample in radiographs)

    stored = scans["xmlab18/source.jpg"]
    picture, liver = stored.sample.images[0], stored.sample.images[0].masks["Liver"]
    assert stored.sample.regions[0].box == (49, 97, 49 + 106, 97 + 76)
    image = read_image(Path(stored.dataset.locate(picture.path)))
    mask = read_mask(Path(stored.dataset.locate(liver.path)), image.grid, image.located)
    assert mask.named("Liver", liver.label)[0].voxels.shape[1:] == pytest.approx((76, 106), abs=2)


def test_vlmevalkit_takes_its_key_from_correct_option(bench):
    path = DATA / "qa/vlmevalkit/GPT4o_brazil_english.xlsx"
    bench.add(path)
    assert [sample.key for sample in bench.samples] == [row["correct_option"] for row in read(path)]
