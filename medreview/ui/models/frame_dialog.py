"""Changes the frame of a stored run's boxes."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QDialog

from medreview.domain.run import Run
from medreview.scoring.runs.managing import with_frame
from medreview.scoring.runs.preview import Example, box_examples
from medreview.store.project import Project
from medreview.ui.models.box_preview import BoxPreview
from medreview.ui.widgets.basic import STRETCH, column, tell
from medreview.ui.widgets.forms import dialog_buttons, lay_out_dialog
from medreview.ui.widgets.services import Services


def choose_frame(
    services: Services, project: Project, runs: Sequence[Run], done: Callable[[], object]
) -> None:
    """`runs` are one model's, on one dataset or several."""
    run = runs[0]

    def save(frame: str) -> None:
        services.job_status.run(
            "Saving the frame",
            lambda _: [with_frame(project, each, frame) for each in runs],
            lambda _: done(),
        )

    def show(examples: list[Example]) -> None:
        if not examples:
            tell(
                services.dialog_parent,
                "Box coordinates",
                f"No reply of “{run.name}” has a box whose coordinates are in doubt.",
            )
            return
        dialog = FrameDialog(services, run, examples)
        dialog.accepted.connect(lambda: save(dialog.boxes.frame or ""))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def find(_: object) -> list[Example]:
        return next(filter(None, (box_examples(project, each) for each in runs)), [])

    services.job_status.run("Looking for boxes", find, show)


class FrameDialog(QDialog):
    def __init__(self, services: Services, run: Run, examples: Sequence[Example]) -> None:
        super().__init__(services.dialog_parent)
        self.setWindowTitle(f"Box coordinates: {run.name}")
        self.boxes = BoxPreview(services)
        self.finished.connect(self.boxes.stop)
        cancel, save = dialog_buttons(self, "Save")
        save.setEnabled(False)
        self.boxes.changed.connect(lambda: save.setEnabled(bool(self.boxes.frame)))
        self.boxes.choose(run.settings.get("boxes") or "")
        self.boxes.show_examples(examples)
        lay_out_dialog(self, column(self.boxes), STRETCH, cancel, save, width=840)
