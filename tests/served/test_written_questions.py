"""A model writes questions, and the trajectories hold it to the reports."""

import pytest
from small_projects import write_picture

from medreview.store.project import Project

CLASS = {"task": "PC", "findings": [1], "question": "How has the effusion changed?", "answer": "Worsened"}


@pytest.fixture
def reports(tmp_path):
    for name in ("a.png", "b.png"):
        write_picture(tmp_path / name)
    rows = ["patient,day,image,report", "P77,0,a.png,Small left pleural effusion."]
    rows += ["P77,5,b.png,The left pleural effusion has increased."]
    (tmp_path / "reports.csv").write_text("\n".join(rows))
    return tmp_path / "reports.csv"


def test_written_questions_become_a_model_labelled_dataset(tmp_path, reports, server, served):
    path = tmp_path / "new.medreview"
    server.replies_in_turn({"questions": [CLASS, CLASS | {"task": "PD", "answer": "It has grown."}]})
    assert served("write-questions", path, reports)["added"] == 2
    assert "has increased" in server.requests[0].text and "P77" not in server.requests[0].text
    with Project.open(path) as project:
        closed, opened = (each.sample for each in project.samples.each(project.samples.numbers_as_imported()))
    assert (closed.options[closed.key], opened.answer, opened.options) == ("worsened", "It has grown.", {})
    assert [image.path for image in closed.images] == ["a.png", "b.png"]
    assert [step.image for step in closed.trace] == [0, 1] and closed.model_labelled["model"] == "m"
    again = served("write-questions", path, reports)
    assert (again["added"], again["requests"]) == (0, 0)


@pytest.mark.parametrize(
    "fault", [{"answer": "improved"}, {"findings": [2]}, {"question": "Has it worsened?"}, {"question": " "}]
)
def test_a_question_against_the_reports_is_a_failure(tmp_path, reports, server, served, fault):
    server.replies_in_turn({"questions": [CLASS | fault]})
    result = served("write-questions", tmp_path / "new.medreview", reports, "--retries", 0)
    assert (result["failed"], result["added"]) == (1, 0)


def test_a_missing_table_leaves_no_project(tmp_path, served):
    assert served("write-questions", tmp_path / "new.medreview", tmp_path / "gone.csv")["status"] == 1
    assert not list(tmp_path.iterdir())
