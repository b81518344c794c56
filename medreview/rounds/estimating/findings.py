"""What is known of each sample, and whether chance or somebody's choice brought it to a reader."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from medreview.domain.outcome import AWAITING_READS, BY_EVIDENCE, Outcome, Rule, Status
from medreview.domain.verdict import Verdict
from medreview.rounds.asked_items import scans_of
from medreview.rounds.chances import numbers_with
from medreview.rounds.ledger import Ledger, patient_or_scan
from medreview.rounds.reading_history import Draw
from medreview.settling.earlier_reads import read_predecessors
from medreview.settling.settlement import Settlement
from medreview.stats.sampling import grouped, grouped_by
from medreview.stats.unread import Findings, Found
from medreview.store.catalogue import Numbers
from medreview.store.project import Project

_FOUND: dict[Verdict | None, Found] = {Verdict.CONSISTENT: Found.RIGHT, Verdict.CONTRADICTORY: Found.WRONG}


def retired_for_their_reads(ledger: Ledger) -> set[int]:
    """The read samples of each fix whose samples were picked by hand, or were mostly read.

    Such a fix may follow the verdicts, so the reads that it leaves are no longer a random part of the draw.
    One that takes a whole task or check leaves a smaller set, for which the other reads stand.
    """
    found: set[int] = set()
    for fix in ledger.project.fixes.standing() if ledger.retired_reads else ():
        read = ledger.retired_reads.keys() & ledger.project.fixes.changes(fix).keys()
        if fix.is_by_hand or 2 * len(read) > fix.samples:
            found |= read
    return found | _outdated_for_their_reads(ledger)


def _outdated_for_their_reads(ledger: Ledger) -> set[int]:
    """Likewise for each version that took mostly read samples, or took in a reader's correction."""
    project, found = ledger.project, set[int]()
    lineage = project.samples.lineage()
    read = grouped_by(ledger.retired_reads.keys() & lineage.outdated.keys(), lineage.outdated.__getitem__)
    mending = {lineage.outdated.get(lineage.previous[number].number) for number in ledger.carried}
    for version in project.versions.log() if read else ():
        taken = read.get(version.number, [])
        if version.number in mending or 2 * len(taken) > version.changed + version.removed:
            found.update(taken)
    return found


def findings_of(ledger: Ledger, rule: Rule, draws: list[Draw]) -> Findings:
    """At each sample's number. The ledger is of the whole project."""
    project, outcomes = ledger.project, ledger.outcomes(rule)
    findings = Findings.of_unread(len(project.samples.cases()))  # It has a place for retired samples too.
    fair = [(draw, pools) for draw in draws if (pools := pools_of(project, draw))]
    fair.sort(key=lambda each: each[0].made_at)
    drawn: set[int] = set()
    for draw, pools in fair:
        pool_of = np.zeros_like(findings.group)
        for place, pool in enumerate(pools, 1):
            pool_of[pool] = place
        drawn |= draw.samples
        if draw.is_steered:
            pool_of[list(_passed_over(ledger, draw) - drawn)] = 0
        findings.group[:] = np.unique(findings.group * (len(pools) + 1) + pool_of, return_inverse=True)[1]
    _add_reads(findings, ledger, outcomes, [draw for draw, _ in fair])
    for number, found in _by_evidence(ledger, rule):
        # Read or not, it stands for no other: the unread samples are those that evidence cannot settle.
        findings.is_random[number], findings.turn[number] = False, 0
        if findings.found[number] == Found.UNREAD and number in outcomes and outcomes[number].is_passed:
            findings.found[number] = found
    findings.is_waiting[findings.found != Found.UNREAD] = False
    for number, outcome in outcomes.items():
        findings.is_mended[number] = outcome.is_passed
        findings.is_dropped[number] = outcome.status is Status.REJECTED
    lineage = project.samples.lineage()
    revived = (n for n in lineage.retired - ledger.retired if findings.found[n] != Found.UNREAD)
    for first, *later in grouped(sorted(revived), lineage.origin):
        findings.is_retired[[first, *later]] = True
        findings.is_remade[[*later, lineage.latest(first)]] = True
        findings.is_remade[first] = False
    still_counted = dict.fromkeys(np.flatnonzero(findings.is_retired).tolist())
    findings.is_remade[list(map(lineage.latest, read_predecessors(lineage, still_counted)))] = True
    return findings


def pools_of(project: Project, draw: Draw) -> list[Numbers]:
    """The sets within which every sample had the same chance. None where a filter chose, or nobody knows."""
    design = draw.design
    if design.get("filtered"):
        return []
    if "chances" in design:
        return [numbers_with(each) for each in design["chances"] if each["chance"]]
    if not draw.representative:
        return []
    if not draw.is_random:
        return [np.array(sorted(draw.samples))]
    # Formats 1 and 2 kept only the pool's size. It was the project, or one dataset, as it stood that day.
    for name in (None, *project.samples.values_of("dataset")):
        pool = _as_first_stored(project, name)[: design["pool"] + design.get("practice", 0)]
        if len(pool) >= design["pool"] and draw.samples.issubset(pool):
            return [np.array(pool)]
    return []


def _passed_over(ledger: Ledger, draw: Draw) -> set[int]:
    """The draw skipped these for reads that were set aside since, so it had no chance to take them."""
    return {
        number
        for number, reads in ledger.set_aside_reads.items()
        if number not in ledger.reads and any(read.made_at <= draw.made_at for read in reads.values())
    }


def _as_first_stored(project: Project, dataset: str | None) -> list[int]:
    made_by_fixes = project.samples.lineage().origins
    return [number for number in project.samples.numbers_ever(dataset) if number not in made_by_fixes]


def _add_reads(findings: Findings, ledger: Ledger, outcomes: dict[int, Outcome], draws: list[Draw]) -> None:
    days = [draw.made_at for draw in draws]
    drawing = {round_id for draw in draws for round_id in draw.round_ids}
    patients: dict[str, int] = {}
    for draw in draws:
        findings.is_waiting[list(draw.samples)] = True
    for number, place in ledger.places.items():
        verdict, reads = ledger.final_verdict(number), ledger.reads.get(number, {}).values()
        is_short = outcomes[number] == AWAITING_READS and not ledger.was_read_as_planned(number)
        if verdict is None and (not reads or is_short):
            continue
        findings.found[number] = _FOUND.get(verdict, Found.OPEN)
        findings.patient[number] = patients.setdefault(patient_or_scan(place), len(patients))
        at_will = [each.made_at for each in reads or ledger.standing(number) if each.round_id not in drawing]
        picked_at = min(at_will, default=None)
        for turn, draw in enumerate(draws):
            if number not in draw.samples or (picked_at and picked_at < draw.made_at):
                continue
            # What another round took out of an unfinished draw is no random part of it.
            if draw.is_read or any(each.round_id in (None, *draw.round_ids) for each in reads):
                findings.is_random[number], findings.turn[number] = True, turn
                findings.is_by_case[number] = "cases" in draw.design
                break
        else:
            findings.turn[number] = bisect_left(days, picked_at or "")


def _by_evidence(ledger: Ledger, rule: Rule) -> Iterator[tuple[int, Found]]:
    """The samples that evidence would settle if nobody had read them."""
    if not ledger.project.evidence.has_decisions():
        return
    settlement = Settlement(ledger.settlement(rule).index, rule, {}, ledger.planned)
    settled = {n: each for n, each in settlement.settle().outcomes.items() if each.verified_by == BY_EVIDENCE}
    changed = {number for number, each in settled.items() if each.status is Status.CORRECTED}
    wrong = {
        number
        for scan in scans_of(settlement.index, sorted(changed))
        for number, _, followed in settlement.samples_on(scan)
        if number in changed and followed and not followed.is_slight
    }
    for number in settled:
        yield number, Found.WRONG if number in wrong else Found.RIGHT
