"""What answers were made from, and readers' decisions on it, which are only ever appended."""

import base64
import hashlib
import json
import math
import zlib
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any
from uuid import uuid4

from medreview.domain.decision import Kind, now
from medreview.domain.errors import MedReviewError

Triple = tuple[int, int, int]


class ItemKind(StrEnum):
    MASK = "mask"
    FINDING = "finding"


class ItemVerdict(StrEnum):
    APPROVED = "approved"  # As it came. To approve somebody's edit is to give that edit too.
    EDITED = "edited"
    REJECTED = "rejected"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class MaskPlace:
    """With paths as they are on this machine."""

    image: str
    series: str | None
    path: str
    label: int | None  # None stands for every label in the file.
    segment: str = ""  # With no label, the name that may pick one of the file's own segments.


@dataclass(frozen=True)
class FindingPlace:
    finding: str
    side: str | None
    films: tuple[tuple[str, str | None], ...] = ()  # Each one's path on this machine, and its series.
    reports: str = ""  # Their digest.

    @property
    def key(self) -> tuple[str, str | None]:
        return self.finding, self.side


@dataclass(frozen=True)
class Item:
    """One mask of one scan, or one finding and side over one patient's visits."""

    id: str  # The same in every copy and packet of a project, and wherever the files are moved.
    case: str  # As in `StoredSample.case`, of the first dataset that has it.
    name: str  # As its samples call it.
    place: MaskPlace | FindingPlace

    @property
    def kind(self) -> ItemKind:
        return ItemKind.MASK if isinstance(self.place, MaskPlace) else ItemKind.FINDING


@dataclass(frozen=True)
class MaskEdit:
    """The whole new mask, cropped, on its scan's own voxel grid. `imaging/stored_masks.py` converts it."""

    low: Triple  # (i, j, k) of the crop's first voxel.
    shape: Triple  # Along i, j and k. All 0 for an empty mask.
    bits: str  # Eight voxels to a byte, with i changing fastest; then zlib, then base64.

    @classmethod
    def of(cls, low: Triple, shape: Triple, packed: bytes) -> "MaskEdit":
        return cls(low, shape, base64.b64encode(zlib.compress(packed)).decode())

    def packed(self) -> bytes:
        length = (math.prod(self.shape) + 7) // 8
        try:
            packed = zlib.decompressobj().decompress(base64.b64decode(self.bits), length + 1)
        except (ValueError, OverflowError, zlib.error) as error:
            raise MedReviewError("An edited mask is damaged.") from error
        if len(packed) != length or min(*self.low, *self.shape) < 0:
            raise MedReviewError("An edited mask is damaged.")
        return packed

    @cached_property
    def digest(self) -> str:
        return digest_of(self.low, self.shape, self.bits)


@dataclass(frozen=True)
class FindingEdit:
    course: dict[str, Any]  # The finding's whole new course over the visits, as JSON.

    @cached_property
    def digest(self) -> str:
        return digest_of(self.course)


Edit = MaskEdit | FindingEdit


@dataclass(frozen=True)
class ItemDecision:
    item_id: str
    reader_id: str
    verdict: ItemVerdict | None  # None withdraws the decision that it replaces.
    content: str  # A digest of the item as it came, before any edit. The decision lapses if that changes.
    edit: Edit | None = None
    note: str = ""
    regardless: tuple[str, ...] = ()  # Uids of samples whose reads hold, though the item was wrong.
    seconds: float = 0.0
    kind: Kind = Kind.INDEPENDENT
    round_id: str | None = None
    replaces: str | None = None
    settles: tuple[str, ...] = ()  # Of an adjudication: the ids of the decisions that it saw.
    id: str = field(default_factory=lambda: str(uuid4()))
    made_at: str = field(default_factory=now)

    def __post_init__(self) -> None:
        if (self.verdict is ItemVerdict.EDITED) != (self.edit is not None):
            raise ValueError("an edit goes with the verdict “edited”, and with no other")

    @property
    def version(self) -> str:
        """Equal for one edit of one item, whoever saves it and however often. Reads store it."""
        return digest_of(self.content, self.edit.digest if self.edit else None)


@dataclass(frozen=True)
class ItemDraft:
    """One reader's work on an item that is not yet decided."""

    item_id: str
    reader_id: str
    content: str
    edit: Edit | None = None
    note: str = ""
    kind: Kind = Kind.INDEPENDENT  # A ruling is drafted apart.


def digest_of(*parts: object) -> str:
    """Of whatever JSON can hold. Items' ids are made with it, so it must never change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
