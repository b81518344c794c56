"""The command, its files, and the demo's runs."""

import csv
import json
import re

from scored_projects import add_run, choice, decide, project_of
from small_projects import write_picture

from medreview.__main__ import main
from medreview.demo.project import write_demo
from medreview.domain.verdict import Reason, Verdict
from medreview.importing.job import ImportOptions, import_files
from medreview.runtime.resource_files import RESOURCES
from medreview.scoring.job import analyse
from medreview.scoring.report.files import write_report
from medreview.store.project import Project


def test_users_text_stays_text_in_the_tables_and_the_report(tmp_path, capsys):
    name, reply = "=<b>m</b>", "=1+1 <script>alert(1)</script> Answer: B"
    records = [choice("a", task="../@task"), choice("b", task="<i>other</i>")]
    with project_of(
        tmp_path, records, **{name: {"a": reply, "b": "A"}, "n": {"a": "A", "b": "A"}}
    ) as project:
        files = ["--tables", str(tmp_path / "tables"), "--report", str(tmp_path / "report.html")]
    assert not main(["score", str(project.path), "--model", name, "--compare", "n", "--json", *files])
    summary = json.loads(capsys.readouterr().out)
    assert summary["accuracy"] == 0.5 and summary["comparisons"][0]["only_second"] == 1
    texts = [file.read_text(encoding="utf-8-sig").splitlines() for file in (tmp_path / "tables").iterdir()]
    cells = {each for lines in texts for row in csv.reader(lines) for each in row}
    assert f"'{reply}" in cells and not any(each.startswith(("=", "@")) for each in cells)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and not re.search("<script|<i>|<b>m", page)


def test_a_report_does_not_replace_the_project(tmp_path, capsys):
    with project_of(tmp_path, [choice("a")], m={"a": "A"}) as project:
        pass
    assert main(["score", str(project.path), "--model", "m", "--report", str(project.path)]) == 1
    assert "must end in .html" in capsys.readouterr().err
    assert not main(["score", str(project.path), "--model", "m"])


def test_the_report_draws_boxes_where_they_lie_and_no_image_with_an_identifier(tmp_path):
    regions = [{"box": [0, 0, 100, 80], "role": "answer"}]
    images = [write_picture(tmp_path / f"{name}.png", size=(260, 130)) for name in "ab"]
    records = [
        {"id": name, "question": f"Mark {name}.", "images": [image], "regions": regions}
        for name, image in zip("abc", [*images, images[1]], strict=True)
    ]
    with project_of(tmp_path, records) as project:
        add_run(project, "m", dict.fromkeys("ab", "[200, 10, 250, 60]"), boxes="pixels")
        decide(project, "c", Verdict.CONSISTENT, (Reason.IDENTIFIER_VISIBLE,))
        page = write_report(analyse(project), tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("data:image/jpeg") == 1 and "saw an identifier" in page
    drawn = [set(points.split()) for points in re.findall(r'<polygon points="([^"]+)"', page)]
    assert drawn == [{"0,0", "200,0", "200,160", "0,160"}, {"400,20", "500,20", "500,120", "400,120"}]
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:href|src)="([^"]*)', page))


def test_an_earlier_demo_gains_the_simulated_runs_once(tmp_path):
    path = tmp_path / "demo.medreview"
    import_files(path, [RESOURCES / "demo" / "samples.jsonl"], ImportOptions(dataset="demo"))
    write_demo(path)
    write_demo(path)
    planted = json.loads((RESOURCES / "demo" / "planted.json").read_text(encoding="utf-8"))
    with Project.open(path) as demo:
        assert [run.settings["simulated"] for run in demo.runs.all()] == [True, True]
        analysis = analyse(demo)
        flagged = {flag.sample_uid for flag in demo.flags.of(analysis.runs[0].dataset_id, "models")}
    assert {"Boxes", "Numbers", "Tools"} <= {topic.title for topic in analysis.topics}
    assert flagged and {item.sample.id for item in analysis.items.values() if item.uid in flagged} <= set(
        planted
    )
