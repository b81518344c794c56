"""How far the readers agree. A click on any figure opens its samples."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from medreview.rounds.agreement.care import Care
from medreview.rounds.agreement.job import Figures, measure_agreement
from medreview.rounds.agreement.pairs import Figure, Pair
from medreview.rounds.agreement.readers import ReaderFigures
from medreview.ui.curate.care_cards import warning_box
from medreview.ui.curate.charts import Interval, IntervalChart, PairTable, VerdictBars
from medreview.ui.curate.evidence_figures import EvidenceFigures
from medreview.ui.curate.step import CurateStep
from medreview.ui.widgets.basic import STRETCH, column, label, row, show_text, tool_button
from medreview.ui.widgets.forms import SideBySide, Table, card, choice, offer
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services

_COLUMNS = (
    "Reader",
    "Reads",
    "Median time",
    "Planted errors caught",
    "Same verdict on repeats",
    "First answers right",
    "Agrees with the audit",
)


class AgreementStep(CurateStep):
    title, icon_name = "Agreement", "chart-bar"
    set_aside_wanted = Signal(str)  # A reader's name.

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        open_samples = self.samples_chosen.emit
        self._pairs: list[Pair] = []
        self._disagreements: list[int] = []
        self.summary = label("", "strong", wrap=True)
        self.disagreements = tool_button(
            "", lambda: open_samples("Disagreements", self._disagreements), role="link"
        )
        self.overall, self.errors = IntervalChart(open_samples), IntervalChart(open_samples)
        self.bars, self.pair_table, self.pair = VerdictBars(open_samples), PairTable(open_samples), choice({})
        self.pair.activated.connect(self._show_pair)
        self.readers, self.warnings = Table(*_COLUMNS), column(spacing=8)
        self._planted_note = label(role="quiet", wrap=True)
        self._cell_samples: list[list[tuple[str, list[int]]]] = []
        self.readers.cellClicked.connect(self._open_cell)
        self._errors_basis, self._lone_reads = label("", "quiet", wrap=True), label("", "quiet", wrap=True)
        self._errors_card = card("Wrong answers", self._errors_basis, self.errors)
        self._pair_card = card("Reader against reader", self.pair, self.pair_table)
        left = column(card("Between readers", self.overall, self._lone_reads), self._errors_card, spacing=16)
        right = column(card("Verdicts", self.bars), self._pair_card, STRETCH, spacing=16)
        self._figures = QWidget()
        self._figures.setLayout(
            column(
                card("Readers", self.readers, self._planted_note, self.warnings),
                SideBySide(left, right, (3, 2)),
                spacing=16,
            )
        )
        self._figures.hide()
        self.evidence = EvidenceFigures(open_samples)
        self.lay_out(
            "Only independent reads count here. Intervals are 95%, and those of agreement come from "
            "resampling patients. Each n is the number of samples behind a figure. Click one to see them.",
            row(self.summary, self.disagreements, grow=self.summary),
            self._figures,
            self.evidence,
        )

    def refresh(self) -> None:
        project = self.project
        self.summary.setText("Measuring…")
        self.reading.start(lambda _: measure_agreement(project), self._show, self.summary.setText)

    def _show(self, figures: Figures) -> None:
        agreement = figures.agreement
        self._pairs, self._disagreements = agreement.pairs, agreement.disagreements
        if figures.readers:
            self.summary.setText(figures.summary)
        elif figures.evidence.items:
            self.summary.setText("Readers have checked evidence, and have read no question yet.")
        else:
            self.summary.setText("There are no reads yet. Merge the readers’ files first.")
        self._figures.setVisible(bool(figures.readers))
        self.evidence.show_figures(figures.evidence, figures.blind_reads)
        self.disagreements.setText(f"See the {len(agreement.disagreements):,} with differing verdicts")
        self.disagreements.setVisible(bool(agreement.disagreements))
        named = agreement.overall | {
            f"Agreement on {verdict}": each for verdict, each in agreement.per_verdict.items()
        }
        named |= {f"Cohen’s κ, {' and '.join(pair.readers)}": pair.kappa for pair in agreement.pairs}
        named["IoU of readers’ boxes"] = agreement.box_iou
        self.overall.show_rows([_interval(name, each, ".2f", each.samples) for name, each in named.items()])
        show_text(self._lone_reads, agreement.lone_reads_note)
        self._errors_basis.setText(
            f"By the adjudicator’s verdict, or until then by that of most readers. {figures.error_basis}"
        )
        self.errors.show_rows(
            [_interval(each.task, each.rate, ".1%", each.wrong) for each in figures.error_rates]
        )
        self._errors_card.setVisible(bool(figures.error_rates))
        self.bars.show_rows([(each.reader.name, each.verdicts) for each in figures.readers])
        self._cell_samples = [
            _samples_by_cell(each, figures.care[each.reader.id]) for each in figures.readers
        ]
        self._show_care(list(figures.care.values()))
        used = {
            "Median time": any(each.median_seconds is not None for each in figures.readers),
            "Planted errors caught": any(each.catch for each in figures.care.values()),
            "Same verdict on repeats": any(each.repeats.samples for each in figures.readers),
            "First answers right": any(each.first_answers.samples for each in figures.readers),
        }
        for heading, is_used in used.items():
            self.readers.setColumnHidden(_COLUMNS.index(heading), not is_used)
        self.readers.fill(_cells(each, figures.care[each.reader.id]) for each in figures.readers)
        names = (" (rows) and ".join(pair.readers) for pair in self._pairs)
        offer(self.pair, {str(at): name for at, name in enumerate(names)})
        self._show_pair()

    def _show_care(self, readers: list[Care]) -> None:
        while old := self.warnings.takeAt(0):
            if box := old.widget():
                box.hide()
                box.deleteLater()
        for each in readers:
            if each.warning:
                self.warnings.addWidget(
                    warning_box(each, self.samples_chosen.emit, self.set_aside_wanted.emit)
                )
        note = "Caught means marked contradictory." if any(each.catch for each in readers) else ""
        if left_out := sum(each.left_out for each in readers):
            note += f" Planted errors left out, since their own answers are in doubt: {left_out:,}."
        show_text(self._planted_note, note.strip())

    def _open_cell(self, row: int, column: int) -> None:
        title, samples = self._cell_samples[row][column]
        if samples:
            self.samples_chosen.emit(title, samples)

    def _show_pair(self) -> None:
        self._pair_card.setVisible(bool(self._pairs))
        if self._pairs:
            pair = self._pairs[self.pair.currentIndex()]
            self.pair_table.show_pair(pair.readers, pair.table)


def _cells(figures: ReaderFigures, care: Care) -> tuple[object, ...]:
    time, with_audit = "Not timed", "Not audited"
    if figures.median_seconds is not None:
        time = f"{figures.median_seconds:.1f} s, n = {figures.timed:,}"
    if figures.against_check.samples:
        with_audit = figures.against_check.with_n(".0%")
    repeats, first_answers = figures.repeats.with_n(".0%"), figures.first_answers.with_n(".0%")
    return (
        figures.reader.name,
        figures.reads,
        time,
        care.catch or "None judged",
        repeats,
        first_answers,
        with_audit,
    )


def _samples_by_cell(figures: ReaderFigures, care: Care) -> list[tuple[str, list[int]]]:
    name, reads = figures.reader.name, [number for numbers in figures.verdicts.values() for number in numbers]
    return [
        *[(f"Reads of {name}", reads)] * 3,
        (f"Originals of the errors planted for {name}", care.share_caught.samples),
        (f"Repeats of {name}", figures.repeats.samples),
        (f"First answers of {name}", figures.first_answers.samples),
        (
            f"Where {name} and the audit differ",
            sorted(figures.objections["reader_only"] + figures.objections["check_only"]),
        ),
    ]


def _interval(name: str, figure: Figure, style: str, samples: Sequence[int]) -> Interval:
    return Interval(name, figure.with_n(style), figure.value, figure.low, figure.high, samples)
