"""The open finding: its course visit by visit, its side and its boxes, each changed by a click."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from medreview.domain.evidence import Item
from medreview.evidence.reports import Change, State
from medreview.evidence.reports.chart import FilmBox
from medreview.evidence.reports.course_edits import (
    ImpossibleCourse,
    Side,
    Version,
    Word,
    course_in,
    with_word,
    word_at,
    words_offered,
)
from medreview.review.finding_draft import FindingDraft
from medreview.review.item_loop import ItemReview
from medreview.ui.review.evidence.film_showing import FilmShowing
from medreview.ui.review.evidence.item_card import ItemCard
from medreview.ui.review.evidence.visit_row import VisitRow, choice_button
from medreview.ui.review.panel.section import Rows, quiet_button
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import STRETCH, column, label, row, show_text, tool_button
from medreview.ui.widgets.services import Services

_SIDES: dict[Side, str] = {"right": "Right", "left": "Left", "bilateral": "Both"}  # As they lie on a film.
_ACTIONS: dict[Word, str] = {
    State.ABSENT: "finding.absent",
    State.PRESENT: "finding.present",
    Change.IMPROVED: "finding.improved",
    Change.STABLE: "finding.stable",
    Change.WORSENED: "finding.worsened",
}
_BY_PRESENCE: dict[Word, Word] = {Change.NEW: State.PRESENT, Change.RESOLVED: State.ABSENT}
_SPOKEN: dict[Word, str] = {State.UNKNOWN: "not stated", State.UNCERTAIN: "possible"}
_LONGEST_QUOTE = 300


class FindingCard(ItemCard):
    noun = "course"

    def __init__(self, services: Services, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self._actions = viewer, services.actions
        self._items: ItemReview | None = None
        self._draft: FindingDraft | None = None
        self._films = FilmShowing(viewer, self._place_boxes)
        self._visit = 0  # That the keys act on.
        self._earlier: list[Version] = []
        self._shown: object = None
        self._is_following = False
        self.visits = Rows(self._visit_row, column(spacing=0))
        self.sides = {side: choice_button(text, partial(self._move, side)) for side, text in _SIDES.items()}
        self._side_row = QWidget()
        sides = row(label("Side", role="strong"), *self.sides.values())
        for place in range(sides.count()):
            sides.setStretch(place, 1)
        sides.setContentsMargins(10, 2, 10, 6)
        self._side_row.setLayout(sides)
        self.box_button = quiet_button("Draw a box", "bounding-box", services.actions["tool.box"].trigger)
        self.copy_button = tool_button("", self._copy, role="link")
        self.warning = label(role="warning", wrap=True)
        self.warning.setContentsMargins(10, 2, 10, 4)
        buttons = row(self.box_button, STRETCH, self.copy_button)
        buttons.setContentsMargins(4, 2, 4, 4)
        self.setLayout(column(self._side_row, self.visits, self.warning, buttons, spacing=0))
        viewer.changed.connect(lambda: self.follow(self._items))

    def follow(self, items: ItemReview | None) -> None:
        if self._is_following:  # Moving the viewer makes it say that it has changed.
            return
        self._items, self._is_following = items, True
        before, self._draft = self._draft, _open_finding(items)
        try:
            if self._draft is None:
                self._films.close()
                return
            if self._draft != before:
                self._visit, self._earlier = len(self._draft.chart.visits) - 1, []
            self._films.show_films(self._draft.items, self._draft.chart)
            self._films.show_boxes(self._draft.version.boxes, self._draft.name)
            self._show(self._draft)
        finally:
            self._is_following = False
        self.changed.emit()

    def colour_of(self, item: Item) -> str:
        return theme.BOX

    def name_of(self, item: Item) -> str:
        draft = FindingDraft.of(self._items, item) if self._items else None
        return draft.name if draft else item.name

    def size_of(self, item: Item) -> str:
        draft = FindingDraft.of(self._items, item) if self._items else None
        if draft is None:
            return ""
        if draft.version.side != draft.key[1]:
            return f"Changed to {draft.version.side}"
        told = [word for word in draft.version.words if word is not State.UNKNOWN]
        return _SPOKEN.get(told[-1], told[-1]).capitalize() if told else ""

    def handlers(self) -> dict[str, Handler]:
        return {action: partial(self._choose_by_key, word) for word, action in _ACTIONS.items()}

    def step(self, by: int) -> None:
        if self._draft:
            self._choose_visit((self._visit + by) % len(self._draft.chart.visits))

    def undo(self) -> bool:
        draft = self._draft
        if not (draft and self._earlier):
            return False
        self._change(lambda _: self._earlier.pop(), is_undoable=False)
        return True

    def delete_box(self) -> bool:
        chosen = self._viewer.viewing.selected_region if self._viewer.viewing else None
        if self._draft is None or chosen is None:
            return False
        self._place_boxes(tuple(each for at, each in enumerate(self._draft.version.boxes) if at != chosen))
        return True

    def _show(self, draft: FindingDraft) -> None:
        version, other = draft.version, draft.other_side
        warning = self._misplaced(draft)
        can_copy = other is not None and other.version.words != version.words
        shown = draft, version, self._visit, warning, can_copy
        if shown == self._shown:
            return
        self._shown = shown
        for at, line in enumerate(self.visits.resized(len(version.words))):
            line.show_words(words_offered(version, draft.original, at), version.words[at], at == self._visit)
            line.show_report(draft.chart.visits[at].label, _facts(draft, at), _quote(draft, at))
        self._side_row.setVisible(draft.original.rule.sided)
        for side, button in self.sides.items():
            button.setChecked(side == version.side)
        self.copy_button.setText(f"Give the {other.key[1]} this course" if other else "")
        self.copy_button.setVisible(can_copy)
        show_text(self.warning, warning)

    def _misplaced(self, draft: FindingDraft) -> str:
        """Only a warning, since a film may be lateral or mirrored."""
        version, viewing = draft.version, self._viewer.viewing
        for film, box in version.boxes if viewing and version.side in ("left", "right") else ():
            image = viewing.views[film].image if viewing else None
            if image and not image.is_volume:
                middle = image.grid.size[0] / 2
                if box[2] < middle if version.side == "left" else box[0] > middle:
                    time = draft.chart.visits[draft.chart.visit_of(film)].label
                    return f"A box on {time} lies where a frontal film has the other side."
        return ""

    def _visit_row(self, visit: int) -> VisitRow:
        line = VisitRow(
            partial(self._choose_word, visit),
            lambda word: self._actions.key(_ACTIONS[_BY_PRESENCE.get(word, word)]),
        )
        line.chosen.connect(lambda: self._choose_visit(visit))
        return line

    def _choose_visit(self, visit: int) -> None:
        self._visit = visit
        if self._draft and self._viewer.viewing:
            self._viewer.viewing.reveal(self._draft.chart.visits[visit].images[0])
            self._viewer.rearrange()

    def _choose_by_key(self, word: Word) -> None:
        self._choose_word(self._visit, word)

    def _choose_word(self, visit: int, word: Word) -> None:
        self._visit = visit
        self._change(lambda draft: with_word(draft.version, draft.original, visit, word))

    def _move(self, side: Side) -> None:
        self._change(lambda draft: replace(draft.version, side=side))

    def _place_boxes(self, boxes: tuple[FilmBox, ...]) -> None:
        self._change(lambda draft: replace(draft.version, boxes=boxes))

    def _copy(self) -> None:
        draft = self._draft
        if draft and draft.items.is_shown and not draft.items.review.saving:
            draft.copy_to_other_side()
            draft.items.review.say("The other side has this course as a draft. It is yet to be approved.")

    def _change(self, changed: Callable[[FindingDraft], Version], is_undoable: bool = True) -> None:
        draft = self._draft
        if draft and draft.items.is_shown and not draft.items.review.saving:
            before = draft.version
            try:
                version = changed(draft)
                if version != before:
                    draft.keep(version)
                    self._earlier += [before] if is_undoable else []
            except ImpossibleCourse as error:
                draft.items.review.say(f"Not changed. {error}", warning=True)
        self._shown = None  # A click has toggled its button, whatever came of it.
        self.follow(self._items)


def _open_finding(items: ItemReview | None) -> FindingDraft | None:
    if not (items and items.is_active and items.case and items.current and items.review.current):
        return None
    on_sample = items.case.masks.get(items.review.current.number, {}).values()
    return FindingDraft.of(items, items.current) if items.current in on_sample else None


def _facts(draft: FindingDraft, visit: int) -> str:
    """All else that the answers may say of that visit."""
    version, original = draft.version, draft.original
    point, reported = course_in(version, original).points[visit], word_at(original, visit)
    boxes = sum(draft.chart.visit_of(each.film) == visit for each in version.boxes)
    facts = [
        _SPOKEN.get(version.words[visit], ""),
        original.rule.grade_word(point.grade),
        f"{', '.join(point.zones)} zone" if point.zones else "",
        {0: "", 1: "1 box"}.get(boxes, f"{boxes} boxes"),
        f"was {_SPOKEN.get(reported, reported)}" if reported is not version.words[visit] else "",
    ]
    return " · ".join(filter(None, facts))


def _quote(draft: FindingDraft, visit: int) -> str:
    sentences = dict.fromkeys(each.sentence for each in draft.original.points[visit].mentions)
    text = " ".join(sentences)
    if len(text) > _LONGEST_QUOTE:
        text = f"{text[:_LONGEST_QUOTE]}…"
    return f"“{text}”" if text else ""
