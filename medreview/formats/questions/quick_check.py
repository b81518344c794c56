"""Checks a sample without building it, which takes five times as long."""

from typing import Any

from pydantic import TypeAdapter
from pydantic_core import SchemaValidator, core_schema

from medreview.domain.sample import Sample, check_question
from medreview.store.sample_json import sample_of

_NESTED = ("images", "trace", "regions")
_FLAT_SAMPLE = SchemaValidator(
    core_schema.typed_dict_schema(
        {
            name: core_schema.typed_dict_field(
                TypeAdapter(None if name in _NESTED else field.rebuild_annotation()).core_schema,
                required=field.is_required(),
            )
            for name, field in Sample.model_fields.items()
        }
    ),
    core_schema.CoreConfig(cache_strings=False),
)


def outline_of(content: bytes, images: str) -> dict[str, Any]:
    """The known fields that are given, as the `Sample` would hold them. Raises what it would raise."""
    try:
        outline: dict[str, Any] = _FLAT_SAMPLE.validate_json(content)
    except ValueError:  # It has a trace or regions, or a fault that the model can name.
        return vars(sample_of(content, images))
    check_question(outline["question"], outline.get("key"), outline.get("options", ()))
    return outline
