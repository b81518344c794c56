"""The loop over evidence with no display. The test stands in for the window, and lets the jobs through."""

from contextlib import contextmanager

import pytest
from test_review_loop import SteppedWrites
from two_abdomens import without_the_smallest_tumor, write_study

from medreview.domain.evidence import ItemVerdict
from medreview.domain.item_outcome import ItemStatus
from medreview.review.answer_first import review_of
from medreview.review.loop import Images
from medreview.store.errors import StoreError
from medreview.store.project import Project


class SteppedJobs(SteppedWrites):
    def start(self, work, done, failed):
        self.write(lambda: work(lambda *_: None), done, failed)


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path)


@contextmanager
def checking(path, reader="A", content="as it came"):
    with Project.open(path) as project:
        review = review_of(project, reader, SteppedJobs())
        review.items.turn_to(evidence=True)
        paint(review, content)
        yield review, review.items


def paint(review, content="as it came"):
    review.work.jobs.run()
    review.images_are(Images.SHOWN, review.current.number)
    review.items.note_content(review.items.current, content)
    review.items.shown()


def do(review, *moves):
    """Returns the scan and the item that are open after each."""
    opened = []
    for move in moves:
        getattr(review.items, move)()
        paint(review)
        opened.append(f"{review.current.sample.id[0]} {review.items.current.name}")
    return opened


def verdicts(review):
    return [each.verdict for each in review.work.project.evidence.log()]


def test_decisions_go_through_the_items_that_questions_rest_on_and_never_on_to_a_question(study):
    with checking(study) as (review, items):
        assert [each.item.name for each in items.lines()] == ["liver_tumor", "liver", "spleen"]
        assert do(review, "approve", "reject", "cannot_tell", "approve", "approve") == [
            "a liver",
            "c liver_tumor",
            "c liver",
            "c liver",
            "c liver",
        ]
        assert verdicts(review)[:3] == [ItemVerdict.APPROVED, ItemVerdict.REJECTED, ItemVerdict.UNCERTAIN]
        assert "No other case" in review.message
        review.accept()
        review.work.jobs.run()
        assert items.is_active and not review.work.project.decisions.log()


def test_a_decision_counts_only_for_what_has_been_painted(study):
    with checking(study) as (review, items):
        items.approve()
        items.approve()  # While the first is being saved.
        review.work.jobs.run()
        items.approve()  # The next item is open, but not on screen.
        assert "Not counted" in review.message
        paint(review)
        items.turn_to(evidence=False)
        items.approve()
        review.work.jobs.run()
        assert verdicts(review) == [ItemVerdict.APPROVED]


def test_a_failed_save_moves_nothing_and_keeps_the_edit(study, monkeypatch):
    def refuse(*_, **__):
        raise StoreError("The disk is full.")

    with checking(study) as (review, items):
        items.edit(items.current, without_the_smallest_tumor())
        with monkeypatch.context() as patch:
            patch.setattr(review.work.project.evidence, "append", refuse)
            assert do(review, "approve") == ["a liver_tumor"]
        assert review.save_failed and "The disk is full" in review.message
        assert do(review, "approve") == ["a liver"]
        assert verdicts(review) == [ItemVerdict.EDITED] and not review.save_failed


def test_a_draft_outlasts_the_window_and_ends_with_its_decision(study):
    edit = without_the_smallest_tumor()
    with checking(study) as (review, items):
        items.edit(items.current, edit)
        items.set_note("A vessel.")
        review.work.jobs.run()
    with checking(study) as (review, items):
        assert items.lines()[0].has_draft
        items.set_note("A vessel, cut across.")
        items.set_note("A vein, cut across.")  # It waits for the write before it.
        do(review, "approve")
        (decision,) = review.work.project.evidence.log()
        assert (decision.edit, decision.note) == (edit, "A vein, cut across.")
        assert not review.work.project.evidence.drafts(review.work.reader.id)


@pytest.mark.parametrize("move", ["reject", "cannot_tell"])
@pytest.mark.parametrize("is_saved", [False, True])
def test_an_edit_outlasts_a_decision_that_does_not_hold_it(study, move, is_saved):
    edit = without_the_smallest_tumor()
    with checking(study) as (review, items):
        tumor = items.current
        items.edit(tumor, edit)
        if is_saved:
            do(review, "approve")
            items.choose(tumor)
            paint(review)
        do(review, move)
        assert "kept as a draft" in review.message
        assert do(review, "approve") == ["c liver_tumor"]  # The draft does not call the reader back.
    with checking(study) as (review, items):
        assert (items.work.edit(tumor.id), items.work.saved_edit(tumor.id)) == (edit, None)


def test_a_case_that_opens_on_its_questions_tells_of_a_draft_and_the_tab_opens_it(study):
    with checking(study) as (review, items):
        do(review, "move_on")
        items.edit(items.current, without_the_smallest_tumor())
        review.work.jobs.run()
    with Project.open(study) as project:
        review = review_of(project, "A", SteppedJobs())
        review.items.load()
        review.work.jobs.run()
        assert "“liver” waits as a draft" in review.message
        review.items.turn_to(evidence=True)
        assert review.items.current.name == "liver"


def test_undo_goes_back_across_cases_and_brings_back_what_stood(study):
    edit = without_the_smallest_tumor()
    with checking(study) as (review, items):
        tumor = items.current
        items.edit(tumor, edit)
        assert do(review, "reject", "approve", "undo", "undo")[1:] == [
            "c liver_tumor",
            "a liver",
            "a liver_tumor",
        ]
        assert {each.status for each in items.lines()} == {ItemStatus.UNDECIDED}
        assert items.work.edit(tumor.id) == edit
        do(review, "discard_edit")
        assert items.work.edit(tumor.id) is None
        do(review, "undo", "approve")
        items.choose(tumor)
        paint(review)
        do(review, "discard_edit")
        assert (items.work.status(tumor.id), items.work.edit(tumor.id)) == (ItemStatus.UNDECIDED, None)
        do(review, "undo")
        assert (items.work.status(tumor.id), items.work.saved_edit(tumor.id)) == (ItemStatus.EDITED, edit)


def test_a_reader_sees_no_other_readers_decision_and_their_own_lapses_with_the_file(study):
    with checking(study) as (review, items):
        tumor = items.current
        items.edit(tumor, without_the_smallest_tumor())
        do(review, "approve")
    with checking(study, "B") as (_, items):
        assert [(each.status, each.has_edit) for each in items.lines()] == [(ItemStatus.UNDECIDED, False)] * 3
    with checking(study) as (_, items):
        assert items.lines()[0].status is ItemStatus.EDITED
        items.note_content(tumor, "another file")
        assert (items.lines()[0].status, items.lines()[0].has_edit) == (ItemStatus.LAPSED, False)
