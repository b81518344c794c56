"""The review loop with no display, and writes that the test lets through one at a time."""

import sqlite3

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from small_projects import picture_records, write_project
from sqlalchemy import event

from medreview.domain import edits
from medreview.domain.decision import latest
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.verdict import Reason, Verdict
from medreview.review.loop import Images, Review
from medreview.review.reader_work import ReaderWork
from medreview.store.project import Project


class SteppedWrites:
    def __init__(self):
        self.waiting = []

    def write(self, *task):
        self.waiting.append(task)

    def run(self, count=1000):
        while self.waiting and (count := count - 1) >= 0:
            work, done, failed = self.waiting.pop(0)
            try:
                result = work()
            except Exception as error:
                failed(error)
            else:
                done(result)


def start(project, writes):
    review = Review(ReaderWork(project, project.decisions.reader_named("A"), writes))
    review.listeners.append(
        lambda _: review.current and review.images_are(Images.SHOWN, review.current.number)
    )
    review.say("")
    return review


@pytest.fixture
def project(tmp_path):
    with Project.open(write_project(tmp_path, picture_records(tmp_path))) as project:
        yield project


def test_it_moves_on_and_says_saved_only_after_the_commit(project):
    review = start(project, writes := SteppedWrites())
    review.accept()
    review.accept()
    review.step(1)
    assert (review.current.sample.id, review.message) == ("s1", "Saving…")
    writes.run()
    assert (review.current.sample.id, review.message) == ("s2", "Saved s1: consistent.")
    assert len(project.decisions.log()) == 1


def test_a_full_disk_keeps_the_input_for_a_retry(project):
    review = start(project, writes := SteppedWrites())
    writes.run()
    pages = sqlite3.connect(project.path).execute("PRAGMA page_count").fetchone()[0]
    limit = [pages]
    event.listen(
        project.file._engine,
        "checkout",
        lambda db, *_: db.execute(f"PRAGMA max_page_count = {limit[0]}"),
    )
    review.begin(Verdict.UNCERTAIN)
    review.set_note("long " * 20_000)
    review.save()
    writes.run()
    assert "is full" in review.message and "is full" in review.work.problem
    assert (review.current.sample.id, project.decisions.log()) == ("s1", [])
    limit[0] = 1 << 20
    review.save()
    writes.run()
    assert len(project.decisions.log()[0].note) == 99_999
    assert review.work.all_written and review.work.problem is None


def test_filters_by_verdict_reason_and_skip(project):
    review = start(project, writes := SteppedWrites())
    review.skip()
    review.begin(Verdict.CONTRADICTORY)
    review.toggle_reason(Reason.WRONG_SIDE)
    review.save()
    writes.run()
    review.accept()
    writes.run()
    expected = [
        (SampleFilter(state="skipped"), ["s1"]),
        (SampleFilter(state="contradictory"), ["s2"]),
        (SampleFilter(reason="wrong side"), ["s2"]),
        (SampleFilter(state="to do"), ["s1", "s4"]),
        (SampleFilter(state="uncertain"), []),
    ]
    for wanted, ids in expected:
        review.set_filter(wanted)
        assert [review.work.sample(number).sample.id for number in review.queue.numbers] == ids
    review.undo()  # Its sample is not in this queue.
    writes.run()
    assert review.current.sample.id == "s3"


MOVES = {
    "accept": Review.accept,
    "doubt": lambda review: review.begin(Verdict.UNCERTAIN),
    "note": lambda review: review.set_note("a note"),
    "save": Review.save,
    "cancel": Review.cancel,
    "skip": Review.skip,
    "undo": Review.undo,
    "redo": Review.redo,
    "revert": Review.revert,
    "next": lambda review: review.step(1),
    "back": lambda review: review.step(-1),
    "option": lambda review: review.choose_option("B"),
    "step": lambda review: review.edit(lambda sample: edits.add_step(sample, 0, "new")),
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(sorted(MOVES)), st.integers(0, 3)), min_size=8, max_size=30))
def test_whatever_the_reader_does_the_file_ends_up_as_the_screen(project, moves):
    review = start(project, writes := SteppedWrites())
    for move, writes_let_through in moves:
        MOVES[move](review)
        writes.run(writes_let_through)
    writes.run()
    again = start(project, SteppedWrites())
    assert (again.work.newest, again.work.drafts) == (review.work.newest, review.work.drafts)
    assert (again.current, again.edited, again.form) == (review.current, review.edited, review.form)
    assert again.queue.decided == review.queue.decided
    heads = [decision.sample_uid for decision in latest(project.decisions.log())]
    assert len(heads) == len(set(heads))
