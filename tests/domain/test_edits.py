import pytest
from hypothesis import given
from hypothesis import strategies as st

from medreview.domain import boxes, edits
from medreview.domain.sample import ImageRef, Sample
from medreview.domain.visits import differing_views, visits_of
from medreview.evidence.calipers import Measurement

SAMPLE = Sample(id="1", question="?", options={"A": "one", "B": "two", "C": "three"}, key="C", answer="three")
SIZE = (40, 50, 30)


def test_deleting_an_option_closes_the_gap_and_the_key_follows():
    after = edits.delete_option(SAMPLE, "A")
    assert (after.options, after.key, after.answer) == ({"A": "two", "B": "three"}, "B", "three")


@pytest.mark.parametrize(("text", "key", "option"), [(" TWO", "B", "two"), ("four", "C", "four")])
def test_answer_and_key_change_together(text, key, option):
    after = edits.set_answer(SAMPLE, text)
    assert (after.key, after.options[key], after.answer) == (key, option, option)


@given(st.integers(0, 5), st.floats(-99, 99))
def test_a_dragged_edge_leaves_an_ordered_box_inside_the_image(edge, shift):
    before = (3.5, 4, 5, 20, 21.25, 8)
    low, high = boxes.corners(boxes.resized(before, {edge: shift}, SIZE))
    assert all(0 <= a < b <= limit for a, b, limit in zip(low, high, SIZE, strict=True))
    assert all((low[axis], high[axis]) == before[axis::3] for axis in range(3) if axis != edge % 3)


def test_a_moved_box_stops_at_the_border_and_keeps_its_size():
    assert boxes.moved((3, 4, 5, 20, 21, 8), {0: -99, 2: 99}, SIZE) == (0, 4, 27, 17, 21, 30)


@pytest.mark.parametrize(
    ("question", "answer"), [("Size in mm?", "34.0"), ("Size in cm? Be accommodating.", "34.0 mm")]
)
def test_a_measurement_keeps_its_unit_unless_the_question_names_it(question, answer):
    assert Measurement("34.0", "mm", "", {}).as_answer(question) == answer


def test_visits_keep_their_views_together_in_time_order():
    images = [
        ImageRef(path="a", exam="late", day=400, view="PA"),
        ImageRef(path="b", exam="early", day=0, view="pa"),
        ImageRef(path="c", exam="late", day=400, view="lateral"),
        ImageRef(path="d", time="week 1", view="AP"),
    ]
    visits = visits_of(images)
    assert [(each.images, each.interval) for each in visits] == [
        ((1,), ""),
        ((3,), "+7 days"),
        ((0, 2), "+13 months"),
    ]
    assert "AP (week 1)" in differing_views(images, visits)
    assert differing_views(images, [visits[0], visits[0]]) == ""
