"""The reasoning trace, step by step. Choosing a step shows its evidence."""

import json
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from medreview.domain import edits
from medreview.domain.sample import Sample, Step
from medreview.domain.wording import counted
from medreview.review.visible import Visible
from medreview.ui.review.panel.changes import origins, removals_label, show_removals
from medreview.ui.review.panel.editable_text import EditableText
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import (
    STRETCH,
    column,
    label,
    menu_button,
    plain_caption,
    row,
    set_role,
    show_text,
    tool_button,
)

_LONG_CAPTION = 25
_LONG_STEP = 160  # Characters. A longer one has its stage as a heading, not among its details.


class TraceStepRow(QFrame):
    def __init__(self, section: "TraceSection", index: int) -> None:
        super().__init__()
        self._choose = partial(section.choose, index)
        self.number = label(role="quiet")
        self.number.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text = EditableText(section.tools, "Write the step", self._choose)
        self.text.typed.connect(
            lambda text: section.commands.edit(
                lambda sample: edits.change_step(sample, index, text=text), ("step", index)
            )
        )
        self.details, self.changes = label(role="caption", wrap=True), label(role="warning", wrap=True)
        self.heading = label(role="strong", wrap=True)
        self.body = column(self.heading, self.text, self.details, self.changes, spacing=1)
        layout = row(self.number, self.body, margin=4, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose()


class TraceSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        actions = tools.actions
        self.chosen: int | None = None
        self.steps = Rows(lambda index: TraceStepRow(self, index))
        self._deleted = removals_label()
        self.evidence_menu = QMenu(self)
        self.evidence_menu.aboutToShow.connect(self._offer_evidence)
        evidence = menu_button("Evidence", self.evidence_menu, "Tie the step to an image or a box", "link")
        texts = {"step.edit": "Edit", "step.wrong": "Wrong", "step.up": "↑", "step.down": "↓"}
        buttons = [actions.button(action_id, text, "link") for action_id, text in texts.items()]
        self._buttons = QWidget(self)
        delete = tool_button("Delete", self.delete_chosen, "Delete the step", "link")
        self._buttons.setLayout(row(*buttons, evidence, STRETCH, delete, spacing=0))
        add = actions.button("step.add", "Add a step", "link")
        self.lay_out("Reasoning trace", [add], self.steps, self._deleted, folded=True)

    def handlers(self) -> dict[str, Handler]:
        return {
            "step.next": partial(self._choose_next, 1),
            "step.previous": partial(self._choose_next, -1),
            "step.add": self._add,
            "step.edit": self._rewrite,
            "step.wrong": partial(
                self._change,
                lambda sample, at: edits.change_step(sample, at, wrong=not sample.trace[at].wrong),
            ),
            "step.up": partial(self._move, -1),
            "step.down": partial(self._move, 1),
        }

    def start_afresh(self) -> None:
        super().start_afresh()
        self.chosen = None

    def show_sample(self, visible: Visible) -> None:
        sample, original = visible.edited, visible.original
        if self.chosen is not None and self.chosen >= len(sample.trace):
            self.chosen = None
        sources = origins([step.text for step in original.trace], [step.text for step in sample.trace])
        kept = [source for source in sources if source is not None]
        for index, (step_row, step) in enumerate(
            zip(self.steps.resized(len(sample.trace)), sample.trace, strict=True)
        ):
            source = sources[index]
            before = Step()
            notes = ["✗ Marked wrong"] if step.wrong else []
            if source is not None:
                before = original.trace[source]
                if sorted(kept).index(source) != kept.index(source):
                    notes.append(f"Was step {source + 1}")
                if (before.image, before.region) != (step.image, step.region):
                    notes.append("Evidence changed")
            step_row.number.setText(str(index + 1))
            show_text(step_row.heading, step.stage if len(step.text) > _LONG_STEP else "")
            step_row.text.show_text(step.text, before.text)
            show_text(step_row.details, _details(sample, step, in_full=index == self.chosen))
            show_text(step_row.changes, " · ".join(notes))
            set_role(step_row, "chosen row" if index == self.chosen else "row")
        show_removals(
            self._deleted, (step.text for index, step in enumerate(original.trace) if index not in sources)
        )
        if self.chosen is not None and self._buttons.parentWidget() is not self.steps.shown[self.chosen]:
            self.steps.shown[self.chosen].body.addWidget(self._buttons)
        self._buttons.setVisible(self.chosen is not None)
        summary = counted(len(sample.trace), "step") if sample.trace else "dropped"
        if sample.trace and sample.trace != original.trace:
            summary += ", edited"
        self.summary.setText(summary)
        self.setVisible(bool(sample.trace or original.trace))
        self.tools.actions.enable(
            dict.fromkeys(self.handlers(), sample.trace) | {"step.add": not visible.is_blind}
        )
        if visible.is_blind:
            self.tools.actions.enable({"measure.trace": False})

    def choose(self, index: int | None) -> None:
        if self.visible is None:
            return
        self.viewer.take_focus()
        self.chosen = index
        self.refresh()
        if index is not None:
            self.unfold()
            self.viewer.show_step(self.visible.edited.trace[index])
            self.scroll_wanted.emit(self.steps.shown[index])

    def delete_chosen(self) -> None:
        self._change(edits.delete_step)
        self.choose(None)

    def _change(self, change: Callable[[Sample, int], Sample]) -> None:
        if (index := self.chosen) is not None:
            self.viewer.take_focus()  # Ends any typing first, since rows are about to change places.
            self.commands.edit(lambda sample: change(sample, index))

    def _rewrite(self) -> None:
        if self.chosen is not None:
            self.unfold()
            self.steps.shown[self.chosen].text.edit()

    def _tie(self, tie: Callable[[Sample, int], Sample]) -> None:
        self._change(tie)
        self.choose(self.chosen)

    def _choose_next(self, by: int) -> None:
        count = len(self.steps.shown)
        if count and self.chosen is not None:
            self.choose((self.chosen + by) % count)
        elif count:
            self.choose(0 if by > 0 else count - 1)

    def _add(self) -> None:
        self.viewer.take_focus()
        position = len(self.steps.shown) if self.chosen is None else self.chosen + 1
        count = len(self.steps.shown)
        self.commands.edit(lambda sample: edits.add_step(sample, position))
        if len(self.steps.shown) > count:
            self.choose(position)
            self.steps.shown[position].text.edit()

    def _move(self, by: int) -> None:
        if self.chosen is None:
            return
        position = self.chosen + by
        if 0 <= position < len(self.steps.shown):
            self._change(lambda sample, at: edits.move_step(sample, at, position))
            self.choose(position)

    def _offer_evidence(self) -> None:
        self.evidence_menu.clear()
        if self.visible is None or self.chosen is None:
            return
        sample = self.visible.edited
        step = sample.trace[self.chosen]

        def offer(text: str, current: bool, tie: Callable[[Sample, int], Sample]) -> None:
            action = self.evidence_menu.addAction(plain_caption(text))
            action.setCheckable(True)
            action.setChecked(current)
            action.triggered.connect(lambda: self._tie(tie))

        offer(
            "None",
            step.image is None and step.region is None,
            partial(edits.change_step, image=None, region=None),
        )
        for image in range(len(sample.images)):
            offer(
                image_name(sample, image),
                (step.image, step.region) == (image, None),
                partial(edits.change_step, image=image, region=None),
            )
            for index, region in enumerate(sample.regions):
                if region.image_index == image:
                    tie = partial(edits.tie_step_to_region, region_index=index)
                    offer(
                        f"▢ {region.label or region.id or 'box'}",
                        sample.region_index(step.region) == index,
                        tie,
                    )


def image_name(sample: Sample, index: int) -> str:
    image = sample.images[index]
    name = image.time
    if not name and len(image.caption or "") < _LONG_CAPTION:
        name = image.caption
    return f"image {index + 1} ({name})" if name else f"image {index + 1}"


def _details(sample: Sample, step: Step, in_full: bool) -> str:
    parts = [step.stage or ""] if len(step.text) <= _LONG_STEP else []
    region_index = sample.region_index(step.region)
    region = None if region_index is None else sample.regions[region_index]
    image = region.image_index if region else step.image
    if image is not None and (len(sample.images) > 1 or region is None):
        parts.append(image_name(sample, image))
    if region:
        parts.append(f"▢ {region.label or region.id}")
    if tool := step.tool:
        parts.append(f"⚙ {tool.get('name', 'tool')}")
    text = " · ".join(filter(None, parts))
    if tool and in_full:
        arguments, result = (
            json.dumps(tool.get(name), ensure_ascii=False)[:600] for name in ("arguments", "result")
        )
        text += f"\n{arguments} → {result}"
    return text
