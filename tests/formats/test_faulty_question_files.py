"""A file as people save it reads like a clean one. A bad one is named, and changes nothing."""

import json

import openpyxl
import psutil
import pytest
from question_files import write

from medreview.domain.errors import MedReviewError
from medreview.formats.files import json_text

GOOD = '{"id": "1", "question": "Q?"}\n'
ROWS = [{"question": "Größe, in cm³?", "answer": "1,5"}, {"question": "Side?", "answer": "left"}]
SAVED = {
    "excel.csv": '\ufeffquestion,answer\r\n"Größe, in cm³?","1,5"\r\nSide?,left\r\n',
    "semicolons.csv": "sep=;\nQuestion;Answer;\nGröße, in cm³?;1,5;\n;;\nSide?;left;\n",
    "titled.csv": 'Our study, 2026\n\nquestion, answer\n"Größe, in cm³?", "1,5"\nSide?, left',
    "tabs.txt": "question\tanswer\nGröße, in cm³?\t1,5\nquestion\tanswer\nSide?\tleft\n",
    "array.jsonl": json.dumps(ROWS),
    "lines.json": "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS)),
    "pretty.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped.json": json.dumps({"licenses": [{"name": "x"}], "test": ROWS}),
    "wrapped_lines.json": '{"data": [\n' + ",\n".join(map(json.dumps, ROWS)) + "]}",
    "pandas.jsonl": "\n".join(json.dumps(row | {"patient": float("nan")}) for row in ROWS),
}
BAD = {
    "cut.jsonl": (GOOD + '{"id": "2", "quest', "line 2: .*cut short"),
    "cut.json": ('[\n{"question": "Q?"},\n{"question": "Q', "line 3: .*cut short"),
    "unclosed.json": ('[\n{"question": "Q?"}\n', "line 3: .*cut short"),
    "cut.csv": ("id,question,answer\n1,Q?,yes\n2,Wh", "line 3: .*cut short"),
    "quote.csv": ('question,answer\n"Q?,yes\nR?,no\n', "line 2: a quote is never closed"),
    "wide.csv": ("question,answer\nLeft, or right?,left\n", "line 2: this row has 3 cells"),
    "short.csv": ("id,image,question,answer\n2,Q?,b\n", "line 2: this row has 3 cells, and the header 4"),
    "unasked.csv": ('question,options,answer\n,"Left, Right",Left\n', "line 2: question is missing"),
    "commas.csv": ('question,options\nQ?,"Left, Right"\n', "line 2: the options cannot be told apart"),
    "no_end.tsv": ("index\tquestion\timage\n1\tQ?\tiVBORw0K" + "A" * 80 + "\n", "line 2: .*cut short"),
    "columns.csv": ("question,answer,answer\nQ?,a,b\n", "line 1: two columns are named 'answer'"),
    "latin.csv": ("question\nQ?\nGröße?\n".encode("cp1252"), "line 3: this is not UTF-8"),
    "twice.jsonl": (GOOD + "\n" + GOOD, "line 3: the id '1' is already used on line 1"),
    "key.jsonl": (GOOD + '{"question": "Q?", "options": {"A": "x"}, "key": 2}', "line 2: the key '2'"),
    "box.jsonl": (
        '{"question": "Q?", "images": ["a"], "regions": [{"box": [5, 5, 2, 2]}]}',
        "line 1: regions",
    ),
    "half.jsonl": (GOOD + '{"question": "Q?", "note": "\\ud83d"}', "line 2: .*half of"),
    "deep.jsonl": (GOOD + '{"question": "Q?", "x": ' + "[" * 5000 + "]" * 5000 + "}", "line 2: .*64 deep"),
    "deep.json": ('[{"question": "Q?", "x": ' + "[" * 70 + "]" * 70 + "}]", "line 1: .*64 deep"),
    "comment.json": ("// Ours\n[]", "line 1: .*at '// Ours'"),
    "number.json": ("[1]", "line 1: a record must be a JSON object"),
    "image.tsv": ("index\tquestion\timage\n1\tQ?\tiVBOR" + "A" * 100 + "\n", "line 2: .*base64"),
    "empty.csv": ("", "holds no records"),
    "empty.json": ("", "holds no records"),
    "cut.xlsx": (b"PK\x03\x04", "cannot be read as XLSX"),
    "cut.parquet": (b"PAR1", "cannot be read as Parquet"),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(bench, name):
    bench.add(name, SAVED[name])
    assert [{"question": each.question, "answer": each.answer} for each in bench.samples] == ROWS


def test_stray_spaces_and_accents_typed_another_way(bench):
    options = {"A": "Sjo\u0308gren\u00a0syndrome", "B": "Other"}
    bench.add(
        "q.jsonl", [{"anatomy": " neck ", "question": "Q?", "options": options, "answer": "Sjögren syndrome"}]
    )
    assert (bench.samples[0].anatomy, bench.samples[0].key) == ("neck", "A")


def test_a_workbook_with_a_cover_sheet_and_a_title(bench):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("Data")
    for row in (["Our study"], [], ["id", "question", "answer"], [1, "Count?", 3], [2, None, 4]):
        sheet.append(row)
    book.save(bench.folder / "q.xlsx")
    report = bench.add("q.xlsx", skip_bad=True)
    assert [(each.id, each.answer) for each in bench.samples] == [("1", "3")]
    assert report.skipped == (f"{bench.folder / 'q.xlsx'}, row 5: question is missing.",)


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_its_place_and_cause(bench, name):
    content, message = BAD[name]
    with pytest.raises(MedReviewError, match=f"{name}.*{message}"):
        bench.add(name, content)
    assert bench.samples == []
    assert not any(file.path.endswith(name) for file in psutil.Process().open_files())


@pytest.mark.parametrize(
    ("name", "start"),
    [("q.jsonl", GOOD + '{"question": "'), ("q.json", '[\n{"question": "'), ("q.csv", "question\n")],
)
def test_a_record_past_the_limit_is_refused(bench, name, start):
    with pytest.raises(MedReviewError, match=r"line 2: .*limit of 32 MB"):
        bench.add(name, start + "x" * 70 * 1024**2)


def test_skipping_lists_each_bad_record_and_keeps_the_row_numbers(bench):
    report = bench.add(
        "q.jsonl", '{"question": "A?"}\n{broken\n{"answer": 1}\n{"question": "D?"}\n', skip_bad=True
    )
    assert [each.id for each in bench.samples] == ["1", "4"]
    assert [problem.split("q.jsonl, ")[1][:7] for problem in report.skipped] == ["line 2:", "line 3:"]
    assert "Bad records skipped: 2" in str(report)


@pytest.mark.parametrize("piece", [64, 67, 101])
def test_records_and_lines_do_not_depend_on_where_a_piece_ends(bench, monkeypatch, piece):
    monkeypatch.setattr(json_text, "_PIECE", piece)
    records = [{"question": "é?" * n, "answer": 1234.5 * n, "ok": True} for n in range(1, 60)]
    path = write(bench.folder / "q.json", {"questions": [*records, {"answer": 1}]})
    # Two lines come before the records, and each takes five.
    assert f"line {2 + 59 * 5 + 1}: question is missing" in bench.add(path, skip_bad=True).skipped[0]
    assert [each.answer for each in bench.samples] == [str(1234.5 * n) for n in range(1, 60)]
