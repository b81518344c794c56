"""The samples that the readers left open, each with its reads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from medreview.domain.decision import Decision, Kind, Reader
from medreview.domain.outcome import AWAITING_READS, NOT_REVIEWED, Outcome, Rule, Status, current_adjudication
from medreview.domain.round import FirstAnswer
from medreview.rounds.ledger import Ledger
from medreview.settling.settlement import ON_REJECTED
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

Aliases = Callable[[], Mapping[str, str]]  # By reader id.
_NOT_FOR_A_RULING = (AWAITING_READS, NOT_REVIEWED, ON_REJECTED)


@dataclass(frozen=True)
class Read:
    reader: Reader
    decision: Decision
    aliases: Aliases = field(compare=False)
    colour: int  # From `readers_colours`.
    first_answer: FirstAnswer | None

    @property
    def alias(self) -> str:
        """Such as "Reader 2", for when names are hidden."""
        return self.aliases()[self.reader.id]


@dataclass(frozen=True)
class Case:
    number: int
    uid: str
    why: str
    reads: list[Read]  # Every standing decision but the repeats, earlier rulings too.


def readers_colours(project: Project) -> dict[str, int]:
    """By reader id. They follow the order in which the readers joined, which nothing later changes."""
    return {reader.id: place for place, reader in enumerate(project.decisions.readers())}


def cases_to_adjudicate(
    project: Project, rule: Rule = Rule.UNANIMOUS, settled_too: bool = False
) -> list[Case]:
    """In the queue's order. A sample that still waits for a reader is not among them."""
    ledger = Ledger(project)
    cases, colours = {}, readers_colours(project)
    answers = grouped_by(project.rounds.first_answers(), lambda each: each.sample_uid)
    outcomes = ledger.outcomes(rule)
    for number in numbers_to_adjudicate(ledger, outcomes, settled_too):
        outcome, uid = outcomes[number], ledger.places[number].uid
        standing = _without_repeats(ledger, number)
        reads = _reads(standing, ledger.readers, lambda: ledger.aliases, colours, answers[uid])
        cases[number] = Case(number, uid, outcome.why or outcome.status, reads)
    return [cases[number] for number in project.samples.numbers() if number in cases]


def numbers_to_adjudicate(
    ledger: Ledger, outcomes: Mapping[int, Outcome], settled_too: bool = False
) -> list[int]:
    numbers = []
    for number in ledger.places:
        outcome, standing = outcomes[number], _without_repeats(ledger, number)
        is_open = outcome.status is Status.UNRESOLVED and outcome not in _NOT_FOR_A_RULING
        is_ruled = current_adjudication(standing) and not (is_open and outcome.by_evidence)
        is_wanted = settled_too if is_ruled else is_open
        if is_wanted:
            numbers.append(number)
    return numbers


def _without_repeats(ledger: Ledger, number: int) -> list[Decision]:
    return [each for each in ledger.standing(number) if each.kind is not Kind.REPEAT]


class CasesOnDemand(Mapping[int, Case]):
    """By number, in the order given. Each is read when it is opened, so a long list costs nothing."""

    def __init__(self, project: Project, numbers: Sequence[int]) -> None:
        self._project = project
        self._cases: dict[int, Case | None] = dict.fromkeys(numbers)
        # They depend on the whole log, which is read only if names are hidden.
        self._aliases = cache(lambda: Ledger(project).aliases)

    def __getitem__(self, number: int) -> Case:
        if (case := self._cases[number]) is None:
            decisions, uid = self._project.decisions, next(self._project.samples.places([number])).uid
            voting = self._project.rounds.panel().voting(decisions.about(uid))
            standing = [each for each in voting if each.verdict]
            readers = {reader.id: reader for reader in decisions.readers()} if standing else {}
            colours, answers = readers_colours(self._project), self._project.rounds.first_answers_to(uid)
            reads = _reads(standing, readers, self._aliases, colours, answers)
            case = self._cases[number] = Case(number, uid, "", reads)
        return case

    def __contains__(self, number: object) -> bool:
        return number in self._cases

    def __iter__(self) -> Iterator[int]:
        return iter(self._cases)

    def __len__(self) -> int:
        return len(self._cases)


def _reads(
    standing: Sequence[Decision],
    readers: Mapping[str, Reader],
    aliases: Aliases,
    colours: Mapping[str, int],
    answers: Sequence[FirstAnswer],
) -> list[Read]:
    # Of a reader's answers in several rounds, only the earliest was given blind.
    first = {each.reader_id: each for each in sorted(answers, key=lambda each: each.made_at, reverse=True)}
    reads = []
    for each in standing:
        if each.kind is not Kind.REPEAT:
            answer = first.get(each.reader_id) if each.kind is Kind.INDEPENDENT else None
            reads.append(Read(readers[each.reader_id], each, aliases, colours[each.reader_id], answer))
    return sorted(reads, key=lambda read: (read.decision.kind is Kind.ADJUDICATION, read.reader.id))
