"""Awkward histories, and the sentences that a referee would check."""

import json
from pathlib import Path

import pytest
from round_helpers import NO, UNSURE, YES, command, hand_out, judge, lines, queue, study

from medreview.importing.job import ImportOptions, import_files
from medreview.rounds.agreement.job import measure_agreement
from medreview.store.project import Project

VQA_RAD = Path(__file__).parents[3] / "shared/data/qa/vqa-rad/subset_60_images.json"


def released(capsys, path, *flags):
    """The methods, the page and release.json."""
    out = path.parent / "release"
    command(capsys, "export", path, out, "--seed", 0, *flags)
    summary = json.loads((out / "release.json").read_text(encoding="utf-8"))
    return summary["methods"], (out / "report.html").read_text(encoding="utf-8"), summary


def read_and_merge(capsys, path, packets, verdict=YES, first=None):
    for packet in packets:
        judge(packet, verdict, only={each.sample.id for each in queue(packet)[:first]})
        command(capsys, "merge", path, packet)


def test_a_round_that_nobody_opened_is_not_described_and_gives_no_error_rate(tmp_path, capsys):
    path = study(tmp_path)
    hand_out(path, "A", size=7, seed=5, repeats=0.5, show_flags=True, instructions="Look twice.")
    judge(path, reader="A", only={each.sample.id for each in queue(path)[:3]})
    methods, page, _ = released(capsys, path)
    assert [
        words for words in ("seed 5", "repeat", "flags", "assigned", "wrong in") if words in methods
    ] == []
    assert "does not show that the reviewed samples were chosen at random" in methods
    assert ("Look twice" in page, "in no figure: 1 round." in page) == (False, True)
    assert command(capsys, "agreement", path)["error_rates"] == []


def test_one_draw_in_three_rounds_is_one_draw(tmp_path, capsys):
    path = study(tmp_path)
    for name in "ABC":
        read_and_merge(capsys, path, hand_out(path, name, out=name, size=5, seed=3))
    methods = released(capsys, path)[0]
    assert methods.count("random draw of 5 from 12") == 1
    assert "5 were reviewed by 3 readers, with 3 reads per sample" in methods
    assert "rests on all 5 samples that were drawn at random" in methods


def test_a_dropout_and_a_partial_return_are_told_without_their_names(tmp_path, capsys):
    path = study(tmp_path)
    first, second, _ = hand_out(path, ["Ann", "Ben", "Cyril"], reads_per_sample=2)
    given = [len(queue(packet)) for packet in (first, second, _)]
    read_and_merge(capsys, path, [first])
    read_and_merge(capsys, path, [second], first=given[1] - 1)
    methods, page, _ = released(capsys, path)
    assert (
        f"Of the 3 assigned readers, 1 returned no read of the samples assigned (Reader 3, 0 of {given[2]})"
        in methods
    )
    assert f"returned {given[1] - 1} of {given[1]} assigned samples" in methods
    assert ("No read came back" in page, "Cyril" in page) == (True, False)
    assert command(capsys, "agreement", path)["assigned"][2] == {
        "name": "Cyril",
        "given": given[2],
        "returned": 0,
    }


def test_the_error_rate_names_what_it_leaves_out_and_only_repeats_that_were_read(tmp_path, capsys):
    path = study(tmp_path)
    (packet,) = hand_out(path, "A", size=9, repeats=0.1)
    verdicts = iter([NO, UNSURE, YES])
    read_and_merge(capsys, path, [packet], lambda _: next(verdicts), first=3)
    methods, _, summary = released(capsys, path)
    assert "wrong in 1 of 2 decided samples" in methods
    assert "rests on 2 of the 9 samples that were drawn at random. It leaves out 1 undecided" in methods
    assert ("and 6 not read" in methods, "3 of these were read" in methods) == (True, True)
    assert "were wrong, it would be 2 of 3" in methods
    assert "repeat" not in methods
    assert (summary["figures"][0]["value"], summary["figures"][0]["samples"]) == (0.5, 2)


def test_one_reader_with_no_round_has_no_agreement_adjudication_or_training_claim(tmp_path, capsys):
    path = study(tmp_path)
    judge(path, only={"s0", "s1", "s2"})
    methods, page, _ = released(capsys, path, "--size", 50)
    assert "agreement between readers was not measured" in methods
    assert "No training set was named" in methods
    assert [
        words for words in ("kappa", "djudicat", "Clear of", "in turns", "its readers") if words in page
    ] == []


def test_a_draw_that_came_back_as_a_table_counts_and_is_not_called_blind(tmp_path, capsys):
    path = study(tmp_path)
    (packet,) = hand_out(path, "A", size=4, instructions="Look twice.")
    rows = [f"{each.sample.id},A,consistent" for each in queue(packet)]
    (tmp_path / "reads.csv").write_text("\n".join(["sample,reader,verdict", *rows]))
    command(capsys, "decisions", path, tmp_path / "reads.csv")
    methods, page, _ = released(capsys, path)
    assert ("4 reads taken in from a table" in methods, "wrong in 0 of 4" in methods) == (True, True)
    assert [words for words in ("blind to", "shuffled", "Look twice") if words in page] == []


def test_a_release_of_one_dataset_counts_only_its_part_of_a_draw(tmp_path, capsys):
    path = study(tmp_path, 4)
    study(tmp_path / "more", 6, question=lambda n: f"Other {n}?")
    import_files(path, [tmp_path / "more/samples.jsonl"], ImportOptions(dataset="second"))
    read_and_merge(capsys, path, hand_out(path, "A"))
    methods = released(capsys, path, "--dataset", "second")[0]
    assert ("6 of them in this dataset" in methods, "rests on all 6 samples" in methods) == (True, True)


def test_every_figure_in_the_commands_text_has_its_n(tmp_path, capsys):
    path = study(tmp_path)
    judge(path, reader="A", seconds=2.0)
    judge(path, NO, reader="B", only={"s0", "s1"})
    with Project.open(path) as project:
        text = str(measure_agreement(project))
    assert "Observed agreement: 0.00 (interval undefined), n = 2" in text
    assert "A: 12 reads; median 2.0 s, n = 12" in text
    assert "chance agreement from all 12 samples that were read, including 10 with only one read" in text
    assert "Krippendorff’s alpha: -0.50 (interval undefined), n = 2" in text  # Both are on one patient.
    # Chance is 1/2 for kappa and 1/4 for AC1, so they are (0 - 1/2) / (1/2) and (0 - 1/4) / (3/4).
    assert "kappa is -1.00 (interval undefined) and AC1 -0.33" in text
    assert "bootstrap intervals over 6 patients" in released(capsys, path)[0]


def test_the_sources_training_split_is_told_and_can_be_left_out(tmp_path, capsys):
    path = study(tmp_path, 8, split=lambda n: "Training" if n < 3 else "test")
    judge(path)
    report = command(capsys, "export", path, tmp_path / "a", "--release", "all")
    assert "holds 3 of the 8 test samples" in report["warnings"][0]
    assert "--without-source-training" in report["warnings"][-1]
    methods, _, summary = released(capsys, path, "--without-source-training")
    assert sorted(lines(tmp_path / "release/test.jsonl")) == ["s3", "s4", "s5", "s6", "s7"]
    assert summary["source_training"] == {
        "in_test": 0,
        "sharing": 1,
        "left_out": 3,
    }  # s3 is on the scan of s2.
    assert "3 were left out of the test set (it is in its source's own training split)" in methods


@pytest.mark.skipif(not VQA_RAD.exists(), reason="needs ../shared/data")
def test_vqa_rad_marks_its_training_split_by_phrase_type(tmp_path, capsys):
    rows, path = json.loads(VQA_RAD.read_text(encoding="utf-8")), tmp_path / "study.medreview"
    import_files(path, [VQA_RAD])
    judge(path)
    summary = released(capsys, path)[2]
    training = {str(row["qid"]) for row in rows if not row["phrase_type"].startswith("test")}
    assert (
        summary["source_training"]["in_test"]
        == len(training & lines(tmp_path / "release/test.jsonl").keys())
        > 0
    )
