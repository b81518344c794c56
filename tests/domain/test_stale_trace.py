import pytest

from medreview.domain.sample import Sample
from medreview.domain.stale_trace import stale_step
from medreview.domain.verdict import Verdict


def sample(answer, *steps):
    return Sample(id="s", question="What is seen?", answer=answer, trace=[{"text": each} for each in steps])


@pytest.mark.parametrize(
    ("answer", "step"), [("The right lung", 0), ("In the left lung", None), ("The lung", None)]
)
def test_the_other_side_is_no_rewording(answer, step):
    original = sample("Left lung", "A spot on the left.", "So it is there.")
    assert stale_step(original, original.replace(answer=answer), Verdict.CONSISTENT) == step


@pytest.mark.parametrize(
    ("steps", "step"),
    [
        (("It is 9 cm long.", "So it is enlarged."), 1),
        (("It is 15 cm long.", "So it is of normal size."), None),
        (("It is 15 cm long.",), None),
    ],
)
def test_an_untouched_conclusion_is_in_doubt(steps, step):
    original = sample("Yes", "It is 15 cm long.", "So it is enlarged.")
    assert stale_step(original, sample("No", *steps), Verdict.CONTRADICTORY) == step
