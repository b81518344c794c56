"""Choosing a tool, and what can be done with a measurement: use it in the sample, delete it, undo it."""

from functools import partial

from medreview.domain import edits
from medreview.domain.sample import Sample, Step
from medreview.evidence.calipers import Caliper, Measurement
from medreview.imaging.plane import PlaneName
from medreview.ui.viewer.gestures import TOOLS, WINDOW_TOOL, tool_in_hand
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets.actions import Actions, Handler
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.image_view import ImageView


class Tools:
    def __init__(self, state: ViewerState, actions: Actions) -> None:
        self._state, self._actions, self._measuring = state, actions, state.measuring
        self._chosen_on: int | None = None  # The number of the sample on which the tool was taken up.

    def handlers(self) -> dict[str, Handler]:
        return {
            **{tool: partial(self._choose, tool) for tool in TOOLS},
            "measure.answer": self._into_answer,
            "measure.trace": self._into_trace,
            "measure.next": self._show_next,
            "measure.delete": self.delete,
            "measure.clear": self._clear,
        }

    @property
    def status(self) -> str:
        """The next step of the measurement being drawn, else the one in use, else how to begin."""
        instructions, unfinished = tool_in_hand(self._state).instructions, self._measuring.unfinished
        if unfinished and instructions:
            return instructions[min(len(unfinished.points), len(instructions) - 1)]
        in_use = self._in_use
        if in_use and (self._measuring.selected or not instructions):
            return f"{in_use[0].shape.capitalize()}: {self._reading_of(*in_use).text}"
        # On later samples, a tool that is still in hand must not hide their warnings.
        viewing = self._state.viewing
        return self.reminder if instructions and viewing and viewing.number == self._chosen_on else ""

    @property
    def reminder(self) -> str:
        """For when there is nothing else to say."""
        instructions, key = tool_in_hand(self._state).instructions, self._actions.key
        if instructions:
            return f"{instructions[0]} {key('cancel')} puts the tool away."
        if self._kept:
            return f"You have measured on this case. {key('measure.next')} goes to each measurement in turn."
        return ""

    def put_into_answer(self, reading: Measurement, *_: object) -> None:
        if self._state.review and reading.value:
            self._state.review.edit(
                lambda sample: edits.set_answer(sample, reading.as_answer(sample.question))
            )

    def put_into_trace(self, reading: Measurement, image: int, *_: object) -> None:
        def add(sample: Sample) -> Sample:
            step = Step(
                text=f"Measured: {reading.text}.", stage="measurement", image=image, tool=reading.tool
            )
            return sample.replace(trace=(*sample.trace, step))

        if self._state.review and reading.value:
            self._state.review.edit(add)

    def update_controls(self) -> None:
        actions, viewing = self._actions, self._state.viewing
        actions.enable(dict.fromkeys(TOOLS, viewing and any(view.image for view in viewing.views)))
        actions.enable(dict.fromkeys(("measure.answer", "measure.trace"), self._in_use))
        actions.enable(dict.fromkeys(("measure.next", "measure.clear"), self._kept))
        actions.enable({"measure.delete": self._measuring.selected})
        actions.check({tool: tool == (self._state.tool or WINDOW_TOOL) for tool in TOOLS})

    # Keys that the review shares. Each says whether it was meant for a measurement.

    def cancel(self) -> bool:
        measuring = self._measuring
        if measuring.unfinished:
            measuring.unfinished = None
        elif self._state.tool or measuring.selected:
            self._state.tool = measuring.selected = None
        else:
            return False
        self._state.layout_changed.emit()
        return True

    def delete(self) -> bool:
        if self._measuring.unfinished:
            return self.cancel()
        selected = [caliper for caliper, _ in self._kept if caliper.id == self._measuring.selected]
        if selected:
            self._measuring.change(removed=selected)
            self._state.layout_changed.emit()
        return bool(selected)

    def undo(self) -> bool:
        was_drawing = self._measuring.unfinished is not None
        is_undone = self._measuring.undo()
        if is_undone:
            self._state.layout_changed.emit()
        if is_undone and not was_drawing:  # It may lie on another slice.
            self._state.remarked.emit("Undid a change to your measurements.", False)
        return is_undone

    def redo(self) -> bool:
        is_redone = self._measuring.redo()
        if is_redone:
            self._state.layout_changed.emit()
        return is_redone

    def _choose(self, tool: str) -> None:
        self._state.focus_wanted.emit()
        self._measuring.unfinished = self._measuring.selected = None
        self._chosen_on = self._state.viewing.number if self._state.viewing else None
        self._state.choose_tool(None if tool == WINDOW_TOOL else tool)

    @property
    def _kept(self) -> list[tuple[Caliper, ImageView]]:
        views = self._state.viewing.views if self._state.viewing else []
        return [(caliper, view) for view in views for caliper in self._measuring.kept_on(view)]

    @property
    def _in_use(self) -> tuple[Caliper, ImageView] | None:
        """Never one from an earlier question, unless the reader has selected it for this one."""
        if self._measuring.unfinished:
            return None
        return next((each for each in self._kept if each[0].id == self._measuring.last_selected), None)

    def _reading_of(self, caliper: Caliper, view: ImageView) -> Measurement:
        assert view.image is not None
        return self._measuring.reading_of(caliper, view.image)

    def _into_answer(self) -> None:
        if self._in_use:
            self.put_into_answer(self._reading_of(*self._in_use))

    def _into_trace(self) -> None:
        if self._in_use:
            caliper, view = self._in_use
            self.put_into_trace(self._reading_of(caliper, view), view.index)

    def _show_next(self) -> None:
        """Among hundreds of slices, a measurement from yesterday is otherwise hard to find."""
        kept, viewing = self._kept, self._state.viewing
        if not kept or viewing is None:
            return
        place = kept.index(self._in_use) + 1 if self._in_use else 0
        caliper, view = kept[place % len(kept)]
        assert view.image is not None
        view.show_frame(caliper.frame)
        viewing.reveal(view.index)
        if view.plane(viewing.plane).axis != caliper.axis:
            name = next(name for name in PlaneName if view.plane(name).axis == caliper.axis)
            self._state.bring_to_front(PaneSpec(view.index, name))
        viewing.show_point(view.index, view.image.grid.to_lps(caliper.points.mean(axis=0)))
        self._state.display.overlays = True
        self._measuring.unfinished = None
        self._state.select_caliper(caliper.id)

    def _clear(self) -> None:
        calipers = [caliper for caliper, _ in self._kept]
        if calipers:
            self._measuring.change(removed=calipers)
            self._state.layout_changed.emit()
            undo = self._actions.key("undo")
            self._state.remarked.emit(
                f"Cleared your measurements on these images. {undo} brings them back.", False
            )
