"""The active image's masks and their lesions: a switch, a jump, and what each measures."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QMenu

from medreview.domain.progress import Cancelled, Progress
from medreview.evidence.calipers import Measurement
from medreview.evidence.structure_readings import StructureReadings
from medreview.imaging.colours import colour_of
from medreview.imaging.structure import Lesion, Structure
from medreview.review.visible import Visible
from medreview.runtime.jobs import Job
from medreview.ui.review.panel.mask_rows import MaskRow, MaskRows
from medreview.ui.review.panel.section import Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import label, plain_caption, show_text, tool_button
from medreview.viewing import mask_list
from medreview.viewing.image_view import ImageView
from medreview.viewing.structure_measurer import Readings, StructureMeasurer

_MEASURE_AFTER_MS = 150  # A sample that is only flicked past is never measured.
_HOW_TO_USE = "Click to go there. Right-click to use a measurement."


class StructureSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self._view: ImageView | None = None
        self._listed: list[Structure] = []  # Masks and lesions, as the rows under the headings have them.
        self._is_in_full = False
        self._switched: set[str] = set()  # A mask that the reader hides stays in the list.
        self._readings: Readings = {}
        self._frame = 0  # Whose pixels the readings are of.
        self._problem = ""
        self._job: Job | None = None
        self._measurer = StructureMeasurer()
        self._soon = QTimer(self, singleShot=True, interval=_MEASURE_AFTER_MS)
        self._soon.timeout.connect(self._measure)
        self.table = MaskRows()
        self.table.switched.connect(self._switch)
        self.table.chosen.connect(lambda index: self._go_to(self._listed[index - 1]))
        self.table.customContextMenuRequested.connect(self._offer_readings)
        self.more_button = tool_button("", self._toggle_full_list, role="link")
        self.footnote = label(role="quiet", wrap=True)
        self._all_button = tool_button("", self._toggle_all, role="link")
        self.lay_out(
            "Masks",
            [self._all_button, tools.actions.button("fill", "Fill", "link")],
            self.table,
            self.more_button,
            self.footnote,
        )
        self.viewer.changed.connect(self._follow_viewer)
        self.toggled.connect(self._follow_viewer)

    @property
    def is_settled(self) -> bool:
        return self._job is None and not self._soon.isActive()

    def handlers(self) -> dict[str, Handler]:
        return {"lesion.next": partial(self._step, 1), "lesion.previous": partial(self._step, -1)}

    def stop(self) -> None:
        self._view = None
        self._soon.stop()
        self._measurer.close()

    def show_sample(self, visible: Visible) -> None:
        self._follow_viewer()

    def _follow_viewer(self) -> None:
        viewing = self.viewer.viewing
        candidates = []
        if viewing and viewing.views:
            candidates = [viewing.views[viewing.active.image], *viewing.views]
        view = next((each for each in candidates if each.overlays), None)
        if view is not self._view:
            self._view, self._is_in_full, self._switched = view, False, set()
            self._forget_readings()
        elif view and view.frame != self._frame:
            self._forget_readings()
        self.setVisible(view is not None)
        if view:
            self.summary.setText(_summary(view))
        if view and viewing and self.is_open:
            self._list(view, f"Image {view.index + 1}" if len(viewing.views) > 1 else "")

    def _forget_readings(self) -> None:
        if self._job:
            self._job.cancel()
        self._job, self._readings, self._problem, self._listed = None, {}, "", []
        self._frame = self._view.frame if self._view else 0
        self.table.show_rows([])

    def _list(self, view: ImageView, whose: str) -> None:
        self._listed = mask_list.listed(view, self._is_in_full, self._switched)
        readings = [self._readings[each] for each in self._listed if each in self._readings]
        has_lesions = any(isinstance(each, Lesion) for each in self._listed)
        mean = f"Mean of {view.frame + 1}" if view.image and view.image.frames > 1 else "Mean"
        headings = MaskRow(
            whose, ("Long × short axis" if has_lesions else "", "Volume", mean), is_heading=True
        )
        self.table.show_rows([headings, *(self._row(view, each) for each in self._listed)])
        unlisted = sum(1 + len(each.lesions) for each in view.structures) - len(self._listed)
        self.more_button.setText("List fewer" if self._is_in_full else f"List {unlisted} more")
        self.more_button.setVisible(self._is_in_full or unlisted > 0)
        self._all_button.setText("Show all" if view.hidden else "Hide all")
        notes = [self._problem]
        if any(each.cut_by_scan_edge for each in readings):
            notes.append("* Cut by the edge of the scan, so its true size is larger.")
        if any(each.has_specks for each in self._listed):
            notes.append("Specks are outlined, but not counted as lesions.")
        show_text(self.footnote, " ".join(filter(None, notes)))
        if len(readings) < len(self._listed) and self.is_settled and not self._problem:
            self._soon.start()

    def _row(self, view: ImageView, structure: Structure) -> MaskRow:
        readings = self._readings.get(structure)
        figures = figures_of(readings) if readings else ("", "", "")
        is_shown, name = structure.name not in view.hidden, mask_list.spoken_name(structure)
        if isinstance(structure, Lesion):
            said = [each.text for each in readings.measurements] if readings else []
            tip = "\n".join([*said, _HOW_TO_USE])
            return MaskRow(structure.title, figures, None, is_shown, structure is view.chosen_lesion, tip=tip)
        tip = f"{name}\n{_HOW_TO_USE} Its square shows or hides it."
        return MaskRow(name, figures, colour_of(structure.name, structure.colour), is_shown, tip=tip)

    def _measure(self) -> None:
        view = self._view
        if view is None or view.image is None:
            return
        image, frame, known = view.image, self._frame, self._readings
        masks = [each for each in self._listed if not isinstance(each, Lesion)]

        def measure(progress: Progress) -> Readings:
            return self._measurer.readings(masks, image, frame, progress)

        # The view or its frame may have changed meanwhile, and `_readings` is then another table.
        def measured(found: Readings) -> None:
            if known is self._readings:
                known.update(found)
                self._job = None
                self._follow_viewer()

        def failed(error: Exception) -> None:
            if known is self._readings and not isinstance(error, Cancelled):
                self._job, self._problem = None, f"The masks could not be measured: {error}"
                self._follow_viewer()

        self._job = self.tools.jobs.start(measure, measured, failed)

    def _step(self, step: int) -> None:
        lesion = mask_list.lesion_after(self._view, step) if self._view else None
        if lesion is None:
            self.commands.say("No lesion is outlined here.")
            return
        self.unfold()
        self._go_to(lesion)
        if lesion in self._listed:
            self.table.scroll_to(self._listed.index(lesion) + 1)

    def _go_to(self, structure: Structure) -> None:
        view = self._view
        if view is None or view.image is None:
            return
        target = structure.lesions[0] if structure.lesions else structure
        view.chosen_lesion = target if isinstance(target, Lesion) else None
        view.bring_forward({structure.name})
        self.viewer.show_overlays()
        self.viewer.show_point(view.index, view.image.grid.to_lps(target.anchor))

    def _switch(self, index: int) -> None:
        if self._view:
            name = self._listed[index - 1].name
            self._switched.add(name)
            self._view.hidden = self._view.hidden ^ {name}
            self.viewer.rearrange()

    def _toggle_all(self) -> None:
        view = self._view
        if view:
            self._switched |= {each.name for each in self._listed}
            view.hidden = set() if view.hidden else {each.name for each in view.structures}
            self.viewer.rearrange()

    def _toggle_full_list(self) -> None:
        self._is_in_full = not self._is_in_full
        self._follow_viewer()

    def _offer_readings(self, point: QPoint) -> None:
        index = self.table.row_at(point)
        readings = self._readings.get(self._listed[index - 1]) if index else None
        if readings is None or self._view is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for reading in readings.measurements:
            uses = menu.addMenu(plain_caption(reading.text))
            uses.addAction("Put it into the answer").triggered.connect(
                partial(self.viewer.put_into_answer, reading)
            )
            uses.addAction("Put it into the trace").triggered.connect(
                partial(self.viewer.put_into_trace, reading, self._view.index)
            )
        menu.popup(self.table.viewport().mapToGlobal(point))


def _summary(view: ImageView) -> str:
    if view.lacks_masks:
        return f"{len(view.arrived)} of {len(view.request.masks)} read…"
    masks = mask_list.in_order(view)
    name = mask_list.spoken_name(masks[0])
    return name if len(masks) == 1 else f"{name} and {len(masks) - 1} more"


def figures_of(readings: StructureReadings) -> tuple[str, str, str]:
    mark = "*" if readings.cut_by_scan_edge else ""
    long, short, volume, mean = readings.long_axis, readings.short_axis, readings.volume, readings.mean
    axes = f"{mark}{_rounded(long)} × {_rounded(short)} {long.unit}" if long and short else ""
    size = mark + _volume(volume) if volume else "–"
    value = f"{_rounded(mean)} {mean.unit}".strip() if mean else "–"
    return axes, size, value


def _volume(volume: Measurement) -> str:
    cm3 = float(volume.value)
    return f"{cm3:,} {volume.unit}" if cm3 else f"< 0.01 {volume.unit}"


def _rounded(reading: Measurement) -> str:
    number = float(reading.value)
    text = reading.value if abs(number) < 10 else f"{number:.0f}"
    return text.replace("-", "\N{MINUS SIGN}")
