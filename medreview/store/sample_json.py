"""A sample as it is stored: its own content, and the images that it shares with others on its scan."""

import json
from collections.abc import Iterable
from functools import lru_cache

from pydantic import TypeAdapter

from medreview.domain.sample import ImageRef, Sample

_IMAGES = TypeAdapter(tuple[ImageRef, ...])


@lru_cache(256)
def images_of(text: str) -> tuple[ImageRef, ...]:
    return _IMAGES.validate_json(text)


def images_json(images: Iterable[ImageRef]) -> str:
    return _IMAGES.dump_json(tuple(images), exclude_defaults=True).decode()


def sample_of(content: str | bytes, images: str) -> Sample:
    return Sample.model_validate(json.loads(content) | {"images": images_of(images)})
