"""The lead's licence, source, ethics statement and citation, for a release's dataset card."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from medreview.release.publication import LABELS, Publication
from medreview.ui.widgets import theme
from medreview.ui.widgets.forms import form_of


class PublicationForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.licence = QLineEdit(placeholderText="Such as CC BY 4.0, if the source’s terms allow")
        self.source = _paragraph("Where the images and questions come from")
        self.ethics = _paragraph("Approval and consent")
        self.citation = _paragraph("As text or BibTeX")
        names = ("licence", "source", "ethics", "citation")
        self.setLayout(form_of({LABELS[name]: getattr(self, name) for name in names}))
        self._filled_from: object = None

    def fill(self, project_id: str, remembered: Publication) -> None:
        """What the lead has typed stays, until the project remembers something else or another opens."""
        if self._filled_from == (project_id, remembered):
            return
        self._filled_from = (project_id, remembered)
        self.licence.setText(remembered.licence)
        self.source.setPlainText(remembered.source)
        self.ethics.setPlainText(remembered.ethics)
        self.citation.setPlainText(remembered.citation)

    def statements(self) -> dict[str, str]:
        return {
            "licence": self.licence.text(),
            "source": self.source.toPlainText(),
            "ethics": self.ethics.toPlainText(),
            "citation": self.citation.toPlainText(),
        }


def _paragraph(hint: str) -> QPlainTextEdit:
    box = QPlainTextEdit(placeholderText=hint, tabChangesFocus=True)
    box.setFixedHeight(theme.scaled(68))
    return box
