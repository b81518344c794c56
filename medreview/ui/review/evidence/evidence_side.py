"""Keeps the Evidence tab and its foot in step with the loop, and runs the jobs behind them."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from medreview.domain.evidence import Item, ItemKind
from medreview.review.item_loop import ItemReview
from medreview.review.loop import Review
from medreview.review.own_settling import OwnSettler, latest_edits
from medreview.review.visible import CaseItem
from medreview.ui.review.evidence.finding_card import FindingCard
from medreview.ui.review.evidence.item_bar import ItemBar
from medreview.ui.review.evidence.item_card import ItemCard
from medreview.ui.review.evidence.mask_card import MaskCard
from medreview.ui.review.evidence.readers_card import ReadersCard
from medreview.ui.review.evidence.tab import EvidenceTab
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.latest_job import LatestJob
from medreview.ui.widgets.services import Services

_LIST_AFTER_MS = 150  # A case that is only flicked past is never listed.


class EvidenceSide(QObject):
    def __init__(self, services: Services, viewer: Viewer) -> None:
        super().__init__(viewer)
        self._viewer = viewer
        self._review: Review | None = None
        self.masks = MaskCard(services, viewer)
        self.findings = FindingCard(services, viewer)
        # A finding's films come and go first, so that masks are looked for on the right images.
        self.cards: dict[ItemKind, ItemCard] = {ItemKind.FINDING: self.findings, ItemKind.MASK: self.masks}
        self.readers = ReadersCard(services, viewer, self.masks.showing)
        self.tab = EvidenceTab(self.cards, self.readers, services.actions["evidence.discard"].trigger)
        self.bar = ItemBar(services.actions, viewer)
        self.bar.hide()
        self.tab.item_chosen.connect(self._open)
        for card in self.cards.values():
            card.changed.connect(self._show)
        self._settler = OwnSettler()
        self._changes = LatestJob(services.jobs)
        self._changes_of: tuple[object, object] | None = (
            None  # The item and the edits that the card is about.
        )
        self._soon = QTimer(self, singleShot=True, interval=_LIST_AFTER_MS)
        self._soon.timeout.connect(self._load)

    @property
    def is_settled(self) -> bool:
        items = self._review.items if self._review else None
        is_busy = self._soon.isActive() or self._settler.is_settling or self._changes.is_running
        return not (is_busy or (items and items.is_busy)) and all(c.is_settled for c in self.cards.values())

    def set_review(self, review: Review | None) -> None:
        self._review, self._changes_of = review, None
        self._changes.cancel()
        self._settler.set_review(review.items if review else None)
        if review:
            review.items.await_showing()
        else:
            for card in self.cards.values():
                card.follow(None)
            self.readers.follow(None)

    def handlers(self, items: ItemReview) -> dict[str, Handler]:
        """While the tab is in view. These keys otherwise act on a question."""
        own: dict[str, Handler] = {
            "consistent": items.approve,
            "contradictory": items.reject,
            "uncertain": items.cannot_tell,
            "skip": items.move_on,
            "next": partial(items.step, 1),
            "previous": partial(items.step, -1),
            "note": self.bar.write_note,
            "cancel": self._viewer.cancel,
            "undo": partial(self._undo, items),
            "redo": self._viewer.redo,
            "delete": lambda: self._viewer.tools.delete() or self.findings.delete_box(),
            "lesion.next": partial(self._step, items, 1),
            "lesion.previous": partial(self._step, items, -1),
            "evidence.discard": items.discard_edit,
        }
        for card in self.cards.values():
            own |= card.handlers()
        return own | self.readers.handlers()

    def sample_opened(self) -> None:
        items = self._review.items if self._review else None
        if items and items.is_offered and items.case is None:
            if items.work.has_any:
                items.load()  # At once, since the masks may have been edited.
            else:
                self._soon.start()

    def follow(self) -> None:
        if self._review:
            for card in self.cards.values():
                card.follow(self._review.items)
            self._settler.settle()
            self._show()

    def stop(self) -> None:
        self._soon.stop()
        self._settler.close()
        for card in self.cards.values():
            card.stop()

    def _undo(self, items: ItemReview) -> None:
        if not (self._viewer.undo() or self.findings.undo()):
            items.undo()

    def _step(self, items: ItemReview, by: int) -> None:
        if items.current:
            self.cards[items.current.kind].step(by)

    def _load(self) -> None:
        if self._review:
            self._review.items.load()

    def _open(self, item: Item) -> None:
        if self._review:
            self._review.items.choose(item)

    def _show(self) -> None:
        review = self._review
        self.readers.follow(review.items if review else None)
        if review is None or not review.items.is_active:
            return
        items = review.items
        lines = items.lines()
        self.tab.show_items(lines, items.problem)
        self.bar.refresh(review, self.cards[items.current.kind] if items.current else None)
        self._work_out_changes(items, next((each for each in lines if each.is_current), None))

    def _work_out_changes(self, items: ItemReview, line: CaseItem | None) -> None:
        case, card = items.case, self.tab.changes
        if line is None or case is None:
            self._changes.cancel()
            self._changes_of = None
            card.hide()
            return
        edits = latest_edits(items)
        about = (line.item, line.has_edit)
        before, self._changes_of = self._changes_of, (about, (edits, line.status, line.has_draft))
        if before == self._changes_of:
            return
        if before and before[0] == about:
            card.show_waiting()
        else:
            card.show_changes(line, None)
        work = partial(self._settler.changes, case, line.item, edits)
        self._changes.start(work, partial(card.show_changes, line), partial(card.show_changes, line, None))
