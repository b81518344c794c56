import pytest

from medreview.domain.sample import Sample
from medreview.evidence.resting_masks import masks_judged_by

NAMES = ["liver", "liver_tumor", "spleen", "kidney_left", "kidney_right", "labels"]


@pytest.mark.parametrize(
    ("question", "options", "expected"),
    [
        ("How large is the left kidney?", {}, {"kidney_left"}),
        ("Is the liver fatty?", {}, {"liver", "spleen"}),
        ("Which is larger?", {"A": "Spleen", "B": "Right kidney"}, {"liver_tumor", "spleen", "kidney_right"}),
    ],
)
def test_a_verdict_waits_for_what_is_named_and_for_what_may_hold_anything(question, options, expected):
    image = {"path": "ct.nii", "masks": {name: f"{name}.nii" for name in NAMES}}
    sample = Sample.model_validate({"id": "1", "question": question, "options": options, "images": [image]})
    assert {name for _, name in masks_judged_by(sample)} == expected | {"labels"}
