"""All that it takes to write a release again, whatever has been decided since."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from medreview.domain.correction import Correction
from medreview.domain.outcome import Rule, Status
from medreview.release.publication import Publication
from medreview.release.row_reviews import RowReview


@dataclass(frozen=True)
class ReleaseSettings:
    rule: Rule = Rule.UNANIMOUS
    dataset: str | None = None
    size: int | None = None
    seed: int = 0
    per_patient: int | None = None
    training: tuple[str, ...] = ()  # Question files, whose patients and images the test set must not share.
    real_names: bool = False
    without_source_training: bool = False  # Leaves out what the source itself marks as for training.


def given_settings(**flags: Any) -> ReleaseSettings | None:
    """From a command's flags, where None is not given. With none given, a frozen release keeps its own."""
    given = {name: value for name, value in flags.items() if value is not None}
    if not given:
        return None
    given["rule"] = Rule(given.get("rule", Rule.UNANIMOUS))
    given["training"] = tuple(str(Path(each).resolve()) for each in given.get("training", ()))
    return ReleaseSettings(**given)


@dataclass(frozen=True)
class FrozenSample:
    number: int
    id: str  # Unique in the test set.
    correction: Correction


@dataclass(frozen=True)
class Manifest:
    name: str
    settings: ReleaseSettings
    test: list[FrozenSample]
    development: str  # See `packed`.
    reviewed: dict[int, tuple[Status, Correction]]  # Those of the development split with an outcome.
    summary: dict[str, Any]
    report: str  # As HTML, so that a later template does not change it.
    images_as_they_came: bool = True  # Releases frozen in formats 1 and 2 kept their images' metadata.
    # Those that evidence settled; see `packed`. None where the rows do not say what verified them.
    by_evidence: str | None = None
    edited_masks: dict[str, str] = field(default_factory=dict)  # By item id, the id of the decision.
    # None in formats 1 to 3, whose releases have no dataset card, Parquet tables or votes.
    publication: Publication | None = None
    reviews: dict[int, RowReview] = field(default_factory=dict)
    with_images: bool = False  # How it is written unless the lead says otherwise.
    graders_answers: dict[int, list[str]] = field(default_factory=dict)  # By sample number, in both splits.

    def settled_by_evidence(self) -> set[int]:
        return set(unpacked(self.by_evidence)) if self.by_evidence else set()


@dataclass(frozen=True)
class ReleaseComparison:
    """The ids of test samples."""

    added: list[str]
    removed: list[str]
    changed: list[str]
    same: int

    def __str__(self) -> str:
        parts = {"Added": self.added, "Removed": self.removed, "Corrected otherwise": self.changed}
        lines = []
        for name, ids in parts.items():
            if ids:
                shown = [*ids[:10], "…"] if len(ids) > 10 else ids
                lines.append(f"{name} {len(ids)}: {', '.join(shown)}")
        return "\n".join([*lines, f"The same: {self.same}."])


def compare(earlier: Manifest, later: Manifest, origin: Callable[[int], int]) -> ReleaseComparison:
    """`origin` leads from a sample that a fix or a version made to the one that came."""
    old, new = ({origin(each.number): each for each in release.test} for release in (earlier, later))
    changed = [
        each.id
        for n, each in new.items()
        if n in old and (old[n].number, old[n].correction) != (each.number, each.correction)
    ]
    return ReleaseComparison(
        [each.id for number, each in new.items() if number not in old],
        [each.id for number, each in old.items() if number not in new],
        changed,
        len(old.keys() & new.keys()) - len(changed),
    )


def packed(numbers: Sequence[int]) -> str:
    """One bit for each sample of the project: half a million numbers in 60 kB at most."""
    bits = np.zeros(max(numbers, default=0) + 1, bool)
    bits[list(numbers)] = True
    return b64encode(zlib.compress(np.packbits(bits).tobytes())).decode()


def unpacked(text: str) -> list[int]:
    return np.flatnonzero(np.unpackbits(np.frombuffer(zlib.decompress(b64decode(text)), np.uint8))).tolist()
