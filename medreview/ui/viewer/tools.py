"""The drawing and measuring tools, and putting a measurement into the sample."""

from functools import partial

from medreview.domain import edits
from medreview.domain.sample import Sample, Step
from medreview.evidence.calipers import Caliper, Measurement
from medreview.ui.viewer.gestures import TOOLS, WINDOW_TOOL, lacks_short_axis
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets.actions import Actions, Handler


class Tools:
    def __init__(self, state: ViewerState, actions: Actions) -> None:
        self._state, self._actions = state, actions

    def handlers(self) -> dict[str, Handler]:
        return {
            **{tool: partial(self._toggle, tool) for tool in TOOLS},
            "measure.answer": self._last_into_answer,
            "measure.trace": self._last_into_trace,
            "measure.clear": self._clear,
        }

    @property
    def status(self) -> str:
        """What to do with the tool in hand, or else the last measurement."""
        viewing, tool, last = self._state.viewing, self._state.tool, self._last
        if tool == "tool.axes" and last and lacks_short_axis(last):
            return "Drag to draw the short axis."
        if tool:
            return TOOLS[tool].instruction
        if viewing and last:
            return f"{last.shape.capitalize()}: {viewing.reading_of(last).text}"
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
        actions.enable(dict.fromkeys(("measure.answer", "measure.trace", "measure.clear"), self._last))
        actions.check({tool: tool == (self._state.tool or WINDOW_TOOL) for tool in TOOLS})

    def _toggle(self, tool: str) -> None:
        self._state.focus_wanted.emit()
        self._state.choose_tool(None if tool in (self._state.tool, WINDOW_TOOL) else tool)

    @property
    def _last(self) -> Caliper | None:
        viewing = self._state.viewing
        return viewing.calipers[-1] if viewing and viewing.calipers else None

    def _last_into_answer(self) -> None:
        if self._state.viewing and self._last:
            self.put_into_answer(self._state.viewing.reading_of(self._last))

    def _last_into_trace(self) -> None:
        if self._state.viewing and self._last:
            self.put_into_trace(self._state.viewing.reading_of(self._last), self._last.image)

    def _clear(self) -> None:
        if self._state.viewing:
            self._state.viewing.calipers = []
            self._state.layout_changed.emit()
