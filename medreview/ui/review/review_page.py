"""The Review page: queue, images and sample, kept in step with the review loop."""

from functools import partial

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QSplitter, QWidget

from medreview.domain.sample_filter import SampleFilter
from medreview.domain.verdict import Reason, Verdict
from medreview.review.case_checker import CaseChecker
from medreview.review.loop import Review, ReviewChange
from medreview.review.reader_work import ReaderWork
from medreview.review.visible import Lifted
from medreview.ui.review.banners import HEIGHT_FOR_A_HINT, Hint, PurposeBanner
from medreview.ui.review.evidence.evidence_side import EvidenceSide
from medreview.ui.review.evidence.item_bar import DECISIONS
from medreview.ui.review.filters import FilterChips
from medreview.ui.review.follow_up_bar import FollowUpBar
from medreview.ui.review.panel.sample_panel import SamplePanel
from medreview.ui.review.panel_tools import PanelTools, ReviewCommands, ViewerControls
from medreview.ui.review.queue_panel import QueuePanel
from medreview.ui.review.verdict_bar import ObjectionBar, VerdictBar
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import OPTION_LETTERS, SPECS, reason_action
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import column, finish_layouts, tool_button
from medreview.ui.widgets.forms import scrolling
from medreview.ui.widgets.services import Services
from medreview.viewing.image_cache import ImageCache, requests_for
from medreview.viewing.thumbnails import Thumbnails

PREFETCHED_SAMPLES = 6
_RETRY_MS = 2000
_CASES_WIDTH, _QUESTIONS_WIDTH = 184, 416
_NARROWEST_QUESTIONS, _LOWEST_QUESTIONS = 320, 120
_IMAGES_SHARE = 0.55
_CHECK_AFTER_MS = 250  # A case that is only flicked past is never checked.
_SLOW_SAVE_MS = 100  # Most are over sooner, and saying so would hold them up.
_PROGRESS_AFTER_MS = 20  # The question and its images are painted first, and the counts a frame later.
_ROOM_FOR_THE_QUEUE = 1100  # A laptop at 200% has less, and its images need all of it.


class ReviewPage(QWidget):
    thumbnail_made = Signal()
    changed = Signal()  # Anything about the review, or which review it is.

    def __init__(self, services: Services, cache: ImageCache, parent: QWidget) -> None:
        # Containers get their parents before their contents, since each move styles all within again.
        super().__init__(parent)
        self._splitter = splitter = QSplitter(self, childrenCollapsible=False, handleWidth=1)
        self._services = services
        self._is_narrow = self.window().width() < _ROOM_FOR_THE_QUEUE
        self.review: Review | None = None
        self._facets_of: ReaderWork | None = None
        self._bound: dict[str, Handler] = {}
        self.viewer = Viewer(services, cache)
        self.thumbnails = Thumbnails(cache, lambda: services.main_thread.post(self._show_thumbnails))
        self.queue_panel = QueuePanel(self.viewer, self.thumbnails)
        self.chips = FilterChips(QBoxLayout.Direction.LeftToRight)  # For while the cases are hidden.
        self.chips.chosen.connect(self.queue_panel.choose)
        self._commands = ReviewCommands()
        tools = PanelTools(
            self._commands, ViewerControls(self.viewer), services.actions, services.preferences, services.jobs
        )
        self.viewer.edit_wanted.connect(lambda: self._turn_to(evidence=True))  # Before the tab hears of it.
        self.evidence = EvidenceSide(services, self.viewer)
        self._is_on_evidence = False
        self.sample_panel = SamplePanel(tools, self.evidence.tab)
        self.sample_panel.tabs.currentChanged.connect(lambda index: self._turn_to(evidence=index == 1))
        self.sample_panel.setFocusProxy(self.viewer)
        self.verdict_bar = VerdictBar(services.actions, self.viewer)
        self.objection_bar = ObjectionBar(services.actions)
        self.follow_up_bar = FollowUpBar(services.actions)
        self.follow_up_bar.step_to_edit.connect(self._edit_step)
        self.hint = Hint(services, self._is_narrow)
        self.back = tool_button("", services.actions["page.back"].trigger, role="link")
        self._purpose = PurposeBanner(self.back)
        bars = (self.follow_up_bar, self.verdict_bar, self.objection_bar, self.evidence.bar)
        stack = column(self.sample_panel, *bars, spacing=0)
        stack.setStretch(0, 1)
        self.sample_panel.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.sample_panel.setMinimumHeight(_LOWEST_QUESTIONS)
        side = scrolling(stack, splitter)  # Only a very low window needs it, to keep the reasons in reach.
        side.verticalScrollBar().rangeChanged.connect(lambda _, end: side.verticalScrollBar().setValue(end))
        for widget, stretch in ((self.queue_panel, 0), (self.viewer, 1), (side, 0)):
            splitter.addWidget(widget)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        self.queue_panel.setHidden(services.preferences.get("queue_hidden", self._is_narrow))
        services.actions.check({"queue": self.queue_panel.isHidden()})
        splitter.restoreState(services.preferences.get("column_widths", QByteArray()))
        splitter.splitterMoved.connect(self._keep_widths)
        self.setLayout(column(self.hint, self._purpose, self.chips, splitter, grow=splitter, spacing=0))
        self._retry = QTimer(self, interval=_RETRY_MS)
        self._retry.timeout.connect(self._write_again)
        self._retry.start()
        self._prefetch = QTimer(self, singleShot=True, interval=10)
        self._prefetch.timeout.connect(self._prefetch_images)
        self.viewer.images_painted.connect(self._prefetch.start)
        self._slow_save = QTimer(self, singleShot=True, interval=_SLOW_SAVE_MS)
        self._slow_save.timeout.connect(self._show_slow_save)
        self._progress = QTimer(self, singleShot=True, interval=_PROGRESS_AFTER_MS)
        self._progress.timeout.connect(self._show_progress)
        self.checker = CaseChecker()
        self._check = QTimer(self, singleShot=True, interval=_CHECK_AFTER_MS)
        self._check.timeout.connect(self.checker.check)

    @property
    def is_settled(self) -> bool:
        parts = (self.viewer, self.sample_panel.structures, self.evidence)
        return self.shows_progress and all(part.is_settled for part in parts)

    @property
    def shows_progress(self) -> bool:
        """Whether the list of cases and the top bar have caught up with the open question."""
        return not self._progress.isActive()

    def set_review(self, review: Review | None) -> None:
        """With None the page takes no input, until it is given a review again."""
        self.review = review
        self.setEnabled(review is not None)
        self.sample_panel.open_sample(None)
        self._commands.set_review(review)
        self.checker.set_review(review)
        self.evidence.set_review(review)
        self.viewer.set_review(review)
        self.verdict_bar.review = review
        self.queue_panel.set_review(review)
        if review is None:
            self.follow_up_bar.refresh(None)
            self._services.actions.enable(dict.fromkeys(self._bound, False))
            self.changed.emit()
            return
        self._bind_keys(review)
        review.listeners[:] = [self._changed]
        work = review.work
        self._purpose.show_work(work)
        if work is not self._facets_of:
            self.queue_panel.load_facets()
        # The Models page turns one piece of work to figure after figure, and they share their filters.
        self._facets_of = work if Lifted.REPLIES in review.lifted else None
        self._changed(ReviewChange.QUEUE)
        self._changed(ReviewChange.SAMPLE)
        self._show_progress()
        self.viewer.setFocus()

    def samples_were_added(self) -> None:
        if self.review:
            self.queue_panel.load_facets()
            self.review.set_filter(self.review.queue.filter)

    def stop(self) -> None:
        self._retry.stop()
        self._prefetch.stop()
        self.set_review(None)
        self.thumbnails.close()
        self.viewer.stop()
        self.sample_panel.structures.stop()
        self.checker.close()
        self.evidence.stop()

    def event(self, event: QEvent) -> bool:
        """Keeps the key from its action, or typing "left" would choose the ruler and store "ft"."""
        if event.type() == QEvent.Type.ShortcutOverride and self._begins_an_answer(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._begins_an_answer(event):
            self.sample_panel.answer.begin_with(event.text())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()

    def _begins_an_answer(self, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and self.sample_panel.answer.may_begin_with(event.text())):
            return False
        commands = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        opens_the_box = QKeySequence(event.keyCombination()) == self._services.actions["answer"].shortcut()
        return not (opens_the_box or event.modifiers() & commands)

    def _changed(self, change: ReviewChange) -> None:
        if (review := self.review) is None:
            return
        if change is ReviewChange.QUEUE:
            self.queue_panel.show_queue()
            self._show_chips()
            return
        if change is ReviewChange.STATUS and review.saving and review.form is None:
            self._slow_save.start()  # Any work here would keep Python's lock from the commit.
            return
        if change is ReviewChange.PAINTED and not self._is_on_evidence:
            self._check.start()
            return
        has_turned = review.items.is_active != self._is_on_evidence
        if has_turned:
            self.sample_panel.open_sample(None)
            self._bind_keys(review)
            self.viewer.setFocus()
        if change is ReviewChange.SAMPLE:
            self.queue_panel.leave_search()
            self.viewer.open_sample()
            self.evidence.sample_opened()
        elif change is ReviewChange.EDIT:
            self.viewer.show_edits()
        if not self._is_on_evidence:
            self._show_question(review, change, has_turned)
        self.evidence.follow()
        if not self._check.isActive() or change is ReviewChange.SAMPLE:
            self._check.start()
        self._show_status()
        if change is not ReviewChange.SAMPLE:
            self._show_progress()
            return
        finish_layouts()
        if not self._progress.isActive():
            self._progress.start()

    def _show_progress(self) -> None:
        if self.review:
            self.queue_panel.refresh()
            self.changed.emit()

    def _show_slow_save(self) -> None:
        self._show_status()
        self._show_progress()

    def _show_status(self) -> None:
        self._slow_save.stop()
        if review := self.review:
            self._show_tabs(review)
            if not self._is_on_evidence:
                self.verdict_bar.refresh()
                self._services.actions.enable(_what_is_possible(review))
            self._show_bar(review)

    def _show_question(self, review: Review, change: ReviewChange, has_turned: bool) -> None:
        if change is ReviewChange.SAMPLE or has_turned:
            self.sample_panel.open_sample(review.visible())
        elif change is ReviewChange.EDIT:
            self.sample_panel.show_sample(review.visible())

    def _show_tabs(self, review: Review) -> None:
        items, queue = review.items, review.queue
        questions = len(queue.questions_in(queue.case)) if review.current else 0
        listed = len(items.case.listed) if items.case else 0
        self.sample_panel.show_tabs(questions, listed if items.is_offered else None, items.is_active)
        self._services.actions.enable({"evidence": items.is_offered})
        self._services.actions.check({"evidence": items.is_active})

    def _turn_to(self, evidence: bool) -> None:
        if self.review:
            if self.review.follow_up:
                self.review.cancel()  # It has borrowed keys.
            self.review.items.turn_to(evidence)

    def _bind_keys(self, review: Review) -> None:
        """To the questions or to the evidence. What the other tab does is then out of reach."""
        actions = self._services.actions
        self._is_on_evidence = review.items.is_active
        own = (
            self.evidence.handlers(review.items) if self._is_on_evidence else self._question_handlers(review)
        )
        actions.enable(dict.fromkeys(self._bound, False))
        self._bound = own | self._shared_handlers(review)
        actions.bind(self._bound)
        for action_id, text in DECISIONS.items():
            actions[action_id].setText(text if self._is_on_evidence else SPECS[action_id].text)
        is_plain = not (review.work.purpose or self._is_on_evidence) and Lifted.QUEUE_DETAILS in review.lifted
        self.hint.offer(is_plain and self.window().height() >= HEIGHT_FOR_A_HINT)

    def _show_bar(self, review: Review) -> None:
        """Beside replies, the key for consistent would be pressed to say that a model is right."""
        self.evidence.bar.setVisible(self._is_on_evidence)
        beside_replies = Lifted.REPLIES in review.lifted
        brief = beside_replies and review.form is None
        if review.follow_up and self.follow_up_bar.isHidden():
            self.viewer.setFocus()  # Out of the note, which would take the answer's key as text.
        self.verdict_bar.setHidden(brief or self._is_on_evidence)
        self.objection_bar.setVisible(brief and review.follow_up is None)
        self.follow_up_bar.refresh(review)
        if beside_replies:
            self.objection_bar.refresh(review)
            self._services.actions.enable({"consistent": review.form})

    def _write_again(self) -> None:
        if self.review:
            self.review.work.flush()

    def _edit_step(self, index: int) -> None:
        self.sample_panel.trace.choose(index)
        self._services.actions["step.edit"].trigger()

    def _prefetch_images(self) -> None:
        """After the paint, so that looking ahead never delays what is on screen."""
        if review := self.review:
            upcoming = map(review.work.sample, review.queue.upcoming(PREFETCHED_SAMPLES))
            self.viewer.prefetch([request for stored in upcoming for request in requests_for(stored)])
            review.queue.read_ahead()
            if coming := review.coming_question():
                self.sample_panel.prepare_for(coming.sample)
            self.viewer.coming_question.expect(coming)

    def _shared_handlers(self, review: Review) -> dict[str, Handler]:
        return {
            "evidence": lambda: self._turn_to(evidence=not review.items.is_active),
            "search": self._search,
            "queue": lambda: self._hide_queue(self.queue_panel.isVisible()),
            "case.next": partial(review.step_case, 1),
            "case.previous": partial(review.step_case, -1),
        }

    def _question_handlers(self, review: Review) -> dict[str, Handler]:
        return {
            "consistent": review.accept,
            "save": review.save,
            "skip": review.skip,
            "undo": partial(self._undo, review),
            "redo": partial(self._redo, review),
            "revert": review.revert,
            "cancel": self._cancel,
            "note": self.verdict_bar.write_note,
            "defect": partial(review.begin, Verdict.CONSISTENT),
            "contradictory": partial(review.begin, Verdict.CONTRADICTORY),
            "uncertain": partial(review.begin, Verdict.UNCERTAIN),
            "next": partial(review.step, 1),
            "previous": partial(review.step, -1),
            **{reason_action(reason): partial(review.toggle_reason, reason) for reason in Reason},
            **{f"option.{letter}": partial(review.choose_option, letter) for letter in OPTION_LETTERS},
        }

    def _search(self) -> None:
        self._hide_queue(False)
        self.queue_panel.search.setFocus()
        self.queue_panel.search.selectAll()

    def _hide_queue(self, hidden: bool) -> None:
        self.queue_panel.setHidden(hidden)
        self._services.actions.check({"queue": hidden})
        self._services.preferences.set("queue_hidden", hidden)
        self._show_chips()
        self._share_width()

    def _show_chips(self) -> None:
        if self.review:
            self.chips.show_filter(
                self.review.queue.filter if self.queue_panel.isHidden() else SampleFilter()
            )

    def _show_thumbnails(self) -> None:
        self.queue_panel.list.viewport().update()
        self.thumbnail_made.emit()

    def _share_width(self) -> None:
        """Until the reader drags a divider. On a narrow screen the questions give way to the images."""
        if self._services.preferences.get("column_widths", QByteArray()):
            return
        cases = 0 if self.queue_panel.isHidden() else theme.scaled(_CASES_WIDTH)
        spare = int(self.width() * (1 - _IMAGES_SHARE)) - cases - 2 * self._splitter.handleWidth()
        questions = max(min(theme.scaled(_QUESTIONS_WIDTH), spare), _NARROWEST_QUESTIONS)
        self._splitter.setSizes([cases, self._splitter.width() - cases - questions - 2, questions])

    def _keep_widths(self) -> None:
        self._services.preferences.set("column_widths", self._splitter.saveState())

    def _undo(self, review: Review) -> None:
        if not self.viewer.undo():
            review.undo()

    def _redo(self, review: Review) -> None:
        if not self.viewer.redo():
            review.redo()

    def _cancel(self) -> None:
        if not self.viewer.cancel() and self.review:
            self.review.cancel()


def _what_is_possible(review: Review) -> dict[str, object]:
    options = review.edited.options if review.edited else {}
    return {
        **dict.fromkeys(("consistent", "defect", "contradictory", "uncertain"), True),
        **{f"option.{letter}": letter in options for letter in OPTION_LETTERS},
        **dict.fromkeys(map(reason_action, Reason), review.form),
        "note": not review.is_blind and (review.form or Lifted.REPLIES not in review.lifted),
        "save": review.form or review.is_blind,
    }
