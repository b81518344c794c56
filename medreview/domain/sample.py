"""The sample format. Fields that we do not know are kept, at every level."""

import hashlib
import math
from collections.abc import Callable, Container
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic_core import core_schema

Box = tuple[int | float, ...]
Role = Literal["evidence", "answer", "prompt"]
STRAY_KEY = "stray_key"  # Where an import keeps a key that is none of the options, for the audit to flag.


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, int | float) else value


def _checked_box(box: Box) -> Box:
    if len(box) not in (4, 6):
        raise ValueError(f"a box has 4 numbers on a picture or 6 on a volume, not {len(box)}")
    if not all(abs(number) < 1e9 and math.isfinite(number) for number in box):
        raise ValueError("a box's numbers must be pixel positions")
    half = len(box) // 2
    if any(low >= high for low, high in zip(box[:half], box[half:], strict=True)):
        raise ValueError("a box gives its lower corner, then its upper corner (not a width and height)")
    return box


# A string passes without a call into Python, which halves the time to check a sample.
_TEXT = core_schema.union_schema(
    [
        core_schema.str_schema(strict=True),
        core_schema.no_info_before_validator_function(_as_text, core_schema.str_schema()),
    ],
    mode="left_to_right",
    custom_error_type="string_type",
    serialization=core_schema.simple_ser_schema("str"),
)

Text = Annotated[str, GetPydanticSchema(lambda *_: _TEXT.copy())]
Index = Annotated[int, Field(ge=0)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, data: Any) -> Any:
        if isinstance(data, dict) and None in data.values():
            known = cls.__pydantic_fields__
            return {key: value for key, value in data.items() if value is not None or key not in known}
        return data

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def to_record(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class MaskRef(Record):
    path: str
    label: int | None = None


class ImageRef(Record):
    path: Annotated[str, Field(min_length=1)]
    series: Text | None = None
    frame: Index | None = None
    exam: Text | None = None
    time: Text | None = None
    day: int | float | None = None
    view: Text | None = None
    phase: Text | None = None
    caption: Text | None = None
    report: Text | None = None
    simulated: bool = False
    masks: dict[str, str | MaskRef] = Field(default={})

    @property
    def paths(self) -> list[str]:
        """Its own, and its masks'."""
        return [self.path, *(mask if isinstance(mask, str) else mask.path for mask in self.masks.values())]

    def mask(self, name: str) -> MaskRef:
        """In full, also where the sample gives only its path."""
        mask = self.masks[name]
        return MaskRef(path=mask) if isinstance(mask, str) else mask

    def with_paths(self, change: Callable[[str], str]) -> "ImageRef":
        masks = {
            name: change(mask) if isinstance(mask, str) else mask.replace(path=change(mask.path))
            for name, mask in self.masks.items()
        }
        return self.replace(path=change(self.path), masks=masks)


class Region(Record):
    id: Text | None = None
    image: Index | None = None
    box: Annotated[Box, AfterValidator(_checked_box)]
    label: Text = ""
    role: Role = "evidence"

    @property
    def image_index(self) -> int:
        return self.image or 0


class Step(Record):
    text: Text = ""
    stage: Text | None = None
    image: Index | None = None
    region: Text | None = None
    tool: dict[str, Any] | None = None
    wrong: bool = False


class Sample(Record):
    id: Text
    patient: Text | None = None
    modality: Text | None = None
    anatomy: Text | None = None
    task: Text | None = None
    stage: Text | None = None
    split: Text | None = None
    context: Text | None = None
    images: tuple[ImageRef, ...] = ()
    question: Text
    options: dict[str, Text] = Field(default={})
    key: Text | None = None
    answer: Text = ""
    trace: tuple[Step, ...] = ()
    regions: tuple[Region, ...] = ()

    @model_validator(mode="after")
    def _references_hold(self) -> Self:
        check_question(self.question, self.key, self.options)
        if not self.regions and not self.trace:
            return self
        names = [region.id for region in self.regions if region.id is not None]
        if len(names) != len(set(names)):
            raise ValueError("two regions have the same id")
        used = [region.image_index for region in self.regions]
        used += [step.image for step in self.trace if step.image is not None]
        if used and max(used) >= len(self.images):
            raise ValueError(
                f"there is no image {max(used)}: the sample has {len(self.images)}, counted from 0"
            )
        for step in self.trace:
            if step.region is not None and step.region not in names:
                raise ValueError(f"a trace step names the region {step.region!r}, which is not there")
        return self

    @property
    def given_answer(self) -> str:
        """The keyed option or options, or else the written answer."""
        if self.__pydantic_extra__ and (keys := self.keys):
            return "; ".join(self.options[letter] for letter in keys)
        return self.options.get(self.key or "", self.answer)

    @property
    def right_letters(self) -> tuple[str, ...]:
        return self.keys or (() if self.key is None else (self.key,))

    @property
    def lettered_answer(self) -> str:
        """As a model would be taught it: "B. Liver"."""
        return "; ".join(f"{letter}. {self.options[letter]}" for letter in self.right_letters) or self.answer

    # `keys` and `other_answers` are kept among the unknown fields. Older projects may hold anything under
    # those names, and must still open, with the same uids.
    @property
    def keys(self) -> tuple[str, ...]:
        """Every right option's letter, sorted, where there are several. `key` is one of them."""
        letters = sorted(set(self._texts("keys")))
        if len(letters) < 2 or self.key not in letters or not self.options.keys() >= set(letters):
            return ()
        return tuple(letters)

    @property
    def other_answers(self) -> tuple[str, ...]:
        """Accepted alternatives to the answer."""
        return tuple(text for text in self._texts("other_answers") if text.strip())

    def _texts(self, name: str) -> list[str]:
        values = (self.__pydantic_extra__ or {}).get(name)
        if not isinstance(values, list | tuple):
            return []
        return [text for text in map(_as_text, values) if isinstance(text, str)]

    def replace(self, **changes: Any) -> Self:
        changed = super().replace(**changes)
        for name in changes.keys() & {"keys", "other_answers"}:
            assert changed.__pydantic_extra__ is not None
            if changes[name]:
                changed.__pydantic_extra__[name] = list(changes[name])
            else:
                del changed.__pydantic_extra__[name]
        return changed

    def with_paths(self, change: Callable[[str], str]) -> "Sample":
        return self.replace(images=tuple(image.with_paths(change) for image in self.images))

    def mask_names(self) -> list[tuple[int, str]]:
        """Every mask, with the index of its image."""
        return [(index, name) for index, image in enumerate(self.images) for name in image.masks]

    def region_index(self, region_id: str | None) -> int | None:
        found = (index for index, region in enumerate(self.regions) if region.id == region_id)
        return None if region_id is None else next(found, None)


def check_question(question: str, key: str | None, options: Container[str]) -> None:
    if not question.strip():
        raise ValueError("the question is empty")
    if key is not None and key not in options:
        raise ValueError(f"the key {key!r} is not one of the options")


def sample_uid(dataset: str, sample_id: str, content: bytes) -> str:
    """The same in every copy of a project. Stored decisions hang on it, so it must never change."""
    return hashlib.sha256(f"{dataset}\0{sample_id}\0".encode() + content).hexdigest()[:32]
