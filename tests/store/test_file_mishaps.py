"""What people and libraries do to a project's file while it is open."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from small_projects import picture_records, write_project

from medreview.domain.decision import Decision, Kind
from medreview.domain.evidence import ItemDecision, ItemVerdict
from medreview.domain.verdict import Verdict
from medreview.store import project_file
from medreview.store.decisions import Entry
from medreview.store.errors import FileGone, StoreError
from medreview.store.project import Project

posix = pytest.mark.skipif(sys.platform == "win32", reason="An open file cannot be moved or deleted there.")


@pytest.fixture
def project(tmp_path):
    with Project.open(write_project(tmp_path, picture_records(tmp_path))) as project:
        yield project


def judge(project, times=1):
    reader = project.decisions.reader_named("A")
    for _ in range(times):
        decision = Decision(project.samples.get(1).uid, reader.id, Verdict.CONSISTENT)
        project.decisions.append_over_own([Entry(decision)], Kind.INDEPENDENT)


def elsewhere(program, *arguments):
    return subprocess.check_output([sys.executable, "-c", program, *arguments], text=True).strip()


def count_elsewhere(path):
    program = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); "
    return int(
        elsewhere(program + "print(*c.execute('SELECT count(*) FROM decision').fetchone()); c.close()", path)
    )


def count_in_the_one_file(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return connection.execute("SELECT count(*) FROM decision").fetchone()[0]


def read_every_file(folder):
    """As a file dialog does."""
    for file in folder.iterdir():
        file.open("rb").close()


def test_reading_the_file_behind_sqlites_back_lets_nobody_remove_the_log(project):
    for count in (1, 2, 3):
        judge(project)
        read_every_file(project.path.parent)
        assert count_elsewhere(project.path) == count
        assert project.path.with_name("study.medreview-wal").exists()


@pytest.mark.parametrize("on_a_share", [False, True])
def test_reading_the_file_in_mid_write_lets_no_second_writer_in(tmp_path, monkeypatch, on_a_share):
    monkeypatch.setattr(project_file, "is_on_network", lambda _: on_a_share)
    program = f"""
import sys, pathlib
from medreview.store import errors, project, project_file
project_file.LOCK_WAIT_SECONDS, project_file.is_on_network = 0.1, lambda _: {on_a_share}
try:
    project.Project.open(pathlib.Path(sys.argv[1])).save_setting("key", 1)
except errors.StoreError as error:
    print(error)
"""
    path = write_project(tmp_path, picture_records(tmp_path))
    with Project.open(path) as project, project.file.writing() as connection:
        connection.exec_driver_sql("DELETE FROM draft")
        read_every_file(tmp_path)
        assert elsewhere(program, path) == "Another program is writing to study.medreview."


def test_a_copy_made_after_a_save_holds_it_and_opens(project, tmp_path):
    judge(project, 3)
    with Project.open(shutil.copy(project.path, tmp_path / "sent.medreview")) as copy:
        assert len(copy.decisions.log()) == 3


def test_a_save_that_a_reader_held_up_reaches_the_file_at_the_next_rest(project):
    judge(project)
    with project.file.reading() as connection:
        connection.exec_driver_sql("SELECT count(*) FROM decision").scalar()
        judge(project)
        assert count_in_the_one_file(project.path) == 1
    project.file.rest()
    assert count_in_the_one_file(project.path) == 2
    assert [file.name for file in project.path.parent.glob("study*")] == ["study.medreview"]


@posix
@pytest.mark.parametrize("rests", [False, True])
@pytest.mark.parametrize("name", ["new name.medreview", "elsewhere/study.medreview"])
def test_a_moved_project_is_followed(project, tmp_path, name, rests):
    (tmp_path / "elsewhere").mkdir()
    judge(project, 2)
    if rests:
        project.file.rest()
    moved = project.path.rename(tmp_path / name)
    assert count_elsewhere(moved) == 2
    judge(project)
    assert project.path == moved and count_elsewhere(moved) == 3
    project.close()
    assert list(tmp_path.rglob("*.medreview*")) == [moved] and count_in_the_one_file(moved) == 3


def delete(path):
    path.unlink()


def trash(path):
    (bin_ := path.parent / "Trash" / "files").mkdir(parents=True)
    return path.rename(bin_ / path.name)


def replace_as_a_sync_program_does(path):
    shutil.copy(path, path.with_name("download")).replace(path)


@posix
@pytest.mark.parametrize("mishap", [delete, trash, replace_as_a_sync_program_does])
def test_a_project_that_is_gone_takes_no_verdict_until_it_is_saved_elsewhere(project, tmp_path, mishap):
    judge(project, 2)
    mishap(project.path)
    with pytest.raises(FileGone, match=r"study\.medreview was deleted"):
        judge(project)
    assert len(project.decisions.log()) == 2
    with pytest.raises(StoreError, match="already there"):
        project.file.save_as(shutil.copy(tmp_path / "1.png", tmp_path / "taken.medreview"))
    project.file.save_as(saved := tmp_path / "saved.medreview")
    judge(project)
    assert project.path == saved and count_in_the_one_file(saved) == 3


@posix
def test_a_project_that_comes_back_from_the_trash_goes_on(project):
    judge(project)
    thrown = trash(path := project.path)
    project.file.rest()
    assert project.file.is_gone
    thrown.rename(path)
    judge(project)
    assert count_in_the_one_file(path) == 2


@pytest.mark.parametrize("judged_in_the_copy", [0, 1])
def test_decisions_that_an_earlier_copy_overwrote_are_put_back(project, judged_in_the_copy):
    if judged_in_the_copy:
        judge(project)
    earlier = project.path.read_bytes()
    judge(project, 2)
    project.decisions.hold_log_of(project.decisions.reader_named("A"))
    project.file.rest()
    project.path.write_bytes(earlier)
    assert project.decisions.put_back_missing() == 2
    assert count_in_the_one_file(project.path) == judged_in_the_copy + 2


def test_decisions_on_evidence_are_put_back_before_the_next_one(project):
    earlier = project.path.read_bytes()
    reader = project.decisions.reader_named("A")
    first, second = (
        ItemDecision(item, reader.id, ItemVerdict.APPROVED, "seen") for item in ("liver", "spleen")
    )
    project.evidence.append([first])
    project.file.rest()
    project.path.write_bytes(earlier)
    project.evidence.append([second])
    assert project.evidence.log() == [first, second]


def test_nothing_is_put_into_another_project_that_overwrote_the_file(project, tmp_path):
    (other := tmp_path / "other").mkdir()
    project.decisions.hold_log_of(project.decisions.reader_named("A"))
    judge(project)
    project.file.rest()
    project.path.write_bytes(write_project(other, picture_records(other)).read_bytes())
    with pytest.raises(StoreError, match="overwritten with another file"):
        project.decisions.put_back_missing()
    assert count_in_the_one_file(project.path) == 0


@posix
def test_saves_that_a_reader_kept_out_of_a_renamed_file_are_saved_elsewhere(project, tmp_path, monkeypatch):
    monkeypatch.setattr(project_file, "LOCK_WAIT_SECONDS", 0.05)
    judge(project)
    with closing(sqlite3.connect(project.path)) as reader:
        unfinished = reader.execute("SELECT * FROM sample")
        judge(project, 2)
        assert project.file.is_behind
        project.path.rename(tmp_path / "renamed.medreview")
        project.file.rest()
        unfinished.close()
    with pytest.raises(FileGone):
        judge(project)
    project.file.save_as(saved := tmp_path / "saved.medreview")
    assert count_in_the_one_file(saved) == 3


@posix
def test_a_rename_is_followed_while_another_program_folds_the_log(project, tmp_path):
    judge(project)
    with closing(sqlite3.connect(project.path)) as reader:
        unfinished = reader.execute("SELECT * FROM sample")
        judge(project)
        unfinished.close()
    program = (  # Byte 121 of the log's index is SQLite's checkpoint lock.
        "import fcntl, sys, time; index = open(sys.argv[1], 'r+b'); "
        "fcntl.lockf(index, fcntl.LOCK_EX, 1, 121); print(flush=True); time.sleep(0.3)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, f"{project.path}-shm"], stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        moved = project.path.rename(tmp_path / "renamed.medreview")
        judge(project)
    assert project.path == moved and count_in_the_one_file(moved) == 3


@posix
def test_a_rename_just_before_connecting_leaves_no_empty_file(project, tmp_path, monkeypatch):
    judge(project)
    project.file.rest()
    path = project.path
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(project.file, "_follow", lambda: path.rename(tmp_path / "renamed.medreview"))
        project.decisions.log()
    assert not path.exists() and len(project.decisions.log()) == 1


def test_a_failed_commit_leaves_the_store_usable(project):
    judge(project)
    with pytest.raises(StoreError, match="FOREIGN KEY"), project.file.writing() as connection:
        connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")  # So that it is the COMMIT that fails.
        columns = "reader_id, sample_uid, kind, correction, reasons, note, skipped"
        connection.exec_driver_sql(
            f"INSERT INTO draft ({columns}) VALUES ('x', 'x', 'x', '{{}}', '[]', '', 0)"
        )
    judge(project, 6)
    assert count_in_the_one_file(project.path) == 7


def test_a_cut_file_advises_a_backup_only_where_there_is_one(project, tmp_path):
    project.back_up()
    project.close()
    project.path.write_bytes(cut := project.path.read_bytes()[:20_000])
    with pytest.raises(StoreError, match="Restore a backup"):
        Project.open(project.path)
    (tmp_path / "packet.medreview").write_bytes(cut)
    with pytest.raises(StoreError, match=r"cut short.* no backup.* ask for it again\.$"):
        Project.open(tmp_path / "packet.medreview")
