"""Counts what the readers left open, and starts its adjudication."""

from collections import Counter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from medreview.domain.outcome import Rule
from medreview.rounds.adjudicating import Case, cases_to_adjudicate
from medreview.ui.curate.step import RULES, CurateStep
from medreview.ui.widgets.basic import STRETCH, label, push_button, row
from medreview.ui.widgets.forms import Table, card, choice
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services


class AdjudicationStep(CurateStep):
    title, icon_name = "Adjudicate", "scales"
    adjudication_requested = Signal(object)  # The cases.

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self._cases: list[Case] = []
        self.rule, self.settled_too = choice(RULES), QCheckBox("Also list those that are already settled")
        self.rule.activated.connect(self.refresh)
        self.settled_too.toggled.connect(self.refresh)
        self.table = Table("Why it is open", "Samples")
        self.start_button = push_button("", self._start, "primary")
        self.lay_out(
            "Settle the samples on which readers disagree, are uncertain or made different corrections. "
            "You see every reader’s version beside the images, and take one or write your own. A sample "
            "that still waits for a reader is not here yet.",
            card(
                "What is still open",
                row(label("A sample needs no ruling if"), self.rule, STRETCH, spacing=8),
                self.settled_too,
                self.table,
                row(self.start_button, STRETCH),
            ),
        )

    def refresh(self) -> None:
        project, rule, settled_too = self.project, Rule(self.rule.currentData()), self.settled_too.isChecked()
        self.start_button.setEnabled(False)
        self.reading.start(
            lambda _: cases_to_adjudicate(project, rule, settled_too),
            self._show,
            self.start_button.setText,
        )

    def _show(self, cases: list[Case]) -> None:
        self._cases = cases
        self.table.setVisible(bool(cases))
        self.table.fill(
            (why.capitalize(), count) for why, count in Counter(case.why for case in cases).most_common()
        )
        self.start_button.setText(f"Adjudicate {len(cases):,}" if cases else "Nothing is open")
        self.start_button.setEnabled(bool(cases))

    def _start(self) -> None:
        self.adjudication_requested.emit(self._cases)
