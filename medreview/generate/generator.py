"""What every generator takes and gives.

`generate` runs in a worker process, once per unit. It puts the key anywhere: the keys are spread evenly
over the set afterwards.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from medreview.domain.sample import Sample


@dataclass(frozen=True)
class GenerateOptions:
    seed: int = 0
    phase: str | None = None  # CT: the contrast phase, where the source does not say.
    sequence: str | None = None  # MRI: likewise.
    none_of_the_above: bool = False
    traps: float = 0.0  # The share of questions whose true answer is taken out.
    span: int = 2  # Serial reports: the most exams in one window.
    findings: int = 1  # Serial reports: the most findings in one question.
    radgraph: Path | None = None
    pathology: str | None = None  # MRI: the diagnosis, where the source does not say.
    modality: str | None = None  # Labels: likewise.
    anatomy: str | None = None  # Labels: likewise, the region of the body.
    vocabulary: Path | None = None  # Labels: terms that are added to ours, or replace them.
    replace_vocabulary: bool = False

    def random_for(self, name: str) -> Random:
        """A unit's draws do not depend on the other units, or on their order."""
        return Random(f"{self.seed} {name}")


@dataclass(frozen=True)
class Unit:
    """One scan, or one patient's reports."""

    name: str
    files: tuple[Path, ...] = ()  # All that it reads. If one changes, a stopped job does the unit again.
    facts: dict[str, Any] = field(default_factory=dict)  # JSON values.


@dataclass(frozen=True)
class Skipped:
    what: str  # A subtype or task.
    why: str


@dataclass(frozen=True)
class Generated:
    samples: list[Sample]  # With absolute paths, and ids that start with the unit's name.
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(frozen=True)
class Generator:
    units: Callable[[Path, GenerateOptions], list[Unit]]
    generate: Callable[[Unit, GenerateOptions], Generated]
    tasks: tuple[str, ...]
    draws_on_all_units: bool = False  # Then a new unit may change the others' distractors.
