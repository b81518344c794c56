import csv
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from shared_data import DATA, needs_data

from medreview.audit.checks.report_evidence import applies, check
from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Sample
from medreview.generate.generator import GenerateOptions
from medreview.generate.longitudinal.questions import generate
from medreview.generate.longitudinal.report_table import units
from medreview.viewing.reported_findings import reported_in

COURSE = [
    "No effusion. Right upper lobe nodule.",
    "New moderate left effusion. The nodule is unchanged.",
    "The left effusion has decreased. Stable nodule. No pneumothorax.",
]
SENTENCES = [
    [
        "No effusion.",
        "Small left effusion.",
        "Bilateral effusions have increased.",
        "The effusion is unchanged.",
        "Right effusion has resolved.",
        "New large effusion.",
        "Possible right effusion.",
        "",
    ],
    [
        "Lungs are clear.",
        "Bibasilar opacities.",
        "Left opacity has improved.",
        "New right apical opacity.",
        "",
    ],
    [
        "Heart size is normal.",
        "Stable cardiomegaly.",
        "Heart size is unchanged.",
        "Heart size has increased.",
        "",
    ],
]


def made(folder, reports=COURSE, days=(0, 9, 24), boxes=("", "", ""), **options):
    with (folder / "r.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [
            ("007", day, f"{n}.png", *rest)
            for n, (day, *rest) in enumerate(zip(days, reports, boxes, strict=True))
        ]
        csv.writer(file).writerows([("Patient", "Date", "Image", "Report", "Boxes"), *rows])
    (unit,) = units(folder / "r.csv", options := GenerateOptions(**options))
    return generate(unit, options)


def flag_of(question, answer, reports=COURSE):
    images = [{"path": "x", "time": f"day {n}", "report": each} for n, each in enumerate(reports)]
    (flag,) = check({"u": Sample(id="1", images=images, question=question, answer=answer)})
    return flag


def test_the_window_slides_and_widens(tmp_path):
    def classes(**options):
        samples = made(tmp_path, **options).samples
        about = (each for each in samples if each.task == "PC" and "effusion" in each.question)
        return [([image.day for image in each.images], each.options[each.key]) for each in about]

    assert classes() == [([0, 9], "worsened"), ([9, 24], "improved")]
    assert classes(span=3)[2:] == [([0, 9, 24], "worsened")]
    samples = made(tmp_path, findings=2).samples
    assert {each.task for each in samples} == {"PC", "PD", "PRG", "DRG", "DRD"}
    assert [each.finding_count for each in samples if each.task == "PD"] == [2, 2]


def test_boxes_go_to_their_finding_and_image(tmp_path):
    boxes = json.dumps({"effusion": [60, 70, 90, 99], "nodule": [5, 5, 9, 9]})
    samples = {each.id: each for each in made(tmp_path, boxes=("", boxes, "")).samples}
    grounding = samples["007-1-2-DRG-1"]
    assert [(each.image, each.box, each.role) for each in grounding.regions] == [
        (1, (60, 70, 90, 99), "answer")
    ]
    assert [step.region for step in grounding.trace[:2]] == [None, grounding.regions[0].id]
    for each in (each for each in samples.values() if each.task == "DRD"):
        (prompt,) = each.regions
        assert each.images[prompt.image].day == 9
        assert ("nodule" in each.answer) == (prompt.box == (5, 5, 9, 9))


@pytest.mark.parametrize(
    "days",
    [
        ("2024-03-02", "2024-02-21", "2024-03-16"),
        ("02/03/2024", "21/02/2024", "16/03/2024"),
        ("45353", "45343", "45367"),
        ("3/2/24", "2/21/24", "3/16/24"),
        ("2 March 2024", "Feb 21, 2024", "20240316"),
    ],
)
def test_exams_are_ordered_by_date(tmp_path, days):
    samples = made(tmp_path, [COURSE[1], COURSE[0], COURSE[2]], days, span=3).samples
    images = [(Path(each.path).name, each.time) for each in samples[-1].images]
    assert images == [("1.png", "day 0"), ("0.png", "day 10"), ("2.png", "day 24")]


@pytest.mark.parametrize(
    ("days", "cause"),
    [
        (("01/02/2024", "03/02/2024", "04/02/2024"), "line 2.*day or the month first"),
        (("13/02/2024", "02/14/2024", "04/02/2024"), "has the day first"),
        (("2024-01-01", "March 2024", "2024-05-01"), "line 3.*whole date"),
        (("2024-01-01", "5", "2024-05-01"), "line 3.*number of days"),
    ],
)
def test_dates_are_never_guessed(tmp_path, days, cause):
    with pytest.raises(MedReviewError, match=cause):
        made(tmp_path, days=days)


def test_radgraph_overrules_the_built_in_reader(tmp_path):
    entity = {"tokens": "edema", "label": "OBS-DA", "start_ix": 1, "end_ix": 1, "relations": []}
    (graph := tmp_path / "g.json").write_text(
        json.dumps({"0": {"text": "Zero edema .", "entities": {"1": entity}}})
    )
    samples = made(tmp_path, ["Mild edema.", "Zero edema.", ""], radgraph=graph).samples
    assert [each.answer for each in samples if each.task == "PC"] == ["improved"]
    stored = Sample.model_validate_json(json.dumps(samples[0].to_record()))
    assert [each.evidence.label for each in check({"u": stored})] == ["consistent"]
    assert reported_in(stored).courses[0].points[1].change == "resolved"
    edited = stored.replace(images=(stored.images[0], stored.images[1].replace(report="Edema is worse.")))
    assert reported_in(edited).courses[0].points[1].change == "worsened"
    with pytest.raises(MedReviewError, match="No report in"):
        made(tmp_path, radgraph=graph)


def test_exams_at_one_time_are_not_put_in_order(tmp_path):
    result = made(tmp_path, days=(0, 9, 9))
    assert not result.samples
    assert any("order is unknown" in each.why for each in result.skipped)


@given(st.lists(st.tuples(*map(st.sampled_from, SENTENCES)).map(" ".join), min_size=3, max_size=3))
def test_generated_samples_pass_the_audit(reports):
    assume("".join(reports).strip())
    with tempfile.TemporaryDirectory() as folder:
        for sample in made(Path(folder), reports, span=3, findings=2).samples:
            assert not [
                (sample.answer, each.message) for each in check({"u": sample}) if each.severity == "error"
            ]


@pytest.mark.parametrize(
    ("question", "answer", "label"),
    [
        ("How did the left effusion change from day 1 to day 2?", "Smaller", "consistent"),
        ("How did the left effusion change from day 1 to day 2?", "It has resolved.", "contradictory"),
        ("Describe the effusion.", "It appears on day 1 and is smaller by day 2.", "consistent"),
        ("Describe the effusion.", "It appears on day 1 and is larger by day 2.", "contradictory"),
        ("How has the right nodule changed?", "worsened", "contradictory"),
        ("How has the left nodule changed?", "stable", "uncertain"),
        ("How has the edema changed?", "improved", "uncertain"),
        ("Is there a pneumothorax on day 2?", "Yes", "contradictory"),
        ("Is there a pneumothorax on day 1?", "Yes", "uncertain"),
        ("Has the nodule grown?", "No", "consistent"),
        ("Is there a nodule on day 0?", "No", "contradictory"),
        ("Does the nodule need a biopsy on day 0?", "No", "uncertain"),
        ("Describe the nodule.", "The nodule is smaller on the prior film.", "uncertain"),
        ("Is there no nodule on day 0?", "Yes", "uncertain"),
        ("Which statement is false?", "The nodule has grown.", "uncertain"),
        ("Describe the nodule.", "The nodule was smaller before.", "uncertain"),
        ("Compared with day 2, how is the effusion on day 1?", "Worse", "uncertain"),
        ("Compared with day 1, how is the effusion on day 2?", "Worse", "contradictory"),
    ],
)
def test_answers_against_reports(question, answer, label):
    assert flag_of(question, answer).evidence.label == label


def test_one_lesion_of_several_is_not_refuted_by_another():
    reports = ["Right lower lobe opacity.", "Stable right lower lobe opacity. New right upper lobe opacity."]
    assert flag_of("How has the right lower lobe opacity changed?", "Stable", reports).severity == "warning"


def test_the_audit_orders_visits_by_their_labels():
    images = [{"path": "x", "time": "week 2", "report": "No edema."}]
    images.append({"path": "y", "time": "day 3", "report": "Mild edema."})
    sample = Sample(id="1", images=images, question="How has the edema changed?", answer="It has resolved.")
    assert [each.evidence.label for each in check({"u": sample})] == ["consistent"]


def test_no_answer_on_a_region_leaves_out_what_may_have_changed(tmp_path):
    def tasks(later):
        samples = made(tmp_path, ["Bilateral effusions.", later, ""]).samples
        return {each.task: each.answer for each in samples}

    assert "DRG" not in tasks("The left effusion is larger.")
    assert "DRD" not in tasks("The left effusion is larger. Left pneumothorax.")
    assert tasks("Left effusion is larger. Right effusion is smaller.")["DRG"] == "Both hemithoraces."


def test_only_the_side_that_is_asked_about_leads_and_is_marked():
    reports = ["Left effusion. Right effusion.", "Left effusion is larger. Right effusion is smaller."]
    images = [{"path": "x", "day": day, "report": each} for day, each in enumerate(reports)]
    reported = reported_in(Sample(id="1", images=images, question="How has the right effusion changed?"))
    assert [each.side for each in reported.courses] == ["right", "left"]
    assert reported.supporting == {"Right effusion.", "Right effusion is smaller."}


def test_a_table_with_no_report_is_refused(tmp_path):
    with pytest.raises(MedReviewError, match="has no reports"):
        made(tmp_path, ["", "", ""])


def test_a_flag_has_its_sentence():
    flag = flag_of("How did the left effusion change since day 1?", "worsened")
    assert (flag.severity, flag.evidence.image) == ("error", 2)
    assert flag.evidence.sentence == "The left effusion has decreased."


@needs_data
def test_the_planted_faults_and_no_others():
    lines = (DATA / "review" / "samples.jsonl").read_text(encoding="utf-8").splitlines()
    samples = filter(applies, map(Sample.model_validate_json, lines))
    doubts = [flag for each in samples for flag in check({each.id: each}) if flag.is_doubt]
    assert [(each.sample_uid, each.severity) for each in doubts] == [("cxr-2", "error"), ("cxr-4", "error")]


def asked(folder, task, *reports, **options):
    samples = made(folder, reports, days=(0, 9), boxes=options.pop("boxes", ("", "")), **options).samples
    return [each for each in samples if each.task == task]


def test_an_answer_on_a_side_has_every_finding_that_the_reports_place_there(tmp_path):
    reports = "Right nodule.", "Stable right nodule. Possible atelectasis at the right base."
    assert asked(tmp_path, "DRD", *reports) == []
    (both,) = asked(tmp_path, "DRD", *reports, findings=2)
    assert (
        "nodule is unchanged" in both.answer and "may be atelectasis in the right lower zone" in both.answer
    )
    assert asked(tmp_path, "DRD", "Right nodule.", "Stable right nodule. New edema.", findings=2) == []


def test_what_is_left_on_one_side_is_told(tmp_path):
    later = "The bilateral opacities have largely cleared. Minimal residual opacity at the left base."
    (report,) = asked(tmp_path, "PRG", "Bilateral opacities.", later)
    assert report.answer.endswith("improved, and there is minimal lung opacity in the left lower zone.")
    assert {each.evidence.label for each in check({"u": report})} == {"consistent"}


def test_two_findings_in_one_box_make_one_question(tmp_path):
    boxes = "", json.dumps({"effusion": [5, 5, 9, 9], "atelectasis": [5, 5, 9, 9]})
    reports = "Left effusion. Left atelectasis.", "Left effusion is larger. Left atelectasis is stable."
    (sample,) = asked(tmp_path, "DRD", *reports, boxes=boxes, findings=2)
    assert "effusion" in sample.answer and "atelectasis" in sample.answer


def test_nothing_is_asked_twice(tmp_path):
    answers = [each.answer for each in made(tmp_path).samples if each.task in ("PD", "DRD")]
    assert len(answers) == len(set(answers)) == 4  # Two findings in each of two windows.
    new = "New right basal opacity consistent with pneumonia."
    (only,) = asked(tmp_path, "PC", "Lungs are clear. No pneumonia.", new)
    assert "pneumonia" in only.question
    reports = (
        "Bilateral opacities. Left effusion.",
        "Bilateral opacities are stable. Left effusion is larger.",
    )
    (whole,) = asked(tmp_path, "DRD", *reports, findings=2)
    assert "both hemithoraces" in whole.question


def test_no_day_is_negative(tmp_path):
    sample = made(tmp_path, days=(-22, 0, 16), span=3).samples[-1]
    assert [(each.day, each.time) for each in sample.images] == [(0, "day 0"), (22, "day 22"), (38, "day 38")]


def test_heart_size_goes_up_and_down_and_never_worsens(tmp_path):
    reports = "Heart size is normal. Mild edema.", "Heart size has increased. Edema is stable."
    assert "The heart size has increased." in asked(tmp_path, "PRG", *reports)[0].answer
    (steady,) = asked(tmp_path, "PC", "Heart size is normal.", "Heart size is unchanged.")
    assert set(steady.options.values()) == {"increased", "stable", "decreased"}
