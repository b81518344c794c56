"""Each benchmark's own protocol. The expected values are worked out beside them, or were published."""

import json

import pytest
from pytest import approx
from scored_projects import cell, choice, figure, opened, project_of
from shared_data import DATA, needs_data

from medreview import api
from medreview.__main__ import main
from medreview.domain.errors import MedReviewError
from medreview.scoring.job import analyse
from medreview.scoring.protocols.closed_and_open import tokens
from medreview.scoring.protocols.registry import protocol_choice


def scored(folder, name, rows, radgraph=None):
    """Each row is a sample's fields, and the run's reply."""
    records = [{"id": f"q{n}", "question": f"Question {n}?"} | fields for n, (fields, _) in enumerate(rows)]
    replies = {record["id"]: row[1] for record, row in zip(records, rows, strict=True) if row[1] is not None}
    with project_of(folder, records, m=replies) as project:
        analysis = analyse(project, protocol=protocol_choice(name, radgraph))
    return analysis.protocol.values("m"), analysis


def closed(answer):
    return {"answer": answer, "answer_type": "CLOSED "}


def test_closed_accuracy_and_open_recall(tmp_path):
    values, analysis = scored(
        tmp_path,
        "VQA-RAD",
        [
            (closed("Yes"), "<think>No?</think>yes."),
            (closed("no"), "Yes, an abnormal nodule."),  # "no" is in both of its last words.
            (closed("left"), "On the left"),
            (closed("no"), {"failure": "no server"}),
            ({"answer": "the right upper lobe"}, "right right lung"),
            ({"answer": "2", "answer_type": "OPEN"}, "<answer>Two</answer>"),
            ({"answer": "liver"}, None),
        ],
    )
    assert values == approx(
        {
            "closed_accuracy": 2 / 4,
            "open_recall": (1 / 3 + 1) / 2,
            "yes_no_accuracy": 1 / 3,
            "token_f1": (1 + 0 + 2 / 3 + 0 + 2 / 6 + 1) / 6,
            "exact_match": 2 / 6,
        }
    )
    assert opened(analysis, cell(analysis, "By VQA-RAD’s protocol", "m", "Open recall")) == ["q4", "q5"]


def test_tokens():
    assert tokens("The T2-weighted scan: 2.5 cm, one mass.") == [
        "t2",
        "weighted",
        "scan",
        "2.5",
        "cm",
        "1",
        "mass",
    ]
    assert tokens("左肺, CT") == ["左", "肺", "ct"]
    assert tokens("A") == ["a"]


def measured(answer, **more):
    options = {"A": str(answer), "B": str(answer * 0.8), "C": str(answer * 3)}
    return {"answer": str(answer), "options": options, "key": "A", "stage": "measurement"} | more


def test_a_free_form_number_scores_its_relative_accuracy(tmp_path):
    graded = {"answer": "Mild splenomegaly", "stage": "medical_reasoning"}
    values, analysis = scored(
        tmp_path,
        "deeptumorvqa",
        [
            (measured(100), "80.0"),  # Also the text of a wrong option.
            (measured(1000), "About 1,200 cm³."),
            (measured(10), "35"),
            (measured(10), "[ERROR] Timeout after 10 s"),
            ({"answer": "No", "stage": "recognition"}, "No, there is none."),
            (graded, "mild splenomegaly."),
            (graded, "Splenomegaly"),
            ({"answer": "4", "stage": "visual reasoning", "task": "largest_lesion_location"}, "5"),
        ],
    )
    stages = {"recognition": 1, "measurement": 1.6 / 4, "visual_reasoning": 0, "medical_reasoning": 1 / 2}
    assert values == approx({"overall": 3.6 / 8, "place": 4} | stages)  # Behind 63.4, 61.3 and 50.5.
    assert figure(analysis, "DeepTumorVQA’s leaderboard: free-form").rows[3] == "▶ m"
    assert "10,000 test questions" in analysis.warnings[0]


@pytest.mark.parametrize(("trajectory", "place"), [((), "10 of 30"), (({"final_answer": "A"},), "4 of 10")])
def test_letters_get_no_partial_credit_and_their_own_leaderboard(tmp_path, trajectory, place):
    replies = [{"text": "Answer: A", "trajectory": trajectory}, "a", "B", "I guess 95"]
    values, analysis = scored(tmp_path, "deeptumorvqa", [(measured(100), reply) for reply in replies])
    assert values["overall"] == 1 / 2
    # Above 50%: one radiologist and eight tuned models, or three agents.
    assert cell(analysis, "By DeepTumorVQA’s protocol", "m", "Place").text == place


def test_a_tier_is_the_mean_of_its_tasks(tmp_path):
    replies = {
        "Modality Recognition": "AAAB",
        "View Identification": "B",
        "ROI Grounding": "AB",
        "Abnormity Diagnosis": "A",
        "severity_grading": "ABBB",
    }
    rows = [(choice(f"{task}{n}", task=task), r) for task in replies for n, r in enumerate(replies[task])]
    values, analysis = scored(tmp_path, "medrcube", rows)
    tiers = {"low": (3 / 4 + 0) / 2, "middle": 1 / 2, "high": (1 + 1 / 4) / 2}
    assert values == approx({"score": 2.5 / 5, "accuracy": 6 / 12} | tiers)
    assert analysis.warnings == []


def test_findings_then_sides_then_changes(tmp_path):
    true = {"answer": "The left pleural effusion has increased. The right pneumothorax has decreased."}
    values, _ = scored(
        tmp_path,
        "lomevqa",
        [
            (true, "Smaller right pneumothorax. Larger left pleural effusion."),
            (true, "The right pleural effusion has increased. The right pneumothorax has increased."),
            (true, "No pleural effusion."),
            ({"answer": "The two films were taken on different days."}, "Yes they were."),
            ({"answer": "improved"}, "It improved."),
        ],
    )
    assert values["finding_f1"] == approx((1 + 1 + 0) / 3)
    assert values["finding_side_f1"] == approx((1 + 1 / 2 + 0) / 3)
    assert values["finding_side_change_f1"] == approx(1 / 3)
    assert (values["progress_accuracy"], values["iou"], values["radgraph_f1"]) == (1, None, None)


def graph(text, **relations):
    """Every word is an entity."""
    entities = {
        word: {"tokens": word, "label": "OBS-DP", "start_ix": at, "relations": relations.get(word, [])}
        for at, word in enumerate(text.split())
    }
    return {"text": text, "entities": entities}


def test_f1_radgraph_at_its_three_levels(tmp_path):
    graphs = {
        "0": graph("small left basal effusion", small=[["modify", "effusion"]], left=[["modify", "basal"]]),
        "1": graph("small left effusion", small=[["modify", "effusion"]], left=[["modify", "effusion"]]),
        "2": graph("small effusion"),
    }
    (tmp_path / "graphs.json").write_text(json.dumps(graphs))
    true = {"answer": "Small left basal effusion."}
    replies = ["Small left effusion.", "Small effusion", "", "Never parsed."]
    values, analysis = scored(tmp_path, "lomevqa", [(true, r) for r in replies], tmp_path / "graphs.json")
    assert values["radgraph_f1_simple"] == approx((6 / 7 + 4 / 6 + 0) / 3)
    assert values["radgraph_f1"] == approx((6 / 7 + 2 / 6 + 0) / 3)
    assert values["radgraph_f1_complete"] == approx((4 / 7 + 2 / 6 + 0) / 3)
    assert "leaves out 1 of m’s 4 texts" in analysis.warnings[0]


def test_the_command_and_the_api(tmp_path, capsys):
    records = [{"id": "a", "question": "Where?", "answer": "left lung"}]
    with project_of(tmp_path, records, m={"a": "lung"}) as project:
        path = project.path
    score = ["score", str(path), "--model", "m"]
    assert main([*score, "--protocol", "slake", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)["protocol"]
    assert (printed["open_recall"], printed["closed_accuracy"]) == (0.5, None)
    assert main([*score, "--protocol", "slake"]) == 0
    assert capsys.readouterr().out.startswith("By SLAKE’s protocol")
    for flags, why in (
        (["--protocol", "vqarads"], "Choose one of vqa-rad, slake"),
        (["--radgraph", "g.json"], "Only the lomevqa protocol"),
        (["--protocol", "lomevqa", "--radgraph", str(tmp_path / "none.json")], "cannot be read as RadGraph"),
    ):
        assert main([*score, *flags]) == 1
        assert why in capsys.readouterr().err
    with api.Project(path) as project:
        assert project.protocol_scores("slake").set_index("figure").value["open_recall"] == 0.5
        with pytest.raises(MedReviewError, match="no protocol"):
            project.protocol_scores("")


@needs_data
@pytest.mark.parametrize(
    ("questions", "published"),
    [
        (
            "vqa-rad/VQA_RAD Dataset Public.json",
            {
                "qwen2vl/predictions.jsonl": {"yes_no_accuracy": 0.5657},
                "qwen2vl/lora_predictions.jsonl": {"yes_no_accuracy": 0.7371, "exact_match": 0.5344},
                "medevalkit/results.json": {"yes_no_accuracy": 156 / 251},
            },
        ),
        ("slake/test.json", {"medevalkit/results.json": {"exact_match": 821 / 2094}}),
    ],
)
def test_real_runs_give_their_authors_figures(tmp_path, questions, published):
    file = DATA / "qa" / questions
    with api.Project(tmp_path / "p.medreview", create=True) as project:
        project.import_questions(file)
        for name in published:
            project.import_replies(file.parent / "answers" / name, name)
        values = project.protocol_scores(file.parent.name).set_index(["model", "figure"]).value
    for name, figures in published.items():
        assert {key: values[name, key] for key in figures} == approx(figures, abs=5e-5)
