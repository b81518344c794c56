"""A round that goes where reading counts most: to the suspects, or to one task. It skips what is known."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import Rule
from medreview.domain.round import RoundDesign
from medreview.rounds.ledger import Ledger
from medreview.rounds.progress import Work
from medreview.stats.sampling import shuffled
from medreview.store.project import Project

NO_TASK = "No task given"


def numbers_of_task(project: Project, task: str) -> set[int]:
    tasks = project.samples.values_of("task")
    if task in tasks:
        return set(project.samples.numbers(task=task))
    if task == NO_TASK:
        with_task = (project.samples.numbers(task=each) for each in tasks)
        return set(project.samples.numbers()).difference(*with_task)
    raise MedReviewError(f"There is no task {task!r}. This project has: {', '.join(tasks) or 'none'}.")


def known_samples(ledger: Ledger) -> set[int]:
    """Those that have a read, or that evidence settles."""
    settled = (number for number, each in ledger.outcomes(Rule.UNANIMOUS).items() if each.is_passed)
    return {*ledger.reads, *settled}


def down_to_last_suspect(
    pool: Sequence[int], known: set[int], suspicion: Mapping[int, float], count: int, seed: int
) -> list[int]:
    """The ranking, as far as it takes to hold so many new samples.

    The known samples above that line would have been taken too, so their chance is also 1.
    """
    if not any(suspicion.get(number) for number in pool):
        raise MedReviewError(
            "Nothing marks any of these samples as suspect. Run the audit, or load models' replies, first."
        )
    ranked = sorted(shuffled(pool, f"{seed} suspects"), key=lambda number: -suspicion.get(number, 0.0))
    new = [number for number in ranked if number not in known]
    if not 1 <= count <= len(new):
        raise MedReviewError(f"A round can have from 1 to {len(new)} suspects here, not {count}.")
    return [*takewhile(lambda number: number != new[count - 1], ranked), new[count - 1]]


def unfinished_draw(ledger: Ledger, asked: str) -> tuple[list[int], RoundDesign] | None:
    """Of an earlier round with this plan. Its lost packet must come out the same, whatever was read since."""
    project, work = ledger.project, Work(ledger)
    for earlier in project.rounds.all():
        if earlier.design.get("asked") != asked:
            continue
        given = [each for each in project.rounds.assignments() if each.round_id == earlier.id]
        number_of = project.samples.numbers_by_uid({uid for each in given for uid in each.uids()})
        if not project.samples.lineage().retired.isdisjoint(number_of.values()):
            continue
        if any(work.rounds[earlier.id].awaited.values()):
            return list(number_of.values()), earlier.design.copy()
    return None
