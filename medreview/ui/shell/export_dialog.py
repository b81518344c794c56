"""Asks where the test set goes, and in which format."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from medreview.release.export_formats import format_labels
from medreview.ui.curate.step import RULE, RULES
from medreview.ui.widgets.basic import STRETCH, column, label
from medreview.ui.widgets.file_dialogs import ask_folder
from medreview.ui.widgets.forms import choice, dialog_buttons, form_of, lay_out_dialog, path_field

_PURPOSE = "Accepted and corrected samples are written, with the corrections applied and a list of the rest."


class ExportDialog(QDialog):
    def __init__(self, window: QWidget, folder: Path, datasets: dict[str, str]) -> None:
        super().__init__(window)
        self.setWindowTitle("Export the test set")
        self.folder = QLineEdit(str(folder))
        self.format = choice(format_labels())
        self.dataset = choice(datasets)
        self.rule = choice(RULES)
        self.unreviewed = QCheckBox("Also the samples that nobody has reviewed")
        folder_field = path_field(self.folder, lambda: ask_folder(self, "Export into", self.folder.text()))
        rows = {"Folder": folder_field, "Format": self.format, "Dataset": self.dataset, RULE: self.rule}
        form = form_of(rows | {"": self.unreviewed})
        cancel, export = dialog_buttons(self, "Export")
        self.folder.textChanged.connect(lambda text: export.setEnabled(bool(text.strip())))
        purpose = label(_PURPOSE, "quiet", wrap=True)
        lay_out_dialog(self, column(purpose, form, STRETCH, spacing=12), STRETCH, cancel, export, width=600)
