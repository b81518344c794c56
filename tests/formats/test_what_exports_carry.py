"""Every format, and so any that is added, sends pictures out without their metadata."""

import ast
import base64
import io
import re
from pathlib import Path

import pandas as pd
import PIL.Image
import pytest
from question_files import png, read, write

from medreview.__main__ import main
from medreview.domain.errors import MedReviewError
from medreview.formats import writers
from medreview.formats.writers import EXPORT_FORMATS
from medreview.release.freezing import release

NAME = b"DOEJANE"


def named_jpeg(grey=9):
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[0x010E] = NAME.decode()
    PIL.Image.new("L", (40, 30), grey).save(file, "JPEG", exif=exif, comment=NAME)
    return file.getvalue()


def encoded(data):
    return base64.b64encode(data).decode()


def everything_in(folder):
    found = []
    for file in filter(Path.is_file, folder.rglob("*")):
        data = repr(read(file)).encode() if file.suffix == ".parquet" else file.read_bytes()
        found += [data, *map(base64.b64decode, re.findall(rb"/9j/[\w+/]+=*", data))]
    return b"".join(found)


@pytest.mark.parametrize("is_release", [False, True])
@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_no_picture_takes_its_metadata_along(bench, format, is_release):
    write(bench.folder / "a.jpg", named_jpeg(1))
    write(bench.folder / "d.jpg", named_jpeg(200))
    step = {"text": "Crop.", "tool": {"name": "crop", "result": {"image_base64": encoded(named_jpeg())}}}
    question = {"question": "Q?", "answer": "yes"}
    bench.add("a.jsonl", [question | {"images": ["a.jpg"], "trace": [step]}])
    bench.add("b.parquet", [question | {"image": named_jpeg(50), "overlay": named_jpeg(), "code": b"12"}])
    bench.add("c.tsv", [question | {"index": 1, "image": encoded(named_jpeg(100))}])
    bench.add("d.jsonl", [question | {"images": ["d.jpg"], "mask": encoded(named_jpeg())}])
    for index in range(3):
        bench.judge(index)
    if is_release:
        assert release(bench.project, bench.folder / "out", format=format).development == 1
    else:
        bench.export(format)
    assert NAME not in everything_in(bench.folder / "out")
    if format == "source":
        (row,) = bench.exported("b.parquet")
        assert (PIL.Image.open(io.BytesIO(row["image"])).getpixel((0, 0)), row["code"]) == (50, b"12")


def test_no_writer_reads_an_image_for_itself():
    own_reading = re.compile(r"read_bytes|shutil|\"rb\"|(?<!curated)\.embedded\b(?! import)")
    files = Path(writers.__file__).parent.glob("*.py")
    assert [file.name for file in files if own_reading.search(file.read_text("utf-8"))] == ["curated_set.py"]


def test_an_unreadable_embedded_image_is_left_out_with_a_warning(bench):
    bench.add("q.parquet", [{"question": "Q?", "image": b"A letter about " + NAME}])
    assert "left out as unreadable: 1" in bench.export().warnings[0]
    assert bench.exported("q.parquet")[0]["image"] is None


def test_a_release_frozen_before_keeps_its_bytes_and_says_so(bench):
    bench.add("q.parquet", [{"question": "Q?", "answer": "None", "image": named_jpeg()}])
    bench.judge(0)
    release(bench.project, bench.folder / "new", "v1")
    older = bench.project.releases.manifest("v1")
    del older["images_as_they_came"]
    bench.project.releases.add("old", older)
    report = release(bench.project, bench.folder / "out", "old", format="vlmevalkit")
    (row,) = bench.exported("test.tsv")
    assert (row["image"], row["image_path"], row["answer"]) == (encoded(named_jpeg()), "", "None")
    assert [file.read_bytes() for file in (bench.folder / "out/images").iterdir()] == [named_jpeg()]
    assert "keep their metadata" in report.warnings[-1]


@pytest.mark.parametrize("format", EXPORT_FORMATS)
@pytest.mark.parametrize("path", ["Doe Jane/a.png", "a.png"])
def test_the_command_warns_when_a_folders_name_goes_out(bench, capsys, format, path):
    write(bench.folder / path, png())
    bench.add("q.jsonl", [{"question": "Q?", "images": [path], "regions": [{"box": [1, 1, 5, 5]}]}])
    out = bench.folder / "out"
    assert main(["export", str(bench.project.path), str(out), "--format", format, "--unreviewed"]) == 0
    goes_out = "/" in path and format != "vlmevalkit"
    assert (b"Doe Jane" in everything_in(out), "Doe Jane" in capsys.readouterr().err) == (goes_out, goes_out)
    assert b"Doe Jane" not in (out / "summary.json").read_bytes()


def test_vlmevalkit_finds_a_name_for_every_picture_and_every_option(bench):
    """As its ImageBaseDataset reads the table: with pandas' defaults, and no row that lacks an image."""
    for grey in (1, 2):
        write(bench.folder / f"{grey}.png", png(grey=grey))
    question = {"question": "Q?", "options": {"A": "None", "B": "One"}, "key": "A"}
    images = (["1.png"], ["2.png", "1.png"], ["1.png"], ["lost.png"], [])
    bench.add("q.jsonl", [question | {"images": each} for each in images])
    skipped = [count for what, count in bench.export("vlmevalkit").not_held.items() if "skips" in what]
    table = pd.read_csv(bench.folder / "out/test.tsv", sep="\t").dropna(subset="image")
    first, pair, repeat = table["image_path"]
    assert first == repeat == ast.literal_eval(pair)[1] != ast.literal_eval(pair)[0]
    assert (list(table["A"].str.strip()), table["image"][2], sum(skipped)) == (["None"] * 3, "1", 2)


def test_vlmevalkit_has_no_image_columns_for_a_set_without_images(bench):
    bench.add("q.jsonl", [{"question": "Q?"}])
    bench.export("vlmevalkit")
    assert not {"image", "image_path"} & bench.exported("test.tsv")[0].keys()


def test_vlmevalkit_refuses_more_options_than_letters(bench, monkeypatch):
    monkeypatch.setattr("medreview.formats.fields.answers.MOST_OPTIONS", 27)  # An older project may hold it.
    bench.add("q.jsonl", [{"question": "Q?", "options": {f"o{n}": str(n) for n in range(27)}}])
    with pytest.raises(MedReviewError, match="27 options"):
        bench.export("vlmevalkit")
