"""The flags that one reader may see, for the queue and the sample panel."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from medreview.domain.decision import Kind
from medreview.domain.flag import UNBLINDING, WRONG_MASK, Flag, Severity
from medreview.domain.sample_filter import ANY_FLAG
from medreview.domain.verdict import Reason
from medreview.store.samples import StoredSample

if TYPE_CHECKING:
    from medreview.review.reader_work import ReaderWork


class FlagsInView:
    """An independent reader sees nothing that comes from another reader or from models' replies."""

    def __init__(self, work: "ReaderWork") -> None:
        self._work, self._store = work, work.project.flags
        self.on_change: Callable[[], object] = lambda: None
        is_independent = work.kind is Kind.INDEPENDENT
        self._without = UNBLINDING if is_independent else ()
        self._follows_own_marks = is_independent and (
            work.project.packet is None or any(each.show_flags for each in work.project.rounds.all())
        )
        self._version, self._by_check = self._store.version, self._store.doubted(self._without)
        self._marked = frozenset(filter(self._is_marked, work.newest))
        self._own = self._own_flags(self._marked)  # By number.

    @property
    def version(self) -> object:
        """It changes with the flags."""
        return self._store.version, id(self._own)

    def about(self, stored: StoredSample) -> list[Flag]:
        """The gravest first."""
        flags = [*self._store.about(stored.uid, self._without), *filter(None, [self._own.get(stored.number)])]
        return sorted(flags, key=lambda flag: list(Severity).index(flag.severity))

    def severity(self, number: int) -> Severity | None:
        found = [each[number] for each in self._doubts().values() if number in each]
        return Severity.ERROR if Severity.ERROR in found else next(iter(found), None)

    def checks(self) -> list[str]:
        return sorted(self._doubts())

    def numbers(self, check: str = ANY_FLAG, severity: Severity | None = None) -> set[int]:
        chosen = (each for name, each in self._doubts().items() if check in (ANY_FLAG, name))
        return {number for each in chosen for number, its in each.items() if severity in (None, its)}

    def follow_decision(self, number: int) -> None:
        """The search for a mask's other questions runs apart, so that it holds up no verdict."""
        if self._is_marked(number):  # If it was before, it may name another mask now.
            marked = self._marked | {number}
        elif number in self._marked:
            marked = self._marked - {number}
        else:
            return
        self._marked = marked

        def found(flags: dict[int, Flag]) -> None:
            if marked is self._marked:
                self._own = flags
                self.on_change()

        self._work.jobs.start(lambda _: self._own_flags(marked), found, lambda _: found({}))

    def _doubts(self) -> dict[str, dict[int, Severity]]:
        if self._version != self._store.version:
            self._version, self._by_check = self._store.version, self._store.doubted(self._without)
        own = {WRONG_MASK: dict.fromkeys(self._own, Severity.WARNING)} if self._own else {}
        return self._by_check | own

    def _is_marked(self, number: int) -> bool:
        decision = self._work.newest[number]
        return self._follows_own_marks and bool(decision.verdict) and Reason.WRONG_MASK in decision.reasons

    def _own_flags(self, marked: Iterable[int]) -> dict[int, Flag]:
        if not (marks := [self._work.newest[number] for number in sorted(marked)]):
            return {}
        from medreview.release.reported_masks import flags_from

        samples = self._work.project.samples
        flags = {each.sample_uid: each for each in flags_from(self._work.project, marks, "You")}
        return {number: flags[uid] for uid, number in samples.numbers_by_uid(flags).items()}
