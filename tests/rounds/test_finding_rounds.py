import pytest
from round_helpers import hand_out
from serial_helpers import EFFUSION, IMPORTED, SerialStudy

from medreview.domain.decision import Decision
from medreview.domain.verdict import Verdict
from medreview.evidence.reports import Change
from medreview.rounds.agreement.job import measure_agreement
from medreview.rounds.merging import merge_packets
from medreview.rounds.packets.reading import finish
from medreview.store.project import Project


def returned(study, packet, word):
    lead, study.path = study.path, packet
    study.change(EFFUSION, 2, word, reader=packet.stem)
    study.path = lead
    with Project.open(packet) as opened:
        return finish(opened)


@pytest.mark.parametrize("with_images", [False, True])
@pytest.mark.parametrize(("second", "status"), [(Change.WORSENED, "edited"), (Change.STABLE, "unresolved")])
def test_two_readers_courses_come_back_through_their_packets(tmp_path, with_images, second, status):
    study = SerialStudy(tmp_path)
    packets = hand_out(study.path, "AB", evidence=True, with_images=with_images)
    returns = [returned(study, *each) for each in zip(packets, (Change.WORSENED, second), strict=True)]
    with Project.open(study.path) as lead:
        merge_packets(lead, returns)
        assert measure_agreement(lead).evidence
    assert study.items()[EFFUSION]["status"] == status
    if status == "edited":
        assert study.export()["class"]["answer"] == "worsened"


def test_a_read_comes_back_with_the_edit_that_its_reader_saw(tmp_path):
    study = SerialStudy(tmp_path)
    lead, (packet,) = study.path, hand_out(study.path, "A", evidence=True)
    study.path = packet
    study.change(EFFUSION, 2, Change.WORSENED, reader="A")
    study.path = lead
    with Project.open(packet) as opened:
        (edit,) = opened.evidence.log()
        asked = opened.samples.each(opened.samples.numbers())
        uid = next(each.uid for each in asked if each.sample.question == IMPORTED["yes"][1])
        read = Decision(uid, edit.reader_id, Verdict.CONSISTENT, edits_seen=(edit.version,), answer_kept=True)
        opened.decisions.append(read)
        its_return = finish(opened)
    with Project.open(lead) as project:
        merge_packets(project, [its_return])
    row = study.export()["yes"]
    assert (row["answer"], row["verified_by"]) == ("No", "read")
