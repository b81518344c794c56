"""Readers who are misnamed, careless or gone, and rounds that are ended early."""

import json

import pytest
from evidence_helpers import Study
from round_helpers import NO, YES, command, hand_out, judge, lines, log_of, queue, study
from test_evidence_rounds import approving, check

from medreview.domain.verdict import Reason
from medreview.store.project import Project

EVERY, FIRST_FOUR = {f"s{n}" for n in range(12)}, {"s0", "s1", "s2", "s3"}


@pytest.fixture
def path(tmp_path):
    return study(tmp_path)


@pytest.fixture
def rounds(path, capsys):
    return lambda *flags: command(capsys, "rounds", path, *flags)


@pytest.fixture
def read(path, capsys):
    def read_and_merge(packet, verdict=YES, only=None, **more):
        judge(packet, verdict, only, **more)
        return command(capsys, "merge", path, packet)

    return read_and_merge


@pytest.fixture
def give(path, rounds):
    def packet_for(*flags):
        (part,) = rounds(*flags, "--out", path.parent / "later")["parts"]
        (file,) = part["packets"].values()
        return path.parent / file

    return packet_for


@pytest.fixture
def exported(path, capsys, tmp_path_factory):
    def ids(*flags):
        folder = tmp_path_factory.mktemp("export")
        command(capsys, "export", path, folder, *flags)
        return set(lines(folder / "test.jsonl")) if (folder / "test.jsonl").exists() else set()

    return ids


def ids_in(packet):
    return {each.sample.id for each in queue(packet)}


def test_a_packet_that_is_out_merges_under_the_new_name(path, rounds, read, capsys):
    misspelt, _ = hand_out(path, ["Anm", "Ben"])
    rounds("--rename", "anm", "Ann")
    assert read(misspelt, only=FIRST_FOUR)["packets"][0]["reader"] == "Ann"
    table = path.parent / "verdicts.csv"
    table.write_text("sample,reader,verdict\ns4,Anm,consistent\n")
    assert command(capsys, "decisions", path, table)["readers"] == ["Ann"]
    judge(path, only={"s5"}, reader="Anm")
    (only,) = rounds()["rounds"]
    assert [(each["name"], each["done"]) for each in only["readers"]] == [("Ann", 6), ("Ben", 0)]
    assert "another reader" in rounds("--rename", "Ben", "Ann")
    assert "was renamed Ann" in command(
        capsys, "assign", path, "--readers", "Anm", "--out", path.parent / "x"
    )


def test_a_reader_who_is_set_aside_has_no_vote_until_brought_back(path, rounds, read, give, exported, capsys):
    careful, careless = hand_out(path, "AB")
    read(careful)
    read(careless, NO, note="careless")
    log = log_of(path)
    listed = rounds("--set-aside", "B", "--why", "Too fast")
    assert [(each["reads"], each["why"]) for each in listed["set_aside"]] == [(12, "Too fast")]
    assert (listed["rounds"][0]["stranded"], exported()) == (12, set())
    assert [each["name"] for each in command(capsys, "agreement", path)["readers"]] == ["A"]
    assert command(capsys, "estimate", path)["wrong"] == {"value": 0, "low": 0, "high": 0}
    assert "is set aside" in command(capsys, "assign", path, "--readers", "B", "--out", path.parent / "x")
    command(capsys, "export", path, path.parent / "accounts")
    assert not any("careless" in each.read_text() for each in (path.parent / "accounts").glob("*.*"))
    assert log_of(path) == log
    read(give("--hand-over", "B", "C"))
    assert exported() == EVERY
    rounds("--bring-back", "B")
    assert exported() == set()


def test_an_identifier_bars_its_sample_whoever_saw_it(path, rounds, read, exported):
    careful, careless = hand_out(path, "AB")
    read(careful)
    read(careless, NO, only={"s0"}, reasons=(Reason.IDENTIFIER_VISIBLE,))
    rounds("--set-aside", "B")
    rounds("--close", "1")
    assert exported() == EVERY - {"s0", "s1"}  # The two share their image.


def test_a_dropouts_samples_go_to_another_and_a_late_return_still_votes(path, rounds, read, give, exported):
    steady, dropout = hand_out(path, "AB")
    read(steady)
    read(dropout, only=FIRST_FOUR)
    assert "Name somebody else" in rounds("--hand-over", "B", "A", "--out", path.parent / "later")
    packet = give("--hand-over", "B", "C:resident")
    assert (packet.name, ids_in(packet)) == ("C - Round 1 part 2.medreview", EVERY - FIRST_FOUR)
    assert "no sample that needs" in rounds("--hand-over", "B", "D", "--out", path.parent / "later")
    read(packet)
    assert ([each["state"] for each in rounds()["rounds"]], exported()) == (["finished"], EVERY)
    assert read(dropout, NO, only={"s7"})["added"] == 1
    assert exported() == EVERY - {"s7"}
    hand_out(path, "A", out="next", size=2)
    assert rounds()["rounds"][0]["name"] == "Round 2"


def test_a_reader_of_the_round_takes_over_only_what_they_do_not_have(path, rounds, give):
    first, second, _ = hand_out(path, "ABC", reads_per_sample=2)
    assert ids_in(give("--hand-over", "A", "B")) == ids_in(first) - ids_in(second)
    assert ids_in(give("--hand-over", "A", "C")) == ids_in(first) & ids_in(second)


def test_a_reader_is_replaced_or_added_and_a_lost_packet_is_written_again(path, rounds, read, give):
    first, _ = hand_out(path, "AB", reads_per_sample=1, instructions="Look closely.")
    read(first)
    replacement = give("--replace", "A", "C")
    assert ids_in(replacement) == ids_in(first)
    with Project.open(replacement) as packet:
        assert (packet.decisions.log(), packet.rounds.all()[0].instructions) == ([], "Look closely.")
    assert len(queue(give("--add", "D"))) == 6
    assert "already reads" in rounds("--add", "B", "--out", path.parent / "later")
    replacement.unlink()
    assert read(give("--again", "C"))["added"] == 6


def test_a_third_read_goes_only_where_two_disagree(path, rounds, read, give, exported, capsys):
    first, second = hand_out(path, "AB")
    read(first)
    read(second, lambda sample: NO if sample.id in FIRST_FOUR else YES)
    judge(path, only={"s0"}, reader="C")  # It has three reads already.
    assert rounds()["rounds"][0]["split"] == 3
    assert "Name somebody else" in rounds("--third-read", "A", "--out", path.parent / "later")
    third = give("--third-read", "C")
    assert (ids_in(third), log_of(third), rounds()["rounds"][0]["split"]) == ({"s1", "s2", "s3"}, [], 0)
    assert command(capsys, "estimate", path)["wrong"]["high"] == 3 / 12
    read(third, lambda sample: NO if sample.id == "s3" else YES)
    assert exported("--rule", "majority") == EVERY - {"s3"}
    (rate, *_) = command(capsys, "agreement", path)["error_rates"]
    assert (rate["value"], rate["samples"]) == (1 / 12, 12)


@pytest.mark.parametrize(("end", "random_reads"), [("--close", 4), ("--cancel", 0)])
def test_an_ended_round_loses_no_read(path, rounds, read, exported, capsys, end, random_reads):
    first, second = hand_out(path, "AB")
    read(first, only=FIRST_FOUR)
    rounds(end, "Round 1")
    assert exported() == FIRST_FOUR
    assert command(capsys, "estimate", path)["random_reads"] == random_reads
    assert "Reopen it first" in rounds("--add", "C", "--out", path.parent / "later")
    assert read(second, NO, only={"s0"})["added"] == 1
    assert exported() == FIRST_FOUR - {"s0"}
    hand_out(path, "AB", out="again")
    assert ([each["state"] for each in rounds()["rounds"]], exported()) == (["under way"], set())


def test_evidence_is_set_aside_and_handed_over(tmp_path, capsys):
    lead = Study(tmp_path)
    with lead.project:
        path = lead.project.path
        first, second = hand_out(path, "AB", evidence=True)
        command(capsys, "merge", path, check(first, approving()), check(second, approving(liver="rejected")))
        assert command(capsys, "rounds", path)["rounds"][0]["split"] == 1
        assert command(capsys, "rounds", path, "--set-aside", "B")["set_aside"][0]["item_decisions"] == 4
        assert {each["why"] for each in lead.items().values()} == {"fewer reads than planned"}
        (part,) = command(capsys, "rounds", path, "--hand-over", "B", "C", "--out", tmp_path / "c")["parts"]
        assert (part["items"], part["cases"]) == (4, 1)
        packet = (tmp_path / part["packets"]["C"]).rename(tmp_path / "c" / "C.medreview")
        command(capsys, "merge", path, check(packet, approving()))
        assert lead.export()["count"] == ("3", "evidence")


def test_a_plan_is_sized_by_an_assumed_pace_and_then_by_the_measured_one(tmp_path, capsys):
    path = study(tmp_path, 60)
    plan = ("assign", path, "--readers", "A,B", "--out", tmp_path / "out", "--repeats", 0.1, "--dry-run")
    size = command(capsys, *plan)
    assert (size["size"], size["hours"], size["timed_reads"]) == (60, pytest.approx(2 * 66 * 30 / 3600), 0)
    assert (command(capsys, "rounds", path)["rounds"], (tmp_path / "out").exists()) == ([], False)
    judge(path, reader="Steady", seconds=12)
    judge(path, reader="Hasty", seconds=0.4)
    command(capsys, "rounds", path, "--set-aside", "Hasty")
    assert command(capsys, *plan)["hours"] == pytest.approx(2 * 66 * 12 / 3600)


def test_a_release_counts_a_hand_over_as_part_of_its_draw(path, rounds, read, give, capsys):
    steady, careless = hand_out(path, "AB", size=8)
    read(steady)
    read(careless)
    rounds("--set-aside", "B")
    read(give("--hand-over", "B", "C"))
    command(capsys, "export", path, path.parent / "v1", "--release", "v1")
    methods = json.dumps(json.loads((path.parent / "v1" / "release.json").read_text()))
    assert "a random draw of 8 from 12" in methods
    assert "filtered" not in methods


def test_refusals(path, rounds, capsys):
    assert "This project has: none" in rounds("--cancel", "1")
    (packet,) = hand_out(path, "A")
    hand_out(path, "B", out="second")
    assert "There is no reader 'Z'" in rounds("--set-aside", "Z")
    assert "Say which round" in rounds("--add", "C", "--out", path.parent / "later")
    assert "--out" in rounds("--add", "C", "--round", "2")
    assert "does not read in Round 2" in rounds("--replace", "A", "C", "--round", "2")
    assert "needs a name" in rounds("--rename", "A", " ")
    assert "Nothing was changed" in rounds("--cancel", "1", "--dry-run")
    assert "reader's packet" in command(capsys, "rounds", packet)
    assert {each["state"] for each in rounds()["rounds"]} == {"under way"}


def test_a_fix_takes_nothing_off_the_progress_of_a_reader_set_aside(tmp_path, capsys):
    path = study(tmp_path)
    (packet,) = hand_out(path, ["Ann"])
    judge(packet)
    command(capsys, "merge", path, packet)
    command(capsys, "fix", path, "--task", "odd", "--drop")
    (reader,) = command(capsys, "rounds", path, "--set-aside", "Ann")["rounds"][0]["readers"]
    assert (reader["done"], reader["given"]) == (12, 12)
