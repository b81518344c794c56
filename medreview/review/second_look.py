"""Work on samples with the readers' decisions in view: adjudication, or a look behind a figure."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from medreview.domain.decision import Decision, Kind, Reader
from medreview.domain.sample_filter import SampleFilter
from medreview.review.filtering import among
from medreview.review.reader_work import ReaderWork
from medreview.review.visible import Lifted
from medreview.rounds.adjudicating import Case, Read
from medreview.runtime.jobs import JobRunner
from medreview.store.catalogue import Numbers
from medreview.store.project import Project

Cases = Sequence[Case] | Mapping[int, Case]
VERIFYING_SILVER = "Silver labels"  # The title of the samples that are opened to verify those.
_PURPOSES = {
    Kind.ADJUDICATION: "Your verdict is the final one: take a reader’s version, or write your own.",
    Kind.UNBLINDED: "You see the readers’ decisions, so yours is no vote. An objection reopens the sample.",
}


class SecondLook(ReaderWork):
    """Its decisions are rulings, or are marked unblinded. Neither kind votes or counts towards agreement."""

    def __init__(
        self, project: Project, reader: Reader, jobs: JobRunner, cases: Cases, kind: Kind, title: str
    ) -> None:
        self.cases = cases if isinstance(cases, Mapping) else {case.number: case for case in cases}
        self.title = title
        super().__init__(project, reader, jobs, kind)
        self.place = {}  # Each look starts at its own first sample, with no filter.

    @property
    def lifted(self) -> Lifted:
        return super().lifted | Lifted.READS | Lifted.SILVER_LABELS

    @property
    def purpose(self) -> str:
        if self.kind is Kind.UNBLINDED and self.is_alone_in_the_demo:
            return "You see the simulated readers’ decisions. In the demo, yours goes before theirs."
        return _PURPOSES[self.kind]

    def numbers(self, wanted: SampleFilter) -> Numbers:
        numbers = super().numbers(wanted)
        return numbers[among(numbers, self.cases)]

    def _past_of(self, number: int) -> Hashable:
        """One ruling settles twins only if their readers, too, judged them as one."""
        if number not in self.cases:
            return number
        return super()._past_of(number), frozenset(read.decision.look for read in self.reads(number))

    def keep_place(self, place: dict[str, Any]) -> None:
        """No look is resumed, so only a sample that is seen for the first time needs a write."""
        if place["sample"] not in self._seen:
            number = self.project.samples.numbers_by_uid([place["sample"]])[place["sample"]]
            self._seen.update(self.sample(each).uid for each in (number, *self.twins_of(number)))
            super().keep_place(place)

    def reads(self, number: int) -> list[Read]:
        own = (self.reader.id, self.kind)
        return [read for read in self.cases[number].reads if (read.reader.id, read.decision.kind) != own]

    def standing(self, number: int) -> Decision | None:
        """A ruling lapses when a read arrives that it did not see."""
        decision = super().standing(number)
        if decision and self.kind is Kind.ADJUDICATION and number in self.cases:
            reads = {read.decision.id for read in self.reads(number)}
            if not reads <= set(decision.settles):
                return None
        return decision

    def signed(self, number: int, decision: Decision) -> Decision:
        settled: tuple[str, ...] = ()
        if self.kind is Kind.ADJUDICATION:
            settled = tuple(read.decision.id for read in self.cases[number].reads)
        return replace(super().signed(number, decision), settles=settled)
