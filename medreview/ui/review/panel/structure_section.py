"""The active image's masks: colour, a switch, a jump, and what each measures."""

import re
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from medreview.domain.progress import Cancelled, Progress
from medreview.evidence.calipers import Measurement
from medreview.evidence.structure_readings import StructureReadings
from medreview.imaging.colours import Overlay
from medreview.review.visible import Visible
from medreview.runtime.jobs import Job
from medreview.ui.review.panel.section import Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.basic import label, plain_caption, plain_tip, show_text, tool_button
from medreview.viewing.image_view import ImageView
from medreview.viewing.structure_measurer import StructureMeasurer

_MEASURE_AFTER_MS = 150  # A sample that is only flicked past is never measured.
_MOST_ROWS = 14
_MEAN_COLUMN = 2


class StructureSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self._jobs = tools.jobs
        self._view: ImageView | None = None
        self._listed: list[Overlay] = []
        self._readings: list[StructureReadings] = []
        self._job: Job | None = None
        self._measurer = StructureMeasurer()
        self._soon = QTimer(self, singleShot=True, interval=_MEASURE_AFTER_MS)
        self._soon.timeout.connect(self._measure)
        self.table = self._table()
        self._footnote = label(role="quiet", wrap=True)
        buttons = [
            tool_button("All", self._toggle_all, "Show or hide every mask", "link"),
            tools.actions.button("fill", "Fill", "link"),
        ]
        self.lay_out("Masks", list(buttons), self.table, self._footnote)
        self.viewer.changed.connect(self._follow_viewer)

    @property
    def is_settled(self) -> bool:
        return self._job is None and not self._soon.isActive()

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
        self.setVisible(view is not None)
        if view is self._view:
            self._follow_switches()
            return
        if self._job:
            self._job.cancel()
        self._view, self._job, self._readings = view, None, []
        self._listed = []
        if view:
            self._listed = sorted(
                view.overlays,
                key=lambda each: (each.structure.name in view.hidden, _in_natural_order(each.structure.name)),
            )
        self.table.blockSignals(True)
        self.table.clear()
        if view and view.image and viewing:
            whose = f"Image {view.index + 1}" if len(viewing.views) > 1 else ""
            length = "Ø mm" if view.image.calibrated else "Ø px"
            self.table.setHeaderLabels(
                [whose, "cm³", "HU" if view.image.in_hounsfield_units else "mean", length]
            )
            self.table.addTopLevelItems(
                [_item(each, each.structure.name not in view.hidden) for each in self._listed]
            )
            rows = min(len(self._listed), _MOST_ROWS)
            self.table.setFixedHeight(
                self.table.header().sizeHint().height() + rows * self.table.sizeHintForRow(0) + 2
            )
            for column in (1, 2, 3):
                self.table.setColumnWidth(column, self.fontMetrics().horizontalAdvance("*0000.0") + 10)
            self._soon.start()
        self.table.blockSignals(False)
        self._footnote.hide()

    def _follow_switches(self) -> None:
        """A click on a flag switches its outline on."""
        self.table.blockSignals(True)
        for index, overlay in enumerate(self._listed):
            item = self.table.topLevelItem(index)
            if self._view and item:
                hidden = overlay.structure.name in self._view.hidden
                item.setCheckState(0, Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
        self.table.blockSignals(False)

    def _measure(self) -> None:
        if (view := self._view) is None or (image := view.image) is None:
            return
        structures, frame = [each.structure for each in self._listed], view.frame

        def measure(progress: Progress) -> list[StructureReadings]:
            return self._measurer.readings(structures, image, frame, progress)

        self._job = self._jobs.start(
            measure, partial(self._measured, view), partial(self._not_measured, view)
        )

    def _measured(self, view: ImageView, readings: list[StructureReadings]) -> None:
        if view is not self._view:
            return
        self._job, self._readings = None, readings
        self.table.blockSignals(True)
        for index, measured in enumerate(readings):
            if item := self.table.topLevelItem(index):
                for column, reading in enumerate(measured.columns, start=1):
                    cut = "*" if measured.cut_by_scan_edge and column != _MEAN_COLUMN else ""
                    item.setText(column, cut + reading.value if reading else "–")
        self.table.blockSignals(False)
        if any(measured.cut_by_scan_edge for measured in readings):
            show_text(self._footnote, "* Cut by the edge of the scan, so its true size is larger.")

    def _not_measured(self, view: ImageView, error: Exception) -> None:
        if view is self._view and not isinstance(error, Cancelled):
            self._job = None
            show_text(self._footnote, f"The masks could not be measured: {error}")

    def _switched(self, item: QTreeWidgetItem) -> None:
        if view := self._view:
            name = self._listed[self.table.indexOfTopLevelItem(item)].structure.name
            shown = item.checkState(0) == Qt.CheckState.Checked
            view.hidden = view.hidden - {name} if shown else view.hidden | {name}
            self._was_switched = True
            self.viewer.refresh()

    def _clicked(self, item: QTreeWidgetItem) -> None:
        """A click on the switch only switches. Anywhere else on the row, it jumps to the structure."""
        view = self._view
        if not self._was_switched and view and view.image:
            item.setCheckState(0, Qt.CheckState.Checked)
            anchor = self._listed[self.table.indexOfTopLevelItem(item)].structure.anchor
            self.viewer.show_point(view.index, view.image.grid.to_lps(anchor))

    def _pressed(self) -> None:
        self._was_switched = False

    def _toggle_all(self) -> None:
        state = Qt.CheckState.Checked if self._view and self._view.hidden else Qt.CheckState.Unchecked
        for index in range(self.table.topLevelItemCount()):
            if item := self.table.topLevelItem(index):
                item.setCheckState(0, state)

    def _offer_readings(self, point: QPoint) -> None:
        item = self.table.itemAt(point)
        if item is None or not self._readings or self._view is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        readings: list[Measurement] = list(
            filter(None, self._readings[self.table.indexOfTopLevelItem(item)].columns)
        )
        for reading in readings:
            uses = menu.addMenu(plain_caption(reading.text))
            uses.addAction("Put it into the answer").triggered.connect(
                partial(self.viewer.put_into_answer, reading)
            )
            uses.addAction("Put it into the trace").triggered.connect(
                partial(self.viewer.put_into_trace, reading, self._view.index)
            )
        menu.popup(self.table.viewport().mapToGlobal(point))

    def _table(self) -> QTreeWidget:
        self._was_switched = False
        table = QTreeWidget(columnCount=4)
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setFrameShape(QTreeWidget.Shape.NoFrame)
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        table.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.header().setStretchLastSection(False)
        table.header().setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._offer_readings)
        table.itemPressed.connect(self._pressed)
        table.itemChanged.connect(self._switched)
        table.itemClicked.connect(self._clicked)
        return table


def _in_natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name.casefold())


def _item(overlay: Overlay, shown: bool) -> QTreeWidgetItem:
    name = overlay.structure.name.replace("_", " ")
    item = QTreeWidgetItem([name])
    swatch = QPixmap(9, 9)
    swatch.fill(QColor(overlay.colour))
    item.setIcon(0, QIcon(swatch))
    item.setToolTip(0, plain_tip(f"{name}\nClick to go there. Right-click to use a measurement."))
    item.setCheckState(0, Qt.CheckState.Checked if shown else Qt.CheckState.Unchecked)
    for column in (1, 2, 3):
        item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item
