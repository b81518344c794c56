import json

from pydantic import TypeAdapter

from medreview.domain.correction import CORRECTABLE_FIELDS, Correction, RegionRecord, StepRecord
from medreview.domain.decision import Draft
from medreview.domain.sample import Region, Step


def test_a_newer_versions_fields_keep_their_values_and_their_order():
    stored = '{"keys":["A","B"],"trace":[{"later":1,"text":"x"}],"key":null,"question":"Where?"}'
    drafts = TypeAdapter(Draft)
    draft = drafts.validate_json(f'{{"correction":{stored}}}')
    assert draft.correction == json.loads(stored)
    assert stored in drafts.dump_json(draft).decode()


def test_the_types_name_the_fields_of_the_sample_format():
    assert tuple(Correction.__annotations__) == CORRECTABLE_FIELDS
    assert list(StepRecord.__annotations__) == list(Step.model_fields)
    assert list(RegionRecord.__annotations__) == list(Region.model_fields)
