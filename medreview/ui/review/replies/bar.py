"""Stands in for the verdict bar beside models' replies, which need its room, until a verdict is begun."""

from PySide6.QtWidgets import QFrame

from medreview.domain.verdict import Verdict
from medreview.review.loop import Review
from medreview.ui.review.panel.verdict_bar import KeyButton
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import column, label, set_role, show_text


class ObjectionBar(QFrame):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.message = label(role="quiet", wrap=True)
        self.button = KeyButton(
            actions,
            "contradictory",
            "The reference is wrong…",
            "It goes to adjudication, as an unblinded decision.",
            theme.VERDICT_MARKS[Verdict.CONTRADICTORY][1],
        )
        self.setLayout(column(self.button, self.message, margin=4, spacing=1))

    def refresh(self, review: Review) -> None:
        unwritten = (
            review.work.problem and f"Not on the disk yet, and will be tried again. {review.work.problem}"
        )
        warning = unwritten or (review.is_warning and review.message)
        show_text(self.message, f"⚠ {warning}" if warning else review.message)
        set_role(self.message, "warning" if warning else "quiet")
