"""How often the blind reads of samples that evidence settled disagree with it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from medreview.domain.correction import corrected
from medreview.domain.decision import Decision
from medreview.domain.outcome import Rule, finds_a_fault, refutes
from medreview.domain.round import NewAnswer
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.evidence.synonyms import canonical
from medreview.rounds.agreement.pairs import Figure, figure
from medreview.rounds.asked_items import scans_of
from medreview.rounds.blind_share import first_draws
from medreview.rounds.ledger import Ledger
from medreview.stats.intervals import wilson

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class BlindReads:
    """Samples go by their number."""

    draws: list[tuple[int, int, int]]  # Of each: how many were drawn, from how many, and the seed.
    drawn: int
    rate: Figure  # Of disagreement. Its samples are those on which some blind read came to a verdict.
    disagreed: list[int]
    uncertain: int  # Samples whose every blind read could not tell.
    by_checkers: int  # Of the rate's samples, those whose reader had checked their scan's evidence.

    def __str__(self) -> str:
        judged = len(self.rate.samples)
        if not self.drawn:
            return "No blind read was done of the samples that evidence settled."
        if not judged and not self.uncertain:
            return (
                "No blind read was done of the samples that evidence settled: "
                f"none of the {self.drawn:,} drawn for one has come back."
            )
        draws = "; ".join(f"{size:,} of {pool:,}, seed {seed}" for size, pool, seed in self.draws)
        sentences = [
            f"Samples that evidence had settled were drawn at random for a blind read ({draws}), and were "
            "handed out as they came, with nothing of what the evidence said."
        ]
        if judged:
            sentences.append(
                f"A blind read disagreed with the evidence in {len(self.disagreed):,} of {judged:,}: "
                f"{self.rate.text('.1%')}, by Wilson's 95% interval."
            )
        missing = {"on which no reader could tell": self.uncertain}
        missing["not yet read"] = self.drawn - judged - self.uncertain
        if any(missing.values()):
            parts = " and ".join(f"{count:,} {why}" for why, count in missing.items() if count)
            sentences.append(f"No figure counts the {parts}.")
        if self.by_checkers:
            sentences.append(
                f"In {self.by_checkers:,} of the {judged:,}, a reader had also checked that scan's evidence, "
                "and may have remembered it."
            )
        return " ".join(sentences)

    def to_record(self) -> dict[str, object]:
        counts = {"drawn": self.drawn, "disagreed": len(self.disagreed), "uncertain": self.uncertain}
        return counts | self.rate.to_record()


def blind_reads(ledger: Ledger) -> BlindReads:
    project, said = ledger.project, first_draws(ledger.project)
    numbers = project.samples.numbers_by_uid(said).values()
    drawn = sorted(n for n in numbers if ledger.among is None or n in ledger.among)
    rounds = {each.id: each.design for each in project.rounds.all() if "blind" in each.design}
    with_parts = {each.id for each in project.rounds.all() if each.first_id in rounds}
    reads = {
        number: [read for read in ledger.reads[number].values() if read.round_id in with_parts]
        for number in drawn
        if number in ledger.reads
    }
    judged = sorted(n for n in reads if any(map(_could_tell, reads[n])))
    disagreed = [
        stored.number
        for stored in project.samples.each(judged)
        if any(_disagrees(read, stored.sample, said[stored.uid]) for read in reads[stored.number])
    ]
    draws = ((len(each["blind"]["samples"]), each["blind"]["pool"], each["seed"]) for each in rounds.values())
    return BlindReads(
        list(dict.fromkeys(draws)),
        len(drawn),
        figure(wilson(len(disagreed), len(judged)), judged),
        disagreed,
        sum(map(bool, reads.values())) - len(judged),
        _read_by_checkers(ledger, {number: reads[number] for number in judged}),
    )


def _could_tell(read: Decision) -> bool:
    return read.verdict is not Verdict.UNCERTAIN or finds_a_fault(read)


def _disagrees(read: Decision, sample: Sample, new: NewAnswer | None) -> bool:
    """Any fault tells against a sample that evidence passed. A corrected one must be found wrong."""
    if new is None:
        return finds_a_fault(read)
    answer = corrected(sample, read.correction).given_answer
    if answer != sample.given_answer:
        return not _is_the_same(answer, new)
    return _could_tell(read) and not refutes(read)


def _is_the_same(answer: str, new: NewAnswer) -> bool:
    given, wanted = (_NUMBER.findall(each.replace(",", "")) for each in (answer, new["text"]))
    if new["tolerance"] and given and wanted:
        return math.isclose(float(given[0]), float(wanted[0]), rel_tol=new["tolerance"])
    return canonical(answer) == canonical(new["text"])


def _read_by_checkers(ledger: Ledger, reads: Mapping[int, list[Decision]]) -> int:
    if not reads:
        return 0
    checked, count = ledger.settlement(Rule.UNANIMOUS).checked, 0
    for number, its_reads in reads.items():
        (scan,) = scans_of(checked.index, [number])
        items = checked.index.items_on(scan).values()
        checkers = {each.reader_id for item in items for each in checked.decisions(item)}
        count += any(read.reader_id in checkers for read in its_reads)
    return count
