import pytest

from medreview.domain.sample import Sample

ASKED = {"id": "1", "question": "Which are enlarged?", "options": {"A": "liver", "B": "aorta", "C": "spleen"}}


def test_several_right_options_come_sorted_and_can_be_taken_away():
    sample = Sample.model_validate(ASKED | {"key": "A", "keys": ["C", "A"], "other_answers": ["both", 2]})
    assert sample.keys == ("A", "C")
    assert sample.other_answers == ("both", "2")
    assert sample.replace(keys=(), other_answers=()).to_record() == ASKED | {"key": "A"}
    assert sample.keys == ("A", "C")


@pytest.mark.parametrize("keys", [7, "AC", {"A": 1}, ["liver", "spleen"], ["B", "C"], ["A"], [["A"], "C"]])
def test_a_field_of_that_name_with_another_meaning_is_only_kept(keys):
    sample = Sample.model_validate(ASKED | {"key": "A", "keys": keys})
    assert sample.keys == ()
    assert sample.to_record()["keys"] == keys
