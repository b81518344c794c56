import statistics

import pytest
from scored_projects import add_run, cell, choice, figure, opened, project_of

from medreview.domain.errors import MedReviewError
from medreview.importing.job import ImportOptions, import_files
from medreview.scoring.figures.patterns import side_named
from medreview.scoring.job import analyse
from medreview.scoring.report.summary import summary_of
from medreview.scoring.runs.sizes import read_size, size_in_name
from medreview.scoring.task_labels import merge_tasks, split_tasks
from medreview.store.project import Project


def lettered(letters):
    return {f"s{at}": letter for at, letter in enumerate(letters)}


def with_field(name, values):
    return [choice(f"s{at}", **{name: value}) for at, value in enumerate(values)]


def test_labels_merge_by_themselves_and_by_hand(tmp_path):
    labels = ["POS, PRES", "POS, PRES", "pres,pos", "PRES", "PRSE", "POS, PRSE"]
    with project_of(tmp_path, with_field("task", labels), m=lettered("AABABB")) as project:
        as_they_came = {"POS, PRES": 2 / 3, "POS, PRSE": 0, "PRES": 1, "PRSE": 0}
        assert summary_of(analyse(project))["tasks"] == as_they_came
        merge_tasks(project, ["pres", "PRSE"], "Presence")
        assert summary_of(analyse(project))["tasks"] == {"POS, Presence": 2 / 4, "Presence": 1 / 2}
        with pytest.raises(MedReviewError, match="no task 'SIZE'"):
            merge_tasks(project, ["Presence", "SIZE"], "Both")
        split_tasks(project, ["Presence"])
        assert summary_of(analyse(project))["tasks"] == as_they_came


def test_a_task_of_two_questions_does_not_lift_the_mean(tmp_path):
    records = with_field("task", ["a"] * 10 + ["b"] * 10 + ["tiny"] * 2)
    with project_of(tmp_path, records, m=lettered("A" + "B" * 9 + "AA" + "B" * 8 + "AA")) as project:
        summary = summary_of(analyse(project))
    assert summary["task_mean"] == pytest.approx((0.1 + 0.2) / 2)
    assert summary["task_mean_of_all"] == pytest.approx((0.1 + 0.2 + 1) / 3)


def sliced(analysis, field):
    grid = analysis.sliced(field).figures[0]
    return {row: cells[0].value for row, cells in zip(grid.rows, grid.cells, strict=True)}


def test_any_field_slices(tmp_path):
    kinds = ["CLOSED", "CLOSED ", "closed", "OPEN", None, "OPEN", "CLOSED", "CLOSED"] * 2
    records = [choice(f"s{at}", kind=kinds[at], meta={"age": 20 + at}) for at in range(16)]
    with project_of(tmp_path, records, m=lettered("AAAA" + "B" * 12)) as project:
        analysis = analyse(project)
    assert sliced(analysis, "Kind") == {"CLOSED": 3 / 10, "not given": 0, "OPEN": 1 / 4}
    assert sliced(analysis, "meta.age") == {"20 to 23": 1, "24 to 27": 0, "28 to 31": 0, "32 to 35": 0}
    with pytest.raises(MedReviewError, match="They have: kind"):
        analysis.sliced("kimd")


def test_a_field_that_the_import_took_keeps_its_own_name(tmp_path):
    source = tmp_path / "samples.csv"
    source.write_text("id,question,answer,site\ns0,Is it so?,yes,head\ns1,Is it not?,yes,chest\n")
    with Project.create(tmp_path / "p.medreview") as project:
        import_files(project, [source], ImportOptions(None, None, "samples", {"anatomy": "site"}))
        add_run(project, "m", lettered(["yes", "no"]))
        assert sliced(analyse(project), "site") == {"chest": 0, "head": 1}


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("Left-sided effusion", "left"),
        ("The right answer is the left kidney.", "left"),
        ("On the left side of the image, in the right lung.", "right"),
        ("Left or right", ""),
        ("Bilateral, worse on the right", ""),
        ("A bright cleft", ""),
    ],
)
def test_the_side_that_a_text_names(text, side):
    assert side_named(text) == side


def test_side_flips_and_yes_bias(tmp_path):
    rows = [
        ("Which lung?", "Right lung", "the right lung"),
        ("Where is the mass?", "Right lung", "It is in the left lung."),
        ("Which kidney?", "Left", "right"),
        ("Where is the tip?", "Left atrium", "The heart"),
        ("What is in the left lung?", "Left bronchus", "right bronchus"),  # It gives its side away.
        *[("Is it so?", truth, said) for truth, said in [("yes", "yes"), ("no", "yes"), ("no", "yes")]],
        *[("Is it so?", truth, said) for truth, said in [("no", "no"), ("yes", "no"), ("no", "Hm.")]],
    ]
    records = [{"id": f"s{at}", "question": row[0], "answer": row[1]} for at, row in enumerate(rows)]
    with project_of(tmp_path, records, m=lettered([row[2] for row in rows])) as project:
        analysis = analyse(project)
    flips = cell(analysis, "Side flips", "m", "The other side")
    assert (flips.value, opened(analysis, flips)) == (2 / 3, ["s1", "s2", "s0"])
    assert cell(analysis, "Which way the sides flip", "m", "Left for right").value == 1 / 2
    lean = cell(analysis, "Yes-bias", "m", "Lean towards yes")
    assert (lean.value, opened(analysis, lean)[:3]) == (pytest.approx(3 / 5 - 2 / 5), ["s6", "s7", "s9"])
    assert cell(analysis, "Which way yes and no go wrong", "m", "Yes for no").value == 2 / 3


def test_a_difference_has_its_interval(tmp_path):
    first, second = "A" * 48 + "B" * 2, "A" * 36 + "B" * 12 + "A" * 2
    records = with_field("task", ["t"] * 50)
    with project_of(tmp_path, records, one=lettered(first), two=lettered(second)) as project:
        difference = summary_of(analyse(project))["comparisons"][0]["difference"]
    assert difference == pytest.approx({"value": 0.2, "low": 0.0569, "high": 0.3404}, abs=1e-4)


def test_sizes():
    names = ["Qwen2-VL-2B", "SmolVLM-256M", "gemma-4-26b-a4b", "gpt-5-M1", "Mixtral-8x7B", "oss-4bit"]
    assert list(map(size_in_name, names)) == [2, 0.256, 26, None, None, None]
    assert list(map(read_size, ["7", "1,5 b", "256m", " "])) == [7, 1.5, 0.256, None]
    for wrong in ("large", "0", "-7B", "7,000M"):
        with pytest.raises(MedReviewError):
            read_size(wrong)


def test_across_runs(tmp_path):
    head, chest = [2, 4, 6, 9], [3, 1, 8, 7]
    names = ["a-1B", "b-3B", "c-7B", "unknown"]
    runs = {
        name: lettered(("A" * one).ljust(10, "B") + ("A" * other).ljust(10, "B"))
        for name, one, other in zip(names, head, chest, strict=True)
    }
    with project_of(tmp_path, with_field("anatomy", ["head"] * 10 + ["chest"] * 10), **runs) as project:
        analysis = analyse(project)
    found = cell(analysis, "How regions correlate", "head", "chest")
    assert found.value == pytest.approx(statistics.correlation(head, chest))
    plot = figure(analysis, "Accuracy against model size")
    assert [(each.x, each.accuracy.value) for each in plot.points] == [(1, 5 / 20), (3, 5 / 20), (7, 14 / 20)]
    assert "3 of the 4 runs" in plot.note


def test_accuracy_against_shortcut_probability(tmp_path):
    tasks = ["Organ Recognition", "Disease Diagnosis"] * 2
    records = [choice(f"s{at}", task=tasks[at], images=[{"path": f"{at // 2}.png"}]) for at in range(4)]
    with project_of(tmp_path, records, lucky=lettered("BABA"), half=lettered("BABB")) as project:
        plot = figure(analyse(project), "Accuracy against shortcut probability")
    assert {each.run: (each.x, each.accuracy.value) for each in plot.points} == {
        "lucky": (1, 2 / 4),
        "half": (1 / 2, 1 / 4),
    }
