"""What the checks make of the sample, in a sentence each. A click opens the evidence."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample, Step
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.queue_panel import FLAG_MARKS
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets.basic import column, label, plain_tip, row, set_role, show_text, tool_button
from medreview.ui.widgets.services import Services
from medreview.viewing.panes import Viewing

_MOST_ROWS = 8


class FlagRow(QFrame):
    def __init__(self, section: "FlagSection", index: int) -> None:
        super().__init__()
        self._choose = partial(section.choose, index)
        self.sign, self.text = label(), label(wrap=True)
        self.sign.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details = label(role="quiet", wrap=True)
        self.other = tool_button("", partial(section.open_other, index), role="link")
        body = column(self.text, self.details, row(self.other, None), spacing=1)
        self.setLayout(layout := row(self.sign, body, margin=3, spacing=7))
        layout.setStretch(1, 1)

    def show_flag(self, flag: Flag, is_chosen: bool) -> None:
        evidence = flag.evidence
        sign, colour = FLAG_MARKS[flag.severity]
        self.sign.setText(sign)
        if self.sign.styleSheet() != (style := f"color: {colour}"):
            self.sign.setStyleSheet(style)
        self.text.setText(flag.message)
        set_role(self.text, "" if flag.is_doubt else "quiet")
        set_role(self, "chosen row" if is_chosen else "row")
        model = evidence.made_by.get("model")
        details = [
            f"“{evidence.sentence}”" if evidence.sentence and is_chosen else "",
            f"Model-labelled{f' by {model}' if model else ''}" if evidence.made_by else "",
        ]
        show_text(self.details, "\n".join(filter(None, details)))
        self.other.setText("Open the other sample" if len(evidence.others) == 1 else "Open one of the others")
        self.other.setVisible(bool(evidence.others))
        opens = (
            evidence.image is not None
            or evidence.region is not None
            or evidence.structures
            or evidence.sentence
        )
        self.setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)
        facts = filter(None, (flag.severity.capitalize(), flag.check, evidence.label))
        self.setToolTip(plain_tip(" · ".join(facts) + "\nClick to see the evidence." * bool(opens)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose()


class FlagSection(Section):
    def __init__(self, viewer: Viewer, services: Services) -> None:
        super().__init__(viewer)
        self.flags: list[Flag] = []
        self._chosen: int | None = None
        self._viewing: Viewing | None = None
        self._waiting: Evidence | None = None  # To be shown once the images are there.
        self.rows = Rows(lambda index: FlagRow(self, index))
        self._more = label(role="quiet")
        self.lay_out("AUTOMATIC CHECKS", [], self.rows, self._more)
        viewer.changed.connect(self._show_waiting)

    def show_sample(self, sample: Sample, original: Sample) -> None:
        review = self.viewer.review
        self.flags = (
            review.work.flags.about(review.current)
            if review and review.current and not review.is_blind
            else []
        )
        if self.viewer.viewing is not self._viewing:
            self._viewing, self._chosen = self.viewer.viewing, None
            # Nobody can judge a volume by eye, so a measured question opens on its outline.
            outlined = (flag.evidence for flag in self.flags if flag.evidence.structures)
            self._waiting = None if original.regions else next(outlined, None)
            self._show_waiting()
        self._fill()
        self.setVisible(bool(self.flags))

    def choose(self, index: int) -> None:
        self._chosen, self._waiting = index, self.flags[index].evidence
        self._fill()
        self._show_waiting()

    def open_other(self, index: int) -> None:
        if self.viewer.review:
            self.viewer.review.look_at(self.flags[index].evidence.others[0])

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
        if (place := next(alike, None)) is not None:
            self.viewer.select_region(None)  # Highlighted, with no handles that a stray drag could move.
            viewing.highlighted_region, self.viewer.display.overlays = place, True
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
            if name in (each.structure.name, each.structure.name.rpartition(" ")[0])
        ]
        if structures and view.image:
            view.hidden = view.hidden - {each.name for each in structures}
            self.viewer.display.overlays = True
            self.viewer.show_point(index, view.image.grid.to_lps(structures[0].anchor))
        return bool(structures)
