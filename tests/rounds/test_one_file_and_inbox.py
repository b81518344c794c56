"""A packet as one file, and a reader's question on its way to the lead and back."""

import shutil
from dataclasses import replace
from zipfile import ZipFile

import pytest
from round_helpers import command, hand_out, judge, log_of, queue, study
from small_projects import picture_records, write_project

from medreview.domain.errors import MedReviewError
from medreview.rounds.packets import one_file
from medreview.rounds.packets.messages import ask_the_lead, take_replies
from medreview.rounds.packets.one_file import place_for_readers_files, unpack
from medreview.rounds.packets.reading import send_so_far
from medreview.rounds.packets.returns import read_work, write_return
from medreview.store.project import Project


@pytest.fixture
def sent(tmp_path, capsys):
    """The lead's project, and the first of two readers' files."""
    folder = tmp_path / "Jane Doe"
    folder.mkdir()
    path = write_project(folder, picture_records(folder))
    command(capsys, "assign", path, "--readers", "A,B", "--reads", 1, "--one-file", "--out", tmp_path / "out")
    return path, tmp_path / "out" / "A.medpacket"


def images_of(packet):
    return {each.dataset.locate(image.path) for each in queue(packet) for image in each.sample.images}


def test_one_file_stands_alone_and_keeps_the_work(sent, tmp_path, capsys):
    path, file = sent
    assert sorted(each.name for each in file.parent.iterdir()) == ["A.medpacket", "B.medpacket"]
    with ZipFile(file) as archive:
        assert len(archive.namelist()) == 2 + 2  # Only this reader's half of the pictures.
        assert not any(b"Jane Doe" in archive.read(name) for name in archive.namelist())
    packet = unpack(file)
    assert images_of(packet) == set(map(str, (packet.parent / "images").iterdir()))
    judge(packet)
    shutil.rmtree(packet.parent / "images")
    moved = file.rename(tmp_path / "attachment.zip")
    assert one_file.is_one_file(moved) and unpack(moved) == packet
    assert len(log_of(packet)) == len(list((packet.parent / "images").iterdir())) == 2
    assert place_for_readers_files(packet) == moved
    assert "as it went out" in command(capsys, "merge", path, moved)
    assert command(capsys, "merge", path, packet)["added"] == 2


@pytest.mark.parametrize(
    "name", ["../escape.png", "images/../../escape.png", "images/run.exe", "other.medreview"]
)
def test_a_file_that_no_packet_has_is_refused(sent, tmp_path, name):
    with ZipFile(sent[1], "a") as archive:
        archive.writestr(name, b"x")
    with pytest.raises(MedReviewError, match="files that no packet has"):
        unpack(sent[1])
    assert one_file.unpacked_packets() == []


def test_a_damaged_or_oversized_file_leaves_no_packet(sent, monkeypatch):
    file, whole = sent[1], sent[1].read_bytes()
    at = whole.rindex(b"IDAT")
    for damaged in (whole[: len(whole) // 2], whole[:at] + b"XXXX" + whole[at + 4 :], b""):
        file.write_bytes(damaged)
        with pytest.raises(MedReviewError, match="damaged or cut short"):
            unpack(file)
    file.write_bytes(whole)
    monkeypatch.setattr(one_file, "MOST_BYTES", 1000)
    with pytest.raises(MedReviewError, match="too large"):
        unpack(file)
    assert one_file.unpacked_packets() == []


def asked_in(packet, uid, text):
    with Project.open(packet) as project:
        ask_the_lead(project, uid, text)
        return send_so_far(project, packet)


def test_a_question_reaches_the_lead_and_the_reply_its_reader(tmp_path, capsys):
    path = study(tmp_path)
    first, second = hand_out(path, "AB", size=4, planted=0.25)
    planted = next(each for each in queue(first) if each.sample.answer == "no")
    returned = asked_in(first, planted.uid, "Which side?")
    merged = command(capsys, "merge", path, returned, first)
    assert (merged["questions"], merged["packets"][0]["finished"]) == (1, False)
    assert command(capsys, "merge", path, returned)["questions"] == 0
    (question,) = command(capsys, "inbox", path)["questions"]
    original = next(each.sample.id for each in queue(path) if each.sample.question == planted.sample.question)
    assert [question[name] for name in ("reader", "sample", "planted")] == ["A", original, True]
    assert "no question 2" in command(capsys, "inbox", path, "--reply", 2, "--text", "Hm")
    assert "empty" in command(capsys, "inbox", path, "--reply", 1, "--text", " ")
    after = command(capsys, "inbox", path, "--reply", 1, "--text", "The patient’s.")
    assert (after["waiting"], after["unwritten"]) == (0, 1)
    assert command(capsys, "inbox", path, "--out", tmp_path / "back")["unwritten"] == 0
    (file,) = (tmp_path / "back").iterdir()
    with pytest.raises(MedReviewError, match="Open the packet"):
        take_replies(file, [second, path])
    again, _ = hand_out(path, "AB", out="again", size=4, planted=0.25)
    for _ in range(2):
        assert take_replies(file, [second, first]) == (first, [planted.uid])
    for packet in (first, again):
        with Project.open(packet) as project:
            assert [each.text for each in project.rounds.messages()] == ["Which side?", "The patient’s."]
    assert command(capsys, "merge", path, first)["questions"] == 0


@pytest.mark.parametrize(
    "change", [{"replies_to": "x"}, {"entry_uid": "x"}, {"reader_id": "x"}, {"text": ""}]
)
def test_an_altered_question_is_refused(tmp_path, capsys, change):
    path = study(tmp_path)
    (packet,) = hand_out(path, "A")
    returned = asked_in(packet, queue(packet)[0].uid, "Why?")
    work = read_work(returned)
    write_return(returned, replace(work, questions=[replace(work.questions[0], **change)]))
    assert "damaged or was altered" in command(capsys, "merge", path, returned)
