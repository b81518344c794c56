"""A full disk is told in plain words, whichever job meets it."""

import errno
import queue

import pytest
from round_helpers import command, judge, study
from small_projects import picture_records, write_project

from medreview import api
from medreview.runtime.jobs import JobRunner


def full(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    "job", [["export"], ["export", "--release", "v1"], ["assign", "--readers", "A", "--out"]]
)
def test_in_a_command(tmp_path, capsys, monkeypatch, job):
    judge(path := study(tmp_path))
    monkeypatch.setattr("tempfile._os.mkdir", full)
    message = command(capsys, job[0], path, *job[1:], tmp_path / "out")
    assert ("is full. Free some space" in message, "Errno" in message) == (True, False)


def test_an_image_whose_copy_finds_no_room_is_not_called_unreadable(tmp_path, capsys, monkeypatch):
    path = write_project(tmp_path, picture_records(tmp_path))
    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    message = command(capsys, "assign", path, "--readers", "A", "--with-images", "--out", tmp_path / "out")
    assert ("is full. Free some space" in message, "cannot be read" in message) == (True, False)


def test_in_the_api_it_is_still_an_os_error(tmp_path, monkeypatch):
    judge(path := study(tmp_path))
    monkeypatch.setattr("pathlib.Path.write_text", full)
    with api.Project(path) as project, pytest.raises(OSError, match=r"holds .*out is full") as raised:
        project.export(tmp_path / "out")
    assert (raised.value.errno, isinstance(raised.value, api.MedReviewError)) == (errno.ENOSPC, True)
    assert list((tmp_path / "out").iterdir()) == []


def test_in_any_job_of_the_window():
    errors = queue.Queue()
    jobs = JobRunner(lambda call: call())
    jobs.start(full, errors.put, errors.put)
    assert str(errors.get(timeout=30)).startswith("The disk is full.")
    jobs.close()
