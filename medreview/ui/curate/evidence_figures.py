"""Agreement on the evidence, and what the blind reads made of the samples that it settled."""

from PySide6.QtWidgets import QWidget

from medreview.rounds.agreement.blind_reads import BlindReads
from medreview.rounds.agreement.evidence import EditPair, EvidenceAgreement
from medreview.ui.curate.charts import OpenSamples
from medreview.ui.widgets.basic import STRETCH, column, label, row, tool_button
from medreview.ui.widgets.forms import SideBySide, Table, card

_EDITS_LISTED = 20


class EvidenceFigures(QWidget):
    def __init__(self, open_samples: OpenSamples) -> None:
        super().__init__()
        self._open_samples = open_samples
        self._pairs: list[EditPair] = []
        self._disagreed: list[int] = []
        self.figures = Table("Measure", "Value")
        self.edits = Table("Mask", "Readers", "Dice", "Volume difference")
        self.edits.cellClicked.connect(self._open_edit)
        self.blind = label("", wrap=True)
        self.disagreed = tool_button(
            "", lambda: open_samples("Blind reads against the evidence", self._disagreed), role="link"
        )
        self._edits_card = card("Edits of one mask, the least alike first", self.edits)
        blind = card("Blind reads", self.blind, row(self.disagreed, STRETCH))
        top = SideBySide(column(card("Evidence", self.figures)), column(blind), (3, 2))
        self.setLayout(column(top, self._edits_card, spacing=16))
        self.hide()

    def show_figures(self, agreement: EvidenceAgreement, blind: BlindReads) -> None:
        self.setVisible(bool(agreement.items))
        measured = [(name, each.with_n(style)) for name, each, style in agreement.figures if each.n]
        self.figures.fill([("Items checked", f"{agreement.items:,}"), *measured])
        self._pairs = sorted(agreement.edits, key=lambda each: each.dice)[:_EDITS_LISTED]
        self.edits.fill(
            (each.item.name, " and ".join(each.readers), f"{each.dice:.2f}", f"{each.volume_difference:.1%}")
            for each in self._pairs
        )
        self._edits_card.setVisible(bool(self._pairs))
        advice = "" if blind.drawn else " The next round of reads takes a share of them."
        self.blind.setText(f"{blind}{advice}")
        self._disagreed = blind.disagreed
        self.disagreed.setText(f"See the {len(blind.disagreed):,} that disagreed")
        self.disagreed.setVisible(bool(blind.disagreed))

    def _open_edit(self, row: int) -> None:
        pair = self._pairs[row]
        self._open_samples(f"The scan with the edits of {pair.item.name}", pair.samples)
