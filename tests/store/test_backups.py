import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from small_projects import picture_records, write_project

from medreview.domain.decision import Decision
from medreview.domain.verdict import Verdict
from medreview.store.backups import Backup, backups_of, restore, worth_keeping
from medreview.store.database import StoreError
from medreview.store.project import Project


@pytest.fixture
def path(tmp_path):
    return write_project(tmp_path, picture_records(tmp_path))


def judge(project, number):
    reader = project.decisions.reader_named("Ana")
    project.decisions.append(Decision(project.samples.get(number).uid, reader.id, Verdict.CONSISTENT))


def test_a_backup_holds_what_is_still_in_the_log_and_is_restored_as_a_new_file(path):
    with Project.open(path) as project:
        judge(project, 1)
        assert project.back_up()
        judge(project, 2)
    with pytest.raises(StoreError, match="already there"):
        restore(backups_of(path)[0], path)
    restore(backups_of(path)[0], path.with_name("restored.medreview"))
    with Project.open(path.with_name("restored.medreview")) as restored, Project.open(path) as project:
        assert restored.decisions.log() == project.decisions.log()[:1]


def test_an_unchanged_project_is_not_copied_again(path):
    os.utime(path, (0, 0))
    with Project.open(path) as project:
        assert [project.back_up(), project.back_up()] == [True, False]
        judge(project, 1)
        os.utime(path, (later := datetime.now().timestamp() + 1, later))
        assert project.back_up()


def test_a_verdict_is_saved_in_the_middle_of_a_backup(path):
    with Project.open(path) as project:
        judge(project, 1)
        project.back_up(lambda *_: judge(project, 2))
        assert len(project.decisions.log()) == 2


def test_a_damaged_project_is_not_backed_up(path):
    with closing(sqlite3.connect(path)) as connection:
        (size,) = connection.execute("PRAGMA page_size").fetchone()
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'sample'").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with Project.open(path) as project, pytest.raises(StoreError, match=r"damaged.*no backup"):
        project.back_up()
    assert backups_of(path) == []


def test_a_project_cut_to_nothing_is_not_backed_up(path):
    with Project.open(path) as project, pytest.raises(StoreError, match="damaged"):
        path.write_bytes(b"")
        project.back_up()
    assert backups_of(path) == []


def test_the_log_that_a_crash_left_under_the_same_name_is_kept_out_of_a_restored_project(path):
    with Project.open(path) as project:
        project.back_up()
        judge(project, 1)
        left = Path(f"{path}-wal").read_bytes()
    path.unlink()
    Path(f"{path}-wal").write_bytes(left)
    restore(backups_of(path)[0], path)
    with Project.open(path) as restored:
        assert restored.decisions.log() == []
    assert Path(f"{path}-wal.old").read_bytes() == left


def every_six_hours(count, size=1):
    sunday = datetime(2026, 3, 1, 23, tzinfo=UTC)
    return [Backup(Path(str(n)), sunday - timedelta(hours=6 * n), size) for n in range(count)]


def test_backups_thin_out_with_age():
    kept = [int(each.path.name) for each in worth_keeping(every_six_hours(400))]
    recent, daily, weekly = range(6), range(0, 7 * 4, 4), range(0, 8 * 28, 28)
    assert kept == sorted({*recent, *daily, *weekly})


@pytest.mark.parametrize(("megabytes", "count"), [(600, 3), (5000, 2)])
def test_few_backups_of_a_large_project_are_kept(megabytes, count):
    backups = every_six_hours(20, megabytes * 1024**2)
    assert worth_keeping(backups) == backups[:count]
