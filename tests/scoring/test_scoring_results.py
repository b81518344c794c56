"""What counts as right, and against which answers."""

import PIL.Image
import pytest
from scored_projects import add_run, cell, choice, decide, opened, project_of, statuses, uids
from small_projects import write_picture

from medreview.domain.errors import MedReviewError
from medreview.domain.round import FirstAnswer, Round
from medreview.domain.run import Grade, ReplyMark
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.verdict import Verdict
from medreview.release.freezing import release
from medreview.scoring.job import analyse, flag_agreements
from medreview.scoring.report.summary import summary_of

PROSE = "The effusion on the left has become much smaller."


def test_each_way_to_fail_is_counted_apart(tmp_path):
    replies = {"a": "A", "b": "The answer is (B).", "c": "It is unclear.", "d": "", "e": "[ERROR] timeout"}
    with project_of(tmp_path, [choice(name) for name in "abcdef"], m=replies) as project:
        analysis = analyse(project)
        summary = summary_of(analysis)
    assert [(each["status"], each["parsed"], each["correct"]) for each in summary["samples"]] == [
        ("right", "A", True),
        ("wrong", "B", False),
        ("unparsed", None, False),
        ("missing", None, False),
        ("missing", None, False),
        ("not asked", None, None),
    ]
    assert summary["accuracy"] == 1 / 5 and summary["luck_rate"] is None
    assert "5 of 6 samples" in summary["warnings"][0]
    assert opened(analysis, cell(analysis, "Accuracy", "m", "Accuracy")) == list("bcdea")


def test_corrections_move_the_ranking_and_a_reworded_question_is_stale(tmp_path):
    runs = {"m": dict(zip("abcde", "AAAAA", strict=True)), "n": dict(zip("abcde", "BBBAA", strict=True))}
    with project_of(tmp_path, [choice(name) for name in "abcde"], **runs) as project:
        decide(project, "a", Verdict.CONTRADICTORY, key="B", answer="spleen")
        decide(project, "b", Verdict.CONTRADICTORY, question="Which organ is largest?")
        decide(project, "c", Verdict.CONTRADICTORY)
        decide(project, "d", Verdict.CONSISTENT)
        release(project, tmp_path / "out", "v1")
        add_run(
            project,
            "later",
            {"b": {"text": "A", "details": {"asked": {"question": "Which organ is largest?"}}}},
        )
        original, corrected = analyse(project), analyse(project, against="corrected")
        assert statuses(corrected) == {"a": "wrong", "b": "stale", "d": "right", "e": "right"}
        assert (statuses(original, "later")["b"], statuses(corrected, "later")["b"]) == ("stale", "right")
        assert statuses(analyse(project, against="v1")) == {"a": "wrong", "b": "stale", "d": "right"}
        ranks = analyse(project, run_names=["m", "n"], against="corrected")
        texts = [
            cell(ranks, "What curation changes", "m", name).text for name in ("original", "corrected", "v1")
        ]
        assert texts == ["#1 · 100.0% (5/5)", "#2 · 66.7% (2/3)", "#2 · 50.0% (1/2)"]


def test_open_answers_are_never_guessed_and_a_reviewer_overrules_a_judge(tmp_path):
    records = [{"id": name, "question": "Where?", "answer": "left lung"} for name in "ab"]
    records += [{"id": name, "question": "What changed?", "answer": PROSE} for name in "cde"]
    replies = {
        "a": "Left lung.",
        "b": "Beside the heart",
        "c": "Less fluid.",
        "d": "More fluid.",
        "e": "",
    }
    with project_of(tmp_path, records, m=replies) as project:
        analysis = analyse(project)
        assert list(statuses(analysis).values()) == ["right", "no match", "ungraded", "ungraded", "missing"]
        assert summary_of(analysis)["accuracy"] == 1 / 2
        uid, run, ada = uids(project), project.runs.all()[0].id, project.decisions.reader_named("Ada").id
        for name in "bcd":
            project.runs.save_grade(Grade(run, uid[name], "judge", True))
        project.runs.save_mark(ReplyMark(run, uid["d"], ada, correct=False))
        assert list(statuses(graded := analyse(project)).values()) == [*["right"] * 3, "wrong", "missing"]
        assert summary_of(graded)["accuracy"] == 3 / 5
        decide(project, "c", Verdict.CONTRADICTORY, answer=PROSE.replace("smaller", "larger"))
        assert statuses(analyse(project, against="corrected"))["c"] == "ungraded"


def test_a_reviewers_reading_replaces_ours(tmp_path):
    with project_of(tmp_path, [choice("a"), choice("b")], m={"a": "Hard to say", "b": "A"}) as project:
        assert statuses(analyse(project)) == {"a": "unparsed", "b": "right"}
        uid, run, ada = uids(project), project.runs.all()[0].id, project.decisions.reader_named("Ada").id
        project.runs.save_mark(ReplyMark(run, uid["a"], ada, reading="A"))
        project.runs.save_mark(ReplyMark(run, uid["b"], ada, reading=""))
        assert statuses(analyse(project)) == {"a": "right", "b": "unparsed"}


@pytest.mark.parametrize(
    ("question", "answer", "reply", "status"),
    [
        ("What is its diameter?", "20 mm", "2.2 cm", "right"),
        ("What is its diameter?", "20 mm", "22.1 mm", "wrong"),
        ("How many lesions are there?", "20", "21", "wrong"),
        ("How many millimetres is it across?", "20", "21", "right"),
        ("What is its volume?", "0", "0.1", "wrong"),
    ],
)
def test_a_measurement_has_a_tolerance_and_a_count_has_none(tmp_path, question, answer, reply, status):
    with project_of(
        tmp_path, [{"id": "a", "question": question, "answer": answer}], m={"a": reply}
    ) as project:
        assert statuses(analyse(project)) == {"a": status}


def test_a_number_that_is_nearer_to_another_option_is_wrong(tmp_path):
    records = [
        choice(name, question="What is the volume?", options={"A": "100", "B": "112"}) for name in "ab"
    ]
    with project_of(tmp_path, records, m={"a": "Roughly 96.", "b": "Roughly 109."}) as project:
        assert statuses(analyse(project)) == {"a": "right", "b": "wrong"}


def test_boxes_are_placed_on_the_upright_picture(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x112] = 6
    records = []
    for name in ("turned.jpg", "turned.png"):
        PIL.Image.new("L", (200, 100)).save(tmp_path / name, exif=exif)
        regions = [{"box": [0, 0, 50, 100], "role": "answer"}]
        records.append({"id": name, "question": "Mark it.", "images": [{"path": name}], "regions": regions})
    with project_of(tmp_path, records) as project:
        add_run(project, "m", {each["id"]: "[0, 0, 500, 400]" for each in records}, boxes="thousandths")
        assert [each.iou for each in analyse(project).results["m"].values()] == pytest.approx([0.8, 0.8])


def test_a_readers_first_answers_are_a_run_and_a_box_on_another_image_misses(tmp_path):
    images = [write_picture(tmp_path / f"{n}.png") for n in (0, 1)]
    region = {"image": 1, "box": [10, 10, 50, 50], "role": "answer"}
    records = [{"id": name, "question": "Mark it.", "images": images, "regions": [region]} for name in "bc"]
    with project_of(tmp_path, [choice("a"), *records]) as project:
        uid, ada, box = uids(project), project.decisions.reader_named("Ada").id, (10, 10, 50, 50)
        answers = [
            FirstAnswer(uid[name], ada, "", ((at, box),), round_id="r") for name, at in (("b", 1), ("c", 0))
        ]
        project.rounds.add(Round("r", "Round 1", 1), [], [])
        project.rounds.take_in(first_answers=[FirstAnswer(uid["a"], ada, "A", round_id="r"), *answers])
        assert statuses(analyse(project), "Ada (reader)") == {"a": "right", "b": "right", "c": "wrong"}


def test_a_box_is_scored_in_pixels_although_its_image_has_gone(tmp_path):
    region = {"box": [10, 10, 50, 50], "role": "answer"}
    images = [write_picture(tmp_path / "gone.png")]
    with project_of(
        tmp_path, [{"id": "a", "question": "Mark it.", "images": images, "regions": [region]}]
    ) as project:
        (tmp_path / "gone.png").unlink()
        add_run(project, "m", {"a": "[10, 10, 50, 50]"}, boxes="pixels")
        add_run(project, "scaled", {"a": "[10, 10, 50, 50]"}, boxes="thousandths")
        analysis = analyse(project)
    assert (statuses(analysis), statuses(analysis, "scaled")) == ({"a": "right"}, {"a": "unparsed"})


def test_models_that_agree_against_the_key_flag_the_sample(tmp_path):
    runs = {"m": {"a": "B", "b": "B", "c": "A"}, "n": {"a": "spleen", "b": "C", "c": "B"}}
    with project_of(tmp_path, [choice(name) for name in "abc"], **runs) as project:
        add_run(project, "blind", {"a": "A", "b": "B", "c": "B"}, text_only=True)
        analyse(project, sample_filter=SampleFilter("nothing"))
        flag_agreements(project)
        (flag,) = project.flags.of(project.samples.datasets()[0].id, "models")
        assert flag.sample_uid == uids(project)["a"] and "2 of 2 models answer B (spleen)" in flag.message
        add_run(project, "third", {"a": "A"})
        flag_agreements(project)
        assert not project.flags.about(flag.sample_uid)


def test_a_rejected_sample_keeps_its_flag_when_scoring_against_the_corrected_answers(tmp_path):
    replies = {"a": "B", "b": "A"}
    with project_of(tmp_path, [choice(name) for name in "ab"], m=replies, n=replies) as project:
        decide(project, "a", Verdict.CONTRADICTORY)
        assert statuses(analyse(project, against="corrected")) == {"b": "right"}
        (flag,) = project.flags.of(project.samples.datasets()[0].id, "models")
        assert flag.sample_uid == uids(project)["a"]


def test_questions_on_one_patient_widen_the_interval(tmp_path):
    records = [choice(f"s{n}", patient=n // 10) for n in range(100)]
    with project_of(tmp_path, records, m={f"s{n}": "AB"[n // 50] for n in range(100)}) as project:
        summary = summary_of(analyse(project))
    # Ten patients drawn from five right and five wrong: the binomial's 2.5% and 97.5% points are 2 and 8.
    assert (summary["low"], summary["high"]) == pytest.approx((0.2, 0.8))


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"run_names": ["x"]}, "no run 'x'.*m"),
        ({"dataset": "x"}, "no dataset"),
        ({"against": "x"}, "no release"),
    ],
)
def test_an_unknown_name_is_refused(tmp_path, asked, cause):
    with (
        project_of(tmp_path, [choice("a")], m={"a": "A"}) as project,
        pytest.raises(MedReviewError, match=cause),
    ):
        analyse(project, **asked)


def test_a_short_open_answer_may_be_announced(tmp_path):
    replies = {
        "plain": "The answer is CT.",
        "marked up": "Bone is white.\n\n**Final answer:** CT",
        "hedged": "The answer is CT or MRI.",
        "denied": "I don't think the answer is CT.",
    }
    records = [{"id": name, "question": f"Which modality, {name}?", "answer": "CT"} for name in replies]
    with project_of(tmp_path, records, m=replies) as project:
        assert list(statuses(analyse(project)).values()) == ["right", "right", "wrong", "no match"]
