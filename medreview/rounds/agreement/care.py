"""How carefully each reader reads: the planted errors caught, their pace, and when to look closer."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median
from typing import Any

from medreview.domain.decision import Decision, Reader, latest
from medreview.domain.flag import UNBLINDING, Severity
from medreview.domain.round import Purpose, entry_uid
from medreview.domain.verdict import Verdict
from medreview.domain.wording import counted
from medreview.rounds.agreement.pairs import Figure, figure
from medreview.rounds.ledger import Ledger
from medreview.stats.intervals import wilson
from medreview.stats.sampling import grouped

_TOO_FAST_SECONDS = 1.5
_FEWEST_READS, _FEWEST_PLANTED, _FEWEST_OVERLOOKED = 10, 3, 5
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Care:
    reader: Reader
    samples: list[int]  # The numbers of those that they read.
    median_seconds: float | None  # With the first answer's, where one was asked for.
    caught: int  # Planted answers that they called contradictory.
    uncertain: int
    share_caught: Figure  # Of the planted answers that they judged. Its samples are the originals.
    left_out: int  # Judged too, but their originals are in doubt, so the planted answer may be right.
    doubts: list[str]  # Sentences. With any, the lead should look at their work.
    is_set_aside: bool

    @property
    def catch(self) -> str:
        """As in "4 of 5", with the share and its interval. Empty if they judged no planted answer."""
        judged = len(self.share_caught.samples)
        return f"{self.caught:,} of {judged:,}: {self.share_caught.text('.0%')}" if judged else ""

    @property
    def warning(self) -> str:
        if self.is_set_aside or not self.doubts:
            return ""
        return " ".join([f"Check the work of {self.reader.name}.", *self.doubts])

    def to_record(self) -> dict[str, Any]:
        counts = {"caught": self.caught, "uncertain": self.uncertain, "left_out": self.left_out}
        return {"planted": self.share_caught.to_record() | counts, "warning": self.warning or None}


def care_of_readers(ledger: Ledger) -> list[Care]:
    """Of everybody who has a read, or has judged a planted answer."""
    reads: dict[str, dict[int, Decision]] = defaultdict(dict)
    for of_sample in (ledger.looks, ledger.set_aside_reads):
        for number, by_reader in of_sample.items():
            for reader_id, read in by_reader.items():
                if read.twin_of is None:
                    reads[reader_id][number] = read
    planted, found = _planted_verdicts(ledger), []
    in_doubt = _in_doubt(ledger, {number for each in planted.values() for number, _ in each})
    first_seconds = {
        (each.round_id, each.reader_id, each.sample_uid): each.seconds
        for each in ledger.project.rounds.first_answers()
    }
    for reader in ledger.readers.values():
        own, judged = reads[reader.id], [each for each in planted[reader.id] if each[0] not in in_doubt]
        if not (own or planted[reader.id]):
            continue
        timed = [
            (read, read.seconds + first_seconds.get((read.round_id, reader.id, read.sample_uid), 0))
            for read in own.values()
            if read.seconds > 0
        ]
        verdicts = Counter(verdict for _, verdict in judged)
        caught = verdicts[Verdict.CONTRADICTORY]
        doubts = [*_too_fast(timed), *_missed(caught, len(judged)), *_overlooked(ledger, own)]
        found.append(
            Care(
                reader,
                sorted(own),
                median(seconds for _, seconds in timed) if timed else None,
                caught,
                verdicts[Verdict.UNCERTAIN],
                figure(wilson(caught, len(judged)), [number for number, _ in judged]),
                len(planted[reader.id]) - len(judged),
                [*_one_verdict(own), *doubts] if doubts else [],
                reader.id in ledger.panel.set_aside,
            )
        )
    return found


def _planted_verdicts(ledger: Ledger) -> dict[str, list[tuple[int, Verdict]]]:
    """By reader id, with the original's number. Nobody can catch one whose image they could not see."""
    project, found = ledger.project, defaultdict[str, list[tuple[int, Verdict]]](list)
    decisions = latest(project.rounds.decoy_reads())
    if not decisions:
        return found
    originals = {
        (each.round_id, each.reader_id, entry_uid(uid, Purpose.PLANTED)): uid
        for each in project.rounds.assignments()
        for uid in each.uids(Purpose.PLANTED)
    }
    number_of = project.samples.numbers_by_uid(set(originals.values()))
    # Of two verdicts from two copies of a packet, the earlier one.
    earliest_last = sorted(decisions, key=lambda each: (each.made_at, each.id), reverse=True)
    for key, read in {
        (each.round_id, each.reader_id, each.sample_uid): each for each in earliest_last
    }.items():
        if key in originals and read.verdict and read.saw_images is not False:
            number = number_of[originals[key]]
            if ledger.among is None or number in ledger.among:
                found[read.reader_id].append((number, read.verdict))
    return found


def _in_doubt(ledger: Ledger, numbers: set[int]) -> set[int]:
    """Originals that a fix took, that the readers did not bear out, or else that the audit finds wrong."""
    if not numbers:
        return set()
    by_check = ledger.project.flags.doubted(UNBLINDING).values()
    doubted = numbers & ledger.retired
    for number in numbers - doubted:
        verdict = ledger.final_verdict(number) if number in ledger.places else None
        has_an_error = any(each.get(number) is Severity.ERROR for each in by_check)
        if verdict is not Verdict.CONSISTENT and (verdict or has_an_error):
            doubted.add(number)
    return doubted


def _too_fast(timed: list[tuple[Decision, float]]) -> list[str]:
    """In any one round, since careful work in another would hide it."""
    rounds = [each for each in grouped(timed, lambda each: each[0].round_id) if len(each) >= _FEWEST_READS]
    paces = [(median(seconds for _, seconds in each), len(each)) for each in rounds]
    if not paces or min(paces)[0] >= _TOO_FAST_SECONDS:
        return []
    seconds, count = min(paces)
    return [f"Too fast: typically {seconds:.1f} seconds a question, over {counted(count, 'read')}."]


def _missed(caught: int, judged: int) -> list[str]:
    if judged < _FEWEST_PLANTED or 2 * caught >= judged:
        return []
    return [f"Missed {judged - caught:,} of {counted(judged, 'planted error')}."]


def _overlooked(ledger: Ledger, own: dict[int, Decision]) -> list[str]:
    """To pass everything is right where everything is right, so it takes other readers to show a fault."""
    if any(read.verdict is not Verdict.CONSISTENT for read in own.values()):
        return []
    refuted = 0
    for number, read in own.items():
        others = [each for each in ledger.reads.get(number, {}).values() if each.reader_id != read.reader_id]
        refuted += 2 * sum(each.verdict is Verdict.CONTRADICTORY for each in others) > len(others)
    if refuted < _FEWEST_OVERLOOKED:
        return []
    return [f"Passed {counted(refuted, 'answer')} that most of their other readers called contradictory."]


def _one_verdict(own: dict[int, Decision]) -> list[str]:
    if len(own) < _FEWEST_READS:
        return []
    verdict, count = Counter(read.verdict for read in own.values()).most_common(1)[0]
    if count < _NEARLY_ALL * len(own):
        return []
    which = f"all {count:,}" if count == len(own) else f"{count:,} of {len(own):,}"
    return [f"Marked {which} answers {verdict}."]
