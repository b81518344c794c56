"""The reports that came with the images."""

from medreview.domain.sample import Sample
from medreview.ui.panel.section import Section
from medreview.ui.panel.trace_section import image_name
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets import label


class ReportSection(Section):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(viewer)
        self._text = label(role="quiet", wrap=True)
        self.lay_out("SOURCE REPORTS", [], self._text)

    def show_sample(self, sample: Sample, original: Sample) -> None:
        reports: dict[object, str] = {}
        for index, image in enumerate(sample.images):
            if image.report:
                reports.setdefault(
                    (image.exam or index, image.report),
                    f"{image_name(sample, index).capitalize()}: {image.report}",
                )
        self._text.setText("\n\n".join(reports.values()))
        self.setVisible(bool(reports))
