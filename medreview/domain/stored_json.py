"""Types for the JSON that a project stores, which an older or a newer MedReview may have written."""

from typing import Any, TypeVar

Shape = TypeVar("Shape", bound=type)


def kept_as_stored(shape: Shape) -> Shape:
    """For a TypedDict. mypy checks its fields, while pydantic passes it through like any JSON object.

    Otherwise pydantic would drop the fields that this version does not know, and reorder the rest.
    """
    setattr(shape, "__get_pydantic_core_schema__", lambda _, schema_for: schema_for(dict[str, Any]))  # noqa: B010
    return shape
