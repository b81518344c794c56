"""Planted answers, a third read and a second version, and what a release then says of them."""

import json

import pyarrow.parquet as pq
import pytest
from round_helpers import NO, YES, command, hand_out, judge, lines, queue, study


def by_its_answer(sample):
    """Every true answer of a study is yes."""
    return YES if sample.answer == "yes" else NO


def test_planted_answers_and_third_reads_are_told_and_nobody_is_named(tmp_path, capsys):
    path = study(tmp_path, 60, phrase_type="test_freeform")
    instructions = "Ask Dr Anika Roth or BEA. A reader may ring."
    packets = hand_out(
        path, ["Anika Roth", "Bea", "Reader C"], size=10, planted=0.2, instructions=instructions
    )
    judge(packets[0], by_its_answer)
    judge(packets[1], by_its_answer)
    judge(packets[2], YES)
    assert "is a reader's packet" in command(capsys, "export", packets[2], tmp_path / "leak")
    assert not (tmp_path / "leak").exists()

    command(capsys, "merge", path, *packets)
    command(capsys, "rounds", path, "--rename", "Anika Roth", "Annika Roth")
    command(capsys, "rounds", path, "--set-aside", "Reader C")
    for disputed in (each.sample.id for each in queue(packets[1]) if each.sample.answer == "yes"):
        judge(packets[1], NO, only={disputed})
        if command(capsys, "merge", path, packets[1])["added"]:  # It was no filler.
            break
    command(capsys, "rounds", path, "--close", 1)
    command(capsys, "rounds", path, "--third-read", "Dov", "--out", tmp_path / "third")
    (third,) = (tmp_path / "third").iterdir()
    judge(third, by_its_answer)
    command(capsys, "merge", path, third)

    text = command(capsys, "export", path, tmp_path / "out", "--preview")["report"]
    assert "who were not set aside caught 5 of 5 answers that had been made wrong" in text  # 2, 2 and 1.
    assert "Set aside, with 10 reads. | 0 of 2" in text
    assert "another was asked. This gave 1 of the 21 reads" in text
    assert "Ask Dr [name] or [name]. A reader may ring." in text
    command(capsys, "export", path, tmp_path / "out", "--seed", 0)
    rows = pq.read_table(tmp_path / "out/test-split.parquet").to_pylist()
    assert {(row["answer"], row["source_split"]) for row in rows} == {("yes", "test")}


def test_a_version_that_takes_in_the_readers_corrections(tmp_path, capsys):
    path = study(tmp_path, 100)
    command(capsys, "audit", path)
    (packet,) = hand_out(path, ["Ann"], size=40)
    wrong = {each.sample.id for each in queue(packet)[:10]}
    judge(packet)
    judge(packet, NO, only=wrong, correction={"answer": "no"})
    command(capsys, "merge", path, packet)
    before = command(capsys, "estimate", path)
    records = lines(tmp_path / "samples.jsonl")
    for name in wrong:
        records[name]["answer"] = "no"
    (tmp_path / "second.jsonl").write_text("\n".join(map(json.dumps, records.values())))
    command(capsys, "import", path, tmp_path / "second.jsonl", "--replaces", "samples")

    after = command(capsys, "estimate", path)
    assert (after["unread"], after["unreached"]) == (60, 0)
    assert after["wrong"]["value"] == pytest.approx(10 / 40)
    assert after["remaining"]["value"] == pytest.approx(60 * 10 / 40 / 100)
    assert after["remaining"] == pytest.approx(before["remaining"])

    text = command(capsys, "export", path, tmp_path / "out", "--preview")["report"]
    assert "version of a source file changed 10 samples, added 0 and removed 0." in text
    assert "checks ran on 90 samples, but not on the other 10." in text
    assert "Of 100 samples, 30 were reviewed" in text and "made 10 samples equal to" in text
    assert "Every read was made in the reader's own packet" in text
    for untrue in ("project file itself", "no recorded draw", "No task given", "audit: new version"):
        assert untrue not in text
