"""Counts what the readers left open, and starts its adjudication."""

from collections import Counter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from medreview.checking.updating import current_ledger
from medreview.domain.outcome import Rule
from medreview.domain.progress import Progress
from medreview.domain.wording import counted
from medreview.rounds.adjudicating import Case, cases_to_adjudicate
from medreview.rounds.disputed_items import Disputes, disputed_items
from medreview.ui.curate.step import RULES, CurateStep
from medreview.ui.widgets.basic import STRETCH, label, push_button, row
from medreview.ui.widgets.forms import Table, card, choice
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services


class AdjudicationStep(CurateStep):
    title, icon_name = "Adjudicate", "scales"
    adjudication_requested = Signal(object, object)  # The cases, or None for the evidence; and its disputes.

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self._cases: list[Case] = []
        self.rule, self.settled_too = choice(RULES), QCheckBox("Also list those that are already settled")
        self.rule.activated.connect(self.refresh)
        self.settled_too.toggled.connect(self.refresh)
        self.table = Table("Why it is open", "Samples")
        self.start_button = push_button("", self._start, "primary")
        self._disputes = Disputes()
        self.items_table = Table("Why it is open", "Items")
        self.items_button = push_button(
            "", lambda: self.adjudication_requested.emit(None, self._disputes), "primary"
        )
        self._evidence = card(
            "Evidence that is still open",
            self.items_table,
            row(self.items_button, STRETCH),
            purpose="Settle this first: the answers that rest on it follow.",
        )
        self._evidence.hide()
        self.lay_out(
            "Settle the samples on which readers disagree, are uncertain or made different corrections. "
            "You see every reader’s version beside the images, and take one or write your own. A sample "
            "that still waits for a reader is not here yet.",
            self._evidence,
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
        self.items_button.setEnabled(False)

        def find(progress: Progress) -> tuple[list[Case], Disputes]:
            ledger = current_ledger(project, rule, progress) if project.evidence.has_decisions() else None
            cases = cases_to_adjudicate(project, rule, settled_too)
            if ledger is None:
                return cases, Disputes()
            return cases, disputed_items(ledger, rule, settled_too, [each.number for each in cases])

        self.start_button.setText("Looking…")
        self.reading.start(find, self._show, self.start_button.setText)

    def _show(self, found: tuple[list[Case], Disputes]) -> None:
        self._cases, self._disputes = found
        cases, open_items = self._cases, self._disputes.why
        self._evidence.setVisible(bool(open_items))
        self.items_table.fill((why.capitalize(), n) for why, n in Counter(open_items.values()).most_common())
        self.items_button.setText(f"Adjudicate {counted(len(open_items), 'item')}")
        self.items_button.setEnabled(True)
        self.table.setVisible(bool(cases))
        self.table.fill(
            (why.capitalize(), count) for why, count in Counter(case.why for case in cases).most_common()
        )
        nothing = "No question is open" if open_items else "Nothing is open"
        self.start_button.setText(f"Adjudicate {len(cases):,}" if cases else nothing)
        self.start_button.setEnabled(bool(cases))

    def _start(self) -> None:
        self.adjudication_requested.emit(self._cases, self._disputes)
