"""For an adjudicator: each reader's decision on the open item, with their outlines together on the images."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from medreview.domain.decision import Kind
from medreview.domain.evidence import Edit, Item, ItemVerdict, MaskEdit
from medreview.imaging.colours import Overlay
from medreview.imaging.mask_overlap import covered_by, disputed, majority
from medreview.imaging.stored_masks import edit_of, structure_of
from medreview.imaging.structure import Structure
from medreview.review.finding_draft import FindingDraft
from medreview.review.item_loop import ItemReview
from medreview.rounds.disputed_items import ItemRead
from medreview.ui.review.evidence.mask_showing import MaskShowing
from medreview.ui.review.panel.section import Rows
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import TAKEABLE
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import STRETCH, column, label, plain_tip, row, show_text, tool_button
from medreview.ui.widgets.services import Services
from medreview.viewing.image_view import ImageView
from medreview.viewing.mask_facts import are_alike

_MOST_ANSWERS = 3
_SAID = {
    ItemVerdict.APPROVED: "approved it",
    ItemVerdict.EDITED: "edited it",
    ItemVerdict.REJECTED: "rejected it",
    ItemVerdict.UNCERTAIN: "could not tell",
}


class _ReadRow(QFrame):
    def __init__(self, take: Handler, draft: Handler) -> None:
        super().__init__()
        self.setProperty("role", "inset")
        self.heading, self.details = label(wrap=True), label(role="caption", wrap=True)
        self.heading.setTextFormat(Qt.TextFormat.RichText)
        self.draft = tool_button(
            "View", draft, "Look at this version alone, or mend it, as your draft", "link"
        )
        self.take = tool_button("", take, "Save this decision as the final one", "link")
        self.setLayout(
            column(
                row(self.heading, self.draft, self.take, grow=self.heading), self.details, margin=8, spacing=2
            )
        )


class ReadersCard(QWidget):
    def __init__(self, services: Services, viewer: Viewer, showing: MaskShowing) -> None:
        super().__init__()
        self._actions, self._preferences = services.actions, services.preferences
        self._viewer, self._showing = viewer, showing
        self._items: ItemReview | None = None
        self._reads: list[ItemRead] = []
        self._drawn: tuple[ImageView, Item, list[Structure]] | None = None
        self._outlines: dict[int, Structure | None] = {}  # By the read's place.
        self.rows = Rows(
            lambda index: _ReadRow(partial(self.take, index), partial(self._draft_read, index)),
            column(spacing=6),
        )
        self.majority_button = tool_button(
            "", self._draft_majority, "What at least half of the outlines cover", "link"
        )
        self.differences_button = tool_button("Show where they differ", self._show_difference, role="link")
        links = row(self.majority_button, self.differences_button, STRETCH)
        self.setLayout(column(self.rows, links, margin=8, spacing=4))
        self.hide()

    def handlers(self) -> dict[str, Handler]:
        takes = {f"take.{n + 1}": partial(self.take, n) for n in range(TAKEABLE)}
        return {**takes, "names": self._toggle_names}

    def follow(self, items: ItemReview | None) -> None:
        self._items = items
        item = items.current if items and items.is_active else None
        self._reads = items.work.reads(item.id) if items and item else []
        self.setVisible(bool(self._reads))
        self._draw(item if self._reads else None)
        if items and items.is_active:
            self._actions.enable({f"take.{n + 1}": n < len(self._reads) for n in range(TAKEABLE)})
            self._actions.enable({"names": self._reads})
        for index, shown in enumerate(self.rows.resized(len(self._reads))):
            self._fill(shown, index)
        self.majority_button.setText("Combine both" if len(self._versions) == 2 else "Take their majority")
        for button in (self.majority_button, self.differences_button):
            button.setVisible(len(self._versions) > 1 and any(each.decision.edit for each in self._reads))

    def take(self, index: int) -> None:
        if self._items and index < len(self._reads):
            self._viewer.setFocus()
            self._items.take(self._reads[index].decision)

    @property
    def _versions(self) -> list[Structure | None]:
        """An earlier ruling has no vote."""
        outlines = self._outlines.items()
        return [each for at, each in outlines if self._reads[at].decision.kind is not Kind.ADJUDICATION]

    def _draw(self, item: Item | None) -> None:
        view, name = self._showing.open or (None, "")
        drawn = None
        if view and item and view.content_of(name):
            drawn = view, item, view.filed_as(name)
        if drawn == self._drawn:
            return
        if self._drawn:
            self._drawn[0].readers_outlines = []
        self._drawn, self._outlines = drawn, {}
        if drawn:
            view, _, filed = drawn
            for index, read in enumerate(self._reads):
                edit = read.decision.edit
                if isinstance(edit, MaskEdit):
                    self._outlines[index] = structure_of(edit, name)
                elif read.has_a_version:
                    self._outlines[index] = covered_by(filed, 1)
            view.readers_outlines = [
                Overlay(each, int(_colour(self._reads[index])[1:], 16))
                for index, each in self._outlines.items()
                if each
            ]
        self._viewer.refresh()

    def _fill(self, shown: _ReadRow, index: int) -> None:
        read = self._reads[index]
        decision = read.decision
        assert decision.verdict is not None
        name = read.alias if self._actions["names"].isChecked() else read.reader.name
        kind = "" if decision.kind is Kind.INDEPENDENT else f" ({decision.kind})"
        shown.heading.setText(
            f"<b style='color:{_colour(read)}'>{escape(name)}</b>{kind} "
            f"{_SAID[decision.verdict]}{self._size(index)}"
        )
        lines = [f"“{decision.note}”"] if decision.note else []
        draft = (
            FindingDraft.of(self._items, self._items.current) if self._items and self._items.current else None
        )
        if draft and read.has_a_version:
            lines.append(draft.in_words(decision.edit))
        answers = [_answered(title, answer) for title, answer in read.answers]
        lines += answers[:_MOST_ANSWERS]
        shown.details.setToolTip(plain_tip("\n".join(answers)))
        if len(read.answers) > _MOST_ANSWERS:
            lines.append(f"Other answers that differ: {len(read.answers) - _MOST_ANSWERS}")
        show_text(shown.details, "\n".join(lines))
        shown.draft.setVisible(decision.edit is not None)
        key = self._actions.key(f"take.{index + 1}") if index < TAKEABLE else ""
        shown.take.setText(f"Take ({key})" if key else "Take")

    def _size(self, index: int) -> str:
        image = self._drawn[0].image if self._drawn else None
        if image is None or index not in self._outlines:
            return ""
        outline = self._outlines[index]
        if outline is None:
            return " · empty"
        return f" · {outline.volume_cm3(image.grid):,.1f} cm³" if image.is_volume and image.calibrated else ""

    def _draft_majority(self) -> None:
        """Nobody has seen that outline yet, so it waits to be approved."""
        items, outline = self._items, majority(self._versions)
        if not (items and self._drawn):
            return
        _, item, filed = self._drawn
        said = "This is what at least half of the outlines cover"
        if len(self._versions) == 2:
            said = "This is all that either reader drew"
        edit: Edit | None = edit_of(outline)
        if are_alike(outline, covered_by(filed, 1)):
            said += ", which is the mask as it came"
            if items.work.saved_edit(item.id) is None:  # Or no draft would show the edit that was saved.
                edit = None
        self._draft(edit, f"{said}.")

    def _draft_read(self, index: int) -> None:
        self._draft(self._reads[index].decision.edit, "That version is your draft.")

    def _draft(self, edit: Edit | None, message: str) -> None:
        items = self._items
        if items and items.current and items.is_shown and not items.review.saving:
            items.edit(items.current, edit)
            items.review.say(f"{message} Press {self._actions.key('consistent')} to save it.")
            self._viewer.setFocus()

    def _show_difference(self) -> None:
        difference = disputed(self._versions)
        view = self._drawn[0] if self._drawn else None
        if difference and view and view.image:
            self._viewer.show_point(view.index, view.image.grid.to_lps(difference.anchor))
        self._viewer.setFocus()

    def _toggle_names(self) -> None:
        self._preferences.set("names_hidden", self._actions["names"].isChecked())
        self.follow(self._items)


def _answered(title: str, answer: str) -> str:
    return f"{title} {answer}" if title.endswith("?") else f"{title.rstrip('.:')}: {answer}"


def _colour(read: ItemRead) -> str:
    return theme.READERS_OUTLINES[read.colour % len(theme.READERS_OUTLINES)]
