import json
from pathlib import Path

import pytest
from round_helpers import NO, YES, command, judge
from small_projects import picture_records, write_project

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


def test_scores_show_what_was_asked_and_answered_even_without_a_reply(project, tmp_path):
    (tmp_path / "r.csv").write_text("id,response\n8,small\n")
    project.import_replies("r.csv", "mine")
    scores = project.scores("mine")
    assert list(scores)[:5] == ["dataset", "id", "status", "parsed", "correct"]
    assert scores[["status", "question", "task", "reference", "reply"]].fillna("").values.tolist() == [
        ["not asked", "Side?", "", "A", ""],
        ["wrong", "Size?", "", "B", "small"],
    ]
    assert project.runs()[["model", "dataset", "replies"]].values.tolist() == [["mine", "q", 1]]


def classes_in(value):
    if isinstance(value, dict):
        return classes_in([*value, *value.values()])
    if isinstance(value, list):
        return set().union(*map(classes_in, value))
    return {type(value)}


def test_a_study_from_the_audit_to_the_release(tmp_path, capsys):
    records = picture_records(tmp_path)
    records[3] |= {"options": {"A": "left", "B": "left"}, "site": "north", "dataset": None}
    path = write_project(tmp_path, records)
    with Project(path) as project:
        assert project.flags().empty
        audited = project.audit()
        assert audited == command(capsys, "audit", path)
        flags = project.flags().query("check == 'repeated option'")
        assert flags[["id", "severity"]].values.tolist() == [["s4", "error"]]

        assigned = project.assign(["Ana:resident:3", "Bo"], tmp_path / "packets")
        for packet in map(Path, assigned["packets"].values()):
            judge(packet, YES, only={"s1", "s2"})
            judge(packet, NO, only={"s3"}, correction={"key": "B", "answer": "right"}, trace_kept=True)
            judge(packet, YES if packet.stem == "Ana" else NO, only={"s4"})
        merged = project.merge(assigned["packets"].values())
        assert merged["added"] == 8

        agreement = project.agreement()
        assert agreement == command(capsys, "agreement", path)
        # They agree on 3 of 4. By chance: 3/4 × 2/4 + 1/4 × 2/4.
        assert agreement["cohen_kappa"][0]["value"] == pytest.approx((0.75 - 0.5) / (1 - 0.5))

        samples = project.samples(corrected=True)
        assert (project.samples().key.tolist(), samples.key.tolist()) == (list("AAAA"), list("AABA"))
        assert samples.outcome.tolist() == ["accepted", "accepted", "corrected", "unresolved"]
        assert samples.other.tolist() == [{}, {}, {}, {"site": "north", "dataset": None}]
        assert samples.patient.isna().all()

        released = project.release(tmp_path / "v1", size=2, seed=3)
        again = project.release(tmp_path / "again", name="v1")
        assert (released["exported"], released["is_new"], again["is_new"]) == (2, True, False)
        assert (tmp_path / "v1/SHA256SUMS").read_text() == (tmp_path / "again/SHA256SUMS").read_text()

        tables = [each.to_dict("records") for each in (samples, flags, project.decisions())]
        given = classes_in([audited, assigned, merged, agreement, released, tables])
        assert given <= {str, int, float, bool, type(None)}


def test_generating_gives_the_commands_questions(tmp_path, capsys):
    picture_records(tmp_path)
    table = tmp_path / "reports.csv"
    table.write_text("patient,day,image,report\np,1,1.png,No effusion.\np,2,2.png,New left effusion.\n")
    printed = command(capsys, "generate", "longitudinal", tmp_path / "a.medreview", table, "--seed", 4)
    with Project(tmp_path / "b.medreview", create=True) as ours, Project(tmp_path / "a.medreview") as theirs:
        assert ours.generate("longitudinal", table, seed=4) == printed
        assert ours.samples().equals(theirs.samples())
        assert ours.generate("traps", printed["dataset"], traps=1)["traps"] > 0


@pytest.mark.parametrize(
    ("call", "refusal"),
    [
        (lambda project: project.assign("Ana", "out"), "must be a list"),
        (lambda project: project.assign(["Ana:x:y"], "out"), "NAME:ROLE:YEARS"),
        (lambda project: project.assign(["Ana"], "out", stratify="age"), "no stratum"),
        (lambda project: project.merge(Path().glob("inbox/*")), "No packet"),
        (lambda project: project.generate("pet", "."), "no kind"),
        (lambda project: project.generate("traps", "q", traps=20), "from 0 to 1"),
        (lambda project: project.generate("longitudinal", "q.csv", span=1), "2 or more"),
        (lambda project: project.release("out", rule="most"), "no rule"),
    ],
)
def test_what_the_commands_flags_refuse_is_refused(project, call, refusal):
    with pytest.raises(MedReviewError, match=refusal):
        call(project)
