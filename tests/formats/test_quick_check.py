"""The quick check of an import agrees with the model that later opens the sample."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medreview.domain.file_problems import plain_problem
from medreview.domain.sample import Sample
from medreview.formats.questions.checking import outline_of

IMAGES = [{"path": "a.png"}]
SCALARS = st.sampled_from(["A", "B", "Größe?", "", " ", None, 7, 10**30, 2.5, float("nan"), True])
VALUES = st.one_of(
    SCALARS,
    st.dictionaries(st.sampled_from("AB"), SCALARS),
    st.sampled_from([[], ["x"], [{"text": "Seen", "image": 1}], [{"box": [0, 0, 2, 2]}]]),
)
NAMES = [*(name for name in Sample.model_fields if name != "images"), "unknown"]


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=3))
def test_it_gives_the_models_values_or_its_fault(changes):
    fields = {"id": "q1", "question": "Which?", "options": {"A": "Left", "B": "Right"}, "key": "B"} | changes
    arguments = json.dumps(fields).encode(), json.dumps(IMAGES)
    try:
        sample = Sample.model_validate(fields | {"images": IMAGES})
    except ValueError as error:
        expected = plain_problem(error)
        with pytest.raises(ValueError) as raised:
            outline_of(*arguments)
        assert plain_problem(raised.value) == expected
    else:
        outline = outline_of(*arguments)
        for name in NAMES[:-1]:
            assert (outline.get(name) or None) == (getattr(sample, name) or None)
