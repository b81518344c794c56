"""Asks where an import should go, once the open project has samples."""

from PySide6.QtWidgets import QDialog, QRadioButton, QWidget

from medreview.ui.widgets.basic import STRETCH, column, label, row
from medreview.ui.widgets.forms import choice, dialog_buttons, lay_out_dialog


class DestinationDialog(QDialog):
    def __init__(self, parent: QWidget, file: str, datasets: dict[str, str], likely: str | None) -> None:
        """With no datasets, it cannot be a version. `likely` is the one that it looks like a version of."""
        super().__init__(parent)
        self.setWindowTitle("Where should it go?")
        self.as_version = QRadioButton("As the next version of")
        self.beside = QRadioButton("Into this project, beside what is there")
        self.new_project = QRadioButton("Into a new project")
        self.dataset = choice(datasets)
        self.dataset.setCurrentIndex(max(self.dataset.findData(likely), 0))
        self.dataset.activated.connect(lambda: self.as_version.setChecked(True))
        advice = (
            "A version keeps the reads of unchanged samples. You see what differs before anything changes."
        )
        if likely:
            advice = f"It looks like a version of {likely}. {advice}"
        hint = label(advice, "quiet", wrap=True)
        body = column(
            label(f"Where should {file} go?", "title", wrap=True),
            hint,
            row(self.as_version, self.dataset, STRETCH, spacing=8),
            self.beside,
            self.new_project,
            STRETCH,
            spacing=12,
        )
        cancel, self.continue_button = dialog_buttons(self, "Continue")
        lay_out_dialog(self, body, STRETCH, cancel, self.continue_button, width=520)
        if not datasets:
            for each in (hint, self.as_version, self.dataset):
                each.hide()
        chosen = self.as_version if likely else self.beside
        chosen.setChecked(True)
        chosen.setFocus()
