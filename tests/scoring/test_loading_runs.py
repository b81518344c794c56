import csv
import json
from dataclasses import replace

import pytest
from openpyxl import Workbook
from shared_data import DATA, needs_data
from small_projects import write_project

from medreview.__main__ import main
from medreview.domain.decision import Decision
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled
from medreview.domain.run import Reply, ReplyMark
from medreview.domain.verdict import Verdict
from medreview.evidence.replies.reading import read_reply
from medreview.formats.runs.rows import read_run_file
from medreview.importing.job import import_files
from medreview.scoring.runs.loading import LoadOptions, RunLoader, load_run
from medreview.store import runs as run_store
from medreview.store.project import Project

ORGANS = ("liver", "spleen", "pancreas", "aorta")
OPTIONS = {"A": "Yes", "B": "No"}
RECORDS = [
    {"id": str(n + 1), "question": f"Is the {organ} normal?", "options": OPTIONS, "key": "AB"[n % 2]}
    for n, organ in enumerate(ORGANS)
]


@pytest.fixture
def project(tmp_path):
    with Project.open(write_project(tmp_path, RECORDS)) as project:
        yield project


def write(project, rows, name="replies.jsonl"):
    path = project.path.with_name(name)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def load(project, rows, model="m", **options):
    return load_run(project, write(project, rows), LoadOptions(model, **options))


def replies(project):
    """Of the newest run, by sample id."""
    ids = {each.uid: each.sample.id for each in project.samples.each(project.samples.numbers())}
    return {ids[reply.sample_uid]: reply for reply in project.runs.replies(project.runs.all()[-1].id)}


def texts(project):
    return {name: reply.text for name, reply in replies(project).items()}


def batch_row(name, text):
    return {
        "custom_id": name,
        "response": {"body": {"choices": [{"message": {"content": text}}]}},
        "error": None,
    }


LAYOUTS = {
    "table": lambda n, r, text: {"ID": int(r["id"]), "Response": text},
    "deeptumorvqa": lambda n, r, text: {
        "qid": r["id"],
        "raw_output": text,
        "pred_answer": "A",
        "correct_option": r["key"],
    },
    "medrcube": lambda n, r, text: {
        "id": r["id"],
        "question": r["question"],
        "option_A": "Yes",
        "gt_answer": OPTIONS[r["key"]],
        "model_response": text,
    },
    "lmms-eval": lambda n, r, text: {
        "doc_id": n,
        "target": r["key"],
        "input": f"<image>\n{r['question']}\nA. Yes",
        "resps": [[text]],
        "filtered_resps": ["A"],
    },
    "openai-batch": lambda n, r, text: batch_row(r["id"], text),
    "llava": lambda n, r, text: {
        "question_id": r["id"],
        "prompt": f"{r['question']} Be brief.",
        "text": text,
    },
    "vlmevalkit": lambda n, r, text: {
        "index": r["id"],
        "question": r["question"],
        "answer": r["key"],
        "prediction": text,
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_joins_in_any_order(project, layout):
    rows = [LAYOUTS[layout](n, record, ORGANS[n]) for n, record in enumerate(RECORDS)]
    assert load(project, rows[::-1]).layout == layout
    assert texts(project) == dict(zip("1234", ORGANS, strict=True))


def test_what_a_harness_adds_is_kept(project):
    steps = [{"step": 1, "tool": "measure", "arguments": {"target": "liver"}, "result": {"mean_hu": 55}}]
    row = {"qid": "2", "raw_output": "B\0\ud83d", "pred_answer": "A", "correct": "False", "trajectory": steps}
    path = project.path.with_name("results.json")
    path.write_text(json.dumps({"metrics": {"accuracy": 0}, "n_processed": 1, "results": [row]}))
    load_run(project, path, LoadOptions("m"))
    reply = replies(project)["2"]
    assert (reply.text, list(reply.trajectory)) == ("B\ufffd?", steps)
    assert reply.details == {"harness_answer": "A", "harness_correct": False}


def test_nested_questions_are_found_by_their_place(tmp_path):
    pairs = [
        {"question_id": f"7_q{n}", "question": f"Sign {n}?", "reference_answer": f"r{n}"} for n in (1, 2)
    ]
    (source := tmp_path / "open.json").write_text(
        json.dumps([{"id": 7, "image_path": "a.png", "qa_pairs": pairs}])
    )
    import_files(tmp_path / "p.medreview", [source])
    with Project.open(tmp_path / "p.medreview") as project:
        rows = [
            {"id": 7, "q_index": 2, "gt": "r2", "pred": "p", "raw": "raw"},
            {"id": 7, "q_index": 1, "pred": "p"},
        ]
        assert load(project, rows).layout == "mm-neuroonco"
        assert texts(project) == {"7_q1": "p", "7_q2": "raw"}


def test_every_row_and_sample_is_accounted_for(project):
    failed = {"custom_id": "1", "response": None, "error": {"message": "Too many requests"}}
    rows = [failed, failed | {"custom_id": "2"}, *map(batch_row, ("2", "3", "3", "99"), "ABAA")]
    report = load(project, rows)
    assert (report.matched, report.missing, report.extra, report.ambiguous, report.empty) == (2, 2, 2, 2, 1)
    assert replies(project)["1"].failure == "Too many requests"
    assert texts(project)["2"] == "A"


def test_row_numbers_are_not_taken_for_ids(project):
    rows = [
        {"id": n, "question": r["question"].lower(), "response": ORGANS[n]} for n, r in enumerate(RECORDS)
    ]
    assert "row numbers" in load(project, rows).warnings[0]
    assert texts(project) == dict(zip("1234", ORGANS, strict=True))


def test_row_numbers_with_nothing_to_check_need_the_users_word(project):
    rows = [{"id": n, "response": organ} for n, organ in enumerate(ORGANS)]
    with pytest.raises(MedReviewError, match="ids count its rows"):
        load(project, rows)
    assert "could not be checked" in load(project, rows, join="position").warnings[0]
    assert texts(project) == dict(zip("1234", ORGANS, strict=True))


def test_ids_that_skip_a_number_where_the_samples_do_are_ids(tmp_path):
    names = [str(n) for n in range(30) if n != 7]
    with Project.open(
        write_project(tmp_path, [{"id": n, "question": f"Lesion {n}"} for n in names])
    ) as project:
        load(project, [{"id": name, "response": name} for name in names[:20]])
        assert texts(project) == {name: name for name in names[:20]}
        with pytest.raises(MedReviewError, match="ids count its rows"):
            load(project, [{"id": n, "response": "A"} for n in range(20)], "rows")
        with pytest.raises(MedReviewError, match="1 of 1 rows differ"):
            load(project, [{"id": 1, "question": "Lesion 100", "response": "A"}], "longer")


def test_a_question_asked_of_two_images_needs_more_to_tell_them_apart(tmp_path):
    records = [
        {"id": name, "question": "Normal?", "images": [f"{name}/source.png"], "answer": "no"}
        for name in "abc"
    ]
    with Project.open(write_project(tmp_path, records)) as project:
        with pytest.raises(MedReviewError, match="just one sample"):
            load(project, [{"question": "normal?", "response": name} for name in "cab"])
        load(
            project,
            [
                {"question": "normal?", "image_path": f"/x/{name}/source.png", "response": name}
                for name in "cab"
            ],
        )
        assert texts(project) == {name: name for name in "abc"}


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([{"id": n, "question": f"Other {n}?", "response": "A"} for n in (1, 2, 3)], "3 of 3 rows differ"),
        ([{"id": r["id"], "answer": "C", "response": "A"} for r in RECORDS], "has the answer 'C'"),
        ([{"id": r["id"], "A": "No", "B": "Yes", "response": "A"} for r in RECORDS], "'No' as option A"),
        ([{"id": "q1", "response": "A"}], "none of its ids"),
        ([{"response": "A"}] * 4, "no ids"),
        ([{"doc_id": 0, "filtered_resps": "A"}], "numbers 1 rows"),
        ([{"question_id": 1, "image": "a.png", "text": "Is the liver normal?"}], "Map response"),
        ([{"id": 1, "response": "A"}, {"id": 2, "response": "A"}, [3]], "line 3"),
        ([{"id": 1, "response": "A", "trajectory": "none"}], "not a list of steps"),
        ([], "no replies"),
    ],
)
def test_a_file_that_does_not_match_adds_nothing(project, rows, reason):
    with pytest.raises(MedReviewError, match=reason):
        load(project, rows)
    assert project.runs.all() == []


def test_a_run_on_corrected_questions_records_what_it_was_asked(project):
    correction = {"question": "Is the liver normal? Ignore the cyst."}
    reader = project.decisions.reader_named("R")
    uid = project.samples.get(project.samples.numbers_as_imported()[0]).uid
    project.decisions.append(Decision(uid, reader.id, Verdict.CONTRADICTORY, correction=correction))
    load(project, [RECORDS[0] | correction | {"response": "A"}, RECORDS[1] | {"response": "A"}])
    assert [reply.details.get("asked") for reply in replies(project).values()] == [correction, None]
    load(project, [RECORDS[0] | {"response": "A"}], "before")
    assert replies(project)["1"].details == {}


def test_the_dataset_is_found_if_only_one_fits(project):
    other = [record | {"question": f"Where is {record['id']}?"} for record in RECORDS]
    import_files(project, [write(project, other, "other.jsonl")])
    assert load(project, [record | {"response": "A"} for record in other]).dataset == "other"
    bare = [{"id": record["id"], "response": "A"} for record in other]
    with pytest.raises(MedReviewError, match="several datasets"):
        load(project, bare, "bare")
    assert load(project, bare, "bare", dataset="samples").dataset == "samples"
    both = [row | {"dataset": name} for row in bare for name in ("samples", "other")]
    assert load(project, both, "both").matched == 8


def test_a_file_may_span_datasets_whose_ids_differ(project):
    import_files(project, [write(project, [{"id": name, "question": name} for name in "xyz"], "other.jsonl")])
    ids = [*(record["id"] for record in RECORDS), *"xyz", "nobody"]
    report = load(project, [{"id": each, "response": "A"} for each in ids])
    assert (report.dataset, report.matched, report.extra, report.missing) == ("samples, other", 7, 1, 0)


def test_a_full_cell_is_flagged(project):
    book = Workbook()
    for row in (("id", "response"), (1, "A. " + "x" * 32_764), (2, "x" * 32_766)):
        book.active.append(row)
    book.save(path := project.path.with_name("run.xlsx"))
    assert "may have been cut: 1" in load_run(project, path, LoadOptions("m")).warnings[-1]
    sample = project.samples.get(project.samples.numbers()[0]).sample
    assert [bool(read_reply(reply, sample).notes) for reply in replies(project).values()] == [True, False]


def test_a_taken_name_never_costs_marks(project, capsys):
    load(project, [{"id": 1, "response": "A"}])
    with pytest.raises(MedReviewError, match="already"):
        load(project, [{"id": 1, "response": "B"}])
    load(project, [{"id": 1, "response": "B"}], replace=True)
    (run,) = project.runs.all()
    assert texts(project) == {"1": "B"}
    reader = project.decisions.reader_named("R")
    project.runs.save_mark(ReplyMark(run.id, replies(project)["1"].sample_uid, reader.id, note="Wrong side"))
    with pytest.raises(MedReviewError, match="marked 1"):
        load(project, [{"id": 1, "response": "A"}], replace=True)
    removing = ["runs", str(project.path), "--model", "m", "--remove"]
    assert main(removing) != 0
    assert main([*removing[:-1], "--discard-marks"]) != 0
    assert len(project.runs.marks(run.id)) == 1
    assert main([*removing, "--discard-marks"]) == 0
    assert (project.runs.all(), project.runs.counts(run.id)) == ([], (0, 0))


def test_unfinished_runs_are_cleared_away(project, monkeypatch):
    load(project, [{"id": n, "response": "A"} for n in (1, 2)])
    (first,) = project.runs.all()
    stored = project.runs.replies(first.id)
    monkeypatch.setattr(run_store, "_AT_ONCE", 1)

    def cancel(doing, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        project.runs.add(first, stored, cancel, replacing=True)
    assert (project.runs.all(), project.runs.replies(first.id + 1)) == ([first], [])
    with monkeypatch.context() as killed, pytest.raises(Cancelled):
        killed.setattr(run_store.RunStore, "_erase", lambda *_: None)
        killed.setattr(run_store, "now", lambda: "2000-01-01T00:00:00+00:00")
        project.runs.add(replace(first, name="killed"), stored, cancel)
    assert len(project.runs.replies(first.id + 2)) == 1
    project.runs.add(replace(first, name="next"), stored)
    assert project.runs.replies(first.id + 2) == []


def test_the_commands(project, capsys):
    path = project.path.with_name("run.csv")
    path.write_text("case;answer\n1;NA\n3;None\n")
    adding = ["predictions", str(project.path), str(path), "--model", "m", "--text-only", "--json"]
    assert main([*adding, "--map", "id=case", "--map", "response=answer", "--boxes", "Qwen3-VL"]) == 0
    assert json.loads(capsys.readouterr().out)["matched"] == 2
    assert texts(project) == {"1": "NA", "3": "None"}
    assert project.runs.all()[0].settings == {"boxes": "thousandths", "text_only": True}
    assert main(["runs", str(project.path), "--model", "m", "--boxes", "gemini", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["runs"][0]["boxes"] == "gemini"


def joined_to(folder, questions, files, **options):
    """For each file: its report, and each matched row's place in the file, the row and its sample."""
    import_files(folder / "p.medreview", [DATA / "qa" / questions])
    with Project.open(folder / "p.medreview") as project:
        samples = {each.uid: each.sample for each in project.samples.each(project.samples.numbers())}
        loader, chosen = RunLoader(project), LoadOptions("m", **options)
        paths = set((DATA / "qa").glob(files)) - set((DATA / "qa").rglob("metrics.json"))
        for path in sorted(paths, key=lambda each: each.parts):  # Windows would sort paths without case.
            joined = loader.join(file := read_run_file(path), chosen)
            places = {line: place for place, (line, _) in enumerate(file.records)}
            yield (
                joined.report(chosen),
                [(places[row.line], row, samples[q.uid]) for row, q in joined.joins[0][1].matched],
            )


@needs_data
@pytest.mark.parametrize(
    ("questions", "present"), [("VQA_RAD Dataset Public.json", 451), ("subset_60_images.json", 217)]
)
def test_the_ten_vqa_rad_runs(tmp_path, questions, present):
    with (DATA / "qa/vqa-rad/answers/row_to_qid.csv").open() as file:
        truth = [row["qid"] for row in csv.DictReader(file)]
    runs = list(joined_to(tmp_path, f"vqa-rad/{questions}", "vqa-rad/answers/**/*.json*"))
    assert len(runs) == 10
    for report, matched in runs:
        assert report.ambiguous <= 26
        assert report.matched + report.ambiguous >= present
        for place, row, sample in matched:
            assert sample.id == (row.id if report.layout == "llava" else truth[place])


@needs_data
def test_the_slake_runs(tmp_path):
    runs = joined_to(tmp_path, "slake/test.json", "slake/answers/**/*.json*")
    assert [report.matched for report, _ in runs] == [1061, 2094]


@needs_data
def test_a_column_of_the_eurorad_table(tmp_path):
    mapping = {"response": "gpt-5.1-1113-M1"}
    ((report, _),) = joined_to(tmp_path, "eurorad/eurorad_test.csv", "eurorad/Eurorad.csv", mapping=mapping)
    assert report.matched == 20


@needs_data
def test_the_vlmevalkit_runs_read_as_their_source_scored_them(tmp_path):
    runs = joined_to(tmp_path, "vlmevalkit/GPT4o_brazil_english.xlsx", "vlmevalkit/*english.xlsx")
    right = [
        sum(read_reply(Reply("", row.text), s).value == s.key for _, row, s in matched) for _, matched in runs
    ]
    assert right == [60, 48]


@pytest.mark.parametrize(("wrong", "is_doubted"), [(0, True), (1, False)])
def test_the_benchmarks_own_answers_are_doubted_as_replies(tmp_path, wrong, is_doubted):
    records = [{"id": f"q{n}", "question": f"What is at {n}?", "answer": f"Rib {n}"} for n in range(20)]
    rows = [each | {"answer": "Lung"} for each in records[:wrong]] + records[wrong:]
    with Project.open(write_project(tmp_path, records)) as project:
        report = load(project, rows, mapping={"response": "answer"})
    assert any("benchmark’s own answer" in each for each in report.warnings) == is_doubted
