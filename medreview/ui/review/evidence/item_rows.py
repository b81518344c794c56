"""A case's items on a line each: colour, name, size, the questions on it, and the reader's decision."""

from dataclasses import dataclass

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from medreview.domain.item_outcome import ItemStatus
from medreview.domain.wording import counted, in_words
from medreview.review.visible import CaseItem
from medreview.ui.review.key_buttons import draw_plate
from medreview.ui.review.painted_rows import STATUS_WIDTH, PaintedRows, draw_status, draw_words
from medreview.ui.widgets import theme

INDENT = 32
_STATUSES = {
    ItemStatus.UNDECIDED: ("To check", "circle", theme.SECONDARY),
    ItemStatus.APPROVED: ("Approved", "check-circle", theme.GREEN.text),
    ItemStatus.EDITED: ("Edited", "pencil-simple", theme.BLUE.text),
    ItemStatus.REJECTED: ("Rejected", "x-circle", theme.RED.text),
    ItemStatus.UNCERTAIN: ("Can’t tell", "question", theme.AMBER.text),
    ItemStatus.UNRESOLVED: ("Open", "warning", theme.AMBER.text),
    ItemStatus.LAPSED: ("Changed", "warning", theme.AMBER.text),
}
_DRAFT = ("Draft", "pencil-simple", theme.BLUE.text)


@dataclass(frozen=True)
class ItemRow:
    line: CaseItem
    colour: str
    size: str  # Empty while it is not known.

    @property
    def name(self) -> str:
        name = in_words(self.line.item.name)
        return name[:1].upper() + name[1:]

    @property
    def facts(self) -> str:
        questions = counted(self.line.questions, "question") if self.line.questions else "no questions"
        draft = "draft kept" if self._has_draft_aside else ""
        return " · ".join(filter(None, (self.line.where, draft, self.size, questions)))

    @property
    def status(self) -> tuple[str, str, str]:
        """Its words, and its sign's name and colour."""
        return _DRAFT if self.line.has_draft and not self._has_draft_aside else _STATUSES[self.line.status]

    @property
    def _has_draft_aside(self) -> bool:
        return self.line.has_draft and self.line.status in (ItemStatus.REJECTED, ItemStatus.UNCERTAIN)


class ItemRows(PaintedRows[ItemRow]):
    row_height = 52

    def draw(self, painter: QPainter, area: QRect, row: ItemRow) -> None:
        side, middle = theme.scaled(10), area.center().y() + 1
        draw_plate(
            painter,
            QRect(area.left() + theme.scaled(12), middle - side // 2, side, side),
            row.colour,
            row.colour,
            3,
        )
        left, height = area.left() + theme.scaled(INDENT), theme.scaled(18)
        words = QRect(left, middle - height, area.right() - left - theme.scaled(STATUS_WIDTH) - 8, height)
        draw_words(painter, words, row.name, theme.font(14, 600), theme.TEXT)
        draw_words(painter, words.translated(0, height), row.facts, theme.font(12), theme.QUIET)
        draw_status(painter, area, *row.status)

    def tip(self, row: ItemRow) -> str:
        return "\n".join(filter(None, (row.name, row.facts, row.line.note)))
