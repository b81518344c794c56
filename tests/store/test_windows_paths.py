"""What goes wrong on Windows alone, as far as any system can show it."""

import sqlite3
import stat
import zipfile
from contextlib import closing
from pathlib import PureWindowsPath

import psutil
import pytest

from medreview.domain.errors import MedReviewError
from medreview.importing.job import import_files
from medreview.runtime.unfinished_folder import unfinished_folder
from medreview.store.project import Project
from medreview.store.project_file import sqlite_address


@pytest.mark.parametrize(
    ("path", "address"),
    [
        (r"\\server\share\a b.medreview", "file:////server/share/a%20b.medreview"),
        (r"C:\work\50%?.medreview", "file:///C:/work/50%25%3F.medreview"),
    ],
)
def test_a_share_is_named_in_the_path_where_sqlite_takes_it(path, address):
    assert sqlite_address(PureWindowsPath(path)) == address
    with closing(sqlite3.connect(f"{address}?mode=memory", uri=True)) as connection:
        assert connection.execute("SELECT 1").fetchone() == (1,)


def test_files_wait_in_a_folder_that_is_as_open_as_any_other(tmp_path):
    (tmp_path / "plain").mkdir()
    with unfinished_folder(tmp_path) as folder:
        assert stat.S_IMODE(folder.stat().st_mode) == stat.S_IMODE((tmp_path / "plain").stat().st_mode)
    assert not folder.exists()


def test_a_damaged_workbook_is_not_left_open(tmp_path):
    path = tmp_path / "q.xlsx"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("[Content_Types].xml", "<cut short")
    with Project.create(tmp_path / "p.medreview") as project, pytest.raises(MedReviewError) as refusal:
        import_files(project, [path])
    assert "cannot be read as XLSX" in str(refusal.value)
    assert str(path) not in [each.path for each in psutil.Process().open_files()]
    path.unlink()
