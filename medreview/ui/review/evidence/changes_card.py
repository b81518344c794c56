"""The answers that an edit changes, old beside new."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from medreview.domain.followed import Followed, Follows
from medreview.domain.item_outcome import ItemStatus
from medreview.domain.wording import counted
from medreview.review.visible import CaseItem
from medreview.ui.review.panel.section import Rows
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import column, divider, label, plain_tip, row, tool_button

_WAITING = "Working out the answers…"
_SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[A-Z])")


class _Change(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.answers = label(role="caption", wrap=True), label(role="offer", wrap=True)
        self.answers.setTextFormat(Qt.TextFormat.RichText)
        words = column(self.title, self.answers, spacing=2)
        self.setLayout(column(divider(), words, spacing=10))

    def show_change(self, change: Followed) -> None:
        self.title.setText(change.title)
        self.setToolTip(plain_tip(change.why))
        old, new = _what_differs(change.old, change.new)
        new = f"<b>{escape(new)}</b>"
        if change.state is not Follows.CHANGES:
            new = f"<span style='color:{theme.WARNING}'>Needs a read</span>"
        self.answers.setText(
            f"<span style='color:{theme.SECONDARY}'>{escape(old)} &nbsp;→&nbsp;</span> {new}"
        )


class ChangesCard(QFrame):
    def __init__(self, discard: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title, self.footnote = label(role="result", wrap=True), label(role="caption", wrap=True)
        self.discard_button = tool_button("Discard edit", discard, role="link")
        self.changes = Rows(lambda _: _Change(), column(spacing=10))
        head = row(self.title, self.discard_button, grow=self.title)
        layout = column(head, self.changes, divider(), self.footnote, spacing=10)
        layout.setContentsMargins(16, 14, 16, 12)
        self.setLayout(layout)

    def show_changes(self, about: CaseItem, changes: Sequence[Followed] | None, problem: str = "") -> None:
        """None while they are being worked out. With no edit, it shows only answers that are contradicted."""
        listed = sorted(changes or (), key=lambda each: (each.state is not Follows.CHANGES, each.rank))
        for line, change in zip(self.changes.resized(len(listed)), listed, strict=True):
            line.show_change(change)
        self.changes.setVisible(bool(changes))
        self.title.setText("The answers could not be worked out" if problem else _title(about, changes))
        is_saved = about.status in (ItemStatus.APPROVED, ItemStatus.EDITED) and not about.has_draft
        when = "An answer changes once all that it rests on is approved."
        self.footnote.setText(problem or (when if is_saved else "Nothing changes until you approve."))
        self.discard_button.setVisible(about.has_edit)
        self.setVisible(about.has_edit or bool(changes))

    def show_waiting(self) -> None:
        """The last answers stay, so that the card does not jump after each stroke."""
        self.title.setText(_WAITING)


def _what_differs(old: str, new: str) -> tuple[str, str]:
    """Of two descriptions, the sentences that the other lacks."""
    olds, news = (_SENTENCE_END.split(text) for text in (old, new))
    gone, come = Counter(olds) - Counter(news), Counter(news) - Counter(olds)
    if not (gone and come):
        return old, new
    return " ".join(gone), " ".join(come)


def _title(about: CaseItem, changes: Sequence[Followed] | None) -> str:
    if changes is None:
        return _WAITING
    changing = sum(each.state is Follows.CHANGES for each in changes)
    subject = "This edit" if about.has_edit else "Approving"
    if changing:
        return f"{subject} changes {counted(changing, 'answer')}"
    if changes:
        return f"{subject} leaves {counted(len(changes), 'answer')} to a read"
    return f"{subject} changes no answer"
