"""What the checks make of the sample, in a sentence each. A click opens the evidence."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import Step
from medreview.review.visible import Visible
from medreview.ui.review.key_buttons import QuickButton
from medreview.ui.review.panel.changes import marked_up
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.review.paragraph import Paragraph
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import (
    STRETCH,
    column,
    divider,
    label,
    laid_out_later,
    plain_tip,
    row,
    set_role,
    show_text,
    tool_button,
)
from medreview.ui.widgets.icons import icon
from medreview.viewing.panes import Viewing

_MOST_ROWS = 8
_SIGNS = {
    Severity.ERROR: ("flag", theme.AMBER.text),
    Severity.WARNING: ("warning", theme.AMBER.text),
    Severity.NOTE: ("info", theme.QUIET),
}
_GIVES = {
    Source.MASKS: "The masks give",
    Source.BOXES: "The box gives",
    Source.REPORTS: "The reports give",
    Source.WRITTEN_ANSWER: "The written answer is",
}


class FlagMessageRow(QFrame):
    def __init__(self, section: "FlagSection", index: int) -> None:
        super().__init__()
        self._section, self._choose = section, partial(section.choose, index)
        self._sign: object = None
        self.sign, self.text, self.offer = label(), Paragraph(), Paragraph("offer")
        self.use_button = QuickButton(section.tools.actions, "mend", "Use this answer")
        self.use_button.setToolTip("Saves it as contradictory, with this answer")
        self.change = Paragraph()
        self.details = label(role="caption", wrap=True)
        self.other = tool_button("", partial(section.open_other, index), role="link")
        offering = row(self.offer, self.use_button, grow=self.offer, spacing=8)
        body = column(offering, self.change, self.text, self.details, row(self.other, STRETCH), spacing=2)
        self.parts = row(column(self.sign, STRETCH), body, grow=body, spacing=8)
        self.setLayout(self.parts)

    def show_flag(self, flag: Flag, is_chosen: bool, mend: Mend | None, given: str) -> None:
        evidence = flag.evidence
        sign = flag.severity, theme.scaled(18), self.devicePixelRatioF()
        if sign != self._sign:  # Setting it lays the card out again.
            self._sign = sign
            self.sign.setPixmap(icon(*_SIGNS[flag.severity]).pixmap(theme.scaled(18)))
        self.sign.setContentsMargins(0, theme.scaled(5) if mend else 0, 0, 0)
        self._show_offer(mend, given)
        set_role(self.text, "" if flag.is_doubt and not mend else "caption")
        self.text.setText(flag.message)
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

    def _show_offer(self, mend: Mend | None, given: str) -> None:
        change = ""
        if mend is None:
            self.offer.setText("")
        elif self._fits_beside_button(mend.answer):
            self.offer.setText(f"{_GIVES[mend.source]} ", bold=" ".join(mend.answer.split()))
        else:
            self.offer.setText(f"{_GIVES[mend.source]}:")
            change = marked_up(given, mend.answer)
        self.change.set_markup(change)
        self.change.setVisible(bool(change))
        for part in (self.offer, self.use_button):
            part.setVisible(mend is not None)

    def _fits_beside_button(self, answer: str) -> bool:
        room = self._section.room - self.use_button.sizeHint().width() - theme.scaled(18) - 16
        return theme.text_width(answer, 14, 700) <= room

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose()


class FlagSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.flags: Sequence[Flag] = ()
        self._chosen: Flag | None = None
        self._offering: Flag | None = None  # The gravest that knows the answer. One key can take only one.
        self._waiting: Evidence | None = None  # To be shown once the images are there.
        self.rows = Rows(lambda index: FlagMessageRow(self, index), column(spacing=10))
        self._more = label(role="caption")
        self._column = column(divider(), self.rows, self._more, spacing=12)
        self._column.setContentsMargins(0, 0, 0, 12)
        self.setLayout(self._column)
        self.viewer.changed.connect(self._show_waiting)

    def handlers(self) -> dict[str, Handler]:
        return {"mend": self._use_answer}

    def start_afresh(self) -> None:
        self._chosen = self._waiting = None

    def show_sample(self, visible: Visible) -> None:
        self.flags, shown = visible.flags, visible.flags[:_MOST_ROWS]
        if self._column.spacing() != self.gap(12):  # Setting it lays the card out again.
            self._column.setSpacing(self.gap(12))
        self._offering = None
        if visible.edited.question == visible.original.question:  # The checks answered that one.
            self._offering = next((flag for flag in shown if flag.evidence.mend), None)
        self.tools.actions.enable({"mend": self._offering})
        for flag_row, flag in zip(self.rows.resized(len(shown)), shown, strict=True):
            mend = flag.evidence.mend if flag is self._offering else None
            with laid_out_later(flag_row.parts):
                flag_row.show_flag(flag, flag == self._chosen, mend, visible.original.given_answer)
        rest = sum(flag.is_doubt for flag in self.flags[_MOST_ROWS:])
        show_text(self._more, f"and {rest} more" if rest else "")
        self.setVisible(bool(self.flags))

    def choose(self, index: int) -> None:
        self._chosen, self._waiting = self.flags[index], self.flags[index].evidence
        self.refresh()
        self._show_waiting()

    def open_other(self, index: int) -> None:
        self.commands.look_at(self.flags[index].evidence.others[0])

    def _use_answer(self) -> None:
        mend = self._offering.evidence.mend if self._offering else None
        if mend:
            self.commands.correct_answer(mend.answer, mend.reason)

    def _show_waiting(self) -> None:
        viewing, evidence = self.viewer.viewing, self._waiting
        if evidence is None or viewing is None or viewing.is_loading:
            return
        self._waiting = None
        if evidence.sentence and evidence.image is not None:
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
            view.bring_forward({each.name for each in structures})
            self.viewer.show_overlays()
            self.viewer.show_point(index, view.image.grid.to_lps(structures[0].anchor))
        return bool(structures)
