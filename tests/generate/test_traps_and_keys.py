from collections import Counter

import pytest

from medreview.domain.sample import Sample
from medreview.evidence.none_of_the_above import NONE_OF_THE_ABOVE
from medreview.generate.choices import KeySpreader, with_choices
from medreview.generate.traps import Traps


def question(answer, *distractors, name="q", task=None):
    return with_choices(Sample(id=name, question="Which?", task=task), answer, distractors)


def test_a_distractor_is_offered_once_and_never_equals_the_answer():
    assert list(question("Left", "left ", "Right", "Right").options.values()) == ["Left", "Right"]


def test_keys_are_even_in_each_task_and_none_of_the_above_stays_last():
    spreader, keys = KeySpreader(1), Counter()
    for n in range(60):
        asked = question("right", "w", "x", NONE_OF_THE_ABOVE, name=str(n), task=f"task {n % 2}")
        spreader.count(sample := spreader.spread(asked))
        assert (sample.options[sample.key], sample.options["D"]) == ("right", NONE_OF_THE_ABOVE)
        keys[sample.task, sample.key] += 1
    assert list(keys.values()) == [10] * 6


def test_the_option_alone_changes_nothing_else():
    before = question("Liver", "Spleen", "Kidney")
    after = Traps(0, 0).applied_to(before)
    assert after == before.replace(options=before.options | {"D": NONE_OF_THE_ABOVE})
    assert Traps(0, 0).applied_to(after) == after


def test_traps_have_as_many_options_as_the_rest():
    traps = Traps(0.5, 0)
    samples = [
        traps.applied_to(question("Liver", "Spleen", "Kidney", "Aorta", name=str(n))) for n in range(200)
    ]
    assert {len(each.options) for each in samples} == {4}
    laid = [each for each in samples if each.key == "D"]
    assert 75 < len(laid) < 125
    for each in laid:
        assert (each.answer, each.meta_trap, each.meta_original_answer) == (NONE_OF_THE_ABOVE, True, "Liver")
        assert "Liver" not in each.options.values()
    assert all(each.options[each.key] == "Liver" for each in samples if each.key != "D")


@pytest.mark.parametrize(
    ("answer", "twin"),
    [("T2", "T2-weighted"), ("Round/Oval", "Oval"), ("Glioblastoma", "glioma"), ("Simple cyst", "Cyst")],
)
def test_no_trap_leaves_the_answer_under_another_name(answer, twin):
    after = Traps(1, 0).applied_to(question(answer, "Abscess", twin, "FLAIR"))
    assert list(after.options.values()) == [answer, "Abscess", "FLAIR", NONE_OF_THE_ABOVE]
    assert after.key == "A"


@pytest.mark.parametrize(
    "options", [("Yes", "No"), ("a", "b", "All of the above"), ("a", "b", "Both A and B")]
)
def test_some_questions_cannot_take_the_option(options):
    assert Traps(1, 0).applied_to(question(*options)) == question(*options)
