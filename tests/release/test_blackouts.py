"""An area that the lead blacked out is black in every copy that leaves, and nothing else changes."""

import base64
import csv
import io
import json
import shutil
from dataclasses import replace

import numpy as np
import phantom
import PIL.Image
import pytest
from picture_helpers import CORNER, black_out, pictured, textured
from round_helpers import command, judge, lines
from shared_data import DATA, needs_data
from small_projects import write_project

from medreview.audit.pictures.worklists import pictures_to_check, save_picture
from medreview.imaging.flat_picture import flat_picture
from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image
from medreview.importing.job import import_files
from medreview.store.project import Project

BLACKED = np.array(textured(0))
BLACKED[:32, :64] = 0


@pytest.fixture
def path(tmp_path):
    path = write_project(tmp_path, [pictured(tmp_path, "named.png", textured(0))])
    black_out(path, "named")
    yield path
    assert np.array_equal(PIL.Image.open(tmp_path / "named.png"), textured(0))


def is_blacked(file):
    return np.array_equal(PIL.Image.open(file).convert("L"), BLACKED)


def test_exports_and_releases_lead_to_the_blacked_copy(path, tmp_path, capsys):
    judge(path)
    for name, flags in {"own": (), "release": ("--release", "v1")}.items():
        command(capsys, "export", path, tmp_path / name, *flags)
        (image,) = lines(tmp_path / name / "test.jsonl")["named"]["images"]
        assert is_blacked(tmp_path / name / image["path"])
    for name in ("sharegpt", "parquet", "source"):
        command(capsys, "export", path, tmp_path / name, "--format", name)
        (copy,) = (tmp_path / name / "images").iterdir()
        assert is_blacked(copy)
    assert "named.png" not in next((tmp_path / "sharegpt").glob("test.*")).read_text()
    assert f"named.png,images/{copy.name}" in (tmp_path / "source" / "blacked-out.csv").read_text()
    command(capsys, "export", path, tmp_path / "kit", "--format", "vlmevalkit")
    (row,) = csv.DictReader((tmp_path / "kit" / "test.tsv").read_text().splitlines(), delimiter="\t")
    assert is_blacked(io.BytesIO(base64.b64decode(row["image"])))


def test_a_packet_has_it_black_or_says_that_it_has_not(path, tmp_path, capsys):
    command(capsys, "assign", path, "--readers", "A", "--out", tmp_path / "copies", "--with-images")
    (copy,) = (tmp_path / "copies" / "images").iterdir()
    assert is_blacked(copy)
    report = command(capsys, "assign", path, "--readers", "B", "--out", tmp_path / "paths")
    assert any("nothing is blacked out" in each for each in report["warnings"])


def test_it_holds_for_the_same_bytes_elsewhere_until_it_is_removed(path, tmp_path, capsys):
    shutil.copy(tmp_path / "named.png", tmp_path / "again.png")
    inside = base64.b64encode((tmp_path / "named.png").read_bytes()).decode()
    (tmp_path / "more.jsonl").write_text(
        json.dumps({"id": "again", "question": "Again?", "answer": "x", "images": ["again.png"]})
    )
    (tmp_path / "inside.tsv").write_text(f"index\timage\tquestion\tanswer\n1\t{inside}\tInside?\tx\n")
    import_files(path, [tmp_path / "more.jsonl", tmp_path / "inside.tsv"])

    def blacked(out):
        command(capsys, "export", path, out, "--unreviewed")
        return [is_blacked(out / each["images"][0]["path"]) for each in lines(out / "test.jsonl").values()]

    assert blacked(tmp_path / "first") == [True] * 3
    with Project.open(path) as project:
        (picture,) = pictures_to_check(project, "again")
        save_picture(project, replace(picture, black=()))
    assert blacked(tmp_path / "second") == [False] * 3


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "I;16", "F"])
def test_pictures_of_any_depth_and_on_their_side(tmp_path, mode):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    source = tmp_path / ("a.tif" if mode == "F" else "a.png")
    textured(0).resize((128, 256)).convert(mode).save(source, exif=exif)
    expected = read_image(source).pixels.copy()
    expected[0, 0, :16, :64] = 0
    assert np.array_equal(
        read_image(write_copy(source, tmp_path / "copy", "", black=[CORNER]).path).pixels, expected
    )


def assert_black_in_dicom(source, folder):
    copy = write_copy(source, folder / "copy", "salt", black=[(0.25, 0.25, 0.5, 0.5)]).path
    old, new = read_image(source), read_image(copy)
    height, width = old.pixels.shape[2:4]
    inside = np.zeros((height, width), bool)
    inside[height // 4 : -(-height // 2), width // 4 : -(-width // 2)] = True
    assert np.array_equal(old.pixels[:, :, ~inside], new.pixels[:, :, ~inside])
    assert not np.ptp(new.pixels[:, :, inside], axis=2).any()
    shown = np.array(flat_picture(copy).convert("L"))
    assert shown[inside].max() == shown.min()


def test_every_slice_of_a_dicom_series(tmp_path):
    assert_black_in_dicom(phantom.write_dicom_series(tmp_path / "ct"), tmp_path)


@needs_data
def test_real_dicom_of_every_encoding(tmp_path):
    kinds = ("transfer_syntaxes", "ultrasound", "monochrome1", "enhanced_multiframe")
    for number, source in enumerate(
        file for kind in kinds for file in (DATA / "imaging/dicom" / kind).glob("*.dcm")
    ):
        (tmp_path / str(number)).mkdir()
        assert_black_in_dicom(source, tmp_path / str(number))
