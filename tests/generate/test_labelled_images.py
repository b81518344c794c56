import csv
import json
from collections import Counter

import numpy as np
import PIL.Image
import pytest
from shared_data import DATA, needs_data

from medreview import api
from medreview.domain.errors import MedReviewError
from medreview.generate.generator import GenerateOptions
from medreview.generate.job import Request, generate_samples
from medreview.generate.labels.collection import units
from medreview.generate.labels.questions import TASKS, generate
from medreview.generate.labels.vocabulary import load_vocabulary
from medreview.scoring.protocols import medrcube
from medreview.store.project import Project

ON_PATIENTS_RIGHT = "10,20,40,80"  # The picture's left.


def picture(path, box=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.zeros((100, 100), np.uint8)
    left, top, right, bottom = box or (5, 5, 95, 95)
    pixels[top:bottom, left:right] = 200
    PIL.Image.fromarray(pixels).save(path)


def table(folder, *rows):
    rows = [{"image": f"{at}.png"} | row for at, row in enumerate(rows)]
    for row in rows:
        picture(folder / row["image"])
    with (folder / "labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return folder / "labels.csv"


def made(source, **settings):
    options = GenerateOptions(**settings)
    results = [generate(unit, options) for unit in units(source, options)]
    return [s for each in results for s in each.samples], [s.why for each in results for s in each.skipped]


def over_seeds(source, task, seeds=40, **settings):
    return [s for seed in range(seeds) for s in made(source, seed=seed, **settings)[0] if s.task == task]


def offered(samples):
    return {text for sample in samples for text in sample.options.values()}


FULL = {"modality": "ct", "plane": "AXIAL", "phase": "portal_venous", "organ": "Liver", "finding": "ascites"}
FULL |= {"diagnosis": "HCC", "severity": "severe", "box": ON_PATIENTS_RIGHT, "box_label": "kidney_right"}


def test_a_fully_labelled_image_gets_the_whole_chain(tmp_path):
    samples, skipped = made(table(tmp_path, FULL))
    assert not skipped and tuple(each.task for each in samples) == TASKS
    assert [each.given_answer for each in samples] == [
        *("Computed tomography", "Axial (transverse)", "Portal venous phase", "Liver", "Right kidney"),
        *("Ascites", "Hepatocellular carcinoma", "Severe"),
    ]
    assert {(each.modality, each.anatomy) for each in samples} == {("CT", "Abdomen")}
    assert [medrcube.tier_of(each.task) for each in samples] == ["low"] * 3 + ["middle"] * 2 + ["high"] * 3


def test_no_distractor_is_true_of_the_image(tmp_path):
    source = table(tmp_path, {"modality": "CT", "organ": "lung", "disease": "viral pneumonia|emphysema"})
    samples = over_seeds(source, "Disease Diagnosis")
    assert {each.answer for each in samples} == {"Viral pneumonia", "Emphysema"}
    wrong = {text for each in samples for text in each.options.values() if text != each.answer}
    assert "Bacterial pneumonia" in wrong
    assert not wrong & {"Pneumonia", "COVID-19 pneumonia", "Viral pneumonia", "Emphysema", "Glioma"}
    assert not offered(over_seeds(source, "Organ Recognition")) & {"Heart", "Liver", "Rib", "Thyroid gland"}


@pytest.mark.parametrize("task", ["Modality Recognition", "Organ Recognition", "Disease Diagnosis"])
def test_the_answer_is_as_often_the_longest_or_shortest_as_any_option(tmp_path, task):
    source = table(tmp_path, {"modality": "CT", "organ": "liver", "disease": "renal cell carcinoma"})
    longest = shortest = 0
    for each in over_seeds(source, task, 200):
        lengths, own = list(map(len, each.options.values())), len(each.answer)
        longest += (own == max(lengths)) / lengths.count(own)
        shortest += (own == min(lengths)) / lengths.count(own)
    # A quarter of 200 is 50, with a standard deviation of 6.
    assert 32 < longest < 68 and 32 < shortest < 68


def test_contrast_has_the_same_options_whichever_is_right(tmp_path):
    source = table(tmp_path, *({"modality": "CT", "protocol": each} for each in ("CECT", "unenhanced")))
    found = {frozenset(each.options.values()) for each in over_seeds(source, "Protocol Recognition", 10)}
    assert found == {frozenset({"With IV contrast", "Without contrast"})}


@pytest.mark.parametrize(
    ("label", "view", "answer"),
    [("right lung", "PA", "Right lung"), ("left lung", "PA", None), ("left lung", "lateral", "Lung")],
)
def test_a_side_is_asked_only_where_the_image_bears_it_out(tmp_path, label, view, answer):
    row = {"modality": "X-ray", "view": view, "box": ON_PATIENTS_RIGHT, "box_label": label}
    samples, skipped = made(table(tmp_path, row))
    asked = [each for each in samples if each.task == "Region Grounding"]
    assert [each.answer for each in asked] == ([answer] if answer else [])
    assert any("lies on the patient’s right" in why for why in skipped) == (answer is None)
    if answer == "Right lung":
        assert Counter(text.split()[0] for text in asked[0].options.values()) == {"Left": 2, "Right": 2}
        assert [(each.box, each.role) for each in asked[0].regions] == [((10, 20, 40, 80), "prompt")]


def test_class_folders_give_labels_and_their_names_stay_out_of_the_questions(tmp_path):
    for name in ("glioma_tumor", "no_tumor", "Zebra sign"):
        picture(tmp_path / "Training" / "MRI" / name / f"{name}.png")
    picture(tmp_path / "Training" / "MRI" / "glioma_tumor" / "glioma_tumor_mask_oedema.png", (30, 10, 50, 25))
    samples, skipped = made(tmp_path, anatomy="brain")
    diagnoses = [each for each in samples if each.task == "Disease Diagnosis"]
    assert {each.answer for each in diagnoses} == {"Glioma", "No abnormality", "Zebra sign"}
    assert all("No abnormality" in each.options.values() for each in diagnoses)
    assert any("Zebra sign" in why for why in skipped) and {each.split for each in samples} == {"train"}
    [marked] = [each for each in samples if each.regions]
    assert (marked.answer, marked.regions[0].box) == ("Brain oedema", (30, 10, 50, 25))
    for each in samples:
        rest = json.dumps(each.replace(images=(), options={}, answer="").to_record()).lower()
        assert not any(word in rest for word in ("glioma", "tumor", "zebra", "oedema"))


def test_a_normal_film_among_pneumonias_is_a_chest_film_and_a_mask_is_no_image(tmp_path):
    for name in ("NORMAL/images", "PNEUMONIA/images"):
        picture(tmp_path / name / "1.png")
    picture(tmp_path / "NORMAL" / "lung masks" / "1.png", (10, 20, 40, 80))
    picture(tmp_path / "NORMAL" / "images" / "2.png")
    samples, skipped = made(tmp_path)
    assert not skipped and {each.anatomy for each in samples} == {"Chest"}
    assert Counter(each.answer for each in samples) == {"No abnormality": 2, "Pneumonia": 1, "Lung": 1}


def test_columns_of_ticks_and_sized_boxes(tmp_path):
    ticks = {"modality": "DX", "Cardiomegaly": "1.0", "Pleural Effusion": "-1.0", "Pneumothorax": "0"}
    source = table(tmp_path, ticks | {"x": 10, "y": 20, "width": 30, "height": 40, "box_label": "heart"})
    samples = over_seeds(source, "Abnormality Diagnosis")
    assert {each.answer for each in samples} == {"Cardiomegaly"}
    assert "Pneumothorax" in offered(samples) and "Pleural effusion" not in offered(samples)
    assert over_seeds(source, "Region Grounding", 1)[0].regions[0].box == (10, 20, 40, 60)


def test_an_ontologys_export_replaces_the_vocabulary(tmp_path):
    rows = [
        "Class ID,Preferred Label,Synonyms,Definitions,Obsolete,CUI,Semantic Types,Parents",
        "urn:t:1,clinical finding,,,false,,,http://www.w3.org/2002/07/owl#Thing",
        'urn:t:2,growth,,"Any, at all",false,,,urn:t:1',
        "urn:t:3,alpha tumor,first growth|AT,,false,,,urn:t:2|urn:t:1",
        "urn:t:4,beta tumor,,,false,,,urn:t:2",
        "urn:t:5,retired tumor,,,true,,,urn:t:2",
        "urn:t:6,gamma tumor,AT,,false,,,urn:t:2",
        "urn:t:7,kind of alpha,,,false,,,urn:t:3",
    ]
    (terms := tmp_path / "terms.csv").write_text("\n".join(rows))
    source = table(tmp_path, {"disease": "First_Growth"})
    [sample], _ = made(source, vocabulary=terms, replace_vocabulary=True)
    assert list(sample.options.values()) == ["Alpha tumor", "Beta tumor"]


def test_own_terms_extend_the_vocabulary(tmp_path):
    (terms := tmp_path / "terms.csv").write_text("Term;Synonyms;Parent\nRound pneumonia;RP;Pneumonia\n")
    [sample], skipped = made(table(tmp_path, {"disease": "rp"}), vocabulary=terms)
    assert (sample.answer, sample.anatomy, len(sample.options), skipped) == (
        "Round pneumonia",
        "Chest",
        4,
        [],
    )
    (typo := tmp_path / "typo.csv").write_text("Term,Parent\nRound pneumonia,Pneumoina\n")
    with pytest.raises(MedReviewError, match=r"line 2: the parent 'Pneumoina' is no term"):
        load_vocabulary(typo)


def test_numbers_as_a_spreadsheet_writes_them(tmp_path):
    [sample], _ = made(
        table(tmp_path, {"patient": "17.0", "box": "[1e1, 20.4, 4.0E+1, 101]", "roi": "liver"})
    )
    assert (sample.patient, sample.regions[0].box) == ("17", (10, 20, 40, 100))


@pytest.mark.parametrize(
    ("box", "problem"), [("1,2,3", "line 2: a box needs 4 numbers"), ("50,50,20,20", "box_xywh")]
)
def test_a_bad_box_is_named(tmp_path, box, problem):
    with pytest.raises(MedReviewError, match=problem):
        made(table(tmp_path, {"box": box}))


@needs_data
def test_a_label_that_the_file_contradicts_fails(tmp_path):
    (source := tmp_path / "labels.csv").write_text(
        f"image,modality\n{DATA / 'imaging/dicom/ultrasound/US1_J2KR.dcm'},CT\n"
    )
    with pytest.raises(MedReviewError, match="labelled CT, but its file says Ultrasound"):
        made(source)


def test_a_grown_collection_adds_only_its_new_image(tmp_path):
    path, rows = tmp_path / "p.medreview", [FULL]
    assert generate_samples(path, Request("labels", table(tmp_path / "set", *rows), workers=1)).added == 8
    source = table(tmp_path / "set", FULL, {"modality": "CT", "anatomy": "abdomen", "disease": "normal"})
    with api.Project(path) as project:
        report = project.generate("labels", source, workers=1)
    assert (report["dataset"], report["already_present"], report["added"]) == ("generated-labels", 8, 4)
    with Project.open(path) as project:
        assert len(project.samples.numbers()) == 12
