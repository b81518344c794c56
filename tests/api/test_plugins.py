import json
from pathlib import Path

import PIL.Image
import pytest
from audit_helpers import write_body
from plugin_packages import install, install_the_manuals_example
from round_helpers import NO, YES, command, judge
from small_projects import picture_records, write_project

from medreview.api import MedReviewError, Project

CHECKS, FORMATS = "medreview.checks", "medreview.formats"
NAME = "Quillfeather"


@pytest.fixture
def path(tmp_path):
    """s1 has a name in its picture's file name and metadata, and s2 in a field. s3 repeats an option."""
    records = [each | {"regions": [], "trace": []} for each in picture_records(tmp_path, 3)]
    exif = PIL.Image.Exif()
    exif[0x010E] = NAME
    PIL.Image.new("L", (200, 160), 70).save(tmp_path / f"{NAME}.jpg", exif=exif)
    records[0]["images"] = [{"path": f"{NAME}.jpg"}]
    records[1] |= {"images": [write_body(tmp_path / "body.png")], "owner": NAME, "question": "Which side?"}
    records[2]["options"] = {"A": "left", "B": "left"}
    return write_project(tmp_path, records)


@pytest.fixture
def project(path):
    with Project(path) as project:
        yield project


@pytest.fixture
def add(tmp_path, monkeypatch):
    def add(group, code, name="mine", package="lab"):
        return install(tmp_path, monkeypatch, package, code, {group: {name: f"{package}:run"}})

    return add


def flagged(record, check):
    return {each["sample"]: each["message"] for each in record["flags"] if each["check"] == check}


def faults(record):
    return [each["message"] for each in record["findings"] if each["check"] == "faulty plug-in"]


def test_the_manuals_check_runs_in_the_api_and_the_command(project, path, tmp_path, monkeypatch, capsys):
    install_the_manuals_example(tmp_path, monkeypatch)
    for record in (project.audit(), command(capsys, "audit", path)):
        assert flagged(record, "blank-image (plug-in)") == dict.fromkeys(["s1", "s3"], "Image 1 is blank.")
        assert faults(record) == []


@pytest.mark.parametrize("flags", [(), ("--release", "v1")])
def test_the_manuals_format_gets_what_may_leave_and_no_name(path, tmp_path, monkeypatch, capsys, flags):
    install_the_manuals_example(tmp_path, monkeypatch)
    judge(path, NO, only={"s1"}, correction={"question": "Better?"}, trace_kept=True)
    judge(path, NO, only={"s2"})
    out = tmp_path / "out"
    assert command(capsys, "export", path, out, "--format", "prompts", *flags)["exported"] == 1
    row = json.loads((out / "prompts.jsonl").read_text())
    (copy,) = (out / "images").iterdir()
    assert row == {"prompt": "Better?", "images": [f"images/{copy.name}"]}
    assert PIL.Image.open(copy).getpixel((0, 0)) == 70
    assert NAME.encode() not in copy.read_bytes() + copy.name.encode()


def test_copies_of_an_earlier_export_do_not_stay(project, path, tmp_path, monkeypatch):
    install_the_manuals_example(tmp_path, monkeypatch)
    assert project.export(tmp_path / "out", format="prompts", unreviewed=True)["exported"] == 3
    judge(path, NO, only={"s2"})
    assert len(list((tmp_path / "out/images").iterdir())) == 3
    project.export(tmp_path / "out", format="prompts", unreviewed=True)
    assert len(list((tmp_path / "out/images").iterdir())) == 2


def test_an_error_holds_a_sample_back_and_no_flag_reaches_a_packet(project, add, tmp_path):
    project.audit()
    assert project.export(tmp_path / "out", unreviewed=True)["exported"] == 1  # The others are blank.
    add(CHECKS, "def run(sample):\n if 'owner' in sample: yield 'error', sample.pop('owner')")
    assert flagged(project.audit(), "mine (plug-in)") == {"s2": NAME}
    assert project.export(tmp_path / "out", unreviewed=True)["exported"] == 0
    packet = project.assign(["Ana"], tmp_path / "packets", show_flags=True, with_images=True)["packets"][
        "Ana"
    ]
    with Project(packet) as opened:
        checks = set(opened.flags().check)
    assert "repeated option" in checks
    assert "mine (plug-in)" not in checks
    assert NAME.encode() not in Path(packet).read_bytes()


@pytest.mark.parametrize(("question", "stands"), [("Mended?", False), ("Crash?", True)])
def test_a_correction_mends_a_flag_only_if_the_check_ran_again(project, path, add, question, stands):
    add(
        CHECKS, "def run(s):\n assert s['question'] != 'Crash?'\n if '1' in s['question']: yield 'error', 'x'"
    )
    judge(path, NO, only={"s1"}, correction={"question": question})
    record = project.audit()
    assert (bool(flagged(record, "mine (plug-in)")), bool(faults(record))) == (stands, stands)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import absent_library", "could not be loaded (ModuleNotFoundError"),
        ("raise SystemExit", "could not be loaded"),
        ("run = 3", "not a function"),
        ("def run(sample): print('noise'); 1 / 0", "Samples that it did not check: 3."),
        ("def run(sample): yield 'fatal', 'x'", "must yield"),
    ],
)
def test_a_broken_check_is_named_and_the_others_run(path, add, capsys, code, words):
    add(CHECKS, code)
    add(CHECKS, "def run(sample): return [('warning', 'x')]", "sound", "other")
    record = command(capsys, "audit", path)
    (fault,) = faults(record)
    assert fault.startswith("The plug-in “mine” of the package lab")
    assert words in fault
    assert (len(flagged(record, "sound (plug-in)")), len(flagged(record, "repeated option"))) == (3, 1)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("(folder / 'a').write_text('half'); 1 / 0", "ZeroDivisionError"),
        ("(folder / 'a').write_text(str(next(samples)))", "took only 1 of the 3"),
        ("list(samples)", "wrote no file"),
        ("(folder / 'outcomes.csv').write_text(str(list(samples)))", "a name that MedReview needs"),
    ],
)
def test_a_broken_format_is_named_and_leaves_nothing(project, path, add, tmp_path, body, words):
    add(FORMATS, f"def run(samples, folder): {body}")
    judge(path, YES)
    for write in (project.export, project.release):
        with pytest.raises(MedReviewError, match=f"“mine” of the package lab.*{words}"):
            write(tmp_path / "out", format="mine")
    assert list((tmp_path / "out").iterdir()) == []
    assert project.release(tmp_path / "out")["release"] == "v1"


def test_clashing_names_and_a_damaged_list_are_named_and_not_used(project, add, tmp_path):
    for package, name in (("one", "mine"), ("two", "Mine"), ("three", "coco")):
        add(FORMATS, "raise SystemExit", name, package)
    (add(FORMATS, "", package="four") / "entry_points.txt").write_text(f"[{FORMATS}]\nno equals sign")
    report = project.export(tmp_path / "out", format="coco")
    assert "test.coco.json" in report["files"]
    assert report["warnings"] == (
        "The package four has a damaged list of plug-ins, so none is used.",
        "The plug-in “coco” of the package three is not used, because MedReview has that name itself.",
        "The packages one and two each have a plug-in “mine”, so none of them is used.",
    )
    with pytest.raises(MedReviewError, match="one and two"):
        project.export(tmp_path / "out", format="mine")
