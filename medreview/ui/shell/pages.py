"""Moves between the pages of an open project. Only the page in view takes keys."""

import gc
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from medreview.domain.decision import Kind
from medreview.review.loop import Review
from medreview.review.second_look import Cases, SecondLook
from medreview.rounds.adjudicating import CasesOnDemand
from medreview.scoring.inspection import ReplyInspection
from medreview.ui.review.review_page import ReviewPage
from medreview.ui.widgets.basic import row, tell

if TYPE_CHECKING:
    from medreview.ui.curate.curate_page import CuratePage
    from medreview.ui.models.models_page import ModelsPage
    from medreview.ui.shell.packet_commands import PacketCommands
    from medreview.ui.shell.project_commands import ProjectCommands

_PAGES = {"page.review": "Review", "page.curate": "Curate", "page.models": "Models"}
_PACKET = {"instructions": "Instructions", "finish": "Finish…"}


class Pages:
    def __init__(self, projects: "ProjectCommands") -> None:
        self._projects, self._window = projects, projects.window
        window, actions = self._window, self._window.services.actions
        self.review = ReviewPage(window.services, window.cache, window.width())
        window.images_loaded.connect(self.review.viewer.collect_images)
        window.pages.addWidget(self.review)
        self.own_review: Review | None = None  # The reader's independent reads.
        self.is_outdated = False  # Their decisions or drafts have changed in the file since it was read.
        self.corner_buttons = {each: actions.button(each, text) for each, text in (_PAGES | _PACKET).items()}
        self._corner = QWidget(window)
        self._corner.setLayout(row(*self.corner_buttons.values(), spacing=1))
        actions.bind(
            {
                "page.review": self.show_review,
                "page.curate": self.show_curate,
                "page.models": self.show_models,
                "page.back": lambda: self.show_models() if self._shows_replies else self.show_curate(),
                "instructions": lambda: self._packet().show_instructions(),
                "finish": lambda: self._packet().finish(),
            }
        )
        gc.freeze()  # As after the first imports.

    @cached_property
    def curate(self) -> "CuratePage":
        from medreview.ui.curate.curate_page import CuratePage

        self._window.pages.addWidget(page := CuratePage(self._projects))
        return page

    @cached_property
    def models(self) -> "ModelsPage":
        from medreview.ui.models.models_page import ModelsPage

        self._window.pages.addWidget(page := ModelsPage(self._projects, self))
        return page

    @property
    def is_curating(self) -> bool:
        return self._window.pages.currentWidget() is vars(self).get("curate")

    @property
    def is_on_models(self) -> bool:
        return self._window.pages.currentWidget() is vars(self).get("models")

    @property
    def _shows_replies(self) -> bool:
        return self.review.review is not None and isinstance(self.review.review.work, ReplyInspection)

    def start(self, review: Review) -> None:
        is_new = not self.own_review or self.own_review.work.project.path != review.work.project.path
        self.own_review, self.is_outdated = review, False
        self._leave_models(None)
        is_packet = review.work.project.packet is not None
        actions = self._window.services.actions
        actions.enable(dict.fromkeys(_PACKET, is_packet))
        actions.enable(dict.fromkeys((*_PAGES, "export", "reader"), not is_packet))
        for each, button in self.corner_buttons.items():
            button.setVisible(actions[each].isEnabled())
        self._window.menuBar().setCornerWidget(self._corner)  # Again, so that it is measured again.
        self._corner.show()
        self._show(review)
        if is_packet and is_new and not review.work.newest:
            self._packet().show_instructions()

    def stop(self) -> None:
        self._leave_models(None)
        self.review.stop()

    def resume(self) -> None:
        """After another project failed to open."""
        if self.own_review and not self.is_outdated:
            self._show(self.own_review)
        else:
            self.show_curate()

    def show_review(self) -> None:
        if not self._leave_models(self.show_review):
            return
        if self.is_outdated and self._projects.project:
            self._projects.open(self._projects.project.path)
        elif self.own_review and self.review.review is not self.own_review and self._projects.may_leave():
            self._show(self.own_review)
        self._mark()

    def show_curate(self) -> None:
        if self._leave_models(self.show_curate) and self._projects.may_leave():
            self._turn_to(self.curate)
            self.curate.refresh()
        self._mark()

    def show_models(self) -> None:
        arrive = self.models.come_back if self._shows_replies else self.models.refresh
        if self._projects.may_leave():
            self._turn_to(self.models)
            arrive()
        self._mark()

    def samples_were_added(self) -> None:
        if self.review.review is self.own_review:
            self.review.samples_were_added()
        else:
            self.is_outdated = True

    def look_at(self, title: str, numbers: Sequence[int]) -> None:
        if project := self._projects.project:
            self.second_look(title, Kind.UNBLINDED, lambda: CasesOnDemand(project, numbers))

    def second_look(self, title: str, kind: Kind, cases: Callable[[], Cases]) -> None:
        if self.own_review is None:
            return
        own = self.own_review.work
        self._window.job_status.run(
            "Opening the samples",
            lambda _: Review(SecondLook(own.project, own.reader, own.jobs, cases(), kind, title)),
            self.show_look,
            lambda problem: tell(self._window, title, problem),
        )

    def show_look(self, review: Review) -> None:
        self.is_outdated = True
        self._show(review)
        origin, key = (
            "Models" if self._shows_replies else "Curate",
            self._window.services.actions.key("page.back"),
        )
        self.review.back.setText(f"Back to {origin}" + f" ({key})" * bool(key))

    def _leave_models(self, then: Callable[[], object] | None) -> bool:
        """Whether the way is free. If not, `then` is called once the scoring has stopped."""
        if "models" not in vars(self):
            return True
        is_scoring = self.models.is_scoring
        self.models.leave(then if is_scoring else None)
        return not is_scoring

    def _turn_to(self, page: QWidget) -> None:
        """The page is built by now, so one that fails to build leaves the review going."""
        self.review.set_review(None)
        self._window.pages.setCurrentWidget(page)

    def _show(self, review: Review) -> None:
        self._window.pages.setCurrentWidget(self.review)
        self.review.set_review(review)
        self._mark()

    def _mark(self) -> None:
        review, actions = self.review.review, self._window.services.actions
        actions.check(
            dict(zip(_PAGES, (review is self.own_review, self.is_curating, self.is_on_models), strict=True))
        )
        actions.enable({"page.back": review and isinstance(review.work, SecondLook)})

    def _packet(self) -> "PacketCommands":
        from medreview.ui.shell.packet_commands import PacketCommands

        assert self.own_review is not None
        return PacketCommands(self._projects, self.own_review)
