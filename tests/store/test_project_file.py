import ctypes
import sqlite3
import sys
from contextlib import closing
from dataclasses import fields, replace
from types import SimpleNamespace

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from medreview.domain.decision import Decision, Draft, Reader
from medreview.domain.verdict import Verdict
from medreview.importing.job import import_files
from medreview.store.database import FORMAT_VERSION, Database, StoreError
from medreview.store.measurements import StoredMeasurement
from medreview.store.project import Project
from medreview.store.tables import DatasetRow


@pytest.fixture
def path(tmp_path):
    (tmp_path / "q.jsonl").write_text('{"question": "Q?"}')
    import_files(tmp_path / "p.medreview", [tmp_path / "q.jsonl"])
    with Project.open(tmp_path / "p.medreview") as project:
        reader = project.decisions.reader_named("Ana")
        project.decisions.append(Decision(project.samples.get(1).uid, reader.id, Verdict.CONSISTENT))
    return tmp_path / "p.medreview"


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (f"PRAGMA user_version = {FORMAT_VERSION + 1}", "newer MedReview"),
        ("UPDATE alembic_version SET version_num = '99'", "newer MedReview"),
        ("PRAGMA application_id = 0", "not a MedReview project"),
        (None, "not a MedReview project"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_and_left_byte_for_byte(path, change, message):
    if change:
        execute(path, change)
    else:
        path.write_text("A letter.")
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.raises(StoreError, match=message):
        import_files(path, [path.with_name("q.jsonl")])
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE sample SET id = 'x'",
        "DELETE FROM sample",
        "UPDATE decision SET note = 'x'",
        "DELETE FROM decision",
    ],
)
def test_samples_and_decisions_never_change(path, statement):
    with pytest.raises(sqlite3.IntegrityError, match="never changes"):
        execute(path, statement)


def test_the_migrations_build_the_tables_that_the_models_describe(path):
    def is_not_fts(name, kind, parents):
        return kind != "table" or "_search" not in name

    with closing(Database.open(path)) as database, database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_not_fts})
        assert compare_metadata(context, DatasetRow.metadata) == []


@pytest.mark.parametrize(
    ("table", "kind", "key"),
    [
        ("reader", Reader, ()),
        ("decision", Decision, ()),
        ("draft", Draft, ("reader_id", "sample_uid", "kind")),
        ("measurement", StoredMeasurement, ()),
    ],
)
def test_a_record_that_is_written_by_its_fields_fills_every_column(path, table, kind, key):
    columns = {name for (name,) in execute(path, f"SELECT name FROM pragma_table_info('{table}')")}
    assert {field.name for field in fields(kind)} | set(key) == columns


@pytest.mark.parametrize("change", ["header = '{'", "moved = 5", "moved = 'null'", "image_root = x'ff'"])
def test_a_damaged_dataset_is_called_damaged(path, change):
    execute(path, f"UPDATE dataset SET {change}")
    with Project.open(path) as project, pytest.raises(StoreError, match="is damaged"):
        project.samples.datasets()


def test_one_of_numpys_truths_is_stored_as_a_truth(path):
    with Project.open(path) as project:
        project.decisions.append(replace(project.decisions.log()[0].again(), trace_kept=np.True_))
        assert [each.trace_kept for each in project.decisions.log()] == [False, True]


@pytest.mark.parametrize(
    ("file_system", "journal"), [("ext4", "wal"), ("cifs", "delete"), ("nfs4", "delete")]
)
def test_a_network_share_uses_the_rollback_journal(path, monkeypatch, file_system, journal):
    mount = SimpleNamespace(mountpoint=str(path.parent.resolve()), fstype=file_system, opts="rw")
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [mount])
    if sys.platform == "win32":
        fixed, remote = 3, 4
        kind = fixed if file_system == "ext4" else remote
        monkeypatch.setattr(ctypes.windll.kernel32, "GetDriveTypeW", lambda drive: kind)
    with Project.open(path) as project:
        project.save_setting("key", 1)
        assert execute(path, "PRAGMA journal_mode") == [(journal,)]
    assert sorted(file.name for file in path.parent.iterdir()) == ["p.medreview", "q.jsonl"]
