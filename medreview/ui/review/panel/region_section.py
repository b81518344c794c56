"""The sample's boxes, with their labels and roles."""

from functools import partial
from typing import get_args

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QMenu

from medreview.domain import edits
from medreview.domain.sample import Region, Role
from medreview.review.visible import Visible
from medreview.ui.review.panel.changes import removals_label, show_removals
from medreview.ui.review.panel.editable_text import EditableText
from medreview.ui.review.panel.section import Rows, Section, quiet_button
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.basic import label, menu_button, row, set_role


class RegionRow(QFrame):
    def __init__(self, section: "RegionSection", index: int) -> None:
        super().__init__()
        self._choose = partial(section.viewer.select_region, index, jump=True)
        change = partial(edits.change_region, index=index)
        self.text = EditableText(section.tools, "no label", self._choose)
        self.text.typed.connect(
            lambda text: section.commands.edit(partial(change, label=text), ("label", index))
        )
        self.details = label(role="caption")
        menu = QMenu(self)
        for role in get_args(Role):
            menu.addAction(role.capitalize()).triggered.connect(
                lambda _=False, role=role: section.commands.edit(partial(change, role=role))
            )
        tip = "Evidence for the answer, the answer itself, or part of the question"
        self.role_button = menu_button("", menu, tip, "quiet")
        rename = quiet_button("", "pencil-simple", self.text.edit, "Label the box")
        self.delete_button = quiet_button("", "x", partial(section.delete, index), "Delete the box")
        layout = row(
            self.text,
            self.details,
            self.role_button,
            rename,
            self.delete_button,
            margin=2,
            spacing=4,
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose()


class RegionSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.regions = Rows(lambda index: RegionRow(self, index))
        self._deleted = removals_label()
        self.lay_out(
            "Boxes",
            [quiet_button("Draw", "plus", tools.actions["tool.box"].trigger)],
            self.regions,
            self._deleted,
        )
        self.viewer.region_drawn.connect(self._ask_for_label)

    def show_sample(self, visible: Visible) -> None:
        sample, original = visible.edited, visible.original
        selected = self.viewer.viewing.selected_region if self.viewer.viewing else None
        unmatched = list(original.regions)
        for index, (region_row, region) in enumerate(
            zip(self.regions.resized(len(sample.regions)), sample.regions, strict=True)
        ):
            before = _take_origin(unmatched, region)
            details = [f"image {region.image_index + 1}"] if len(sample.images) > 1 else []
            if before is None:
                details.append("new")
            elif (before.box, before.role) != (region.box, region.role):
                details.append("changed")
            region_row.text.show_text(region.label, before.label if before else "")
            region_row.details.setText(" · ".join(details))
            region_row.role_button.setText(f"{region.role} ▾")
            set_role(region_row, "chosen row" if index == selected else "row")
        show_removals(self._deleted, (f"▢ {region.label or 'box'}" for region in unmatched))
        self.summary.setText(str(len(sample.regions)))
        self.setVisible(bool(sample.regions or original.regions))

    def delete(self, index: int) -> None:
        self.viewer.select_region(None)
        self.commands.edit(lambda sample: edits.delete_region(sample, index))

    def _ask_for_label(self, index: int) -> None:
        self.unfold()
        self.regions.shown[index].text.edit()


def _take_origin(originals: list[Region], region: Region) -> Region | None:
    for old in originals:
        unnamed_match = old.id is None and (old.box == region.box or old.label == region.label)
        if old.image_index == region.image_index and (unnamed_match or (old.id and old.id == region.id)):
            originals.remove(old)
            return old
    return None
