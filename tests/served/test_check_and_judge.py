"""A model's opinions of samples and of replies."""

import pytest
from loopback_server import LoopbackServer
from pydantic import BaseModel
from served_helpers import questions
from small_projects import write_project

from medreview.domain.flag import Severity
from medreview.domain.run import Reply, ReplyMark, Run
from medreview.llm.completion import Unusable, object_in
from medreview.served.checking import quoted_sentence
from medreview.store.project import Project

REPORTS = ["Small left effusion.", "A 1.5 cm nodule. No left\n  effusion. Heart size is normal."]


@pytest.fixture
def reported(tmp_path):
    images = [{"path": f"{n}.png", "day": n, "report": text} for n, text in enumerate(REPORTS)]
    with_reports = [
        {"id": name, "question": f"{name}?", "answer": "worse", "images": images} for name in "ab"
    ]
    return write_project(tmp_path, with_reports + questions(1))


def flags_in(path):
    with Project.open(path) as project:
        return project.flags.of(project.samples.datasets()[0].id)


def test_a_check_is_a_model_labelled_flag_with_the_reports_own_sentence(reported, server, served):
    server.replies_in_turn('So:\n```json\n{"label": "Contradictory", "sentence": "no left effusion"}\n```')
    assert served("check", reported)["contradictory"] == len(server.requests) == 2
    assert all(report in server.requests[0].text for report in REPORTS)
    flag = flags_in(reported)[0]
    assert (flag.severity, flag.evidence.image, flag.evidence.sentence) == (
        Severity.ERROR,
        1,
        "No left\n  effusion.",
    )
    assert "model-labelled" in flag.message and flag.evidence.made_by["model"] == "m"
    with Project.open(reported) as project:
        assert "radiology reports" in project.kept.get("prompt", flag.evidence.made_by["prompt"])
        assert not project.decisions.log()
    assert served("check", reported, "--limit", 1)["requests"] == 0 and len(flags_in(reported)) == 2


def test_another_servers_check_is_not_reused(reported, server, served, command):
    server.replies_in_turn({"label": "uncertain"})
    served("check", reported)
    with LoopbackServer(lambda _: f"Sentence: {REPORTS[0]}\nLabel: Consistent") as other:
        assert command("check", reported, "--model", "m", "--endpoint", other.url)["consistent"] == 2


@pytest.mark.parametrize(
    "reply",
    [
        {"label": "consistent", "sentence": "The effusion has grown."},
        {"label": "consistent", "sentence": None},
        {"label": "consistent", "sentence": "."},
        {"label": "probably", "sentence": REPORTS[0]},
        '{"label": "uncertain"} or {"label": "consistent", "sentence": "Small left effusion."}',
        "Consistent.",
    ],
)
def test_a_check_that_cannot_be_verified_is_a_failure(reported, server, served, reply):
    server.replies_in_turn(reply)
    assert served("check", reported, "--retries", 1)["failed"] == 2
    assert [(flag.is_doubt, flag.evidence.label) for flag in flags_in(reported)] == [(False, None)] * 2
    server.replies_in_turn({"label": "uncertain", "sentence": None})
    assert served("check", reported)["uncertain"] == 2
    assert [flag.severity for flag in flags_in(reported)] == [Severity.WARNING] * 2


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        ("no left effusion", (1, "No left\n  effusion.")),
        ("Left effusion.", (0, "Left effusion.")),
        ("“1.5 cm nodule.”", (1, "A 1.5 cm nodule.")),
        ("Heart size is normal", (1, "Heart size is normal.")),
        ("A 1.5 cm nodule. Left effusion.", (1, "A 1.5 cm nodule.")),
    ],
)
def test_a_quote_stands_for_its_own_whole_sentence(quote, expected):
    assert quoted_sentence(quote, {0: "Left effusion. Heart size is normal.", 1: REPORTS[1]}) == expected


@pytest.mark.parametrize("quote", ["fusion", "5 cm nodule", "effusion", "Heart size is normal. It grew."])
def test_a_quote_that_is_made_up_or_fits_two_sentences_is_refused(quote):
    with pytest.raises(Unusable):
        quoted_sentence(quote, dict(enumerate(REPORTS)))


class Grading(BaseModel):
    correct: bool
    steps: list[bool] = []


@pytest.mark.parametrize(
    "text",
    [
        'The set {a, b} fits.\n{"Correct": false, "steps": [true]}',
        "Reason: it names the wrong side.\nCorrect: false\nSteps: [true]",
        "- **Correct:** No.\n- **Steps**: [true]",
        "<correct>false</correct> <steps>[true]</steps>",
        '"correct": false,\n"steps": [true]',
    ],
)
def test_plainly_labelled_forms_are_read(text):
    assert object_in(text, Grading) == Grading(correct=False, steps=[True])


@pytest.mark.parametrize(
    "text",
    [
        '{"correct": false, "steps": [{"correct": true}], and so on',
        '{"correct": false, "correct": true}',
        "Correct: yes\nCorrect: no",
        "Correct: true or false",
        "The reply is correct.",
    ],
)
def test_a_form_that_needs_a_guess_is_refused(text):
    with pytest.raises(Unusable):
        object_in(text, Grading)


def with_run(folder, records, texts):
    with Project.open(path := write_project(folder, records)) as project:
        uids = [each.uid for each in project.samples.places(project.samples.numbers_as_imported())]
        replies = [
            Reply(uid, text, "" if text else "timed out") for uid, text in zip(uids, texts, strict=True)
        ]
        return path, project.runs.add(Run("student", project.samples.datasets()[0].id, "file"), replies), uids


def test_the_judge_grades_open_answers_and_each_step(tmp_path, server, served):
    opened = {"question": "What is seen?", "answer": "A cavitating mass"}
    case = questions(1)[0] | {"id": "case", "trace": [{"text": "The mass is on the left."}]}
    texts = ["A mass with a cavity", "", "A", "1. A mass.\n2. It is on the right.\n3. So B."]
    path, run, uids = with_run(tmp_path, [opened, opened, *questions(1), case], texts)
    server.replies_in_turn(
        {"correct": True, "reason": "Same."},
        {"correct": False, "steps": [True]},
        {"correct": False, "steps": [True, False, False]},
    )
    result = served("judge", path, "--run", "student", "--concurrency", 1)
    assert (result["done"], result["correct"], result["requests"]) == (2, 1, 3)
    assert "cavitating" in server.requests[0].text and "mass is on the left" in server.requests[1].text
    server.replies_in_turn({"correct": "perhaps"})
    assert served("judge", path, "--run", "student", "--retries", 0, model="vague")["failed"] == 2
    with Project.open(path) as project:
        grades = {(each.judge, each.sample_uid): each for each in project.runs.grades(run.id)}
    assert grades["m", uids[3]].steps == {0: True, 1: False, 2: False}
    assert (grades["m", uids[0]].correct, grades["vague", uids[0]].correct) == (True, None)


def test_the_judges_agreement_with_clinicians(tmp_path, server, served, command):
    table = [(True, True)] * 4 + [(True, False)] + [(False, True)] * 2 + [(False, False)] * 3
    records = [{"question": f"Finding {n}?", "answer": "A cavitating mass"} for n in range(10)]
    path, run, uids = with_run(tmp_path, records, [f"judge says {by_judge}" for by_judge, _ in table])
    server.answer = lambda request: {"correct": "judge says True" in request.text}
    assert served("judge", path, "--run", "student")["agreement"] == []
    with Project.open(path) as project:
        reader = project.decisions.reader_named("A")
        for uid, (_, by_clinician) in zip(uids, table, strict=True):
            project.runs.save_mark(ReplyMark(run.id, uid, reader.id, correct=by_clinician))
        other = project.decisions.reader_named("B")
        project.runs.save_mark(ReplyMark(run.id, uids[0], other.id, correct=False, graded_against="A cyst"))
    (found,) = command("judge-agreement", path, "--run", "student")["agreement"]
    assert (found["pairs"], found["too_lenient"], found["too_strict"]) == (10, 1, 2)
    # By chance, 0.5 × 0.6 + 0.5 × 0.4 = 0.5 for Cohen, and 2 × 0.55 × 0.45 = 0.495 for Gwet.
    values = [found[name]["value"] for name in ("observed", "cohen_kappa", "gwet_ac1")]
    assert values == pytest.approx([0.7, 0.4, 0.205 / 0.505])
