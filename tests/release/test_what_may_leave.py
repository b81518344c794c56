"""What bars a sample from an export or a split, and what the report may claim."""

import json

import pytest
from round_helpers import NO, UNSURE, YES, command, hand_out, judge, lines, log_of, queue, study

from medreview.domain.decision import Decision, Kind
from medreview.domain.outcome import Rule
from medreview.domain.round import FirstAnswer
from medreview.domain.verdict import Reason
from medreview.importing.job import ImportOptions, import_files
from medreview.rounds.adjudicating import cases_to_adjudicate
from medreview.rounds.agreement.job import measure_agreement
from medreview.store.project import Project

NAMED = (Reason.IDENTIFIER_VISIBLE,)


def released(capsys, path, *flags):
    """The ids of the test set and of the development split, and the methods paragraph."""
    out = path.parent / "release"
    command(capsys, "export", path, out, "--size", 99, *flags)
    methods = json.loads((out / "release.json").read_text(encoding="utf-8"))["methods"]
    return set(lines(out / "test.jsonl")), set(lines(out / "development.jsonl")), methods


def test_a_lapsed_ruling_is_not_outvoted(tmp_path, capsys):
    path = study(tmp_path, 4)
    packets = hand_out(path)
    for packet, verdict in zip(packets, (YES, YES, NO), strict=True):
        judge(packet, only={"s2"})
        judge(packet, verdict, only={"s0"})
    command(capsys, "merge", path, *packets)
    with Project.open(path) as project:
        (case,) = cases_to_adjudicate(project)
        lead, settles = project.decisions.reader_named("Lead"), tuple(read.decision.id for read in case.reads)
        project.decisions.append(Decision(case.uid, lead.id, NO, kind=Kind.ADJUDICATION, settles=settles))
    judge(packets[0], only={"s0"})
    command(capsys, "merge", path, packets[0])
    with Project.open(path) as project:
        assert [each.uid for each in cases_to_adjudicate(project, Rule.MAJORITY)] == [case.uid]
    assert released(capsys, path, "--rule", "majority")[:2] == ({"s2"}, {"s1"})
    assert command(capsys, "agreement", path)["error_rates"][0]["samples"] == 1


def test_an_identifier_in_a_practice_case_bars_its_image_until_taken_back(tmp_path, capsys):
    path = study(tmp_path, 4)
    (packet,) = hand_out(path, "A", practice=[1])
    judge(packet, only={"practice 1", "s2"})
    judge(packet, UNSURE, only={"practice 1"}, reasons=NAMED)
    command(capsys, "merge", path, packet)
    assert released(capsys, path)[:2] == ({"s2"}, set())
    judge(packet, only={"practice 1"})
    command(capsys, "merge", path, packet)
    assert released(capsys, path)[:2] == ({"s2"}, {"s0", "s1"})
    assert sum(each.kind is Kind.INDEPENDENT for each in log_of(path)) == 1
    judge(path, only={"s0"}, reader="B")
    with Project.open(path) as project:
        reader = project.decisions.reader_named("A")
        project.decisions.append(Decision(project.samples.get(1).uid, reader.id, YES))
    assert command(capsys, "agreement", path)["readers"][0]["repeats"]["samples"] == 0


@pytest.mark.parametrize("flags", [(), ("--unreviewed",), ("--release", "v1")])
def test_an_identifier_bars_its_image_in_every_dataset_and_export(tmp_path, capsys, flags):
    path = study(tmp_path, 2)
    for name, data in (("0", "named"), ("copy", "named"), ("clean", "clean")):
        (tmp_path / f"{name}.png").write_text(data)
    records = [
        {"id": name, "question": "?", "answer": "yes", "images": [f"{image}.png"]}
        for name, image in (("same", "0"), ("copy", "copy"), ("unread", "0"), ("clean", "clean"))
    ]
    (tmp_path / "more.jsonl").write_text("\n".join(map(json.dumps, records)))
    import_files(path, [tmp_path / "more.jsonl"], ImportOptions(dataset="second"))
    judge(path, only={"s1", "same", "copy", "clean"})
    judge(path, only={"s0"}, reasons=NAMED)
    for out, only in (("all", ()), ("one", ("--dataset", "second"))):
        assert command(capsys, "export", path, tmp_path / out, *flags, *only)["exported"] == 1
        assert [name for file in (tmp_path / out).glob("*.jsonl") for name in lines(file)] == ["clean"]
        flags = tuple(flag.replace("v1", "v2") for flag in flags)


def test_only_an_assigned_reader_fills_a_planned_place(tmp_path, capsys):
    path = study(tmp_path, 4)
    first, second = hand_out(path, "AB")
    judge(first)
    judge(second, only={"s2"})
    judge(path, reader="Lead")
    command(capsys, "merge", path, first, second)
    assert command(capsys, "export", path, tmp_path / "out")["left_out"] == {"fewer reads than planned": 3}
    assert released(capsys, path)[0] == {"s2"}
    assert command(capsys, "agreement", path)["error_rates"][0]["samples"] == 1


def test_a_new_round_does_not_let_a_rejected_sample_into_development(tmp_path, capsys):
    path = study(tmp_path, 4)
    judge(path, NO, only={"s0"})
    judge(path, only={"s1", "s2"})
    hand_out(path, "AB", among=[1, 2])
    assert released(capsys, path)[:2] == ({"s2"}, {"s1"})


@pytest.mark.parametrize(
    ("in_packet", "answered", "said", "unsaid"),
    [
        (4, 4, ("blind to the other", "They answered each question"), ("not enforced",)),
        (4, 1, ("blind to the other", "In 1 of the 4 reads"), ("each question",)),
        (4, 0, ("blind to the other",), ("answer was shown",)),
        (3, 3, ("4 reads, 3 came from", "software for 1 read"), ("blind to the other", "each question")),
        (0, 0, ("software for 4 reads",), ("blind to the other", "answer was shown")),
    ],
)
def test_the_methods_say_how_reads_were_made(tmp_path, capsys, in_packet, answered, said, unsaid):
    path = study(tmp_path, 4)
    (packet,) = hand_out(path, "A", answer_first=True)
    entries = queue(packet)
    assert [each.sample.id for each in entries] == ["case 1", "case 2", "case 3", "case 4"]
    judge(packet, only={each.sample.id for each in entries[:in_packet]})
    with Project.open(packet) as opened, Project.open(path) as project:
        reader, round_id = opened.packet.reader_id, opened.packet.round_id
        answers = [FirstAnswer(each.uid, reader, "yes", round_id=round_id) for each in entries[:answered]]
        opened.rounds.take_in(first_answers=answers)
        for each in entries[in_packet:]:
            project.decisions.append(Decision(each.uid, reader, YES))
    command(capsys, "merge", path, packet)
    methods = released(capsys, path)[2]
    assert [words for words in said + unsaid if words in methods] == list(said)
    report = (tmp_path / "release/report.html").read_text(encoding="utf-8")
    assert ("leaves out rejected and unresolved samples" in report) == bool(answered)


def test_an_assigned_readers_spreadsheet_is_not_called_blind(tmp_path, capsys):
    path = study(tmp_path, 2)
    hand_out(path, "A")
    (tmp_path / "reads.csv").write_text("sample,reader,verdict\ns0,A,consistent\n")
    command(capsys, "decisions", path, tmp_path / "reads.csv")
    methods = released(capsys, path)[2]
    assert ("blind to the other" in methods, "software for 1 read" in methods) == (False, True)


@pytest.mark.parametrize("patient", [None, lambda n: f"p{n // 2}"])
def test_the_methods_speak_of_patient_ids_only_if_there_are_any(tmp_path, capsys, patient):
    path = study(tmp_path, 4, patient=patient)
    judge(path, only={"s0"})
    methods = released(capsys, path)[2]
    assert "no identical image file with the development split" in methods
    assert ("shares no patient id" in methods) == bool(patient)


def test_an_interval_of_no_width_is_not_printed(tmp_path, capsys):
    path = study(tmp_path, 4)
    for reader in "AB":
        judge(path, reader=reader)
    with Project.open(path) as project:
        assert "Observed agreement: 1.00 (interval undefined)" in str(measure_agreement(project))
    observed = command(capsys, "agreement", path)["observed"]
    assert (observed["low"], observed["high"]) == (1, 1)
    assert "1.00 to 1.00" not in released(capsys, path)[2]
