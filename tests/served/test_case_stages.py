"""A case's images, findings and differential, graded by a judge and by reviewers; its findings as a hint."""

import pytest
from served_helpers import questions
from shared_data import DATA, needs_data
from small_projects import case_record, write_project

from medreview.domain.case_stages import case_stages
from medreview.domain.run import ReplyMark
from medreview.importing.job import import_files
from medreview.store.project import Project

REPLY = "1. Image 1 is dense at the base.\n2. That suggests infection.\nAnswer: A"
STAGES = {"Image 1": True, "image_2": False, "findings": True, "differential": False}


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, [case_record(tmp_path)])


def grading(stages):
    return {"correct": True, "steps": [True] * 2, "stages": stages}


def test_a_judge_grades_each_stage_and_a_reviewer_overrules_it(project, server, served, command):
    server.replies_in_turn(REPLY, grading(STAGES))
    served("ask", project, "--reasoning")
    assert "Lobar consolidation" not in server.requests[0].text
    report = served("judge", project, "--run", "m", model="j")
    assert (report["stages"], report["stages_right"]) == (4, 2)
    asked = server.requests[1].text
    assert '<stage name="image 2">An air bronchogram.</stage>' in asked
    assert asked.count("Lobar consolidation") == 1
    by_judge = {"images": 0.5, "findings": 1, "differential": 0, "diagnosis": 1, "right_despite_a_stage": 1}
    assert command("score", project, "--model", "m")["case_stages"] == by_judge
    with Project.open(project) as opened:
        place = opened.runs.all()[0].id, opened.samples.get(1).uid, opened.decisions.reader_named("Ada").id
        opened.runs.save_mark(ReplyMark(*place, stages={"image 2": True, "findings": True}))
    assert command("score", project, "--model", "m")["case_stages"] == by_judge | {"images": 1}
    (agreement,) = command("judge-agreement", project, "--run", "m")["agreement"]
    assert (agreement["on"], agreement["pairs"], agreement["too_strict"]) == ("stages", 2, 1)


@pytest.mark.parametrize(
    ("stages", "said"), [({"findings": True}, "it graded 1 stages of 4"), (None, "graded no stage of 1 case")]
)
def test_stages_that_a_judge_leaves_out_are_reported_and_not_scored(
    project, server, served, command, stages, said
):
    server.replies_in_turn(REPLY, grading(stages))
    served("ask", project)
    assert said in served("judge", project, "--run", "m")["printed"]
    assert set(command("score", project, "--model", "m")["case_stages"].values()) == {None}


def test_findings_given_as_a_hint_are_not_graded(project, server, served):
    server.replies_in_turn(REPLY, grading(STAGES))
    served("ask", project, "--hint", "findings")
    text = server.requests[0].text
    assert "Imaging findings: Lobar consolidation." in text
    assert "bronchogram" not in text and "Fever favours" not in text
    assert served("judge", project, "--run", "m")["stages"] == 3


def test_a_hint_that_no_sample_has_is_refused(tmp_path, server, served):
    result = served("ask", write_project(tmp_path, questions(2)), "--hint", "findings")
    assert "None of these samples has findings" in result["printed"] and server.requests == []


@needs_data
def test_the_stages_of_a_real_case(tmp_path):
    import_files(tmp_path / "p.medreview", [DATA / "qa/eurorad/medthinkvqa_example_row.json"])
    with Project.open(tmp_path / "p.medreview") as project:
        stages = {each.key: each.reference for each in case_stages(project.samples.get(1).sample)}
    assert list(stages) == ["image 1", "image 2", "image 3", "image 4", "findings", "differential"]
    assert stages["image 4"].startswith("Axial chest CT") and "Systemic sclerosis" in stages["differential"]
