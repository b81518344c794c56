import openpyxl
import pytest
from round_helpers import NO, YES, command, hand_out, log_of, study

from medreview.importing.job import ImportOptions, import_files

HEADER = "sample,reader,verdict,note\n"


@pytest.fixture
def take(tmp_path, capsys):
    project = study(tmp_path, 3, id=lambda n: ("s0", "007", "12")[n])

    def run(text, *flags, into=project):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
        return command(capsys, "decisions", into, tmp_path / "t.csv", *flags)

    run.project = project
    return run


def test_a_table_as_people_save_it_adds_nothing_to_the_clean_one(take, tmp_path, capsys):
    assert take(HEADER + "s0,Ann,consistent,\n007,Ann,uncertain,None\n12,Ann,contradictory,\n")["added"] == 3
    untidy = "\ufeffReads\r\n\r\nVerdict;Sample ID; Reader ;Notes\r\n"
    untidy += " Uncertain ;007;ANN;None\r\n;s0;Bo;\r\n;;;\r\n"
    report = take(untidy)
    assert (report["added"], report["already_present"]) == (0, 1)
    assert report["warnings"] == ["Rows with no verdict were passed over: 1."]
    book = openpyxl.Workbook()
    book.active.append(["sample", "reader", "verdict"])
    book.active.append([12.0, "Ann", "contradictory"])
    book.save(tmp_path / "t.xlsx")
    assert command(capsys, "decisions", take.project, tmp_path / "t.xlsx")["already_present"] == 1


def test_a_changed_verdict_replaces_and_the_old_table_does_not_undo_it(take):
    old, new = HEADER + "s0,Ann,consistent,\n", HEADER + "s0,Ann,contradictory,\n"
    assert [take(text)["added"] for text in (old, new, old)] == [1, 1, 0]
    by_verdict = {each.verdict: each for each in log_of(take.project)}
    assert by_verdict[NO].replaces == by_verdict[YES].id


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("7,Ann,consistent,", "line 3: no sample has the id '7'"),
        ("12,Ann,fine,", "line 3: 'fine' is no verdict"),
        ("12,,consistent,", "line 3: the reader is missing"),
        ("s0,ann,uncertain,", "otherwise on line 2"),
    ],
)
def test_one_bad_row_stops_all(take, row, message):
    assert message in take(f"{HEADER}s0,Ann,consistent,\n{row}\n")
    assert log_of(take.project) == []


def test_a_missing_column_is_named(take):
    assert "no column 'reader'" in take("sample,verdict\ns0,consistent\n")
    assert "holds no verdicts" in take("")


def test_an_id_in_two_datasets_needs_the_dataset(take, tmp_path):
    import_files(take.project, [tmp_path / "samples.jsonl"], ImportOptions(dataset="second"))
    assert "--dataset" in take(HEADER + "s0,Ann,consistent,\n")
    assert take(HEADER + "s0,Ann,consistent,\n", "--dataset", "second")["added"] == 1


def test_a_packet_takes_its_own_readers_rows_only(take, capsys):
    packet, _ = hand_out(take.project, "AB")
    assert "not that of 'B'" in take(HEADER + "s0,B,consistent,\n", into=packet)
    take(HEADER + "s0,A,consistent,\n", into=packet)
    assert command(capsys, "merge", take.project, packet)["added"] == 1
    assert take(HEADER + "s0,A,consistent,\n")["added"] == 0
