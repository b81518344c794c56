import csv
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from scored_projects import choice, project_of

from medreview import api
from medreview.__main__ import main

ODD = r"[a]_b & 5% #1 {x} $y$ ~^\z <i>|*"


@pytest.fixture
def path(tmp_path):
    """Of 12, 10 and 2 questions, the good run has 9, 5 and 0 right. The odd one was asked the first 20."""
    tasks = ["size & shape"] * 12 + ["side"] * 10 + ["tiny"] * 2
    records = [choice(f"s{at}", task=task, odd=at % 2) for at, task in enumerate([*tasks, "unasked"])]
    said = {"good": "A" * 9 + "B" * 3 + "A" * 5 + "B" * 7, ODD: ["A", "", *"B" * 18]}
    runs = {name: {f"s{at}": each for at, each in enumerate(own)} for name, own in said.items()}
    with project_of(tmp_path, records, **runs) as project:
        return project.path


def run(capsys, *words):
    code = main([*map(str, words), "--json"])
    out, error = capsys.readouterr()
    return error if code else json.loads(out)


def test_the_table_in_each_format_and_its_charts(path, tmp_path, capsys):
    printed = run(capsys, "publish", path, tmp_path / "out")
    with (tmp_path / "out/table.csv").open(encoding="utf-8-sig") as file:
        good, odd = csv.DictReader(file)
    expected = {"size & shape": 9 / 12, "side": 5 / 10, "Rest": 0, "All": 14 / 24, "Mean": (0.75 + 0.5) / 2}
    assert {name: float(good[name]) for name in expected} == pytest.approx(expected)
    assert (float(good["side low"]), float(good["side high"])) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert (odd["model"], odd["All right"], odd["All scored"], odd["Rest"]) == (ODD, "1", "20", "")
    for said in ("24 of 25 questions", "not asked (0 to 4 per run)", "unreadable replies (0 to 1 per run)"):
        assert said in printed["caption"]

    page = MarkdownIt().enable("table").render((tmp_path / "out/table.md").read_text(encoding="utf-8"))
    rows = ElementTree.fromstring(f"<page>{page}</page>").iter("tr")
    headings, good, odd = (["".join(cell.itertext()) for cell in row] for row in rows)
    assert headings[1:3] == ["size & shape (n = 12)", "side"]
    assert (good[2], odd[0]) == ("50.0 [23.7, 76.3] n = 10", ODD)

    latex = (tmp_path / "out/table.tex").read_text(encoding="utf-8")
    assert r"{[}a{]}\_b \& 5\% \#1 \{x\} \$y\$ \textasciitilde{}\textasciicircum{}\textbackslash{}z" in latex
    assert r"good & \textbf{75.0} & \textbf{50.0} & 0.0 & \textbf{58.3} & \textbf{62.5}" in latex

    chart = ElementTree.parse(tmp_path / "out/scores-accuracy.svg")
    assert {ODD, "58.3% (14/24)"} <= {each.text for each in chart.findall(".//{*}text")}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(path, tmp_path):
    with api.Project(path) as project:
        project.publish(tmp_path, protocol="vqa-rad")
    paper = (
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{table}\end{document}"
    )
    (tmp_path / "paper.tex").write_text(paper)
    made = subprocess.run(["pdflatex", "-interaction=batchmode", "paper"], cwd=tmp_path, capture_output=True)
    assert made.returncode == 0
    assert "Overfull" not in (tmp_path / "paper.log").read_text(errors="replace")


def test_columns_by_another_field_and_by_a_protocol(path, tmp_path):
    with api.Project(path) as project:
        table = project.publish(tmp_path / "out", ["good"], by="odd", protocol="medrcube")
        cells = project.figures(["good"], by="odd").query("figure == 'By odd'")
    values = {cell["column"]: cell["value"] for cell in table["cells"]}
    assert [values["0"], values["1"]] == list(cells.value) == [8 / 12, 6 / 12]
    assert pytest.approx((0.75 + 0.5 + 0) / 3) in [values[name] for name in values if "MedRCube" in name]
    assert "slice-by-odd.svg" in table["files"]


def test_a_refusal_writes_nothing(path, tmp_path, capsys):
    assert "no run 'bad'" in run(capsys, "publish", path, tmp_path / "out", "--model", "bad")
    assert "field 'colour'" in run(capsys, "publish", path, tmp_path / "out", "--by", "colour")
    assert "is a file" in run(capsys, "publish", path, path)
    assert not (tmp_path / "out").exists()


def test_renaming_keeps_the_replies(path, capsys):
    assert "already" in run(capsys, "runs", path, "--model", "good", "--rename", ODD, "--size", "1B")
    assert "size" in run(capsys, "runs", path, "--model", "good", "--rename", "new", "--size", "big")
    (changed,) = run(capsys, "runs", path, "--model", "good", "--rename", " best ", "--size", "256M")["runs"]
    assert (changed["model"], changed["billions"]) == ("best", 0.256)
    scored = run(capsys, "score", path, "--model", "best", "--compare-all", "--by", "odd")
    assert (scored["accuracy"], scored["figures"]["By odd"]["0"]["best"]) == (14 / 24, 8 / 12)
    assert [each["model"] for each in scored["comparisons"]] == [ODD]


def test_tasks_on_the_command_line(path, capsys):
    listed = run(capsys, "tasks", path, "--merge", "tiny", "side", "--into", "Other")["tasks"]
    assert listed[0] == {"name": "Other", "labels": {"side": 10, "tiny": 2}, "samples": 12}
    assert "go together" in run(capsys, "tasks", path, "--merge", "Other")
    assert len(run(capsys, "tasks", path, "--split", "Other")["tasks"]) == 4


def test_a_column_for_each_model(path, tmp_path, capsys):
    table = tmp_path / "replies.csv"
    table.write_text("id,leak,correct,gpt 1,gpt 2,good\ns0,no,1,A,liver,B\ns1,no,0,B,Liver.,B\n")
    assert "named 'good' already" in run(capsys, "predictions", path, table, "--columns")
    assert "no column 'llama*'" in run(capsys, "predictions", path, table, "--columns", "gpt 1", "llama*")
    assert len(run(capsys, "runs", path)["runs"]) == 2
    loaded = run(capsys, "predictions", path, table, "--columns", "--replace")["runs"]
    assert [each["model"] for each in loaded] == ["gpt 1", "gpt 2", "good"]
    with api.Project(path) as project:
        assert [project.scores(name).correct.mean() for name in ("gpt 1", "gpt 2", "good")] == [0.5, 1, 0]
    assert "The harness’s verdicts" not in run(capsys, "score", path, "--model", "gpt 2")["figures"]


def test_columns_are_found_where_the_answers_are_numbers(tmp_path, capsys):
    records = [{"id": f"s{count}", "question": f"How many, {count}?", "answer": count} for count in (2, 3)]
    with project_of(tmp_path, [*records, {"id": "other", "question": "Is it?", "answer": "no"}]) as project:
        path = project.path
    (tmp_path / "replies.csv").write_text("id,leak,one,two\ns2,no,2,2\ns3,no,3,4\n")
    loaded = run(capsys, "predictions", path, tmp_path / "replies.csv", "--columns")["runs"]
    assert [each["model"] for each in loaded] == ["one", "two"]
