"""Answers that are made wrong on purpose: which, how they hide, and what comes of the verdicts on them."""

import re
from collections import Counter

import pytest
from round_helpers import NO, UNSURE, YES, command, hand_out, judge, lines, log_of, queue, study

from medreview.domain.decision import Kind
from medreview.domain.round import Purpose
from medreview.domain.sample import Sample
from medreview.domain.verdict import Reason
from medreview.review.cases import CaseIndex
from medreview.rounds.planting.wrong_answers import with_wrong_answer
from medreview.store.project import Project

ORGANS = ("liver", "spleen", "kidney", "pancreas")
BOX = {"box": [1, 1, 5, 5]}


def wrong(question, answer, **more):
    return with_wrong_answer(Sample(id="s", question=question, answer=answer, **more), "seed")


def choice(*options):
    return {"options": dict(zip("ABCD", options, strict=False)), "key": "A"}


@pytest.mark.parametrize(
    ("question", "answer", "more", "expected"),
    [
        ("Is there a mass?", "Yes.", {}, "No."),
        ("Is there a mass?", "no", {}, "yes"),
        ("Which side is the effusion on?", "Left", {}, "Right"),
        ("Where is the mass?", "right upper lobe", {}, "left upper lobe"),
        ("How many lesions are there?", "1", {}, "3"),
        ("What is the size of the mass?", "3.5 cm", {}, "7.0 cm"),
        ("Where?", "lung", choice("lung", "left lung", "None of the above", "liver"), "liver"),
        ("Volume?", "100 ml", choice("100 ml", "110 ml", "95 ml", "300 ml"), "300 ml"),
        ("What is abnormal?", "left effusion", {}, None),
        ("Where is the mass?", "right middle lobe", {}, None),
        ("Which rib is broken?", "5", {}, None),
        ("Which?", "All of the above", choice("All of the above", "liver"), None),
        ("Which?", "liver", choice("liver", "spleen") | {"keys": ["A", "B"]}, None),
        ("Which side?", "left", {"other_answers": ["both"]}, None),
        ("Is there a mass?", "yes", {"regions": [BOX]}, None),
        ("Which side?", "left", {"regions": [BOX | {"label": "left_lung"}]}, None),
        ("Is there a mass?", "yes", {"trace": [{"text": "A mass is seen, so yes."}]}, None),
        ("What size?", "8 mm", {"trace": [{"text": "It is 4 pixels of 2 mm: 8 mm."}]}, None),
    ],
)
def test_only_what_is_surely_wrong_and_not_betrayed(question, answer, more, expected):
    made = wrong(question, answer, images=[{"path": "a.png"}], **more)
    assert (made and made.given_answer) == expected
    assert made is None or made.answer == expected


def test_a_trace_argues_for_the_planted_answer():
    trace = [{"text": "The angle is blunt."}, {"text": "Left it is."}]
    made = wrong("Which side?", "left", trace=trace)
    assert [step.text for step in made.trace] == ["The angle is blunt.", "Right it is."]


def cases_study(folder):
    """Twenty scans with four questions each. Every answer is "yes", so a "no" was planted."""
    return study(
        folder,
        80,
        patient=lambda n: f"p{n // 4}",
        images=lambda n: [f"{n // 4}.png"],
        question=lambda n: f"Is the {ORGANS[n % 4]} in {n // 4}?",
    )


def careful(sample):
    return YES if sample.answer == "yes" else NO


def cases_in(path):
    with Project.open(path) as packet:
        index = CaseIndex(packet)
        return [
            [each.sample for each in packet.samples.each(index.members(n))]
            for n in range(1, index.of.max() + 1)
        ]


@pytest.mark.parametrize(("plan", "reads"), [({"size": 10, "whole_cases": True}, 40), ({}, 80)])
def test_planted_cases_look_like_any_other(tmp_path, plan, reads):
    (packet,) = hand_out(cases_study(tmp_path), "A", with_images=True, planted=0.1, **plan)
    cases, held = cases_in(packet), queue(packet)
    planted = [at for at, case in enumerate(cases) if any(each.answer == "no" for each in case)]
    assert Counter(each.sample.answer for each in held)["no"] == reads // 10
    assert {len(case) for case in cases} == {4}
    assert [each.sample.id for each in held] == [f"case {n + 1}" for n in range(len(held))]
    assert all(re.fullmatch("[0-9a-f]{32}", each.uid) for each in held)
    for at in planted:
        same_scan = [n for n, case in enumerate(cases) if n != at and case[0].images == cases[at][0].images]
        assert same_scan == [] if plan else at - same_scan[0] > 20 // 3
    assert not re.search(b"planted|filler", packet.read_bytes())


def test_no_twin_or_paraphrase_stands_beside_a_planted_answer(tmp_path):
    wordings = (
        "Is the liver large?",
        "is the liver large",
        "Does the liver look large?",
        "Is this a CT scan?",
    )
    path = study(
        tmp_path, 40, patient=None, images=lambda n: [f"{n // 4}.png"], question=lambda n: wordings[n % 4]
    )
    (packet,) = hand_out(path, "A", planted=0.3, size=5, whole_cases=True)
    on_liver = [[each.answer for each in case if "liver" in each.question] for case in cases_in(packet)]
    assert ["no"] in on_liver
    assert all(answers in (["no"], ["yes"] * 3) for answers in on_liver)


def test_planted_verdicts_change_nothing_but_the_readers_own_figures(tmp_path, capsys):
    results = {}
    for share in (0, 0.2):
        path = cases_study(tmp_path / str(share))
        packets = hand_out(path, "AB", size=30, planted=share, repeats=0.1)
        judge(packets[0], careful, seconds=12)
        judge(packets[1], YES, seconds=0.4)
        assert command(capsys, "merge", path, *packets, *packets)["added"] == 2 * (30 + 3)
        command(capsys, "export", path, path.with_name("out"))
        rows = {name: row["answer"] for name, row in lines(path.with_name("out") / "test.jsonl").items()}
        results[share] = command(capsys, "agreement", path), command(capsys, "estimate", path), rows
    (plain, *rest), (figures, *same) = results.values()
    assert rest == same and len(same[1]) == 30
    assert figures["observed"] == plain["observed"]
    first, second = figures["readers"]
    assert first["repeats"]["samples"] == 3 and first["warning"] is None
    assert (first["planted"]["caught"], second["planted"]["caught"], second["planted"]["samples"]) == (
        6,
        0,
        6,
    )
    assert second["planted"]["high"] == pytest.approx(
        1.96**2 / (6 + 1.96**2), abs=1e-4
    )  # Wilson, for 0 of 6.
    fast = "Check the work of B. Marked all 30 answers consistent. Too fast: typically 0.4 seconds a question"
    assert plain["warnings"] == [f"{fast}, over 30 reads."]
    assert figures["warnings"] == [f"{fast}, over 30 reads. Missed 6 of 6 planted errors."]
    command(capsys, "rounds", path, "--set-aside", "B")
    assert command(capsys, "agreement", path)["warnings"] == []


def test_uncertain_is_no_catch_and_a_wrong_original_is_left_out(tmp_path, capsys):
    path = cases_study(tmp_path)
    (packet,) = hand_out(path, "A", planted=0.05)
    with Project.open(path) as project:
        (given,) = project.rounds.assignments()
    doubted = next(each.sample.question for each in queue(path) if each.uid == given.uids(Purpose.PLANTED)[0])
    judge(
        packet,
        lambda sample: UNSURE if sample.answer == "no" else (NO if sample.question == doubted else YES),
    )
    command(capsys, "merge", path, packet)
    planted = command(capsys, "agreement", path)["readers"][0]["planted"]
    assert [planted[name] for name in ("caught", "uncertain", "samples", "left_out")] == [0, 3, 3, 1]


def test_a_slow_reader_who_passes_what_others_refute(tmp_path, capsys):
    path = study(tmp_path)
    packets = hand_out(path, "AB")
    judge(packets[0], lambda sample: NO if sample.task == "odd" else YES, seconds=9)
    judge(packets[1], YES, seconds=9)
    command(capsys, "merge", path, *packets)
    (warning,) = command(capsys, "agreement", path)["warnings"]
    assert warning.startswith("Check the work of B. Marked all 12 answers consistent. Passed 6 answers")


def test_an_identifier_on_a_planted_sample_bars_its_original(tmp_path, capsys):
    path = cases_study(tmp_path)
    (packet,) = hand_out(path, "A", size=10, planted=0.1)
    (planted,) = (each.sample for each in queue(packet) if each.sample.answer == "no")
    judge(packet, NO, only=[planted.id], reasons=(Reason.IDENTIFIER_VISIBLE,), correction={"answer": "maybe"})
    command(capsys, "merge", path, packet)
    assert [(each.kind, each.correction) for each in log_of(path)] == [(Kind.REPEAT, {})]
    command(capsys, "export", path, tmp_path / "out", "--unreviewed")
    exported = {row["question"] for row in lines(tmp_path / "out" / "test.jsonl").values()}
    assert exported and planted.question not in exported


def test_a_packet_written_again_is_the_same_and_a_later_part_is_planted_too(tmp_path, capsys):
    path = cases_study(tmp_path)
    first, _ = hand_out(path, "AB", size=20, planted=0.2)
    judge(first, careful)
    command(capsys, "merge", path, first)
    again, _ = hand_out(path, "AB", out="again", size=20, planted=0.2)
    assert log_of(again) == log_of(first)
    assert command(capsys, "merge", path, again)["added"] == 0
    command(capsys, "rounds", path, "--replace", "B", "C", "--out", tmp_path / "part")
    (part,) = (tmp_path / "part").glob("*.medreview")
    assert sum(each.sample.answer == "no" for each in queue(part)) == 4


def test_what_cannot_be_planted_is_said(tmp_path, capsys):
    path = study(tmp_path, answer="A long account.")
    assign = ("assign", path, "--readers", "A", "--out", tmp_path / "out", "--planted")
    assert "from 0 to 0.5" in command(capsys, *assign, "10")
    assert "Flags would tell" in command(capsys, *assign, "0.1", "--show-flags")
    assert "together: 0. That is fewer than the 3" in command(capsys, *assign, "0.25")["warnings"][0]
