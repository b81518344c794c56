"""A file as the next version of a dataset."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from evidence_helpers import Study
from question_files import png
from round_helpers import NO, YES, command, hand_out, judge, lines, log_of, queue

from medreview import api
from medreview.__main__ import main
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled
from medreview.domain.run import Reply, Run
from medreview.importing.job import ImportOptions, import_files
from medreview.importing.versions.comparing import compare_version
from medreview.importing.versions.recognising import likely_replaced
from medreview.importing.versions.storing import import_version, store_version
from medreview.scoring.analysis import Analysis
from medreview.store.project import Project

ORGANS = ("liver", "spleen", "heart", "aorta", "bladder", "trachea", "colon", "thyroid")


def first_version():
    """Two questions to a picture."""
    return [
        {"id": f"s{n}", "images": [f"images/{n // 2}.png"], "question": f"{organ} seen?", "answer": "yes"}
        for n, organ in enumerate(ORGANS[:6])
    ]


def renumbered(records):
    return [record | {"id": f"s{n}"} for n, record in enumerate(records)]


def changed(records, **changes):
    return [record | changes.get(record["id"], {}) for record in records]


class Lead:
    def __init__(self, folder, capsys):
        self.folder, self.path, self._capsys, self._count = folder, folder / "study.medreview", capsys, 0
        self.draw(folder / "images")
        import_files(self.path, [self.write(first_version(), "set.jsonl")])

    @staticmethod
    def draw(folder):
        folder.mkdir(parents=True)
        for n in range(4):
            (folder / f"{n}.png").write_bytes(png(grey=50 * n))

    def write(self, records, name="next.jsonl"):
        (self.folder / name).write_text("".join(json.dumps(each) + "\n" for each in records))
        return self.folder / name

    def run(self, name, *arguments):
        return command(self._capsys, name, self.path, *arguments)

    def replace(self, records, *flags, name="next.jsonl"):
        (self.report,) = self.run("import", self.write(records, name), "--replaces", "set", *flags)[
            "datasets"
        ]
        return tuple(self.report[key] for key in ("unchanged", "changed", "new", "removed"))

    def export(self, *flags):
        self._count += 1
        self.out = self.folder / f"out{self._count}"
        self.result = self.run("export", self.out, *flags)
        return lines(self.out / "test.jsonl") if (self.out / "test.jsonl").exists() else {}

    def passed(self, *flags):
        return {name: (row["question"], row["answer"]) for name, row in self.export(*flags).items()}


@pytest.fixture
def lead(tmp_path, capsys):
    return Lead(tmp_path, capsys)


def texts(records, *ids):
    return {
        each["id"]: (each["question"], each["answer"]) for each in records if not ids or each["id"] in ids
    }


def test_unchanged_samples_keep_their_reads_and_old_rows_stay_only_in_the_log(lead):
    judge(lead.path)
    log = log_of(lead.path)
    new = changed(first_version(), s1={"answer": "no"})[:5]
    new.append({"id": "s9", "images": ["images/3.png"], "question": "colon seen?", "answer": "no"})
    assert lead.replace(new, "--dry-run") == (4, 1, 1, 1)
    assert lead.passed() == texts(first_version())
    assert lead.replace(new) == (4, 1, 1, 1)
    assert lead.passed() == texts(new, "s0", "s2", "s3", "s4")
    assert lead.passed("--unreviewed") == texts(new)
    assert [each.sample.id for each in queue(lead.path)] == [each["id"] for each in new]
    assert log_of(lead.path) == log
    with api.Project(lead.path) as project:
        assert len(project.decisions(history=True)) == 6
        assert [(each["file"], each["removed"]) for each in project.versions()] == [("next.jsonl", 1)]


def test_reads_follow_their_questions_through_new_ids_and_a_new_order(lead):
    judge(lead.path, only={"s1", "s4"})
    new = renumbered(changed(first_version(), s3={"answer": "no"})[:0:-1])
    assert lead.replace(new) == (4, 1, 0, 1)
    assert lead.passed() == {"s1": ("bladder seen?", "yes"), "s4": ("spleen seen?", "yes")}
    lead.export("--format", "source", "--unreviewed")
    assert list(lines(lead.out / "next.jsonl").values()) == new
    with Project.open(lead.path) as project:
        (number,) = project.samples.numbers_with_id("s0")
        assert project.samples.get(number).sample.question == "trachea seen?"
    assert lead.run("import", lead.folder / "next.jsonl", "--dataset", "set")["added"] == 0


def test_an_id_that_is_used_again_brings_no_read_along(lead):
    judge(lead.path)
    new = changed(first_version(), s0={"question": "colon seen?", "images": ["images/3.png"]})
    assert lead.replace(new) == (5, 0, 1, 1)
    assert "s0" not in lead.passed()


def test_a_new_label_keeps_the_read_and_the_old_label_leaves_the_filters(lead):
    lead.replace([each | {"task": "old"} for each in first_version()])
    judge(lead.path)
    assert lead.replace([each | {"task": "presence"} for each in first_version()]) == (6, 0, 0, 0)
    assert [row["task"] for row in lead.export().values()] == ["presence"] * 6
    with Project.open(lead.path) as project:
        assert project.samples.values_of("task") == ["presence"]
        assert len(project.samples.numbers("presence")) == 6


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_moved_image_folder_changes_nothing(lead, move):
    judge(lead.path)
    move(lead.folder / "images", lead.folder / "pictures")
    new = [each | {"images": [each["images"][0].replace("images", "pictures")]} for each in first_version()]
    assert lead.replace(new) == (6, 0, 0, 0)
    assert lead.passed() == texts(new)
    assert all("pictures" in each.dataset.locate(each.sample.images[0].path) for each in queue(lead.path))


def test_pictures_go_by_their_bytes_and_not_by_their_names(lead):
    judge(lead.path)
    lead.draw(lead.folder / "second" / "images")
    pictures = lead.folder / "second" / "images"
    (pictures / "0.png").rename(pictures / "renamed.png")
    (pictures / "1.png").write_bytes(png(grey=7))
    new = changed(
        first_version(), s0={"images": ["images/renamed.png"]}, s1={"images": ["images/renamed.png"]}
    )
    assert lead.replace(new, name="second/set.jsonl") == (4, 2, 0, 0)
    assert lead.passed() == texts(new, "s0", "s1", "s4", "s5")
    with Project.open(lead.path) as project:
        old = project.samples.get(3)
        assert old.dataset.locate(old.sample.images[0].path) == str(lead.folder / "images" / "1.png")


def test_a_file_in_another_folder_is_read_as_the_first_was(lead):
    rows = [
        {"n": each["id"], "pic": each["images"][0], "q": each["question"], "a": "yes"}
        for each in first_version()
    ]
    choices = ("--map", "id=n", "--map", "images=pic", "--map", "question=q", "--map", "answer=a")
    assert lead.replace(rows, *choices) == (6, 0, 0, 0)
    (lead.folder / "downloads").mkdir()
    assert lead.replace(rows[1:], name="downloads/set.jsonl") == (5, 0, 0, 1)
    assert lead.report["images_missing"] == 0


def test_a_change_is_settled_only_if_it_is_the_readers_correction(lead):
    judge(lead.path, NO, only={"s0", "s1", "s2", "s4"}, correction={"answer": "no"})
    judge(lead.path, YES, only={"s2"}, reader="another")
    other_picture = {"answer": "no", "images": ["images/3.png"]}
    new = changed(
        first_version(), s0={"answer": "No"}, s1={"answer": "partly"}, s2={"answer": "no"}, s4=other_picture
    )
    assert lead.replace(new) == (2, 4, 0, 0)
    assert {name: (row["answer"], row["verified_by"]) for name, row in lead.export().items()} == {
        "s0": ("No", "read")
    }
    lead.export("--release", "v1")
    assert "made 1 sample equal to what readers had corrected" in (lead.out / "report.html").read_text(
        "utf-8"
    )
    judge(lead.path, NO, only={"s0"}, reader="a third")
    assert lead.passed() == {}


def test_rewording_lets_no_refuted_answer_out(lead):
    judge(lead.path, NO, only={"s0"})
    lead.replace(changed(first_version(), s0={"question": "Is the liver seen?"}))
    assert lead.passed("--unreviewed").keys() == {"s1", "s2", "s3", "s4", "s5"}


def test_a_packet_that_comes_back_late_counts_for_what_still_stands(lead):
    (packet,) = hand_out(lead.path, "A")
    new = renumbered(changed(first_version(), s1={"answer": "no"}, s2={"answer": "no"})[1:])
    assert lead.replace(new) == (3, 2, 0, 1)
    judge(packet, lambda sample: NO if sample.question == "spleen seen?" else YES)
    spleen = next(each.sample.id for each in queue(packet) if each.sample.question == "spleen seen?")
    judge(packet, NO, only={spleen}, correction={"answer": "no"})
    lead.run("merge", packet)
    assert lead.passed() == texts(new, "s0", "s2", "s3", "s4")


def test_a_third_version_and_going_back_to_the_first(lead):
    judge(lead.path)
    second = changed(first_version(), s0={"answer": "no"})[:5]
    lead.replace(second)
    judge(lead.path, only={"s0"})
    assert lead.replace(renumbered(changed(second, s0={"answer": "partly"})[::-1])) == (4, 1, 0, 0)
    assert len(lead.passed()) == 4
    assert lead.replace(first_version()) == (4, 1, 1, 0)
    assert lead.passed() == texts(first_version())
    assert lead.replace(second) == (4, 1, 0, 1)
    assert lead.passed() == texts(second)
    assert lead.report["version"] == 5


@pytest.mark.parametrize("format", ["medreview", "source"])
def test_a_frozen_release_is_written_again_byte_for_byte(lead, format):
    judge(lead.path)
    lead.export("--release", "v1", "--format", format)
    sums = (lead.out / "SHA256SUMS").read_text()
    shutil.copytree(lead.folder / "images", lead.folder / "pictures")
    new = [each | {"images": [each["images"][0].replace("images", "pictures")]} for each in first_version()]
    lead.replace(renumbered(changed(new, s3={"answer": "no"})[:0:-1]))
    lead.replace(new[:2])
    lead.export("--release", "v1", "--format", format)
    assert (lead.out / "SHA256SUMS").read_text() == sums
    assert any("A new version has since changed or dropped 4" in each for each in lead.result["warnings"])


def test_fixes_stand_on_unchanged_samples_and_come_back_with_them(lead):
    lead.run("fix", "--reword", "liver seen?", "Is the liver seen?")
    judge(lead.path, only={"s0"})
    assert lead.replace(renumbered(first_version()[::-1])) == (6, 0, 0, 0)
    assert lead.passed() == {"s5": ("Is the liver seen?", "yes")}
    assert lead.replace(first_version()[1:]) == (5, 0, 0, 1)
    assert lead.passed("--unreviewed") == texts(first_version()[1:])
    lead.replace(first_version())
    assert lead.passed() == {"s0": ("Is the liver seen?", "yes")}
    taken_in = changed(first_version(), s0={"question": "Is the liver seen?"})
    assert lead.replace(taken_in) == (5, 1, 0, 0)
    assert lead.passed() == texts(taken_in, "s0")
    lead.run("fix", "--undo")
    assert lead.passed("--unreviewed") == texts(taken_in)


def test_a_reply_stays_only_under_the_question_that_it_was_given_for(lead):
    judge(lead.path)
    lead.export("--release", "v1")
    with Project.open(lead.path) as project:
        replies = [Reply(each.uid, f"yes, {each.sample.question}") for each in queue(lead.path)]
        project.runs.add(Run("model", project.samples.datasets()[0].id, "a file", {}), replies)
    edits = {
        "s1": {"answer": "no"},
        "s2": {"question": "heart still seen?"},
        "s4": {"images": ["images/3.png"]},
    }
    assert lead.replace(renumbered(changed(first_version(), **edits)[1:])) == (2, 2, 1, 2)

    def replied(against):
        with Project.open(lead.path) as project:
            analysis = Analysis(project, None, None, lambda *_: None, against)
        return {
            item.sample.question: analysis.result("model", n).reply.text for n, item in analysis.items.items()
        }

    assert replied("original") == {
        f"{each} seen?": f"yes, {each} seen?" for each in ("spleen", "aorta", "trachea")
    }
    assert replied("v1") == {f"{each} seen?": f"yes, {each} seen?" for each in ORGANS[:6]}


def test_decisions_on_evidence_follow_their_masks_to_new_paths(tmp_path):
    study = Study(tmp_path)
    with closing(study.project):
        study.approve(*study.items())
        before, ids = study.export(), {each["id"] for each in study.items().values()}
        (tmp_path / "scan").rename(tmp_path / "moved")
        file = tmp_path / "samples.jsonl"
        file.write_text(file.read_text().replace("scan/", "moved/"))
        report = import_version(study.project, "samples", file, ImportOptions())
        assert (report.changed, report.new, report.removed) == (0, 0, 0)
        assert {each["id"] for each in study.items().values()} == ids
        shutil.rmtree(tmp_path / "out")
        assert before
        assert study.export() == before


def test_the_audit_says_that_it_is_behind_until_it_runs_again(lead):
    lead.run("audit")
    lead.replace(changed(first_version(), s0={"answer": "no"}))
    for is_behind in (True, False):
        with Project.open(lead.path) as project:
            assert any(each.check == "new version" for each in project.flags.findings(1)) is is_behind
        lead.run("audit")


def test_a_plain_import_hints_at_it_and_can_still_be_made_a_version(lead, capsys):
    judge(lead.path)
    new = renumbered(first_version()[::-1])
    assert main(["import", str(lead.path), str(lead.write(new, "set.jsonl"))]) == 0
    assert "--replaces set" in capsys.readouterr().err
    lead.replace(new, name="set.jsonl")
    assert lead.passed("--unreviewed") == lead.passed() == texts(new)
    others = [each | {"question": f"{each['question']} Where?"} for each in new]
    with Project.open(lead.path) as project:
        assert likely_replaced(project, [lead.write(others)], ImportOptions()) is None


def test_a_refusal_or_a_cancel_changes_nothing(lead):
    file = lead.write(first_version()[:2])
    assert "There is no dataset 'other'" in lead.run("import", file, "--replaces", "other")
    assert "one file" in lead.run("import", file, file, "--replaces", "set")
    assert "keeps its dataset's name" in lead.run("import", file, "--replaces", "set", "--dataset", "x")
    assert "line 2" in lead.run(
        "import", lead.write([first_version()[0], {"id": "x"}], "bad.jsonl"), "--replaces", "set"
    )

    def cancel_at_the_end(doing, _, total):
        if doing.startswith("Storing") and not total:
            raise Cancelled

    with Project.open(lead.path) as project:
        with pytest.raises(Cancelled):
            import_version(
                project,
                "set",
                lead.write(renumbered(first_version()[3:])),
                ImportOptions(),
                cancel_at_the_end,
            )
        with closing(compare_version(project, "set", file, ImportOptions())) as comparison:
            lead.run("fix", "--reword", "liver seen?", "Is the liver seen?")
            with pytest.raises(MedReviewError, match="changed while"):
                store_version(comparison)
    lead.run("fix", "--undo")
    assert lead.passed("--unreviewed") == texts(first_version())


def test_a_restated_sample_still_cannot_be_changed(lead):
    lead.replace(renumbered(first_version()[::-1]))
    with closing(sqlite3.connect(lead.path)) as connection, pytest.raises(sqlite3.IntegrityError):
        connection.execute("UPDATE sample SET content = '{}' WHERE number = 1")
