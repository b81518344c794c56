"""What a planned round asks of each reader, and how long that is likely to take."""

from dataclasses import dataclass
from statistics import fmean

from medreview.domain.decision import Kind, latest
from medreview.domain.item_outcome import standing_decisions
from medreview.domain.round import Purpose
from medreview.domain.wording import counted
from medreview.rounds.planning import PlannedRound
from medreview.store.project import Project

_ASSUMED_SECONDS = {"sample": 30.0, "item": 60.0}
_FEWEST_TIMED = 20
_LONGEST_SECONDS = 300  # A longer read held a break.


@dataclass(frozen=True)
class ReaderLoad:
    name: str
    count: int  # With practice cases and repeats.
    hours: float


@dataclass(frozen=True)
class PlanSize:
    round: str
    asks_for: str  # "sample" or "item".
    size: int
    readers: list[ReaderLoad]
    hours: float
    seconds_each: float
    timed_reads: int  # That the pace comes from. With none, it is assumed.
    notes: tuple[str, ...]

    def __str__(self) -> str:
        lines = [f"{self.round}: {counted(self.size, self.asks_for)}, {_duration(self.hours)} in all.", ""]
        lines += [f"{each.name}: {each.count:,} to judge, {_duration(each.hours)}." for each in self.readers]
        pace = f"{counted(max(1, round(self.seconds_each)), 'second')} for each {self.asks_for}"
        if self.timed_reads:
            basis = f"That is at {pace}, the mean of {self.timed_reads:,} timed reads in this project."
        else:
            basis = f"That assumes {pace}, since this project has too few timed reads."
        return "\n".join([*lines, "", " ".join([basis, *self.notes])])


def size_of(project: Project, planned: PlannedRound) -> PlanSize:
    items = {key for each in planned.assignments for key in each.uids(Purpose.ITEM)}
    asked, unit = items or {uid for each in planned.assignments for uid in each.uids()}, "sample"
    if items:
        unit = "item"
    timed = _timed_reads(project, of_items=bool(items))
    seconds = fmean(timed) if timed else _ASSUMED_SECONDS[unit]
    readers = []
    for reader, given in zip(planned.readers, planned.assignments, strict=True):
        count = sum(purpose is not Purpose.CARRIED for _, purpose in given.entries)
        readers.append(ReaderLoad(reader.name, count, count * seconds / 3600))
    hours = sum(each.hours for each in readers)
    return PlanSize(planned.round.name, unit, len(asked), readers, hours, seconds, len(timed), planned.notes)


def _timed_reads(project: Project, of_items: bool) -> list[float]:
    """Seconds, of real readers who were not set aside. Empty where there are too few."""
    aside = project.rounds.panel().set_aside
    counting = {each.id for each in project.decisions.readers() if not each.simulated} - aside.keys()
    if of_items:
        checks = standing_decisions(project.evidence.log())
        made = [(each.reader_id, each.kind, each.seconds) for each in checks]
    else:
        looks = (each for each in latest(project.decisions.log()) if each.verdict and not each.twin_of)
        made = [(each.reader_id, each.kind, each.seconds) for each in looks]
    timed = [
        min(seconds, _LONGEST_SECONDS)
        for reader_id, kind, seconds in made
        if reader_id in counting and kind is Kind.INDEPENDENT and seconds > 0
    ]
    return timed if len(timed) >= _FEWEST_TIMED else []


def _duration(hours: float) -> str:
    if hours < 1.5:
        return f"about {counted(max(1, round(60 * hours)), 'minute')}"
    return f"about {hours:,.1f} hours"
