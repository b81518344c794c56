"""The open mask: its lesions, and what deserves a look. A click on either goes there."""

from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from medreview.domain.evidence import Item
from medreview.domain.wording import counted
from medreview.imaging.colours import colour_of, is_lesion
from medreview.imaging.structure import Lesion, Structure
from medreview.review.item_loop import ItemReview
from medreview.ui.review.evidence.item_card import ItemCard
from medreview.ui.review.evidence.item_rows import INDENT
from medreview.ui.review.evidence.lesion_rows import LesionHeadings, LesionRow, LesionRows
from medreview.ui.review.evidence.mask_drafts import MaskDrafts
from medreview.ui.review.evidence.mask_showing import MaskShowing
from medreview.ui.review.evidence.slice_sheet import SliceSheet
from medreview.ui.review.panel.section import Rows
from medreview.ui.review.panel.structure_section import figures_of
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import column, label, row, show_text, tool_button
from medreview.ui.widgets.icons import icon
from medreview.ui.widgets.latest_job import LatestJob
from medreview.ui.widgets.services import Services
from medreview.viewing import mask_list
from medreview.viewing.checked_mask import subject_of
from medreview.viewing.image_view import ImageView
from medreview.viewing.mask_facts import MaskFacts, facts_of, is_same

if TYPE_CHECKING:
    from medreview.ui.review.evidence.elsewhere import Elsewhere

_MOST_LESIONS = 6
_HEIGHT_FOR_THE_SHEET = 550
_UNKNOWN = MaskFacts({}, [])


class _MarkLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        sign = label()
        sign.setPixmap(icon("flag", theme.AMBER.text).pixmap(16))
        self.text, self.button = label(role="secondary", wrap=True), tool_button("Show", role="link")
        layout = row(sign, self.text, self.button, grow=self.text, spacing=7)
        layout.setContentsMargins(9, 6, 6, 6)
        layout.setAlignment(sign, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)


class MaskCard(ItemCard):
    noun = "mask"

    def __init__(self, services: Services, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self.showing = MaskShowing(viewer, services.jobs)
        self.showing.changed.connect(self._show)
        self._services = services
        self._drafts = MaskDrafts(viewer, self.showing)
        self.sheet = SliceSheet(viewer)
        viewer.add_below_images(self.sheet)
        viewer.resized.connect(self._fit_sheet)
        self._facts = _UNKNOWN
        self._facts_of: tuple[ImageView, str, int, list[Structure]] | None = None
        self._job = LatestJob(services.jobs)
        self._volumes: WeakKeyDictionary[Structure, float] = WeakKeyDictionary()
        self._sizes: dict[Item, str] = {}
        self._listed: list[Lesion] = []
        self._is_in_full = False
        self._headings, self.lesions = LesionHeadings(), LesionRows()
        self.lesions.chosen.connect(lambda index: self._go_to(self._listed[index]))
        self.more_button = tool_button("", self._list_all, role="link")
        self.marks = Rows(self._mark_line, column(spacing=0))
        self.meaning = label(role="caption", wrap=True)
        self.meaning.setContentsMargins(INDENT, 4, 12, 8)
        self.setLayout(
            column(self._headings, self.lesions, self.more_button, self.marks, self.meaning, spacing=0)
        )

    @property
    def is_settled(self) -> bool:
        return self.showing.is_settled and self.sheet.is_settled and not self._job.is_running

    @cached_property
    def _elsewhere(self) -> "Elsewhere":
        from medreview.ui.review.evidence.elsewhere import Elsewhere

        return Elsewhere(self._services, self.showing)

    def follow(self, items: ItemReview | None) -> None:
        self.showing.follow(items)

    def colour_of(self, item: Item) -> str:
        view, name = self.showing.places.get(item, [(None, item.name)])[0]
        own = [each.colour for each in view.overlays if each.structure.mask == name] if view else []
        return f"#{own[0] if own else colour_of(name):06x}"

    def size_of(self, item: Item) -> str:
        """As it was last seen, where the open question's images do not have it."""
        if item in self.showing.places:
            self._sizes[item] = self._size_on_screen(item)
        return self._sizes.get(item, "")

    def _size_on_screen(self, item: Item) -> str:
        view, name = self.showing.places[item][0]
        if view.image is None or name not in view.arrived:
            return ""
        structures = view.structures_of(name)
        if view.problem_with(name):
            return "Cannot be shown"
        if not structures:
            return "Empty"
        if not (view.image.is_volume and view.image.calibrated):
            return ""
        for each in structures:
            if each not in self._volumes:
                self._volumes[each] = each.volume_cm3(view.image.grid)
        volume = sum(self._volumes[each] for each in structures)
        return f"{volume:,.1f} cm³" if volume >= 1 else f"{volume:.2g} cm³"

    def handlers(self) -> dict[str, Handler]:
        return self._elsewhere.handlers()

    def _show(self) -> None:
        if self.showing.open is None:
            if self._facts_of:
                self._job.cancel()
                self._facts_of, self._facts, self._listed = None, _UNKNOWN, []
                self.sheet.show_subject(None, None)
                self.sheet.hide()
            return
        view, name = self.showing.open
        is_read = view.content_of(name) is not None
        self._inspect(view, name, is_read)
        self._list_lesions(view, name)
        for line, mark in zip(self.marks.resized(len(self._facts.marks)), self._facts.marks, strict=True):
            line.text.setText(mark.text)
        show_text(self.meaning, _meaning(view, name) if is_read else "")
        self._fit_sheet()
        has_slices = is_read and view.image is not None and view.image.is_volume
        self.sheet.show_subject(view, subject_of(view, name) if has_slices else None)
        self.changed.emit()

    def _fit_sheet(self) -> None:
        image = self.showing.open[0].image if self.showing.open else None
        if image:
            self.sheet.setVisible(image.is_volume and self._viewer.height() >= _HEIGHT_FOR_THE_SHEET)

    def _inspect(self, view: ImageView, name: str, is_read: bool) -> None:
        before, self._facts_of = self._facts_of, (view, name, view.frame, view.structures)
        if before == self._facts_of:
            return
        if before is None or before[:2] != (view, name):
            self._facts, self._is_in_full = _UNKNOWN, False
        self._job.cancel()
        image, frame = view.image, view.frame
        if image and is_read:
            masks = {each: view.structures_of(each) for each in view.arrived if not view.problem_with(each)}
            filed = [lesion for each in view.filed_as(name) for lesion in each.lesions]
            self._job.start(
                lambda _: facts_of(name, image, frame, masks, filed), self._take_facts, self._say_failed
            )

    def _take_facts(self, facts: MaskFacts) -> None:
        self._facts = facts
        self._show()

    def _say_failed(self, cause: str) -> None:
        if self.showing.items:
            self.showing.items.review.say(f"The mask could not be measured. {cause}", warning=True)

    def _list_lesions(self, view: ImageView, name: str) -> None:
        structures = view.structures_of(name)
        lesions = _lesions_in_order(structures)
        if self._listed and not lesions and not self.showing.is_settled:
            return  # The rows stay while an edit's lesions are told apart.
        self._listed = [
            each
            for place, each in enumerate(lesions)
            if self._is_in_full or place < _MOST_LESIONS or each is view.chosen_lesion
        ]
        filed = [lesion for each in view.filed_as(name) for lesion in each.lesions]
        rows = []
        for lesion in self._listed:
            readings = self._facts.lesions.get(lesion)
            axes, volume, _ = figures_of(readings) if readings else ("", "", "")
            title = (
                lesion.title if len(structures) == 1 else f"{mask_list.spoken_name(lesion)} {lesion.number}"
            )
            is_edited = name in view.edits and not any(is_same(lesion, each) for each in filed)
            rows.append(LesionRow(title, axes, volume, lesion is view.chosen_lesion, is_edited))
        self._headings.show_rows([any(each.is_edited for each in rows)] if rows else [])
        self.lesions.show_rows(rows)
        self.more_button.setText(f"List {len(lesions) - len(rows)} more")
        self.more_button.setVisible(len(rows) < len(lesions))

    def _list_all(self) -> None:
        self._is_in_full = True
        self._show()

    def _mark_line(self, index: int) -> _MarkLine:
        line = _MarkLine()
        line.button.clicked.connect(lambda: self._show_voxel(self._facts.marks[index].voxel))
        return line

    def step(self, by: int) -> None:
        if self.showing.open is None:
            return
        view, name = self.showing.open
        lesions = _lesions_in_order(view.structures_of(name))
        if view.chosen_lesion in lesions:
            self._go_to(lesions[(lesions.index(view.chosen_lesion) + by) % len(lesions)])
        elif lesions:
            self._go_to(lesions[0])

    def _go_to(self, lesion: Lesion) -> None:
        if self.showing.open:
            self.showing.open[0].chosen_lesion = lesion
            self._show_voxel(tuple(lesion.anchor))

    def _show_voxel(self, voxel: tuple[float, ...]) -> None:
        view = self.showing.open[0] if self.showing.open else None
        if view and view.image:
            self._viewer.display.overlays = True
            self._viewer.show_point(view.index, view.image.grid.to_lps(np.array(voxel)))


def _lesions_in_order(structures: list[Structure]) -> list[Lesion]:
    return [lesion for each in structures for lesion in sorted(each.lesions, key=lambda one: one.number)]


def _meaning(view: ImageView, name: str) -> str:
    """What approving says, where that is more than that the outline fits."""
    structures = view.structures_of(name)
    if not structures:
        return "Nothing is outlined. Approving says that there is nothing to outline."
    count = sum(len(each.lesions) for each in structures if not any(one.is_subregion for one in each.lesions))
    if is_lesion(name) and count:
        return f"Approving says: {counted(count, 'lesion')}, and no others."
    return ""
