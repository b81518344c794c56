"""How far the readers agree, from their independent reads. Each figure keeps the samples behind it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from medreview.domain.verdict import Verdict
from medreview.rounds.ledger import Ledger, patient_or_scan
from medreview.stats.agreement import Floats, Sums, cohen_kappa, terms
from medreview.stats.box_overlap import Drawn, drawn_in, overlap
from medreview.stats.intervals import Estimate, Resampled

VERDICTS = tuple(Verdict)
_CODES: dict[Verdict | None, int] = {verdict: code for code, verdict in enumerate(VERDICTS)}
_UNREAD = -1


@dataclass(frozen=True)
class Figure(Estimate):
    samples: list[int] = field(default_factory=list)  # Their numbers.

    def with_n(self, style: str = ".2f") -> str:
        return f"{self.text(style)}, n = {len(self.samples):,}"

    def to_record(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high, "samples": len(self.samples)}


@dataclass(frozen=True)
class Pair:
    readers: tuple[str, str]
    kappa: Figure
    table: list[list[list[int]]]  # Sample numbers, by the first reader's verdict and then the second's.


@dataclass(frozen=True)
class Agreement:
    observed: Figure
    fleiss_kappa: Figure
    krippendorff_alpha: Figure
    gwet_ac1: Figure
    per_verdict: dict[Verdict, Figure]
    pairs: list[Pair]
    box_iou: Figure
    disagreements: list[int]
    patients: int  # Or scans, behind the samples that were read twice or more.
    resampled: int  # Patients or scans behind every sample that was read, which the bootstrap draws from.
    unit: str  # Which of the two they are.
    read_once: int  # Samples.
    without_lone_reads: tuple[Estimate, Estimate]  # Fleiss' kappa and Gwet's AC1.

    @property
    def lone_reads_note(self) -> str:
        """Two coefficients rest on more samples than their n says."""
        if not (self.read_once and self.observed.samples):
            return ""
        kappa, ac1 = self.without_lone_reads
        return (
            "Fleiss’ kappa and Gwet’s AC1 take their chance agreement from all "
            f"{self.read_once + len(self.observed.samples):,} samples that were read, "
            f"including {self.read_once:,} with only one read. "
            f"On the {len(self.observed.samples):,} others alone, "
            f"kappa is {kappa.text()} and AC1 {ac1.text()}."
        )

    @property
    def overall(self) -> dict[str, Figure]:
        return {
            "Observed agreement": self.observed,
            "Fleiss’ kappa": self.fleiss_kappa,
            "Krippendorff’s alpha": self.krippendorff_alpha,
            "Gwet’s AC1": self.gwet_ac1,
        }


def figure(estimate: Estimate, samples: Sequence[int]) -> Figure:
    return Figure(estimate.value, estimate.low, estimate.high, list(samples))


def agreement_of(ledger: Ledger) -> Agreement:
    ratings = _Ratings(ledger)
    counts = np.stack([(ratings.codes == code).sum(axis=1) for code in range(len(VERDICTS))], axis=1)
    reads = counts.sum(axis=1)
    resampled = Resampled(terms(counts.astype(float)), ratings.patients)
    paired = ratings.numbers[reads > 1].tolist()

    patients = len(set(ratings.patients[reads > 1].tolist()))

    def estimate(statistic: Callable[[Floats], Floats]) -> Estimate:
        """Patients whose samples were read once must not lend an interval to a single patient's pairs."""
        found = resampled.estimate(statistic)
        return found if patients > 1 else Estimate(found.value)

    def overall(name: str) -> Figure:
        return figure(estimate(lambda sums: getattr(Sums(sums), name)()), paired)

    def specific(code: int) -> Figure:
        chosen = ratings.numbers[(reads > 1) & (counts[:, code] > 0)]
        return figure(estimate(lambda sums: Sums(sums).specific(code)), chosen.tolist())

    of_paired = Resampled(terms(counts[reads > 1].astype(float)), ratings.patients[reads > 1])
    pairs = (ratings.pair(*each) for each in combinations(range(len(ratings.names)), 2))
    return Agreement(
        overall("observed"),
        overall("fleiss_kappa"),
        overall("krippendorff_alpha"),
        overall("gwet_ac1"),
        {verdict: specific(code) for code, verdict in enumerate(VERDICTS)},
        [pair for pair in pairs if pair],
        _box_iou(ledger),
        ratings.numbers[counts.max(axis=1) < reads].tolist(),
        patients,
        len(set(ratings.patients.tolist())),
        unit_of(ledger, ledger.looks),
        int((reads == 1).sum()),
        (
            of_paired.estimate(lambda sums: Sums(sums).fleiss_kappa()),
            of_paired.estimate(lambda sums: Sums(sums).gwet_ac1()),
        ),
    )


def unit_of(ledger: Ledger, numbers: Iterable[int]) -> str:
    """A scan that stands in for an unknown patient must not be counted as a patient in a paper."""
    known = {bool(place.patient) for place in ledger.project.samples.places(list(numbers))}
    if False not in known:
        return "patient"
    return "patient or scan" if True in known else "scan"


class _Ratings:
    """A row for each sample that was read, and a column for each reader."""

    def __init__(self, ledger: Ledger) -> None:
        self.names = [reader.name for reader in ledger.readers.values()]
        self.numbers = np.array(list(ledger.looks), np.int64)
        self.patients = _patient_codes(ledger, list(ledger.looks))
        self.codes = np.full((len(self.numbers), len(self.names)), _UNREAD)
        for column, reader in enumerate(ledger.readers):
            self.codes[:, column] = [
                _CODES[reads[reader].verdict] if reader in reads else _UNREAD
                for reads in ledger.looks.values()
            ]

    def pair(self, first: int, second: int) -> Pair | None:
        both = (self.codes[:, [first, second]] != _UNREAD).all(axis=1)
        if not both.any():
            return None
        size, numbers = len(VERDICTS), self.numbers[both]
        cells = self.codes[both, first] * size + self.codes[both, second]
        resampled = Resampled(np.eye(size * size)[cells], self.patients[both])
        kappa = resampled.estimate(lambda sums: cohen_kappa(sums.reshape(*sums.shape[:-1], size, size)))
        table = [[numbers[cells == row * size + at].tolist() for at in range(size)] for row in range(size)]
        return Pair((self.names[first], self.names[second]), figure(kappa, numbers.tolist()), table)


def _patient_codes(ledger: Ledger, numbers: Sequence[int]) -> np.typing.NDArray[np.int64]:
    codes: dict[str, int] = {}
    keys = (patient_or_scan(ledger.places[number]) for number in numbers)
    return np.array([codes.setdefault(key, len(codes)) for key in keys], np.int64)


def _box_iou(ledger: Ledger) -> Figure:
    """Over the pairs of readers who both drew on a sample: in a first answer, or else in a correction."""
    drawn: dict[int, dict[str, Sequence[Drawn]]] = defaultdict(dict)
    redrawn = [
        n for n, reads in ledger.looks.items() if any("regions" in r.correction for r in reads.values())
    ]
    for stored in ledger.project.samples.each(redrawn):
        for reader, read in ledger.looks[stored.number].items():
            if boxes := drawn_in(read.correction.get("regions") or (), stored.sample):
                drawn[stored.number][reader] = boxes
    numbers = {place.uid: number for number, place in ledger.places.items()}
    for first in ledger.project.rounds.first_answers():
        if first.boxes and first.sample_uid in numbers and first.reader_id not in ledger.panel.set_aside:
            drawn[numbers[first.sample_uid]][first.reader_id] = first.boxes
    scores = [(n, overlap(*pair)) for n in sorted(drawn) for pair in combinations(drawn[n].values(), 2)]
    sums: Floats = np.array([(score, 1.0) for _, score in scores]).reshape(-1, 2)
    scored = [number for number, _ in scores]
    mean = Resampled(sums, _patient_codes(ledger, scored)).estimate(lambda each: each[..., 0] / each[..., 1])
    return figure(mean, sorted(set(scored)))
