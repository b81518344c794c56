import json
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from evidence_helpers import MASKS, TUMOURS, Study
from round_helpers import command, hand_out, judge, study

from medreview.checking.listing import list_evidence
from medreview.checking.tables import take_table
from medreview.domain.decision import Kind
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import FindingEdit, ItemDraft, MaskEdit
from medreview.imaging.mask_overlap import dice, majority
from medreview.imaging.masks import read_mask
from medreview.imaging.readers import read_image
from medreview.rounds.agreement.job import measure_agreement
from medreview.rounds.merging import merge_packets, round_progress
from medreview.rounds.packets.reading import finish, loose_ends
from medreview.rounds.packets.returns import read_work, write_return
from medreview.store.project import Project

DATA = Path(__file__).parents[3] / "shared" / "data"
LIDC = DATA / "deeptumorvqa" / "ct" / "LIDC-IDRI-0001"


@pytest.fixture
def lead(tmp_path):
    lead = Study(tmp_path)
    yield lead
    lead.project.close()


def check(path, verdicts):
    """By mask, a verdict, or the file of an edit. Returns the file to send back."""
    with Project.open(path) as packet:
        ids = {each["name"]: each["id"] for each in list_evidence(packet).items}
        rows = [
            f"{ids[name]},{path.stem},{f'edited,{each}' if isinstance(each, Path) else f'{each},'}"
            for name, each in verdicts.items()
        ]
        path.with_suffix(".csv").write_text("\n".join(["item,reader,verdict,file", *rows]))
        take_table(packet, path.with_suffix(".csv"))
        return finish(packet)


def approving(**others):
    return dict.fromkeys(MASKS, "approved") | others


def tumours(lead, name, blocks):
    return lead.folder / lead.write_mask(f"{name}.nii.gz", blocks)


@pytest.mark.parametrize("with_images", [False, True])
def test_two_readers_settle_samples_through_their_packets(lead, with_images):
    first, second = hand_out(lead.project.path, "AB", evidence=True, with_images=with_images)
    report = merge_packets(lead.project, [check(first, approving())])
    assert str(report) == "A: 4 of 4 items checked, finished.\nNew decisions: 4."
    assert [(each.read, each.assigned) for each in round_progress(lead.project)] == [(4, 4), (0, 4)]
    assert {each["why"] for each in lead.items().values()} == {"fewer reads than planned"}
    assert lead.export() == {}
    merge_packets(lead.project, [check(second, approving())])
    assert lead.export()["count"] == ("3", "evidence")


def test_edits_that_give_the_same_answers_agree_in_any_order_of_merging(tmp_path):
    taken = set()
    for turn, order in enumerate(permutations(range(2))):
        lead = Study(tmp_path / str(turn))
        edits = [TUMOURS[:2], [TUMOURS[0], (18, 23, 6, 11, 14, 17)]]
        returns = [
            check(packet, approving(liver_tumor=tumours(lead, packet.stem, blocks)))
            for packet, blocks in zip(hand_out(lead.project.path, "AB", evidence=True), edits, strict=True)
        ]
        assert [merge_packets(lead.project, [returns[at]]).added for at in (*order, 0)] == [4, 4, 0]
        assert lead.export()["count"] == ("2", "evidence")
        figures = measure_agreement(lead.project).evidence
        # 600 voxels, and 575 of them.
        assert (figures.dice.value, figures.dice.n) == (pytest.approx(2 * 575 / 1175), 1)
        assert figures.volume_difference.value == pytest.approx(25 / 587.5)
        taken.update(file.read_bytes() for file in (lead.folder / "out").rglob("*.nii.gz"))
        lead.project.close()
    assert len(taken) == 1


def test_agreement_on_approval_counts_the_items_that_both_decided(lead, capsys):
    first, second = hand_out(lead.project.path, "AB", evidence=True)
    some = {"liver": "approved", "spleen": "rejected", "liver_tumor": "approved"}
    merge_packets(lead.project, [check(first, approving()), check(second, some)])
    figures = command(capsys, "agreement", lead.project.path)["evidence"]
    assert (figures["items"], figures["approval"]["n"]) == (4, 3)
    assert figures["approval"]["value"] == pytest.approx(2 / 3)
    assert figures["dice"] == {"value": None, "low": None, "high": None, "n": 0}


def test_a_packet_holds_its_readers_own_decisions_and_nobody_elses(lead):
    lead.take(("liver", "A", "rejected"), ("spleen", "B", "rejected"))
    first, _ = hand_out(lead.project.path, "AB", evidence=True, with_images=True)
    with Project.open(first) as packet:
        assert [each.item_id for each in packet.evidence.log()] == [lead.items()["liver"]["id"]]
    merge_packets(lead.project, [check(first, {"liver": "approved"})])
    assert lead.items()["liver"]["why"] == "fewer reads than planned"  # And not decided twice.


def test_finish_lists_the_items_that_are_left_and_asks_for_no_read(lead):
    (path,) = hand_out(lead.project.path, "A", evidence=True)
    check(path, {"liver": "approved", "spleen": "uncertain"})
    with Project.open(path) as packet:
        liver = lead.items()["liver"]["id"]
        packet.evidence.save_draft(ItemDraft(liver, packet.packet.reader_id, "", note="Look again"))
        ends = loose_ends(packet)
    assert {each.item.name for each in ends.unchecked} == {"liver_tumor", "colon_lesion"}
    assert ([each.item.name for each in ends.item_drafts], ends.unread) == (["liver"], [])


def test_a_question_that_is_read_along_the_way_counts_as_a_read(lead):
    (path,) = hand_out(lead.project.path, "A", evidence=True)
    judge(path, only=["prose"])
    merge_packets(lead.project, [path])
    assert lead.export() == {"prose": ("Smooth", "read")}


@pytest.mark.parametrize(
    "change",
    [
        {"reader_id": "somebody else"},
        {"item_id": "m000000000000000-00000000"},
        {"kind": Kind.ADJUDICATION},
        {"settles": ("x",)},
        {"round_id": "another"},
        {"replaces": "unknown"},
        {"seconds": -1.0},
        {"regardless": ("no such sample",)},
        {"edit": FindingEdit({})},
        {"edit": MaskEdit((0, 0, 0), (8, 8, 8), "AAAA")},
        {"edit": MaskEdit((0, 0, 0), (10**6, 10**6, 8), "AAAA")},
    ],
)
def test_a_decision_that_the_reader_could_not_have_made_refuses_the_file(lead, change):
    (path,) = hand_out(lead.project.path, "A", evidence=True)
    returned = check(path, {"liver": "approved", "liver_tumor": tumours(lead, "new", TUMOURS[:1])})
    work = read_work(returned)
    sound, altered = work.item_decisions
    write_return(returned, replace(work, item_decisions=[sound, replace(altered, **change)]))
    with pytest.raises(MedReviewError, match="was refused"):
        merge_packets(lead.project, [returned])
    assert lead.project.evidence.log() == []


def test_a_packet_for_reads_takes_no_decision_on_evidence(lead):
    (path,) = hand_out(lead.project.path, "A")
    with pytest.raises(MedReviewError, match="not for evidence"):
        check(path, {"liver": "approved"})


def test_what_cannot_go_with_evidence_is_refused(lead, tmp_path, capsys):
    plan = ("--readers", "A", "--out", tmp_path / "packets", "--evidence")
    assert "no repeats" in command(capsys, "assign", lead.project.path, *plan, "--answer-first")
    assert "1 to 1 cases" in command(capsys, "assign", lead.project.path, *plan, "--size", 2)
    assert "rests on evidence" in command(capsys, "assign", study(tmp_path / "plain"), *plan)


@pytest.mark.skipif(not LIDC.is_dir(), reason="The real data is not here.")
def test_four_radiologists_outlines_give_their_known_dice_and_consensus(tmp_path, capsys):
    expected = json.loads((DATA / "more" / "expected.json").read_text())["lidc_readers"]
    tumour, path = LIDC / "segmentations" / "lung_tumor.nii.gz", tmp_path / "study.medreview"
    image = {"path": str(LIDC / "ct.nii.gz"), "masks": {"lung_tumor": str(tumour)}}
    sample = {"id": "a", "images": [image], "question": "How many tumors are in the lung?", "answer": "1"}
    (tmp_path / "questions.jsonl").write_text(json.dumps(sample))
    command(capsys, "import", path, tmp_path / "questions.jsonl")
    files = {name: DATA / "more" / "lidc_readers" / f"reader{name}.nii.gz" for name in "1234"}
    returns = [
        check(each, {"lung_tumor": files[each.stem]}) for each in hand_out(path, "1234", evidence=True)
    ]
    command(capsys, "merge", path, *returns)
    edits = command(capsys, "agreement", path)["evidence"]["edits"]
    found = {"-".join(each["readers"]): each["dice"] for each in edits}
    assert found == pytest.approx(expected["dice"], abs=1e-4)
    for each in edits:
        one, other = (expected[f"reader{name}"]["volume_ml"] for name in each["readers"])
        assert each["volume_difference"] == pytest.approx(2 * abs(one - other) / (one + other), abs=1e-4)
    grid = read_image(LIDC / "ct.nii.gz").grid
    *outlines, consensus = (read_mask(file, grid, True).structures[0] for file in (*files.values(), tumour))
    assert dice(majority(outlines), consensus) == 1
