"""How often the answers as they came were wrong. Only a random draw, or a reading of all, can say."""

from dataclasses import dataclass, replace

from medreview.domain.verdict import Verdict
from medreview.domain.wording import counted
from medreview.rounds.agreement.pairs import Figure, figure
from medreview.rounds.ledger import Ledger
from medreview.rounds.reading_history import ReadingHistory, reading_history
from medreview.rounds.steering import NO_TASK
from medreview.stats.intervals import wilson
from medreview.stats.sampling import grouped, grouped_by

ALL_TASKS = "All tasks"


@dataclass(frozen=True)
class ErrorRate:
    task: str
    rate: Figure  # Its samples are those judged consistent or contradictory in the end.
    wrong: list[int]
    undecided: list[int]  # Read, but uncertain, split or waiting for reads.


def error_rates(ledger: Ledger, history: ReadingHistory) -> tuple[list[ErrorRate], str]:
    """All tasks together, then each, and the sentences that say what they rest on."""
    if not ledger.retired:
        rates = _rates(ledger, history)
        return rates, _basis_of(rates, history)
    as_drawn, history = _as_drawn(ledger)
    rates = _rates(as_drawn, history)
    basis = _basis_of(rates, history)
    if rates and (fixed := ledger.retired.intersection(rates[0].rate.samples)):
        causes = ledger.project.samples.lineage().causes
        basis += (
            f" It includes {counted(len(fixed), 'sample')} as read before {causes} changed or dropped them."
        )
    return rates, basis


def _as_drawn(ledger: Ledger) -> tuple[Ledger, ReadingHistory]:
    """Or dropping the wrong answers that a draw found would clear the rest. A sample counts once."""
    as_drawn = Ledger(ledger.project, ledger.dataset, revived=ledger.retired)
    history, first = reading_history(as_drawn), ledger.project.samples.lineage().first
    versions = grouped(sorted(_drawn(history)), first)
    first_read = {min(each, key=lambda number: not as_drawn.standing(number)) for each in versions}
    others = _drawn(history) - first_read
    draws = []
    for draw in history.draws:
        left = draw.samples - others
        draws.append(replace(draw, samples=left, read=len(left & as_drawn.reads.keys())))
    return as_drawn, replace(history, draws=draws)


def _rates(ledger: Ledger, history: ReadingHistory) -> list[ErrorRate]:
    samples = ledger.project.samples
    fair = _drawn(history) - _read_out_of_turn(ledger, history)
    verdicts = {n: ledger.final_verdict(n) for n in sorted(fair) if ledger.standing(n)}
    if not verdicts:
        return []
    latest = samples.lineage().latest
    wanted = set(map(latest, verdicts))
    task_of = {
        n: task
        for task in samples.values_of("task")
        for n in wanted.intersection(samples.numbers_with_dropped(task=task))
    }
    outdated = samples.each(sorted(wanted & samples.lineage().outdated.keys()))
    task_of |= {each.number: each.sample.task or NO_TASK for each in outdated}
    by_task = grouped_by(verdicts, lambda number: task_of.get(latest(number), NO_TASK))

    def rate(task: str, numbers: list[int]) -> ErrorRate:
        wrong = [n for n in numbers if verdicts[n] is Verdict.CONTRADICTORY]
        decided = [n for n in numbers if verdicts[n] in (Verdict.CONSISTENT, Verdict.CONTRADICTORY)]
        undecided = sorted(set(numbers).difference(decided))
        return ErrorRate(task, figure(wilson(len(wrong), len(decided)), decided), wrong, undecided)

    each_task = [rate(task, by_task[task]) for task in sorted(by_task)] if len(by_task) > 1 else []
    return [rate(ALL_TASKS, list(verdicts)), *each_task]


def _basis_of(rates: list[ErrorRate], history: ReadingHistory) -> str:
    """Which samples the overall rate was computed on, and which it leaves out."""
    if not rates:
        return ""
    drawn, decided, undecided = len(_drawn(history)), len(rates[0].rate.samples), len(rates[0].undecided)
    fair = [each for each in history.draws if each.representative]
    ways = {"drawn at random" if each.is_random else "assigned with no sampling" for each in fair}
    count = "all" if decided == drawn else f"{decided:,} of the"
    sentences = [f"The error rate rests on {count} {drawn:,} samples that were {' or '.join(sorted(ways))}."]
    unread = "not read in those rounds" if any(each.is_steered for each in history.draws) else "not read"
    missing = {
        "undecided (uncertain, split or short of reads)": undecided,
        unread: drawn - decided - undecided,
    }
    if decided < drawn:
        parts = " and ".join(f"{count:,} {why}" for why, count in missing.items() if count)
        sentences.append(f"It leaves out {parts}, which may differ from the rest.")
    if undecided:  # Readers split most where an answer is doubtful.
        worst, read = len(rates[0].wrong) + undecided, decided + undecided
        sentences.append(f"If every undecided answer were wrong, it would be {worst:,} of {read:,}.")
    if len(fair) > 1:
        sentences.append(
            f"The {len(fair)} sets are pooled without weights, and a sample in several counts once."
        )
    return " ".join(sentences)


def _read_out_of_turn(ledger: Ledger, history: ReadingHistory) -> set[int]:
    """Suspects that their own round took out of an unfinished draw. They would make its rate too high."""
    steered = [draw for draw in history.draws if draw.is_steered and not draw.representative]
    fair = [draw for draw in history.draws if draw.representative]
    fair_ids = {round_id for draw in fair for round_id in draw.round_ids}
    taken = {number for draw in steered for number in draw.samples}
    return {
        number
        for number in taken.difference(*(draw.samples for draw in fair if draw.is_read))
        if not any(read.round_id in fair_ids for read in ledger.reads.get(number, {}).values())
    }


def _drawn(history: ReadingHistory) -> set[int]:
    return {number for draw in history.draws if draw.representative for number in draw.samples}
