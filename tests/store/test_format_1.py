"""The files in format_1/ were written by that format's own code. Every later version must open them."""

import os
import shutil
from pathlib import Path

import pytest

from medreview.__main__ import main
from medreview.rounds.merging import merge_packets
from medreview.store.database import StoreError
from medreview.store.project import Project


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "study")


def test_a_project_opens_whole(folder):
    with Project.open(folder / "study.medreview") as project:
        samples = {each.uid: each.sample.id for each in project.samples.each(project.samples.numbers())}
        assert sorted(samples.values()) == ["s1", "s2", "s3", "s4"]
        said = sorted((samples[each.sample_uid], each.verdict, each.note) for each in project.decisions.log())
        assert said[::2] == said[1::2]
        assert said[::2] == [
            ("s1", "consistent", ""),
            ("s2", "contradictory", "Größe"),
            ("s3", "consistent", ""),
            ("s4", "uncertain", ""),
        ]
        assert sorted(each.answer for each in project.rounds.first_answers()) == list("AAAAAABB")
        (draft,) = project.decisions.drafts(project.decisions.reader_named("Lead").id).values()
        assert (draft.correction, draft.note) == ({"question": "Half typed"}, "later")
        assert project.samples.numbers("Question 3") == [3]
        assert project.runs.all() == []


def test_its_release_is_written_again_byte_for_byte(folder):
    assert main(["export", str(folder / "study.medreview"), str(folder / "out"), "--release", "v1"]) == 0
    assert (folder / "out/test.jsonl").read_bytes() == (folder / "released_test.jsonl").read_bytes()


def test_its_packet_and_return_still_merge(folder):
    with Project.open(folder / "study.medreview") as project:
        report = merge_packets(project, [folder / "A.medreturn", folder / "B.medreview"])
    assert [(each.reader, each.read) for each in report.packets] == [("A", 4), ("B", 4)]
    assert report.added == 0


def test_a_merge_leaves_an_older_packet_byte_for_byte(folder):
    before = (folder / "B.medreview").read_bytes()
    with Project.open(folder / "study.medreview") as project:
        merge_packets(project, [folder / "B.medreview"])
    assert (folder / "B.medreview").read_bytes() == before


def test_a_project_that_cannot_be_written_is_still_read(folder, monkeypatch):
    # The tests may run as root, who can write anything.
    monkeypatch.setattr("os.access", lambda path, mode: mode != os.W_OK)
    before = (folder / "study.medreview").read_bytes()
    with Project.open(folder / "study.medreview") as project:
        assert (len(project.decisions.log()), project.runs.all()) == (8, [])
        with pytest.raises(StoreError, match=r"study\.medreview is read-only"):
            project.save_setting("any", 1)
    assert (folder / "study.medreview").read_bytes() == before
