"""The flags that one reader may see, for the queue and the sample panel."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from medreview.domain.decision import Decision, Kind
from medreview.domain.flag import UNBLINDING, WRONG_MASK, Flag, Severity
from medreview.domain.sample_filter import ANY_FLAG
from medreview.domain.verdict import Reason
from medreview.runtime.jobs import JobRunner
from medreview.store.project import Project
from medreview.store.samples import StoredSample


class FlagsInView:
    """An independent reader sees nothing that comes from another reader or from models' replies."""

    def __init__(self, project: Project, kind: Kind, newest: Mapping[int, Decision]) -> None:
        """`newest` holds the reader's own decisions by sample number, and is kept current by its owner."""
        self._project, self._store, self._newest = project, project.flags, newest
        is_independent = kind is Kind.INDEPENDENT
        self._without = UNBLINDING if is_independent else ()
        self.are_allowed = project.packet is None or any(each.show_flags for each in project.rounds.all())
        self._follows_own_marks = is_independent and self.are_allowed
        self._checked: dict[int, list[Flag]] = {}  # From the background checks of open cases, by number.
        self._version, self._by_check = self._store.version, self._store.doubted(self._without)
        self._ahead: tuple[str, int, list[Flag]] | None = None  # A uid, the store's version, and its flags.
        self._marked = frozenset(filter(self._is_marked, newest))
        self._own = self._own_flags(self._marked)  # By number.

    @property
    def version(self) -> object:
        """It changes with the flags."""
        return self._store.version, id(self._own)

    def about(self, stored: StoredSample) -> list[Flag]:
        """The gravest first."""
        flags = _joined(self._audited(stored.uid), self._checked.get(stored.number, []))
        if stored.number in self._own:
            flags.append(self._own[stored.number])
        return sorted(flags, key=lambda flag: list(Severity).index(flag.severity))

    def read_ahead(self, uid: str) -> None:
        """Of the sample that comes next, so that it opens from memory."""
        self._ahead = uid, self._store.version, self._store.about(uid, self._without)

    def severities(self, numbers: Collection[int]) -> dict[int, Severity]:
        """Of the gravest doubt about each of those samples that has any."""
        found = [(n, each[n]) for each in self._doubts().values() for n in numbers if n in each]
        found += [(n, flag.severity) for n in numbers for flag in self._checked.get(n, ()) if flag.is_doubt]
        mildest_first = sorted(found, key=lambda each: list(Severity).index(each[1]), reverse=True)
        return dict(mildest_first)

    def is_checked(self, number: int) -> bool:
        return number in self._checked

    def keep_checked(self, samples: Iterable[StoredSample], flags: Sequence[Flag]) -> None:
        """They show beside their samples. No filter lists them, since most cases have not been checked."""
        for stored in samples:
            self._checked[stored.number] = [flag for flag in flags if flag.sample_uid == stored.uid]

    def forget_checked(self) -> None:
        self._checked.clear()

    def checks(self) -> list[str]:
        """The names of the checks that doubt any sample."""
        return sorted(self._doubts())

    def numbers(self, check: str = ANY_FLAG, severity: Severity | None = None) -> set[int]:
        """The samples that this check doubts."""
        chosen = (each for name, each in self._doubts().items() if check in (ANY_FLAG, name))
        return {number for each in chosen for number, its in each.items() if severity in (None, its)}

    def follow_decision(self, number: int, jobs: JobRunner, changed: Callable[[], object]) -> None:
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
                changed()

        jobs.start(lambda _: self._own_flags(marked), found, lambda _: found({}))

    def _audited(self, uid: str) -> list[Flag]:
        version = self._store.version
        if self._ahead and self._ahead[:2] == (uid, version):
            return self._ahead[2]
        return self._store.about(uid, self._without)

    def _doubts(self) -> dict[str, dict[int, Severity]]:
        if self._version != self._store.version:
            self._version, self._by_check = self._store.version, self._store.doubted(self._without)
        if not self._own:
            return self._by_check
        return self._by_check | {WRONG_MASK: dict.fromkeys(self._own, Severity.WARNING)}

    def _is_marked(self, number: int) -> bool:
        decision = self._newest[number]
        return self._follows_own_marks and bool(decision.verdict) and Reason.WRONG_MASK in decision.reasons

    def _own_flags(self, marked: Iterable[int]) -> dict[int, Flag]:
        marks = [self._newest[number] for number in sorted(marked)]
        if not marks:
            return {}
        from medreview.release.wrong_masks import flags_from, without_own_mends

        marks = without_own_mends(self._project, marks)
        flags = {each.sample_uid: each for each in flags_from(self._project, marks, "You")}
        return {number: flags[uid] for uid, number in self._project.samples.numbers_by_uid(flags).items()}


def _joined(audited: list[Flag], checked: list[Flag]) -> list[Flag]:
    """The audit's word stands. The same flag found again takes its place, as an older one has no mend."""
    again = {(flag.check, flag.message): flag for flag in checked}
    spoken = {flag.check for flag in audited}
    kept = [again.get((flag.check, flag.message), flag) for flag in audited]
    return kept + [flag for flag in checked if flag.check not in spoken]
