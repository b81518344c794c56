"""What the checks make of the sample, in a sentence each. A click opens the evidence."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Step
from medreview.review.visible import Visible
from medreview.ui.review.marks import FLAG_MARKS
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.basic import column, label, plain_tip, row, set_role, show_text, tool_button
from medreview.viewing.panes import Viewing

_MOST_ROWS = 8


class FlagMessageRow(QFrame):
    def __init__(self, section: "FlagSection", index: int) -> None:
        super().__init__()
        self._choose = partial(section.choose, index)
        self.sign, self.text = label(), label(wrap=True)
        self.sign.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details = label(role="quiet", wrap=True)
        self.other = tool_button("", partial(section.open_other, index), role="link")
        body = column(self.text, self.details, row(self.other, None), spacing=1)
        layout = row(self.sign, body, margin=3, spacing=7)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_flag(self, flag: Flag, is_chosen: bool) -> None:
        evidence = flag.evidence
        sign, colour = FLAG_MARKS[flag.severity]
        self.sign.setText(sign)
        if self.sign.styleSheet() != (style := f"color: {colour}"):
            self.sign.setStyleSheet(style)
        self.text.setText(flag.message)
        set_role(self.text, "" if flag.is_doubt else "quiet")
        set_role(self, "chosen row" if is_chosen else "row")
        details = []
        if evidence.sentence and is_chosen:
            details.append(f"“{evidence.sentence}”")
        if evidence.made_by:
            model = evidence.made_by.get("model")
            details.append(f"Model-labelled by {model}" if model else "Model-labelled")
        show_text(self.details, "\n".join(details))
        self.other.setText("Open the other sample" if len(evidence.others) == 1 else "Open one of the others")
        self.other.setVisible(bool(evidence.others))
        opens = (
            evidence.image is not None
            or evidence.region is not None
            or evidence.structures
            or evidence.sentence
        )
        self.setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)
        tip = " · ".join(filter(None, (flag.severity.capitalize(), flag.check, evidence.label)))
        if opens:
            tip += "\nClick to see the evidence."
        self.setToolTip(plain_tip(tip))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose()


class FlagSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.flags: Sequence[Flag] = ()
        self._chosen: int | None = None
        self._viewing: Viewing | None = None
        self._waiting: Evidence | None = None  # To be shown once the images are there.
        self.rows = Rows(lambda index: FlagMessageRow(self, index))
        self._more = label(role="quiet")
        self.lay_out("AUTOMATIC CHECKS", [], self.rows, self._more)
        self.viewer.changed.connect(self._show_waiting)

    def show_sample(self, visible: Visible) -> None:
        self.flags = visible.flags
        if self.viewer.viewing is not self._viewing:
            self._viewing, self._chosen = self.viewer.viewing, None
            # Nobody can judge a volume by eye, so a measured question opens on its outline.
            outlined = (flag.evidence for flag in self.flags if flag.evidence.structures)
            self._waiting = None if visible.original.regions else next(outlined, None)
            self._show_waiting()
        self._fill()
        self.setVisible(bool(self.flags))

    def choose(self, index: int) -> None:
        self._chosen, self._waiting = index, self.flags[index].evidence
        self._fill()
        self._show_waiting()

    def open_other(self, index: int) -> None:
        self.commands.look_at(self.flags[index].evidence.others[0])

    def _fill(self) -> None:
        shown = self.flags[:_MOST_ROWS]
        for index, (flag_row, flag) in enumerate(zip(self.rows.resized(len(shown)), shown, strict=True)):
            flag_row.show_flag(flag, index == self._chosen)
        rest = sum(flag.severity is not Severity.NOTE for flag in self.flags[_MOST_ROWS:])
        show_text(self._more, f"and {rest} more" if rest else "")

    def _show_waiting(self) -> None:
        viewing, evidence = self.viewer.viewing, self._waiting
        if evidence is None or viewing is None or viewing is not self._viewing or viewing.is_loading:
            return
        self._waiting = None
        if evidence.sentence and evidence.image is not None and self._chosen is not None:
            self.viewer.sentence_chosen.emit(evidence.image, evidence.sentence)
        if evidence.region is not None and self._show_region(viewing, evidence.region):
            return
        index = evidence.image or 0
        if index < len(viewing.views) and not self._show_outline(viewing, index, evidence.structures):
            self.viewer.show_step(Step(image=evidence.image))

    def _show_region(self, viewing: Viewing, index: int) -> bool:
        """The flag is about the box as it came, which the reader may since have moved or deleted."""
        original, edited = viewing.original.regions, viewing.sample.regions
        if index >= len(original):
            return False
        alike = (
            at
            for at, each in enumerate(edited)
            if each == original[index] or (each.id and each.id == original[index].id)
        )
        place = next(alike, None)
        if place is not None:
            self.viewer.select_region(None)  # Highlighted, with no handles that a stray drag could move.
            viewing.highlighted_region = place
            self.viewer.show_overlays()
            viewing.show_region(place)
            self.viewer.rearrange()
        return place is not None

    def _show_outline(self, viewing: Viewing, index: int, names: tuple[str, ...]) -> bool:
        view = viewing.views[index]
        # The labels of a mask with several are named after it: "tumour 1", "tumour 2".
        structures = [
            each.structure
            for name in names
            for each in view.overlays
            if name in (each.structure.name, each.structure.mask)
        ]
        if structures and view.image:
            view.hidden = view.hidden - {each.name for each in structures}
            self.viewer.show_overlays()
            self.viewer.show_point(index, view.image.grid.to_lps(structures[0].anchor))
        return bool(structures)
