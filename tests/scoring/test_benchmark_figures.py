"""Each benchmark's own figures, against arithmetic."""

import json

import pytest
from scored_projects import add_run, cell, choice, figure, opened, project_of, uids

from medreview.domain.run import ErrorTag, ReplyMark
from medreview.importing.job import import_files
from medreview.scoring.figures.open_answers import bleu, rouge_l
from medreview.scoring.job import analyse
from medreview.scoring.report.files import write_tables
from medreview.scoring.report.summary import summary_of


def on(name):
    return [{"path": f"{name}.png"}]


def test_the_first_stage_that_fails_is_found_for_each_scan(tmp_path):
    stages = ("medical_reasoning", "measurement", "recognition")
    records = [
        choice(f"{scan}{at}", stage=stage, images=on(scan))
        for scan in "wxyz"
        for at, stage in enumerate(stages)
    ]
    replies = {each["id"]: "B" if each["id"] in ("w0", "w1", "x1", "y0", "y2") else "A" for each in records}
    with project_of(tmp_path, records, m=replies) as project:
        analysis = analyse(project)
    grid = figure(analysis, "The first stage that fails")
    assert grid.rows == ["recognition", "measurement", "medical reasoning", "none fails"]
    assert [row[0].value for row in grid.cells] == [1, 2, 0, 1]
    assert opened(analysis, grid.cells[1][0]) == ["w1", "x1"]
    assert cell(analysis, "By stage", "recognition", "m").value == 3 / 4


def test_sensitivity_and_specificity(tmp_path):
    records = [{"id": name, "question": "Is there a cyst?", "answer": "Yes"} for name in "abc"]
    records.append(choice("d", "B", options={"A": "Yes", "B": "No"}))
    with project_of(tmp_path, records, m={"a": "Yes, one.", "b": "No", "c": "Unclear", "d": "B"}) as project:
        assert [each.value for each in figure(analyse(project), "Yes or no").cells[0]] == [2 / 4, 1 / 3, 1]


def test_relative_accuracy_and_bands(tmp_path):
    records = [{"id": name, "question": "What is the volume in cm³?", "answer": "1000"} for name in "abcd"]
    records.append(
        {"id": "e", "question": "What is the volume?", "options": {"A": "1000", "B": "400"}, "key": "A"}
    )
    replies = {"a": "1,040 cm³", "b": "850", "c": "2500", "d": "Large", "e": "About 930."}
    with project_of(tmp_path, records, m=replies) as project:
        analysis = analyse(project)
    values = [each.value for each in figure(analysis, "Relative accuracy and tolerance").cells[0]]
    assert values == pytest.approx([(0.96 + 0.85 + 0.93) / 5, 1 / 5, 2 / 5, 3 / 5, 3 / 5])
    plot = next(topic for topic in analysis.topics if topic.title == "Numbers").figures[-1]
    assert [(each.x, each.y) for each in plot.points] == [(1000, y) for y in (1040, 850, 2500, 930)]


SEGMENT = {"tool": "segment_organ", "arguments": {"target": "left kidney"}, "result": {"voxel_count": 5}}
MEASURE = {"tool": "measure", "arguments": {"target": "kidney_left", "measurement_type": "volume_cm3"}}
MEASURED = MEASURE | {"result": {"value": 150.2, "unit": "cm3"}}
OTHER_SIDE = MEASURED | {"arguments": MEASURE["arguments"] | {"target": "kidney_right"}, "result": 99}


@pytest.mark.parametrize(
    ("steps", "reply", "faults"),
    [
        ([MEASURED, SEGMENT], "150", []),
        ([SEGMENT], "150", [("missing call", None)]),
        ([SEGMENT, OTHER_SIDE], "99", [("wrong call", 1)]),
        ([SEGMENT, MEASURE | {"result": "[ERROR] no mask"}], "150", [("wrong call", 1)]),
        ([SEGMENT, SEGMENT, MEASURED], "150", [("needless call", 1)]),
        ([SEGMENT, MEASURED, {"final_answer": "300"}], "300", [("result ignored", 1)]),
    ],
)
def test_tool_calls_against_the_reference_trace(tmp_path, steps, reply, faults):
    segment = {"name": "segment_organ", "arguments": {"target": "kidney_left"}}
    trace = [{"tool": segment}, {"tool": {"name": "measure", "arguments": MEASURE["arguments"]}}]
    record = {"id": "a", "question": "What is the left kidney's volume?", "answer": "150.2", "trace": trace}
    with project_of(tmp_path, [record], m={"a": {"text": reply, "trajectory": tuple(steps)}}) as project:
        (result,) = analyse(project).results["m"].values()
    assert [(fault.kind, fault.step) for fault in result.faults] == faults


@pytest.mark.parametrize(
    ("steps", "faults"),
    [
        ([OTHER_SIDE, MEASURED], []),
        ([OTHER_SIDE], ["wrong call"]),
        ([SEGMENT], ["missing call", "needless call"]),
    ],
)
def test_tool_calls_where_the_reference_names_only_tools(tmp_path, steps, faults):
    record = choice("a", anatomy="left kidney", requires_tools=["measure"])
    with project_of(tmp_path, [record], m={"a": {"text": "A", "trajectory": tuple(steps)}}) as project:
        (result,) = analyse(project).results["m"].values()
    assert [fault.kind for fault in result.faults] == faults


def test_measuring_a_tumour_is_the_wrong_call_for_a_question_about_the_organ(tmp_path):
    asked = {"organ": False, "tumour": "tumor"}
    records = [
        choice(name, anatomy="liver", lesion=asked[name], requires_tools=["measure"]) for name in asked
    ]
    reply = {"text": "A", "trajectory": ({"tool": "measure", "arguments": {"target": "liver_tumor"}},)}
    with project_of(tmp_path, records, m=dict.fromkeys(asked, reply)) as project:
        results = analyse(project).results["m"].values()
    assert [[fault.kind for fault in each.faults] for each in results] == [["wrong call"], []]


def test_a_gap_of_nothing_is_shown(tmp_path):
    with project_of(tmp_path, [choice("a")], m={"a": "A"}) as project:
        add_run(project, "blind", {"a": "A"}, text_only=True)
        assert cell(analyse(project), "The gap to a text-only run", "m", "blind").value == 0


def test_medrcubes_score_shortcuts_and_gap(tmp_path):
    tasks = ("Organ Recognition", "Disease Diagnosis", "View Identification")
    said = ["AAB", "AAB", "AAB", "ABB", "BBB", "BBB", "BAB"]  # Pairs: A three times, B once, C twice, D once.
    records, replies = [], {}
    for image, letters in enumerate(said):
        for task, letter in zip(tasks, letters, strict=True):
            if task != "View Identification" or image < 2:
                facets = {
                    "modality": "CT" if image < 4 else "MRI",
                    "anatomy": "brain" if image % 2 else "chest",
                }
                records.append(choice(name := f"{image} {task}", task=task, images=on(image), **facets))
                replies[name] = letter
    with project_of(tmp_path, records, m=replies) as project:
        add_run(project, "blind", dict.fromkeys(replies, "C"), text_only=True)
        analysis = analyse(project)
        summary = summary_of(analysis)
        tables = write_tables(analysis, tmp_path / "tables")
    assert summary["accuracy"] == 8 / 16 and summary["task_mean"] == pytest.approx((4 / 7 + 4 / 7 + 0) / 3)
    assert (summary["luck_rate"], summary["shortcut_probability"]) == (1 / 4, 1 / 3)
    assert cell(analysis, "The gap to a text-only run", "m", "blind").value == 8 / 16
    title = "m: anatomy and modality by task"
    assert cell(analysis, title, "chest · MRI", "Disease Diagnosis").value == 1 / 2
    # Programs know these by other names than people do.
    figures = summary["figures"]
    assert "m: the whole cube" in figures and "Unparsed" in figures["Replies"]["m"]
    assert "cube-m-the-whole-cube.csv" in [file.name for file in tables]


@pytest.mark.parametrize("dataset", ["samples", None])
def test_traps_and_the_drop_between_paired_runs(tmp_path, dataset):
    plain = [choice(name, images=on(name)) for name in "abcd"]
    options = plain[0]["options"] | {"D": "None of the above"}
    trapped = [each | {"options": options, "key": key} for each, key in zip(plain, "AADD", strict=True)]
    (tmp_path / "plain.json").write_text(json.dumps(plain), encoding="utf-8")
    with project_of(tmp_path, trapped, m=dict(zip("abcd", "ADDB", strict=True))) as project:
        import_files(project.path, [tmp_path / "plain.json"])
        add_run(project, "m", dict(zip("abcd", "AAAB", strict=True)), "plain")
        analysis = analyse(project, dataset)
    assert cell(analysis, "With and without traps", "Traps alone", "m").value == 1 / 2
    assert [each.value for each in figure(analysis, "How often it is chosen").cells[0]] == [1 / 2] * 3
    assert [each.value for each in figure(analysis, "Paired runs").cells[0]] == [3 / 4, 2 / 4, -1 / 4]


def test_keywords_are_found_as_whole_words(tmp_path):
    record = {
        "id": "a",
        "question": "Shape?",
        "answer": "Round",
        "eval_keywords": ["regular", "ring-like", "glioma"],
    }
    with project_of(tmp_path, [record], m={"a": "An irregular, ring like Glioma."}) as project:
        assert cell(analyse(project), "Keywords", "m", "Keyword recall").value == pytest.approx(2 / 3)


def test_the_confusion_matrix_has_the_truth_in_its_rows(tmp_path):
    records = [{"id": name, "question": "How has it changed?", "answer": "worsened"} for name in "abc"]
    records.append(choice("d", options={"A": "Stable", "B": "Improved", "C": "Worsened"}))
    with project_of(
        tmp_path, records, m={"a": "It has improved.", "b": "worse", "c": "?", "d": "C"}
    ) as project:
        grid = figure(analyse(project), "m: confusion")
    assert (grid.rows, grid.columns) == (
        ["stable", "worsened"],
        ["improved", "stable", "worsened", "no answer"],
    )
    assert [[each.value for each in row] for row in grid.cells] == [[0, 0, 1, 0], [1, 0, 1, 1]]


def test_text_overlap():
    # Lin's examples in the ROUGE paper.
    assert rouge_l("police kill the gunman", "police killed the gunman") == 3 / 4
    assert rouge_l("the gunman kill police", "police killed the gunman") == 2 / 4
    assert bleu(("a b c d x",), ("a b c d e",)) == pytest.approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)


def test_marks_add_up_and_the_harness_is_compared(tmp_path):
    records = [
        choice(name, images=[*on(1), *on(2)][:count]) for name, count in zip("abc", (1, 2, 2), strict=True)
    ]
    replies = {
        name: {"text": text, "details": {"harness_correct": True}}
        for name, text in zip("abc", "ABB", strict=True)
    }
    with project_of(tmp_path, records, m=replies) as project:
        uid, run = uids(project), project.runs.all()[0].id
        for reader, name, steps in (
            ("Ada", "a", {0: True, 1: False}),
            ("Ada", "b", {}),
            ("Bo", "b", {0: True}),
        ):
            reader_id = project.decisions.reader_named(reader).id
            project.runs.save_mark(ReplyMark(run, uid[name], reader_id, tags=(ErrorTag.SIDE,), steps=steps))
        analysis = analyse(project)
    assert opened(analysis, cell(analysis, "Error tags", "side", "m")) == ["a", "b"]
    assert [each.value for each in figure(analysis, "Steps of the reasoning").cells[0]] == [3 / 4, 1 / 2, 1]
    assert cell(analysis, "The first wrong step", "step 2", "m").value == 1
    assert [row[0].value for row in figure(analysis, "By number of images").cells] == [1, 0]
    assert opened(analysis, cell(analysis, "The harness’s verdicts", "m", "Right only to the harness")) == [
        "b",
        "c",
    ]
