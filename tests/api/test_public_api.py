import json

import pytest

from medreview.__main__ import main
from medreview.api import MedReviewError, Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.csv").write_text("id,Frage,A,B,answer\n007,Side?,left,right,A\n8,Size?,small,large,B\n")
    with Project("p.medreview", create=True) as project:
        assert project.import_questions("q.csv", mapping={"question": "Frage"}) == 2
        yield project


def test_decisions_come_as_a_table_and_decide_the_export(project, tmp_path):
    assert project.decisions().empty
    for verdict in ("uncertain", "consistent"):
        (tmp_path / "v.csv").write_text(f"sample,reader,verdict\n007,Ana,{verdict}\n")
        assert main(["decisions", "p.medreview", "v.csv"]) == 0
    rows = project.decisions()[["dataset", "id", "reader", "verdict"]].values.tolist()
    assert rows == [["q", "007", "Ana", "consistent"]]
    assert project.decisions(history=True).stands.tolist() == [False, True]
    assert project.export("out")["exported"] == 1
    assert json.loads((tmp_path / "out/test.jsonl").read_text())["id"] == "007"


def test_scores_come_as_a_table(project, tmp_path):
    (tmp_path / "r.csv").write_text("id,response\n007,The answer is A.\n8,small\n")
    assert project.import_replies("r.csv", "mine")["matched"] == 2
    scores = project.scores("mine")
    assert scores[["id", "parsed", "status"]].values.tolist() == [["007", "A", "right"], ["8", "A", "wrong"]]
    assert scores.correct.mean() == 0.5


def test_a_refusal_is_the_public_error(project):
    with pytest.raises(MedReviewError, match="no project"):
        Project("absent.medreview")
    with pytest.raises(MedReviewError, match="no rule"):
        project.export("out", rule="most")
    with pytest.raises(MedReviewError, match="no dataset"):
        project.decisions(dataset="other")
