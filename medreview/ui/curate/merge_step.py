"""Takes the readers' work in, and shows how far each has got."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from medreview.rounds.merging import MergeReport, ReaderProgress, merge_packets, round_progress
from medreview.rounds.packets.returns import RETURN_SUFFIX
from medreview.rounds.verdict_tables import TableReport, import_verdicts
from medreview.ui.curate.step import CurateStep
from medreview.ui.widgets.basic import STRETCH, label, push_button, row, tell
from medreview.ui.widgets.file_dialogs import ask_file, ask_files
from medreview.ui.widgets.forms import Table, card
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services


class MergeStep(CurateStep):
    title, icon_name = "Merge", "tray"
    decisions_added = Signal()

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self.table = Table("Round", "Reader", "Role", "Returned", "Finished")
        self.no_round = label(
            "There is no round yet. Write its packets under Plan a round.", "quiet", wrap=True
        )
        self.no_round.hide()
        self.merge_button = push_button("Merge returned files…", self._choose_packets, "primary")
        self.lay_out(
            "Merge finished or partial work, in any order and as often as you like. You can drop files "
            "here. A spreadsheet needs the columns “sample”, “reader” and “verdict”, and perhaps “note”.",
            row(
                self.merge_button,
                push_button("Verdicts from a spreadsheet…", self._choose_table),
                STRETCH,
                spacing=8,
            ),
            card("Readers’ progress", self.table, self.no_round),
        )

    def refresh(self) -> None:
        project = self.project
        self.reading.start(lambda _: round_progress(project), self._show, partial(tell, self, "Merge"))

    def merge(self, paths: Sequence[Path]) -> None:
        project = self.project
        self.job_status.run(
            "Merging", lambda progress: merge_packets(project, paths, progress), self._taken_in
        )

    def _show(self, rows: list[ReaderProgress]) -> None:
        self.table.setVisible(bool(rows))
        self.no_round.setVisible(not rows)
        self.table.fill(
            (
                each.round,
                each.reader.name,
                each.reader.role,
                f"{each.read} of {each.assigned}{' items of evidence' if each.is_of_items else ''}",
                "✓ yes" if each.finished else "no",
            )
            for each in rows
        )

    def _taken_in(self, result: MergeReport | TableReport) -> None:
        self.decisions_added.emit()
        warnings = result.warnings if isinstance(result, TableReport) else ()
        self.report("Merged", result, warnings)

    def _choose_packets(self) -> None:
        kinds = f"Readers’ work (*{RETURN_SUFFIX} *.medreview)"
        if paths := ask_files(self, "Merge", self.opened.folder, kinds):
            self.merge(paths)

    def _choose_table(self) -> None:
        kinds, project = "Spreadsheets (*.csv *.tsv *.xlsx);;All files (*)", self.project
        if path := ask_file(self, "Verdicts", self.opened.folder, kinds):
            self.job_status.run("Reading verdicts", lambda _: import_verdicts(project, path), self._taken_in)
