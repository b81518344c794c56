"""What a generation made, and what it left out."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from medreview.domain.sample import Sample
from medreview.generate.choices import ends_with_none

_NAMES_SHOWN = 3


@dataclass(frozen=True)
class LeftOut:
    what: str
    why: str
    cases: list[str]


@dataclass(frozen=True)
class GenerateReport:
    dataset: str
    added: int
    already_present: int
    traps: int
    tasks: dict[str, int]
    resumed: int  # Cases that an earlier job had finished.
    failed: dict[str, str]  # By case: the cause.
    skipped: list[LeftOut]

    def __str__(self) -> str:
        parts = {
            "Already in the project": self.already_present,
            "Traps": self.traps,
            "Cases taken over from an earlier run": self.resumed,
            "Cases that failed": len(self.failed),
        }
        return " ".join(
            [f"{self.dataset}: {self.added} added.", *(f"{k}: {n}." for k, n in parts.items() if n)]
        )

    @property
    def by_cause(self) -> list[tuple[str, str, str]]:
        """What, why, and for which cases. One missing mask stops many questions, and is named once."""
        whats = defaultdict[tuple[str, str], list[str]](list)
        for each in self.skipped:
            more = f" and {left} more" if (left := len(each.cases) - _NAMES_SHOWN) > 0 else ""
            whats[each.why.rstrip("."), ", ".join(each.cases[:_NAMES_SHOWN]) + more].append(each.what)
        return [(", ".join(some), why, cases) for (why, cases), some in whats.items()]

    @property
    def warnings(self) -> list[str]:
        return [
            *(f"{case} failed: {why}" for case, why in self.failed.items()),
            *(f"Skipped {what} ({cases}): {why}." for what, why, cases in self.by_cause),
        ]


class Tally:
    def __init__(self) -> None:
        self.samples = self.with_none = self._traps = 0
        self._tasks = Counter[str]()
        self._skipped = defaultdict[tuple[str, str], list[str]](list)

    def count(self, sample: Sample) -> None:
        self.samples += 1
        self.with_none += ends_with_none(sample)
        self._traps += getattr(sample, "meta_trap", None) is True
        self._tasks[sample.task or ""] += 1

    def skip(self, what: str, why: str, case: str) -> None:
        self._skipped[what, why].append(case)

    def report(
        self, dataset: str, added: int, failed: Mapping[str, str] | None = None, resumed: int = 0
    ) -> GenerateReport:
        skipped = [LeftOut(what, why, cases) for (what, why), cases in self._skipped.items()]
        failures = dict(sorted((failed or {}).items()))
        present = self.samples - added
        return GenerateReport(
            dataset, added, present, self._traps, dict(self._tasks), resumed, failures, skipped
        )
