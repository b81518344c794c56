"""Shows a few questions beside their pictures, before anything is stored."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QListWidget, QWidget

from medreview.generate.preview import Preview
from medreview.served.preview_pictures import MOST_IMAGES
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import STRETCH, column, label, row
from medreview.ui.widgets.forms import dialog_buttons, lay_out_dialog

_SIDE = 340
_MOST_WARNINGS = 4


class PreviewDialog(QDialog):
    """Accepting it asks for the generation."""

    def __init__(self, parent: QWidget, preview: Preview, pictures: list[list[bytes]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preview")
        self._samples, self._pictures = preview.samples, pictures
        self.list = QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setAccessibleName("Examples")
        self.list.setFixedWidth(theme.scaled(240))
        cases: dict[object, int] = {}
        for sample in self._samples:
            case = sample.patient or tuple(image.path for image in sample.images)
            number = cases.setdefault(case, len(cases) + 1)
            self.list.addItem(f"Case {number} · {sample.task or 'Question'}")
        self._frames = [label(role="quiet") for _ in range(MOST_IMAGES)]
        self.question, self.options = label(role="title", wrap=True), label(wrap=True)
        warnings = preview.report.warnings
        notes = warnings[:_MOST_WARNINGS]
        if len(warnings) > len(notes):
            notes.append(f"{len(warnings) - len(notes)} more will be listed after generating.")
        shown = column(row(*self._frames, STRETCH), self.question, self.options, STRETCH, spacing=10)
        body = column(
            label(preview.summary, "secondary", wrap=True),
            row(self.list, shown, grow=shown, spacing=16),
            label("\n".join(notes), "quiet", wrap=True),
            spacing=12,
        )
        self.list.currentRowChanged.connect(self._show)
        self.list.setCurrentRow(0)
        lay_out_dialog(self, body, STRETCH, *dialog_buttons(self, "Generate"), width=1000, height=700)
        self.list.setFocus()

    def _show(self, at: int) -> None:
        sample, pictures = self._samples[at], self._pictures[at]
        for frame in self._frames:
            frame.clear()
        for frame, png in zip(self._frames, pictures, strict=False):
            self._draw(frame, png)
        if sample.images and not pictures:
            self._frames[0].setText("The image cannot be shown here.")
        self.question.setText(sample.question)
        lines = [f"{letter}.  {text}" for letter, text in sample.options.items()]
        self.options.setText("\n".join([*lines, "", f"Answer: {sample.given_answer}"]).strip())

    def _draw(self, frame: QLabel, png: bytes) -> None:
        picture, ratio = QPixmap(), self.devicePixelRatioF()
        picture.loadFromData(png)
        picture = picture.scaled(
            QSize(_SIDE, _SIDE) * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        picture.setDevicePixelRatio(ratio)
        frame.setPixmap(picture)
