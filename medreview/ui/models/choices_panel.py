"""What is scored: a dataset, its runs, the answers to score against, and the sample filter."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QWidget,
)

from medreview.domain.run import Run
from medreview.domain.sample import Sample
from medreview.domain.sample_filter import SampleFilter
from medreview.scoring.slices import TASK
from medreview.scoring.sources import CORRECTED, ORIGINAL, against_choices, runs_of
from medreview.store.project import Project
from medreview.ui.models.protocol_box import ProtocolBox
from medreview.ui.review.filters import FACETS
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import STRETCH, column, label, plain_tip, row, tool_button
from medreview.ui.widgets.field_boxes import narrow_box
from medreview.ui.widgets.forms import offer

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_RUNS_IN_VIEW = 6
_ANSWERS = {ORIGINAL: "The original answers", CORRECTED: "The corrected answers"}


@dataclass(frozen=True)
class Choices:
    dataset: str | None  # None: all.
    runs: list[str]
    against: str
    sample_filter: SampleFilter
    slice_by: str  # A field, or empty.


class ChoicesPanel(QScrollArea):
    changed = Signal()

    def __init__(self, run_buttons: QLayout, name_tasks: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedWidth(theme.scaled(250))
        self.setObjectName("sidePanel")
        self.runs: list[Run] = []  # Of every dataset.
        self._listed: list[Run] = []
        self._names: dict[int, str] = {}  # Of the datasets.
        self._left_out: set[str] = set()  # So that a new run starts ticked.
        self.dataset, self.against = self._box(), self._box()
        self.dataset.activated.connect(self._clear_filter)
        self.dataset.activated.connect(self._list_runs)
        self.protocol = ProtocolBox()
        self.protocol.changed.connect(self.changed)
        self.slice_by = self._box()
        self.slice_by.setAccessibleName("Slice by")
        self.offer_fields(())
        self.run_list = QListWidget()
        self.run_list.setObjectName("runs")
        self.run_list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.run_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.run_list.itemChanged.connect(self._ticked)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.search.textChanged.connect(self.changed)
        self.search.returnPressed.connect(self.run_list.setFocus)  # Keys do not work from a text box.
        self.facets = {facet: self._box() for facet in FACETS if facet != "dataset"}
        ticks = [
            tool_button("All", lambda: self._tick_all(_TICKED), "Score every run", "link"),
            tool_button("None", lambda: self._tick_all(_UNTICKED), "Score no run", "link"),
        ]
        content = QFrame()
        content.setLayout(
            column(
                column(label("Dataset", "title"), self.dataset),
                column(row(label("Runs", "title"), STRETCH, *ticks, spacing=0), self.run_list, run_buttons),
                column(row(label("Slice by", "title"), STRETCH, name_tasks), self.slice_by),
                column(label("Score against", "title"), self.against),
                self.protocol,
                column(label("Samples", "title"), self.search, *self.facets.values()),
                margin=12,
                spacing=16,
            )
        )
        self.setWidget(content)

    @property
    def choices(self) -> Choices:
        facets: dict[str, str] = {
            name: box.currentData() for name, box in self.facets.items() if box.currentData()
        }
        return Choices(
            self.dataset.currentData() or None,
            [run.name for run in self._listed if run.name not in self._left_out],
            self.against.currentData(),
            SampleFilter(self.search.text(), facets),
            self.slice_by.currentData(),
        )

    @property
    def _highlighted(self) -> Run | None:
        return self._listed[self.run_list.currentRow()] if self.run_list.currentItem() else None

    @property
    def selected_parts(self) -> list[Run]:
        """The highlighted run, on each of the chosen datasets."""
        selected = self._highlighted
        return [run for run in self._of_dataset() if selected and run.name == selected.name]

    def load(self, project: Project) -> None:
        """Keeps what was chosen, but turns to the dataset of a run that has just arrived."""
        known, self.runs = {(run.name, run.dataset_id) for run in self.runs}, runs_of(project)
        self._names = {dataset.id: dataset.name for dataset in project.samples.datasets()}
        datasets = {self._names[run.dataset_id]: self._names[run.dataset_id] for run in self.runs}
        before = self.dataset.currentData()
        spans = len({run.name for run in self.runs}) < len(self.runs)  # As a model on MedRCube does.
        if spans:
            datasets = {"": "All datasets"} | datasets
        offer(self.dataset, datasets)
        if new := [run for run in self.runs if (run.name, run.dataset_id) not in known]:
            newest = max(new, key=lambda run: run.id)
            parts = [run for run in new if (run.name, run.origin) == (newest.name, newest.origin)]
            name = "" if len(parts) > 1 else self._names[newest.dataset_id]
            self.dataset.setCurrentIndex(self.dataset.findData(name))
        offer(
            self.against, {name: _ANSWERS.get(name, f"Release {name}") for name in against_choices(project)}
        )
        if self.dataset.currentData() != before:
            self._clear_filter()
        self._list_runs()

    def offer_facets(self, samples: Sequence[Sample]) -> None:
        """Only values that have replies."""
        for facet, box in self.facets.items():
            values = sorted(filter(None, {getattr(sample, facet) for sample in samples}), key=str.casefold)
            offer(box, {"": f"Any {facet}"} | {value: value for value in values})
            box.setVisible(len(values) > 1)

    def offer_fields(self, fields: Sequence[str]) -> None:
        offer(self.slice_by, {"": "Task"} | {field: field for field in fields if field != TASK})

    def clear(self) -> None:
        self.runs, self._left_out = [], set()
        self.dataset.clear()
        self.against.clear()
        self.offer_fields(())
        self.protocol.clear()

    def _clear_filter(self) -> None:
        self.search.clear()
        self.offer_facets(())

    def _of_dataset(self) -> list[Run]:
        return [run for run in self.runs if self.dataset.currentData() in ("", self._names[run.dataset_id])]

    def _list_runs(self) -> None:
        selected = self._highlighted
        self._listed = list({run.name: run for run in self._of_dataset()}.values())
        self.run_list.clear()
        for run in self._listed:
            item = QListWidgetItem(run.name)
            item.setCheckState(_UNTICKED if run.name in self._left_out else _TICKED)
            item.setToolTip(plain_tip(f"{run.name}\nFrom {run.origin}, {run.made_at[:10]}"))
            self.run_list.addItem(item)
        rows = min(len(self._listed), _RUNS_IN_VIEW)  # On a small screen the panel scrolls instead.
        self.run_list.setMinimumHeight(rows * self.run_list.sizeHintForRow(0) + theme.scaled(8))
        names = [run.name for run in self._listed]
        self.run_list.setCurrentRow(0)
        if selected and selected.name in names:
            self.run_list.setCurrentRow(names.index(selected.name))

    def _ticked(self, item: QListWidgetItem) -> None:
        name = self._listed[self.run_list.row(item)].name
        if item.checkState() == _TICKED:
            self._left_out.discard(name)
        else:
            self._left_out.add(name)
        self.changed.emit()

    def _tick_all(self, state: Qt.CheckState) -> None:
        for at in range(self.run_list.count()):
            self.run_list.item(at).setCheckState(state)

    def _box(self) -> QComboBox:
        box = narrow_box(letters=6)
        box.setMaxVisibleItems(25)
        box.activated.connect(self.changed)
        return box
