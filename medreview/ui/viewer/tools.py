"""The drawing and measuring tools, and putting a measurement into the sample."""

from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from medreview.domain import edits
from medreview.domain.sample import Sample, Step
from medreview.evidence.calipers import Caliper, Measurement, Shape, read_caliper
from medreview.ui.widgets.actions import Handler

if TYPE_CHECKING:
    from medreview.ui.viewer.viewer import Viewer

BOX = "box"
_TOOLS = {"tool.box": BOX, "tool.ruler": Shape.RULER, "tool.axes": Shape.AXES, "tool.ellipse": Shape.ELLIPSE}


class Tools:
    def __init__(self, viewer: "Viewer") -> None:
        self._viewer = viewer
        self.current: str | None = None
        self._readings: WeakKeyDictionary[Caliper, Measurement] = WeakKeyDictionary()

    def handlers(self) -> dict[str, Handler]:
        return {
            **{action_id: partial(self._toggle, tool) for action_id, tool in _TOOLS.items()},
            "measure.answer": lambda: self.put_into_answer(self.reading_of(self.last)) if self.last else None,
            "measure.trace": lambda: (
                self.put_into_trace(self.reading_of(self.last), self.last.image) if self.last else None
            ),
            "measure.clear": self._clear,
        }

    @property
    def last(self) -> Caliper | None:
        viewing = self._viewer.viewing
        return viewing.calipers[-1] if viewing and viewing.calipers else None

    @property
    def instruction(self) -> str:
        waits = self.last is not None and self.last.shape is Shape.AXES and len(self.last.points) == 2
        what = (
            ("the short axis" if waits else "the long axis")
            if self.current is Shape.AXES
            else f"the {self.current}"
        )
        return f"Drag to draw {what}." if self.current else ""

    def reset(self) -> None:
        self.current = None

    def choose(self, tool: str | None) -> None:
        self.current = tool
        self._viewer.display.overlays |= tool is not None
        self._viewer.rearrange()

    def reading_of(self, caliper: Caliper) -> Measurement:
        if caliper not in self._readings:
            assert self._viewer.viewing is not None
            image = self._viewer.viewing.views[caliper.image].image
            assert image is not None
            self._readings[caliper] = read_caliper(caliper, image)
        return self._readings[caliper]

    def put_into_answer(self, reading: Measurement, *_: object) -> None:
        if self._viewer.review and reading.value:
            self._viewer.review.edit(
                lambda sample: edits.set_answer(sample, reading.as_answer(sample.question))
            )

    def put_into_trace(self, reading: Measurement, image: int, *_: object) -> None:
        def add(sample: Sample) -> Sample:
            step = Step(
                text=f"Measured: {reading.text}.", stage="measurement", image=image, tool=reading.tool
            )
            return sample.replace(trace=(*sample.trace, step))

        if self._viewer.review and reading.value:
            self._viewer.review.edit(add)

    def update_controls(self) -> None:
        actions, viewing = self._viewer.services.actions, self._viewer.viewing
        actions.enable(dict.fromkeys(_TOOLS, viewing and any(view.image for view in viewing.views)))
        actions.enable(dict.fromkeys(("measure.answer", "measure.trace", "measure.clear"), self.last))
        actions.check({action_id: tool == self.current for action_id, tool in _TOOLS.items()})

    def _toggle(self, tool: str) -> None:
        self._viewer.setFocus()
        self.choose(None if tool == self.current else tool)

    def _clear(self) -> None:
        if self._viewer.viewing:
            self._viewer.viewing.calipers = []
            self._viewer.rearrange()
