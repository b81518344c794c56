import hashlib
import json
import sqlite3
from contextlib import closing

import pytest

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled
from medreview.importing import job as importing
from medreview.store import staging
from medreview.store.project import Project

RECORDS = [
    {"id": "a", "images": ["1.png"], "patient": "P-77", "task": "size", "question": "Is the liver large?"},
    {"id": "b", "images": ["2.png"], "stage": "see", "anatomy": "lung", "question": "肺部是否健康?"},
    {"id": "c", "modality": "CT", "question": "Near OR far?", "answer": "Sjögren"},
    {"id": "d", "images": ["1.png", "3.png"], "task": "size", "modality": "CT", "question": "Spleen?"},
    {"id": "e", "question": "Liver?", "options": {"A": "cyst"}, "trace": ["It enhances."]},
]


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.medreview") as project:
        add(project, "first", RECORDS)
        yield project


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(importing, "_BATCH_SAMPLES", 3)
    monkeypatch.setattr(importing, "_BATCHES_CHECKED_FIRST", 1)
    monkeypatch.setattr(staging, "_DISCARDED_AT_ONCE", 4)


def add(project, name, records, **more):
    path = project.path.with_name(f"{name}.json")
    path.write_text(json.dumps(records))
    return importing.import_files(project, [path], **more)[0]


def ids(project, text="", **facets):
    return "".join(each.sample.id for each in project.samples.each(project.samples.numbers(text, **facets)))


def many(count):
    return [{"id": f"n{n}", "question": f"Kidney {n}?", "images": [f"{n}.png"]} for n in range(count)]


def row_counts(project):
    tables = ("dataset", "sample", "scan", "topic", "phrase", "identity")
    with closing(sqlite3.connect(project.path)) as connection:
        return [connection.execute(f"SELECT count(*) FROM {table}").fetchone() for table in tables]


def test_questions_on_one_scan_come_together_and_the_rest_keep_their_order(project):
    assert ids(project) == "adbce"


@pytest.mark.parametrize(
    ("facets", "expected"),
    [
        ({"task": "size"}, "ad"),
        ({"task": "size", "modality": "CT"}, "d"),
        ({"stage": "see", "anatomy": "lung", "task": ""}, "b"),
        ({"patient": "P-77"}, "a"),
        ({"dataset": "second"}, "z"),
        ({"task": "absent"}, ""),
    ],
)
def test_filters(project, facets, expected):
    add(project, "second", [{"id": "z", "question": "Q?", "task": "Count"}])
    assert ids(project, **facets) == expected
    assert project.samples.values_of("task") == ["Count", "size"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("LIV", "ae"),
        ("liver cyst enhanc", "e"),
        ("p-77 large", "a"),
        ("sjogren", "c"),
        ("健康", "b"),
        ("liver OR spleen", ""),
        ("NEAR(or", "c"),
        ('"liver* -', "ae"),
        ("'; --", ""),
        ("\0 \ud83d", ""),
    ],
)
def test_search_text_is_never_syntax(project, text, expected):
    assert ids(project, text) == expected


def test_a_uid_is_the_hash_of_dataset_id_and_content(project):
    add(project, "d", [{"question": "Q?", "id": 1.5, "answer": "é"}])
    uid = hashlib.sha256('d\x001.5\x00[]{"answer":"é","id":1.5,"question":"Q?"}'.encode()).hexdigest()[:32]
    assert project.samples.numbers_by_uid([uid, "absent"]) == {uid: 6}


def test_a_changed_record_is_a_new_sample(project):
    report = add(project, "first", [RECORDS[0] | {"answer": "yes"}, *RECORDS[1:]])
    assert (report.added, report.already_present) == (1, 4)


def test_a_fault_late_in_a_long_file_takes_all_of_it_out_again(project, small_batches):
    before = row_counts(project)
    with pytest.raises(MedReviewError, match="question is missing"):
        add(project, "long", [*many(20), {"id": "bad"}])
    assert row_counts(project) == before
    add(project, "other", [{"id": "x", "question": "Other?"}])
    assert (ids(project, "kidney"), ids(project, "n0")) == ("", "")


@pytest.mark.parametrize("at_call", [4, 8])
def test_nothing_shows_during_an_import_or_after_it_is_cancelled(project, small_batches, at_call):
    def progress(doing, done, total):
        seen.append(ids(project))
        if len(seen) == at_call:
            raise Cancelled

    seen, before = [], row_counts(project)
    with pytest.raises(Cancelled):
        add(project, "long", many(20), progress=progress)
    assert (set(seen), row_counts(project)) == ({"adbce"}, before)


def test_what_a_killed_import_left_is_hidden_and_then_cleared(project, small_batches, monkeypatch):
    with monkeypatch.context() as killed, pytest.raises(MedReviewError):
        killed.setattr(staging, "_discard_unfinished", lambda *_: None)
        add(project, "long", [*many(20), {"id": "bad"}])
    assert ids(project) == "adbce"
    assert add(project, "long", many(20)).added == 20
    assert row_counts(project)[:2] == [(2,), (25,)]
