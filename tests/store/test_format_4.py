"""The files in format_4/ were written by that format's own code. Every later version must open them.

A second version changed one of 20 samples, removed one and added two. A, B and C then passed ten samples and
a planted one each. A asked a question, C was set aside, and B's return is not merged.
"""

import shutil
from pathlib import Path

import pytest

from medreview import api
from medreview.domain.progress import no_progress
from medreview.rounds.packets.messages import take_replies
from medreview.rounds.packets.one_file import unpack
from medreview.store.project import Project


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_4"), tmp_path / "study")


def test_its_versions_answers_and_grades_are_whole(folder):
    with api.Project(folder / "study.medreview") as project:
        version = project.versions()[-1]
        assert [version[name] for name in ("unchanged", "changed", "new", "removed")] == [18, 1, 2, 1]
        samples = project.samples().set_index("id")
        assert "s19" not in samples.index and samples.loc["s0", "answer"] == "no"
        assert samples.loc["multi", "other"]["keys"] == ["A", "C"]
        assert samples.loc["open", "other"]["other_answers"] == ["nephrolithiasis"]
        assert project.scores("m").set_index("id").loc["open", "correct"]


def test_its_round_keeps_planted_reads_apart_and_a_reader_aside(folder):
    with api.Project(folder / "study.medreview") as project:
        assert project.merge([folder / "B.medreturn"])["added"] == 10
    with Project.open(folder / "study.medreview") as project:
        log = project.decisions.log()
        assert (len(log), len(list(project.rounds.panel().voting(log)))) == (30, 20)
        assert len(project.rounds.decoy_reads()) == 3
        ((_, blackout),) = project.pictures.blackouts()
        assert (blackout.picture.path, tuple(blackout.area)) == ("1.png", (0, 0, 0.5, 0.5))


def test_its_packet_in_one_file_opens_and_takes_the_leads_reply(folder):
    packet = unpack(folder / "A.medpacket", no_progress)
    take_replies(folder / "A.medreply", [packet])
    with Project.open(packet) as project:
        assert sorted(each.text for each in project.rounds.messages()) == ["The left.", "Which side?"]
