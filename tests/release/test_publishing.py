"""A release as a stranger gets it: moved elsewhere, and read with other people's libraries."""

import hashlib
import json
import shutil

import numpy as np
import PIL.Image
import PIL.PngImagePlugin
import pydicom
import pytest
import yaml
from markdown_it import MarkdownIt
from round_helpers import NO, UNSURE, command, judge, lines, study
from small_projects import phantom_record, picture_records, write_picture, write_project

from medreview import api
from medreview.domain.decision import Decision, Kind
from medreview.importing.job import import_files
from medreview.runtime.resource_files import RESOURCES
from medreview.store.project import Project


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"):
        monkeypatch.setenv(name, "1")
    import datasets

    datasets.disable_progress_bars()
    monkeypatch.setattr("tqdm.tqdm.monitor_interval", 0)  # Its thread would outlive the test.
    return lambda folder: datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))


def files_of(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def mixed_study(folder):
    """The test set and the development split differ in every way that would give them different schemas."""
    (folder / "Doe_Jane").mkdir(parents=True)
    words = PIL.PngImagePlugin.PngInfo()
    words.add_text("Patient", "Doe_Jane")
    PIL.Image.new("L", (8, 6), 10).save(folder / "Doe_Jane/a.png", pnginfo=words)
    radiograph = pydicom.dcmread(RESOURCES / "demo/images/xray/baseline.dcm")
    radiograph.PatientName = "Doe_Jane"
    radiograph.save_as(folder / "chest.dcm")
    two = ["Doe_Jane/a.png", "chest.dcm", write_picture(folder / "b.png", 20)]
    options = {"A": "one", "B": "two", "E": "five"}
    path = write_project(
        folder,
        [
            {"id": 1, "question": "Which?", "answer": 3, "images": two, "extra": 5},
            {"id": 2, "question": "No image?", "answer": "yes", "other_answers": ["indeed"]},
            phantom_record(folder, regions=[{"box": [1, 2, 3, 4, 5, 6.5]}]),
            {"id": 5, "patient": 7, "question": "Count?", "answer": 0, "trace": [{"text": 1}]},
            {"id": "d", "question": "Pick?", "options": options, "key": "A", "keys": ["A", "E"]}
            | {"images": [write_picture(folder / "c.png", 30)], "extra": {"deep": [1]}},
        ],
    )
    judge(path, only={"1", "2", "ct"})
    return path


def test_with_images_it_loads_elsewhere_with_one_schema(tmp_path, capsys, load):
    command(capsys, "export", mixed_study(tmp_path / "study"), tmp_path / "study/out", "--with-images")
    moved = shutil.move(tmp_path / "study/out", tmp_path / "elsewhere")
    voxels = api.read_image({"path": str(tmp_path / "study/ct.nii.gz")}).pixels
    shutil.rmtree(tmp_path / "study")
    splits = load(moved)
    assert splits["test"].features == splits["development"].features
    rows = {row["id"]: row for split in splits.values() for row in split}
    greys = {name: [each.getpixel((0, 0)) for each in row["images"]] for name, row in rows.items()}
    assert greys == {"1": [10, 20], "2": [], "ct": [], "5": [], "d": [30]}
    assert rows["1"]["images_from"] == [0, 2]
    assert pydicom.dcmread(moved / rows["1"]["image_paths"][1]).pixel_array.size
    assert np.array_equal(api.read_image({"path": str(moved / rows["ct"]["image_paths"][0])}).pixels, voxels)
    assert (moved / json.loads(rows["ct"]["medreview_record"])["images"][0]["masks"]["cube"]).is_file()
    assert (rows["d"]["options"][2], rows["d"]["keys"]) == ({"letter": "E", "text": "five"}, ["A", "E"])
    assert (rows["1"]["answer"], rows["2"]["other_answers"]) == ("3", ["indeed"])
    assert (rows["5"]["answer"], rows["5"]["patient"], rows["5"]["trace"]) == ("0", "7", ["1"])
    assert [rows[name]["review_status"] for name in "1d"] == ["accepted", "unreviewed"]
    files = files_of(moved)
    assert [name for name, data in files.items() if b"Doe_Jane" in data] == []
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def test_without_images_both_splits_load_with_one_schema(tmp_path, capsys, load):
    command(capsys, "export", mixed_study(tmp_path), tmp_path / "out", "--release", "v1")
    splits = load(tmp_path / "out")
    assert splits["test"].features == splits["development"].features
    assert (len(splits["test"]), splits["development"][1]["image_paths"]) == (3, ["../c.png"])
    assert list(lines(tmp_path / "out/development.jsonl")) == ["5", "d"]


def test_an_empty_development_split_leaves_no_earlier_one_behind(tmp_path, capsys, load):
    path = write_project(tmp_path, picture_records(tmp_path))
    judge(path)
    command(capsys, "export", path, tmp_path / "out", "--with-images", "--size", 1)
    report = command(capsys, "export", path, tmp_path / "out", "--with-images")
    assert {name: len(split) for name, split in load(tmp_path / "out").items()} == {"test": 4}
    assert not (tmp_path / "out/development-split.parquet").exists()
    assert any("did not write: 4" in each for each in report["warnings"])


def test_it_is_the_same_after_the_project_moves_and_may_take_its_images_later(tmp_path, capsys):
    path = mixed_study(tmp_path / "here")
    command(capsys, "export", path, tmp_path / "a", "--with-images")
    command(capsys, "export", path, tmp_path / "bare", "--release", "v2")
    path = shutil.move(tmp_path / "here", tmp_path / "there") / path.name
    command(capsys, "export", path, tmp_path / "b", "--release", "v1")
    assert files_of(tmp_path / "a") == files_of(tmp_path / "b")
    command(
        capsys, "export", path, tmp_path / "c", "--release", "v2", "--with-images", "--format", "sharegpt"
    )
    assert not any(b"../" in data for name, data in files_of(tmp_path / "c").items() if ".json" in name)
    assert len(list((tmp_path / "c/images").iterdir())) == 6


def test_a_missing_image_is_owned_up_to(tmp_path, capsys, load):
    path = write_project(tmp_path, picture_records(tmp_path))
    judge(path)
    (tmp_path / "2.png").unlink()
    report = command(capsys, "export", path, tmp_path / "out", "--with-images")
    assert any("could not be copied: 1" in each for each in report["warnings"])
    assert "1 image or mask could not be copied" in (tmp_path / "out/README.md").read_text(encoding="utf-8")
    greys = [[each.getpixel((0, 0)) for each in row["images"]] for row in load(tmp_path / "out")["test"]]
    assert greys == [[40], [], [120], [160]]


def test_rows_give_votes_and_the_original_answer_and_name_nobody(tmp_path, capsys, load):
    path = study(tmp_path, 8, votes="theirs")
    command(capsys, "fix", path, "--drop", "--id", "s7")
    for reader in ("Annika", "Beatrix"):
        judge(path, only={"s0"}, reader=reader, note="private words")
        judge(path, NO, only={"s1"}, reader=reader, correction={"answer": "no"})
    judge(path, only={"s2", "s4"}, reader="Annika")
    judge(path, UNSURE, only={"s2", "s4"}, reader="Beatrix")
    with Project.open(path) as project:
        uid, lead = project.samples.get(3).uid, project.decisions.reader_named("Cornelia")
        settles = tuple(each.id for each in project.decisions.log() if each.sample_uid == uid)
        project.decisions.append(
            Decision(uid, lead.id, "consistent", kind=Kind.ADJUDICATION, settles=settles)
        )
    command(capsys, "export", path, tmp_path / "out", "--release", "v1")
    rows = {row["id"]: row for split in load(tmp_path / "out").values() for row in split}
    said = {
        name: (*row["votes"].values(), row["adjudicated"], row["verified_by"], row["original_answer"])
        for name, row in rows.items()
    }
    assert said == {
        "s0": (2, 0, 0, False, "read", None),
        "s1": (0, 2, 0, False, "read", "yes"),
        "s2": (1, 0, 1, True, "read", None),
        "s4": (1, 0, 1, False, None, None),
        "s5": (0, 0, 0, False, None, None),
        "s6": (0, 0, 0, False, None, None),
    }
    written = lines(tmp_path / "out/test.jsonl") | lines(tmp_path / "out/development.jsonl")
    assert all(row["votes"] == rows[name]["votes"] for name, row in written.items())
    assert {row["source_votes"] for row in written.values()} == {"theirs"}
    everything = b"".join(files_of(tmp_path / "out").values())
    assert not any(word in everything for word in (b"Annika", b"Beatrix", b"Cornelia", b"private words"))


def test_a_corrected_answer_is_not_taken_for_a_traps_true_one_on_import(tmp_path, capsys):
    path = study(tmp_path, 1, options={"A": "yes", "B": "None of the above"}, key="A")
    judge(path, NO, correction={"key": "B", "answer": "None of the above"})
    command(capsys, "export", path, tmp_path / "out", "--release", "v1")
    import_files(tmp_path / "next.medreview", [tmp_path / "out/test.jsonl"])
    assert '"check": "none of the above"' not in json.dumps(
        command(capsys, "audit", tmp_path / "next.medreview")
    )


def card_of(folder):
    """Its header, the kinds of markup in its body, and the text that the body shows."""
    _, header, body = (folder / "README.md").read_text(encoding="utf-8").split("---\n", 2)
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(body)
    tokens = [each for block in blocks for each in block.children or [block]]
    return yaml.safe_load(header), [each.type for each in tokens], "\n".join(each.content for each in tokens)


def test_the_leads_statements_stay_text_and_are_remembered(tmp_path, capsys, load):
    path = study(tmp_path, 2)
    judge(path)
    stated = {
        "licence": 'Ours: "no" # [resale](x) 肺',
        "citation": "@misc{a_b,\n```\n<b>}",
        "source": "---\n# <img src=x> *a* _b_ a_b &amp; ~~c~~ `d` \\",
        "ethics": "1. IRB\n- none\n===\n> {{ 7 * 7 }}",
    }
    command(capsys, "export", path, tmp_path / "plain", *(f"--{name}=x" for name in stated))
    command(capsys, "export", path, tmp_path / "a", *(f"--{name}={text}" for name, text in stated.items()))
    command(capsys, "export", path, tmp_path / "b", "--release", "no: [x")
    markup = [kind for kind in card_of(tmp_path / "plain")[1] if kind not in ("text", "softbreak")]
    for out in "ab":
        header, kinds, shown = card_of(tmp_path / out)
        assert header["license"] == "other"
        assert [kind for kind in kinds if kind not in ("text", "softbreak")] == markup
        assert all(line in shown for text in stated.values() for line in text.splitlines())
        assert len(load(tmp_path / out)["test"]) == 2
    described = json.loads((tmp_path / "b/croissant.json").read_bytes())
    assert (described["license"], described["citeAs"]) == (stated["licence"], stated["citation"])
    assert "<img" not in (tmp_path / "b/report.html").read_text(encoding="utf-8")
    assert "other settings" in command(capsys, "export", path, tmp_path / "c", "--release=v1", "--ethics=y")
    with api.Project(path) as project:
        project.release(tmp_path / "c", licence="CC BY 4.0", ethics="")
    header, _, shown = card_of(tmp_path / "c")
    assert (header["license"], shown.count("Not stated.")) == ("cc-by-4.0", 1)


def test_nothing_is_stated_for_a_lead_who_gave_nothing(tmp_path, capsys):
    path = study(tmp_path, 2)
    judge(path)
    report = command(capsys, "export", path, tmp_path / "out", "--preview")
    command(capsys, "export", path, tmp_path / "out", "--release", "v1")
    header, _, shown = card_of(tmp_path / "out")
    assert ("license" in header, shown.count("Not stated.")) == (False, 4)
    assert not {"license", "citeAs"} & json.loads((tmp_path / "out/croissant.json").read_bytes()).keys()
    assert "states no licence, no citation" in report["warnings"][-1]


def test_a_readme_that_is_not_ours_is_never_replaced(tmp_path, capsys):
    path = study(tmp_path, 2)
    judge(path)
    command(capsys, "export", path, tmp_path / "out", "--release", "v1")
    with (tmp_path / "out/README.md").open("a") as card:
        card.write("Thanks to the department.")
    before = files_of(tmp_path / "out")
    assert "edited by hand" in command(capsys, "export", path, tmp_path / "out", "--release", "v2")
    assert files_of(tmp_path / "out") == before
    with Project.open(path) as project:
        assert project.releases.names() == ["v1"]


def test_a_preview_writes_nothing_and_tells_what_is_then_frozen(tmp_path, capsys):
    path = study(tmp_path, 8)
    judge(path, only={"s0", "s1"})
    judge(path, NO, only={"s2"})
    before = files_of(tmp_path)
    preview = command(capsys, "export", path, tmp_path / "out", "--preview", "--licence", "MIT")
    assert files_of(tmp_path) == before and not (tmp_path / "out").exists()
    assert (preview["exported"], preview["development"], preview["held_back"]) == (2, 5, {"rejected": 1})
    assert preview["left_out"] == {"not reviewed": 5, "rejected (contradictory, with no correction)": 1}
    command(capsys, "export", path, tmp_path / "out", "--release", "v1")
    assert json.loads((tmp_path / "out/release.json").read_bytes())["methods"] in preview["report"]
    assert "Licence: MIT" in preview["report"] and "<" not in preview["report"]
