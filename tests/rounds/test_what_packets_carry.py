"""A packet holds the listed fields of each sample, and names no folder unless it says so."""

import base64
import io
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import PIL.Image
import pytest
from round_helpers import command, hand_out, judge, log_of, queue, study
from small_projects import write_picture, write_project

from medreview.domain.flag import AUDIT, Evidence, Flag, Severity
from medreview.importing.job import import_files
from medreview.store.project import Project

KILLED_ASSIGN = """
import os, sys
from pathlib import Path
from medreview.store.project import Project
from medreview.rounds.assigning import Panellist, Plan, assign
path = Path(sys.argv[1])
die = lambda doing, done, total: doing.endswith(" of B") and os._exit(9)
assign(Project.open(path), Plan([Panellist("A"), Panellist("B")]), path.parent / "packets", True, die)
"""


@pytest.mark.parametrize("with_images", [False, True])
def test_unknown_fields_stay_behind_at_every_depth(tmp_path, with_images):
    def record(**more):
        image = write_picture(tmp_path / "a.png") | {"masks": {"m": {"path": "a.png", "label": 1} | more}}
        image["report_findings"] = [{"finding": "edema", "state": "present"} | more]
        step = {"text": "Look.", "tool": {"name": "measure", "result": 3} | more} | more
        parts = {"images": [image | more], "trace": [step], "regions": [{"box": [1, 1, 5, 5]} | more]}
        return {"id": "s", "question": "Q?"} | parts | more

    path = write_project(tmp_path, [record(who="DOEJANE")])
    judge(path, reader="A", correction={"trace": record(who="DOEJANE")["trace"] * 2})
    (packet,) = hand_out(path, "A", with_images=with_images)
    assert b"DOEJANE" not in packet.read_bytes()
    assert queue(packet)[0].sample.with_paths(lambda _: "a.png").to_record() == record()
    assert log_of(packet)[0].correction == {"trace": record()["trace"] * 2}


def test_a_readers_earlier_correction_merges_back_without_its_other_fields(tmp_path, capsys):
    path = study(tmp_path, 1)
    judge(path, reader="A", correction={"trace": [{"text": "Look.", "who": "me"}]})
    (packet,) = hand_out(path, "A")
    judge(packet)
    command(capsys, "merge", path, packet)
    assert len(log_of(path)) == 2


def test_the_replacement_of_an_earlier_versions_packet_is_merged(tmp_path, capsys):
    path = study(tmp_path, 2, trace=[{"text": "Look.", "who": "me"}])
    hand_out(path, "A")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE assignment SET fingerprint = 'of samples with all their fields'")
    (packet,) = hand_out(path, "A", out="again")
    judge(packet)
    command(capsys, "merge", path, packet)
    assert len(log_of(path)) == 2


def test_an_embedded_picture_loses_its_metadata_though_no_images_were_asked_for(tmp_path):
    PIL.Image.new("L", (8, 8), 70).save(jpeg := io.BytesIO(), "JPEG", comment=b"DOEJANE")
    (folder := tmp_path / "DOEJANE").mkdir()
    (folder / "q.csv").write_text(f"question,image\nQ?,{base64.b64encode(jpeg.getvalue()).decode()}\n")
    import_files(path := folder / "study.medreview", [folder / "q.csv"])
    (packet,) = hand_out(path, "A")
    assert b"DOEJANE" not in packet.read_bytes()
    with Project.open(packet) as project:
        stored = project.samples.get(1)
        data = stored.dataset.embedded(stored.sample.images[0].path.removeprefix("embedded:"))
    assert PIL.Image.open(io.BytesIO(data)).getpixel((0, 0)) == 70


@pytest.mark.parametrize("flags", [(), ("--with-images",)])
def test_folder_names_go_out_only_with_a_warning(tmp_path, capsys, flags):
    (folder := tmp_path / "DOEJANE").mkdir()
    path = write_project(folder, [{"question": "Q?", "images": [write_picture(folder / "a.png")]}])
    report = command(capsys, "assign", path, "--readers", "A", "--out", folder / "out", *flags)
    in_packet = b"DOEJANE" in (folder / "out/A.medreview").read_bytes()
    assert in_packet == ("DOEJANE" in report["warnings"][0]) == (not flags)
    moved = shutil.move(folder, tmp_path / "moved")
    (stored,) = queue(moved / "out/A.medreview")
    assert PIL.Image.open(stored.dataset.locate(stored.sample.images[0].path)).getpixel((0, 0)) == 120


def test_a_flag_names_no_file_and_no_server(tmp_path):
    path = write_project(tmp_path, [{"question": "Q?", "images": ["DOE/DOEJANE.png"]}])
    with Project.open(path) as project:
        stored = project.samples.get(1)
        evidence = Evidence(made_by={"model": "m", "endpoint": "DOE"})
        message = f"Left/right: {tmp_path}/DOE/DOEJANE.png was not found."
        flag = Flag(stored.uid, "missing image", Severity.ERROR, message, evidence)
        project.flags.replace(AUDIT, stored.dataset.id, [flag])
    (packet,) = hand_out(path, "A", with_images=True, show_flags=True)
    assert b"DOE" not in packet.read_bytes()
    assert "Left/right: … was not found.".encode() in packet.read_bytes()


def test_a_killed_assign_hides_nothing_and_the_next_clears_up(tmp_path):
    path, folder = study(tmp_path, 2), tmp_path / "packets"
    write_picture(tmp_path / "0.png")
    assert subprocess.run([sys.executable, "-c", KILLED_ASSIGN, path]).returncode == 9
    assert [each.name[:22] for each in folder.iterdir()] == ["unfinished-do-not-send"]
    hand_out(path, "AB", with_images=True)
    assert sorted(each.name for each in folder.iterdir()) == ["A.medreview", "B.medreview", "images"]
