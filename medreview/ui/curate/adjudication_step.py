"""Counts what the readers left open, and starts its adjudication."""

from collections import Counter
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox

from medreview.domain.decision import Kind
from medreview.domain.outcome import Rule
from medreview.rounds.adjudicating import Case, cases_to_adjudicate
from medreview.ui.curate.step import RULES, Step
from medreview.ui.widgets.basic import STRETCH, label, push_button, row
from medreview.ui.widgets.forms import Table, choice

if TYPE_CHECKING:
    from medreview.ui.shell.project_commands import ProjectCommands


class AdjudicationStep(Step):
    def __init__(self, projects: "ProjectCommands") -> None:
        super().__init__(projects)
        self._cases: list[Case] = []
        self._asked = 0
        self.rule, self.settled_too = choice(RULES), QCheckBox("Also those that are already settled")
        self.rule.activated.connect(self.refresh)
        self.settled_too.toggled.connect(self.refresh)
        self.table = Table("Why it is open", "Samples")
        self.start_button = push_button("", self._start, "primary")
        self.lay_out(
            "Disagreements, uncertain verdicts and differing corrections. You see every reader’s version "
            "beside the "
            "images, and take one or write your own. A sample that still waits for a reader is not here yet.",
            row(label("A sample needs no ruling if:"), self.rule, self.settled_too, STRETCH, spacing=10),
            self.table,
            row(self.start_button, STRETCH),
        )

    def refresh(self) -> None:
        project, rule, settled_too = self.project, Rule(self.rule.currentData()), self.settled_too.isChecked()
        asked = self._asked = self._asked + 1
        self.start_button.setEnabled(False)
        self.projects.window.services.jobs.start(
            lambda _: cases_to_adjudicate(project, rule, settled_too),
            lambda cases: self._show(cases) if asked == self._asked else None,
            lambda error: self.start_button.setText(str(error)),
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
        cases = self._cases
        self.pages.second_look("Adjudication", Kind.ADJUDICATION, lambda: cases)
