"""A project or packet may come from anyone."""

import base64
import sqlite3
from contextlib import closing

import pytest
from small_projects import picture_records, write_project

from medreview.__main__ import main

SECRET = b"a private letter"
HEADERS = {
    "a.mhd": "NDims = 2\nDimSize = 4 4\nElementType = MET_UCHAR\nElementDataFile = {}\n",
    "a.nhdr": "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 4 4\nencoding: raw\ndata file: {}\n",
}


def run(*arguments):
    return main(list(map(str, arguments)))


def alter(project, statement):
    with closing(sqlite3.connect(project)) as connection, connection:
        connection.execute(statement)


def test_an_export_writes_nothing_outside_its_folder(tmp_path, capsys):
    project = write_project(tmp_path, picture_records(tmp_path))
    alter(project, "UPDATE dataset SET header = json_set(header, '$.file', '../../outside.jsonl')")
    assert run("export", project, tmp_path / "out", "--format", "source", "--unreviewed") == 1
    assert "outside the export's folder" in capsys.readouterr().err
    assert not (tmp_path / "outside.jsonl").exists()


@pytest.mark.parametrize("name", ["letter.txt", "letter.png", "letter.nii", "letter.dcm"])
def test_a_file_that_is_no_image_is_carried_off_by_no_export_or_packet(tmp_path, name):
    (tmp_path / name).write_bytes(SECRET)
    project, out = write_project(tmp_path, [{"question": "Q?", "images": [name]}]), tmp_path / "out"
    for layout in ("medreview", "source", "vlmevalkit", "sharegpt", "coco", "parquet"):
        assert run("export", project, out / layout, "--format", layout, "--unreviewed") == 0
    assert run("assign", project, "--readers", "A", "--out", out, "--with-images") == 0
    written = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert SECRET not in written and base64.b64encode(SECRET) not in written


@pytest.mark.parametrize("name", HEADERS)
@pytest.mark.parametrize(("data", "copies"), [("../letter", 0), ("pixels.raw", 1)])
def test_a_header_cannot_pass_a_file_from_elsewhere_off_as_its_pixels(tmp_path, name, data, copies):
    (folder := tmp_path / "set").mkdir()
    (folder / data).write_bytes(SECRET)
    (folder / name).write_text(HEADERS[name].format(data))
    project = write_project(folder, [{"question": "Q?", "images": [name]}])
    assert run("assign", project, "--readers", "A", "--out", tmp_path / "out", "--with-images") == 0
    assert len(list(tmp_path.glob("out/images/*"))) == copies


def test_a_file_with_a_view_is_refused(tmp_path, capsys):
    project = write_project(tmp_path, picture_records(tmp_path))
    alter(
        project,
        "CREATE VIEW endless AS WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n",
    )
    assert run("samples", project) == 1
    assert "altered by another program" in capsys.readouterr().err
