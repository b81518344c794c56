"""Models' replies beside the image. They show only in a look that was opened from the Models page."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from medreview.domain.run import AnswerKind, ErrorTag
from medreview.domain.sample import Sample
from medreview.scoring.inspection import ReplyInspection, ReplyStep, ShownReply, steps_of
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.replies import dialogs
from medreview.ui.review.replies.card import ReplyCard
from medreview.ui.review.replies.marks import show_boxes, show_structure
from medreview.ui.review.replies.rows import AnswerList, StepRow
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets.action_table import tag_action
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import tool_button
from medreview.ui.widgets.services import Services


class ReplySection(Section):
    chosen_row = Signal(QWidget)

    def __init__(self, viewer: Viewer, services: Services) -> None:
        super().__init__(viewer)
        self._actions = actions = services.actions
        self.front: ShownReply | None = None
        self.step: int | None = None
        self._steps: list[ReplyStep] = []
        self._reasoning_shown = False
        self.card, self.list = ReplyCard(actions), AnswerList(self._bring_forward)
        self.steps = Rows(lambda index: StepRow(index, self._choose_step, self._mark_step))
        self.steps_button = tool_button("", self._toggle_reasoning, role="link")
        self._buttons = {
            "reply.previous": actions.button("reply.previous", "‹", "link"),
            "reply.next": actions.button("reply.next", "›", "link"),
            "reply.pick": actions.button("reply.pick", "For report", "link"),
        }
        every_box = actions.button("reply.boxes", "Show every model’s boxes", "link")
        self.lay_out(
            "", list(self._buttons.values()), self.card, self.steps_button, self.steps, self.list, every_box
        )
        self._buttons["reply.boxes"] = every_box
        self._handlers = self._make_handlers()
        actions.bind(self._handlers)
        self.close_look()

    @property
    def _look(self) -> ReplyInspection | None:
        work = self.viewer.review.work if self.viewer.review else None
        return work if isinstance(work, ReplyInspection) else None

    def close_look(self) -> None:
        self.front = self.step = None
        self._actions.enable(dict.fromkeys(self._handlers, False))
        self.hide()

    def show_sample(self, sample: Sample, original: Sample) -> None:
        self._refresh()

    def _refresh(self) -> None:
        look, viewing = self._look, self.viewer.viewing
        if not (look and viewing and (answers := look.answers(viewing.number))):
            self.close_look()
            return
        before = self.front
        wanted = (each for each in answers if each.run.name == look.run_name)
        self.front = front = next(wanted, None) or min(
            answers, key=lambda each: each.result.correct is not False
        )
        if before is None or before.item is not front.item or before.run is not front.run:
            self.step, self._steps = None, steps_of(front.result)
        shown = self._steps if front.is_agents or self._reasoning_shown else []
        right = sum(each.result.correct is True for each in answers)
        self.heading.setText(f"MODELS: {right}/{len(answers)} ✓" if len(answers) > 1 else "MODEL")
        self.card.show_answer(front, bool(shown))
        self.list.show_answers(answers, front)
        self.steps_button.setText("Hide its steps" if shown else f"Mark its {len(self._steps)} steps")
        self.steps_button.setVisible(bool(self._steps) and not front.is_agents)
        for at, (row, step) in enumerate(zip(self.steps.resized(len(shown)), shown, strict=True)):
            row.show_step(step, front, at == self.step)
        self._update_actions(look, front, len(answers) > 1)
        show_boxes(self.viewer, front, answers if self._actions["reply.boxes"].isChecked() else [])
        self.show()

    def _update_actions(self, look: ReplyInspection, front: ShownReply, has_others: bool) -> None:
        marks, kind = front.takes_marks, front.item.kind
        states = dict.fromkeys(self._handlers, marks) | {
            **dict.fromkeys(("reply.next", "reply.previous"), has_others),
            **dict.fromkeys(("reply.right", "reply.wrong"), marks and kind is not AnswerKind.CHOICE),
            **dict.fromkeys(("reply.step.next", "reply.step.previous"), bool(self._steps)),
            **dict.fromkeys(("reply.step.right", "reply.step.wrong"), marks and self.step is not None),
            **dict.fromkeys(("reply.pick", "reply.whole"), True),
            "reply.boxes": has_others and kind is AnswerKind.BOXES,
        }
        self._actions.enable(states)
        for action_id, button in self._buttons.items():
            button.setVisible(states[action_id])
        self._actions.check(
            {tag_action(tag): tag in front.mark.tags for tag in ErrorTag}
            | {"reply.right": front.grade is True, "reply.wrong": front.grade is False}
            | {"reply.pick": front.item.uid in look.picked}
        )

    def _make_handlers(self) -> dict[str, Handler]:
        on_front: dict[str, Callable[[ReplyInspection, ShownReply], object]] = {
            "reply.next": partial(self._turn, 1),
            "reply.previous": partial(self._turn, -1),
            "reply.whole": lambda _, front: dialogs.show_whole(self, front),
            "reply.boxes": lambda *_: self._refresh(),
            "reply.reading": lambda look, front: dialogs.offer_readings(
                self.card.overrule, look, front, partial(self._mark, look)
            ),
            "reply.note": lambda look, front: dialogs.ask_note(self, front, partial(self._mark, look)),
            "reply.right": partial(self._grade, True),
            "reply.wrong": partial(self._grade, False),
            "reply.pick": lambda look, front: look.toggle_pick(front.item.uid),
            "reply.step.next": lambda *_: self._choose_step(0 if self.step is None else self.step + 1),
            "reply.step.previous": lambda *_: self._choose_step((self.step or 0) - 1),
            "reply.step.right": lambda *_: self._mark_step(self.step or 0, True),
            "reply.step.wrong": lambda *_: self._mark_step(self.step or 0, False),
            **{tag_action(tag): partial(self._tag, tag) for tag in ErrorTag},
        }
        return {action_id: partial(self._on_front, act) for action_id, act in on_front.items()}

    def _on_front(self, act: Callable[[ReplyInspection, ShownReply], object]) -> None:
        if (look := self._look) and self.front:
            act(look, self.front)

    def _mark(self, look: ReplyInspection, answer: ShownReply, **changes: Any) -> None:
        if self.front and self.front.item is answer.item and look.run_name is None:
            look.run_name = answer.run.name  # Or a reply that is graded right would give way to a wrong one.
        look.mark(answer, **changes)
        self._refresh()

    def _grade(self, is_right: bool, look: ReplyInspection, front: ShownReply) -> None:
        grade = None if front.grade is is_right else is_right
        self._mark(look, front, correct=grade, graded_against=front.item.corrected_reference)

    def _tag(self, tag: ErrorTag, look: ReplyInspection, front: ShownReply) -> None:
        tags = set(front.mark.tags) ^ {tag}
        self._mark(look, front, tags=tuple(each for each in ErrorTag if each in tags))

    def _mark_step(self, index: int, is_right: bool) -> None:
        if (look := self._look) and (front := self.front):
            steps = front.mark.steps | {index: is_right}
            if steps == front.mark.steps:
                del steps[index]
            self.step = index
            self._mark(look, front, steps=steps)

    def _choose_step(self, index: int) -> None:
        self.step = min(max(index, 0), len(self._steps) - 1)
        step = self._steps[self.step]
        self._reasoning_shown |= not (self.front and self.front.is_agents)
        self._refresh()
        show_structure(self.viewer, step)
        self.chosen_row.emit(self.steps.shown[self.step])

    def _toggle_reasoning(self) -> None:
        self._reasoning_shown, self.step = not self._reasoning_shown, None
        self._refresh()

    def _turn(self, by: int, look: ReplyInspection, front: ShownReply) -> None:
        answers = self.list.answers
        self._bring_forward(answers[(answers.index(front) + by) % len(answers)])

    def _bring_forward(self, answer: ShownReply) -> None:
        if look := self._look:
            look.run_name = answer.run.name
            self._refresh()
            self.chosen_row.emit(self.card)
