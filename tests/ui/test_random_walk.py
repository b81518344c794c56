import os
import sys

import pytest
from random_walk import walk
from random_walk.confinement import trespass

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only here do Qt's own settings follow HOME.")


def test_a_short_walk_over_every_page_finds_nothing(tmp_path):
    report = walk(tmp_path, seed=1, moves=15)
    assert not report.findings, "\n\n".join(report.findings)
    assert {"ReviewPage", "ModelsPage", "AuditStep", "ReleaseStep", "SilverStep"} <= report.reached["page"]
    assert report.reached["dialog"]
    assert "sample and pixels" in report.checked and "item and pixels" in report.checked


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        ("segfault", "Crash, status -11"),
        ("error", "Unexpected error"),
        ("wrong_sample", "Wrong sample"),
        ("wrong_pixels", "Wrong pixels"),
        ("lost_verdict", "Lost"),
    ],
)
def test_the_walk_finds_a_planted_fault(tmp_path, fault, finding):
    report = walk(tmp_path, seed=1, moves=0, places=["review"], fault=fault)
    assert any(each.startswith(finding) for each in report.findings), report.findings


@pytest.mark.parametrize(
    ("fault", "finding"),
    [("wrong_item", "Wrong item"), ("wrong_outline", "Wrong outline"), ("lost_decision", "Lost")],
)
def test_the_walk_finds_a_fault_planted_in_the_evidence(tmp_path, fault, finding):
    report = walk(tmp_path, seed=1, moves=0, places=["evidence"], fault=fault)
    assert any(each.startswith(finding) for each in report.findings), report.findings


def test_the_walk_may_write_only_in_its_folder_and_call_only_its_server(tmp_path):
    """These are only descriptions of events: nothing is opened, called or run."""
    own, server = tmp_path / "own", ("127.0.0.1", 1)

    def refused(event, *arguments):
        return trespass(event, arguments, own, server) is not None

    assert not refused("open", own / "a", "w", os.O_WRONLY)
    assert not refused("open", tmp_path / "a", "r", os.O_RDONLY)
    assert refused("open", own / ".." / "a", "w", os.O_WRONLY)
    assert refused("os.rename", own / "a", tmp_path / "a", -1, -1)
    assert not refused("socket.connect", None, server)
    assert refused("socket.connect", None, ("127.0.0.1", 2))
    assert not refused("subprocess.Popen", sys.executable, [], None, None)
    assert refused("subprocess.Popen", own / "program", [], None, None)
