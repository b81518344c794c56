"""Choosing a filter, and the chips that show those in force."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QComboBox, QToolButton, QWidget

from medreview.domain.sample_filter import ANY_FLAG, SampleFilter
from medreview.domain.verdict import Reason
from medreview.review.filtering import STATES, TO_DO
from medreview.review.loop import Review
from medreview.review.visible import Lifted
from medreview.store.catalogue import Facet
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import column, plain_caption, plain_tip, tool_button
from medreview.ui.widgets.icons import icon

FACETS: tuple[Facet, ...] = ("dataset", "task", "stage", "modality", "anatomy", "patient")
_CHIP_TEXT_WIDTH = 118


class FilterChoices(QWidget):
    chosen = Signal(SampleFilter)

    def __init__(self) -> None:
        super().__init__()
        self._wanted = SampleFilter()
        self.boxes = {name: self._box(name) for name in ("state", "flag", "reason", *FACETS)}
        _offer(self.boxes["state"], "All questions", (TO_DO, *STATES))
        self.flagged_first = QCheckBox("Flagged cases first")
        self.flagged_first.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.flagged_first.clicked.connect(self._put_flagged_first)
        self.setLayout(column(*self.boxes.values(), self.flagged_first, margin=8))

    def load_facets(self, review: Review) -> None:
        for facet in FACETS:
            values = review.work.project.samples.values_of(facet) if _shows_details(review) else []
            _offer(self.boxes[facet], f"Any {facet}", values)
            self.boxes[facet].setVisible(len(values) > 1)

    def show_filter(self, review: Review) -> None:
        self._wanted = wanted = review.queue.filter
        checks = review.work.flags.checks() if _shows_details(review) else []
        # A newer version may have left the queue filtered by a reason of its own.
        _offer(self.boxes["reason"], "Any reason", (*Reason, wanted.reason))
        _offer(self.boxes["flag"], "Flagged or not", (ANY_FLAG, *checks, wanted.flag))
        chosen = wanted.facets | {"state": wanted.state, "flag": wanted.flag, "reason": wanted.reason}
        for name, box in self.boxes.items():
            box.setCurrentIndex(max(box.findText(chosen.get(name, "")), 0))
        self.flagged_first.setChecked(wanted.flagged_first)
        for widget in (self.boxes["flag"], self.flagged_first):
            widget.setVisible(bool(checks))

    def _box(self, name: str) -> QComboBox:
        box = QComboBox(minimumContentsLength=6, maxVisibleItems=25)
        box.setAccessibleName(f"Filter by {name}")
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        box.activated.connect(partial(self._choose, name))
        return box

    def _choose(self, name: str, index: int) -> None:
        self.chosen.emit(_with(self._wanted, name, self.boxes[name].itemText(index) if index else ""))

    def _put_flagged_first(self, is_checked: bool) -> None:
        self.chosen.emit(replace(self._wanted, flagged_first=is_checked))


class FilterChips(QWidget):
    """One for each filter in force. A click takes that filter off."""

    chosen = Signal(SampleFilter)

    def __init__(self, direction: QBoxLayout.Direction) -> None:
        super().__init__()
        self.chips: list[QToolButton] = []
        self._layout = QBoxLayout(direction, self)
        self._layout.setContentsMargins(8, 6, 8, 6)
        self._layout.setSpacing(4)
        self._layout.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self.hide()

    def show_filter(self, wanted: SampleFilter) -> None:
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self.chips = [self._chip(caption, without) for caption, without in _in_force(wanted)]
        for chip in self.chips:
            self._layout.addWidget(chip)
        self.setVisible(bool(self.chips))

    def _chip(self, caption: str, without: SampleFilter) -> QToolButton:
        chip = tool_button(caption, lambda: self.chosen.emit(without), role="chip")
        room = theme.scaled(_CHIP_TEXT_WIDTH)
        chip.setText(plain_caption(self.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, room)))
        chip.setToolTip(plain_tip(f"{caption}\nClick to take this filter off."))
        chip.setProperty("tone", "blue")
        chip.setIcon(icon("x", theme.BLUE.text))
        chip.setIconSize(QSize(12, 12))
        chip.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return chip


def _in_force(wanted: SampleFilter) -> list[tuple[str, SampleFilter]]:
    """Each one's caption, and what is left without it."""
    captions = {
        "text": f"“{wanted.text}”" if wanted.text else "",
        "state": wanted.state.capitalize(),
        "flag": f"Flag: {wanted.flag}" if wanted.flag not in ("", ANY_FLAG) else wanted.flag.capitalize(),
        "reason": f"Reason: {wanted.reason}" if wanted.reason else "",
    }
    captions |= {facet: f"{facet.capitalize()}: {value}" for facet, value in wanted.facets.items() if value}
    chips = [(caption, _with(wanted, name, "")) for name, caption in captions.items() if caption]
    if wanted.flagged_first:
        chips.append(("Flagged first", replace(wanted, flagged_first=False)))
    return chips


def _with(wanted: SampleFilter, name: str, value: str) -> SampleFilter:
    if name not in FACETS:
        change: dict[str, Any] = {name: value}
        return replace(wanted, **change)
    facets = wanted.facets | {name: value}
    return replace(wanted, facets={facet: each for facet, each in facets.items() if each})


def _shows_details(review: Review) -> bool:
    return Lifted.QUEUE_DETAILS in review.lifted


def _offer(box: QComboBox, anything: str, values: Iterable[str]) -> None:
    texts = [anything, *dict.fromkeys(filter(None, values))]
    box.clear()
    box.addItems(texts)
    box.view().setMinimumWidth(min(box.fontMetrics().horizontalAdvance(max(texts, key=len)) + 40, 480))
