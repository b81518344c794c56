"""What a report says of the audit, the fixes, the unread part and readers who were set aside."""

import json
from importlib.metadata import version

import pytest
from round_helpers import NO, command, hand_out, judge, lines, queue, study


def released(capsys, path, *flags):
    """Its summary, and its report's text."""
    text = command(capsys, "export", path, path.parent / "out", "--preview", *flags)["report"]
    command(capsys, "export", path, path.parent / "out", "--seed", 0, *flags)
    return json.loads((path.parent / "out/release.json").read_bytes()), text


def test_the_audit_and_the_fixes_are_counted_without_the_leads_words(tmp_path, capsys):
    options = {"A": "yes", "B": "no", "C": "None of the above"}
    path = study(
        tmp_path,
        8,
        options=options,
        key=lambda n: "C" if n < 4 else "A",
        answer=lambda n: "None of the above" if n < 4 else "yes",
        meta_original_answer="no",
    )
    judge(path, only={"s7"})
    assert "No automatic audit was run." in released(capsys, path)[0]["methods"]
    command(capsys, "audit", path)
    command(capsys, "fix", path, "--check", "none of the above", "--id", "s0", "--id", "s1")
    command(capsys, "fix", path, "--reword", "Question 5?", "Without Doe?")
    command(capsys, "fix", path, "--drop", "--id", "s4")
    command(capsys, "fix", path, "--undo")
    judge(path, only={"s0", "s2"})
    summary, text = released(capsys, path)
    assert "none of the above | error | 2 | 1 | 0" in text
    assert "mend | none of the above | answer, key | 2 | 1" in text
    assert "reword | – | question | 1 | 0" in text
    assert "| drop" not in text and "Doe" not in text + json.dumps(summary)
    assert f"made with MedReview {version('medreview')}." in summary["methods"]
    row = lines(tmp_path / "out/test.jsonl")["s0"]
    assert (row["answer"], row["fixed"], row["original_answer"]) == ("no", True, "None of the above")


def test_the_unread_part_is_estimated_and_a_reader_set_aside_is_told_but_not_named(tmp_path, capsys):
    path = study(tmp_path, 100)
    careful, careless = hand_out(path, ["Annika", "Beatrix"], size=20)
    wrong = {each.sample.id for each in queue(careful)[:5]}
    judge(careful)
    judge(careful, NO, only=wrong)
    judge(careless)
    command(capsys, "merge", path, careful, careless)
    command(capsys, "rounds", path, "--set-aside", "Beatrix", "--why", "Beatrix rushed")
    command(capsys, "rounds", path, "--close", 1)
    summary, text = released(capsys, path)
    unread = summary["estimate"]["wrong_unread"]
    assert unread["value"] == pytest.approx(5 / 20) and unread["low"] < 0.15 and unread["high"] > 0.4
    assert "For the 80 samples that" in text and "is estimated at 25.0% (" in text
    assert "set Reader 2 aside, whose 20 reads gave no vote" in text
    files = [file.read_bytes() for file in (tmp_path / "out").iterdir()]
    assert not any(name in data for data in files for name in (b"Annika", b"Beatrix"))
    row, *_ = lines(tmp_path / "out/test.jsonl").values()
    assert row["votes"] == {"consistent": 1, "contradictory": 0, "uncertain": 0}
    assert "Reason: Beatrix rushed" in released(capsys, path, "--real-names")[1]


def test_reads_picked_at_will_give_no_estimate(tmp_path, capsys):
    path = study(tmp_path, 10)
    judge(path, only={"s0", "s1"})
    summary, text = released(capsys, path)
    assert summary["estimate"]["wrong_unread"]["value"] is None
    assert "no estimate of wrong answers for the 8 samples" in text and "is estimated" not in text
