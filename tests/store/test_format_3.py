"""The files in format_3/ were written by that format's own code. Every later version must open them.

A and B gave the same five verdicts. A's return is merged into the project, and B's packet is not.
"""

import shutil
from pathlib import Path

from small_projects import read_export

from medreview.release.exporting import export_test_set
from medreview.release.freezing import release
from medreview.rounds.merging import merge_packets
from medreview.store.project import Project


def test_its_project_packet_and_return_keep_all_that_the_readers_said(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_3"), tmp_path / "study")
    with Project.open(folder / "study.medreview") as project:
        assert merge_packets(project, [folder / "A.medreturn", folder / "B.medreview"]).added == 5
        names = {each.uid: each.sample.id for each in project.samples.each(project.samples.numbers())}
        log = project.decisions.log()
        assert {(names[each.sample_uid], each.masks, each.trace_kept, each.saw_images) for each in log} == {
            ("marked", ((0, "liver"),), False, True),
            ("liver", (), False, True),
            ("spleen", (), False, True),
            ("kept", (), True, True),
            ("unseen", (), False, False),
        }
        export_test_set(project, folder / "out")
    rows = read_export(folder / "out")
    assert {name: len(row.get("trace", ())) for name, row in rows.items()} == {"spleen": 0, "kept": 2}


def test_its_evidence_fixes_measurements_and_release_are_whole(tmp_path):
    """On the CT phantom, A erased one of three tumours. The lead reworded a question and dropped one."""
    folder = shutil.copytree(Path(__file__).with_name("format_3") / "evidence", tmp_path / "study")
    with Project.open(folder / "study.medreview") as project:
        release(project, folder / "v1", "v1")
        assert (folder / "v1/test.jsonl").read_bytes() == (folder / "released_test.jsonl").read_bytes()
        row = read_export(folder / "v1")["count"]
        assert (row["answer"], row["verified_by"]) == ("2", "evidence")
        questions = {
            each.sample.id: each.sample.question for each in project.samples.each(project.samples.numbers())
        }
        assert "colon" not in questions and questions["prose"] == "How does the spleen look?"
        (ruler,) = project.measurements.of(project.decisions.reader_named("A").id)
        assert ruler.points == [(1, 2, 3), (4, 6, 3)]
        merge_packets(project, [folder / "B.medreturn"])
        assert sorted(each.verdict for each in project.evidence.log()) == ["approved"] * 4 + ["edited"]


def test_an_older_decision_says_nothing_of_masks_trace_or_images(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("format_2") / "study.medreview", tmp_path))
    with Project.open(path) as project:
        said = [(each.masks, each.trace_kept, each.saw_images) for each in project.decisions.log()]
    assert said == [((), False, None)] * 8
