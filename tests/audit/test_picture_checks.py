"""Similar, blank and lettered pictures, and what follows from the lead's rulings."""

from dataclasses import replace
from importlib.util import find_spec

import PIL.Image
import PIL.ImageOps
import pytest
from audit_helpers import audited, flagged
from picture_helpers import pictured, textured
from round_helpers import command, judge, lines
from shared_data import DATA, needs_data
from small_projects import write_project

from medreview.audit.job import audit
from medreview.audit.pictures.flags import update_flags
from medreview.audit.pictures.telling_text import clues_to, telling_marks
from medreview.audit.pictures.worklists import (
    pairs_to_judge,
    pictures_to_check,
    save_pair,
    save_picture,
    with_black,
)
from medreview.audit.report import audit_record
from medreview.domain.pictures import Ruling
from medreview.domain.sample import Sample
from medreview.store.project import Project

TOP, FOOT = (0, 0, 0.4, 0.05), (0.3, 0.95, 0.7, 1)


def test_copies_and_nearby_slices_are_flagged_in_the_later_split(tmp_path):
    later = {
        "saved.jpg": textured(0),
        "resized.png": textured(1).resize((150, 150)),
        "mirrored.png": PIL.ImageOps.mirror(textured(2)),
        "rewindowed.png": textured(3).point(lambda grey: min(255, max(0, 1.6 * (grey - 60)))),
        "nearby.png": textured(4, towards=40, share=0.4),
        "bordered.png": PIL.ImageOps.expand(textured(5), 60),
        "unrelated.png": textured(50),
        "negative.png": PIL.ImageOps.invert(textured(6)),
        "identical.png": textured(7),
    }
    records = [pictured(tmp_path, name, picture, "test") for name, picture in later.items()]
    records += [pictured(tmp_path, f"t{n}.png", textured(n), "train") for n in range(8)]
    records.append(pictured(tmp_path, "same split.jpg", textured(50), "test"))
    found = {each["sample"]: each for each in audited(tmp_path, records)["flags"]}
    copies = ["saved", "resized", "mirrored", "rewindowed", "nearby", "bordered", "negative"]
    assert {name: each["others"] for name, each in found.items()} == {
        name: [f"t{n}"] for n, name in enumerate(copies)
    }
    assert {each["check"] for each in found.values()} == {"similar images"}
    assert "a copy of one in the train split" in found["saved"]["message"]


def test_blank_and_unreadable_pictures_are_told_and_never_paired(tmp_path):
    records = [
        pictured(tmp_path, "black.png", PIL.Image.new("L", (90, 90)), "train"),
        pictured(tmp_path, "white.jpg", PIL.Image.new("RGB", (90, 90), "white"), "test"),
        pictured(tmp_path, "dim.png", textured(0).point(lambda grey: grey // 16), "test"),
        pictured(tmp_path, "cut.png", textured(1), "test"),
    ]
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:300])
    record = audited(tmp_path, records)
    assert flagged(record) == [("black", "blank image", "warning"), ("white", "blank image", "warning")]
    findings = {each["check"]: each for each in record["findings"]}
    assert findings["not checked"]["figures"] == {"pictures": 1}
    assert "not checked in 1 of 4" in findings["text in image"]["message"]
    assert "[ocr]" in findings["text in image"]["message"]


def test_a_release_keeps_a_pair_apart_until_it_is_dismissed(tmp_path, capsys):
    records = [pictured(tmp_path, "copy.jpg", textured(0), "test")]
    records += [pictured(tmp_path, f"t{n}.png", textured(n), "train") for n in range(2)]
    path = write_project(tmp_path, records)
    command(capsys, "audit", path)
    judge(path, only={"copy"})
    for ruling, development, flags in (
        (None, {"t1"}, 1),
        (Ruling.CONFIRMED, {"t1"}, 1),
        (Ruling.DISMISSED, {"t0", "t1"}, 0),
    ):
        with Project.open(path) as project:
            (pair,) = pairs_to_judge(project)
            save_pair(project, replace(pair, ruling=ruling))
            update_flags(project)
            assert len(audit_record(project)["flags"]) == flags
        out = tmp_path / f"release {ruling}"
        report = command(capsys, "export", path, out, "--release", str(ruling))
        assert set(lines(out / "development.jsonl")) == development
        assert any("nobody has ruled on: 1" in each for each in report["warnings"]) == (ruling is None)
    assert command(capsys, "audit", path)["flags"] == []


def test_a_pair_outlasts_an_audit_that_cannot_find_its_picture(tmp_path):
    records = [
        pictured(tmp_path, "a.png", textured(0), "train"),
        pictured(tmp_path, "b.jpg", textured(0), "test"),
    ]
    with Project.open(write_project(tmp_path, records)) as project:
        audit(project)
        (tmp_path / "a.png").unlink()
        audit(project)
        assert len(project.pictures.located_pairs()) == 1


@pytest.mark.parametrize(
    ("kinds", "texts"),
    [
        (
            {"name"},
            [
                "DOE, JANE",
                "DOE^JANE^A",
                "Jane Doe",
                "JOHN Q DOE 54Y",
                "Name: Doe",
                "Mrs. Doe",
                "MÜLLER, ÄNNE",
            ],
        ),
        (
            {"id"},
            [
                "ID 0000000",
                "MRN: 48213",
                "Acc# 55-1234",
                "PatientID:AB1234",
                "00412345",
                "ID: 1234-5678-9012-3",
            ],
        ),
        (
            {"date"},
            ["03/14/2019", "14.03.2019 10:22", "2019-03-14", "14-MAR-2019", "Mar 14, 2019", "DOB: 3/4/61"],
        ),
        ({"date"}, ["3/4/19"]),
        ({"name"}, ["NGUYEN, T", "SMITH J.", "OKAFOR CHINEDU M 54Y", "Mr Okafor", "MS. OKAFOR"]),
        (set(), ["HFS, STND", "MS lesion", "MR ANGIO", "CHEST, L", "Fig A."]),
        (
            set(),
            [
                "W 3364:L 2181",
                "TR:500.00 TE:14",
                "120 kV, 250 mAs",
                "512 x 512",
                "CHEST, PA",
                "Series Num: 1",
            ],
        ),
        (
            set(),
            [
                "SUPINE PORTABLE",
                "DFOV 36.0cm",
                "Im: 12/120",
                "Loc: -12.3456789",
                "GA=0.8 GT=E",
                "SID 1800",
                "L",
            ],
        ),
        (
            set(),
            [
                "MedPix®",
                "Case courtesy of Dr Jane Doe",
                "Source: Jane Doe,12-18-2004",
                "© 2019-03-14 A Press",
            ],
        ),
    ],
)
def test_what_looks_like_an_identifier(kinds, texts):
    for text in texts:
        assert {mark.kind for mark in telling_marks([(text, TOP)], [])} == kinds, text


def test_a_watermark_excuses_its_own_end_and_nothing_beside_it():
    credit = ("Uploader: Jane Doe,Source:", FOOT)
    assert telling_marks([credit, ("Jane Doe,11-17-2006", FOOT)], []) == []
    assert [mark.kind for mark in telling_marks([credit, ("ROE, RICHARD", FOOT)], [])] == ["name"]


@pytest.mark.parametrize(
    ("text", "question", "answer", "tells"),
    [
        ("Hx OF SITUS INVERSIS", "What is it?", "Situs inversus", True),
        ("AXIALFLAIR", "Which sequence?", "FLAIR", True),
        ("pneumothorax", "Is there a pneumothorax?", "Yes", True),
        ("no pneumothorax", "Is there a pneumothorax?", "Yes", False),
        ("PORTABLE", "Is this portable film rotated?", "Yes", False),
        ("LEFT", "Which side is the mass on?", "left", False),
        ("MASSIVE", "What is it?", "mass", False),
    ],
)
def test_what_gives_an_answer_away(text, question, answer, tells):
    clues = clues_to(Sample(id="s", question=question, answer=answer))
    assert bool(telling_marks([(text, TOP)], clues)) == tells


@needs_data
@pytest.mark.skipif(not find_spec("rapidocr"), reason="The extra ocr is not installed.")
def test_a_real_name_is_flagged_until_blacked_out_and_is_stored_nowhere(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("medreview.imaging.burnt_in_text.is_installed", lambda: True)
    folder = DATA / "qa" / "vqa-rad" / "VQA_RAD Image Folder"
    records = [
        {
            "id": name,
            "question": "What is it?",
            "answer": "a mass",
            "images": [str(folder / f"synpic{number}.jpg")],
        }
        for name, number in (("named", 25821), ("watermarked", 19782))
    ]
    path = write_project(tmp_path, records)
    skipped = command(capsys, "audit", path, "--skip-image-text")
    assert not skipped["flags"] and "not checked in 2 of 2" in skipped["findings"][-1]["message"]
    for flags in ((), ("--skip-image-text",)):
        record = command(capsys, "audit", path, *flags)
        assert flagged(record) == [("named", "text in image", "warning")]
        assert "text in image" not in [each["check"] for each in record["findings"]]
    assert not any(b"placeholder" in file.read_bytes().lower() for file in tmp_path.glob("study.*"))
    warnings = command(capsys, "export", path, tmp_path / "out", "--unreviewed")["warnings"]
    assert any("flagged text that is not blacked out: 1" in each for each in warnings)
    with Project.open(path) as project:
        (picture,) = pictures_to_check(project)
        save_picture(project, with_black(picture, [mark.area for mark in picture.open_marks]))
        update_flags(project)
        assert audit_record(project)["flags"] == []
