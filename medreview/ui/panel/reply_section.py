from medreview.domain.sample import Sample
from medreview.ui.panel.section import Section
from medreview.ui.services import Services
from medreview.ui.viewer.viewer import Viewer


class ReplySection(Section):
    def __init__(self, viewer: Viewer, services: Services) -> None:
        super().__init__(viewer)

    def show_sample(self, sample: Sample, original: Sample) -> None:
        self.hide()
