"""One reader's decisions, drafts and place, held in memory and kept in step with the project file."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from medreview.domain.correction import Correction
from medreview.domain.decision import Decision, Draft, Kind, Reader, latest
from medreview.domain.message import Message
from medreview.domain.reads_and_edits import why_left_behind, why_overtaken
from medreview.domain.sample_filter import SampleFilter
from medreview.evidence.silver import Action
from medreview.review.case_items import ItemLister
from medreview.review.cases import CaseIndex, contents_of
from medreview.review.earlier_versions import earlier_version, settled_by_own_reads
from medreview.review.flags import FlagsInView
from medreview.review.held_samples import HeldSamples
from medreview.review.item_work import ItemWork
from medreview.review.measurements import KeptMeasurements
from medreview.review.twins import twins_among
from medreview.review.visible import EarlierVersion, Lifted, Replies
from medreview.rounds.adjudicating import Read
from medreview.runtime.jobs import Failed, JobRunner
from medreview.served.silver.labels import Slice, clinicians_label, labelled_slices, slice_name
from medreview.store.catalogue import Numbers
from medreview.store.decisions import Appended, DecidedElsewhere, Entry
from medreview.store.project import Project
from medreview.store.samples import StoredSample


class ReaderWork:
    """Samples go by their number. Making it reads the project, which any thread may do."""

    title = ""  # Of the samples that another page opened. The reader's own queue has none.
    keeps_its_order = False  # Even where that parts the samples of a case.

    def __init__(
        self, project: Project, reader: Reader, jobs: JobRunner, kind: Kind = Kind.INDEPENDENT
    ) -> None:
        self.project, self.reader, self.jobs, self.kind = project, reader, jobs, kind
        others = [each for each in project.decisions.readers() if each.id != reader.id]
        self.is_alone_in_the_demo = bool(others) and all(each.simulated for each in others)
        self.sample = HeldSamples(project.samples)
        self.case_index = CaseIndex(project)
        self._name_of = lru_cache(maxsize=512)(self._find_name)
        self._twins_in = lru_cache(maxsize=512)(self._find_twins)
        newest = latest(project.decisions.hold_log_of(reader))
        # On their own page, what a reader decided after seeing the others shows over their first read.
        kinds = (kind, Kind.UNBLINDED) if kind is Kind.INDEPENDENT else (kind,)
        own = [each for shown in kinds for each in newest if each.kind is shown]
        self._seen: set[str] = set(project.setting(self._seen_key) or ())  # With others' reads in view.
        drafts = project.decisions.drafts(reader.id, kind)
        numbers = project.samples.numbers_by_uid({*drafts, *(decision.sample_uid for decision in own)})
        self.newest = {numbers[decision.sample_uid]: decision for decision in own}  # Withdrawals too.
        self.drafts = {numbers[uid]: draft for uid, draft in drafts.items()}
        self.as_corrected = self._find_as_corrected()  # Changed by a version into what the reader passed.
        self._earlier = lru_cache(maxsize=64)(self._find_earlier)
        self.place: dict[str, Any] = project.setting(self._place_key) or {}
        self.problem: str | None = None  # Why the drafts could not be written.
        self.on_problem: Callable[[], object] = lambda: None
        self.on_change: Callable[[], object] = lambda: None  # In the flags, labels or replies that are shown.
        self._unwritten: set[int] = set()
        self._place_unwritten = False
        self._flushing = self._appending = False
        rounds = project.rounds.all() if project.packet else []
        self.round_name = rounds[0].name if rounds else ""
        self.messages = project.rounds.messages() if project.packet else []
        self.measurements = KeptMeasurements(project, reader.id, self.case_index.repeats, self.flush)
        self.flags = FlagsInView(project, kind, self.newest)
        self.items = ItemWork(project, reader, jobs, kind, self._note_problem)
        self.item_lister = ItemLister(project)

    @property
    def lifted(self) -> Lifted:
        """The most that this reader may see. It is what an independent read needs, and no more."""
        lifted = Lifted.ANSWER | Lifted.QUEUE_DETAILS
        if self.flags.are_allowed:
            lifted |= Lifted.FLAGS
        if self.project.packet is None:
            lifted |= Lifted.DATASET_NAME | Lifted.EARLIER_VERSION
        if self.kind is Kind.INDEPENDENT and (self.project.packet is None or self.project.packet.evidence):
            lifted |= Lifted.EVIDENCE
        return lifted

    @property
    def purpose(self) -> str:
        """What a verdict means here, in words for the reader, unless it is an independent read."""
        return ""

    def reads(self, number: int) -> list[Read]:
        """Other readers' decisions on that sample."""
        return []

    def replies(self, number: int) -> Replies[Any] | None:
        """Models' replies to that sample."""
        return None

    def messages_about(self, number: int) -> list[Message]:
        """That sample or its twins, since only one of them is shown."""
        if not self.messages:
            return []
        uids = {self.sample(each).uid for each in (number, *self.twins_of(number))}
        return [each for each in self.messages if each.entry_uid in uids]

    def earlier(self, number: int, with_others: bool) -> EarlierVersion | None:
        """That sample before a new version changed it."""
        return self._earlier(number, with_others) if self.case_index.made_from.last_version else None

    def _find_earlier(self, number: int, with_others: bool) -> EarlierVersion | None:
        return earlier_version(self.project, number, self.reader.id, with_others, number in self.as_corrected)

    def _find_as_corrected(self) -> set[int]:
        return settled_by_own_reads(self.project, self.newest) if self.kind is Kind.INDEPENDENT else set()

    def silver_labels(self, stored: StoredSample) -> dict[int, Slice]:
        """Those that a clinician can verify, by the index of their image."""
        return {
            index: labels
            for index, name in enumerate(map(slice_name, stored.sample.images))
            for labels in labelled_slices(self.project, stored.dataset.name, slice=name).values()
            if labels.can_be_verified
        }

    def verify_silver_label(
        self, labels: Slice, actions: dict[str, Action], ended: Callable[[Exception | None], object]
    ) -> None:
        """`ended` gets the error, if it could not be saved."""
        verified = clinicians_label(labels, self.reader, actions)

        def written(error: Exception | None) -> None:
            ended(error)
            self.on_change()

        self.jobs.write(lambda: self.project.slice_labels.save([verified]), written, written)

    def follow_images(self) -> None:
        """After the project has moved, which its images may have done with it."""
        self.project.samples.forget_lost_image_roots()
        self.flags.forget_checked()
        self.sample.forget()
        self.item_lister = ItemLister(self.project)

    def follow_imports(self) -> None:
        if self.case_index.made_from != contents_of(self.project):
            self.case_index = CaseIndex(self.project)
            self.item_lister = ItemLister(self.project)
            self._name_of.cache_clear()
            self._twins_in.cache_clear()
            self._earlier.cache_clear()
            self.as_corrected = self._find_as_corrected()

    def numbers(self, wanted: SampleFilter) -> Numbers:
        return self.project.samples.number_array(wanted.text, **wanted.facets)

    def case_with(self, number: int) -> list[int]:
        """The samples of that sample's case, whatever the filter."""
        return self.case_index.members(self.case_index.of[number])

    def case_name(self, number: int, lifted: Lifted) -> str:
        """Of that sample's case. Its modality and anatomy are often what is asked."""
        case = self.case_index.of[number]
        return self._name_of(case) if Lifted.QUEUE_DETAILS in lifted else self.case_index.name(case, ())

    def twins_of(self, number: int) -> list[int]:
        """Those that take its verdict. One that was judged apart, or has a draft, is its own question."""
        alike = self._twins_in(self.case_index.of[number]).get(number)
        if alike is None:
            return []
        past = self._past_of(number)
        others = (each for each in alike if each != number and not self.has_draft(each))
        return [each for each in others if self._past_of(each) == past]

    def shown_among(self, numbers: list[int], current: int | None) -> list[int]:
        """Of one case's samples, one for each set of twins: the open one, one with a draft, or the first."""
        alike = self._twins_in(self.case_index.of[numbers[0]])
        shown_for: dict[int, int] = {}
        twins = (number for number in numbers if number in alike)
        for number in sorted(twins, key=lambda number: (number != current, number not in self.drafts)):
            if number not in shown_for:
                shown_for = dict.fromkeys([number, *self.twins_of(number)], number) | shown_for
        return list(dict.fromkeys(shown_for.get(number, number) for number in numbers))

    def _find_name(self, case: int) -> str:
        labels = self.project.samples.anatomy_and_modality(self.case_index.members(case))
        return self.case_index.name(case, labels)

    def _find_twins(self, case: int) -> dict[int, list[int]]:
        members = self.case_index.members(case)
        if len(members) < 2:
            return {}
        return twins_among(self.project.samples.questions_and_answers(members), self.sample)

    def _past_of(self, number: int) -> Hashable:
        """Twins share a verdict only while this is equal."""
        is_unblinded = self.kind is Kind.INDEPENDENT and self.sample(number).uid in self._seen
        standing = self.standing(number)
        return is_unblinded, number in self.as_corrected, standing.look if standing else None

    def signed(self, number: int, decision: Decision) -> Decision:
        unblinded = self.kind is Kind.INDEPENDENT and decision.sample_uid in self._seen
        return replace(decision, kind=Kind.UNBLINDED if unblinded else self.kind)

    def standing(self, number: int) -> Decision | None:
        decision = self.newest.get(number)
        return decision if decision and decision.verdict else None

    def correction(self, number: int) -> Correction:
        work = self.drafts.get(number) or self.standing(number)
        return work.correction if work else {}

    def has_draft(self, number: int) -> bool:
        """Whether there is work on it that no verdict has saved."""
        draft = self.drafts.get(number)
        return draft is not None and draft.goes_beyond(self.standing(number))

    def is_settled(self, number: int) -> bool:
        """By the reader's own decisions on its evidence or its earlier version, and not by a verdict."""
        is_by_evidence = self.items.is_settled(number) and Lifted.EVIDENCE in self.lifted
        return (is_by_evidence or number in self.as_corrected) and not self.standing(number)

    def is_overtaken(self, number: int) -> bool:
        """The reader's own edit holds their verdict back, until they have looked again."""
        read = self.standing(number)
        if read is None or not (read.edits_seen or number in self.items.effects):
            return False
        if Lifted.EVIDENCE not in self.lifted:
            return False
        effect = self.items.effects.get(number)
        if effect and why_overtaken(read, [(each,) for each in effect.edits], effect.followed):
            return True
        if effect and set(read.edits_seen) <= set(effect.edits):
            return False  # Nearly always, and it spares a look at every edit.
        return bool(read.edits_seen and why_left_behind(read, self.items.saved_versions()))

    def is_decided(self, number: int) -> bool:
        return self.standing(number) is not None and not self.is_overtaken(number)

    def is_skipped(self, number: int) -> bool:
        return number in self.drafts and self.drafts[number].skipped

    @property
    def all_written(self) -> bool:
        is_waiting = self._unwritten or self.measurements.unwritten or self.is_writing
        return self.items.all_written and not is_waiting

    @property
    def is_writing(self) -> bool:
        return self._flushing or self._appending or self.items.is_writing

    def keep_draft(self, number: int, draft: Draft) -> None:
        self.drafts[number] = draft
        if not (self.has_draft(number) or draft.skipped):
            del self.drafts[number]
        self._unwritten.add(number)
        self.flush()

    def keep_place(self, place: dict[str, Any]) -> None:
        if place != self.place:
            self.place, self._place_unwritten = place, True
            self.flush()

    def append(
        self,
        entries: dict[int, Entry],
        done: Callable[[dict[int, Decision | None]], object],
        failed: Failed,
        place: dict[str, Any] | None = None,
    ) -> None:
        """Memory changes only after the commit. `done` then gets the verdicts that stood before, if any.

        `place` is where the reader goes next. Written with the verdict, it needs no commit of its own.
        """
        settings = {self._place_key: place} if place and self.kind is Kind.INDEPENDENT else {}

        def committed(appended: list[Appended]) -> None:
            self._appending = False
            if settings:
                self.place, self._place_unwritten = settings[self._place_key], False
            before = {
                number: self._take_in(number, each, entry.draft)
                for (number, entry), each in zip(entries.items(), appended, strict=True)
            }
            if not (self._unwritten or self._place_unwritten):
                self._note_problem(None)
            done(before)
            self.flush()

        def refused(error: Exception) -> None:
            self._appending = False
            if isinstance(error, DecidedElsewhere) and error.standing:
                number_of = {entry.decision.sample_uid: number for number, entry in entries.items()}
                self.newest[number_of[error.standing.sample_uid]] = error.standing
            failed(error)
            self.flush()

        # No flush starts meanwhile, or a draft could be written after the decision that ends it.
        self._appending = True
        store = partial(self.project.decisions.append_over_own, list(entries.values()), self.kind, settings)
        self.jobs.write(store, committed, refused)

    def _take_in(self, number: int, appended: Appended, draft: Draft | None) -> Decision | None:
        known = self.newest.get(number)
        if appended.replaced and not (known and known.id == appended.replaced.id):
            self.newest[number] = appended.replaced  # It was made in another window.
        before = self.standing(number)
        self._unwritten.discard(number)
        self.newest[number] = appended.stored
        self.drafts.pop(number, None)
        if draft is not None:
            self.drafts[number] = draft
        self.flags.follow_decision(number, self.jobs, self.on_change)
        return before

    def flush(self) -> None:
        """One write is under way at a time, so fast typing cannot queue up ahead of a verdict."""
        self.items.flush()
        is_waiting = self._unwritten or self._place_unwritten or self.measurements.unwritten
        if self._flushing or self._appending or not is_waiting:
            return
        numbers, self._unwritten = self._unwritten, set()
        drafts = {self.sample(number).uid: self.drafts.get(number) for number in numbers}
        place = self.place if self._place_unwritten else None
        seen = sorted(self._seen) if place and self.kind is not Kind.INDEPENDENT else None
        write_measurements, put_back_measurements = self.measurements.start_writing()
        self._flushing, self._place_unwritten = True, False

        def write() -> None:
            for uid, draft in drafts.items():
                self.project.decisions.save_draft(self.reader.id, uid, draft, self.kind)
            write_measurements()
            if seen is not None:
                self.project.save_setting(self._seen_key, seen)
            if place is not None:
                self.project.save_setting(self._place_key, place)

        def written(_: None) -> None:
            self._end_flush(None)
            self.flush()

        def failed(error: Exception) -> None:
            self._unwritten |= numbers
            put_back_measurements()
            self._place_unwritten = True
            self._end_flush(str(error))

        self.jobs.write(write, written, failed)

    def _end_flush(self, problem: str | None) -> None:
        self._flushing = False
        self._note_problem(problem)

    def _note_problem(self, problem: str | None) -> None:
        if problem != self.problem:
            self.problem = problem
            self.on_problem()

    @property
    def _seen_key(self) -> str:
        return f"seen:{self.reader.id}"

    @property
    def _place_key(self) -> str:
        return f"place:{self.reader.id}:{self.kind}"
