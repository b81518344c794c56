"""Of 400 samples the first 40 are flagged and wrong, and so is every tenth of the rest."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from evidence_helpers import MASKS, Study
from round_helpers import NO, UNSURE, YES, command, hand_out, judge, log_of, queue, study

from medreview.__main__ import main
from medreview.domain.decision import Kind
from medreview.domain.flag import AUDIT, Flag, Severity
from medreview.rounds.chances import numbers_with
from medreview.store.project import Project

LONG_AGO, LATER = "2001-01-01T00:00:00+00:00", "2999-01-01T00:00:00+00:00"
SUSPECTS = {f"s{n}" for n in range(40)}
WRONG = SUSPECTS | {f"s{n}" for n in range(40, 400, 10)}


def truly(sample):
    return NO if sample.id in WRONG else YES


def ids_in(packet):
    return {each.sample.id for each in queue(packet)}


@pytest.fixture
def path(tmp_path):
    path = study(tmp_path, 400)
    with Project.open(path) as project:
        places = list(project.samples.places(project.samples.numbers_as_imported()[:40]))
        flags = [Flag(each.uid, "odd", Severity.ERROR, "Odd.") for each in places]
        project.flags.replace(AUDIT, places[0].dataset_id, flags)
    return path


@pytest.fixture
def play(path, capsys):
    def round_of(out, *flags, verdict=truly, only=None):
        command(capsys, "assign", path, "--readers", "A", "--out", path.parent / out, *flags)
        packet = path.parent / out / "A.medreview"
        with Project.open(packet) as opened:
            round_id = opened.packet.round_id
        judge(packet, verdict, only, round_id=round_id)
        command(capsys, "merge", path, packet)
        return ids_in(packet)

    return round_of


def test_suspects_are_weighed_by_their_chance_and_hidden_among_the_rest(path, play, capsys):
    read = play("one", "--suspects", 40, "--size", 90)
    assert (len(read), read >= SUSPECTS) == (130, True)
    with Project.open(path) as project:
        chances = project.rounds.all()[0].design["chances"]
    assert [(each["chance"], len(numbers_with(each))) for each in chances] == [(1, 40), (0.25, 360)]
    packet = path.parent / "one" / "A.medreview"
    with Project.open(packet) as opened:
        assert (opened.rounds.all()[0].design, opened.flags.doubted()) == ({}, {})
    assert {each.sample.id for each in queue(packet)[:40]} - SUSPECTS

    found, wrong = command(capsys, "estimate", path), len(read & WRONG - SUSPECTS)
    assert found["wrong"]["value"] == pytest.approx((40 + 4 * wrong) / 400)
    assert found["remaining"]["value"] == pytest.approx(3 * wrong / (400 - 40 - wrong))
    assert found["wrong"]["low"] < 76 / 400 < found["wrong"]["high"]
    assert command(capsys, "agreement", path)["error_rates"] == []
    command(capsys, "export", path, path.parent / "v1", "--release", "v1")
    methods = (path.parent / "v1" / "release.json").read_text()
    assert "130 of 400 samples that had no read: the 40 most suspect" in methods
    assert ", and 90 more drawn at random (seed 0)." in methods


def test_suspects_or_picks_alone_say_nothing(path, play, capsys):
    play("one", "--suspects", 40)
    judge(path, truly, only={f"s{n}" for n in range(40, 140)})
    found = command(capsys, "estimate", path)
    assert found["wrong"] == found["remaining"] == {"value": None, "low": None, "high": None}
    assert found["notes"][0].startswith("Nothing can be said")
    assert {each["next"] for each in found["tasks"]} == {"read more"}


def test_picks_before_a_draw_count_only_for_themselves(path, play, capsys):
    judge(path, NO, only=SUSPECTS, made_at=LONG_AGO)
    read = play("one", "--size", 100) - SUSPECTS
    expected = (40 + 360 * len(read & WRONG) / len(read)) / 400
    assert command(capsys, "estimate", path)["wrong"]["value"] == pytest.approx(expected)


def test_a_hunt_after_a_draw_mends_errors_and_adds_none(path, play, capsys):
    read = play("one", "--size", 100)
    before = command(capsys, "estimate", path)
    judge(path, NO, only=SUSPECTS - read, made_at=LATER)
    after = command(capsys, "estimate", path)
    assert before["wrong"]["value"] == after["wrong"]["value"] == pytest.approx(len(read & WRONG) / 100)
    assert after["remaining"]["value"] < before["remaining"]["value"] - 0.04


def test_suspects_do_not_leak_into_an_unfinished_draw(path, play, capsys):
    play("one", only={f"s{n}" for n in range(300, 400)})
    play("two", "--suspects", 40)
    assert command(capsys, "agreement", path)["error_rates"][0]["value"] == pytest.approx(0.1)
    found = command(capsys, "estimate", path)
    assert (found["wrong"]["value"], found["waiting"]) == (pytest.approx(76 / 400), 260)


def test_each_task_is_told_what_it_needs_and_gets_it(path, play, capsys):
    first = play("one", "--size", 60)
    even, odd = command(capsys, "estimate", path, "--limit", 0.02)["tasks"]
    assert (even["next"], odd["task"]) == ("mend or drop", "odd")
    second = play("two", "--task", "odd")
    assert (len(second | {each for each in first if int(each[1:]) % 2}), second & first) == (200, set())
    odd = command(capsys, "estimate", path, "--limit", 0.02)["tasks"][1]
    assert (odd["next"], odd["wrong"]) == ("ready", {"value": 0.1, "low": 0.1, "high": 0.1})


def test_a_lost_packet_comes_out_the_same_until_its_round_is_read(path, play):
    first = play("one", "--suspects", 10, only={f"s{n}" for n in range(20)})
    assert play("again", "--suspects", 10) == first
    assert play("next", "--suspects", 10) <= SUSPECTS - first


def test_uncertain_reads_ask_for_a_ruling(path, play, capsys):
    play("one", verdict=lambda sample: UNSURE if sample.id in SUSPECTS else YES)
    found = command(capsys, "estimate", path)
    assert (found["wrong"], found["undecided"]) == ({"value": 0, "low": 0, "high": 0.1}, 40)
    assert {each["next"] for each in found["tasks"]} == {"adjudicate"}


def test_a_draw_from_a_filter_stands_for_nothing_else(path, capsys):
    (packet,) = hand_out(path, "A", among=list(range(1, 61)), size=50)
    judge(packet, truly)
    command(capsys, "merge", path, packet)
    found = command(capsys, "estimate", path)
    assert (found["wrong"]["value"], found["random_reads"]) == (None, 0)
    assert "count only for themselves" in found["notes"][-1]


def test_a_draw_with_no_recorded_chances_is_traced_to_its_pool(path, play, capsys):
    read = play("one", "--size", 100)
    with Project.open(path) as project, project._database.writing() as connection:
        connection.exec_driver_sql("UPDATE round SET design = json_remove(design, '$.chances')")
    assert command(capsys, "estimate", path)["wrong"]["value"] == pytest.approx(len(read & WRONG) / 100)
    later = path.parent / "later.jsonl"
    later.write_text("\n".join(f'{{"question": "Late {n}?", "answer": "no"}}' for n in range(50)))
    command(capsys, "import", path, later)
    found = command(capsys, "estimate", path)
    assert (found["wrong"]["value"], found["unreached"]) == (None, 50)
    assert command(capsys, "estimate", path, "--dataset", "samples")["random_reads"] == 100


@pytest.mark.parametrize("version", [1, 2])
def test_older_projects_are_estimated(version, tmp_path, capsys):
    shutil.copytree(Path(__file__).parents[1] / "store" / f"format_{version}", tmp_path / "old")
    found = command(capsys, "estimate", tmp_path / "old" / "study.medreview")
    assert found["random_reads"] + found["waiting"] > 0


def test_refusals(path, tmp_path, capsys):
    plan = ("--readers", "A", "--out", tmp_path / "out")
    assert "from 1 to 400 suspects" in command(capsys, "assign", path, *plan, "--suspects", 401)
    assert "Flags would tell" in command(capsys, "assign", path, *plan, "--suspects", 4, "--show-flags")
    assert "no task 'none'" in command(capsys, "assign", path, *plan, "--task", "none")
    assert "Run the audit" in command(capsys, "assign", study(tmp_path / "plain"), *plan, "--suspects", 2)
    assert "fraction of 1" in command(capsys, "estimate", path, "--limit", 5)


def test_what_evidence_settles_counts_for_itself(tmp_path, capsys):
    study = Study(tmp_path)
    with study.project:
        study.approve(*MASKS)
        path = study.project.path
        assert command(capsys, "estimate", path)["wrong"]["value"] is None  # One of the five needs a read.
        study.read("prose")
    found = command(capsys, "estimate", path)
    assert (found["wrong"]["value"], found["remaining"]["high"], found["random_reads"]) == (0.2, 0, 0)


def test_a_dropped_task_leaves_the_estimate_and_a_note_says_so(path, play, capsys):
    even = {each for each in play("one", "--size", 100) if int(each[1:]) % 2 == 0}
    command(capsys, "fix", path, "--task", "odd", "--drop")
    found = command(capsys, "estimate", path)
    assert (found["samples"], found["wrong"]["value"]) == (200, pytest.approx(len(even & WRONG) / len(even)))
    assert f"Reads of {100 - len(even)} samples went with a fix" in found["notes"][-1]


@pytest.mark.parametrize("fix", [("--drop",), ("--reword", "Question {n}?", "Is it so in {n}?")])
def test_fixing_what_a_draw_found_wrong_clears_no_other_sample(path, play, capsys, fix):
    wrong = play("one", "--size", 60) & WRONG
    command(capsys, "fix", path, *(f"--id={each}" for each in wrong), *fix)
    found, rate = command(capsys, "estimate", path), len(wrong) / 60
    left = 340 if fix == ("--drop",) else 340 + len(wrong)
    assert (found["samples"], found["unread"]) == (left + 60 - len(wrong), left)
    assert found["wrong"]["value"] == pytest.approx(rate)
    assert found["remaining"]["value"] == pytest.approx(rate * left / found["samples"])
    assert sum(each["random_reads"] for each in found["tasks"]) == 60
    for flags in ((), ("--dataset", "samples")):
        assert command(capsys, "agreement", path, *flags)["error_rates"][0]["value"] == pytest.approx(rate)
    command(capsys, "export", path, path.parent / "v1", "--release", "v1")
    methods = (path.parent / "v1" / "release.json").read_text()
    assert f"was wrong in {len(wrong)} of 60 decided samples" in methods
    assert f"{60 - len(wrong)} of them in this dataset and not changed or dropped since" in methods


def test_a_sample_that_is_read_before_and_after_a_fix_counts_once(path, play, capsys):
    play("one")
    command(capsys, "fix", path, "--task", "even", "--reword", "Question {n}?", "Is it so in {n}?")
    play("two", verdict=YES, only={f"s{n}" for n in range(0, 400, 2)})
    rate = command(capsys, "agreement", path)["error_rates"][0]
    assert (rate["value"], rate["samples"]) == (76 / 400, 400)
    found = command(capsys, "estimate", path)
    assert (found["samples"], found["wrong"]["value"]) == (400, 76 / 400)


def test_dropping_unread_samples_too_does_not_hide_what_a_draw_found(path, play, capsys):
    read = play("one", "--size", 60)
    unread = [f"s{n}" for n in range(400) if f"s{n}" not in read][-100:]
    command(capsys, "fix", path, *(f"--id={each}" for each in [*(read & WRONG), *unread]), "--drop")
    found, rate = command(capsys, "estimate", path), len(read & WRONG) / 60
    assert found["remaining"]["value"] == pytest.approx(rate * 240 / found["samples"])


def test_reads_from_before_a_rewording_are_told_apart(path, play, capsys):
    play("one")
    command(capsys, "fix", path, "--reword", "Question {n}?", "Is it so in {n}?")
    main(["estimate", str(path)])
    assert "0 of 200 drawn and read, and 200 that a fix has since changed" in capsys.readouterr().out


def test_after_a_dropout_no_more_reads_are_advised_than_can_be_drawn(path, capsys):
    steady, _ = hand_out(path, "AB")
    judge(steady, truly)
    command(capsys, "merge", path, steady)
    assert {each["next"] for each in command(capsys, "estimate", path)["tasks"]} == {"finish the round"}
    command(capsys, "rounds", path, "--close", 1)
    assert command(capsys, "estimate", path)["wrong"]["value"] == 76 / 400


def test_rulings_on_a_careless_readers_disputes_do_not_become_the_whole_draw(path, capsys):
    careful, careless = hand_out(path, "AB", size=100)
    judge(careful, truly)
    judge(careless)
    command(capsys, "merge", path, careful, careless)
    wrong = ids_in(careful) & WRONG
    settles = tuple(each.id for each in log_of(path))
    judge(path, NO, only=wrong, kind=Kind.ADJUDICATION, settles=settles)
    command(capsys, "rounds", path, "--set-aside", "B")
    assert command(capsys, "estimate", path)["wrong"]["value"] == pytest.approx(len(wrong) / 100)


def test_no_read_stands_for_what_a_draw_skipped_because_of_a_read_set_aside(path, play, capsys):
    judge(path, only=SUSPECTS, reader="Careless", made_at=LONG_AGO)
    play("one", "--task", "odd", "--size", 50)
    command(capsys, "rounds", path, "--set-aside", "Careless")
    odd = command(capsys, "estimate", path)["tasks"][1]
    assert (odd["unreached"], odd["wrong"]["value"]) == (20, None)


def test_a_cancelled_draw_leaves_the_next_to_stand_for_the_rest(path, play, capsys):
    play("one", verdict=NO, only=SUSPECTS)
    command(capsys, "rounds", path, "--cancel", 1)
    even = play("two", "--task", "even", "--size", 90)
    found = command(capsys, "estimate", path)["tasks"][0]
    assert found["wrong"]["value"] == pytest.approx((20 + 180 * len(even & WRONG) / 90) / 200)


def test_each_sample_of_a_whole_case_has_the_chance_of_its_case(tmp_path, capsys):
    """Ten patients have 4 samples on two scans, and ten have 2 on one."""
    path = study(tmp_path, 60, patient=lambda n: f"p{n // 4}" if n < 40 else f"q{n // 2}")
    (packet,) = hand_out(path, "A", size=5, whole_cases=True)
    drawn = Counter(each.sample.patient for each in queue(packet))
    assert len(drawn) == 5
    assert all(count == (4 if patient.startswith("p") else 2) for patient, count in drawn.items())
    with Project.open(path) as project:
        (chance,) = project.rounds.all()[0].design["chances"]
    assert (chance["chance"], len(numbers_with(chance))) == (5 / 20, 60)
    judge(packet)
    command(capsys, "merge", path, packet)
    # Wilson's upper limit for none in 6 is 39%. Five cases cannot say more than that.
    assert command(capsys, "estimate", path)["wrong"]["high"] > 0.39 * (60 - drawn.total()) / 60
    command(capsys, "export", path, tmp_path / "v1", "--release", "v1")
    assert "a random draw of 5 from 20 whole cases" in (tmp_path / "v1" / "release.json").read_text()
