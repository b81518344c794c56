"""Moving through a case's evidence: which item is open, and whether it is on screen."""

import time
from collections.abc import Callable

from medreview.domain.evidence import Item
from medreview.domain.item_outcome import ItemStatus
from medreview.domain.wording import in_words, quoted
from medreview.review.browsing import Browsing
from medreview.review.case_items import CaseItems, has_items
from medreview.review.item_work import ItemWork
from medreview.review.visible import CaseItem, Lifted
from medreview.settling.items import ListedItem


class ItemBrowsing:
    """The viewer shows an item on the images of the open sample, which is always one that has it."""

    def __init__(self, review: Browsing, work: ItemWork) -> None:
        self.review, self.work = review, work
        self.is_offered = False
        self.is_active = False  # The keys act on the open item, and none on a question.
        self.case: CaseItems | None = None  # None until it has been listed.
        self.current: Item | None = None
        self.showing = 0  # Counts the times that the open item has had to be put on screen.
        self.is_shown = False
        self.problem = ""  # Why it cannot be shown.
        self.is_busy = False  # Listing the items, or looking for the next case.
        self.unsettled: dict[tuple[int, ...], CaseItems] = {}  # Whose effects are to be worked out.
        self.also_resting: dict[str, set[int]] = {}  # By item id: samples that the masks' shapes add.
        # Told by the window, which has the files: the reader's version of that item changes nothing.
        self.is_as_it_came: Callable[[Item], bool] = lambda _: False
        self._members: list[int] = []
        self._has_items = False
        self._wanted: Item | None = None  # To open, once its case is listed.
        self._request: object = None
        self._shown_at = time.monotonic()

    def lines(self) -> list[CaseItem]:
        """What the reader may see of the case's items: their own work, and nobody else's."""
        if self.case is None or not self.is_offered:
            return []
        return [self._line(each) for each in self.case.listed]

    def edits_in_view(self, number: int, of_every_mask: bool) -> tuple[str, ...]:
        """Those that a question rests on, or all on its scan. A mask's edit shows once its file is read."""
        if self.case is None or not self.is_offered:
            return ()
        effect = self.work.effects.get(number)
        ids = {each.item.id for each in self.case.listed if number in each.samples}
        ids.update(effect.decisions if effect else ())
        if of_every_mask:
            ids.update(item.id for item in self.case.masks[number].values())
        shown = (each for each in ids if each in self.work.contents or each in self.case.charts)
        return tuple(sorted(each.version for each in map(self.work.standing, shown) if each and each.edit))

    def follow_sample(self, lifted: Lifted) -> None:
        """When a sample opens. It reads nothing, unless the evidence is in view."""
        queue = self.review.queue
        members = [queue.numbers[at] for at in queue.positions_in(queue.case)] if queue.numbers else []
        if members != self._members:
            self._members, self.case, self.current, self.also_resting = members, None, None, {}
            self._request, self.is_busy = None, False
            self._has_items = any(has_items(each.sample) for each in self.review.work.sample.several(members))
        self.is_offered = self._has_items and Lifted.EVIDENCE in lifted and Lifted.ANSWER in lifted
        if self.is_active and not self.is_offered:
            self.is_active = False
            self.review.message = "This case has no evidence to check, so the keys judge its questions."
        self.await_showing()
        if self.is_active:
            self.load()

    def load(self) -> None:
        """Lists the case's items in a job, unless that is done."""
        if self.case or self.is_busy or not self.is_offered:
            return
        self._request = request = object()
        self.is_busy = True

        def listed(case: CaseItems) -> None:
            if request is self._request:
                self.case, self.is_busy = case, False
                if self.is_active or any(map(self.work.has_work_on, case.items)):
                    self.settle_again()
                self._tell_of_draft()
                self._open_first()

        lister, members = self.review.work.item_lister, self._members
        self.review.work.jobs.start(lambda _: lister.of_case(members), listed, self._job_failed)

    def turn_to(self, evidence: bool) -> None:
        """Between the case's evidence and its questions."""
        review = self.review
        if evidence == self.is_active or review.saving or (evidence and not self.is_offered):
            review.items_changed()
            return
        self.is_active = evidence
        review.forget_message()
        self.await_showing()
        if evidence:
            self.load()
            self.settle_again()
            self._open_first()
            return
        if self.case:
            self._request, self.is_busy = None, False
        if review.current and self.work.is_settled(review.current.number):
            review.go_to(review.queue.way_into(review.queue.case))
        review.items_changed()

    def open(self, item: Item) -> None:
        review = self.review
        if review.saving or self.case is None or review.current is None:
            return
        self.current, self._request, self.is_busy = item, None, False
        numbers = self.case.shown_with(item)
        if numbers and review.current.number not in numbers:
            review.visit(numbers[0])
        self.show_afresh()

    def choose(self, item: Item) -> None:
        if not self.review.saving:
            self.review.forget_message()
            self.open(item)

    def go_to(self, item: Item, number: int) -> None:
        """In any case. `number` is a sample that shows it."""
        self._wanted = item
        self.review.visit(number)
        if self.case:
            self._open_first()

    def step(self, by: int) -> None:
        items = [each.item for each in self.case.listed] if self.case else []
        if self.current in items and 0 <= items.index(self.current) + by < len(items):
            self.choose(items[items.index(self.current) + by])

    def move_on(self, message: str = "") -> None:
        """To the case's next item that is to be checked, and then to the next case that has one."""
        if self.case is None or self.review.saving:
            return
        listed = self.case.listed
        place = next((at for at, each in enumerate(listed) if each.item == self.current), 0)
        ahead = listed[place + 1 :]
        if message:  # After a decision. An item that is skipped does not lead back to one skipped before.
            ahead += listed[:place]
        following = next(filter(self._is_to_do, ahead), None)
        self.review.say(message)
        if following:
            self.open(following.item)
        else:
            self._find_next_case(message)

    def show_afresh(self) -> None:
        """What is on screen is no longer what a decision would be about."""
        self.await_showing()
        self.review.items_changed()

    def note_content(self, item: Item, content: str) -> None:
        """The digest of the item as it came, from the very files that the window shows."""
        before = self.work.standing(item.id)
        self.work.contents[item.id] = content
        if self.work.standing(item.id) is not before:
            self.settle_again()

    def settle_again(self) -> None:
        if self.case:
            self.unsettled[tuple(self.case.members)] = self.case

    def shown(self) -> None:
        """Told by the window, once it has noted the item's content and given it to the viewer to paint."""
        self.problem, self._shown_at = "", time.monotonic()
        self.is_shown = self.current is not None and self.current.id in self.work.contents

    def not_shown(self, problem: str) -> None:
        """With no problem, it is still being read."""
        self.is_shown, self.problem = False, problem

    def await_showing(self) -> None:
        self.showing += 1
        self.is_shown, self.problem = False, ""

    def _open_first(self) -> None:
        if not (self.is_active and self.case and self.case.listed):
            self.review.items_changed()
            return
        listed, wanted, self._wanted = self.case.listed, self._wanted or self.current, None
        first = self._drafted() or next(filter(self._is_to_do, listed), listed[0]).item
        self.open(wanted if wanted and wanted.id in self.case.items else first)

    def _drafted(self) -> Item | None:
        listed = self.case.listed if self.case else []
        return next((each.item for each in listed if self.work.awaits_approval(each.item.id)), None)

    def _tell_of_draft(self) -> None:
        """The questions never show a draft, so it would seem to be lost."""
        item = self._drafted()
        if item and not (self.is_active or self.review.message):
            self.review.say(f"Your edit of {named(item)} waits as a draft in the Evidence tab.", warning=True)

    def _find_next_case(self, message: str) -> None:
        """Never a case with no evidence, where the next key would fall on a question."""
        review, queue = self.review, self.review.queue
        own = queue.positions_in(queue.case)
        self._request = request = object()
        self.is_busy = True

        def found(number: int | None) -> None:
            if request is not self._request:
                return
            self.is_busy = False
            if number is None or review.saving:
                done = f"{message} No other case in the queue has evidence to check.".strip()
                review.say(f"{done} Choose Finish, at the top." if review.work.project.packet else done)
                self.show_afresh()
            else:
                review.visit(number)

        ahead, lister = queue.numbers[own.stop :] + queue.numbers[: own.start], review.work.item_lister
        review.work.jobs.start(
            lambda _: lister.first_to_check(ahead, self._is_to_do), found, self._job_failed
        )
        review.items_changed()

    def _job_failed(self, error: Exception) -> None:
        self._request, self.is_busy = None, False
        self.review.say(f"The evidence could not be listed. {error}", warning=True)

    def _is_to_do(self, listed: ListedItem) -> bool:
        """One that no question rests on is passed over."""
        item_id = listed.item.id
        is_open = self.work.status(item_id) in (
            ItemStatus.UNDECIDED,
            ItemStatus.UNRESOLVED,
            ItemStatus.LAPSED,
        )
        is_needed = self.work.is_asked(item_id, bool(listed.samples or self.also_resting.get(item_id)))
        return self.work.awaits_approval(item_id) or (is_open and is_needed)

    def _line(self, listed: ListedItem) -> CaseItem:
        item = listed.item
        return CaseItem(
            item,
            len({*listed.samples, *self.also_resting.get(item.id, ())}),
            self.work.status(item.id),
            is_current=item == self.current,
            has_edit=self.work.edit(item.id) is not None,
            has_draft=self.work.has_unsaved_edit(item.id),
            note=self.work.note(item.id),
            where=self.case.where(item) if self.case else "",
        )


def named(item: Item) -> str:
    return quoted(in_words(item.name))
