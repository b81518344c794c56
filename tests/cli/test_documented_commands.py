"""Runs the manual's commands, each page's in order, in a folder with the files that they name."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

import openpyxl
import pytest
from loopback_server import LoopbackServer
from small_projects import picture_records, write_picture

from medreview.__main__ import main
from medreview.cli.parser import COMMANDS, parse
from medreview.domain.decision import Decision
from medreview.domain.verdict import Verdict
from medreview.rounds.packets.reading import finish
from medreview.runtime.resource_files import RESOURCES
from medreview.store.project import Project

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
REPORTS = ["A small left pleural effusion.", "The left pleural effusion is larger."]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    variables = {}
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        words = shlex.split(Template(line).safe_substitute(variables), comments=True)
        if len(words) == 1 and "=" in words[0]:
            variables.update([words[0].split("=", 1)])
        elif words and Path(words[0]).name == "medreview":
            yield words[1:]


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in content:
            book.active.append(row)
        book.save(name)
    elif name.endswith(".jsonl"):
        Path(name).write_text("".join(json.dumps(record) + "\n" for record in content))
    else:
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


def write_files():
    tasks = ("PRES", "PRES", "PRSE", "POS")
    records = [each | {"task": task} for each, task in zip(picture_records(Path()), tasks, strict=True)]
    write("questions.jsonl", records)
    write("train.jsonl", [{"question": "Other?", "images": [write_picture(Path("other.png"), 7)]}])
    write("replies.jsonl", [{"id": each["id"], "response": "A"} for each in records])
    write("graded.csv", "id,model,grade\ns1,qwen,right\n")
    write("table.xlsx", [["case", "output"], *([each["id"], "B"] for each in records)])
    write("mine.xlsx", [["Frage", "Vorher", "Nachher"], ["Was?", "a.png", "b.png"]])
    scans = [{"qid": n, "image_id": n, "question": "Q?", "question_subtype": "x"} for n in range(1, 501)]
    write("benchmark/test_qa.json", scans)
    cube = {"question": "Q?", "option_A": "x", "option_B": "y", "gt_answer": "x", "parts": "Head"}
    write("MedRCube/brain/test.json", [cube])
    for table in ("reports.csv", "DATA/review/reports.csv"):
        rows = (f"p,{day},{Path(f'{day}.png').resolve()},{text}\n" for day, text in enumerate(REPORTS, 1))
        write(table, "patient,day,image,report\n" + "".join(rows))
    effusion = {"tokens": "effusion", "label": "OBS-DP", "relations": []}
    places = ({"start_ix": text.replace(".", "").split().index("effusion")} for text in REPORTS)
    entities = ({"1": effusion | place | {"end_ix": place["start_ix"]}} for place in places)
    graphs = zip(REPORTS, entities, strict=True)
    write("graphs.json", {text: {"text": text.replace(".", " ."), "entities": each} for text, each in graphs})
    for folder in ("scans", "AbdomenAtlas", "brains", "ct-scans/a/segmentations"):
        Path(folder).mkdir(parents=True)
    images = RESOURCES / "demo" / "images"
    shutil.copy(images / "ct/baseline/ct.nii.gz", "ct-scans/a")
    shutil.copy(images / "ct/baseline/lung_tumor.nii.gz", "ct-scans/a/segmentations/liver.nii.gz")
    for name in ("slice.png", "slice_mask.png"):
        shutil.copy(images / "mri" / name, "brains")
    for name, disease in (("baseline.jpg", "lung cancer"), ("follow_up_1.jpg", "pleural effusion")):
        Path("chest-films", disease).mkdir(parents=True)
        shutil.copy(images / "xray" / name, Path("chest-films", disease))
    write("labels.csv", "image,modality,view\nchest-films/lung cancer/baseline.jpg,X-ray,PA\n")


def readers_send_their_work():
    for path in Path(shutil.copytree("packets", "inbox")).glob("*.medreview"):
        with Project.open(path) as packet:
            for place in packet.samples.places(packet.samples.numbers()):
                packet.decisions.append(Decision(place.uid, packet.packet.reader_id, Verdict.CONSISTENT))
            finish(packet)


def opens_the_window(arguments):
    options = parse(arguments)
    return options.command == "open" or (options.command == "demo" and not options.to)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files()
    assert main(["import", "study.medreview", "questions.jsonl"]) == 0
    for model in ("qwen", "gemini"):
        assert main(["predictions", "study.medreview", "replies.jsonl", "--model", model]) == 0


def served_answer(request):
    """Serves as an answer, a check and a grade."""
    return {
        "answer": "A",
        "label": "uncertain",
        "sentence": "",
        "correct": True,
        "steps": [],
        "reason": ".",
    }


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))])
def test_a_pages_commands_succeed(page, folder):
    with LoopbackServer(served_answer) as server:
        for words in commands(page):
            words = [server.url if word.startswith("http://") else word for word in words]
            words = [str(each) for word in words for each in (Path().glob(word) if "*" in word else [word])]
            if opens_the_window(words):
                subprocess.run([sys.executable, "-m", "medreview", *words], check=True, capture_output=True)
                Path("medreview-window.png").unlink()
            else:
                assert main(words) == 0, words
            if words[0] == "assign":
                readers_send_their_work()


def test_the_python_example_runs(folder, capsys):
    example = blocks("python.md", "python")[0]
    exec(example, {})
    assert "1.0" in capsys.readouterr().out.splitlines()


def test_every_command_is_in_the_manual_and_every_link_leads_somewhere():
    manual = "".join(path.read_text(encoding="utf-8") for path in PAGES.values())
    assert [name for name in COMMANDS if not re.search(rf"(`|medreview ){name}[ `]", manual)] == []
    for path in PAGES.values():
        for target, heading in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")
        ):
            linked = path.parent / target if target else path
            assert linked.exists(), (path.name, target)
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M) if heading else []
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert not heading or heading in anchors, (path.name, target, heading)
