"""An agent's tool calls, in the worker process, which keeps the last scans in memory."""

from functools import lru_cache
from typing import Any

from medreview.domain.sample import ImageRef
from medreview.evidence.ct.tools import Toolbox


def call(image: ImageRef, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return _toolbox(image.model_dump_json()).call(name, arguments)


@lru_cache(2)
def _toolbox(image: str) -> Toolbox:
    return Toolbox(ImageRef.model_validate_json(image))
