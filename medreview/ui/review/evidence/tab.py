"""The case's items, the open one as a card, and under it the answers that its edit changes."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from medreview.domain.evidence import Item, ItemKind
from medreview.domain.item_outcome import ItemStatus
from medreview.review.visible import CaseItem
from medreview.ui.review.evidence.changes_card import ChangesCard
from medreview.ui.review.evidence.item_card import ItemCard
from medreview.ui.review.evidence.item_rows import INDENT, ItemRow, ItemRows
from medreview.ui.widgets.basic import STRETCH, column, frame, label, row, show_text

_LAYOUT_MS = 20  # A card that has just been filled has no place yet to scroll to.
_LAPSED = "Its file has changed since you decided on it, so it is to be checked again."


class EvidenceTab(QScrollArea):
    item_chosen = Signal(Item)

    def __init__(
        self, cards: Mapping[ItemKind, ItemCard], readers: QWidget, discard: Callable[[], object]
    ) -> None:
        super().__init__(widgetResizable=True)
        self._cards = cards
        self.hint = label(role="caption", wrap=True)
        hint = row(self.hint)
        hint.setContentsMargins(8, 6, 8, 4)
        self.before, self.heading, self.after = ItemRows(), ItemRows(), ItemRows()
        for rows in (self.before, self.heading, self.after):
            rows.chosen.connect(lambda index, rows=rows: self.item_chosen.emit(rows.rows[index].line.item))
        self.remark = label(role="warning", wrap=True)
        self.remark.setContentsMargins(INDENT, 0, 12, 10)
        inside = column(self.heading, self.remark, readers, *cards.values(), spacing=0)
        inside.setContentsMargins(4, 3, 4, 3)
        self.card = frame(inside, role="open item")
        for rows in (self.before, self.after):
            rows.inset = 5  # In line with the card's.
        self.changes = ChangesCard(discard)
        self.changes.hide()
        content = QWidget()
        layout = column(hint, self.before, self.card, self.changes, self.after, STRETCH, spacing=6)
        layout.setContentsMargins(8, 8, 0, 8)
        content.setLayout(layout)
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(content)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The scrollbar stands in the right margin, so that no line breaks anew when it is needed.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()
        bar.setProperty("role", "margin")
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda least, most: bar.setEnabled(most > least))
        self._open: object = None

    @property
    def rows(self) -> list[ItemRow]:
        return [*self.before.rows, *self.heading.rows, *self.after.rows]

    def show_items(self, lines: Sequence[CaseItem], problem: str) -> None:
        rows = [self._row(each) for each in lines]
        at = next((index for index, each in enumerate(lines) if each.is_current), len(lines))
        current = lines[at] if at < len(lines) else None
        kind = current.item.kind if current else ItemKind.MASK
        hint = f"Approve a {kind} once to settle the answers that rest on it."
        self.hint.setText(hint if lines else "Listing the evidence…")
        self.before.show_rows(rows[:at])
        self.before.setVisible(at > 0)
        self.heading.show_rows(rows[at : at + 1])
        self.after.show_rows(rows[at + 1 :])
        self.card.setVisible(current is not None)
        for kind, card in self._cards.items():
            card.setVisible(current is not None and current.item.kind is kind)
        has_lapsed = current is not None and current.status is ItemStatus.LAPSED
        show_text(self.remark, problem or (_LAPSED if has_lapsed else ""))
        opened = (current.item, current.has_edit) if current else None
        if opened != self._open:
            self._open = opened
            QTimer.singleShot(_LAYOUT_MS, self, self._keep_card_in_sight)

    def _row(self, line: CaseItem) -> ItemRow:
        card = self._cards[line.item.kind]
        return ItemRow(line, card.colour_of(line.item), card.size_of(line.item))

    def _keep_card_in_sight(self) -> None:
        """Under the line before it, which shows what was just decided."""
        above = len(self.before.rows) - 1
        self.verticalScrollBar().setValue(self.before.y() + above * self.before.line if above > 0 else 0)
