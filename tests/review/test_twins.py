"""Twins show as one and take one verdict, and all that is counted or exported stays true."""

import json

import pytest
from case_helpers import do, listed, question, reviewing, showing_images
from round_helpers import command
from small_projects import read_export, write_project
from test_review_loop import SteppedWrites

from medreview.domain import edits
from medreview.domain.decision import Decision, Kind
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.verdict import Verdict
from medreview.release.exporting import export_test_set
from medreview.review.loop import Review
from medreview.review.second_look import SecondLook
from medreview.rounds.adjudicating import cases_to_adjudicate
from medreview.rounds.agreement.pairs import agreement_of
from medreview.rounds.agreement.readers import reader_figures
from medreview.rounds.assigning import assign
from medreview.rounds.ledger import Ledger
from medreview.rounds.merging import merge_packets, round_progress
from medreview.rounds.packets.reading import finish, loose_ends
from medreview.rounds.planning import Panellist, Plan
from medreview.store.project import Project


def with_twins(folder, **changes):
    asked = {"question": "Which side?", "answer": "left"}
    first = asked | {"options": {"A": "left", "B": "right", "C": "both"}, "key": "A"}
    second = asked | {"options": {"A": "both", "B": "Left", "C": "right"}, "key": "B"}
    second |= {"question": "which  side?"} | changes
    records = [question(folder, "one", "a", **first), question(folder, "other", "a")]
    return write_project(folder, [*records, question(folder, "two", "a", **second)])


def correct(review, change):
    review.edit(change)
    review.begin(Verdict.CONTRADICTORY)
    do(review, "save")


def test_one_key_judges_both_and_one_undo_takes_both_back(tmp_path):
    path = with_twins(tmp_path)
    with reviewing(path) as review:
        assert [each.twins for each in review.visible().case] == [1, 0]
        assert (do(review, "accept"), review.progress.done) == (["other"], 2)
        assert review.message == "Saved one and its twin: consistent."
        assert (do(review, "undo"), review.progress.done) == (["one"], 0)
        assert do(review, "skip", "accept", "accept") == ["other", "one", "other"]
    with reviewing(path) as review:
        assert (listed(review), review.queue.cases_done) == ([["one", "other"]], 1)
        review.set_filter(SampleFilter("two"))  # A change of mind reaches the twin that a filter hides.
        review.begin(Verdict.UNCERTAIN)
        do(review, "save")
        assert [review.work.standing(n).verdict for n in (1, 3)] == [Verdict.UNCERTAIN] * 2
        do(review, "undo")
        assert [review.work.standing(n).verdict for n in (1, 3)] == [Verdict.CONSISTENT] * 2


@pytest.mark.parametrize(
    ("change", "options", "key"),
    [
        (lambda sample: edits.choose_option(sample, "B"), ["both", "Left", "right"], "C"),
        (lambda sample: edits.set_answer(sample, "neither"), ["both", "neither", "right"], "B"),
        (lambda sample: edits.delete_option(edits.choose_option(sample, "C"), "A"), ["right", "both"], "B"),
        (lambda sample: edits.set_answer(sample, "B and C"), ["B and C", "right", "both"], "A"),
    ],
)
def test_a_correction_means_the_same_among_options_in_another_order(tmp_path, change, options, key):
    with reviewing(with_twins(tmp_path)) as review:
        correct(review, change)
        export_test_set(review.work.project, tmp_path / "out")
    one, two = (read_export(tmp_path / "out")[name] for name in ("one", "two"))
    assert (list(two["options"].values()), two["key"]) == (options, key)
    assert one["answer"] == two["answer"] == two["options"][key]


@pytest.mark.parametrize(
    "changes",
    [
        {"key": "C", "answer": "right"},
        {"trace": [{"text": "Nobody has read this step."}]},
        {"regions": [{"box": [1, 1, 9, 9]}]},
        {"context": "After surgery."},
    ],
)
def test_what_the_reader_did_not_see_takes_no_verdict(tmp_path, changes):
    with reviewing(with_twins(tmp_path, **changes)) as review:
        do(review, "accept")
        assert (listed(review), review.progress.done) == ([["one", "other", "two"]], 1)


def test_a_twin_that_was_judged_apart_keeps_its_verdict(tmp_path):
    path = with_twins(tmp_path)
    with Project.open(path) as project:
        reader = project.decisions.reader_named("A")
        project.decisions.append(Decision(project.samples.get(3).uid, reader.id, Verdict.UNCERTAIN))
    with reviewing(path) as review:
        do(review, "accept")
        assert listed(review) == [["one", "other", "two"]]
        assert review.work.standing(3).verdict is Verdict.UNCERTAIN


def test_a_round_counts_one_look_once_and_one_ruling_settles_both(tmp_path):
    with Project.open(with_twins(tmp_path)) as project:
        assign(project, Plan([Panellist("A"), Panellist("B")]), tmp_path)
        for name in "AB":
            with reviewing(tmp_path / f"{name}.medreview") as review:
                if name == "A":
                    do(review, "accept")
                else:
                    correct(review, lambda sample: edits.choose_option(sample, "B"))
                do(review, "accept")
                assert loose_ends(review.work.project).unread == []
                merge_packets(project, [finish(review.work.project)])
        assert [(each.read, each.assigned) for each in round_progress(project)] == [(3, 3)] * 2
        observed = agreement_of(Ledger(project)).observed
        assert (observed.samples, observed.value) == ([1, 2], 0.5)
        assert [each.reads for each in reader_figures(Ledger(project))] == [2, 2]

        lead, disputed = project.decisions.reader_named("Lead"), cases_to_adjudicate(project)
        work = SecondLook(project, lead, SteppedWrites(), disputed, Kind.ADJUDICATION, "Adjudication")
        review = showing_images(Review(work))
        assert (len(disputed), listed(review)) == (2, [["one"]])
        review.take(next(read.decision for read in work.reads(1) if read.reader.name == "B"))
        work.jobs.run()
        assert cases_to_adjudicate(project) == []
        export_test_set(project, tmp_path / "out")
    assert {name: row.get("key") for name, row in read_export(tmp_path / "out").items()} == {
        "one": "B",
        "other": None,
        "two": "C",
    }


def test_a_release_says_how_many_reads_came_from_a_twin(tmp_path, capsys):
    path = with_twins(tmp_path)
    with reviewing(path) as review:
        do(review, "accept", "accept")
    command(capsys, "export", path, tmp_path / "release", "--seed", 0)
    methods = json.loads((tmp_path / "release/release.json").read_text(encoding="utf-8"))["methods"]
    assert "took one verdict. This gave 1 of the 3 reads" in methods


def test_answer_first_asks_for_one_answer(tmp_path):
    with Project.open(with_twins(tmp_path)) as project:
        assign(project, Plan([Panellist("A")], answer_first=True), tmp_path)
    with reviewing(tmp_path / "A.medreview") as review:
        for _ in range(2):
            review.edit(lambda sample: sample.replace(answer="mine"))
            do(review, "save")
        do(review, "accept", "accept")
        assert (review.progress.done, len(review.work.project.rounds.first_answers())) == (3, 2)
        assert not review.is_blind
