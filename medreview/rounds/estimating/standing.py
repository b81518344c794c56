"""Where a project stands: what has been checked, what is likely wrong, and how far the readers are."""

from dataclasses import dataclass
from typing import NamedTuple

from medreview.domain.flag import Finding, Severity
from medreview.domain.outcome import BY_EVIDENCE, Rule
from medreview.domain.round import Purpose
from medreview.rounds.estimating.job import Estimates, estimate
from medreview.rounds.ledger import Ledger
from medreview.stats.sampling import grouped_by
from medreview.store.flags import FlagCount


class ReaderProgress(NamedTuple):
    name: str
    done: int
    given: int  # Samples to read, or items of evidence to check.


@dataclass(frozen=True)
class Standing:
    """A sample is in the first of the four counts that fits."""

    read: int
    by_evidence: int
    flagged: int
    unchecked: int
    estimates: Estimates
    flags: list[tuple[str, FlagCount]]  # With the dataset's name. Errors first, then the commonest.
    set_errors: list[tuple[str, Finding]]  # Of a dataset as a whole, with its name.
    is_audited: bool
    rounds: dict[str, list[ReaderProgress]]  # By name, the newest first.


def standing_of(ledger: Ledger, rule: Rule, limit: float | None = None) -> Standing:
    project, estimates = ledger.project, estimate(ledger, rule, limit=limit)
    datasets = project.samples.datasets()
    flags = [(each.name, tally) for each in datasets for tally in project.flags.tallies(each.id, True)]
    findings = [(each.name, finding) for each in datasets for finding in project.flags.findings(each.id)]
    settled = {n for n, each in ledger.outcomes(rule).items() if each.verified_by == BY_EVIDENCE}
    checked = settled.union(ledger.reads)
    flagged = {number for _, tally in flags for number in tally.numbers} - checked
    return Standing(
        len(ledger.reads),
        len(checked) - len(ledger.reads),
        len(flagged),
        estimates.overall.samples - len(checked) - len(flagged),
        estimates,
        sorted(flags, key=lambda each: (each[1].severity, -len(each[1].numbers))),
        [(name, finding) for name, finding in findings if finding.severity is Severity.ERROR],
        project.flags.audited().issuperset(each.id for each in datasets),
        _progress(ledger),
    )


def _progress(ledger: Ledger) -> dict[str, list[ReaderProgress]]:
    project = ledger.project
    done = {(read.reader_id, read.sample_uid) for reads in ledger.reads.values() for read in reads.values()}
    done.update(
        (read.reader_id, read.sample_uid) for reads in ledger.retired_reads.values() for read in reads
    )
    newest_on_item = {(each.reader_id, each.item_id): each for each in project.evidence.log()}
    done.update(key for key, each in newest_on_item.items() if each.verdict)
    assignments = grouped_by(project.rounds.assignments(), lambda each: each.round_id)
    rounds: dict[str, list[ReaderProgress]] = {}
    for round_ in reversed(project.rounds.all()):
        readers = []
        for each in assignments[round_.id]:
            given = {(each.reader_id, uid) for uid in (*each.uids(), *each.uids(Purpose.ITEM))}
            readers.append(ReaderProgress(ledger.readers[each.reader_id].name, len(given & done), len(given)))
        rounds[round_.name] = sorted(readers)
    return rounds
