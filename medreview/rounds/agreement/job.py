"""Every figure about a project's readers, as data with the samples behind it, as JSON and as text."""

from dataclasses import dataclass
from typing import Any

from medreview.rounds.agreement.blind_reads import BlindReads, blind_reads
from medreview.rounds.agreement.care import Care, care_of_readers
from medreview.rounds.agreement.error_rates import ErrorRate, error_rates
from medreview.rounds.agreement.evidence import EvidenceAgreement, evidence_agreement
from medreview.rounds.agreement.pairs import Agreement, agreement_of
from medreview.rounds.agreement.readers import ReaderFigures, reader_figures
from medreview.rounds.ledger import Ledger
from medreview.rounds.reading_history import Workload, reading_history
from medreview.runtime.thread_tuning import as_background_work
from medreview.store.project import Project


@dataclass(frozen=True)
class Figures:
    agreement: Agreement
    readers: list[ReaderFigures]
    error_rates: list[ErrorRate]
    error_basis: str
    workloads: list[Workload]
    evidence: EvidenceAgreement
    blind_reads: BlindReads
    care: dict[str, Care]  # By reader id.

    @property
    def warnings(self) -> list[str]:
        return [each.warning for each in self.care.values() if each.warning]

    @property
    def summary(self) -> str:
        """What the figures of agreement rest on, and whose reads they lack."""
        agreement = self.agreement
        units = agreement.unit.replace(" or ", "s or ").capitalize() + "s"
        sentences = [
            f"Samples with two or more reads: {len(agreement.observed.samples):,}.",
            f"{units}: {agreement.patients:,}.",
        ]
        sentences += [
            f"{each.reader.name} has returned {each.returned:,} of {each.given:,}."
            for each in self.workloads
            if each.returned < each.given
        ]
        return " ".join(sentences)

    def to_record(self) -> dict[str, Any]:
        agreement = self.agreement
        names = ("observed", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1", "box_iou")
        return {name: getattr(agreement, name).to_record() for name in names} | {
            "patients": agreement.patients,
            "unit": agreement.unit,
            "read_once": agreement.read_once,
            "assigned": [
                {"name": each.reader.name, "given": each.given, "returned": each.returned}
                for each in self.workloads
            ],
            "disagreements": len(agreement.disagreements),
            "per_verdict": {verdict: each.to_record() for verdict, each in agreement.per_verdict.items()},
            "cohen_kappa": [{"readers": pair.readers, **pair.kappa.to_record()} for pair in agreement.pairs],
            "readers": [
                {
                    "name": each.reader.name,
                    "simulated": each.reader.simulated,
                    "verdicts": {verdict: len(numbers) for verdict, numbers in each.verdicts.items()},
                    "median_seconds": each.median_seconds,
                    "timed": each.timed,
                    "repeats": each.repeats.to_record(),
                    "against_check": each.against_check.to_record()
                    | {who: len(numbers) for who, numbers in each.objections.items()},
                    "first_answers": each.first_answers.to_record(),
                    **self.care[each.reader.id].to_record(),
                }
                for each in self.readers
            ],
            "warnings": self.warnings,
            "error_rates": [{"task": each.task, **each.rate.to_record()} for each in self.error_rates],
            "evidence": self.evidence.to_record(),
            "blind_reads": self.blind_reads.to_record(),
        }

    def __str__(self) -> str:
        if not self.evidence.items:
            return self._of_reads()
        lines = [f"Items of evidence checked: {self.evidence.items:,}."]
        lines += [f"{name}: {each.with_n(style)}" for name, each, style in self.evidence.figures]
        lines.append(str(self.blind_reads))
        return "\n".join([self._of_reads(), "", *lines] if self.readers else lines)

    def _of_reads(self) -> str:
        agreement = self.agreement
        lines = [f"{self.summary} Disagreements: {len(agreement.disagreements):,}."]
        lines.append("In brackets: 95% intervals. n counts the samples behind a figure.")
        shown = agreement.overall | {
            f"Agreement on {name}": each for name, each in agreement.per_verdict.items()
        }
        shown |= {f"Cohen’s kappa, {' and '.join(pair.readers)}": pair.kappa for pair in agreement.pairs}
        shown["IoU of readers’ boxes"] = agreement.box_iou
        lines += [f"{name}: {each.with_n()}" for name, each in shown.items()]
        lines.append(agreement.lone_reads_note)
        lines += [f"Error rate, {each.task}: {each.rate.with_n('.1%')}" for each in self.error_rates]
        lines.append(self.error_basis)
        for each in self.readers:
            parts = [f"{each.reads} reads"]
            if each.median_seconds is not None:
                parts.append(f"median {each.median_seconds:.1f} s, n = {each.timed:,}")
            shares = {"repeats alike": each.repeats, "first answers right": each.first_answers}
            shares["agrees with the automatic check"] = each.against_check
            parts += [f"{name} {share.with_n('.0%')}" for name, share in shares.items() if share.samples]
            if self.care[each.reader.id].catch:
                parts.append(f"planted errors caught {self.care[each.reader.id].catch}")
            lines.append(f"{each.reader.name}: {'; '.join(parts)}")
        if any(each.first_answers.samples for each in self.readers):
            lines.append("First answers right leaves out rejected and unresolved samples.")
        return "\n".join(filter(None, [*lines, *self.warnings]))


@as_background_work()
def measure_agreement(project: Project, dataset: str | None = None) -> Figures:
    ledger = Ledger(project, dataset)
    history = reading_history(ledger)
    rates, basis = error_rates(ledger, history)
    readers = reader_figures(ledger)
    of_reads = agreement_of(ledger), readers, rates, basis, history.workloads
    care = {each.reader.id: each for each in care_of_readers(ledger)}
    return Figures(*of_reads, evidence_agreement(ledger), blind_reads(ledger), care)
