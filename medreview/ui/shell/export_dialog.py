"""Asks where the test set goes, and in which format."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from medreview.release.exporting import EXPORT_FORMATS
from medreview.ui.curate.step import RULES
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row, tool_button
from medreview.ui.widgets.forms import choice


class ExportDialog(QDialog):
    def __init__(self, window: QWidget, folder: Path, datasets: dict[str, str]) -> None:
        super().__init__(window)
        self.setWindowTitle("Export the test set")
        self.folder = QLineEdit(str(folder))
        self.format = choice(dict(EXPORT_FORMATS))
        self.dataset = choice(datasets)
        self.rule = choice(RULES)
        self.unreviewed = QCheckBox("Also the samples that nobody has reviewed")
        form = QFormLayout()
        form.addRow("Folder", row(self.folder, tool_button("Choose…", self._choose_folder, role="link")))
        for name, widget in (
            ("Format", self.format),
            ("Dataset", self.dataset),
            ("Rule", self.rule),
            ("", self.unreviewed),
        ):
            form.addRow(name, widget)
        export, cancel = push_button("Export", self.accept, "primary"), push_button("Cancel", self.reject)
        cancel.setAutoDefault(False)
        export.setDefault(True)
        self.folder.textChanged.connect(lambda text: export.setEnabled(bool(text.strip())))
        explanation = (
            "Accepted and corrected samples are written, with the corrections applied and a list of the rest."
        )
        self.setLayout(
            column(
                label(explanation, "quiet", wrap=True),
                form,
                row(STRETCH, cancel, export),
                margin=14,
                spacing=12,
            )
        )
        self.setMinimumWidth(600)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Export into", self.folder.text()):
            self.folder.setText(folder)
