import csv
import hashlib
import json

import nibabel
import numpy as np
import phantom
import pyarrow.parquet
import pydicom
import pytest
from ct_phantom import painted
from evidence_helpers import MASKS, TUMOURS, Study
from round_helpers import NO, UNSURE, YES, command, hand_out, judge, lines, queue
from small_projects import write_project

from medreview.domain.errors import MedReviewError
from medreview.release.freezing import release
from medreview.rounds.agreement.job import measure_agreement
from medreview.rounds.merging import merge_packets
from medreview.runtime.unfinished_folder import files_in
from medreview.store.project import Project

SETTLED = {"spleen", "liver", "count", "colon"}


@pytest.fixture
def lead(tmp_path):
    """The evidence bears out two answers and corrects two. The fifth needs a read."""
    lead = Study(tmp_path)
    lead.approve(*MASKS)
    lead.take(("liver_tumor", "Ana", "edited", lead.write_mask("new.nii.gz", TUMOURS[:2])))
    yield lead
    lead.project.close()


def ids(packet):
    return {each.sample.id for each in queue(packet)}


def released(lead, folder="v1"):
    release(lead.project, lead.folder / folder, "v1")
    return json.loads((lead.folder / folder / "release.json").read_text(encoding="utf-8"))


def test_a_round_takes_what_evidence_leaves_and_a_seeded_share_of_the_rest(lead):
    def draw(out, **plan):
        return ids(hand_out(lead.project.path, "B", out, **plan)[0])

    assert draw("none", blind_share=0) == {"prose"}
    assert len(draw("default") & SETTLED) == 1  # A tenth of four, rounded up.
    halves = [draw(f"half {seed}", blind_share=0.5, seed=seed) for seed in range(6)]
    assert all(len(each) == 3 and "prose" in each for each in halves)
    assert len(set(map(frozenset, halves))) > 1
    judge(lead.folder / "half 0" / "B.medreview")
    merge_packets(lead.project, [lead.folder / "half 0" / "B.medreview"])
    assert draw("lost", blind_share=0.5, seed=0) == halves[0]
    assert measure_agreement(lead.project).error_rates == []  # It is no random draw of the project.
    for plan in ({"blind_share": 10}, {"blind_share": 0.5, "size": 2}):
        with pytest.raises(MedReviewError, match="blind read"):
            draw("refused", **plan)


def test_a_blind_reader_gets_nothing_of_what_the_evidence_said(lead):
    (path,) = hand_out(lead.project.path, ["Ana"], blind_share=1)
    with Project.open(path) as packet:
        assert (packet.evidence.log(), packet.rounds.all()[0].design) == ([], {})
    assert {each.sample.id: each.sample for each in queue(path)}["count"] == lead.stored("count").sample


@pytest.mark.parametrize(
    ("name", "verdict", "answer", "disagrees"),
    [
        ("spleen", YES, None, False),
        ("spleen", NO, None, True),
        ("count", YES, None, True),
        ("count", NO, None, False),
        ("count", NO, "two", False),
        ("count", NO, "1", True),
        ("liver", NO, "1,530 cm³", False),
        ("liver", NO, "1200", True),
    ],
)
def test_a_blind_read_is_compared_with_what_the_evidence_said(lead, name, verdict, answer, disagrees):
    (path,) = hand_out(lead.project.path, "B", blind_share=1)
    judge(path, verdict, only=[name], correction={"answer": answer} if answer else {})
    merge_packets(lead.project, [path])
    blind = measure_agreement(lead.project).blind_reads
    assert (len(blind.rate.samples), len(blind.disagreed)) == (1, disagrees)


def test_a_release_counts_reads_and_evidence_apart_and_gives_the_blind_reads(lead):
    (path,) = hand_out(lead.project.path, "B", blind_share=1)
    verdicts = {"prose": YES, "spleen": YES, "count": YES, "colon": UNSURE}
    judge(path, lambda sample: verdicts[sample.id], only=verdicts)
    merge_packets(lead.project, [path])
    lead.approve(
        "liver_tumor"
    )  # Afterwards the evidence agrees with the read, which must not hide the clash.
    summary = released(lead)
    blind = summary["evidence"]["blind_reads"]
    assert (blind["drawn"], blind["samples"], blind["disagreed"], blind["uncertain"]) == (4, 2, 1, 1)
    assert (blind["low"], blind["high"]) == pytest.approx((0.0945, 0.9055), abs=1e-4)  # By Wilson
    assert "disagreed with the evidence in 1 of 2: 50.0% (9.5% to 90.5%)" in summary["methods"]
    assert "1 on which no reader could tell and 1 not yet read" in summary["methods"]
    assert "Of 5 samples, 4 were reviewed" in summary["methods"]
    assert summary["verified_by"] == {"read": 3, "evidence": 1}
    assert [(step["samples"], step["by_evidence"]) for step in summary["steps"][1:3]] == [(5, 1), (4, 1)]
    with (lead.folder / "v1" / "test.csv").open(encoding="utf-8-sig") as file:
        assert [row["id"] for row in csv.DictReader(file) if row["verified_by"] == "evidence"] == ["liver"]
    (rate,) = (each for each in summary["figures"] if each["name"] == "Error rate, All tasks")
    assert (rate["value"], rate["samples"]) == (0, 3)  # The liver's wrong answer had no read.


def test_a_release_with_no_blind_read_says_so(lead):
    methods = released(lead)["methods"]
    assert "None of the 5 samples had an independent read." in methods
    assert "No blind read was done of the samples that evidence settled." in methods
    assert "0 read, and 4 settled by evidence and not read" in (lead.folder / "v1/report.html").read_text(
        "utf-8"
    )


def test_a_release_carries_its_edited_masks_and_comes_out_the_same_after_a_later_edit(lead, capsys):
    released(lead)
    first = lead.folder / "v1"
    masks = lines(first / "test.jsonl")["count"]["images"][0]["masks"]
    assert masks["liver"] == "../scan/segmentations/liver.nii.gz"
    file = first / masks["liver_tumor"]
    assert (nibabel.load(file).get_fdata() == painted([(block, 1) for block in TUMOURS[:2]])).all()
    listed = f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {masks['liver_tumor']}\n"
    assert listed in (first / "SHA256SUMS").read_text()

    lead.take(("liver_tumor", "Ana", "edited", lead.write_mask("newer.nii.gz", TUMOURS[:1])))
    released(lead, "v2")
    contents = [
        {name: (each / name).read_bytes() for name in files_in(each)} for each in (first, lead.folder / "v2")
    ]
    assert contents[0] == contents[1]

    again = lead.folder / "again.medreview"
    command(capsys, "import", again, first / "test.jsonl")
    command(capsys, "audit", again)
    with Project.open(again) as project:
        assert project.flags.audited()
        assert [
            flag
            for each in queue(again)
            for flag in project.flags.about(each.uid)
            if flag.severity == "error"
        ] == []


def test_other_formats_point_to_the_edited_mask_or_list_it(lead):
    out = lead.folder / "out"
    lead.export()
    path = lines(out / "test.jsonl")["count"]["images"][0]["masks"]["liver_tumor"]
    lead.export(format="parquet")
    record = pyarrow.parquet.read_table(out / "test.parquet")["medreview_record"][0].as_py()
    assert json.loads(record)["images"][0]["masks"]["liver_tumor"] == path
    lead.export(format="source")
    with (out / "edited-masks.csv").open(encoding="utf-8-sig") as file:
        assert [(row["mask"], row["file"]) for row in csv.DictReader(file)] == [("liver_tumor", path)]
    lead.approve("liver_tumor")
    lead.export(format="source")
    assert not (out / path).exists()


def test_a_dicom_source_gets_a_segmentation_that_the_development_split_points_to(tmp_path, capsys):
    pytest.importorskip("highdicom")
    phantom.write_dicom_series(tmp_path / "ct")
    for name in ("mask.nii.gz", "other.nii.gz"):
        phantom.write_nifti(tmp_path / name, mask=True)
    image = {"path": "ct", "masks": {"liver": "mask.nii.gz", "spleen": "other.nii.gz"}}
    records = [{"id": "ct", "images": [image], "question": "Is the spleen smooth?", "answer": "yes"}]
    path = write_project(tmp_path, [*records, {"id": "text", "question": "Why?", "answer": "So"}])
    judge(path, only=["text"])
    (item,) = (each for each in command(capsys, "evidence", path)["items"] if each["name"] == "liver")
    (tmp_path / "table.csv").write_text(f"item,reader,verdict,file\n{item['id']},A,edited,mask.nii.gz")
    command(capsys, "evidence", path, "--take", tmp_path / "table.csv")
    command(capsys, "export", path, tmp_path / "v1", "--release", "v1")
    file = tmp_path / "v1" / lines(tmp_path / "v1/development.jsonl")["ct"]["images"][0]["masks"]["liver"]
    segmentation = pydicom.dcmread(file)
    assert segmentation.Modality == "SEG"
    assert np.count_nonzero(segmentation.pixel_array) == np.count_nonzero(phantom.mask_voxels())
